package awk

import (
	"fmt"
	"math"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/regex"
)

type (
	valueFunc  func(*machine) value
	numberFunc func(*machine) float64
	stringFunc func(*machine) string
	testFunc   func(*machine) bool
	putFunc    func(*machine) // appends a string to the machine's buffer
	regexFunc  func(*machine) *regex.Regexp
)

// code is a compiled expression. One whose type is not known has value, and may
// have number as a shortcut. Any other has the one closure of its type.
type code struct {
	value  valueFunc
	number numberFunc
	test   testFunc
	string stringFunc
	put    putFunc
}

func (c code) isNumber() bool { return c.value == nil && (c.number != nil || c.test != nil) }
func (c code) isString() bool { return c.string != nil || c.put != nil }

func (c code) asValue() valueFunc {
	switch {
	case c.value != nil:
		return c.value
	case c.isNumber():
		f := c.asNumber()
		return func(m *machine) value { return number(f(m)) }
	}
	f := c.asString()
	return func(m *machine) value { return text(f(m)) }
}

func (c code) asNumber() numberFunc {
	if c.number != nil {
		return c.number
	}
	if f := c.test; f != nil {
		return func(m *machine) float64 { return truth(f(m)) }
	}
	f := c.asValue()
	return func(m *machine) float64 { return m.number(f(m)) }
}

func (c code) asTest() testFunc {
	if c.test != nil {
		return c.test
	}
	if f := c.number; c.isNumber() {
		return func(m *machine) bool { return f(m) != 0 }
	}
	f := c.asValue()
	return func(m *machine) bool { return m.isTrue(f(m)) }
}

func (c code) asString() stringFunc {
	if c.string != nil {
		return c.string
	}
	if f := c.put; f != nil {
		return func(m *machine) string {
			mark := len(m.buf)
			f(m)
			return m.take(mark)
		}
	}
	f := c.asValue()
	return func(m *machine) string { return m.string(f(m)) }
}

func (c code) asPut() putFunc {
	if c.put != nil {
		return c.put
	}
	if f := c.string; f != nil {
		return func(m *machine) { m.put(f(m)) }
	}
	f := c.asValue()
	return func(m *machine) {
		v := f(m)
		m.putValue(v, m.convfmt)
	}
}

// compiler turns trees into closures, which take all their state from a machine.
type compiler struct {
	meter            *budget.Meter
	prog             *program
	errors           []diagnostic
	warnings         []diagnostic
	depth, deepest   int
	inFunction       bool
	calling, waiting map[*node]bool // See callsFunction and findWaitingOperands.
}

// levelStack estimates the Go stack that running one level of a tree takes.
const levelStack = 200

func (c *compiler) enter() {
	c.depth++
	c.deepest = max(c.deepest, c.depth)
	c.meter.Check()
	c.meter.Nest(c.depth, 2*maxNesting)
}

func (c *compiler) leave() { c.depth-- }

func (c *compiler) errorf(n *node, format string, args ...any) {
	c.errors = append(c.errors, diagnostic{at: n.at, text: "error: " + fmt.Sprintf(format, args...)})
}

func (c *compiler) warn(n *node, text string) {
	c.warnings = append(c.warnings, diagnostic{n.at, "warning: " + text})
}

// fatal compiles a fault that gawk reports only on reaching it.
func fatal(format string, args ...any) code {
	return code{value: func(m *machine) value {
		m.fatalf(format, args...)
		return value{}
	}}
}

func (c *compiler) expr(n *node) code {
	c.enter()
	defer c.leave()
	c.findWaitingOperands(n)
	if c.waiting[n] {
		return pinned(n, c.operation(n))
	}
	return c.operation(n)
}

func (c *compiler) operation(n *node) code {
	switch n.op {
	case opNumber:
		x := n.num
		return code{number: func(*machine) float64 { return x }}
	case opString:
		s := n.text
		return code{string: func(*machine) string { return s }}
	case opRegex:
		re := c.regex(n)
		return code{test: func(m *machine) bool { return re(m).MatchString(m.meter, m.wholeRecord().s) }}
	case opTypedRegex:
		return code{value: c.patternValue(n)}
	case opVariable, opElement:
		return c.load(n)
	case opField:
		return c.field(n)
	case opGroup:
		if len(n.args) > 1 {
			c.errorf(n, "a list in parentheses is not a value")
		}
		return c.expr(n.args[0])
	case opAssign:
		return c.assign(n)
	case opPrefix, opPostfix:
		return c.increment(n)
	case opTernary:
		return c.ternary(n)
	case opNegate:
		f := c.number(n.args[0])
		return code{number: func(m *machine) float64 { return -f(m) }}
	case opPlus:
		return code{number: c.number(n.args[0])}
	case opArithmetic:
		return code{number: c.arithmetic(n)}
	case opConcat:
		return code{put: c.concat(n.args)}
	case opCall:
		return c.call(n)
	case opIndirect:
		return c.indirectCall(n)
	case opBuiltin:
		return n.builtin.compile(c, n)
	case opGetline:
		return c.getline(n)
	}
	return code{test: c.logic(n)}
}

func (c *compiler) number(n *node) numberFunc { return c.expr(n).asNumber() }
func (c *compiler) string(n *node) stringFunc { return c.expr(n).asString() }
func (c *compiler) value(n *node) valueFunc   { return c.expr(n).asValue() }
func (c *compiler) test(n *node) testFunc     { return c.expr(n).asTest() }

func (c *compiler) logic(n *node) testFunc {
	switch n.op {
	case opNot:
		f := c.test(n.args[0])
		return func(m *machine) bool { return !f(m) }
	case opAnd:
		left, right := c.test(n.args[0]), c.test(n.args[1])
		return func(m *machine) bool { return left(m) && right(m) }
	case opOr:
		left, right := c.test(n.args[0]), c.test(n.args[1])
		return func(m *machine) bool { return left(m) || right(m) }
	case opMatch:
		if n.args[0].op == opRegex {
			c.warn(n, "regular expression on left of `~' or `!~' operator")
		}
		subject, re, want := c.string(n.args[0]), c.regex(n.args[1]), n.text == "~"
		return func(m *machine) bool {
			s := subject(m)
			return re(m).MatchString(m.meter, s) == want
		}
	case opIn:
		locate := c.element(n)
		return func(m *machine) bool {
			a, k := locate(m)
			return a.find(m, k) != nil
		}
	case opRange:
		start, end, slot := c.test(n.args[0]), c.test(n.args[1]), n.slot
		return func(m *machine) bool {
			if !m.ranges[slot] && !start(m) {
				return false
			}
			m.ranges[slot] = !end(m)
			return true
		}
	}
	return c.comparison(n)
}

func (c *compiler) comparison(n *node) testFunc {
	left, right := c.expr(n.args[0]), c.expr(n.args[1])
	// holds is indexed by 1 plus the result of a comparison.
	var holds [4]bool
	for _, sign := range n.text {
		switch sign {
		case '<':
			holds[0] = true
		case '>':
			holds[2] = true
		default:
			holds[1] = true
		}
	}
	if n.text == "!=" {
		holds = [4]bool{true, false, true, true}
	}
	switch {
	case left.isNumber() && right.isNumber():
		a, b := left.asNumber(), right.asNumber()
		return func(m *machine) bool { return holds[1+compareNumbers(a(m), b(m))] }
	case left.isString() || right.isString():
		a, b := left.asString(), right.asString()
		return func(m *machine) bool { return holds[1+m.compareStrings(a(m), b(m))] }
	case right.isNumber():
		a, b := left.asValue(), right.asNumber()
		return func(m *machine) bool {
			x, y := a(m), b(m)
			if x.kind == kindNumber {
				return holds[1+compareNumbers(x.n, y)]
			}
			return holds[1+m.compare(x, number(y))]
		}
	}
	a, b := left.asValue(), right.asValue()
	return func(m *machine) bool {
		x, y := a(m), b(m)
		if x.kind == kindNumber && y.kind == kindNumber {
			return holds[1+compareNumbers(x.n, y.n)]
		}
		return holds[1+m.compare(x, y)]
	}
}

func (c *compiler) ternary(n *node) code {
	condition, then, otherwise := c.test(n.args[0]), c.value(n.args[1]), c.value(n.args[2])
	return code{value: func(m *machine) value {
		if condition(m) {
			return then(m)
		}
		return otherwise(m)
	}}
}

func (c *compiler) arithmetic(n *node) numberFunc {
	left, right, operator := c.number(n.args[0]), c.number(n.args[1]), n.text
	if n.args[1].op == opNumber {
		if f := withConstant(operator, left, n.args[1].num); f != nil {
			return f
		}
	}
	switch operator {
	case "+":
		return func(m *machine) float64 { return left(m) + right(m) }
	case "-":
		return func(m *machine) float64 { return left(m) - right(m) }
	case "*":
		return func(m *machine) float64 { return left(m) * right(m) }
	}
	at := n.at
	return func(m *machine) float64 {
		a, b := left(m), right(m)
		m.at = at
		return m.calculate(operator, a, b)
	}
}

// withConstant compiles the commonest arithmetic whose right side is a constant, or returns nil.
func withConstant(operator string, left numberFunc, b float64) numberFunc {
	switch divisor := uint32(integer(b)); {
	case operator == "+":
		return func(m *machine) float64 { return left(m) + b }
	case operator == "-":
		return func(m *machine) float64 { return left(m) - b }
	case operator == "%" && divisor > 0 && float64(divisor) == b:
		return func(m *machine) float64 {
			a := left(m)
			if x := uint32(int64(a)); float64(x) == a {
				return float64(x % divisor)
			}
			return m.calculate("%", a, b)
		}
	}
	return nil
}

// calculate applies an operator, or the assignment that starts with one.
func (m *machine) calculate(operator string, a, b float64) float64 {
	switch operator[0] {
	case '+':
		return a + b
	case '-':
		return a - b
	case '*':
		return a * b
	case '^':
		return power(a, b)
	}
	if b == 0 {
		m.fatalf("%s", divisionByZero(operator))
	}
	if operator[0] == '/' {
		return a / b
	}
	if x, y := integer(a), integer(b); x > 0 && y > 0 && float64(x) == a && float64(y) == b {
		return float64(x % y)
	}
	return invalidIfNaN(math.Mod(a, b))
}

func divisionByZero(operator string) string {
	if operator == "/" {
		return "division by zero attempted"
	}
	return "division by zero attempted in `" + operator + "'"
}

// power multiplies out a whole exponent, as gawk does, which decides the last digit.
func power(base, exponent float64) float64 {
	n := integer(exponent)
	if float64(n) != exponent || n == math.MinInt64 {
		return invalidIfNaN(math.Pow(base, exponent))
	}
	result := 1.0
	for rest := max(n, -n); rest > 0; rest /= 2 {
		if rest%2 == 1 {
			result *= base
		}
		base *= base
	}
	if n < 0 {
		return 1 / result
	}
	return result
}

// invalidIfNaN gives a NaN the sign that an invalid operation has on x86.
func invalidIfNaN(x float64) float64 {
	if math.IsNaN(x) {
		return math.Copysign(x, -1)
	}
	return x
}

func (c *compiler) concat(parts []*node) putFunc {
	puts := make([]putFunc, len(parts))
	for i, part := range parts {
		puts[i] = c.expr(part).asPut()
	}
	return func(m *machine) {
		for _, put := range puts {
			put(m)
		}
	}
}

// regex compiles an expression that stands where a regex is wanted.
func (c *compiler) regex(n *node) regexFunc {
	n = ungroup(n)
	if n.op != opRegex && n.op != opTypedRegex {
		pattern := c.string(n)
		return func(m *machine) *regex.Regexp { return m.regex(pattern(m)) }
	}
	pattern, re := n.text, n.regex
	return func(m *machine) *regex.Regexp {
		if m.ignoreCase {
			return m.regex(pattern)
		}
		return re
	}
}

// patternValue compiles an expression in which a regex constant stands for itself.
func (c *compiler) patternValue(n *node) valueFunc {
	n = ungroup(n)
	if n.op != opRegex && n.op != opTypedRegex {
		return c.value(n)
	}
	v := value{s: n.text, kind: kindRegex}
	return func(*machine) value { return v }
}
