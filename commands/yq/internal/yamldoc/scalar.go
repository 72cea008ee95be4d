package yamldoc

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/budget"
)

func (p *parser) write(buf []byte, s string) []byte {
	return append(budget.Grow(p.m, buf, len(s), 1), s...)
}

// own returns the text in a buffer, which is then charged in its place.
func (p *parser) own(buf []byte) string {
	p.m.Alloc(len(buf))
	defer p.m.Free(cap(buf))
	return string(buf)
}

func (p *parser) atPlainEnd(inFlow bool) bool {
	switch c := p.at(0); c {
	case '\n':
		return true
	case ':':
		return isSpace(p.at(1)) || inFlow && isFlowIndicator(p.at(1))
	case '#':
		return p.pos == 0 || isSpace(p.s[p.pos-1])
	default:
		return inFlow && isFlowIndicator(c)
	}
}

// plainLine reads the part of a plain scalar that is on this line.
func (p *parser) plainLine(inFlow bool) string {
	start, end := p.pos, p.pos
	for ; p.at(0) > ':' && !inFlow || !p.atPlainEnd(inFlow); p.pos++ {
		if c := p.s[p.pos]; c > ' ' {
			end = p.pos + 1
		} else if !isSpace(c) {
			p.fail("control characters are not allowed")
		}
	}
	p.pos = end
	return p.s[start:end]
}

func (p *parser) plain(parent int, inFlow bool) string {
	if c := p.at(0); strings.IndexByte("|>%@`", c) >= 0 || !inFlow && isFlowIndicator(c) || p.atIndicator('-') {
		p.fail("found character %q that cannot start any token", c)
	}
	text := p.plainLine(inFlow)
	var buf []byte
	for text != "" {
		before := *p
		breaks := p.skipBreaks()
		if breaks == 0 || p.indent <= parent || p.atPlainEnd(inFlow) {
			*p = before
			break
		}
		if buf == nil {
			buf = p.write(buf, text)
		}
		buf = p.write(p.fold(buf, breaks), p.plainLine(inFlow))
	}
	if buf != nil {
		return p.own(buf)
	}
	return text
}

// skipBreaks moves over white space, and counts the line ends in it.
func (p *parser) skipBreaks() (breaks int) {
	for p.skipBlanks(); p.pos < len(p.s) && p.s[p.pos] == '\n'; breaks++ {
		p.pos++
		p.startLine()
	}
	return breaks
}

// fold appends what line ends inside a scalar stand for.
func (p *parser) fold(buf []byte, breaks int) []byte {
	if breaks == 1 {
		return p.write(buf, " ")
	}
	return p.newlines(buf, breaks-1)
}

func (p *parser) newlines(buf []byte, n int) []byte {
	for buf = budget.Grow(p.m, buf, n, 1); n > 0; n-- {
		buf = append(buf, '\n')
	}
	return buf
}

func (p *parser) quoted() string {
	start, quote, special := p.pos, p.at(0), "\"\\\n"
	if quote == '\'' {
		special = "'\n"
	}
	var buf []byte
	for p.pos++; ; p.m.Check() {
		n := strings.IndexAny(p.s[p.pos:], special)
		if n < 0 {
			p.pos = start
			p.fail("found no end to this quoted scalar")
		}
		text := p.s[p.pos : p.pos+n]
		p.pos += n
		switch {
		case p.at(0) == '\n':
			buf = p.fold(p.write(buf, strings.TrimRight(text, " \t")), p.skipBreaks())
		case p.at(0) == '\\':
			buf = p.escape(p.write(buf, text))
		case quote == '\'' && p.at(1) == '\'':
			buf = p.write(p.write(buf, text), "'")
			p.pos += 2
		case buf == nil:
			p.pos++
			return text
		default:
			p.pos++
			return p.own(p.write(buf, text))
		}
	}
}

// Each of escapeLetters, after a backslash, stands for the byte in its place in escapedBytes.
const (
	escapeLetters = "0abtnvfre\"\\/ \t"
	escapedBytes  = "\x00\a\b\t\n\v\f\r\x1b\"\\/ \t"
)

func (p *parser) escape(buf []byte) []byte {
	p.pos++
	c := p.at(0)
	if c == '\n' {
		return p.newlines(buf, max(p.skipBreaks()-1, 0))
	}
	p.pos++
	var r rune
	if i := strings.IndexByte(escapeLetters, c); i >= 0 {
		r = rune(escapedBytes[i])
	} else if i := strings.IndexByte("N_LP", c); i >= 0 {
		r = [...]rune{0x85, 0xA0, 0x2028, 0x2029}[i]
	} else if i := strings.IndexByte("xuU", c); i >= 0 {
		r = p.hex(2 << i)
	} else {
		p.fail("found unknown escape character")
	}
	if utf16.IsSurrogate(r) && strings.HasPrefix(p.s[p.pos:], `\u`) { // as JSON writes it
		p.pos += 2
		r = utf16.DecodeRune(r, p.hex(4))
	}
	return utf8.AppendRune(budget.Grow(p.m, buf, utf8.UTFMax, 1), r)
}

func (p *parser) hex(digits int) rune {
	n, err := strconv.ParseUint(p.s[p.pos:min(p.pos+digits, len(p.s))], 16, 31)
	if err != nil || p.pos+digits > len(p.s) {
		p.fail("did not find expected hexadecimal number")
	}
	p.pos += digits
	return rune(n)
}

// blockHeader reads what follows | or >. The indentation is -1 if it is not given.
func (p *parser) blockHeader(parent int) (chomping byte, indent int) {
	for indent = -1; ; p.pos++ {
		switch c := p.at(0); {
		case (c == '+' || c == '-') && chomping == 0:
			chomping = c
		case c >= '1' && c <= '9' && indent < 0:
			indent = max(parent, 0) + int(c-'0')
		case isTrivia(p.s[p.pos:]):
			return chomping, indent
		default:
			p.fail("did not find expected comment or line break")
		}
	}
}

func (p *parser) blockText(parent int) span {
	n, folded := p.newSpan(blockText, String, p.pos), p.at(0) == '>'
	n.value.Style = Literal
	if folded {
		n.value.Style = Folded
	}
	p.pos++
	chomping, indent := p.blockHeader(parent)
	n.end = p.pos
	if comment := strings.TrimSpace(p.s[p.pos:lineEnd(p.s, p.pos)]); comment != "" {
		n.value.Annotate(p.m).Line = comment
	}
	var buf []byte
	at, breaks, joinable := lineEnd(p.s, p.pos), 0, false
	for line := range strings.Lines(p.s[at:]) {
		p.m.Check()
		text := strings.TrimSuffix(line, "\n")
		spaces := len(text) - len(strings.TrimLeft(text, " "))
		if blank := spaces == len(text); !blank && indent < 0 {
			indent = max(spaces, parent+1)
		} else if blank && (indent < 0 || spaces <= indent) {
			at, breaks = at+len(line), breaks+1
			if chomping == '+' {
				n.end = at - len(line) + len(text)
			}
			continue
		}
		if spaces < indent {
			break
		}
		joins := folded && !isSpace(text[indent])
		if joinable && joins {
			buf = p.fold(buf, breaks)
		} else {
			buf = p.newlines(buf, breaks)
		}
		buf, n.end = p.write(buf, text[indent:]), at+len(text)
		at, breaks, joinable = at+len(line), 1, joins
	}
	if chomping == '+' {
		buf = p.newlines(buf, breaks)
	} else if chomping == 0 && len(buf) > 0 {
		buf = p.newlines(buf, 1)
	}
	p.pos, n.value.Value = n.end, p.own(buf)
	return n
}
