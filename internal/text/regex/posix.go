package regex

import (
	"fmt"
	"strings"
)

// The messages of glibc's regcomp.
const (
	errInvalid   = "Invalid regular expression"
	errCollation = "Invalid collation character"
	errClass     = "Invalid character class name"
	errBackslash = "Trailing backslash"
	errBackref   = "Invalid back reference"
	errBracket   = "Unmatched [, [^, [:, [., or [="
	errOpen      = `Unmatched ( or \(`
	errClose     = `Unmatched ) or \)`
	errBrace     = `Unmatched \{`
	errInterval  = `Invalid content of \{\}`
	errRange     = "Invalid range end"
	errRepeat    = "Invalid preceding regular expression"
	errTooBig    = "Regular expression too big"
)

// BareClass is the text of the error for [:space:] outside a bracket expression.
const BareClass = "character class syntax is [[:space:]], not [:space:]"

const maxCount = 32767

type posixState struct {
	firstGroup int    // the groups of earlier patterns of a List
	closed     uint16 // the groups that a back-reference may name here
}

func (p *parser) extended() bool { return p.syntax == Extended || p.syntax == Awk }

// operator spells one of ( ) { } | + ? as the dialect does.
func (p *parser) operator(escaped string) string {
	if p.extended() || p.syntax == Emacs && (escaped == `\+` || escaped == `\?`) {
		return escaped[1:]
	}
	return escaped
}

func (p *parser) posixPattern() *node {
	p.posixState = posixState{firstGroup: p.NumGroups()}
	if p.syntax == Awk {
		p.src = p.awkEscapes(p.src)
	}
	return p.posixAlternatives()
}

func (p *parser) posixAlternatives() *node {
	before, after := p.closed, p.closed
	var branches []*node
	for more := true; more; more = p.take(p.operator(`\|`)) {
		p.closed = before
		branches = append(branches, p.posixBranch())
		after |= p.closed
	}
	p.closed = after
	if len(branches) > 1 && branches[0].op == nEmpty {
		branches[0], branches[1] = branches[1], branches[0] // as glibc orders them
	}
	return p.alternate(branches)
}

func (p *parser) branchEnds() bool {
	return !p.more() || p.at(p.operator(`\|`)) || p.depth > 0 && p.at(p.operator(`\)`))
}

func (p *parser) posixBranch() *node {
	var items []*node
	for first := p.pos; !p.branchEnds(); {
		n := p.posixAtom(p.pos == first)
		if n.op != nAssert || p.repeatsAnchors(len(items) == 0) {
			n = p.posixRepeats(n)
		}
		items = p.push(items, n)
	}
	return p.concat(items)
}

// repeatsAnchors reports whether a repeat after an anchor applies to it. For all
// but grep -E, the operator has nothing to repeat.
func (p *parser) repeatsAnchors(first bool) bool {
	return p.flags&Grep != 0 && p.extended() && !first
}

func (p *parser) posixAtom(first bool) *node {
	if n := p.strayRepeat(); n != nil {
		return n
	}
	switch {
	case p.take(p.operator(`\(`)):
		return p.posixGroup()
	case p.at(p.operator(`\)`)) && (!p.extended() || p.flags&Sed != 0):
		p.fail(errClose)
	}
	switch r := p.next(); {
	case r == '.' && (p.flags&Multiline != 0 || p.syntax == Emacs):
		return p.anyBut(p.lineEnds())
	case r == '.':
		return p.anyBut("")
	case r == '[':
		return p.oneOf(p.posixBracket())
	case r == '^' && (first || p.extended()):
		return p.anchor(textStart, lineStart)
	case r == '$' && (p.extended() || p.branchEnds()):
		return p.anchor(textEnd, lineEnd)
	case r == '\\':
		return p.posixEscape()
	default:
		return p.char(r)
	}
}

func (p *parser) lineEnds() string {
	if p.flags&NulLines != 0 {
		return "\n\x00"
	}
	return "\n"
}

func (p *parser) anchor(text, line assertion) *node {
	if p.mode&Multiline != 0 {
		return p.assertion(line)
	}
	return p.assertion(text)
}

// strayRepeat deals with a repeat that has nothing to repeat. It returns nil where
// the dialect reads the operator as an ordinary character.
func (p *parser) strayRepeat() *node {
	if !p.extended() {
		if p.flags&Sed != 0 && p.at(`\{`) {
			p.fail(errRepeat)
		}
		return nil
	}
	c := p.peek()
	if p.syntax == Awk || !strings.ContainsRune("*+?{", rune(c)) {
		return nil
	}
	if p.flags&Grep == 0 {
		p.fail(errRepeat)
	}
	name := string(rune(c))
	if c == '{' {
		start := p.pos
		p.pos++
		least, most, fault := p.bounds()
		p.pos = start
		if fault != "" || most != unbounded && most < least {
			return nil
		}
		name = "{...}"
	}
	if p.depth > 0 && p.at(name+")") { // glibc drops the operator, and takes the ) for a character
		p.fail(errOpen)
	}
	p.warn(name + " at start of expression")
	return p.empty()
}

func (p *parser) posixGroup() *node {
	p.descend()
	group := p.newGroup("")
	sub := p.posixAlternatives()
	if !p.take(p.operator(`\)`)) {
		p.fail(errOpen)
	}
	p.depth--
	if own := group - p.firstGroup; own <= 9 {
		p.closed |= 1 << own
	}
	return p.capture(group, sub)
}

func (p *parser) posixRepeats(n *node) *node {
	for repeated := false; ; repeated = true {
		if repeated && p.flags&Sed != 0 && !p.extended() && (p.at("*") || p.at(`\{`)) {
			p.fail(errRepeat)
		}
		least, most, ok := 0, unbounded, true
		switch {
		case p.take("*"):
		case p.take(p.operator(`\+`)):
			least = 1
		case p.take(p.operator(`\?`)):
			most = 1
		default:
			least, most, ok = p.interval()
		}
		if !ok {
			return n
		}
		n = p.repeat(n, least, most, false)
	}
}

// interval takes a {m,n}, if one is here.
func (p *parser) interval() (least, most int, ok bool) {
	start := p.pos
	if p.syntax == Emacs || !p.take(p.operator(`\{`)) {
		return 0, 0, false
	}
	least, most, fault := p.bounds()
	lenient := p.syntax == Awk || p.extended() && p.flags&Grep != 0
	switch {
	case fault == "" && most != unbounded && most < least:
		p.fail(errInterval)
	case fault == "" && max(least, most) > maxCount:
		p.fail(errTooBig)
	case fault == "":
		return least, most, true
	case !lenient || p.at("}") || p.at(","):
		p.fail(fault)
	}
	p.pos = start
	return 0, 0, false
}

// bounds takes the rest of an interval, or stops at its fault.
func (p *parser) bounds() (least, most int, fault string) {
	least = p.decimal()
	most = least
	if p.take(",") {
		least, most = max(least, 0), p.decimal()
	}
	end, rest := p.operator(`\}`), p.src[p.pos:min(len(p.src), p.pos+256)]
	switch {
	case least >= 0 && p.take(end):
		return least, most, ""
	case strings.Contains(rest, end), strings.Contains(rest, ","):
		return 0, 0, errInterval
	}
	return 0, 0, errBrace
}

func (p *parser) posixEscape() *node {
	if !p.more() {
		p.fail(errBackslash)
	}
	r := p.next()
	switch r {
	case '<':
		return p.assertion(wordStart)
	case '>':
		return p.assertion(wordEnd)
	case 'b':
		return p.assertion(wordEdge)
	case 'B':
		return p.assertion(notWordEdge)
	case '`':
		return p.assertion(textStart)
	case '\'':
		return p.assertion(textEnd)
	case 'w', 'W', 's', 'S':
		c := class{asciiWord, isAlnum}
		if r == 's' || r == 'S' {
			c, _ = localeClass("space")
		}
		s := c.set(false)
		p.wideSets = true
		if r == 'W' || r == 'S' {
			s.invert(p.lastByte)
		}
		return p.oneOf(s)
	}
	if '1' <= r && r <= '9' && p.syntax != Awk {
		if p.closed&(1<<(r-'0')) == 0 {
			p.fail(errBackref)
		}
		return p.reference(nBackref, p.firstGroup+int(r-'0'))
	}
	return p.char(r)
}

// posixBracket reads what follows a [.
func (p *parser) posixBracket() *set {
	s := new(set)
	negate := p.take("^")
	if !p.more() {
		p.fail(errInvalid)
	}
	start, plain := p.pos, true
	for p.pos == start || !p.take("]") {
		plain = p.bracketItem(s, p.pos == start) && plain
	}
	body := p.src[start : p.pos-1]
	p.wideSets = p.wideSets || negate || !plain || len(s.ranges) > 0
	if p.flags&(Grep|Sed) != 0 && plain && body[0] == ':' && body[len(body)-1] == ':' && strings.Trim(body, ":") != "" {
		p.fail(BareClass)
	}
	if p.mode&IgnoreCase != 0 {
		s.foldCase()
	}
	if negate {
		if p.flags&Multiline != 0 {
			for _, c := range []byte(p.lineEnds()) {
				s.low.add(c)
			}
		}
		s.invert(p.lastByte)
	}
	return s
}

// bracketItem adds a character, range or class, and reports whether it was a character.
func (p *parser) bracketItem(s *set, first bool) bool {
	if !first && p.at("-") && !p.at("-]") {
		p.fail(errRange)
	}
	lo, named := p.bracketElement()
	if named != nil {
		s.addSet(named)
		return false
	}
	if !p.at("-") || p.at("-]") {
		s.addRange(lo, lo, p.lastByte)
		return true
	}
	p.pos++
	hi, named := p.bracketElement()
	lo, hi = rangeEnd(lo), rangeEnd(hi)
	if named != nil || hi < lo {
		p.fail(errRange)
	}
	s.addRange(lo, hi, p.lastByte)
	return false
}

// rangeEnd reads a byte that is no character as Latin-1, as glibc does in a range.
func rangeEnd(r rune) rune {
	if r >= stray {
		return r - stray
	}
	return r
}

func (p *parser) bracketElement() (rune, *set) {
	escaped := p.syntax == Awk && p.take(`\`)
	if !p.more() {
		p.fail(errBracket)
	}
	if escaped || !p.at("[:") && !p.at("[.") && !p.at("[=") {
		return p.next(), nil
	}
	kind := p.src[p.pos+1 : p.pos+2]
	name, _, closed := strings.Cut(p.src[p.pos+2:min(len(p.src), p.pos+36)], kind+"]")
	if !closed {
		p.fail(errBracket)
	}
	p.pos += len(name) + 4
	if !p.more() {
		p.fail(errBracket)
	}
	if kind == ":" {
		c, ok := localeClass(name)
		if !ok {
			p.fail(errClass)
		}
		return 0, c.set(false)
	}
	if len(name) != 1 || rune(name[0]) > p.lastByte {
		p.fail(errCollation)
	}
	if kind == "=" {
		return 0, class{ascii: name + name}.set(true)
	}
	return rune(name[0]), nil
}

// awkEscapes turns gawk's escapes into the characters that they stand for. As in
// gawk, a character given by number keeps its meaning as an operator.
func (p *parser) awkEscapes(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	out := make([]byte, 0, len(text))
	for p.more() {
		c := p.peek()
		p.pos++
		if c != '\\' || !p.more() {
			out = append(out, c)
			continue
		}
		if n := p.number(8, 3); n >= 0 {
			out = append(out, byte(n))
			continue
		}
		c = p.peek()
		p.pos++
		switch i := strings.IndexByte("abfnrtv", c); {
		case i >= 0:
			out = append(out, "\a\b\f\n\r\t\v"[i])
		case c == 'y':
			out = append(out, `\b`...)
		case c == 'x':
			if n := p.number(16, 2); n >= 0 {
				c = byte(n)
			}
			out = append(out, c)
		case c == '8' || c == '9':
			p.warnOnce(fmt.Sprintf("regexp escape sequence `\\%c' treated as plain `%c'", c, c))
			out = append(out, c)
		default:
			if strings.IndexByte("<>`'BwWsS{}()|*+?.^$\\[]/-", c) < 0 {
				p.warnOnce("regexp escape sequence `\\" + string([]byte{c}) + "' is not a known regexp operator")
			}
			out = append(out, '\\', c)
		}
	}
	p.pos = 0
	return string(out)
}
