// Package liquid checks the syntax of Knock's Liquid templates. It renders nothing.
//
// The Go renderers do not serve as a check: they take an unclosed "{{" for text,
// which is the commonest slip, and lack tags that Knock has. This one is a single
// pass with no recursion, so any input is safe.
package liquid

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Error is the first fault in a template. Line and Column count from 1.
type Error struct {
	Line, Column int
	Message      string
}

func (e *Error) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Message)
}

type block struct {
	name   string
	at     int
	inElse bool
}

type checker struct {
	src  string
	open []block
}

// maxDepth keeps the stack of open blocks small whatever the input.
const maxDepth = 200

// Check returns the first fault in src, or nil. Any filter's name passes, since
// Knock adds its own.
func Check(src string) *Error {
	c := checker{src: src}
	for at := nextMarkup(src, 0); at >= 0; at = nextMarkup(src, at) {
		var err *Error
		if at, err = c.markup(at); err != nil {
			return err
		}
	}
	return c.unclosed(0)
}

func nextMarkup(src string, from int) int {
	for {
		i := strings.IndexByte(src[from:], '{')
		if from += i + 1; i < 0 || from == len(src) {
			return -1
		}
		if src[from] == '{' || src[from] == '%' {
			return from - 1
		}
	}
}

func (c *checker) errorf(at int, format string, args ...any) *Error {
	before := c.src[:at]
	column := utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
	return &Error{strings.Count(before, "\n") + 1, column + 1, fmt.Sprintf(format, args...)}
}

func (c *checker) unclosed(depth int) *Error {
	if len(c.open) <= depth {
		return nil
	}
	b := c.open[len(c.open)-1]
	return c.errorf(b.at, "{%% %s %%} has no {%% end%[1]s %%}", b.name)
}

// markup checks the output or tag that starts at at, and returns where it ends.
func (c *checker) markup(at int) (int, *Error) {
	opener, closer := c.src[at:at+2], "%}"
	if opener == "{{" {
		closer = "}}"
	}
	rest := c.src[at+2:]
	size := strings.Index(rest, closer)
	if size >= 0 && opener == "{{" { // a tag ends at its first closer, even between quotes
		size = max(size, indexOutsideQuotes(rest, closer))
	}
	if size < 0 {
		return 0, c.errorf(at, "%q is not closed by %q", opener, closer)
	}
	end := at + size + 4
	body := strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(rest[:size], "-"), "-"))
	if i := indexOutsideQuotes(body, opener); i >= 0 && body[0] != '#' {
		return 0, c.errorf(at, "%q is not closed by %q", opener, closer)
	}
	if opener == "{{" {
		if fault := checkArgs("echo", body); fault != "" {
			return 0, c.errorf(at, "%s in {{ %s }}", fault, excerpt(body))
		}
		return end, nil
	}
	switch name, args := splitTag(body); name {
	case "raw", "comment":
		return c.skipTo("end"+name, at, end)
	case "liquid":
		return end, c.lines(args, at)
	default:
		return end, c.tag(name, args, at)
	}
}

// indexOutsideQuotes is strings.Index, skipping quoted text. It gives up at a
// quote that is not closed.
func indexOutsideQuotes(s, want string) int {
	for i := 0; i < len(s); i++ {
		if strings.HasPrefix(s[i:], want) {
			return i
		}
		if s[i] == '"' || s[i] == '\'' {
			n := quotedLength(s[i:])
			if n < 0 {
				return -1
			}
			i += n - 1
		}
	}
	return -1
}

// quotedLength measures the quoted text that s starts with, or returns -1. Some
// engines let a backslash escape the quote and some do not, so both ways pass.
func quotedLength(s string) int {
	plain := strings.IndexByte(s[1:], s[0])
	if plain < 0 {
		return -1
	}
	for i := 1; i < min(len(s), plain+256); i++ {
		switch s[i] {
		case '\\':
			i++
		case s[0]:
			return i + 1
		}
	}
	return plain + 2
}

func splitTag(body string) (name, args string) {
	if strings.HasPrefix(body, "#") {
		return "#", ""
	}
	n := wordLength(body)
	return body[:n], strings.TrimSpace(body[n:])
}

func excerpt(s string) string {
	if s = strings.Join(strings.Fields(s[:min(len(s), 200)]), " "); len(s) > 60 {
		return strings.ToValidUTF8(s[:57], "") + "..."
	}
	return s
}

// skipTo passes over text that is not Liquid, up to the tag that ends it.
func (c *checker) skipTo(endTag string, start, from int) (int, *Error) {
	for {
		_, rest, found := strings.Cut(c.src[from:], "{%")
		if !found {
			return 0, c.errorf(start, "{%% %s %%} has no {%% %s %%}", endTag[len("end"):], endTag)
		}
		from = len(c.src) - len(rest)
		if rest, ok := strings.CutPrefix(strings.TrimLeft(rest, "- \t\r\n"), endTag); ok {
			if rest, ok = strings.CutPrefix(strings.TrimLeft(rest, "- \t\r\n"), "%}"); ok {
				return len(c.src) - len(rest), nil
			}
		}
	}
}

// lines checks the inside of {% liquid %}, which holds a tag on each line.
func (c *checker) lines(text string, at int) *Error {
	depth, inComment := len(c.open), false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		switch name, args := splitTag(line); {
		case name == "comment" || name == "endcomment":
			inComment = name == "comment"
		case line != "" && !inComment:
			if err := c.tag(name, args, at); err != nil {
				return err
			}
		}
	}
	return c.unclosed(depth)
}

func (c *checker) tag(name, args string, at int) *Error {
	var fault string
	switch name {
	case "#", "break", "continue":
	case "if", "unless", "case", "for", "tablerow", "capture", "t":
		if len(c.open) == maxDepth {
			return c.errorf(at, "blocks nest more than %d deep", maxDepth)
		}
		c.open = append(c.open, block{name: name, at: at})
	case "elsif":
		fault = c.clause(name, "if", "unless")
	case "when":
		fault = c.clause(name, "case")
	case "else":
		fault = c.clause(name, "if", "unless", "case", "for")
	case "assign", "echo", "render", "cycle", "increment", "decrement":
	case "include":
		fault = "{% include %} is not allowed: call a partial with {% render 'key' %}"
	case "elseif", "elif":
		fault = fmt.Sprintf("unknown tag %q; did you mean \"elsif\"?", name)
	default:
		fault = c.end(name)
	}
	if fault != "" {
		return c.errorf(at, "%s", fault)
	}
	if fault = checkArgs(name, args); fault != "" {
		return c.errorf(at, "%s in {%% %s %%}", fault, excerpt(name+" "+args))
	}
	return nil
}

func (c *checker) clause(name string, parents ...string) string {
	if len(c.open) == 0 || !slices.Contains(parents, c.open[len(c.open)-1].name) {
		return fmt.Sprintf("{%% %s %%} is not directly inside {%% %s %%}", name, parents[0])
	}
	b := &c.open[len(c.open)-1]
	if b.inElse && b.name != "case" {
		return fmt.Sprintf("{%% %s %%} comes after {%% else %%}", name)
	}
	b.inElse = name == "else"
	return ""
}

func (c *checker) end(name string) string {
	opener, isEnd := strings.CutPrefix(name, "end")
	switch {
	case !isEnd:
		return fmt.Sprintf("unknown tag %q", excerpt(name))
	case len(c.open) == 0:
		return fmt.Sprintf("{%% %s %%} closes nothing", excerpt(name))
	case c.open[len(c.open)-1].name != opener:
		return fmt.Sprintf("found {%% %s %%} where {%% end%s %%} was due", excerpt(name), c.open[len(c.open)-1].name)
	}
	c.open = c.open[:len(c.open)-1]
	return ""
}
