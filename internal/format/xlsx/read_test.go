package xlsx

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/looptrail/looptrail/internal/format/jsonval"
	"github.com/looptrail/looptrail/internal/format/sheet"
	"github.com/looptrail/looptrail/internal/platform/fair"
	"github.com/looptrail/looptrail/internal/platform/memory"
	"github.com/looptrail/looptrail/internal/testkit/papertest"
)

// parts are a workbook's, by name.
type parts map[string]string

func relations(typesAndTargets ...string) string {
	list := ""
	for i := 0; i < len(typesAndTargets); i += 2 {
		list += fmt.Sprintf(`<Relationship Id="r%d" Type="http://x/%s" Target="%s"/>`, i/2+1, typesAndTargets[i], typesAndTargets[i+1])
	}
	return "<Relationships>" + list + "</Relationships>"
}

// The styles of workbookOf.
const (
	dateStyle = iota + 1
	timeStyle
	customStyle
)

// workbookOf has one sheet with that XML, and the format of customStyle.
func workbookOf(sheetXML, format string) parts {
	return parts{
		"_rels/.rels":                relations("officeDocument", "xl/workbook.xml"),
		"xl/_rels/workbook.xml.rels": relations("worksheet", "worksheets/sheet1.xml", "worksheet", "worksheets/sheet2.xml"),
		"xl/workbook.xml":            `<workbook><sheets><sheet name="Data" r:id="r1"/></sheets></workbook>`,
		"xl/worksheets/sheet1.xml":   "<worksheet>" + sheetXML + "</worksheet>",
		"xl/sharedStrings.xml":       `<sst><si/><si><r><t>東</t></r><r><t>京</t></r><rPh><t>トウキョウ</t></rPh></si></sst>`,
		"xl/styles.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode='` + format + `'/></numFmts>
			<cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>
			<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="21"/><xf numFmtId="164"/></cellXfs></styleSheet>`,
	}
}

func (p parts) with(others parts) parts {
	maps.Copy(p, others)
	return p
}

func (p parts) zipped() []byte {
	var data bytes.Buffer
	container := zip.NewWriter(&data)
	for name, content := range p {
		entry, _ := container.Create(name)
		_, _ = io.WriteString(entry, content)
	}
	_ = container.Close()
	return data.Bytes()
}

// cells writes lines of cells between bars. A cell is XML, a formula, a number, or else text, which an apostrophe forces.
func cells(lines ...string) string {
	var xml strings.Builder
	for _, line := range lines {
		xml.WriteString("<row>")
		for cell := range strings.SplitSeq(line, "|") {
			switch {
			case cell == "":
				xml.WriteString("<c/>")
			case cell[0] == '<':
				xml.WriteString(cell)
			case cell[0] == '=':
				xml.WriteString("<c><f><![CDATA[" + cell[1:] + "]]></f><v/></c>")
			case json.Valid([]byte(cell)):
				xml.WriteString("<c><v>" + cell + "</v></c>")
			default:
				xml.WriteString(`<c t="inlineStr"><is><t>` + strings.TrimPrefix(cell, "'") + "</t></is></c>")
			}
		}
		xml.WriteString("</row>")
	}
	return "<sheetData>" + xml.String() + "</sheetData>"
}

func styled(style int, value string) string {
	return fmt.Sprintf(`<c s="%d"><v>%s</v></c>`, style, value)
}

func open(t *testing.T, data []byte) (*Workbook, error) {
	reservation := memory.NewBudget(1 << 30).Reservation(fair.Owner{})
	t.Cleanup(reservation.Close)
	return Open(t.Context(), bytes.NewReader(data), int64(len(data)), reservation)
}

// rowsIn gives a sheet's rows as JSON.
func rowsIn(t *testing.T, data []byte, name string, o sheet.Options) (string, error) {
	book, err := open(t, data)
	if err != nil {
		return "", err
	}
	s, err := book.Sheet(name)
	if err != nil {
		return "", err
	}
	defer s.Close()
	table, err := sheet.ReadGrid(s.Grid(), o)
	if err != nil {
		return "", err
	}
	rows := []any{}
	for row, err := range table.Rows() {
		require.NoError(t, err)
		rows = append(rows, row)
	}
	encoded, err := jsonval.Encode(rows)
	return string(encoded), err
}

func assertRows(t *testing.T, want string, p parts, o sheet.Options) {
	t.Helper()
	got, err := rowsIn(t, p.zipped(), "", o)
	if !strings.HasPrefix(want, "[") {
		assert.ErrorContains(t, err, want)
	} else if assert.NoError(t, err, want) {
		assert.Equal(t, want, got)
	}
}

func TestACellKeepsItsType(t *testing.T) {
	for _, c := range []struct{ cell, format, want string }{
		{"1250.5", "", `1250.5`},
		{"0.30000000000000004", "", `0.3`},
		{"4.9000000000000004", "", `4.9`},
		{"0.33333333333333331", "", `0.3333333333333333`},
		{"1234567890123.45", "", `1234567890123.45`},
		{"-1.5E+3", "", `-1500`},
		{"8202522731445525542", "", `8202522731445525542`},
		{"1.000000000000001E+15", "", `1000000000000001`},
		{"8.20252273144553E+18", "", `8.20252273144553e+18`},
		{"'007", "", `"007"`},
		{"''=1+1", "", `"'=1+1"`},
		{"a_x000D_\nb_x005F_x0041_", "", `"a\nb_x0041_"`},
		{`<c t="s"><v>1</v></c>`, "", `"東京"`},
		{`<c t="b"><v>0</v></c>`, "", `false`},
		{`<c t="e"><f>1/0</f><v>#DIV/0!</v></c>`, "", `"#DIV/0!"`},
		{`<c><f>NOW()</f><v>7</v></c>`, "", `7`},
		{`<c t="str"><f>X()</f><v>12</v></c>`, "", `"12"`},
		{`<c t="str"><f>X()</f><v></v></c>`, "", `""`},
		{`<c t="d"><v>2031-01-31T00:00:00Z</v></c>`, "", `"2031-01-31"`},
		{`<c t="d"><v>2031-01-31T09:29:59.99999</v></c>`, "", `"2031-01-31T09:30:00"`},
		{styled(dateStyle, "47879"), "", `"2031-01-31"`},
		{styled(dateStyle, "47879.395833333328"), "", `"2031-01-31T09:30:00"`},
		{styled(dateStyle, "59"), "", `"1900-02-28"`},
		{styled(dateStyle, "61"), "", `"1900-03-01"`},
		{styled(dateStyle, "99999999"), "", `99999999`},
		{styled(timeStyle, "0.395833333333333"), "", `"09:30:00"`},
		{styled(customStyle, "1.5"), `[h]:mm`, `"36:00:00"`},
		{styled(customStyle, "0.75"), `h:mm AM/PM`, `"18:00:00"`},
		{styled(customStyle, "47879"), `[$-407]d\. mmmm yyyy;@`, `"2031-01-31"`},
		{styled(customStyle, "47879"), `DD/MM/YY`, `"2031-01-31"`},
		{styled(customStyle, "47879"), `mmm`, `"2031-01-31"`},
		{styled(customStyle, "3"), `0 "days"`, `3`},
		{styled(customStyle, "3"), `[Red]#,##0.00\ [$USD]`, `3`},
		{styled(customStyle, "1250"), `#,##0.00 USD`, `1250`},
		{styled(customStyle, "1250"), `CHF #,##0.00`, `1250`},
		{styled(customStyle, "1250"), `0 days`, `1250`},
		{styled(customStyle, "0.5"), `mm:ss.00`, `"12:00:00"`},
		{styled(customStyle, "47879.5"), `yyyy-mm-dd hh:mm:ss.000`, `"2031-01-31T12:00:00"`},
		{styled(customStyle, "47879.5"), `dd.mm.yyyy hh:00`, `"2031-01-31T12:00:00"`},
		{styled(customStyle, "47879.5"), `yyyy-mm-dd hh:00:00`, `"2031-01-31T12:00:00"`},
		{styled(customStyle, "3"), `0.00E+00`, `3`},
		{styled(customStyle, "3"), `General\ "m"`, `3`},
		{styled(customStyle, "3"), `_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)`, `3`},
		{styled(customStyle, "0.15"), `0%`, `0.15`},
		{styled(customStyle, "501"), `00000`, `"00501"`},
		{styled(customStyle, "1234567"), `00000`, `"1234567"`},
		{styled(customStyle, "78051120"), `000\-00\-0000`, `"078-05-1120"`},
		{styled(customStyle, "7"), `"INV-"0000`, `"INV-0007"`},
	} {
		assertRows(t, `[{"k":"x","v":`+c.want+`}]`, workbookOf(cells("k|v", "x|"+c.cell), c.format), sheet.Options{})
	}
	assertRows(t, `[{"v":"2035-02-01"}]`, workbookOf(cells("v", styled(dateStyle, "47879")), "").with(parts{
		"xl/workbook.xml": `<workbook><workbookPr date1904="true"/><sheets><sheet name="Data" r:id="r1"/></sheets></workbook>`,
	}), sheet.Options{})
}

func TestASheetAsPeopleKeepItReadsLikeACleanOne(t *testing.T) {
	const want = `[{"amount":1250.5,"id":"007","note":"late"},{"amount":20,"id":"8","note":""}]`
	header, first, second := "id|amount|note", "'007|1250.5|late", "'8|20"
	for _, xml := range []string{
		cells(header, first, second),
		cells("Invoices of March", "", header, "", first, "| |", second, ""),
		cells("Invoices", "Exported by|Ann", "", header, first, second) + `<mergeCells><mergeCell ref="A1:C1"/></mergeCells>`,
		cells("", "||"+header, "||"+first, "||"+second),
		cells(" id |amount|note", "'007|'1,250.50 |late ", second),
		cells(header, "'007|'1.250,50|late", second),
		cells(header, "", first, second) + `<mergeCell ref="A1:A2"/><mergeCell ref="B1:B2"/><mergeCell ref="C1:C2"/>`,
		`<dimension ref="A1:XFD1048576"/>` + strings.Replace(cells(header, first, second), "</sheetData>",
			`<row r="1048576"><c r="XFD1048576" s="1"/></row></sheetData>`, 1),
	} {
		assertRows(t, want, workbookOf(xml, ""), sheet.Options{})
	}
	assertRows(t, want, workbookOf(cells("Exported from the ledger", "All amounts are net"), "").with(parts{
		"xl/workbook.xml":          `<workbook><sheet name="About" r:id="r1"/><sheet name="Data" r:id="r2"/></workbook>`,
		"xl/worksheets/sheet2.xml": "<worksheet>" + cells(header, first, second) + "</worksheet>",
	}), sheet.Options{})
	assertRows(t, `[{"k":"x","v":true},{"k":"y","v":1}]`, workbookOf(cells("v|k", `<c t="b"><v>1</v></c>|x`, "1|y"), ""),
		sheet.Options{})
	footer := cells(header, first, second, "Total|1270.5", "", "Source: the ledger")
	assertRows(t, "row 4 looks like a total", workbookOf(footer, ""), sheet.Options{})
	assertRows(t, want, workbookOf(footer, ""), sheet.Options{TotalRow: sheet.SkipTotal})
	assertRows(t, "row 5 looks like a note", workbookOf(cells(header, first, second, "", "All amounts are net"), ""),
		sheet.Options{})
}

func TestALastRowThatAddsUpTheOthersIsATotalWhateverItsLabel(t *testing.T) {
	const rows = `[{"a":1,"b":2,"k":"x"},{"a":3,"b":4,"k":"y"}`
	with := func(label, formula string) parts {
		return workbookOf(cells("k|a|b", "x|1|2", "y|3|4", label+"||<c><f>"+formula+"</f><v>6</v></c>"), "")
	}
	for _, formula := range []string{
		"SUM(C2:C3)", "ROUND(SUM($C$2:C3),2)", "SUBTOTAL(9,C2:C3)", "SUBTOTAL(109,Table1[b])",
		"C2+C3", "+C2 + $C$3", "ROUND(C2+C3,2)", "SUM(C2,C3)", "SUM(C2:C2)+C3", "SUM(C2+C3)",
	} {
		for _, label := range []string{"", "Amount due"} {
			assertRows(t, "row 4 looks like a total", with(label, formula), sheet.Options{})
			assertRows(t, rows+"]", with(label, formula), sheet.Options{TotalRow: sheet.SkipTotal})
		}
	}
	for _, formula := range []string{"SUM(A4:B4)", "SUM(B$2:B4)", "SUM(B2:B3)", "SUM(Other!C2:C3)", "SUM(C2:C3)*0.19", "C3+B4", "C3+1", "C3", "C3+Rate"} {
		assertRows(t, rows+`,{"a":null,"b":6,"k":"z"}]`, with("z", formula), sheet.Options{})
	}
}

func TestARowWithFiguresOfItsOwnMayAddCells(t *testing.T) {
	p := workbookOf(cells("k|n|v", "x|1|100", "y|2|50", "Delivery|<c><f>B2+B3</f><v>3</v></c>|30", "Total||<c><f>SUM(C2:C4)</f><v>180</v></c>"), "")
	assertRows(t, `[{"k":"x","n":1,"v":100},{"k":"y","n":2,"v":50},{"k":"Delivery","n":3,"v":30}]`, p, sheet.Options{TotalRow: sheet.SkipTotal})
}

func TestEverySubtotalIsFoundByItsFormula(t *testing.T) {
	sum := func(span, result string) string { return "<c><f>SUBTOTAL(9," + span + ")</f><v>" + result + "</v></c>" }
	p := workbookOf(cells("k|v", "East|1", "East Total|"+sum("B2:B2", "1"), "West|2", "West Total|"+sum("B4:B4", "2"),
		"Grand Total|"+sum("B2:B4", "3")), "")
	assertRows(t, `[{"k":"East","v":1},{"k":"West","v":2}]`, p, sheet.Options{TotalRow: sheet.SkipTotal})
	assertRows(t, "looks like a total", p, sheet.Options{})
}

func TestASumBesideTheTableCostsNoRow(t *testing.T) {
	sum := func(span string) string { return "<c><f>SUM(" + span + ")</f><v>6</v></c>" }
	const want = `[{"k":"x","v":1},{"k":"y","v":2},{"k":"z","v":3}]`
	for _, rows := range [][]string{
		{"k|v", "x|1||Net|5", "y|2||Gross|" + sum("E2:E2"), "z|3", "|" + sum("B2:B4")},
		{"|||k|v", "Net|5||x|1", "Gross|" + sum("B2:B2") + "||y|2", "|||z|3", "|||All|" + sum("E2:E4")},
		{"k|v||What|Sum", "x|1||Net|5", "y|2||Gross|" + sum("E2:E2"), "z|3"},
		{"k|v", "x|1", "y|2", "z|3", "All|" + sum("B2:B4") + "||Checked by|Ann"},
		{"k|v||w", "x|1||1", "y|2||2", "z|3||3", "All|3||" + sum("D2:D4")},
		{"k|v||a|b", "x|1||1|1", "y|2||2|2", "z|3||3|3", "All|||" + sum("D2:D4") + "|" + sum("E2:E4")},
	} {
		assertRows(t, want, workbookOf(cells(rows...), ""), sheet.Options{Columns: []string{"k", "v"}, TotalRow: sheet.SkipTotal})
	}
}

func TestTextBecomesANumberOrADateOnlyAmongThose(t *testing.T) {
	date := styled(dateStyle, "47879")
	for _, c := range []struct {
		column []string
		o      sheet.Options
		want   string
	}{
		{[]string{"'1", "'2"}, sheet.Options{}, `["1","2"]`},
		{[]string{"'1", "'2"}, sheet.Options{Numbers: []string{"v"}}, `[1,2]`},
		{[]string{"'1250.50", "'2"}, sheet.Options{}, `[1250.5,2]`},
		{[]string{"'1.9", "'1.10"}, sheet.Options{}, `["1.9","1.10"]`},
		{[]string{"'1.250", "'2"}, sheet.Options{}, `["1.250","2"]`},
		{[]string{`<c s="3" t="str"><v>1.5</v></c>`, "'2"}, sheet.Options{}, `["1.5","2"]`},
		{[]string{"1", "'2", "", "n/a"}, sheet.Options{}, `[1,2,null,"n/a"]`},
		{[]string{"1", "'2", "A-3"}, sheet.Options{}, `[1,"2","A-3"]`},
		{[]string{"10115", "'01067"}, sheet.Options{}, `[10115,"01067"]`},
		{[]string{"1234", "'12E3"}, sheet.Options{}, `[1234,"12E3"]`},
		{[]string{"1", "+14155550100"}, sheet.Options{}, `[1,"+14155550100"]`},
		{[]string{"1", "1,250"}, sheet.Options{}, `row 3 has "1,250" in "v", which could be 1250 or 1.25; set decimal`},
		{[]string{"1", "1,250"}, sheet.Options{Decimal: sheet.Point}, `[1,1250]`},
		{[]string{date, "13/2/2031"}, sheet.Options{}, `["2031-01-31","2031-02-13"]`},
		{[]string{date, "1/2/2031"}, sheet.Options{}, `set date_order`},
		{[]string{"1", "#N/A"}, sheet.Options{Numbers: []string{"v"}}, `row 3 has "#N/A" in "v", which is not a number`},
		{[]string{"47879"}, sheet.Options{Dates: []string{"v"}}, `which is not a date`},
	} {
		lines := []string{"v|k"}
		for _, cell := range c.column {
			lines = append(lines, cell+"|x")
		}
		if c.o.Columns = []string{"v"}; c.want[0] == '[' {
			c.want = `[{"v":` + strings.ReplaceAll(strings.Trim(c.want, "[]"), ",", `},{"v":`) + `}]`
		}
		assertRows(t, c.want, workbookOf(cells(lines...), "@"), c.o)
	}
}

func TestAMergedLabelRepeatsAndAMergedAmountDoesNot(t *testing.T) {
	xml := cells("order|city|item|total", "7|Rome|pen|30", "||ink", "8|Oslo|pad|5") +
		`<mergeCells><mergeCell ref="D2:D3"/><mergeCell ref="A2:A3"/><mergeCell ref="B2:B3"/></mergeCells>`
	assertRows(t, `[{"city":"Rome","item":"pen","order":7,"total":30},{"city":"Rome","item":"ink","order":7,"total":null},`+
		`{"city":"Oslo","item":"pad","order":8,"total":5}]`, workbookOf(xml, ""), sheet.Options{})
}

func TestPartsAreFoundByTheirRelations(t *testing.T) {
	const strict = `xmlns:x="http://purl.oclc.org/ooxml/spreadsheetml/main"`
	data := parts{
		"_rels/.rels": relations("officeDocument", "/Book/Main.xml"),
		`book\_rels\main.xml.rels`: relations("worksheet", "../a%20b.xml", "worksheet", "/none.xml", "worksheet", "b.xml",
			"chartsheet", "c.xml"),
		"book/main.xml": "\uFEFF<x:workbook " + strict + `><x:sheet name="Chart" r:id="r4"/><x:sheet name="Old" state="veryHidden" r:id="r3"/>
			<x:sheet name="Blank" r:id="r2"/><x:sheet name="1" r:id="r1"/></x:workbook>`,
		"a b.xml": `<x:worksheet ` + strict + `><x:sheetData><x:row r="3"><x:c r="B3" t="str"><x:v>new</x:v></x:c></x:row>
			<x:row><x:c r="B4"><x:v> 1 </x:v></x:c></x:row></x:sheetData></x:worksheet>`,
		"none.xml":   "<worksheet><sheetData/></worksheet>",
		"book/b.xml": "<worksheet>" + cells("old", "2") + "</worksheet>",
	}.zipped()
	for name, want := range map[string]string{"": `[{"new":1}]`, "1": `[{"new":1}]`, "3": `[{"new":1}]`, "old ": `[{"old":2}]`} { //nolint:gocritic // the space is a slip that people make
		got, err := rowsIn(t, data, name, sheet.Options{})
		require.NoError(t, err, name)
		assert.Equal(t, want, got, name)
	}
	_, err := rowsIn(t, data, "New", sheet.Options{})
	assert.EqualError(t, err, `it has no sheet "New"; its sheets are ["Old" "Blank" "1"]`)

	book, err := open(t, data)
	require.NoError(t, err)
	text, err := book.Text(100)
	require.NoError(t, err)
	assert.Equal(t, "## Sheet: 1\nnew\n1", text)
	_, err = book.Text(5)
	assert.ErrorContains(t, err, "past the limit")
}

func TestAFormulaWithoutAResultIsWorkedOutOrNamed(t *testing.T) {
	const refused = `in row 2, the cell under "v" is a formula whose result is not in the file`
	for formula, want := range map[string]string{
		"=A2*B2":                            `0.3`,
		"=SUM(A:A)+D2":                      `7`,
		`=LEFT("0071",3)`:                   `"007"`,
		"=A2>2":                             `true`,
		`=IF(A2>2,"big","small")`:           `"big"`,
		"=VLOOKUP(A2,'My rates'!A1:B1,2)":   `0.19`,
		"=A2/0":                             `"#DIV/0!"`,
		`<c s="1"><f>47876+A2</f></c>`:      `"2031-01-31"`,
		"=Z2":                               `0`,
		`=IF(Z2="",1,2)`:                    refused,
		"=B2+0.2=0.3":                       refused,
		`=B2+0.2&""`:                        refused,
		`="INV-"&A2`:                        `"INV-3"`,
		`="INV-"&F2`:                        refused,
		"=LEFT(F2,3)":                       refused,
		`=CONCATENATE("x",0.00001)`:         refused,
		`=IF(F2>1000000,"big "&A2,"small")`: `"big 3"`,
		"=F2+1":                             `1234568`,
		"=AVERAGE(A1:A2)":                   `3`,
		"=SUM(A2,E2)":                       `3`,
		"=AVERAGE(D2:E2)":                   refused,
		"=MAX(A2,E2)":                       refused,
		"=C2+1":                             refused,
		"=TODAY()":                          refused,
		`=REPT("x",1000000000)`:             refused,
		"=SUM(A3:XFC1048576)":               refused,
		"=Rate*2":                           refused,
		"=SUM(":                             refused,
	} {
		p := workbookOf(cells("a|b|v|d|e|f", "3|0.1|"+formula+"|=A2+1|'50|1234567"), "").with(parts{
			"xl/workbook.xml":          `<workbook><sheet name="Data" r:id="r1"/><sheet name="My rates" r:id="r2"/></workbook>`,
			"xl/worksheets/sheet2.xml": "<worksheet>" + cells("3|0.19") + "</worksheet>",
		})
		if want != refused {
			want = `[{"v":` + want + `}]`
		}
		t.Run(formula, func(t *testing.T) {
			assertRows(t, want, p, sheet.Options{Columns: []string{"v"}})
			assertRows(t, `[{"d":4}]`, p, sheet.Options{Columns: []string{"d"}})
		})
	}
	stale := parts{"xl/workbook.xml": `<workbook><sheet name="Data" r:id="r1"/><calcPr fullCalcOnLoad="1"/></workbook>`}
	assertRows(t, `[{"a":2,"v":4}]`, workbookOf(cells("a|v", "2|<c><f>A2*2</f><v>0</v></c>"), "").with(stale), sheet.Options{})
	assertRows(t, `[{"a":2,"v":0}]`, workbookOf(cells("a|v", "<c><f>X()</f><v>2</v></c>|<c><f>X()</f><v>0</v></c>"),
		"").with(stale), sheet.Options{})
}

func TestWhatCannotBeReadNamesItsCause(t *testing.T) {
	whole := workbookOf(cells("a", "1"), "").zipped()
	longText := parts{"xl/sharedStrings.xml": "<sst><si><t>" + strings.Repeat("x", 30_000) + "</t></si></sst>"}
	sheetOf := func(xml string) []byte { return workbookOf(xml, "").zipped() }
	for want, data := range map[string][]byte{
		"protected by a password":  papertest.Compound("EncryptedPackage"),
		"old .xls format":          papertest.Compound("Workbook"),
		"is not an .xlsx workbook": whole[:len(whole)/2],
		"OpenDocument":             parts{"mimetype": "", "content.xml": ""}.zipped(),
		".xlsb":                    parts{"_rels/.rels": relations("officeDocument", "xl/workbook.bin")}.zipped(),
		"but not a workbook":       parts{"a.txt": ""}.zipped(),
		"unexpected EOF":           sheetOf("<sheetData><row>"),
		"invalid character entity": sheetOf(`<!DOCTYPE a [<!ENTITY x SYSTEM "other.xml">]>` + cells("a", "&x;")),
		`text number "9"`:          sheetOf(cells("a", `<c t="s"><v>9</v></c>`)),
		"outside the columns":      sheetOf(cells(`<c r="ZZZZZZZZZZZZZZZ1"><v>1</v></c>`)),
		"it is empty":              sheetOf("<sheetData/>"),
		"longer than 1 MiB":        sheetOf(cells(strings.Repeat("x", 2<<20))),
		"too large to unpack":      sheetOf(strings.Repeat(" ", 33<<20)),
		"nearly all empty cells": sheetOf(cells(append([]string{"a|b"}, slices.Repeat([]string{`1|<c r="XFD"><v>1</v></c>`},
			2000)...)...)),
		"far more text": workbookOf(cells(strings.Repeat(`<c t="s"><v>0</v></c>`, 1000)), "").with(longText).zipped(),
	} {
		_, err := rowsIn(t, data, "", sheet.Options{})
		assert.ErrorContains(t, err, want)
	}
}

type failingReader struct {
	*bytes.Reader
	err error
}

func (f *failingReader) ReadAt(p []byte, offset int64) (int, error) {
	if f.err != nil {
		return 0, f.err
	}
	return f.Reader.ReadAt(p, offset)
}

func TestAFailureOfTheStoreIsNotDamage(t *testing.T) {
	file := &failingReader{Reader: bytes.NewReader(workbookOf(cells("a", "1"), "").zipped())}
	book, err := Open(t.Context(), file, file.Size(), memory.NewBudget(1<<30).Reservation(fair.Owner{}))
	require.NoError(t, err)
	file.err = errors.New("the store is down")
	_, err = book.Sheet("")
	assert.Equal(t, file.err, err)
}
