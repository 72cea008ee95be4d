package ordjson

import (
	"cmp"
	"slices"
	"sort"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/view"
)

// Blocks lists the strings and arrays that pieces have been cut from without a copy.
// A piece keeps all of its block alive, so a census counts the block in its place.
type Blocks struct{ list []block }

type block struct {
	start, end uintptr
	whole      Value
	reached    bool
}

const blockSize = 40

// extent returns the addresses that a string's bytes or an array's elements take.
func extent(v Value) (start, end uintptr) {
	if a := v.Array(); a != nil {
		start = view.RefTo(&a.items[0]).Address()
		return start, start + uintptr(len(a.items))*ValueSize
	}
	return v.p.Address(), v.p.Address() + uintptr(len(v.text()))
}

// Add notes that pieces of whole are about to be used. It is a string, or an array
// with elements that [ArrayOf] made.
func (b *Blocks) Add(m *budget.Meter, whole Value) {
	start, end := extent(whole)
	// Pieces are mostly cut from what was just read, or just cut.
	if n := len(b.list); n > 0 && b.list[n-1].start <= start && end <= b.list[n-1].end {
		return
	}
	charge(m, blockSize)
	b.list = append(b.list, block{start: start, end: end, whole: whole})
}

// arrange sorts the blocks by address, and drops those that lie inside another.
func (b *Blocks) arrange() {
	slices.SortFunc(b.list, func(x, y block) int { return cmp.Or(cmp.Compare(x.start, y.start), cmp.Compare(y.end, x.end)) })
	var covered uintptr
	b.list = slices.DeleteFunc(b.list, func(x block) bool {
		inside := x.end <= covered
		covered = max(covered, x.end)
		return inside
	})
}

// Census measures the memory that values keep alive, counting what they share once.
type Census struct {
	// Total takes the count. While it is nil, values are only marked as seen, which is
	// for those that are charged already.
	Total *budget.Census

	blocks  *Blocks
	near    *block // the latest that was found, which the next piece is likely to be in
	seen    addressSet
	lengths map[uintptr]int // of long strings, by their address
	pending [][]Value
	members [][]Member
}

// NewCensus starts a census. End it with Close.
func NewCensus(blocks *Blocks) *Census {
	blocks.arrange()
	return &Census{blocks: blocks, near: new(block), lengths: map[uintptr]int{}}
}

// Close forgets the blocks that no value has reached, and so lets them be freed.
func (c *Census) Close() {
	c.blocks.list = slices.DeleteFunc(c.blocks.list, func(b block) bool { return !b.reached })
	for i := range c.blocks.list {
		c.blocks.list[i].reached = false
	}
}

// Add counts bytes that are no value.
func (c *Census) Add(n int) {
	if c.Total != nil {
		c.Total.Add(n)
	}
}

// First reports whether the census meets what r points to for the first time. That
// must be at least 16 bytes long.
func (c *Census) First(r view.Ref) bool { return c.seen.add(r.Address()) }

// Count counts values and all that is inside them. It keeps a list of what is still
// to do, since values can be nested deeper than the Go stack allows.
func (c *Census) Count(values ...Value) {
	for i := range values {
		c.value(values[i])
		c.drain()
	}
}

func (c *Census) drain() {
	for len(c.pending) > 0 || len(c.members) > 0 {
		if last := len(c.members) - 1; last >= 0 {
			member := popFront(&c.members, last)
			c.text(member.Key)
			c.value(member.Value)
		} else {
			c.value(popFront(&c.pending, len(c.pending)-1))
		}
	}
}

// popFront takes the first element of the last list, and drops that list once it is empty.
func popFront[T any](lists *[][]T, last int) T {
	list := (*lists)[last]
	if len(list) == 1 {
		*lists = (*lists)[:last]
	} else {
		(*lists)[last] = list[1:]
	}
	return list[0]
}

func (c *Census) later(values ...Value) {
	if len(values) > 0 {
		c.pending = append(c.pending, values)
	}
}

func (c *Census) value(v Value) {
	switch kind := v.Kind(); {
	case v.IsFloat():
	case kind == KindString || kind == KindNumber:
		c.text(v.text())
	case kind == KindArray && c.First(v.p):
		c.array(v.Array())
	case kind == KindObject && c.First(v.p):
		c.object(v.Object())
	}
}

// shortText is the length below which a string is taken to be part of the cost of the
// value or member that refers to it. Such strings are too close together for First.
const shortText = 16

func (c *Census) text(s string) {
	if b := c.blockAt(view.Address(s)); b != nil {
		if !b.reached {
			b.reached = true
			c.Add(blockSize + len(b.whole.text()))
		}
	} else if len(s) >= shortText {
		c.Add(c.unseen(s))
	}
}

// unseen returns how many bytes of s no string before it has been counted for. Strings
// that were built by appending share a start, and differ in length.
func (c *Census) unseen(s string) int {
	start := view.Address(s)
	if len(s) < AppendsFrom {
		if c.seen.add(start) {
			return len(s)
		}
		return 0
	}
	before := c.lengths[start]
	c.lengths[start] = max(before, len(s))
	return max(len(s)-before, 0)
}

// AppendsFrom is the length from which a string may share its start with a longer one.
const AppendsFrom = 256

func (c *Census) array(a *Array) {
	c.Add(ContainerSize)
	if a.past != nil {
		c.Add(historySize)
	}
	if a.superseded() {
		c.later(a.past.was, a.past.next.Value())
	}
	if len(a.items) == 0 {
		return
	}
	b := c.blockAt(view.RefTo(&a.items[0]).Address())
	if b == nil {
		c.Add(cap(a.items) * ValueSize)
		c.later(a.items...)
	} else if !b.reached {
		b.reached = true
		c.Add(blockSize + int(b.end-b.start))
		c.later(b.whole.Array().items...)
	}
}

func (c *Census) object(o *Object) {
	c.Add(ContainerSize + cap(o.members)*MemberSize)
	if l := o.large; l != nil {
		c.Add(largeSize + 4*len(l.table) + cap(l.living)*MemberSize)
	}
	if o.superseded() {
		c.later(o.large.was, o.large.next.Value())
	}
	if len(o.members) > 0 {
		c.members = append(c.members, o.members)
	}
}

// blockAt returns the block that holds an address, or nil.
func (c *Census) blockAt(address uintptr) *block {
	if c.near.start <= address && address < c.near.end {
		return c.near
	}
	list := c.blocks.list
	i := sort.Search(len(list), func(i int) bool { return list[i].end > address })
	if i == len(list) || list[i].start > address {
		return nil
	}
	c.near = &list[i]
	return c.near
}

// addressSet has a bit for each 16 bytes of memory, in pages that are made on demand.
type addressSet struct {
	pages      map[uintptr]*addressPage
	page       *addressPage // the latest used
	pageNumber uintptr
}

const (
	granule     = 16
	bitsPerPage = 4096
)

type addressPage [bitsPerPage / 64]uint64

// add reports whether the address is new to the set.
func (s *addressSet) add(address uintptr) bool {
	number, bit := address/granule/bitsPerPage, address/granule%bitsPerPage
	if s.page == nil || number != s.pageNumber {
		s.turnTo(number)
	}
	word, mask := &s.page[bit/64], uint64(1)<<(bit%64)
	isNew := *word&mask == 0
	*word |= mask
	return isNew
}

func (s *addressSet) turnTo(number uintptr) {
	if s.pages == nil {
		s.pages = map[uintptr]*addressPage{}
	}
	if s.pages[number] == nil {
		s.pages[number] = new(addressPage)
	}
	s.page, s.pageNumber = s.pages[number], number
}
