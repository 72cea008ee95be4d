package awk

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/chars"
	"github.com/vbash-dev/vbash/internal/text/printf"
)

type tokenKind uint8

const (
	tokenEnd tokenKind = iota
	tokenNewline
	tokenNumber
	tokenString
	tokenName
	tokenCall // a name that touches an opening parenthesis
	tokenBuiltin
	tokenSymbol // punctuation or a keyword
)

type token struct {
	kind  tokenKind
	text  string
	num   float64
	start int
	line  int32
}

// source is one piece of the program's text.
type source struct {
	name string // empty for text on the command line
	text string
}

// lexer is the state of reading one source.
type lexer struct {
	source
	index     int32
	offset    int
	line      int32
	namespace string
	tok       token
}

// tokenCost is about what a token's node and closure take, in bytes.
const tokenCost = 160

// advance reads the next token.
func (p *parser) advance() {
	p.meter.Check()
	p.meter.Alloc(tokenCost)
	p.prog.size += tokenCost
	p.skipBlanks()
	p.tok = token{start: min(p.offset, len(p.text)), line: p.line}
	if p.offset >= len(p.text) {
		// The text ends with a newline, whether or not it was written.
		if p.offset == len(p.text) && !strings.HasSuffix(p.text, "\n") {
			p.tok.kind = tokenNewline
		}
		p.offset++
		return
	}
	rest := p.text[p.offset:]
	switch c := rest[0]; {
	case c == '\n':
		p.tok.kind = tokenNewline
		p.offset++
		p.line++
	case c == '"':
		p.lexString()
	case chars.IsDigit(c) || c == '.' && len(rest) > 1 && chars.IsDigit(rest[1]):
		p.lexNumber(rest)
	case chars.IsNameStart(c):
		p.lexWord(rest)
	default:
		p.lexSymbol(rest)
	}
}

func (p *parser) skipBlanks() {
	for p.offset < len(p.text) {
		switch rest := p.text[p.offset:]; rest[0] {
		case ' ', '\t', '\r':
			p.offset++
		case '#':
			comment, _, _ := strings.Cut(rest, "\n")
			p.offset += len(comment)
		case '\\':
			size := continuation(rest)
			if size == 0 {
				p.failAt(p.offset, p.line, "backslash not last character on line")
			}
			p.offset += size
			p.line++
		default:
			return
		}
	}
}

// continuation returns the size of the backslash and line end that text starts with, or 0.
func continuation(text string) int {
	switch {
	case strings.HasPrefix(text, "\\\n"):
		return 2
	case strings.HasPrefix(text, "\\\r\n"):
		return 3
	}
	return 0
}

// nameLength measures the name that text starts with, and any namespace before it.
func nameLength(text string) int {
	n, qualified := 0, false
	for n < len(text) {
		switch {
		case chars.IsNameStart(text[n]), n > 0 && chars.IsDigit(text[n]):
			n++
		case n > 0 && !qualified && strings.HasPrefix(text[n:], "::") && n+2 < len(text) && chars.IsNameStart(text[n+2]):
			n, qualified = n+2, true
		default:
			return n
		}
	}
	return n
}

func (d dialect) isKeyword(word string) bool {
	switch word {
	case "BEGIN", "END", "break", "continue", "delete", "do", "else", "exit", "for", "func", "function",
		"getline", "if", "in", "next", "nextfile", "print", "printf", "return", "while":
		return true
	case "BEGINFILE", "ENDFILE", "case", "default", "switch":
		return !d.traditional
	}
	return false
}

func (p *parser) lexWord(rest string) {
	word := rest[:nameLength(rest)]
	p.offset += len(word)
	p.tok.text = word
	switch b := p.prog.builtin(word); {
	case p.prog.isKeyword(word):
		p.tok.kind = tokenSymbol
	case b != nil && (!b.extension || !p.shadowsExtension(word)):
		p.tok.kind = tokenBuiltin
	case strings.HasPrefix(rest[len(word):], "("):
		p.tok.kind = tokenCall
	default:
		p.tok.kind = tokenName
	}
}

func (p *parser) lexNumber(rest string) {
	x, size := 0.0, 0
	if !p.prog.traditional {
		x, size = scanNonDecimal(rest)
	}
	if size == 0 {
		x, size = scanNumber(rest)
	}
	p.tok.kind, p.tok.num, p.tok.text = tokenNumber, x, rest[:size]
	p.offset += size
}

func (p *parser) lexSymbol(rest string) {
	for size := min(3, len(rest)); size > 0; size-- {
		switch text := rest[:size]; text {
		case "**=", "**", "+=", "-=", "*=", "/=", "%=", "^=", "==", "!=", "<=", ">=", "!~", "&&", "||", "++", "--", ">>", "|&",
			"{", "}", "(", ")", "[", "]", ";", ",", "+", "-", "*", "/", "%", "^", "!", "<", ">", "|", "?", ":", "~", "$", "=", "@", "&", ".":
			p.tok.kind, p.tok.text = tokenSymbol, strings.Replace(text, "**", "^", 1)
			p.offset += size
			return
		}
	}
	p.fail("invalid char '" + rest[:1] + "' in expression")
}

func (p *parser) lexString() {
	start := p.offset + 1
	end := start
	for ; end < len(p.text) && p.text[end] != '"' && p.text[end] != '\n'; end++ {
		if size := continuation(p.text[end:]); size > 0 {
			end += size - 1
			p.line++
		} else if p.text[end] == '\\' {
			end++
		}
	}
	if end >= len(p.text) || p.text[end] != '"' {
		p.fail("unterminated string")
	}
	p.offset = end + 1
	p.tok.kind = tokenString
	p.tok.text = unescape(p.text[start:end], func(text string) { p.warnOnce(p.here(), text) })
}

// unescape expands the escapes of a string constant or of an assignment on the command line.
func unescape(text string, warn func(string)) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	out := make([]byte, 0, len(text))
	for {
		plain, rest, _ := strings.Cut(text, `\`)
		out = append(out, plain...)
		if rest == "" {
			return string(out)
		}
		used := 1
		switch c := rest[0]; {
		case continuation(text[len(plain):]) > 0:
			used = continuation(text[len(plain):]) - 1
		case c >= '0' && c <= '7':
			code, n := printf.Number(rest, 8, 3)
			out, used = append(out, byte(code)), n
		case c == 'x':
			code, n := printf.Number(rest[1:], 16, 2)
			if n == 0 {
				warn("no hex digits in `\\x' escape sequence")
				code = 'x'
			}
			out, used = append(out, byte(code)), n+1
		default:
			if printf.SimpleEscape(c) == 0 && c != '"' {
				warn(fmt.Sprintf("escape sequence `\\%s' treated as plain `%[1]s'", rest[:1]))
			}
			out = append(out, cmp.Or(printf.SimpleEscape(c), c))
		}
		text = rest[used:]
	}
}

// lexRegex reads the current token, a slash, again as the start of a regex.
func (p *parser) lexRegex() string {
	var pattern []byte
	start := p.tok.start + 1
	brackets, opened := 0, 0 // opened is where the outer bracket's members start
	for i := start; i < len(p.text) && p.text[i] != '\n'; i++ {
		c := p.text[i]
		switch size := continuation(p.text[i:]); {
		case size > 0:
			i += size - 1
			p.line++
			continue
		case c == '\\' && i+1 < len(p.text):
			i++
			pattern, c = append(pattern, c), p.text[i]
		case c == '[' && brackets == 0:
			brackets, opened = 1, i+1
			if strings.HasPrefix(p.text[opened:], "^") {
				opened++
			}
		case c == '[' && strings.HasPrefix(p.text[i+1:], ":"):
			brackets++
		case c == ']' && brackets > 0 && i != opened:
			brackets--
		case c == '/' && brackets == 0:
			p.offset = i + 1
			return string(pattern)
		}
		pattern = append(pattern, c)
	}
	p.failAt(start, p.line, "unterminated regexp")
	return ""
}

// scanNonDecimal reads a hexadecimal or octal integer. Its size is 0 if text has neither.
func scanNonDecimal(text string) (x float64, size int) {
	if len(text) < 2 || text[0] != '0' {
		return 0, 0
	}
	base, start := 8, 1
	if text[1]|0x20 == 'x' {
		base, start = 16, 2
	}
	for size = start; size < len(text); size++ {
		digit, err := strconv.ParseUint(text[size:size+1], base, 8)
		if err != nil {
			break
		}
		x = x*float64(base) + float64(digit)
	}
	if _, decimal := scanNumber(text); size == start || base == 8 && decimal > size {
		return 0, 0
	}
	return x, size
}
