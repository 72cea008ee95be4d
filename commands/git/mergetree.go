package git

import (
	"maps"
	"slices"
)

const mergeTreeOptions = `
--write-tree  print the merged tree, as by default
--name-only  list conflicts by name, without their stages
--messages  say what was merged, as by default if there are conflicts`

// mergeTree merges two commits, and leaves the working tree alone.
func (g *git) mergeTree() int {
	names := g.needArgs(2, 2)
	ours, theirs := g.need(commitKind, names[0], badRevision), g.need(commitKind, names[1], badRevision)
	bases := g.mergeBases(ours, theirs)
	if len(bases) == 0 {
		g.die("refusing to merge unrelated histories")
	}
	m := g.mergeTrees(g.commonTree(bases, 0), g.treeOf(ours), g.treeOf(theirs), labels{base: g.short(bases[0]), ours: names[0], theirs: names[1]})
	g.repo.WriteTree(m.tree)
	g.Out.Line(m.tree.String())
	for _, name := range slices.Sorted(maps.Keys(m.conflicts)) {
		if g.has("name-only") {
			g.Out.Line(g.quote(name))
			continue
		}
		for i, f := range m.conflicts[name].side {
			if f.Exists() {
				g.Out.Printf("%s %s %d\t%s\n", f.Mode, f.ID, i+1, g.quote(name))
			}
		}
	}
	if g.enabled("messages", "", len(m.conflicts) > 0) {
		g.Out.Byte('\n')
		m.printMessages()
	}
	return min(len(m.conflicts), 1)
}
