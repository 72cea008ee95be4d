package perl

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
)

// The levels of precedence, loosest first.
const (
	levelOr = iota + 1
	levelAnd
	levelComma
	levelAssign
	levelChoice
	levelRange
	levelEither
	levelBoth
	levelEqual
	levelOrder
	levelNamed // the argument of a function such as length
	levelSum
	levelProduct
	levelBind
	levelUnary
	levelPower
)

// operators lists longer spellings first.
var operators = []struct {
	text  string
	level int
}{
	{"||=", levelAssign}, {"//=", levelAssign}, {"&&=", levelAssign}, {"<=>", levelEqual}, {"...", levelRange},
	{"+=", levelAssign}, {"-=", levelAssign}, {"*=", levelAssign}, {"/=", levelAssign}, {".=", levelAssign}, {"%=", levelAssign},
	{"=~", levelBind}, {"!~", levelBind}, {"==", levelEqual}, {"!=", levelEqual}, {"<=", levelOrder}, {">=", levelOrder}, {"=>", levelComma},
	{"||", levelEither}, {"//", levelEither}, {"&&", levelBoth}, {"..", levelRange}, {"**", levelPower}, {"->", 0}, {"<<", 0}, {">>", 0},
	{"=", levelAssign}, {"?", levelChoice}, {"<", levelOrder}, {">", levelOrder}, {",", levelComma},
	{"+", levelSum}, {"-", levelSum}, {".", levelSum}, {"*", levelProduct}, {"/", levelProduct}, {"%", levelProduct}, {"x", levelProduct},
	{"or", levelOr}, {"and", levelAnd}, {"eq", levelEqual}, {"ne", levelEqual}, {"cmp", levelEqual},
	{"lt", levelOrder}, {"gt", levelOrder}, {"le", levelOrder}, {"ge", levelOrder},
}

func (p *parser) operator() (string, int) {
	if rest := p.rest(); len(rest) > 1 && rest[0] == 'x' && isDigit(rest[1]) {
		return "x", levelProduct
	}
	for _, op := range operators {
		if p.sees(op.text) {
			return op.text, op.level
		}
	}
	return "", 0
}

func (p *parser) expression() expr { return p.binary(levelOr) }

// binary reads operands joined by operators of at least the given level.
func (p *parser) binary(least int) expr {
	defer p.leaveTo(p.depth)
	p.enter()
	left := p.unary()
	for {
		op, level := p.operator()
		if level < least {
			return left
		}
		p.enter() // a chain nests as deeply when it runs
		if level == levelComma {
			left = p.listOf(p.moreItems([]expr{left}))
			continue
		}
		p.pos += len(op)
		switch level {
		case levelAssign:
			left = p.assignment(strings.TrimSuffix(op, "="), left, p.binary(level))
		case levelChoice:
			then := p.binary(levelAssign)
			p.expect(":")
			left = choice(left, then, p.binary(level))
		case levelPower:
			left = p.combine(op, left, p.binary(levelUnary))
		default:
			left = p.combine(op, left, p.binary(level+1))
		}
	}
}

// moreItems reads the rest of a list with commas.
func (p *parser) moreItems(items []expr) []expr {
	for p.eat(",") || p.eat("=>") {
		if p.startsTerm() {
			items = append(items, p.binary(levelAssign))
		}
	}
	return items
}

func (p *parser) listOf(parts []expr) expr {
	return expr{parts: parts, list: func() []*value { return p.flatten(parts) }, scalar: func() (last value) {
		for _, e := range parts {
			last = e.scalar()
		}
		return last
	}}
}

func (p *parser) combine(op string, left, right expr) expr {
	switch op {
	case "=~", "!~":
		if right.bind == nil {
			right = p.matcher(&pattern{parser: p, source: right}, false)
		}
		e := right.bind(left)
		if op == "!~" {
			return negation(e)
		}
		return e
	case "..", "...":
		return p.rangeOf(left, right, op == "...")
	}
	if settles := shortCircuit(op); settles != nil {
		return expr{
			scalar: func() value {
				if v := left.scalar(); settles(v) {
					return v
				}
				return right.scalar()
			},
			list: func() []*value {
				if v := left.scalar(); settles(v) {
					return []*value{&v}
				}
				return right.values()
			},
		}
	}
	if op == "x" && left.parens {
		p.unsupported("repeating a list")
	}
	apply := p.arithmetic(op)
	left, right = p.checked(left, op), p.checked(right, op)
	return expr{scalar: func() value { return apply(left.scalar(), right.scalar()) }}
}

func negation(e expr) expr { return expr{scalar: func() value { return boolean(!e.scalar().truth()) }} }

// shortCircuit returns the test for a left operand that is the result, or nil for another kind of operator.
func shortCircuit(op string) func(value) bool {
	switch op {
	case "||", "or":
		return value.truth
	case "&&", "and":
		return func(v value) bool { return !v.truth() }
	case "//":
		return func(v value) bool { return v.kind != undefined }
	}
	return nil
}

func (m *machine) arithmetic(op string) func(a, b value) value {
	numeric := func(f func(a, b float64) float64) func(a, b value) value {
		return func(a, b value) value { return num(f(a.number(), b.number())) }
	}
	switch op {
	case "+":
		return numeric(func(a, b float64) float64 { return a + b })
	case "-":
		return numeric(func(a, b float64) float64 { return a - b })
	case "*":
		return numeric(func(a, b float64) float64 { return a * b })
	case "**":
		return numeric(math.Pow)
	case "/":
		return numeric(func(a, b float64) float64 {
			if b == 0 {
				m.die("Illegal division by zero")
			}
			return a / b
		})
	case "%":
		return func(a, b value) value {
			if b.int() == 0 {
				m.die("Illegal modulus zero")
			}
			return num((a.int()%b.int() + b.int()) % b.int())
		}
	case ".":
		return func(a, b value) value {
			m.charge(len(a.s) + len(b.s))
			return str(a.text() + b.text())
		}
	case "x":
		return func(a, b value) value {
			m.charge(budget.Mul(len(a.text()), max(b.int(), 0)))
			return str(strings.Repeat(a.text(), max(b.int(), 0)))
		}
	}
	return comparison(op)
}

func comparison(op string) func(a, b value) value {
	compare := func(a, b value) int { return cmp.Compare(a.number(), b.number()) }
	if i := slices.Index([]string{"lt", "le", "eq", "ne", "ge", "gt", "cmp"}, op); i >= 0 {
		op = []string{"<", "<=", "==", "!=", ">=", ">", "<=>"}[i]
		compare = func(a, b value) int { return strings.Compare(a.text(), b.text()) }
	}
	if op == "<=>" {
		return func(a, b value) value { return num(compare(a, b)) }
	}
	holds := [3]bool{op[0] == '<' || op == "!=", strings.HasSuffix(op, "=") && op != "!=", op[0] == '>' || op == "!="}
	return func(a, b value) value { return boolean(holds[compare(a, b)+1]) }
}

// rangeOf is a list of integers, or as a scalar the test that holds from one line to another.
func (p *parser) rangeOf(from, to expr, late bool) expr {
	test := func(e expr) bool {
		if e.constant {
			return e.scalar().number() == p.lineNumber.scalar.number()
		}
		return e.scalar().truth()
	}
	count := 0
	return expr{
		list: func() (list []*value) {
			first, last := from.scalar(), to.scalar()
			if wordLen(first.s) > 0 || len(first.s) > 1 && first.s[0] == '0' {
				p.die("perl: a range of strings is not supported")
			}
			for i := first.int(); i <= last.int(); i++ {
				p.charge(valueCost)
				list = append(list, new(num(i)))
			}
			return list
		},
		scalar: func() value {
			if count == 0 && !test(from) {
				return str("")
			}
			count++
			if v := num(count); (count > 1 || !late) && test(to) {
				count = 0
				return str(v.text() + "E0")
			}
			return num(count)
		},
	}
}

func (p *parser) placeOf(e expr) func() *value {
	if e.place == nil {
		p.unsupported("changing anything but a variable or an element")
	}
	return e.place
}

func (p *parser) assignment(op string, target, source expr) expr {
	if op == "" {
		return p.assign(target, source)
	}
	place, settles := p.placeOf(target), shortCircuit(op)
	if settles == nil {
		source = p.checked(source, op)
	}
	switch {
	case settles != nil:
		return placed(func() *value {
			v := place()
			if !settles(*v) {
				*v = source.scalar()
			}
			return v
		})
	case op == ".":
		var b strings.Builder // kept, so that appending in a loop is linear
		return placed(func() *value {
			more, v := source.text(), place()
			if v.kind != text || v.s != b.String() {
				b.Reset()
				p.add(&b, v.text())
			}
			p.add(&b, more)
			*v = str(b.String())
			return v
		})
	}
	apply := p.arithmetic(op)
	return placed(func() *value {
		operand, v := source.scalar(), place()
		*v = apply(*v, operand)
		return v
	})
}

func (p *parser) assign(target, source expr) expr {
	if !target.parens && target.array == nil && target.hash == nil {
		place := p.placeOf(target)
		e := placed(func() *value {
			result, v := source.scalar(), place()
			*v = result
			v.pos = 0
			return v
		})
		e.reads = source.reads
		return e
	}
	parts := []expr{target}
	if target.parens {
		parts = target.parts
	}
	for _, part := range parts {
		if part.array == nil && part.hash == nil {
			p.placeOf(part)
		}
	}
	store := func() value {
		values := p.copies(source.values())
		p.distribute(parts, values)
		return num(len(values))
	}
	return expr{scalar: store, list: func() []*value { store(); return target.values() }}
}

func (m *machine) distribute(targets []expr, values []*value) {
	for _, target := range targets {
		switch {
		case target.array != nil:
			target.array.items, values = values, nil
		case target.hash != nil:
			target.hash.hash = map[string]*value{}
			for ; len(values) > 0; values = values[min(2, len(values)):] {
				target.hash.hash[values[0].text()] = new(at(values, 1))
			}
		default:
			*target.place(), values = at(values, 0), values[min(1, len(values)):]
		}
	}
}

func (p *parser) unary() expr {
	switch {
	case p.sees("++"), p.sees("--"):
		step := p.step()
		place := p.placeOf(p.term())
		return expr{scalar: func() value { return step(place()) }}
	case p.eat("not"):
		return negation(p.binary(levelComma))
	case p.eat("!"):
		return negation(p.binary(levelUnary))
	case p.eat("+"):
		return p.binary(levelUnary)
	case p.eat("-"):
		if len(p.word()) == 1 {
			p.unsupported("the file test -" + p.word())
		}
		e := p.binary(levelUnary)
		return expr{scalar: func() value { return num(-e.scalar().number()) }}
	}
	e := p.term()
	if !p.sees("++") && !p.sees("--") {
		return e
	}
	step, place := p.step(), p.placeOf(e)
	return expr{scalar: func() value {
		v := place()
		before := *v
		step(v)
		if before.kind == undefined {
			return num(0)
		}
		return before
	}}
}

// step reads ++ or --.
func (p *parser) step() func(*value) value {
	by := 1.0
	if !p.eat("++") && p.eat("--") {
		by = -1
	}
	return func(v *value) value {
		if by > 0 && (wordLen(v.s) > 0 || len(v.s) > 1 && v.s[0] == '0') {
			p.die("perl: incrementing a string is not supported")
		}
		*v = num(v.number() + by)
		return *v
	}
}
