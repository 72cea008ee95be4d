package awk

func (p *parser) block() *node {
	n := p.node(opBlock)
	p.expect("{")
	for p.skipNewlines(); !p.accept("}"); p.skipNewlines() {
		n.args = append(n.args, p.statement())
	}
	return n
}

// body parses the statement that a condition or a loop governs.
func (p *parser) body() *node {
	p.skipNewlines()
	return p.statement()
}

func (p *parser) loopBody() *node {
	p.loops++
	defer func() { p.loops-- }()
	return p.body()
}

func (p *parser) condition() *node {
	p.expect("(")
	n := p.expression()
	p.expect(")")
	return n
}

func (p *parser) statement() *node {
	p.enter()
	defer p.leave()
	n := p.node(opBlock)
	switch {
	case p.is("{"):
		return p.block()
	case p.accept(";"):
	case p.accept("if"):
		n.op, n.args = opIf, []*node{p.condition(), p.body(), nil}
		p.skipNewlines()
		if p.accept("else") {
			n.args[2] = p.body()
		}
	case p.accept("while"):
		n.op, n.args = opFor, []*node{nil, p.condition(), nil, p.loopBody()}
	case p.accept("do"):
		body := p.loopBody()
		p.skipNewlines()
		p.expect("while")
		n.op, n.args = opDo, []*node{body, p.condition()}
	case p.accept("for"):
		p.forLoop(n)
	case p.accept("switch"):
		p.switchCases(n)
	default:
		n = p.terminated()
		if !p.atStatementEnd() {
			p.unexpected()
		}
		p.accept(";")
	}
	return n
}

func (p *parser) atStatementEnd() bool { return p.tok.kind == tokenNewline || p.isAny(";", "}") }

// terminated parses a statement of the kinds that need a terminator.
func (p *parser) terminated() *node {
	n := p.node(opExit, nil)
	switch {
	case p.isAny("break", "continue", "next", "nextfile"):
		n.op, n.text = opJump, p.take()
		p.checkJump(n)
		return n
	case p.is("return"):
		if p.section != inFunction {
			p.fail("`return' used outside function context")
		}
		n.op = opReturn
	case !p.is("exit"):
		return p.simpleStatement()
	}
	p.advance()
	if !p.atStatementEnd() {
		n.args[0] = p.expression()
	}
	return n
}

func (p *parser) checkJump(n *node) {
	switch {
	case n.text == "break" && p.loops+p.switches == 0:
		p.errorf(n.at, "`break' is not allowed outside a loop or switch")
		p.errors = append(p.errors, p.errors[len(p.errors)-1]) // gawk says it twice
	case n.text == "continue" && p.loops == 0:
		p.errorf(n.at, "`continue' is not allowed outside a loop")
		p.errors = append(p.errors, p.errors[len(p.errors)-1])
	case p.section != inFunction && !p.section.allows(n.text):
		p.errorf(n.at, "`%s' used in %s action", n.text, p.section)
	}
}

func (s section) allows(jump string) bool {
	return s == inMain || jump != "next" && (jump != "nextfile" || s == inBeginFile)
}

// simpleStatement parses what may also stand in the head of a for loop.
func (p *parser) simpleStatement() *node {
	n := p.node(opDelete)
	switch {
	case p.isAny("print", "printf"):
		return p.print()
	case p.accept("delete"):
		parenthesized := p.accept("(")
		n.args = []*node{p.reference()}
		if parenthesized {
			p.expect(")")
		}
		return n
	}
	expr := p.expression()
	expr.at = n.at
	return expr
}

func (p *parser) print() *node {
	n := p.node(opPrint, nil)
	if p.take() == "printf" {
		n.op = opPrintf
	}
	p.printing = true
	if !p.atStatementEnd() && !p.isAny(">", ">>", "|", "|&", ")") {
		args := p.expressions()
		if len(args) == 1 && args[0].op == opGroup {
			args = args[0].args
		}
		n.args = append(n.args, args...)
	}
	if p.isAny(">", ">>", "|", "|&") {
		n.text = p.take()
		n.args[0] = p.concatenation()
	}
	p.printing = false
	return n
}

func (p *parser) forLoop(n *node) {
	var start, condition, step *node
	p.expect("(")
	if !p.is(";") {
		start = p.simpleStatement()
		if start.op == opIn && len(start.args) == 2 && start.args[1].op == opVariable && p.accept(")") {
			n.op, n.args = opForIn, []*node{start.args[1], start.args[0], p.loopBody()}
			return
		}
	}
	p.expect(";")
	p.skipNewlines()
	if !p.is(";") {
		condition = p.expression()
	}
	p.expect(";")
	p.skipNewlines()
	if !p.is(")") {
		step = p.simpleStatement()
	}
	p.expect(")")
	n.op, n.args = opFor, []*node{start, condition, step, p.loopBody()}
}

func (p *parser) switchCases(n *node) {
	n.op, n.args = opSwitch, []*node{p.condition()}
	p.skipNewlines()
	p.expect("{")
	p.switches++
	seen, hasDefault := map[string]bool{}, false
	for p.skipNewlines(); !p.accept("}"); {
		c := p.node(opCase, nil, p.node(opBlock))
		if p.accept("default") {
			if hasDefault {
				p.errorf(c.at, "duplicate `default' detected in switch body")
			}
			hasDefault = true
		} else {
			p.expect("case")
			label := p.caseLabel()
			c.args[0] = label
			if label.op == opNumber || label.op == opString {
				if seen[label.text] {
					p.errorf(c.at, "duplicate case values in switch body: %s", label.text)
				}
				seen[label.text] = true
			}
		}
		p.expect(":")
		body := c.args[1]
		for p.skipNewlines(); !p.isAny("case", "default", "}"); p.skipNewlines() {
			body.args = append(body.args, p.statement())
		}
		n.args = append(n.args, c)
	}
	p.switches--
}

func (p *parser) caseLabel() *node {
	negative := p.is("-")
	if negative || p.is("+") {
		p.advance()
		if p.tok.kind != tokenNumber {
			p.unexpected()
		}
	}
	if p.tok.kind != tokenNumber && p.tok.kind != tokenString && !p.isAny("/", "/=", "@") {
		p.unexpected()
	}
	label := p.primary()
	if negative {
		label.num, label.text = -label.num, "-"+label.text
	}
	return label
}
