package syntaxtree

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vbash-dev/vbash/internal/shell/ast"
	"github.com/vbash-dev/vbash/internal/shell/parse"
)

// A word, or a command with no statements of its own, gets its structure from mvdan's
// parser, which is shown only that fragment. If it refuses even so, the fragment becomes
// literal text. Either way the commands that it substitutes are built from the shell's
// reading, so a host sees all of them.

func literal(text string) *syntax.Lit { return &syntax.Lit{Value: mask(text)} }

// spanOf returns a word's place. One that the parser made up, such as the "$@" of a
// bare for, stands alone.
func (b builder) spanOf(node any) parse.Span {
	span, ok := b.spans[node]
	if w, isWord := node.(*ast.Word); isWord && !ok {
		return parse.Span{Source: w.Raw, End: len(w.Raw)}
	}
	return span
}

// piece is some text, and the substitution that follows it, if one does.
type piece struct {
	text string
	sub  ast.Part
}

// cut splits the text of a span at the substitutions of node.
func (b builder) cut(span parse.Span, node any) (pieces []piece) {
	var subs []ast.Part
	ast.Walk(node, func(inner any) bool {
		switch inner.(type) {
		case *ast.CmdSub, *ast.ProcSub:
			subs = append(subs, inner.(ast.Part))
			return false
		}
		return true
	})
	slices.SortFunc(subs, func(x, y ast.Part) int { return b.spans[x].Start - b.spans[y].Start })
	at := span.Start
	for _, sub := range subs {
		pieces = append(pieces, piece{span.Source[at:b.spans[sub].Start], sub})
		at = b.spans[sub].End
	}
	return append(pieces, piece{text: span.Source[at:span.End]})
}

// fragment parses the text of nodes, between prefix and suffix, as one command. It
// returns nil if mvdan's parser refuses that, or finds other substitutions in it.
func (b builder) fragment(prefix, suffix string, nodes ...any) syntax.Command {
	var subs []ast.Part
	texts := make([]string, len(nodes))
	for i, node := range nodes {
		var text strings.Builder
		for _, p := range b.cut(b.spanOf(node), node) {
			text.WriteString(p.text + placeholder(p.sub))
			if p.sub != nil {
				subs = append(subs, p.sub)
			}
		}
		texts[i] = text.String()
	}
	file := parseText(b.m, prefix+strings.Join(texts, " ")+suffix)
	if file == nil || len(file.Stmts) != 1 || file.Stmts[0].Negated || file.Stmts[0].Redirs != nil {
		return nil
	}
	placeholders := substitutions(file)
	if len(placeholders) != len(subs) {
		return nil
	}
	for i, sub := range placeholders {
		b.fill(sub, bodyOf(subs[i]))
	}
	return file.Stmts[0].Cmd
}

func (b builder) fragmentOr(cmd ast.Command, otherwise func() syntax.Command) syntax.Command {
	if parsed := b.fragment("", "", cmd); parsed != nil {
		return parsed
	}
	return otherwise()
}

func placeholder(sub ast.Part) string {
	switch s := sub.(type) {
	case *ast.CmdSub:
		return "$(:)"
	case *ast.ProcSub:
		if s.Output {
			return ">(:)"
		}
		return "<(:)"
	}
	return ""
}

func bodyOf(sub ast.Part) ast.List {
	if s, ok := sub.(*ast.CmdSub); ok {
		return s.Body
	}
	return sub.(*ast.ProcSub).Body
}

// substitutions returns those of a tree, in the order of the text.
func substitutions(file *syntax.File) (found []syntax.WordPart) {
	for node := range syntax.Preorder(file) {
		switch node.(type) {
		case *syntax.CmdSubst, *syntax.ProcSubst:
			found = append(found, node.(syntax.WordPart))
		}
	}
	slices.SortFunc(found, func(x, y syntax.WordPart) int { return cmp.Compare(x.Pos().Offset(), y.Pos().Offset()) })
	return found
}

// fill gives a substitution its commands, and returns it.
func (b builder) fill(sub syntax.WordPart, body ast.List) syntax.WordPart {
	// A here-document must end before the closing parenthesis. With no positions to go
	// by, the printer starts a new line there only after a comment.
	var last []syntax.Comment
	ast.Walk(body, func(node any) bool {
		if r, ok := node.(*ast.Redirect); ok && r.Doc != nil {
			last = []syntax.Comment{{Hash: present}}
		}
		_, isWord := node.(*ast.Word)
		return !isWord
	})
	switch s := sub.(type) {
	case *syntax.CmdSubst:
		s.Stmts, s.Last = b.list(body), last
	case *syntax.ProcSubst:
		s.Stmts, s.Last = b.list(body), last
	}
	return sub
}

// opaque returns the text of a span as a word that has no structure but its substitutions.
func (b builder) opaque(span parse.Span, node any) *syntax.Word {
	word := new(syntax.Word)
	for _, p := range b.cut(span, node) {
		word.Parts = append(word.Parts, literal(p.text))
		switch sub := p.sub.(type) {
		case *ast.CmdSub:
			word.Parts = append(word.Parts, b.fill(&syntax.CmdSubst{}, sub.Body))
		case *ast.ProcSub:
			op := syntax.CmdIn
			if sub.Output {
				op = syntax.CmdOut
			}
			word.Parts = append(word.Parts, b.fill(&syntax.ProcSubst{Op: op}, sub.Body))
		}
	}
	return word
}

// inside is opaque for what stands between the doubled brackets of (( )) or [[ ]].
func (b builder) inside(cmd ast.Command) *syntax.Word {
	span := b.spans[cmd]
	span.Start += len("((")
	span.End -= len("))")
	return b.opaque(span, cmd)
}
