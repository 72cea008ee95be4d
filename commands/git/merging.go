package git

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
	"github.com/vbash-dev/vbash/internal/text/linediff"
	"github.com/vbash-dev/vbash/internal/text/merge3"
)

// The sides of a merge. Each is one less than its stage in the index.
const (
	baseSide = iota
	ourSide
	theirSide
)

// labels name the sides of a merge in markers and messages.
type labels struct {
	base, ours, theirs string
	depth              int // above 0, this merges common ancestors, and a conflict stays in the tree
}

// versions is a file on the three sides. A version that was renamed keeps its own path.
type versions struct {
	side    [3]file
	settled *file // set if renames have already made this a conflict: what the working tree gets
}

// treeMerge is a merge of two trees and its outcome.
type treeMerge struct {
	git *git
	labels
	files     map[string]*versions // the paths that either side changed
	tree      objectID             // with markers in the files that conflict
	conflicts map[string]*versions
	messages  map[string][]string // by path
}

func (m *treeMerge) label(side int) string { return [...]string{m.base, m.ours, m.theirs}[side] }
func otherSide(side int) int               { return ourSide + theirSide - side }

func (m *treeMerge) tell(name, format string, args ...any) {
	m.messages[name] = append(m.messages[name], fmt.Sprintf(format, args...))
}

func (m *treeMerge) printMessages() {
	for _, name := range slices.Sorted(maps.Keys(m.messages)) {
		m.git.Out.Line(strings.Join(m.messages[name], "\n"))
	}
	m.git.Out.Flush()
}

// mergeTrees merges in memory and in the store. It touches neither the index nor the working tree.
func (g *git) mergeTrees(base, ours, theirs objectID, l labels) *treeMerge {
	m := &treeMerge{git: g, labels: l, files: map[string]*versions{}, conflicts: map[string]*versions{}, messages: map[string][]string{}}
	m.textOptions("", [3]file{}) // It refuses a bad option even if no text needs merging.
	trees := [3]objectID{base, ours, theirs}
	var renames [3]map[string]string
	for side := ourSide; side <= theirSide; side++ {
		changes := g.changes(base, trees[side], nil)
		for _, c := range changes {
			if m.files[c.path()] == nil {
				m.files[c.path()] = &versions{side: [3]file{c.before, c.before, c.before}}
			}
			m.files[c.path()].side[side] = c.after
		}
		renames[side] = m.findRenames(changes)
	}
	for side := ourSide; side <= theirSide; side++ {
		for _, from := range slices.Sorted(maps.Keys(renames[side])) {
			m.followRename(side, from, renames[side][from], renames[otherSide(side)][from])
		}
	}
	for side := ourSide; side <= theirSide && l.depth == 0; side++ {
		m.followDirectories(side, renames[side], trees[side])
	}
	merged := map[string]file{}
	for _, f := range g.repo.Files(ours, nil) {
		merged[f.Path] = f
	}
	for _, name := range slices.Sorted(maps.Keys(m.files)) {
		merged[name] = m.resolve(name, m.files[name])
	}
	m.tree = g.repo.BuildTree(m.withoutClashes(merged))
	return m
}

// resolve returns what one path has after the merge.
func (m *treeMerge) resolve(name string, v *versions) file {
	base, ours, theirs := v.side[baseSide], v.side[ourSide], v.side[theirSide]
	switch {
	case v.settled != nil:
		m.conflicts[name] = v
		return *v.settled
	case ours.Same(theirs), base.Same(theirs):
		return ours
	case base.Same(ours):
		return theirs
	case !ours.Exists() || !theirs.Exists():
		kept := choose(ours.Exists(), ourSide, theirSide)
		m.tell(name, "CONFLICT (modify/delete): %s deleted in %s and modified in %s.  Version %[3]s of %[1]s left in tree.", name,
			m.label(otherSide(kept)), m.label(kept))
		m.conflicts[name] = v
		return choose(m.depth > 0, base, v.side[kept])
	}
	merged, clean := m.mergeContent(name, v.side)
	if !clean {
		m.tell(name, "CONFLICT (%s): Merge conflict in %s", choose(base.Exists(), "content", "add/add"), name)
		m.conflicts[name] = v
	}
	return merged
}

// mergeContent merges the mode and the text of a file that both sides have.
func (m *treeMerge) mergeContent(name string, side [3]file) (merged file, clean bool) {
	base, ours, theirs := side[baseSide], side[ourSide], side[theirSide]
	merged = file{Mode: choose(ours.Mode == base.Mode, theirs.Mode, ours.Mode), ID: choose(ours.ID == base.ID, theirs.ID, ours.ID)}
	clean = ours.Mode == theirs.Mode || ours.Mode == base.Mode || theirs.Mode == base.Mode
	if ours.Mode.Type() != theirs.Mode.Type() {
		return ours, false
	}
	if ours.ID == theirs.ID || ours.ID == base.ID || theirs.ID == base.ID {
		return merged, clean
	}
	defer m.git.Meter.FreeTo(m.git.Meter.Held())
	o := m.textOptions(name, side)
	texts := mapSlice(side[:], m.git.content)
	if !ours.Mode.IsRegular() || slices.ContainsFunc(texts, isBinary) || m.git.attribute(name, "merge") == "unset" {
		if ours.Mode.IsRegular() && o.Favour == 0 {
			m.tell(name, "warning: Cannot merge binary files: %s (%s vs. %s)", name, m.ours, m.theirs)
		}
		m.tell(name, "Auto-merging %s", name)
		return choose(o.Favour == merge3.Theirs, theirs, ours), o.Favour == merge3.Ours || o.Favour == merge3.Theirs
	}
	m.tell(name, "Auto-merging %s", name)
	text, conflicts := merge3.Merge(m.git.Meter, texts[baseSide], texts[ourSide], texts[theirSide], o)
	merged.ID = m.git.repo.Write(store.BlobKind, text)
	return merged, clean && conflicts == 0
}

func (m *treeMerge) textOptions(name string, side [3]file) merge3.Options {
	label := m.label
	if side[baseSide].Exists() && (side[ourSide].Path != side[theirSide].Path || side[baseSide].Path != side[ourSide].Path) {
		label = func(i int) string { return m.label(i) + ":" + side[i].Path }
	}
	o := merge3.Options{
		BaseLabel: label(baseSide), OurLabel: label(ourSide), TheirLabel: label(theirSide),
		Style: m.git.conflictStyle(), LongerMarkers: 2 * m.depth, Diff: linediff.GitOptions{Algorithm: linediff.Histogram},
	}
	for _, option := range m.git.values("strategy-option") {
		switch name, isAlgorithm := strings.CutPrefix(option, "diff-algorithm="); {
		case option == "ours" || option == "theirs":
			o.Favour = choose(m.depth > 0, 0, choose(option == "ours", merge3.Ours, merge3.Theirs))
		case isAlgorithm || option == "patience" || option == "histogram":
			o.Diff.Algorithm = m.git.algorithm(name)
		case spaceKey(option) != nil:
			o.Diff.Key = spaceKey(option)
		default:
			m.git.die("unknown or unsupported strategy option: -X%s", option)
		}
	}
	switch driver := m.git.attribute(name, "merge"); {
	case driver == "union":
		o.Favour = merge3.Union
	case m.git.config().Get("merge."+driver+".driver") == "true": // It succeeds, and leaves our version.
		o.Favour = merge3.Ours
	case m.git.config().Get("merge."+driver+".driver") != "":
		m.git.die("%s: the merge driver '%s' is not supported", name, driver)
	}
	return o
}

func (g *git) conflictStyle() merge3.Style {
	name := cmp.Or(g.value("conflict"), g.last("diff3", "zdiff3"), g.config().Get("merge.conflictstyle"), "merge")
	at := slices.Index([]string{"merge", "diff3", "zdiff3"}, name)
	if at < 0 {
		g.die("unknown style '%s' given for 'merge.conflictstyle'", name)
	}
	return merge3.Style(at)
}

// withoutClashes returns the merged files in order. A file where the other side has a directory moves aside.
func (m *treeMerge) withoutClashes(merged map[string]file) (files []file) {
	dirs := map[string]bool{}
	maps.DeleteFunc(merged, func(_ string, f file) bool { return !f.Exists() })
	for name := range merged {
		for dir := path.Dir(name); dir != "." && !dirs[dir]; dir = path.Dir(dir) {
			dirs[dir] = true
		}
	}
	for name, f := range merged {
		f.Path = name
		if v := m.files[name]; dirs[name] && v != nil {
			from := m.label(choose(v.side[ourSide].Exists(), ourSide, theirSide))
			f.Path = name + "~" + strings.ReplaceAll(from, "/", "_")
			m.tell(f.Path, "CONFLICT (file/directory): directory in the way of %s from %s; moving it to %s instead.", name, from, f.Path)
			for _, message := range m.messages[name] {
				m.tell(f.Path, "%s", strings.ReplaceAll(message, " "+name+" ", " "+f.Path+" "))
			}
			delete(m.messages, name)
			delete(m.conflicts, name)
			m.conflicts[f.Path] = v
		}
		files = append(files, f)
	}
	slices.SortFunc(files, func(a, b file) int { return strings.Compare(a.Path, b.Path) })
	return files
}

// applyMerge gives a merge's outcome to the index and the working tree, unless that would lose local changes.
func (g *git) applyMerge(current objectID, m *treeMerge) bool {
	var stages []store.Entry
	for name, v := range m.conflicts {
		for i, f := range v.side {
			f.Path = name
			stages = append(stages, store.Entry{File: f, Stage: i + 1})
		}
	}
	if !g.moveTree(current, m.tree, "merge") {
		return false
	}
	if len(stages) > 0 {
		g.updateIndex(stages...)
	}
	return true
}

// conflictNote returns the comment that ends the message of a merge with conflicts, or "".
func (m *treeMerge) conflictNote() string {
	if len(m.conflicts) == 0 {
		return ""
	}
	return "\n" + commented("Conflicts:\n\t"+strings.Join(slices.Sorted(maps.Keys(m.conflicts)), "\n\t")+"\n")
}

// commonTree returns the tree to merge two commits against. If they have several best ancestors, it is a merge of those.
func (g *git) commonTree(bases []objectID, depth int) objectID {
	g.Meter.Nest(depth, 100)
	if len(bases) == 0 {
		return store.EmptyTree()
	}
	bases = slices.Clone(bases)
	slices.Reverse(bases)
	tree := g.treeOf(bases[0])
	for i, next := range bases[1:] {
		l := labels{"merged common ancestors", "Temporary merge branch 1", "Temporary merge branch 2", depth + 1}
		tree = g.mergeTrees(g.commonTree(g.mergeBases(next, bases[:i+1]...), depth+1), tree, g.treeOf(next), l).tree
	}
	return tree
}
