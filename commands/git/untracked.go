package git

import (
	"slices"
	"strings"
)

// search says which untracked files to find, and how to list them.
type search struct {
	spec pathspec
	// collapse lists a directory with nothing tracked as "dir/", in place of its files.
	collapse    bool
	keepEmpty   bool    // a collapsed directory need not hold a file
	spareMixed  bool    // a directory that holds ignored files, or the current one, is not collapsed
	wantIgnored bool    // also look inside ignored directories
	byRule      bool    // an ignored directory is listed whole only if a rule names it
	noIgnores   bool    // .gitignore does not count
	extra       []*rule // rules that outweigh .gitignore
}

// untracked returns the paths that the index lacks, in order: those that are not ignored, and those that are.
func (g *git) untracked(s search) (plain, ignored []string) {
	plain, ignored = g.searchDir(s, "", false)
	slices.Sort(plain)
	slices.Sort(ignored)
	return plain, ignored
}

func (g *git) searchDir(s search, dir string, dirIgnored bool) (plain, ignored []string) {
	tracked := choose(dir == "", g.index().Entries, g.index().Below(strings.TrimSuffix(dir, "/")))
	for _, info := range g.list(dir) {
		// The listing and the index are in one order, so tracked files are found by going along both.
		for len(tracked) > 0 && tracked[0].Path[len(dir):] < info.Name {
			tracked = tracked[1:]
		}
		isTracked := len(tracked) > 0 && tracked[0].Path[len(dir):] == info.Name
		if info.Name == ".git" || isTracked && (!info.IsDir() || tracked[0].Mode.Kind() == commitKind) {
			continue
		}
		name := dir + info.Name
		if !s.spec.filter(name, info.IsDir()) || !info.IsDir() && g.modeOf(info, 0) == 0 {
			continue
		}
		isIgnored := dirIgnored || g.ignoredBy(s, name, info.IsDir())
		switch {
		case isIgnored && !s.wantIgnored && !s.spareMixed:
		case info.IsDir():
			morePlain, moreIgnored := g.searchSubdir(s, name, isIgnored)
			plain, ignored = append(plain, morePlain...), append(ignored, moreIgnored...)
		case isIgnored:
			ignored = append(ignored, name)
		default:
			plain = append(plain, name)
		}
	}
	return plain, ignored
}

func (g *git) ignoredBy(s search, name string, isDir bool) bool {
	r := g.lastMatch(s.extra, name, isDir)
	if r == nil && !s.noIgnores {
		r = g.lastMatch(g.rulesIn(parentOf(name), ".gitignore"), name, isDir)
	}
	return r.ignores()
}

func (g *git) searchSubdir(s search, name string, isIgnored bool) (plain, ignored []string) {
	if len(g.index().Below(name)) > 0 {
		return g.searchDir(s, name+"/", isIgnored)
	}
	whole := []string{name + "/"}
	if isIgnored && s.byRule || g.isNestedRepository(name) {
		whole = choose(s.spec.matches(name), whole, nil)
		return choose(isIgnored, nil, whole), choose(isIgnored, whole, nil)
	}
	plain, ignored = g.searchDir(s, name+"/", isIgnored)
	switch {
	case s.spareMixed && strings.HasPrefix(g.prefix, name+"/"): // clean must not remove the current directory.
	case !s.collapse || !s.spec.matches(name) && !s.spec.matches(name+"/"):
	case g.index().Tracks(name) && !s.keepEmpty:
		return nil, nil // status shows only that the file of this name is gone.
	case len(plain) > 0 && s.spareMixed && (len(ignored) > 0 || slices.ContainsFunc(plain, g.holdsRepository)):
	case len(plain) > 0:
		plain = whole
	case len(ignored) > 0 && !s.byRule || isIgnored && s.keepEmpty:
		ignored = whole
	case s.keepEmpty:
		plain = whole
	}
	return plain, ignored
}

func (g *git) isNestedRepository(dir string) bool {
	if _, exists := g.lstat(dir + "/.git"); !exists {
		return false
	}
	_, ok := g.disk.GitDirAt(g.abs(dir + "/.git"))
	return ok
}

// holdsRepository reports whether a path that untracked returned is another repository.
func (g *git) holdsRepository(name string) bool {
	dir, isDir := strings.CutSuffix(name, "/")
	return isDir && g.isNestedRepository(dir)
}
