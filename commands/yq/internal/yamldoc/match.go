package yamldoc

import (
	"math"
	"slices"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// step is one entry of a rewritten collection.
type step struct {
	old    int // the entry whose text it starts from, or -1
	member ordjson.Member
}

// plan pairs the entries of v with those of n, which is the same kind of collection.
func (ed *editor) plan(n *node, v ordjson.Value) []step {
	if v.Array() != nil {
		return ed.planItems(n.entries, v.Items())
	}
	return ed.planMembers(n, v.Object())
}

// planMembers keeps a merge key in place of the members that it still gives.
func (ed *editor) planMembers(n *node, o *ordjson.Object) []step {
	ed.m.Churn((len(n.entries) + o.Len()) * 2 * ordjson.MemberSize)
	own := make(map[string]int, len(n.entries))
	var merges []int
	for i := range n.entries {
		if e := &n.entries[i]; e.isMerge {
			merges = append(merges, i)
		} else {
			own[e.key] = i
		}
	}
	if ed.expand || slices.ContainsFunc(merges, func(i int) bool { return !ed.hasKeysOf(o, n.entries[i].value.value) }) {
		merges = nil // a key that it gives was deleted
	}
	var steps, added []step
	for _, member := range o.Members(ed.m) {
		ed.m.Check()
		if i, isOwn := own[member.Key]; isOwn {
			steps = append(steps, step{i, member})
		} else if len(merges) == 0 {
			steps = append(steps, step{-1, member})
		} else if was, existed := n.value.Object().Get(ed.m, member.Key); !existed || !ed.equal(was, member.Value) {
			added = append(added, step{-1, member})
		}
	}
	for _, i := range merges {
		steps = append(steps, step{i, ordjson.Member{Value: n.entries[i].value.value}})
	}
	if len(merges) > 0 { // the order of the members says little about that of the entries
		slices.SortFunc(steps, func(a, b step) int { return a.old - b.old })
	}
	return append(steps, added...)
}

func (ed *editor) hasKeysOf(o *ordjson.Object, merged ordjson.Value) bool {
	for _, source := range mergeSources(merged) {
		for _, member := range source.Members() {
			ed.m.Check()
			if _, found := o.Get(ed.m, member.Key); !found {
				return false
			}
		}
	}
	return true
}

// likeness is what an element is recognised by after a move.
type likeness struct {
	array  *ordjson.Array
	object *ordjson.Object
	kind   ordjson.Kind
	key    string
	text   string
	number float64
}

func identity(v ordjson.Value) likeness {
	return likeness{array: v.Array(), object: v.Object(), kind: v.Kind(), text: v.Str(), number: v.Float()}
}

// firstMember recognises a mapping that was changed, by what is usually its name.
func firstMember(v ordjson.Value) likeness {
	members := v.Members()
	if len(members) == 0 {
		return identity(v)
	}
	l := identity(members[0].Value)
	l.key = members[0].Key + ":"
	return l
}

// planItems finds each item's old entry: the same value, else one that starts the
// same, else the one in its place.
func (ed *editor) planItems(entries []entry, items []ordjson.Value) []step {
	ed.m.Churn((len(entries) + len(items)) * 4 * ordjson.MemberSize)
	steps, used := make([]step, len(items)), make([]bool, len(entries))
	for i, item := range items {
		steps[i] = step{-1, ordjson.Member{Value: item}}
	}
	pair := func(i, old int) {
		if ed.m.Check(); steps[i].old < 0 && old < len(used) && !used[old] {
			steps[i].old, used[old] = old, true
		}
	}
	for _, like := range []func(ordjson.Value) likeness{identity, firstMember} {
		waiting := map[likeness][]int{}
		for old := range entries {
			l := like(entries[old].value.value)
			if len(items) == len(entries) && l == like(items[old]) {
				pair(old, old)
			}
			if ed.m.Check(); !used[old] {
				waiting[l] = append(waiting[l], old)
			}
		}
		for i, item := range items {
			if l := like(item); steps[i].old < 0 && len(waiting[l]) > 0 {
				pair(i, waiting[l][0])
				waiting[l] = waiting[l][1:]
			}
		}
	}
	next := 0
	for i := range steps {
		if pair(i, next); steps[i].old >= 0 {
			next = max(next, steps[i].old+1)
		}
	}
	return steps
}

// equal reports whether two values would be written the same.
func (ed *editor) equal(a, b ordjson.Value) bool {
	switch {
	case a.Same(b):
		return true
	case a.Kind() != b.Kind():
		return false
	case a.Kind() == ordjson.KindNumber:
		return math.IsNaN(a.Float()) == math.IsNaN(b.Float()) && a.String() == b.String()
	}
	ed.descend()
	same := a.Str() == b.Str() && slices.EqualFunc(a.Items(), b.Items(), ed.equal) &&
		slices.EqualFunc(a.Members(), b.Members(), func(x, y ordjson.Member) bool { return x.Key == y.Key && ed.equal(x.Value, y.Value) })
	ed.depth--
	return same
}

// holds reports whether n has the value v, but for what aliases and merge keys give.
func (ed *editor) holds(n *node, v ordjson.Value) bool {
	switch ed.m.Check(); {
	case n.form == alias:
		return true
	case n.form < alias || n.value.Kind() != v.Kind():
		return ed.equal(n.value, v)
	case v.Array() != nil:
		return slices.EqualFunc(n.entries, v.Items(), func(e entry, item ordjson.Value) bool { return ed.holds(&e.value, item) })
	}
	merging := false
	for i := range n.entries {
		e := &n.entries[i]
		if member, found := v.Object().Get(ed.m, e.key); e.isMerge {
			merging = true
		} else if !found || !ed.holds(&e.value, member) {
			return false
		}
	}
	return merging || len(n.entries) == v.Object().Len()
}
