package liquid

import (
	"fmt"
	"strings"
)

// scanner reads the arguments of a tag. Its first fault sticks, and empties it.
type scanner struct {
	rest  string
	fault string
}

// checkArgs returns what is wrong with a tag's arguments, or "".
func checkArgs(tag, args string) string {
	s := &scanner{rest: args}
	switch tag {
	case "echo":
		if args != "" {
			s.filtered()
		}
	case "if", "unless", "elsif", "case":
		s.filtered()
	case "assign":
		s.name()
		s.expect("=")
		s.filtered()
	case "capture", "increment", "decrement":
		s.value()
	case "for", "tablerow":
		s.name()
		s.expect("in")
		s.list()
	case "when", "render", "cycle":
		s.list()
	case "else":
		if args != "" {
			return "else takes no condition; use elsif"
		}
	default:
		return ""
	}
	if s.rest != "" {
		s.fail("the end or a filter")
	}
	return s.fault
}

// wordLength measures the name or number that s starts with.
func wordLength(s string) int {
	for i := range len(s) {
		c := s[i]
		letter := 'a' <= c|0x20 && c|0x20 <= 'z' || c >= 0x80 && !strings.HasPrefix(s[i:], "\xe2\x80") // not curly quotes
		if !letter && (c < '0' || c > '9') && c != '_' && c != '-' && c != '?' {
			return i
		}
	}
	return len(s)
}

func (s *scanner) skip(n int) { s.rest = strings.TrimLeft(s.rest[n:], " \t\r\n") }

func (s *scanner) fail(want string) {
	switch {
	case s.fault != "":
	case s.rest == "":
		s.fault = "expected " + want + " at the end"
	default:
		s.fault = fmt.Sprintf("expected %s at %q", want, excerpt(s.rest))
	}
	s.rest = ""
}

// take passes over the first of tokens that comes next.
func (s *scanner) take(tokens ...string) bool {
	for _, token := range tokens {
		if strings.HasPrefix(s.rest, token) && (wordLength(token) == 0 || wordLength(s.rest) == len(token)) {
			s.skip(len(token))
			return true
		}
	}
	return false
}

func (s *scanner) expect(token string) {
	if !s.take(token) {
		s.fail(fmt.Sprintf("%q", token))
	}
}

func (s *scanner) name() {
	n := wordLength(s.rest)
	if n == 0 {
		s.fail("a name")
	}
	s.skip(n)
}

// value reads a literal, a range, or a variable with its fields and indexes.
func (s *scanner) value() {
	var closers []string
	for s.fault == "" {
		switch {
		case len(closers) > maxDepth:
			s.fail("less nesting")
		case s.take("("):
			closers = append(closers, ")")
			continue
		case s.take("["):
			closers = append(closers, "]")
			continue
		case strings.HasPrefix(s.rest, `"`) || strings.HasPrefix(s.rest, "'"):
			if n := quotedLength(s.rest); n > 0 {
				s.skip(n)
			} else {
				s.fail("a closing quote")
			}
		case wordLength(s.rest) == 0:
			s.fail("a value")
		default:
			s.name()
		}
		for len(closers) > 0 && s.take(closers[len(closers)-1]) {
			closers = closers[:len(closers)-1]
		}
		switch {
		case len(closers) > 0 && s.take(".."), s.take("."), strings.HasPrefix(s.rest, "["):
		case len(closers) > 0:
			s.fail(fmt.Sprintf("%q", closers[len(closers)-1]))
		default:
			return
		}
	}
}

// filtered reads values joined by operators, and then filters.
func (s *scanner) filtered() {
	for more := true; more; more = s.take("==", "!=", "<>", "<=", ">=", "<", ">", "and", "or", "contains") {
		s.value()
	}
	for s.take("|") {
		s.name()
		for more := s.take(":"); more; more = s.take(",", ":") {
			s.value()
		}
	}
}

// list reads the loose mix of values and named values that loops and partials take.
func (s *scanner) list() {
	for s.value(); s.rest != ""; s.value() {
		if s.take(",") && s.rest == "" {
			return
		}
		s.take(":", "|")
	}
}
