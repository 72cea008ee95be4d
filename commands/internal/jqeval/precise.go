package jqeval

import "math"

// Go's exp, log and pow can be a last digit away from the C library's, and that
// shows: log10(1000) must be 3. These work in twice the precision, and round once.

// wide is the number high+low, where low is below the last digit of high.
type wide struct{ high, low float64 }

var ln2 = wide{math.Ln2, math.Ln2 - 0x1.62e42fefa39efp-1}

func normalize(high, low float64) wide {
	sum := high + low
	return wide{sum, low - (sum - high)}
}

func (a wide) plus(b wide) wide {
	sum := a.high + b.high
	part := sum - a.high
	return normalize(sum, (a.high-(sum-part))+(b.high-part)+a.low+b.low)
}

func (a wide) times(b wide) wide {
	product := float64(a.high * b.high) // the conversion forbids a fused multiply
	return normalize(product, math.FMA(a.high, b.high, -product)+a.high*b.low+a.low*b.high)
}

func (a wide) over(b wide) wide {
	first := a.high / b.high
	return normalize(first, a.plus(b.times(wide{high: -first})).high/b.high)
}

// expm1 returns e**x - 1 for an x that is at most about 1.
func (x wide) expm1() wide {
	const halvings = 6
	x = x.times(wide{high: 1.0 / (1 << halvings)})
	sum := wide{}
	for n := 10.0; n >= 1; n-- {
		sum = sum.plus(wide{high: 1}).times(x).over(wide{high: n})
	}
	for range halvings {
		sum = sum.times(sum.plus(wide{high: 2}))
	}
	return sum
}

func (x wide) exp() float64 {
	twos := math.Round(x.high / math.Ln2)
	return math.Ldexp(x.plus(ln2.times(wide{high: -twos})).expm1().plus(wide{high: 1}).high, int(twos))
}

// wideLog refines math.Log with a step of Newton's method.
func wideLog(x float64) wide {
	fraction, twos := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, twos = 2*fraction, twos-1
	}
	guess := math.Log(fraction)
	miss := wide{high: -guess}.expm1().times(wide{high: fraction}).plus(wide{high: fraction - 1})
	return miss.plus(wide{high: guess}).plus(ln2.times(wide{high: float64(twos)}))
}

func ordinary(x float64) bool { return x > 0 && x <= math.MaxFloat64 }

func exp(x float64) float64 {
	if !(math.Abs(x) < 708) {
		return math.Exp(x)
	}
	return wide{high: x}.exp()
}

func log(x float64) float64 {
	if !ordinary(x) {
		return math.Log(x)
	}
	return wideLog(x).high
}

func logToBase(base float64) func(float64) float64 {
	return func(x float64) float64 {
		if !ordinary(x) {
			return math.Log(x)
		}
		return wideLog(x).over(wideLog(base)).high
	}
}

func pow(x, y float64) float64 {
	rough := math.Pow(x, y)
	size := math.Abs(rough)
	exact := x == math.Trunc(x) && y == math.Trunc(y) && y >= 0 && size < 1<<53
	if exact || y == 2 || y == 0.5 || size == 1 || !ordinary(size) || size < 0x1p-1022 {
		return rough
	}
	return math.Copysign(wideLog(math.Abs(x)).times(wide{high: y}).exp(), rough)
}

func powerOf(base float64) func(float64) float64 {
	return func(x float64) float64 { return pow(base, x) }
}
