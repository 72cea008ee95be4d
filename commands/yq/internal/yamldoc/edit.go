package yamldoc

import (
	"cmp"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// Layout asks for a document to be laid out anew. The zero Layout leaves it as it is.
type Layout struct {
	Indent int  // spaces a level
	Block  bool // no brackets, and no needless quotes
}

// Bracketed reports whether an editable document is one [...] or {...}, as JSON is.
func (d *Document) Bracketed() bool { return d.root.form >= flowSequence }

// Rewrite returns the text of an editable document, changed to hold v. Whatever v
// still has keeps its text and comments. An alias that was not changed stays, and
// so follows a change to its anchor. If the result would not read back as v, it
// is v written anew, and kept is false.
func (d *Document) Rewrite(m *budget.Meter, v ordjson.Value, layout Layout) (text string, kept bool) {
	if layout == (Layout{}) && d.Value.Same(v) {
		return d.text, true
	}
	// The second try is for an anchor that was deleted, or moved below its alias.
	for _, expand := range []bool{false, true} {
		ed := editor{writer: writer{m: m}, src: d.text, layout: layout, expand: expand}
		ed.chooseSteps(d.root)
		ed.root(d.root, v)
		if text = ordjson.OwnString(ed.buf).Str(); ed.readsAs(text, v) {
			return text, true
		}
	}
	return ordjson.OwnString(Append(m, nil, v, cmp.Or(layout.Indent, 2))).Str(), false
}

func (ed *editor) readsAs(text string, v ordjson.Value) bool {
	// Only aliases and merge keys call for the nodes, which take much memory.
	d := Decoder{Meter: ed.m, Text: text, Editable: strings.Contains(text, "&") || strings.Contains(text, "<<")}
	doc, err := d.Next()
	switch {
	case err != nil || d.pos < len(text):
		return false
	case d.Editable:
		return ed.holds(doc.root, v)
	}
	return ed.equal(doc.Value, v)
}

type editor struct {
	writer
	src    string
	layout Layout
	expand bool // write out what aliases and merge keys stand for
}

func (ed *editor) relaying() bool { return ed.layout != Layout{} }

func (ed *editor) copy(from, to int) { ed.text(ed.src[from:to]) }

func (ed *editor) column(at int) int { return at - lineStart(ed.src, at) }

// chooseSteps indents what is new as the document's first nested collections are.
func (ed *editor) chooseSteps(root *node) {
	ed.step, ed.sequenceStep = 0, -1
	if !ed.relaying() {
		ed.learnSteps(root)
	}
	if ed.step = cmp.Or(ed.layout.Indent, ed.step, max(ed.sequenceStep, 2)); ed.sequenceStep < 0 {
		ed.sequenceStep = ed.step
	}
}

func (ed *editor) learnSteps(n *node) {
	for i := 0; i < len(n.entries) && n.form <= blockMapping && (ed.step == 0 || ed.sequenceStep < 0); i++ {
		ed.m.Check()
		e := &n.entries[i]
		if n.form == blockMapping && e.value.form == blockMapping && ed.step == 0 {
			ed.step = ed.column(e.value.start) - ed.column(e.start)
		} else if n.form == blockMapping && e.value.form == blockSequence && ed.sequenceStep < 0 {
			ed.sequenceStep = ed.column(e.value.start) - ed.column(e.start)
		}
		ed.learnSteps(&e.value)
	}
}

// unchanged reports whether n's text will do for v.
func (ed *editor) unchanged(n *node, v ordjson.Value) bool {
	switch {
	case n.form == alias:
		return !ed.expand && ed.equal(n.value, v)
	case n.form > alias:
		return !ed.expand && !ed.relaying() && n.value.Same(v)
	case ed.layout.Block && n.form != plain, ed.relaying() && (n.form == blockText || strings.Contains(ed.src[n.start:n.end], "\n")):
		return false
	}
	return ed.equal(n.value, v)
}

// reusable reports whether v can be made from the entries of n.
func reusable(n *node, v ordjson.Value) bool {
	return len(n.entries) > 0 && n.form != flowPair && n.value.Kind() == v.Kind() && hasEntries(v)
}

// keepsBrackets is for a flow collection. One with comments inside stays so, to keep them.
func (ed *editor) keepsBrackets(n *node, v ordjson.Value) bool {
	text := ed.src[n.start:n.end]
	return reusable(n, v) && (!ed.layout.Block || strings.Contains(text, "\n") && strings.Contains(text, " # "))
}

func (ed *editor) root(n *node, v ordjson.Value) {
	switch above := lineStart(ed.src, n.start); {
	case reusable(n, v) && n.form <= blockMapping:
		ed.copy(0, above)
		ed.trivia(ed.blockEntries(n, v, above, 0), len(ed.src), 0)
	case ed.unchanged(n, v), ed.keepsBrackets(n, v):
		ed.copy(0, n.start)
		ed.inPlace(n, v, false)
		ed.copy(n.end, len(ed.src))
	case n.start == n.end && n.properties == properties{}:
		end := findFrame(ed.m, ed.src).bodyEnd
		ed.copy(0, end)
		ed.document(v)
		ed.copy(end, len(ed.src))
	default:
		ed.copy(0, above)
		if isMarker(ed.src[above:], "---") {
			ed.text("---\n")
		}
		ed.document(v)
		ed.trivia(lineEnd(ed.src, n.end), len(ed.src), 0)
	}
}

// trivia copies lines that are blank or comments. Column is for a new layout.
func (ed *editor) trivia(from, to, column int) {
	if ed.relaying() {
		ed.realign(from, to, column)
	} else {
		ed.copy(from, to)
	}
}

func (ed *editor) realign(from, to, column int) {
	for line := range strings.Lines(ed.src[from:to]) {
		if line = strings.TrimLeft(line, " \t"); line != "\n" {
			ed.padTo(column)
		}
		ed.text(line)
	}
}

// entryEnd returns the end of an entry's lines, which take in the comments below
// it that are indented more than it is.
func (ed *editor) entryEnd(e *entry, column int) int {
	end := lineEnd(ed.src, e.value.end)
	for at := end; at < len(ed.src) && isTrivia(ed.src[at:]); at = lineEnd(ed.src, at) {
		ed.m.Check()
		rest := strings.TrimLeft(ed.src[at:], " \t")
		if isComment := strings.HasPrefix(rest, "#"); isComment && len(ed.src)-at-len(rest) <= column {
			break
		} else if isComment {
			end = lineEnd(ed.src, at)
		}
	}
	return end
}

// blockEntries writes the entries of v from those of n, whose lines begin at from,
// and returns where those end. Column is for a new layout.
func (ed *editor) blockEntries(n *node, v ordjson.Value, from, column int) int {
	ed.descend()
	oldColumn := ed.column(n.start)
	if !ed.relaying() {
		column = oldColumn
	}
	bounds := append(ordjson.Grow(ed.m, []int(nil), len(n.entries)+1), from)
	for i := range n.entries {
		bounds = append(bounds, ed.entryEnd(&n.entries[i], oldColumn))
	}
	steps := ed.plan(n, v)
	dropped := ed.dropped(n, steps)
	for _, s := range steps {
		var e *entry
		if s.old >= 0 {
			e = &n.entries[s.old]
			ed.notesOnDropped(n, bounds, dropped, s.old, column)
			ed.head(bounds[s.old], e.start-oldColumn, column)
		}
		switch {
		case e != nil && ed.keepsKey(e, s.member.Value):
			ed.padTo(column)
			ed.copy(e.start, e.indicator)
			ed.slot(e, s.member.Value, bounds[s.old+1], slot{column: column, keyed: n.form == blockMapping})
		case n.form == blockMapping:
			ed.member(s.member, column)
		default:
			ed.item(s.member.Value, column)
		}
	}
	ed.notesOnDropped(n, bounds, dropped, len(n.entries), column)
	ed.depth--
	return bounds[len(n.entries)]
}

// keepsKey reports whether an entry's start will do before v. One with a question
// mark may span lines, or lack its colon.
func (ed *editor) keepsKey(e *entry, v ordjson.Value) bool {
	if e.isMerge || !isMarker(ed.src[e.start:], "?") {
		return true
	}
	return !ed.relaying() && (ed.src[e.indicator-1] == ':' || v.IsNull())
}

// dropped marks the entries of n that no step uses.
func (ed *editor) dropped(n *node, steps []step) []bool {
	dropped := ordjson.Grow(ed.m, []bool(nil), len(n.entries))
	for range n.entries {
		dropped = append(dropped, true)
	}
	for _, s := range steps {
		if s.old >= 0 {
			dropped[s.old] = false
		}
	}
	return dropped
}

// notesOnDropped keeps the comments that a blank line set apart from the dropped
// entries just before the given one, such as the title of a section.
func (ed *editor) notesOnDropped(n *node, bounds []int, dropped []bool, before, column int) {
	i := before
	for i > 0 && dropped[i-1] {
		i--
	}
	for ; i < before; i++ {
		head := ed.src[bounds[i]:max(bounds[i], lineStart(ed.src, n.entries[i].start))]
		if blank := strings.LastIndex(head, "\n\n"); blank >= 0 && strings.Contains(head[:blank], "#") {
			ed.head(bounds[i], bounds[i]+blank+2, column)
		}
	}
}

// head copies the lines above an entry.
func (ed *editor) head(from, to, column int) {
	if from >= to {
		return
	}
	if len(ed.buf) > 0 && ed.buf[len(ed.buf)-1] != '\n' { // the entry is now the first after a dash
		from = to - len(strings.TrimLeft(ed.src[from:to], " \t\n"))
	}
	ed.trivia(from, to, column)
}

// slot writes v in the place of e's value, from the indicator to end.
func (ed *editor) slot(e *entry, v ordjson.Value, end int, s slot) {
	n := &e.value
	below := lineEnd(ed.src, n.end)
	sameLine := !strings.Contains(ed.src[e.indicator:n.start], "\n")
	switch unchanged := ed.unchanged(n, v); {
	case unchanged && !ed.relaying():
		ed.copy(e.indicator, below)
	case reusable(n, v) && n.form <= blockMapping:
		from := min(lineEnd(ed.src, e.indicator), n.start)
		for !sameLine && from < n.start && strings.ContainsAny(firstToken(ed.src[from:n.start]), "&!") { // properties on a line of their own
			from = lineEnd(ed.src, from)
		}
		if sameLine && ed.relaying() {
			ed.text(" ")
		} else {
			ed.copy(e.indicator, from)
		}
		below = ed.blockEntries(n, v, from, ed.inner(s, v))
	case (unchanged || ed.keepsBrackets(n, v)) && (sameLine || !ed.relaying()):
		ed.copy(e.indicator, n.start)
		ed.inPlace(n, v, false)
		ed.copy(n.end, below)
	default:
		s.prefix, s.comment, s.quote = ed.prefix(n, v), ed.comment(e), ed.quote(n)
		ed.fill(v, s)
		ed.realign(below, end, s.column) // or a text after a bar would take them in
		return
	}
	ed.trivia(below, max(below, end), ed.inner(s, v))
}

func firstToken(s string) string {
	s = strings.TrimLeft(s, " \t")
	return s[:min(len(s), 1)]
}

func (ed *editor) quote(n *node) form {
	if ed.layout.Block {
		return plain
	}
	return n.form
}

// prefix returns the properties that v keeps when it replaces n.
func (ed *editor) prefix(n *node, v ordjson.Value) (prefix string) {
	if n.anchor != "" {
		prefix = " " + n.anchor
	}
	if n.tag != "" && n.tag != "!" && n.value.Kind() == v.Kind() && coreTag(n.tag) != "int" {
		prefix += " " + n.tag
	}
	return prefix
}

// comment returns the comment that describes an entry from its first or last line.
func (ed *editor) comment(e *entry) string {
	n := &e.value
	from, to := e.indicator, min(n.start, lineEnd(ed.src, e.indicator))
	switch {
	case n.form == blockText:
		from, to = n.start, lineEnd(ed.src, n.start)
	case n.form != blockMapping && n.form != blockSequence && !strings.Contains(ed.src[from:to], " #"):
		from, to = n.end, lineEnd(ed.src, n.end)
	}
	rest := strings.TrimSuffix(ed.src[from:to], "\n")
	if i := strings.IndexByte(rest, '#'); i > 0 && isSpace(rest[i-1]) {
		return rest[len(strings.TrimRight(rest[:i], " \t")):]
	}
	return ""
}
