package expr

import (
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
)

const (
	digits    = "0123456789"
	wordBytes = digits + "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	// keyEnders end a key in a path. All else is part of it, so .a-b and .a+1 are each one key.
	keyEnders = " \t\r\n;}{:[],|.()=!"
)

// scanner reads the words of an expression.
type scanner struct {
	m            *budget.Meter
	source, rest string
}

// skip moves past white space and comments.
func (s *scanner) skip() {
	for s.rest = strings.TrimLeft(s.rest, " \t\r\n"); strings.HasPrefix(s.rest, "#"); s.rest = strings.TrimLeft(s.rest, " \t\r\n") {
		s.m.Check()
		_, s.rest, _ = strings.Cut(s.rest, "\n")
	}
}

func (s *scanner) at(prefix string) bool {
	s.skip()
	return strings.HasPrefix(s.rest, prefix)
}

func (s *scanner) take(prefix string) bool {
	found := s.at(prefix)
	if found {
		s.rest = s.rest[len(prefix):]
	}
	return found
}

func (s *scanner) expect(text string) {
	if !s.take(text) {
		s.unexpected("expected " + text)
	}
}

func (s *scanner) unexpected(problem string) {
	s.skip()
	before := s.source[:len(s.source)-len(s.rest)]
	line, column := strings.Count(before, "\n")+1, len(before)-strings.LastIndexByte(before, '\n')
	if s.rest == "" {
		fail("%d:%d: bad expression: %s at its end", line, column, problem)
	}
	fail("%d:%d: bad expression: %s at %.20q", line, column, problem, s.rest)
}

// span takes the longest start that is made of the given bytes.
func (s *scanner) span(set string) string {
	n := 0
	for n < len(s.rest) && strings.IndexByte(set, s.rest[n]) >= 0 {
		n++
	}
	return s.cut(n)
}

func (s *scanner) cut(n int) (text string) {
	text, s.rest = s.rest[:n], s.rest[n:]
	return text
}

func (s *scanner) word() string {
	s.skip()
	return s.span(wordBytes)
}

// key takes the key that follows a dot, which may be none.
func (s *scanner) key() string {
	n := strings.IndexAny(s.rest, keyEnders)
	if n < 0 {
		n = len(s.rest)
	}
	return s.cut(n)
}

func (s *scanner) atNumber() bool {
	rest := strings.TrimPrefix(s.rest, "-")
	return rest != "" && strings.IndexByte(digits, rest[0]) >= 0
}

func (s *scanner) number() string {
	start := s.rest
	s.take("-")
	s.span(digits)
	switch {
	case strings.HasPrefix(start, "0x"), strings.HasPrefix(start, "0X"):
		s.span(wordBytes)
	case len(s.rest) > 1 && s.rest[0] == '.' && strings.IndexByte(digits, s.rest[1]) >= 0:
		s.cut(1)
		s.span(digits)
	}
	if len(s.rest) > 1 && s.rest[0]|0x20 == 'e' && strings.IndexByte(digits+"+-", s.rest[1]) >= 0 {
		s.cut(2)
		s.span(digits)
	}
	return start[:len(start)-len(s.rest)]
}

// quoted takes a string, and returns what is between its quotes.
func (s *scanner) quoted() string {
	for i := 1; i < len(s.rest); i++ {
		if s.rest[i] == '"' {
			return s.cut(i + 1)[1:i]
		}
		if s.rest[i] == '\\' {
			i++
		}
	}
	s.unexpected("a quote is never closed")
	return ""
}

// unescaper leaves other backslashes alone, so that a regular expression needs no more.
var unescaper = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\n`, "\n", `\t`, "\t", `\r`, "\r", `\f`, "\f", `\v`, "\v", `\a`, "\a", `\b`, "\b")

// cutInterpolation finds the first \(...) in the text of a string.
func cutInterpolation(text string) (before, inside, after string, found bool) {
	start, open := 0, 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case open == 0 && strings.HasPrefix(text[i:], `\(`):
			start, open = i, 1
			i++
		case c == '\\':
			i++
		case open > 0 && c == '(':
			open++
		case open == 1 && c == ')':
			return text[:start], text[start+2 : i], text[i+1:], true
		case open > 1 && c == ')':
			open--
		}
	}
	return text, "", "", false
}
