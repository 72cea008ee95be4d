package git

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

const tagOptions = refListOptions + `
-l, --list  list the tags that match
-n[NUM]  show NUM lines of each one's message
-a, --annotate  make a tag with a message
-m, --message=TEXT  the message
-F, --file=FILE  read the message from FILE
-f, --force  replace a tag
-d, --delete  delete tags
--no-sign  do not sign, as always`

func (g *git) tag() (status int) {
	switch {
	case g.has("delete"):
		for _, name := range g.args() {
			if id := g.repo.Ref(tagsPrefix + name); id.IsZero() {
				status = g.errorf("tag '%s' not found.", name)
			} else {
				g.repo.DeleteRef(tagsPrefix + name)
				g.Out.Printf("Deleted tag '%s' (was %s)\n", name, g.short(id))
			}
		}
	case len(g.args()) == 0 && !g.has("annotate", "message") || g.has("list", "n") || g.filtersRefs():
		g.listTags()
	default:
		g.createTag(g.needArgs(1, 2)[0], g.arg(1, "HEAD"))
	}
	return status
}

func (g *git) createTag(name, rev string) {
	id, old := g.lookup(rev), g.repo.Ref(tagsPrefix+name)
	switch {
	case id.IsZero():
		g.die("Failed to resolve '%s' as a valid ref.", rev)
	case !store.ValidRef(tagsPrefix+name) || name[0] == '-':
		g.die("'%s' is not a valid tag name.", name)
	case !old.IsZero() && !g.has("force"):
		g.die("tag '%s' already exists", name)
	}
	message, given := g.givenMessage()
	if g.has("annotate") && !given {
		message, given = g.edit(g.editor(), "TAG_EDITMSG", "")
		if !given || tidy(message, true) == "" {
			g.die("no tag message?")
		}
	}
	if given {
		id = g.repo.WriteTag(store.Tag{Target: id, Name: name, Tagger: g.committer(), Message: tidy(message, true)})
	}
	g.repo.SetRef(tagsPrefix+name, id, "")
	if !old.IsZero() && old != id {
		g.Out.Printf("Updated tag '%s' (was %s)\n", name, g.short(old))
	}
}

func (g *git) listTags() {
	refs := slices.DeleteFunc(g.repo.Refs(tagsPrefix), func(ref store.Ref) bool { return !g.matchesAny(g.args(), shortRef(ref.Name)) })
	refs = g.chooseRefs(refs, "tag.sort")
	if !g.has("n") || g.has("format") {
		g.printRefs(refs, "%(refname:lstrip=2)")
		return
	}
	for _, ref := range refs {
		lines := g.split(g.refField(ref, "contents"), "\n")
		g.Out.Line(fmt.Sprintf("%-15s %s", shortRef(ref.Name), strings.Join(lines[:min(len(lines), max(g.number("n", 1), 0))], "\n    ")))
	}
}
