package graph

import (
	"cmp"
	"math/big"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml/token"
)

// The numbers of YAML 1.2's core schema. The library's own follow YAML 1.1, where 010 is eight.
var (
	yamlDecimal   = regexp.MustCompile(`^(?:\+|(-))?(?:([0-9]+)(\.[0-9]*)?|(\.[0-9]+))([eE][-+]?[0-9]+)?$`)
	yamlRadix     = regexp.MustCompile(`^(?:0o[0-7]+|0x[0-9a-fA-F]+)$`)
	yamlNotFinite = regexp.MustCompile(`^(?:[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$`)
)

func yamlScalar(t *token.Token) *node {
	line := t.Position.Line
	switch t.Type {
	case token.SingleQuoteType, token.DoubleQuoteType:
		return newScalar(line, t.Value, t.Value)
	case token.ImplicitNullType:
		return newScalar(line, nil, "")
	default:
		n := plainScalar(line, t.Value)
		n.commented = t.Next != nil && t.Next.Type == token.CommentType && t.Next.Position.Line == line
		return n
	}
}

func plainScalar(line int, text string) *node {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return newScalar(line, nil, text)
	case "true", "True", "TRUE":
		return newScalar(line, true, text)
	case "false", "False", "FALSE":
		return newScalar(line, false, text)
	}
	if m := yamlDecimal.FindStringSubmatch(text); m != nil {
		sign, whole, fraction, exponent := m[1], cmp.Or(strings.TrimLeft(m[2], "0"), "0"), m[3]+m[4], m[5]
		if fraction == "." {
			fraction = ".0"
		}
		return newNumber(line, sign+whole+fraction+exponent, text)
	}
	if yamlRadix.MatchString(text) {
		if number, ok := new(big.Int).SetString(text, 0); ok {
			return newNumber(line, number.String(), text)
		}
	}
	if yamlNotFinite.MatchString(text) {
		return newUnreadable(line, "%s is not a number that JSON can hold; write a finite one, or put it in quotes", text)
	}
	return newScalar(line, text, text)
}

// tagged applies `!!str`, and lets the other core tags pass where they change nothing.
func tagged(line int, tag string, n *node) *node {
	_, whole := n.whole()
	number := n.kind == scalar && !n.isText() && !n.isBool() && !n.isNull()
	switch {
	case tag == "!!str" && n.kind == scalar:
		return newScalar(n.line, n.text, n.text)
	case tag == "!!map" && n.kind == mapping, tag == "!!seq" && n.kind == list, tag == "!!null" && n.isNull(),
		tag == "!!bool" && n.isBool(), tag == "!!int" && whole, tag == "!!float" && number:
		return n
	}
	return newUnreadable(line, "the tag %.64s cannot be used here; remove it, or put the value in quotes", tag)
}
