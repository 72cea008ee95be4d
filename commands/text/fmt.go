package text

import (
	"bytes"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/chars"
)

var fmtSpec = &tool.Spec{
	Name: "fmt", Summary: "Refill paragraphs.", Usage: "[-WIDTH] [OPTION]... [FILE]...",
	Options: []tool.Option{
		{Spec: "-c, --crown-margin", Help: "keep the indents of a paragraph's first two lines"},
		{Spec: "-p, --prefix=STRING", Help: "refill only the lines that start with STRING, and keep it"},
		{Spec: "-s, --split-only", Help: "break long lines, but join none"},
		{Spec: "-t, --tagged-paragraph", Help: "like -c, but the first two indents must differ"},
		{Spec: "-u, --uniform-spacing", Help: "one space between words, two between sentences"},
		{Spec: "-w, --width=WIDTH", Help: "the widest line; default 75"},
		{Spec: "-g, --goal=WIDTH", Help: "the width to aim for; default 93% of the widest"},
	},
	Rewrite: func(args []string) []string {
		if len(args) == 0 {
			return args
		}
		return append(rewriteNumber(args[:1], "", "-w"), args[1:]...)
	},
	Run: runFmt,
}

// fmtLine is a line of input, taken apart.
type fmtLine struct {
	lead    int // the column of the prefix
	matched int // how much of the prefix is there
	indent  int // the column of text
	text    []byte
	ended   bool
}

// filler gathers lines into paragraphs.
type filler struct {
	paragraph
	crown, tagged, split, uniform bool
	prefixLead, prefixWidth       int // the spaces before the prefix, and its width with those after it
}

func runFmt(c *tool.Call) int {
	f := &filler{crown: c.Has("c"), tagged: c.Has("t"), split: c.Has("s"), uniform: c.Has("u")}
	f.c, f.width = c, fmtWidth(c, c.Value("w", "75"), 2500)
	f.goal = f.width * 187 / 200
	if goal, ok := c.Lookup("g"); ok {
		f.goal = fmtWidth(c, goal, f.width)
		if !c.Has("w") {
			f.width = f.goal + 10
		}
	}
	prefix := c.Value("p", "")
	f.prefix, f.prefixWidth = strings.Trim(prefix, " "), len(strings.TrimLeft(prefix, " "))
	f.prefixLead = len(prefix) - f.prefixWidth
	status := 0
	for _, name := range c.Inputs() {
		r, err := c.Open(name)
		if err != nil {
			status = cannotOpen(c, name, err)
			continue
		}
		f.refill(r)
		if r.Err() != nil {
			status = c.Errorf("read error")
		}
		r.Close()
	}
	return status
}

func fmtWidth(c *tool.Call, text string, most int) int {
	n := c.Count(text, "", 0, "invalid width")
	if n > int64(most) {
		c.Fatalf(1, "invalid width: %s%s", tool.QuoteText(text), tool.OutOfRange)
	}
	return int(n)
}

func (f *filler) refill(r *tool.Reader) {
	f.tabs, f.otherIndent = false, 0
	lines := 0 // in the open paragraph
	for raw := r.Line('\n'); raw != nil; raw = r.Line('\n') {
		line := f.parse(raw)
		fills := len(line.text) > 0 && line.lead >= f.prefixLead && line.indent >= line.lead+f.prefixWidth
		if lines > 0 && !(fills && f.continues(line, lines)) {
			f.finish()
			lines = 0
		}
		if !fills {
			f.copyLine(line)
			continue
		}
		lines++
		if lines == 1 {
			f.start(line)
		} else {
			f.otherIndent = line.indent
		}
		f.addWords(line)
	}
	f.finish()
}

func (f *filler) parse(raw []byte) fmtLine {
	line := fmtLine{ended: raw[len(raw)-1] == '\n'}
	line.text, line.indent = f.skipBlanks(tool.Chomp(raw, '\n'), 0)
	if f.prefix == "" {
		line.lead = min(f.prefixLead, line.indent)
		return line
	}
	line.lead = line.indent
	for line.matched < len(f.prefix) && len(line.text) > 0 && line.text[0] == f.prefix[line.matched] {
		line.matched, line.indent, line.text = line.matched+1, line.indent+1, line.text[1:]
	}
	if line.matched == len(f.prefix) {
		line.text, line.indent = f.skipBlanks(line.text, line.indent)
	}
	return line
}

func (f *filler) skipBlanks(text []byte, column int) ([]byte, int) {
	for ; len(text) > 0 && isBlank(text[0]); text = text[1:] {
		column++
		if text[0] == '\t' {
			column, f.tabs = (column+7)/8*8, true
		}
	}
	return text, column
}

// continues reports whether line belongs to the paragraph that has so many lines.
func (f *filler) continues(line fmtLine, lines int) bool {
	switch {
	case f.split || line.lead != f.lead:
		return false
	case lines == 1 && f.crown:
		return true
	case lines == 1 && f.tagged:
		return line.indent != f.firstIndent
	}
	return line.indent == f.otherIndent
}

func (f *filler) start(line fmtLine) {
	f.lead, f.firstIndent = line.lead, line.indent
	switch {
	case f.split || f.crown || !f.tagged:
		f.otherIndent = line.indent
	case f.otherIndent != line.indent: // a lone tag keeps the indent of the paragraph before
	case line.indent == 0:
		f.otherIndent = 3
	default:
		f.otherIndent = 0
	}
}

func (f *filler) copyLine(line fmtLine) {
	if line.indent > line.lead || len(line.text) > 0 {
		f.pad(0, line.lead)
		f.c.Out.String(f.prefix[:line.matched])
		if len(line.text) > 0 {
			f.pad(line.lead+line.matched, line.indent)
		} else if line.indent >= line.lead+len(f.prefix) {
			line.ended = true
		}
	}
	f.c.Out.Bytes(line.text)
	if line.ended {
		f.c.Out.Byte('\n')
	}
}

func (f *filler) addWords(line fmtLine) {
	for text, column := line.text, line.indent; len(text) > 0; {
		n := 1
		for n < len(text) && text[n] != ' ' && text[n]-'\t' > '\r'-'\t' {
			n++
		}
		w, end := newWord(text[:n]), column+n
		rest, next := f.skipBlanks(text[n:], end)
		w.gap = next - end
		w.final = w.period && (len(rest) == 0 || w.gap > 1)
		if len(rest) == 0 || f.uniform {
			w.gap = 1
			if w.final {
				w.gap = 2
			}
		}
		f.add(w, text[:n])
		text, column = rest, next
	}
}

func newWord(text []byte) word {
	first, last := text[0], text[len(text)-1]
	w := word{
		length: len(text),
		opens:  first == '(' || first == '[' || first == '\'' || first == '`' || first == '"',
		punct:  last > ' ' && last < 127 && !chars.IsDigit(last) && chars.Upper(last)-'A' >= 26,
	}
	if w.punct {
		core := bytes.TrimRight(text, `)]'"`)
		w.period = len(core) > 0 && strings.IndexByte(".?!", core[len(core)-1]) >= 0
	}
	return w
}
