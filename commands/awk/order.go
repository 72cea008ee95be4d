package awk

import (
	"cmp"
	"math/bits"
	"slices"
)

// Scripts print for (k in a) unsorted, so the order in which gawk happens to
// visit keys is part of what they show. This file computes that order from the
// order of insertion; it has no say in how elements are stored.
//
// Each key falls into a zone when it is added, and the zones are visited in turn.
// Two are in the order of a chained hash table that grows by levels. Once keys
// of the integer zone are deleted, neighbours there may be in another order than gawk's.
type zone uint8

const (
	zoneNone      zone = iota
	zoneText           // by a hash of the key's text
	zoneInteger        // by a hash of its value
	zoneAscending      // integers from 0, unless they are too scattered
)

// layout is what decides the zone and level of the next key.
type layout struct {
	counts [4]int32
	levels [4]uint8
	// The ascending zone reserves room in pages, and refuses a key once too much
	// of that is unused. pages counts the keys of each, and is nil while they are
	// too few or too close together for it to matter.
	unused int32
	pages  map[int32]int32
}

const (
	maxUnused = 2048
	smallKeys = 1024
)

var levelSizes = [...]uint32{13, 127, 1021, 8191, 16381, 32749, 65497, 131101, 262147, 524309, 1048583, 2097169, 4194319}

// pageSize returns the size of n's page, and the size that admitting n assumes.
func pageSize(n int32) (actual, assumed int32) {
	order := max(bits.Len32(uint32(n))-1, 10)
	half := (order + 1) / 2
	actual, assumed = 1<<half, 1<<half
	if half >= 10 {
		assumed = 1 << ((half + 1) / 2)
	}
	if half > 10 {
		actual = assumed
	}
	return actual, assumed
}

func (a *array) zoneFor(m *machine, k key) zone {
	switch {
	case !k.isInt:
		return zoneText
	case k.n >= 0 && (a.counts[zoneAscending] > 0 || a.len() == 0) && a.admits(m, k.n):
		return zoneAscending
	case a.counts[zoneInteger] > 0 || a.counts[zoneText] == 0:
		return zoneInteger
	}
	return zoneText
}

func (a *array) admits(m *machine, n int32) bool {
	if a.pages == nil {
		if n < smallKeys || int(n) <= len(a.dense) || a.len() == 0 {
			return true
		}
		m.meter.Alloc(256)
		a.pages = map[int32]int32{}
		for _, k := range a.appendAscending(m, nil) {
			a.countPage(k.n, 1)
		}
	}
	_, assumed := pageSize(n)
	return a.unused+assumed <= maxUnused
}

func (a *array) countPage(n, change int32) {
	size, _ := pageSize(n)
	page := n &^ (size - 1)
	before := a.pages[page]
	a.pages[page] = before + change
	a.unused -= change
	if before == 0 {
		a.unused += size
	} else if before+change == 0 {
		a.unused -= size
		delete(a.pages, page)
	}
}

// place records a new key.
func (a *array) place(k key, z zone) {
	a.counts[z]++
	switch level := int(a.levels[z]); {
	case z == zoneAscending && a.pages != nil:
		a.countPage(k.n, 1)
	case z != zoneAscending && level+1 < len(levelSizes) && uint32(a.counts[z]) >= 3*levelSizes[level]:
		a.levels[z]++
	}
}

func (a *array) unplace(k key, z zone) {
	a.counts[z]--
	if a.counts[z] == 0 {
		a.levels[z] = 0
	}
	if z == zoneAscending && a.pages != nil {
		a.countPage(k.n, -1)
	}
}

// keys returns the keys in gawk's order.
func (a *array) keys(m *machine) []key {
	m.meter.Alloc(a.len() * 24)
	list := make([]key, 0, a.len())
	return a.appendAscending(m, a.appendHashed(m, a.appendHashed(m, list, zoneText), zoneInteger))
}

func (a *array) appendAscending(m *machine, list []key) []key {
	for i := range a.dense {
		if a.dense[i].kind != kindAbsent {
			list = append(list, key{n: int32(i), isInt: true, kind: kindIndex})
		}
	}
	if !a.hasInts {
		return list
	}
	start := len(list)
	for i := range a.entries {
		if e := &a.entries[i]; e.zone == zoneAscending {
			list = append(list, e.key())
		}
	}
	slices.SortFunc(list[start:], func(x, y key) int {
		m.meter.Check()
		return cmp.Compare(x.n, y.n)
	})
	return list
}

// hashed is an entry's index, and the hash that orders it.
type hashed struct{ index, hash uint32 }

func (a *array) appendHashed(m *machine, list []key, z zone) []key {
	count := int(a.counts[z])
	if count == 0 {
		return list
	}
	m.meter.Alloc(count * 16)
	order, spare := make([]hashed, 0, count), make([]hashed, count)
	level := uint8(0)
	growTo := func(next uint8) {
		for ; level < next; level++ {
			order, spare = chainOrder(m, order, spare[:len(order)], levelSizes[level], z), order
		}
	}
	for i := range a.entries {
		if e := &a.entries[i]; e.zone == z {
			m.meter.Check()
			growTo(e.level)
			order = append(order, hashed{uint32(i), orderHash(e)})
		}
	}
	growTo(a.levels[z] + 1)
	for _, h := range order {
		list = append(list, a.entries[h.index].key())
	}
	return list
}

// chainOrder fills out with the order in which a table of the given size holds
// the keys of in: by bucket, and in each the latest first. Integers go in pairs.
func chainOrder(m *machine, in, out []hashed, size uint32, z zone) []hashed {
	m.meter.Check()
	m.meter.Alloc(4 * int(size))
	bounds := make([]uint32, size+1)
	for _, h := range in {
		bounds[h.hash%size]++
	}
	for i := range size {
		bounds[i+1] += bounds[i]
	}
	for _, h := range in {
		bucket := h.hash % size
		bounds[bucket]--
		out[bounds[bucket]] = h
	}
	for i := uint32(0); z == zoneInteger && i < size; i++ {
		chain := out[bounds[i]:bounds[i+1]]
		for j := len(chain) % 2; j < len(chain); j += 2 {
			chain[j], chain[j+1] = chain[j+1], chain[j]
		}
	}
	return out
}

// orderHash is the sdbm hash of a text, on signed bytes, or Paul Hsieh's avalanche of an integer.
func orderHash(e *entry) (h uint32) {
	if e.zone == zoneInteger {
		h = uint32(e.n)
		for _, shifts := range [...][2]uint{{3, 5}, {4, 17}, {25, 6}} {
			h ^= h << shifts[0]
			h += h >> shifts[1]
		}
		return h
	}
	s := e.key().String()
	for i := range len(s) {
		h = h*65599 + uint32(int8(s[i]))
	}
	return h
}
