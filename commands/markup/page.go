package markup

import (
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/chars"
)

// page writes Markdown as a stream. Space, line breaks and opening marks are
// held back until some text follows, so that empty elements leave nothing.
type page struct {
	m   *budget.Meter
	out *tool.Writer

	margins []margin
	oneLine bool // in a heading, a link or a cell, where a break is only a space
	inCell  bool

	started bool   // something has been written
	breaks  int    // newlines held back
	hard    bool   // they are a <br>
	space   bool   // a space is held back
	opening string // marks held back
	column  int    // how much of the line is written, after the margins
	last    byte
}

// margin is what a quote or a list item puts before its first and its other lines.
type margin struct {
	first, rest string
	used        bool
}

// lineBreak ends the line, and with 2 the paragraph.
func (p *page) lineBreak(n int) {
	switch {
	case p.oneLine:
		p.space = true
	case len(p.margins) == 0 || p.margins[len(p.margins)-1].used:
		p.breaks = max(p.breaks, n)
	}
}

// indented runs f inside a margin.
func (p *page) indented(first, rest string, f func()) {
	if p.oneLine {
		f()
		return
	}
	p.margins = append(p.margins, margin{first: first, rest: rest})
	f()
	p.margins = p.margins[:len(p.margins)-1]
}

// inOneLine runs f with line breaks turned into spaces.
func (p *page) inOneLine(f func()) {
	before := p.oneLine
	p.oneLine = true
	f()
	p.oneLine = before
}

// between runs f between two marks, which appear only if it writes anything.
func (p *page) between(opener, closer string, f func()) {
	before := len(p.opening)
	p.opening += opener
	f()
	if len(p.opening) > before {
		p.opening = p.opening[:before]
	} else {
		p.put(closer)
	}
}

func (p *page) atLineStart() bool { return p.column == 0 || p.breaks > 0 }

// write writes text, which has no newline, after all that was held back.
func (p *page) write(text string) {
	if p.started && p.breaks > 0 {
		p.endLine()
	}
	if p.column == 0 {
		for i := range p.margins {
			if m := &p.margins[i]; m.used {
				p.out.String(m.rest)
			} else {
				p.out.String(m.first)
				m.used = true
			}
		}
	} else if p.space {
		p.put(" ")
	}
	p.put(p.opening)
	p.put(text)
	p.started, p.breaks, p.hard, p.space, p.opening = true, 0, false, false, ""
}

func (p *page) put(text string) {
	p.m.Check()
	if text != "" {
		p.out.String(text)
		p.column, p.last = p.column+chars.TextWidth(text), text[len(text)-1]
		p.column = max(p.column, 1)
	}
}

func (p *page) endLine() {
	if p.hard && p.breaks == 1 {
		p.out.String("  ")
	}
	p.out.Byte('\n')
	if p.breaks > 1 {
		blank := ""
		for _, m := range p.margins {
			if m.used {
				blank += m.rest
			}
		}
		p.out.Line(strings.TrimRight(blank, " "))
	}
	p.column = 0
}

func (p *page) finish() {
	if p.started {
		p.out.Byte('\n')
	}
}

const htmlSpace = " \t\n\r\f"

// text writes prose, with its white space collapsed and what would be markup escaped.
func (p *page) text(text string) {
	for text != "" {
		rest := strings.TrimLeft(text, htmlSpace)
		p.space = p.space || len(rest) < len(text)
		end := strings.IndexAny(rest, htmlSpace)
		if end < 0 {
			end = len(rest)
		}
		text = rest[end:]
		if end > 0 {
			p.word(rest[:end])
		}
	}
}

func (p *page) word(word string) {
	first := p.atLineStart() && p.opening == ""
	p.write("")
	done := 0
	for i := range len(word) {
		if p.isMarkup(word, i) || first && i < 12 && startsBlock(word, i) {
			p.put(word[done:i])
			p.put(`\`)
			done = i
		}
	}
	p.put(word[done:])
}

func isAlphanumeric(b byte) bool { return b-'0' < 10 || b|0x20-'a' < 26 || b >= 0x80 }

func (p *page) isMarkup(word string, i int) bool {
	before, after := byte(' '), byte(' ')
	if i > 0 {
		before = word[i-1]
	}
	if i+1 < len(word) {
		after = word[i+1]
	}
	switch word[i] {
	case '\\', '*', '`', '[', ']':
		return true
	case '_':
		return !isAlphanumeric(before) || !isAlphanumeric(after)
	case '<':
		return after != ' ' && after != '=' && after-'0' > 9
	case '~':
		return after == '~' || before == '~'
	case '&':
		return strings.Contains(word[i:min(i+32, len(word))], ";")
	case '|':
		return p.inCell
	}
	return false
}

// startsBlock reports whether byte i of a line's first word would make it a heading, a quote, a list or a rule.
func startsBlock(word string, i int) bool {
	switch word[i] {
	case '#', '-', '+', '=':
		return i == 0 && strings.Trim(word, word[:1]) == ""
	case '>':
		return i == 0
	case '.', ')':
		return i > 0 && i == len(word)-1 && strings.Trim(word[:i], "0123456789") == ""
	}
	return false
}
