package git

import (
	"slices"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

const lsRemoteOptions = `
-h, --heads, --branches  show branches
-t, --tags  show tags
--refs  leave out HEAD and what tags name
--get-url  only show the URL
--exit-code  end with status 2 if there are none`

func (g *git) lsRemote() int {
	url := g.arg(0, "origin")
	if g.repo != nil {
		url = g.urlOf(g.arg(0, g.usualRemote()), false)
	}
	if g.has("get-url") {
		g.Out.Line(url)
		return 0
	}
	source := g.connect(url)
	defer source.leave()
	refs := source.repo.Refs("refs/")
	if !source.head().IsZero() && !g.has("refs") {
		refs = slices.Insert(refs, 0, store.Ref{Name: "HEAD", ID: source.head()})
	}
	refs = g.selectRefs(refs, g.args()[min(len(g.args()), 1):])
	for _, ref := range refs {
		g.Out.Printf("%s\t%s\n", ref.ID, ref.Name)
		if peeled, _ := source.repo.Peel(ref.ID); peeled != ref.ID && !g.has("refs") {
			g.Out.Printf("%s\t%s^{}\n", peeled, ref.Name)
		}
	}
	return choose(len(refs) == 0 && g.has("exit-code"), 2, 0)
}
