package git

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
	"github.com/vbash-dev/vbash/vfs"
)

const mvOptions = `
-f, --force  replace a file that is in the way
-k  skip what cannot be moved
-n, --dry-run  only say what would be done
-v, --verbose  say what is done`

func (g *git) mv() int {
	args := g.needArgs(2, anyNumber)
	typed := args[len(args)-1]
	target := g.inRepo(typed)
	intoDir := target == "" || g.isDir(target)
	if !intoDir && len(args) > 2 {
		g.die("destination '%s' is not a directory", target)
	}
	var moves [][2]string
	taken := map[string]bool{}
	for _, arg := range args[:len(args)-1] {
		from := g.inRepo(arg)
		to := choose(intoDir, path.Join(target, path.Base(from)), target+choose(strings.HasSuffix(typed, "/") && !g.isDir(from), "/", ""))
		if g.has("dry-run") {
			g.Out.Printf("Checking rename of '%s' to '%s'\n", from, to)
		}
		problem := choose(taken[to], "multiple sources for the same target", g.moveProblem(from, to))
		if problem == "" {
			moves, taken[to] = append(moves, [2]string{from, to}), true
		} else if !g.has("k") {
			g.die("%s, source=%s, destination=%s", problem, from, to)
		}
	}
	g.repo.CheckUnlocked(g.index())
	for _, move := range moves {
		if g.has("dry-run", "verbose") {
			g.Out.Printf("Renaming %s to %s\n", move[0], move[1])
		}
		if !g.has("dry-run") {
			g.move(move[0], move[1])
		}
	}
	return 0
}

func (g *git) moveProblem(from, to string) string {
	info, exists := g.lstat(from)
	inTheWay, occupied := g.lstat(to)
	switch {
	case !exists:
		return "bad source"
	case info.IsDir() && within(to, from):
		return "can not move directory into itself"
	case info.IsDir() && occupied:
		return "destination already exists"
	case info.IsDir() && len(g.index().Below(from)) == 0:
		return "source directory is empty"
	case !info.IsDir() && !g.index().Tracks(from):
		return "not under version control"
	case g.inConflict(from):
		return "conflicted"
	case occupied && (!g.has("force") || inTheWay.IsDir()):
		return "destination exists"
	case strings.HasSuffix(to, "/"):
		return "destination directory does not exist"
	case !store.ValidPath(to):
		return "invalid destination"
	}
	return ""
}

func (g *git) move(from, to string) {
	err := error(fs.ErrNotExist)
	if parentOf(to) == "" || g.isDir(path.Dir(to)) {
		err = g.FS.Rename(g.Ctx, g.abs(from), g.abs(to))
	}
	if err != nil {
		g.die("renaming '%s' failed: %s", from, vfs.Reason(err))
	}
	g.forgetListings()
	var updates []store.Entry
	for _, e := range slices.Concat(g.index().Stages(from), g.index().Below(from)) {
		updates = append(updates, store.Entry{File: file{Path: e.Path}})
		e.Path = to + e.Path[len(from):]
		updates = append(updates, e)
	}
	g.updateIndex(updates...)
}
