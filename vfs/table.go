package vfs

import "sync/atomic"

// A generation says who may change a piece of a tree in place. A fork gives both
// sides new generations, which freezes all that they share.
type generation uint64

// serial numbers generations and devices.
var serial atomic.Uint64

func newGeneration() generation { return generation(serial.Add(1)) }

func newDevice() uint64 { return serial.Add(1) }

const (
	tableBits  = 5
	tableWidth = 1 << tableBits
)

// table maps numbers, such as inodes, to values. It is a persistent radix tree: a copy of the
// struct is a snapshot.
type table[T any] struct {
	root  *branch[T]
	shift uint // of the root's digit; zero if the root is a leaf
}

// branch is a level of a table. A leaf has nodes and any other has children.
type branch[T any] struct {
	gen      generation
	used     int
	children *[tableWidth]*branch[T]
	nodes    *[tableWidth]*T
}

func (t *table[T]) get(ino uint64) *T {
	if ino>>t.shift >= tableWidth {
		return nil
	}
	b := t.root
	for shift := t.shift; b != nil && shift > 0; shift -= tableBits {
		b = b.children[ino>>shift%tableWidth]
	}
	if b == nil {
		return nil
	}
	return b.nodes[ino%tableWidth]
}

// set stores n, or deletes the number if n is nil.
func (t *table[T]) set(gen generation, ino uint64, n *T) {
	for ino>>t.shift >= tableWidth {
		t.deepen(gen)
	}
	t.root = t.root.set(gen, t.shift, ino, n)
}

func (t *table[T]) deepen(gen generation) {
	if t.root != nil {
		t.root = &branch[T]{gen: gen, used: 1, children: &[tableWidth]*branch[T]{t.root}}
	}
	t.shift += tableBits
}

func (b *branch[T]) set(gen generation, shift uint, ino uint64, n *T) *branch[T] {
	b = b.own(gen, shift == 0)
	i := ino >> shift % tableWidth
	if shift == 0 {
		b.used += replace(&b.nodes[i], n)
	} else {
		b.used += replace(&b.children[i], b.children[i].set(gen, shift-tableBits, ino, n))
	}
	if b.used == 0 {
		return nil
	}
	return b
}

// replace stores p in slot, and returns the change in the count of full slots.
func replace[T any](slot **T, p *T) (change int) {
	if *slot != nil {
		change--
	}
	*slot = p
	if p != nil {
		change++
	}
	return change
}

// own returns b, or a copy of it, that gen may change.
func (b *branch[T]) own(gen generation, leaf bool) *branch[T] {
	switch {
	case b == nil && leaf:
		return &branch[T]{gen: gen, nodes: new([tableWidth]*T)}
	case b == nil:
		return &branch[T]{gen: gen, children: new([tableWidth]*branch[T])}
	case b.gen == gen:
		return b
	case leaf:
		return &branch[T]{gen: gen, used: b.used, nodes: new(*b.nodes)}
	}
	return &branch[T]{gen: gen, used: b.used, children: new(*b.children)}
}
