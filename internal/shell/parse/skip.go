package parse

import (
	"strings"

	"github.com/vbash-dev/vbash/internal/shell/ast"
)

// The functions here find where a construct ends, without building it.

func (p *Parser) skipSingle() {
	size := strings.IndexByte(p.src[p.pos+1:p.end], '\'')
	if size < 0 {
		p.unclosed("'", p.pos)
	}
	p.pos += size + 2
}

// skipEscaped moves past a quote in which only a backslash is special.
func (p *Parser) skipEscaped(quote byte) {
	start := p.pos
	for p.pos++; p.pos < p.end; p.pos++ {
		switch p.src[p.pos] {
		case '\\':
			p.pos = min(p.pos+1, p.end-1)
		case quote:
			p.pos++
			return
		}
	}
	p.unclosed(string(quote), start)
}

// skipPair moves from an opening byte to just past its closer. An opener of 0
// does not nest. In double quotes, a single quote is plain text.
func (p *Parser) skipPair(opener, closer byte, double bool) {
	p.enter()
	start, depth := p.pos, 1
	for p.pos++; p.pos < p.end; {
		switch c := p.src[p.pos]; {
		case c == closer:
			p.pos++
			depth--
			if depth == 0 {
				p.leave()
				return
			}
		case c == opener && opener != 0:
			p.pos++
			depth++
		default:
			p.skipUnit(double)
		}
	}
	p.unclosed(string(closer), start)
}

// skipUnit moves past one byte, or one whole quote or expansion.
func (p *Parser) skipUnit(double bool) {
	switch c, next := p.at(0), p.at(1); {
	case c == '\\', c == '$' && next == '$':
		p.pos = min(p.pos+2, p.end)
	case c == '\'' && !double:
		p.skipSingle()
	case c == '"':
		p.skipPair(0, '"', true)
	case c == '`':
		p.skipEscaped('`')
	case c == '$' && next == '\'' && !double:
		p.pos++
		p.skipEscaped('\'')
	case c == '$' && next == '{':
		p.pos++
		p.skipBraces(double)
	case c == '$' && next == '(' && p.at(2) == '(':
		p.pos++
		p.skipPair('(', ')', false)
	case c == '$' && next == '(':
		p.pos += 2
		p.substitution()
	default:
		p.pos++
	}
}

// find returns the offset of the first unquoted stop byte, or the end of the range.
// A colon that belongs to a ?: operator does not count.
func (p *Parser) find(stop byte) int {
	start, choices := p.pos, 0
	for p.pos < p.end && (p.at(0) != stop || choices > 0) {
		if stop == ':' && p.at(0) == '?' {
			choices++
		} else if p.at(0) == stop {
			choices--
		}
		p.skipUnit(false)
	}
	found := p.pos
	p.pos = start
	return found
}

// skipBraces moves past the {...} of an expansion. In POSIX mode and inside double
// quotes, a single quote in it is plain text unless it is in a pattern.
func (p *Parser) skipBraces(double bool) {
	operator := strings.TrimPrefix(p.rest()[1+ast.NameLen(p.rest()[1:]):], ":")
	isDefault := operator != "" && strings.IndexByte("-=?+", operator[0]) >= 0
	p.skipPair(0, '}', double && p.Options.Posix && isDefault)
}
