package printf

import (
	"math"
	"math/big"
	"math/bits"
)

// Long is an x87 long double, in which bash and coreutils hold their floats: its
// 64-bit significand rounds decimals otherwise than a double's 53 bits do. The
// zero value is zero.
type Long struct {
	mant uint64 // zero, or with its top bit set
	exp  int32  // the value is mant * 2**exp
	neg  bool
	kind uint8
}

const (
	finite = iota
	infinite
	notANumber
)

func normal(neg bool, mant uint64, exp int) Long {
	if mant == 0 {
		return Long{neg: neg}
	}
	shift := bits.LeadingZeros64(mant)
	return Long{mant: mant << shift, exp: int32(exp - shift), neg: neg}
}

// LongOf widens a double.
func LongOf(x float64) Long {
	raw := math.Float64bits(x)
	neg, exp, mant := raw>>63 != 0, int(raw>>52&0x7ff), raw&(1<<52-1)
	switch {
	case exp == 0x7ff && mant == 0:
		return Long{neg: neg, kind: infinite}
	case exp == 0x7ff:
		return Long{neg: neg, kind: notANumber}
	case exp == 0:
		return normal(neg, mant, -1074)
	}
	return normal(neg, mant|1<<52, exp-1075)
}

// LongOfBig rounds x to a long double.
func LongOfBig(x *big.Float) Long {
	neg := x.Signbit()
	mant := new(big.Float)
	exp := new(big.Float).SetPrec(64).Set(x).MantExp(mant)
	switch {
	case x.IsInf() || exp > 16384:
		return Long{neg: neg, kind: infinite}
	case exp < -16444:
		return Long{neg: neg}
	case exp < -16381: // subnormal
		exp = new(big.Float).SetPrec(uint(exp + 16445)).Set(x).MantExp(mant)
	}
	n, _ := mant.SetMantExp(mant.Abs(mant), 64).Uint64()
	return normal(neg, n, exp-64)
}

// Big returns x with a precision of 64 bits, so that arithmetic on it rounds as
// the x87 does. A NaN becomes zero.
func (x Long) Big() *big.Float {
	z := new(big.Float).SetPrec(64)
	if x.kind == infinite {
		return z.SetInf(x.neg)
	}
	z.SetMantExp(z.SetUint64(x.mant), int(x.exp))
	if x.neg {
		z.Neg(z)
	}
	return z
}

// Abs returns x without its sign.
func (x Long) Abs() Long {
	x.neg = false
	return x
}

// IsNaN reports whether x is not a number.
func (x Long) IsNaN() bool { return x.kind == notANumber }

// IsInf reports whether x is an infinity.
func (x Long) IsInf() bool { return x.kind == infinite }
