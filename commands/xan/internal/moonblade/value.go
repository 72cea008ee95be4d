// Package moonblade is xan's expression language: values, operators, functions
// and aggregations over the cells of a row.
//
// A fault in an expression or in its data panics with an Error, which the
// command recovers.
package moonblade

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
	"github.com/vbash-dev/vbash/internal/text/regex"
)

// Error is the panic value for an expression that cannot be compiled or evaluated.
type Error string

func fail(format string, args ...any) { panic(Error(fmt.Sprintf(format, args...))) }

type kind uint8

const (
	kindNull kind = iota
	kindBool
	kindInt
	kindFloat
	kindString
	kindList
	kindMap
	kindRegex
	kindTime
)

func (k kind) String() string {
	return [...]string{"none", "boolean", "integer", "float", "string", "list", "map", "regex", "datetime"}[k]
}

// Value is what an expression yields. The zero Value is null.
type Value struct {
	kind kind
	n    int64 // a bool, an int or the bits of a float
	text string
	rich *rich
}

// rich is the part of the rarer kinds.
type rich struct {
	items []Value
	keys  []string // of a map, beside items
	re    *regex.Regexp
	time  time.Time
}

const valueSize = 40

// Text returns a string.
func Text(s string) Value { return Value{kind: kindString, text: s} }

func integer(n int64) Value { return Value{kind: kindInt, n: n} }
func count(n int) Value     { return integer(int64(n)) }

// Float returns a number.
func Float(x float64) Value { return Value{kind: kindFloat, n: int64(math.Float64bits(x))} }

func boolean(b bool) Value {
	if b {
		return Value{kind: kindBool, n: 1}
	}
	return Value{kind: kindBool}
}

func list(items []Value) Value    { return Value{kind: kindList, rich: &rich{items: items}} }
func datetime(t time.Time) Value  { return Value{kind: kindTime, rich: &rich{time: t}} }
func (v Value) isEmpty() bool     { return v.kind == kindNull || v.kind == kindString && v.text == "" }
func (v Value) isContainer() bool { return v.kind == kindList || v.kind == kindMap }

// Truthy reports whether v is neither null, false, zero nor empty.
func (v Value) Truthy() bool {
	switch v.kind {
	case kindString:
		return v.text != ""
	case kindFloat:
		return v.Float() != 0
	case kindList, kindMap:
		return len(v.rich.items) > 0
	}
	return v.n != 0 || v.rich != nil
}

// Items returns a list's items, or else v alone.
func (v Value) Items() []Value {
	if v.kind == kindList {
		return v.rich.items
	}
	return []Value{v}
}

func (v Value) cannotCast(to string) {
	shown := ""
	if v.rich == nil && v.kind != kindNull {
		text := v.Cell(nil)
		shown = " " + strconv.Quote(text[:min(len(text), 60)])
	}
	fail("cannot safely cast %s%s to %s", v.kind, shown, to)
}

func (v Value) list() []Value {
	if v.kind != kindList {
		v.cannotCast("list")
	}
	return v.rich.items
}

// Number returns the number in a cell, and whether there is one. Spaces around it do not matter.
func Number(text string) (Value, bool) {
	var n int64
	i := 0
	for ; i < len(text) && i < 18 && text[i]-'0' < 10; i++ {
		n = n*10 + int64(text[i]-'0')
	}
	if i == len(text) && i > 0 { // most are this simple
		return integer(n), true
	}
	text = strings.Trim(text, " ")
	digits := strings.TrimLeft(text, "+-")
	if digits == "" || digits[0]-'0' > 9 && digits[0] != '.' || strings.ContainsAny(digits, "xX_") {
		return Value{}, false
	}
	if !strings.ContainsAny(digits, ".eE") {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return integer(n), true
		}
	}
	x, err := strconv.ParseFloat(text, 64)
	return Float(x), err == nil
}

func (v Value) tryNumber() (Value, bool) {
	switch v.kind {
	case kindInt, kindFloat:
		return v, true
	case kindBool:
		return integer(v.n), true
	case kindString:
		return Number(v.text)
	}
	return Value{}, false
}

func (v Value) number() Value {
	n, ok := v.tryNumber()
	if !ok {
		v.cannotCast("number")
	}
	return n
}

// Float returns v as a number.
func (v Value) Float() float64 {
	v = v.number()
	if v.kind == kindInt {
		return float64(v.n)
	}
	return math.Float64frombits(uint64(v.n))
}

func (v Value) int() int {
	if n := whole(v.Float()); v.number().kind == kindInt {
		return int(v.number().n)
	} else if n.kind == kindInt {
		return int(n.n)
	}
	v.cannotCast("integer")
	return 0
}

// whole returns x as an integer if it is one.
func whole(x float64) Value {
	if x == math.Trunc(x) && math.Abs(x) < 1<<63 {
		return integer(int64(x))
	}
	return Float(x)
}

// CompareNumbers orders two numbers. Null comes before them all.
func CompareNumbers(a, b Value) int {
	switch {
	case a.kind == kindInt && b.kind == kindInt:
		return cmp.Compare(a.n, b.n)
	case a.kind == kindNull || b.kind == kindNull:
		return cmp.Compare(a.kind, b.kind)
	}
	return cmp.Compare(a.Float(), b.Float())
}

// Cell returns v as it is written to a file: a list joined by |, a map as JSON.
func (v Value) Cell(m *budget.Meter) string {
	switch v.kind {
	case kindBool:
		return strconv.FormatBool(v.n != 0)
	case kindInt:
		return strconv.FormatInt(v.n, 10)
	case kindFloat:
		return strings.Replace(strings.TrimPrefix(strconv.FormatFloat(v.Float(), 'f', -1, 64), "+"), "Inf", "inf", 1)
	case kindList:
		return joinValues(m, v.rich.items, "|")
	case kindMap:
		return string((&ordjson.Printer{Meter: m}).Append(nil, v.toJSON(m)))
	case kindTime:
		return v.rich.time.Format("2006-01-02T15:04:05.999999999Z07:00")
	}
	return v.text
}

// builder is a string that is charged as it grows.
type builder struct {
	m   *budget.Meter
	buf []byte
}

func (b *builder) add(text string) {
	b.m.Check()
	b.buf = append(ordjson.Grow(b.m, b.buf, len(text)), text...)
}

func (b *builder) value() Value {
	b.m.Alloc(len(b.buf))
	return Text(string(b.buf))
}

func joinValues(m *budget.Meter, items []Value, separator string) string {
	b := builder{m: m}
	for i, item := range items {
		if i > 0 {
			b.add(separator)
		}
		b.add(item.Cell(m))
	}
	return b.value().text
}

func (v Value) toJSON(m *budget.Meter) ordjson.Value {
	m.Check()
	m.Alloc(ordjson.ContainerSize)
	switch v.kind {
	case kindNull:
		return ordjson.Null()
	case kindBool:
		return ordjson.Bool(v.n != 0)
	case kindInt, kindFloat:
		n, _ := ordjson.Number(v.Cell(m)) // it is one
		return n
	case kindList:
		var items []ordjson.Value
		for _, item := range v.rich.items {
			items = append(items, item.toJSON(m))
		}
		return ordjson.ArrayOf(items...)
	case kindMap:
		object := ordjson.NewObject(m, len(v.rich.keys))
		for i, key := range v.rich.keys {
			object.Set(m, key, v.rich.items[i].toJSON(m))
		}
		return object.Value()
	}
	return ordjson.String(ordjson.Repair(m, v.Cell(m)))
}

func fromJSON(m *budget.Meter, v ordjson.Value) Value {
	m.Check()
	m.Alloc(3 * valueSize)
	switch v.Kind() {
	case ordjson.KindNull:
		return Value{}
	case ordjson.KindString:
		return Text(v.Str())
	case ordjson.KindNumber:
		n, _ := Number(v.String()) // nan is null
		return n
	case ordjson.KindArray:
		var items []Value
		for _, item := range v.Items() {
			items = append(items, fromJSON(m, item))
		}
		return list(items)
	case ordjson.KindObject:
		r := &rich{}
		for _, member := range v.Members() {
			r.keys, r.items = append(r.keys, member.Key), append(r.items, fromJSON(m, member.Value))
		}
		return Value{kind: kindMap, rich: r}
	}
	return boolean(v.Truthy())
}
