package git

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

// need is where a subcommand can run.
type need uint8

const (
	anywhere need = iota
	inRepository
	inWorkTree
)

func (g *git) require(n need) {
	if n >= inRepository && g.repo == nil {
		if dir := g.global.Value("git-dir", g.Getenv("GIT_DIR")); dir != "" {
			g.die("not a git repository: '%s'", dir)
		}
		g.die("not a git repository (or any of the parent directories): .git")
	}
	if n == inWorkTree && g.top == "" {
		g.die("this operation must be run in a work tree")
	}
}

// discover opens the repository that the options name, or else the nearest one.
func (g *git) discover() {
	if named := g.global.Value("git-dir", g.Getenv("GIT_DIR")); named != "" {
		if dir, ok := g.disk.GitDirAt(g.resolve(named)); ok {
			g.enter(dir, g.Dir)
		}
		return
	}
	ceilings := strings.Split(g.Getenv("GIT_CEILING_DIRECTORIES"), ":")
	for dir := g.Dir; ; dir = path.Dir(dir) {
		if gitDir, ok := g.disk.GitDirAt(path.Join(dir, ".git")); ok {
			g.enter(gitDir, dir)
			return
		}
		if _, ok := g.disk.GitDirAt(dir); ok {
			g.enter(dir, "")
			return
		}
		if dir == "/" || slices.Contains(ceilings, path.Dir(dir)) {
			return
		}
	}
}

// enter makes a repository the one that this run works on.
func (g *git) enter(gitDir, top string) {
	g.leave()
	g.repo = g.disk.Open(gitDir, g.overrides)
	g.repo.Committer = func() person { return g.identity("COMMITTER", false) }
	if g.repo.Dir == g.repo.Common {
		if configured := g.config().Get("core.worktree"); configured != "" {
			top = store.Resolve(gitDir, configured)
		} else if g.config().Bool("core.bare", false) {
			top = ""
		}
	}
	if named := g.global.Value("work-tree", g.Getenv("GIT_WORK_TREE")); named != "" {
		top = g.resolve(named)
	}
	g.top, g.prefix, g.workCache = top, "", workCache{}
	if inside, ok := below(top, g.Dir); top != "" && ok && inside != "" {
		g.prefix = inside + "/"
	}
}

func (g *git) leave() {
	if g.repo != nil {
		g.repo.Close()
	}
}

// visit returns a run like this one in another repository. The caller leaves it.
func (g *git) visit(gitDir, top string) *git {
	other := &git{Call: g.Call, disk: g.disk, kept: g.kept, commandLine: g.commandLine, overrides: g.overrides, global: g.global}
	other.global.Flags = nil
	other.enter(gitDir, top)
	return other
}

// resolve returns the clean absolute form of a name that the user gave.
func (g *git) resolve(name string) string { return store.Resolve(g.Dir, name) }

// below returns the path from dir to name, and whether name is dir or lies in it.
func below(dir, name string) (string, bool) {
	if name == dir {
		return "", true
	}
	return strings.CutPrefix(name, strings.TrimSuffix(dir, "/")+"/")
}

// relative returns a path of the repository as seen from the current directory.
func (g *git) relative(name string) string {
	up, here := "", g.prefix
	for !strings.HasPrefix(name, here) {
		here = here[:strings.LastIndex(here[:len(here)-1], "/")+1]
		up += "../"
	}
	return cmp.Or(up+name[len(here):], "./")
}
