package jqeval

import "github.com/vbash-dev/vbash/internal/text/ordjson"

// levelFrames is the stack that a walker needs for each level of a value.
const levelFrames = 5

// preorder passes in to visit, and then all that is inside it.
func (m *machine) preorder(in item, visit yield) error {
	var each yield
	each = func(in item) error {
		if err := visit(in); err != nil || isScalar(in.v) {
			return err
		}
		m.enter(levelFrames)
		err := m.iterate(in, each)
		m.leave(levelFrames)
		return err
	}
	return each(in)
}

// descendants is "..".
func descendants() code {
	return code{many: func(e *env, in item, out yield) error { return e.m.preorder(in, out) }}
}

func allPaths(test code) code {
	return code{many: func(e *env, in item, out yield) error {
		return e.m.preorder(item{in.v, &trail{value: in.v}}, func(node item) error {
			return test.each(e, node.bare(), func(holds item) error {
				if !holds.v.Truthy() || node.at.length == 0 {
					return nil
				}
				return out(in.with(e.m.array(node.at.keys(e.m, nil))))
			})
		})
	}}
}

func walk(f code) code {
	var inside func(e *env, v Value) (Value, error)
	each := pipe(compute(func(e *env, v Value) (Value, error) {
		if isScalar(v) {
			return v, nil
		}
		e.m.enter(2 * levelFrames)
		v, err := inside(e, v)
		e.m.leave(2 * levelFrames)
		return v, err
	}), f)
	inside = func(e *env, v Value) (Value, error) {
		if isArray(v) {
			return mapElements(e, &each, v)
		}
		return mapValues(e, &each, v)
	}
	return each
}

func toStream() code {
	return code{many: func(e *env, in item, out yield) error {
		m := e.m
		var each yield
		each = func(node item) error {
			if isScalar(node.v) || m.size(node.v) == 0 {
				return out(in.with(m.tuple(m.array(node.at.keys(m, nil)), node.v)))
			}
			var latest *trail
			m.enter(levelFrames)
			err := m.iterate(node, func(child item) error {
				latest = child.at
				return each(child)
			})
			m.leave(levelFrames)
			if err != nil {
				return err
			}
			return out(in.with(m.tuple(m.array(latest.keys(m, nil)))))
		}
		return each(item{in.v, &trail{value: in.v}})
	}}
}

// event takes apart [path, leaf] or [path].
func (m *machine) event(v Value) (path Value, depth int, err error) {
	if path, err = m.index(v, ordjson.Int(0)); err != nil {
		return null, 0, err
	}
	n, err := length(m, path)
	return path, int(n.Float()), err
}

func fromStream(events code) code {
	return code{many: func(e *env, in item, out yield) error {
		var built Value
		e.m.keep(&built)
		return events.each(e, in.bare(), func(event item) error {
			path, depth, err := e.m.event(event.v)
			if err != nil {
				return err
			}
			isLeaf := e.m.size(event.v) == 2
			if isLeaf {
				if built, err = setPath(e.m, built, e.m.items(event.v)[1], path); err != nil {
					return err
				}
			}
			if isLeaf && depth != 0 || !isLeaf && depth != 1 {
				return nil
			}
			whole := built
			e.m.hold(item{v: whole})
			built = null
			return out(in.with(whole))
		})
	}}
}

func truncateStream(events code) code {
	return code{many: func(e *env, in item, out yield) error {
		m := e.m
		return events.each(e, item{}, func(event item) error {
			path, depth, err := m.event(event.v)
			if err != nil || m.compare(ordjson.Int(depth), in.v, 0) <= 0 {
				return err
			}
			if path, err = m.index(path, m.object(member("start", in.v), member("end", null))); err != nil {
				return err
			}
			shorter, err := m.set(event.v, ordjson.Int(0), path)
			if err != nil {
				return err
			}
			return out(in.with(shorter))
		})
	}}
}
