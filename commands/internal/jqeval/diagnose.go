package jqeval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/itchyny/gojq"

	"github.com/vbash-dev/vbash/internal/text/view"
)

// CompileError holds what jq prints for a program that does not compile.
type CompileError struct{ problems []string }

func (e *CompileError) Error() string {
	plural := "s"
	if len(e.problems) == 1 {
		plural = ""
	}
	return fmt.Sprintf("%s\njq: %d compile error%s", strings.Join(e.problems, "\n"), len(e.problems), plural)
}

// file is the text of a program or a module.
type file struct{ name, text, dir string }

// span is a range of a file's bytes.
type span struct{ start, end int }

// locate finds a name from the syntax tree. The tree has no positions, but its
// names are slices of the text, so their addresses give them.
func (f *file) locate(name string) span {
	offset, ok := view.Offset(f.text, name)
	if !ok {
		return f.find(name)
	}
	return span{offset, offset + len(name)}
}

func (f *file) find(text string) span {
	start := max(strings.Index(f.text, text), 0)
	return span{start, start + len(text)}
}

func (f *file) lineAndColumn(offset int) (line, column int) {
	before := f.text[:offset]
	return strings.Count(before, "\n") + 1, offset - strings.LastIndexByte(before, '\n')
}

// problem notes a message, once: code may be compiled twice.
func (c *compiler) problem(message string) {
	if c.reported == nil {
		c.reported = map[string]bool{}
	}
	c.meter.Alloc(2 * len(message))
	if !c.reported[message] {
		c.reported[message] = true
		c.problems = append(c.problems, message)
	}
}

// closure compiles what is a function of its own in jq, which reports the problems
// inside one only if the code around it has none.
func (c *compiler) closure(q *gojq.Query, s *scope, at position) code {
	around, nested := c.problems, c.nested
	c.problems, c.nested = nil, nil
	result := c.query(q, s, at)
	if c.problems == nil {
		c.problems = c.nested
	}
	c.problems, c.nested = around, append(nested, c.problems...)
	return result
}

// takesValues lists the common builtins whose arguments are no closures in jq.
var takesValues = []string{
	"has", "contains", "startswith", "endswith", "split", "getpath", "setpath", "delpaths", "error", "strftime", "strptime", "pow",
}

func (c *compiler) report(f *file, where span, message string) {
	line, column := f.lineAndColumn(where.start)
	text, _, _ := strings.Cut(f.text[where.start-column+1:], "\n")
	marks := max(min(where.end-where.start, len(text)-column+1), 1)
	c.problem(fmt.Sprintf("jq: error: %s at %s, line %d, column %d:\n    %s\n    %s%s",
		message, f.name, line, column, text, strings.Repeat(" ", column-1), strings.Repeat("^", marks)))
}

// syntaxError words gojq's complaint as jq would. jq's message lists what could
// have come next, which follows from the constructs that are open at that point.
func (c *compiler) syntaxError(f *file, err *gojq.ParseError) {
	if strings.HasPrefix(err.Error(), "invalid escape") {
		problem := "Invalid escape"
		if strings.HasPrefix(err.Token, `\u`) {
			problem = `Invalid \uXXXX escape`
		}
		c.report(f, span{err.Offset - len(err.Token), err.Offset},
			fmt.Sprintf(`%s at line 1, column %d (while parsing '"%s"')`, problem, len(err.Token)+2, err.Token))
		return
	}
	start := err.Offset - len(err.Token)
	if err.Token == "" && (err.Error() == "unexpected EOF" || err.Error() == "unterminated string literal") {
		start = len(f.text)
	}
	l := lexer{text: f.text}
	for {
		c.meter.Check()
		at := spot{earlier: l.earlier, previous: l.previous, inside: l.top()}
		at.token = l.next()
		switch {
		case at.name == endOfFile && at.previous.end < len(f.text):
			at.span = span{at.previous.end, len(f.text)}
		case at.name == endOfFile:
			at.span = at.previous.span
		case at.name == "'$'": // jq waits for more of them
			start = at.end
			continue
		case at.name == "')'" && at.inside.kind == inInterpolation && at.end > start:
			at.name = "QQSTRING_INTERP_END"
		case at.name == "LITERAL" && at.end < err.Offset: // gojq takes 1a for one token
			continue
		case at.end <= start && !at.isStrayString():
			continue
		}
		c.unexpected(f, at)
		return
	}
}

// spot is a token that does not fit, and what led up to it.
type spot struct {
	token
	previous, earlier token
	inside            construct
}

func (at spot) isStrayString() bool {
	return at.name == "QQSTRING_START" && at.previous.endsTerm() && at.previous.name != "FORMAT" && at.previous.name != "'.'"
}

func (at spot) isOddField() bool {
	return at.afterLoneDot() && (at.name == invalidCharacter || at.name == "BINDING")
}

// afterLoneDot reports whether the token follows a dot that is a whole term.
func (at spot) afterLoneDot() bool { return at.previous.name == "'.'" && !at.earlier.endsTerm() }

func (c *compiler) unexpected(f *file, at spot) {
	message := "syntax error, unexpected " + at.name
	if expected := at.expectation(); expected != "" {
		message += ", expecting " + expected
	}
	c.report(f, at.span, message)
	colon := strings.IndexAny(f.text[at.start:], ":}")
	switch {
	case at.isOddField():
		c.report(f, span{at.previous.start, at.end}, `try .["field"] instead of .field for unusually named fields`)
	case at.previous.name == "break":
		c.report(f, span{at.previous.start, at.end}, "break requires a label to break to")
	case at.inside.kind == inObject && at.name != endOfFile && colon > 0 && f.text[at.start+colon] == ':':
		c.report(f, span{at.inside.member, at.start + colon}, "May need parentheses around object key expression")
	case at.inside.kind == inThen || at.inside.kind == inElse:
		c.report(f, span{at.inside.start, at.end}, "Possibly unterminated 'if' statement")
	}
}

func (at spot) expectation() string {
	previous, inside := at.previous.name, at.inside.kind
	switch {
	case inside == inString:
		return "QQSTRING_TEXT or QQSTRING_INTERP_START or QQSTRING_END"
	case previous == "":
		return endOfFile
	case previous == "as", previous == "?//", inside == inPattern && !at.previous.endsTerm(), inside == inKeyPattern && previous == "':'":
		return "BINDING or '[' or '{'"
	case previous == "def":
		return "IDENT"
	case previous == "label", previous == "break":
		return "BINDING"
	case previous == "'$'":
		return "'$'"
	case inside == inParameters && !at.previous.endsTerm():
		return "IDENT or BINDING"
	case inside == inKeyPattern && previous == "IDENT":
		return "':'"
	case previous == "'.'" && !at.afterLoneDot():
		return "FORMAT or QQSTRING_START or '['"
	case inside == inSource && previous == "BINDING" && at.earlier.name == "as":
		return "'('"
	case inside == inObject && at.previous.start == at.inside.member:
		return inside.expects()
	case at.isOddField(), !at.previous.endsTerm(), slices.Contains(nonAssociative, at.name):
		return ""
	}
	return inside.expects()
}

var nonAssociative = []string{"==", "!=", "<=", ">=", "'<'", "'>'", "'='", "|=", "+=", "-=", "*=", "/=", "%=", "//="}
