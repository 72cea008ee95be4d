package text

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/chars"
	"github.com/vbash-dev/vbash/internal/text/quote"
)

// table is what column -t prints.
type table struct {
	c       *tool.Call
	rows    [][]string
	columns []*tableColumn
	gap     string
}

type tableColumn struct {
	name                     string
	field, width             int
	hidden, right, cut, wrap bool
}

func (col *tableColumn) cell(row []string) string {
	if col.field < len(row) {
		return row[col.field]
	}
	return ""
}

func printTable(c *tool.Call, lines []string, width int) int {
	t := &table{c: c, gap: c.Value("o", "  ")}
	names := splitList(c.Value("N", ""))
	t.read(lines, names)
	if len(t.rows) == 0 {
		return 0
	}
	t.arrange()
	if c.Has("J") {
		t.printJSON()
		return 0
	}
	if len(names) > 0 && !c.Has("d") {
		t.rows = slices.Insert(t.rows, 0, names)
	}
	t.measure(width)
	for _, row := range t.rows {
		for t.printRow(row) {
		}
	}
	return 0
}

func splitList(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
}

func (t *table) read(lines, names []string) {
	c := t.c
	separators, exact := c.Lookup("s")
	if !exact {
		separators = " \t"
	}
	limit, count := columnNumber(c, "l", -1, "invalid columns limit argument"), len(names)
	if limit == 0 {
		c.Fatalf(1, "columns limit must be greater than zero")
	}
	var cells []string
	for _, line := range lines {
		cells = cells[:0]
		for more := line != ""; more; {
			c.Meter.Check()
			if !exact {
				line = strings.TrimLeft(line, separators)
				if line == "" {
					break
				}
			}
			end := strings.IndexAny(line, separators)
			more = end >= 0 && len(cells)+1 != limit
			if !more {
				end = len(line)
			}
			_, size := utf8.DecodeRuneInString(line[end:])
			cells, line = append(budget.Grow(c.Meter, cells, 1, 16), line[:end]), line[end+size:]
		}
		if c.Has("J") && len(cells) > len(names) {
			c.Fatalf(1, "line %d: for JSON the name of the column %d is required", len(t.rows)+2, len(names)+1)
		}
		c.Meter.Alloc(len(cells) * 16)
		t.rows, count = append(budget.Grow(c.Meter, t.rows, 1, 24), slices.Clone(cells)), max(count, len(cells))
	}
	c.Meter.Alloc(count * 64)
	for i := range count {
		col := &tableColumn{field: i}
		col.name = col.cell(names)
		t.columns = append(t.columns, col)
	}
}

// chosen returns the columns that an option lists.
func (t *table) chosen(option string) []*tableColumn {
	var chosen []*tableColumn
	for _, item := range splitList(t.c.Value(option, "")) {
		n, err := strconv.ParseUint(item, 10, 31)
		before := len(chosen)
		for _, col := range t.columns {
			t.c.Meter.Check()
			if item == "0" || item == "-" && col.name == "" || item == col.name || err == nil && int(n) == col.field+1 {
				chosen = append(budget.Grow(t.c.Meter, chosen, 1, 8), col)
			}
		}
		if len(chosen) == before && err != nil && item != "-" {
			t.c.Fatalf(1, "undefined column name '%s'", item)
		}
	}
	return chosen
}

func (t *table) arrange() {
	for _, col := range t.chosen("R") {
		col.right = true
	}
	for _, col := range t.chosen("T") {
		col.cut = true
	}
	for _, col := range t.chosen("W") {
		col.wrap = true
	}
	for _, col := range t.chosen("H") {
		col.hidden = true
	}
	var shown []*tableColumn
	for _, col := range append(t.chosen("O"), t.columns...) {
		if !col.hidden {
			shown, col.hidden = append(shown, col), true // so that none is shown twice
		}
	}
	t.columns = shown
}

// measure sets the widths, and narrows the columns that allow it until the table fits.
func (t *table) measure(width int) {
	excess := chars.TextWidth(t.gap)*(len(t.columns)-1) - width
	for _, col := range t.columns {
		for _, row := range t.rows {
			t.c.Meter.Check()
			col.width = max(col.width, chars.TextWidth(col.cell(row)))
		}
		excess += col.width
	}
	for before := 0; excess > 0 && excess != before; {
		before = excess
		for _, col := range t.columns {
			t.c.Meter.Check()
			if excess > 0 && (col.cut || col.wrap) && col.width > max(chars.TextWidth(col.name), 1) {
				col.width--
				excess--
			}
		}
	}
}

// printRow prints a line, leaves in row what is wrapped, and reports whether anything is.
func (t *table) printRow(row []string) (more bool) {
	out := t.c.Out
	for i, col := range t.columns {
		t.c.Meter.Check()
		text, rest := col.cell(row), ""
		if col.cut || col.wrap {
			text, rest = chars.CutWidth(text, col.width)
		}
		if col.field < len(row) {
			row[col.field] = ""
			if col.wrap && rest != "" {
				row[col.field], more = rest, true
			}
		}
		padding, last := col.width-chars.TextWidth(text), i == len(t.columns)-1
		if col.right && (text != "" || !last) {
			out.Repeat(' ', padding)
			padding = 0
		}
		out.String(text)
		if !last {
			out.Repeat(' ', padding)
			out.String(t.gap)
		}
	}
	out.Byte('\n')
	return more
}

func (t *table) printJSON() {
	out := t.c.Out
	out.String("{\n   ")
	quote.WriteJSON(out.String, strings.ToLower(t.c.Value("n", "table")))
	opener := ": [\n      {"
	for _, row := range t.rows {
		out.String(opener)
		opener = ",{"
		for i, col := range t.columns {
			if i > 0 {
				out.Byte(',')
			}
			out.String("\n         ")
			quote.WriteJSON(out.String, strings.ToLower(col.name))
			out.String(": ")
			if col.cell(row) == "" {
				out.String("null")
			} else {
				quote.WriteJSON(out.String, col.cell(row))
			}
		}
		out.String("\n      }")
	}
	out.String("\n   ]\n}\n")
}
