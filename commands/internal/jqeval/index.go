package jqeval

import (
	"math"
	"slices"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// trail is the path that led to a value, last step first.
type trail struct {
	parent *trail
	key    Value
	value  Value // what is there; any other value in its place has no path
	length int
}

const trailSize = 48

// child returns v, which is in.v[key].
func (m *machine) child(in item, key, v Value) item {
	if in.at == nil {
		return item{v: v}
	}
	m.meter.Alloc(trailSize)
	return item{v, &trail{in.at, key, v, in.at.length + 1}}
}

func (in item) strayed() bool { return in.at != nil && !in.v.Same(in.at.value) }

// step indexes an item.
func (m *machine) step(in item, key Value, optional bool) (item, error) {
	if in.strayed() {
		return item{}, m.fail("Invalid path expression near attempt to access element %s of %s",
			ordjson.Abbreviate(m.meter, key), ordjson.Abbreviate(m.meter, in.v))
	}
	if optional && isString(key) && !isObject(in.v) && !in.v.IsNull() {
		return item{}, errEmpty // spares the message
	}
	v, err := m.index(in.v, key)
	if err != nil && optional {
		err = errEmpty
	}
	return m.child(in, key, v), err
}

// field is .[key] for a constant key.
func field(key Value, optional bool) code {
	if !isString(key) {
		return code{one: func(e *env, in item) (item, error) { return e.m.step(in, key, optional) }}
	}
	name := key.Str()
	var fields []Value
	if !optional {
		fields = []Value{key}
	}
	return code{fields: fields, one: func(e *env, in item) (item, error) {
		if o := in.v.Object(); o != nil && in.at == nil {
			v, _ := o.Get(e.m.meter, name)
			return item{v: v}, nil
		}
		return e.m.step(in, key, optional)
	}}
}

// fieldOf is pipe for a last stage that field made.
func fieldOf(target, last code) code {
	c := pipe(target, last)
	if target.fields != nil && last.fields != nil && len(target.fields) < maxStages {
		c.fields = slices.Concat(target.fields, last.fields)
	}
	return c
}

// lookup is target[key].
func lookup(target, key code, optional bool) code {
	if !allSingle(target, key) {
		return code{many: func(e *env, in item, out yield) error {
			return key.each(e, in.bare(), func(k item) error {
				return target.each(e, in, func(t item) error {
					result, err := e.m.step(t, k.v, optional)
					if err != nil {
						return unlessEmpty(err)
					}
					return out(result)
				})
			})
		}}
	}
	return code{one: func(e *env, in item) (item, error) {
		k, err := key.one(e, in.bare())
		if err != nil {
			return item{}, err
		}
		if in, err = target.one(e, in); err != nil {
			return item{}, err
		}
		return e.m.step(in, k.v, optional)
	}}
}

// iterate is .[], or .[]? if optional.
func iterate(optional bool) code {
	return code{many: func(e *env, in item, out yield) error {
		if optional && isScalar(in.v) && !in.strayed() {
			return nil
		}
		return e.m.iterate(in, out)
	}}
}

func (m *machine) iterate(in item, out yield) error {
	turn := m.open()
	switch {
	case in.strayed():
		return m.fail("Invalid path expression near attempt to iterate through %s", ordjson.Abbreviate(m.meter, in.v))
	case isArray(in.v):
		for i, v := range m.items(in.v) {
			m.meter.Step()
			if err := out(m.child(in, ordjson.Int(i), v)); err != nil {
				return err
			}
			m.close(turn)
		}
	case isObject(in.v):
		for _, entry := range m.members(in.v) {
			m.meter.Step()
			if err := out(m.child(in, ordjson.String(entry.Key), entry.Value)); err != nil {
				return err
			}
			m.close(turn)
		}
	default:
		return m.cannotIterate(in.v)
	}
	return nil
}

func (m *machine) cannotIterate(v Value) error {
	return m.fail("Cannot iterate over %s", m.describe(v))
}

// elements returns what .[] gives.
func (m *machine) elements(v Value) ([]Value, error) {
	switch {
	case isArray(v):
		return m.items(v), nil
	case !isObject(v):
		return nil, m.cannotIterate(v)
	}
	list := sized[Value](m, v.Object().Len())
	for _, entry := range m.members(v) {
		list = append(list, entry.Value)
	}
	return list, nil
}

func (m *machine) cannotIndex(v, key Value) error {
	return m.fail("Cannot index %s with %s", v.Kind(), m.describe(key))
}

// index returns v[key].
func (m *machine) index(v, key Value) (Value, error) {
	switch {
	case isObject(v) && isString(key):
		found, _ := v.Object().Get(m.meter, key.Str())
		return found, nil
	case isArray(v) && isNumber(key):
		a := v.Array()
		if i := arrayIndex(key.Float(), a.Len()); i >= 0 && i < a.Len() {
			return a.At(m.meter, i), nil
		}
		return null, nil
	case v.IsNull() && (isString(key) || isNumber(key) || isObject(key)):
		return null, nil
	case isArray(v) && isObject(key):
		start, end, err := m.sliceBounds(key, v.Array().Len())
		return m.array(m.elementsToCut(m.items(v))[start:end]), err
	case isString(v) && isObject(key):
		return m.substring(m.pieces(v.Str()), key)
	case isArray(v) && isArray(key):
		return m.arrayIndices(m.items(v), m.items(key))
	}
	return null, m.cannotIndex(v, key)
}

// arrayIndex truncates an index, and counts a negative one from the end. NaN is before the start.
func arrayIndex(f float64, length int) int {
	if math.IsNaN(f) {
		return -1
	}
	i := int(max(min(f, math.MaxInt32), math.MinInt32))
	if i < 0 {
		i += length
	}
	return i
}

// sliceBounds resolves {"start": a, "end": b} against a length.
func (m *machine) sliceBounds(key Value, length int) (start, end int, err error) {
	bound := func(name string, missing float64) float64 {
		v, ok := key.Object().Get(m.meter, name)
		f := v.Float()
		switch {
		case !ok || !v.IsNull() && !isNumber(v):
			err = m.fail("Array/string slice indices must be integers")
		case v.IsNull() || math.IsNaN(f):
			return missing
		case f < 0:
			f += float64(length)
		}
		return max(min(f, float64(length)), 0)
	}
	start, end = int(bound("start", 0)), int(math.Ceil(bound("end", float64(length))))
	return start, max(start, end), err
}

func (m *machine) substring(s string, key Value) (Value, error) {
	m.meter.Check()
	length := runeCount(s)
	start, end, err := m.sliceBounds(key, length)
	if length == len(s) {
		return ordjson.String(s[start:end]), err
	}
	s = s[runeOffset(s, start):]
	return ordjson.String(s[:runeOffset(s, end-start)]), err
}

// runeCount returns the number of characters in valid UTF-8.
func runeCount(s string) int {
	n := 0
	for ; len(s) >= 8 && s[0]|s[1]|s[2]|s[3]|s[4]|s[5]|s[6]|s[7] < utf8.RuneSelf; s = s[8:] {
		n += 8
	}
	for i := range len(s) {
		if utf8.RuneStart(s[i]) {
			n++
		}
	}
	return n
}

// runeOffset returns where character n of s starts.
func runeOffset(s string, n int) int {
	for i := range len(s) {
		if utf8.RuneStart(s[i]) {
			n--
			if n < 0 {
				return i
			}
		}
	}
	return len(s)
}

// arrayIndices lists the places at which part occurs in items.
func (m *machine) arrayIndices(items, part []Value) (Value, error) {
	var found []Value
	for i := 0; len(part) > 0 && i+len(part) <= len(items); i++ {
		if m.equalLists(items[i:i+len(part)], part, 0) {
			found = push(m, found, ordjson.Int(i))
		}
	}
	return m.array(found), m.compared("Equality check")
}
