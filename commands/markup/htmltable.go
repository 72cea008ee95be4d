package markup

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/vbash-dev/vbash/internal/budget"
)

// span returns how many columns or rows a cell takes, by the attribute of that name.
func span(cell *html.Node, name string) int {
	n, err := strconv.Atoi(strings.TrimSpace(attribute(cell, name)))
	if name == "rowspan" && err == nil && n == 0 {
		return math.MaxInt // all that are left
	}
	if name == "colspan" {
		n = min(n, 1000)
	}
	return max(n, 1)
}

// placedCell is a cell, and the column in which it starts.
type placedCell struct {
	*html.Node
	column int
}

// grid gives the cells of a table their columns.
type grid struct {
	m       *budget.Meter
	rows    [][]placedCell
	covered []int      // for each column, how many more rows a cell above takes, this one included
	next    int        // the first column of this row that may be free
	section *html.Node // a cell spans no rows beyond its thead or tbody
}

func (g *grid) addRow(row *html.Node) {
	for i := range g.covered {
		g.covered[i] = max(g.covered[i]-1, 0)
	}
	if row.Parent != g.section {
		clear(g.covered)
	}
	g.rows, g.next, g.section = append(g.rows, nil), 0, row.Parent
}

func (g *grid) addCell(cell *html.Node) {
	for g.next < len(g.covered) && g.covered[g.next] > 0 {
		g.next++
	}
	g.rows[len(g.rows)-1] = append(g.rows[len(g.rows)-1], placedCell{cell, g.next})
	rows := span(cell, "rowspan")
	for range span(cell, "colspan") {
		if g.next == len(g.covered) {
			g.covered = append(budget.Grow(g.m, g.covered, 1, 8), 0)
		}
		g.covered[g.next] = max(g.covered[g.next], rows)
		g.next++
	}
}

// dataRows returns the cells of a table by row, and its width, or nil if it only lays a page out.
func (v *converter) dataRows(table *html.Node) (rows [][]placedCell, columns int) {
	g, headed := grid{m: v.m}, false
	for n := range table.Descendants() {
		v.m.Check()
		switch n.DataAtom {
		case atom.Table, atom.Pre, atom.H1, atom.H2, atom.Blockquote:
			return nil, 0
		case atom.Tr:
			g.addRow(n)
		case atom.Td, atom.Th:
			if len(g.rows) > 0 {
				g.addCell(n)
				headed = headed || n.DataAtom == atom.Th
			}
		}
	}
	if attribute(table, "role") == "presentation" || !headed && (len(g.rows) < 2 || len(g.covered) < 2) {
		return nil, 0
	}
	return g.rows, len(g.covered)
}

func (v *converter) table(n *html.Node) {
	rows, columns := v.dataRows(n)
	if rows == nil || v.oneLine {
		v.children(n)
		return
	}
	for child := range n.ChildNodes() {
		if child.DataAtom == atom.Caption {
			v.block(child)
		}
	}
	for i, row := range rows {
		v.row(row, columns)
		if i == 0 {
			v.delimiterRow(row, columns)
		}
	}
}

// row leaves empty the places that a cell spans beyond its first.
func (v *converter) row(cells []placedCell, columns int) {
	v.lineBreak(1)
	v.write("|")
	v.inCell = true
	for column := range columns {
		if len(cells) > 0 && cells[0].column == column {
			v.space = true
			v.inOneLine(func() { v.children(cells[0].Node) })
			cells = cells[1:]
		}
		v.put(" |")
	}
	v.inCell = false
}

func (v *converter) delimiterRow(header []placedCell, columns int) {
	rules := map[string]string{"left": " :-- |", "center": " :-: |", "right": " --: |"}
	v.lineBreak(1)
	v.write("|")
	for _, cell := range header {
		for range span(cell.Node, "colspan") {
			v.put(cmp.Or(rules[attribute(cell.Node, "align")], " --- |"))
			columns--
		}
	}
	for range columns {
		v.put(" --- |")
	}
}
