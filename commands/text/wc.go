package text

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/bits"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/chars"
)

var wcSpec = &tool.Spec{
	Name: "wc", Summary: "Count the lines, words and bytes of each file.", Usage: filesUsage,
	Options: []tool.Option{
		{Spec: "-c, --bytes", Help: "print the number of bytes"},
		{Spec: "-m, --chars", Help: "print the number of characters"},
		{Spec: "-l, --lines", Help: "print the number of newlines"},
		{Spec: "--files0-from=FILE", Help: "take the names from FILE, each ended by NUL"},
		{Spec: "-L, --max-line-length", Help: "print the width of the widest line"},
		{Spec: "-w, --words", Help: "print the number of words"},
	},
	Run: runWc,
}

// The counts, in the order in which they are printed.
const (
	wcLines = iota
	wcWords
	wcChars
	wcBytes
	wcWidest
	wcCounts
)

// wcReport prints rows of counts.
type wcReport struct {
	c     *tool.Call
	shown [wcCounts]bool
	width int
}

func runWc(c *tool.Call) int {
	report := wcReport{c: c, width: 1, shown: [wcCounts]bool{c.Has("l"), c.Has("w"), c.Has("m"), c.Has("c"), c.Has("L")}}
	if report.shown == [wcCounts]bool{} {
		report.shown = [wcCounts]bool{wcLines: true, wcWords: true, wcBytes: true}
	}
	names, aligned := wcInputs(c)
	if aligned {
		report.align(names)
	}
	var total [wcCounts]int64
	status := 0
	for _, name := range names {
		if name == "" {
			status = c.Errorf("invalid zero-length file name")
			continue
		}
		r, err := c.Open(name)
		if err != nil {
			status = c.FileError(name, err)
			continue
		}
		counts := report.count(r)
		if len(c.Operands) == 0 && !c.Has("files0-from") {
			name = ""
		}
		if r.Err() != nil {
			status = c.FileError(cmp.Or(name, "standard input"), r.Err())
		}
		r.Close()
		report.row(counts, name)
		for i := range wcWidest {
			total[i] += counts[i]
		}
		total[wcWidest] = max(total[wcWidest], counts[wcWidest])
	}
	if len(names) > 1 {
		report.row(total, "total")
	}
	return status
}

// wcInputs returns the names to count, and whether they were known beforehand.
func wcInputs(c *tool.Call) (names []string, known bool) {
	list, ok := c.Lookup("files0-from")
	if !ok {
		return c.Inputs(), true
	}
	if len(c.Operands) > 0 {
		c.Exit(c.UsageError("extra operand %s\nfile operands cannot be combined with --files0-from", tool.Quote(c.Operands[0])))
	}
	r, err := c.Open(list)
	if err != nil {
		c.Exit(cannotOpen(c, list, err))
	}
	defer r.Close()
	for name := r.Line(0); name != nil; name = r.Line(0) {
		c.Meter.Alloc(len(name) + 32)
		names = append(names, string(tool.Chomp(name, 0)))
	}
	if r.Err() != nil {
		c.Exit(c.FileError(list, r.Err()))
	}
	return names, r.Info().IsRegular()
}

// align makes the columns as wide as the total size, which bounds every count.
func (w *wcReport) align(names []string) {
	columns := 0
	for _, shown := range w.shown {
		if shown {
			columns++
		}
	}
	if columns == 1 && len(names) == 1 {
		return
	}
	var size int64
	for _, name := range names {
		info, err := w.c.Stat(name)
		if name == "-" {
			info, err = tool.StreamInfo(w.c.Stdin), nil
		}
		if err == nil && info.IsRegular() {
			size += info.Size
		} else if err == nil {
			w.width = 7
		}
	}
	w.width = max(w.width, len(strconv.FormatInt(size, 10)))
}

func (w *wcReport) row(counts [wcCounts]int64, name string) {
	gap := ""
	for i, n := range counts {
		if w.shown[i] {
			w.c.Out.String(gap)
			padNumber(w.c.Out, n, w.width)
			gap = " "
		}
	}
	if strings.Contains(name, "\n") {
		name = tool.Quote(name)
	}
	if name != "" {
		w.c.Out.Byte(' ')
	}
	w.c.Out.Line(name)
}

func (w *wcReport) count(r *tool.Reader) [wcCounts]int64 {
	scan := w.shown[wcWords] || w.shown[wcChars] || w.shown[wcWidest]
	s := wordScanner{utf8: scan && w.c.UTF8(), widths: w.shown[wcWidest]}
	var lines, size int64
	for chunk := r.Chunk(); chunk != nil; chunk = r.Chunk() {
		size += int64(len(chunk))
		if w.shown[wcLines] {
			lines += int64(bytes.Count(chunk, []byte{'\n'}))
		}
		if scan {
			s.scan(chunk)
		}
	}
	return [wcCounts]int64{lines, s.words, s.chars, size, max(s.widest, s.column)}
}

// wordScanner counts words, characters and columns. A character that cannot be
// printed neither starts nor ends a word.
type wordScanner struct {
	utf8, widths bool

	words, chars, column, widest int64
	inWord                       bool
	partial                      []byte // the start of a character that the next chunk ends
}

func (s *wordScanner) scan(data []byte) {
	for len(s.partial) > 0 && len(data) > 0 {
		joined := append(s.partial, data[0])
		s.partial, data = nil, data[1:]
		for len(joined) > 0 {
			joined = joined[s.step(joined):]
		}
	}
	for len(data) > 0 {
		data = s.scanPlain(data)
		for stop := max(len(data)-8, 0); len(data) > stop; {
			data = data[s.step(data):]
		}
	}
}

// scanPlain takes eight bytes at a time while all are printable ASCII or, unless widths count, white space.
func (s *wordScanner) scanPlain(data []byte) []byte {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	var previous uint64
	if s.inWord {
		previous = 0x80
	}
	words, size, controls := 0, len(data), uint64(highs)
	if s.widths {
		controls = 0
	}
	for ; len(data) >= 8; data = data[8:] {
		x := binary.LittleEndian.Uint64(data)
		// Adding 128-n to a byte below 128 sets its high bit if it is at least n.
		plain := (x + (128-' ')*ones) | controls&(x+(128-'\t')*ones)&^(x+(128-'\r'-1)*ones)
		if (x|(x+ones)|^plain)&highs != 0 {
			break
		}
		inWord := (x + (128-'!')*ones) & highs
		words += bits.OnesCount64(inWord &^ (inWord<<8 | previous))
		previous = inWord >> 56
	}
	s.words += int64(words)
	s.chars += int64(size - len(data))
	s.column += int64(size - len(data))
	s.inWord = previous != 0
	return data
}

// step takes one character, and returns its size.
func (s *wordScanner) step(data []byte) int {
	r, size := rune(data[0]), 1
	if r >= utf8.RuneSelf {
		if !s.utf8 {
			s.chars++
			return 1
		}
		if !utf8.FullRune(data) {
			s.partial = bytes.Clone(data)
			return len(data)
		}
		r, size = utf8.DecodeRune(data)
		if size == 1 {
			return 1
		}
	}
	s.chars++
	switch {
	case r == '\n' || r == '\r' || r == '\f':
		s.widest, s.column, s.inWord = max(s.widest, s.column), 0, false
	case r == '\t':
		s.column, s.inWord = s.column+8-s.column%8, false
	case r == '\v':
		s.inWord = false
	case r >= ' ' && r < 127 || chars.IsPrintable(r):
		s.column += int64(chars.RuneWidth(r))
		letter := r != '\u2060' && !unicode.IsSpace(r)
		if letter && !s.inWord {
			s.words++
		}
		s.inWord = letter
	}
	return size
}
