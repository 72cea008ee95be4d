package ordjson

import (
	"cmp"
	"math"
	"strconv"
	"strings"
)

// A number that a float64 would print differently keeps its digits, written in
// the canonical form of decimal arithmetic: 19.90, 12345678901234567890, 1E+3.

// exactDigits is how many decimal digits survive a trip through a float64.
const exactDigits = 15

// maxExponent is the largest power of ten that a literal may have.
const maxExponent = 999_999_999

// Number returns the number that s spells, and whether it does. Like jq, it takes
// more than JSON allows: +1, 01, 1., .5, nan and infinity.
func Number(s string) (Value, bool) {
	digits := strings.TrimPrefix(s, "-")
	point, whole := -1, 0
	for i := range len(digits) {
		switch c := digits[i]; {
		case c-'0' <= 9:
			if i <= exactDigits {
				whole = whole*10 + int(c-'0')
			}
		case c == '.' && point < 0:
			point = i
		default:
			return unusualNumber(s)
		}
	}
	n := len(digits)
	if n == 0 || point == 0 || point == n-1 || digits[0] == '0' && n > 1 && (point != 1 || strings.HasPrefix(digits, "0.000")) {
		return unusualNumber(s)
	}
	if n > exactDigits || strconv.IntSize < 64 && n > 9 || point > 0 && digits[n-1] == '0' {
		return text(KindNumber, s), true
	}
	f := float64(whole)
	if point > 0 {
		f /= math.Pow10(n - 1 - point)
	}
	if n < len(s) {
		f = -f
	}
	return Float(f), true
}

func unusualNumber(s string) (Value, bool) {
	d, ok := parseDecimal(s)
	if !ok {
		return namedNumber(s)
	}
	switch top := d.top(); {
	case top > maxExponent && d.digits != "0":
		return Float(math.Inf(d.sign())), true
	case top < -2*maxExponent:
		d.digits, d.exponent = "0", -maxExponent
	}
	return text(KindNumber, d.String()), true
}

func namedNumber(s string) (Value, bool) {
	name, negative := cutSign(s)
	switch {
	case strings.EqualFold(name, "nan"), strings.EqualFold(name, "snan"):
		return Float(math.NaN()), true
	case !strings.EqualFold(name, "inf") && !strings.EqualFold(name, "infinity"):
		return Value{}, false
	case negative:
		return Float(math.Inf(-1)), true
	}
	return Float(math.Inf(1)), true
}

func cutSign(s string) (rest string, negative bool) {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		return s[1:], s[0] == '-'
	}
	return s, false
}

// decimal is digits times ten to the power of exponent.
type decimal struct {
	negative bool
	digits   string // with no leading zero, or "0"
	exponent int64
}

func parseDecimal(s string) (d decimal, ok bool) {
	s, d.negative = cutSign(s)
	if e := strings.IndexAny(s, "eE"); e >= 0 {
		power, negative := cutSign(s[e+1:])
		if power == "" || !allDigits(power) {
			return d, false
		}
		for i := range len(power) {
			d.exponent = min(d.exponent*10+int64(power[i]-'0'), 10*maxExponent)
		}
		if negative {
			d.exponent = -d.exponent
		}
		s = s[:e]
	}
	whole, fraction, _ := strings.Cut(s, ".")
	if whole == "" && fraction == "" || !allDigits(whole) || !allDigits(fraction) {
		return d, false
	}
	d.digits = cmp.Or(strings.TrimLeft(whole+fraction, "0"), "0")
	d.exponent -= int64(len(fraction))
	return d, true
}

func allDigits(s string) bool {
	for i := range len(s) {
		if s[i]-'0' > 9 {
			return false
		}
	}
	return true
}

// top returns the power of ten of the first digit.
func (d decimal) top() int64 { return d.exponent + int64(len(d.digits)) - 1 }

func (d decimal) sign() int {
	switch {
	case d.digits == "0":
		return 0
	case d.negative:
		return -1
	}
	return 1
}

func (d decimal) String() string {
	sign, top := "", d.top()
	if d.negative {
		sign = "-"
	}
	switch {
	case d.exponent == 0:
		return sign + d.digits
	case d.exponent < 0 && top >= 0:
		return sign + d.digits[:top+1] + "." + d.digits[top+1:]
	case d.exponent < 0 && top >= -6:
		return sign + "0." + strings.Repeat("0", int(-top-1)) + d.digits
	}
	power := "E"
	if top >= 0 {
		power = "E+"
	}
	return sign + strings.TrimSuffix(d.digits[:1]+"."+d.digits[1:], ".") + power + strconv.FormatInt(top, 10)
}

func (v Value) literalFloat() float64 {
	if v.Kind() != KindNumber {
		return 0
	}
	f, _ := strconv.ParseFloat(v.text(), 64) // out of range gives an infinity, as it should
	return f
}

// Negate returns minus a number, with the same digits. Minus zero is zero.
func (v Value) Negate() Value {
	if v.IsFloat() {
		return Float(0 - v.Float())
	}
	s := v.text()
	if s[0] == '-' {
		return text(KindNumber, s[1:])
	}
	if d, _ := parseDecimal(s); d.sign() == 0 {
		return v
	}
	return text(KindNumber, "-"+s)
}

// CompareNumbers orders two numbers: by their digits if both kept them, and else as
// floats. NaN is below everything, itself included.
func CompareNumbers(a, b Value) int {
	x, y := a.Float(), b.Float()
	switch {
	case x < y || x != x:
		return -1
	case x > y || y != y:
		return 1
	case a.IsFloat() || b.IsFloat():
		return 0
	}
	c, _ := parseDecimal(a.text())
	d, _ := parseDecimal(b.text())
	if c.sign() != d.sign() {
		return cmp.Compare(c.sign(), d.sign())
	}
	return c.sign() * cmp.Or(cmp.Compare(c.top(), d.top()),
		strings.Compare(strings.TrimRight(c.digits, "0"), strings.TrimRight(d.digits, "0")))
}

// appendFloat writes the shortest digits that give f back. NaN is null, and an
// infinity is the largest float.
func appendFloat(buf []byte, f float64) []byte {
	size := math.Abs(f)
	switch {
	case f != f:
		return append(buf, "null"...)
	case size >= 1 && size < 1e15 && f == math.Trunc(f):
		return strconv.AppendInt(buf, int64(f), 10)
	case size == 0 || size >= 1e-4 && size < 1e15:
		return strconv.AppendFloat(buf, f, 'f', -1, 64)
	}
	f = max(min(f, math.MaxFloat64), -math.MaxFloat64)
	short := strconv.AppendFloat(buf, f, 'e', -1, 64)
	if size < 1 {
		return short
	}
	// Up to fifteen zeros are written out.
	mantissa, power, _ := strings.Cut(strings.TrimPrefix(string(short[len(buf):]), "-"), "e+")
	if top, _ := strconv.Atoi(power); top-max(len(mantissa)-2, 0) > exactDigits {
		return short
	}
	return strconv.AppendFloat(buf, f, 'f', -1, 64)
}
