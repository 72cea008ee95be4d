package git

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
)

const worktreeOptions = `
-b NAME  with add, create a branch
-B NAME  create or reset it
-d, --detach  leave HEAD on a commit
-f, --force  remove a working tree that has changes, or check a branch out twice
--porcelain  with list, a format for scripts
-q, --quiet  print less`

// workTreeInfo is one of the working trees of a repository.
type workTreeInfo struct {
	top, gitDir, branch string
	bare                bool
}

// worktrees returns the main working tree, and then those that are linked.
func (g *git) worktrees() []workTreeInfo {
	describe := func(top, gitDir string) workTreeInfo {
		branch, onBranch := strings.CutPrefix(strings.TrimSpace(g.disk.Text(gitDir+"/HEAD")), "ref: "+headsPrefix)
		return workTreeInfo{top: top, gitDir: gitDir, branch: choose(onBranch, branch, "")}
	}
	list := []workTreeInfo{describe(strings.TrimSuffix(g.repo.Common, "/.git"), g.repo.Common)}
	list[0].bare = g.config().Bool("core.bare", false)
	entries, _ := g.ReadDir(g.repo.Common + "/worktrees") // Most repositories have none.
	for _, entry := range entries {
		gitDir := g.repo.Common + "/worktrees/" + entry.Name
		list = append(list, describe(path.Dir(strings.TrimSpace(g.disk.Text(gitDir+"/gitdir"))), gitDir))
	}
	return list
}

// worktreeOn returns the working tree that has a branch checked out, or "".
func (g *git) worktreeOn(branch string) string {
	for _, w := range g.worktrees() {
		if w.branch == branch && branch != "" && !w.bare {
			return w.top
		}
	}
	return ""
}

func (g *git) worktree() int {
	verb := g.verb("add", "list", "remove", "prune")
	switch verb {
	case "add":
		g.addWorktree(g.needArgs(1, 2)[0], g.arg(1, ""))
	case "list":
		g.listWorktrees()
	case "remove":
		g.removeWorktree(g.needArgs(1, 1)[0])
	case "prune":
		for _, w := range g.worktrees()[1:] {
			if !g.disk.Present(w.top + "/.git") {
				g.disk.RemoveAll(w.gitDir)
			}
		}
	default:
		g.usage("%s", choose(len(g.args()) == 0, "need a subcommand", "'git worktree "+g.arg(0, "")+"' is unknown or not supported"))
	}
	return 0
}

func (g *git) addWorktree(name, rev string) {
	top := g.resolve(name)
	if entries, err := g.ReadDir(top); len(entries) > 0 || err != nil && g.disk.Present(top) {
		g.die("'%s' already exists", name)
	}
	branch := cmp.Or(g.value("b"), g.value("B"), choose(g.has("detach"), "", cmp.Or(rev, path.Base(top))))
	start := cmp.Or(g.guessRemote(rev), rev, "HEAD")
	id := g.need(commitKind, start, "invalid reference: %s")
	switch exists := g.repo.HasRef(headsPrefix + branch); {
	case g.has("b", "B") || branch != "" && !exists && start != rev:
		g.note("Preparing worktree (new branch '%s')", branch)
		g.checkNewBranch(branch, g.has("B"))
		g.refuseIfCheckedOut(branch)
		g.createBranch(branch, start, id)
	case exists && g.worktreeOn(branch) != "" && !g.has("force"):
		g.die("'%s' is already used by worktree at '%s'", branch, g.worktreeOn(branch))
	case exists:
		g.note("Preparing worktree (checking out '%s')", branch)
	default:
		g.note("Preparing worktree (detached HEAD %s)", g.short(id))
		branch = ""
	}
	gitDir := g.repo.Common + "/worktrees/" + path.Base(top)
	for n := 1; g.disk.Present(gitDir); n++ {
		gitDir = fmt.Sprint(g.repo.Common, "/worktrees/", path.Base(top), n)
	}
	g.disk.Replace(gitDir+"/gitdir", []byte(top+"/.git\n"))
	g.disk.Replace(gitDir+"/commondir", []byte("../..\n"))
	g.disk.Replace(gitDir+"/HEAD", []byte(choose(branch == "", id.String(), "ref: "+headsPrefix+branch)+"\n"))
	g.disk.Replace(top+"/.git", []byte("gitdir: "+gitDir+"\n"))
	linked := g.visit(gitDir, top)
	defer linked.leave()
	linked.forceTree(linked.headTree(), nil)
	g.say("HEAD is now at %s", g.oneline(linked.head()))
}

func (g *git) listWorktrees() {
	list := g.worktrees()
	width := slices.Max(mapSlice(list, func(w workTreeInfo) int { return len(w.top) }))
	for _, w := range list {
		id := g.lookup(choose(w.branch == "", strings.TrimSpace(g.disk.Text(w.gitDir+"/HEAD")), headsPrefix+w.branch))
		switch {
		case w.bare:
			g.Out.Line(choose(g.has("porcelain"), "worktree "+w.top+"\nbare\n", shorten(w.top, width)+" (bare)"))
		case g.has("porcelain"):
			g.Out.Printf("worktree %s\nHEAD %s\n%s\n\n", w.top, id, choose(w.branch == "", "detached", "branch "+headsPrefix+w.branch))
		default:
			g.Out.Printf("%-*s %s %s%s\n", width, w.top, g.short(id), choose(w.branch == "", "(detached HEAD)", "["+w.branch+"]"),
				choose(g.disk.Present(w.top), "", " prunable"))
		}
	}
}

func (g *git) removeWorktree(name string) {
	list := g.worktrees()
	at := slices.IndexFunc(list, func(w workTreeInfo) bool { return w.top == g.resolve(name) || strings.HasSuffix(w.top, "/"+name) })
	if at <= 0 {
		g.die("'%s' is %s working tree", name, choose(at == 0, "a main", "not a"))
	}
	w := list[at]
	if g.disk.Present(w.top) {
		if gitDir, _ := g.disk.GitDirAt(w.top + "/.git"); gitDir != w.gitDir {
			g.die("validation failed, cannot remove working tree: '%s' does not point back to '%s'", w.top, w.gitDir)
		}
		linked := g.visit(w.gitDir, w.top)
		defer linked.leave()
		if untracked, _ := linked.untracked(search{}); !g.has("force") && (len(untracked) > 0 || linked.hasLocalChanges()) {
			g.die("'%s' contains modified or untracked files, use --force to delete it", name)
		}
	}
	g.disk.RemoveAll(w.top)
	g.disk.RemoveAll(w.gitDir)
}
