package bc

import (
	"cmp"
	"maps"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/calc/internal/bignum"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
)

// symbol is a name, which a variable, an array and a function may each have.
type symbol struct {
	name     string
	value    number
	array    map[int]number
	function *function
}

type function struct {
	name   string
	void   bool
	locals []local // the parameters first
	params int
	body   *node
	native func(m *machine, args []binding) number
}

type local struct {
	sym             *symbol
	isArray, shared bool
}

// binding is a value for a local. Scope is dynamic: a call swaps it in, and back.
type binding struct {
	value number
	array map[int]number
}

const (
	maxRegister = math.MaxInt32
	maxIndex    = 1<<24 - 1
	elementCost = 96
	// maxDepth caps recursion, in levels of the tree that each take about levelCost of stack.
	maxDepth  = 200_000
	levelCost = 512
)

type machine struct {
	*tool.Call
	kept    *budget.Meter // for variables and the stack, which outlast the line that made them
	calc    bignum.Calc
	stdin   *tool.Reader
	symbols map[string]*symbol
	// definitions counts the functions that were defined, whose trees stay charged.
	definitions int

	scale, ibase, obase int
	last                number
	column, lineLength  int

	running      string // the function's name
	constantBase int    // ibase as it was when that was called
	at           int
	level        int
	deepest      int
	result       number
}

func newMachine(c *tool.Call) *machine {
	return &machine{
		Call: c, kept: budget.NewMeter(c.Ctx), calc: bignum.Calc{Meter: c.Meter}, stdin: c.NewReader(c.Stdin), symbols: map[string]*symbol{},
		ibase: 10, obase: 10, last: whole(0), lineLength: defaultLineLength,
	}
}

func (m *machine) symbolNamed(name string) *symbol {
	sym := m.symbols[name]
	if sym == nil {
		m.kept.Alloc(nodeCost + len(name))
		sym = &symbol{name: strings.Clone(name), value: whole(0)}
		m.symbols[sym.name] = sym
	}
	return sym
}

// runtimeError is the panic value that abandons a line.
type runtimeError struct{}

func (m *machine) warn(message string) {
	m.Eprintf("Runtime warning (func=%s, adr=%d): %s\n", m.running, m.at, message)
}

func (m *machine) fail(message string) {
	m.Eprintf("Runtime error (func=%s, adr=%d): %s\n", m.running, m.at, message)
	panic(runtimeError{})
}

func (m *machine) runItem(item *node) {
	defer func() {
		if r := recover(); r != nil && r != (runtimeError{}) {
			panic(r)
		}
	}()
	m.running, m.constantBase, m.level = "(main)", 0, 0
	m.run(item)
}

func (m *machine) descend() {
	m.level++
	if m.level > m.deepest {
		m.Meter.Nest(m.level, maxDepth)
		m.kept.Alloc(levelCost)
		m.deepest = m.level
	}
}

type flow uint8

const (
	flowOn flow = iota
	flowBreak
	flowContinue
	flowReturn
)

func (m *machine) run(n *node) (f flow) {
	m.descend()
	switch n.op {
	case opBlock:
		for i := 0; i < len(n.args) && f == flowOn; i++ {
			f = m.run(n.args[i])
		}
	case opIf:
		if !m.eval(n.args[0]).isZero() {
			f = m.run(n.args[1])
		} else if n.args[2] != nil {
			f = m.run(n.args[2])
		}
	case opFor:
		f = m.loop(n.args[0], n.args[1], n.args[2], n.args[3])
	case opReturn:
		m.result, f = m.evalOr(n.args[0], 0), flowReturn
	case opJump:
		f = flowBreak
		if n.text == "continue" {
			f = flowContinue
		} else if n.text == "halt" {
			m.Exit(0)
		}
	case opPrint:
		for _, arg := range n.args {
			m.show(arg, "")
		}
	default:
		if n.op == opAssign || n.isVoid() {
			m.eval(n)
		} else {
			m.show(n, "\n")
		}
	}
	m.level--
	return f
}

func (m *machine) show(n *node, end string) {
	if n.op == opString {
		m.print(n.text)
		return
	}
	m.last = m.eval(n)
	m.write(m.last)
	m.print(end)
}

func (m *machine) loop(start, condition, step, body *node) flow {
	for m.evalOr(start, 0); !m.evalOr(condition, 1).isZero(); m.evalOr(step, 0) {
		m.Meter.Step()
		switch m.run(body) {
		case flowBreak:
			return flowOn
		case flowReturn:
			return flowReturn
		}
	}
	return flowOn
}

func (m *machine) evalOr(n *node, fallback int) number {
	if n == nil {
		return whole(fallback)
	}
	return m.eval(n)
}

func (m *machine) eval(n *node) (x number) {
	m.descend()
	switch n.op {
	case opConstant:
		if base := cmp.Or(m.constantBase, m.ibase); base != n.base {
			n.value, n.base = m.parse(n.text, base), base
		}
		x = n.value
	case opGroup:
		x = m.eval(n.args[0])
	case opUnary:
		x = m.unary(n)
	case opBinary:
		x = m.binary(n)
	case opAssign:
		_, x = m.assign(n)
	case opPostfix:
		x, _ = m.assign(n.args[0])
	case opCall:
		x = m.call(n)
	case opRead:
		x = m.read()
	default:
		x = m.load(n, m.index(n, n.address))
	}
	m.level--
	return x
}

func (m *machine) unary(n *node) number {
	x := m.eval(n.args[0])
	m.at = n.address
	switch n.text {
	case "-":
		return number{m.calc.New(x.digits, x.digits).Neg(x.digits), x.scale}
	case "!":
		return truth(x.isZero())
	case "scale":
		return whole(x.scale)
	case "length":
		return whole(max(len(m.calc.Text(x.digits)), x.scale))
	}
	return m.sqrt(x, m.scale)
}

func (m *machine) binary(n *node) number {
	x := m.eval(n.args[0])
	m.Meter.Alloc(x.cost()) // The other side may recurse.
	defer m.Meter.Free(x.cost())
	switch n.text {
	case "&&":
		return truth(!x.isZero() && !m.eval(n.args[1]).isZero())
	case "||":
		return truth(!x.isZero() || !m.eval(n.args[1]).isZero())
	}
	y := m.eval(n.args[1])
	m.at = n.address
	return m.apply(n.text, x, y)
}

func (m *machine) apply(operator string, x, y number) number {
	switch operator {
	case "+":
		return m.add(x, y)
	case "-":
		return m.subtract(x, y)
	case "*":
		return m.multiply(x, y, m.scale)
	case "^":
		return m.raise(x, y)
	case "/":
		if y.isZero() {
			m.fail("Divide by zero")
		}
		return m.divide(x, y, m.scale)
	case "%":
		if y.isZero() {
			m.fail("Modulo by zero")
		}
		return m.modulo(x, y)
	case "!=":
		return truth(m.compare(x, y) != 0)
	}
	return truth(strings.IndexByte(operator, "<=>"[1+m.compare(x, y)]) >= 0)
}

// index evaluates the subscript of an element.
func (m *machine) index(n *node, address int) int {
	if n.op != opElement {
		return 0
	}
	i, ok := m.integer(m.eval(n.args[0]))
	m.at = address
	if !ok || i < 0 || i > maxIndex {
		m.fail("Array " + n.sym.name + " subscript out of bounds.")
	}
	return i
}

func (m *machine) load(n *node, index int) number {
	switch {
	case n.op == opVariable:
		return n.sym.value
	case n.op == opElement:
		return cmp.Or(n.sym.array[index], number{digits: new(big.Int)})
	case n.text == "scale":
		return whole(m.scale)
	case n.text == "ibase":
		return whole(m.ibase)
	case n.text == "obase":
		return whole(m.obase)
	}
	return m.last
}

func (m *machine) assign(n *node) (old, x number) {
	target := n.args[0]
	index := m.index(target, n.address)
	if n.text == "" {
		x = m.eval(n.args[1])
	} else {
		old = m.load(target, index)
		x = m.eval(n.args[1])
		m.at = n.address - accessSize
		x = m.apply(n.text, old, x)
	}
	m.at = n.address
	switch {
	case target.op == opVariable:
		m.replace(target.sym.value, x)
		target.sym.value = x
	case target.op == opElement:
		m.replace(target.sym.elements()[index], x)
		target.sym.elements()[index] = x
	case target.text == "scale":
		m.scale = m.bounded(x, "scale", 0, maxRegister)
	case target.text == "ibase":
		m.ibase = m.bounded(x, "ibase", 2, 36)
	case target.text == "obase":
		m.obase = m.bounded(x, "obase", 2, maxRegister)
	default:
		m.last = x
	}
	return old, x
}

func (s *symbol) elements() map[int]number {
	if s.array == nil {
		s.array = map[int]number{}
	}
	return s.array
}

func (m *machine) bounded(x number, name string, least, most int) int {
	switch n, ok := m.integer(x); {
	case ok && n >= least && n <= most:
		return n
	case x.digits.Sign() > 0 && (!ok || n > most):
		m.warn(name + " too large, set to " + strconv.Itoa(most))
		return most
	case name == "scale":
		m.warn("negative scale, set to 0")
	default:
		m.warn(name + " too small, set to 2")
	}
	return least
}

func (m *machine) read() number {
	for line := m.stdin.Line('\n'); line != nil; line = m.stdin.Line('\n') {
		m.Meter.Room(2 * len(line))
		text, negative := strings.CutPrefix(strings.ToUpper(strings.TrimSpace(string(line))), "-")
		l := lexer{machine: m, from: m.stdin, rest: strings.TrimPrefix(text, "+")}
		if text == "" {
			continue
		}
		x := m.parse(l.number(), m.ibase)
		if negative {
			return m.subtract(whole(0), x)
		}
		return x
	}
	m.fail("read() found no more input")
	return number{}
}

func (m *machine) call(n *node) number {
	m.Meter.Step()
	f := n.sym.function
	args := m.arguments(n, f)
	if f.native != nil {
		return f.native(m, args)
	}
	caller, base := m.running, m.constantBase
	m.running, m.constantBase = f.name, m.ibase
	m.kept.Alloc(f.costOf(args))
	f.swap(args)
	defer func() {
		f.swap(args)
		m.kept.Free(f.costOf(args))
	}()
	if m.run(f.body) != flowReturn {
		m.result = whole(0)
	}
	m.running, m.constantBase = caller, base
	return m.result
}

// arguments returns a binding for each of f's locals.
func (m *machine) arguments(n *node, f *function) []binding {
	defer m.Meter.FreeTo(m.Meter.Held())
	args := make([]binding, len(n.args))
	for i, arg := range n.args {
		if arg.op == opArray {
			args[i].array = arg.sym.elements()
		} else {
			args[i].value = m.eval(arg)
			m.Meter.Alloc(args[i].value.cost())
		}
	}
	m.at = n.address
	if f == nil {
		m.fail("Function " + n.sym.name + " not defined.")
	}
	m.at += min(len(args), f.params) + 1
	if len(args) != f.params {
		m.fail("Parameter number mismatch")
	}
	for i, l := range f.locals {
		switch {
		case i >= f.params:
			args = append(args, binding{value: whole(0)})
		case l.isArray != (args[i].array != nil):
			m.fail("Parameter type mismatch parameter " + l.sym.name + ".")
		case l.isArray && !l.shared:
			m.Meter.Room(elementCost * len(args[i].array))
			args[i].array = maps.Clone(args[i].array)
		}
	}
	return args
}

func (f *function) swap(bindings []binding) {
	for i, l := range f.locals {
		if b := &bindings[i]; l.isArray {
			l.sym.array, b.array = b.array, l.sym.array
		} else {
			l.sym.value, b.value = b.value, l.sym.value
		}
	}
}
