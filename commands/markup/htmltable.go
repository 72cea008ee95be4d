package markup

import (
	"cmp"
	"strconv"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// span returns how many columns a cell takes.
func span(cell *html.Node) int {
	n, _ := strconv.Atoi(attribute(cell, "colspan")) // 0 if there is none
	return min(max(n, 1), 1000)
}

// dataRows returns the cells of a table by row, and its width, or nil if it only lays a page out.
func (v *converter) dataRows(table *html.Node) (rows [][]*html.Node, columns int) {
	headed, width := false, 0
	for n := range table.Descendants() {
		v.m.Check()
		switch n.DataAtom {
		case atom.Table, atom.Pre, atom.H1, atom.H2, atom.Blockquote:
			return nil, 0
		case atom.Tr:
			rows, width = append(rows, nil), 0
		case atom.Td, atom.Th:
			if len(rows) > 0 {
				rows[len(rows)-1], width = append(rows[len(rows)-1], n), width+span(n)
				headed, columns = headed || n.DataAtom == atom.Th, max(columns, width)
			}
		}
	}
	if attribute(table, "role") == "presentation" || !headed && (len(rows) < 2 || columns < 2) {
		return nil, 0
	}
	return rows, columns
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
		if v.row(row, columns); i == 0 {
			v.delimiterRow(row, columns)
		}
	}
}

func (v *converter) row(cells []*html.Node, columns int) {
	v.lineBreak(1)
	v.write("|")
	v.inCell = true
	for _, cell := range cells {
		v.space = true
		v.inOneLine(func() { v.children(cell) })
		for range span(cell) {
			v.put(" |")
			columns--
		}
	}
	for v.inCell = false; columns > 0; columns-- {
		v.put(" |")
	}
}

func (v *converter) delimiterRow(header []*html.Node, columns int) {
	rules := map[string]string{"left": " :-- |", "center": " :-: |", "right": " --: |"}
	v.lineBreak(1)
	v.write("|")
	for _, cell := range header {
		for range span(cell) {
			v.put(cmp.Or(rules[attribute(cell, "align")], " --- |"))
			columns--
		}
	}
	for range columns {
		v.put(" --- |")
	}
}
