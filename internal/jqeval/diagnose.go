package jqeval

import (
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/itchyny/gojq"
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
	offset := uintptr(unsafe.Pointer(unsafe.StringData(name))) - uintptr(unsafe.Pointer(unsafe.StringData(f.text)))
	if offset >= uintptr(len(f.text)) {
		return f.find(name)
	}
	return span{int(offset), int(offset) + len(name)}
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
	if c.meter.Churn(2 * len(message)); !c.reported[message] {
		c.reported[message] = true
		c.problems = append(c.problems, message)
	}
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
	atEnd := err.Token == "" && (err.Error() == "unexpected EOF" || err.Error() == "unterminated string literal")
	l := lexer{text: f.text}
	var previous token
	for {
		c.meter.Check()
		state := l.top()
		t := l.next()
		if t.name != endOfFile && (atEnd || t.end < err.Offset) {
			previous = t
			continue
		}
		if t.name == endOfFile {
			t.span = previous.span
			if previous.end < len(f.text) {
				t.span = span{previous.end, len(f.text)}
			}
		}
		c.unexpected(f, t, previous, state)
		return
	}
}

func (c *compiler) unexpected(f *file, t, previous token, inside construct) {
	message := "syntax error, unexpected " + t.name
	if expected := expectation(t, previous, inside); expected != "" {
		message += ", expecting " + expected
	}
	c.report(f, t.span, message)
	colon := strings.IndexAny(f.text[t.start:], ":}")
	switch {
	case previous.name == "'.'" && previous.end == t.start && t.name == invalidCharacter:
		c.report(f, span{previous.start, t.end}, `try .["field"] instead of .field for unusually named fields`)
	case inside.kind == inThen || inside.kind == inElse:
		c.report(f, span{inside.start, t.end}, "Possibly unterminated 'if' statement")
	case inside.kind == inObject && t.name != endOfFile && colon > 0 && f.text[t.start+colon] == ':':
		c.report(f, span{inside.member, t.start + colon}, "May need parentheses around object key expression")
	}
}

func expectation(t, previous token, inside construct) string {
	switch {
	case inside.kind == inString:
		return "QQSTRING_TEXT or QQSTRING_INTERP_START or QQSTRING_END"
	case previous.name == "":
		return endOfFile
	case previous.name == "as":
		return "BINDING or '[' or '{'"
	case previous.name == "'.'" && t.name == invalidCharacter && previous.end == t.start,
		!previous.endsTerm(), slices.Contains(nonAssociative, t.name):
		return ""
	}
	return inside.kind.expects()
}

var nonAssociative = []string{"==", "!=", "<=", ">=", "'<'", "'>'", "'='", "|=", "+=", "-=", "*=", "/=", "%=", "//="}
