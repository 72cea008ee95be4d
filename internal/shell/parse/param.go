package parse

import (
	"math"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/shell/ast"
)

// badSubstitution is the end of a message that starts with the text around the fault.
const badSubstitution = ": bad substitution"

const specialParams = "@*#?-$!"

func newParam(name string) *ast.Param {
	param := &ast.Param{Name: name, Number: -1}
	if name == "@" || name == "*" {
		param.All = name[0]
	} else if name[0] >= '0' && name[0] <= '9' {
		n, err := strconv.Atoi(name)
		if err != nil {
			n = math.MaxInt32
		}
		param.Number = n
	}
	return param
}

// braced reads ${...}. One that makes no sense fails only when it is expanded.
func (p *Parser) braced(md mode) ast.Part {
	start := p.pos
	p.pos++
	p.skipBraces(md.quoted())
	after, limit := p.pos, p.end
	p.pos, p.end = start+2, after-1
	p.enter()
	param := p.paramBody(md)
	p.leave()
	p.pos, p.end = after, limit
	if param == nil {
		return &ast.Bad{Message: badSubstitution}
	}
	param.Braced = true
	return param
}

func (p *Parser) paramBody(md mode) *ast.Param {
	start := p.pos
	if p.at(0) == '#' {
		p.pos++
		if param := p.reference(); param != nil && p.Done() {
			param.Op = ast.OpLength
			return param
		}
		p.pos = start
	}
	indirect := p.at(0) == '!' && (ast.NameLen(p.rest()[1:]) > 0 || strings.IndexByte("0123456789@*#?", p.at(1)) >= 0)
	if indirect {
		p.pos++
	}
	param := p.reference()
	switch {
	case param == nil:
		return nil
	case indirect && ast.IsName(param.Name) && param.All != 0 && p.Done():
		param.Op = ast.OpKeys
		return param
	case indirect && ast.IsName(param.Name) && param.Index == nil && (p.rest() == "@" || p.rest() == "*"):
		param.Op, param.All = ast.OpNames, p.at(0)
		return param
	}
	param.Indirect = indirect
	if !p.Done() && !p.operator(param, md) {
		return nil
	}
	return param
}

// reference reads a parameter's name and subscript.
func (p *Parser) reference() *ast.Param {
	rest := p.rest()
	size := ast.NameLen(rest)
	named := size > 0
	if !named {
		size = len(rest) - len(strings.TrimLeft(rest, "0123456789"))
	}
	if size == 0 && strings.IndexByte(specialParams, p.at(0)) >= 0 {
		size = 1
	}
	if size == 0 {
		return nil
	}
	param := newParam(p.keep(rest[:size]))
	p.pos += size
	if !named || p.at(0) != '[' {
		return param
	}
	open := p.pos
	if !p.trySubscript() || p.pos == open+2 {
		return nil
	}
	if text := p.src[open+1 : p.pos-1]; text == "@" || text == "*" {
		param.All = text[0]
	} else {
		param.Index = p.subscript(open+1, p.pos-1)
	}
	return param
}

// trySubscript moves past [...], or reports false if it never closes.
func (p *Parser) trySubscript() (closed bool) {
	var err *Error
	defer func(pos, end, depth int) {
		if err != nil {
			p.pos, p.end, p.depth = pos, end, depth
		}
	}(p.pos, p.end, p.depth)
	defer p.catch(&err)
	p.skipPair('[', ']', false)
	return true
}

func (p *Parser) subscript(start, end int) *ast.Arith {
	pos, limit := p.pos, p.end
	p.pos, p.end = start, end
	parts := p.parts(inWord)
	p.pos, p.end = pos, limit
	return &ast.Arith{Word: newWord(p.slice(start, end), parts)}
}

// operators lists longer spellings first.
var operators = []string{
	":-", ":=", ":?", ":+", "-", "=", "?", "+", "##", "#", "%%", "%", "//", "/#", "/%", "/", "^^", "^", ",,", ",", "~~", "~", ":", "@",
}

func (p *Parser) operator(param *ast.Param, md mode) bool {
	for _, op := range operators {
		if strings.HasPrefix(p.rest(), op) {
			param.Op = op
			break
		}
	}
	p.pos += len(param.Op)
	switch op := param.Op; {
	case op == "":
		return false
	case op == "@":
		param.Op += p.rest()
		return len(p.rest()) == 1 && strings.Contains("QEPAKaUuLk", p.rest())
	case op == ":":
		colon := p.find(':')
		param.Offset = p.arithIn(p.pos, colon)
		if colon < p.end {
			param.Count = p.arithIn(colon+1, p.end)
		}
		return !p.Done()
	case op[0] == '/':
		start := p.pos
		if op == "//" && p.at(0) == '/' {
			p.pos++
		}
		slash := p.find('/')
		param.Arg = p.wordIn(start, slash, inWord)
		param.With = p.wordIn(min(slash+1, p.end), p.end, inWord)
	case !strings.Contains("-=?+", op[len(op)-1:]):
		param.Arg = p.word(inWord)
	case md.quoted():
		param.Arg = p.word(inQuotedArg)
	default:
		param.Arg = p.word(inWord)
	}
	return true
}
