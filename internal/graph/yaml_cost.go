package graph

import (
	"strings"

	"github.com/goccy/go-yaml/token"
)

// The YAML library takes time that is quadratic in each of these, so they are bounded before it runs.
const (
	maxBlockKeys   = 2000     // in one mapping without braces
	maxEmptyValues = 5000     // each is inserted into the list of tokens
	maxPathBytes   = 64 << 20 // each value is given the keys that lead to it, as one string
	maxTabWork     = 64 << 20 // each tab in quotes makes it scan the rest of the line
	maxAngleRun    = 200      // each < makes it count those that follow
)

func checkLines(text string) *refusal {
	work, number, run := 0, 0, strings.Repeat("<", maxAngleRun+1)
	for line := range strings.Lines(text) {
		number++
		if strings.Contains(line, run) {
			return pastLimit(number, "a run of < is longer than the limit of %d for YAML; shorten it, or write the definition as JSON", maxAngleRun)
		}
		if work += strings.Count(line, "\t") * len(line); work > maxTabWork {
			return pastLimit(number, "long lines hold tabs past the limit for YAML; use spaces, or write the definition as JSON")
		}
	}
	return nil
}

// level is a list or mapping that is open.
type level struct {
	column int // 0 in brackets
	list   bool
	keys   int
	path   int // bytes of the keys that lead to its current value
}

// nesting follows the shape of a document through its tokens.
type nesting []level

func (n nesting) path(depth int) int {
	if depth == 0 {
		return 0
	}
	return n[depth-1].path
}

func (n *nesting) top() *level { return &(*n)[len(*n)-1] }

func (n *nesting) open(column int, list bool) {
	*n = append(*n, level{column: column, list: list, path: n.path(len(*n)) + len("[0]")})
}

// entry moves to the list or mapping without brackets whose entries start at column.
func (n *nesting) entry(column int, list bool) {
	for len(*n) > 0 && (n.top().column > column || n.top().column == column && n.top().list && !list) {
		*n = (*n)[:len(*n)-1]
	}
	if len(*n) == 0 || n.top().column < column || n.top().list != list {
		n.open(column, list)
	}
}

func (n *nesting) follow(t, before *token.Token) {
	switch t.Type {
	case token.MappingStartType, token.SequenceStartType:
		n.open(0, t.Type == token.SequenceStartType)
	case token.MappingEndType, token.SequenceEndType:
		for closed := false; !closed && len(*n) > 0; *n = (*n)[:len(*n)-1] {
			closed = n.top().column == 0
		}
	case token.SequenceEntryType:
		n.entry(max(t.Position.Column, 1), true)
	case token.MappingKeyType:
		n.key(t, t.Next)
	case token.MappingValueType:
		n.key(keyStart(before), before)
	default:
	}
}

func (n *nesting) key(start, name *token.Token) {
	if start == nil || name == nil {
		return
	}
	if len(*n) == 0 || n.top().column != 0 {
		n.entry(max(start.Position.Column, 1), false)
		n.top().keys++
	}
	n.top().path = n.path(len(*n)-1) + len(name.Value) + 1
}

// keyStart goes back from a key's last token to the anchor, alias or tag that it starts with.
func keyStart(t *token.Token) *token.Token {
	for t != nil && t.Prev != nil && t.Prev.Position.Line == t.Position.Line {
		switch before := t.Prev; {
		case before.Type == token.AnchorType, before.Type == token.AliasType, before.Type == token.TagType,
			before.Type == token.MappingKeyType, before.Prev != nil && before.Prev.Type == token.AnchorType:
			t = before
		default:
			return t
		}
	}
	return t
}

func checkCost(tokens token.Tokens) *refusal {
	var (
		open                nesting
		empty, paths, marks int
		earlier, before     *token.Token
	)
	for _, t := range tokens {
		if t.Type == token.CommentType {
			continue
		}
		depth := len(open)
		bareKey := depth > 0 && !open.top().list && open.top().column == 0 && endsBareKey(earlier, t)
		open.follow(t, before)
		paths += open.path(len(open))
		if bareKey || endsEmptyValue(earlier, before, t, len(open) > depth) {
			empty++
		}
		if t.Type == token.TagType || t.Type == token.AnchorType {
			marks++ // each wraps what follows it
		} else if before == nil || before.Type != token.AnchorType {
			marks = 0
		}
		switch line := t.Position.Line; {
		case len(open)+marks > maxNesting:
			return nestedTooDeep(line)
		case len(open) > 0 && open.top().keys > maxBlockKeys:
			return pastLimit(line, "a mapping has more than the limit of 2,000 keys for YAML; write it in { }, or write the definition as JSON")
		case empty > maxEmptyValues:
			return pastLimit(line, "more values are empty than the limit of 5,000 for YAML; write null for them")
		case paths > maxPathBytes:
			return pastLimit(line, "so many values under such long or deep keys are past the limit for YAML; flatten them, or write the definition as JSON")
		}
		earlier, before = before, t
	}
	return nil
}

// endsBareKey reports whether t, in braces, ends a key without a value, as in {a, b}.
func endsBareKey(earlier, t *token.Token) bool {
	return (t.Type == token.CollectEntryType || t.Type == token.MappingEndType) && earlier != nil &&
		(earlier.Type == token.CollectEntryType || earlier.Type == token.MappingStartType)
}

// endsEmptyValue reports whether t, after the two tokens before it, shows that a value was left out.
func endsEmptyValue(earlier, before, t *token.Token, opens bool) bool {
	if earlier == nil {
		return false
	}
	awaits := func(t *token.Token) bool {
		return t.Type == token.MappingValueType || t.Type == token.SequenceEntryType
	}
	switch t.Type {
	case token.SequenceEntryType:
		return !opens && awaits(before)
	case token.MappingValueType:
		return !opens && awaits(earlier)
	case token.CollectEntryType, token.MappingEndType, token.SequenceEndType:
		return awaits(before)
	default:
		return false
	}
}
