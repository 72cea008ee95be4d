// Package syntaxtree parses a whole script into mvdan.cc/sh's syntax tree, for hosts
// that inspect or rewrite it, and prints it again. The shell itself uses package parse.
package syntaxtree

import (
	"fmt"
	"runtime"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vbash-dev/vbash/internal/budget"
)

const (
	// maxFrames bounds the parser's recursion, which has no cap of its own.
	maxFrames = 4000
	// maxDepth bounds the tree, so that a host may walk it. A flat chain of
	// operators costs the parser no stack, but is as deep as it is long.
	maxDepth = 10_000
	// treeCost is the most memory that a byte of a script takes once parsed.
	treeCost = 128
)

// Tree is a parsed script.
type Tree struct {
	File *syntax.File
	text string // what positions refer to
}

// Parse parses a script. Like m's methods, it aborts at a limit.
func Parse(m *budget.Meter, script string) (Tree, error) {
	if most := m.Budget().Limits.Script; int64(len(script)) > most {
		m.Exceed(budget.Script, most)
	}
	t := Tree{text: mask(script)}
	guard := &guard{m: m, Reader: strings.NewReader(t.text), most: maxFrames}
	for guard.deeperThan(guard.most - maxFrames/2) {
		guard.most += maxFrames / 2
	}
	var err error
	if t.File, err = syntax.NewParser(syntax.KeepComments(true)).Parse(guard, ""); err != nil {
		return Tree{}, err
	}
	depth := 0
	syntax.Walk(t.File, func(node syntax.Node) bool {
		if node == nil {
			depth--
			return true
		}
		depth++
		m.Nest(depth, maxDepth)
		m.Check()
		return true
	})
	syntax.Walk(t.File, t.mendSubscript)
	return t, nil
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
func (t Tree) mendSubscript(node syntax.Node) bool {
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
			word.Parts = append(word.Parts, &syntax.Lit{ValuePos: at, ValueEnd: end, Value: t.text[at.Offset():end.Offset()]})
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

// Source returns a node as it was written.
func (t Tree) Source(node syntax.Node) string {
	end := min(int(node.End().Offset()), len(t.text))
	return Unmask(t.text[min(int(node.Pos().Offset()), end):end])
}

// Print returns the script that the tree now stands for.
func (t Tree) Print() (string, error) {
	var out strings.Builder
	err := syntax.NewPrinter().Print(&out, t.File)
	return Unmask(out.String()), err
}

// Rewrite calls change, and returns the script that the tree then stands for. If that
// is as before, it is the original text, whose line numbers printing could shift.
func (t Tree) Rewrite(change func() error) (script string, err error) {
	defer func() {
		if r := recover(); r != nil { // the printer's too, given a malformed tree
			err = fmt.Errorf("the rewrite panicked: %v", r)
		}
	}()
	before, err := t.Print()
	if err == nil {
		err = change()
	}
	if err != nil {
		return "", err
	}
	if script, err = t.Print(); script == before {
		script = Unmask(t.text)
	}
	return script, err
}

// maskBase starts the private-use runes that stand for bytes which the parser
// would drop or refuse: CR, and what is not UTF-8.
const maskBase = 0x10FE00

// maskPrefix starts the encoding of each of those runes.
const maskPrefix = "\xf4\x8f"

func isMask(r rune) bool { return r&^0xff == maskBase }

func mask(text string) string {
	if utf8.ValidString(text) && !strings.Contains(text, "\r") && !strings.Contains(text, maskPrefix) {
		return text
	}
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r == '\r' || isMask(r) || r == utf8.RuneError && size == 1 {
			r, size = maskBase+rune(text[0]), 1
		}
		out.WriteRune(r)
		text = text[size:]
	}
	return out.String()
}

// Unmask returns the bytes that a literal of the tree stands for.
func Unmask(text string) string {
	if !strings.Contains(text, maskPrefix) {
		return text
	}
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if isMask(r) {
			out.WriteByte(byte(r))
		} else {
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}
