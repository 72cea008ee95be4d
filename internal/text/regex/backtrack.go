package regex

import (
	"bytes"
	"math"
	"unicode"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/budget"
)

// choice is an entry of the backtracker's stack: a way not yet tried, or with a
// negative pc, the value to put back in register ^pc.
type choice struct {
	pc    int32
	slack int32 // for a span: how many more bytes it can give back
	pos   int
}

const choiceSize = 16

// frameRegisters follow the groups' registers: the current call's frame, and the
// end of the frames in use.
const frameRegisters = 2

// anyEnd lets a match end anywhere.
const anyEnd = -1

// backtracker tries the ways to match in order of preference. Once a search has
// proved costly it notes where it has been, which keeps it polynomial unless the
// pattern has back-references.
type backtracker struct {
	*machine
	prog   *program
	regs   []int
	best   []int // the groups of the match found
	stack  []choice
	frames []int // for each call: the group, where to return, and the registers

	text    []byte
	from    int // where the search began
	end     int // where the match must end, or anyEnd
	explore bool
	resume  int // where the next attempt starts

	visited  []uint64
	base     int // the position of visited's first column
	columns  int
	work     int // since the last look at the meter
	patience int // the work left before visits are noted
}

// begin prepares a search that looks at no choice outside text[lo:hi].
func (b *backtracker) begin(text []byte, lo, hi int) {
	if b.prog == nil {
		b.prog = b.re.program(backtracking)
		b.regs = make([]int, b.prog.registers)
		b.best = make([]int, 2*len(b.re.names))
	}
	for i := range b.regs {
		b.regs[i] = -1
	}
	b.text, b.stack, b.visited = text, b.stack[:0], nil
	b.base, b.columns = lo, hi-lo+1
	b.patience = budget.Mul(b.columns, int(b.prog.memos)) / 16
	b.work = len(b.regs)
}

// finish frees what a search charged. Small buffers stay for the next one.
func (b *backtracker) finish(mark int64) {
	b.text, b.visited = nil, nil
	if cap(b.stack) > 4096 || cap(b.frames) > 4096 {
		b.stack, b.frames = nil, nil
	}
	b.m.FreeTo(mark)
}

// groups returns the groups of the match that is known to span text[start:end].
func (b *backtracker) groups(text []byte, start, end int) []int {
	mark := b.m.Held()
	b.begin(text, start, end)
	b.end, b.explore = end, false
	found := b.attempt(start)
	b.finish(mark)
	if !found { // the match would split a character
		return nil
	}
	return b.best
}

// search returns the groups of the first match from position first on, or nil.
// Unless its span matters, any match will do.
func (b *backtracker) search(text []byte, from, first int, spanMatters bool) []int {
	mark := b.m.Held()
	b.begin(text, first, len(text))
	longest := spanMatters && b.re.flags&Longest != 0
	b.from, b.end, b.explore = from, anyEnd, longest || spanMatters && b.re.syntax.posix()
	var winner []int
	for pos := b.nextStart(first); pos <= len(text); pos = b.nextStart(b.resume) {
		b.resume = pos + b.width(pos)
		if b.attempt(pos) {
			if !longest {
				winner = b.best
				break
			}
			if winner == nil || b.best[1]-b.best[0] > winner[1]-winner[0] {
				winner = append(winner[:0], b.best...)
			}
			b.begin(text, first, len(text))
		}
		if b.re.anchored {
			break
		}
	}
	b.finish(mark)
	return winner
}

// nextStart skips the positions where no match can start.
func (b *backtracker) nextStart(pos int) int {
	switch prefix := &b.re.prefix; {
	case pos > len(b.text):
	case b.re.behind.text != "":
		size := len(b.re.behind.text)
		pos = max(pos-size, 0)
		i := b.re.behind.index(b.m, b.text[pos:])
		if i < 0 {
			return len(b.text) + 1
		}
		pos += i + size
	case b.re.tree.nullable, b.re.anchored:
	case prefix.text != "":
		i := prefix.index(b.m, b.text[pos:])
		if i < 0 {
			return len(b.text) + 1
		}
		pos += i
	default:
		for pos < len(b.text) && !b.prog.first.has(b.text[pos]) {
			pos++
			if pos%window == 0 {
				b.m.Check()
			}
		}
	}
	return pos
}

// width returns the size of the character at pos, or 1 at the end.
func (b *backtracker) width(pos int) int {
	if pos >= len(b.text) || b.text[pos] < utf8.RuneSelf || !b.utf8 {
		return 1
	}
	_, size := decode(b.text[pos:])
	return size
}

func (b *backtracker) push(c choice) {
	if len(b.stack) == cap(b.stack) {
		b.stack = budget.Grow(b.m, b.stack, 1, choiceSize)
	}
	b.stack = append(b.stack, c)
}

func (b *backtracker) set(register int32, value int) {
	b.push(choice{pc: ^register, pos: b.regs[register]})
	b.regs[register] = value
}

// rest is called after each batch of work.
func (b *backtracker) rest() {
	b.m.Check()
	b.patience -= b.work
	b.work = 0
	if b.patience < 0 && b.visited == nil && b.prog.memos > 0 {
		const most = 32 << 20
		if bits := budget.Mul(b.columns, int(b.prog.memos)); bits/8 < most {
			b.m.Alloc(bits/8 + 8)
			b.visited = make([]uint64, bits/64+1)
		}
	}
}

// revisits notes a visit to a row at pos, and reports whether there was one before.
func (b *backtracker) revisits(row int32, pos int) bool {
	if pos-b.base >= b.columns {
		return true
	}
	bit := int(row-1)*b.columns + pos - b.base
	word, mask := &b.visited[bit/64], uint64(1)<<(bit%64)
	seen := *word&mask != 0
	*word |= mask
	return seen
}

// attempt looks for a match that starts at start, and leaves its groups in best.
func (b *backtracker) attempt(start int) (found bool) {
	insts, text := b.prog.insts, b.text
	if b.end != anyEnd {
		text = text[:b.end]
	}
	b.regs[0] = start
	pc, pos := int32(0), start
	for {
		b.work++
		if b.work > 2048 {
			b.rest()
		}
		in := &insts[pc]
		pc++
		switch in.op {
		case opText:
			literal := b.prog.texts[in.x]
			b.work += len(literal) >> 5
			if next := pos + len(literal); next <= len(text) && text[pos] == literal[0] && (len(literal) == 1 || string(text[pos:next]) == literal) {
				pos = next
				continue
			}
		case opSet:
			if size := b.accepts(b.prog.sets[in.x], text, pos); size > 0 {
				pos += size
				continue
			}
		case opSpan:
			pos = b.span(pc, text, pos)
			if pos >= 0 {
				continue
			}
		case opSplit:
			if b.visited == nil || in.memo == 0 || !b.revisits(in.memo, pos) {
				b.push(choice{pc: in.y, pos: pos})
				pc = in.x
				continue
			}
		case opJump:
			pc = in.x
			continue
		case opSave:
			b.set(in.x, pos)
			continue
		case opClose:
			b.set(2*in.x, b.regs[in.y])
			b.set(2*in.x+1, pos)
			continue
		case opMatch:
			if b.end != anyEnd && pos != b.end || pos == start && b.re.flags&NotEmpty != 0 || found && pos <= b.best[1] {
				break
			}
			b.work += copy(b.best, b.regs)
			b.best[0], b.best[1], found = min(b.best[0], pos), pos, true
			if !b.explore || pos == len(text) {
				return true
			}
		default:
			pc, pos = b.uncommon(in, pc, pos)
			if pos >= 0 {
				continue
			}
		}
		pc, pos = b.retreat()
		if pos < 0 {
			return found
		}
	}
}

// retreat goes back to the last choice. With none left, the position is negative.
func (b *backtracker) retreat() (pc int32, pos int) {
	for skipping := false; len(b.stack) > 0; {
		c := b.stack[len(b.stack)-1]
		b.stack = b.stack[:len(b.stack)-1]
		switch {
		case c.pc < 0:
			b.regs[^c.pc] = c.pos
		case skipping:
		case c.slack < 0:
			b.resume, skipping = max(b.resume, c.pos), true
		case c.slack == 0:
			return c.pc, c.pos
		default:
			if pos := b.giveBack(c.pc, c.pos-int(c.slack), c.pos-1); pos >= 0 {
				return c.pc, pos
			}
		}
	}
	return 0, -1
}

// accepts returns the size of the character at pos if s has it, and else 0.
func (b *backtracker) accepts(s *set, text []byte, pos int) int {
	switch {
	case pos >= len(text):
		return 0
	case s.low.has(text[pos]):
		return 1
	}
	return b.acceptsWide(s, text[pos:])
}

func (b *backtracker) acceptsWide(s *set, text []byte) int {
	if text[0] < utf8.RuneSelf || !b.utf8 {
		return 0
	}
	if len(s.ranges)+len(s.tests) > 0 {
		b.m.Check() // a large set is slow to ask
	}
	if r, size := decode(text); s.hasWide(r) {
		return size
	}
	return 0
}

// span takes as much as the span before pc allows, and returns the position or -1.
func (b *backtracker) span(pc int32, text []byte, pos int) int {
	s := &b.prog.spans[b.prog.insts[pc-1].x]
	start, floor, most := pos, pos, s.max
	if most == unbounded {
		most = math.MaxInt
	}
	// Most of most spans is single bytes.
	for stop := pos + min(len(text)-pos, most, window); pos < stop && s.takes[text[pos]]; {
		pos++
	}
	count := pos - start
	floor += min(count, s.min)
	for ; count < most && pos < len(text); count++ {
		if s.set.low.has(text[pos]) {
			pos++
		} else if size := b.acceptsWide(s.set, text[pos:]); size > 0 {
			pos += size
		} else {
			break
		}
		if count < s.min {
			floor = pos
		}
		if count%window == window-1 {
			b.m.Check()
		}
	}
	b.work += (pos - start) >> 2
	if count < s.min {
		return -1
	}
	if s.next >= 0 && s.next < utf8.RuneSelf && !s.set.low.has(byte(s.next)) {
		floor = pos
	}
	return b.giveBack(pc, floor, pos)
}

// giveBack returns the last place from floor to pos where the span before pc may
// end, or -1, and keeps the earlier ones as a choice.
func (b *backtracker) giveBack(pc int32, floor, pos int) int {
	in := &b.prog.insts[pc-1]
	next := b.prog.spans[in.x].next
	for ; pos >= floor; pos-- {
		b.work++
		if b.work%window == 0 {
			b.m.Check()
		}
		switch {
		case next >= 0 && (pos >= len(b.text) || int(b.text[pos]) != next):
		case b.utf8 && pos > floor && pos < len(b.text) && !utf8.RuneStart(b.text[pos]) && b.inside(pos):
		case b.visited != nil && in.memo != 0 && b.revisits(in.memo, pos):
		default:
			if pos > floor {
				b.push(choice{pc, int32(min(pos-floor, math.MaxInt32)), pos})
			}
			return pos
		}
	}
	return -1
}

// inside reports whether the continuation byte at pos is part of a character.
func (b *backtracker) inside(pos int) bool {
	r, _ := decodeLast(b.text[:pos])
	return r >= stray
}

// uncommon runs the instructions that most patterns lack. A negative position is failure.
func (b *backtracker) uncommon(in *inst, pc int32, pos int) (int32, int) {
	ok := true
	switch in.op {
	case opAssert:
		ok = b.holds(assertion(in.x), pos)
	case opProgress:
		if b.regs[in.x] == pos {
			pc, ok = in.y, in.y >= 0
		}
	case opUnset:
		b.set(in.x, -1)
	case opBackref:
		pos = b.again(in, pos)
	case opGroupSet:
		ok = b.regs[2*in.x+1] >= 0
	case opMark:
		b.set(in.x, len(b.stack)+1)
	case opCut:
		b.cut(b.regs[in.x])
	case opRewind:
		pos = b.regs[in.x]
	case opAt:
		ok = b.regs[in.x] == pos
	case opBack:
		pos = b.back(pos, int(in.x))
	case opCall:
		pc = b.call(in.x, pc)
	case opReturn:
		pc = b.leave(in.x, pc)
	case opSkip:
		b.push(choice{pc, -1, pos})
	default:
		ok = false
	}
	if !ok {
		return pc, -1
	}
	return pc, pos
}

func (b *backtracker) holds(a assertion, pos int) bool {
	switch last := len(b.text); {
	case a == searchStart:
		return pos == b.from
	case a == finalEnd:
		return pos == last || pos == last-1 && b.text[pos] == '\n'
	case a == innerLineStart && pos == last:
		return pos == 0
	}
	return a.holds(b.sideBefore(b.text, pos), b.sideAfter(b.text, pos))
}

// again takes a group's text once more, and returns the position or -1.
func (b *backtracker) again(in *inst, pos int) int {
	start, end := b.regs[2*in.x], b.regs[2*in.x+1]
	if end < 0 {
		return -1
	}
	want, rest := b.text[start:end], b.text[pos:]
	b.work += len(want) >> 4
	if bytes.HasPrefix(rest, want) {
		return pos + len(want)
	}
	if in.y == 0 {
		return -1
	}
	for len(want) > 0 && len(rest) > 0 {
		b.m.Check()
		r, size := b.folded(want)
		other, otherSize := b.folded(rest)
		if r != other {
			return -1
		}
		want, rest = want[size:], rest[otherSize:]
	}
	if len(want) > 0 {
		return -1
	}
	return len(b.text) - len(rest)
}

func (b *backtracker) folded(text []byte) (rune, int) {
	if !b.utf8 {
		text = text[:1]
	}
	r, size := decode(text)
	return unicode.ToLower(unicode.ToUpper(r)), size
}

// cut drops the choices above height, and keeps the values to put back.
func (b *backtracker) cut(height int) {
	height = min(height, len(b.stack))
	kept := b.stack[:height]
	b.work += len(b.stack) - height
	for _, c := range b.stack[height:] {
		if c.pc < 0 {
			kept = append(kept, c)
		}
	}
	b.stack = kept
}

func (b *backtracker) back(pos, characters int) int {
	b.work += characters
	for ; characters > 0 && pos >= 0; characters-- {
		size := 1
		if b.utf8 && pos > 0 {
			_, size = decodeLast(b.text[:pos])
		}
		pos -= size
	}
	return pos
}

// call enters a group's pattern, with the registers saved for its return.
func (b *backtracker) call(group, pc int32) int32 {
	current := int32(len(b.best))
	frame := max(b.regs[current+1], 0)
	b.frames = budget.Grow(b.m, b.frames[:frame], 2+len(b.regs), 8)
	b.frames = append(append(b.frames, int(group), int(pc)), b.regs...)
	b.work += len(b.regs)
	b.set(current, frame)
	b.set(current+1, len(b.frames))
	return b.prog.entries[group]
}

// leave returns from a call to group, if that is the call in progress.
func (b *backtracker) leave(group, pc int32) int32 {
	current := len(b.best)
	frame := b.regs[current]
	if frame < 0 || b.frames[frame] != int(group) {
		return pc
	}
	b.work += len(b.regs)
	for i, saved := range b.frames[frame+2:][:len(b.regs)] {
		if i != 0 && i != current+1 && b.regs[i] != saved {
			b.set(int32(i), saved)
		}
	}
	return int32(b.frames[frame+1])
}
