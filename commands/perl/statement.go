package perl

import (
	"strings"
)

// parser compiles as it reads. With no subroutines there is no recursion at run
// time, so each variable is one cell that the code refers to directly.
type parser struct {
	*machine
	src       string
	pos       int
	firstLine int
	counted   int // the offset up to which newlines have been added to firstLine
	depth     int
	scopes    []map[string]*variable
	locals    *[]*variable // those that the block being read restores
	program   *program
}

const (
	maxDepth = 1000
	termCost = 1024
)

func compile(m *machine, source string) program {
	p := &parser{machine: m, src: source, firstLine: 1, program: &program{}, locals: new([]*variable), scopes: []map[string]*variable{{}}}
	for _, module := range m.uses {
		p.within(module).use(true)
	}
	if m.split {
		p.program.main = p.within("@F = split " + m.splitAt).statements()
	}
	p.program.main = append(p.program.main, p.statements()...)
	if m.loop && p.eat("}") && p.eat("{") { // the idiom that ends the loop of -n early
		p.program.end = append(p.statements(), p.program.end...)
	}
	if !p.done() {
		p.fail()
	}
	return *p.program
}

// within returns a parser for code that is part of a string.
func (p *parser) within(src string) *parser {
	line, inner := p.lineHere(), *p
	inner.src, inner.pos, inner.counted, inner.firstLine = src, 0, 0, line
	inner.enter()
	return &inner
}

func (p *parser) lineHere() int {
	if p.pos > p.counted {
		p.firstLine, p.counted = p.firstLine+strings.Count(p.src[p.counted:p.pos], "\n"), p.pos
	}
	return p.firstLine
}

func (p *parser) enter() {
	p.depth++
	p.Meter.Nest(p.depth, maxDepth)
	p.charge(termCost)
}

func (p *parser) leaveTo(depth int) { p.depth = depth }

func (p *parser) reject(message string) {
	p.Eprintf("%s at %s line %d.\n", message, p.script, p.lineHere())
	p.Exit(fatal)
}

func (p *parser) unsupported(what string) {
	p.reject("perl: " + what + " is not supported (this perl runs only one-liners; see perl --help, or use python3)")
}

func (p *parser) fail() {
	near, _, _ := strings.Cut(p.rest(), "\n")
	p.reject(`syntax error, or syntax that this perl lacks (see perl --help), near "` + near[:min(len(near), 40)] + `"`)
}

// rest skips blanks and comments, and returns what follows.
func (p *parser) rest() string {
	for {
		rest := strings.TrimLeft(p.src[p.pos:], " \t\r\n")
		p.pos = len(p.src) - len(rest)
		if !strings.HasPrefix(rest, "#") {
			return rest
		}
		comment, _, _ := strings.Cut(rest, "\n")
		p.pos += len(comment)
	}
}

func (p *parser) done() bool { return p.rest() == "" }

func (p *parser) sees(token string) bool {
	if wordLen(token) > 0 {
		return p.word() == token
	}
	return strings.HasPrefix(p.rest(), token)
}

func (p *parser) eat(token string) bool {
	if !p.sees(token) {
		return false
	}
	p.pos += len(token)
	return true
}

func (p *parser) expect(token string) {
	if !p.eat(token) {
		p.fail()
	}
}

func (p *parser) word() string { return p.rest()[:wordLen(p.rest())] }

func wordLen(s string) (n int) {
	for n < len(s) && isWord(s[n]) && (n > 0 || s[0] > '9') {
		n++
	}
	return n
}

func isWord(c byte) bool { return c == '_' || c|0x20 >= 'a' && c|0x20 <= 'z' || isDigit(c) }

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func (p *parser) lookup(sigil byte, name string) *variable {
	for i := len(p.scopes) - 1; i >= 0; i-- {
		if v := p.scopes[i][string(sigil)+name]; v != nil {
			return v
		}
	}
	p.checkDeclared(sigil, name)
	return p.global(name)
}

// scope opens a scope for my, and returns what closes it.
func (p *parser) scope() func() {
	depth := p.depth
	p.enter()
	p.scopes = append(p.scopes, map[string]*variable{})
	return func() { p.scopes, p.depth = p.scopes[:len(p.scopes)-1], depth }
}

func (p *parser) statements() (code []func()) {
	for _, e := range p.sequence() {
		code = append(code, func() { e.scalar() })
	}
	return code
}

// sequence reads statements up to a closing brace or the end.
func (p *parser) sequence() (list []expr) {
	for !p.done() && !p.sees("}") {
		if !p.eat(";") {
			line, e := p.lineHere(), p.statement()
			list = append(list, expr{
				scalar: func() value { p.line = line; return e.scalar() },
				list:   func() []*value { p.line = line; return e.values() },
			})
		}
	}
	return list
}

// block reads {...}, whose value is that of its last statement.
func (p *parser) block() expr {
	p.expect("{")
	e := p.body()
	p.expect("}")
	return e
}

func (p *parser) body() expr {
	defer p.scope()()
	outer, locals := p.locals, new([]*variable)
	p.locals = locals
	list := append([]expr{{scalar: func() value { return value{} }, list: func() []*value { return nil }}}, p.sequence()...)
	p.locals = outer
	return expr{
		scalar: func() value { return runBlock(list, *locals, func(e expr) value { return e.scalar() }) },
		list:   func() []*value { return runBlock(list, *locals, expr.values) },
	}
}

func runBlock[T any](list []expr, locals []*variable, last func(expr) T) T {
	for _, v := range locals {
		defer func(saved *value) { v.scalar = saved }(v.scalar)
	}
	for _, e := range list[:len(list)-1] {
		e.scalar()
	}
	return last(list[len(list)-1])
}

func action(f func()) expr { return expr{scalar: func() value { f(); return value{} }} }

func (p *parser) statement() expr {
	switch word := p.word(); {
	case p.eat("BEGIN"), p.eat("END"):
		body := p.block()
		if run := func() { body.scalar() }; word == "BEGIN" {
			p.program.begin = append(p.program.begin, run)
		} else {
			p.program.end = append([]func(){run}, p.program.end...)
		}
		return literal(value{})
	case p.eat("use"), p.eat("no"):
		p.use(word == "use")
		return literal(value{})
	case p.eat("if"), p.eat("unless"):
		return p.conditional(word == "if")
	case p.eat("while"), p.eat("until"):
		defer p.scope()()
		condition := p.loopCondition(p.parenthesized)
		return p.whileLoop(condition, word == "while", p.block())
	case p.eat("for"), p.eat("foreach"):
		defer p.scope()()
		item := p.topic
		if p.eat("my") {
			item = p.declare(p.scopes[len(p.scopes)-1], "$")
		} else if p.eat("$") {
			item = p.lookup('$', p.name())
		}
		return p.forLoop(item, p.parenthesized(), p.block())
	case p.sees("{"):
		body := p.block()
		return action(func() { p.iterate(func() { body.scalar() }) })
	}
	e := p.modified(p.expression())
	if !p.done() && !p.sees("}") {
		p.expect(";")
	}
	return e
}

func (p *parser) modified(e expr) expr {
	switch word := p.word(); {
	case p.eat("if"), p.eat("unless"):
		condition := p.expression()
		return expr{scalar: func() value {
			if v := condition.scalar(); v.truth() != (word == "if") {
				return v
			}
			return e.scalar()
		}}
	case p.eat("while"), p.eat("until"):
		return p.whileLoop(p.loopCondition(p.expression), word == "while", e)
	case p.eat("for"), p.eat("foreach"):
		return p.forLoop(p.topic, p.expression(), e)
	}
	return e
}

func (p *parser) conditional(want bool) expr {
	defer p.scope()()
	condition, then, otherwise := p.parenthesized(), p.block(), literal(str(""))
	if p.eat("elsif") {
		otherwise = p.conditional(true)
	} else if p.eat("else") {
		otherwise = p.block()
	}
	if !want {
		then, otherwise = otherwise, then
	}
	return choice(condition, then, otherwise)
}

func choice(condition, then, otherwise expr) expr {
	pick := func() *expr {
		if condition.scalar().truth() {
			return &then
		}
		return &otherwise
	}
	return expr{scalar: func() value { return pick().scalar() }, list: func() []*value { return pick().values() }}
}

// loopCondition makes a read go on to the end of the input, even past a last line of "0".
func (p *parser) loopCondition(read func() expr) expr {
	e := read()
	for e.parens && len(e.parts) == 1 {
		e = e.parts[0]
	}
	if !e.reads {
		return e
	}
	if e.place == nil { // it is not assigned to anything
		e = p.assign(p.topicExpr(), e)
	}
	return expr{scalar: func() value { return boolean(e.scalar().kind != undefined) }}
}

func (p *parser) whileLoop(condition expr, want bool, body expr) expr {
	return action(func() {
		mark := p.Meter.Held()
		for condition.scalar().truth() == want && p.iterate(func() { body.scalar() }) {
			p.Meter.LetGo(mark)
		}
	})
}

func (p *parser) forLoop(item *variable, list, body expr) expr {
	return action(func() {
		values := list.values()
		mark := p.Meter.Held()
		each(item, values, func() bool {
			p.Meter.LetGo(mark)
			return p.iterate(func() { body.scalar() })
		})
	})
}

// each makes a variable stand for each value in turn, until f returns false.
func each(item *variable, values []*value, f func() bool) {
	defer func(saved *value) { item.scalar = saved }(item.scalar)
	for _, v := range values {
		item.scalar = v
		if !f() {
			return
		}
	}
}
