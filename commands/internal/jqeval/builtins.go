package jqeval

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

type signature struct {
	name  string
	arity int
}

// table maps each builtin to what compiles a call of it from its compiled arguments.
type table map[signature]func(args []code) code

var builtins = sync.OnceValue(func() table {
	t := make(table, 256)
	t.addTypes()
	t.addControl()
	t.addPaths()
	t.addCollections()
	t.addOrdering()
	t.addStrings()
	t.addRegexes()
	t.addMath()
	t.addDates()
	t.addHost()
	names := make([]string, 0, len(t)+1)
	t.value0("builtins", func(m *machine, _ Value) (Value, error) {
		list := sized[Value](m, len(names))
		for _, name := range names {
			list = append(list, ordjson.String(name))
		}
		return m.array(list), nil
	})
	for s := range t {
		names = append(names, fmt.Sprintf("%s/%d", s.name, s.arity))
	}
	slices.Sort(names)
	return t
})

// The filter methods add a builtin whose arguments are filters, and the value
// methods one that is called for each value of its arguments.

func (t table) filter0(name string, c code) { t[signature{name, 0}] = func([]code) code { return c } }

func (t table) filter1(name string, build func(code) code) {
	t[signature{name, 1}] = func(args []code) code { return build(args[0]) }
}

func (t table) filter2(name string, build func(a, b code) code) {
	t[signature{name, 2}] = func(args []code) code { return build(args[0], args[1]) }
}

func (t table) value0(name string, f func0) { t.filter0(name, apply0(f)) }

func (t table) value1(name string, f func1) {
	t.filter1(name, func(arg code) code { return apply1(arg, f) })
}

func (t table) addTypes() {
	t.value0("type", func(_ *machine, v Value) (Value, error) { return ordjson.String(v.Kind().String()), nil })
	t.predicate("not", func(v Value) bool { return !v.Truthy() })
	t.predicate("isnan", func(v Value) bool { return math.IsNaN(v.Float()) })
	t.predicate("isinfinite", func(v Value) bool { return math.IsInf(v.Float(), 0) })
	t.predicate("isfinite", isFinite)
	t.predicate("isnormal", isNormal)
	t.selector("nulls", Value.IsNull)
	t.selector("values", func(v Value) bool { return !v.IsNull() })
	t.selector("booleans", isBoolean)
	t.selector("numbers", isNumber)
	t.selector("finites", isFinite)
	t.selector("normals", isNormal)
	t.selector("strings", isString)
	t.selector("arrays", isArray)
	t.selector("objects", isObject)
	t.selector("scalars", isScalar)
	t.selector("iterables", func(v Value) bool { return !isScalar(v) })
}

func (t table) predicate(name string, test func(Value) bool) {
	t.value0(name, func(_ *machine, v Value) (Value, error) { return ordjson.Bool(test(v)), nil })
}

func (t table) selector(name string, test func(Value) bool) {
	t.filter0(name, code{one: func(_ *env, in item) (item, error) {
		if !test(in.v) {
			return item{}, errEmpty
		}
		return in, nil
	}})
}

func isBoolean(v Value) bool { return v.Kind() == ordjson.KindTrue || v.Kind() == ordjson.KindFalse }

func isFinite(v Value) bool { return isNumber(v) && !math.IsInf(v.Float(), 0) }

func isNormal(v Value) bool {
	size := math.Abs(v.Float())
	return size >= 0x1p-1022 && size <= math.MaxFloat64
}

func (t table) addPaths() {
	t.filter1("path", pathOf)
	t.filter1("del", del)
	t.filter1("pick", pick)
	t.filter1("getpath", getPathOf)
	t.filter2("setpath", func(path, v code) code { return apply2(v, path, setPath) })
	t.value1("delpaths", deletePaths)
	t.filter0("paths", allPaths(constant(ordjson.Bool(true))))
	t.filter1("paths", allPaths)
	t.filter0("tostream", toStream())
	t.filter1("fromstream", fromStream)
	t.filter1("truncate_stream", truncateStream)
	t.filter1("walk", walk)
}
