package regex

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/text/chars"
)

// perlEscape reads what follows a backslash outside a class.
func (p *parser) perlEscape(start int) *node {
	if !p.more() {
		p.fault(start, faultBackslash)
	}
	if s := p.escapedSet(start); s != nil {
		return p.oneOf(s)
	}
	c := p.peek()
	p.pos++
	switch c {
	case 'b', 'B':
		p.asciiWords = p.mode&Unicode == 0
		if c == 'B' {
			return p.assertion(notWordEdge)
		}
		return p.assertion(wordEdge)
	case 'A':
		return p.assertion(textStart)
	case 'z':
		return p.assertion(textEnd)
	}
	if p.syntax != Rust {
		if n := p.perlOnlyEscape(c); n != nil {
			return n
		}
	}
	p.pos = start + 1
	return p.perlChar(p.escapedChar(start))
}

func (p *parser) perlOnlyEscape(c byte) *node {
	switch c {
	case 'Z':
		return p.assertion(finalEnd)
	case 'G':
		return p.assertion(searchStart)
	case 'K':
		p.keeps = true
		return p.add(&node{op: nKeep})
	case 'N':
		if !p.at("{U+") {
			return p.anyBut("\n")
		}
	case 'R':
		crlf := p.concat([]*node{p.char('\r'), p.char('\n')})
		return p.atomic(p.alternate([]*node{crlf, p.oneOf(verticalSpace().set(false))}))
	case 'X':
		return p.grapheme()
	case 'k', 'g':
		return p.namedReference(c)
	case '1', '2', '3', '4', '5', '6', '7', '8', '9':
		p.pos--
		if group := p.decimal(); group < 10 || group <= p.group || c >= '8' {
			return p.refer(nBackref, group, "")
		}
	}
	return nil
}

// grapheme matches a character with the marks, modifiers and joined characters after it.
func (p *parser) grapheme() *node {
	extends := p.oneOf(class{wide: func(r rune) bool { return unicode.IsMark(r) || 0x1f3fb <= r && r <= 0x1f3ff }}.set(false))
	joined := p.concat([]*node{p.oneOf(&set{ranges: []rune{0x200d, 0x200d}}), p.anyBut("")})
	flag := p.repeat(p.oneOf(&set{ranges: []rune{0x1f1e6, 0x1f1ff}}), 2, 2, false)
	base := p.alternate([]*node{p.concat([]*node{p.char('\r'), p.char('\n')}), flag, p.anyBut("")})
	return p.atomic(p.concat([]*node{base, p.repeat(p.alternate([]*node{extends, joined}), 0, unbounded, false)}))
}

func (p *parser) namedReference(letter byte) *node {
	op := nBackref
	if letter == 'g' && !p.at("{") {
		op = nCall
	}
	switch {
	case p.take("<"):
		return p.target(op, ">")
	case p.take("'"):
		return p.target(op, "'")
	case p.syntax == Onig:
		return nil
	case p.take("{"):
		return p.target(op, "}")
	}
	return p.target(nBackref, "")
}

func verticalSpace() class {
	return class{"\n\r", func(r rune) bool { return r == 0x85 || r == 0x2028 || r == 0x2029 }}
}

// escapedSet takes the letters of \d, \p{L} and the like, or returns nil.
func (p *parser) escapedSet(start int) *set {
	c := p.peek()
	asciiOnly := p.mode&Unicode == 0
	var named class
	switch lower := c | 0x20; {
	case !chars.IsLetter(c):
		return nil
	case lower == 'd':
		named, _ = unicodeClass("digit")
	case lower == 'w':
		named, _ = unicodeClass("word")
	case lower == 's':
		named, _ = unicodeClass("space")
	case lower == 'h' && p.syntax == Perl:
		named, _ = unicodeClass("blank")
		asciiOnly = false
	case lower == 'v' && p.syntax == Perl:
		named, asciiOnly = verticalSpace(), false
	case lower == 'p' && (p.syntax != Onig || p.at("p{") || p.at("P{")):
		return p.escapedProperty(start)
	default:
		return nil
	}
	p.pos++
	s := named.set(asciiOnly)
	if c < 'a' {
		s.invert(p.lastByte)
	}
	return s
}

func (p *parser) escapedProperty(start int) *set {
	negate := p.next() == 'P'
	var name string
	if closed := false; p.take("{") {
		negate = p.take("^") != negate
		name, closed = p.until("}")
		if !closed {
			p.faultNamed(start, faultProperty, "{"+name+"}")
		}
	} else if p.more() {
		name = string(p.next())
	}
	s := property(name)
	if s == nil {
		p.faultNamed(start, faultProperty, "{"+name+"}")
	}
	if p.mode&IgnoreCase != 0 && p.syntax == Rust {
		s.foldCase()
	}
	if negate {
		s.invert(p.lastByte)
	}
	return s
}

// escapedChar reads an escape that stands for one character.
func (p *parser) escapedChar(start int) rune {
	if p.syntax != Rust {
		if n := p.number(8, 3); n >= 0 {
			return p.codePoint(start, n)
		}
	}
	r := p.next()
	if i := strings.IndexRune("afnrt", r); i >= 0 {
		return rune("\a\f\n\r\t"[i])
	}
	if r == 'x' {
		return p.hexChar(start, 2)
	}
	if p.syntax == Rust {
		return p.rustChar(start, r)
	}
	switch {
	case r == 'e':
		return 0x1b
	case r == 'c' && p.more():
		return unicode.ToUpper(p.next()) ^ 0x40
	case r == 'o' && p.take("{"):
		return p.braced(start, 8)
	case r == 'N' && p.take("{U+"):
		return p.braced(start, 16)
	case p.syntax == Perl && strings.ContainsRune("FLlNUu", r):
		p.fail(`PCRE2 does not support \F, \L, \l, \N{name}, \U, or \u`)
	case p.syntax == Perl && r < utf8.RuneSelf && chars.IsLetter(byte(r)):
		p.fault(start, faultEscape)
	}
	return r
}

func (p *parser) rustChar(start int, r rune) rune {
	switch {
	case r == 'v':
		return '\v'
	case r == 'u':
		return p.hexChar(start, 4)
	case r == 'U':
		return p.hexChar(start, 8)
	case '0' <= r && r <= '9':
		p.fault(start, faultReference)
	case r == ' ' && p.mode&FreeSpacing != 0:
	case !strings.ContainsRune(`\.+*?()|[]{}^$#&-~`, r):
		p.fault(start, faultEscape)
	}
	return r
}

func (p *parser) hexChar(start, digits int) rune {
	if p.take("{") {
		return p.braced(start, 16)
	}
	first := p.pos
	n := max(p.number(16, digits), 0)
	if p.syntax == Rust && p.pos-first < digits {
		if !p.more() {
			p.fault(p.pos, faultBackslash)
		}
		p.fail("invalid hexadecimal digit")
	}
	if p.syntax == Rust && digits == 2 && p.mode&Unicode == 0 && rune(n) > p.lastByte {
		return stray + rune(n)
	}
	return p.codePoint(start, n)
}

func (p *parser) braced(start, base int) rune {
	n := p.number(base, 16)
	if n < 0 || !p.take("}") {
		p.fault(start, faultCodePoint)
	}
	return p.codePoint(start, n)
}

func (p *parser) codePoint(start, n int) rune {
	if !utf8.ValidRune(rune(n)) || p.flags&Bytes != 0 && n > 0xff {
		p.fault(start, faultCodePoint)
	}
	return rune(n)
}
