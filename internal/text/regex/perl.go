package regex

import (
	"strings"

	"github.com/vbash-dev/vbash/internal/text/chars"
)

// The modes that only an option in the pattern can set.
const (
	ungreedy Flags = 1 << (31 - iota)
	noCapture
	duplicateNames
	quoting // between \Q and \E
)

type perlState struct {
	group      int // the last group opened, which (?| can wind back
	byName     map[string]int
	references []pending
}

// pending is a reference to a group that may not have been read yet.
type pending struct {
	node *node
	name string
}

func (p *parser) perlPattern() *node {
	p.mode = p.flags
	if p.syntax != Perl {
		p.mode |= Unicode
	}
	for p.syntax == Perl && (p.at("(*UCP)") || p.at("(*UTF)") || p.at("(*UTF8)") || p.at("(*NO_JIT)")) {
		if p.at("(*UCP)") {
			p.mode |= Unicode
		}
		p.pos += strings.IndexByte(p.src[p.pos:], ')') + 1
	}
	p.asciiWords = p.mode&Unicode == 0
	n := p.alternate(p.perlBranches(false))
	if p.take(")") {
		p.fault(p.pos-1, faultClose)
	}
	for _, ref := range p.references {
		p.resolve(ref)
	}
	return n
}

func (p *parser) resolve(ref pending) {
	group, ok := p.byName[ref.name]
	switch {
	case ok:
		ref.node.group = group
	case ref.name != "" && p.syntax == Onig:
		p.fail("undefined name <" + ref.name + "> reference")
	case ref.name != "", ref.node.group > p.NumGroups():
		p.fault(p.pos, faultReference)
	}
}

// perlBranches reads alternatives. With reset, each numbers its groups from the same start.
func (p *parser) perlBranches(reset bool) []*node {
	first, last := p.group, p.group
	var branches []*node
	for more := true; more; more = p.take("|") {
		if reset {
			p.group = first
		}
		branches = append(branches, p.perlBranch())
		last = max(last, p.group)
	}
	p.group = last
	return branches
}

func (p *parser) perlBranch() *node {
	var items []*node
	for p.skipBlanks(); p.more() && (p.mode&quoting != 0 || !p.at("|") && !p.at(")")); p.skipBlanks() {
		grouped := p.at("(")
		if n := p.perlAtom(); n != nil {
			items = p.push(items, p.perlRepeats(n, grouped))
		}
	}
	return p.concat(items)
}

// skipBlanks passes comments, free space, \Q and \E.
func (p *parser) skipBlanks() {
	for p.more() {
		free, perl := p.mode&FreeSpacing != 0, p.syntax != Rust
		switch c := p.peek(); {
		case (p.syntax == Perl || p.mode&quoting != 0) && p.take(`\E`):
			p.mode &^= quoting
		case p.mode&quoting != 0:
			return
		case perl && p.take(`\Q`):
			p.mode |= quoting
		case free && (c == ' ' || '\t' <= c && c <= '\r'):
			p.pos++
		case free && c == '#':
			p.until("\n")
		case perl && p.at("(?#"):
			if _, ok := p.until(")"); !ok {
				p.fault(p.pos, faultOpen)
			}
		default:
			return
		}
	}
}

// until takes the text up to and including end, or else all that is left.
func (p *parser) until(end string) (text string, found bool) {
	text, _, found = strings.Cut(p.src[p.pos:], end)
	p.pos = min(p.pos+len(text)+len(end), len(p.src))
	return text, found
}

// perlAtom returns nil for an option setting.
func (p *parser) perlAtom() *node {
	start := p.pos
	if p.mode&quoting != 0 {
		return p.char(p.next())
	}
	if p.syntax == Rust && p.at("{") {
		p.fault(start, faultNoTarget)
	}
	if _, _, ok := p.quantifier(); ok {
		p.fault(start, faultNoTarget)
	}
	switch r := p.next(); {
	case r == '(':
		return p.perlGroup(start)
	case r == '[':
		s := p.perlClass(start)
		if p.flags&NoNewline != 0 && s.low == (bitmap{1 << '\n'}) && len(s.ranges)+len(s.tests) == 0 && !s.negate {
			p.fail(LiteralNewline)
		}
		return p.oneOf(s)
	case r == '\\':
		return p.perlEscape(start)
	case r == '.' && p.mode&DotAll != 0:
		return p.anyBut("")
	case r == '.':
		return p.anyBut("\n")
	case r == '^' && p.syntax == Rust:
		return p.anchor(textStart, lineStart)
	case r == '^':
		return p.anchor(textStart, innerLineStart)
	case r == '$' && p.flags&CRLF != 0:
		carriage := p.add(&node{op: nLiteral, text: []byte{'\r'}, min: 1})
		return p.concat([]*node{p.repeat(carriage, 0, 1, true), p.anchor(textEnd, lineEnd)})
	case r == '$' && (p.syntax == Rust || p.flags&Grep != 0):
		return p.anchor(textEnd, lineEnd)
	case r == '$':
		return p.anchor(finalEnd, lineEnd)
	default:
		return p.perlChar(r)
	}
}

func (p *parser) perlChar(r rune) *node {
	if r == '\n' && p.flags&NoNewline != 0 {
		p.fail(LiteralNewline)
	}
	return p.char(r)
}

func (p *parser) perlRepeats(n *node, grouped bool) *node {
	for repeated := false; ; repeated = true {
		p.skipBlanks()
		if p.mode&quoting != 0 {
			return n
		}
		start := p.pos
		least, most, ok := p.quantifier()
		switch {
		case !ok:
			return n
		case repeated && p.syntax == Perl, (n.op == nAssert || n.op == nKeep) && !grouped && p.syntax != Rust:
			p.fault(start, faultBadTarget)
		}
		if p.syntax != Rust && p.take("+") {
			n = p.atomic(p.repeat(n, least, most, false))
		} else {
			n = p.repeat(n, least, most, p.take("?") != (p.mode&ungreedy != 0))
		}
	}
}

func (p *parser) atomic(sub *node) *node {
	p.loose = true
	return p.wrap(nAtomic, sub)
}

// quantifier takes a *, +, ? or {m,n}, if one is here.
func (p *parser) quantifier() (least, most int, ok bool) {
	start := p.pos
	switch {
	case p.take("*"):
		return 0, unbounded, true
	case p.take("+"):
		return 1, unbounded, true
	case p.take("?"):
		return 0, 1, true
	case !p.take("{"):
		return 0, 0, false
	}
	least = p.count()
	most = least
	if least >= 0 && p.take(",") {
		most = p.count()
	}
	switch closed := least >= 0 && p.take("}"); {
	case !closed && p.syntax != Rust:
		p.pos = start
		return 0, 0, false
	case least < 0 && p.more():
		p.fail("repetition quantifier expects a valid decimal")
	case !closed:
		p.failAt(start, "unclosed counted repetition")
	case max(least, most) > 100_000, p.syntax == Perl && max(least, most) > 65535:
		p.fault(start, faultCountSize)
	case most != unbounded && most < least:
		p.fault(start, faultCountOrder)
	}
	return least, most, true
}

// count takes a number in braces, which in Rust may have spaces around it.
func (p *parser) count() int {
	for p.syntax == Rust && p.take(" ") {
	}
	n := p.decimal()
	for p.syntax == Rust && p.take(" ") {
	}
	return n
}

// body reads the rest of a group that opened at start.
func (p *parser) body(start int, reset bool) []*node {
	p.descend()
	mode := p.mode
	branches := p.perlBranches(reset)
	if !p.take(")") {
		p.pos = start + 1
		p.fault(start, faultOpen)
	}
	p.mode = mode
	p.depth--
	return branches
}

func (p *parser) perlGroup(start int) *node {
	switch {
	case p.at("?"):
		p.pos++
		return p.extension(start)
	case p.syntax != Rust && p.at("*") && p.pos+1 < len(p.src) && chars.IsLetter(p.src[p.pos+1]):
		return p.verb()
	case p.mode&noCapture != 0:
		return p.alternate(p.body(start, false))
	}
	return p.perlCapture(start, "")
}

func (p *parser) perlCapture(start int, name string) *node {
	p.group++
	group := p.group
	if group > p.NumGroups() {
		p.newGroup(name)
	}
	if earlier, ok := p.byName[name]; ok && earlier != group && p.syntax != Onig && p.mode&duplicateNames == 0 {
		p.pos--
		p.fault(p.pos-len(name), faultDuplicate)
	} else if name != "" && !ok {
		if p.byName == nil {
			p.byName = map[string]int{}
		}
		p.byName[name] = group
	}
	return p.capture(group, p.alternate(p.body(start, false)))
}

// name takes a group's name and the delimiter after it.
func (p *parser) name(end string) string {
	start := p.pos
	name, closed := p.until(end)
	if p.syntax == Perl && name != "" && chars.IsDigit(name[0]) {
		p.fail("subpattern name must start with a non-digit")
	}
	if !closed || name == "" || chars.IsDigit(name[0]) || strings.ContainsFunc(name, func(r rune) bool { return !isUnicodeWord(r) }) {
		p.faultNamed(start, faultName, "<"+name+">")
	}
	return name
}

// extension reads what follows "(?".
func (p *parser) extension(start int) *node {
	if n := p.lookaround(start); n != nil {
		return n
	}
	switch {
	case p.syntax != Onig && p.take("P<"):
		return p.perlCapture(start, p.name(">"))
	case p.syntax == Rust:
		return p.options(start)
	case p.take("<"):
		return p.perlCapture(start, p.name(">"))
	case p.take("'"):
		return p.perlCapture(start, p.name("'"))
	case p.take(">"):
		return p.atomic(p.alternate(p.body(start, false)))
	case p.take("("):
		return p.conditional(start)
	case p.syntax == Perl && p.take("|"):
		return p.alternate(p.body(start, true))
	case p.syntax == Perl && p.take("P="):
		return p.target(nBackref, ")")
	case p.take("&"), p.syntax == Perl && p.take("P>"):
		return p.target(nCall, ")")
	case p.take("R)"):
		return p.refer(nCall, 0, "")
	}
	if rest := strings.TrimLeft(p.src[p.pos:min(len(p.src), p.pos+2)], "+-"); rest != "" && chars.IsDigit(rest[0]) {
		return p.target(nCall, ")")
	}
	return p.options(start)
}

// lookaround reads one after its "(?", or returns nil.
func (p *parser) lookaround(start int) *node {
	n := &node{op: nAhead}
	if p.at("<=") || p.at("<!") {
		n.op = nBehind
		p.pos++
	}
	n.negate = p.take("!")
	if !n.negate && !p.take("=") {
		return nil
	}
	if p.syntax == Rust {
		p.fault(start, faultBehind)
	}
	branches := p.body(start, false)
	if n.op == nBehind && p.syntax == Perl {
		for _, branch := range branches {
			if least, most := branch.width(); least != most {
				p.fault(start, faultBehind)
			}
		}
	}
	p.loose = true
	n.subs = []*node{p.alternate(branches)}
	return p.add(n)
}

// target reads a group's name, number or relative number, up to end.
func (p *parser) target(op nodeOp, end string) *node {
	back, ahead := p.take("-"), p.take("+")
	group := p.decimal()
	if group < 0 {
		return p.refer(op, 0, p.name(end))
	}
	switch {
	case back:
		group = p.group + 1 - group
	case ahead:
		group += p.group
	}
	if !p.take(end) || group < 0 || group == 0 && op != nCall {
		p.fault(p.pos, faultReference)
	}
	return p.refer(op, group, "")
}

func (p *parser) refer(op nodeOp, group int, name string) *node {
	n := p.reference(op, group)
	p.calls = p.calls || op == nCall
	p.references = append(p.references, pending{n, name})
	return n
}

// conditional reads what follows "(?(".
func (p *parser) conditional(start int) *node {
	var test *node
	switch {
	case p.take("DEFINE)"):
		test = p.add(&node{op: nFail})
	case p.take("?"):
		test = p.lookaround(start)
		if test == nil {
			p.fail("assertion expected after (?( or (?(?C)")
		}
	case p.take("<"):
		test = p.target(nGroupSet, ">)")
	case p.take("'"):
		test = p.target(nGroupSet, "')")
	default:
		test = p.target(nGroupSet, ")")
	}
	branches := p.body(start, false)
	if len(branches) > 2 {
		p.fail("conditional subpattern contains more than two branches")
	}
	p.loose = true
	return p.add(&node{op: nIf, subs: append([]*node{test}, append(branches, p.empty())[:2]...)})
}

func (p *parser) verb() *node {
	name, closed := p.until(")")
	if !closed {
		p.fault(p.pos, faultOpen)
	}
	p.loose = true
	switch name {
	case "*F", "*FAIL":
		return p.add(&node{op: nFail})
	case "*SKIP":
		p.stateful = true
		return p.add(&node{op: nSkip})
	}
	p.fail("(" + name + ") is not supported")
	return nil
}

// options reads the rest of "(?i)", for which it returns nil, or of "(?i:...)".
func (p *parser) options(start int) *node {
	outer, on := p.mode, true
	if p.syntax == Perl && p.take("^") {
		p.mode &^= IgnoreCase | Multiline | DotAll | FreeSpacing | noCapture
	}
	for !p.take(")") {
		if p.take(":") {
			n := p.alternate(p.body(start, false))
			p.mode = outer
			return n
		}
		if !p.more() {
			p.endInOptions(start)
		}
		at := p.pos
		r := p.next()
		switch flag := p.option(r); {
		case r == '-' && on:
			on = false
		case flag == 0:
			p.fault(at, faultOption)
		case on:
			p.mode |= flag
		default:
			p.mode &^= flag
		}
	}
	return nil
}

func (p *parser) endInOptions(start int) {
	switch {
	case p.syntax == Onig:
		p.fail("end pattern in group")
	case p.syntax == Rust && p.pos > start+2:
		p.fail("expected flag but got end of regex")
	}
	p.pos = start + 1
	p.fault(start, faultOpen)
}

func (p *parser) option(letter rune) Flags {
	switch {
	case letter == 'i':
		return IgnoreCase
	case letter == 'm':
		return Multiline
	case letter == 's':
		return DotAll
	case letter == 'x':
		return FreeSpacing
	case letter == 'U' && p.syntax != Onig:
		return ungreedy
	case letter == 'u' && p.syntax == Rust:
		return Unicode
	case letter == 'n' && p.syntax == Perl:
		return noCapture
	case letter == 'J' && p.syntax == Perl:
		return duplicateNames
	}
	return 0
}
