// Package jsonx builds, compares and walks ordered JSON values. No function
// changes a value that it is given, so values can be shared freely.
package jsonx

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// Value is a JSON value. The zero Value is null.
type Value = ordjson.Value

// Obj makes an object of keys and values in turn. A value is a Value, nil, a
// string, bool, int or time.Time, or a slice of Values or of strings.
func Obj(pairs ...any) Value { return With(Value{}, pairs...) }

// With returns the object v with pairs set. A key that v has keeps its place.
func With(v Value, pairs ...any) Value {
	members := slices.Clone(v.Members())
	for i := 0; i < len(pairs); i += 2 {
		members = append(members, ordjson.Member{Key: pairs[i].(string), Value: of(pairs[i+1])})
	}
	return ordjson.ObjectOf(members...)
}

func of(x any) Value {
	switch x := x.(type) {
	case nil:
		return Value{}
	case Value:
		return x
	case string:
		return ordjson.String(strings.ToValidUTF8(x, "\uFFFD"))
	case bool:
		return ordjson.Bool(x)
	case int:
		return ordjson.Int(x)
	case time.Time:
		return ordjson.String(x.UTC().Format("2006-01-02T15:04:05.000000Z"))
	case []Value:
		return ordjson.ArrayOf(x...)
	case []string:
		return ordjson.ArrayOf(Map(x, func(s string) Value { return of(s) })...)
	}
	panic(fmt.Sprintf("jsonx: no JSON form for %T", x))
}

// Text makes a string, in which what is not UTF-8 is replaced.
func Text(s string) Value { return of(s) }

// Map returns f of each item.
func Map[T, U any](items []T, f func(T) U) []U {
	mapped := make([]U, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}

// Filter returns the items that keep accepts.
func Filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// Merge returns the members of a and then those of b, which win.
func Merge(a, b Value) Value { return ordjson.ObjectOf(slices.Concat(a.Members(), b.Members())...) }

// Overlay is like Merge at every depth. Where b is null, a stays.
func Overlay(a, b Value) Value {
	if b.IsNull() {
		return a
	}
	if a.Object() == nil || b.Object() == nil {
		return b
	}
	return Merge(a, Children(b, nil, func(child Value, p Path) Value { return Overlay(a.Get(p[0]), child) }))
}

// Keep returns the object v with only the members that keep accepts.
func Keep(v Value, keep func(ordjson.Member) bool) Value {
	return ordjson.ObjectOf(Filter(v.Members(), keep)...)
}

// Without returns the object v without keys.
func Without(v Value, keys ...string) Value {
	return Keep(v, func(m ordjson.Member) bool { return !slices.Contains(keys, m.Key) })
}

// Pick returns those of keys that v has and that are not null, in the order given.
func Pick(v Value, keys ...string) Value {
	var members []ordjson.Member
	for _, key := range keys {
		if value := v.Get(key); !value.IsNull() {
			members = append(members, ordjson.Member{Key: key, Value: value})
		}
	}
	return ordjson.ObjectOf(members...)
}

// Strings returns the texts of an array's items.
func Strings(v Value) []string { return Map(v.Items(), Value.Str) }

// Find returns the first of items whose field is the string want, or null.
func Find(items []Value, field, want string) Value {
	for _, item := range items {
		if item.Get(field).Str() == want {
			return item
		}
	}
	return Value{}
}

// Pretty returns v as the official CLI and jq print it, with a final newline.
func Pretty(v Value) []byte { return append(ordjson.MarshalIndent(v, "  "), '\n') }

// Sum is the SHA-256 of data, in hexadecimal.
func Sum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Digest identifies v's data, whatever the order of its keys.
func Digest(v Value) string {
	sorted := ordjson.Printer{SortKeys: true}
	return Sum(sorted.Append(nil, v))
}

// Equal reports whether a and b hold the same data.
func Equal(a, b Value) bool { return Digest(a) == Digest(b) }

// Path leads to a part of a value. An array's index is written as "[0]".
type Path []string

// Key returns the path to a member.
func (p Path) Key(key string) Path { return append(slices.Clip(p), key) }

// Index returns the path to an item.
func (p Path) Index(i int) Path { return p.Key("[" + strconv.Itoa(i) + "]") }

// String writes the path as Knock's errors do: steps[0].template.subject.
func (p Path) String() string { return strings.ReplaceAll(strings.Join(p, "."), ".[", "[") }

// ParsePath is the inverse of String. It also reads an index written as steps.0.
func ParsePath(s string) Path {
	p := Path(strings.FieldsFunc(strings.ReplaceAll(s, "[", ".["), func(r rune) bool { return r == '.' }))
	for i, part := range p {
		if _, err := strconv.Atoi(part); err == nil {
			p[i] = "[" + part + "]"
		}
	}
	return p
}

// IndexOf returns the index that one part of a path is, if it is one.
func IndexOf(part string) (int, bool) {
	digits, ok := strings.CutPrefix(part, "[")
	i, err := strconv.Atoi(strings.TrimSuffix(digits, "]"))
	return i, ok && err == nil && i >= 0
}

// At returns the part of v that p leads to, or null.
func At(v Value, p Path) Value {
	for _, part := range p {
		if i, ok := IndexOf(part); ok && i < len(v.Items()) {
			v = v.Items()[i]
		} else {
			v = v.Get(part)
		}
	}
	return v
}

// Children returns v, which is at p, with f of each member or item in its place.
func Children(v Value, p Path, f func(Value, Path) Value) Value {
	switch v.Kind() {
	case ordjson.KindObject:
		members := slices.Clone(v.Members())
		for i, m := range members {
			members[i].Value = f(m.Value, p.Key(m.Key))
		}
		return ordjson.ObjectOf(members...)
	case ordjson.KindArray:
		items := slices.Clone(v.Items())
		for i, item := range items {
			items[i] = f(item, p.Index(i))
		}
		return ordjson.ArrayOf(items...)
	}
	return v
}

// Prune returns v without the members, at any depth, that drop accepts.
func Prune(v Value, drop func(parent Value, m ordjson.Member) bool) Value {
	if parent := v; v.Object() != nil {
		v = Keep(v, func(m ordjson.Member) bool { return !drop(parent, m) })
	}
	return Children(v, nil, func(child Value, _ Path) Value { return Prune(child, drop) })
}

// Walk visits v, which is at p, and all that is in it. visit must not keep its path.
func Walk(v Value, p Path, visit func(Value, Path)) {
	visit(v, p)
	for _, m := range v.Members() {
		Walk(m.Value, p.Key(m.Key), visit)
	}
	for i, item := range v.Items() {
		Walk(item, p.Index(i), visit)
	}
}
