package awk

import (
	"hash/maphash"
	"math"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
)

// key is a subscript. One that is a 32-bit integer, written the usual way, is
// always held as that integer.
type key struct {
	s     string
	n     int32
	isInt bool
	kind  kind // how a for loop gives it back, if not as a string; no part of its identity
}

func intKey(n int) key { return key{n: int32(n), isInt: true} }

func stringKey(s string) key {
	if s == "" || s[0] > '9' || len(s) > 11 {
		return key{s: s}
	}
	digits := strings.TrimPrefix(s, "-")
	n, ok := smallInteger(digits)
	if len(digits) < len(s) {
		n = -n
	}
	if !ok || digits[0] == '0' && len(s) > 1 || n < math.MinInt32 || n > math.MaxInt32 {
		return key{s: s}
	}
	return intKey(int(n))
}

func (k key) String() string {
	if k.isInt {
		return strconv.Itoa(int(k.n))
	}
	return k.s
}

// entry is an element that is kept in the hash table.
type entry struct {
	s     string
	n     int32
	isInt bool
	kind  kind
	zone  zone  // zoneNone once deleted
	level uint8 // its zone's level when it was added
	cell  cell
}

func (e *entry) key() key { return key{e.s, e.n, e.isInt, e.kind} }

// array is an associative array. Integers from 0 that come with few gaps index a
// slice; all other keys are in a hash table. A pointer to one of its cells is
// good until the array next changes.
type array struct {
	dense   []cell
	entries []entry  // in the order of insertion
	slots   []uint64 // open addressing: a hash, then 1 plus an index of entries
	hashed  int32    // live entries
	hasInts bool     // whether an integer was ever put in entries
	used    bool     // whether it has been used as an array
	spent   bool     // whether the cell that it stood ready for became a scalar
	counted uint32   // the latest census that has seen it
	layout

	// The variable, or the parent and subscript, for messages.
	name   string
	parent *array
}

var hashSeed = maphash.MakeSeed()

func (k key) hash(m *machine) uint32 {
	if k.isInt {
		x := (uint64(uint32(k.n)) ^ m.salt) * 0x9e3779b97f4a7c15
		return uint32((x ^ x>>32) * 0x9e3779b97f4a7c15 >> 32)
	}
	m.work(len(k.s))
	return uint32(maphash.String(hashSeed, k.s))
}

func (a *array) len() int {
	return int(a.counts[zoneText] + a.counts[zoneInteger] + a.counts[zoneAscending])
}

func (a *array) inDense(k key) bool { return k.isInt && uint(k.n) < uint(len(a.dense)) }

// probe returns the slot that holds k and its entry, or else nil.
func (a *array) probe(k key, hash uint32) (slot uint32, e *entry) {
	if len(a.slots) == 0 {
		return 0, nil
	}
	mask := uint32(len(a.slots) - 1)
	for slot = hash & mask; a.slots[slot] != 0; slot = (slot + 1) & mask {
		if s := a.slots[slot]; uint32(s>>32) == hash {
			e = &a.entries[uint32(s)-1]
			if e.isInt == k.isInt && e.n == k.n && e.s == k.s {
				return slot, e
			}
		}
	}
	return 0, nil
}

// find returns the element at k, or nil.
func (a *array) find(m *machine, k key) *cell {
	if a.inDense(k) {
		if c := &a.dense[k.n]; c.kind != kindAbsent {
			return c
		}
	} else if _, e := a.probe(k, k.hash(m)); e != nil {
		return &e.cell
	}
	return nil
}

// maxGap is how many unused cells may come before a new one in the dense part.
const maxGap = 8

// ensure returns the element at k, which it adds if need be. It copies the key.
func (a *array) ensure(m *machine, k key) *cell {
	if a.inDense(k) {
		c := &a.dense[k.n]
		if c.kind == kindAbsent {
			*c = cell{}
			a.place(k, zoneAscending)
		}
		return c
	}
	hash := k.hash(m)
	if _, e := a.probe(k, hash); e != nil {
		return &e.cell
	}
	z := a.zoneFor(m, k)
	a.place(k, z)
	gap := int(k.n) - len(a.dense)
	// A queue that has moved on leaves the slice mostly gaps, and must not grow it for ever.
	if z == zoneAscending && (gap == 0 || gap <= maxGap && !a.hasInts) && len(a.dense) < 1024+16*a.len() {
		a.dense = extend(m.meter, a.dense, gap+1, cellSize)
		for range gap {
			a.dense = append(a.dense, cell{kind: kindAbsent})
		}
		a.dense = append(a.dense, cell{})
		return &a.dense[k.n]
	}
	return a.insert(m, k, hash, z)
}

// extend makes room for n more elements, and charges the capacity that it adds.
func extend[T any](meter *budget.Meter, list []T, n, size int) []T {
	if n <= cap(list)-len(list) {
		return list
	}
	want := 2 * cap(list)
	if cap(list)*size > 4<<20 {
		want = cap(list) + cap(list)/2
	}
	want = max(want, len(list)+n, 2)
	meter.Alloc(budget.Mul(want-cap(list), size))
	return append(make([]T, 0, want), list...)
}

func (a *array) insert(m *machine, k key, hash uint32, z zone) *cell {
	if len(a.entries) == cap(a.entries) && int(a.hashed) < len(a.entries)/2 {
		a.compact(m)
	}
	a.entries = extend(m.meter, a.entries, 1, entrySize)
	if 2*int(a.hashed) >= len(a.slots) {
		old := a.slots
		m.meter.Alloc(16 * len(old))
		a.slots = make([]uint64, max(8, 2*len(old)))
		for _, s := range old {
			if s != 0 {
				a.link(s)
			}
		}
	}
	if z != zoneText {
		k.kind = kindIndex
	}
	a.entries = append(a.entries, entry{s: m.clone(k.s), n: k.n, isInt: k.isInt, kind: k.kind, zone: z, level: a.levels[z]})
	a.link(uint64(hash)<<32 | uint64(len(a.entries)))
	a.hashed++
	a.hasInts = a.hasInts || k.isInt
	return &a.entries[len(a.entries)-1].cell
}

func (a *array) link(s uint64) {
	mask := uint32(len(a.slots) - 1)
	slot := uint32(s>>32) & mask
	for a.slots[slot] != 0 {
		slot = (slot + 1) & mask
	}
	a.slots[slot] = s
}

// compact drops the deleted entries.
func (a *array) compact(m *machine) {
	clear(a.slots)
	live := a.entries[:0]
	for _, e := range a.entries {
		if e.zone != zoneNone {
			m.meter.Check()
			live = append(live, e)
			a.link(uint64(e.key().hash(m))<<32 | uint64(len(live)))
		}
	}
	clear(a.entries[len(live):])
	a.entries = live
}

func (a *array) remove(m *machine, k key) {
	if a.inDense(k) {
		if a.dense[k.n].kind == kindAbsent {
			return
		}
		a.dense[k.n] = cell{kind: kindAbsent}
		a.unplace(k, zoneAscending)
	} else if slot, e := a.probe(k, k.hash(m)); e != nil {
		a.unplace(k, e.zone)
		*e = entry{}
		a.hashed--
		a.unlink(slot)
	}
	if a.len() == 0 {
		a.clear()
	}
}

// unlink empties a slot, and moves back those after it that the hole would hide.
func (a *array) unlink(hole uint32) {
	mask := uint32(len(a.slots) - 1)
	for next := (hole + 1) & mask; a.slots[next] != 0; next = (next + 1) & mask {
		if home := uint32(a.slots[next] >> 32); (next-home)&mask >= (next-hole)&mask {
			a.slots[hole], hole = a.slots[next], next
		}
	}
	a.slots[hole] = 0
}

// clear empties the array. A small one keeps its memory, since it is often refilled.
func (a *array) clear() {
	if cap(a.dense) > 1024 {
		a.dense = nil
	}
	if len(a.slots) > 256 {
		a.entries, a.slots = nil, nil
	}
	clear(a.dense)
	clear(a.entries)
	clear(a.slots)
	a.dense, a.entries, a.hashed, a.hasInts, a.layout = a.dense[:0], a.entries[:0], 0, false, layout{}
}

// reset empties the array, gives it the elements 1 to n, and returns them.
func (a *array) reset(m *machine, n int) []cell {
	a.clear()
	if n == 0 {
		return nil
	}
	a.dense = extend(m.meter, a.dense, n+1, cellSize)[:n+1]
	a.dense[0].kind = kindAbsent
	a.counts[zoneAscending] = int32(n)
	return a.dense[1:]
}

func (a *array) store(m *machine, k key, v value) { *a.ensure(m, k) = cellOf(v) }

// describe names the array for a message.
func (a *array) describe() string {
	name := ""
	for depth := 0; a.parent != nil && depth < 100; a, depth = a.parent, depth+1 {
		name = `["` + a.name + `"]` + name
	}
	return a.name + name
}
