package diff

import (
	"bytes"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/chars"
	"github.com/vbash-dev/vbash/internal/text/linediff"
)

// columns is the layout of diff -y.
type columns struct {
	*printer
	half  int // the width of each side
	right int // where the right side starts
}

func (p *printer) sideBySide() {
	const gutter = 3
	width, step := p.d.number(p.d.Value("W", "130"), 1, "width"), p.tabSize
	if p.expandTabs {
		step = 1
	}
	s := columns{printer: p, right: (width + step + gutter) / (2 * step) * step}
	if s.half = max(0, min(s.right-gutter, width-s.right)); s.half == 0 {
		s.right = width
	}
	hideCommon, leftOnly := p.d.Has("suppress-common-lines"), p.d.Has("left-column")
	p.groups(func(c linediff.Change, common bool) {
		switch {
		case !common:
			s.rows(c, "|<>")
		case hideCommon:
		case leftOnly:
			c.New.End = c.New.Start
			s.rows(c, "(()")
		default:
			s.rows(c, " ()")
		}
	})
}

// rows pairs lines up, with the marks for both sides, left only and right only.
func (s columns) rows(c linediff.Change, marks string) {
	for i := range max(c.Old.Len(), c.New.Len()) {
		switch {
		case i >= c.New.Len():
			s.row(s.before.Line(c.Old.Start+i), marks[1], nil)
		case i >= c.Old.Len():
			s.row(nil, marks[2], s.after.Line(c.New.Start+i))
		default:
			s.row(s.before.Line(c.Old.Start+i), marks[0], s.after.Line(c.New.Start+i))
		}
	}
}

func (s columns) row(left []byte, mark byte, right []byte) {
	leftEnds, rightEnds := bytes.HasSuffix(left, []byte{'\n'}), bytes.HasSuffix(right, []byte{'\n'})
	color := ""
	switch {
	case mark == '<':
		color = s.colors.deleted
	case mark == '>':
		color = s.colors.added
	case mark == '|' && leftEnds && !rightEnds:
		mark = '/'
	case mark == '|' && rightEnds && !leftEnds:
		mark = '\\'
	}
	s.out.String(color)
	column := s.cell(left, 0)
	if mark != ' ' {
		column = s.moveTo(column, (s.half+s.right-1)/2) + 1
		s.out.Byte(mark)
	}
	if len(right) > 0 && right[0] != '\n' {
		s.cell(right, s.moveTo(column, s.right))
	}
	if leftEnds || rightEnds {
		s.out.Byte('\n')
	}
	if color != "" {
		s.out.String(s.colors.reset)
	}
}

// moveTo pads from one column to another, and returns the latter.
func (s columns) moveTo(from, to int) int {
	for stop := from + s.tabSize - from%s.tabSize; !s.expandTabs && stop <= to; stop += s.tabSize {
		s.out.Byte('\t')
		from = stop
	}
	s.out.Repeat(' ', to-from)
	return to
}

// cell prints as much of a line as fits in one side, and returns the width used.
func (s columns) cell(line []byte, indent int) int {
	wanted, used := 0, 0
	for line = tool.Chomp(line, '\n'); len(line) > 0; {
		r, size := utf8.DecodeRune(line)
		switch {
		case r == '\t':
			stop := wanted + s.tabSize - wanted%s.tabSize
			if wanted == used && s.expandTabs {
				used = s.moveTo(used, min(stop, s.half))
			} else if wanted == used && stop < s.half {
				used = s.moveTo(used, stop)
			}
			wanted = stop
		case r == '\r':
			s.out.Byte('\r')
			s.moveTo(0, indent)
			wanted, used = 0, 0
		case r < ' ' || r == utf8.RuneError && size == 1:
			if wanted < s.half {
				s.out.Byte(line[0])
			}
		default:
			if wanted += chars.RuneWidth(r); wanted <= s.half {
				used = wanted
				s.out.Bytes(line[:size])
			}
		}
		line = line[size:]
	}
	return used
}
