package parse

import (
	"slices"
	"sort"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vbash-dev/vbash/internal/shell/ast"
)

// index finds the token that was masked at pos.
func (l *lexer) index(pos syntax.Pos) int {
	offset := int(pos.Offset())
	return max(sort.Search(len(l.tokens), func(i int) bool { return l.tokens[i].offset > offset })-1, 0)
}

func (l *lexer) token(pos syntax.Pos) *token { return &l.tokens[l.index(pos)] }

// tokenBefore returns the token whose mask ends at pos.
func (l *lexer) tokenBefore(pos syntax.Pos) *token {
	return l.token(syntax.NewPos(pos.Offset()-1, 1, 1))
}

// unmask returns the token behind a word of the grammar. A keyword that the
// grammar took for a word is an error.
func (l *lexer) unmask(pos syntax.Pos) *token {
	t := l.token(pos)
	if t.word == nil {
		l.reject(misplaced(l.tokens[:l.index(pos)+1]))
	}
	return t
}

func (l *lexer) words(masked []*syntax.Word) []*ast.Word {
	words := make([]*ast.Word, len(masked))
	for i, w := range masked {
		words[i] = l.unmask(w.Pos()).word
	}
	return words
}

func (l *lexer) list(stmts []*syntax.Stmt) ast.List {
	list := make(ast.List, len(stmts))
	for i, s := range stmts {
		list[i] = l.stmt(s)
	}
	return list
}

// body is a list that may not be empty; the keyword at closer ends it.
func (l *lexer) body(stmts []*syntax.Stmt, closer syntax.Pos) ast.List {
	if len(stmts) == 0 {
		l.reject(misplaced(l.tokens[:l.index(closer)+1]))
	}
	return l.list(stmts)
}

// liftChain mends "f() { ...; } && next", in which the grammar takes the whole
// chain for the function's body.
func liftChain(s *syntax.Stmt) {
	f, ok := s.Cmd.(*syntax.FuncDecl)
	if !ok {
		return
	}
	for chain, ok := f.Body.Cmd.(*syntax.BinaryCmd); ok; chain, ok = f.Body.Cmd.(*syntax.BinaryCmd) {
		if s.Cmd == f {
			s.Cmd = chain
		}
		f.Body = chain.X
		if _, deeper := chain.X.Cmd.(*syntax.BinaryCmd); !deeper {
			chain.X = &syntax.Stmt{Position: s.Position, Cmd: f}
		}
	}
}

func (l *lexer) stmt(s *syntax.Stmt) *ast.Stmt {
	liftChain(s)
	out := &ast.Stmt{Negated: s.Negated, Background: s.Background}
	for _, r := range s.Redirs {
		out.Redirs = append(out.Redirs, l.token(r.OpPos).redirect)
	}
	out.Cmd = l.command(s.Cmd)
	out.Line = l.lineOf(s, out.Cmd)
	renumberSubstitutions(out)
	if pipeline, ok := out.Cmd.(*ast.Pipeline); ok && pipeline.Stages[0].Negated {
		pipeline.Stages[0].Negated, out.Negated = false, true
	}
	return out
}

func (l *lexer) command(cmd syntax.Command) ast.Command {
	switch c := cmd.(type) {
	case nil:
		return &ast.Simple{}
	case *syntax.CallExpr:
		return l.simple(c)
	case *syntax.BinaryCmd:
		return l.chain(c)
	case *syntax.Block:
		return &ast.Block{Body: l.body(c.Stmts, c.Rbrace)}
	case *syntax.Subshell:
		return &ast.Subshell{Body: l.body(c.Stmts, c.Rparen)}
	case *syntax.IfClause:
		return l.ifClause(c)
	case *syntax.WhileClause:
		return &ast.While{Until: c.Until, Cond: l.body(c.Cond, c.DoPos), Body: l.body(c.Do, c.DonePos)}
	case *syntax.ForClause:
		return l.forClause(c)
	case *syntax.CaseClause:
		return l.caseClause(c)
	case *syntax.FuncDecl:
		return l.function(c)
	case *syntax.ArithmCmd:
		return l.token(c.Left).command
	case *syntax.TimeClause:
		timed := &ast.Time{Posix: c.PosixFormat}
		if c.Stmt != nil {
			timed.Stmt = l.stmt(c.Stmt)
		}
		return timed
	case *syntax.CoprocClause:
		coproc := &ast.Coproc{Name: "COPROC", Stmt: l.stmt(c.Stmt)}
		if c.Name != nil {
			coproc.Name = l.unmask(c.Name.Pos()).word.Raw
		}
		return coproc
	}
	l.reject(*l.token(cmd.Pos()))
	return nil
}

func (l *lexer) simple(c *syntax.CallExpr) *ast.Simple {
	simple := &ast.Simple{}
	args := c.Args
	for len(args) > 0 && l.unmask(args[0].Pos()).assigns {
		simple.Assigns = append(simple.Assigns, l.unmask(args[0].Pos()).word.Assign)
		args = args[1:]
	}
	simple.Words = l.words(args)
	if l.spans != nil {
		l.note(simple, l.token(c.Pos()).pos, l.token(c.Args[len(c.Args)-1].Pos()).end)
	}
	return simple
}

func isPipe(op syntax.BinCmdOperator) bool { return op == syntax.Pipe || op == syntax.PipeAll }

// chain flattens a run of pipes, or of && and ||, so that its length costs no stack.
func (l *lexer) chain(c *syntax.BinaryCmd) ast.Command {
	pipes := isPipe(c.Op)
	var stmts ast.List
	var ops []syntax.BinCmdOperator
	for {
		stmts, ops = append(stmts, l.stmt(c.Y)), append(ops, c.Op)
		left, ok := c.X.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(left.Op) != pipes {
			break
		}
		c = left
	}
	stmts = append(stmts, l.stmt(c.X))
	slices.Reverse(stmts)
	slices.Reverse(ops)
	if !pipes {
		chain := &ast.AndOr{Stmts: stmts[:1:1]}
		for i, op := range ops {
			chain.Or = append(chain.Or, op == syntax.OrStmt)
			if lifted, ok := stmts[i+1].Cmd.(*ast.AndOr); ok {
				chain.Stmts, chain.Or = append(chain.Stmts, lifted.Stmts...), append(chain.Or, lifted.Or...)
			} else {
				chain.Stmts = append(chain.Stmts, stmts[i+1])
			}
		}
		return chain
	}
	for i, op := range ops {
		if op == syntax.PipeAll {
			one := newWord("1", []ast.Part{&ast.Lit{Text: "1"}})
			stmts[i].Redirs = append(stmts[i].Redirs, &ast.Redirect{Op: ">&", FD: 2, Target: one})
		}
	}
	return &ast.Pipeline{Stages: stmts}
}

func (l *lexer) ifClause(c *syntax.IfClause) *ast.If {
	out := &ast.If{}
	for ; c != nil; c = c.Else {
		closer := c.FiPos
		if c.Else != nil {
			closer = c.Else.Position
		}
		if c.ThenPos.IsValid() {
			out.Branches = append(out.Branches, ast.Branch{Cond: l.body(c.Cond, c.ThenPos), Body: l.body(c.Then, closer)})
		} else {
			out.Else = l.body(c.Then, closer)
		}
	}
	return out
}

func (l *lexer) forClause(c *syntax.ForClause) ast.Command {
	body := l.body(c.Do, c.DonePos)
	iter, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		loop := l.token(c.Loop.Pos()).command.(*ast.ArithFor)
		loop.Body = body
		return loop
	}
	loop := &ast.For{Select: c.Select, Name: l.unmask(iter.Name.Pos()).word.Raw, Words: l.words(iter.Items), Body: body}
	if !iter.InPos.IsValid() {
		loop.Words = []*ast.Word{newWord(`"$@"`, []ast.Part{&ast.Quoted{Parts: []ast.Part{newParam("@")}}})}
	}
	return loop
}

func (l *lexer) caseClause(c *syntax.CaseClause) *ast.Case {
	out := &ast.Case{Subject: l.unmask(c.Word.Pos()).word}
	for _, item := range c.Items {
		out.Items = append(out.Items, ast.CaseItem{Patterns: l.words(item.Patterns), Body: l.list(item.Stmts), End: item.Op.String()})
	}
	return out
}

func (l *lexer) function(c *syntax.FuncDecl) *ast.Function {
	name := l.unmask(c.Name.Pos())
	if name.assigns && !c.RsrvWord {
		l.unexpected("(", name.pos)
	}
	f := &ast.Function{Name: name.word.Raw, Body: l.stmt(c.Body), Size: l.token(c.End()).end - name.pos}
	switch f.Body.Cmd.(type) {
	case *ast.Simple, *ast.Function, *ast.Time, *ast.Coproc:
		l.reject(*l.token(c.Body.Pos()))
	case *ast.Block:
		f.Body.Line = l.token(c.Body.Pos()).line
	}
	if l.spans != nil {
		l.note(f, l.token(c.Pos()).pos, l.tokenBefore(c.End()).end)
	}
	return f
}
