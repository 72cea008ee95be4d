// Package arith parses and evaluates bash's integer arithmetic. It works on text,
// since bash expands an expression before it parses it.
package arith

import (
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/chars"
)

// Hole stands, in the text given to Parse, for a number that Eval is given later.
// It lets $(( $a + 1 )) be parsed once. No shell value holds this byte.
const Hole = 0

type op uint8

const (
	opNumber op = iota
	opVariable
	opHole
	opNegate
	opNot
	opComplement
	opPre  // ++x and --x; the step is in value
	opPost // x++ and x--
	opAssign
	opChoose
	opComma
	opOr
	opAnd
	opBitOr
	opXor
	opBitAnd
	opEqual
	opUnequal
	opLess
	opLessEqual
	opGreater
	opGreaterEqual
	opLeft
	opRight
	opAdd
	opSubtract
	opMultiply
	opDivide
	opRemainder
	opPower
)

// binaries lists longer spellings first.
var binaries = []struct {
	text  string
	op    op
	level int
}{
	{"||", opOr, 1}, {"&&", opAnd, 2}, {"==", opEqual, 6}, {"!=", opUnequal, 6}, {"<<", opLeft, 8}, {">>", opRight, 8},
	{"<=", opLessEqual, 7}, {">=", opGreaterEqual, 7}, {"**", opPower, 11}, {"|", opBitOr, 3}, {"^", opXor, 4},
	{"&", opBitAnd, 5}, {"<", opLess, 7}, {">", opGreater, 7}, {"+", opAdd, 9}, {"-", opSubtract, 9},
	{"*", opMultiply, 10}, {"/", opDivide, 10}, {"%", opRemainder, 10},
}

type node struct {
	op, with op    // with is the operator of an assignment such as +=, or opAssign
	indexed  bool  // a variable with a subscript
	keyHole  bool  // its subscript is the hole numbered by value
	height   int32 // of the tree below, which bounds the evaluator's recursion
	at       int32 // where the right operand starts, for messages
	value    int64
	name     string
	key      string
	x, y, z  *node
}

// Expr is a parsed expression. It is immutable.
type Expr struct {
	text string
	root *node
	// keyHoles marks the holes that are whole subscripts, and may hold any text.
	keyHoles uint64
}

// Error is a fault in an expression, worded as bash words it.
type Error struct{ Text, Problem, Token string }

func (e *Error) Error() string {
	return strings.TrimLeft(e.Text, " \t\n") + ": " + e.Problem + ` (error token is "` + e.Token + `")`
}

// maxHeight caps the tree, a long flat sum included.
const maxHeight = 20000

type parser struct {
	m          *budget.Meter
	expr       *Expr
	text       string
	pos, token int // token is where the latest token starts
	depth      int
	holes      int
}

// Parse parses text. An empty expression is 0.
func Parse(m *budget.Meter, text string) (expr *Expr, err *Error) {
	defer func(mark int64) {
		m.FreeTo(mark)
		switch r := recover().(type) {
		case nil:
		case *Error:
			expr, err = nil, r
		default:
			panic(r)
		}
	}(m.Held())
	p := parser{m: m, text: text, expr: &Expr{text: text}}
	if p.peek() == end {
		p.expr.root = &node{}
		return p.expr, nil
	}
	p.expr.root = p.comma()
	if p.peek() != end {
		p.failAtOperator("syntax error in expression")
	}
	return p.expr, nil
}

func (p *parser) fail(problem string) { panic(&Error{p.text, problem, p.text[p.token:]}) }

// failAtOperator is fail where an operator could stand, and what stands there may be none.
func (p *parser) failAtOperator(problem string) {
	if c := p.peek(); c != end && !startsOperand(c) && !strings.ContainsRune("()!~=:?,", rune(c)) {
		problem = "syntax error: invalid arithmetic operator"
	}
	p.fail(problem)
}

const end = -1

// peek skips blanks and returns the next byte, or end.
func (p *parser) peek() int {
	for ; p.pos < len(p.text); p.pos++ {
		if c := p.text[p.pos]; c != ' ' && c != '\t' && c != '\n' {
			p.token = p.pos
			return int(c)
		}
	}
	return end
}

func (p *parser) accept(c int) bool {
	if p.peek() != c {
		return false
	}
	p.pos++
	return true
}

func (p *parser) build(n node) *node {
	for _, child := range [...]*node{n.x, n.y, n.z} {
		if child != nil {
			n.height = max(n.height, child.height+1)
		}
	}
	p.m.Nest(int(n.height), maxHeight)
	p.m.Alloc(96)
	p.m.Check()
	return &n
}

func (p *parser) nested(parse func() *node) *node {
	p.depth++
	p.m.Nest(p.depth, 2000)
	n := parse()
	p.depth--
	return n
}

func (p *parser) comma() *node {
	n := p.assignment()
	for p.accept(',') {
		n = p.build(node{op: opComma, x: n, y: p.assignment()})
	}
	return n
}

// assigner returns the assignment operator that comes next, if one does.
func (p *parser) assigner() (with op, size int) {
	p.peek()
	rest := p.text[p.pos:]
	if strings.HasPrefix(rest, "=") && !strings.HasPrefix(rest, "==") {
		return opAssign, 1
	}
	for _, b := range binaries {
		if after, ok := strings.CutPrefix(rest, b.text); ok {
			if strings.HasPrefix(after, "=") && (b.level >= 3 && b.level <= 5 || b.level >= 8 && b.level <= 10) {
				return b.op, len(b.text) + 1
			}
			break
		}
	}
	return 0, 0
}

func (p *parser) assignment() *node {
	bare := p.peek() != '('
	target := p.choice()
	with, size := p.assigner()
	if size == 0 {
		return target
	}
	if target.op != opVariable || !bare {
		p.fail("attempted assignment to non-variable")
	}
	p.pos += size
	p.peek()
	return p.build(node{op: opAssign, with: with, at: int32(p.token), x: target, y: p.nested(p.assignment)})
}

func (p *parser) choice() *node {
	n := p.binary(1)
	if !p.accept('?') {
		return n
	}
	if c := p.peek(); c == end || c == ':' {
		p.fail("expression expected")
	}
	yes := p.nested(p.comma)
	if !p.accept(':') {
		p.failAtOperator("`:' expected for conditional expression")
	}
	if p.peek() == end {
		p.fail("expression expected")
	}
	return p.build(node{op: opChoose, x: n, y: yes, z: p.nested(p.choice)})
}

func (p *parser) binary(lowest int) *node {
	n := p.unary()
	for {
		if _, size := p.assigner(); size > 0 {
			return n
		}
		i := 0
		for i < len(binaries) && !strings.HasPrefix(p.text[p.pos:], binaries[i].text) {
			i++
		}
		if i == len(binaries) || binaries[i].level < lowest {
			return n
		}
		b := binaries[i]
		p.pos += len(b.text)
		p.peek()
		at, next := int32(p.token), b.level+1
		if b.op == opPower {
			next = b.level
		}
		n = p.build(node{op: b.op, at: at, x: n, y: p.nested(func() *node { return p.binary(next) })})
	}
}

// step reads ++ or -- as +1 or -1, without moving.
func (p *parser) step() int64 {
	p.peek()
	switch rest := p.text[p.pos:]; {
	case strings.HasPrefix(rest, "++"):
		return 1
	case strings.HasPrefix(rest, "--"):
		return -1
	}
	return 0
}

func (p *parser) unary() *node {
	if by := p.step(); by != 0 {
		if rest := strings.TrimLeft(p.text[p.pos+2:], " \t\n"); rest != "" && chars.IsNameStart(rest[0]) {
			p.pos += 2
			p.peek()
			return p.build(node{op: opPre, value: by, x: p.variable()})
		}
	}
	switch {
	case p.accept('-'):
		return p.build(node{op: opNegate, x: p.nested(p.unary)})
	case p.accept('+'):
		return p.build(node{op: opAdd, x: &node{}, y: p.nested(p.unary)})
	case p.accept('!'):
		return p.build(node{op: opNot, x: p.nested(p.unary)})
	case p.accept('~'):
		return p.build(node{op: opComplement, x: p.nested(p.unary)})
	}
	return p.operand()
}

func (p *parser) operand() *node {
	c := p.peek()
	switch {
	case p.accept('('):
		n := p.nested(p.comma)
		if !p.accept(')') {
			p.failAtOperator("missing `)'")
		}
		return n
	case p.accept(Hole):
		p.holes++
		return p.build(node{op: opHole, value: int64(p.holes - 1)})
	case !startsOperand(c):
		p.fail("syntax error: operand expected")
	case !chars.IsNameStart(byte(c)):
		return p.number()
	}
	n := p.variable()
	if by := p.step(); by != 0 {
		p.pos += 2
		return p.build(node{op: opPost, value: by, x: n})
	}
	return n
}

func (p *parser) variable() *node {
	start := p.pos
	for p.pos < len(p.text) && isNamePart(p.text[p.pos]) {
		p.pos++
	}
	n := node{op: opVariable, name: p.text[start:p.pos]}
	if p.pos == len(p.text) || p.text[p.pos] != '[' {
		return p.build(n)
	}
	size := SubscriptLen(p.text[p.pos:])
	if size == 0 {
		p.fail("bad array subscript")
	}
	n.indexed, n.key = true, p.text[p.pos+1:p.pos+size-1]
	p.pos += size
	if strings.IndexByte(n.key, Hole) >= 0 {
		if len(n.key) > 1 || p.holes >= 64 {
			p.fail("bad array subscript")
		}
		n.keyHole, n.value = true, int64(p.holes)
		p.expr.keyHoles |= 1 << p.holes
		p.holes++
	}
	return p.build(n)
}

// SubscriptLen returns the length of the [subscript] that s starts with, or 0. Brackets
// in quotes or in a substitution do not count, and a quote must be closed.
func SubscriptLen(s string) int {
	var closers []byte
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case i == 0 && c != '[':
			return 0
		case c == '\\':
			i++
		case c == '\'' || c == '"' || c == '`':
			size := quotedLen(s[i:])
			if size == 0 {
				return 0
			}
			i += size - 1
		case c == '[' && (i == 0 || closers[len(closers)-1] == ']'):
			closers = append(closers, ']')
		case c == '(' && (s[i-1] == '$' || closers[len(closers)-1] == ')'):
			closers = append(closers, ')')
		case c == '{' && s[i-1] == '$':
			closers = append(closers, '}')
		case c == closers[len(closers)-1]:
			closers = closers[:len(closers)-1]
			if len(closers) == 0 {
				return i + 1
			}
		}
	}
	return 0
}

// quotedLen returns the length of the quoted text that s starts with, or 0 if it is not closed.
func quotedLen(s string) int {
	for i := 1; i < len(s); i++ {
		if s[i] == s[0] {
			return i + 1
		} else if s[i] == '\\' && s[0] != '\'' {
			i++
		}
	}
	return 0
}

func isNamePart(c byte) bool { return chars.IsNameStart(c) || '0' <= c && c <= '9' }

func startsOperand(c int) bool { return c != end && isNamePart(byte(c)) }
