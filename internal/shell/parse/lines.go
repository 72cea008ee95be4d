package parse

import (
	"mvdan.cc/sh/v3/syntax"

	"github.com/vbash-dev/vbash/internal/shell/ast"
)

// lineOf returns the line that bash gives a command: the one that it had reached
// when it knew what kind of command this was.
func (l *lexer) lineOf(s *syntax.Stmt, cmd ast.Command) int {
	at := l.index(s.Position)
	if l.tokens[at].mask == "!" {
		at++
	}
	first, next := &l.tokens[at], &l.tokens[min(at+1, len(l.tokens)-1)]
	switch c := cmd.(type) {
	case *ast.Simple:
		return simpleLine(first, next)
	case *ast.Pipeline:
		return c.Stages[len(c.Stages)-1].Line
	case *ast.ArithCmd, *ast.Cond:
		return first.endLine
	case *ast.Subshell:
		return l.token(s.Cmd.(*syntax.Subshell).Rparen).line
	}
	if len(s.Redirs) > 0 {
		return l.token(s.Redirs[0].OpPos).line
	}
	return first.line
}

// simpleLine is lineOf for a simple command, given its first token and the one after.
func simpleLine(first, next *token) int {
	if first.assigns || next.word == nil {
		return first.endLine
	}
	return next.endLine
}

func renumberSubstitutions(s *ast.Stmt) {
	c, ok := s.Cmd.(*ast.Simple)
	if !ok {
		return
	}
	for _, a := range c.Assigns {
		if a.Value != nil {
			renumber(a.Value.Parts, s.Line)
		}
	}
	for _, r := range s.Redirs {
		if r.Doc != nil && r.Doc.Body != nil {
			renumber(r.Doc.Body.Parts, s.Line)
		}
	}
	for _, w := range c.Words {
		renumber(w.Parts, s.Line)
	}
}

// renumber gives the commands that a word substitutes the lines that bash does: it
// counts from the line of the command that holds them, one for each statement.
func renumber(parts []ast.Part, line int) {
	for _, part := range parts {
		switch p := part.(type) {
		case *ast.Quoted:
			renumber(p.Parts, line)
		case *ast.CmdSub:
			renumberList(p.Body, line)
		case *ast.ProcSub:
			renumberList(p.Body, line)
		}
	}
}

func renumberList(list ast.List, line int) {
	previous := 0
	for i, s := range list {
		if i > 0 && s.Line != previous {
			line++
		}
		previous = s.Line
		setLine(s, line)
	}
}

func setLine(s *ast.Stmt, line int) {
	var inner ast.List
	switch c := s.Cmd.(type) {
	case *ast.Pipeline:
		inner = c.Stages
	case *ast.AndOr:
		inner = c.Stmts
	}
	s.Line = line
	for _, s := range inner {
		setLine(s, line)
	}
}
