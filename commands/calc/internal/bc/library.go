package bc

import (
	"math/big"

	"github.com/vbash-dev/vbash/internal/budget"
)

// The functions of -l work with guard digits and then cut their result to the
// scale. GNU bc keeps fewer, so at a small scale its last digit can be another.
const guardDigits = 15

func (m *machine) loadLibrary() {
	m.scale = 20
	define := func(name string, params int, f func(*machine, []binding) number) {
		sym := m.symbolNamed(name)
		locals := []local{{sym: m.symbolNamed("n")}, {sym: m.symbolNamed("x")}}[2-params:]
		sym.function = &function{name: name, params: params, locals: locals, native: func(m *machine, args []binding) number {
			return m.rescale(f(m, args), m.scale)
		}}
	}
	define("e", 1, func(m *machine, args []binding) number { return m.exp(args[0].value) })
	define("l", 1, func(m *machine, args []binding) number { return m.log(args[0].value) })
	define("a", 1, func(m *machine, args []binding) number { return m.atan(args[0].value, m.scale+guardDigits) })
	define("s", 1, func(m *machine, args []binding) number { return m.sine(args[0].value, 1) })
	define("c", 1, func(m *machine, args []binding) number { return m.sine(args[0].value, 0) })
	define("j", 2, func(m *machine, args []binding) number { return m.bessel(args[0].value, args[1].value) })
}

func negated(x number) number   { return number{new(big.Int).Neg(x.digits), x.scale} }
func magnitude(x number) number { return number{new(big.Int).Abs(x.digits), x.scale} }

// times multiplies to exactly the given scale.
func (m *machine) times(x, y number, scale int) number {
	return m.rescale(m.multiply(x, y, scale), scale)
}

// series adds up terms. Each is the last one times ratio, over divisor(k) for k from 1.
func (m *machine) series(term, ratio number, scale int, divisor func(k int) int) number {
	sum := term
	for k := 1; !term.isZero(); k++ {
		term = m.divide(m.times(term, ratio, scale), whole(divisor(k)), scale)
		sum = m.add(sum, term)
	}
	return sum
}

// oddSeries adds x*ratio^k/(2k+1), which is the series of atan and of atanh.
func (m *machine) oddSeries(x, ratio number, scale int) number {
	sum := x
	for k := 3; !x.isZero(); k += 2 {
		x = m.times(x, ratio, scale)
		sum = m.add(sum, m.divide(x, whole(k), scale))
	}
	return sum
}

// growth returns more digits than e^|x| has.
func (m *machine) growth(x number) int {
	n, ok := m.integer(magnitude(x))
	if !ok {
		m.Meter.Exceed(budget.Memory, m.Meter.Budget().Limits.Memory)
	}
	m.Meter.Room(n / 2)
	return n/2 + 1
}

func (m *machine) exp(x number) number {
	if m.compare(x, whole(-3*(m.scale+1))) < 0 {
		return whole(0)
	}
	halvings := m.rescale(x, 0).digits.BitLen() + 4
	scale := m.scale + guardDigits + m.growth(x) + halvings
	small := m.divide(magnitude(x), number{digits: m.calc.Pow(big.NewInt(2), halvings)}, scale)
	y := m.series(whole(1), small, scale, func(k int) int { return k })
	for range halvings {
		y = m.times(y, y, scale)
	}
	if x.digits.Sign() < 0 {
		return m.divide(whole(1), y, scale)
	}
	return y
}

func (m *machine) log(x number) number {
	one := whole(1)
	if x.digits.Sign() <= 0 { // GNU bc's stand-in for minus infinity
		return m.subtract(one, number{digits: m.calc.Pow10(m.scale)})
	}
	scale, factor := m.scale+2*guardDigits, 2
	for m.compare(magnitude(m.subtract(x, one)), number{big.NewInt(1), 1}) > 0 {
		x, factor = m.sqrt(x, scale+x.scale/2), 2*factor
		x = m.rescale(x, min(x.scale, scale+max(x.scale-len(m.calc.Text(x.digits)), 0)))
	}
	z := m.divide(m.subtract(x, one), m.add(x, one), scale)
	return m.times(m.oddSeries(z, m.times(z, z, scale), scale), whole(factor), scale)
}

func (m *machine) atan(x number, scale int) number {
	const halvings = 4
	one := whole(1)
	for range halvings {
		x = m.divide(x, m.add(one, m.sqrt(m.add(one, m.times(x, x, scale)), scale)), scale)
	}
	return m.times(m.oddSeries(x, negated(m.times(x, x, scale)), scale), whole(1<<halvings), scale)
}

// sine sums the series whose first power is first: 1 for the sine, 0 for the cosine.
func (m *machine) sine(x number, first int) number {
	scale := m.scale + guardDigits + len(m.calc.Text(m.rescale(x, 0).digits))
	if m.compare(magnitude(x), whole(7)) > 0 {
		turn := m.times(m.atan(whole(1), scale), whole(8), scale)
		x = m.subtract(x, m.times(m.divide(x, turn, 0), turn, scale))
	}
	term := whole(1)
	if first == 1 {
		term = x
	}
	y := m.series(term, negated(m.times(x, x, scale)), scale, func(k int) int { return (2*k + first - 1) * (2*k + first) })
	// A peak is a hair below 1, which GNU bc does not keep the digits to see.
	if peak := whole(y.digits.Sign()); m.rescale(m.subtract(y, peak), m.scale+m.scale/10+2).isZero() {
		return peak
	}
	return y
}

func (m *machine) bessel(order, x number) number {
	n, ok := m.integer(magnitude(order))
	if order.digits.Sign() < 0 {
		x = negated(x)
	}
	scale := m.scale + guardDigits + m.growth(x)
	half, term := m.divide(x, whole(2), scale), truth(ok)
	for k := 1; k <= n && !term.isZero(); k++ {
		term = m.divide(m.times(term, half, scale), whole(k), scale)
	}
	return m.series(term, negated(m.times(half, half, scale)), scale, func(k int) int { return k * (n + k) })
}
