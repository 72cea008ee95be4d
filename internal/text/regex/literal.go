package regex

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/chars"
)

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
	l := root.literals(false)
	re.required, re.leads = newNeedle(l.required, false), root.leads()
	re.behind = newNeedle(root.behind(), false)
	if !re.loose {
		re.run = newCharRun(root)
	}
	if !re.stateful || re.syntax.posix() { // (*SKIP) makes each failed start matter
		re.prefix = newNeedle(l.prefix, false)
	}
	if words := root.spellings(); words != nil && !re.loose && re.flags&Longest == 0 {
		re.leads, re.spelled = [][]needle{words}, true
	}
}

// maxClues is how many searches for a string are still faster than a DFA.
const maxClues = 4

// leads returns n's clues, and then other strings to try if those prove common.
func (n *node) leads() [][]needle {
	const most = 3
	best := n.clues()
	if best == nil {
		return nil
	}
	all := [][]needle{best}
	for i := len(n.subs) - 1; n.op == nConcat && i >= 0 && len(all) < most; i-- {
		if sub := n.subs[i]; sub.op == nLiteral && len(sub.text) >= 3 && string(sub.text) != best[0].text {
			all = append(all, []needle{newNeedle(string(sub.text), false)})
		}
	}
	return all
}

// clues returns a few strings of which every match has one, or nil.
func (n *node) clues() []needle {
	var best []needle
	if text := n.literals(false).required; text != "" {
		best = []needle{newNeedle(text, false)}
	}
	// A search that ignores case is slower, so its string must be worth it.
	if text := n.literals(true).required; len(text) >= max(3, 2*weakest(best)) {
		best = []needle{newNeedle(text, true)}
	}
	parts := []*node{n}
	if n.op == nConcat {
		parts = n.subs
	}
	for _, part := range parts {
		if either := part.branchClues(); weakest(best) < 3 && weakest(either) >= 3 {
			best = either
		}
	}
	return best
}

// branchClues returns a string from each branch, if n is a few alternatives.
func (n *node) branchClues() (all []needle) {
	for n.op == nGroup {
		n = n.subs[0]
	}
	if n.op != nAlternate || len(n.subs) > maxClues {
		return nil
	}
	for _, sub := range n.subs {
		if text := sub.literals(false).required; len(text) >= 3 {
			all = append(all, newNeedle(text, false))
		} else {
			all = append(all, newNeedle(sub.literals(true).required, true))
		}
	}
	return all
}

// weakest returns the length of the shortest clue.
func weakest(clues []needle) int {
	if len(clues) == 0 {
		return 0
	}
	return len(slices.MinFunc(clues, func(a, b needle) int { return len(a.text) - len(b.text) }).text)
}

// behind returns a string that a lookbehind wants just before every match.
func (n *node) behind() string {
	if n.op == nConcat {
		n = n.subs[0]
	}
	if n.op != nBehind || n.negate {
		return ""
	}
	return n.subs[0].literals(false).suffix
}

// lowerLetter returns the letter of a set that has just its two cases, or "".
func (s *set) lowerLetter() string {
	lower := s.low[1] >> 32
	if s.low != (bitmap{1: lower<<32 | lower}) || bits.OnesCount64(lower) != 1 || len(s.ranges)+len(s.tests) > 0 || s.fold || s.negate {
		return ""
	}
	if c := byte(96 + bits.TrailingZeros64(lower)); chars.IsLetter(c) {
		return string(rune(c))
	}
	return ""
}

func lowerASCII(text []byte) string {
	var lower strings.Builder
	for _, c := range text {
		if chars.IsLetter(c) {
			c |= caseBit
		}
		lower.WriteByte(c)
	}
	return lower.String()
}

// literals with fold gives the strings in lower case, to be matched in either.
func (n *node) literals(fold bool) literals {
	switch n.op {
	case nLiteral:
		s := string(n.text)
		if fold {
			s = lowerASCII(n.text)
		}
		return literals{s, s, s, true}
	case nSet:
		if fold {
			s := n.set.lowerLetter()
			return literals{s, s, s, s != ""}
		}
	case nEmpty, nAssert, nKeep:
		return literals{exact: true}
	case nAhead, nBehind:
		if n.negate {
			return literals{exact: true}
		}
		return literals{required: n.subs[0].literals(fold).required, exact: true}
	case nGroup, nAtomic:
		return n.subs[0].literals(fold)
	case nRepeat:
		if n.min > 0 {
			l := n.subs[0].literals(fold)
			l.exact = l.exact && n.max == 1
			return l
		}
	case nConcat:
		l := literals{exact: true}
		for _, sub := range n.subs {
			l = l.then(sub.literals(fold))
		}
		return l
	case nAlternate:
		l := n.subs[0].literals(fold)
		for _, sub := range n.subs[1:] {
			l = l.or(sub.literals(fold))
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
