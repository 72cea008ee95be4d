package grep

import (
	"strconv"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/commands/internal/linesearch"
)

// show prints a selected line or one of context, unless it is not text.
func (s *search) show(l *linesearch.Line) bool {
	out := s.call.Out
	if l.Apart && s.grouped && (s.before >= 0 || s.after >= 0) && !s.noSeparator {
		s.palette.paint(out, s.palette.separator, s.separator)
		out.Byte('\n')
	}
	s.grouped = true
	if s.only {
		return l.Selected == s.invert || s.showMatches(l)
	}
	if !s.printable(l.Text) {
		return false
	}
	s.printHead(l, 0, len(l.Text))
	if s.color {
		s.printColored(l)
	} else {
		out.Bytes(l.Text)
	}
	s.endLine(s.delim)
	return true
}

func (s *search) printable(text []byte) bool {
	if s.utf8 && s.binaries != read && !s.allText && !utf8.Valid(text) {
		s.withheld = true
		return false
	}
	return true
}

func (s *search) endLine(delim byte) {
	s.call.Out.Byte(delim)
	if s.flushes {
		s.call.Out.Flush()
	}
}

// nextMatch returns the first match from pos on that is not empty.
func (s *search) nextMatch(text []byte, pos int) (start, end int, ok bool) {
	for pos < len(text) {
		if start, end, ok = s.re.Find(s.call.Meter, text, pos); !ok || end > start {
			return start, end, ok
		}
		pos = end + 1
		for s.utf8 && pos < len(text) && !utf8.RuneStart(text[pos]) {
			pos++
		}
	}
	return 0, 0, false
}

func (s *search) showMatches(l *linesearch.Line) bool {
	for pos := 0; ; {
		start, end, ok := s.nextMatch(l.Text, pos)
		if !ok {
			return true
		}
		if !s.printable(l.Text[start:end]) {
			return false
		}
		if pos == 0 {
			s.linesCut++
		}
		s.printHead(l, start, end-start)
		s.palette.paintBytes(s.call.Out, s.palette.matchColor(l.Selected), l.Text[start:end])
		s.endLine(s.delim)
		pos = end
	}
}

func (s *search) printColored(l *linesearch.Line) {
	out, p, pos := s.call.Out, &s.palette, 0
	lineColor, matchColor := p.contextLine, p.matchColor(l.Selected)
	if l.Selected != (s.invert && p.reversed) {
		lineColor = p.selectedLine
	}
	for l.Selected != s.invert && matchColor != "" {
		start, end, ok := s.nextMatch(l.Text, pos)
		if !ok {
			break
		}
		p.begin(out, lineColor)
		out.Bytes(l.Text[pos:start])
		p.paintBytes(out, matchColor, l.Text[start:end])
		pos = end
	}
	end := len(l.Text)
	if end > pos && l.Text[end-1] == '\r' {
		end--
	}
	if end > pos {
		p.paintBytes(out, lineColor, l.Text[pos:end])
	}
	out.Bytes(l.Text[end:])
}

// printHead prints what comes before length bytes of a line, which start at skip.
func (s *search) printHead(l *linesearch.Line, skip, length int) {
	mark := byte('-')
	if l.Selected {
		mark = ':'
	}
	if s.showNames {
		s.printName(mark)
	}
	if s.numbers {
		s.printNumber(l.Number, s.palette.number, mark)
	}
	if s.offsets {
		s.printNumber(l.Offset+int64(skip), s.palette.offset, mark)
	}
	if s.tabs && length > 0 && (s.showNames || s.numbers || s.offsets) {
		s.call.Out.Byte('\t')
	}
}

func (s *search) printName(mark byte) {
	s.palette.paint(s.call.Out, s.palette.name, s.name)
	if s.nulNames {
		s.call.Out.Byte(0)
	} else {
		s.printMark(mark)
	}
}

func (s *search) printNumber(n int64, color string, mark byte) {
	out := s.call.Out
	s.palette.begin(out, color)
	if s.tabs {
		out.Repeat(' ', s.width-len(strconv.FormatInt(n, 10)))
	}
	out.Int(n)
	s.palette.end(out, color)
	s.printMark(mark)
}

func (s *search) printMark(mark byte) {
	out := s.call.Out
	s.palette.begin(out, s.palette.separator)
	out.Byte(mark)
	s.palette.end(out, s.palette.separator)
}
