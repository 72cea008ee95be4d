package yamldoc

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
)

// Bracketed reports whether the document was one [...] or {...}, as JSON is.
func (d *Document) Bracketed() bool { return d.bracketed }

// Rewrite returns the document's text, changed to hold n. Whatever n still has keeps
// its lines as they were. It reports false if the result would not read back as n.
func (d *Document) Rewrite(m *budget.Meter, n *Node) (text string, ok bool) {
	mark := m.Held()
	f := findFrame(m, d.text)
	old := parse(m, &Document{text: d.text, preamble: d.preamble}, f, true)
	ed := editor{writer: writer{m: m}, src: d.text}
	if ed.same(old.value, n) {
		m.FreeTo(mark)
		return d.text, true
	}
	ed.chooseSteps(&old)
	ed.root(&old, n, max(f.body, d.preamble), f.bodyEnd)
	text = string(ed.buf)
	m.FreeTo(mark)
	m.Alloc(len(text))
	mark = m.Held()
	defer m.FreeTo(mark)
	decoder := Decoder{Meter: m, Text: text}
	back, err := decoder.Next()
	return text, !ed.failed && err == nil && decoder.pos == len(text) && ed.sameData(back.Root, n)
}

type editor struct {
	writer
	src    string
	failed bool // there is a change to comments that the editor cannot place
}

func (ed *editor) copy(from, to int) { ed.text(ed.src[from:to]) }

func (ed *editor) column(at int) int { return at - lineStart(ed.src, at) }

// chooseSteps indents what is new as the document's first nested collections are.
func (ed *editor) chooseSteps(root *span) {
	ed.step, ed.sequenceStep = 0, -1
	ed.learnSteps(root)
	ed.step = cmp.Or(ed.step, max(ed.sequenceStep, 2))
	if ed.sequenceStep < 0 {
		ed.sequenceStep = ed.step
	}
}

func (ed *editor) learnSteps(n *span) {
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

// same reports whether two trees would be written the same.
func (ed *editor) same(a, b *Node) bool {
	x, y := a.Notes(), b.Notes()
	return x.Head == y.Head && x.Line == y.Line && x.Foot == y.Foot && x.Preamble == y.Preamble && ed.sameContent(a, b)
}

// sameContent is same but for the comments around the two.
func (ed *editor) sameContent(a, b *Node) bool {
	ed.descend()
	same := sameLook(a, b) && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, ed.same)
	ed.depth--
	return same
}

func sameLook(a, b *Node) bool {
	return a.Kind == b.Kind && a.Style == b.Style && a.Notes().Tag == b.Notes().Tag && a.Notes().Anchor == b.Notes().Anchor
}

// sameData reports whether what was read back has the values of n. Quotes make a string of anything.
func (ed *editor) sameData(back, n *Node) bool {
	ed.descend()
	same := (back.Kind == n.Kind || n.IsScalar() && (n.Style != Plain || n.HasOwnTag())) &&
		(back.Value == n.Value || n.Kind == Null) && slices.EqualFunc(back.Content, n.Content, ed.sameData)
	ed.depth--
	return same
}

// reusable reports whether n can be made from the entries of old.
func reusable(old *span, n *Node) bool {
	return len(old.entries) > 0 && old.form != flowPair && len(n.Content) > 0 && sameLook(old.value, n)
}

// root writes the document, whose body lies between two places of the old text.
func (ed *editor) root(old *span, n *Node, body, bodyEnd int) {
	was, now := old.value.Notes(), n.Notes()
	ed.failed = was.Head != now.Head || was.Foot != now.Foot || was.Preamble != now.Preamble || was.Line != now.Line
	switch above := lineStart(ed.src, old.start); {
	case reusable(old, n) && old.form <= blockMapping:
		from := above
		if old.properties == (properties{}) && body < above {
			from = body // the comments on the first entry go with it
			if ed.column(body) > 0 {
				from = lineEnd(ed.src, body)
			}
		}
		ed.copy(0, from)
		ed.copy(ed.blockEntries(old, n, from), len(ed.src))
	case reusable(old, n):
		ed.copy(0, old.start)
		ed.flowEntries(old, n)
		ed.copy(old.end, len(ed.src))
	case old.start == old.end && old.properties == properties{}:
		ed.copy(0, bodyEnd)
		ed.content(n)
		ed.copy(bodyEnd, len(ed.src))
	default:
		ed.failed = true
	}
}

// realign copies lines that are blank or comments, to a new column.
func (ed *editor) realign(from, to, column int) {
	for line := range strings.Lines(ed.src[from:to]) {
		line = strings.TrimLeft(line, " \t")
		if line != "\n" {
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

// plan pairs the entries of n with those of old: by their keys, or by where they were read.
func (ed *editor) plan(old *span, n *Node) *pairing {
	p := newPairing(ed.m, len(old.entries), entryCount(n))
	was := func(i int) *Node { return cmp.Or(entryAt(old.value, i)) }
	now := func(i int) *Node { return cmp.Or(entryAt(n, i)) }
	if n.Kind == Mapping {
		pairBy(p, func(i int) string { return was(i).Value }, func(i int) string { return now(i).Value })
	}
	pairBy(p, func(i int) int32 { return was(i).start }, func(i int) int32 { return now(i).start })
	if n.Kind == Sequence {
		p.pairByPlace()
	}
	return p
}

// blockEntries writes the entries of n from those of old, whose lines begin at from,
// and returns where those end.
func (ed *editor) blockEntries(old *span, n *Node, from int) int {
	ed.descend()
	column := ed.column(old.start)
	bounds := append(budget.Grow(ed.m, []int(nil), len(old.entries)+1, 8), from)
	for i := range old.entries {
		bounds = append(bounds, ed.entryEnd(&old.entries[i], column))
	}
	p := ed.plan(old, n)
	for i, at := range p.from {
		key, value := entryAt(n, i)
		if at < 0 {
			ed.entry(key, value, column)
			continue
		}
		e := &old.entries[at]
		ed.notesOnDropped(old, bounds, p.used, at)
		ed.head(bounds[at], e.start-column, cmp.Or(e.key, e.value.value), cmp.Or(key, value), column)
		ed.padTo(column)
		if key == nil || ed.keepsKey(e, key, value) {
			ed.copy(e.start, e.indicator)
		} else {
			ed.key(key, false)
			ed.text(":")
		}
		ed.slot(e, key, value, bounds[at+1], column)
	}
	ed.notesOnDropped(old, bounds, p.used, len(old.entries))
	ed.depth--
	return bounds[len(old.entries)]
}

// keepsKey reports whether an entry's start will do. One with a question mark may lack its colon.
func (ed *editor) keepsKey(e *entry, key, value *Node) bool {
	return ed.sameContent(e.key, key) && (ed.src[e.indicator-1] == ':' || ed.same(e.value.value, value))
}

// notesOnDropped keeps the comments that a blank line set apart from the dropped
// entries just before the given one, such as the title of a section.
func (ed *editor) notesOnDropped(old *span, bounds []int, used []bool, before int) {
	i := before
	for i > 0 && !used[i-1] {
		i--
	}
	for ; i < before; i++ {
		head := ed.src[bounds[i]:max(bounds[i], lineStart(ed.src, old.entries[i].start))]
		if blank := strings.LastIndex(head, "\n\n"); blank >= 0 && strings.Contains(head[:blank], "#") {
			ed.linesAbove(head[:blank+2])
		}
	}
}

// head writes the lines above an entry, with the comment that now has in place of old's.
func (ed *editor) head(from, to int, old, now *Node, column int) {
	lines, was, is := ed.src[from:max(from, to)], old.Notes(), now.Notes()
	ed.failed = ed.failed || was.Foot != is.Foot
	if was.Head == is.Head {
		ed.linesAbove(lines)
		return
	}
	if was.Head != "" {
		first, _, _ := strings.Cut(was.Head, "\n")
		at := strings.Index(lines, first)
		ed.failed = ed.failed || at < 0
		lines = lines[:lineStart(lines, max(at, 0))]
	}
	ed.linesAbove(lines)
	ed.comments(is.Head, column)
}

func (ed *editor) linesAbove(lines string) {
	if !ed.atLineStart() { // the entry is now the first after a dash
		lines = strings.TrimLeft(lines, " \t\n")
	}
	ed.text(lines)
}

// slot writes value in the place of e's, from the indicator to end.
func (ed *editor) slot(e *entry, key, value *Node, end, column int) {
	old := &e.value
	below := lineEnd(ed.src, old.end)
	sameComment := lineComment(e.key, old.value) == lineComment(key, value)
	if key != nil {
		ed.failed = ed.failed || old.value.Notes().Head != value.Notes().Head || old.value.Notes().Foot != value.Notes().Foot
	}
	switch {
	case sameComment && ed.sameContent(old.value, value):
		ed.copy(e.indicator, below)
	case reusable(old, value) && old.form <= blockMapping && (sameComment || key != nil && old.properties == properties{}):
		from := ed.afterProperties(e)
		if sameComment {
			ed.copy(e.indicator, from)
		} else {
			ed.text(spaced(" ", lineComment(key, value)), "\n")
		}
		below = ed.blockEntries(old, value, from)
	case reusable(old, value) && old.form > blockMapping && sameComment:
		ed.copy(e.indicator, old.start)
		ed.flowEntries(old, value)
		ed.copy(old.end, below)
	default:
		s := slot{column: column, keyed: key != nil, comment: spaced(" ", lineComment(key, value))}
		if sameComment && s.comment != "" {
			s.comment = cmp.Or(ed.spacedComment(e), s.comment)
		}
		ed.fill(value, s)
		if old.form != blockMapping && old.form != blockSequence {
			ed.realign(below, end, column) // or a text after a bar would take them in
		}
		return
	}
	ed.copy(below, max(below, end))
}

// afterProperties returns where the lines of the entries of e's value begin.
func (ed *editor) afterProperties(e *entry) int {
	start := e.value.start
	from := min(lineEnd(ed.src, e.indicator), start)
	for from < start && startsWithProperty(ed.src[from:start]) {
		from = lineEnd(ed.src, from)
	}
	return from
}

func startsWithProperty(text string) bool {
	text = strings.TrimLeft(text, " \t")
	return strings.HasPrefix(text, "&") || strings.HasPrefix(text, "!")
}

// spacedComment returns the comment beside an entry, with the spaces before it.
func (ed *editor) spacedComment(e *entry) string {
	text := lineComment(e.key, e.value.value)
	lines := ed.src[e.indicator:lineEnd(ed.src, e.value.end)]
	at := strings.Index(lines, text+"\n")
	if at <= 0 || !isSpace(lines[at-1]) {
		return ""
	}
	return lines[len(strings.TrimRight(lines[:at], " \t")):at] + text
}
