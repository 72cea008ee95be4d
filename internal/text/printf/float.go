package printf

import (
	"bytes"
	"math"
	"math/bits"
	"strconv"

	"github.com/vbash-dev/vbash/internal/budget"
)

// AppendFloat appends a C double for the verbs f, e, g and a, in either case.
func (s Spec) AppendFloat(m *budget.Meter, dst []byte, x float64) []byte {
	return s.appendReal(m, dst, realNumber{LongOf(x), x, true})
}

// AppendLong is AppendFloat for a long double.
func (s Spec) AppendLong(m *budget.Meter, dst []byte, x Long) []byte {
	return s.appendReal(m, dst, realNumber{Long: x})
}

// realNumber is a long double that knows whether it began as a double.
type realNumber struct {
	Long
	double   float64
	isDouble bool
}

func (s Spec) appendReal(m *budget.Meter, dst []byte, x realNumber) []byte {
	start := len(dst)
	dst = append(dst, s.sign(x.neg)...)
	prefix := len(dst) - start
	prec := s.Prec
	if prec < 0 {
		prec = 6
	}
	switch verb := s.Verb | 0x20; {
	case x.kind == infinite:
		dst, s.Zero = append(dst, "inf"...), false
	case x.kind == notANumber:
		dst, s.Zero = append(dst, "nan"...), false
	case verb == 'a':
		dst = x.appendHex(m, dst, s.Prec, s.Alt)
		prefix += 2
	case verb == 'g':
		dst = x.appendGeneral(m, dst, max(prec, 1), s.Alt)
	default:
		dst = x.appendDecimal(m, dst, verb, prec, s.Alt)
	}
	if s.Verb < 'a' {
		upper(dst[start:])
	}
	return s.justify(m, dst, start, prefix)
}

// exactDigits is more decimals than any long double has.
const exactDigits = 16500

// appendDecimal appends the magnitude of x in the form 'e' or 'f'.
func (x realNumber) appendDecimal(m *budget.Meter, dst []byte, form byte, prec int, point bool) []byte {
	start, exact := len(dst), min(prec, exactDigits)
	whole, fraction, quick := x.fixed(prec)
	switch {
	case quick && form == 'f':
		dst = strconv.AppendUint(dst, whole, 10)
		if prec > 0 {
			at := len(dst)
			dst = strconv.AppendUint(dst, pow10[prec]+fraction, 10)
			dst[at] = '.'
		}
	case x.isDouble:
		dst = strconv.AppendFloat(dst, math.Abs(x.double), form, exact, 64)
	default:
		dst = append(dst, x.Abs().Big().Text(form, exact)...)
	}
	end := len(dst)
	if form == 'e' {
		end = start + bytes.IndexByte(dst[start:], 'e')
	}
	switch {
	case prec == 0 && point:
		return insert(m, dst, end, '.', 1)
	case prec > exact:
		return insert(m, dst, end, '0', prec-exact)
	}
	return dst
}

var pow10 = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19}

// fixed rounds x to prec decimals, half to even, where 128 bits are enough.
func (x Long) fixed(prec int) (whole, fraction uint64, ok bool) {
	if x.mant == 0 {
		return 0, 0, prec <= 18
	}
	if prec > 18 || x.exp >= 0 || x.exp < -127 {
		return 0, 0, false
	}
	hi, lo := bits.Mul64(x.mant, pow10[prec])
	shift := uint(-x.exp)
	var scaled, rest uint64 // rest holds the dropped bits, with the half at the top
	if shift <= 64 {
		if hi>>(shift-1) != 0 {
			return 0, 0, false
		}
		scaled, rest = hi<<(64-shift)|lo>>shift, lo<<(64-shift)
	} else {
		scaled, rest = hi>>(shift-64), hi<<(128-shift)|min(lo, 1)
	}
	if rest > 1<<63 || rest == 1<<63 && scaled&1 == 1 {
		scaled++
	}
	return scaled / pow10[prec], scaled % pow10[prec], true
}

func (x realNumber) appendGeneral(m *budget.Meter, dst []byte, prec int, alt bool) []byte {
	if !alt {
		prec = min(prec, exactDigits)
		if size := math.Abs(x.double); x.isDouble && size == math.Trunc(size) && size < float64(pow10[min(prec, 15)]) {
			return strconv.AppendUint(dst, uint64(size), 10)
		}
	}
	start := len(dst)
	dst = x.appendDecimal(m, dst, 'e', prec-1, alt)
	end := start + bytes.LastIndexByte(dst[start:], 'e')
	if exp, _ := strconv.Atoi(string(dst[end+1:])); exp >= -4 && exp < prec {
		dst = x.appendDecimal(m, dst[:start], 'f', prec-1-exp, alt)
		end = len(dst)
	}
	if alt || bytes.IndexByte(dst[start:end], '.') < 0 {
		return dst
	}
	kept := bytes.TrimSuffix(bytes.TrimRight(dst[:end], "0"), []byte("."))
	return append(kept, dst[end:]...)
}

// appendHex follows glibc: a double has one bit before the point, a long double four.
func (x realNumber) appendHex(m *budget.Meter, dst []byte, prec int, point bool) []byte {
	mant, exp, digits := x.mant, int(x.exp)+60, 15
	if x.isDouble {
		mant, exp, digits = mant>>11, exp+3, 13
		if exp < -1022 {
			mant, exp = mant>>(-1022-exp), -1022
		}
	} else if exp < -16385 {
		mant, exp = mant>>(-16385-exp), -16385
	}
	if mant == 0 {
		exp = 0
	}
	for ; prec < 0 && digits > 0 && mant&15 == 0; digits-- {
		mant >>= 4
	}
	if prec >= 0 && prec < digits {
		shift := 4 * (digits - prec)
		rest := mant << (64 - shift)
		mant, digits = mant>>shift, prec
		if rest > 1<<63 || rest == 1<<63 && mant&1 == 1 {
			mant++
		}
		if mant>>(4*digits) > 15 {
			mant, exp = mant>>4, exp+4
		}
	}
	dst = append(dst, '0', 'x', hexDigits[mant>>(4*digits)])
	if digits > 0 || prec > 0 || point {
		dst = append(dst, '.')
	}
	for i := digits - 1; i >= 0; i-- {
		dst = append(dst, hexDigits[mant>>(4*i)&15])
	}
	dst = append(fill(m, dst, '0', prec-digits), 'p')
	if exp >= 0 {
		dst = append(dst, '+')
	}
	return strconv.AppendInt(dst, int64(exp), 10)
}

const hexDigits = "0123456789abcdef"
