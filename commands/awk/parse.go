package awk

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
)

// maxNesting caps the depth of the syntax tree, and so of the Go stack.
const maxNesting = 5000

// parser builds the trees of a program, and gives each variable its slot.
type parser struct {
	lexer
	meter *budget.Meter
	prog  *program
	// include finds the source that an @include names. It is empty if it was read before.
	include func(name string) (source, error)

	rules     [inFunction][]*node
	functions []*function
	errors    []diagnostic

	section  section
	params   map[string]int
	naming   bool // reading the name and parameters of a function
	loops    int
	switches int
	printing bool // > and | end the expression
	depth    int
}

// syntaxError is the panic value that ends parsing. The fault is among the parser's errors.
type syntaxError struct{}

func (p *parser) here() position { return position{p.index, p.tok.line} }

func (p *parser) errorf(at position, format string, args ...any) {
	p.errors = append(p.errors, diagnostic{at: at, text: "error: " + fmt.Sprintf(format, args...)})
}

func (p *parser) warnOnce(at position, text string) {
	text = "warning: " + text
	if !slices.ContainsFunc(p.prog.warnings, func(d diagnostic) bool { return d.text == text }) {
		p.prog.warnings = append(p.prog.warnings, diagnostic{at, text})
	}
}

func (p *parser) stop(at position, lines ...string) {
	for _, line := range lines {
		p.errors = append(p.errors, diagnostic{at: at, text: line})
	}
	panic(syntaxError{})
}

// failAt shows the line that holds offset, with the message under that place.
func (p *parser) failAt(offset int, line int32, message string) {
	start := strings.LastIndexByte(p.text[:offset], '\n') + 1
	shown, _, _ := strings.Cut(p.text[start:], "\n")
	indent := []byte(p.text[start:offset])
	for i, c := range indent {
		if c != '\t' {
			indent[i] = ' '
		}
	}
	p.stop(position{p.index, line}, shown, string(indent)+"^ "+message)
}

func (p *parser) fail(message string) { p.failAt(p.tok.start, p.tok.line, message) }

func (p *parser) unexpected() {
	const message = "unexpected newline or end of string"
	switch {
	case p.tok.kind == tokenNewline:
		p.failAt(p.tok.start, p.tok.line+1, message)
	case p.tok.kind != tokenEnd:
		p.fail("syntax error")
	}
	end := len(strings.TrimSuffix(p.text, "\n"))
	line := int32(strings.Count(p.text[:end], "\n")) + 1
	if p.name != "" {
		p.stop(position{p.index, line}, "(END OF FILE)", "^ source files / command-line arguments must contain complete functions or rules")
	}
	p.failAt(end, line, message)
}

func (p *parser) is(symbol string) bool { return p.tok.kind == tokenSymbol && p.tok.text == symbol }

func (p *parser) isAny(symbols ...string) bool {
	return p.tok.kind == tokenSymbol && slices.Contains(symbols, p.tok.text)
}

func (p *parser) accept(symbol string) bool {
	if !p.is(symbol) {
		return false
	}
	p.advance()
	return true
}

func (p *parser) expect(symbol string) {
	if !p.accept(symbol) {
		p.unexpected()
	}
}

// take returns the text of the current token, and moves on.
func (p *parser) take() string {
	text := p.tok.text
	p.advance()
	return text
}

func (p *parser) skipNewlines() {
	for p.tok.kind == tokenNewline {
		p.advance()
	}
}

func (p *parser) node(op op, args ...*node) *node { return &node{op: op, at: p.here(), args: args} }

func (p *parser) enter() {
	p.depth++
	p.meter.Nest(p.depth, maxNesting)
}

func (p *parser) leave() { p.depth-- }

// parseSource adds the rules and functions of one source to the program.
func (p *parser) parseSource(src source) {
	outer := p.lexer
	p.lexer = lexer{source: src, index: int32(len(p.prog.sources)), line: 1}
	p.prog.sources = append(p.prog.sources, src.name)
	p.prog.readFiles = p.prog.readFiles || src.name != ""
	p.prog.size += len(src.text)
	if before, _, found := strings.Cut(src.text, "\x00"); found {
		line := int32(strings.Count(before, "\n")) + 1
		p.stop(position{p.index, line}, `fatal: error: invalid character '\000' in source code`)
	}
	p.advance()
	for p.skipNewlines(); p.tok.kind != tokenEnd; p.skipNewlines() {
		p.item()
		p.skipNewlines()
		p.accept(";")
	}
	p.lexer = outer
}

func (p *parser) item() {
	for s := range inFunction {
		if at := p.here(); s != inMain && p.accept(s.String()) {
			if p.tok.kind == tokenNewline || p.is(";") {
				at.line = p.line
				p.stop(at, s.String()+" blocks must have an action part")
			}
			p.section = s
			p.rules[s] = append(p.rules[s], p.block())
			p.prog.reads = p.prog.reads || s != inBegin
			return
		}
	}
	switch {
	case p.isAny("function", "func"):
		p.function()
	case !p.directive():
		p.section, p.prog.reads = inMain, true
		p.rules[inMain] = append(p.rules[inMain], p.rule())
	}
}

func (p *parser) rule() *node {
	if p.is("{") {
		return p.block()
	}
	if p.is(";") {
		p.stop(p.here(), "each rule must have a pattern or an action part")
	}
	rule := p.node(opIf)
	pattern := p.expression()
	if p.accept(",") {
		p.skipNewlines()
		pattern = p.node(opRange, pattern, p.expression())
		pattern.slot = p.prog.ranges
		p.prog.ranges++
	}
	action := p.node(opPrint, nil)
	if p.is("{") {
		action = p.block()
	} else if p.tok.kind != tokenNewline && !p.is(";") {
		p.unexpected()
	}
	rule.args = []*node{pattern, action, nil}
	return rule
}

// directive parses an @include, @load or @namespace, if one is next.
func (p *parser) directive() bool {
	if !p.is("@") || p.prog.traditional {
		return false
	}
	rest := p.text[p.offset:]
	word := rest[:nameLength(rest)]
	if word != "include" && word != "load" && word != "namespace" {
		return false
	}
	p.advance()
	p.advance()
	if p.tok.kind != tokenString {
		p.unexpected()
	}
	switch at, name := p.here(), p.tok.text; word {
	case "include":
		if err := p.parseIncluded(name); err != nil {
			p.stop(at, "error: "+err.Error())
		}
	case "load":
		if err := p.prog.load(name); err != nil {
			p.stop(at, "error: "+err.Error())
		}
	default:
		if name == "" || nameLength(name) != len(name) || strings.Contains(name, ":") {
			p.errorf(at, "namespace name `%s' must meet identifier naming rules", name)
		} else if p.prog.isKeyword(name) || p.prog.builtin(name) != nil {
			p.errorf(at, "using reserved identifier `%s' as a namespace is not allowed", name)
		}
		p.namespace = name
	}
	p.advance()
	return true
}

func (p *parser) parseIncluded(name string) error {
	p.prog.readFiles = true
	if library := strings.TrimSuffix(name, ".awk"); library == "inplace" {
		p.global("inplace::enable")
		return p.prog.load(library)
	}
	src, err := p.include(name)
	if err == nil && src.text != "" {
		p.enter()
		p.parseSource(src)
		p.leave()
	}
	return err
}

func (p *parser) function() {
	p.naming = true
	p.advance()
	at := p.here()
	if p.tok.kind == tokenBuiltin {
		p.fail("`" + p.tok.text + "' is a built-in function, it cannot be redefined")
	} else if p.tok.kind != tokenName && p.tok.kind != tokenCall {
		p.unexpected()
	}
	f := &function{name: qualify(p.namespace, p.take())}
	if _, clash := p.prog.slots[f.name]; clash || p.prog.functions[f.name] != nil || specialSlot(f.name) >= 0 {
		p.errorf(at, "function name `%s' previously defined", f.name)
	}
	if p.prog.functions == nil {
		p.prog.functions = map[string]*function{}
	}
	p.prog.functions[f.name], p.functions = f, append(p.functions, f)
	p.section, p.params = inFunction, map[string]int{}
	for p.expect("("); !p.is(")"); {
		if len(f.params) > 0 {
			p.expect(",")
			p.skipNewlines()
		}
		p.parameter(f)
	}
	p.naming = false
	p.advance()
	p.skipNewlines()
	f.tree = p.block()
	p.params = nil
}

func (p *parser) parameter(f *function) {
	if p.tok.kind != tokenName {
		p.unexpected()
	}
	at, name := p.here(), p.take()
	switch earlier, repeated := p.params[name]; {
	case name == f.name:
		p.errorf(at, "function `%s': cannot use function name as parameter name", f.name)
	case repeated:
		p.errorf(at, "function `%s': parameter #%d, `%s', duplicates parameter #%d", f.name, len(f.params)+1, name, earlier+1)
	case specialSlot(name) >= 0:
		p.errorf(at, "function `%s': cannot use special variable `%s' as a function parameter", f.name, name)
	}
	p.params[name], f.params = len(f.params), append(f.params, name)
}

// shadowsExtension reports whether the name of one of gawk's own functions is an
// ordinary name here: as a parameter, or as a variable or function of a namespace.
func (p *parser) shadowsExtension(word string) bool {
	_, isParameter := p.params[word]
	if isParameter || p.naming && p.params != nil {
		return true
	}
	name := qualify(p.namespace, word)
	called := strings.HasPrefix(strings.TrimLeft(p.text[p.offset:], " \t"), "(")
	return name != word && (p.naming || !called || p.prog.functions[name] != nil)
}

// qualify returns the full name of a global, which in the default namespace is bare.
func qualify(namespace, name string) string {
	if namespace == "" || namespace == "awk" || strings.Contains(name, "::") || strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "" {
		return strings.TrimPrefix(name, "awk::")
	}
	return namespace + "::" + name
}

// variable parses a name.
func (p *parser) variable() *node {
	n := p.node(opVariable)
	n.text = p.tok.text
	n.slot, n.local = p.params[n.text]
	if !n.local {
		n.text = qualify(p.namespace, n.text)
		n.slot = p.global(n.text)
		if p.prog.functions[n.text] != nil {
			p.errorf(n.at, "function `%s' called with space between name and `(',\nor used as a variable or an array", n.text)
		}
	}
	p.advance()
	return n
}

func (p *parser) global(name string) int {
	slot := p.prog.slot(name)
	switch {
	case slot < 0:
		slot = specialCount + len(p.prog.globals)
		p.prog.slots[name], p.prog.globals = slot, append(p.prog.globals, name)
	case slot < specialCount:
		p.prog.mentions[slot] = true
	}
	return slot
}

// slot returns the slot of a global, or -1 if the program has none of that name.
func (prog *program) slot(name string) int {
	if slot, ok := prog.slots[name]; ok {
		return slot
	}
	slot := specialSlot(name)
	if slot >= 0 && prog.traditional && specials[slot].extension {
		return -1
	}
	return slot
}
