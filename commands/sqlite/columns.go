package sqlite

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/ncruces/go-sqlite3"
)

// frame is how a columnar mode draws. A rule is its left end, stroke, joint and right end.
type frame struct {
	left, between, right string
	top, middle, bottom  []string
}

func frameOf(mode string) frame {
	switch mode {
	case "table":
		rule := []string{"+-", "-", "-+-", "-+"}
		return frame{"| ", " | ", " |", rule, rule, rule}
	case "markdown":
		return frame{"| ", " | ", " |", nil, []string{"|-", "-", "-|-", "-|"}, nil}
	case "box":
		return frame{"│ ", " │ ", " │", []string{"┌─", "─", "─┬─", "─┐"}, []string{"├─", "─", "─┼─", "─┤"}, []string{"└─", "─", "─┴─", "─┘"}}
	}
	return frame{between: "  ", middle: []string{"", "-", "  ", ""}}
}

// grid is a result laid out in lines of cells.
type grid struct {
	*shell
	frame
	lines     [][]string
	endsRow   []bool
	widths    []int
	multiline bool
}

func (s *shell) printColumns(stmt *sqlite3.Stmt, names []string) {
	s.out.Space() // its buffer outlasts what is charged here
	defer s.c.Meter.FreeTo(s.c.Meter.Held())
	g := &grid{shell: s, frame: frameOf(s.mode), widths: make([]int, len(names))}
	for i, name := range names {
		g.widths[i] = max(g.setWidth(i), -g.setWidth(i))
		names[i], _ = g.cut(name, i)
		g.widths[i] = max(g.widths[i], utf8.RuneCountInString(names[i]))
	}
	for first := true; first || stmt.Step(); first = false {
		s.c.Meter.Step()
		g.addRow(stmt)
	}
	if s.mode != "column" || s.headers {
		g.rule(g.top)
		g.line(names, s.mode != "column")
		g.rule(g.middle)
	}
	for i, cells := range g.lines {
		g.line(cells, false)
		switch {
		case !g.multiline || !g.endsRow[i] || i == len(g.lines)-1 || s.mode == "markdown":
		case s.mode == "column":
			s.out.Byte('\n')
		default:
			g.rule(g.middle)
		}
	}
	g.rule(g.bottom)
}

// setWidth returns what .width gave a column, or 0.
func (g *grid) setWidth(column int) int {
	if column < len(g.format.widths) {
		return g.format.widths[column]
	}
	return 0
}

func (g *grid) cell(stmt *sqlite3.Stmt, i int) string {
	kind := stmt.ColumnType(i)
	g.c.Meter.Alloc(3 * len(stmt.ColumnRawText(i)))
	switch {
	case kind == sqlite3.NULL && g.quoted:
		return "NULL"
	case kind == sqlite3.NULL:
		return g.null
	case kind == sqlite3.TEXT && g.quoted:
		return "'" + strings.ReplaceAll(string(textOf(stmt, i)), "'", "''") + "'"
	case kind == sqlite3.BLOB && g.quoted:
		return fmt.Sprintf("x'%x'", stmt.ColumnRawText(i))
	}
	return string(textOf(stmt, i))
}

func (g *grid) addRow(stmt *sqlite3.Stmt) {
	rests := make([]string, len(g.widths))
	for i := range rests {
		rests[i] = g.cell(stmt, i)
	}
	for more := true; more; {
		g.c.Meter.Alloc(16*len(rests) + 64)
		cells := make([]string, len(rests))
		more = false
		for i := range cells {
			cells[i], rests[i] = g.cut(rests[i], i)
			g.widths[i], more = max(g.widths[i], utf8.RuneCountInString(cells[i])), more || rests[i] != ""
		}
		g.lines, g.endsRow, g.multiline = append(g.lines, cells), append(g.endsRow, !more), g.multiline || more
	}
}

// cut returns as much of a text as goes on one line of a column, with its tabs expanded.
func (g *grid) cut(text string, column int) (line, rest string) {
	g.c.Meter.Check()
	limit := cmp.Or(max(g.setWidth(column), -g.setWidth(column)), g.wrap, 1_000_000)
	end, width := 0, 0
	for end < len(text) && width < limit && (text[end] >= ' ' || text[end] == '\t') {
		_, size := utf8.DecodeRuneInString(text[end:])
		width++
		if text[end] == '\t' {
			width = min((width+7)&^7, limit)
		}
		end += size
	}
	line, rest = text[:end], text[end:]
	if blank := strings.LastIndexAny(line, " \t"); g.wordWrap && rest != "" && rest[0] >= ' ' && blank >= end/2 {
		line, rest = text[:blank+1], strings.TrimLeft(text[blank:], " ")
	} else if rest != "" && rest[0] < ' ' && rest[0] != '\t' {
		rest = strings.TrimPrefix(rest, "\r\n")
		if len(rest) == len(text)-end {
			rest = rest[1:]
		}
	}
	if !strings.Contains(line, "\t") {
		return line, rest
	}
	g.c.Meter.Alloc(4 * width)
	var expanded []rune
	for _, r := range line {
		if r != '\t' {
			expanded = append(expanded, r)
			continue
		}
		for first := true; (first || len(expanded)%8 != 0) && len(expanded) < limit; first = false {
			expanded = append(expanded, ' ')
		}
	}
	return string(expanded), rest
}

func (g *grid) line(cells []string, centered bool) {
	g.c.Meter.Check()
	g.out.String(g.left)
	for i, cell := range cells {
		room, before := g.widths[i]-utf8.RuneCountInString(cell), 0
		if centered {
			before = room / 2
		} else if g.setWidth(i) < 0 {
			before = room
		}
		g.out.Repeat(' ', before)
		g.out.String(cell)
		g.out.Repeat(' ', room-before)
		if i < len(cells)-1 {
			g.out.String(g.between)
		}
	}
	g.out.Line(g.right)
}

func (g *grid) rule(parts []string) {
	if parts == nil {
		return
	}
	g.out.String(parts[0])
	for i, width := range g.widths {
		for range width {
			g.out.String(parts[1])
		}
		if i < len(g.widths)-1 {
			g.out.String(parts[2])
		}
	}
	g.out.Line(parts[3])
}

// printPlan draws the rows of EXPLAIN QUERY PLAN as a tree.
func (s *shell) printPlan(stmt *sqlite3.Stmt) {
	type step struct {
		id   int
		text string
	}
	children := map[int][]step{}
	for stmt.Step() {
		s.c.Meter.Alloc(len(stmt.ColumnRawText(3)) + 64)
		children[stmt.ColumnInt(1)] = append(children[stmt.ColumnInt(1)], step{stmt.ColumnInt(0), stmt.ColumnText(3)})
	}
	var draw func(parent int, indent string)
	draw = func(parent int, indent string) {
		s.c.Meter.Nest(len(indent), 10_000)
		for i, child := range children[parent] {
			branch, stem := "|--", "|  "
			if i == len(children[parent])-1 {
				branch, stem = "`--", "   "
			}
			s.out.Line(indent + branch + child.text)
			draw(child.id, indent+stem)
		}
	}
	if len(children) > 0 {
		s.out.Line("QUERY PLAN")
		draw(0, "")
	}
}
