package bc

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
)

// number is digits times 10 to the power -scale. Its digits never change.
type number struct {
	digits *big.Int
	scale  int
}

func whole(n int) number { return number{digits: big.NewInt(int64(n))} }

func truth(b bool) number {
	if b {
		return whole(1)
	}
	return whole(0)
}

func (x number) isZero() bool { return x.digits.Sign() == 0 }

// rescale adds zeros or cuts off digits.
func (m *machine) rescale(x number, scale int) number {
	return number{m.calc.Shift(x.digits, scale-x.scale), scale}
}

// integer drops the fraction, and reports whether the rest fits.
func (m *machine) integer(x number) (int, bool) {
	n := m.rescale(x, 0).digits
	return int(n.Int64()), n.BitLen() < strconv.IntSize
}

func (m *machine) align(x, y number) (a, b *big.Int, scale int) {
	scale = max(x.scale, y.scale)
	return m.rescale(x, scale).digits, m.rescale(y, scale).digits, scale
}

func (m *machine) add(x, y number) number {
	a, b, scale := m.align(x, y)
	return number{m.calc.New(a, b).Add(a, b), scale}
}

func (m *machine) subtract(x, y number) number {
	a, b, scale := m.align(x, y)
	return number{m.calc.New(a, b).Sub(a, b), scale}
}

func (m *machine) compare(x, y number) int {
	a, b, _ := m.align(x, y)
	return a.Cmp(b)
}

func (m *machine) multiply(x, y number, scale int) number {
	exact := number{m.calc.Mul(x.digits, y.digits), x.scale + y.scale}
	return m.rescale(exact, min(exact.scale, max(scale, x.scale, y.scale)))
}

func (m *machine) divide(x, y number, scale int) number {
	return number{m.calc.Quo(m.rescale(x, scale+y.scale).digits, y.digits), scale}
}

func (m *machine) modulo(x, y number) number {
	return m.subtract(x, m.multiply(m.divide(x, y, m.scale), y, max(x.scale, y.scale+m.scale)))
}

func (m *machine) raise(x, y number) number {
	if y.scale != 0 {
		m.warn("non-zero scale in exponent")
	}
	n, ok := m.integer(y)
	switch {
	case !ok:
		m.fail("exponent too large in raise")
	case n < 0 && x.isZero():
		m.fail("divide by zero")
	}
	exact := number{m.calc.Pow(x.digits, max(n, -n)), budget.Mul(x.scale, max(n, -n))}
	if n < 0 {
		m.Meter.Room(exact.scale)
		return m.divide(whole(1), exact, m.scale)
	}
	return m.rescale(exact, min(exact.scale, max(m.scale, x.scale)))
}

func (m *machine) sqrt(x number, scale int) number {
	switch {
	case x.digits.Sign() < 0:
		m.fail("Square root of a negative number")
	case x.isZero() || m.compare(x, whole(1)) == 0:
		return m.rescale(x, 0)
	}
	scale = max(scale, x.scale)
	return number{m.calc.Sqrt(m.rescale(x, 2*scale).digits), scale}
}

// parse reads a constant. A digit that the base lacks counts as its highest, unless it stands alone.
func (m *machine) parse(text string, base int) number {
	if len(text) == 1 {
		return number{digits: m.calc.Parse(text, 36)}
	}
	highest := rune(strings.ToUpper(strconv.FormatInt(int64(base-1), 36))[0])
	integer, fraction, _ := strings.Cut(strings.Map(func(r rune) rune { return min(r, highest) }, text), ".")
	x := number{digits: m.calc.Parse(integer+fraction, base)}
	if base == 10 {
		return number{x.digits, len(fraction)}
	}
	return m.divide(x, number{digits: m.calc.Pow(big.NewInt(int64(base)), len(fraction))}, len(fraction))
}

// write prints x in the output base.
func (m *machine) write(x number) {
	if x.digits.Sign() < 0 {
		m.print("-")
	}
	switch {
	case x.isZero():
		m.print("0")
	case m.obase != 10:
		m.writeInBase(number{new(big.Int).Abs(x.digits), x.scale})
	default:
		text := m.calc.Text(x.digits)
		point := max(len(text)-x.scale, 0)
		m.print(text[:point])
		if x.scale > 0 {
			m.print(".")
			for range x.scale - len(text) {
				m.print("0")
			}
			m.print(text[point:])
		}
	}
}

func (m *machine) writeInBase(x number) {
	base, unit := big.NewInt(int64(m.obase)), m.calc.Pow10(x.scale)
	integer, fraction := m.calc.QuoRem(x.digits, unit)
	var digits []int32
	for digit := new(big.Int); integer.Sign() > 0; {
		integer, digit = m.calc.QuoRem(integer, base)
		m.Meter.Room(8)
		digits = append(digits, int32(digit.Int64()))
	}
	for _, digit := range slices.Backward(digits) {
		m.writeDigit(int64(digit), " ")
	}
	// The fraction gets as many digits as it takes to be as fine as the scale.
	separator := "."
	for reach := big.NewInt(1); reach.Cmp(unit) < 0; reach = m.calc.Mul(reach, base) {
		var digit *big.Int
		digit, fraction = m.calc.QuoRem(m.calc.Mul(fraction, base), unit)
		m.writeDigit(digit.Int64(), separator)
		separator = " "
	}
}

func (m *machine) writeDigit(digit int64, separator string) {
	if m.obase > 16 {
		m.print(fmt.Sprintf("%s%0*d", separator, len(strconv.Itoa(m.obase-1)), digit))
	} else {
		m.print(strings.TrimSpace(separator) + "0123456789ABCDEF"[digit:digit+1])
	}
}

// print writes text, and breaks long lines with a backslash.
func (m *machine) print(text string) {
	for i := range len(text) {
		m.column++
		if text[i] == '\n' {
			m.column = 0
		} else if m.column == m.lineLength-1 {
			m.Out.String("\\\n")
			m.column = 1
		}
		m.Out.Byte(text[i])
	}
}
