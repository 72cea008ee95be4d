package git

import (
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/vfs"
)

const cleanOptions = `
-f, --force  remove; give it twice for other repositories too
-n, --dry-run  only say what would be done
-d  remove directories too
-x  remove ignored files too
-X  remove only ignored files
-e, --exclude=PATTERN  also ignore these
-q, --quiet  print nothing`

func (g *git) clean() int {
	if !g.has("force", "dry-run") && g.config().Bool("clean.requireforce", true) {
		g.die("clean.requireForce is true and -f not given: refusing to clean")
	}
	if g.has("x") && g.has("X") {
		g.die("options '-x' and '-X' cannot be used together")
	}
	s := search{spec: g.pathspecHere(g.args()), collapse: true, keepEmpty: true, spareMixed: true, wantIgnored: true, noIgnores: g.has("x")}
	for _, pattern := range g.values("exclude") {
		s.extra = append(s.extra, g.newRule(pattern, ""))
	}
	plain, ignored := g.untracked(s)
	dirs := g.has("d") || len(g.args()) > 0
	// Without -d, a directory that has nothing tracked is left alone, except for ignored files under -X.
	doomed := slices.DeleteFunc(choose(g.has("X"), ignored, plain), func(name string) bool {
		dir := strings.TrimSuffix(parentOf(name), "/")
		inUntrackedDir := dir != "" && len(g.index().Below(dir)) == 0 && dir+"/" != g.prefix
		return !dirs && (strings.HasSuffix(name, "/") || inUntrackedDir && !g.has("X")) || g.hidesRepository(name) && len(g.values("force")) < 2
	})
	for _, name := range doomed {
		g.say("%s %s", choose(g.has("dry-run"), "Would remove", "Removing"), g.shown(name))
		if !g.has("dry-run") {
			g.disk.RemoveAll(g.abs(strings.TrimSuffix(name, "/")))
		}
	}
	g.forgetListings()
	return 0
}

// hidesRepository reports whether a path that untracked returned is another repository, or has one below it.
func (g *git) hidesRepository(name string) bool {
	if !strings.HasSuffix(name, "/") {
		return false
	}
	return g.holdsRepository(name) || slices.ContainsFunc(g.list(name), func(info vfs.Info) bool {
		return info.IsDir() && g.hidesRepository(name+info.Name+"/")
	})
}
