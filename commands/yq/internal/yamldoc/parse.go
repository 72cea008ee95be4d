package yamldoc

import (
	"fmt"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
)

// form is how a node is written.
type form uint8

const (
	plain form = iota // also a node with no text
	quotedText
	blockText // after | or >
	alias
	blockSequence
	blockMapping
	flowSequence
	flowMapping
	flowPair // [key: value], a mapping with no braces
)

// span is a node, and the text that it was read from.
type span struct {
	value *Node
	form  form
	properties
	start, end int     // of its content, which follows the properties
	entries    []entry // of a collection, if the parser keeps them
}

// properties are a node's anchor and tag, with their & and !.
type properties struct{ anchor, tag string }

// entry is an element of a sequence, or a key and its value.
type entry struct {
	start     int
	indicator int   // just after the dash or the colon, or else where the value may start
	key       *Node // nil in a sequence
	value     span
}

// fault is the panic value with which the parser gives up.
type fault struct {
	at      int
	problem string
}

type parser struct {
	m    *budget.Meter
	s    string
	pos  int
	keep bool

	line   int // where the current line starts
	indent int // how many spaces start it
	first  int // where its first token is

	depth   int
	anchors map[string]*Node
	doc     *Document

	pending    []comment
	afterBlank bool  // the line above is empty
	last       *Node // what a comment on this line would be beside
}

// parse reads a document. With keep, the result has the spans of all the entries.
func parse(m *budget.Meter, doc *Document, f frame, keep bool) span {
	p := parser{m: m, doc: doc, s: doc.text[:f.bodyEnd], pos: max(f.body, doc.preamble), keep: keep, first: -1}
	if f.directed && !f.marked {
		p.fail(`a directive must be followed by "---"`)
	}
	p.line = lineStart(p.s, p.pos)
	if p.line == p.pos {
		p.startLine()
	}
	root := p.block(-1, afterMarker)
	p.skip()
	if p.pos < len(p.s) {
		p.fail("did not find expected <document start>")
	}
	notes := root.value.Notes()
	notes.Preamble, notes.Foot = doc.text[:doc.preamble], p.takeComments(len(p.pending))
	root.value.SetNotes(m, notes)
	return root
}

func (p *parser) newSpan(f form, kind Kind, start int) span {
	n := New(p.m, kind, "")
	n.Doc, n.start = p.doc, int32(start+1)
	if f >= flowSequence {
		n.Style = Flow
	}
	return span{value: n, form: f, start: start, end: start}
}

func (p *parser) fail(format string, args ...any) {
	panic(fault{min(p.pos, max(len(p.s)-1, 0)), fmt.Sprintf(format, args...)})
}

// at returns the byte so far ahead. The end of the text looks like the end of a line.
func (p *parser) at(ahead int) byte {
	if i := p.pos + ahead; i < len(p.s) {
		return p.s[i]
	}
	return '\n'
}

func (p *parser) atIndicator(c byte) bool { return p.at(0) == c && isSpace(p.at(1)) }

func (p *parser) atLineStart() bool { return p.pos == p.first }

func (p *parser) skipBlanks() {
	for p.at(0) == ' ' || p.at(0) == '\t' {
		p.pos++
	}
}

// startLine moves from the start of a line to its first token.
func (p *parser) startLine() {
	p.m.Check()
	for p.line = p.pos; p.at(0) == ' '; {
		p.pos++
	}
	p.indent = p.pos - p.line
	p.skipBlanks()
	p.first = p.pos
}

// skip moves to the next token.
func (p *parser) skip() {
	for p.skipBlanks(); p.pos < len(p.s) && (p.s[p.pos] == '\n' || p.s[p.pos] == '#'); p.startLine() {
		p.noteLineEnd()
		p.pos = lineEnd(p.s, p.pos)
	}
}

func lineStart(s string, at int) int { return strings.LastIndexByte(s[:at], '\n') + 1 }

// lineEnd returns where the next line starts.
func lineEnd(s string, at int) int {
	if i := strings.IndexByte(s[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(s)
}

func (p *parser) descend() {
	p.depth++
	p.m.Nest(p.depth, MaxDepth)
}

// place is what a block node follows.
type place uint8

const (
	afterMarker   place = iota
	afterKey            // a sequence may have the key's indentation
	afterDash           // a collection may start on the same line
	afterQuestion       // both
)

// block parses a node that is indented more than parent.
func (p *parser) block(parent int, where place) span {
	var outer properties // those on lines of their own
	for end := p.pos; ; end = p.pos {
		p.skip()
		besideKey := (where == afterKey || where == afterQuestion) && p.indent == parent && p.atIndicator('-')
		if p.pos == len(p.s) || p.atLineStart() && p.indent <= parent && !besideKey {
			return p.finish(p.newSpan(plain, Null, end), outer)
		}
		start, line, mayOpen := p.pos, p.line, p.atLineStart() || where >= afterDash
		if p.atIndicator('-') || p.atIndicator('?') {
			return p.finish(p.open(start, mayOpen, nil), outer)
		}
		own := p.properties(properties{}, false)
		if own != (properties{}) && isTrivia(p.s[p.pos:]) {
			outer = p.combine(outer, own)
			continue
		}
		p.skipBlanks()
		if p.at(0) == '|' || p.at(0) == '>' {
			return p.finish(p.blockText(parent), p.combine(outer, own))
		}
		n := p.content(parent, false)
		p.skipBlanks()
		if !p.atIndicator(':') {
			return p.finish(n, p.combine(outer, own))
		}
		key := p.finish(n, own)
		key.value.IsKey = true
		return p.finish(p.open(start, mayOpen && line == p.line, &key), outer)
	}
}

// open parses a block collection, of which the first key may have been read.
func (p *parser) open(start int, allowed bool, key *span) span {
	isSequence := key == nil && p.at(0) == '-'
	switch {
	case !allowed && isSequence:
		p.fail("block sequence entries are not allowed in this context")
	case !allowed:
		p.fail("mapping values are not allowed in this context")
	}
	p.refuseTab(start)
	p.descend()
	c := collection{p, p.newSpan(blockMapping, Mapping, start)}
	if isSequence {
		c.form, c.value.Kind = blockSequence, Sequence
	}
	for column := start - p.line; ; start, key = p.pos, nil {
		head, at := p.takeComments(len(p.pending)), len(c.value.Content)
		if isSequence {
			p.pos, p.last = p.pos+1, nil
			c.add(start, start+1, nil, p.block(column, afterDash))
		} else {
			c.blockPair(start, column, key)
		}
		p.setHead(c.value.Content[at], head)
		if !c.continues(column) {
			p.depth--
			return c.span
		}
	}
}

func (p *parser) refuseTab(start int) {
	if start > p.line && p.s[start-1] == '\t' || start == p.first && start-p.line > p.indent {
		p.fail("found a tab character where indentation is expected")
	}
}

// collection is a node whose entries are being read.
type collection struct {
	*parser
	span
}

// continues moves to the next entry of a block collection, if there is one.
func (c *collection) continues(column int) bool {
	c.skip()
	c.takeFoot(column)
	switch isSequence := c.form == blockSequence; {
	case c.pos == len(c.s):
		return false
	case c.atLineStart() && c.indent < column:
		c.refuseTab(c.pos)
		return false
	case c.atLineStart() && c.indent == column && isSequence == c.atIndicator('-'):
		c.refuseTab(c.pos)
		return true
	case !isSequence:
		c.fail("did not find expected key")
	case !c.atLineStart() || c.indent > column:
		c.fail("did not find expected '-' indicator")
	}
	return false
}

func (c *collection) blockPair(start, column int, key *span) {
	if key == nil && c.atIndicator('?') {
		c.pos++
		key := c.block(column, afterQuestion)
		c.skip()
		if c.atLineStart() && c.indent == column && c.atIndicator(':') {
			c.pos++
			indicator := c.pos
			c.add(start, indicator, &key, c.block(column, afterQuestion))
		} else {
			c.add(start, key.end, &key, c.newSpan(plain, Null, key.end))
		}
		return
	}
	if key == nil {
		line, own := c.line, c.parser.properties(properties{}, false)
		c.skipBlanks()
		n := c.finish(c.content(column, false), own)
		c.skipBlanks()
		if !c.atIndicator(':') || c.line != line {
			c.pos = start
			c.fail("could not find expected ':'")
		}
		key, n.value.IsKey = &n, true
	}
	c.pos++
	indicator := c.pos
	c.add(start, indicator, key, c.block(column, afterKey))
}

// add takes an entry, whose key is nil in a sequence.
func (c *collection) add(start, indicator int, key *span, value span) {
	e := entry{start: start, indicator: indicator, value: value}
	if key != nil {
		e.key = key.value
		c.value.Add(key.value)
	}
	c.value.Add(value.value)
	c.end = value.end
	if c.keep {
		c.m.Alloc(entrySize)
		c.entries = append(c.entries, e)
	}
}

// entrySize is what an entry takes, with the spare room in its list.
const entrySize = 160

// properties reads any anchor and tag on this line, and stops just after them.
func (p *parser) properties(have properties, inFlow bool) properties {
	for {
		end := p.pos
		p.skipBlanks()
		switch p.at(0) {
		case '&':
			have = p.combine(have, properties{anchor: p.name()})
		case '!':
			have = p.combine(have, properties{tag: p.name()})
		default:
			p.pos = end
			return have
		}
		if !isSpace(p.at(0)) && !inFlow {
			p.fail("did not find expected whitespace or line break")
		}
	}
}

// name reads an anchor, an alias or a tag, with its first character.
func (p *parser) name() string {
	start, verbatim := p.pos, p.at(0) == '!' && p.at(1) == '<'
	for p.pos++; !isSpace(p.at(0)) && (verbatim || !isFlowIndicator(p.at(0))); p.pos++ {
		verbatim = verbatim && p.at(0) != '>'
	}
	if p.pos == start+1 && p.s[start] != '!' {
		p.fail("did not find the name of an anchor")
	}
	return p.s[start:p.pos]
}

func (p *parser) combine(a, b properties) properties {
	if a.anchor != "" && b.anchor != "" || a.tag != "" && b.tag != "" {
		p.fail("a node may have one anchor and one tag")
	}
	return properties{a.anchor + b.anchor, a.tag + b.tag}
}

// finish gives a node its properties, and a scalar its kind.
func (p *parser) finish(s span, own properties) span {
	n := s.value
	s.properties = own
	if s.form == alias && own != (properties{}) {
		p.fail("an alias cannot have an anchor or a tag")
	}
	if s.form == plain && own.tag != "!" {
		n.Kind = KindOf(n.Value)
	}
	if own.tag != "" {
		tag := own.tag
		if name, ok := strings.CutPrefix(tag, "!<tag:yaml.org,2002:"); ok {
			tag = "!!" + strings.TrimSuffix(name, ">")
		}
		n.SetTag(p.m, tag)
		n.Annotate(p.m).Tag = tag
	}
	if own.anchor != "" {
		p.m.Alloc(64)
		if p.anchors == nil {
			p.anchors = map[string]*Node{}
		}
		n.Annotate(p.m).Anchor, p.anchors[own.anchor[1:]] = own.anchor[1:], n
	}
	if s.start < s.end && s.form != blockMapping && s.form != blockSequence {
		p.last = n
	}
	return s
}

// content parses an alias, a scalar or a flow collection. It may be empty.
func (p *parser) content(parent int, inFlow bool) span {
	if p.at(0) == '[' || p.at(0) == '{' {
		return p.flow()
	}
	s := p.newSpan(plain, String, p.pos)
	switch n := s.value; p.at(0) {
	case '*':
		s.form, n.Kind, n.Value = alias, Alias, p.name()[1:]
		n.Annotate(p.m).Target = p.anchors[n.Value]
		if n.notes.Target == nil {
			p.fail("unknown anchor '%.60s' referenced", n.Value)
		}
	case '"':
		s.form, n.Style, n.Value = quotedText, DoubleQuoted, p.quoted()
	case '\'':
		s.form, n.Style, n.Value = quotedText, SingleQuoted, p.quoted()
	default:
		n.Value = p.plain(parent, inFlow)
	}
	s.end = p.pos
	return s
}
