package bc

import "slices"

// op is the kind of a node. The comments say what its args are.
type op uint8

const (
	opConstant op = iota
	opVariable
	opRegister // scale, ibase, obase or last
	opElement  // index
	opArray    // a whole array, as an argument
	opGroup    // value
	opUnary    // operand; text is an operator or a function of the language
	opBinary   // left, right
	opAssign   // target, value; text is the operator before the equals sign
	opPostfix  // an assignment, whose target's old value is the result
	opCall     // arguments
	opRead

	opBlock
	opString // text is printed as it is
	opPrint  // strings and values
	opIf     // condition, then, else or nil
	opFor    // start, condition and step, each or nil, then the body
	opReturn // value or nil
	opJump   // text is break, continue or halt
)

type node struct {
	op   op
	text string
	args []*node
	sym  *symbol
	// address is where GNU bc's code for the node would end. Its messages show that.
	address int
	// A constant keeps its value for the base in which it was last read.
	base  int
	value number
}

func (n *node) assignable() bool {
	return n.op == opVariable || n.op == opRegister || n.op == opElement
}

type parser struct {
	lexer
	address   int
	depth     int
	loops     int
	arguments int // the depth at which an expression is a whole argument
	defining  *function
	quiet     int // tokens to go before another syntax error is worth reporting
}

const (
	maxNesting = 5000
	nodeCost   = 160
	jumpSize   = 3
)

// syntaxError is the panic value that goes back to the list of statements.
type syntaxError struct{}

// node makes a node whose own code has the given size.
func (p *parser) node(op op, text string, size int, args ...*node) *node {
	p.Meter.Alloc(nodeCost)
	p.address += size
	return &node{op: op, text: text, args: args, address: p.address}
}

func (p *parser) is(symbols ...string) bool {
	return p.peek().kind == tokenSymbol && slices.Contains(symbols, p.tok.text)
}

func (p *parser) take() string {
	text := p.peek().text
	p.tok, p.quiet = token{}, max(p.quiet-1, 0)
	return text
}

func (p *parser) accept(symbol string) bool {
	found := p.is(symbol)
	if found {
		p.take()
	}
	return found
}

func (p *parser) expect(symbol string) {
	if !p.accept(symbol) {
		p.fail()
	}
}

func (p *parser) fail() {
	if p.quiet == 0 {
		p.errorf("syntax error")
	}
	p.quiet = 3
	panic(syntaxError{})
}

// attempt runs parse, and reports false after a syntax error.
func (p *parser) attempt(parse func()) (ok bool) {
	depth, loops := p.depth, p.loops
	defer func() {
		if r := recover(); r != nil && r != (syntaxError{}) {
			panic(r)
		}
		p.depth, p.loops = depth, loops
	}()
	parse()
	return true
}

// item parses a definition, or the statements up to the end of a line.
func (p *parser) item() *node {
	p.address = 0
	if p.is("define") && p.attempt(p.definition) {
		return nil
	}
	p.defining = nil
	return p.statements("\n")
}

func (p *parser) startsStatement() bool {
	return p.peek().kind != tokenSymbol || p.is("(", "{", "-", "!", "++", "--", "break", "continue", "for", "halt", "ibase", "if",
		"last", "length", "limits", "obase", "print", "quit", "read", "return", "scale", "sqrt", "warranty", "while")
}

// statements parses a list and its closer. After an error it goes on from the next
// token that can start a statement.
func (p *parser) statements(closer string) *node {
	list := p.node(opBlock, "", 0)
	for !p.accept(closer) {
		if p.accept(";") || p.accept("\n") {
			continue
		}
		ok := p.attempt(func() {
			s := p.statement()
			if !p.is(";", "\n", closer) {
				p.fail()
			}
			list.args = append(list.args, s)
		})
		for !ok && !p.startsStatement() {
			if closer == "\n" && p.accept(closer) {
				p.quiet = 0
				return nil
			}
			p.tok = token{}
		}
		if !ok && p.tok.kind == tokenEnd {
			p.faulty = true
			break
		}
	}
	return list
}

func (p *parser) statement() *node {
	p.depth++
	p.Meter.Nest(p.depth, maxNesting)
	defer func() { p.depth-- }()
	switch {
	case p.peek().kind == tokenString:
		text := p.take()
		return p.node(opString, text, len(text)+2)
	case p.accept("{"):
		return p.statements("}")
	case p.accept("if"):
		return p.ifElse()
	case p.accept("while"):
		condition := p.condition()
		return p.node(opFor, "", jumpSize, nil, condition, nil, p.loopBody())
	case p.accept("for"):
		return p.forLoop()
	case p.accept("print"):
		return p.print()
	case p.accept("return"):
		return p.returnValue()
	case p.is("break") && p.loops == 0:
		p.errorf("Break outside a for/while")
	case p.is("continue") && p.loops == 0:
		p.errorf("Continue outside a for")
	case p.is("warranty"):
		p.errorf("warranty is not supported")
	case p.is("quit"):
		p.Exit(0)
	case p.accept("limits"):
		p.Out.Printf("BC_BASE_MAX     = %d\nBC_DIM_MAX      = %d\nBC_SCALE_MAX    = %[1]d\nBC_STRING_MAX   = %[1]d\n"+
			"MAX Exponent    = 9223372036854775807\nNumber of vars  = 32767\n", maxRegister, maxIndex)
		return p.node(opBlock, "", 0)
	case !p.is("break", "continue", "halt"):
		n := p.expression(0)
		p.address++
		return n
	}
	return p.node(opJump, p.take(), jumpSize)
}

func (p *parser) condition() *node {
	p.expect("(")
	n := p.value(0)
	p.expect(")")
	p.address += jumpSize
	return n
}

func (p *parser) body() *node {
	p.accept("\n")
	return p.statement()
}

func (p *parser) loopBody() *node {
	p.loops++
	n := p.body()
	p.loops--
	return n
}

func (p *parser) ifElse() *node {
	n := p.node(opIf, "", 0, p.condition(), p.body(), nil)
	if p.accept("else") {
		p.address += jumpSize
		n.args[2] = p.body()
	}
	return n
}

func (p *parser) forLoop() *node {
	clause := func(closer string, size int) (n *node) {
		if !p.is(closer) {
			n = p.expression(0)
		}
		p.expect(closer)
		p.address += size
		return n
	}
	p.expect("(")
	return p.node(opFor, "", jumpSize, clause(";", 1), clause(";", 2*jumpSize), clause(")", 1+jumpSize), p.loopBody())
}

func (p *parser) print() *node {
	n := p.node(opPrint, "", 0)
	for more := true; more; more = p.accept(",") {
		if p.peek().kind == tokenString {
			text := p.take()
			n.args = append(n.args, p.node(opString, unescape(text), len(text)+2))
		} else {
			n.args = append(n.args, p.value(0))
			p.address++
		}
	}
	return n
}

// unescape expands the escapes of a print statement, and drops any others.
func unescape(text string) string {
	var out []byte
	for i := 0; i < len(text); i++ {
		if text[i] != '\\' {
			out = append(out, text[i])
		} else if i++; i < len(text) {
			if j := slices.Index([]byte(`abfnrtq\`), text[i]); j >= 0 {
				out = append(out, "\a\b\f\n\r\t\"\\"[j])
			}
		}
	}
	return string(out)
}

func (p *parser) returnValue() *node {
	var value *node
	if !p.is(";", "\n", "}", "else") {
		value = p.value(0)
	}
	switch {
	case p.defining == nil:
		p.errorf("Return outside of a function.")
	case p.defining.void && value != nil:
		p.errorf("Return expression in a void function.")
	}
	return p.node(opReturn, "", 1, value)
}

func (p *parser) name() *symbol {
	if p.peek().kind != tokenName {
		p.fail()
	}
	return p.symbolNamed(p.take())
}

func (p *parser) definition() {
	p.take()
	f := &function{void: p.accept("void")}
	sym := p.name()
	f.name, sym.function, p.defining = sym.name, f, f
	p.definitions++
	defer func() {
		p.defining = nil
		if p.faulty {
			sym.function = nil
		}
	}()
	p.expect("(")
	if !p.is(")") {
		p.locals(f)
	}
	f.params = len(f.locals)
	p.expect(")")
	p.accept("\n")
	p.expect("{")
	for p.accept("\n") {
	}
	if p.accept("auto") {
		p.locals(f)
		if !p.is(";", "\n") {
			p.fail()
		}
	}
	f.body = p.statements("}")
}

func (p *parser) locals(f *function) {
	for more := true; more; more = p.accept(",") {
		l := local{shared: p.accept("*") || p.accept("&"), sym: p.name()}
		l.isArray = l.shared || p.is("[")
		if l.isArray {
			p.expect("[")
			p.expect("]")
		}
		if slices.ContainsFunc(f.locals, func(other local) bool { return other.sym == l.sym && other.isArray == l.isArray }) {
			p.errorf("duplicate parameter names")
		}
		f.locals = append(f.locals, l)
	}
}
