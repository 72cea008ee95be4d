// Package merge3 merges two edits of one text, line by line and under the budget.
// It serves diff3 and git.
package merge3

import (
	"bytes"
	"math"
	"strings"
	"unicode"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/linediff"
)

// Region is a stretch of the base that one side or both have changed, with what each has there.
type Region struct {
	Base, Ours, Theirs         linediff.Range
	OursChanged, TheirsChanged bool
}

// cursor goes through one side's changes.
type cursor struct {
	changes []linediff.Change
	growth  int // the lines that the changes so far have added
}

func (c *cursor) nextStart() int {
	if len(c.changes) == 0 {
		return math.MaxInt
	}
	return c.changes[0].Old.Start
}

// take adds the changes that overlap or touch a stretch of the base to it, and reports whether there were any.
func (c *cursor) take(base *linediff.Range) (took bool) {
	for c.nextStart() <= base.End {
		change := c.changes[0]
		base.End = max(base.End, change.Old.End)
		c.changes, c.growth, took = c.changes[1:], change.New.End-change.Old.End, true
	}
	return took
}

// Regions lines up the changes that turn a base into ours and into theirs. They stay charged to m.
func Regions(m *budget.Meter, ourChanges, theirChanges []linediff.Change) []Region {
	var regions []Region
	ours, theirs := cursor{changes: ourChanges}, cursor{changes: theirChanges}
	for len(ours.changes)+len(theirs.changes) > 0 {
		start := min(ours.nextStart(), theirs.nextStart())
		r := Region{Base: linediff.Range{Start: start, End: start}}
		r.Ours.Start, r.Theirs.Start = start+ours.growth, start+theirs.growth
		for grew := true; grew; {
			m.Check()
			tookOurs := ours.take(&r.Base)
			grew = theirs.take(&r.Base)
			r.OursChanged, r.TheirsChanged = r.OursChanged || tookOurs, r.TheirsChanged || grew
		}
		r.Ours.End, r.Theirs.End = r.Base.End+ours.growth, r.Base.End+theirs.growth
		regions = append(budget.Grow(m, regions, 1, 56), r)
	}
	return regions
}

// Style is how a conflict is shown.
type Style uint8

// The styles, as git's merge.conflictStyle names them.
const (
	Plain   Style = iota // the lines in which the two sides differ
	Diff3                // both sides in full, and the base
	Zealous              // Diff3, without the lines that start or end both sides
)

// Favour says what takes the place of a conflict.
type Favour uint8

// The choices. The zero Favour leaves conflicts marked.
const (
	Ours Favour = 1 << iota
	Theirs
	Union = Ours | Theirs
)

// Options tune Merge.
type Options struct {
	OurLabel, BaseLabel, TheirLabel string

	Style  Style
	Favour Favour
	Diff   linediff.GitOptions
	// LongerMarkers adds to the seven characters of a marker.
	LongerMarkers int
	// JoinAcrossPunctuation also joins conflicts that only lines with no letter or digit keep apart.
	JoinAcrossPunctuation bool
}

type merger struct {
	Options
	m                  *budget.Meter
	base, ours, theirs linediff.Text
	out                []byte
}

// Merge merges as git does, and counts the conflicts. The result stays charged to m.
func Merge(m *budget.Meter, base, ours, theirs []byte, o Options) (merged []byte, conflicts int) {
	mark := m.Held()
	g := &merger{Options: o, m: m, base: linediff.Split(m, base), ours: linediff.Split(m, ours), theirs: linediff.Split(m, theirs)}
	var regions []Region
	for _, r := range Regions(m, g.compare(g.base, g.ours), g.compare(g.base, g.theirs)) {
		for _, part := range g.narrow(r) {
			regions = g.add(regions, part)
		}
	}
	at := 0
	for _, r := range regions {
		g.write(g.ours.Lines(linediff.Range{Start: at, End: r.Ours.Start}))
		at = r.Ours.End
		switch {
		case !r.TheirsChanged || r.OursChanged && o.Favour == Ours:
			g.write(g.ours.Lines(r.Ours))
		case !r.OursChanged || o.Favour == Theirs:
			g.write(g.theirs.Lines(r.Theirs))
		case o.Favour == Union:
			g.writeWhole(g.ours.Lines(r.Ours))
			g.write(g.theirs.Lines(r.Theirs))
		default:
			g.writeConflict(r)
			conflicts++
		}
	}
	g.write(g.ours.Lines(linediff.Range{Start: at, End: g.ours.Len()}))
	m.FreeTo(mark)
	m.Alloc(cap(g.out))
	return g.out, conflicts
}

func (g *merger) compare(a, b linediff.Text) []linediff.Change {
	return linediff.CompareAsGit(g.m, a, b, g.Diff)
}

// narrow returns the parts of a region that both sides changed in which they disagree.
func (g *merger) narrow(r Region) []Region {
	if !r.OursChanged || !r.TheirsChanged {
		return []Region{r}
	}
	differences := g.compare(linediff.Split(g.m, g.ours.Lines(r.Ours)), linediff.Split(g.m, g.theirs.Lines(r.Theirs)))
	if len(differences) == 0 {
		return nil
	}
	if g.Style == Plain {
		parts := make([]Region, len(differences))
		for i, d := range differences {
			parts[i] = r
			parts[i].Ours = linediff.Range{Start: r.Ours.Start + d.Old.Start, End: r.Ours.Start + d.Old.End}
			parts[i].Theirs = linediff.Range{Start: r.Theirs.Start + d.New.Start, End: r.Theirs.Start + d.New.End}
		}
		return parts
	}
	agree := func(ours, theirs int) bool {
		return g.Style == Zealous && min(r.Ours.Len(), r.Theirs.Len()) > 0 && bytes.Equal(g.ours.Line(ours), g.theirs.Line(theirs))
	}
	for agree(r.Ours.Start, r.Theirs.Start) {
		r.Ours.Start, r.Theirs.Start = r.Ours.Start+1, r.Theirs.Start+1
	}
	for agree(r.Ours.End-1, r.Theirs.End-1) {
		r.Ours.End, r.Theirs.End = r.Ours.End-1, r.Theirs.End-1
	}
	return []Region{r}
}

// add appends a region. Two conflicts with little between them read better as one.
func (g *merger) add(regions []Region, r Region) []Region {
	if len(regions) > 0 && g.Style == Plain && r.OursChanged && r.TheirsChanged {
		last := &regions[len(regions)-1]
		between := linediff.Range{Start: last.Ours.End, End: r.Ours.Start}
		isWord := func(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }
		little := between.Len() <= 3 || g.JoinAcrossPunctuation && !bytes.ContainsFunc(g.ours.Lines(between), isWord)
		if last.OursChanged && last.TheirsChanged && little {
			last.Ours.End, last.Theirs.End = r.Ours.End, r.Theirs.End
			return regions
		}
	}
	return append(budget.Grow(g.m, regions, 1, 56), r)
}

func (g *merger) write(text []byte) { g.out = budget.Append(g.m, g.out, text) }

// lineEnd returns the line ending that the texts use.
func (g *merger) lineEnd() string {
	for _, text := range []linediff.Text{g.base, g.ours, g.theirs} {
		if text.Len() > 0 && !bytes.HasSuffix(text.Line(0), []byte("\r\n")) {
			return "\n"
		}
	}
	return "\r\n"
}

// writeWhole writes lines, and ends the last if it has no ending.
func (g *merger) writeWhole(lines []byte) {
	g.write(lines)
	if len(lines) > 0 && lines[len(lines)-1] != '\n' {
		g.write([]byte(g.lineEnd()))
	}
}

func (g *merger) writeConflict(r Region) {
	marker := func(sign, label string) {
		g.write([]byte(strings.TrimSuffix(strings.Repeat(sign, 7+g.LongerMarkers)+" "+label, " ") + g.lineEnd()))
	}
	marker("<", g.OurLabel)
	g.writeWhole(g.ours.Lines(r.Ours))
	if g.Style != Plain {
		marker("|", g.BaseLabel)
		g.writeWhole(g.base.Lines(r.Base))
	}
	marker("=", "")
	g.writeWhole(g.theirs.Lines(r.Theirs))
	marker(">", g.TheirLabel)
}
