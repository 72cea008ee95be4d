// Package linesearch is what grep and rg share: given blocks of whole lines and
// which of those match, it works out the selected lines and their context.
package linesearch

import (
	"bytes"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/regex"
)

// Line is a line to show.
type Line struct {
	Text     []byte // without its delimiter; valid only during the call
	Ended    bool   // the input had a delimiter after it
	Number   int64  // from 1, if the Scanner counts lines
	Offset   int64
	Selected bool // and else it is context
	Apart    bool // it does not follow the line last shown from this input
}

// Scanner follows one input at a time. Set its fields, then call Start.
type Scanner struct {
	Meter         *budget.Meter
	Delim         byte
	Before, After int64 // lines of context
	All           bool  // every line that is not selected is context
	Invert        bool
	Numbers       bool
	// Show gets each line in order, and reports whether it printed it. If Show is
	// nil, selected lines are only counted.
	Show func(*Line) bool

	Count int64 // of the lines selected so far
	// Resume is the offset after the selected line that reached the most allowed.
	Resume int64

	most      int64
	line      Line
	number    int64 // lines passed
	offset    int64 // bytes passed
	shownTo   int64 // the offset after the last line shown, or -1
	owed      int64 // lines of context still to follow
	held      []byte
	heldFrom  int // held[heldFrom:] are unshown lines that end at offset
	heldLines int64
}

// Start begins an input, of which at most so many lines are selected.
func (s *Scanner) Start(most int64) {
	s.most, s.Count, s.number, s.offset, s.shownTo, s.owed = most, 0, 0, 0, -1, 0
	s.forget()
}

// Done reports whether more input could change nothing.
func (s *Scanner) Done() bool { return s.Count >= s.most && s.owed == 0 }

// Offset returns how many bytes have been passed.
func (s *Scanner) Offset() int64 { return s.offset }

// Wanted returns how many more matching lines can make a difference.
func (s *Scanner) Wanted() int {
	const all = 1 << 30
	if s.Invert {
		return all
	}
	return int(min(s.most-s.Count, all))
}

// Feed takes the next lines. ends has the offset of the delimiter of each that
// matches, or len(block) for a last line without one.
func (s *Scanner) Feed(block []byte, ends []int) {
	if s.Show == nil && s.countOnly(block, len(ends)) {
		return
	}
	pos := 0
	for _, end := range ends {
		if s.Count >= s.most {
			break
		}
		start := pos + regex.LineStart(block[pos:end], s.Delim)
		end = min(end+1, len(block))
		if s.Invert {
			s.SelectEach(block[pos:start])
			s.passLine(block[start:end])
		} else {
			s.Pass(block[pos:start])
			s.selectLine(block[start:end])
		}
		pos = end
	}
	if s.Invert {
		s.SelectEach(block[pos:])
	} else {
		s.Pass(block[pos:])
	}
}

// countOnly counts a block without finding its lines, unless it reaches the most allowed.
func (s *Scanner) countOnly(block []byte, matching int) bool {
	n := int64(matching)
	if s.Invert {
		n = s.countLines(block) - n
	}
	if n >= s.most-s.Count {
		return false
	}
	s.Count += n
	s.offset += int64(len(block))
	return true
}

func (s *Scanner) countLines(text []byte) int64 {
	n := bytes.Count(text, []byte{s.Delim})
	if len(text) > 0 && text[len(text)-1] != s.Delim {
		n++
	}
	return int64(n)
}

func (s *Scanner) cut(text []byte) (line, rest []byte) {
	if i := bytes.IndexByte(text, s.Delim); i >= 0 {
		return text[:i+1], text[i+1:]
	}
	return text, nil
}

// SelectEach selects the lines of text one by one.
func (s *Scanner) SelectEach(text []byte) {
	for len(text) > 0 && s.Count < s.most {
		var line []byte
		line, text = s.cut(text)
		s.selectLine(line)
	}
	s.Pass(text)
}

// SelectTogether selects the lines of text as one, for a match that spans them.
func (s *Scanner) SelectTogether(text []byte) {
	s.selectLine(text)
	s.number += s.countLines(text) - 1
}

func (s *Scanner) selectLine(line []byte) {
	s.Count++
	s.Resume = s.offset + int64(len(line))
	if s.Show == nil {
		s.offset = s.Resume
		return
	}
	if s.heldLines > 0 {
		s.showHeld()
	}
	s.show(line, true)
	s.owed = s.After
}

func (s *Scanner) showHeld() {
	text := s.held[s.heldFrom:]
	s.offset -= int64(len(text))
	s.number -= s.heldLines
	for len(text) > 0 {
		s.Meter.Check()
		var line []byte
		line, text = s.cut(text)
		s.show(line, false)
	}
	s.forget()
}

func (s *Scanner) forget() { s.held, s.heldFrom, s.heldLines = s.held[:0], 0, 0 }

func (s *Scanner) show(text []byte, selected bool) bool {
	s.number++
	l := &s.line
	l.Text, l.Ended = text, text[len(text)-1] == s.Delim
	if l.Ended {
		l.Text = text[:len(text)-1]
	}
	l.Number, l.Offset, l.Selected, l.Apart = s.number, s.offset, selected, s.shownTo != s.offset
	s.offset += int64(len(text))
	s.shownTo = s.offset
	return s.Show(l)
}

// Pass goes over lines that are not selected.
func (s *Scanner) Pass(text []byte) {
	for s.All && s.Count < s.most && len(text) > 0 {
		var line []byte
		line, text = s.cut(text)
		s.show(line, false)
	}
	for s.owed > 0 && len(text) > 0 {
		var line []byte
		line, text = s.cut(text)
		s.owed--
		if !s.show(line, false) {
			s.owed = 0
		}
	}
	if len(text) == 0 {
		return
	}
	s.offset += int64(len(text))
	if s.Numbers {
		s.number += s.countLines(text)
	}
	if s.Before > 0 && s.Show != nil {
		s.hold(text)
	}
}

// passLine is Pass for one line, which need not be counted.
func (s *Scanner) passLine(line []byte) {
	if s.All || s.owed > 0 || s.Before > 0 {
		s.Pass(line)
		return
	}
	s.offset += int64(len(line))
	s.number++
}

// hold keeps the last lines passed, which the next selected line may need.
func (s *Scanner) hold(text []byte) {
	start, lines := len(text), int64(0)
	for ; start > 0 && lines < s.Before; lines++ {
		start = regex.LineStart(text[:start-1], s.Delim)
	}
	if lines == s.Before {
		s.forget()
	}
	for s.heldLines += lines; s.heldLines > s.Before; s.heldLines-- {
		s.heldFrom += bytes.IndexByte(s.held[s.heldFrom:], s.Delim) + 1
	}
	if s.heldFrom > len(s.held)/2 {
		s.held, s.heldFrom = s.held[:copy(s.held, s.held[s.heldFrom:])], 0
	}
	s.held = append(budget.Grow(s.Meter, s.held, len(text)-start, 1), text[start:]...)
}
