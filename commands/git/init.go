package git

import (
	"cmp"
	"fmt"
	"path"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

const initOptions = `
-b, --initial-branch=NAME  the name of the first branch
--bare  make a repository with no working tree
-q, --quiet  print nothing`

func (g *git) defaultBranch() string { return cmp.Or(g.config().Get("init.defaultbranch"), "master") }

func (g *git) initialize() int {
	g.needArgs(0, 1)
	dir := g.resolve(g.arg(0, "."))
	gitDir := g.resolve(cmp.Or(g.global.Value("git-dir", g.Getenv("GIT_DIR")), path.Join(dir, choose(g.has("bare"), "", ".git"))))
	if existing, ok := g.disk.GitDirAt(gitDir); ok {
		if g.has("initial-branch") {
			g.warn("warning: re-init: ignored --initial-branch=%s\n", g.value("initial-branch"))
		}
		g.say("Reinitialized existing Git repository in %s/", existing)
		return 0
	}
	g.createRepository(gitDir, cmp.Or(g.value("initial-branch"), g.defaultBranch()), g.has("bare"))
	g.say("Initialized empty Git repository in %s/", gitDir)
	return 0
}

func (g *git) createRepository(gitDir, branch string, bare bool) {
	if !store.ValidRef(headsPrefix + branch) {
		g.die("invalid initial branch name: '%s'", branch)
	}
	for _, dir := range []string{"hooks", "info", "objects/info", "objects/pack", "refs/heads", "refs/tags"} {
		g.disk.MakeDir(gitDir + "/" + dir)
	}
	write := func(name, text string) {
		if !g.disk.Present(gitDir + "/" + name) {
			g.disk.Replace(gitDir+"/"+name, []byte(text))
		}
	}
	write("config", fmt.Sprintf("[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = %t\n%s", bare,
		choose(bare, "", "\tlogallrefupdates = true\n")))
	write("description", "Unnamed repository\n")
	write("info/exclude", "# Patterns to ignore in this repository alone, as in .gitignore.\n")
	write("HEAD", "ref: "+headsPrefix+branch+"\n")
}
