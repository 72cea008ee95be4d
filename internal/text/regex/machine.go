package regex

import (
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/budget"
)

// machine holds the engines' working memory for one pattern and one goroutine.
// A machine that an abort interrupts is never released, and so never used again.
type machine struct {
	re    *Regexp
	m     *budget.Meter
	utf8  bool
	dfas  [searchKinds]*dfa
	back  backtracker
	span  [2]int
	hits  [lanes][]int
	lower []byte
	// goodLead is the latest of the pattern's leads that proved rare enough to follow.
	goodLead int
	// tookRest says that the last match ran from the first possible start to the end of its text.
	tookRest bool
}

func (re *Regexp) machine(m *budget.Meter) *machine {
	x, _ := re.machines.Get().(*machine)
	if x == nil {
		m.Budget().Cache(1024 + 48*re.tree.size)
		x = &machine{re: re, utf8: re.flags&Bytes == 0}
		x.back.machine = x
	}
	x.m = m
	return x
}

func (x *machine) release() {
	x.m = nil
	x.re.machines.Put(x)
}

// blind reports whether b ends in a newline that a DFA would misjudge.
func (x *machine) blind(b []byte) bool {
	return x.re.lastLine && len(b) > 0 && b[len(b)-1] == '\n'
}

// match reports whether b has a match, given that none starts before first.
func (x *machine) match(b []byte, first int) bool {
	switch {
	case x.re.dictionary != nil:
		return x.findWord(b, 0) != nil
	case x.re.behind.text != "": // a DFA cannot see it, and would agree to anything
		return x.back.search(b, 0, 0, false) != nil
	case x.re.endsText && !x.blind(b):
		return x.dfa(reverse).scanBack(b, 0, len(b)) >= 0
	}
	if !x.blind(b) {
		if x.dfa(earliest).scan(b, first, floating) < 0 {
			return false
		}
		if !x.re.loose {
			return true
		}
	}
	return x.back.search(b, 0, 0, false) != nil
}

// shortText is a length at which the backtracker's worst case is harmless.
const shortText = 512

// find returns the span of the first match, and if asked its groups, or nil. The
// search began at from, and no match starts before first.
func (x *machine) find(b []byte, from, first int, groups bool) []int {
	re := x.re
	if re.dictionary != nil {
		return x.findWord(b, first)
	}
	if blind := x.blind(b); blind || re.loose || re.ordered {
		if !blind && x.dfa(earliest).scan(b, first, floating) < 0 {
			return nil
		}
		return x.back.search(b, from, first, true)
	}
	groups = groups || re.keeps
	if groups && len(b)-first <= shortText {
		if !re.syntax.posix() && re.prefix.text != "" {
			return x.back.search(b, from, first, true)
		}
		// Patterns that take a line apart mostly match all of it. No match can be
		// earlier or longer than that, so the DFA need not be asked.
		if re.syntax.posix() && x.tookRest {
			if g := x.back.groups(b, first, len(b)); g != nil {
				return g
			}
		}
	}
	start, end := x.locate(b, first)
	x.tookRest = start == first && end == len(b)
	switch {
	case start < 0:
		return nil
	case groups:
		return x.back.groups(b, start, end)
	}
	x.span = [2]int{start, end}
	return x.span[:]
}

// locate returns the span of the first match from first on, or a negative start.
func (x *machine) locate(b []byte, first int) (start, end int) {
	re := x.re
	if re.endsText {
		return x.dfa(reverse).scanBack(b, first, len(b)), len(b)
	}
	if !re.anchored && !re.tree.nullable {
		for stop := min(len(b), first+window); first < stop && !re.opening.has(b[first]); {
			first++
		}
	}
	// A match most often starts at the first place where it can, and then one scan settles it.
	forwards := x.dfa(leftmost)
	end = forwards.scan(b, first, pinned)
	if end >= 0 {
		return first, end
	}
	if !re.anchored {
		end = forwards.scan(b, first, floating)
	}
	if end < 0 {
		return -1, -1
	}
	return x.dfa(reverse).scanBack(b, first, end), end
}

// side classifies a character only as finely as the pattern can tell.
func (x *machine) side(r rune) side {
	re := x.re
	switch {
	case re.lines && r == rune(re.newline()):
		return sideNewline
	case re.words && x.isWord(r):
		return sideWord
	}
	return sideOther
}

func (re *Regexp) newline() byte {
	if re.flags&NulLines != 0 {
		return 0
	}
	return '\n'
}

func (x *machine) isWord(r rune) bool {
	switch {
	case r < utf8.RuneSelf:
		return isASCIIWord(byte(r))
	case !x.utf8 || x.re.asciiWords:
		return false
	case !x.re.syntax.posix():
		return isUnicodeWord(r)
	case r >= stray:
		return isAlnum(r - stray) // glibc reads it as Latin-1
	}
	return isAlnum(r)
}

func (x *machine) sideBefore(b []byte, pos int) side {
	if pos == 0 {
		return sideEdge
	}
	r := rune(b[pos-1])
	if r >= utf8.RuneSelf && x.utf8 && x.re.words {
		r, _ = decodeLast(b[:pos])
	}
	return x.side(r)
}

func (x *machine) sideAfter(b []byte, pos int) side {
	if pos == len(b) {
		return sideEdge
	}
	r := rune(b[pos])
	if r >= utf8.RuneSelf && x.utf8 && x.re.words {
		r, _ = decode(b[pos:])
	}
	return x.side(r)
}
