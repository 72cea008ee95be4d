package jqeval

import (
	"math"
	"slices"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

func (t table) addCollections() {
	t.value0("length", length)
	t.value0("keys", func(m *machine, v Value) (Value, error) { return m.keys(v, true) })
	t.value0("keys_unsorted", func(m *machine, v Value) (Value, error) { return m.keys(v, false) })
	t.value1("has", has)
	t.value1("in", func(m *machine, key, v Value) (Value, error) { return has(m, v, key) })
	t.value1("contains", contains)
	t.value1("inside", func(m *machine, part, whole Value) (Value, error) { return contains(m, whole, part) })
	t.filter1("map", mapping)
	t.filter1("map_values", func(f code) code {
		return compute(func(e *env, v Value) (Value, error) { return mapValues(e, &f, v) })
	})
	t.filter0("add", sum(iterate(false)))
	t.filter1("add", sum)
	t.value0("to_entries", toEntries)
	t.value0("from_entries", fromEntries)
	t.filter1("with_entries", func(f code) code { return pipe(apply0(toEntries), pipe(mapping(f), apply0(fromEntries))) })
	t.value0("reverse", reverse)
	t.value0("flatten", func(m *machine, v Value) (Value, error) { return m.flatten(v, ordjson.Int(-1)) })
	t.value1("flatten", func(m *machine, v, depth Value) (Value, error) {
		if m.compare(depth, ordjson.Int(0), 0) < 0 {
			return null, m.fail("flatten depth must not be negative")
		}
		return m.flatten(v, depth)
	})
	t.value0("transpose", transpose)
	t.filter0("combinations", combinations())
	t.filter1("combinations", func(n code) code {
		copies := combine([]code{numberRange(constant(ordjson.Int(0)), n)}, func(_ *env, in item, _ []Value) (Value, error) { return in.v, nil })
		return pipe(collectArray(copies), combinations())
	})
	t.value1("indices", indices)
	t.filter1("index", func(part code) code { return pipe(apply1(part, indices), field(ordjson.Int(0), false)) })
	t.filter1("rindex", func(part code) code { return pipe(apply1(part, indices), field(ordjson.Int(-1), false)) })
	t.filter1("INDEX", func(key code) code { return indexBy(iterate(false), key) })
	t.filter2("INDEX", indexBy)
	t.filter2("JOIN", func(index, key code) code {
		return combine([]code{index}, func(e *env, in item, index []Value) (Value, error) {
			pair := joinRow(index[0], key)
			return mapElements(e, &pair, in.v)
		})
	})
	t[signature{"JOIN", 3}] = func(args []code) code { return joinRows(args[0], args[1], args[2]) }
	t[signature{"JOIN", 4}] = func(args []code) code { return pipe(joinRows(args[0], args[1], args[2]), args[3]) }
}

// size returns the length of an array or an object, and 0 for another kind.
func (m *machine) size(v Value) int {
	switch {
	case isArray(v):
		return v.Array().Len()
	case isObject(v):
		return v.Object().Len()
	}
	return 0
}

func length(m *machine, v Value) (Value, error) {
	switch {
	case isBoolean(v):
		return null, m.typeError(v, "has no length")
	case isNumber(v) && math.Signbit(v.Float()):
		return v.Negate(), nil
	case isNumber(v):
		return v, nil
	case isString(v):
		return ordjson.Int(runeCount(v.Str())), nil
	}
	return ordjson.Int(m.size(v)), nil
}

func (m *machine) keys(v Value, sorted bool) (Value, error) {
	if isScalar(v) {
		return null, m.typeError(v, "has no keys")
	}
	list := sized[Value](m, m.size(v))
	if isArray(v) {
		for i := range m.size(v) {
			list = append(list, ordjson.Int(i))
		}
		return m.array(list), nil
	}
	members := m.members(v)
	if sorted {
		members = v.Object().Sorted(m.meter)
	}
	for _, entry := range members {
		list = append(list, ordjson.String(entry.Key))
	}
	return m.array(list), nil
}

func has(m *machine, v, key Value) (Value, error) {
	switch {
	case v.IsNull():
		return ordjson.Bool(false), nil
	case isObject(v) && isString(key):
		_, found := v.Object().Get(m.meter, key.Str())
		return ordjson.Bool(found), nil
	case isArray(v) && isNumber(key):
		return ordjson.Bool(key.Float() > -1 && key.Float() < float64(m.size(v))), nil
	}
	return null, m.fail("Cannot check whether %s has a %s key", v.Kind(), key.Kind())
}

func mapping(f code) code {
	return compute(func(e *env, v Value) (Value, error) { return mapElements(e, &f, v) })
}

func mapElements(e *env, f *code, v Value) (Value, error) {
	items, err := e.m.elements(v)
	// A filter may keep few, so a long result is not allocated in advance.
	results := sized[Value](e.m, min(len(items), 1024))
	e.m.keep(&results)
	turn := e.m.open()
	for i := 0; i < len(items) && err == nil; i++ {
		e.m.meter.Step()
		e.m.close(turn)
		results, err = f.collect(e, items[i], results)
	}
	return e.m.array(results), err
}

// mapValues is .[] |= f.
func mapValues(e *env, f *code, v Value) (Value, error) {
	if !isObject(v) {
		once := first(*f)
		return mapElements(e, &once, v)
	}
	o := ordjson.NewObject(e.m.meter, e.m.size(v))
	e.m.hold(item{v: o.Value()})
	turn := e.m.open()
	for _, entry := range e.m.members(v) {
		e.m.meter.Step()
		e.m.close(turn)
		if result, err := f.first(e, item{v: entry.Value}); err == nil {
			o.Add(e.m.meter, entry.Key, result.v)
		} else if err != errEmpty {
			return null, err
		}
	}
	return o.Value(), nil
}

func sum(f code) code {
	return compute(func(e *env, in Value) (total Value, err error) {
		e.m.keep(&total)
		err = f.each(e, item{v: in}, func(term item) (err error) {
			total, err = add(e.m, total, term.v)
			return err
		})
		return total, err
	})
}

func toEntries(m *machine, v Value) (Value, error) {
	if isScalar(v) {
		return null, m.typeError(v, "has no keys")
	}
	entries := sized[Value](m, m.size(v))
	if isArray(v) {
		for i, element := range m.items(v) {
			entries = append(entries, m.object(member("key", ordjson.Int(i)), member("value", element)))
		}
		return m.array(entries), nil
	}
	for _, entry := range m.members(v) {
		entries = append(entries, m.object(member("key", ordjson.String(entry.Key)), member("value", entry.Value)))
	}
	return m.array(entries), nil
}

func fromEntries(m *machine, v Value) (Value, error) {
	entries, err := m.elements(v)
	if err != nil {
		return null, err
	}
	o := ordjson.NewObject(m.meter, len(entries))
	for _, entry := range entries {
		m.meter.Check()
		var key Value
		for _, name := range [...]string{"key", "Key", "name", "Name"} {
			if key, err = m.index(entry, ordjson.String(name)); err != nil {
				return null, err
			} else if key.Truthy() {
				break
			}
		}
		if !isString(key) {
			return null, m.fail("Cannot use %s as object key", m.describe(key))
		}
		value, found := entry.Object().Get(m.meter, "value")
		if !found {
			value, _ = entry.Object().Get(m.meter, "Value")
		}
		o.Set(m.meter, key.Str(), value)
	}
	return o.Value(), nil
}

func reverse(m *machine, v Value) (Value, error) {
	if isArray(v) {
		items := append(sized[Value](m, m.size(v)), m.items(v)...)
		slices.Reverse(items)
		return m.array(items), nil
	}
	n, err := length(m, v)
	if err == nil && n.Float() > 0 {
		err = m.cannotIndex(v, ordjson.Float(n.Float()-1))
	}
	return m.array(nil), err
}

func (m *machine) flatten(v, depth Value) (Value, error) {
	items, err := m.elements(v)
	if err != nil {
		return null, err
	}
	if !isNumber(depth) && slices.ContainsFunc(items, isArray) {
		return subtract(m, depth, ordjson.Int(1))
	}
	return m.array(m.appendFlat(nil, items, depth.Float())), nil
}

func (m *machine) appendFlat(flat, items []Value, depth float64) []Value {
	m.enter(2)
	for _, v := range items {
		m.meter.Check()
		if isArray(v) && depth != 0 {
			flat = m.appendFlat(flat, m.items(v), depth-1)
		} else {
			flat = push(m, flat, v)
		}
	}
	m.leave(2)
	return flat
}

func transpose(m *machine, v Value) (Value, error) {
	rows, err := m.elements(v)
	if err != nil {
		return null, err
	}
	width := 0.0
	for _, row := range rows {
		m.meter.Check()
		n, err := length(m, row)
		if err != nil {
			return null, err
		}
		width = max(width, n.Float())
	}
	var columns []Value
	for i := 0.0; i < width; i++ {
		column := sized[Value](m, len(rows))
		for _, row := range rows {
			cell, err := m.index(row, ordjson.Float(i))
			if err != nil {
				return null, err
			}
			column = append(column, cell)
		}
		columns = push(m, columns, m.array(column))
	}
	return m.array(columns), nil
}

func combinations() code {
	return code{many: func(e *env, in item, out yield) error {
		m := e.m
		if n, err := length(m, in.v); err != nil {
			return err
		} else if n.Float() == 0 {
			return out(in.with(m.array(nil)))
		} else if !isArray(in.v) {
			return m.cannotIndex(in.v, ordjson.Int(0))
		}
		sets := m.items(in.v)
		chosen := sized[Value](m, len(sets))[:len(sets)]
		var choose func(i int) error
		choose = func(i int) error {
			if i == len(sets) {
				return out(in.with(m.tuple(chosen...)))
			}
			m.enter(levelFrames)
			err := m.iterate(item{v: sets[i]}, func(choice item) error {
				chosen[i] = choice.v
				return choose(i + 1)
			})
			m.leave(levelFrames)
			return err
		}
		return choose(0)
	}}
}

func indices(m *machine, whole, part Value) (Value, error) {
	switch {
	case isString(whole) && isString(part):
		return m.stringIndices(whole.Str(), part.Str()), nil
	case isArray(whole) && !isArray(part):
		part = m.tuple(part)
	}
	return m.index(whole, part)
}

func indexBy(rows, key code) code {
	name := pipe(key, apply0(toString))
	return compute(func(e *env, in Value) (Value, error) {
		o := ordjson.NewObject(e.m.meter, 0)
		e.m.hold(item{v: o.Value()})
		err := rows.each(e, item{v: in}, func(row item) error {
			return name.each(e, row, func(name item) error {
				o.Set(e.m.meter, name.v.Str(), row.v)
				return nil
			})
		})
		return o.Value(), err
	})
}

// joinRow is [., index[key]].
func joinRow(index Value, key code) code {
	return listArray([]code{identity(), lookup(constant(index), key, false)})
}

func joinRows(index, rows, key code) code {
	return generate([]code{index}, func(e *env, in item, index []Value, out yield) error {
		pairs := pipe(rows, joinRow(index[0], key))
		return pairs.each(e, in, out)
	})
}
