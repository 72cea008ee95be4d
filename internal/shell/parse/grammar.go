package parse

import (
	"io"
	"runtime"
	"slices"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/shell/ast"
)

var grammars = sync.Pool{New: func() any { return syntax.NewParser(syntax.Variant(syntax.LangBash)) }}

// statements reads one line's statements, or when nested all up to the ")".
func (p *Parser) statements(nested bool) ast.List {
	l := &lexer{Parser: p, nested: nested, tokens: make([]token, 0, 4)}
	p.skipBlanks()
	if !nested && p.at(0) == '\n' {
		p.pos++
		return nil
	}
	grammar := grammars.Get().(*syntax.Parser)
	var stmts []*syntax.Stmt
	var failure error
	feed := &feed{lexer: l}
	for stmt, err := range grammar.StmtsSeq(feed) {
		if err != nil {
			failure = err
			continue
		}
		stmts = append(stmts, stmt)
		feed.ended = feed.ended || !nested && l.previous() == "\n"
	}
	grammars.Put(grammar)
	if failure != nil {
		l.reject(misplaced(l.tokens))
	}
	return l.list(stmts)
}

// reject fails at t. The grammar is given one token at a time, so the last one
// that it asked for is the one that bash would name.
func (l *lexer) reject(t token) {
	switch {
	case t.mask == "" && l.nested:
		l.unexpected(")", t.pos)
	case t.mask == "" && len(l.tokens) > 1 && slices.Contains([]string{"for", "select", "case", "function"}, l.tokens[len(l.tokens)-2].mask):
		l.unexpected("\n", t.pos)
	case t.mask == "":
		l.unexpectedEnd()
	case t.mask == "\n":
		l.unexpected("\n", t.pos)
	case t.redirect != nil:
		l.unexpected(t.redirect.Op, t.pos)
	}
	l.unexpected(l.src[t.pos:t.end], t.pos)
}

// feed is the reader that mvdan's grammar is given. Each read scans one token of the script,
// and hands over only its mask.
type feed struct {
	*lexer
	ended bool
}

func (f *feed) Read(buf []byte) (int, error) {
	if f.ended {
		return 0, io.EOF
	}
	f.stack.check(f.m)
	t := f.next()
	t.offset = f.masked
	f.tokens = append(f.tokens, t)
	f.ended = t.mask == ""
	if f.ended {
		return 0, io.EOF
	}
	// The grammar looks a byte past each token, and must not find the next one.
	n := copy(buf, t.mask)
	n += copy(buf[n:], "  ")
	f.masked += n
	return n, nil
}

// stackGuard stops the grammar's recursion, which has no cap of its own, well
// before it could overflow the Go stack.
type stackGuard struct{ tokens, most int }

func (g *stackGuard) check(m *budget.Meter) {
	const every, spare = 256, 8000
	g.tokens++
	if g.tokens%every != 0 {
		return
	}
	var pc [1]uintptr
	if g.most == 0 {
		for g.most = spare / 8; runtime.Callers(g.most, pc[:]) > 0; {
			g.most *= 2
		}
		g.most += spare
	}
	if runtime.Callers(g.most, pc[:]) > 0 {
		m.Exceed(budget.Nesting, spare)
	}
}
