package parse

import (
	"strings"

	"github.com/vbash-dev/vbash/internal/shell/ast"
)

// arrayUse is what a command does with an argument of the form name=(...).
type arrayUse uint8

const (
	noArrays       arrayUse = iota // it is a syntax error
	arraysAssigned                 // it is an assignment, as for declare
	arraysAsWords                  // it is expanded like any word, as for eval
)

func arrayUseOf(command string) arrayUse {
	switch command {
	case "declare", "typeset", "local", "export", "readonly":
		return arraysAssigned
	case "alias", "eval", "let":
		return arraysAsWords
	}
	return noArrays
}

// equals moves past "=" or "+=", and reports whether one was there.
func (p *Parser) equals() (appends, ok bool) {
	appends = p.at(0) == '+'
	size := 1
	if appends {
		size = 2
	}
	if p.at(size-1) != '=' {
		return false, false
	}
	p.pos += size
	return appends, true
}

// assignment reads name=value, or returns nil without moving. Blanks may be inside
// the subscript only before a command's name, and arrays follow only some commands.
func (p *Parser) assignment(blanks bool, arrays arrayUse) *ast.Word {
	start := p.pos
	size := ast.NameLen(p.rest())
	if c := p.at(size); size == 0 || c != '=' && c != '+' && c != '[' {
		return nil
	}
	p.pos += size
	if p.at(0) == '[' && blanks {
		p.skipPair('[', ']', false)
	} else if p.at(0) == '[' && p.subscriptInWord() {
		p.trySubscript()
	}
	closed := p.pos
	appends, ok := p.equals()
	if !ok {
		p.pos = start
		return nil
	}
	a := &ast.Assign{Name: p.slice(start, start+size), Append: appends}
	if closed > start+size {
		a.Index = p.subscript(start+size+1, closed-1)
	}
	value := p.pos
	w := p.assignedValue(a, start, arrays)
	if a.Value == nil && !p.Done() && !endsWord(p.at(0)) {
		// Text after the parenthesis makes the whole a string.
		p.parts(inToken)
		a.Items, a.Value = nil, p.wordIn(value, p.pos, inWord)
		w = p.wordIn(start, p.pos, inWord)
	}
	a.Raw, w.Assign = w.Raw, a
	return w
}

// subscriptInWord reports whether the "[" here closes before the word ends.
func (p *Parser) subscriptInWord() bool {
	start := p.pos
	for p.pos < p.end && !endsWord(p.at(0)) && p.at(0) != ']' {
		p.skipUnit(false)
	}
	closed := p.at(0) == ']'
	p.pos = start
	return closed
}

func endsWord(c byte) bool { return strings.IndexByte(" \t\n;&|()<>", c) >= 0 }

// assignedValue reads a's value, and returns the assignment as an ordinary word.
func (p *Parser) assignedValue(a *ast.Assign, start int, arrays arrayUse) *ast.Word {
	value := p.pos
	if p.at(0) == '(' && arrays != noArrays {
		a.Items = p.arrayItems()
		raws := make([]string, len(a.Items))
		for i, item := range a.Items {
			raws[i] = item.Word.Raw
		}
		raw := p.src[start:value] + "(" + strings.Join(raws, " ") + ")"
		if arrays == arraysAsWords {
			return p.within(raw, p.lineAt(start)).lenient(0, len(raw), inWord)
		}
		return newWord(raw, []ast.Part{&ast.Lit{Text: raw, Quoted: true}})
	}
	var w *ast.Word
	w, a.Value = p.splitValue(start, arrays == arraysAssigned)
	return w
}

// splitValue reads the value of an assignment that began at start, and returns
// both the whole word and the value.
func (p *Parser) splitValue(start int, isAssignment bool) (whole, value *ast.Word) {
	from := p.pos
	plain := p.parts(inToken)
	parts := withTildes(plain, true)
	if !isAssignment && p.Options.Posix { // Only there is an argument such as a=~ left alone.
		parts = plain
	}
	head := p.wordIn(start, from, inWord).Parts
	return newWord(p.slice(start, p.pos), append(head, parts...)), newWord(p.slice(from, p.pos), parts)
}

func (p *Parser) arrayItems() []ast.Item {
	start := p.pos
	items := []ast.Item{}
	for p.pos++; ; {
		p.skipBlanks()
		p.m.Alloc(nodeCost)
		p.m.Check()
		switch c := p.at(0); {
		case p.Done():
			panic(&Error{Line: p.lineAt(start), Message: "unexpected EOF while looking for matching `)'", Incomplete: true, Inside: InArray})
		case c == '\n':
			p.pos++
		case c == ')':
			p.pos++
			return items
		case endsWord(c) && !p.atProcSub():
			err := p.unexpectedToken(string(c), p.pos)
			err.Inside = InArray
			panic(err)
		default:
			items = append(items, p.arrayItem())
		}
	}
}

func (p *Parser) arrayItem() ast.Item {
	start := p.pos
	if p.at(0) == '[' && p.trySubscript() {
		closed := p.pos
		if appends, ok := p.equals(); ok {
			item := ast.Item{Key: p.subscript(start+1, closed-1), Append: appends}
			item.Word, item.Value = p.splitValue(start, true)
			return item
		}
		p.pos = start
	}
	return ast.Item{Word: p.word(inToken)}
}

func (p *Parser) atProcSub() bool { return (p.at(0) == '<' || p.at(0) == '>') && p.at(1) == '(' }
