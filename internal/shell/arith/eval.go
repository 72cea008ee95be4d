package arith

// Place is a variable or an element, with its subscript already evaluated.
type Place struct {
	Name    string
	Key     string
	Index   int64
	Element bool
}

// Env holds the variables of an expression.
type Env interface {
	// Element evaluates a subscript. One that is expanded already is not expanded again.
	Element(name, subscript string, expanded bool) Place
	Load(p Place) int64
	Store(p Place, value int64)
	// Fail reports a fault, such as division by zero, and does not return.
	Fail(err *Error)
}

// Height returns the depth of the expression's tree.
func (e *Expr) Height() int { return int(e.root.height) }

// Accepts reports whether filling the holes with these texts means the same as parsing the
// expanded expression would. Each must be a whole subscript, or a plain number with no sign.
func (e *Expr) Accepts(holes []string) bool {
	for i, text := range holes {
		if n, ok := Decimal(text); (!ok || n < 0 || text[0] == '-') && (e.keyHoles>>i&1 == 0 || text == "") {
			return false
		}
	}
	return true
}

type evaluator struct {
	env   Env
	holes []string
	text  string
}

// Eval computes the expression.
func (e *Expr) Eval(env Env, holes []string) int64 {
	ev := evaluator{env, holes, e.text}
	return ev.eval(e.root)
}

func truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

func (ev *evaluator) place(n *node) Place {
	switch {
	case n.keyHole:
		return ev.env.Element(n.name, ev.holes[n.value], true)
	case n.indexed:
		return ev.env.Element(n.name, n.key, false)
	}
	return Place{Name: n.name}
}

func (ev *evaluator) eval(n *node) int64 {
	switch n.op {
	case opNumber:
		return n.value
	case opVariable:
		return ev.env.Load(ev.place(n))
	case opHole:
		value, _ := Decimal(ev.holes[n.value])
		return value
	case opNegate:
		return -ev.eval(n.x)
	case opNot:
		return truth(ev.eval(n.x) == 0)
	case opComplement:
		return ^ev.eval(n.x)
	case opPre, opPost, opAssign:
		return ev.update(n)
	case opChoose:
		if ev.eval(n.x) != 0 {
			return ev.eval(n.y)
		}
		return ev.eval(n.z)
	case opOr:
		return truth(ev.eval(n.x) != 0 || ev.eval(n.y) != 0)
	case opAnd:
		return truth(ev.eval(n.x) != 0 && ev.eval(n.y) != 0)
	}
	return ev.apply(n, n.op, ev.eval(n.x), ev.eval(n.y))
}

func (ev *evaluator) update(n *node) int64 {
	if n.op == opAssign && n.with == opAssign {
		value := ev.eval(n.y)
		ev.env.Store(ev.place(n.x), value)
		return value
	}
	place := ev.place(n.x)
	old := ev.env.Load(place)
	value := old + n.value
	if n.op == opAssign {
		value = ev.apply(n, n.with, old, ev.eval(n.y))
	}
	ev.env.Store(place, value)
	if n.op == opPost {
		return old
	}
	return value
}

func (ev *evaluator) apply(n *node, o op, x, y int64) int64 {
	switch o {
	case opAdd:
		return x + y
	case opSubtract:
		return x - y
	case opMultiply:
		return x * y
	case opDivide, opRemainder:
		if y == 0 {
			ev.fail(n, "division by 0")
		}
		if o == opDivide {
			return x / y
		}
		return x % y
	case opPower:
		if y < 0 {
			ev.fail(n, "exponent less than 0")
		}
		return power(x, y)
	case opBitOr:
		return x | y
	case opXor:
		return x ^ y
	case opBitAnd:
		return x & y
	case opLeft:
		return x << (y & 63)
	case opRight:
		return x >> (y & 63)
	case opEqual:
		return truth(x == y)
	case opUnequal:
		return truth(x != y)
	case opLess:
		return truth(x < y)
	case opLessEqual:
		return truth(x <= y)
	case opGreater:
		return truth(x > y)
	case opGreaterEqual:
		return truth(x >= y)
	}
	return y // Only the comma is left.
}

func power(base, exponent int64) int64 {
	result := int64(1)
	for ; exponent > 0; exponent >>= 1 {
		if exponent&1 != 0 {
			result *= base
		}
		base *= base
	}
	return result
}

// fail reports a fault in the text as the script would have expanded it.
func (ev *evaluator) fail(n *node, problem string) {
	var text []byte
	holes, at := ev.holes, 0
	for i := range len(ev.text) {
		if i == int(n.at) {
			at = len(text)
		}
		if ev.text[i] == Hole && len(holes) > 0 {
			text, holes = append(text, holes[0]...), holes[1:]
		} else {
			text = append(text, ev.text[i])
		}
	}
	ev.env.Fail(&Error{string(text), problem, string(text[at:])})
}
