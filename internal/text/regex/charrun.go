package regex

import (
	"bytes"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/budget"
)

// charRun is a pattern that is one set of characters, or a greedy repeat of one.
// On ASCII text it needs no engine.
type charRun struct {
	takes    [256]bool
	passes   [256]bool // the ASCII bytes that it does not take
	literal  []byte    // the only byte that it takes, if it is written as one
	min, max int
}

func newCharRun(n *node) *charRun {
	least, most := 1, 1
	if n.op == nRepeat && !n.lazy && n.min <= 1 && n.max != 0 {
		least, most = n.min, n.max
		if most == unbounded {
			most = window
		}
		n = n.subs[0]
	}
	s := singleSet(n)
	if s == nil {
		return nil
	}
	r := &charRun{min: least, max: most}
	if n.op == nLiteral {
		r.literal = n.text
	}
	for c := range byte(utf8.RuneSelf) {
		r.takes[c] = s.low.has(c)
		r.passes[c] = !r.takes[c]
	}
	return r
}

// find gives up, and is not sure, at a byte beyond ASCII or after a long way.
func (r *charRun) find(m *budget.Meter, b []byte, start int) (_, end int, found, sure bool) {
	m.Check()
	near := b[:min(len(b), start+window)]
	if r.min > 0 {
		start += r.skip(near[start:])
	}
	end = start
	for _, c := range near[start:min(len(near), start+r.max)] {
		if !r.takes[c] {
			break
		}
		end++
	}
	sure = end == len(b) || end < len(near) && (end-start == r.max || b[end] < utf8.RuneSelf)
	return start, end, end-start >= r.min, sure
}

// skip returns how many bytes at the start of b surely start no match.
func (r *charRun) skip(b []byte) int {
	if r.literal != nil {
		if i := bytes.IndexByte(b, r.literal[0]); i >= 0 {
			return i
		}
		return len(b)
	}
	for i, c := range b {
		if !r.passes[c] {
			return i
		}
	}
	return len(b)
}
