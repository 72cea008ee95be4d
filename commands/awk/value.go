package awk

import (
	"math"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/chars"
)

// kind is the type of a value, or what a cell holds instead of one.
type kind uint8

const (
	kindUntyped kind = iota // a cell that may yet become a scalar or an array
	kindAbsent              // a cell that is a gap in an array
	kindArray

	kindUnassigned // both 0 and ""
	kindNumber
	kindBool // a number that mkbool made
	kindString
	kindInput // a string from outside, which is a number if it looks like one
	kindRegex
	kindIndex // an integer key, from a for loop
)

// value is a scalar. It is small enough to travel in registers.
type value struct {
	s    string
	n    float64
	kind kind
}

func number(n float64) value { return value{n: n, kind: kindNumber} }
func text(s string) value    { return value{s: s, kind: kindString} }
func input(s string) value   { return value{s: s, kind: kindInput} }
func unassigned() value      { return value{kind: kindUnassigned} }

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// cell is a variable or an element of an array.
type cell struct {
	s string
	n float64
	// array is set for kindArray. An untyped cell has one once it was passed to a
	// function, and becomes that array if the function uses it as one.
	array *array
	kind  kind
	spare int32 // free bytes after a string, which only this cell may append to
}

func (c *cell) value() value { return value{c.s, c.n, c.kind} }

func (c *cell) set(v value) { c.s, c.n, c.kind, c.spare = v.s, v.n, v.kind, 0 }

func (c *cell) setNumber(n float64) {
	if c.kind == kindNumber {
		c.n = n
	} else {
		c.set(number(n))
	}
}

func (c *cell) isScalar() bool { return c.kind > kindArray }

func (c *cell) isArray() bool {
	return c.kind == kindArray || c.kind == kindUntyped && c.array != nil && c.array.used
}

// isSpent reports whether a function has used an untyped cell as a scalar.
func (c *cell) isSpent() bool { return c.kind == kindUntyped && c.array != nil && c.array.spent }

func cellOf(v value) cell { return cell{s: v.s, n: v.n, kind: v.kind} }

func (m *machine) number(v value) float64 {
	if v.kind < kindString {
		return v.n
	}
	return m.parse(v.s)
}

// parse returns the number that s starts with, or 0.
func (m *machine) parse(s string) float64 {
	x, _ := m.parseAll(s)
	return x
}

// parseAll is parse, and also reports whether s is nothing but that number.
func (m *machine) parseAll(s string) (x float64, whole bool) {
	if n, ok := smallInteger(s); ok && !m.nonDecimal {
		return float64(n), true
	}
	m.work(len(s))
	s = trimSpace(s)
	size := 0
	if m.nonDecimal {
		x, size = scanNonDecimal(s)
	}
	if size == 0 {
		x, size = scanNumber(s)
	}
	return x, size > 0 && size == len(s)
}

func smallInteger(s string) (n int64, ok bool) {
	if s == "" || len(s) > 15 {
		return 0, false
	}
	for i := range len(s) {
		digit := s[i] - '0'
		if digit > 9 {
			return 0, false
		}
		n = n*10 + int64(digit)
	}
	return n, true
}

func trimSpace(s string) string {
	isSpace := func(c byte) bool { return c == ' ' || c >= '\t' && c <= '\r' }
	for s != "" && isSpace(s[0]) {
		s = s[1:]
	}
	for s != "" && isSpace(s[len(s)-1]) {
		s = s[:len(s)-1]
	}
	return s
}

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// scanNumber reads a decimal number. Infinity and NaN count only alone and with a sign.
func scanNumber(s string) (x float64, size int) {
	i, sign := 0, 1.0
	if s != "" && (s[0] == '-' || s[0] == '+') {
		i = 1
		if s[0] == '-' {
			sign = -1
		}
		if len(s) == 4 && strings.EqualFold(s[1:], "inf") {
			return math.Inf(int(sign)), 4
		} else if len(s) == 4 && strings.EqualFold(s[1:], "nan") {
			return math.Copysign(math.NaN(), sign), 4
		}
	}
	var mantissa int64
	digits, point := 0, -1
	for ; i < len(s); i++ {
		if chars.IsDigit(s[i]) {
			mantissa, digits = mantissa*10+int64(s[i]-'0'), digits+1
		} else if s[i] == '.' && point < 0 {
			point = digits
		} else {
			break
		}
	}
	if digits == 0 {
		return 0, 0
	}
	size = i + exponentLength(s[i:])
	if size > i || digits >= len(powersOfTen) {
		x, _ = strconv.ParseFloat(s[:size], 64) // out of range gives an infinity
		return x, size
	}
	x = sign * float64(mantissa)
	if point >= 0 {
		x /= powersOfTen[digits-point] // both are exact, so this rounds correctly
	}
	return x, size
}

func exponentLength(s string) int {
	if len(s) < 2 || s[0]|0x20 != 'e' {
		return 0
	}
	start := 1
	if s[1] == '-' || s[1] == '+' {
		start = 2
	}
	end := start
	for end < len(s) && chars.IsDigit(s[end]) {
		end++
	}
	if end == start {
		return 0
	}
	return end
}

// numeric returns v's number, if v compares as one.
func (m *machine) numeric(v value) (float64, bool) {
	if v.kind == kindInput {
		return m.parseAll(v.s)
	}
	return v.n, v.kind < kindString
}

func (m *machine) isTrue(v value) bool {
	if n, ok := m.numeric(v); ok {
		return n != 0
	}
	return v.s != ""
}

func (v value) isNumber() bool { return v.kind == kindNumber || v.kind == kindBool }

func (m *machine) string(v value) string {
	if v.isNumber() {
		return m.numberString(v.n)
	}
	if v.kind == kindIndex {
		m.settle(v)
	}
	return v.s
}

func (m *machine) numberString(n float64) string {
	if n >= 0 && n < 100 && n == math.Trunc(n) {
		return strconv.Itoa(int(n))
	}
	mark := len(m.buf)
	m.putNumber(n, m.convfmt)
	return m.take(mark)
}

// integer converts as C does on x86, where what does not fit becomes the least integer.
func integer(n float64) int64 {
	if n >= -(1<<63) && n < 1<<63 {
		return int64(n)
	}
	return math.MinInt64
}

// clamp converts to an int that can safely be added to.
func clamp(n float64) int {
	if math.IsNaN(n) {
		return 0
	}
	return int(max(min(n, math.MaxInt/4), math.MinInt/4))
}

// unordered is the result of comparing with a NaN.
const unordered = 2

func compareNumbers(a, b float64) int {
	switch {
	case a < b:
		return -1
	case a > b:
		return 1
	case a == b:
		return 0
	}
	return unordered
}

// compare returns -1, 0, 1 or unordered.
func (m *machine) compare(a, b value) int {
	if a.kind != kindString && b.kind != kindString {
		if x, ok := m.comparable(a); ok {
			if y, ok := m.comparable(b); ok {
				return compareNumbers(x, y)
			}
		}
	}
	return m.compareStrings(m.string(a), m.string(b))
}

func (m *machine) compareStrings(a, b string) int {
	m.work(len(a))
	if m.ignoreCase {
		a, b = m.changeCase(a, false), m.changeCase(b, false)
	}
	return strings.Compare(a, b)
}

func (m *machine) typeName(c *cell) string {
	switch {
	case c.isArray():
		return "array"
	case c.isSpent(), c.value() == missingField:
		return "unassigned"
	case c.kind == kindInput:
		if _, ok := m.parseAll(c.s); ok {
			return "strnum"
		}
	}
	return [...]string{
		kindUntyped: "untyped", kindUnassigned: "unassigned", kindNumber: "number", kindBool: "number|bool",
		kindString: "string", kindInput: "string", kindRegex: "regexp", kindIndex: "string",
	}[c.kind]
}
