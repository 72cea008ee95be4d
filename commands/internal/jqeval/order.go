package jqeval

import (
	"cmp"
	"slices"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// ordering is a builtin that arranges items by keys, of which there is one for each.
type ordering func(m *machine, items, keys []Value) Value

func (t table) addOrdering() {
	const unsortable, uniterable = "cannot be sorted, as they are not both arrays", "cannot be iterated over"
	t.value0("sort", byValue(sortItems, false))
	t.value0("unique", byValue(uniqueItems, false))
	t.value0("min", byValue(least, true))
	t.value0("max", byValue(greatest, true))
	t.filter1("sort_by", byKey(sortItems, unsortable))
	t.filter1("unique_by", byKey(uniqueItems, unsortable))
	t.filter1("group_by", byKey(groupItems, unsortable))
	t.filter1("min_by", byKey(least, uniterable))
	t.filter1("max_by", byKey(greatest, uniterable))
	t.value1("bsearch", binarySearch)
}

func byValue(arrange ordering, isExtreme bool) func0 {
	return func(m *machine, v Value) (Value, error) {
		switch {
		case isArray(v):
			return arrange(m, m.items(v), m.items(v)), m.compared("Comparison")
		case isExtreme:
			return null, m.pairError(v, v, "cannot be iterated over")
		}
		return null, m.typeError(v, "cannot be sorted, as it is not an array")
	}
}

func byKey(arrange ordering, problem string) func(code) code {
	return func(f code) code {
		return compute(func(e *env, v Value) (Value, error) {
			items, err := e.m.elements(v)
			if err != nil {
				return null, err
			}
			keys, err := sortKeys(e, &f, items, f.single() && isArray(v))
			if err != nil {
				return null, err
			}
			if !isArray(v) {
				return null, e.m.pairError(v, e.m.array(keys), problem)
			}
			return arrange(e.m, items, keys), e.m.compared("Comparison")
		})
	}
}

// sortKeys returns [f] for each item. While each has one key, bare lets it go without the array.
func sortKeys(e *env, f *code, items []Value, bare bool) (_ []Value, err error) {
	keys := sized[Value](e.m, len(items))
	var outputs []Value
	e.m.keep(&keys)
	turn := e.m.open()
	for _, v := range items {
		e.m.meter.Step()
		e.m.close(turn)
		if outputs, err = f.collect(e, v, outputs[:0]); err != nil {
			return nil, err
		}
		if bare && len(outputs) == 1 {
			keys = append(keys, outputs[0])
			continue
		}
		for i := 0; bare && i < len(keys); i++ {
			keys[i] = e.m.tuple(keys[i])
		}
		keys, bare = append(keys, e.m.tuple(outputs...)), false
	}
	return keys, nil
}

// ranked is a key, and the place of its item.
type ranked struct {
	key Value
	at  int
}

func (m *machine) sortRanked(list []ranked) {
	if slices.ContainsFunc(list, func(r ranked) bool { return !r.key.IsFloat() }) {
		slices.SortFunc(list, func(a, b ranked) int { return cmp.Or(m.compare(a.key, b.key, 0), a.at-b.at) })
		return
	}
	slices.SortFunc(list, func(a, b ranked) int {
		m.meter.Check()
		return cmp.Or(cmp.Compare(a.key.Float(), b.key.Float()), a.at-b.at)
	})
}

func (m *machine) rank(keys []Value) []ranked {
	list := sized[ranked](m, len(keys))
	for i, key := range keys {
		list = append(list, ranked{key, i})
	}
	m.sortRanked(list)
	return list
}

func sortItems(m *machine, items, keys []Value) Value {
	sorted := sized[Value](m, len(items))
	for _, r := range m.rank(keys) {
		sorted = append(sorted, items[r.at])
	}
	return m.array(sorted)
}

// classify numbers the distinct keys in their order, and returns each key's number.
func (m *machine) classify(keys []Value) (classes []int32, count int) {
	classes = sized[int32](m, len(keys))[:len(keys)]
	// Keys mostly repeat, so only the first of each string or float is sorted.
	type scalar struct {
		text   string
		number float64
		kind   ordjson.Kind
	}
	firsts := map[scalar]int32{}
	var distinct []ranked
	for i, key := range keys {
		m.meter.Check()
		if isScalar(key) && (!isNumber(key) || key.IsFloat()) {
			id := scalar{key.Str(), key.Float(), key.Kind()}
			if first, seen := firsts[id]; seen {
				classes[i] = -1 - first
				continue
			} else if len(firsts) < 1<<14 {
				firsts[id] = int32(i)
			}
		}
		distinct = push(m, distinct, ranked{key, i})
	}
	m.sortRanked(distinct)
	for i, r := range distinct {
		if i == 0 || !m.equal(r.key, distinct[i-1].key, 0) {
			count++
		}
		classes[r.at] = int32(count - 1)
	}
	for i, class := range classes {
		if class < 0 {
			classes[i] = classes[-1-class]
		}
	}
	return classes, count
}

func groupItems(m *machine, items, keys []Value) Value {
	classes, count := m.classify(keys)
	ends := sized[int](m, count+1)[:count+1]
	for _, class := range classes {
		ends[class+1]++
	}
	for i := range count {
		ends[i+1] += ends[i]
	}
	arranged := sized[Value](m, len(items))[:len(items)]
	for i, class := range classes {
		arranged[ends[class]] = items[i]
		ends[class]++
	}
	arranged = m.elementsToCut(arranged)
	groups, start := sized[Value](m, count), 0
	for _, end := range ends[:count] {
		groups, start = append(groups, m.array(arranged[start:end])), end
	}
	return m.array(groups)
}

func uniqueItems(m *machine, items, keys []Value) Value {
	classes, count := m.classify(keys)
	firsts := sized[Value](m, count)[:count]
	for i, class := range slices.Backward(classes) {
		firsts[class] = items[i]
	}
	return m.array(firsts)
}

func least(m *machine, items, keys []Value) Value { return m.extreme(items, keys, true) }

func greatest(m *machine, items, keys []Value) Value { return m.extreme(items, keys, false) }

// extreme returns the first of the least items, or the last of the greatest.
func (m *machine) extreme(items, keys []Value, wantLeast bool) Value {
	if len(items) == 0 {
		return null
	}
	best := 0
	for i := 1; i < len(keys); i++ {
		if m.compare(keys[i], keys[best], 0) < 0 == wantLeast {
			best = i
		}
	}
	return items[best]
}

func binarySearch(m *machine, v, target Value) (Value, error) {
	if !isArray(v) {
		return null, m.typeError(v, "cannot be searched from")
	}
	low, high := 0, m.size(v)
	for low < high {
		middle := low + (high-low)/2
		switch order := m.compare(target, v.Array().At(m.meter, middle), 0); {
		case order == 0:
			return ordjson.Int(middle), m.compared("Comparison")
		case order < 0:
			high = middle
		default:
			low = middle + 1
		}
	}
	return ordjson.Int(-1 - low), nil
}
