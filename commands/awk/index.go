package awk

// A key that gawk 5.2 holds as an integer comes out of a for loop as a string that
// still compares as a number, so that for (k in a) if (k > 9) works. The first
// comparison or use as text ends that, for every copy of the value. So each such value
// carries a serial number, under which the machine keeps that one bit.

// indexBits says which of the values of kindIndex are still numbers.
type indexBits struct {
	words []uint64
	next  int
}

// maxIndexBits bounds the bits to 2 MiB. Serial numbers then start again from 0.
const maxIndexBits = 1 << 24

// loopValue returns a key as a for loop gives it.
func (m *machine) loopValue(k key) value {
	if k.kind != kindIndex {
		return value{s: k.String(), kind: max(k.kind, kindString)}
	}
	b := &m.indexes
	serial := b.next
	b.next = (serial + 1) % maxIndexBits
	if serial/64 == len(b.words) {
		b.words = append(extend(m.meter, b.words, 1, 8), 0)
	}
	b.words[serial/64] |= 1 << (serial % 64)
	m.meter.Alloc(len("-2147483648"))
	return value{s: k.String(), n: float64(serial), kind: kindIndex}
}

// settle makes a kindIndex a plain string, and reports whether it was still a number.
func (m *machine) settle(v value) bool {
	serial := int(v.n)
	word, bit := &m.indexes.words[serial/64], uint64(1)<<(serial%64)
	wasNumber := *word&bit != 0
	*word &^= bit
	return wasNumber
}

// comparable is numeric for an operand of a comparison.
func (m *machine) comparable(v value) (float64, bool) {
	if v.kind == kindIndex {
		return m.parse(v.s), m.settle(v)
	}
	return m.numeric(v)
}
