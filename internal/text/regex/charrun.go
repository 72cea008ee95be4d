package regex

import (
	"bytes"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/chars"
	"github.com/vbash-dev/vbash/internal/text/view"
)

// charRun is a pattern that is one set of characters, or a greedy repeat of one.
// On ASCII text it needs no engine.
type charRun struct {
	takes    [256]bool
	passes   [256]bool // the bytes that are surely no part of a character that it takes
	literal  []byte    // the only byte that it takes, if it is written as one
	min, max int
	narrow   bool // it takes nothing beyond ASCII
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
	r.narrow = s.low[2]|s.low[3] == 0 && len(s.ranges)+len(s.tests) == 0 && !s.fold && !s.negate
	if n.op == nLiteral {
		r.literal = n.text
	}
	for c := range byte(utf8.RuneSelf) {
		r.takes[c] = s.low.has(c)
		r.passes[c] = !r.takes[c]
		r.passes[c+utf8.RuneSelf] = r.narrow
	}
	return r
}

// find gives up, and is not sure, at a byte beyond ASCII or after a long way.
func (r *charRun) find(m *budget.Meter, b []byte, start int) (_, end int, found, sure bool) {
	m.Poll()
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
	sure = end == len(b) || end < len(near) && (end-start == r.max || b[end] < utf8.RuneSelf || r.narrow && r.min > 0)
	return start, end, end-start >= r.min, sure
}

// SwapsChars reports whether SwapChars can put with in the place of each match in b. It can
// if the pattern is one character of a set or a run of them, and with is at most one byte.
func (re *Regexp) SwapsChars(b, with []byte) bool {
	r := re.run
	return r != nil && r.min == 1 && (r.max == 1 || r.max == window) && len(with) <= 1 && len(b) < window &&
		(r.narrow || chars.IsASCII(view.String(b)))
}

// SwapChars appends b to dst with each match replaced, and returns how many there were. If there
// were none it appends nothing. It is several times as fast as a loop over Find, since no branch
// depends on the text.
func (re *Regexp) SwapChars(dst, b, with []byte) (_ []byte, matches int) {
	r := re.run
	first := r.skip(b)
	if first == len(b) {
		return dst, 0
	}
	start := len(dst)
	dst = append(dst, b...)
	var replacement byte
	if len(with) > 0 {
		replacement = with[0]
	}
	text, end := dst[start:], first
	joins, inRun := count(r.max > 1), 0
	for _, c := range text[first:] {
		taken := count(r.takes[c])
		opens := taken &^ inRun
		text[end] = c ^ (c^replacement)&byte(-taken)
		end += 1 - taken + opens&len(with)
		matches += opens
		inRun = taken & joins
	}
	return dst[:start+end], matches
}

// count returns 1 for true, which compiles to no branch.
func count(b bool) int {
	if b {
		return 1
	}
	return 0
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
