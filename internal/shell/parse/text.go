package parse

import (
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/shell/ast"
)

// The functions here parse text that a script computed while it ran.

func fromText(m *budget.Meter, text string, o Options, md mode) *ast.Word {
	p := New(m, text, 1)
	p.Options = o
	return p.lenient(0, len(text), md)
}

// lenient parses a range that bash reads only when it runs it. A syntax error in the range
// must not stop the script yet, so it becomes a word that fails when it is expanded.
func (p *Parser) lenient(start, end int, md mode) (w *ast.Word) {
	pos, limit, depth, options, substituting := p.pos, p.end, p.depth, p.Options, p.substituting
	var err *Error
	defer func() {
		p.Options, p.substituting = options, substituting
		p.pos, p.end, p.depth = pos, limit, depth
		if err != nil {
			w = &ast.Word{Raw: p.slice(start, end), Parts: []ast.Part{&ast.Bad{Message: err.Message}}}
		}
	}()
	defer p.catch(&err)
	return p.wordIn(start, end, md)
}

// Word parses text as one word in which blanks and operators are literal.
func Word(m *budget.Meter, text string, o Options) *ast.Word { return fromText(m, text, o, inWord) }

// Document parses text as the body of a here-document or a prompt.
func Document(m *budget.Meter, text string, o Options) *ast.Word {
	return fromText(m, text, o, inHeredoc)
}

// Array parses the "(...)" of an array assignment.
func Array(m *budget.Meter, text string, o Options) (items []ast.Item, err *Error) {
	p := New(m, text, 1)
	p.Options = o
	defer p.catch(&err)
	items = p.arrayItems()
	if !p.Done() {
		p.unexpected(p.rest(), p.pos)
	}
	return items, nil
}

// Incomplete reports whether src stops inside a command or a here-document.
func Incomplete(m *budget.Meter, src string) bool {
	p := New(m, src, 1)
	p.Options.Extglob = true
	for !p.Done() {
		if _, err := p.Next(); err != nil {
			return err.Incomplete
		}
	}
	line := strings.TrimSuffix(src, "\n")
	return len(p.Warnings) > 0 || (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1
}
