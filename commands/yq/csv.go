package yq

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/csvread"
	"github.com/vbash-dev/vbash/commands/yq/internal/yamldoc"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// cell gives a cell its kind. For a filter of jq, which would lose the spelling, a cell
// is a number only if it would be written back the same, so 007 is a string.
func (c *codec) cell(text string, parses bool) *yamldoc.Node {
	c.m.Alloc(len(text))
	n := yamldoc.New(c.m, yamldoc.KindOf(text), text)
	if c.jq {
		v, isNumber := ordjson.Number(text[:min(len(text), 100)])
		if (!isNumber || v.String() != text) && text != "" && text != "true" && text != "false" {
			n.Kind = yamldoc.String
		}
	} else if parses && strings.ContainsAny(text[:min(len(text), 1)], "[{") {
		if parsed, err := c.decodeAll(formatYAML, text); err == nil {
			return parsed
		}
	} else if bare := strings.Trim(text, " "); parses && bare != text && yamldoc.KindOf(bare) != yamldoc.String {
		// In "Ada, 36" the second cell is a number. Only a string keeps its spaces.
		return yamldoc.New(c.m, yamldoc.KindOf(bare), bare)
	}
	return n
}

func (c *codec) readCSV(s *source) (*yamldoc.Node, error) {
	r := csvread.New(c.m, s.text, nil)
	found := r.FindDelimiter(csvread.DelimiterOf("."+string(s.format)), !c.session.noHeader)
	s.delimiter = cmp.Or(c.session.delimiter, rune(found[0]))
	r.Use(csvread.Dialect{Delimiter: string(s.delimiter)})
	var err error
	r.OnFault = func(line int, fault error) { err = fmt.Errorf("line %d: %w", line, fault) }
	parses := switched(c.session.Call, string(s.format)+"-auto-parse", true)
	rows := yamldoc.New(c.m, yamldoc.Sequence, "")
	var names []string
	if !c.session.noHeader {
		names = c.columnNames(r.Next())
	}
	for cells := r.Next(); cells != nil && err == nil; cells = r.Next() {
		row := yamldoc.New(c.m, yamldoc.Sequence, "")
		if names != nil {
			row.Kind = yamldoc.Mapping
		}
		if names != nil && len(cells) > len(names) {
			return nil, fmt.Errorf("line %d: the row has %d cells and the header %d", r.Line, len(cells), len(names))
		}
		for i, text := range cells {
			if names != nil {
				row.Add(yamldoc.New(c.m, yamldoc.String, names[i]))
			}
			row.Add(c.cell(text, parses))
		}
		rows.Add(row)
	}
	return rows, err
}

// columnNames numbers a name that is repeated, as in a, a_1.
func (c *codec) columnNames(cells []string) (names []string) {
	uses := map[string]int{}
	for _, cell := range cells {
		name := cell
		for ; uses[name] > 0; uses[cell]++ {
			name = cell + "_" + strconv.Itoa(uses[cell])
		}
		c.m.Check()
		c.m.Alloc(len(name) + 96)
		uses[name], names = 1, append(names, name)
	}
	return names
}

// writeCSV takes a sequence of mappings or of sequences, or one such row.
func (c *codec) writeCSV(n *yamldoc.Node, f format, like *source) error {
	delimiter := rune(cmp.Or(csvread.DelimiterOf("."+string(f)), ",")[0])
	if c.session.inPlace && like != nil && like.format == f {
		delimiter = like.delimiter
	}
	separator := string(cmp.Or(c.session.delimiter, delimiter))
	rows := n.Content
	if n.Kind == yamldoc.Mapping || len(rows) > 0 && rows[0].Resolved().IsScalar() {
		rows = []*yamldoc.Node{n}
	}
	for _, row := range rows {
		if row.Resolved().Kind != rows[0].Resolved().Kind {
			return cannotWrite(row.Tag(), f, "the rows must all be maps, or all arrays")
		}
	}
	names, columns := c.columns(rows)
	if len(names) > 0 && !c.session.noHeader {
		c.writeRow(names, separator)
	}
	for _, row := range rows {
		cells := c.entries(row)
		if row.Resolved().Kind == yamldoc.Mapping {
			byColumn := make([]*yamldoc.Node, len(names))
			for pair := range slices.Chunk(cells, 2) {
				if at, ok := columns[pair[0].Value]; ok {
					byColumn[at] = pair[1]
				}
			}
			cells = byColumn
		}
		c.writeRow(cells, separator)
	}
	return nil
}

// columns returns the keys of the first row, as the real yq does, or for a filter of jq and for -i those of all.
func (c *codec) columns(rows []*yamldoc.Node) (names []*yamldoc.Node, places map[string]int) {
	if !c.jq && !c.session.inPlace {
		rows = rows[:min(len(rows), 1)]
	}
	places = map[string]int{}
	for _, row := range rows {
		c.below(row, 0, func(key, _ *yamldoc.Node, name string) {
			if _, known := places[name]; key != nil && !known {
				c.m.Alloc(96)
				places[name], names = len(names), append(names, key)
			}
		})
	}
	return names, places
}

func (c *codec) writeRow(cells []*yamldoc.Node, separator string) {
	for i, cell := range cells {
		if i > 0 {
			c.text(separator)
		}
		text := ""
		switch {
		case cell == nil, c.jq && cell.Kind == yamldoc.Null:
		case cell.Resolved().IsScalar():
			text = cell.Resolved().Value
		default:
			text = scalarText(c.m, c.converter(formatCSV).Value(cell))
		}
		if strings.ContainsAny(text, separator+"\"\r\n") || strings.HasPrefix(text, " ") || text == "" && len(cells) == 1 {
			c.m.Room(2 * len(text))
			text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
		}
		c.text(text)
	}
	c.text("\n")
}
