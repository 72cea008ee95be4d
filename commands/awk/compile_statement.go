package awk

import "math"

// flow says how a statement ended.
type flow uint8

const (
	flowOn flow = iota
	flowBreak
	flowContinue
	flowReturn
	flowNext
	flowNextFile
)

type statementFunc func(*machine) flow

type statement struct {
	at  position
	run statementFunc
}

type block []statement

func (b block) run(m *machine) flow {
	for i := range b {
		m.at = b[i].at
		m.letGo()
		if f := b[i].run(m); f != flowOn {
			return f
		}
	}
	return flowOn
}

// turn runs a loop's body. If the loop is over, result is how it ended.
func (b block) turn(m *machine) (result flow, over bool) {
	m.step()
	switch f := b.run(m); f {
	case flowOn, flowContinue:
		return flowOn, false
	case flowBreak:
		return flowOn, true
	default:
		return f, true
	}
}

// block compiles a statement, or nil, with the braces inside it flattened.
func (c *compiler) block(n *node) block { return c.appendStatements(nil, n) }

func (c *compiler) appendStatements(b block, n *node) block {
	switch {
	case n == nil:
	case n.op == opBlock:
		for _, inner := range n.args {
			b = c.appendStatements(b, inner)
		}
	default:
		b = append(b, statement{n.at, c.statement(n)})
	}
	return b
}

func (c *compiler) statement(n *node) statementFunc {
	c.enter()
	defer c.leave()
	switch n.op {
	case opPrint, opPrintf:
		return c.print(n)
	case opIf:
		condition, then, otherwise := c.test(n.args[0]), c.block(n.args[1]), c.block(n.args[2])
		return func(m *machine) flow {
			if condition(m) {
				return then.run(m)
			}
			return otherwise.run(m)
		}
	case opFor:
		return c.forLoop(n)
	case opDo:
		return c.doLoop(n)
	case opForIn:
		return c.forIn(n)
	case opSwitch:
		return c.switchCases(n)
	case opDelete:
		return c.delete(n.args[0])
	case opExit:
		return c.exit(n.args[0])
	case opReturn:
		result := func(*machine) value { return unassigned() }
		if n.args[0] != nil {
			result = c.value(n.args[0])
		}
		return func(m *machine) flow { m.result = result(m); return flowReturn }
	case opJump:
		return c.jump(n.text)
	}
	return discard(c.expr(n))
}

func discard(e code) statementFunc {
	if f := e.number; e.value == nil && f != nil {
		return func(m *machine) flow { f(m); return flowOn }
	}
	f := e.asValue()
	return func(m *machine) flow { f(m); return flowOn }
}

func (c *compiler) forLoop(n *node) statementFunc {
	start, at := c.block(n.args[0]), n.at
	condition, step := func(*machine) bool { return true }, func(*machine) flow { return flowOn }
	if n.args[1] != nil {
		condition = c.test(n.args[1])
	}
	if n.args[2] != nil {
		step = c.statement(n.args[2])
	}
	body := c.block(n.args[3])
	return func(m *machine) flow {
		for start.run(m); condition(m); step(m) {
			if result, over := body.turn(m); over {
				return result
			}
			m.at = at
		}
		return flowOn
	}
}

func (c *compiler) doLoop(n *node) statementFunc {
	body, condition, at := c.block(n.args[0]), c.test(n.args[1]), n.args[1].at
	return func(m *machine) flow {
		for {
			result, over := body.turn(m)
			m.at = at
			if over || !condition(m) {
				return result
			}
		}
	}
}

func (c *compiler) forIn(n *node) statementFunc {
	variable, container, body := c.spot(n.args[0]), c.array(n.args[1]), c.block(n.args[2])
	return func(m *machine) flow {
		keys := m.loopKeys(container(m))
		m.loops = append(m.loops, keys)
		defer func() { m.loops = dropLast(m.loops) }()
		for _, k := range keys {
			m.store(variable(m), m.loopValue(k))
			if result, over := body.turn(m); over {
				return result
			}
		}
		return flowOn
	}
}

func (c *compiler) switchCases(n *node) statementFunc {
	type label struct {
		matches func(*machine, value) bool
		start   int
	}
	var (
		subject  = c.value(n.args[0])
		labels   []label
		body     block
		fallback = math.MaxInt
	)
	for _, arm := range n.args[1:] {
		if arm.args[0] == nil {
			fallback = len(body)
		} else {
			labels = append(labels, label{c.caseTest(arm.args[0]), len(body)})
		}
		body = c.appendStatements(body, arm.args[1])
	}
	return func(m *machine) flow {
		v, start := subject(m), min(fallback, len(body))
		for _, l := range labels {
			if l.matches(m, v) {
				start = l.start
				break
			}
		}
		if f := body[start:].run(m); f != flowBreak {
			return f
		}
		return flowOn
	}
}

func (c *compiler) caseTest(label *node) func(*machine, value) bool {
	if label.op == opRegex || label.op == opTypedRegex {
		re := c.regex(label)
		return func(m *machine, v value) bool { return re(m).MatchString(m.meter, m.string(v)) }
	}
	constant := c.value(label)
	return func(m *machine, v value) bool { return m.compare(v, constant(m)) == 0 }
}

func (c *compiler) delete(target *node) statementFunc {
	whole := target
	if target.op == opElement {
		whole = target.args[0]
	}
	if whole.isGlobal(slotSymtab) || whole.isGlobal(slotFunctab) {
		return discard(fatal("`delete' is not allowed with %s", whole.text))
	}
	container := c.array(whole)
	if whole == target {
		return func(m *machine) flow { container(m).clear(); return flowOn }
	}
	subscript := c.key(target.args[1:])
	return func(m *machine) flow {
		a := container(m)
		a.remove(m, subscript(m))
		return flowOn
	}
}

func (c *compiler) exit(status *node) statementFunc {
	var f numberFunc
	if status != nil {
		f = c.number(status)
	}
	return func(m *machine) flow {
		if f != nil {
			m.status = int(integer(f(m)))
		}
		panic(exited{})
	}
}

func (c *compiler) jump(keyword string) statementFunc {
	f := flowNextFile
	switch keyword {
	case "break":
		f = flowBreak
	case "continue":
		f = flowContinue
	case "next":
		f = flowNext
	}
	if f < flowNext || !c.inFunction {
		return func(*machine) flow { return f }
	}
	return func(m *machine) flow {
		if !m.section.allows(keyword) {
			m.fatalf("`%s' cannot be called from a `%s' rule", keyword, m.section)
		}
		panic(jumped(f))
	}
}

func (c *compiler) print(n *node) statementFunc {
	var content putFunc
	if n.op == opPrintf {
		content = c.format("printf", n.args[1:])
	} else {
		content = c.printLine(n.args[1:])
	}
	if n.args[0] == nil {
		return func(m *machine) flow {
			mark := len(m.buf)
			content(m)
			m.out.Bytes(m.buf[mark:])
			m.buf = m.buf[:mark]
			return flowOn
		}
	}
	destination, how, verb := c.string(n.args[0]), n.text, "print"
	if n.op == opPrintf {
		verb = "printf"
	}
	return func(m *machine) flow {
		mark := len(m.buf)
		content(m)
		m.printTo(how, destination(m), verb, mark)
		return flowOn
	}
}

func (c *compiler) printLine(args []*node) putFunc {
	if len(args) == 1 && args[0].op == opField && args[0].args[0].op == opNumber && args[0].args[0].num == 0 {
		args = nil
	}
	puts := make([]putFunc, len(args))
	for i, arg := range args {
		if e := c.expr(arg); e.isString() {
			puts[i] = e.asPut()
		} else {
			f := e.asValue()
			puts[i] = func(m *machine) {
				v := f(m)
				m.putValue(v, m.ofmt)
			}
		}
	}
	return func(m *machine) {
		if len(puts) == 0 {
			m.putRecord()
		}
		for i, put := range puts {
			if i > 0 {
				m.putSeparator(m.ofs)
			}
			put(m)
		}
		m.putSeparator(m.ors)
	}
}

func (c *compiler) getline(n *node) code {
	target := func(*machine) spot { return spot{} }
	if n.args[0] != nil {
		target = c.spot(n.args[0])
	}
	read := (*machine).getlineMain
	if how := n.text; how != "" {
		name := c.string(n.args[1])
		read = func(m *machine) (string, int) { return m.getlineFrom(how, name(m)) }
	}
	return code{number: func(m *machine) float64 {
		line, status := read(m)
		place := target(m) // A subscript has its effects even at the end of the input.
		if status > 0 {
			m.store(place, input(line))
		}
		return float64(status)
	}}
}
