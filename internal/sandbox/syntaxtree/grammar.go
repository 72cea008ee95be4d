package syntaxtree

import (
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vbash-dev/vbash/internal/budget"
)

const (
	// maxFrames bounds the recursion of mvdan's parser, which has no cap of its own.
	maxFrames = 4000
	// treeCost is the most memory that a byte of a script takes once parsed.
	treeCost = 128
)

// parseText returns the tree that mvdan's own parser makes of text, or nil if it refuses it.
func parseText(m *budget.Meter, text string) *syntax.File {
	text = mask(text)
	input := &guard{m: m, Reader: strings.NewReader(text), most: maxFrames}
	for input.deeperThan(input.most - maxFrames/2) {
		input.most += maxFrames / 2
	}
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(input, "")
	if err != nil {
		return nil
	}
	checkDepth(m, file)
	syntax.Walk(file, func(node syntax.Node) bool { return mendSubscript(node, text) })
	return file
}

// guard checks the stack and the budget whenever the parser wants more text, which
// it takes a kilobyte at a time.
type guard struct {
	*strings.Reader
	m    *budget.Meter
	most int
}

func (g *guard) deeperThan(frames int) bool {
	var pc [1]uintptr
	return runtime.Callers(frames, pc[:]) > 0
}

func (g *guard) Read(p []byte) (int, error) {
	if g.deeperThan(g.most) {
		g.m.Exceed(budget.Nesting, maxFrames)
	}
	g.m.Check()
	g.m.Alloc(treeCost * min(len(p), g.Len()))
	return g.Reader.Read(p)
}

// mendSubscript makes a subscript one word. The parser takes the key of ${m[a-b]} for
// arithmetic, which the printer would turn into another key, "a - b".
func mendSubscript(node syntax.Node, text string) bool {
	var index *syntax.ArithmExpr
	switch n := node.(type) {
	case *syntax.ParamExp:
		index = &n.Index
	case *syntax.Assign:
		index = &n.Index
	case *syntax.ArrayElem:
		index = &n.Index
	}
	if index == nil || *index == nil {
		return true
	}
	word, at := new(syntax.Word), (*index).Pos()
	textUpTo := func(end syntax.Pos) {
		if at.Offset() < end.Offset() {
			word.Parts = append(word.Parts, &syntax.Lit{ValuePos: at, ValueEnd: end, Value: text[at.Offset():end.Offset()]})
		}
	}
	syntax.Walk(*index, func(node syntax.Node) bool {
		w, ok := node.(*syntax.Word)
		if ok {
			textUpTo(w.Pos())
			word.Parts, at = append(word.Parts, w.Parts...), w.End()
		}
		return !ok
	})
	textUpTo((*index).End())
	*index = word
	return true
}
