package regex

import (
	"slices"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/chars"
)

// Many patterns only spell out a word, or a choice of a few, in one case or in either.
// Searching for the words is then all that a match takes.

// spellings returns the words of such a pattern, and nil for any other.
func (n *node) spellings() (words []needle) {
	if word, ok := n.spelling(); ok {
		return []needle{word}
	}
	if n.op != nAlternate || len(n.subs) > maxClues {
		return nil
	}
	for _, sub := range n.subs {
		word, ok := sub.spelling()
		if !ok || len(word.text) < 3 {
			return nil
		}
		words = append(words, word)
	}
	return words
}

func (n *node) spelling() (word needle, ok bool) {
	if n.op == nLiteral {
		return newNeedle(string(n.text), false), len(n.text) > 0
	}
	if n.op != nConcat || slices.ContainsFunc(n.subs, func(sub *node) bool { return !sub.isCaseless() }) {
		return needle{}, false
	}
	l := n.literals(true)
	return newNeedle(l.prefix, true), l.exact && len(l.prefix) >= 3
}

// isCaseless reports whether n is a letter in either case, or text that has no case.
func (n *node) isCaseless() bool {
	return n.op == nSet && n.set.lowerLetter() != "" || n.op == nLiteral && !slices.ContainsFunc(n.text, chars.IsLetter)
}

func (re *Regexp) matchSpelled(m *budget.Meter, b []byte) bool {
	words := re.leads[0]
	for i := range words {
		if words[i].index(m, b) >= 0 {
			return true
		}
	}
	return false
}

// findSpelled is Find for a spelled pattern. Of two words that start together, POSIX takes
// the longer, and the other dialects the first.
func (re *Regexp) findSpelled(m *budget.Meter, b []byte, from int) (start, end int, ok bool) {
	m.Poll()
	words := re.leads[0]
	for i := range words {
		size, stop := len(words[i].text), len(b)
		if ok {
			stop = min(stop, start+size)
		}
		at := from + words[i].index(m, b[from:stop])
		if at >= from && (!ok || at < start || at+size > end && re.syntax.posix()) {
			start, end, ok = at, at+size, true
		}
	}
	return start, end, ok
}
