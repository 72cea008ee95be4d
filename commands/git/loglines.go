package git

import (
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/linediff"
)

// followedLines is some lines of a file, as one commit has them.
type followedLines struct {
	file file
	linediff.Range
}

// followLines is log -L.
func (l *logPrinter) followLines(w *walk) int {
	spec := l.git.value("L")
	colon := strings.LastIndex(spec, ":")
	if colon < 1 || len(l.git.values("L")) > 1 || len(w.from) != 1 || l.git.has("graph") {
		l.git.die("-L takes one 'start,end:file' or ':funcname:file' and one commit; more, and --graph, are not supported")
	}
	f := l.git.repo.Lookup(l.git.treeOf(w.from[0]), l.git.inRepo(spec[colon+1:]))
	if !f.Mode.IsRegular() {
		l.git.die("There is no path %s in the commit", f.Path)
	}
	followed := map[objectID]followedLines{w.from[0]: {f, l.git.lineRange(spec[:colon], linediff.Split(l.git.Meter, l.git.content(f)), f.Path)}}
	patches := map[objectID]string{}
	for _, c := range slices.Backward(l.git.series(w.not, w.from[0])) {
		if lines := followed[c.ID]; lines.Len() > 0 {
			patches[c.ID] = l.passLines(c, lines, followed)
			l.git.kept.Alloc(len(patches[c.ID]))
		}
	}
	for c := range w.commits(func(c *commit) bool { return patches[c.ID] != "" }) {
		l.printMessage(entry{commit: c, parents: c.Parents})
		if !l.git.has("no-patch") {
			l.git.Out.String(choose(l.style.name == "oneline" || l.style.isEmpty(), "", "\n") + patches[c.ID])
		}
	}
	return 0
}

// passLines finds the lines in a commit's parents, and returns the patch of them if it changed them.
func (l *logPrinter) passLines(c *commit, lines followedLines, followed map[objectID]followedLines) (patch string) {
	defer l.git.Meter.FreeTo(l.git.Meter.Held())
	for i, parent := range choose(len(c.Parents) > 0, c.Parents, []objectID{{}}) {
		older := l.git.versionIn(parent, c, lines.file)
		older.Path = choose(older.Exists(), older.Path, lines.file.Path)
		if older.ID == lines.file.ID {
			followed[parent] = followedLines{older, lines.Range}
			return ""
		}
		step := newChange(older, lines.file)
		t := l.differ.compareText(step)
		h := hunkOver(t.edits, lines.Range)
		followed[parent] = followedLines{older, h.Old}
		if len(h.Changes) == 0 {
			return ""
		}
		if i == 0 {
			patch = l.git.capture(func() {
				oldName, newName := l.differ.name("a/", older.Path), l.differ.name("b/", lines.file.Path)
				l.git.Out.Printf("diff --git %s %s\n", oldName, newName)
				l.differ.printHeader(step, false)
				l.git.Out.Printf("--- %s\n+++ %s\n", choose(older.Exists(), oldName, "/dev/null"), newName)
				// git takes the title from a hunk whose context is as long as the range.
				title := t.titleAbove(h.Changes[0].Old.Start - max(l.differ.context, lines.Len()))
				l.git.Out.Printf("@@ -%d,%d +%d,%d @@%s\n", h.Old.Start+min(h.Old.Len(), 1), h.Old.Len(), h.New.Start+1, h.New.Len(), title)
				l.differ.printHunkLines(t, h)
			})
		}
	}
	return patch
}

// hunkOver returns the hunk whose new side is exactly some lines.
func hunkOver(edits []linediff.Change, lines linediff.Range) linediff.Hunk {
	h := linediff.Hunk{Old: lines, New: lines}
	for _, e := range edits {
		shift := e.Old.End - e.New.End
		switch {
		case e.New.End <= lines.Start:
			h.Old = linediff.Range{Start: lines.Start + shift, End: lines.End + shift}
		case e.New.Start < lines.End:
			h.Old.End = max(lines.End+shift, e.Old.End)
			if e.New.Start < lines.Start {
				h.Old.Start = e.Old.Start
			}
			e.New = linediff.Range{Start: max(e.New.Start, lines.Start), End: min(e.New.End, lines.End)}
			h.Changes = append(h.Changes, e)
		}
	}
	return h
}
