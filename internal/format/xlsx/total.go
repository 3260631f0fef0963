package xlsx

import (
	"bytes"
	"regexp"
)

const (
	cellPattern = `\$?[A-Z]+\$?\d+`
	termPattern = `(?:` + cellPattern + `|(?:SUM\(|SUBTOTAL\((?:10)?9, ?)` + cellPattern + `(?: ?[:,+] ?` + cellPattern + `)*\))`
)

var (
	// sumFormula adds up cells and ranges, and may round the result.
	sumFormula = regexp.MustCompile(`^(?i)\+?(?:ROUND\()?` + termPattern + `(?: ?\+ ?` + termPattern + `)*(?:, ?\d\))?$`)
	// tableTotal is in the total row of an Excel table.
	tableTotal = regexp.MustCompile(`^(?i)SUBTOTAL\(10\d,[^\[]*\[[^\[\]@]+\]\)$`)
	reference  = regexp.MustCompile(`(?i)` + cellPattern)
)

// sumsAbove reports whether the formula of a cell adds up cells above it, and nothing else.
func sumsAbove(formula []byte, at address) bool {
	if !sumFormula.Match(formula) {
		return tableTotal.Match(formula)
	}
	names := reference.FindAll(formula, -1)
	for _, name := range names {
		if cell := addressOf(string(name)); cell.column != at.column || cell.row >= at.row {
			return false
		}
	}
	return len(names) > 1
}

// rowSums finds the cells of one row that total the cells above them.
type rowSums struct {
	columns  []int
	overSpan bool // one of them adds up a range, as AutoSum does
	typed    bool // a number or a date has been typed into the row
}

func (r *rowSums) take(c *openCell, at address) {
	if !c.hasFormula {
		r.typed = r.typed || len(c.value.text) > 0 && (c.kind == "" || c.kind == "n" || c.kind == "d")
	} else if sumsAbove(c.formula, at) {
		r.columns, r.overSpan = append(r.columns, at.column), r.overSpan || bytes.ContainsAny(c.formula, ":[")
	}
}

// found leaves out a row with figures of its own that adds only single cells, as a charge for the pieces of two items does.
func (r *rowSums) found() []int {
	if r.typed && !r.overSpan {
		return nil
	}
	return r.columns
}
