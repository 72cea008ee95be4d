package git

import (
	"cmp"
)

const switchOptions = switchingOptions + `
-c, --create=NAME  create a branch
-C, --force-create=NAME  create or reset a branch
-f, --force, --discard-changes  throw local changes away`

func (g *git) switchBranch() int {
	name := g.orPrevious(g.arg(0, ""))
	switch creates := g.has("create", "force-create", "orphan", "detach", "track"); {
	case len(g.args()) > 1:
		g.die("only one reference expected")
	case name == "" && !creates:
		g.die("missing branch or commit argument")
	case name != "" && g.lookup(name).IsZero() && g.guessRemote(name) == "":
		g.die("invalid reference: %s", name)
	case !creates && !g.repo.HasRef(headsPrefix+name) && g.guessRemote(name) == "":
		kinds := map[string]string{"refs/tags": "tag", "refs/remo": "remote branch"}
		ref := g.fullRef(name)
		g.warn("fatal: a branch is expected, got %s '%s'\n", cmp.Or(kinds[ref[:min(len(ref), 9)]], "commit"), name)
		g.hint("If you want to detach HEAD at the commit, try again with the --detach option.")
		return 128
	}
	for state, doing := range map[string]string{"MERGE_HEAD": "merging", rebaseDir: "rebasing", "CHERRY_PICK_HEAD": "cherry-picking",
		"REVERT_HEAD": "reverting"} {
		if g.repo.HasState(state) {
			g.die("cannot switch branch while %s", doing)
		}
	}
	return g.switchTo(name)
}
