package jqeval

import (
	"math"
	"slices"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// maxIndex is the highest index that jq lets an assignment create.
const maxIndex = 1<<29 - 1

// trails passes the trail of each output of f to out.
func trails(e *env, f *code, v Value, out func(*trail) error) error {
	return f.each(e, item{v, &trail{value: v}}, func(result item) error {
		if result.strayed() {
			return e.m.fail("Invalid path expression with result %s", ordjson.Abbreviate(e.m.meter, result.v))
		}
		return out(result.at)
	})
}

// keys returns the steps of a trail, in buf if they fit.
func (t *trail) keys(m *machine, buf []Value) []Value {
	buf = ordjson.Grow(m.meter, buf[:0], t.length)[:t.length]
	for ; t.length > 0; t = t.parent {
		buf[t.length-1] = t.key
	}
	return buf
}

func pathOf(f code) code {
	return code{many: func(e *env, in item, out yield) error {
		return trails(e, &f, in.v, func(t *trail) error { return out(in.with(e.m.array(t.keys(e.m, nil)))) })
	}}
}

// eachPath calls visit for each path of f. The paths are all found first, so that
// nothing reads the input once visit has begun to update it.
func eachPath(e *env, f *code, v Value, visit func(path []Value) error) error {
	if f.fields != nil {
		if _, err := e.m.getPath(v, f.fields); err != nil {
			return err
		}
		return visit(f.fields)
	}
	var found []*trail
	e.m.keep(&found)
	pathErr := trails(e, f, v, func(t *trail) error {
		found = push(e.m, found, t)
		return nil
	})
	var path []Value
	turn := e.m.open()
	for _, t := range found {
		e.m.meter.Check()
		e.m.close(turn)
		path = t.keys(e.m, path)
		if err := visit(path); err != nil {
			return err
		}
	}
	return pathErr
}

// modify is target |= update. Where update gives nothing, the path is deleted.
func modify(target, update code) code {
	return compute(func(e *env, v Value) (Value, error) {
		var doomed [][]Value
		e.m.keep(&doomed)
		e.m.keep(&v)
		err := eachPath(e, &target, v, func(path []Value) error {
			old, err := e.m.getPath(v, path)
			if err != nil {
				return err
			}
			switch result, err := update.first(e, item{v: old}); err {
			case nil:
				v, err = e.m.setPath(v, path, result.v)
				return err
			case errEmpty:
				doomed = push(e.m, doomed, append(sized[Value](e.m, len(path)), path...))
				return nil
			default:
				return err
			}
		})
		if err != nil {
			return null, err
		}
		return e.m.deletePaths(v, doomed)
	})
}

// assign is target = source, or with an operator such as +, target += source.
func assign(target, source code, op func1) code {
	return combine([]code{source}, func(e *env, in item, operand []Value) (Value, error) {
		v := in.v
		e.m.keep(&v)
		err := eachPath(e, &target, v, func(path []Value) (err error) {
			next := operand[0]
			if op != nil {
				var old Value
				if old, err = e.m.getPath(v, path); err != nil {
					return err
				}
				if next, err = op(e.m, old, next); err != nil {
					return err
				}
			}
			v, err = e.m.setPath(v, path, next)
			return err
		})
		return v, err
	})
}

func del(target code) code {
	if target.fields != nil {
		return compute(func(e *env, v Value) (Value, error) {
			if _, err := e.m.getPath(v, target.fields); err != nil {
				return null, err
			}
			return e.m.deleteSorted(v, [][]Value{target.fields}, 0)
		})
	}
	return compute(func(e *env, v Value) (Value, error) {
		var doomed [][]Value
		e.m.keep(&doomed)
		err := trails(e, &target, v, func(t *trail) error {
			doomed = push(e.m, doomed, t.keys(e.m, nil))
			return nil
		})
		if err != nil {
			return null, err
		}
		return e.m.deletePaths(v, doomed)
	})
}

func pick(target code) code {
	return compute(func(e *env, v Value) (picked Value, err error) {
		e.m.keep(&picked)
		err = trails(e, &target, v, func(t *trail) (err error) {
			picked, err = e.m.setPath(picked, t.keys(e.m, nil), t.value)
			return err
		})
		return picked, err
	})
}

func (m *machine) pathArgument(path Value) ([]Value, error) {
	if !isArray(path) {
		return nil, m.fail("Path must be specified as an array")
	}
	return m.items(path), nil
}

// getPathOf is getpath, which is itself a path expression.
func getPathOf(arg code) code {
	follow := func(m *machine, in item, path Value) (item, error) {
		keys, err := m.pathArgument(path)
		if err != nil {
			return item{}, err
		}
		v, err := m.getPath(in.v, keys)
		if err != nil || in.at == nil || in.strayed() {
			return in.with(v), err
		}
		for _, key := range keys {
			in = m.child(in, key, v)
		}
		return in, nil
	}
	if arg.single() {
		return code{one: func(e *env, in item) (item, error) {
			path, err := arg.one(e, in.bare())
			if err != nil {
				return item{}, err
			}
			return follow(e.m, in, path.v)
		}}
	}
	return generate([]code{arg}, func(e *env, in item, path []Value, out yield) error {
		result, err := follow(e.m, in, path[0])
		if err != nil {
			return err
		}
		return out(result)
	})
}

func (m *machine) getPath(v Value, path []Value) (_ Value, err error) {
	if len(path) > ordjson.MaxDepth {
		return null, m.fail("Path too deep")
	}
	for i := 0; i < len(path) && err == nil; i++ {
		v, err = m.index(v, path[i])
	}
	return v, err
}

func setPath(m *machine, in, v, path Value) (Value, error) {
	keys, err := m.pathArgument(path)
	if err != nil {
		return null, err
	}
	return m.setPath(in, keys, v)
}

func (m *machine) setPath(root Value, path []Value, v Value) (Value, error) {
	switch {
	case len(path) == 0:
		return v, nil
	case len(path) > ordjson.MaxDepth:
		return null, m.fail("Path too deep")
	}
	old, err := m.index(root, path[0])
	if err != nil {
		return null, err
	}
	if v, err = m.setPath(old, path[1:], v); err != nil {
		return null, err
	}
	return m.set(root, path[0], v)
}

// set returns container with [key] set to v.
func (m *machine) set(container, key, v Value) (Value, error) {
	if container.IsNull() && isString(key) {
		return m.object(member(key.Str(), v)), nil
	} else if container.IsNull() {
		container = m.array(nil)
	}
	switch {
	case isObject(container) && isString(key):
		return container.Object().With(m.meter, key.Str(), v).Value(), nil
	case isArray(container) && isNumber(key):
		return m.setElement(container.Array(), key.Float(), v)
	case isArray(container) && isObject(key):
		return m.setSlice(m.items(container), key, v)
	case isString(container) && isObject(key):
		return null, m.fail("Cannot update string slices")
	}
	return null, m.fail("Cannot update field at %s index of %s", key.Kind(), container.Kind())
}

func (m *machine) setElement(a *ordjson.Array, index float64, v Value) (Value, error) {
	switch i := arrayIndex(index, a.Len()); {
	case math.IsNaN(index):
		return null, m.fail("Cannot set array element at NaN index")
	case i < 0:
		return null, m.fail("Out of bounds negative array index")
	case i > maxIndex:
		return null, m.fail("Array index too large")
	default:
		return a.With(m.meter, i, v).Value(), nil
	}
}

func (m *machine) setSlice(items []Value, key, v Value) (Value, error) {
	start, end, err := m.sliceBounds(key, len(items))
	if err != nil {
		return null, err
	}
	if !isArray(v) {
		return null, m.fail("A slice of an array can only be assigned another array")
	}
	m.meter.Alloc((len(items) + v.Array().Len()) * ordjson.ValueSize)
	return m.array(slices.Concat(items[:start], m.items(v), items[end:])), nil
}

func deletePaths(m *machine, in, list Value) (Value, error) {
	if !isArray(list) {
		return null, m.fail("Paths must be specified as an array")
	}
	paths := sized[[]Value](m, list.Array().Len())
	for _, path := range m.items(list) {
		if !isArray(path) {
			return null, m.fail("Path must be specified as array, not %s", path.Kind())
		}
		paths = append(paths, m.items(path))
	}
	return m.deletePaths(in, paths)
}

// deletePaths deletes all the paths at once, so that no deletion moves another's target.
func (m *machine) deletePaths(v Value, paths [][]Value) (Value, error) {
	if len(paths) == 0 {
		return v, nil
	}
	slices.SortFunc(paths, func(a, b []Value) int { return m.compareLists(a, b, 0) })
	if err := m.compared("Comparison"); err != nil || len(paths[0]) == 0 {
		return null, err
	}
	return m.deleteSorted(v, paths, 0)
}

func (m *machine) deleteSorted(v Value, paths [][]Value, depth int) (_ Value, err error) {
	if depth >= ordjson.MaxDepth {
		return null, m.fail("Path too deep")
	}
	var keys []Value
	for len(paths) > 0 && err == nil {
		key, n := paths[0][depth], 1
		for n < len(paths) && m.equal(paths[n][depth], key, 0) {
			n++
		}
		if len(paths[0]) == depth+1 {
			keys = push(m, keys, key)
		} else {
			v, err = m.deleteBelow(v, key, paths[:n], depth)
		}
		paths = paths[n:]
	}
	if err != nil {
		return null, err
	}
	return m.deleteKeys(v, keys)
}

func (m *machine) deleteBelow(v, key Value, paths [][]Value, depth int) (Value, error) {
	part, err := m.index(v, key)
	if err != nil || part.IsNull() {
		return v, err
	}
	if part, err = m.deleteSorted(part, paths, depth+1); err != nil {
		return null, err
	}
	return m.set(v, key, part)
}

func (m *machine) deleteKeys(v Value, keys []Value) (Value, error) {
	switch {
	case len(keys) == 0 || v.IsNull():
		return v, nil
	case isArray(v):
		return m.deleteElements(m.items(v), keys)
	case !isObject(v):
		return null, m.fail("Cannot delete fields from %s", v.Kind())
	}
	o := v.Object()
	for _, key := range keys {
		m.meter.Check()
		if !isString(key) {
			return null, m.fail("Cannot delete %s field of object", key.Kind())
		}
		o = o.Without(m.meter, key.Str())
	}
	return o.Value(), nil
}

func (m *machine) deleteElements(items, keys []Value) (_ Value, err error) {
	doomed := sized[bool](m, len(items))[:len(items)]
	for _, key := range keys {
		var start, end int
		m.meter.Check()
		switch {
		case isNumber(key):
			start = arrayIndex(key.Float(), len(items))
			end = start + 1
		case isObject(key):
			start, end, err = m.sliceBounds(key, len(items))
		default:
			err = m.fail("Cannot delete %s element of array", key.Kind())
		}
		if err != nil {
			return null, err
		}
		for i := max(start, 0); i < min(end, len(items)); i++ {
			doomed[i] = true
		}
	}
	kept := sized[Value](m, len(items))
	for i, v := range items {
		if !doomed[i] {
			kept = append(kept, v)
		}
	}
	return m.array(kept), nil
}
