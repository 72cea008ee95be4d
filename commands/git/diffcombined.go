package git

import (
	"bytes"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/linediff"
)

// combinedRow is a line of a merge's result, or one that it dropped.
type combinedRow struct {
	text    []byte
	dropped bool
	parents uint64 // those that had the dropped line, or that lacked the line of the result
	line    int    // the line of the result that it is, or that it comes before
}

// combine lines up a merge's result with all its parents.
func (d *differ) combine(parents []file, result linediff.Text) (rows []combinedRow) {
	d.git.Meter.Alloc(128 * (result.Len() + 1))
	lacking, dropped := make([]uint64, result.Len()), make([][]combinedRow, result.Len()+1)
	for p, parent := range parents {
		text := linediff.Split(d.git.Meter, d.git.content(parent))
		d.git.Meter.Alloc(128 * text.Len())
		for _, e := range linediff.CompareAsGit(d.git.Meter, text, result, d.lines) {
			for i := e.New.Start; i < e.New.End; i++ {
				lacking[i] |= 1 << p
			}
			dropped[e.New.Start] = d.addDropped(dropped[e.New.Start], text.Lines(e.Old), 1<<p, e.New.Start)
		}
	}
	for i, lost := range dropped {
		rows = append(rows, lost...)
		if i < result.Len() {
			rows = append(rows, combinedRow{text: endedLines(result.Line(i)), parents: lacking[i], line: i})
		}
	}
	return rows
}

// addDropped adds one parent's dropped lines to those of the others, sharing the rows that are equal.
func (d *differ) addDropped(rows []combinedRow, lines []byte, parent uint64, line int) (merged []combinedRow) {
	var known []byte
	for _, row := range rows {
		known = append(known, row.text...)
	}
	added, at := linediff.Split(d.git.Meter, endedLines(lines)), 0
	edits := linediff.CompareAsGit(d.git.Meter, linediff.Split(d.git.Meter, known), added, linediff.GitOptions{Algorithm: linediff.Minimal})
	for _, e := range append(edits, linediff.Change{Old: linediff.Range{Start: len(rows), End: len(rows)}}) {
		for i := at; i < e.Old.Start; i++ {
			rows[i].parents |= parent
		}
		merged, at = append(merged, rows[at:e.Old.End]...), e.Old.End
		for i := e.New.Start; i < e.New.End; i++ {
			merged = append(merged, combinedRow{added.Line(i), true, parent, line})
		}
	}
	return merged
}

// combinedHunks returns the lines of the result to show. A dense diff leaves out where the result simply took one side.
func (d *differ) combinedHunks(rows []combinedRow, parents int, dense bool) (hunks []linediff.Range) {
	changed := slices.DeleteFunc(slices.Clone(rows), func(r combinedRow) bool { return r.parents == 0 })
	end := func(r combinedRow) int { return r.line + choose(r.dropped, 0, 1) }
	for len(changed) > 0 {
		n := 1
		for n < len(changed) && changed[n].line < max(end(changed[n-1])+d.context, changed[n-1].line+2) {
			n++
		}
		group := changed[:n]
		changed = changed[n:]
		uniform := !slices.ContainsFunc(group, func(r combinedRow) bool { return r.parents != group[0].parents })
		if dense && uniform && group[0].parents != 1<<parents-1 {
			continue
		}
		shown := linediff.Range{Start: max(group[0].line-d.context, 0), End: max(end(group[n-1])+d.context, group[n-1].line+1)}
		if last := len(hunks) - 1; last >= 0 && shown.Start <= hunks[last].End {
			hunks[last].End = shown.End
		} else {
			hunks = append(hunks, shown)
		}
	}
	return hunks
}

// printCombined prints one file of a combined diff. A conflict is named even if it has no hunks.
func (d *differ) printCombined(parents []file, result file, dense, isConflict bool) {
	defer d.git.Meter.FreeTo(d.git.Meter.Held())
	data := d.git.content(result)
	binary := isBinary(data) || slices.ContainsFunc(parents, func(f file) bool { return isBinary(d.git.content(f)) })
	rows := d.combine(parents, linediff.Split(d.git.Meter, data))
	hunks := choose(binary || !result.Exists(), nil, d.combinedHunks(rows, len(parents), dense))
	modesDiffer := slices.ContainsFunc(parents, func(f file) bool { return f.Mode != result.Mode })
	if len(hunks) == 0 && !binary && !modesDiffer && !isConflict {
		return
	}
	var ids, modes []string
	for _, parent := range parents {
		ids, modes = append(ids, d.git.short(parent.ID)), append(modes, parent.Mode.String())
	}
	d.git.Out.Printf("diff --%s %s\nindex %s..%s\n", choose(dense, "cc", "combined"), d.name("", result.Path),
		strings.Join(ids, ","), d.git.short(choose(isConflict, objectID{}, result.ID)))
	isNew := !slices.ContainsFunc(parents, file.Exists)
	switch {
	case isNew:
		d.git.Out.Printf("new file mode %s\n", result.Mode)
	case !result.Exists():
		d.git.Out.Printf("deleted file mode %s\n", strings.Join(modes, ","))
	case modesDiffer:
		d.git.Out.Printf("mode %s..%s\n", strings.Join(modes, ","), result.Mode)
	}
	if binary {
		d.git.Out.Line("Binary files differ")
		return
	}
	d.git.Out.Printf("--- %s\n+++ %s\n", choose(isNew, "/dev/null", d.name(d.prefixes[0], result.Path)),
		choose(result.Exists(), d.name(d.prefixes[1], result.Path), "/dev/null"))
	d.printCombinedHunks(rows, hunks, len(parents))
}

func (d *differ) printCombinedHunks(rows []combinedRow, hunks []linediff.Range, parents int) {
	passed := make([]int, parents+1) // the lines so far of each parent, and of the result
	pass := func(end int) (taken []combinedRow) {
		for ; len(rows) > 0 && rows[0].line < end; rows = rows[1:] {
			for p := range passed {
				passed[p] += choose(rows[0].dropped == (rows[0].parents>>p&1 == 1), 1, 0)
			}
			taken = append(taken, rows[0])
		}
		return taken
	}
	for _, h := range hunks {
		function := ""
		for _, row := range pass(h.Start) {
			if !row.dropped && startsWithName(row.text) {
				// git cuts this title at 40 bytes, and then drops its last character.
				title := bytes.TrimSpace(row.text[:min(len(row.text), 40)])
				function = strings.TrimRight(" "+string(title[:len(title)-1]), choose(len(title) == 1, " ", ""))
			}
		}
		starts := slices.Clone(passed)
		shown, fence := pass(h.End), strings.Repeat("@", parents+1)
		d.git.Out.String(fence)
		for p, start := range starts {
			d.git.Out.Printf(" %s%d,%d", choose(p < parents, "-", "+"), start+1, passed[p]-start)
		}
		d.git.Out.Line(" " + fence + function)
		for _, row := range shown {
			for p := range parents {
				d.git.Out.String(choose(row.parents>>p&1 == 0, " ", choose(row.dropped, "-", "+")))
			}
			d.git.Out.Bytes(row.text)
		}
	}
}

// printMerge shows the files in which a merge differs from all its parents.
func (d *differ) printMerge(c *commit, spec pathspec, dense bool) {
	first := d.between(d.git.treeOf(c.Parents[0]), c.Tree, spec)
	counts := *d
	counts.format &= asStat | asNumstat | asShortstat | asSummary
	counts.printChanges(first)
	perParent := [][]change{first}
	for _, parent := range c.Parents[1:min(len(c.Parents), 63)] {
		perParent = append(perParent, d.between(d.git.treeOf(parent), c.Tree, spec))
	}
	separate := counts.format != 0
	for _, one := range first {
		var parents []file
		var letters []byte
		for _, changes := range perParent {
			if at := slices.IndexFunc(changes, func(other change) bool { return other.path() == one.path() }); at >= 0 {
				parents, letters = append(parents, changes[at].before), append(letters, changes[at].status)
			}
		}
		switch {
		case len(parents) < len(perParent):
		case d.format&(asNames|asNameStatus) != 0:
			d.git.Out.Line(choose(d.format&asNames != 0, "", string(letters)+"\t") + d.name("", one.path()))
		case d.format&asPatch != 0:
			d.git.Out.String(choose(separate, "\n", ""))
			separate = false
			d.printCombined(parents, one.after, dense, false)
		}
	}
}
