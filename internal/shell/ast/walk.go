package ast

// Walk calls visit for node and, while visit returns true, for all that is inside it.
// A statement's command comes before its redirections. A node is a List, *Stmt,
// Command, *Redirect, *Assign, *Word or Part; a nil one is passed over.
func Walk(node any, visit func(node any) bool) {
	if isNil(node) || !visit(node) {
		return
	}
	for _, child := range children(node) {
		Walk(child, visit)
	}
}

func isNil(node any) bool {
	switch n := node.(type) {
	case *Stmt:
		return n == nil
	case *Word:
		return n == nil
	case *Arith:
		return n == nil
	}
	return node == nil
}

func children(node any) []any {
	switch n := node.(type) {
	case List:
		return each(n)
	case *Stmt:
		return append([]any{n.Cmd}, each(n.Redirs)...)
	case *Redirect:
		if n.Doc != nil {
			return []any{n.Doc.Body}
		}
		return []any{n.Target}
	case *Assign:
		inside := []any{n.Index, n.Value}
		for _, item := range n.Items {
			inside = append(inside, item.Word)
		}
		return inside
	case *Word:
		if n.Assign != nil {
			return []any{n.Assign}
		}
		return each(n.Parts)
	case Part:
		return childrenOfPart(n)
	}
	return childrenOfCommand(node.(Command))
}

func childrenOfPart(part Part) []any {
	switch p := part.(type) {
	case *Quoted:
		return each(p.Parts)
	case *CmdSub:
		return []any{p.Body}
	case *ProcSub:
		return []any{p.Body}
	case *Arith:
		return []any{p.Word}
	case *Param:
		return []any{p.Index, p.Arg, p.With, p.Offset, p.Count}
	}
	return nil
}

func childrenOfCommand(cmd Command) (inside []any) {
	switch c := cmd.(type) {
	case *Simple:
		return append(each(c.Assigns), each(c.Words)...)
	case *Pipeline:
		return []any{c.Stages}
	case *AndOr:
		return []any{c.Stmts}
	case *Block:
		return []any{c.Body}
	case *Subshell:
		return []any{c.Body}
	case *If:
		for _, b := range c.Branches {
			inside = append(inside, b.Cond, b.Body)
		}
		return append(inside, c.Else)
	case *While:
		return []any{c.Cond, c.Body}
	case *For:
		return append(each(c.Words), c.Body)
	case *ArithFor:
		return []any{c.Init, c.Cond, c.Post, c.Body}
	case *Case:
		inside = []any{c.Subject}
		for _, item := range c.Items {
			inside = append(append(inside, each(item.Patterns)...), item.Body)
		}
	case *Function:
		return []any{c.Body}
	case *ArithCmd:
		return []any{c.Expr}
	case *Time:
		return []any{c.Stmt}
	case *Coproc:
		return []any{c.Stmt}
	case *Cond:
		return append(each(c.Terms), c.Left, c.Right)
	}
	return inside
}

func each[T any](nodes []T) []any {
	list := make([]any, len(nodes))
	for i, n := range nodes {
		list[i] = n
	}
	return list
}
