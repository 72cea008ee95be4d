package yamldoc

import (
	"fmt"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// form is how a node is written.
type form uint8

const (
	plain form = iota // also a node with no text
	singleQuoted
	doubleQuoted
	blockText // after | or >
	alias
	blockSequence
	blockMapping
	flowSequence
	flowMapping
	flowPair // [key: value], a mapping with no braces
)

type node struct {
	value ordjson.Value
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
	indicator int // just after the dash or the colon, or else where the value may start
	key       string
	isMerge   bool
	value     node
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
	anchors map[string]ordjson.Value
}

func parse(m *budget.Meter, text string, f frame, keep bool) node {
	p := parser{m: m, s: text[:f.bodyEnd], pos: f.body, keep: keep, first: -1}
	if f.directed && !f.marked {
		p.fail(`a directive must be followed by "---"`)
	}
	if p.line = lineStart(text, p.pos); !f.marked {
		p.startLine()
	}
	root := p.block(-1, afterMarker)
	if p.skip(); p.pos < len(p.s) {
		p.fail("did not find expected <document start>")
	}
	return root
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
	p.m.Nest(p.depth, maxDepth)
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
func (p *parser) block(parent int, where place) node {
	var outer properties // those on lines of their own
	for end := p.pos; ; end = p.pos {
		p.skip()
		besideKey := (where == afterKey || where == afterQuestion) && p.indent == parent && p.atIndicator('-')
		if p.pos == len(p.s) || p.atLineStart() && p.indent <= parent && !besideKey {
			return p.finish(node{start: end, end: end, value: ordjson.String("")}, outer)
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
		if p.skipBlanks(); p.at(0) == '|' || p.at(0) == '>' {
			return p.finish(p.blockText(parent), p.combine(outer, own))
		}
		n := p.content(parent, false)
		if p.skipBlanks(); !p.atIndicator(':') {
			return p.finish(n, p.combine(outer, own))
		}
		key := p.finish(n, own)
		return p.finish(p.open(start, mayOpen && line == p.line, &key), outer)
	}
}

// open parses a block collection, of which the first key may have been read.
func (p *parser) open(start int, allowed bool, key *node) node {
	isSequence := key == nil && p.at(0) == '-'
	switch {
	case !allowed && isSequence:
		p.fail("block sequence entries are not allowed in this context")
	case !allowed:
		p.fail("mapping values are not allowed in this context")
	}
	p.refuseTab(start)
	p.descend()
	c := collection{parser: p, node: node{form: blockMapping, start: start}}
	if isSequence {
		c.form = blockSequence
	}
	for column := start - p.line; ; start, key = p.pos, nil {
		if isSequence {
			p.pos++
			c.add(start, start+1, nil, p.block(column, afterDash))
		} else {
			c.blockPair(start, column, key)
		}
		if !c.continues(column) {
			p.depth--
			return c.close()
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
	node
	items     []ordjson.Value
	members   *ordjson.Object
	inherited map[string]bool // the keys that a merge gave and no entry has
}

// continues moves to the next entry of a block collection, if there is one.
func (c *collection) continues(column int) bool {
	c.skip()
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

func (c *collection) blockPair(start, column int, key *node) {
	if key == nil && c.atIndicator('?') {
		c.pos++
		key := c.block(column, afterQuestion)
		if c.skip(); c.atLineStart() && c.indent == column && c.atIndicator(':') {
			c.pos++
			indicator := c.pos
			c.add(start, indicator, &key, c.block(column, afterQuestion))
		} else {
			c.add(start, key.end, &key, node{start: key.end, end: key.end})
		}
		return
	}
	if key == nil {
		line, own := c.line, c.parser.properties(properties{}, false)
		c.skipBlanks()
		n := c.finish(c.content(column, false), own)
		if c.skipBlanks(); !c.atIndicator(':') || c.line != line {
			c.pos = start
			c.fail("could not find expected ':'")
		}
		key = &n
	}
	c.pos++
	indicator := c.pos
	c.add(start, indicator, key, c.block(column, afterKey))
}

// add takes an entry, whose key is nil in a sequence.
func (c *collection) add(start, indicator int, key *node, value node) {
	c.m.Check()
	e := entry{start: start, indicator: indicator, value: value}
	if c.end = value.end; key == nil {
		c.items = append(ordjson.Grow(c.m, c.items, 1), value.value)
	} else {
		e.key, e.isMerge = c.keyText(key), key.form == plain && key.value.Str() == "<<" && key.tag != "!!str"
		c.set(&e)
	}
	if c.keep {
		c.entries = append(ordjson.Grow(c.m, c.entries, 1), e)
	}
}

// keyText returns the string that a key becomes, since JSON has no other keys.
func (c *collection) keyText(key *node) string {
	switch {
	case key.value.Kind() == ordjson.KindString:
		return key.value.Str()
	case key.form == plain:
		return c.s[key.start:key.end]
	}
	return ordjson.OwnString((&ordjson.Printer{Meter: c.m}).Append(nil, key.value)).Str()
}

func (c *collection) set(e *entry) {
	if c.members == nil {
		c.members = ordjson.NewObject(c.m, 4)
	}
	if e.isMerge {
		c.merge(e)
		return
	}
	if _, found := c.members.Get(c.m, e.key); found && !c.inherited[e.key] {
		c.pos = e.start
		c.fail("mapping key %s is repeated", ordjson.Abbreviate(c.m, ordjson.String(e.key)))
	}
	delete(c.inherited, e.key)
	c.members.Set(c.m, e.key, e.value.value)
}

// mergeSources returns the mappings that a merge key's value names.
func mergeSources(v ordjson.Value) []ordjson.Value {
	if v.Kind() == ordjson.KindArray {
		return v.Items()
	}
	return []ordjson.Value{v}
}

func (c *collection) merge(e *entry) {
	if c.inherited == nil {
		c.inherited = map[string]bool{}
	}
	for _, source := range mergeSources(e.value.value) {
		if source.Kind() != ordjson.KindObject {
			c.pos = e.start
			c.fail("the value of << must be a mapping or a list of mappings")
		}
		for _, member := range source.Members() {
			c.m.Churn(ordjson.MemberSize)
			if _, found := c.members.Get(c.m, member.Key); !found {
				c.members.Add(c.m, member.Key, member.Value)
				c.inherited[member.Key] = true
			}
		}
	}
}

func (c *collection) close() node {
	if len(c.entries) < cap(c.entries) { // the spare room would last as long as the document
		c.entries = append(ordjson.Grow(c.m, []entry(nil), len(c.entries)), c.entries...)
	}
	switch c.m.Churn(ordjson.ContainerSize); {
	case c.form == blockSequence || c.form == flowSequence:
		c.value = ordjson.ArrayOf(c.items...)
	case c.members == nil:
		c.value = ordjson.ObjectOf()
	default:
		c.value = c.members.Value()
	}
	return c.node
}

// properties reads any anchor and tag on this line, and stops just after them.
func (p *parser) properties(have properties, inFlow bool) properties {
	for {
		end := p.pos
		switch p.skipBlanks(); p.at(0) {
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

// finish gives a node its properties, and a scalar, whose value is its text so far, its type.
func (p *parser) finish(n node, own properties) node {
	switch n.properties = own; {
	case n.form == alias && own != properties{}:
		p.fail("an alias cannot have an anchor or a tag")
	case n.form <= blockText:
		n.value = p.typed(n.value.Str(), n.form, own.tag)
	}
	if own.anchor != "" {
		if p.m.Churn(2 * ordjson.MemberSize); p.anchors == nil {
			p.anchors = map[string]ordjson.Value{}
		}
		p.anchors[own.anchor[1:]] = n.value
	}
	return n
}

// content parses an alias, a scalar or a flow collection. It may be empty.
func (p *parser) content(parent int, inFlow bool) node {
	n := node{start: p.pos}
	switch p.at(0) {
	case '[', '{':
		return p.flow()
	case '*':
		name, found := p.name()[1:], false
		if n.value, found = p.anchors[name]; !found {
			p.fail("unknown anchor %s referenced", ordjson.Abbreviate(p.m, ordjson.String(name)))
		}
		n.form = alias
	case '"':
		n.form, n.value = doubleQuoted, p.quoted()
	case '\'':
		n.form, n.value = singleQuoted, p.quoted()
	default:
		n.value = p.plain(parent, inFlow)
	}
	n.end = p.pos
	return n
}
