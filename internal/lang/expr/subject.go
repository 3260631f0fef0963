package expr

import (
	"maps"
	"slices"

	"github.com/expr-lang/expr/ast"
)

var (
	// reworkers are the functions that go through the list that they are given first.
	reworkers = []string{"filter", "map", "flatten", "uniq", "take", "reverse", "sort", "sortBy", "joinBy", "groupBy", "reduce"}
	// converters go between objects and lists. Given data as it came, they yield the subject itself.
	converters = []string{"values", "keys", "toPairs", "fromPairs"}
)

// Subject is the program for the list that an expression filters, maps or otherwise reworks: that of
// map(filter(a.b, .open), .id) yields a.b. Any other program is its own subject.
func (p *Program) Subject() *Program {
	if p == nil || p.source == "" {
		return p
	}
	subject, err := compilePart(p.source, subjects{}.of)
	if err != nil {
		return p
	}
	return subject
}

// subjects holds the lets in scope, by name.
type subjects map[string]*letSubject

type letSubject struct {
	let *ast.VariableDeclaratorNode
	// outer is the scope of the let's value.
	outer subjects
	// reached says that the value has been replaced by its subject, and reworked that the two differed.
	reached, reworked bool
}

// of rewrites n in place.
func (s subjects) of(n ast.Node) ast.Node {
	switch n := n.(type) {
	case *ast.BuiltinNode:
		return s.ofCall(n, n.Name, &n.Arguments)
	case *ast.CallNode:
		if callee, ok := n.Callee.(*ast.IdentifierNode); ok {
			return s.ofCall(n, callee.Value, &n.Arguments)
		}
	case *ast.SliceNode:
		return s.through(n, n.Node)
	case *ast.MemberNode:
		if groups, ok := n.Node.(*ast.BuiltinNode); ok && groups.Name == "groupBy" {
			return s.of(groups)
		}
	case *ast.BinaryNode:
		if n.Operator == "??" {
			n.Left, n.Right = s.of(n.Left), s.of(n.Right)
		}
	case *ast.ConditionalNode:
		return s.ofChoice(n)
	case *ast.VariableDeclaratorNode:
		inner := maps.Clone(s)
		inner[n.Name] = &letSubject{let: n, outer: s}
		n.Expr = inner.of(n.Expr)
	case *ast.IdentifierNode:
		if b := s[n.Value]; b != nil && !b.reached {
			b.reached = true
			b.let.Value, b.reworked = b.outer.changed(b.let.Value)
		}
	}
	return n
}

// ofChoice takes a choice between a reworked list and [] for one more filter of that list.
func (s subjects) ofChoice(n *ast.ConditionalNode) ast.Node {
	var first, second bool
	n.Exp1, first = s.changed(n.Exp1)
	n.Exp2, second = s.changed(n.Exp2)
	switch {
	case first && n.Exp2.String() == "[]":
		return n.Exp1
	case second && n.Exp1.String() == "[]":
		return n.Exp2
	}
	return n
}

func (s subjects) ofCall(call ast.Node, name string, arguments *[]ast.Node) ast.Node {
	switch {
	case len(*arguments) == 0:
	case slices.Contains(reworkers, name):
		return s.of((*arguments)[0])
	case slices.Contains(converters, name):
		return s.through(call, (*arguments)[0])
	case name == "concat": // of the subjects, where two selections from one list count it once
		var lists []ast.Node
		seen := map[string]bool{}
		for _, argument := range *arguments {
			list := s.of(argument)
			if text := s.text(list); !seen[text] {
				seen[text], lists = true, append(lists, list)
			}
		}
		*arguments = lists
	}
	return call
}

// through gives the subject of n's operand if that is reworked, and otherwise n.
func (s subjects) through(n, operand ast.Node) ast.Node {
	if subject, reworked := s.changed(operand); reworked {
		return subject
	}
	return n
}

// changed gives n's subject, and whether that is something other than n.
func (s subjects) changed(n ast.Node) (ast.Node, bool) {
	before := n.String()
	subject := s.of(n)
	if name, ok := subject.(*ast.IdentifierNode); ok && s[name.Value] != nil && s[name.Value].reworked {
		return subject, true
	}
	return subject, subject.String() != before
}

// text writes a subject, with a let's value in place of its name.
func (s subjects) text(n ast.Node) string {
	if name, ok := n.(*ast.IdentifierNode); ok && s[name.Value] != nil {
		b := s[name.Value]
		return b.outer.text(b.let.Value)
	}
	return n.String()
}
