package xlsx

import (
	"cmp"
	"encoding/binary"
	"encoding/xml"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/looptrail/looptrail/internal/format/sheet"
)

// A text that many cells share counts for each. Together they may be so large, and one row so large.
const (
	freeText     = 32 << 20
	textPerByte  = 100 // of the file
	maxText      = 1 << 30
	maxRowText   = 16 << 20
	spooledBytes = 64 << 10 // at a time
)

// parser reads a sheet's XML into its spool.
type parser struct {
	*Sheet
	inData  bool
	at      address
	cell    openCell
	row     []byte // the cells of the open row
	count   int    // of those
	rowSums rowSums
	unsaved []byte // whole rows
	room    int

	// formulas are those without a result, and those with a 0 that may only stand in for one.
	formulas  []formula
	hasResult bool // some formula has a result other than 0
}

type openCell struct {
	open         bool
	kind, within string
	style        int
	value        richText
	formula      []byte
	hasFormula   bool
	hasValue     bool
}

// read parses a sheet, and works out the formulas that have no result.
func (w *Workbook) read(listed listedSheet) (*Sheet, error) {
	s, formulas, err := w.parse(listed)
	if err == nil && len(formulas) > 0 {
		if s.results, err = w.calculate(s, formulas); err != nil {
			s.Close()
			return nil, err
		}
	}
	return s, err
}

func (w *Workbook) parse(listed listedSheet) (_ *Sheet, _ []formula, err error) {
	if w.formats == nil {
		if w.formats, err = w.readFormats(); err == nil {
			w.strings, err = w.readStrings()
		}
		if err != nil {
			w.formats = nil
			return nil, nil, err
		}
	}
	p := parser{
		Sheet: &Sheet{Name: listed.name, book: w, spool: w.reservation.Budget.Spool(), left: excelize.MaxColumns, sums: map[int][]int{}},
		room:  int(min(freeText+textPerByte*w.size, maxText)),
	}
	if err := w.eachToken(listed.part, p.take); err != nil {
		p.Close()
		return nil, nil, err
	}
	p.spool.Add(p.unsaved)
	slices.SortFunc(p.merges, func(a, b merge) int { return cmp.Compare(a.row, b.row) })
	if p.hasResult {
		p.formulas = slices.DeleteFunc(p.formulas, func(f formula) bool { return f.zero })
	}
	return p.Sheet, p.formulas, nil
}

func (p *parser) take(token xml.Token) error {
	if p.cell.open {
		return p.takeInCell(token)
	}
	switch token := token.(type) {
	case xml.StartElement:
		return p.start(element(token))
	case xml.EndElement:
		if token.Name.Local == "row" && p.count > 0 {
			if columns := p.rowSums.found(); columns != nil {
				p.sums[p.at.row] = columns
			}
			p.unsaved = binary.AppendUvarint(binary.AppendUvarint(p.unsaved, uint64(p.at.row)), uint64(p.count))
			p.unsaved, p.row, p.count = append(p.unsaved, p.row...), p.row[:0], 0
			if len(p.unsaved) > spooledBytes {
				p.spool.Add(p.unsaved)
				p.unsaved = p.unsaved[:0]
			}
		}
		p.inData = p.inData && token.Name.Local != "sheetData"
	}
	return nil
}

// start takes in an element outside the cells. A row or a cell without an address follows the one before it.
func (p *parser) start(e element) error {
	switch name := e.Name.Local; {
	case name == "sheetData":
		p.inData = true
	case name == "row" && p.inData:
		number, err := strconv.Atoi(cmp.Or(e.attr("r"), strconv.Itoa(p.at.row+1)))
		if err != nil || number <= p.at.row || number > 1<<30 {
			return damaged("the row after row %d has the number %.20q", p.at.row, e.attr("r"))
		}
		p.at, p.rowSums = address{row: number, column: -1}, rowSums{}
	case name == "c" && p.inData:
		if p.at.column++; e.attr("r") != "" {
			p.at.column = columnOf(e.attr("r"))
		}
		if p.at.column < 0 || p.at.column >= excelize.MaxColumns {
			return damaged("row %d has a cell outside the columns A to XFD", p.at.row)
		}
		style, _ := strconv.Atoi(cmp.Or(e.attr("s"), "0"))
		p.cell = openCell{open: true, kind: e.attr("t"), style: style, value: richText{text: p.cell.value.text[:0]},
			formula: p.cell.formula[:0]}
	case name == "mergeCell":
		from, to, _ := strings.Cut(e.attr("ref"), ":")
		if top, bottom := addressOf(from), addressOf(to); bottom.row > top.row && top.column >= 0 {
			p.merges = append(p.merges, merge{address: top, bottom: bottom.row})
		}
		if len(p.merges) > maxListed {
			return tooLarge("the sheet %.40q has over a million merged cells; unmerge them", p.Name)
		}
	}
	return nil
}

func (p *parser) takeInCell(token xml.Token) error {
	c := &p.cell
	c.value.take(token)
	switch token := token.(type) {
	case xml.StartElement:
		c.within = token.Name.Local
		c.hasFormula, c.hasValue = c.hasFormula || c.within == "f", c.hasValue || c.within == "v" || c.within == "is"
		if c.within == "is" {
			c.kind, c.value.text = "inlineStr", c.value.text[:0]
		}
	case xml.CharData:
		if c.within == "f" {
			c.formula = append(c.formula, token...)
		} else if c.within == "v" && (c.kind != "inlineStr" || len(c.value.text) == 0) {
			c.value.text = append(c.value.text, token...)
		}
		if len(c.value.text)+len(c.formula) > maxToken {
			return damaged("%v", errLongToken)
		}
	case xml.EndElement:
		if c.within = ""; token.Name.Local == "c" {
			c.open = false
			return p.endCell()
		}
	}
	return nil
}

func (p *parser) endCell() error {
	c, value := &p.cell, string(p.cell.value.text)
	cell, err := p.book.cellOf(c.kind, c.style, value)
	if err != nil {
		return err
	}
	if p.rowSums.take(c, p.at); c.hasFormula {
		missing := !c.hasValue || value == "" && c.kind != "str" && c.kind != "inlineStr"
		zero := p.book.stale && value == "0" && (c.kind == "" || c.kind == "n")
		if p.hasResult = p.hasResult || !missing && !zero; missing {
			cell = noResult
		}
		if missing || zero && !p.hasResult {
			if err := p.noteFormula(zero); err != nil {
				return err
			}
		}
	}
	if cell.Text == "" {
		return nil
	}
	before := len(p.row)
	p.row, p.count, p.filled = appendCell(p.row, p.at.column, cell), p.count+1, p.filled+1
	p.left, p.width = min(p.left, p.at.column), max(p.width, p.at.column+1)
	if p.room -= len(p.row) - before; p.room < 0 || len(p.row) > maxRowText {
		return tooLarge("the sheet %.40q holds far more text than the file's size, from row %d on; save its rows as CSV",
			p.Name, p.at.row)
	}
	return nil
}

func (p *parser) noteFormula(zero bool) error {
	if len(p.formulas) == maxFormulas {
		return tooLarge("the sheet %.40q has over %d formulas without a result; %s", p.Name, maxFormulas, saveResults)
	}
	f := formula{address: p.at, style: p.cell.style, zero: zero}
	if len(p.cell.formula) <= maxFormula {
		f.text = string(p.cell.formula)
	}
	p.formulas = append(p.formulas, f)
	return nil
}

// columnOf is the column, from 0, of a reference such as AB12. It is -1 if there is none.
func columnOf(reference string) int {
	column := 0
	for i := 0; i < len(reference) && column <= excelize.MaxColumns; i++ {
		letter := reference[i] &^ ('a' - 'A')
		if letter < 'A' || letter > 'Z' {
			break
		}
		column = column*26 + int(letter-'A') + 1
	}
	return column - 1
}

// addressOf reads a reference. One without a row has the row 0.
func addressOf(reference string) address {
	reference = strings.ReplaceAll(reference, "$", "")
	row, _ := strconv.Atoi(strings.TrimLeftFunc(reference, func(r rune) bool { return r > '9' }))
	return address{row: row, column: columnOf(reference)}
}

func columnName(column int) string {
	name, _ := excelize.ColumnNumberToName(column + 1) // the parser has checked it
	return name
}

func (a address) String() string { return columnName(a.column) + strconv.Itoa(a.row) }

const saveResults = "open the workbook in a spreadsheet program, and save it"

var noResult = sheet.Cell{Kind: sheet.Unknown, Text: "is a formula whose result is not in the file; " + saveResults}
