package bc

// The levels of precedence. Unlike in C, an assignment binds tighter than a comparison.
const (
	levelOr = iota + 1
	levelAnd
	levelNot
	levelCompare
	levelAssign
	levelSum
	levelProduct
	levelPower
	levelSign
)

func (p *parser) level() int {
	if p.peek().kind != tokenSymbol {
		return 0
	}
	switch p.tok.text {
	case "||":
		return levelOr
	case "&&":
		return levelAnd
	case "<", "<=", "==", "!=", ">=", ">":
		return levelCompare
	case "+", "-":
		return levelSum
	case "*", "/", "%":
		return levelProduct
	case "^":
		return levelPower
	}
	return 0
}

func (n *node) isVoid() bool { return n.op == opCall && n.sym.function != nil && n.sym.function.void }

// value is expression where a void function will not do.
func (p *parser) value(above int) *node {
	n := p.expression(above)
	if n.isVoid() {
		p.errorf("void expression")
	}
	return n
}

// expression parses as far as the operators are above a level.
func (p *parser) expression(above int) *node {
	p.depth++
	p.Meter.Nest(p.depth, maxNesting)
	n := p.operand()
	for level := p.level(); level > above; level = p.level() {
		operator, size := p.take(), 1
		switch level {
		case levelPower:
			level--
		case levelAnd:
			p.address, size = p.address+jumpSize+2, jumpSize+3
		case levelOr:
			p.address, size = p.address+jumpSize, 2*jumpSize+2
		}
		n = p.node(opBinary, operator, size, n, p.value(level))
	}
	p.depth--
	return n
}

func (p *parser) operand() *node {
	switch {
	case p.peek().kind == tokenNumber:
		text := p.take()
		if text == "0" || text == "1" {
			return p.node(opConstant, text, 1)
		}
		return p.node(opConstant, text, len(text)+2)
	case p.accept("-"):
		return p.node(opUnary, "-", 1, p.value(levelSign))
	case p.accept("!"):
		return p.node(opUnary, "!", 1, p.value(levelNot))
	case p.is("("):
		return p.node(opGroup, "", 0, p.parenthesized())
	case p.is("length", "sqrt"):
		return p.node(opUnary, p.take(), 2, p.parenthesized())
	case p.accept("read"):
		p.expect("(")
		p.expect(")")
		return p.node(opRead, "", 2)
	case p.is("++", "--"):
		operator := p.take()
		return p.node(opGroup, "", 0, p.step(p.named(), operator)) // its value is printed
	}
	n := p.named()
	switch {
	case !n.assignable():
	case p.is("++", "--"):
		return p.node(opPostfix, "", 0, p.step(n, p.take()))
	case p.is("=", "+=", "-=", "*=", "/=", "%=", "^="):
		return p.assignment(n)
	}
	return n
}

func (p *parser) parenthesized() *node {
	p.expect("(")
	n := p.value(0)
	p.expect(")")
	return n
}

const accessSize = 2

// step makes an increment or a decrement.
func (p *parser) step(target *node, operator string) *node {
	if !target.assignable() {
		p.fail()
	}
	return p.node(opAssign, operator[:1], accessSize, target, p.node(opConstant, "1", 0))
}

func (p *parser) assignment(target *node) *node {
	operator := p.take()
	operator = operator[:len(operator)-1]
	if operator == "" {
		p.address -= accessSize // the target is not loaded
	}
	value := p.expression(levelAssign)
	if value.isVoid() {
		p.errorf("Assignment of a void expression")
	}
	return p.node(opAssign, operator, len(operator)+accessSize, target, value)
}

// named parses what starts with a name.
func (p *parser) named() *node {
	if p.is("scale", "ibase", "obase", "last") {
		name := p.take()
		if name == "scale" && p.is("(") {
			return p.node(opUnary, name, 2, p.parenthesized())
		}
		return p.node(opRegister, name, accessSize)
	}
	var n *node
	sym := p.name()
	switch {
	case p.accept("("):
		n = p.call()
	case !p.accept("["):
		n = p.node(opVariable, "", accessSize)
	case p.arguments == p.depth && p.accept("]"):
		if !p.is(",", ")") {
			p.fail()
		}
		n = p.node(opArray, "", 3)
	default:
		n = p.node(opElement, "", accessSize, p.value(0))
		p.expect("]")
	}
	n.sym = sym
	return n
}

func (p *parser) call() *node {
	var args []*node
	outer := p.arguments
	defer func() { p.arguments = outer }()
	for p.arguments = p.depth + 1; !p.accept(")"); {
		if len(args) > 0 {
			p.expect(",")
		}
		args = append(args, p.value(0))
	}
	n := p.node(opCall, "", 2, args...)
	p.address += len(args) + 1
	return n
}
