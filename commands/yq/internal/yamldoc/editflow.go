package yamldoc

import (
	"strings"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// inPlace writes v for the content of n, without leaving flow style.
func (ed *editor) inPlace(n *node, v ordjson.Value, inFlow bool) {
	switch {
	case ed.unchanged(n, v):
		ed.copy(n.start, n.end)
	case reusable(n, v):
		ed.flowEntries(n, v)
	default:
		ed.inline(v, n.form, inFlow)
	}
}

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

func (ed *editor) flowEntries(n *node, v ordjson.Value) {
	ed.descend()
	gaps := ordjson.Grow(ed.m, []gap(nil), len(n.entries))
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
	steps := ed.plan(n, v)
	for i, s := range steps {
		g := chooseGap(gaps, s.old, i, newLine)
		space(g.before)
		if ed.flowEntry(n, s); i < len(steps)-1 || comma {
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

func (ed *editor) flowEntry(n *node, s step) {
	v := s.member.Value
	if s.old < 0 && n.form == flowSequence {
		ed.inline(v, n.entries[len(n.entries)-1].value.form, true)
		return
	} else if s.old < 0 {
		ed.flowMember(s.member)
		return
	}
	switch e, old := &n.entries[s.old], &n.entries[s.old].value; {
	case ed.unchanged(old, v), old.start < old.end && old.tag == "", reusable(old, v):
		ed.copy(e.start, old.start)
		ed.inPlace(old, v, true)
	default:
		if n.form == flowMapping {
			ed.key(e.key, true)
			ed.text(": ")
		}
		if prefix := ed.prefix(old, v); prefix != "" {
			ed.text(prefix[1:] + " ")
		}
		ed.inline(v, old.form, true)
	}
}
