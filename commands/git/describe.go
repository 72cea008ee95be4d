package git

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

const describeOptions = `
--tags  use plain tags too, not only annotated ones
--all  use any ref
--contains  name the commit by a later tag
--match=PATTERN  use only the tags that match
--exclude=PATTERN  use none that match
--abbrev[=N]  shorten the id to N digits; 0 shows the tag alone
--long  show the distance and the id even at a tag
--exact-match  fail unless a tag names the commit itself
--first-parent  follow only the first parent
--always  show an id if there is no tag
--dirty[=MARK]  add -dirty if there are local changes`

func (g *git) describe() int {
	for _, rev := range choose(len(g.args()) > 0, g.args(), []string{"HEAD"}) {
		id := g.need(commitKind, rev, notAnObject)
		if g.has("contains") {
			name := g.nameByDescendant(id, g.repo.Refs(choose(g.has("all"), "refs/", tagsPrefix)))
			if name == "" {
				g.die("cannot describe '%s'", id)
			}
			g.Out.Line(strings.TrimPrefix(name, "tags/"))
			continue
		}
		g.Out.Line(g.nameByAncestor(id) + choose(g.has("dirty") && g.hasLocalChanges(), cmp.Or(g.value("dirty"), "-dirty"), ""))
	}
	return 0
}

// describingNames returns the best name of each commit that has one, and whether plain tags were passed over.
func (g *git) describingNames() (names map[objectID]string, passedOver bool) {
	names = map[objectID]string{}
	ranks := map[objectID]int64{}
	for _, ref := range g.repo.Refs(choose(g.has("all"), "refs/", tagsPrefix)) {
		name, id, rank := shortRef(ref.Name), g.peelTo(ref.ID, commitKind), choose[int64](refKind(ref.Name) == "tag", 2, 1)
		if g.repo.KindOf(ref.ID) == store.TagKind {
			rank = 3 + max(g.repo.Tag(ref.ID).Tagger.When.Unix(), 0)
		}
		switch {
		case !g.matchesAny(g.values("match"), name) || g.has("exclude") && g.matchesAny(g.values("exclude"), name):
		case rank < 3 && !g.has("tags", "all"):
			passedOver = true
		case rank > ranks[id]:
			names[id], ranks[id] = choose(g.has("all"), strings.TrimPrefix(ref.Name, "refs/"), name), rank
		}
	}
	return names, passedOver
}

func (g *git) nameByAncestor(id objectID) string {
	names, passedOver := g.describingNames()
	best, distance, candidates := "", 0, 0
	parents := func(c *commit) []objectID {
		return choose(g.has("first-parent"), []objectID{firstParent(c)}, c.Parents)
	}
	for c := range g.traverse([]objectID{id}, parents) {
		if names[c.ID] != "" {
			candidates++
			if d := g.distance(id, c.ID); best == "" || d < distance {
				best, distance = names[c.ID], d
			}
		}
		if candidates == min(10, len(names)) || best != "" && distance == 0 {
			break
		}
	}
	switch {
	case best != "" && (distance == 0 && !g.has("long") || g.value("abbrev") == "0" && !g.has("exact-match")):
		return best
	case g.has("exact-match") && (best == "" || distance > 0) && len(names) > 0:
		g.die("no tag exactly matches '%s'", id)
	case best != "":
		return fmt.Sprintf("%s-%d-g%s", best, distance, g.short(id))
	case g.has("always"):
	case passedOver:
		g.die("No annotated tags can describe '%s'.\nHowever, there were unannotated tags: try --tags.", id)
	case len(names) == 0:
		g.die("No names found, cannot describe anything.")
	default:
		g.die("No tags can describe '%s'.\nTry --always, or create some tags.", id)
	}
	return g.short(id)
}
