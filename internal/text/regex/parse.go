package regex

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/text/chars"
	"github.com/vbash-dev/vbash/internal/text/view"
)

// The caps keep a compilation within tens of milliseconds and megabytes.
const (
	maxPattern = 4 << 20
	maxNodes   = 300_000
	maxSize    = 1_000_000
	maxHeight  = 2000
	maxMembers = 10_000 // of one set, beyond ASCII
)

// parser holds what the dialects share: the position, the groups and the makers of nodes.
type parser struct {
	*Regexp
	src      string
	pos      int
	mode     Flags // the flags in force here
	lastByte rune  // the greatest character that is one byte
	depth    int
	folded   [26]*set

	sawLiteral, sawUpper bool

	posixState
	perlState
}

func parse(pattern string, syntax Syntax, flags Flags) (re *Regexp, err error) {
	p := parser{Regexp: &Regexp{syntax: syntax, flags: flags, names: []string{""}}, mode: flags, lastByte: utf8.RuneSelf - 1}
	if flags&Bytes != 0 {
		p.lastByte = 0xff
	}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *Error:
			re, err = nil, r
		default:
			panic(r)
		}
	}()
	if len(pattern) > maxPattern {
		p.tooBig()
	}
	p.tree = p.bounded(p.patterns(pattern))
	if flags&SmartCase != 0 && p.sawLiteral && !p.sawUpper {
		return parse(pattern, syntax, flags&^SmartCase|IgnoreCase)
	}
	p.anchored = p.tree.anchoredAtStart()
	if flags&(Longest|NotEmpty) != 0 {
		p.loose = true
	}
	p.endsText = !p.anchored && !p.loose && p.tree.anchoredAtEnd()
	p.opening = bitmap{2: allBits, 3: allBits}
	p.tree.firstBytes(&p.opening, false)
	return p.Regexp, nil
}

func (p *parser) patterns(text string) *node {
	if p.flags&List == 0 {
		return p.pattern(text)
	}
	var all []*node
	for line := range strings.SplitSeq(text, "\n") {
		all = append(all, p.pattern(line))
	}
	return p.alternate(all)
}

func (p *parser) pattern(text string) *node {
	p.src, p.pos = text, 0
	switch {
	case p.syntax == Fixed, p.flags&Verbatim != 0:
		var items []*node
		for p.more() {
			items = p.push(items, p.char(p.next()))
		}
		return p.concat(items)
	case p.syntax.posix():
		return p.posixPattern()
	}
	return p.perlPattern()
}

// bounded applies WholeLine and WholeWord.
func (p *parser) bounded(n *node) *node {
	switch {
	case p.flags&WholeLine != 0 && p.flags&Multiline != 0:
		return p.concat([]*node{p.assertion(lineStart), n, p.assertion(lineEnd)})
	case p.flags&WholeLine != 0:
		return p.concat([]*node{p.assertion(textStart), n, p.assertion(textEnd)})
	case p.flags&WholeWord != 0:
		return p.concat([]*node{p.assertion(noWordBefore), n, p.assertion(noWordAfter)})
	}
	return n
}

func (p *parser) more() bool { return p.pos < len(p.src) }

func (p *parser) at(text string) bool { return strings.HasPrefix(p.src[p.pos:], text) }

func (p *parser) take(text string) bool {
	if !p.at(text) {
		return false
	}
	p.pos += len(text)
	return true
}

// peek returns the next byte, or 0 at the end.
func (p *parser) peek() byte {
	if !p.more() {
		return 0
	}
	return p.src[p.pos]
}

// next takes one character.
func (p *parser) next() rune {
	r, size := rune(p.src[p.pos]), 1
	if r > p.lastByte {
		r, size = decode(view.Bytes(p.src[p.pos:]))
	}
	p.pos += size
	return r
}

// number takes up to most digits of a base. It returns -1 if there are none.
func (p *parser) number(base, most int) int {
	n := -1
	for ; most > 0 && p.more(); most-- {
		digit := strings.IndexRune("0123456789abcdef"[:base], unicode.ToLower(rune(p.peek())))
		if digit < 0 {
			break
		}
		n = min(max(n, 0), 1<<26)*base + digit
		p.pos++
	}
	return n
}

func (p *parser) decimal() int { return p.number(10, maxPattern) }

func (p *parser) fail(text string) { p.failAt(p.pos, text) }

func (p *parser) failAt(start int, text string) { panic(&Error{text, start, p.pos}) }

func (p *parser) tooBig() {
	if p.syntax.posix() {
		p.fail(errTooBig)
	}
	p.fault(p.pos, faultTooBig)
}

func (p *parser) descend() {
	p.depth++
	if p.depth > maxHeight/4 {
		p.tooBig()
	}
}

func (p *parser) warn(text string) {
	if len(p.warnings) < 100 {
		p.warnings = append(p.warnings, text)
	}
}

// add fills in what a node has from its children, and holds the tree to the caps.
func (p *parser) add(n *node) *node {
	all, some := true, false
	for _, sub := range n.subs {
		n.size = min(n.size+sub.size+1, maxSize+1)
		n.height = max(n.height, sub.height+1)
		all, some = all && sub.nullable, some || sub.nullable
	}
	switch n.op {
	case nLiteral, nSet:
	case nAlternate:
		n.nullable = some
	case nRepeat:
		n.nullable = all || n.min == 0
		n.size = int(min(int64(n.size)*int64(max(n.min+1, n.max)), maxSize+1))
	case nConcat:
		n.nullable = all
		n.size -= len(n.subs)
	case nGroup, nAtomic:
		n.nullable = all
	default:
		n.nullable = true
	}
	n.size++
	p.nodes++
	if p.nodes > maxNodes || n.size > maxSize || n.height > maxHeight {
		p.tooBig()
	}
	return n
}

func (p *parser) wrap(op nodeOp, sub *node) *node { return p.add(&node{op: op, subs: []*node{sub}}) }

func (p *parser) empty() *node { return p.add(&node{op: nEmpty}) }

func (p *parser) noteCase(r rune) {
	p.sawLiteral = true
	p.sawUpper = p.sawUpper || unicode.IsUpper(r)
}

// char matches one character. A literal's min counts its characters.
func (p *parser) char(r rune) *node {
	p.noteCase(r)
	if p.mode&IgnoreCase != 0 {
		if s := p.bothCases(r); s != nil {
			return p.oneOf(s)
		}
	}
	n := &node{op: nLiteral, min: 1}
	switch {
	case r >= stray:
		n.text = []byte{byte(r - stray)}
	case r <= p.lastByte:
		n.text = []byte{byte(r)}
	default:
		n.text = utf8.AppendRune(nil, r)
	}
	return p.add(n)
}

// bothCases returns the set of r's cases, or nil if it has only one.
func (p *parser) bothCases(r rune) *set {
	letter := r < utf8.RuneSelf && chars.IsLetter(byte(r))
	if letter && p.folded[r|0x20-'a'] != nil {
		return p.folded[r|0x20-'a']
	}
	if !letter && (r <= p.lastByte || r >= stray || unicode.SimpleFold(r) == r) {
		return nil
	}
	s := new(set)
	for f := unicode.SimpleFold(r); ; f = unicode.SimpleFold(f) {
		s.addRange(f, f, p.lastByte)
		if f == r {
			break
		}
	}
	if letter {
		p.folded[r|0x20-'a'] = s
	}
	return s
}

func (p *parser) oneOf(s *set) *node {
	if len(s.ranges)/2+len(s.tests) > maxMembers {
		p.tooBig()
	}
	return p.add(&node{op: nSet, set: s})
}

// anyBut matches any character but those of except.
func (p *parser) anyBut(except string) *node {
	s := new(set)
	for i := range len(except) {
		s.low.add(except[i])
	}
	s.invert(p.lastByte)
	return p.oneOf(s)
}

func (p *parser) assertion(a assertion) *node {
	switch a {
	case textStart, textEnd:
	case lineStart, lineEnd:
		p.lines = true
	case finalEnd:
		p.lastLine = true
	case innerLineStart:
		p.lines, p.lastLine = true, true
	case searchStart:
		p.loose = true
	default:
		p.words = true
	}
	return p.add(&node{op: nAssert, assert: a})
}

// push appends n to a sequence, joining neighbouring literals.
func (p *parser) push(items []*node, n *node) []*node {
	if len(items) == 0 || n.op != nLiteral || items[len(items)-1].op != nLiteral {
		return append(items, n)
	}
	last := items[len(items)-1]
	last.text = append(last.text, n.text...)
	last.min += n.min
	last.size += n.size
	if last.size > maxSize {
		p.tooBig()
	}
	p.nodes--
	return items
}

func (p *parser) concat(items []*node) *node {
	switch len(items) {
	case 0:
		return p.empty()
	case 1:
		return items[0]
	}
	return p.add(&node{op: nConcat, subs: items})
}

func (p *parser) alternate(branches []*node) *node {
	if len(branches) == 1 {
		return branches[0]
	}
	return p.add(&node{op: nAlternate, subs: branches})
}

func (p *parser) repeat(sub *node, least, most int, lazy bool) *node {
	if sub.nullable && !p.syntax.posix() && (most == unbounded || most > 1) {
		p.ordered = true // an empty turn ends Perl's loops, which a DFA cannot tell
	}
	return p.add(&node{op: nRepeat, subs: []*node{sub}, min: least, max: most, lazy: lazy})
}

func (p *parser) newGroup(name string) int {
	p.names = append(p.names, strings.Clone(name))
	return len(p.names) - 1
}

func (p *parser) capture(group int, sub *node) *node {
	return p.add(&node{op: nGroup, group: group, subs: []*node{sub}})
}

func (p *parser) reference(op nodeOp, group int) *node {
	p.loose, p.stateful = true, true
	return p.add(&node{op: op, group: group, fold: p.mode&IgnoreCase != 0})
}

func (p *parser) warnOnce(text string) {
	if !slices.Contains(p.warnings, text) {
		p.warn(text)
	}
}
