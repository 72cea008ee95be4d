package yamldoc

import (
	"cmp"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
)

// Layout says how a document is indented.
type Layout struct {
	Indent           int  // spaces a level
	CompactSequences bool // a dash counts as part of the indentation
}

// Append adds n to buf as a document without its preamble, laid out as the real yq does.
func Append(m *budget.Meter, buf []byte, n *Node, layout Layout) []byte {
	w := writer{m: m, buf: buf, step: max(layout.Indent, 2), anew: true}
	w.sequenceStep = w.step
	if layout.CompactSequences {
		w.sequenceStep -= len("- ")
	}
	w.document(n)
	return w.buf
}

type writer struct {
	m            *budget.Meter
	buf          []byte
	step         int
	sequenceStep int  // how far a sequence is indented under its key
	anew         bool // no old text is around, so the habits of the real yq apply
	depth        int
	// Where the last comment below an entry ended, and its column. A blank line sets
	// it apart from a next line in that column.
	footEnd, footColumn int
}

func (w *writer) text(parts ...string) {
	for _, s := range parts {
		w.buf = append(budget.Grow(w.m, w.buf, len(s), 1), s...)
	}
}

func (w *writer) pad(n int) {
	for w.buf = budget.Grow(w.m, w.buf, n, 1); n > 0; n-- {
		w.buf = append(w.buf, ' ')
	}
}

func (w *writer) atLineStart() bool { return len(w.buf) == 0 || w.buf[len(w.buf)-1] == '\n' }

// padTo indents a line, unless it has begun, as after a dash.
func (w *writer) padTo(column int) {
	if w.footEnd > 0 && w.footEnd == len(w.buf) && w.footColumn == column {
		w.text("\n")
	}
	if w.atLineStart() {
		w.pad(column)
	}
}

func (w *writer) descend() {
	w.depth++
	w.m.Check()
	w.m.Nest(w.depth, MaxDepth)
}

// isBlock reports whether n is written as entries on lines of their own.
func isBlock(n *Node) bool { return len(n.Content) > 0 && n.Style != Flow }

func (w *writer) comments(text string, column int) {
	for line := range strings.Lines(text) {
		w.m.Check()
		if line != "\n" {
			w.padTo(column)
		}
		w.text(strings.TrimSuffix(line, "\n"), "\n")
	}
}

func (w *writer) foot(text string, column int) {
	if text != "" {
		w.comments(text, column)
		w.footEnd, w.footColumn = len(w.buf), column
	}
}

func (w *writer) document(n *Node) {
	w.comments(n.Notes().Head, 0)
	w.content(n)
	w.foot(n.Notes().Foot, 0)
}

// content writes a root without the comments above and below it.
func (w *writer) content(n *Node) {
	prefix := w.properties(n)
	switch {
	case isBlock(n):
		if prefix != "" {
			w.text(prefix, "\n")
		}
		w.block(n, 0)
	case n.IsScalar() && w.styleOf(n, false) >= Literal && n.Value[0] > ' ':
		w.text(spaced(prefix, " "))
		w.blockText(n, slot{keyed: true, comment: spaced(" ", n.Notes().Line)})
	default:
		w.inline(n, 0, false)
		w.text(spaced(" ", n.Notes().Line), "\n")
	}
}

// spaced joins a text and a space, in either order, unless the text is empty.
func spaced(a, b string) string {
	if a == "" || b == "" {
		return ""
	}
	return a + b
}

// block writes the entries of n, each at column.
func (w *writer) block(n *Node, column int) {
	w.descend()
	for i := range entryCount(n) {
		key, value := entryAt(n, i)
		w.entry(key, value, column)
	}
	w.depth--
}

func entryCount(n *Node) int {
	if n.Kind == Mapping {
		return len(n.Content) / 2
	}
	return len(n.Content)
}

// entryAt returns an entry of a collection. That of a sequence has no key.
func entryAt(n *Node, i int) (key, value *Node) {
	if n.Kind == Mapping {
		return n.Content[2*i], n.Content[2*i+1]
	}
	return nil, n.Content[i]
}

// longestKey is how long a key may be without a question mark.
const longestKey = 128

func (w *writer) entry(key, value *Node, column int) {
	s := slot{column: column, keyed: key != nil, comment: spaced(" ", lineComment(key, value))}
	w.comments(cmp.Or(key, value).Notes().Head, column)
	w.padTo(column)
	switch {
	case key == nil:
		w.text("-")
	case len(key.Value) > longestKey || len(key.Content) > 0 || strings.Contains(key.Value, "\n"):
		w.text("?")
		w.fill(key, slot{column: column})
		w.pad(column)
		w.text(":")
		s.keyed = false
	default:
		w.key(key, false)
		w.text(":")
	}
	w.fill(value, s)
	if key != nil && !isBlock(value) {
		w.comments(value.Notes().Head, column)
	}
	w.foot(value.Notes().Foot, column)
	if key != nil {
		w.foot(key.Notes().Foot, column)
	}
}

func lineComment(key, value *Node) string {
	if key == nil {
		return value.Notes().Line
	}
	return cmp.Or(value.Notes().Line, key.Notes().Line)
}

func (w *writer) key(key *Node, inFlow bool) {
	if key.Kind == Merge && key.Notes().Tag == "" && w.anew {
		w.text("!!merge ")
	}
	if key.Kind == Null && key.Value == "" {
		spelled := *key
		spelled.Value = "null"
		key = &spelled
	}
	w.inline(key, 0, inFlow)
	if key.Kind == Alias {
		w.text(" ")
	}
}

// slot is the place after a dash or a key's colon.
type slot struct {
	column  int // of the dash or the key
	keyed   bool
	comment string // for the end of the first line, with the spaces before it
}

// inner returns the column of what a slot holds on further lines.
func (w *writer) inner(s slot, n *Node) int {
	if !s.keyed {
		return s.column + len("- ")
	}
	base := s.column
	if w.anew {
		base -= base % w.step // what is under a key starts at a multiple of the step
	}
	if n.Kind == Sequence && isBlock(n) {
		return max(base+w.sequenceStep, s.column)
	}
	return base + w.step
}

// fill writes n in a slot, to the end of its last line.
func (w *writer) fill(n *Node, s slot) {
	w.m.Check()
	switch prefix := spaced(" ", w.properties(n)); {
	case isBlock(n):
		if s.keyed || prefix != "" || s.comment != "" {
			w.text(prefix, s.comment, "\n")
		} else {
			w.text(" ")
		}
		if s.keyed {
			w.comments(n.Notes().Head, w.inner(s, n))
		}
		w.block(n, w.inner(s, n))
	case n.Kind == Null && n.Value == "" && n.Style == Plain:
		w.text(prefix, s.comment, "\n")
	case n.IsScalar() && w.styleOf(n, false) >= Literal:
		w.text(prefix, " ")
		w.blockText(n, s)
	default:
		w.text(" ")
		w.inline(n, w.inner(s, n), false)
		w.text(s.comment, "\n")
	}
}

// properties returns the anchor and the tag that n is written with.
func (w *writer) properties(n *Node) string {
	tag := n.Notes().Tag
	if tag == "" && n.IsScalar() && n.Kind != String && KindOf(n.Value) != n.Kind {
		tag = coreTags[n.Kind]
	}
	if n.Kind == Alias {
		return ""
	}
	return strings.Trim(spaced("&", n.Notes().Anchor)+" "+tag, " ")
}

// inline writes n without leaving the line, unless comments inside brackets send it on to column.
func (w *writer) inline(n *Node, column int, inFlow bool) {
	w.text(spaced(w.properties(n), " "))
	switch {
	case n.Kind == Alias:
		w.text("*", n.Value)
	case n.IsScalar():
		w.scalar(n, inFlow)
	default:
		w.flow(n, max(column, 1))
	}
}

func (w *writer) flow(n *Node, column int) {
	w.descend()
	brackets := "[]"
	if n.Kind == Mapping {
		brackets = "{}"
	}
	w.text(brackets[:1])
	for i := range entryCount(n) {
		w.m.Check()
		key, value := entryAt(n, i)
		if head := cmp.Or(key, value).Notes().Head; head != "" {
			if !w.atLineStart() {
				w.text("\n")
			}
			w.comments(head, column)
		}
		if i > 0 && !w.atLineStart() {
			w.text(" ")
		}
		w.padTo(column)
		w.flowEntry(key, value, column)
		if comment := lineComment(key, value); comment != "" {
			w.text(", ", comment, "\n")
		} else if i < entryCount(n)-1 {
			w.text(",")
		}
	}
	w.padTo(max(column-w.step, 0))
	w.text(brackets[1:])
	w.depth--
}

func (w *writer) flowEntry(key, value *Node, column int) {
	if key != nil {
		w.key(key, true)
		w.text(": ")
	}
	w.inline(value, column+w.step, true)
}
