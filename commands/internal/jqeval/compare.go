package jqeval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// compared returns the error of a comparison that gave up since the last call.
func (m *machine) compared(what string) error {
	if !m.tooDeep {
		return nil
	}
	m.tooDeep = false
	return m.fail("%s too deep", what)
}

// descend reports whether a comparison may go on at this depth.
func (m *machine) descend(depth int) bool {
	m.meter.Check()
	m.tooDeep = m.tooDeep || depth > ordjson.MaxDepth
	return !m.tooDeep
}

// compare orders two values as jq's sort does.
func (m *machine) compare(a, b Value, depth int) int {
	kind := a.Kind()
	switch {
	case kind != b.Kind():
		return cmp.Compare(kind, b.Kind())
	case !m.descend(depth):
		return 0
	case kind == ordjson.KindNumber:
		return ordjson.CompareNumbers(a, b)
	case kind == ordjson.KindString:
		return strings.Compare(a.Str(), b.Str())
	case kind == ordjson.KindArray:
		return m.compareLists(m.items(a), m.items(b), depth+1)
	case kind == ordjson.KindObject:
		return m.compareObjects(a.Object().Sorted(m.meter), b.Object().Sorted(m.meter), depth+1)
	}
	return 0
}

func (m *machine) compareLists(a, b []Value, depth int) int {
	return slices.CompareFunc(a, b, func(x, y Value) int { return m.compare(x, y, depth) })
}

func (m *machine) compareObjects(a, b []ordjson.Member, depth int) int {
	byKey := func(x, y ordjson.Member) int {
		m.meter.Check()
		return strings.Compare(x.Key, y.Key)
	}
	if order := slices.CompareFunc(a, b, byKey); order != 0 {
		return order
	}
	return slices.CompareFunc(a, b, func(x, y ordjson.Member) int { return m.compare(x.Value, y.Value, depth) })
}

func (m *machine) equal(a, b Value, depth int) bool {
	kind := a.Kind()
	switch {
	case !m.descend(depth) || kind != b.Kind():
		return false
	case kind == ordjson.KindNumber:
		return ordjson.CompareNumbers(a, b) == 0
	case kind == ordjson.KindString:
		return a.Str() == b.Str()
	case a.Same(b):
		return true
	case kind == ordjson.KindArray:
		return a.Array().Len() == b.Array().Len() && m.equalLists(m.items(a), m.items(b), depth+1)
	case a.Object().Len() != b.Object().Len():
		return false
	}
	for _, entry := range m.members(a) {
		if other, ok := b.Object().Get(m.meter, entry.Key); !ok || !m.equal(entry.Value, other, depth+1) {
			return false
		}
	}
	return true
}

func (m *machine) equalLists(a, b []Value, depth int) bool {
	return slices.EqualFunc(a, b, func(x, y Value) bool { return m.equal(x, y, depth) })
}

func contains(m *machine, whole, part Value) (Value, error) {
	if whole.Kind() != part.Kind() {
		return null, m.pairError(whole, part, "cannot have their containment checked")
	}
	return ordjson.Bool(m.contains(whole, part, 0)), m.compared("Containment check")
}

func (m *machine) contains(whole, part Value, depth int) bool {
	switch {
	case !m.descend(depth) || whole.Kind() != part.Kind():
		return false
	case isString(whole):
		return strings.Contains(whole.Str(), part.Str())
	case isArray(whole):
		for _, wanted := range m.items(part) {
			if !slices.ContainsFunc(m.items(whole), func(v Value) bool { return m.contains(v, wanted, depth+1) }) {
				return false
			}
		}
		return true
	case isObject(whole):
		for _, wanted := range m.members(part) {
			if v, ok := whole.Object().Get(m.meter, wanted.Key); !ok || !m.contains(v, wanted.Value, depth+1) {
				return false
			}
		}
		return true
	}
	return m.equal(whole, part, depth)
}
