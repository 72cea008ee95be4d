package git

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/linediff"
)

// hunkChooser asks which hunks a command with --patch should act on.
type hunkChooser struct {
	*differ
	question string // such as "Stage %s"
	answers  *tool.Reader
	quit     bool
}

// dividedChange is a change of which the user chose some hunks. Each file is the old one with some of the hunks applied.
type dividedChange struct{ withChosen, withOthers file }

// chooseHunks shows the changes hunk by hunk, and divides those of which the answers on standard input choose any.
func (g *git) chooseHunks(changes []change, question string) (divided []dividedChange) {
	h := hunkChooser{differ: g.plainDiffer(asPatch), question: question, answers: g.NewReader(g.Stdin)}
	if len(changes) == 0 {
		g.Out.Line("No changes.")
	}
	for _, c := range changes {
		// git would ask about the mode too, and the answers after that would go to the wrong hunks.
		if c.before.Exists() && c.after.Exists() && c.before.Mode != c.after.Mode {
			g.die("--patch is not supported for a change of mode, as '%s' has", c.path())
		}
		t := h.compareText(c)
		if h.quit || t.binary || len(t.edits) == 0 {
			continue
		}
		header, _, _ := strings.Cut(g.capture(func() { h.printPatch(c) }), "\n@@ ")
		g.Out.Line(header)
		chosen := h.choose(t, map[byte]string{'A': "addition", 'D': "deletion", 'M': "this hunk"}[c.status])
		g.Out.Byte('\n')
		if len(chosen) > 0 {
			divided = append(divided, g.divide(c, t, chosen))
		}
	}
	return divided
}

func (g *git) divide(c change, t textDiff, chosen []linediff.Change) dividedChange {
	if c.status != 'M' {
		if c.after.Exists() {
			g.repo.Write(store.BlobKind, t.newData)
		}
		return dividedChange{withChosen: c.after, withOthers: c.before}
	}
	others := slices.DeleteFunc(slices.Clone(t.edits), func(e linediff.Change) bool {
		g.Meter.Check()
		return slices.Contains(chosen, e)
	})
	d := dividedChange{withChosen: c.before, withOthers: c.after}
	d.withChosen.ID = g.repo.Write(store.BlobKind, withEdits(t, chosen))
	d.withOthers.ID = g.repo.Write(store.BlobKind, withEdits(t, others))
	return d
}

func (g *git) stageHunks(spec pathspec) int {
	divided := g.chooseHunks(g.unstaged(spec), "Stage %s")
	g.updateIndex(mapSlice(divided, func(d dividedChange) store.Entry { return store.Entry{File: d.withChosen} })...)
	return 0
}

func (g *git) unstageHunks(spec pathspec) int {
	divided := g.chooseHunks(g.uncommitted(g.headTree(), spec), "Unstage %s")
	g.updateIndex(mapSlice(divided, func(d dividedChange) store.Entry { return store.Entry{File: d.withOthers} })...)
	return 0
}

func (g *git) discardHunks(spec pathspec) int {
	g.removeChosen(g.chooseHunks(g.unstaged(spec), "Discard %s from worktree"))
	return 0
}

// removeChosen takes the chosen hunks out of the working tree.
func (g *git) removeChosen(divided []dividedChange) {
	g.writeFiles(mapSlice(divided, func(d dividedChange) file { return d.withOthers }))
}

// stashHunks stashes HEAD with the chosen hunks, and leaves the index as it is.
func (g *git) stashHunks(message string, spec pathspec) int {
	divided := g.chooseHunks(g.changes(g.headTree(), g.workTree(spec), spec), "Stash %s")
	if len(divided) == 0 {
		g.note("No changes selected")
		return 1
	}
	work := store.Index{Entries: mapSlice(g.repo.Files(g.headTree(), nil), func(f file) store.Entry { return store.Entry{File: f} })}
	work.Update(mapSlice(divided, func(d dividedChange) store.Entry { return store.Entry{File: d.withChosen} })...)
	g.storeStash(g.commitStash(message, g.repo.BuildTree(work.Staged()), nil))
	g.removeChosen(divided)
	return 0
}

// refuseHunksFrom ends a command that would choose among the hunks of another comparison than the usual one.
func (g *git) refuseHunksFrom(source string) {
	if source != "" {
		g.die("--patch is not supported with '%s'", source)
	}
}

// refuseHunksWith ends a command that has --patch and one of the options, which choosing hunks would not heed.
func (g *git) refuseHunksWith(options ...string) {
	if name := g.last(options...); name != "" {
		g.die("--patch is not supported with '%s'", choose(len(name) == 1, "-", "--")+name)
	}
}

// withEdits returns the old text with some of its edits made.
func withEdits(t textDiff, edits []linediff.Change) (data []byte) {
	at := 0
	for _, e := range edits {
		data = append(append(data, t.before.Lines(linediff.Range{Start: at, End: e.Old.Start})...), t.after.Lines(e.New)...)
		at = e.Old.End
	}
	return append(data, t.before.Lines(linediff.Range{Start: at, End: t.before.Len()})...)
}

func (h *hunkChooser) choose(t textDiff, what string) (chosen []linediff.Change) {
	hunks := h.hunks(t)
	for i := 0; i < len(hunks); i++ {
		h.printHunks(t, hunks[i:i+1])
		keys := "y,n,q,a,d" + choose(len(hunks) == 1, "", choose(i < len(hunks)-1, ",k,K,j,J,g,/", ",K,J,g,/"))
		keys += choose(len(hunks[i].Changes) > 1, ",s", "") + choose(what == "deletion", "", ",e")
		h.git.Out.Printf("(%d/%d) %s [%s,p,P,?]? ", i+1, len(hunks), fmt.Sprintf(h.question, what), keys)
		answer := h.nextAnswer()
		switch answer {
		case "y":
			chosen = append(chosen, hunks[i].Changes...)
		case "n":
		case "a":
			for _, rest := range hunks[i:] {
				chosen = append(chosen, rest.Changes...)
			}
			return chosen
		case "q", "d":
			h.quit = answer == "q"
			return chosen
		case "s":
			parts := splitHunk(hunks[i])
			h.git.Out.Line(choose(len(parts) > 1, "Split into "+count(len(parts), "hunk")+".", "Sorry, cannot split this hunk"))
			hunks = slices.Replace(hunks, i, i+1, parts...)
			i--
		default:
			h.git.die("the answer '%s' is not supported: use y, n, q, a, d or s", answer)
		}
	}
	return chosen
}

// nextAnswer reads one line, since the input may be endless, as that of yes is. Its end means quit.
func (h *hunkChooser) nextAnswer() string {
	line := h.answers.Line('\n')
	if line == nil {
		return "q"
	}
	return strings.TrimSpace(string(line))
}

// splitHunk gives each change a hunk of its own, with all the lines up to its neighbours as context.
func splitHunk(whole linediff.Hunk) (parts []linediff.Hunk) {
	for i := range whole.Changes {
		part := whole
		part.Changes = whole.Changes[i : i+1]
		if i > 0 {
			part.Old.Start, part.New.Start = whole.Changes[i-1].Old.End, whole.Changes[i-1].New.End
		}
		if i+1 < len(whole.Changes) {
			part.Old.End, part.New.End = whole.Changes[i+1].Old.Start, whole.Changes[i+1].New.Start
		}
		parts = append(parts, part)
	}
	return parts
}
