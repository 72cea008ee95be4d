package moonblade

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// arithmetic folds its arguments with exact, while they are integers and that succeeds, and else with inexact.
func arithmetic(exact func(a, b int64) (int64, bool), inexact func(a, b float64) float64) func(*Env, []Value) Value {
	return func(_ *Env, args []Value) Value {
		total := args[0].number()
		for _, arg := range args[1:] {
			arg = arg.number()
			if exact != nil && total.kind == kindInt && arg.kind == kindInt {
				if n, ok := exact(total.n, arg.n); ok {
					total = integer(n)
					continue
				}
			}
			total = Float(inexact(total.Float(), arg.Float()))
		}
		return total
	}
}

func addInts(a, b int64) (int64, bool) { return a + b, (a+b > a) == (b > 0) }

func multiplyInts(a, b int64) (int64, bool) {
	return a * b, math.Abs(float64(a)*float64(b)) < 1<<62
}

func powerOfInts(a, b int64) (int64, bool) {
	if b < 0 || b > 62 {
		return 0, false
	}
	n, ok := int64(1), true
	for ; b > 0 && ok; b-- {
		n, ok = multiplyInts(n, a)
	}
	return n, ok
}

func addArithmetic(l library) {
	l.add("+,add", 2, many, arithmetic(addInts, func(a, b float64) float64 { return a + b }))
	l.add("-,sub", 2, many, arithmetic(func(a, b int64) (int64, bool) { return a - b, (a-b < a) == (b > 0) }, func(a, b float64) float64 { return a - b }))
	l.add("*,mul", 2, many, arithmetic(multiplyInts, func(a, b float64) float64 { return a * b }))
	l.add("/,div", 2, many, arithmetic(nil, func(a, b float64) float64 { return a / b }))
	l.add("**,pow", 2, 2, arithmetic(powerOfInts, math.Pow))
	l.add("%,mod", 2, 2, arithmetic(func(a, b int64) (int64, bool) { return a % nonZero(b), true }, math.Mod))
	l.add("//,idiv", 2, 2, arithmetic(floorDivide, func(a, b float64) float64 { return math.Floor(a / b) }))
	l.add("neg", 1, 1, func(e *Env, args []Value) Value { return l["-"].run(e, []Value{integer(0), args[0]}) })
	l.add("abs", 1, 1, func(e *Env, args []Value) Value {
		if args[0].Float() < 0 {
			return l["neg"].run(e, args)
		}
		return args[0].number()
	})
	for name, f := range map[string]func(float64) float64{"ceil": math.Ceil, "floor": math.Floor, "round": math.Round, "trunc,int": math.Trunc} {
		l.add(name, 1, 2, func(_ *Env, args []Value) Value { return roundTo(f, args) })
	}
	for name, f := range map[string]func(float64) float64{"sqrt": math.Sqrt, "log2": math.Log2, "log10": math.Log10, "float": func(x float64) float64 { return x }} {
		l.add(name, 1, 1, func(_ *Env, args []Value) Value { return Float(f(args[0].Float())) })
	}
	l.add("log", 1, 2, func(_ *Env, args []Value) Value {
		return Float(math.Log(args[0].Float()) / math.Log(optional(args, 1, Float(math.E)).Float()))
	})
	addExtremes(l, "min", -1)
	addExtremes(l, "max", 1)
	l.add("sum", 1, 1, func(e *Env, args []Value) Value { return e.summarise(args[0]).sum() })
	l.add("mean", 1, 1, func(e *Env, args []Value) Value { return e.summarise(args[0]).mean() })
	l.add("to_fixed", 2, 2, func(_ *Env, args []Value) Value {
		return Text(strconv.FormatFloat(args[0].Float(), 'f', min(max(args[1].int(), 0), 16), 64))
	})
	l.add("numfmt", 1, 1, func(_ *Env, args []Value) Value { return Text(withSeparators(args[0].number())) })
}

func nonZero(n int64) int64 {
	if n == 0 {
		fail("division by zero")
	}
	return n
}

func floorDivide(a, b int64) (int64, bool) {
	if a%nonZero(b) != 0 && (a < 0) != (b < 0) {
		return a/b - 1, true
	}
	return a / b, a != math.MinInt64 || b != -1
}

// roundTo rounds to a whole number, or to a multiple of the unit that the second argument gives.
func roundTo(round func(float64) float64, args []Value) Value {
	n := args[0].number()
	if len(args) == 1 && n.kind == kindInt {
		return n
	}
	unit := optional(args, 1, integer(1)).Float()
	if unit < 1 { // dividing by 100 is more exact than multiplying by 0.01
		return whole(round(n.Float()*(1/unit)) / (1 / unit))
	}
	return whole(round(n.Float()/unit) * unit)
}

func addExtremes(l library, name string, sign int) {
	best := func(items []Value) int {
		at := -1
		for i, item := range items {
			if at < 0 || CompareNumbers(item.number(), items[at].number())*sign > 0 {
				at = i
			}
		}
		return at
	}
	l.add(name, 1, many, func(_ *Env, args []Value) Value {
		if len(args) == 1 {
			args = args[0].list()
		}
		if len(args) == 0 {
			return Value{}
		}
		return args[best(args)].number()
	})
	l.add("arg"+name, 1, 2, func(e *Env, args []Value) Value {
		switch at := best(args[0].list()); {
		case at < 0:
			return Value{}
		case len(args) == 2:
			return get(e, []Value{args[1], count(at)})
		default:
			return count(at)
		}
	})
}

func (e *Env) summarise(items Value) *Summary {
	s := &Summary{needs: needNumbers}
	for _, item := range items.list() {
		s.add(e, item)
	}
	return s
}

// withSeparators writes a number with commas between the thousands, and five significant digits at most after them.
func withSeparators(n Value) string {
	text := n.Cell(nil)
	if n.kind == kindFloat && math.Abs(n.Float()) < 1e4 {
		text = Text(strconv.FormatFloat(n.Float(), 'g', 5, 64)).number().Cell(nil)
	} else if n.kind == kindFloat {
		text = whole(math.Round(n.Float())).Cell(nil)
	}
	digits := []byte(text)
	for i := strings.IndexByte(text+".", '.') - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = slices.Insert(digits, i, ',')
	}
	return string(digits)
}

func addComparisons(l library) {
	tests := []struct {
		symbol, word string
		holds        func(order int) bool
	}{
		{"==", "eq", func(d int) bool { return d == 0 }}, {"!=", "ne", func(d int) bool { return d != 0 }},
		{"<", "lt", func(d int) bool { return d < 0 }}, {"<=", "le", func(d int) bool { return d <= 0 }},
		{">", "gt", func(d int) bool { return d > 0 }}, {">=", "ge", func(d int) bool { return d >= 0 }},
	}
	for i, test := range tests {
		l.add(test.word, 2, 2, func(e *Env, args []Value) Value {
			return boolean(test.holds(strings.Compare(args[0].Cell(e.Meter), args[1].Cell(e.Meter))))
		})
		l.add(test.symbol, 2, 2, func(e *Env, args []Value) Value { return boolean(test.holds(e.compare(args[0], args[1], i < 2))) })
	}
}

// compare orders numbers or dates. For equality, anything else is compared as text.
func (e *Env) compare(a, b Value, equality bool) int {
	x, xOK := a.tryNumber()
	y, yOK := b.tryNumber()
	switch {
	case a.kind == kindTime || b.kind == kindTime:
		return e.time(a).Compare(e.time(b))
	case xOK && yOK:
		return CompareNumbers(x, y)
	case equality:
		return strings.Compare(a.Cell(e.Meter), b.Cell(e.Meter))
	}
	if s, ok := parseTime(a.text, e.Now.Location()); ok {
		return s.Compare(e.time(b))
	}
	return CompareNumbers(a.number(), b.number())
}
