package regex

import (
	"slices"
	"unicode/utf8"
)

type opcode uint8

// An instruction goes on to the next one unless it says otherwise.
const (
	opMatch  opcode = iota
	opSet           // take a character of sets[x]
	opSplit         // go to x, and failing that to y
	opJump          // go to x
	opAssert        // assertion x holds
	opFail

	// Only for a DFA.
	opChar // take character x
	opAny  // take anything

	// Only for the backtracker.
	opText     // take texts[x]
	opSpan     // take characters as spans[x] says
	opSave     // register x is the position
	opUnset    // register x is no position
	opClose    // group x runs from register y to here
	opProgress // if register x is the position, go to y, or fail if y is negative
	opBackref  // take group x's text again; y is 1 to ignore case
	opGroupSet // group x has matched
	opMark     // register x is the height of the stack
	opCut      // drop the choices made since opMark x
	opRewind   // go back to the position in register x
	opAt       // register x is the position
	opBack     // go back x characters
	opCall     // match group x's pattern
	opReturn   // if group x was called, go back to the caller
	opSkip     // if what follows fails, start the next attempt here
)

type inst struct {
	op   opcode
	memo int32 // from 1, the row in which the backtracker notes its visits
	x, y int32
}

// span is a greedy repeat of one set, which needs no choice point for each character.
type span struct {
	set      *set
	takes    *[256]bool // set.low, in a faster form
	min, max int
	next     int // the byte that must follow, or -1
}

type programKind uint8

const (
	forward programKind = iota
	backward
	backtracking
	programKinds
)

// program is a pattern as instructions. It is immutable.
type program struct {
	insts []inst
	sets  []*set

	alphabet // for a DFA

	texts     []string
	spans     []span
	entries   []int32 // where each group's pattern starts
	registers int
	memos     int32
	first     bitmap // the bytes that can start a match
}

type compiler struct {
	program
	re       *Regexp
	kind     programKind
	setIndex map[*set]int32
	tables   map[bitmap]*[256]bool
	sealed   int // how many atomic groups and lookarounds are open
}

// program compiles the pattern for an engine when it is first needed.
func (re *Regexp) program(kind programKind) *program {
	slot := &re.programs[kind]
	slot.once.Do(func() {
		c := &compiler{re: re, kind: kind, setIndex: map[*set]int32{}}
		c.registers = 2*len(re.names) + frameRegisters
		c.entries = make([]int32, len(re.names))
		c.emit(re.tree)
		if re.calls && kind == backtracking {
			c.add(opReturn, 0, 0)
		}
		c.add(opMatch, 0, 0)
		if kind == backtracking {
			c.findNextBytes()
			re.tree.firstBytes(&c.first, re.flags&Bytes == 0)
		} else {
			c.findAlphabet(re)
		}
		slot.program = &c.program
	})
	return slot.program
}

func (c *compiler) here() int32 { return int32(len(c.insts)) }

func (c *compiler) add(op opcode, x, y int32) int32 {
	in := inst{op: op, x: x, y: y}
	// Inside a sealed part, a second visit does not mean that the first one failed.
	if (op == opSplit || op == opSpan) && c.sealed == 0 && !c.re.stateful {
		c.memos++
		in.memo = c.memos
	}
	c.insts = append(c.insts, in)
	return c.here() - 1
}

// split adds a choice between what comes next and a place that land gives later.
func (c *compiler) split() int32 { return c.add(opSplit, c.here()+1, 0) }

// land makes a split's other way lead here. A lazy split tries that way first.
func (c *compiler) land(split int32, lazy bool) {
	in := &c.insts[split]
	in.y = c.here()
	if lazy {
		in.x, in.y = in.y, in.x
	}
}

func (c *compiler) register() int32 {
	c.registers++
	return int32(c.registers - 1)
}

func (c *compiler) emit(n *node) {
	switch n.op {
	case nEmpty:
	case nLiteral:
		c.literal(n.text)
	case nSet:
		index, ok := c.setIndex[n.set]
		if !ok {
			index = int32(len(c.sets))
			c.sets, c.setIndex[n.set] = append(c.sets, n.set), index
		}
		c.add(opSet, index, 0)
	case nAssert:
		c.add(opAssert, int32(n.assert), 0)
	case nFail:
		c.add(opFail, 0, 0)
	case nConcat:
		for i := range n.subs {
			if c.kind == backward {
				i = len(n.subs) - 1 - i
			}
			c.emit(n.subs[i])
		}
	case nAlternate:
		c.alternate(n.subs)
	case nRepeat:
		c.repeat(n)
	default:
		if c.kind == backtracking {
			c.exactly(n)
		} else {
			c.loosely(n)
		}
	}
}

func (c *compiler) literal(text []byte) {
	if c.kind == backtracking {
		c.texts = append(c.texts, string(text))
		c.add(opText, int32(len(c.texts)-1), 0)
		return
	}
	start := c.here()
	for len(text) > 0 {
		r, size := rune(text[0]), 1
		if r >= utf8.RuneSelf && c.re.flags&Bytes == 0 {
			r, size = decode(text)
		}
		c.add(opChar, r, 0)
		text = text[size:]
	}
	if c.kind == backward {
		slices.Reverse(c.insts[start:])
	}
}

func (c *compiler) alternate(branches []*node) {
	jumps := make([]int32, len(branches)-1)
	for i := range jumps {
		split := c.split()
		c.emit(branches[i])
		jumps[i] = c.add(opJump, 0, 0)
		c.land(split, false)
	}
	c.emit(branches[len(jumps)])
	for _, jump := range jumps {
		c.insts[jump].x = c.here()
	}
}

func (c *compiler) repeat(n *node) {
	sub := n.subs[0]
	if c.kind == backtracking && !n.lazy {
		if s := singleSet(sub); s != nil {
			c.spans = append(c.spans, span{s, c.byteTable(s), n.min, n.max, -1})
			c.add(opSpan, int32(len(c.spans)-1), 0)
			return
		}
	}
	if n.max == 0 && c.re.calls { // a call can still reach it
		jump := c.add(opJump, 0, 0)
		c.emit(sub)
		c.insts[jump].x = c.here()
	}
	if n.max == unbounded {
		c.loop(sub, n.min, n.lazy)
		return
	}
	for range n.min {
		c.emit(sub)
	}
	splits := make([]int32, n.max-n.min)
	for i := range splits {
		splits[i] = c.split()
		c.emit(sub)
	}
	for _, split := range splits {
		c.land(split, n.lazy)
	}
}

func (c *compiler) byteTable(s *set) *[256]bool {
	if table := c.tables[s.low]; table != nil {
		return table
	}
	table := new([256]bool)
	for b := range s.low.all {
		table[b] = true
	}
	if c.tables == nil {
		c.tables = map[bitmap]*[256]bool{}
	}
	c.tables[s.low] = table
	return table
}

// loop repeats sub at least so many times. An empty turn ends the loop.
func (c *compiler) loop(sub *node, least int, lazy bool) {
	for range least - 1 {
		c.emit(sub)
	}
	var exits []int32
	if least == 0 {
		exits = append(exits, c.split())
	}
	guarded, progress := c.kind == backtracking && sub.nullable, int32(-1)
	// In POSIX only the first turn may be empty: (a*)* leaves "aa" in its group.
	firstOnly := guarded && c.re.syntax.posix() && !c.re.stateful
	var entry, began int32
	if guarded {
		began = c.register()
	}
	if firstOnly {
		c.add(opUnset, began, 0)
		entry = c.add(opJump, 0, 0)
	}
	top := c.here()
	if guarded {
		c.add(opSave, began, 0)
	}
	if firstOnly {
		c.insts[entry].x = c.here()
	}
	c.emit(sub)
	if guarded {
		progress = c.add(opProgress, began, -1)
	}
	exits = append(exits, c.add(opSplit, top, 0))
	for _, exit := range exits {
		c.land(exit, lazy)
	}
	if guarded && !firstOnly {
		c.insts[progress].y = c.here()
	}
}

// singleSet returns the set of a node that matches one character, or nil.
func singleSet(n *node) *set {
	switch {
	case n.op == nSet:
		return n.set
	case n.op == nLiteral && len(n.text) == 1 && n.text[0] < utf8.RuneSelf:
		s := new(set)
		s.low.add(n.text[0])
		return s
	}
	return nil
}

// loosely gives a DFA a part that matches at least what n does.
func (c *compiler) loosely(n *node) {
	switch n.op {
	case nGroup, nAtomic:
		c.emit(n.subs[0])
	case nIf:
		c.alternate(n.branches())
	case nBackref, nCall:
		split := c.split()
		c.add(opAny, 0, 0)
		c.add(opJump, split, 0)
		c.land(split, false)
	}
}

// exactly compiles the nodes that only the backtracker can follow.
func (c *compiler) exactly(n *node) {
	group := int32(n.group)
	switch n.op {
	case nGroup:
		if c.entries[group] == 0 {
			c.entries[group] = c.here() + 1
		}
		opened := c.register()
		c.add(opSave, opened, 0)
		c.emit(n.subs[0])
		if c.re.calls {
			c.add(opReturn, group, 0)
		}
		c.add(opClose, group, opened)
	case nKeep:
		c.add(opSave, 0, 0)
	case nBackref:
		fold := int32(0)
		if n.fold {
			fold = 1
		}
		c.add(opBackref, group, fold)
	case nGroupSet:
		c.add(opGroupSet, group, 0)
	case nCall:
		c.add(opCall, group, 0)
	case nSkip:
		c.add(opSkip, 0, 0)
	case nAtomic:
		mark := c.seal()
		c.emit(n.subs[0])
		c.cut(mark)
	case nAhead, nBehind:
		c.lookaround(n)
	case nIf:
		mark := c.seal()
		split := c.split()
		c.emit(n.subs[0])
		c.cut(mark)
		c.emit(n.subs[1])
		jump := c.add(opJump, 0, 0)
		c.land(split, false)
		c.emit(n.subs[2])
		c.insts[jump].x = c.here()
	}
}

func (c *compiler) seal() (mark int32) {
	c.sealed++
	mark = c.register()
	c.add(opMark, mark, 0)
	return mark
}

func (c *compiler) cut(mark int32) {
	c.sealed--
	c.add(opCut, mark, 0)
}

func (c *compiler) lookaround(n *node) {
	origin := c.register()
	c.add(opSave, origin, 0)
	mark := c.seal()
	var absent int32
	if n.negate {
		absent = c.split()
	}
	if n.op == nBehind {
		c.stepBack(n.subs[0].width())
	}
	c.emit(n.subs[0])
	if n.op == nBehind {
		c.add(opAt, origin, 0)
	}
	c.cut(mark)
	if n.negate {
		c.add(opFail, 0, 0)
		c.land(absent, false)
	} else {
		c.add(opRewind, origin, 0)
	}
}

// stepBack tries each start from least to most characters back.
func (c *compiler) stepBack(least, most int) {
	c.add(opBack, int32(least), 0)
	if most == unbounded {
		split := c.split()
		c.add(opBack, 1, 0)
		c.add(opJump, split, 0)
		c.land(split, true)
		return
	}
	splits := make([]int32, most-least)
	for i := range splits {
		splits[i] = c.split()
		c.add(opBack, 1, 0)
	}
	for _, split := range splits {
		c.land(split, true)
	}
}

// findNextBytes notes the byte that must follow each span, so that it gives
// characters back only to where that byte is.
func (c *compiler) findNextBytes() {
	for pc, in := range c.insts {
		if in.op != opSpan {
			continue
		}
		for pc++; c.insts[pc].op == opSave || c.insts[pc].op == opClose; pc++ {
		}
		if next := c.insts[pc]; next.op == opText {
			c.spans[in.x].next = int(c.texts[next.x][0])
		}
	}
}
