package shell

import (
	"cmp"
	"maps"
	"slices"

	"github.com/vbash-dev/vbash/internal/budget"
)

// Array is an indexed array: a slice while its indexes follow one another, and a map
// once it has a gap.
type Array struct {
	dense  []string
	first  int64 // the index of dense[0], or 0 if there is none
	sparse map[int64]string
	last   int64 // the highest index in sparse
}

// Len returns the number of elements.
func (a *Array) Len() int { return len(a.dense) + len(a.sparse) }

// Last returns the highest index, or -1.
func (a *Array) Last() int64 {
	if a.sparse != nil {
		return a.last
	}
	return a.first + int64(len(a.dense)-1)
}

// Get returns an element.
func (a *Array) Get(index int64) (string, bool) {
	if index >= a.first && index-a.first < int64(len(a.dense)) {
		return a.dense[index-a.first], true
	}
	text, ok := a.sparse[index]
	return text, ok
}

// Indexes returns the indexes, in order.
func (a *Array) Indexes(m *budget.Meter) []int64 {
	if a.sparse != nil {
		indexes := slices.Collect(maps.Keys(a.sparse))
		sortChecked(m, indexes, cmp.Compare)
		return indexes
	}
	indexes := make([]int64, len(a.dense))
	for i := range indexes {
		indexes[i] = a.first + int64(i)
	}
	return indexes
}

// Values returns the elements, in order. The caller must not change the slice.
func (a *Array) Values(m *budget.Meter) []string { return a.From(m, 0) }

// From is Values for the elements whose index is at least first.
func (a *Array) From(m *budget.Meter, first int64) []string {
	if a.sparse == nil {
		return a.dense[min(max(first-a.first, 0), int64(len(a.dense))):]
	}
	values := make([]string, 0, len(a.sparse))
	for _, index := range a.Indexes(m) {
		m.Check()
		if index >= first {
			values = append(values, a.sparse[index])
		}
	}
	return values
}

// Reserve makes room for n more elements, in an array that may be changed.
func (a *Array) Reserve(n int) {
	if a.sparse == nil {
		a.dense = slices.Grow(a.dense, n)
	}
}

func (a *Array) spread() {
	if a.sparse == nil {
		a.sparse, a.last = make(map[int64]string, len(a.dense)), a.Last()
		for i, text := range a.dense {
			a.sparse[a.first+int64(i)] = text
		}
		a.dense, a.first = nil, 0
	}
}

func (a *Array) set(index int64, text string) {
	if a.sparse == nil && len(a.dense) == 0 {
		a.first = index
	}
	switch at, size := index-a.first, int64(len(a.dense)); {
	case at >= 0 && at < size:
		a.dense[at] = text
	case at == size && a.sparse == nil:
		a.dense = append(a.dense, text)
	default:
		a.spread()
		a.sparse[index], a.last = text, max(a.last, index)
	}
}

// staysDense reports whether the array is still a slice once an element is removed.
func (a *Array) staysDense(removed int64) bool {
	return a.sparse == nil && (removed == a.first || removed == a.Last())
}

func (a *Array) remove(index int64) {
	if a.staysDense(index) {
		a.dense[index-a.first] = ""
		switch {
		case len(a.dense) == 1:
			a.dense, a.first = nil, 0
		case index == a.first:
			a.dense, a.first = a.dense[1:], index+1
		default:
			a.dense = a.dense[:len(a.dense)-1]
		}
		return
	}
	a.spread()
	delete(a.sparse, index)
	if index < a.last {
		return
	}
	if _, ok := a.sparse[index-1]; ok {
		a.last--
		return
	}
	a.last = -1
	for i := range a.sparse {
		a.last = max(a.last, i)
	}
}

func (a *Array) clone() *Array {
	return &Array{slices.Clone(a.dense), a.first, maps.Clone(a.sparse), a.last}
}

// Assoc is an associative array. It lists its keys as bash's hash table would:
// by bucket, and within one the newest first.
type Assoc struct {
	entries map[string]assocEntry
	initial uint32 // how many buckets it starts with, if not the usual 1024
	grown   uint   // how often bash's table would have grown
	clock   int
}

type assocEntry struct {
	text string
	age  int
}

func (a *Assoc) buckets() uint32 { return cmp.Or(a.initial, 1024) << (2 * a.grown) }

// Get returns an entry.
func (a *Assoc) Get(key string) (string, bool) {
	e, ok := a.entries[key]
	return e.text, ok
}

func (a *Assoc) set(key, text string) {
	e, ok := a.entries[key]
	if !ok {
		if a.entries == nil {
			a.entries = map[string]assocEntry{}
		}
		if len(a.entries) >= 2*int(a.buckets()) {
			a.grown++
			for k, e := range a.entries { // When bash's table grows, each bucket's order is reversed.
				a.entries[k] = assocEntry{e.text, -e.age}
			}
		}
		a.clock++
		e.age = a.clock
	}
	a.entries[key] = assocEntry{text, e.age}
}

// Keys returns the keys, in bash's order.
func (a *Assoc) Keys(m *budget.Meter) []string {
	return a.inOrder(m, func(key string, _ assocEntry) string { return key })
}

// inOrder returns what pick takes from each entry, in bash's order.
func (a *Assoc) inOrder(m *budget.Meter, pick func(key string, e assocEntry) string) []string {
	places := make([]place, 0, len(a.entries))
	for key, e := range a.entries {
		m.Check()
		places = append(places, place{pick(key, e), hash(key) % a.buckets(), e.age})
	}
	for _, run := range byBucket(places, a.buckets()) {
		sortChecked(m, run, func(x, y place) int { return cmp.Or(cmp.Compare(x.bucket, y.bucket), y.age-x.age) })
	}
	texts := make([]string, len(places))
	for i, p := range places {
		texts[i] = p.text
	}
	return texts
}

type place struct {
	text   string
	bucket uint32
	age    int
}

// byBucket moves places into short runs, each with lower buckets than the next. One
// sort of a million would hold up a stop for a second.
func byBucket(places []place, buckets uint32) [][]place {
	const width = 8
	if len(places) < 256 {
		return [][]place{places}
	}
	sizes := make([]int, buckets/width)
	for _, p := range places {
		sizes[p.bucket/width]++
	}
	runs, start := make([][]place, len(sizes)), 0
	for i, size := range sizes {
		runs[i], start = places[start:start], start+size
	}
	for _, p := range slices.Clone(places) {
		runs[p.bucket/width] = append(runs[p.bucket/width], p)
	}
	return runs
}

// hash is 32-bit FNV-1 over signed bytes.
func hash(s string) uint32 {
	h := uint32(2166136261)
	for i := range len(s) {
		h = h*16777619 ^ uint32(int8(s[i]))
	}
	return h
}

func (a *Assoc) clone() *Assoc { return &Assoc{maps.Clone(a.entries), a.initial, a.grown, a.clock} }

// sortChecked is slices.SortFunc for a list so long that the run may stop meanwhile.
func sortChecked[T any](m *budget.Meter, list []T, compare func(a, b T) int) {
	compared := 0
	slices.SortFunc(list, func(a, b T) int {
		compared++
		if compared&1023 == 1 {
			m.Check()
		}
		return compare(a, b)
	})
}
