package bc

import (
	"fmt"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
)

type tokenKind uint8

const (
	tokenNone tokenKind = iota // not read yet
	tokenEnd
	tokenNumber
	tokenString
	tokenName
	tokenSymbol // punctuation, a keyword or a newline
)

type token struct {
	kind tokenKind
	text string
}

// lexer reads no further than it is asked to, since input may be a conversation.
type lexer struct {
	*machine
	name   string
	from   *tool.Reader
	rest   string // of the current line
	line   int
	tok    token
	faulty bool // whether the current item had an error
}

func (l *lexer) errorf(format string, args ...any) {
	l.faulty = true
	l.Eprintf("%s %d: %s\n", l.name, l.line, fmt.Sprintf(format, args...))
}

func (l *lexer) nextLine() string {
	line := l.from.Line('\n')
	l.Meter.Room(len(line))
	return string(line)
}

func (l *lexer) peek() token {
	for l.tok.kind == tokenNone {
		l.Meter.Check()
		if l.rest == "" {
			l.rest = l.nextLine()
		}
		l.tok = l.scan()
	}
	return l.tok
}

// cut uses up the first n bytes of the line.
func (l *lexer) cut(n int) string {
	text := l.rest[:n]
	l.rest = l.rest[n:]
	return text
}

// scan reads a token, or skips something that is none.
func (l *lexer) scan() token {
	if l.rest == "" {
		l.line = 1 // as GNU bc has it, ready for the next file
		return token{kind: tokenEnd}
	}
	switch c := l.rest[0]; {
	case c == ' ' || c == '\t':
		l.cut(1)
	case c == '#':
		l.cut(len(strings.TrimSuffix(l.rest, "\n")))
	case l.rest == "\\\n":
		l.cut(2)
		l.line++
	case c == '\n':
		l.line++
		return token{tokenSymbol, l.cut(1)}
	case strings.HasPrefix(l.rest, "/*"):
		l.cut(2)
		if _, ok := l.until("*/"); !ok {
			l.Eprintf("EOF encountered in a comment.\n")
		}
	case c == '"':
		l.cut(1)
		text, ok := l.until(`"`)
		if ok {
			return token{tokenString, text}
		}
		l.line -= strings.Count(text, "\n")
		l.errorf(`illegal character: "`)
	case isDigit(c) || c == '.' && len(l.rest) > 1 && isDigit(l.rest[1]):
		return token{tokenNumber, l.number()}
	case c >= 'a' && c <= 'z':
		return word(l.cut(len(l.rest) - len(strings.TrimLeft(l.rest, "abcdefghijklmnopqrstuvwxyz0123456789_"))))
	default:
		return l.symbol()
	}
	return token{}
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' || c >= 'A' && c <= 'Z' }

func word(text string) token {
	switch text {
	case "auto", "break", "continue", "define", "else", "for", "halt", "ibase", "if", "last", "length", "limits",
		"obase", "print", "quit", "read", "return", "scale", "sqrt", "void", "warranty", "while":
		return token{tokenSymbol, text}
	}
	return token{tokenName, text}
}

// until reads up to a closer, over any number of lines.
func (l *lexer) until(closer string) (text string, found bool) {
	var all []byte
	for !found && l.rest != "" {
		text, l.rest, found = strings.Cut(l.rest, closer)
		l.Meter.Alloc(2 * len(text))
		all = append(all, text...)
		if !found {
			l.line += strings.Count(text, "\n")
			l.rest = l.nextLine()
		}
	}
	return string(all), found
}

// number reads a constant, which may go on over lines, without its leading zeros.
func (l *lexer) number() string {
	var digits []byte
	for point := false; ; l.rest, l.line = l.nextLine(), l.line+1 {
		n := 0
		for n < len(l.rest) && (isDigit(l.rest[n]) || l.rest[n] == '.' && !point) {
			point = point || l.rest[n] == '.'
			n++
		}
		l.Meter.Room(2 * n)
		digits = append(digits, l.cut(n)...)
		if l.rest != "\\\n" {
			break
		}
	}
	if text := strings.TrimLeft(strings.TrimSuffix(string(digits), "."), "0"); text != "" {
		return text
	}
	return "0"
}

func (l *lexer) symbol() token {
	switch l.rest[:min(2, len(l.rest))] {
	case "==", "!=", "<=", ">=", "&&", "||", "++", "--", "+=", "-=", "*=", "/=", "%=", "^=":
		return token{tokenSymbol, l.cut(2)}
	}
	switch c := l.cut(1); {
	case c == ".":
		return token{tokenSymbol, "last"}
	case strings.Contains("+-*/%^=<>!(){}[],;&", c):
		return token{tokenSymbol, c}
	case c[0] < ' ':
		l.errorf("illegal character: ^%c", c[0]+'@')
	case c[0] > '~':
		l.errorf(`illegal character: \%03o`, c[0])
	default:
		l.errorf("illegal character: %s", c)
	}
	return token{}
}
