package jqeval

import (
	"math"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

func (t table) addMath() {
	t.filter0("infinite", constant(ordjson.Float(math.Inf(1))))
	t.filter0("nan", constant(ordjson.Float(math.NaN())))
	t.value0("abs", abs)
	for name, f := range map[string]func(float64) float64{
		"floor": math.Floor, "ceil": math.Ceil, "round": math.Round, "trunc": math.Trunc, "fabs": math.Abs,
		"rint": math.RoundToEven, "nearbyint": math.RoundToEven, "sqrt": math.Sqrt, "cbrt": math.Cbrt,
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
		"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh, "asinh": math.Asinh, "acosh": math.Acosh, "atanh": math.Atanh,
		"exp": exp, "exp2": powerOf(2), "exp10": powerOf(10), "expm1": math.Expm1,
		"log": log, "log2": logToBase(2), "log10": logToBase(10), "log1p": math.Log1p, "logb": math.Logb,
		"erf": math.Erf, "erfc": math.Erfc, "tgamma": math.Gamma, "gamma": logGamma, "lgamma": logGamma,
		"j0": math.J0, "j1": math.J1, "y0": math.Y0, "y1": math.Y1, "significand": significand,
	} {
		t.value0(name, func(m *machine, v Value) (Value, error) { return ordjson.Float(f(v.Float())), m.needNumbers(v) })
	}
	for name, f := range map[string]func(float64) (float64, float64){
		"frexp":    func(x float64) (float64, float64) { fraction, n := math.Frexp(x); return fraction, float64(n) },
		"modf":     func(x float64) (float64, float64) { whole, fraction := math.Modf(x); return fraction, whole },
		"lgamma_r": func(x float64) (float64, float64) { y, sign := math.Lgamma(x); return y, float64(sign) },
	} {
		t.value0(name, func(m *machine, v Value) (Value, error) {
			a, b := f(v.Float())
			return m.tuple(ordjson.Float(a), ordjson.Float(b)), m.needNumbers(v)
		})
	}
	for name, f := range map[string]func(x, y float64) float64{
		"pow": pow, "atan2": math.Atan2, "fmod": math.Mod, "hypot": math.Hypot, "copysign": math.Copysign, "fdim": math.Dim,
		"drem": math.Remainder, "remainder": math.Remainder, "nextafter": math.Nextafter, "nexttoward": math.Nextafter,
		"ldexp": scale, "scalb": scale, "scalbln": scale, "fmin": skipNaN(math.Min), "fmax": skipNaN(math.Max),
	} {
		t.filter2(name, func(x, y code) code {
			return binary(x, y, func(m *machine, x, y Value) (Value, error) {
				return ordjson.Float(f(x.Float(), y.Float())), m.needNumbers(x, y)
			})
		})
	}
	t.filter2("jn", bessel(math.Jn))
	t.filter2("yn", bessel(math.Yn))
	t[signature{"fma", 3}] = func(args []code) code {
		return combine([]code{args[2], args[1], args[0]}, func(e *env, _ item, v []Value) (Value, error) {
			return ordjson.Float(math.FMA(v[2].Float(), v[1].Float(), v[0].Float())), e.m.needNumbers(v[2], v[1], v[0])
		})
	}
}

func (m *machine) needNumbers(values ...Value) error {
	for _, v := range values {
		if !isNumber(v) {
			return m.typeError(v, "number required")
		}
	}
	return nil
}

func abs(m *machine, v Value) (Value, error) {
	if v.Kind() < ordjson.KindNumber || v.Float() < 0 {
		return negate(m, v)
	}
	return v, nil
}

func logGamma(x float64) float64 {
	y, _ := math.Lgamma(x)
	return y
}

func significand(x float64) float64 {
	fraction, _ := math.Frexp(x)
	return 2 * fraction
}

func scale(x, n float64) float64 { return math.Ldexp(x, int(clampInt(max(min(n, 1e6), -1e6)))) }

func skipNaN(f func(x, y float64) float64) func(x, y float64) float64 {
	return func(x, y float64) float64 {
		switch {
		case math.IsNaN(x):
			return y
		case math.IsNaN(y):
			return x
		}
		return f(x, y)
	}
}

// maxOrder bounds a Bessel function, which takes a step for each order and cannot be stopped.
const maxOrder = 1_000_000

func bessel(f func(n int, x float64) float64) func(n, x code) code {
	return func(n, x code) code {
		return binary(n, x, func(m *machine, n, x Value) (Value, error) {
			m.meter.Check()
			if !(math.Abs(n.Float()) <= maxOrder) {
				return null, m.typeError(n, "is too high an order: not supported")
			}
			return ordjson.Float(f(int(n.Float()), x.Float())), m.needNumbers(n, x)
		})
	}
}
