package sed

import (
	"strings"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/text/chars"
	"github.com/vbash-dev/vbash/internal/text/regex"
)

// delimited reads up to an unescaped delimiter, which in a pattern is no delimiter
// inside brackets. It drops the backslash of an escaped delimiter or newline.
func (p *parser) delimited(delim int, isPattern bool, complaint string) string {
	if p.utf8 && delim >= 0xc2 {
		p.fail("delimiter character is not a single-byte character")
	}
	var text []byte
	for {
		switch c := p.next(); {
		case c == endOfScript, c == '\n' && delim != '\n':
			p.unread(c)
			p.fail("%s", complaint)
		case c == delim:
			p.meter.Alloc(2 * len(text))
			return string(text)
		case c == '\\':
			c = p.next()
			if c == endOfScript {
				p.fail("%s", complaint)
			}
			if c != '\n' && (c != delim || c == '&' && !isPattern) {
				text = append(text, '\\')
			}
			text = append(text, byte(c))
		case c == '[' && isPattern:
			rest := p.src[p.pos-1:]
			size, closed := bracketLength(rest)
			text = append(text, rest[:size]...)
			p.pos += size - 1
			if !closed {
				p.fail("%s", complaint)
			}
		default:
			text = append(text, byte(c))
		}
	}
}

// bracketLength measures the bracket expression that starts text, or else its line.
func bracketLength(text string) (size int, closed bool) {
	i := 1
	for _, special := range []byte("^]") {
		if i < len(text) && text[i] == special {
			i++
		}
	}
	var inner byte // the : . or = of an open [: :] and the like
	for ; i < len(text) && text[i] != '\n'; i++ {
		switch c := text[i]; {
		case inner != 0:
			if c == inner && strings.HasPrefix(text[i+1:], "]") {
				inner = 0
				i++
			}
		case c == ']':
			return i + 1, true
		case c == '[' && i+1 < len(text) && strings.IndexByte(":.=", text[i+1]) >= 0:
			i++
			inner = text[i]
		}
	}
	return i, false
}

// escapedByte reads an escape such as \t or \x41 from just after its backslash. It
// returns how many bytes that took, which is 0 if the escape is of no such kind.
func (p *parser) escapedByte(text string) (value byte, size int) {
	if i := strings.IndexByte("afnrtv", text[0]); i >= 0 {
		return "\a\f\n\r\t\v"[i], 1
	}
	switch text[0] {
	case 'd':
		return numberedByte(text, 10, 3)
	case 'o':
		return numberedByte(text, 8, 3)
	case 'x':
		return numberedByte(text, 16, 2)
	case 'c':
		if len(text) == 1 {
			return '\\', 1
		}
		if text[1] != '\\' {
			return chars.Upper(text[1]) ^ 0x40, 2
		}
		if !strings.HasPrefix(text, `c\\`) {
			p.fail(`recursive escaping after \c not allowed`)
		}
		return '\\' ^ 0x40, 3
	}
	return 0, 0
}

// numberedByte reads the digits after a letter. With none, the letter stands for itself.
func numberedByte(text string, base, most int) (value byte, size int) {
	for size = 1; size <= most && size < len(text); size++ {
		digit := strings.IndexByte("0123456789ABCDEF"[:base], chars.Upper(text[size]))
		if digit < 0 {
			break
		}
		value = value*byte(base) + byte(digit)
	}
	if size == 1 {
		return text[0], 1
	}
	return value, size
}

// unescape turns escapes into bytes. The backslash of any other escape stays if keep is set.
func (p *parser) unescape(text string, keep bool) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '[' && keep && p.strict { // POSIX has no escapes inside brackets
			size, _ := bracketLength(text[i:])
			out = append(out, text[i:i+size]...)
			i += size - 1
			continue
		}
		if c == '\\' && i+1 < len(text) {
			value, size := p.escapedByte(text[i+1:])
			c = value
			if size == 0 {
				c, size = text[i+1], 1
				if keep && !p.hasNoMeaning(c) {
					out = append(out, '\\')
				}
			}
			i += size
		}
		out = append(out, c)
	}
	return string(out)
}

// hasNoMeaning reports whether c after a backslash is an operator that --posix turns off.
func (p *parser) hasNoMeaning(c byte) bool {
	return p.posix && (strings.IndexByte("wWsSbB<>`'", c) >= 0 || !p.extended && strings.IndexByte("+?|", c) >= 0)
}

func patternFlag(letter int) regex.Flags {
	if letter|0x20 == 'i' {
		return regex.IgnoreCase
	}
	return regex.Multiline
}

func (p *parser) compile(text string, flags regex.Flags) *pattern {
	if text == "" {
		if flags != 0 {
			p.fail("cannot specify modifiers on empty regexp")
		}
		return &pattern{}
	}
	text, syntax := p.unescape(text, true), regex.Basic
	if p.extended {
		syntax = regex.Extended
	}
	if !p.utf8 {
		flags |= regex.Bytes
	}
	if p.delim == 0 {
		flags |= regex.NulLines
	}
	re, err := regex.Compile(text, syntax, flags|regex.Sed)
	switch {
	case err == nil:
	case err.Error() == regex.BareClass:
		p.die("%s", err)
	default:
		p.fail("%s", err)
	}
	p.meter.Alloc(re.Size())
	return &pattern{re: re, text: text, flags: flags}
}

// charSize returns the size of the character that starts text.
func (s *settings) charSize(text []byte) int {
	if text[0] < utf8.RuneSelf || !s.utf8 {
		return 1
	}
	_, size := utf8.DecodeRune(text)
	return size
}
