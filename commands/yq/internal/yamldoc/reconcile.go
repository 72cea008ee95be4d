package yamldoc

import (
	"slices"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// Reconcile returns a tree that holds now, with the comments, styles and aliases of
// old wherever they still apply. old's value is was. It serves filters that see only
// JSON. An alias that was not changed stays, and so follows a change to its anchor.
func (c *Converter) Reconcile(old *Node, was, now ordjson.Value) *Node {
	if c.equal(was, now) {
		return old.Copy(c.Meter)
	}
	c.descend()
	defer func() { c.depth-- }()
	n := old.Shell(c.Meter)
	if len(old.Content) == 0 {
		n.Style = Plain
	}
	switch {
	case old.Kind == Sequence && now.Array() != nil:
		for i, from := range c.matchItems(was.Items(), now.Items()) {
			if from < 0 {
				n.Add(c.Node(now.Items()[i]))
			} else {
				n.Add(c.Reconcile(old.Content[from], was.Items()[from], now.Items()[i]))
			}
		}
	case old.Kind == Mapping && now.Object() != nil:
		c.reconcileMembers(n, old, was.Object(), now.Object())
	default:
		fresh, notes := c.Node(now), old.Notes()
		n.Kind, n.Value, n.Style, notes.Target = fresh.Kind, fresh.Value, fresh.Style, nil
		if was.Kind() != now.Kind() || !old.HasOwnTag() {
			notes.Tag = ""
		}
		if old.Kind == String && fresh.Kind == String && (old.Style == SingleQuoted || old.Style == DoubleQuoted) {
			n.Style = old.Style
		}
		n.SetContent(fresh.Content)
		n.SetNotes(c.Meter, notes)
	}
	return n
}

// reconcileMembers keeps a merge key in place of the members that it still gives.
func (c *Converter) reconcileMembers(n, old *Node, was, now *ordjson.Object) {
	m := c.Meter
	m.Alloc(32 * len(old.Content))
	own := map[string]int{}
	for key := range old.Pairs() {
		own[c.keyText(key)] = key.Index()
	}
	merges := old.HasMerge() && !slices.ContainsFunc(was.Members(m), func(member ordjson.Member) bool {
		_, isOwn := own[member.Key]
		_, stays := now.Get(m, member.Key)
		return !isOwn && !stays
	})
	if merges {
		for key, value := range old.Pairs() {
			before, _ := was.Get(m, c.keyText(key))
			if after, stays := now.Get(m, c.keyText(key)); stays || key.Kind == Merge {
				n.Add(key.Copy(m), c.Reconcile(value, before, after))
			}
		}
	}
	for _, member := range now.Members(m) {
		before, existed := was.Get(m, member.Key)
		at, isOwn := own[member.Key]
		switch {
		case merges && (isOwn || existed && c.equal(before, member.Value)):
		case isOwn && existed:
			n.Add(old.Content[at].Copy(m), c.Reconcile(old.Content[at+1], before, member.Value))
		default:
			n.Add(New(m, String, member.Key), c.Node(member.Value))
		}
	}
}

// likeness is what an item is recognised by after a move.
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

// matchItems finds the old place of each item: that of the same value, else of one that starts the same.
func (c *Converter) matchItems(old, items []ordjson.Value) []int {
	p := newPairing(c.Meter, len(old), len(items))
	for _, like := range []func(ordjson.Value) likeness{identity, firstMember} {
		pairBy(p, func(i int) likeness { return like(old[i]) }, func(i int) likeness { return like(items[i]) })
	}
	p.pairByPlace()
	return p.from
}

// equal reports whether two values would be written the same.
func (c *Converter) equal(a, b ordjson.Value) bool {
	switch {
	case a.Same(b):
		return true
	case a.Kind() != b.Kind():
		return false
	case a.Kind() == ordjson.KindNumber:
		return a.String() == b.String()
	}
	c.descend()
	same := a.Str() == b.Str() && slices.EqualFunc(a.Items(), b.Items(), c.equal) &&
		slices.EqualFunc(a.Members(), b.Members(), func(x, y ordjson.Member) bool { return x.Key == y.Key && c.equal(x.Value, y.Value) })
	c.depth--
	return same
}
