package jqeval

import (
	"math"
	"slices"
	"strings"

	"github.com/itchyny/gojq"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
	"github.com/vbash-dev/vbash/internal/text/view"
)

// operator returns the function of a binary operator, or of its assigning form.
func operator(op gojq.Operator) func1 {
	switch op {
	case gojq.OpAdd, gojq.OpUpdateAdd:
		return add
	case gojq.OpSub, gojq.OpUpdateSub:
		return subtract
	case gojq.OpMul, gojq.OpUpdateMul:
		return multiply
	case gojq.OpDiv, gojq.OpUpdateDiv:
		return divide
	case gojq.OpMod, gojq.OpUpdateMod:
		return remainder
	case gojq.OpEq, gojq.OpNe:
		return func(m *machine, a, b Value) (Value, error) {
			return ordjson.Bool(m.equal(a, b, 0) == (op == gojq.OpEq)), m.compared("Equality check")
		}
	case gojq.OpLt, gojq.OpGe:
		return func(m *machine, a, b Value) (Value, error) {
			return ordjson.Bool(m.compare(a, b, 0) < 0 == (op == gojq.OpLt)), m.compared("Comparison")
		}
	case gojq.OpGt, gojq.OpLe:
		return func(m *machine, a, b Value) (Value, error) {
			return ordjson.Bool(m.compare(a, b, 0) > 0 == (op == gojq.OpGt)), m.compared("Comparison")
		}
	}
	return func(_ *machine, a, b Value) (Value, error) { // //=
		if a.Truthy() {
			return a, nil
		}
		return b, nil
	}
}

func negate(m *machine, v Value) (Value, error) {
	if !isNumber(v) {
		return null, m.typeError(v, "cannot be negated")
	}
	return v.Negate(), nil
}

func add(m *machine, a, b Value) (Value, error) {
	switch {
	case isNumber(a) && isNumber(b):
		return ordjson.Float(a.Float() + b.Float()), nil
	case a.IsNull():
		return b, nil
	case b.IsNull():
		return a, nil
	case isString(a) && isString(b):
		return m.concat(a.Str(), b.Str()), nil
	case isArray(a) && isArray(b):
		return a.Array().WithAppended(m.meter, m.items(b)).Value(), nil
	case isObject(a) && isObject(b):
		return m.merge(a.Object(), m.members(b)), nil
	}
	return null, m.pairError(a, b, "cannot be added")
}

// concat joins two strings. It remembers the last few long results and the room
// after them, so that a loop that appends is not quadratic.
func (m *machine) concat(a, b string) Value {
	size := len(a) + len(b)
	if len(a) < ordjson.AppendsFrom {
		m.meter.Alloc(size)
		return ordjson.String(a + b)
	}
	for i, buf := range m.appended {
		if view.Same(view.String(buf), a) {
			m.appended[i] = m.write(buf, b)
			return ordjson.OwnString(m.appended[i])
		}
	}
	buf := append(append(sized[byte](m, size), a...), b...)
	m.turn = (m.turn + 1) % len(m.appended)
	m.appended[m.turn] = buf
	return ordjson.OwnString(buf)
}

func (m *machine) merge(o *ordjson.Object, more []ordjson.Member) Value {
	if o.Len() > 16+4*len(more) {
		for _, entry := range more {
			o = o.With(m.meter, entry.Key, entry.Value)
		}
		return o.Value()
	}
	o = o.Clone(m.meter, len(more))
	for _, entry := range more {
		m.meter.Check()
		o.Set(m.meter, entry.Key, entry.Value)
	}
	return o.Value()
}

func subtract(m *machine, a, b Value) (Value, error) {
	switch {
	case isNumber(a) && isNumber(b):
		return ordjson.Float(a.Float() - b.Float()), nil
	case !isArray(a) || !isArray(b):
		return null, m.pairError(a, b, "cannot be subtracted")
	}
	unwanted := m.membership(m.items(b), a.Array().Len())
	var kept []Value
	for _, v := range m.items(a) {
		m.meter.Check()
		if !unwanted(v) {
			kept = push(m, kept, v)
		}
	}
	return m.array(kept), m.compared("Equality check")
}

// membership returns a test for being in list, which will be made so many times.
func (m *machine) membership(list []Value, tests int) func(Value) bool {
	if min(len(list), tests) < 32 || slices.ContainsFunc(list, func(v Value) bool { return !isScalar(v) || math.IsNaN(v.Float()) }) {
		return func(v Value) bool { return slices.ContainsFunc(list, func(w Value) bool { return m.equal(v, w, 0) }) }
	}
	order := func(a, b Value) int { return m.compare(a, b, 0) }
	sorted := append(sized[Value](m, len(list)), list...)
	slices.SortFunc(sorted, order)
	return func(v Value) bool {
		_, found := slices.BinarySearchFunc(sorted, v, order)
		return found
	}
}

func multiply(m *machine, a, b Value) (Value, error) {
	switch {
	case isNumber(a) && isNumber(b):
		return ordjson.Float(a.Float() * b.Float()), nil
	case isString(a) && isNumber(b):
		return m.repeat(a.Str(), b.Float())
	case isNumber(a) && isString(b):
		return m.repeat(b.Str(), a.Float())
	case isObject(a) && isObject(b):
		return m.deepMerge(a.Object(), b, 0)
	}
	return null, m.pairError(a, b, "cannot be multiplied")
}

func (m *machine) repeat(s string, times float64) (Value, error) {
	if times < 0 || math.IsNaN(times) {
		return null, nil
	}
	n := int(min(times, math.MaxInt32))
	if float64(n)*float64(len(s)) >= math.MaxInt32 {
		return null, m.fail("Repeat string result too long")
	}
	m.meter.Alloc(n * len(s))
	return ordjson.String(strings.Repeat(s, n)), nil
}

func (m *machine) deepMerge(o *ordjson.Object, more Value, depth int) (_ Value, err error) {
	if depth > ordjson.MaxDepth {
		return null, m.fail("Object merge too deep")
	}
	for _, entry := range m.members(more) {
		m.meter.Check()
		v := entry.Value
		if old, _ := o.Get(m.meter, entry.Key); isObject(old) && isObject(v) {
			if v, err = m.deepMerge(old.Object(), v, depth+1); err != nil {
				return null, err
			}
		}
		o = o.With(m.meter, entry.Key, v)
	}
	return o.Value(), nil
}

func divide(m *machine, a, b Value) (Value, error) {
	switch {
	case isString(a) && isString(b):
		return split(m, a, b)
	case !isNumber(a) || !isNumber(b):
		return null, m.pairError(a, b, "cannot be divided")
	case b.Float() == 0:
		return null, m.pairError(a, b, "cannot be divided because the divisor is zero")
	}
	return ordjson.Float(a.Float() / b.Float()), nil
}

func remainder(m *machine, a, b Value) (Value, error) {
	x, y := a.Float(), b.Float()
	switch {
	case !isNumber(a) || !isNumber(b):
		return null, m.pairError(a, b, "cannot be divided (remainder)")
	case math.IsNaN(x) || math.IsNaN(y):
		return ordjson.Float(math.NaN()), nil
	case clampInt(y) == 0:
		return null, m.pairError(a, b, "cannot be divided (remainder) because the divisor is zero")
	}
	return ordjson.Float(float64(clampInt(x) % clampInt(y))), nil
}

func clampInt(f float64) int64 {
	switch {
	case f >= math.MaxInt64:
		return math.MaxInt64
	case f > math.MinInt64:
		return int64(f)
	}
	return math.MinInt64
}
