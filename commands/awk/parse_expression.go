package awk

import (
	"fmt"
	"strings"
)

func (p *parser) expressions() []*node {
	list := []*node{p.expression()}
	for p.accept(",") {
		p.skipNewlines()
		list = append(list, p.expression())
	}
	return list
}

// enclosed parses a list after its opening bracket, and stops at the closing one.
func (p *parser) enclosed(closer string, mayBeEmpty bool) []*node {
	var list []*node
	if !mayBeEmpty || !p.is(closer) {
		printing := p.printing
		p.printing = false
		list = p.expressions()
		p.printing = printing
	}
	if !p.is(closer) {
		p.unexpected()
	}
	return list
}

// operand parses what follows an operator that a line may end with.
func (p *parser) operand(parse func() *node) *node {
	p.skipNewlines()
	return parse()
}

func (p *parser) expression() *node {
	p.enter()
	defer p.leave()
	n := p.disjunction()
	if p.accept("?") {
		then := p.operand(p.expression)
		p.expect(":")
		n = p.node(opTernary, n, then, p.operand(p.expression))
	}
	return n
}

func (p *parser) disjunction() *node {
	n := p.conjunction()
	for p.accept("||") {
		n = p.node(opOr, n, p.operand(p.conjunction))
	}
	return n
}

func (p *parser) conjunction() *node {
	n := p.membership()
	for p.accept("&&") {
		n = p.node(opAnd, n, p.operand(p.membership))
	}
	return n
}

func (p *parser) membership() *node {
	n := p.matching(p.assignment())
	for p.accept("in") {
		subscripts := []*node{n}
		if n.op == opGroup {
			subscripts = n.args
		}
		n = p.matching(p.node(opIn, append([]*node{p.reference()}, subscripts...)...))
	}
	return n
}

// binary parses the operator at hand and its right side.
func (p *parser) binary(op op, left *node, right func() *node) *node {
	n := p.node(op)
	n.text = p.take()
	n.args = []*node{left, right()}
	return n
}

// matching parses the matches and comparisons that start with first.
func (p *parser) matching(first *node) *node {
	n := p.comparison(first)
	for p.isAny("~", "!~") {
		n = p.binary(opMatch, n, func() *node { return p.comparison(p.assignment()) })
	}
	return n
}

func (p *parser) comparison(left *node) *node {
	if p.isAny("<", "<=", "==", "!=", ">=") || p.is(">") && !p.printing {
		return p.binary(opCompare, left, p.assignment)
	}
	return left
}

// assignment binds tightly to its left, so that a && b = 1 is accepted.
func (p *parser) assignment() *node {
	n := p.concatenation()
	if n.assignable() && p.isAny("=", "+=", "-=", "*=", "/=", "%=", "^=") {
		return p.binary(opAssign, n, p.expression)
	}
	for !p.printing && p.isAny("|", "|&") {
		redirection := p.take()
		p.expect("getline")
		n = p.node(opGetline, p.getlineTarget(), n)
		n.text = redirection
		n = p.concatenationFrom(p.sumFrom(p.productFrom(n)))
	}
	return n
}

func (p *parser) concatenation() *node { return p.concatenationFrom(p.sum()) }

func (p *parser) concatenationFrom(first *node) *node {
	if !p.startsOperand() {
		return first
	}
	n := p.node(opConcat, first)
	for p.startsOperand() {
		n.args = append(n.args, p.sum())
	}
	return n
}

func (p *parser) startsOperand() bool {
	if p.tok.kind == tokenSymbol {
		return p.isAny("$", "(", "!", "++", "--", "@", "getline")
	}
	return p.tok.kind != tokenEnd && p.tok.kind != tokenNewline
}

func (p *parser) sum() *node { return p.sumFrom(p.product()) }

func (p *parser) sumFrom(n *node) *node {
	for p.isAny("+", "-") {
		n = p.binary(opArithmetic, n, p.product)
	}
	return n
}

func (p *parser) product() *node { return p.productFrom(p.unary()) }

func (p *parser) productFrom(n *node) *node {
	for p.isAny("*", "/", "%") {
		n = p.binary(opArithmetic, n, p.unary)
		if divisor := n.args[1]; n.text != "*" && divisor.op == opNumber && divisor.num == 0 {
			p.errorf(n.at, "%s", divisionByZero(n.text))
		}
	}
	return n
}

func (p *parser) unary() *node { return p.signed(p.power) }

// signed parses any signs and negations, and then operand.
func (p *parser) signed(operand func() *node) *node {
	p.enter()
	defer p.leave()
	switch {
	case p.accept("!"):
		return p.node(opNot, p.signed(operand))
	case p.accept("-"):
		return p.node(opNegate, p.signed(operand))
	case p.accept("+"):
		return p.node(opPlus, p.signed(operand))
	}
	return operand()
}

func (p *parser) power() *node {
	n := p.primary()
	if n.assignable() && p.isAny("++", "--") {
		n = p.node(opPostfix, n)
		n.num = stepOf(p.take())
	}
	if p.is("^") {
		return p.binary(opArithmetic, n, p.unary)
	}
	return n
}

func stepOf(operator string) float64 {
	if operator == "++" {
		return 1
	}
	return -1
}

func (p *parser) primary() *node {
	n := p.node(opString)
	switch {
	case p.tok.kind == tokenString:
		n.text = p.take()
	case p.tok.kind == tokenNumber:
		n.op, n.num = opNumber, p.tok.num
		n.text = p.take()
	case p.tok.kind == tokenCall:
		_, isParameter := p.params[p.tok.text]
		n.op, n.text = opCall, qualify(p.namespace, p.take())
		if isParameter || p.prog.slot(n.text) >= 0 && p.prog.functions[n.text] == nil {
			p.errorf(n.at, "attempt to use non-function `%s' in function call", n.text)
		}
		n.args = p.arguments()
	case p.tok.kind == tokenBuiltin:
		p.builtinCall(n)
	case p.isAny("/", "/="):
		p.regex(n)
	case p.accept("("):
		p.group(n)
	case p.isAny("++", "--"):
		n.op, n.num = opPrefix, stepOf(p.take())
		n.args = []*node{p.target()}
	case p.accept("getline"):
		n.op, n.args = opGetline, []*node{p.getlineTarget(), nil}
		if p.is("<") {
			n.text = p.take()
			n.args[1] = p.sum()
		}
	case !p.prog.traditional && p.accept("@"):
		return p.afterAt()
	default:
		return p.target()
	}
	return n
}

func (p *parser) regex(n *node) {
	n.op, n.text = opRegex, p.lexRegex()
	var err error
	if n.regex, err = p.prog.compileRegex(n.text, false); err != nil {
		p.errorf(n.at, "%s: /%s/", err, n.text)
	} else {
		p.meter.Alloc(n.regex.Size())
		p.prog.size += n.regex.Size()
		for _, warning := range n.regex.Warnings() {
			p.warnOnce(n.at, warning)
		}
	}
	p.advance()
}

// group parses parentheses. A list in them is a subscript or all of a print's arguments.
func (p *parser) group(n *node) {
	n.op, n.args = opGroup, p.enclosed(")", false)
	p.advance()
	if len(n.args) > 1 && !p.is("in") && (!p.printing || !p.atStatementEnd() && !p.isAny(">", ">>", "|", "|&", ")")) {
		p.unexpected()
	}
}

// afterAt parses a typed regex or an indirect call.
func (p *parser) afterAt() *node {
	if p.isAny("/", "/=") {
		n := p.primary()
		n.op = opTypedRegex
		return n
	}
	if p.tok.kind != tokenCall {
		p.unexpected()
	}
	n := p.node(opIndirect, p.variable())
	n.args = append(n.args, p.arguments()...)
	return n
}

func (p *parser) arguments() []*node {
	p.expect("(")
	args := p.enclosed(")", true)
	p.advance()
	return args
}

func (p *parser) builtinCall(n *node) {
	n.op, n.builtin = opBuiltin, p.prog.builtin(p.tok.text)
	n.text = p.take()
	if n.text == "length" && !p.is("(") {
		return
	}
	p.expect("(")
	n.args = p.enclosed(")", true)
	if !n.builtin.accepts(len(n.args)) {
		p.fail(fmt.Sprintf("%d is invalid as number of arguments for %s", len(n.args), n.text))
	}
	if strings.TrimPrefix(n.text, "g") == "sub" && len(n.args) == 3 {
		if target := ungroup(n.args[2]); !target.assignable() && target.op != opString && target.op != opNumber {
			p.fail(n.text + " third parameter is not a changeable object")
		}
	}
	p.advance()
}

func ungroup(n *node) *node {
	for n.op == opGroup && len(n.args) == 1 {
		n = n.args[0]
	}
	return n
}

func (p *parser) getlineTarget() *node {
	if p.tok.kind == tokenName || p.is("$") {
		return p.target()
	}
	return nil
}

// target parses something that can be assigned to.
func (p *parser) target() *node {
	if p.accept("$") {
		isNested := p.is("$")
		index := p.signed(p.primary)
		if isNested && p.isAny("++", "--") { // As in gawk, $$i++ is $($i++).
			index = p.node(opPostfix, index)
			index.num = stepOf(p.take())
		}
		return p.node(opField, index)
	}
	return p.reference()
}

// reference parses a variable, with any subscripts.
func (p *parser) reference() *node {
	if p.tok.kind != tokenName {
		p.unexpected()
	}
	n := p.variable()
	for p.accept("[") {
		n = p.node(opElement, append([]*node{n}, p.enclosed("]", false)...)...)
		p.advance()
	}
	return n
}
