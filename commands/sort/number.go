package sort

import (
	"bytes"
	"cmp"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/chars"
)

// decimal is the number that starts a key under -n or -h, with any number of digits.
type decimal struct {
	sign            int
	unit            int    // under -h: 1 for K, 2 for M and so on
	whole, fraction []byte // without leading and trailing zeros
}

func digitsEnd(text []byte, i int) int {
	for i < len(text) && chars.IsDigit(text[i]) {
		i++
	}
	return i
}

func parseDecimal(k *key, text []byte) decimal {
	d := decimal{sign: 1}
	i := skipBlanks(text, 0)
	if i < len(text) && text[i] == '-' {
		d.sign = -1
		i++
	}
	for i < len(text) && text[i] == '0' {
		i++
	}
	end := digitsEnd(text, i)
	d.whole = text[i:end]
	if end < len(text) && text[end] == '.' {
		i, end = end+1, digitsEnd(text, end+1)
		d.fraction = bytes.TrimRight(text[i:end], "0")
	}
	if len(d.whole)+len(d.fraction) == 0 {
		return decimal{}
	}
	if k.kind == 'h' && end < len(text) {
		suffix := text[end]
		if k.fold || suffix == 'k' {
			suffix = chars.Upper(suffix)
		}
		d.unit = strings.IndexByte("KMGTPEZY", suffix) + 1
	}
	return d
}

func (d decimal) compare(e decimal) int {
	if d.sign != e.sign {
		return d.sign - e.sign
	}
	return d.sign * cmp.Or(d.unit-e.unit, cmp.Compare(len(d.whole), len(e.whole)),
		bytes.Compare(d.whole, e.whole), bytes.Compare(d.fraction, e.fraction))
}

// digest packs, from the top: the unit, the number of whole digits, and the first digits.
func (d decimal) digest() uint64 {
	const digits, mostWhole = 14, 255
	var leading uint64
	n := 0
	if len(d.whole) < mostWhole {
		for _, part := range [2][]byte{d.whole, d.fraction} {
			for _, digit := range part[:min(len(part), digits-n)] {
				leading = leading*10 + uint64(digit-'0')
				n++
			}
		}
	}
	magnitude := uint64(d.unit)<<56 | uint64(min(len(d.whole), mostWhole))<<48 | leading*powersOfTen[digits-n]<<1
	if n < len(d.whole)+len(d.fraction) {
		magnitude |= inexact
	}
	if d.sign < 0 {
		return 1<<63 - magnitude
	}
	return 1<<63 + magnitude
}

var powersOfTen = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14}

// floatPrefix returns the number that strtod(3) would read from text, in Go's syntax, or "".
func floatPrefix(text []byte) string {
	text = bytes.TrimLeft(text, " \t\n\v\f\r")
	i := 0
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		i++
	}
	switch word := text[i:min(i+3, len(text))]; {
	case bytes.EqualFold(word, []byte("inf")):
		return string(text[:i]) + "inf"
	case bytes.EqualFold(word, []byte("nan")):
		return "nan"
	case len(word) == 3 && word[0] == '0' && chars.Upper(word[1]) == 'X':
		if end, scaled := floatEnd(text, i+2, 'P'); scaled {
			return string(text[:end])
		} else if end > 0 {
			return string(text[:end]) + "p0"
		}
	}
	end, _ := floatEnd(text, i, 'E')
	return string(text[:end])
}

// floatEnd returns the end of the digits at i, or 0, and whether they have an exponent.
func floatEnd(text []byte, i int, exponent byte) (int, bool) {
	digits, dotted := 0, false
	for ; i < len(text); i++ {
		if chars.IsDigit(text[i]) || exponent == 'P' && chars.Upper(text[i])-'A' < 6 {
			digits++
		} else if text[i] == '.' && !dotted {
			dotted = true
		} else {
			break
		}
	}
	if digits == 0 {
		return 0, false
	}
	if i+1 < len(text) && chars.Upper(text[i]) == exponent {
		start := i + 1
		if text[start] == '-' || text[start] == '+' {
			start++
		}
		if end := digitsEnd(text, start); end > start {
			return end, true
		}
	}
	return i, false
}

// floatDigest puts what is no number first, then NaN, then the numbers.
func floatDigest(text []byte) uint64 {
	number := floatPrefix(text)
	if number == "" {
		return 0
	}
	f, _ := strconv.ParseFloat(number, 64) // out of range gives an infinity, which orders well
	switch {
	case math.IsNaN(f):
		return 2
	case f < 0:
		return ^math.Float64bits(f) | inexact
	}
	return math.Float64bits(f) | 1<<63 | inexact
}

// compareFloats has the 64 bits of precision of the long double that GNU sort uses.
func compareFloats(a, b []byte) int {
	if bytes.Equal(a, b) {
		return 0
	}
	if x, y := floatDigest(a), floatDigest(b); x != y || x&inexact == 0 {
		return cmp.Compare(x, y)
	}
	x, y := floatPrefix(a), floatPrefix(b)
	if x == y {
		return 0
	}
	return longDouble(x).Cmp(longDouble(y))
}

func longDouble(number string) *big.Float {
	// Parsing is quadratic, and digits this far out change nothing.
	if len(number) < 200 {
		if f, _, err := big.ParseFloat(number, 0, 64, big.ToNearestEven); err == nil {
			return f
		}
	}
	f, _ := strconv.ParseFloat(number, 64) // out of range gives an infinity
	return big.NewFloat(f)
}

// month returns the month from 1 to 12 that text starts with, or 0.
func month(text []byte) int {
	const names = "JANFEBMARAPRMAYJUNJULAUGSEPOCTNOVDEC"
	text = text[skipBlanks(text, 0):]
	for i := 0; i < len(names) && len(text) >= 3; i += 3 {
		if chars.Upper(text[0]) == names[i] && chars.Upper(text[1]) == names[i+1] && chars.Upper(text[2]) == names[i+2] {
			return i/3 + 1
		}
	}
	return 0
}
