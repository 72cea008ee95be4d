package regex

import (
	"encoding/binary"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/text/view"
)

// searchKind is the question that a DFA answers.
type searchKind uint8

const (
	earliest   searchKind = iota // is there a match?
	leftmost                     // where does the first match end?
	reverse                      // given its end, where does it start?
	byNewlines                   // earliest, starting afresh after each newline
	byNULs                       // the same for NUL
	searchKinds
)

// anchoring says where the match that a scan looks for may start.
type anchoring uint8

const (
	floating anchoring = iota // anywhere from the scan's start on
	pinned                    // only there
)

// A move is an entry of the table. Most are just the next state, which is the
// offset of its row. A negative one needs attention: it has these bits, or if it
// is not worked out yet, it is the complement of its own offset.
const (
	special   = math.MinInt32
	unknown   = 1 << 30
	matched   = 1 << 29 // a match ends before the character
	dead      = 1 << 28 // no match can follow
	stateMask = dead - 1
)

const (
	dfaBytes  = 4 << 20 // past this, a DFA forgets its states
	entrySize = 64      // roughly what a map spends on a key
	endOfText = -1      // as a character
	divider   = -1      // among threads: those after it started later
)

// dfa builds its states as a text reaches them. A state is the threads that wait
// at instructions, the kind of character last taken, and whether new threads
// still start. Assertions need the next character, so a match shows one move late.
type dfa struct {
	*machine
	kind   searchKind
	prog   *program
	table  []int32
	extra  map[[2]int32]int32 // the moves of columns beyond the table
	states []string
	ids    map[string]int32
	starts [pinned + 1][sideOther + 1]int32
	leap   struct{ from, to int32 } // where the pattern's prefix leads; from is -1 until that is known
	seeds  map[int32]seed
	wide   *wideAlphabet
	bytes  int

	marks          []uint32 // for each instruction, the pass that last reached it
	pass           uint32
	stack, threads []int32
	key            []byte
	crowded        bool // see crowdedBytes
}

// seed is what a new thread comes to over one character. It is kept since it is
// the same from every state, and costly for a pattern of many alternatives.
type seed struct {
	threads []int32
	matched bool
}

func (x *machine) dfa(kind searchKind) *dfa {
	if d := x.dfas[kind]; d != nil {
		return d
	}
	prog := forward
	if kind == reverse {
		prog = backward
	}
	d := &dfa{machine: x, kind: kind, prog: x.re.program(prog), ids: map[string]int32{}}
	d.marks = make([]uint32, len(d.prog.insts))
	d.forget()
	x.dfas[kind] = d
	return d
}

func (d *dfa) full() bool { return d.bytes > dfaBytes || d.crowded && d.bytes > crowdedBytes }

// crowdedBytes takes the place of dfaBytes in a run that has built many large automata.
const crowdedBytes = 16 << 10

// forget drops every state. State 0 is always the start of a text.
func (d *dfa) forget() {
	clear(d.ids)
	clear(d.states)
	if d.m.Budget().Cache(-d.bytes) {
		d.table, d.states = nil, nil
	}
	d.table, d.states, d.extra, d.seeds, d.bytes = d.table[:0], d.states[:0], nil, nil, 0
	d.starts = [...][sideOther + 1]int32{{-1, -1, -1, -1}, {-1, -1, -1, -1}}
	d.leap.from = -1
	d.start(sideEdge, floating)
}

func (d *dfa) start(behind side, how anchoring) int32 {
	if d.starts[how][behind] < 0 {
		d.threads = d.threads[:0]
		seeding := how == floating && d.kind != reverse && !d.re.anchored
		if !seeding {
			d.threads = append(d.threads, 0)
		}
		d.starts[how][behind] = d.state(behind, seeding)
	}
	return d.starts[how][behind]
}

// state returns the state that has d.threads.
func (d *dfa) state(behind side, seeding bool) int32 {
	head := byte(behind) << 1
	if seeding {
		head |= 1
	}
	d.key = append(d.key[:0], head)
	for _, pc := range d.threads {
		d.key = binary.LittleEndian.AppendUint32(d.key, uint32(pc))
	}
	if id, ok := d.ids[string(d.key)]; ok {
		return id
	}
	return d.addState(string(d.key))
}

func (d *dfa) addState(key string) int32 {
	d.spend(len(key) + 4*int(d.prog.stride))
	id := int32(len(d.table))
	d.table = slices.Grow(d.table, int(d.prog.stride))
	for i := range d.prog.stride {
		d.table = append(d.table, ^(id + i))
	}
	d.states, d.ids[key] = append(d.states, key), id
	return id
}

func (d *dfa) spend(bytes int) {
	d.crowded = d.m.Budget().Cache(bytes + entrySize)
	d.bytes += bytes + entrySize
}

// moveOver returns the move from a state over the character that starts b, and its size.
func (d *dfa) moveOver(state int32, b []byte) (int32, int) {
	if b[0] < utf8.RuneSelf || !d.utf8 {
		return d.move(state, int32(d.prog.column[b[0]]), rune(b[0])), 1
	}
	r, size := decode(b)
	return d.move(state, d.wideColumnOf(r), r), size
}

// moveBack is moveOver for the character that ends b.
func (d *dfa) moveBack(state int32, b []byte) (int32, int) {
	if last := b[len(b)-1:]; last[0] < utf8.RuneSelf || !d.utf8 {
		return d.moveOver(state, last)
	}
	r, size := decodeLast(b)
	return d.move(state, d.wideColumnOf(r), r), size
}

func (d *dfa) matchesAtEdge(state int32) bool {
	return d.move(state, d.prog.endColumn, endOfText)&matched != 0
}

// move looks a move up, or works it out. If the DFA is full it starts afresh, and
// then all states but the one that the move leads to are void.
func (d *dfa) move(state, column int32, r rune) int32 {
	if column < d.prog.stride {
		if move := d.table[state+column]; move&unknown == 0 {
			return move
		}
	} else if move, ok := d.extra[[2]int32{state, column}]; ok {
		return move
	}
	d.m.Check()
	key := d.states[state/d.prog.stride]
	if d.full() {
		d.forget()
		state = 0
		if key != d.states[0] {
			state = d.addState(key)
		}
	}
	move := d.advance(key, column, r)
	if column < d.prog.stride {
		d.table[state+column] = move
		return move
	}
	d.spend(0)
	if d.extra == nil {
		d.extra = map[[2]int32]int32{}
	}
	d.extra[[2]int32{state, column}] = move
	return move
}

// advance runs the threads of the state named by key over r.
func (d *dfa) advance(key string, column int32, r rune) int32 {
	if d.kind == byNewlines && r == '\n' || d.kind == byNULs && r == 0 {
		r = endOfText
	}
	behind, ahead, seeding := side(key[0]>>1), sideEdge, key[0]&1 != 0
	if r != endOfText {
		ahead = d.side(r)
	}
	var fresh seed
	if seeding {
		fresh = d.seed(column, r, behind, ahead)
	}
	d.newPass()
	found := false
	for rest := view.Bytes(key)[1:]; len(rest) > 0; rest = rest[4:] {
		pc := int32(binary.LittleEndian.Uint32(rest))
		if found && d.kind == leftmost && (pc == divider || !d.re.syntax.posix()) {
			break // a match beats the threads that started later, or rank lower
		}
		if pc == divider {
			d.divide()
		} else if d.follow(pc, r, behind, ahead) {
			found = true
		}
	}
	if !found && seeding {
		d.divide()
		for _, pc := range fresh.threads {
			if d.marks[pc-1] != d.pass {
				d.threads = append(d.threads, pc)
			}
		}
		found = fresh.matched
	}
	return d.finishMove(r, ahead, seeding && !found, found)
}

func (d *dfa) finishMove(r rune, taken side, seeding, found bool) int32 {
	switch {
	case found && (r == endOfText || d.kind != leftmost && d.kind != reverse):
		return special | matched | dead
	case r == endOfText:
		return 0
	}
	move := int32(0)
	if found {
		move = special | matched
	}
	if n := len(d.threads); n > 0 && d.threads[n-1] == divider {
		d.threads = d.threads[:n-1]
	}
	if len(d.threads) == 0 && !seeding {
		return move | special | dead
	}
	if d.kind != leftmost && len(d.threads) < 1000 {
		slices.Sort(d.threads) // their order means nothing, and so fewer states differ
	}
	return move | d.state(taken, seeding)
}

func (d *dfa) divide() {
	if n := len(d.threads); d.kind == leftmost && d.re.syntax.posix() && n > 0 && d.threads[n-1] != divider {
		d.threads = append(d.threads, divider)
	}
}

func (d *dfa) newPass() {
	d.pass++
	if d.pass == 0 {
		clear(d.marks)
		d.pass = 1
	}
	d.threads = d.threads[:0]
}

func (d *dfa) seed(column int32, r rune, behind, ahead side) seed {
	key := column<<2 | int32(behind)
	if s, ok := d.seeds[key]; ok {
		return s
	}
	d.newPass()
	s := seed{matched: d.follow(0, r, behind, ahead)}
	s.threads = slices.Clone(d.threads)
	d.spend(4 * len(s.threads))
	if d.seeds == nil {
		d.seeds = map[int32]seed{}
	}
	d.seeds[key] = s
	return s
}

// follow adds to d.threads all that the thread at pc becomes by taking r, in order
// of preference, and reports whether it matches before r.
func (d *dfa) follow(pc int32, r rune, behind, ahead side) (found bool) {
	if d.kind == reverse {
		behind, ahead = ahead, behind
	}
	stack := append(d.stack[:0], pc)
	for len(stack) > 0 {
		pc, stack = stack[len(stack)-1], stack[:len(stack)-1]
		if d.marks[pc] == d.pass {
			continue
		}
		d.marks[pc] = d.pass
		switch in := &d.prog.insts[pc]; in.op {
		case opSplit:
			stack = append(stack, in.y, in.x)
		case opJump:
			stack = append(stack, in.x)
		case opAssert:
			if assertion(in.x).holds(behind, ahead) {
				stack = append(stack, pc+1)
			}
		case opMatch:
			found = true
			if d.kind == leftmost && !d.re.syntax.posix() {
				stack = stack[:0]
			}
		default:
			if r != endOfText && d.takes(in, r) {
				d.threads = append(d.threads, pc+1)
			}
		}
	}
	d.stack = stack
	return found
}

func (d *dfa) takes(in *inst, r rune) bool {
	switch {
	case in.op == opChar:
		return in.x == r
	case in.op != opSet:
		return in.op == opAny
	case r < utf8.RuneSelf || !d.utf8:
		return d.prog.sets[in.x].low.has(byte(r))
	}
	d.m.Check() // a large set is slow to ask
	return d.prog.sets[in.x].hasWide(r)
}

// run follows plain moves over b. It returns how many bytes they took, the state
// reached, and the move that stopped it, if one did.
func run(table []int32, column *[256]uint8, state int32, b []byte) (taken int, reached, move int32) {
	s := uint32(state)
	for i, c := range b {
		next := table[uint(s)+uint(column[c])]
		if next < 0 {
			return i, int32(s), next
		}
		s = uint32(next)
	}
	return len(b), int32(s), 0
}

// runMatching is run from pos on, through the moves that match too, of which it
// notes the last in end. Staying in a state is faster, as no move waits for another.
func runMatching(table []int32, column *[256]uint8, state int32, b []byte, pos, end int) (_, _ int, reached, move int32) {
	for pos < len(b) {
		row := table[state:]
		move = row[column[b[pos]]]
		if move&(unknown|dead) != 0 {
			return pos, end, state, move
		}
		pos++
		if next := move & stateMask; next != state {
			state = next
		} else {
			for pos < len(b) && row[column[b[pos]]] == move {
				pos++
			}
		}
		if move < 0 {
			end = pos - 1
		}
	}
	return pos, end, state, 0
}

// pastPrefix takes the pattern's prefix in one leap, if b starts with it. It returns the
// state reached and the bytes taken.
func (d *dfa) pastPrefix(state int32, b []byte) (_ int32, taken int) {
	const worthLeaping = 4
	prefix := &d.re.prefix
	if len(prefix.text) < worthLeaping || !prefix.begins(b) {
		return state, 0
	}
	if state != d.leap.from {
		_, reached, stop := run(d.table, &d.prog.column, state, view.Bytes(prefix.text))
		if stop != 0 {
			return state, 0 // The scan will work out the moves that are missing.
		}
		d.leap.from, d.leap.to = state, reached
	}
	return d.leap.to, len(prefix.text)
}

// scan returns where the match from pos on ends, or -1.
func (d *dfa) scan(b []byte, pos int, how anchoring) int {
	state, taken := d.pastPrefix(d.start(d.sideBefore(b, pos), how), b[pos:])
	pos += taken
	end := -1
	for pos < len(b) {
		for stop := min(len(b), pos+window); pos < stop; {
			var move int32
			pos, end, state, move = runMatching(d.table, &d.prog.column, state, b[:stop], pos, end)
			if move == 0 {
				break
			}
			size := 1
			if move&unknown != 0 {
				move, size = d.moveOver(state, b[pos:])
			}
			if move&matched != 0 {
				end = pos
			}
			if move&dead != 0 {
				return end
			}
			pos, state = pos+size, move&stateMask
		}
		d.m.Check()
	}
	if d.matchesAtEdge(state) {
		return len(b)
	}
	return end
}

// scanBack returns the first position from floor on where a match that ends at pos starts, or -1.
func (d *dfa) scanBack(b []byte, floor, pos int) int {
	state, start := d.start(d.sideAfter(b, pos), pinned), -1
	for steps := 1; pos > 0; steps++ {
		move, size := d.table[state+int32(d.prog.column[b[pos-1]])], 1
		if move&unknown != 0 {
			move, size = d.moveBack(state, b[:pos])
		}
		if move&matched != 0 {
			start = pos
		}
		pos, state = pos-size, move&stateMask
		if move&dead != 0 || pos < floor {
			return start
		}
		if steps%window == 0 {
			d.m.Check()
		}
	}
	if d.matchesAtEdge(state) {
		return 0
	}
	return start
}
