package dialect

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	isName    = regexp.MustCompile(`^` + nameToken + `$`).MatchString
	isNumber  = regexp.MustCompile(`^(?:0|[1-9]\d{0,17})(?:\.\d+)?$`).MatchString
	escape    = regexp.MustCompile(`\\.`)
	constants = map[string]kind{"true": boolean, "false": boolean, "null": null}
)

func (p *parser) primary() term {
	token := p.peek()
	f, isFunction := p.functions[token]
	switch {
	case p.accept("("):
		t := p.expression()
		p.expect(")")
		return t
	case p.grammar == feel && p.accept("["):
		var items []string
		for _, item := range p.list("]") {
			items = append(items, item.text)
		}
		return term{"[" + strings.Join(items, ", ") + "]", atom, list}
	case isQuoted(token):
		return term{strconv.Quote(p.literal()), atom, text}
	case isNumber(token):
		return term{p.take(), atom, number}
	case len(p.tokens) > 1 && p.tokens[1] == "(" && isFunction:
		p.tokens = p.tokens[2:]
		return p.apply(f, p.list(")"))
	case p.grammar == juel && p.accept("execution"):
		p.expect(".")
		p.expect("getVariable")
		return p.namedVariable()
	case p.grammar == xpath && strings.HasSuffix(p.take(), "getDataObject"):
		return p.namedVariable()
	case p.grammar == xpath:
		return p.stumble(token)
	case constants[token] != unknown:
		return term{p.take(), atom, constants[token]}
	}
	name := p.identifier()
	switch at := slices.Index(p.bound, name); {
	case p.peek() == "(":
		return p.fail("it calls the function %.40s", name)
	case at < 0:
		return term{p.variable(name), atom, unknown}
	case at < len(p.bound)-1:
		return p.fail("it reads %.40s inside another quantifier", name)
	}
	return term{"#", atom, unknown}
}

func (p *parser) namedVariable() term {
	p.expect("(")
	name := p.literal()
	p.expect(")")
	return term{p.variable(name), atom, unknown}
}

// members reads what follows a value. In JUEL and FEEL alike, a member of null is null.
func (p *parser) members(t term) term {
	for p.grammar != xpath {
		var name string
		switch {
		case p.accept("."):
			name = p.identifier()
		case p.grammar == juel && p.accept("["):
			name = p.literal()
			p.expect("]")
		default:
			return t
		}
		switch method, known := p.methods[name]; {
		case p.peek() == "(" && !known:
			return p.fail("it calls the method %.40s", name)
		case p.accept("("):
			t = p.apply(method, append([]term{t}, p.list(")")...))
		case t.kind != unknown:
			return p.stumble(name)
		default:
			t = term{t.within(atom) + "?." + strings.TrimPrefix(Member("", name), "."), atom, unknown}
		}
	}
	return t
}

func (p *parser) list(closer string) (items []term) {
	if p.accept(closer) {
		return nil
	}
	for more := true; more; more = p.accept(",") {
		items = append(items, p.expression())
	}
	p.expect(closer)
	return items
}

func (p *parser) apply(f function, arguments []term) term {
	if len(arguments) != f.arguments {
		return p.fail("it gives %d arguments to a function that takes %d", len(arguments), f.arguments)
	}
	if f == negation {
		p.logical(arguments[0])
	}
	spelled := make([]any, len(arguments))
	for i, argument := range arguments {
		if spelled[i] = argument.text; f.level != atom {
			spelled[i] = argument.within(atom)
		}
	}
	return term{fmt.Sprintf(f.form, spelled...), f.level, f.kind}
}

func (p *parser) identifier() string {
	token := p.take()
	if len(token) > 2 && token[0] == '`' {
		return token[1 : len(token)-1]
	}
	if _, isOperator := p.operators[token]; isOperator || !isName(token) {
		p.stumble(token)
	}
	return token
}

func isQuoted(token string) bool { return len(token) > 1 && (token[0] == '"' || token[0] == '\'') }

// literal reads quoted text. Only the escapes that the languages agree on are taken.
func (p *parser) literal() string {
	token := p.take()
	if !isQuoted(token) {
		p.stumble(token)
		return ""
	}
	return escape.ReplaceAllStringFunc(token[1:len(token)-1], func(sequence string) string {
		if !strings.ContainsAny(sequence[1:], `"'\`) {
			p.stumble(sequence)
		}
		return sequence[1:]
	})
}
