// Package parse turns a script into package ast's nodes, a line at a time.
//
// The grammar is mvdan.cc/sh/v3/syntax's. That parser refuses text that bash
// accepts, or rejects only on reaching it (odd ${...} forms, unquoted associative
// keys, arithmetic that makes sense only once expanded, CR, invalid UTF-8), and it
// gets the precedence of [[ ]] wrong. So it reads a masked script: keywords and
// operators as written, and a placeholder for each word, redirection, (( )) and
// [[ ]]. Those are read here, as bash reads them, and put back by position.
// Masking up front needs one pass, where masking after each error needs many.
package parse

import (
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/shell/ast"
)

// Options is the shell state that changes how text is read.
type Options struct {
	Extglob bool
	Posix   bool
	Bytes   bool              // the locale is not UTF-8
	Aliases map[string]string // nil if aliases are not expanded
}

// Error is a syntax error.
type Error struct {
	Line       int
	Message    string
	Detail     string // a second line, such as the offending one in quotes
	Incomplete bool   // more input could mend it
	Inside     Construct
}

// Construct is something in which a syntax error has a status of its own.
type Construct uint8

// The constructs.
const (
	InCondition Construct = iota + 1
	InArray
	InSubstitution
)

// OnlyEndsLine reports whether a shell goes on with the next line, unless it is in POSIX mode.
func (e *Error) OnlyEndsLine() bool { return e.Inside == InArray && !e.Incomplete }

func (e *Error) Error() string { return e.Message }

// Warning is a remark about text that still runs.
type Warning struct {
	Line    int
	Message string
}

// Parser reads one script.
type Parser struct {
	Options  Options
	Warnings []Warning // the caller prints and clears them

	m            *budget.Meter
	src          string
	copies       bool // whether nodes get copies of the source's text
	pos, end     int  // end narrows while the inside of a construct is read
	depth        int
	substituting int // how many $(...) are open
	stack        stackGuard

	line, linePos int // line is the number of the line that holds linePos

	inDocument bool // whether the text is a here-document

	aliases []activeAlias
	spans   map[any]Span // nil unless a whole script is being read
	// substitutions remembers each $(...) by its offset. Text is often skipped
	// before it is parsed, which would double the work at each level of nesting.
	substitutions map[int]substitution
}

type substitution struct {
	body ast.List
	end  int
}

// maxDepth caps the nesting of substitutions, quotes and conditions.
const maxDepth = 500

// nodeCost is roughly what a token or a part of a word takes once parsed.
const nodeCost = 160

// New returns a parser for src, whose first line has the given number. It charges
// what it builds to m, and frees nothing.
func New(m *budget.Meter, src string, line int) *Parser {
	return &Parser{m: m, src: src, end: len(src), line: line, copies: len(src) > shortSource}
}

// shortSource is the length up to which nodes always share the text of the source.
const shortSource = 256

// ShareSource lets the nodes share the source's text, which is quicker. Each value and
// function that the script keeps will then keep all of the source alive, uncharged.
func (p *Parser) ShareSource() { p.copies = false }

// keep returns a piece of the source in a form that a node may hold.
func (p *Parser) keep(piece string) string {
	if !p.copies {
		return piece
	}
	p.m.Alloc(len(piece))
	return budget.Detach(piece, p.src)
}

// slice is keep for a range of the source.
func (p *Parser) slice(start, end int) string { return p.keep(p.src[start:end]) }

// Done reports whether no text is left.
func (p *Parser) Done() bool { return p.pos >= p.end }

// Rest returns the text that has not been read.
func (p *Parser) Rest() string { return p.src[p.pos:] }

// Skip drops n bytes of the text that has not been read.
func (p *Parser) Skip(n int) {
	p.lineAt(p.pos)
	p.pos = min(p.pos+n, p.end)
	p.linePos = p.pos
}

// Next returns the statements of the next line, and of those lines that it needs
// to be complete. The list is empty for a blank line.
func (p *Parser) Next() (list ast.List, err *Error) {
	defer p.catch(&err)
	p.substitutions, p.substituting = nil, 0
	return p.statements(false), nil
}

// SkipLine moves past the line of a syntax error, as an interactive shell does.
func (p *Parser) SkipLine() {
	p.end, p.depth = len(p.src), 0
	p.pos = min(p.pos, p.end)
	if p.pos == 0 || p.src[p.pos-1] != '\n' {
		p.readLine()
	}
}

func (p *Parser) catch(err **Error) {
	switch r := recover().(type) {
	case nil:
	case *Error:
		*err = r
		if p.substituting > 0 && !r.Incomplete {
			r.Inside = InSubstitution
		}
	default:
		panic(r)
	}
}

func (p *Parser) lineAt(pos int) int {
	pos = min(pos, len(p.src))
	if pos >= p.linePos {
		p.line += strings.Count(p.src[p.linePos:pos], "\n")
	} else {
		p.line -= strings.Count(p.src[pos:p.linePos], "\n")
	}
	p.linePos = pos
	return p.line
}

func (p *Parser) enter() {
	p.depth++
	p.m.Nest(p.depth, maxDepth)
	p.m.Check()
}

func (p *Parser) leave() { p.depth-- }

// unexpected fails at the token whose text starts at pos.
func (p *Parser) unexpected(text string, pos int) { panic(p.unexpectedToken(text, pos)) }

func (p *Parser) unexpectedToken(text string, pos int) *Error {
	if text == "\n" {
		text = "newline"
	}
	pos = min(pos, len(p.src))
	start := strings.LastIndexByte(p.src[:pos], '\n') + 1
	source, _, _ := strings.Cut(p.src[start:], "\n")
	return &Error{Line: p.lineAt(pos), Message: "syntax error near unexpected token `" + text + "'", Detail: "`" + source + "'"}
}

// unclosed fails for a construct that opened at pos and never closed.
func (p *Parser) unclosed(closer string, pos int) {
	panic(&Error{Line: p.lineAt(pos), Message: "unexpected EOF while looking for matching `" + closer + "'", Incomplete: true})
}

// endLine returns the number of the line after the last.
func (p *Parser) endLine() int {
	if strings.HasSuffix(p.src, "\n") {
		return p.lineAt(p.end)
	}
	return p.lineAt(p.end) + 1
}

func (p *Parser) unclosedSubstitution() {
	panic(&Error{Line: p.endLine(), Message: "unexpected EOF while looking for matching `)'", Incomplete: true})
}

func (p *Parser) unexpectedEnd() {
	panic(&Error{Line: p.endLine(), Message: "syntax error: unexpected end of file", Incomplete: true})
}

// at returns the byte i places ahead, or 0 past the end.
func (p *Parser) at(i int) byte {
	if p.pos+i < p.end {
		return p.src[p.pos+i]
	}
	return 0
}

func (p *Parser) rest() string { return p.src[min(p.pos, p.end):p.end] }

// readLine returns the rest of the line, with its newline.
func (p *Parser) readLine() string {
	line := p.rest()
	if i := strings.IndexByte(line, '\n'); i >= 0 {
		line = line[:i+1]
	}
	p.pos += len(line)
	return line
}

// skipBlanks moves past spaces, continued lines and a comment.
func (p *Parser) skipBlanks() {
	for {
		switch c := p.at(0); {
		case c == ' ' || c == '\t':
			p.pos++
		case c == '\\' && p.at(1) == '\n':
			p.pos += 2
		case c == '#':
			if strings.HasSuffix(p.readLine(), "\n") {
				p.pos--
			}
			return
		default:
			return
		}
	}
}
