package jqeval

import (
	"slices"

	"github.com/itchyny/gojq"
)

// Edits reports whether the program's form shows that it gives its input, changed
// or not, as opposed to a part of it or something new.
func (p *Program) Edits() bool { return p.edits }

// editors are the builtins that give a changed input.
var editors = []string{
	"del", "delpaths", "setpath", "pick", "select", "empty", "error", "debug", "walk", "with_entries", "map_values",
	"sort", "sort_by", "unique", "unique_by", "reverse",
}

// edits is for a query that compiled, which bounds its depth. A nil query is ".".
func edits(q *gojq.Query) bool {
	switch {
	case q == nil:
		return true
	case q.Term != nil:
		return termEdits(q.Term)
	case q.Patterns != nil:
		return edits(q.Right)
	}
	switch q.Op {
	case gojq.OpPipe:
		return edits(q.Left) && edits(q.Right)
	case gojq.OpAdd, gojq.OpSub, gojq.OpMul, gojq.OpAlt:
		return edits(q.Left)
	case gojq.OpAssign, gojq.OpModify, gojq.OpUpdateAdd, gojq.OpUpdateSub, gojq.OpUpdateMul, gojq.OpUpdateDiv, gojq.OpUpdateMod, gojq.OpUpdateAlt:
		return true
	}
	return false
}

func termEdits(t *gojq.Term) bool {
	if slices.ContainsFunc(t.SuffixList, func(s *gojq.Suffix) bool { return !s.Optional }) {
		return false
	}
	switch t.Type {
	case gojq.TermTypeIdentity:
		return true
	case gojq.TermTypeQuery:
		return edits(t.Query)
	case gojq.TermTypeTry:
		return edits(t.Try.Body)
	case gojq.TermTypeReduce:
		return edits(t.Reduce.Start)
	case gojq.TermTypeIf:
		return edits(t.If.Then) && edits(t.If.Else)
	case gojq.TermTypeFunc:
		return slices.Contains(editors, t.Func.Name) || t.Func.Name == "map" && len(t.Func.Args) == 1 && edits(t.Func.Args[0])
	}
	return false
}
