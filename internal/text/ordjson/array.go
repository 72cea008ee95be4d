package ordjson

import (
	"slices"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/view"
)

// Array is a JSON array. Its methods charge m, which may be nil, for what they allocate.
type Array struct {
	items []Value
	past  *history[Array] // nil unless an update made this array
}

// ArrayOf returns an array that owns items.
func ArrayOf(items ...Value) Value { return (&Array{items: items}).Value() }

// CopyArray returns an array of a copy of items, in one allocation if it is short.
func CopyArray(m *budget.Meter, items []Value) Value {
	a := allocArray(m, len(items))
	copy(a.items, items)
	return a.Value()
}

func allocArray(m *budget.Meter, n int) *Array {
	charge(m, ContainerSize+n*ValueSize)
	switch {
	case n == 0:
		return new(Array)
	case n <= 2:
		both := new(struct {
			Array
			room [2]Value
		})
		both.items = both.room[:n]
		return &both.Array
	case n <= 4:
		both := new(struct {
			Array
			room [4]Value
		})
		both.items = both.room[:n]
		return &both.Array
	}
	return &Array{items: make([]Value, n)}
}

// Value returns the array as a Value.
func (a *Array) Value() Value { return Value{p: view.RefTo(a), n: uint64(KindArray) << kindShift} }

// Len returns the number of elements.
func (a *Array) Len() int {
	if a.superseded() {
		return a.past.length
	}
	return len(a.items)
}

// At returns element i, which must exist.
func (a *Array) At(m *budget.Meter, i int) Value {
	if a.superseded() {
		a.restore(m)
	}
	return a.items[i]
}

// Items returns the elements, which must not be changed.
func (a *Array) Items(m *budget.Meter) []Value {
	if a.past != nil {
		if a.superseded() {
			a.restore(m)
		}
		a.past = nil
	}
	return a.items[:len(a.items):len(a.items)]
}

func (a *Array) superseded() bool { return a.past != nil && a.past.next != nil }

// restore gives an old version storage of its own.
func (a *Array) restore(m *budget.Meter) {
	var chain []*history[Array]
	newest := a
	for ; newest.superseded(); newest = newest.past.next {
		chain = append(Grow(m, chain, 1), newest.past)
	}
	charge(m, a.past.length*ValueSize)
	items := slices.Clone(newest.items[:a.past.length])
	for _, h := range slices.Backward(chain) {
		if h.at >= 0 && h.at < len(items) {
			items[h.at] = h.was
		}
	}
	a.items, a.past = items, nil
}

// With returns the array with element i set to v, padded with nulls if i is past its end.
func (a *Array) With(m *budget.Meter, i int, v Value) *Array {
	b := a.successor(m, max(a.Len(), i+1), i)
	b.items[i] = v
	return b
}

// WithAppended returns the array with items at its end.
func (a *Array) WithAppended(m *budget.Meter, items []Value) *Array {
	n := a.Len()
	b := a.successor(m, n+len(items), n)
	copy(b.items[n:], items)
	return b
}

// successor returns a version of the given length, in which the caller may set
// the element at, and those that were added.
func (a *Array) successor(m *budget.Meter, length, at int) *Array {
	if a.superseded() {
		a.restore(m)
	}
	if length < shareFrom {
		b := allocArray(m, length)
		copy(b.items, a.items)
		return b
	}
	next := new(struct {
		Array
		history[Array]
	})
	charge(m, ContainerSize+historySize)
	next.past = &next.history
	if h := a.past; h != nil && h.credit > 0 && length <= cap(a.items) {
		next.items, next.credit = a.items[:length], h.credit-1
		h.next, h.length, h.at = &next.Array, len(a.items), -1
		if at < len(a.items) {
			h.at, h.was = at, a.items[at]
		}
		a.items = nil
		return &next.Array
	}
	room := length
	if a.past != nil && length > len(a.items) {
		room += length / 2
	}
	charge(m, budget.Mul(room, ValueSize))
	next.items, next.credit = make([]Value, length, room), length
	copy(next.items, a.items)
	return &next.Array
}
