package dialect

import "regexp"

// The levels at which our operators bind, from the loosest.
const (
	choice = iota
	either
	both
	equality
	order
	sum
	product
	prefix
	atom
)

type operator struct {
	ours  string
	level int
}

// function is a call that has a sure equivalent. In form, %[n]s is an argument.
type function struct {
	arguments int
	form      string
	level     int
	kind      kind
}

// grammar is the part of a language that can be translated.
type grammar struct {
	name      string
	token     *regexp.Regexp
	operators map[string]operator
	functions map[string]function
	methods   map[string]function // the receiver is the first argument
}

// isCondition is stricter for XPath, where a data object counts as true whenever it exists.
func (g *grammar) isCondition(t term) bool {
	return t.kind == boolean || t.kind == unknown && g != xpath
}

const (
	numberToken = `\d+(?:\.\d+)?`
	nameToken   = `[\pL_][\pL\pN_]*`
)

func tokens(pattern string) *regexp.Regexp { return regexp.MustCompile(`^\s*(` + pattern + `|\S)`) }

var negation = function{1, "not %[1]s", prefix, boolean}

var juel = &grammar{
	name:  "JUEL",
	token: tokens(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[=!<>+]=|&&|\|\||` + numberToken + `|` + nameToken),
	operators: map[string]operator{
		"||": {"or", either}, "or": {"or", either}, "&&": {"and", both}, "and": {"and", both},
		"==": {"==", equality}, "eq": {"==", equality}, "!=": {"!=", equality}, "ne": {"!=", equality},
		"<": {"<", order}, "lt": {"<", order}, "<=": {"<=", order}, "le": {"<=", order},
		">": {">", order}, "gt": {">", order}, ">=": {">=", order}, "ge": {">=", order},
		"+": {"+", sum}, "-": {"-", sum},
		"*": {"*", product}, "/": {"/", product}, "div": {"/", product}, "%": {"%", product}, "mod": {"%", product},
	},
	methods: map[string]function{
		"equals":     {2, "%[1]s == %[2]s", equality, boolean},
		"size":       {1, "len(%[1]s)", atom, number},
		"isEmpty":    {1, "len(%[1]s) == 0", equality, boolean},
		"startsWith": {2, "hasPrefix(%[1]s, %[2]s)", atom, boolean},
		"endsWith":   {2, "hasSuffix(%[1]s, %[2]s)", atom, boolean},
	},
}

// A FEEL name may hold spaces and hyphens. Such a token is kept whole, and is then a function's name or refused.
var feel = &grammar{
	name: "FEEL",
	token: tokens(`"(?:[^"\\]|\\.)*"|` + "`[^`]+`" + `|[!<>]=|\.\.|\*\*|` + numberToken +
		`|(?:list contains|starts with|ends with|string length|upper case|lower case)\b|` + nameToken + `(?:-` + nameToken + `)*`),
	operators: map[string]operator{
		"or": {"or", either}, "and": {"and", both}, "=": {"==", equality}, "!=": {"!=", equality},
		"<": {"<", order}, "<=": {"<=", order}, ">": {">", order}, ">=": {">=", order},
		"between": {"between", order}, "in": {"in", order},
		"+": {"+", sum}, "-": {"-", sum}, "*": {"*", product}, "/": {"/", product},
	},
	functions: map[string]function{
		"not":           negation,
		"count":         {1, "len(%[1]s)", atom, number},
		"string length": {1, "len(%[1]s)", atom, number},
		"abs":           {1, "abs(%[1]s)", atom, number},
		"upper case":    {1, "upper(%[1]s)", atom, text},
		"lower case":    {1, "lower(%[1]s)", atom, text},
		"contains":      {2, "%[1]s contains %[2]s", order, boolean},
		"list contains": {2, "%[2]s in %[1]s", order, boolean},
		"starts with":   {2, "hasPrefix(%[1]s, %[2]s)", atom, boolean},
		"ends with":     {2, "hasSuffix(%[1]s, %[2]s)", atom, boolean},
	},
}

// XPath's != is left out: it is false for a data object that is missing, and ours is true.
var xpath = &grammar{
	name:  "XPath",
	token: tokens(`"[^"\\]*"|'[^'\\]*'|[!<>]=|` + numberToken + `|(?:\w+:)?getDataObject|` + nameToken),
	operators: map[string]operator{
		"or": {"or", either}, "and": {"and", both}, "=": {"==", equality},
		"<": {"<", order}, "<=": {"<=", order}, ">": {">", order}, ">=": {">=", order},
	},
	functions: map[string]function{"not": negation},
}
