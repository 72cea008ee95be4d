package git

import (
	"slices"
	"strings"
)

// step is a line of the list that a rebase, a cherry-pick or a revert works through.
type step struct {
	verb string
	id   objectID
	text string // the commit's subject, or the command of an exec
}

func (s step) line(name func(objectID) string) string {
	if s.id.IsZero() {
		return strings.TrimSpace(s.verb + " " + s.text)
	}
	return strings.TrimSpace(s.verb + " " + name(s.id) + " " + s.text)
}

func (s step) folds() bool { return strings.HasPrefix(s.verb, "fixup") || s.verb == "squash" }

func stepsText(steps []step, name func(objectID) string) string {
	return strings.Join(mapSlice(steps, func(s step) string { return s.line(name) + "\n" }), "")
}

func (g *git) writeSteps(state string, steps []step) {
	g.repo.SetState(state, stepsText(steps, objectID.String))
}

func (g *git) readSteps(state string) []step {
	steps, _ := g.parseSteps(g.repo.State(state))
	return steps
}

// parseSteps reads a list of steps. It complains of each line that is none, and reports whether all were.
func (g *git) parseSteps(text string) (steps []step, ok bool) {
	verbs := []string{"pick", "reword", "edit", "squash", "fixup", "drop", "break", "exec", "revert", "noop"}
	ok = true
	for i, line := range g.split(text, "\n") {
		word, rest, _ := strings.Cut(strings.TrimSpace(strings.ReplaceAll(line, "\t", " ")), " ")
		if word == "" || word[0] == '#' {
			continue
		}
		s := step{text: strings.TrimSpace(rest)}
		if at := slices.IndexFunc(verbs, func(verb string) bool { return verb == word || verb[:1] == word || verb == "exec" && word == "x" }); at >= 0 {
			s.verb = verbs[at]
		}
		if after, replaces := strings.CutPrefix(s.text, "-C "); replaces && s.verb == "fixup" {
			s.verb, s.text = "fixup -C", after
		}
		if s.verb != "exec" && s.verb != "break" && s.verb != "noop" {
			name, after, _ := strings.Cut(s.text, " ")
			s.id, s.text = g.lookupCommit(name), after
			if s.verb == "" || s.id.IsZero() {
				ok = g.refuse("invalid or unsupported line %d: %s", i+1, line)
				continue
			}
		}
		steps = append(steps, s)
	}
	return steps, ok
}

// replay merges what a commit did, or its reverse, into the index and the working tree. It returns nil if that would lose local changes.
func (g *git) replay(c *commit, parent objectID, reverse bool) *treeMerge {
	name := g.short(c.ID) + " (" + firstLine(c.Message) + ")"
	base, theirs := g.treeOf(parent), c.Tree
	l := labels{ours: "HEAD", base: choose(parent.IsZero(), "(empty tree)", "parent of "+name), theirs: name}
	if reverse {
		base, theirs, l.base, l.theirs = theirs, base, l.theirs, l.base
	}
	current := g.indexTree()
	m := g.mergeTrees(base, current, theirs, l)
	if !g.applyMerge(current, m) {
		return nil
	}
	return m
}
