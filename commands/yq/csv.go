package yq

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/csvread"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

func defaultDelimiter(f format) rune {
	if f == formatTSV {
		return '\t'
	}
	return ','
}

// cellValue gives a cell a type only if it would be written back the same, so 007 is a string.
func cellValue(cell string) ordjson.Value {
	switch cell {
	case "":
		return ordjson.Null()
	case "true", "false":
		return ordjson.Bool(cell == "true")
	}
	if cell[0] <= '9' && len(cell) < 100 {
		if v, ok := ordjson.Number(cell); ok && v.String() == cell {
			return v
		}
	}
	return ordjson.String(cell)
}

func readCSV(m *budget.Meter, s *source, with *settings) (ordjson.Value, error) {
	r, expected := csvread.New(m, s.text, nil), ""
	if s.format == formatTSV {
		expected = "\t"
	}
	s.delimiter = cmp.Or(with.delimiter, rune(r.FindDelimiter(expected, !with.noHeader)[0]))
	r.Use(csvread.Dialect{Delimiter: string(s.delimiter)})
	var err error
	r.OnFault = func(line int, fault error) { err = fmt.Errorf("line %d: %w", line, fault) }
	var names []ordjson.Member
	var rows []ordjson.Value
	for {
		cells := r.Next()
		switch {
		case cells == nil || err != nil:
			return ordjson.ArrayOf(rows...), err
		case with.noHeader:
			items := ordjson.Grow(m, []ordjson.Value(nil), len(cells))
			for _, cell := range cells {
				items = append(items, cellValue(cell))
			}
			rows = append(ordjson.Grow(m, rows, 1), ordjson.ArrayOf(items...))
		case names == nil:
			names = columnNames(m, cells)
		case len(cells) > len(names):
			return ordjson.Null(), fmt.Errorf("line %d: the row has %d cells and the header %d", r.Line, len(cells), len(names))
		default:
			o := ordjson.NewObject(m, len(cells))
			for i, cell := range cells {
				o.Add(m, names[i].Key, cellValue(cell))
			}
			rows = append(ordjson.Grow(m, rows, 1), o.Value())
		}
	}
}

// columnNames numbers a name that is repeated, as in a, a_1.
func columnNames(m *budget.Meter, cells []string) []ordjson.Member {
	seen := ordjson.NewObject(m, len(cells))
	for _, cell := range cells {
		name := cell
		for uses, found := seen.Get(m, cell); found; _, found = seen.Get(m, name) {
			m.Churn(len(cell) + 16)
			uses = ordjson.Float(uses.Float() + 1)
			seen.Set(m, cell, uses)
			name = cell + "_" + uses.String()
		}
		seen.Add(m, name, ordjson.Int(0))
	}
	return seen.Members(m)
}

// writeCSV takes a list of objects or of lists, or one such row.
func writeCSV(b *builder, v ordjson.Value, delimiter rune, header bool) error {
	rows := v.Items()
	if v.Array() == nil || len(rows) > 0 && isScalar(rows[0]) {
		rows = []ordjson.Value{v}
	}
	columns := ordjson.NewObject(b.m, 0)
	for _, row := range rows {
		if isScalar(row) || row.Kind() != rows[0].Kind() {
			return cannotWrite(b.m, row, formatCSV, "the rows must all be objects, or all arrays")
		}
		for _, member := range row.Members() {
			b.m.Check()
			columns.Set(b.m, member.Key, ordjson.String(member.Key))
		}
	}
	names := columns.Members(b.m)
	if header && len(names) > 0 {
		writeRow(b, len(names), delimiter, func(i int) ordjson.Value { return names[i].Value })
	}
	for _, row := range rows {
		if cells := row.Items(); row.Array() != nil {
			writeRow(b, len(cells), delimiter, func(i int) ordjson.Value { return cells[i] })
		} else {
			writeRow(b, len(names), delimiter, func(i int) ordjson.Value { return row.Get(names[i].Key) })
		}
	}
	return nil
}

func writeRow(b *builder, n int, delimiter rune, cell func(int) ordjson.Value) {
	special := string(delimiter) + "\"\r\n"
	for i := range n {
		if i > 0 {
			b.text(string(delimiter))
		}
		if text := scalarText(b.m, cell(i)); strings.ContainsAny(text, special) || text == "" && n == 1 {
			b.m.Churn(2 * len(text))
			b.text(`"`, strings.ReplaceAll(text, `"`, `""`), `"`)
		} else {
			b.text(text)
		}
	}
	b.text("\n")
}
