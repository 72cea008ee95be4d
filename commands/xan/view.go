package xan

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/commands/xan/internal/moonblade"
	"github.com/vbash-dev/vbash/internal/text/chars"
)

// grid lines cells up in columns.
type grid struct {
	j      *job
	rows   [][]string
	widths []int
	right  []bool
}

func newGrid(j *job, columns, leastWidth int) *grid {
	return &grid{j: j, widths: slices.Repeat([]int{leastWidth}, columns), right: make([]bool, columns)}
}

// add adds a row, with each cell as show turns it.
func (g *grid) add(row []string, show func(string) string) {
	row = g.j.keep(row)
	for i, cell := range row {
		g.j.Meter.Room(4 * len(cell))
		row[i] = show(cell)
		g.j.Meter.Alloc(max(len(row[i])-len(cell), 0))
		g.widths[i] = max(g.widths[i], chars.TextWidth(row[i]))
	}
	g.rows = push(g.j, g.rows, row)
}

func (g *grid) print(row []string, start, between, end string) {
	out := g.j.out
	for i, cell := range row {
		padding := g.widths[i] - chars.TextWidth(cell)
		out.String(start)
		if g.right[i] {
			out.Repeat(' ', padding)
			padding = 0
		}
		out.String(cell)
		if end != "" || i < len(row)-1 {
			out.Repeat(' ', padding)
		}
		start = between
	}
	out.Line(end)
}

func (g *grid) rule(stroke, start, between, end string) {
	for _, width := range g.widths {
		for g.j.out.String(start); width > 0; width-- {
			g.j.out.String(stroke)
		}
		start = between
	}
	g.j.out.Line(end)
}

// showCell makes a cell visible, and fit on one line.
func showCell(cell string) string {
	if cell == "" {
		return "<empty>"
	}
	if strings.ContainsAny(cell, "\n\r\t") {
		return strings.NewReplacer("\n", `\n`, "\r", `\r`, "\t", `\t`).Replace(cell)
	}
	return cell
}

var headersCommand = subcommand{
	names: "headers h", usage: "[FILE]...", summary: "List the names of the columns.",
	options: []tool.Option{
		{Spec: "-j, --just-names", Help: "leave out the indexes"},
		{Spec: "-s, --start=N", Help: "count from N, not 0"},
		{Spec: "--csv", Help: tool.Unsupported},
	},
	run: func(j *job) {
		for n, name := range j.Inputs() {
			headers, start := j.openCSV(name, true).headers, j.number("s", 0)
			if n > 0 {
				j.out.Byte('\n')
			}
			if len(j.Operands) > 1 {
				j.out.Line(name)
			}
			for i, header := range headers {
				if !j.Has("j") {
					j.out.Printf("%-*d ", len(strconv.Itoa(start+len(headers)-1)), start+i)
				}
				j.out.Line(header)
			}
		}
	},
}

var viewCommand = subcommand{
	names: "view v", usage: "[FILE]", summary: "Print the first rows as a table. No cell is cut short.",
	options: []tool.Option{
		selectOption,
		{Spec: "-l, --limit=N", Help: "so many rows, not 100; 0 means all"},
		{Spec: "-A, --all", Help: "all rows"},
		{Spec: "-I, --hide-index", Help: "do not number the rows"},
		{Spec: "-M, --hide-info", Help: "do not say how much is shown"},
		{Spec: "--hide-headers", Help: "print no header"},
		{Spec: "--plain", Help: "print only the cells, lined up with spaces"},
		{Spec: "-e, --expand", Help: "has no effect"},
		{Spec: "-p, --pager", Help: "has no effect"},
		{Spec: "-t, --theme=NAME", Help: tool.Unsupported},
		{Spec: "-g, --groupby=COLUMNS", Help: tool.Unsupported},
		{Spec: "-S, --significance=N", Help: tool.Unsupported},
		{Spec: "--cols=N", Help: tool.Unsupported},
		{Spec: "--color=WHEN", Help: tool.Unsupported},
	},
	run: runView,
}

func runView(j *job) {
	in, limit := j.input(), j.number("l", 100)
	if limit == 0 || j.Has("A") {
		limit = math.MaxInt
	}
	s, headed := in.chosen("s"), in.named && !j.Has("hide-headers")
	labelled := func(label string, row []string) []string {
		if j.Last("I", "plain") != "" {
			return s.of(row)
		}
		return append([]string{label}, s.of(row)...)
	}
	names := labelled("-", in.headers)
	g := newGrid(j, len(names), 1)
	if headed {
		g.add(names, showCell)
	}
	shown, textual := 0, make([]bool, len(names))
	for ; shown < limit && in.next() != nil; shown++ {
		row := labelled(strconv.Itoa(shown), in.row)
		for i, cell := range row[len(row)-len(s.columns):] {
			_, number := moonblade.Number(cell)
			i += len(row) - len(s.columns)
			textual[i] = textual[i] || !number && cell != ""
			g.right[i] = !textual[i] && (number || g.right[i])
		}
		g.add(row, showCell)
	}
	first := ""
	if shown == limit && in.next() != nil {
		g.add(names, func(string) string { return "…" })
		first = "first "
	}
	if j.Last("M", "plain") == "" {
		j.out.Printf("Displaying %d cols from %d %srows of %s\n", len(s.columns), shown, first, in.name)
	}
	g.printTable(headed, j.Has("plain"))
}

func (g *grid) printTable(headed, plain bool) {
	if plain || len(g.widths) == 0 {
		for _, row := range g.rows {
			g.print(row, "", "  ", "")
		}
		return
	}
	g.rule("─", "┌─", "─┬─", "─┐")
	for n, row := range g.rows {
		g.print(row, "│ ", " │ ", " │")
		if n == 0 && headed {
			g.rule("─", "├─", "─┼─", "─┤")
		}
	}
	g.rule("─", "└─", "─┴─", "─┘")
}

var flattenCommand = subcommand{
	names: "flatten f", usage: "[FILE]", summary: "Print each row with a line for each cell.",
	options: []tool.Option{
		selectOption,
		{Spec: "-l, --limit=N", Help: "stop after N rows"},
		{Spec: "-N, --non-empty", Help: "leave out the empty cells"},
		{Spec: "--csv", Help: "print CSV, with the columns row, field and value"},
		{Spec: "-c, --condense", Help: tool.Unsupported},
		{Spec: "-w, --wrap", Help: tool.Unsupported},
		{Spec: "-F, --flatter", Help: tool.Unsupported},
	},
	run: runFlatten,
}

func runFlatten(j *job) {
	in := j.input()
	s, width, asCSV := in.chosen("s"), 0, j.Has("csv")
	for _, name := range s.of(in.headers) {
		width = max(width, chars.TextWidth(name))
	}
	if asCSV {
		j.out.names([]string{"row", "field", "value"})
	}
	for limit := j.number("l", math.MaxInt); in.index+1 < limit && in.next() != nil; {
		if !asCSV && in.index > 0 {
			j.out.Byte('\n')
		}
		if !asCSV {
			j.out.Printf("Row n°%d\n%s\n", in.index, strings.Repeat("─", 80))
		}
		for _, i := range s.columns {
			switch cell := in.row[i]; {
			case cell == "" && j.Has("N"):
			case asCSV:
				j.out.row([]string{strconv.Itoa(in.index), in.headers[i], cell})
			default:
				j.out.String(in.headers[i])
				j.out.Repeat(' ', width+1-chars.TextWidth(in.headers[i]))
				j.out.Line(showCell(cell))
			}
		}
	}
}
