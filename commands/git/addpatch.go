package git

import (
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
	"github.com/vbash-dev/vbash/internal/text/linediff"
)

// hunkChooser asks, for add -p, which hunks to stage.
type hunkChooser struct {
	*differ
	answers []string
	quit    bool
}

func (g *git) addHunks(spec pathspec) int {
	h := hunkChooser{differ: g.plainDiffer(asPatch), answers: g.split(string(g.input("-")), "\n")}
	var updates []store.Entry
	changes := g.unstaged(spec)
	if len(changes) == 0 {
		g.Out.Line("No changes.")
	}
	for _, c := range changes {
		t := h.compareText(c)
		if h.quit || t.binary || len(t.edits) == 0 {
			continue
		}
		header, _, _ := strings.Cut(g.capture(func() { h.printPatch(c) }), "\n@@ ")
		g.Out.Line(header)
		chosen := h.choose(t, map[byte]string{'A': "addition", 'D': "deletion", 'M': "this hunk", 'T': "this hunk"}[c.status])
		g.Out.Byte('\n')
		switch {
		case len(chosen) == 0:
		case c.status != 'M':
			updates = append(updates, g.stage(c.path()))
		default:
			c.before.ID = g.repo.Write(store.BlobKind, withEdits(t, chosen))
			updates = append(updates, store.Entry{File: c.before})
		}
	}
	g.updateIndex(updates...)
	return 0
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
		h.git.Out.Printf("(%d/%d) Stage %s [%s,p,P,?]? ", i+1, len(hunks), what, keys)
		answer := "q"
		if len(h.answers) > 0 {
			answer, h.answers = strings.TrimSpace(h.answers[0]), h.answers[1:]
		}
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
