package jqeval

import (
	"slices"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// The shapes of a builtin that takes values and gives one.
type (
	func0 = func(m *machine, in Value) (Value, error)
	func1 = func(m *machine, in, arg Value) (Value, error)
	func2 = func(m *machine, in, a, b Value) (Value, error)
)

func identity() code {
	return code{one: func(_ *env, in item) (item, error) { return in, nil }}
}

func empty() code {
	return code{one: func(*env, item) (item, error) { return item{}, errEmpty }}
}

func constant(v Value) code {
	return code{constant: &v, one: func(_ *env, in item) (item, error) { return in.with(v), nil }}
}

func allSingle(codes ...code) bool {
	return !slices.ContainsFunc(codes, func(c code) bool { return !c.single() })
}

// compute is code that derives one value from its input.
func compute(f func(e *env, in Value) (Value, error)) code {
	return code{one: func(e *env, in item) (item, error) {
		v, err := f(e, in.v)
		return in.with(v), err
	}}
}

func apply0(f func0) code {
	return code{one: func(e *env, in item) (item, error) {
		e.m.meter.Check()
		v, err := f(e.m, in.v)
		return in.with(v), err
	}}
}

func apply1(arg code, f func1) code {
	if !arg.single() {
		return combine([]code{arg}, func(e *env, in item, v []Value) (Value, error) { return f(e.m, in.v, v[0]) })
	}
	return code{one: func(e *env, in item) (item, error) {
		a, err := arg.one(e, in.bare())
		if err != nil {
			return item{}, err
		}
		e.m.meter.Check()
		v, err := f(e.m, in.v, a.v)
		return in.with(v), err
	}}
}

// apply2 calls f for each output of b for each output of a.
func apply2(a, b code, f func2) code {
	return combine([]code{a, b}, func(e *env, in item, v []Value) (Value, error) { return f(e.m, in.v, v[0], v[1]) })
}

// binary applies an operator. As in jq, the right side is the outer loop.
func binary(left, right code, f func1) code {
	if !allSingle(left, right) {
		return apply2(right, left, func(m *machine, _, r, l Value) (Value, error) { return f(m, l, r) })
	}
	return code{one: func(e *env, in item) (item, error) {
		r, err := right.one(e, in.bare())
		if err != nil {
			return item{}, err
		}
		l, err := left.one(e, in.bare())
		if err != nil {
			return item{}, err
		}
		v, err := f(e.m, l.v, r.v)
		return in.with(v), err
	}}
}

// combine gives f's result for each combination of the outputs of args, of which
// the first varies slowest.
func combine(args []code, f func(e *env, in item, values []Value) (Value, error)) code {
	if !allSingle(args...) {
		return generate(args, func(e *env, in item, values []Value, out yield) error {
			v, err := f(e, in, values)
			if err != nil {
				return unlessEmpty(err)
			}
			return out(in.with(v))
		})
	}
	return code{one: func(e *env, in item) (item, error) {
		values := make([]Value, len(args))
		for i := range args {
			result, err := args[i].one(e, in.bare())
			if err != nil {
				return item{}, err
			}
			values[i] = result.v
		}
		e.m.meter.Check()
		v, err := f(e, in, values)
		return in.with(v), err
	}}
}

// generate is combine for an f with any number of outputs.
func generate(args []code, f func(e *env, in item, values []Value, out yield) error) code {
	return code{many: func(e *env, in item, out yield) error {
		values := make([]Value, len(args))
		e.m.enter(len(args) / 8) // values is held for as long as a frame is
		err := product(e, in.bare(), args, values, func() error { return f(e, in, values, out) })
		e.m.leave(len(args) / 8)
		return err
	}}
}

// product calls body with values set to each combination of the outputs of args.
func product(e *env, in item, args []code, values []Value, body func() error) error {
	e.m.meter.Check()
	for i := range args {
		if !args[i].single() {
			return args[i].many(e, in, func(result item) error {
				values[i] = result.v
				return product(e, in, args[i+1:], values[i+1:], body)
			})
		}
		result, err := args[i].one(e, in)
		if err != nil {
			return unlessEmpty(err)
		}
		values[i] = result.v
	}
	return body()
}

func pipe(left, right code) code {
	switch {
	case !left.single():
		return code{many: func(e *env, in item, out yield) error {
			return left.many(e, in, func(mid item) error { return right.each(e, mid, out) })
		}}
	case right.stages != nil && len(right.stages) < maxStages:
		return chain(append([]code{left}, right.stages...))
	}
	return chain([]code{left, right})
}

// maxStages keeps the compiling of a long pipe linear.
const maxStages = 16

// chain is a pipe of which only the last stage may have several outputs. Its stages
// share a region, so that a value is dropped as soon as the next has been made of it.
func chain(stages []code) code {
	leading, final := stages[:len(stages)-1], &stages[len(stages)-1]
	lead := func(e *env, in item) (_ item, err error) {
		start := e.m.open()
		for i := range leading {
			in, err = leading[i].one(e, in)
			if err != nil {
				return item{}, err
			}
			e.m.closeWith(start, in)
		}
		return in, nil
	}
	if final.single() {
		return code{stages: stages, one: func(e *env, in item) (item, error) {
			in, err := lead(e, in)
			if err != nil {
				return item{}, err
			}
			return final.one(e, in)
		}}
	}
	return code{stages: stages, many: func(e *env, in item, out yield) error {
		in, err := lead(e, in)
		if err != nil {
			return unlessEmpty(err)
		}
		return final.many(e, in, out)
	}}
}

func sequence(parts []code) code {
	return code{many: func(e *env, in item, out yield) error {
		for i := range parts {
			e.m.meter.Check()
			if err := parts[i].each(e, in, out); err != nil {
				return err
			}
		}
		return nil
	}}
}

func branch(cond, then, otherwise code) code {
	pick := func(test item) *code {
		if test.v.Truthy() {
			return &then
		}
		return &otherwise
	}
	switch {
	case allSingle(cond, then, otherwise):
		return code{one: func(e *env, in item) (item, error) {
			test, err := cond.one(e, in.bare())
			if err != nil {
				return item{}, err
			}
			return pick(test).one(e, in)
		}}
	case cond.single():
		return code{many: func(e *env, in item, out yield) error {
			test, err := cond.one(e, in.bare())
			if err != nil {
				return unlessEmpty(err)
			}
			return pick(test).each(e, in, out)
		}}
	}
	return code{many: func(e *env, in item, out yield) error {
		return cond.many(e, in.bare(), func(test item) error { return pick(test).each(e, in, out) })
	}}
}

func truth(c code) code {
	return branch(c, constant(ordjson.Bool(true)), constant(ordjson.Bool(false)))
}

// alternative is left // right.
func alternative(left, right code) code {
	if allSingle(left, right) {
		return code{one: func(e *env, in item) (item, error) {
			result, err := left.one(e, in)
			if err == errEmpty || err == nil && !result.v.Truthy() {
				return right.one(e, in)
			}
			return result, err
		}}
	}
	return code{many: func(e *env, in item, out yield) error {
		found := false
		err := left.each(e, in, func(result item) error {
			if !result.v.Truthy() {
				return nil
			}
			found = true
			return out(result)
		})
		if err != nil || found {
			return err
		}
		return right.each(e, in, out)
	}}
}

// attempt runs body, and tells an error of its own from one that came back from out.
func attempt(out yield, body func(yield) error) (own *Error, err error) {
	downstream := false
	err = body(func(result item) error {
		err := out(result)
		downstream = err != nil
		return err
	})
	if own, ok := err.(*Error); ok && !downstream {
		return own, nil
	}
	return nil, err
}

func try(body, handler code) code {
	if allSingle(body, handler) {
		return code{one: func(e *env, in item) (item, error) {
			result, err := body.one(e, in)
			if caught, ok := err.(*Error); ok {
				return handler.one(e, in.with(caught.Value))
			}
			return result, err
		}}
	}
	return code{many: func(e *env, in item, out yield) error {
		caught, err := attempt(out, func(out yield) error { return body.each(e, in, out) })
		if caught != nil {
			return handler.each(e, in.with(caught.Value), out)
		}
		return err
	}}
}

// labelKey marks the object with which a break unwinds, which try can see, as in jq.
const labelKey = "__jq"

// label runs body with a new label bound, and ends at a break to it.
func label(body code) code {
	return code{many: func(e *env, in item, out yield) error {
		mark := e.m.object(member(labelKey, ordjson.Int(e.m.labels)))
		e.m.labels++
		err := body.each(e.bind(mark), in, out)
		if raised, ok := err.(*Error); ok && raised.Value.Same(mark) {
			return nil
		}
		return err
	}}
}

func collectArray(body code) code {
	return compute(func(e *env, in Value) (Value, error) {
		items, err := body.collect(e, in, nil)
		return e.m.array(items), err
	})
}

// listArray is [a, b, ...], which needs no continuation.
func listArray(parts []code) code {
	if !slices.ContainsFunc(parts, func(c code) bool { return c.constant == nil }) {
		items := make([]Value, len(parts))
		for i, part := range parts {
			items[i] = *part.constant
		}
		return constant(ordjson.ArrayOf(items...))
	}
	return compute(func(e *env, in Value) (_ Value, err error) {
		e.m.meter.Alloc(len(parts) * ordjson.ValueSize)
		items := make([]Value, 0, len(parts))
		for i := 0; i < len(parts) && err == nil; i++ {
			items, err = parts[i].collect(e, in, items)
		}
		return e.m.array(items), err
	})
}

// buildObject takes keys and values in turn. Where lookups marks a key, as for {a},
// the member is that key's in the value.
func buildObject(parts []code, lookups []bool) code {
	set := func(m *machine, o *ordjson.Object, i int, key, v Value) (err error) {
		if !isString(key) {
			return m.fail("Cannot use %s as object key", m.describe(key))
		} else if lookups[i] {
			v, err = m.index(v, key)
		}
		o.Set(m.meter, key.Str(), v)
		return err
	}
	if !allSingle(parts...) {
		return combine(parts, func(e *env, _ item, values []Value) (_ Value, err error) {
			o := ordjson.NewObject(e.m.meter, len(values)/2)
			for i := 0; i < len(values) && err == nil; i += 2 {
				err = set(e.m, o, i, values[i], values[i+1])
			}
			return o.Value(), err
		})
	}
	return code{one: func(e *env, in item) (item, error) {
		o := ordjson.NewObject(e.m.meter, len(parts)/2)
		for i := 0; i < len(parts); i += 2 {
			key, err := parts[i].one(e, in.bare())
			if err != nil {
				return item{}, err
			}
			v, err := parts[i+1].one(e, in.bare())
			if err == nil {
				err = set(e.m, o, i, key.v, v.v)
			}
			if err != nil {
				return item{}, err
			}
		}
		return in.with(o.Value()), nil
	}}
}
