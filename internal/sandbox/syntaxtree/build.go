package syntaxtree

import (
	"fmt"
	"slices"
	"strconv"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/shell/ast"
	"github.com/vbash-dev/vbash/internal/shell/parse"
)

// Build makes a syntax tree of the shell's own reading of a script.
func Build(m *budget.Meter, script parse.Script) *syntax.File {
	b := builder{m, script.Spans}
	file := &syntax.File{Stmts: b.list(script.Body)}
	checkDepth(m, file)
	return file
}

type builder struct {
	m     *budget.Meter
	spans map[any]parse.Span
}

func (b builder) list(list ast.List) []*syntax.Stmt {
	stmts := make([]*syntax.Stmt, len(list))
	for i, s := range list {
		stmts[i] = b.stmt(s)
	}
	return stmts
}

func (b builder) stmt(s *ast.Stmt) *syntax.Stmt {
	if s == nil {
		return nil
	}
	b.m.Check()
	out := &syntax.Stmt{Cmd: b.command(s.Cmd), Negated: s.Negated, Background: s.Background}
	for _, r := range s.Redirs {
		out.Redirs = append(out.Redirs, b.redirect(r))
	}
	return out
}

func (b builder) command(cmd ast.Command) syntax.Command {
	switch c := cmd.(type) {
	case *ast.Simple:
		return b.simple(c)
	case *ast.Pipeline:
		return b.chain(c.Stages, func(int) syntax.BinCmdOperator { return syntax.Pipe })
	case *ast.AndOr:
		return b.chain(c.Stmts, func(i int) syntax.BinCmdOperator { return andOr[c.Or[i]] })
	case *ast.Block:
		return &syntax.Block{Stmts: b.list(c.Body)}
	case *ast.Subshell:
		return &syntax.Subshell{Stmts: b.list(c.Body)}
	case *ast.If:
		return b.ifClause(c)
	case *ast.While:
		return &syntax.WhileClause{Until: c.Until, Cond: b.list(c.Cond), Do: b.list(c.Body)}
	case *ast.For:
		loop := &syntax.WordIter{Name: literal(c.Name), InPos: present, Items: b.words(c.Words)}
		return &syntax.ForClause{Select: c.Select, Loop: loop, Do: b.list(c.Body)}
	case *ast.ArithFor:
		return b.arithFor(c)
	case *ast.Case:
		return b.caseClause(c)
	case *ast.Function:
		return &syntax.FuncDecl{RsrvWord: true, Parens: true, Name: literal(c.Name), Body: b.stmt(c.Body)}
	case *ast.ArithCmd:
		return b.fragmentOr(c, func() syntax.Command { return &syntax.ArithmCmd{X: b.inside(c)} })
	case *ast.Cond:
		return b.fragmentOr(c, func() syntax.Command { return &syntax.TestClause{X: b.inside(c)} })
	case *ast.Time:
		return &syntax.TimeClause{PosixFormat: c.Posix, Stmt: b.stmt(c.Stmt)}
	case *ast.Coproc:
		return b.coproc(c)
	}
	panic(fmt.Sprintf("a %T is no command", cmd))
}

// present is a position for the fields in which having one has a meaning.
var present = syntax.NewPos(0, 1, 1)

var andOr = map[bool]syntax.BinCmdOperator{false: syntax.AndStmt, true: syntax.OrStmt}

func (b builder) chain(list ast.List, operator func(i int) syntax.BinCmdOperator) syntax.Command {
	b.m.Nest(len(list), maxDepth)
	left := b.stmt(list[0])
	for i, s := range list[1:] {
		left = &syntax.Stmt{Cmd: &syntax.BinaryCmd{Op: operator(i), X: left, Y: b.stmt(s)}}
	}
	return left.Cmd
}

func (b builder) simple(c *ast.Simple) syntax.Command {
	if len(c.Assigns)+len(c.Words) == 0 {
		return nil
	}
	var nodes []any
	for _, a := range c.Assigns {
		nodes = append(nodes, a)
	}
	for _, w := range c.Words {
		nodes = append(nodes, w)
	}
	switch whole := b.fragment("", "", nodes...).(type) {
	case *syntax.CallExpr:
		if len(whole.Args) == len(c.Words) {
			return whole
		}
	case *syntax.DeclClause:
		if len(whole.Args) == len(nodes)-1 {
			return whole
		}
	case *syntax.LetClause:
		return whole
	}
	call := &syntax.CallExpr{Args: b.words(c.Words)}
	for _, a := range c.Assigns {
		call.Assigns = append(call.Assigns, b.assign(a))
	}
	return call
}

func (b builder) assign(a *ast.Assign) *syntax.Assign {
	if call, ok := b.fragment("", "", a).(*syntax.CallExpr); ok && len(call.Assigns) == 1 && len(call.Args) == 0 {
		return call.Assigns[0]
	}
	// The word takes in the subscript and the equals sign, so the printer must add neither.
	return &syntax.Assign{Value: b.opaque(b.spans[a], a)}
}

func (b builder) words(words []*ast.Word) []*syntax.Word {
	out := make([]*syntax.Word, len(words))
	for i, w := range words {
		out[i] = b.word(w)
	}
	return out
}

func (b builder) word(w *ast.Word) *syntax.Word {
	if call, ok := b.fragment(": ", "", w).(*syntax.CallExpr); ok && len(call.Args) == 2 {
		return call.Args[1]
	}
	return b.opaque(b.spanOf(w), w)
}

var redirectOperators = map[string]syntax.RedirOperator{
	">": syntax.RdrOut, ">>": syntax.AppOut, "<": syntax.RdrIn, "<>": syntax.RdrInOut, "<&": syntax.DplIn, ">&": syntax.DplOut,
	">|": syntax.RdrClob, "<<": syntax.Hdoc, "<<-": syntax.Hdoc, "<<<": syntax.WordHdoc, "&>": syntax.RdrAll, "&>>": syntax.AppAll,
}

func (b builder) redirect(r *ast.Redirect) *syntax.Redirect {
	out := &syntax.Redirect{Op: redirectOperators[r.Op], Word: b.word(r.Target)}
	if r.Var != "" {
		out.N = literal("{" + r.Var + "}")
	} else if r.FD != ast.DefaultFD(r.Op) {
		out.N = literal(strconv.Itoa(r.FD))
	}
	if r.Doc != nil && r.Doc.Body.Raw != "" {
		out.Hdoc = b.opaque(b.spanOf(r.Doc.Body), r.Doc.Body)
	}
	return out
}

func (b builder) ifClause(c *ast.If) *syntax.IfClause {
	b.m.Nest(len(c.Branches), maxDepth)
	var rest *syntax.IfClause
	if c.Else != nil {
		rest = &syntax.IfClause{Then: b.list(c.Else)}
	}
	for _, branch := range slices.Backward(c.Branches) {
		rest = &syntax.IfClause{ThenPos: present, Cond: b.list(branch.Cond), Then: b.list(branch.Body), Else: rest}
	}
	return rest
}

func (b builder) arithFor(c *ast.ArithFor) *syntax.ForClause {
	// Without its body, the loop has only the substitutions that its span covers.
	head := &ast.ArithFor{Init: c.Init, Cond: c.Cond, Post: c.Post}
	b.spans[head] = b.spans[c]
	loop, ok := b.fragment("for ", "; do :; done", head).(*syntax.ForClause)
	if !ok {
		loop = &syntax.ForClause{Loop: b.opaqueLoop(head)}
	}
	loop.Do = b.list(c.Body)
	return loop
}

// opaqueLoop makes a word of each of the three expressions.
func (b builder) opaqueLoop(head *ast.ArithFor) *syntax.CStyleLoop {
	expression := func(a *ast.Arith) *syntax.Word { return b.opaque(b.spanOf(a.Word), a) }
	return &syntax.CStyleLoop{Init: expression(head.Init), Cond: expression(head.Cond), Post: expression(head.Post)}
}

var caseOperators = map[string]syntax.CaseOperator{";;": syntax.Break, ";&": syntax.Fallthrough, ";;&": syntax.Resume}

func (b builder) caseClause(c *ast.Case) *syntax.CaseClause {
	out := &syntax.CaseClause{Word: b.word(c.Subject)}
	for _, item := range c.Items {
		out.Items = append(out.Items, &syntax.CaseItem{Op: caseOperators[item.End], Patterns: b.words(item.Patterns), Stmts: b.list(item.Body)})
	}
	return out
}

func (b builder) coproc(c *ast.Coproc) *syntax.CoprocClause {
	out := &syntax.CoprocClause{Stmt: b.stmt(c.Stmt)}
	if c.Name != "COPROC" {
		out.Name = &syntax.Word{Parts: []syntax.WordPart{literal(c.Name)}}
	}
	return out
}
