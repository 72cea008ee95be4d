// Package ordjson holds JSON values that keep the order of their keys and the
// digits of their numbers, and reads and prints them as jq 1.8 does.
//
// [Parse], [Marshal] and [MarshalIndent] need no run. [Decoder] and [Printer]
// stream, under a run's budget.
//
// A Value is immutable once it is shared. Build one with [ArrayOf] and
// [Object.Set]; derive one from another with the With methods. Values may be read
// from many goroutines, except those that a With method returned or was called on.
package ordjson

import (
	"math"
	"reflect"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/view"
)

// Kind is the type of a Value. The kinds are in jq's sorting order.
type Kind uint8

// The kinds of value.
const (
	KindNull Kind = iota
	KindFalse
	KindTrue
	KindNumber
	KindString
	KindArray
	KindObject
	kindDeleted // marks the place of a deleted member
)

// String returns the name that jq's type gives.
func (k Kind) String() string {
	return [...]string{"null", "boolean", "boolean", "number", "string", "array", "object", "deleted"}[k]
}

// Value is a JSON value. The zero Value is null. Numbers and strings are held
// without an allocation, in the way of log/slog's values.
type Value struct {
	_ [0]func() // == would compare addresses
	p view.Ref  // floatTag, the bytes of a string or a literal, an *Array or an *Object
	n uint64    // a float's bits, or else the kind in the top byte and a length below it
}

// The sizes, in bytes, for charging a budget.
const (
	ValueSize     = 16
	MemberSize    = 32
	ContainerSize = 32
)

// MaxDepth is how deep the reader and the printer go, as in jq.
const MaxDepth = 10000

const (
	kindShift  = 56
	lengthMask = 1<<kindShift - 1
)

var floatTag byte

// Null returns null.
func Null() Value { return Value{} }

// Bool returns true or false.
func Bool(b bool) Value {
	if b {
		return Value{n: uint64(KindTrue) << kindShift}
	}
	return Value{n: uint64(KindFalse) << kindShift}
}

// Float returns a number.
func Float(f float64) Value { return Value{p: view.RefTo(&floatTag), n: math.Float64bits(f)} }

// Int returns a number.
func Int(i int) Value { return Float(float64(i)) }

// String returns a string, which must be valid UTF-8; see [Repair].
func String(s string) Value { return text(KindString, s) }

func text(kind Kind, s string) Value {
	return Value{p: view.TextRef(s), n: uint64(kind)<<kindShift | uint64(len(s))}
}

// OwnString is String for bytes that the caller will not change again.
func OwnString(b []byte) Value { return String(view.String(b)) }

// Kind returns the value's type.
func (v Value) Kind() Kind {
	if v.IsFloat() {
		return KindNumber
	}
	return Kind(v.n >> kindShift)
}

// IsFloat reports whether v is a number that a float64 holds in full.
func (v Value) IsFloat() bool { return v.p == view.RefTo(&floatTag) }

// IsNull reports whether v is null.
func (v Value) IsNull() bool { return v.Kind() == KindNull }

// Truthy reports whether v is neither null nor false.
func (v Value) Truthy() bool { return v.Kind() > KindFalse }

// Same reports whether v and w are one value, and not merely equal.
func (v Value) Same(w Value) bool { return v.p == w.p && v.n == w.n }

// Float returns a number as the nearest float64, and 0 for another kind.
func (v Value) Float() float64 {
	if v.IsFloat() {
		return math.Float64frombits(v.n)
	}
	return v.literalFloat()
}

// Str returns a string's text, and "" for another kind.
func (v Value) Str() string {
	if v.Kind() != KindString {
		return ""
	}
	return v.text()
}

func (v Value) text() string { return v.p.Text(int(v.n & lengthMask)) }

// Array returns the array that v is, or nil.
func (v Value) Array() *Array {
	if v.Kind() != KindArray {
		return nil
	}
	return view.Deref[Array](v.p)
}

// Object returns the object that v is, or nil.
func (v Value) Object() *Object {
	if v.Kind() != KindObject {
		return nil
	}
	return view.Deref[Object](v.p)
}

// Items returns an array's elements, which must not be changed, or nil for another kind.
func (v Value) Items() []Value {
	if a := v.Array(); a != nil {
		return a.Items(nil)
	}
	return nil
}

// Members returns an object's members, which must not be changed, or nil for another kind.
func (v Value) Members() []Member {
	if o := v.Object(); o != nil {
		return o.Members(nil)
	}
	return nil
}

// Get returns an object's member, or null if there is none or v is no object.
func (v Value) Get(key string) Value {
	if o := v.Object(); o != nil {
		member, _ := o.Get(nil, key)
		return member
	}
	return Value{}
}

// MarshalJSON lets a Value be a part of what encoding/json writes.
func (v Value) MarshalJSON() ([]byte, error) { return Marshal(v), nil }

// UnmarshalJSON lets a Value be a part of what encoding/json reads.
func (v *Value) UnmarshalJSON(data []byte) (err error) {
	*v, err = Parse(data)
	return err
}

// String returns v as compact JSON.
func (v Value) String() string { return string(Marshal(v)) }

// charge and check allow the nil meter of a caller that is outside any run.
func charge(m *budget.Meter, n int) {
	if m != nil {
		m.Alloc(n)
	}
}

func check(m *budget.Meter) {
	if m != nil {
		m.Poll()
	}
}

// Grow returns buf with room for n more elements, and charges the capacity that it adds.
func Grow[T any](m *budget.Meter, buf []T, n int) []T {
	if n <= cap(buf)-len(buf) {
		return buf
	}
	return regrow(m, buf, n)
}

func regrow[T any](m *budget.Meter, buf []T, n int) []T {
	size, extra := int(reflect.TypeFor[T]().Size()), cap(buf)
	if extra*size > 8<<20 {
		extra /= 3
	}
	want := max(len(buf)+n, cap(buf)+extra, 64/size)
	charge(m, budget.Mul(want-cap(buf), size))
	grown := make([]T, len(buf), want)
	copy(grown, buf)
	return grown
}
