package perl

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

type kind uint8

const (
	undefined kind = iota
	text
	number
)

// value is a scalar. Lists hold pointers, since foreach and map alias their items.
type value struct {
	s    string
	n    float64
	pos  int // where the next m//g starts; assigning a string resets it
	kind kind
}

// valueCost is what one item of a list takes.
const valueCost = 64

func str(s string) value { return value{s: s, kind: text} }

func num[T int | float64](n T) value { return value{n: float64(n), kind: number} }

func boolean(b bool) value {
	if b {
		return num(1)
	}
	return str("")
}

func (v value) truth() bool {
	if v.kind == number {
		return v.n != 0
	}
	return v.s != "" && v.s != "0"
}

func (v value) text() string {
	switch {
	case v.kind != number:
		return v.s
	case v.n == math.Trunc(v.n) && math.Abs(v.n) <= 1<<53:
		return strconv.FormatInt(int64(v.n), 10)
	}
	return strings.Replace(strconv.FormatFloat(v.n, 'g', 15, 64), "+Inf", "Inf", 1)
}

func (v value) number() float64 {
	if v.kind != text {
		return v.n
	}
	s := strings.TrimLeft(v.s, " \t\r\n")
	n, _ := strconv.ParseFloat(s[:numberLen(s)], 64) // no digits are 0, and too many infinity
	return n
}

// int clamps the value, so that sums of two cannot overflow.
func (v value) int() int {
	if n := v.number(); !math.IsNaN(n) {
		return int(max(min(n, math.MaxInt/4), math.MinInt/4))
	}
	return 0
}

// numberLen returns the length of the decimal number that s starts with.
func numberLen(s string) int {
	digits := func(i int) int { return len(s) - len(strings.TrimLeft(s[i:], "0123456789")) }
	signed := func(i int) int {
		if i < len(s) && (s[i] == '-' || s[i] == '+') {
			return i + 1
		}
		return i
	}
	end := digits(signed(0))
	if strings.HasPrefix(s[end:], ".") && !strings.HasPrefix(s[end:], "..") {
		end = digits(end + 1)
	}
	if end < len(s) && s[end]|0x20 == 'e' && digits(signed(end+1)) > signed(end+1) {
		end = digits(signed(end + 1))
	}
	return end
}

// variable is everything of one name: $x, @x and %x.
type variable struct {
	scalar *value
	items  []*value
	hash   map[string]*value
}

func (v *variable) keys() []string { return slices.Sorted(maps.Keys(v.hash)) }

// expr is compiled code. Only scalar is always set.
type expr struct {
	scalar func() value
	list   func() []*value // what it gives in list context, if that differs
	place  func() *value   // for what can be assigned to
	// The rest say what was written, for the operators that care.
	array, hash *variable
	key         func() string // of an element of element
	element     *variable
	parts       []expr // of a list in parentheses
	name        string // of a variable, with its sigil
	parens      bool
	constant    bool
	reads       bool // it is <> or <STDIN>
	pattern     *pattern
	bind        func(target expr) expr // it is m, s or tr
}

func literal(v value) expr { return expr{scalar: func() value { return v }, constant: true} }

func placed(place func() *value) expr {
	return expr{scalar: func() value { return *place() }, place: place, list: func() []*value { return []*value{place()} }}
}

// counted is a list whose scalar is its length.
func counted(list func() []*value) expr {
	return expr{list: list, scalar: func() value { return num(len(list())) }}
}

func (e expr) text() string { return e.scalar().text() }

func (e expr) values() []*value {
	if e.list != nil {
		return e.list()
	}
	return []*value{new(e.scalar())}
}

func at(list []*value, i int) value {
	if i < 0 {
		i += len(list)
	}
	if i < 0 || i >= len(list) {
		return value{}
	}
	return *list[i]
}

// flatten evaluates expressions in list context.
func (m *machine) flatten(exprs []expr) (all []*value) {
	for _, e := range exprs {
		values := e.values()
		m.charge(len(values) * valueCost)
		all = append(all, values...)
	}
	return all
}

// copies detaches values from the variables that they belong to.
func (m *machine) copies(values []*value) []*value {
	m.charge(len(values) * valueCost)
	out := make([]*value, len(values))
	for i, v := range values {
		out[i] = &value{s: v.s, n: v.n, kind: v.kind}
	}
	return out
}

func (m *machine) join(separator string, values []*value) string {
	var b strings.Builder
	for i, v := range values {
		if i > 0 {
			m.add(&b, separator)
		}
		m.add(&b, v.text())
	}
	return b.String()
}

func (m *machine) add(b *strings.Builder, s string) {
	if b.Len()+len(s) > b.Cap() {
		m.charge(2*b.Cap() + len(s))
		b.Grow(len(s))
	}
	b.WriteString(s)
}

func (m *machine) charge(bytes int) {
	m.Meter.Check()
	m.Meter.Alloc(bytes)
}
