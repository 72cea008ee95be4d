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
	l := newLexer(p, nested)
	defer l.recycle()
	p.skipBlanks()
	if !nested && p.at(0) == '\n' {
		p.pos++
		return nil
	}
	if l.spans == nil { // The places of commands are noted only on the way through the grammar.
		lone := l.loneCommand()
		if lone != nil {
			return ast.List{lone}
		}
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

// loneCommand reads the words and redirections that the text starts with. If the list ends
// there, as most do, it is one simple command and needs no grammar. Otherwise the result is nil.
func (l *lexer) loneCommand() *ast.Stmt {
	last := l.advance()
	for last.mask == "w" || last.redirect != nil {
		last = l.advance()
	}
	if len(l.tokens) == 1 || last.mask != "" && (last.mask != "\n" || l.nested) {
		return nil
	}
	parts := l.tokens[:len(l.tokens)-1]
	c := &ast.Simple{Words: make([]*ast.Word, 0, len(parts))}
	s := &ast.Stmt{Cmd: c, Line: simpleLine(&l.tokens[0], &l.tokens[1])}
	for i := range parts {
		switch t := &parts[i]; {
		case t.redirect != nil:
			s.Redirs = append(s.Redirs, t.redirect)
		case t.assigns && len(c.Words) == 0:
			c.Assigns = append(c.Assigns, t.word.Assign)
		default:
			c.Words = append(c.Words, t.word)
		}
	}
	renumberSubstitutions(s)
	return s
}

// advance scans one more token.
func (l *lexer) advance() *token {
	l.stack.check(l.m)
	t := l.next()
	l.tokens = append(l.tokens, t)
	return &l.tokens[len(l.tokens)-1]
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

// feed is the reader that mvdan's grammar is given. Each read takes one token of the script,
// and hands over only its mask.
type feed struct {
	*lexer
	given int // how many of the tokens the grammar has had
	ended bool
}

func (f *feed) Read(buf []byte) (int, error) {
	if f.ended {
		return 0, io.EOF
	}
	if f.given == len(f.tokens) {
		f.advance()
	}
	t := &f.tokens[f.given]
	t.offset = f.masked
	f.given++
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
