package moonblade

import (
	"slices"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

func addSequences(l library) {
	l.add("[", 0, many, func(e *Env, args []Value) Value { return e.copyList(args) })
	l.add("{", 0, many, func(e *Env, args []Value) Value {
		e.Meter.Alloc(len(args) * valueSize)
		r := &rich{}
		for pair := range slices.Chunk(args, 2) {
			r.keys, r.items = append(r.keys, pair[0].text), append(r.items, pair[1])
		}
		return Value{kind: kindMap, rich: r}
	})
	l.add("len", 1, 1, func(e *Env, args []Value) Value { return count(e.length(args[0])) })
	l.add("get", 2, 3, get)
	l.add("first", 1, 1, func(e *Env, args []Value) Value { return get(e, []Value{args[0], integer(0)}) })
	l.add("last", 1, 1, func(e *Env, args []Value) Value { return get(e, []Value{args[0], integer(-1)}) })
	l.add("slice", 2, 3, func(e *Env, args []Value) Value {
		n := e.length(args[0])
		start := clampIndex(args[1].int(), n)
		return e.slice(args[0], start, max(start, clampIndex(optional(args, 2, count(n)).int(), n)))
	})
	l.add("++,concat", 1, many, concat)
	l.add("contains", 2, 2, func(e *Env, args []Value) Value { return boolean(e.contains(args[0], args[1])) })
	l.add("in", 2, 2, func(e *Env, args []Value) Value { return boolean(e.contains(args[1], args[0])) })
	l.add("not in", 2, 2, func(e *Env, args []Value) Value { return boolean(!e.contains(args[1], args[0])) })
	l.add("join", 2, 2, func(e *Env, args []Value) Value { return Text(joinValues(e.Meter, args[0].list(), e.text(args[1]))) })
	l.add("compact", 1, 1, func(e *Env, args []Value) Value {
		return list(slices.DeleteFunc(e.copyList(args[0].list()).list(), func(v Value) bool { return !v.Truthy() }))
	})
	l.add("keys", 1, 1, func(e *Env, args []Value) Value { return e.texts(args[0].entries().keys) })
	l.add("values", 1, 1, func(_ *Env, args []Value) Value { return list(args[0].entries().items) })
}

func (e *Env) copyList(items []Value) Value {
	e.Meter.Alloc(len(items)*valueSize + 96)
	return list(slices.Clone(items))
}

func (v Value) entries() *rich {
	if v.kind != kindMap {
		v.cannotCast("map")
	}
	return v.rich
}

func (e *Env) length(v Value) int {
	if v.isContainer() {
		return len(v.rich.items)
	}
	return utf8.RuneCountInString(e.text(v))
}

// resolveIndex counts a negative index from the end, and reports whether it lies within n.
func resolveIndex(i, n int) (int, bool) {
	if i < 0 {
		i += n
	}
	return i, i >= 0 && i < n
}

func clampIndex(i, n int) int {
	i, _ = resolveIndex(i, n)
	return min(max(i, 0), n)
}

func (e *Env) slice(v Value, start, end int) Value {
	if v.isContainer() {
		return list(v.list()[start:end])
	}
	text := e.text(v)
	from, to, n := len(text), len(text), 0
	for i := range text {
		if n == start {
			from = i
		}
		if n == end {
			to = i
			break
		}
		n++
	}
	return Text(text[from:to])
}

func get(e *Env, args []Value) Value {
	switch target := args[0]; target.kind {
	case kindNull:
	case kindMap:
		if i := slices.Index(target.rich.keys, e.text(args[1])); i >= 0 {
			return target.rich.items[i]
		}
	default:
		if i, ok := resolveIndex(args[1].int(), e.length(target)); ok && target.kind == kindList {
			return target.rich.items[i]
		} else if ok {
			return e.slice(target, i, i+1)
		}
	}
	return optional(args, 2, Value{})
}

func concat(e *Env, args []Value) Value {
	if args[0].kind != kindList {
		return Text(joinValues(e.Meter, args, ""))
	}
	var items []Value
	for _, arg := range args {
		items = append(ordjson.Grow(e.Meter, items, len(arg.Items())), arg.Items()...)
	}
	return list(items)
}

func (e *Env) contains(within, wanted Value) bool {
	switch within.kind {
	case kindMap:
		return slices.Contains(within.rich.keys, e.text(wanted))
	case kindList:
		text := wanted.Cell(e.Meter)
		return slices.ContainsFunc(within.rich.items, func(item Value) bool {
			e.Meter.Check()
			return item.Cell(e.Meter) == text
		})
	}
	return wanted.Matches(e.Meter, e.text(within))
}
