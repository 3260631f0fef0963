package xlsx

import "regexp"

const (
	cellPattern = `\$?[A-Z]+\$?\d+`
	sumCall     = `(?:SUM\(|SUBTOTAL\((?:10)?9, ?)(` + cellPattern + `(?:[:,] ?` + cellPattern + `)+)\)`
	additions   = `(` + cellPattern + `(?: ?\+ ?` + cellPattern + `)+)`
	tableTotal  = `SUBTOTAL\(10\d,[^\[]*\[[^\[\]@]+\]\)`
)

var (
	// sumFormula is a sum, rounded or not, with what it adds. Or it is the total row of an Excel table.
	sumFormula = regexp.MustCompile(`^(?i)\+?(?:(?:ROUND\()?(?:` + sumCall + `|` + additions + `)(?:, ?\d\))?|` + tableTotal + `)$`)
	reference  = regexp.MustCompile(`(?i)` + cellPattern)
)

// sumsAbove reports whether the formula of a cell adds up cells above it, and nothing else.
func sumsAbove(formula []byte, at address) bool {
	found := sumFormula.FindSubmatch(formula)
	if found == nil {
		return false
	}
	for _, added := range found[1:] {
		for _, name := range reference.FindAll(added, -1) {
			if cell := addressOf(string(name)); cell.column != at.column || cell.row >= at.row {
				return false
			}
		}
	}
	return true
}
