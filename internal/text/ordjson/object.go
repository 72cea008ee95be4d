package ordjson

import (
	"hash/maphash"
	"math/bits"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/view"
)

// Member is a key of an object, and its value.
type Member struct {
	Key   string
	Value Value
}

// Object is a JSON object, with its keys in the order in which they were added.
// Its methods charge m, which may be nil, for what they allocate.
type Object struct {
	members []Member
	large   *large // nil for an object short enough to search in order
}

// large is what a long object needs beside its members.
type large struct {
	history[Object]
	table   []int32 // open addressing; each slot is a place in members plus one
	seed    maphash.Seed
	deleted int      // places in members that are marked kindDeleted
	living  []Member // members without those, made on demand
}

// NewObject returns an empty object with room for n members.
func NewObject(m *budget.Meter, n int) *Object {
	charge(m, ContainerSize+n*MemberSize)
	switch n {
	case 0:
		return new(Object)
	case 1:
		return objectWithRoom(func(room *[1]Member) []Member { return room[:0] })
	case 2:
		return objectWithRoom(func(room *[2]Member) []Member { return room[:0] })
	case 3:
		return objectWithRoom(func(room *[3]Member) []Member { return room[:0] })
	case 4:
		return objectWithRoom(func(room *[4]Member) []Member { return room[:0] })
	case 5, 6:
		return objectWithRoom(func(room *[6]Member) []Member { return room[:0] })
	}
	return &Object{members: make([]Member, 0, n)}
}

// objectWithRoom makes an object and its members in one allocation.
func objectWithRoom[A any](slice func(*A) []Member) *Object {
	both := new(struct {
		Object
		room A
	})
	both.members = slice(&both.room)
	return &both.Object
}

// ObjectOf returns an object of members. Of two with one key, the first gives the
// place and the last the value.
func ObjectOf(members ...Member) Value {
	o := NewObject(nil, len(members))
	for _, member := range members {
		o.Set(nil, member.Key, member.Value)
	}
	return o.Value()
}

// Value returns the object as a Value.
func (o *Object) Value() Value {
	return Value{p: view.RefTo(o), n: uint64(KindObject) << kindShift}
}

// Len returns the number of members.
func (o *Object) Len() int {
	switch {
	case o.large == nil:
		return len(o.members)
	case o.superseded():
		return o.large.length - o.large.deleted
	}
	return len(o.members) - o.large.deleted
}

// Get returns the value of a key, and whether there is one.
func (o *Object) Get(m *budget.Meter, key string) (Value, bool) {
	if i := o.find(m, key); i >= 0 {
		return o.members[i].Value, true
	}
	return Value{}, false
}

// Members returns the members in order. They must not be changed.
func (o *Object) Members(m *budget.Meter) []Member {
	l := o.large
	if l == nil {
		return o.members
	}
	if o.superseded() {
		o.restore(m)
	}
	if l.credit > 0 {
		l.credit = 0
	}
	if l.deleted == 0 {
		return o.members
	}
	if l.living == nil {
		charge(m, len(o.members)*MemberSize)
		l.living = slices.DeleteFunc(slices.Clone(o.members), isDeleted)
	}
	return l.living
}

func isDeleted(member Member) bool { return member.Value.Kind() == kindDeleted }

// Sorted returns the members in the order of their keys. They must not be changed.
func (o *Object) Sorted(m *budget.Meter) []Member {
	members := o.Members(m)
	byKey := func(a, b Member) int {
		check(m)
		return strings.Compare(a.Key, b.Key)
	}
	if !slices.IsSortedFunc(members, byKey) {
		charge(m, len(members)*MemberSize)
		members = slices.Clone(members)
		slices.SortFunc(members, byKey)
	}
	return members
}

// Set adds or replaces a member in place. It is for an object that NewObject or
// Clone returned and that is not shared yet.
func (o *Object) Set(m *budget.Meter, key string, v Value) {
	if i := o.find(m, key); i >= 0 {
		o.members[i].Value = v
		return
	}
	o.Add(m, key, v)
}

// Add is Set for a key that the object is known to lack.
func (o *Object) Add(m *budget.Meter, key string, v Value) {
	o.members = append(Grow(m, o.members, 1), Member{key, v})
	switch n := len(o.members); {
	case o.large != nil && 2*n <= len(o.large.table):
		o.enter(n - 1)
	case n >= shareFrom:
		o.reindex(m)
	}
}

// Clone returns a copy for Set to change, with room for extra more members.
func (o *Object) Clone(m *budget.Meter, extra int) *Object {
	members := o.Members(m)
	c := NewObject(m, len(members)+extra)
	c.members = append(c.members, members...)
	if l := o.large; l != nil && l.deleted == 0 {
		charge(m, 4*len(l.table))
		c.large = &large{table: slices.Clone(l.table), seed: l.seed}
	} else if len(members) >= shareFrom {
		c.reindex(m)
	}
	return c
}

// With returns the object with key set to v.
func (o *Object) With(m *budget.Meter, key string, v Value) *Object {
	at := o.find(m, key)
	next := o.successor(m, at)
	if at >= 0 && len(next.members) > at && next.members[at].Key == key {
		next.members[at].Value = v
	} else {
		next.Set(m, key, v)
	}
	return next
}

// Without returns the object without key.
func (o *Object) Without(m *budget.Meter, key string) *Object {
	at := o.find(m, key)
	if at < 0 {
		return o
	}
	next := o.successor(m, at)
	at = next.find(m, key)
	if next.large == nil {
		next.members = slices.Delete(next.members, at, at+1)
		return next
	}
	next.members[at].Value = Value{n: uint64(kindDeleted) << kindShift}
	next.large.deleted++
	return next
}

// successor returns a version in which the caller may change the member that is
// at the given place in o, or with -1 add one.
func (o *Object) successor(m *budget.Meter, at int) *Object {
	l := o.large
	if l == nil || l.credit == 0 {
		extra := 0
		if at < 0 {
			extra = 1
		}
		next := o.Clone(m, extra)
		if next.large != nil {
			next.large.credit = len(next.members)
		}
		return next
	}
	next := new(struct {
		Object
		state large
	})
	charge(m, ContainerSize+largeSize)
	next.state = large{table: l.table, seed: l.seed, deleted: l.deleted}
	next.members, next.large, next.state.credit = o.members, &next.state, l.credit-1
	l.next, l.length, l.at = &next.Object, len(o.members), at
	if at >= 0 {
		l.was = o.members[at].Value
	}
	o.members, l.table = nil, nil
	return &next.Object
}

func (o *Object) superseded() bool { return o.large != nil && o.large.next != nil }

// restore gives an old version storage of its own.
func (o *Object) restore(m *budget.Meter) {
	var chain []*large
	newest := o
	for ; newest.superseded(); newest = newest.large.next {
		chain = append(Grow(m, chain, 1), newest.large)
	}
	charge(m, o.large.length*MemberSize)
	o.members = slices.Clone(newest.members[:o.large.length])
	for _, h := range slices.Backward(chain) {
		if h.at >= 0 && h.at < len(o.members) {
			o.members[h.at].Value = h.was
		}
	}
	o.large.history = history[Object]{}
	o.reindex(m)
}

// find returns the place of key in members, or -1.
func (o *Object) find(m *budget.Meter, key string) int {
	if o.large == nil {
		for i := range o.members {
			if k := o.members[i].Key; len(k) == len(key) && (k == "" || k[0] == key[0] && k == key) {
				return i
			}
		}
		return -1
	}
	if o.superseded() {
		o.restore(m)
	}
	at := int(*o.slot(key)) - 1
	if at >= 0 && isDeleted(o.members[at]) {
		return -1
	}
	return at
}

// slot returns the table's slot for key: the one that has it, or a free one.
func (o *Object) slot(key string) *int32 {
	table := o.large.table
	mask := uint64(len(table) - 1)
	for h := maphash.String(o.large.seed, key); ; h++ {
		if slot := &table[h&mask]; *slot == 0 || o.members[*slot-1].Key == key {
			return slot
		}
	}
}

func (o *Object) enter(at int) { *o.slot(o.members[at].Key) = int32(at + 1) }

func (o *Object) reindex(m *budget.Meter) {
	if o.large == nil {
		o.large = &large{seed: maphash.MakeSeed()}
	}
	size := 2 << bits.Len(uint(len(o.members)))
	charge(m, 4*size+largeSize)
	o.large.table = make([]int32, size)
	for at := range o.members {
		check(m) // a key may be long
		o.enter(at)
	}
}
