package parse

import (
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/shell/ast"
)

// condParser reads the inside of [[ ]].
type condParser struct {
	*Parser
	text string    // the current token
	word *ast.Word // nil if that is an operator
}

// IsUnaryTest reports whether op is one of test's unary operators.
func IsUnaryTest(op string) bool {
	return len(op) == 2 && op[0] == '-' && strings.IndexByte("abcdefghknoprstuvwxzGLNORS", op[1]) >= 0
}

// IsBinaryTest reports whether op is one of test's binary operators.
func IsBinaryTest(op string) bool {
	return slices.Contains([]string{"=", "==", "!=", "<", ">", "-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-nt", "-ot", "-ef"}, op)
}

// condition reads from just after "[[" to just after "]]".
func (p *Parser) condition() *ast.Cond {
	defer func(extglob bool) { p.Options.Extglob = extglob }(p.Options.Extglob)
	c := condParser{Parser: p}
	cond := c.chain("||")
	if c.text != "]]" && c.word == nil {
		c.fail("syntax error in conditional expression: unexpected token `" + c.text + "'")
	} else if c.text != "]]" {
		c.fail("syntax error in conditional expression")
	}
	return cond
}

func (c *condParser) fail(message string) {
	if c.text == "" {
		panic(&Error{Line: c.lineAt(c.pos), Message: "unexpected EOF while looking for `]]'", Incomplete: true})
	}
	panic(&Error{Line: c.lineAt(c.pos), Message: message, Inside: InCondition})
}

func (c *condParser) next(md mode) {
	for c.skipBlanks(); c.at(0) == '\n'; c.skipBlanks() {
		c.pos++
	}
	c.m.Alloc(nodeCost)
	c.m.Check()
	c.word = c.Parser.word(md)
	c.text = c.word.Raw
	if c.text == "" && !c.Done() {
		c.text = c.keep(c.rest()[:1])
		if c.at(1) == c.at(0) && (c.text == "&" || c.text == "|") {
			c.text = c.rest()[:2]
		}
		c.pos += len(c.text)
		c.word = nil
	}
	if c.text == "" || c.text == "]]" {
		c.word = nil
	}
}

func (c *condParser) chain(op string) *ast.Cond {
	var terms []*ast.Cond
	for len(terms) == 0 || c.text == op {
		if op == "||" {
			terms = append(terms, c.chain("&&"))
		} else {
			terms = append(terms, c.term())
		}
	}
	if len(terms) == 1 {
		return terms[0]
	}
	return &ast.Cond{Op: op, Terms: terms}
}

// term reads one test, and the token after it.
func (c *condParser) term() *ast.Cond {
	c.enter()
	defer c.leave()
	c.next(inToken)
	first, left := c.text, c.word
	switch {
	case first == "!":
		return &ast.Cond{Op: "!", Terms: []*ast.Cond{c.term()}}
	case first == "(":
		inner := c.chain("||")
		if c.text != ")" {
			c.fail("unexpected token `" + c.text + "', expected `)'")
		}
		c.next(inToken)
		return &ast.Cond{Op: "(", Terms: []*ast.Cond{inner}}
	case left == nil:
		c.fail("unexpected token `" + first + "' in conditional command")
	case IsUnaryTest(first):
		return &ast.Cond{Op: first, Left: c.operand(inToken, "unary")}
	}
	c.next(inToken)
	switch op := c.text; {
	case op == "=~":
		return &ast.Cond{Op: op, Left: left, Right: c.operand(inRegex, "binary")}
	case IsBinaryTest(op):
		defer func(extglob bool) { c.Options.Extglob = extglob }(c.Options.Extglob)
		c.Options.Extglob = true
		return &ast.Cond{Op: op, Left: left, Right: c.operand(inToken, "binary")}
	case op != "]]" && op != "&&" && op != "||" && op != ")":
		c.fail("conditional binary operator expected")
	}
	return &ast.Cond{Op: "-n", Left: left}
}

func (c *condParser) operand(md mode, kind string) *ast.Word {
	c.next(md)
	w := c.word
	if w == nil {
		c.fail("unexpected argument `" + c.text + "' to conditional " + kind + " operator")
	}
	c.next(inToken)
	return w
}
