package expr

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/vbash-dev/vbash/commands/yq/internal/yamldoc"
)

// list returns the items of what must be a sequence.
func (s scope) list(n *node, function string) []*node {
	if n == nil {
		fail("%s needs an array", function)
	}
	if n.Kind != yamldoc.Sequence {
		fail("%s only supports arrays, and was given %s", function, s.describe(n))
	}
	return n.Content
}

// like returns a collection with the style and comments of n, and copies of content.
func (s scope) like(n *node, content ...*node) *node { return s.addCopies(n.Shell(s.m), content...) }

func (s scope) filtered(n *node, keeps func(item *node) bool) *node {
	return s.like(n, slices.DeleteFunc(slices.Clone(n.Content), func(item *node) bool { return !keeps(item) })...)
}

func (l library) addCollections() {
	l.derived("length", 0, func(s scope, n *node, _ []operator) *node {
		switch n.Kind {
		case yamldoc.Null:
			return s.int(0)
		case yamldoc.Mapping:
			return s.int(len(n.Content) / 2)
		}
		return s.int(len(n.Value) + len(n.Content))
	})
	l.simple("keys", 0, func(s scope, n *node, _ []operator) *node { return s.keys(n.Resolved()) })
	l.simple("has", 1, func(s scope, n *node, args []operator) *node {
		key := s.text(args[0], n)
		n = n.Resolved()
		at, err := strconv.Atoi(key)
		return s.bool(n.Kind == yamldoc.Mapping && n.Find(s.m, key) >= 0 || n.Kind == yamldoc.Sequence && err == nil && at < len(n.Content))
	})
	l.define("contains", 1, func(args []operator) operator { return cross(containment)(identity, args[0]) })
	l.simple("map", 1, func(s scope, n *node, args []operator) *node { return s.mapped(n, args[0]) })
	l.simple("filter", 1, func(s scope, n *node, args []operator) *node {
		return s.mapped(n, l[signature{"select", 1}](args))
	})
	l.define("map_values", 1, func(args []operator) operator { return update(each(scope.children), args[0]) })
	l.derived("to_entries", 0, func(s scope, n *node, _ []operator) *node { return s.toEntries(n) })
	l.derived("from_entries", 0, func(s scope, n *node, _ []operator) *node {
		return s.commentedAs(s.fromEntries(s.list(n, "from_entries")), n)
	})
	l.simple("with_entries", 1, withEntries)
	l.derived("array_to_map", 0, func(s scope, n *node, _ []operator) *node {
		result := s.mapping()
		for i, item := range s.list(n, "array_to_map") {
			if item.Kind != yamldoc.Null {
				result.Add(s.int(i), item.Copy(s.m))
			}
		}
		return result
	})
	l.derived("pick", 1, pick)
	l.derived("omit", 1, omit)
	l.derived("flatten", 0, func(s scope, n *node, _ []operator) *node { return s.flatten(s.like(n), n, -1) })
	l.derived("flatten", 1, func(s scope, n *node, args []operator) *node { return s.flatten(s.like(n), n, s.whole(args[0], n)) })
	l.derived("pivot", 0, pivot)
	for arity, suffix := range []string{"", "_c"} {
		l.derived("any"+suffix, arity, func(s scope, n *node, args []operator) *node { return s.bool(s.some(n, args, true)) })
		l.derived("all"+suffix, arity, func(s scope, n *node, args []operator) *node { return s.bool(!s.some(n, args, false)) })
	}
	l.simple("first", 1, func(s scope, n *node, args []operator) *node {
		items := s.reading().children(n)
		if at := slices.IndexFunc(items, func(item *node) bool { return s.holds(args[0], item) }); at >= 0 {
			return items[at]
		}
		return nil
	})
}

func containment(s scope, a, b *node) *node {
	if x, y := a.Resolved(), b.Resolved(); x.Kind != y.Kind && (!x.IsScalar() || !y.IsScalar()) {
		fail("%s cannot check contained in %s", y.Tag(), x.Tag())
	}
	return s.verdict(s.contains(a, b, 0), a, b)
}

// some reports whether the condition, or with none the item itself, is as wanted for some item.
func (s scope) some(n *node, condition []operator, wanted bool) bool {
	return slices.ContainsFunc(s.list(n, "any or all"), func(item *node) bool {
		if len(condition) > 0 {
			item = s.first(condition[0], item)
		}
		return item != nil && item.Truthy() == wanted
	})
}

func (s scope) keys(n *node) *node {
	if n.IsScalar() {
		fail("cannot get keys of %s, keys only works for maps and arrays", n.Tag())
	}
	list := s.sequence()
	for i, child := range n.Content {
		if n.Kind == yamldoc.Sequence {
			list.Add(s.int(i))
		} else if i%2 == 0 {
			s.addCopies(list, child)
		}
	}
	return list
}

func (s scope) mapped(n *node, op operator) *node {
	n = n.Resolved()
	if n.IsScalar() && n.Kind != yamldoc.Null {
		return n
	}
	list := s.sequence()
	list.Style = n.Style
	for _, item := range s.reading().children(n) {
		s.addCopies(list, s.eval(op, item)...)
	}
	return list
}

func (s scope) toEntries(n *node) *node {
	if n.Kind == yamldoc.Null {
		return nil
	}
	if n.IsScalar() {
		fail("%s has no keys", n.Tag())
	}
	list := s.sequence()
	for i, key := range s.keys(n).Content {
		value := n.Content[i]
		if n.Kind == yamldoc.Mapping {
			value = n.Content[2*i+1]
		}
		list.Add(s.mapping().Add(s.str("key"), key, s.str("value"), value.Copy(s.m)))
	}
	return s.commentedAs(list, n)
}

func (s scope) fromEntries(entries []*node) *node {
	result := s.mapping()
	for i, entry := range entries {
		for _, name := range []string{"key", "value"} {
			if entry.Kind != yamldoc.Mapping || entry.Find(s.m, name) < 0 {
				fail("expected to find one '%s' entry but found 0 in position %d", name, i)
			}
			s.addCopies(result, entry.Content[entry.Find(s.m, name)+1])
		}
	}
	return result
}

func withEntries(s scope, n *node, args []operator) *node {
	entries := s.toEntries(n.Resolved())
	if entries == nil {
		return nil
	}
	result := s.fromEntries(each(func(s scope, entry *node) []*node { return s.eval(args[0], entry) })(s, entries.Content))
	return s.commentedAs(result, n)
}

// commentedAs gives a new node the comments of the one that it is made from.
func (s scope) commentedAs(result, n *node) *node {
	result.SetNotes(s.m, withComments(yamldoc.Notes{Preamble: n.Notes().Preamble}, n.Notes()))
	return result
}

func pick(s scope, n *node, args []operator) *node {
	if n.IsScalar() {
		fail("cannot pick indices from %s", s.describe(n))
	}
	result := s.like(n)
	for _, key := range s.list(s.first(args[0], n), "the argument of pick") {
		at, err := strconv.Atoi(key.Value)
		if n.Kind == yamldoc.Mapping {
			if at := n.Find(s.m, key.Value); at >= 0 {
				s.addCopies(result, n.Content[at:at+2]...)
			}
		} else if err != nil {
			fail("cannot index array with '%.60s'", key.Value)
		} else if at >= 0 && at < len(n.Content) {
			s.addCopies(result, n.Content[at])
		}
	}
	return result
}

func omit(s scope, n *node, args []operator) *node {
	keys := s.list(s.first(args[0], n), "the argument of omit")
	return s.filtered(n, func(child *node) bool {
		name := s.key(child).Value
		return !slices.ContainsFunc(keys, func(key *node) bool { return key.Value == name })
	})
}

// flatten adds to result the items of n, with that many levels of sequences opened up, or with -1 all.
func (s scope) flatten(result, n *node, levels int) *node {
	s.m.Nest(-levels, yamldoc.MaxDepth)
	for _, item := range s.list(n, "flatten") {
		if item.Kind == yamldoc.Sequence && levels != 0 {
			s.flatten(result, item, levels-1)
		} else {
			s.addCopies(result, item)
		}
	}
	return result
}

// pivot turns rows into columns.
func pivot(s scope, n *node, _ []operator) *node {
	rows := s.list(n, "pivot")
	if len(rows) == 0 {
		return s.sequence()
	}
	result := yamldoc.New(s.m, rows[0].Kind, "")
	for i, row := range rows {
		if row.IsScalar() || row.Kind != result.Kind {
			fail("can only pivot an array of arrays, or of maps")
		}
		for _, key := range s.keys(row).Content {
			column := s.child(result, key, false)[0]
			s.become(column, yamldoc.Sequence)
			s.item(column, len(rows)-1)
			s.assign(column.Content[i], s.reading().child(row, key, false)[0], true)
		}
	}
	return result
}

func (l library) addOrdering() {
	for arity, suffix := range []string{"", "_by"} {
		by := func(args []operator) operator { return append(args, identity)[0] }
		l.derived("sort"+suffix, arity, func(s scope, n *node, args []operator) *node { return s.sorted(n, by(args)) })
		l.derived("unique"+suffix, arity, func(s scope, n *node, args []operator) *node {
			result := s.like(n)
			for _, group := range s.groups(s.list(n, "unique"), by(args)) {
				s.addCopies(result, group[0])
			}
			return result
		})
	}
	l.derived("group_by", 1, func(s scope, n *node, args []operator) *node {
		result := s.sequence()
		for _, group := range s.groups(s.list(n, "group_by"), args[0]) {
			result.Add(s.sequence(group...))
		}
		return result
	})
	l.derived("reverse", 0, func(s scope, n *node, _ []operator) *node {
		result := s.like(n, s.list(n, "reverse")...)
		slices.Reverse(result.Content)
		result.SetContent(result.Content)
		return result
	})
	l.derived("shuffle", 0, func(s scope, n *node, _ []operator) *node {
		result := s.like(n, s.list(n, "shuffle")...)
		items := result.Content
		rand.New(rand.NewPCG(uint64(s.Now().UnixNano()), 0)).Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
		result.SetContent(items)
		return result
	})
	for name, sign := range map[string]int{"min": -1, "max": +1} {
		l.simple(name, 0, func(s scope, n *node, _ []operator) (best *node) {
			for _, item := range s.reading().children(n) {
				if best == nil || comparison(sign, false)(s, item, best).Truthy() {
					best = item
				}
			}
			return best
		})
	}
	l.edit("sort_keys", 1, func(s scope, n *node, args []operator) {
		for _, target := range s.reading().eval(args[0], n) {
			if target.Kind == yamldoc.Mapping {
				entries := slices.Collect(slices.Chunk(target.Content, 2))
				slices.SortStableFunc(entries, func(a, b []*node) int { return cmp.Compare(a[0].Value, b[0].Value) })
				target.SetContent(slices.Concat(entries...))
			}
		}
	})
}

// sorted sorts the items of a sequence, or the entries of a mapping by their values.
func (s scope) sorted(n *node, by operator) *node {
	if n.IsScalar() {
		fail("only an array or a map can be sorted, and not %s", s.describe(n))
	}
	type ranked struct{ entry, keys []*node }
	var list []ranked
	width := 1
	if n.Kind == yamldoc.Mapping {
		width = 2
	}
	for entry := range slices.Chunk(n.Content, width) {
		s.m.Alloc(96)
		list = append(list, ranked{entry, s.reading().eval(by, entry[width-1])})
	}
	slices.SortStableFunc(list, func(a, b ranked) int { return slices.CompareFunc(a.keys, b.keys, s.order) })
	result := s.like(n)
	for _, r := range list {
		s.addCopies(result, r.entry...)
	}
	return result
}

// groups gathers the items that have the same key, in the order in which the keys first come.
func (s scope) groups(items []*node, by operator) (groups [][]*node) {
	places := map[string]int{}
	for _, item := range items {
		key := "null"
		if result := s.first(by, item); result != nil {
			key = s.toString(result)
		}
		at, found := places[key]
		if !found {
			s.m.Alloc(96 + len(key))
			at, places[key], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[at] = s.push(groups[at], item)
	}
	return groups
}
