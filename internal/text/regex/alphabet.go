package regex

import (
	"math/bits"
	"unicode/utf8"
)

// alphabet sorts characters into the columns of a DFA's table. Those that the
// pattern cannot tell apart share one.
type alphabet struct {
	column     [256]uint8
	endColumn  int32 // the edge of the text
	wideColumn int32 // the first of those for characters beyond a byte
	stride     int32
	wideChars  map[rune]bool // those that the pattern names
}

// wideColumns is how many kinds of wide character have a place in the table.
const wideColumns = 4

// findAlphabet splits the bytes by each set and character of the program. In
// UTF-8 all bytes beyond ASCII get column 0, which is never filled in.
func (p *program) findAlphabet(re *Regexp) {
	var single bitmap // the bytes that need a column to themselves
	single.add('\n')
	single.add(0)
	parts := append(make([]bitmap, 0, 16), bitmap{allBits, allBits, allBits, allBits})
	columns := 0
	if re.flags&Bytes == 0 {
		parts[0][2], parts[0][3], columns = 0, 0, 1
	}
	for _, in := range p.insts {
		switch {
		case in.op != opChar:
		case in.x < utf8.RuneSelf || re.flags&Bytes != 0:
			single.add(byte(in.x))
		case p.wideChars == nil:
			p.wideChars = map[rune]bool{in.x: true}
		default:
			p.wideChars[in.x] = true
		}
	}
	parts[0] = parts[0].and(single.not())
	if re.words {
		parts = refine(parts, class{ascii: asciiWord}.set(true).low)
	}
	for _, s := range p.sets {
		parts = refine(parts, s.low)
	}
	for c := range single.all {
		p.column[c] = uint8(columns)
		columns++
	}
	for _, part := range parts {
		for c := range part.all {
			p.column[c] = uint8(columns)
		}
		columns++
	}
	p.endColumn, p.wideColumn = int32(columns), int32(columns)+1
	p.stride = p.wideColumn + wideColumns
}

func refine(parts []bitmap, by bitmap) []bitmap {
	for i, part := range parts {
		if in := part.and(by); in != part && in != (bitmap{}) {
			parts[i] = in
			parts = append(parts, part.and(by.not()))
		}
	}
	return parts
}

func (b *bitmap) all(yield func(byte) bool) {
	for i, word := range b {
		for ; word != 0; word &= word - 1 {
			if !yield(byte(i*64 + bits.TrailingZeros64(word))) {
				return
			}
		}
	}
}

// wideAlphabet gives columns to the characters beyond a byte as a text shows them.
type wideAlphabet struct {
	recent [1024]struct {
		r      rune
		column int32
	}
	columns map[string]int32 // by what the pattern can see of a character
	key     []byte
}

func (d *dfa) wideColumnOf(r rune) int32 {
	if d.wide == nil {
		d.wide = &wideAlphabet{columns: map[string]int32{}}
	}
	w := d.wide
	slot := &w.recent[r%rune(len(w.recent))]
	if slot.r == r {
		return slot.column
	}
	d.m.Check()
	w.key = append(w.key[:0], byte(d.side(r)))
	for _, s := range d.prog.sets {
		if s.hasWide(r) {
			w.key = append(w.key, 1)
		} else {
			w.key = append(w.key, 0)
		}
	}
	if d.prog.wideChars[r] {
		w.key = append(w.key, byte(r), byte(r>>8), byte(r>>16))
	}
	column, ok := w.columns[string(w.key)]
	if !ok {
		d.m.Budget().Cache(len(w.key) + entrySize)
		column = d.prog.wideColumn + int32(len(w.columns))
		w.columns[string(w.key)] = column
	}
	slot.r, slot.column = r, column
	return column
}
