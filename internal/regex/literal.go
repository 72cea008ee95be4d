package regex

import (
	"bytes"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
)

// needle is a string to search for.
type needle struct {
	text string
	rare int // the offset of the byte that text is least likely to have
}

// commonBytes lists bytes from the most to the least frequent in logs, code and prose.
const commonBytes = " et0ao1ins\"r2lc.d,-/:hum3p_54f96=87g()b'wyvk\tETSAIRCNOx;{}DPL<>M*F#jBGUH[]zqWV&\\+$@!|?%KYXJZQ"

func newNeedle(text string) needle {
	n, best := needle{text: text}, -1
	for i := range min(len(text), 64) {
		rank := strings.IndexByte(commonBytes, text[i])
		switch {
		case text[i] >= 0xc0:
			rank = 0 // a script's characters share their first byte
		case rank < 0:
			rank = len(commonBytes)
		}
		if rank > best {
			n.rare, best = i, rank
		}
	}
	return n
}

// window is how many bytes an engine passes between looks at the meter.
const window = 256 << 10

// index returns where the needle first is in b, or -1. It hops between copies of
// the rare byte, unless that proves common.
func (n *needle) index(m *budget.Meter, b []byte) int {
	last, misses := len(b)-len(n.text), 0
	for pos := 0; pos <= last; {
		end := min(last+1, pos+window)
		if misses > 4+pos/48 && len(n.text) <= 64 {
			if i := bytes.Index(b[pos:end-1+len(n.text)], view(n.text)); i >= 0 {
				return pos + i
			}
		} else if i := bytes.IndexByte(b[pos+n.rare:end+n.rare], n.text[n.rare]); i >= 0 {
			if pos += i; string(b[pos:pos+len(n.text)]) == n.text {
				return pos
			}
			end = pos + 1
			misses++
		}
		if pos = end; pos <= last {
			m.Check()
		}
	}
	return -1
}

// literals is what is known of the strings that a node matches.
type literals struct {
	prefix, suffix string
	required       string // somewhere in the text, perhaps outside the match
	exact          bool   // prefix and suffix are the one string that it matches
}

// maxLiteral bounds the work of joining literals. Longer ones are no better to search for.
const maxLiteral = 256

func (re *Regexp) findLiterals() {
	root := re.tree
	for root.op == nGroup {
		root = root.subs[0]
	}
	l := root.literals()
	re.required = newNeedle(l.required)
	if !re.stateful || re.syntax.posix() { // (*SKIP) makes each failed start matter
		re.prefix = newNeedle(l.prefix)
	}
	re.plain = root.op == nLiteral && !re.loose
}

func (n *node) literals() literals {
	switch n.op {
	case nLiteral:
		s := string(n.text)
		return literals{s, s, s, true}
	case nEmpty, nAssert, nKeep:
		return literals{exact: true}
	case nAhead, nBehind:
		if n.negate {
			return literals{exact: true}
		}
		return literals{required: n.subs[0].literals().required, exact: true}
	case nGroup, nAtomic:
		return n.subs[0].literals()
	case nRepeat:
		if n.min > 0 {
			l := n.subs[0].literals()
			l.exact = l.exact && n.max == 1
			return l
		}
	case nConcat:
		l := literals{exact: true}
		for _, sub := range n.subs {
			l = l.then(sub.literals())
		}
		return l
	case nAlternate:
		l := n.subs[0].literals()
		for _, sub := range n.subs[1:] {
			l = l.or(sub.literals())
		}
		return l
	}
	return literals{}
}

func (a literals) then(b literals) literals {
	joint := ""
	if len(a.suffix)+len(b.prefix) <= maxLiteral {
		joint = a.suffix + b.prefix
	} else {
		a.exact, b.exact = false, false
	}
	l := literals{a.prefix, b.suffix, longest(a.required, longest(joint, b.required)), a.exact && b.exact}
	if a.exact {
		l.prefix = joint
	}
	if b.exact {
		l.suffix = joint
	}
	return l
}

func (a literals) or(b literals) literals {
	head, tail := 0, 0
	for head < min(len(a.prefix), len(b.prefix)) && a.prefix[head] == b.prefix[head] {
		head++
	}
	for tail < min(len(a.suffix), len(b.suffix)) && a.suffix[len(a.suffix)-1-tail] == b.suffix[len(b.suffix)-1-tail] {
		tail++
	}
	l := literals{prefix: a.prefix[:head], suffix: a.suffix[len(a.suffix)-tail:]}
	l.required = longest(l.prefix, l.suffix)
	return l
}

func longest(a, b string) string {
	if len(b) > len(a) {
		return b
	}
	return a
}
