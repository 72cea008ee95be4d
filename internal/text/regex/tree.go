package regex

import "slices"

type nodeOp uint8

const (
	nEmpty     nodeOp = iota
	nLiteral          // text
	nSet              // one character of set
	nAssert           // assert
	nConcat           // subs
	nAlternate        // subs, in order of preference
	nRepeat           // subs[0], min to max times
	nGroup            // subs[0], captured as group
	nKeep             // \K
	nBackref          // group
	nAtomic           // subs[0], never backtracked into
	nAhead            // subs[0] follows, or with negate does not
	nBehind           // subs[0] precedes, or with negate does not
	nIf               // subs[1] if subs[0] holds, else subs[2]
	nGroupSet         // holds if group has matched
	nCall             // group's pattern, as a subroutine
	nFail             // (*FAIL)
	nSkip             // (*SKIP)
)

const unbounded = -1

// node is a part of a parsed pattern.
type node struct {
	op       nodeOp
	assert   assertion
	lazy     bool
	negate   bool
	fold     bool
	nullable bool // it can match without taking a character
	min, max int
	group    int
	size     int // instructions, with repeats written out
	height   int
	text     []byte
	set      *set
	subs     []*node
}

// assertion is a test of the characters on both sides of a position.
type assertion uint8

const (
	textStart assertion = iota
	textEnd
	lineStart
	lineEnd
	wordEdge
	notWordEdge
	wordStart
	wordEnd
	noWordBefore
	noWordAfter
	finalEnd       // the end, or before a newline that ends the text
	innerLineStart // lineStart, but not after a newline that ends the text
	searchStart    // \G
)

// side is the kind of character on one side of a position.
type side uint8

const (
	sideEdge side = iota
	sideNewline
	sideWord
	sideOther
)

// holds tests an assertion. For the last three it says only that they may hold,
// which for the first two of them is exact unless the text ends in a newline.
func (a assertion) holds(before, after side) bool {
	switch a {
	case textStart:
		return before == sideEdge
	case textEnd, finalEnd:
		return after == sideEdge
	case lineStart, innerLineStart:
		return before <= sideNewline
	case lineEnd:
		return after <= sideNewline
	case wordEdge:
		return (before == sideWord) != (after == sideWord)
	case notWordEdge:
		return (before == sideWord) == (after == sideWord)
	case wordStart:
		return before != sideWord && after == sideWord
	case wordEnd:
		return before == sideWord && after != sideWord
	case noWordBefore:
		return before != sideWord
	case noWordAfter:
		return after != sideWord
	}
	return true
}

// traits are the facts about a whole pattern that choose its engine.
type traits struct {
	nodes      int
	loose      bool // a DFA accepts more than the pattern does
	ordered    bool // a DFA says whether it matches, but not where
	stateful   bool // what follows a position depends on the way to it
	keeps      bool // it has \K
	calls      bool // it has subroutine calls
	lastLine   bool // it treats a newline at the end of the text specially
	words      bool // it looks at word characters
	asciiWords bool
	wideSets   bool // it has a POSIX class, range or negated list
	lines      bool // it looks at newlines
	anchored   bool // it matches only at the start of the text
	endsText   bool // it matches only at the end, and is best matched backwards
}

// width returns the least and most characters that n matches.
func (n *node) width() (least, most int) {
	switch n.op {
	case nLiteral:
		return n.min, n.min
	case nSet:
		return 1, 1
	case nBackref, nCall:
		return 0, unbounded
	case nGroup, nAtomic:
		return n.subs[0].width()
	case nRepeat:
		least, most = n.subs[0].width()
		if most != 0 && (most == unbounded || n.max == unbounded) {
			return least * n.min, unbounded
		}
		return least * n.min, most * n.max
	case nConcat:
		for _, sub := range n.subs {
			l, m := sub.width()
			least += l
			if m == unbounded || most == unbounded {
				most = unbounded
			} else {
				most += m
			}
		}
	case nAlternate, nIf:
		for i, sub := range n.branches() {
			l, m := sub.width()
			if i == 0 || l < least {
				least = l
			}
			if most != unbounded && (m == unbounded || m > most) {
				most = m
			}
		}
	}
	return least, most
}

func (n *node) branches() []*node {
	if n.op == nIf {
		return n.subs[1:]
	}
	return n.subs
}

// anchoredAtStart reports whether every match of n starts the text.
func (n *node) anchoredAtStart() bool {
	switch n.op {
	case nAssert:
		return n.assert == textStart
	case nConcat, nGroup, nAtomic:
		return n.subs[0].anchoredAtStart()
	case nAlternate:
		for _, sub := range n.subs {
			if !sub.anchoredAtStart() {
				return false
			}
		}
		return true
	}
	return false
}

// anchoredAtEnd reports whether every match of n ends the text.
func (n *node) anchoredAtEnd() bool {
	for n.op == nConcat || n.op == nGroup {
		n = n.subs[len(n.subs)-1]
	}
	return n.op == nAssert && (n.assert == textEnd || n.assert == finalEnd)
}

func (n *node) canTake(c byte) bool {
	switch n.op {
	case nLiteral:
		return slices.Contains(n.text, c)
	case nSet:
		return n.set.low.has(c)
	case nAssert:
		return n.assert == textStart || n.assert == textEnd
	}
	return slices.ContainsFunc(n.subs, func(sub *node) bool { return sub.canTake(c) })
}

// firstBytes adds the bytes that a non-empty match of n can start with.
func (n *node) firstBytes(into *bitmap, utf8 bool) {
	switch n.op {
	case nLiteral:
		into.add(n.text[0])
	case nSet:
		into.union(n.set.low)
		if utf8 {
			into[2], into[3] = allBits, allBits
		}
	case nBackref, nCall, nSkip:
		*into = bitmap{allBits, allBits, allBits, allBits}
	case nAhead, nBehind:
	default:
		for _, sub := range n.subs {
			sub.firstBytes(into, utf8)
			if n.op == nConcat && !sub.nullable {
				return
			}
		}
	}
}
