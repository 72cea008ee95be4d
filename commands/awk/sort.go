package awk

import (
	"cmp"
	"slices"
	"strings"
)

// item is an element that is being sorted.
type item struct {
	key  key
	cell cell
	// Items go by rank, then number, then text, and last by key.
	rank   int
	number float64
	text   string
	folded string // the text, under IGNORECASE
}

// sorted returns a's elements in the order that how names: a rule such as
// "@val_num_desc", or a function of the program.
func (m *machine) sorted(a *array, how string) []*item {
	keys := a.keys(m)
	m.meter.Alloc(len(keys) * (itemSize + 16))
	items, list := make([]item, len(keys)), make([]*item, len(keys))
	for i, k := range keys {
		m.meter.Check()
		items[i].key, items[i].cell = k, *a.find(m, k)
		items[i].cell.spare = 0
		list[i] = &items[i]
	}
	if how == "@unsorted" || len(list) == 0 {
		return list
	}
	m.sorts = append(m.sorts, items)
	defer func() { m.sorts = dropLast(m.sorts) }()
	compare, direction := m.comparison(items, how)
	m.meter.Alloc(48 * len(list))
	handles := make([]handle, 2*len(list))
	for i, it := range list {
		handles[i] = handle{index: int32(i), rank: int16(it.rank * direction), number: it.number * float64(direction)}
		handles[i].bare = isRule(how) && it.text == "" && it.key.kind == kindIndex
	}
	m.mergeSort(handles[:len(list)], handles[len(list):], func(x, y handle) bool {
		if x.bare && y.bare && x.rank == y.rank && x.number == y.number {
			return true
		}
		m.meter.Check()
		return compare(&items[x.index], &items[y.index]) <= 0
	})
	for i := range list {
		list[i] = &items[handles[i].index]
	}
	return list
}

// handle stands for an item, with enough of it to decide most comparisons.
type handle struct {
	index  int32
	rank   int16
	bare   bool // whether the item has nothing more to be compared by
	number float64
}

// isRule reports whether an order is one of gawk's own. No function's name can start as theirs do.
func isRule(how string) bool { return strings.HasPrefix(how, "@") }

// mergeSort is stable, and asks the questions that glibc's qsort asks, so even a
// function that is no true order gives gawk's result.
func (m *machine) mergeSort(list, spare []handle, inOrder func(x, y handle) bool) {
	if len(list) < 2 {
		return
	}
	m.work(len(list))
	left, right := list[:len(list)/2], list[len(list)/2:]
	m.mergeSort(left, spare, inOrder)
	m.mergeSort(right, spare, inOrder)
	merged := spare[:0]
	for len(left) > 0 && len(right) > 0 {
		x, y := left[0], right[0]
		first := x.number < y.number
		if x.rank != y.rank || !first && !(x.number > y.number) {
			first = inOrder(x, y)
		}
		if first {
			merged, left = append(merged, x), left[1:]
		} else {
			merged, right = append(merged, y), right[1:]
		}
	}
	copy(list, append(merged, left...))
}

// comparison prepares the items for the order that how names, and returns it.
func (m *machine) comparison(items []item, how string) (compare func(x, y *item) int, direction int) {
	rule, descending := strings.CutSuffix(how, "_desc")
	if !descending {
		rule = strings.TrimSuffix(how, "_asc")
	}
	if rule == how || !slices.Contains([]string{"@ind_str", "@ind_num", "@val_str", "@val_num", "@val_type"}, rule) {
		return m.userComparison(how), 1
	}
	for i := range items {
		m.meter.Check()
		m.prepare(&items[i], rule)
	}
	direction = 1
	if descending {
		direction = -1
	}
	return func(x, y *item) int {
		if descending {
			x, y = y, x
		}
		switch {
		case x.rank != y.rank:
			return x.rank - y.rank
		case x.number != y.number:
			return -cmp.Compare(-x.number, -y.number) // NaN comes last
		}
		if x.text != y.text {
			return cmp.Or(strings.Compare(x.folded, y.folded), strings.Compare(x.text, y.text))
		}
		return m.compareStrings(x.tieBreaker(), y.tieBreaker())
	}, direction
}

// tieBreaker orders equal values. Keys that gawk holds as integers keep their order.
func (it *item) tieBreaker() string {
	if it.key.kind == kindIndex {
		return ""
	}
	return it.key.String()
}

func (m *machine) prepare(it *item, rule string) {
	v := it.cell.value()
	switch {
	case rule == "@ind_str":
		it.text = it.key.String()
		if it.key.kind == kindIndex {
			it.key.kind = kindString
		}
	case rule == "@ind_num":
		it.text = it.key.String()
		it.number = m.parse(it.text)
	case it.cell.isArray():
		it.rank = 2
	case !it.cell.isScalar():
		it.rank = -1
	case rule == "@val_str":
		it.text = m.string(v)
	case rule == "@val_num":
		it.number, it.text = m.number(v), m.string(v)
	default:
		if n, ok := m.numeric(v); ok {
			it.number = n
		} else {
			it.rank, it.text = 1, v.s
		}
	}
	if m.ignoreCase {
		it.folded = m.changeCase(it.text, false)
	}
}

func (m *machine) userComparison(name string) func(x, y *item) int {
	f := m.prog.functions[name]
	if f == nil {
		m.fatalf("sort comparison function `%s' is not defined", name)
	}
	return func(x, y *item) int {
		args := [...]cell{cellOf(text(x.key.String())), x.cell, cellOf(text(y.key.String())), y.cell}
		saved := m.stack
		frame := m.newFrame(len(f.params))
		copy(frame, args[:])
		m.enterStack(sortStack)
		result := m.number(m.invoke(f, frame))
		m.leaveStack(sortStack)
		m.stack = saved
		return cmp.Compare(result, 0)
	}
}

// sortStack estimates the Go stack that a sort takes below its comparison.
const sortStack = 4 << 10

// loopKeys returns the keys that a for loop visits.
func (m *machine) loopKeys(a *array) []key {
	how := m.procinfo("sorted_in")
	if how == nil || !how.isScalar() || m.string(how.value()) == "" {
		return a.keys(m)
	}
	items := m.sorted(a, m.string(how.value()))
	keys := make([]key, len(items))
	for i, it := range items {
		keys[i] = it.key
	}
	return keys
}

// compileSort compiles asort and asorti.
func compileSort(c *compiler, n *node) code {
	byIndex := n.text == "asorti"
	source := c.arrayArgument(n, 0, n.text+": first argument is not an array")
	target := c.arrayArgument(n, 1, n.text+": second argument is not an array")
	how := c.optionalString(n, 2, "")
	return code{number: func(m *machine) float64 {
		from := source(m)
		to := from
		if target != nil {
			to = target(m)
		}
		order := cmp.Or(how(m), "@val_type_asc")
		if byIndex && len(n.args) < 3 {
			order = "@ind_str_asc"
		}
		items := m.sorted(from, order)
		cells := make([]cell, len(items))
		for i, it := range items {
			cells[i] = it.cell
			if byIndex {
				cells[i] = cellOf(m.loopValue(it.key))
			} else if it.cell.isArray() && to != from {
				cells[i].array = m.copyArray(it.cell.array, 0)
			}
		}
		return float64(copy(to.reset(m, len(cells)), cells))
	}}
}

func (m *machine) copyArray(a *array, depth int) *array {
	m.meter.Nest(depth, maxNesting)
	twin := m.newArray(a.name, a.parent)
	twin.used = true
	for _, k := range a.keys(m) {
		m.meter.Check()
		c := *a.find(m, k)
		c.spare = 0
		if c.isArray() {
			c.array = m.copyArray(c.array, depth+1)
		}
		*twin.ensure(m, k) = c
	}
	return twin
}
