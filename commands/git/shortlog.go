package git

import (
	"maps"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

// shortlogOptions gives -n another meaning than the walk does.
func shortlogOptions() string {
	return strings.NewReplacer("-n, --max-count", "--max-count", "--committer=REGEX  show those of a committer\n", "").Replace(walkOptions) + `
-n, --numbered  sort by the number of commits
-s, --summary  show only that number
-e, --email  show addresses too
-c  group by committer
--group=WHO  group by author or committer
--format=FORMAT  show each commit in this format
--date=STYLE  the style of its dates`
}

func (g *git) shortlog() int {
	groups := map[string][]string{}
	add := func(p person, line string) {
		g.Meter.Alloc(len(line) + 32)
		name := choose(g.has("email"), g.mapped(p).Address(), g.mapped(p).Name)
		groups[name] = append(groups[name], line)
	}
	if group := g.value("group"); group != "" && group != "author" && group != "committer" {
		g.die("--group=%s is not supported", group)
	}
	if len(g.Operands) == 0 && !g.has("all", "branches", "tags", "remotes") {
		// With no terminal and no revision, git summarizes the log on its input.
		var author *person
		for _, line := range g.split(string(g.input("-")), "\n") {
			if text, ok := strings.CutPrefix(line, "Author: "); ok {
				author = new(store.ParsePerson(text))
			} else if author != nil && strings.HasPrefix(line, " ") {
				add(*author, strings.TrimSpace(line))
				author = nil
			}
		}
	} else {
		s := g.newStyle("%s")
		for c := range g.newWalk(g.Operands).commits(nil) {
			add(choose(g.has("c") || g.value("group") == "committer", c.Committer, c.Author), s.describe(entry{commit: c}))
		}
	}
	g.printGroups(groups)
	return 0
}

func (g *git) printGroups(groups map[string][]string) {
	names := slices.Sorted(maps.Keys(groups))
	if g.has("numbered") {
		slices.SortStableFunc(names, func(a, b string) int { return len(groups[b]) - len(groups[a]) })
	}
	for _, name := range names {
		if g.has("summary") {
			g.Out.Printf("%6d\t%s\n", len(groups[name]), name)
			continue
		}
		g.Out.Printf("%s (%d):\n", name, len(groups[name]))
		for _, line := range slices.Backward(groups[name]) {
			g.Out.Line("      " + line)
		}
		g.Out.Byte('\n')
	}
}
