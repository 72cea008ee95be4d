package parse

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/shell/ast"
)

// Script is a whole script, read without being run, for a host to inspect or rewrite.
type Script struct {
	Body ast.List
	// Unread is the text from a syntax error on, if the lines before it can end the
	// shell or change how it reads. Only a run can tell whether that error is one.
	Unread string
	// Spans has the place of each *ast.Simple, *ast.Function, *ast.Redirect and
	// substitution; of each word, assignment and here-document of a command; and of
	// each (( )), [[ ]], head of a for (( )) and expression in that.
	Spans map[any]Span
}

// Span is where a node was written. In a here-document or in backquotes, which are
// read after their escapes are removed, it refers to that text and not to the script.
type Span struct {
	Source     string
	Start, End int
	Line       int
}

// Text returns the node as it was written.
func (s Span) Text() string { return s.Source[s.Start:s.End] }

// Read parses a whole script, just as the shell would a line at a time. Backquotes, which
// the shell reads only on reaching them, get their Body. The error is a syntax.ParseError.
func Read(m *budget.Meter, text string) (Script, error) {
	if most := m.Budget().Limits.Script; int64(len(text)) > most {
		m.Exceed(budget.Script, most)
	}
	script := Script{Spans: map[any]Span{}}
	p := New(m, strings.ReplaceAll(text, "\x00", ""), 1)
	p.spans = script.Spans
	p.ShareSource()
	for !p.Done() {
		start, line := p.pos, p.lineAt(p.pos)
		list, err := p.nextWithEitherExtglob()
		if err != nil && err.OnlyEndsLine() {
			p.SkipLine()
		} else if err != nil && mayChangeReading(script.Body) {
			script.Unread = p.src[start:]
			break
		} else if err != nil {
			return Script{}, syntax.ParseError{Pos: syntax.NewPos(uint(start), uint(line), 1), Text: err.Message, Incomplete: err.Incomplete}
		}
		script.Body = append(script.Body, list...)
	}
	return script, nil
}

// nextWithEitherExtglob is Next without the shell's options. It takes extglob to be on
// once the script has named it, and tries the other way if the line does not parse.
func (p *Parser) nextWithEitherExtglob() (ast.List, *Error) {
	before := *p
	list, err := p.Next()
	if err != nil {
		failed := *p
		*p = before
		p.Options.Extglob = !p.Options.Extglob
		var again *Error
		list, again = p.Next()
		if again != nil {
			*p = failed
			return nil, err
		}
	}
	p.Options.Extglob = before.Options.Extglob || strings.Contains(p.src[before.pos:p.pos], "extglob")
	return list, nil
}

// mayChangeReading reports whether list has a command after which the shell may stop
// reading, or read differently.
func mayChangeReading(list ast.List) (may bool) {
	ast.Walk(list, func(node any) bool {
		if c, ok := node.(*ast.Simple); ok && len(c.Words) > 0 {
			may = may || slices.Contains([]string{"exit", "exec", "alias"}, c.Words[0].Text)
		}
		return !may
	})
	return may
}

// note records where a node was written, if the parser is reading a whole script.
func (p *Parser) note(node any, start, end int) {
	if p.spans != nil {
		p.m.Alloc(nodeCost)
		p.spans[node] = Span{p.src, start, end, p.lineAt(start)}
	}
}

// noteToken is note for whatever a token stands for.
func (p *Parser) noteToken(t *token) {
	switch {
	case t.word != nil && t.assigns:
		p.note(t.word.Assign, t.pos, t.end)
	case t.word != nil:
		p.note(t.word, t.pos, t.end)
	case t.redirect != nil:
		p.note(t.redirect, t.pos, t.end)
	case t.command != nil:
		p.note(t.command, t.pos, t.end)
	}
}

// within returns a parser for text that stands inside p's, on the given line.
func (p *Parser) within(text string, line int) *Parser {
	inner := New(p.m, text, line)
	inner.Options, inner.depth, inner.spans = p.Options, p.depth+1, p.spans
	return inner
}

// readBackquoted parses the lines of `...` as far as the first syntax error, which is
// as far as the shell would run them.
func (p *Parser) readBackquoted(source string, start int) (body ast.List) {
	inner := p.within(source, p.lineAt(start))
	p.m.Nest(inner.depth, maxDepth)
	for !inner.Done() {
		list, err := inner.Next()
		if err != nil {
			break
		}
		body = append(body, list...)
	}
	return body
}
