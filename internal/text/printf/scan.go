package printf

import (
	"math"
	"math/big"
	"math/bits"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/chars"
)

// ParseInt is C's strtoimax with base 0. It returns how many bytes it used, and
// whether the value was out of range and so clamped.
func ParseInt(text string) (n int64, used int, outOfRange bool) {
	magnitude, neg, used, over := scanInteger(text)
	switch {
	case neg && (over || magnitude > 1<<63):
		return math.MinInt64, used, true
	case neg:
		return int64(-magnitude), used, false
	case over || magnitude > math.MaxInt64:
		return math.MaxInt64, used, true
	}
	return int64(magnitude), used, false
}

// ParseUint is ParseInt for strtoumax, in which a negative number wraps around.
func ParseUint(text string) (n uint64, used int, outOfRange bool) {
	magnitude, neg, used, over := scanInteger(text)
	switch {
	case over:
		return math.MaxUint64, used, true
	case neg:
		return -magnitude, used, false
	}
	return magnitude, used, false
}

func scanSign(text string) (neg bool, next int) {
	for next < len(text) && (text[next] == ' ' || text[next]-'\t' < 5) {
		next++
	}
	if next < len(text) && (text[next] == '-' || text[next] == '+') {
		return text[next] == '-', next + 1
	}
	return false, next
}

func digitValue(b byte) int {
	switch {
	case chars.IsDigit(b):
		return int(b - '0')
	case b|0x20 >= 'a' && b|0x20 <= 'f':
		return int(b|0x20-'a') + 10
	}
	return 16
}

func hasHexPrefix(text string) bool { return len(text) > 2 && text[0] == '0' && text[1]|0x20 == 'x' }

func scanInteger(text string) (n uint64, neg bool, used int, over bool) {
	neg, i := scanSign(text)
	base := 10
	if hasHexPrefix(text[i:]) && digitValue(text[i+2]) < 16 {
		base, i = 16, i+2
	} else if i < len(text) && text[i] == '0' {
		base = 8
	}
	for ; i < len(text) && digitValue(text[i]) < base; i++ {
		hi, lo := bits.Mul64(n, uint64(base))
		sum, carry := bits.Add64(lo, uint64(digitValue(text[i])), 0)
		n, used, over = sum, i+1, over || hi != 0 || carry != 0
	}
	return n, neg, used, over
}

// ParseLong is C's strtold. It returns how many bytes it used, and whether the
// value overflowed or underflowed.
func ParseLong(text string) (x Long, used int, outOfRange bool) {
	neg, i := scanSign(text)
	if kind, n := scanSpecial(text[i:]); n > 0 {
		return Long{neg: neg, kind: kind}, i + n, false
	}
	var buf [32]byte
	base := 16
	var digits []byte
	var exp, n int
	if hasHexPrefix(text[i:]) {
		digits, exp, n = scanReal(buf[:0], text[i+2:], 16)
		if n > 0 {
			n += 2
		}
	}
	if n == 0 {
		base = 10
		digits, exp, n = scanReal(buf[:0], text[i:], 10)
		if n == 0 {
			return Long{}, 0, false
		}
	}
	x = toLong(digits, base, exp)
	x.neg = neg
	return x, i + n, x.IsInf() || len(digits) > 0 && (x.mant == 0 || x.exp < -16445)
}

func scanSpecial(text string) (kind uint8, n int) {
	has := func(word string) bool { return len(text) >= len(word) && strings.EqualFold(text[:len(word)], word) }
	switch {
	case text == "" || chars.IsDigit(text[0]):
	case has("infinity"):
		return infinite, 8
	case has("inf"):
		return infinite, 3
	case has("nan("):
		rest := strings.TrimLeft(text[4:], "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
		if strings.HasPrefix(rest, ")") {
			return notANumber, len(text) - len(rest) + 1
		}
		return notANumber, 3
	case has("nan"):
		return notANumber, 3
	}
	return finite, 0
}

// scanReal returns the significant digits of a number and its exponent: of ten
// for a decimal, of two for a hexadecimal.
func scanReal(digits []byte, text string, base int) (_ []byte, exp, used int) {
	step, marker := 1, byte('e')
	if base == 16 {
		step, marker = 4, 'p'
	}
	seenDigit, seenPoint := false, false
	for ; used < len(text); used++ {
		b := text[used]
		if b == '.' && !seenPoint {
			seenPoint = true
			continue
		}
		if digitValue(b) >= base {
			break
		}
		seenDigit = true
		if seenPoint {
			exp -= step
		}
		if len(digits) == exactDigits { // later digits can only break a tie
			exp += step
			digits[exactDigits-1] = max(digits[exactDigits-1], min(b, '1'))
		} else if b != '0' || len(digits) > 0 {
			digits = append(digits, b)
		}
	}
	if !seenDigit {
		return digits[:0], 0, 0
	}
	if used+1 < len(text) && text[used]|0x20 == marker {
		rest, sign := text[used+1:], 1
		if rest[0] == '-' {
			sign = -1
		}
		if rest[0] == '-' || rest[0] == '+' {
			rest = rest[1:]
		}
		if n, after := Digits(rest); len(after) < len(rest) {
			exp, used = exp+sign*min(n, 1<<30), len(text)-len(after)
		}
	}
	return digits, exp, used
}

func toLong(digits []byte, base, exp int) Long {
	if len(digits) == 0 {
		return Long{}
	}
	if base == 10 && len(digits) <= 19 && exp <= 0 && exp >= -19 {
		var n uint64
		for _, b := range digits {
			n = n*10 + uint64(b-'0')
		}
		return quotient(n, pow10[-exp])
	}
	n, _ := new(big.Int).SetString(string(digits), base)
	x := new(big.Float).SetInt(n)
	switch {
	case base == 16:
		return LongOfBig(x.SetMantExp(x, exp))
	case len(digits)+exp > 5000:
		return Long{kind: infinite}
	case len(digits)+exp < -5000:
		return Long{}
	}
	power := new(big.Float).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(exp, -exp))), nil))
	if exp < 0 {
		return LongOfBig(new(big.Float).SetPrec(64).Quo(x, power))
	}
	return LongOfBig(new(big.Float).SetPrec(64).Mul(x, power))
}

// quotient rounds a/b to 64 bits. It cannot be a tie, as that would need 65.
func quotient(a, b uint64) Long {
	x, y := normal(false, a, 0), normal(false, b, 0)
	hi, lo, exp := x.mant, uint64(0), int(x.exp-y.exp)-64
	if hi >= y.mant {
		hi, lo, exp = hi>>1, hi<<63, exp+1
	}
	q, rest := bits.Div64(hi, lo, y.mant)
	if rest > y.mant-rest {
		q++
		if q == 0 {
			return normal(false, 1, exp+64)
		}
	}
	return normal(false, q, exp)
}
