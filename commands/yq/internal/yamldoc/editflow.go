package yamldoc

import (
	"cmp"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
)

// gap is what lies around an entry of a flow collection.
type gap struct {
	before  string // white space, and comments on lines of their own
	comment string // after it and its comma, on its line
}

// skipComma returns what follows at on its line, if that is a comment, and where the next gap starts.
func (ed *editor) skipComma(at, limit int) (comment string, comma bool, next int) {
	for end := at; end < limit; end++ {
		if c := ed.src[end]; c == '#' {
			end = lineEnd(ed.src, end) - 1
		} else if c == ',' {
			at, comma = end+1, true
			break
		} else if !isSpace(c) {
			break
		}
	}
	if rest := strings.TrimLeft(ed.src[at:limit], " \t"); strings.HasPrefix(rest, "#") {
		next = lineEnd(ed.src, at) - 1
		return ed.src[at:next], comma, next
	}
	return "", comma, at
}

func (ed *editor) flowEntries(n *span, v *Node) {
	ed.descend()
	gaps := budget.Grow(ed.m, []gap(nil), len(n.entries), 32)
	comment, comma, at := ed.skipComma(n.start+1, n.entries[0].start)
	ed.copy(n.start, at)
	inComment := comment != ""
	for i := range n.entries {
		ed.m.Check()
		before := ed.src[at:n.entries[i].start]
		comment, comma, at = ed.skipComma(n.entries[i].value.end, n.end-1)
		gaps = append(gaps, gap{before, comment})
	}
	newLine := "\n" + strings.Repeat(" ", ed.column(n.entries[0].start))
	space := func(s string) {
		if inComment && !strings.Contains(s, "\n") {
			s = newLine
		}
		ed.text(s)
	}
	from := ed.plan(n, v).from
	for i, old := range from {
		g := chooseGap(gaps, old, i, newLine)
		space(g.before)
		key, value := entryAt(v, i)
		if old < 0 {
			ed.flowEntry(key, value, ed.column(n.entries[0].start))
		} else {
			ed.keptFlowEntry(&n.entries[old], key, value)
		}
		if i < len(from)-1 || comma {
			ed.text(",")
		}
		ed.text(g.comment)
		inComment = g.comment != ""
	}
	space(ed.src[at : n.end-1])
	ed.copy(n.end-1, n.end)
	ed.depth--
}

// chooseGap returns the gap for the entry that is now at i.
func chooseGap(gaps []gap, old, i int, newLine string) (g gap) {
	if old >= 0 {
		g = gaps[old]
	}
	switch {
	case strings.Contains(g.before, "\n"), old >= 0 && (old == 0) == (i == 0):
	case strings.Contains(gaps[0].before, "\n"):
		g.before = newLine
	case i == 0:
		g.before = gaps[0].before
	default:
		g.before = " "
	}
	return g
}

func (ed *editor) keptFlowEntry(e *entry, key, value *Node) {
	old := &e.value
	ed.failed = ed.failed || lineComment(e.key, old.value) != lineComment(key, value) ||
		cmp.Or(e.key, old.value).Notes().Head != cmp.Or(key, value).Notes().Head
	sameKey := key == nil || ed.sameContent(e.key, key)
	switch {
	case sameKey && ed.sameContent(old.value, value):
		ed.copy(e.start, old.end)
	case sameKey && reusable(old, value):
		ed.copy(e.start, old.start)
		ed.flowEntries(old, value)
	case sameKey && old.start < old.end && old.properties == properties{}:
		ed.copy(e.start, old.start)
		ed.inline(value, ed.column(e.start), true)
	default:
		ed.flowEntry(key, value, ed.column(e.start))
	}
}
