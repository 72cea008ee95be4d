// Package syntaxtree gives a host a script as the syntax tree of mvdan.cc/sh, and prints
// it again.
//
// What a script means, and whether it is valid, is decided by package parse alone, as it
// is when the script runs. Where mvdan's own parser reads the same commands from the
// text, its tree is used, since that has comments and exact positions. Otherwise the
// tree is built from the nodes of package parse.
package syntaxtree

import (
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/shell/parse"
)

// Tree is a parsed script.
type Tree struct {
	File   *syntax.File
	text   string
	unread string // the end of text, which File does not cover
	built  bool   // File has no true positions
}

// Parse parses a script. Like m's methods, it aborts at a limit.
func Parse(m *budget.Meter, text string) (Tree, error) {
	script, err := parse.Read(m, text)
	if err != nil {
		return Tree{}, err
	}
	t := Tree{File: Build(m, script), text: text, unread: script.Unread, built: true}
	if own := parseText(m, strings.TrimSuffix(text, t.unread)); own != nil && countCommands(own) == countCommands(t.File) {
		t.File, t.built = own, false
	}
	return t, nil
}

func countCommands(file *syntax.File) (n int) {
	for node := range syntax.Preorder(file) {
		switch node.(type) {
		case *syntax.CallExpr, *syntax.DeclClause, *syntax.LetClause, *syntax.Redirect:
			n++
		}
	}
	return n
}

// maxDepth bounds the tree, so that a host may walk it. A flat chain of operators costs
// a parser no stack, but is as deep as it is long.
const maxDepth = 10_000

func checkDepth(m *budget.Meter, file *syntax.File) {
	depth := 0
	syntax.Walk(file, func(node syntax.Node) bool {
		if node == nil {
			depth--
			return true
		}
		depth++
		m.Nest(depth, maxDepth)
		m.Check()
		return true
	})
}

// Print returns the script that a tree, or a part of one, stands for.
func Print(node syntax.Node) (string, error) {
	var out strings.Builder
	err := syntax.NewPrinter().Print(&out, node)
	return unmask(out.String()), err
}

// Source returns a node as it was written, or failing that as it prints.
func (t Tree) Source(node syntax.Node) string {
	if t.built {
		printed, _ := Print(node) // A node that cannot be printed alone has no text.
		return printed
	}
	text := mask(t.text)
	end := min(int(node.End().Offset()), len(text))
	return unmask(text[min(int(node.Pos().Offset()), end):end])
}

// Rewrite calls change, and returns the script that the tree then stands for. If that
// is as before, it is the original text, whose line numbers printing could shift.
func (t Tree) Rewrite(change func() error) (script string, err error) {
	defer func() {
		// The printer panics too, if it is given a malformed tree.
		if r := recover(); r != nil {
			err = fmt.Errorf("the rewrite panicked: %v", r)
		}
	}()
	before, err := Print(t.File)
	if err == nil {
		err = change()
	}
	if err != nil {
		return "", err
	}
	after, err := Print(t.File)
	if after == before {
		return t.text, err
	}
	return after + t.unread, err
}
