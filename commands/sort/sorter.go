package sort

import (
	"bytes"
	"math"
	"math/bits"
	"slices"

	"github.com/vbash-dev/vbash/internal/budget"
)

// item is a line being sorted. It holds no pointers, so the collector skips it.
type item struct {
	digest     uint64
	start, end uint32 // the line, without its end
	from, to   uint32 // what is left of the key being sorted by
}

const itemSize = 24

// dropped reports whether -u left the line out.
func (it item) dropped() bool { return it.from == math.MaxUint32 }

// sorter orders items by one key at a time. It sorts a key's digests by radix,
// and looks at the text again only within runs of equal digests.
type sorter struct {
	*order
	m    *budget.Meter
	data []byte
	// spare says that a second goroutine may still be started.
	spare bool
	// scratch has room for a copy of a run of up to mediumRun items.
	scratch []item
}

// stage says what a run of items is being sorted by.
type stage struct {
	key   int // len(keys) means the order of the input
	depth int // how many digests of the key have been equal
}

const (
	maxKeys      = 1000
	maxDepth     = 16 // past this, comparing the rest of the text is faster
	smallRun     = 24
	mediumRun    = 1 << 12
	parallelSize = 1 << 14
)

func sortLines(m *budget.Meter, o *order, data []byte) []item {
	n := bytes.Count(data, []byte{o.eol})
	m.Alloc(budget.Mul(n, itemSize))
	scratchCost := 2 * min(n, mediumRun) * itemSize
	m.Alloc(scratchCost)
	defer m.Free(scratchCost)
	items, start := make([]item, n), 0
	for i := range items {
		if i%1024 == 0 {
			m.Check()
		}
		end := start + bytes.IndexByte(data[start:], o.eol)
		items[i] = item{start: uint32(start), end: uint32(end)}
		start = end + 1
	}
	s := sorter{order: o, m: m, data: data, spare: o.parallel, scratch: make([]item, min(n, mediumRun))}
	s.sort(items, stage{})
	return items
}

// sort orders items that are equal in all that comes before the stage.
func (s *sorter) sort(items []item, at stage) {
	if len(items) < 2 {
		return
	}
	if at.key == len(s.keys) {
		s.breakTie(items, at)
		return
	}
	s.m.Nest(at.key, maxKeys)
	k := &s.keys[at.key]
	for i := range items {
		s.m.Poll()
		if i%warmedLines == 0 {
			warm(s.data, items[i:])
		}
		it := &items[i]
		if at.depth == 0 {
			from, to := s.locate(k, s.data[it.start:it.end])
			it.from, it.to = it.start+uint32(from), it.start+uint32(to)
		}
		digest, used := s.digest(k, s.data[it.from:it.to])
		it.digest, it.from = digest, it.from+uint32(used)
	}
	s.sortDigests(items, at)
}

const warmedLines = 16

// warm reads a byte of each of the first few lines. Lines that are being sorted lie far
// apart, and these reads wait for memory side by side, where the real work would wait in
// turn. It is not inlined, since the compiler would then drop the reads.
//
//go:noinline
func warm(data []byte, items []item) (sum byte) {
	for _, it := range items[:min(len(items), warmedLines)] {
		sum += data[it.start] + data[it.end]
	}
	return sum
}

// breakTie deals with lines whose keys are all equal.
func (s *sorter) breakTie(items []item, at stage) {
	switch {
	case s.unique:
		first := items[0]
		for i, it := range items {
			if it.start < first.start {
				first = it
			}
			items[i].from = math.MaxUint32
		}
		items[0] = first
	case s.stable:
		for i := range items {
			items[i].digest = uint64(items[i].start)
		}
		s.sortDigests(items, at)
	}
}

func (s *sorter) sortDigests(items []item, at stage) {
	s.m.Poll()
	if len(items) <= smallRun {
		insertionSort(items)
		for len(items) > 1 {
			n := 1
			for n < len(items) && items[n].digest == items[0].digest {
				n++
			}
			if n > 1 {
				s.refine(items[:n], at)
			}
			items = items[n:]
		}
		return
	}
	var differing uint64
	for i := range items {
		differing |= items[i].digest ^ items[0].digest
	}
	if differing == 0 {
		s.refine(items, at)
		return
	}
	shift := uint(max(bits.Len64(differing)-8, 0))
	if len(items) <= mediumRun {
		s.distribute(items, shift)
	} else {
		s.partition(items, shift)
	}
	s.sortBuckets(items, shift, at)
}

func insertionSort(items []item) {
	for i := 1; i < len(items); i++ {
		it, j := items[i], i
		for ; j > 0 && items[j-1].digest > it.digest; j-- {
			items[j] = items[j-1]
		}
		items[j] = it
	}
}

// distribute groups items by the eight bits of their digests at shift, by way of the scratch.
func (s *sorter) distribute(items []item, shift uint) {
	var next [256]uint16
	shift &= 63
	low, high := 255, 0
	for i := range items {
		bucket := int(byte(items[i].digest >> shift))
		next[bucket]++
		low, high = min(low, bucket), max(high, bucket)
	}
	var total uint16
	for bucket := low; bucket <= high; bucket++ {
		next[bucket], total = total, total+next[bucket]
	}
	for _, it := range s.scratch[:copy(s.scratch, items)] {
		home := &next[byte(it.digest>>shift)]
		items[*home] = it
		*home++
	}
}

// partition is distribute in place, for a run too long to copy.
func (s *sorter) partition(items []item, shift uint) {
	var next, end [256]uint32
	shift &= 63
	for i := range items {
		end[byte(items[i].digest>>shift)]++
	}
	var total uint32
	for b, n := range end {
		next[b] = total
		total += n
		end[b] = total
	}
	// Each sweep sends every item that it meets to its bucket. The swaps do not
	// depend on one another, so their cache misses overlap.
	for unsettled := true; unsettled; {
		unsettled = false
		for b := range next {
			if end[b]-next[b] > 1024 {
				s.m.Check()
			}
			for i := next[b]; i < end[b]; i++ {
				home := &next[byte(items[i].digest>>shift)]
				items[i], items[*home] = items[*home], items[i]
				*home++
			}
			unsettled = unsettled || next[b] < end[b]
		}
	}
}

// bucketEnd returns the end of the bucket that holds item i.
func bucketEnd(items []item, i int, shift uint) int {
	bucket := items[i].digest >> shift
	for i < len(items) && items[i].digest>>shift == bucket {
		i++
	}
	return i
}

func (s *sorter) sortBuckets(items []item, shift uint, at stage) {
	if s.spare && len(items) >= parallelSize {
		if split := bucketEnd(items, len(items)*2/5, shift); split < len(items)*4/5 {
			s.spare = false
			defer s.fork(items[split:], shift, at)()
			items = items[:split]
		}
	}
	for len(items) > 1 {
		n := bucketEnd(items, 0, shift)
		if n > 1 {
			s.sortDigests(items[:n], at)
		}
		items = items[n:]
	}
}

// fork sorts buckets on a second goroutine, and returns a function that waits for it.
func (s *sorter) fork(items []item, shift uint, at stage) (join func()) {
	helper := *s
	helper.m, helper.scratch = budget.NewMeter(s.m.Context()), make([]item, mediumRun)
	done := make(chan struct{})
	started := s.m.Budget().Help(func() {
		defer close(done)
		helper.sortBuckets(items, shift, at)
	})
	return func() {
		if started {
			<-done
		}
		s.m.Check() // a helper that did not finish has stopped the run
	}
}

// refine goes on with items whose digests are equal.
func (s *sorter) refine(items []item, at stage) {
	k, following := &s.keys[at.key], stage{key: at.key + 1}
	switch {
	case items[0].digest&inexact == 0:
		s.sort(items, following)
		return
	case k.kind == 0 && at.depth < maxDepth && len(items) > 2:
		s.sort(items, stage{at.key, at.depth + 1})
		return
	}
	compare := func(a, b item) int {
		s.m.Check()
		return s.compareKeys(k, s.data[a.from:a.to], s.data[b.from:b.to])
	}
	slices.SortFunc(items, compare)
	for len(items) > 1 {
		n := 1
		for n < len(items) && compare(items[0], items[n]) == 0 {
			n++
		}
		s.sort(items[:n], following)
		items = items[n:]
	}
}
