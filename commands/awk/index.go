package awk

import (
	"strconv"
	"unsafe"
)

// A key that gawk 5.2 holds as an integer comes out of a for loop as a string that
// still compares as a number, so that for (k in a) if (k > 9) works. The first
// comparison or use as text ends that, for every copy of the value. The copies
// share that state through a byte that follows the digits.

// value returns a key as a for loop gives it.
func (k key) value() value {
	if k.kind != kindIndex {
		return value{s: k.String(), kind: max(k.kind, kindString)}
	}
	digits := append(strconv.AppendInt(make([]byte, 0, 12), int64(k.n), 10), 1)
	return value{s: view(digits[:len(digits)-1]), n: float64(k.n), kind: kindIndex}
}

// settle makes a kindIndex a plain string, and reports whether it was still a number.
func settle(v value) bool {
	state := (*byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(v.s)), len(v.s)))
	wasNumber := *state != 0
	*state = 0
	return wasNumber
}

// comparable is numeric for an operand of a comparison.
func (m *machine) comparable(v value) (float64, bool) {
	if v.kind == kindIndex {
		return v.n, settle(v)
	}
	return m.numeric(v)
}
