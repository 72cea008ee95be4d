package diff

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/chars"
	"github.com/vbash-dev/vbash/internal/text/linediff"
)

// page prints the rows of diff -y. Each has up to three things, at fixed columns: an
// old line, a mark and a new line.
type page struct {
	*printer
	cellWidth, markColumn, rightColumn int
	column                             int // where the next character lands
}

func (p *printer) newPage(width int) *page {
	const gap = len(" | ")
	// The right side starts at the tab stop nearest to an even split, so that its tabs still line up.
	grid := p.tabSize
	if p.expandTabs {
		grid = 1
	}
	right := (width + gap + grid) / 2
	right -= right % grid
	cell := min(right-gap, width-right)
	if cell <= 0 {
		cell, right = 0, width
	}
	return &page{printer: p, cellWidth: cell, markColumn: (cell + right - 1) / 2, rightColumn: right}
}

func (p *printer) sideBySide() {
	page := p.newPage(p.d.number(p.d.Value("W", "130"), 1, "width"))
	hideCommon, leftOnly := p.d.Has("suppress-common-lines"), p.d.Has("left-column")
	p.groups(func(c linediff.Change, common bool) {
		if common && hideCommon {
			return
		}
		if common && leftOnly {
			c.New.End = c.New.Start
		}
		for i := range max(c.Old.Len(), c.New.Len()) {
			page.row(lineOf(p.before, c.Old, i), lineOf(p.after, c.New, i), common)
		}
	})
}

// lineOf returns line i of a range, or nil if the range is shorter.
func lineOf(t linediff.Text, r linediff.Range, i int) []byte {
	if i >= r.Len() {
		return nil
	}
	return t.Line(r.Start + i)
}

func hasNewline(line []byte) bool { return bytes.HasSuffix(line, []byte{'\n'}) }

// markAndColor returns what stands between two lines, and the color of their row.
func (p *page) markAndColor(left, right []byte, common bool) (mark, color string) {
	switch {
	case common && right == nil:
		return "(", ""
	case common && left == nil:
		return ")", ""
	case common:
		return "", ""
	case right == nil:
		return "<", p.colors.deleted
	case left == nil:
		return ">", p.colors.added
	case hasNewline(left) == hasNewline(right):
		return "|", ""
	case hasNewline(left):
		return "/", ""
	}
	return `\`, ""
}

func (p *page) row(left, right []byte, common bool) {
	mark, color := p.markAndColor(left, right, common)
	p.out.String(color)
	p.column = 0
	p.cell(tool.Chomp(left, '\n'), 0)
	if mark != "" {
		p.padTo(p.markColumn)
		p.out.String(mark)
		p.column++
	}
	if text := tool.Chomp(right, '\n'); len(text) > 0 {
		p.cell(text, p.rightColumn)
	}
	if hasNewline(left) || hasNewline(right) {
		p.out.Byte('\n')
	}
	if color != "" {
		p.out.String(p.colors.reset)
	}
}

func (p *page) nextTabStop(column int) int { return (column/p.tabSize + 1) * p.tabSize }

func (p *page) padTo(column int) {
	for !p.expandTabs && p.nextTabStop(p.column) <= column {
		p.out.Byte('\t')
		p.column = p.nextTabStop(p.column)
	}
	p.out.Repeat(' ', column-p.column)
	p.column = column
}

// cell prints a line at a column. After a carriage return, it goes back to that column.
func (p *page) cell(line []byte, column int) {
	for part := range strings.SplitAfterSeq(string(line), "\r") {
		text, returns := strings.CutSuffix(part, "\r")
		p.padTo(column)
		p.printUpTo(text, column+p.cellWidth)
		if returns {
			p.out.Byte('\r')
			p.column = 0
		}
	}
}

// printUpTo prints text until something does not fit before the edge.
func (p *page) printUpTo(text string, edge int) {
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch unprintable := r < ' ' || r == utf8.RuneError && size == 1; {
		case r == '\t' && p.expandTabs:
			start := edge - p.cellWidth
			p.padTo(min(start+p.nextTabStop(p.column-start), edge))
		case r == '\t' && p.nextTabStop(p.column) < edge:
			p.padTo(p.nextTabStop(p.column))
		case r != '\t' && unprintable && p.column < edge:
			p.out.Byte(text[0])
		case !unprintable && p.column+chars.RuneWidth(r) <= edge:
			p.out.String(text[:size])
			p.column += chars.RuneWidth(r)
		default:
			return
		}
		text = text[size:]
	}
}
