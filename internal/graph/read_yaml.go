package graph

import (
	"errors"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

func readYAML(text string) (root *node, no *refusal) {
	// The library indexes past the end of some malformed documents.
	defer func() {
		if recover() != nil {
			root, no = nil, faulty(1, "this is not valid YAML; check its indentation, quotes and brackets")
		}
	}()
	if no := checkLines(text); no != nil {
		return nil, no
	}
	tokens := lexer.Tokenize(strings.TrimSuffix(text, "\n") + "\n")
	if no := checkCost(tokens); no != nil {
		return nil, no
	}
	if faults := findTraps(tokens); faults != nil {
		return nil, &refusal{faults: faults}
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		return nil, syntaxFault(text, err)
	}
	for _, doc := range file.Docs {
		if doc.Body != nil && doc.Body.Type() != ast.DirectiveType {
			r := yamlReader{anchors: map[string]*node{}}
			root = r.value(doc.Body)
			return root, r.limit
		}
	}
	return newScalar(1, nil, ""), nil
}

func syntaxFault(text string, err error) *refusal {
	// err.Error would draw the source, which is slow on a long line.
	line, message := 1, "it cannot be parsed"
	var syntax yaml.Error
	if errors.As(err, &syntax) && syntax.GetToken() != nil {
		line, message = syntax.GetToken().Position.Line, syntax.GetMessage()
	}
	lines := strings.Split(text, "\n")
	line = min(max(line, 1), len(lines))
	return faulty(line, "this is not valid YAML: %.200s; %s", message, mendSyntax(lines[line-1]))
}

// mendSyntax says how to mend a line that YAML cannot read.
func mendSyntax(line string) string {
	switch start := strings.TrimLeft(line, " "); {
	case strings.HasPrefix(start, "\t"):
		return "indent with spaces, not tabs"
	case strings.HasPrefix(start, "```"):
		return "remove the Markdown fence around the definition"
	case strings.HasPrefix(start, "//"):
		return "start a comment with #, not //"
	case strings.Contains(line, "\u00a0"):
		return "replace the no-break spaces (U+00A0) on this line with plain ones"
	case strings.Contains(line, "${{"):
		return quoteIt
	}
	return "check the indentation, and quote a value that holds ': ', starts with punctuation, or spans lines inside { }"
}

// yamlReader turns the library's syntax tree into nodes.
type yamlReader struct {
	anchors map[string]*node
	copied  int // bytes that aliases stand for
	limit   *refusal
}

func (r *yamlReader) value(from ast.Node) *node {
	n := r.convert(from)
	if n.depth > maxNesting && r.limit == nil {
		r.limit = nestedTooDeep(n.line)
	}
	return n
}

func (r *yamlReader) convert(from ast.Node) *node {
	line := from.GetToken().Position.Line
	switch v := from.(type) {
	case *ast.MappingNode:
		return r.mapping(line, v.Values)
	case *ast.MappingValueNode:
		return r.mapping(line, []*ast.MappingValueNode{v})
	case *ast.MappingKeyNode:
		return r.value(v.Value)
	case *ast.SequenceNode:
		items := make([]*node, len(v.Values))
		for i, item := range v.Values {
			items[i] = r.value(item)
		}
		return newList(line, items)
	case *ast.AnchorNode:
		n := r.value(v.Value)
		r.anchors[v.Name.GetToken().Value] = n
		return n
	case *ast.AliasNode:
		return r.alias(line, v.Value.GetToken().Value)
	case *ast.TagNode:
		return tagged(line, v.Start.Value, r.value(v.Value))
	case *ast.LiteralNode:
		return newScalar(line, v.Value.Value, v.Value.Value)
	}
	return yamlScalar(from.GetToken())
}

func (r *yamlReader) alias(line int, name string) *node {
	n := r.anchors[name]
	if n == nil {
		return newUnreadable(line, "the alias *%.64s has no anchor before it; add one, or put the value in quotes", name)
	}
	if r.copied += n.size; r.copied > MaxBytes {
		if r.limit == nil {
			r.limit = pastLimit(line, "aliases expand past the limit of 1 MiB; use fewer of them")
		}
		return newScalar(line, nil, "")
	}
	return n
}

func (r *yamlReader) mapping(line int, entries []*ast.MappingValueNode) *node {
	var (
		pairs  []pair
		merged []*node
		flaws  []Fault
	)
	for _, entry := range entries {
		key, value := r.value(entry.Key), r.value(entry.Value)
		switch {
		case entry.Key.IsMergeKey() && key.text == "<<" && value.kind == list:
			merged = append(merged, value.items...)
		case entry.Key.IsMergeKey() && key.text == "<<":
			merged = append(merged, value)
		case key.kind == scalar:
			pairs = append(pairs, pair{key: key.text, line: key.line, value: value})
		default:
			flaws = append(flaws, Fault{Line: key.line, Message: "a key must be text; put it in quotes"})
		}
	}
	n := newMapping(line, pairs)
	n.flaws = append(n.flaws, flaws...)
	if merged != nil {
		merge(n, merged)
	}
	return n
}

// merge gives n the keys that it lacks, as `<<` asks.
func merge(n *node, sources []*node) {
	has := map[string]bool{}
	for _, p := range n.pairs {
		has[p.key] = true
	}
	for _, source := range sources {
		n.flaws = append(n.flaws, source.flaws...)
		n.size += len(source.flaws) // so that copying them counts against the limit on aliases
		if source.kind == scalar || source.kind == list {
			n.flaw(n.line, "<< merges a mapping, not %s; put the key in quotes if it is text", source.describe())
		}
		for _, p := range source.pairs {
			if !has[p.key] {
				has[p.key] = true
				n.add(p)
			}
		}
	}
}

func isPlain(t *token.Token) bool {
	switch t.Type {
	case token.StringType, token.NullType, token.BoolType, token.IntegerType, token.BinaryIntegerType,
		token.OctetIntegerType, token.HexIntegerType, token.FloatType, token.InfinityType, token.NanType:
		return t.Prev == nil || !opensBlockText(t.Prev)
	default:
		return false
	}
}

// opensBlockText reports whether the text of a `|` or `>` comes after t.
func opensBlockText(t *token.Token) bool {
	if t.Type == token.CommentType && t.Prev != nil {
		t = t.Prev
	}
	return t.Type == token.LiteralType || t.Type == token.FoldedType
}
