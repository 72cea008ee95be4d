package rg

import (
	"bytes"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/linesearch"
	"github.com/vbash-dev/vbash/commands/internal/tool"
)

// fileState is what is known of the file being searched.
type fileState struct {
	totals
	name    string
	began   time.Time
	mode    binaryMode
	nul     int64  // the offset of the first NUL found, or -1
	mapped  bool   // NULs are sought only at the start and in printed lines
	stopped bool   // for being binary
	begun   bool   // something of it has been printed
	whole   []byte // its content, under -U
	tookEnd bool   // the last match of the current lines has their delimiter in it
}

// binaryMode is what a NUL does to the search of a file.
type binaryMode uint8

const (
	giveUp     binaryMode = iota
	onlyReport            // that it matches, and not the lines
	asText
)

// blockSize is how far ahead ripgrep looks for a NUL.
const blockSize = 64 << 10

// opener opens a file that is to be searched.
type opener func(path string) (*tool.Reader, error)

// searchFile searches a file, or for "-" standard input. named says that it was an operand.
func (s *search) searchFile(open opener, path, name string, named bool) {
	c := s.call
	s.searched = true
	if s.report == listAll {
		s.matched = true
		if s.quits {
			c.Exit(0)
		}
		s.file.name = name
		s.printNameAlone()
		return
	}
	source, err := s.open(open, path, name)
	if err != nil {
		s.fail("%s: %s", name, reason(err))
		return
	}
	defer source.close()
	s.begin(name, named, source.plain() && path != "-")
	if s.stats {
		s.file.began = c.Now()
	}
	if s.multiline {
		s.scanWhole(source.Reader)
	} else {
		s.scan(source.Reader)
	}
	if err := source.Err(); err != nil {
		s.fail("%s: %s", name, reason(err))
	}
	s.conclude()
}

func (s *search) begin(name string, named, plain bool) {
	s.file = fileState{name: name, mode: s.input.binaries, nul: -1, mapped: plain && s.input.mapped || s.multiline}
	if named {
		s.file.mode = max(s.file.mode, onlyReport)
	}
	s.scanner.Start(s.most)
	if s.report <= showJSON || s.report == countMatches || s.stats || s.multiline {
		s.scanner.Show = s.show
	}
}

// noteNUL records the first NUL of text, which is at offset in the file.
func (f *fileState) noteNUL(text []byte, offset int64) {
	if f.nul < 0 && f.mode != asText {
		if i := bytes.IndexByte(text, 0); i >= 0 {
			f.nul = offset + int64(i)
		}
	}
}

func (s *search) scan(r *tool.Reader) {
	f, m, sc := &s.file, s.call.Meter, &s.scanner
	for !sc.Done() && !f.stopped {
		m.Check()
		ahead, size := r.Peek(), blockSize
		// ripgrep reads three bytes first, to look for a byte order mark.
		if sc.Offset() == 0 && !f.mapped && bytes.IndexByte(ahead[:min(len(ahead), 3)], s.delim) >= 0 {
			size = 3
		}
		watching := f.mode != asText && (!f.mapped || sc.Offset() == 0)
		if watching {
			f.noteNUL(ahead[:min(len(ahead), size)], sc.Offset())
		}
		block, _ := linesearch.NextBlock(r, s.delim, size, f.nul >= 0 && !f.mapped)
		if watching && len(block) > min(len(ahead), size) {
			f.noteNUL(block, sc.Offset())
		}
		if block == nil || f.nul >= 0 && f.mode == giveUp {
			return
		}
		if f.nul >= 0 && !f.mapped {
			s.input.zapped = linesearch.ZapNULs(m, s.input.zapped, block)
			block = s.input.zapped
		}
		sc.Feed(block, s.matchingLines(block))
	}
}

func (s *search) matchingLines(block []byte) []int {
	m := s.call.Meter
	s.input.ends = s.input.ends[:0]
	if !s.crlf {
		s.input.ends = s.re.MatchLines(m, block, s.delim, max(s.scanner.Wanted(), 1), s.input.ends)
		return s.input.ends
	}
	start := 0
	for line := range bytes.Lines(block) {
		text := tool.Chomp(line, '\n')
		m.Check()
		if s.re.Match(m, s.withoutCR(text)) {
			s.input.ends = append(s.input.ends, start+len(text))
		}
		start += len(line)
	}
	return s.input.ends
}

// scanWhole is scan for matches that may span lines. Those on lines that touch are shown as one.
func (s *search) scanWhole(r *tool.Reader) {
	f, m, sc := &s.file, s.call.Meter, &s.scanner
	text := s.readWhole(r)
	f.noteNUL(text[:min(len(text), blockSize)], 0)
	if f.nul >= 0 && f.mode == giveUp {
		return
	}
	f.whole = text
	var run span // of matching lines, not yet given to the scanner
	for pos := 0; pos < len(text) && sc.Count < s.most && !f.stopped; {
		start, end, ok := s.re.Find(m, text, pos)
		if !ok || start == len(text) && text[start-1] == s.delim {
			break
		}
		pos = max(end, start+1)
		if start >= run.end {
			start = run.end + bytes.LastIndexByte(text[run.end:start], s.delim) + 1
			if start > run.end {
				s.feedRun(text, run)
				run.start = start
			}
		}
		if pos > run.end {
			run.end = len(text)
			if i := bytes.IndexByte(text[min(pos-1, len(text)):], s.delim); i >= 0 {
				run.end = pos + i
			}
		}
		if sc.Invert {
			pos = run.end
		}
	}
	s.feedRun(text, run)
	s.feedRun(text, span{len(text), len(text)})
}

// feedRun gives the scanner all up to the end of a run of matching lines.
func (s *search) feedRun(text []byte, run span) {
	sc := &s.scanner
	others, matching := text[min(int(sc.Offset()), run.start):run.start], text[run.start:run.end]
	if sc.Invert {
		sc.SelectEach(others)
	} else {
		sc.Pass(others)
	}
	if sc.Invert || sc.Count >= s.most || len(matching) == 0 {
		sc.Pass(matching)
	} else {
		sc.SelectTogether(matching)
	}
}

// show takes each line that the scanner picks.
func (s *search) show(l *linesearch.Line) bool {
	f, text := &s.file, l.Text
	if f.stopped {
		return false
	}
	if f.mapped {
		f.noteNUL(text, l.Offset)
	}
	if f.nul >= 0 && (f.mode == giveUp || s.report == showLines) {
		f.stopped = true
		if l.Selected && f.mode != giveUp {
			f.lines++
		}
		return false
	}
	// The context that follows the last match allowed may have more of them.
	if s.scanner.Count >= s.most && !l.Selected && !s.multiline {
		l.Selected = s.re.Match(s.call.Meter, s.withoutCR(text)) != s.scanner.Invert
	}
	s.spans = s.spans[:0]
	if l.Selected != s.scanner.Invert && (s.report != showLines || s.needsSpans()) {
		text = s.findMatches(text, l.Offset, l.Ended)
	}
	if l.Selected {
		f.matches += int64(len(s.spans))
		f.lines++
		if s.multiline {
			f.lines += int64(bytes.Count(l.Text, []byte{s.delim}))
		}
	}
	switch s.report {
	case showLines:
		s.printLine(l, text)
	case showJSON:
		s.jsonLine(l)
	}
	return true
}

// conclude prints what follows from a file as a whole.
func (s *search) conclude() {
	f := &s.file
	if s.scanner.Show == nil {
		f.lines = s.scanner.Count
	}
	abandoned := f.nul >= 0 && f.mode == giveUp
	found := f.lines > 0 && (!abandoned || s.report <= showJSON)
	if s.stats {
		s.measure()
	}
	switch {
	case s.report == showLines && found && f.nul >= 0:
		s.printBinaryNote()
	case s.report == showJSON && f.begun:
		s.jsonEnd()
	case abandoned:
	case s.report == listMatching && found, s.report == listOthers && !found:
		s.printNameAlone()
	case (s.report == countLines || s.report == countMatches) && (found || s.includeZero):
		if s.report == countMatches || s.multiline && !s.scanner.Invert {
			s.printCount(f.matches)
		} else {
			s.printCount(f.lines)
		}
	}
	if s.report != showJSON || f.begun {
		s.total.add(f.totals)
	}
	s.matched = s.matched || found != (s.report == listOthers)
	if found && s.quits {
		s.call.Exit(0)
	}
}

func (s *search) measure() {
	f := &s.file
	f.elapsed = s.call.Now().Sub(f.began)
	f.searches, f.matching, f.searched = 1, min(f.lines, 1), s.scanner.Offset()
	if s.scanner.Count >= s.most {
		f.searched = s.scanner.Resume
	}
	if f.nul >= 0 && f.mapped {
		f.searched = min(f.searched, f.nul)
	}
}
