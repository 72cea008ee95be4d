package expand

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/text/glob"
	"github.com/vbash-dev/vbash/vfs"
)

// globber finds the files that match a pattern, one component at a time.
type globber struct {
	sh     *shell.State
	flags  glob.Flags
	listed int // what is charged for the latest directory
}

const infoSize = 160

// Glob returns the names of the files that match a pattern, sorted.
func Glob(sh *shell.State, pattern string) []string {
	g := globber{sh: sh, flags: sh.GlobFlags(shell.NocaseGlob)}
	defer func() { sh.Meter.Free(g.listed) }()
	ignore := sh.Vars.Get("GLOBIGNORE")
	if !sh.Options.Has(shell.Dotglob) && ignore == "" {
		g.flags |= glob.Period
	}
	paths := []string{""}
	sh.Meter.Alloc(stringSize * strings.Count(pattern, "/"))
	components := strings.Split(pattern, "/")
	for i, component := range components {
		last := i == len(components)-1
		if component == "**" && sh.Options.Has(shell.Globstar) {
			if last || components[i+1] != "**" {
				afterPattern := slices.ContainsFunc(components[:i], func(c string) bool { return glob.HasMeta(c, g.flags) })
				paths = g.descend(paths, last, !last && components[i+1] == "")
				for j := 0; last && afterPattern && j < len(paths); j++ {
					paths[j] = strings.TrimSuffix(paths[j], "/") // Bash keeps it only after a literal folder.
				}
			}
		} else {
			paths = g.extend(paths, component, last)
		}
	}
	paths = slices.DeleteFunc(paths, func(name string) bool { return name == "" })
	if ignore != "" {
		paths = g.without(paths, ignore)
	}
	compared := 0
	slices.SortFunc(paths, func(a, b string) int {
		compared++
		if compared&1023 == 0 {
			sh.Meter.Check()
		}
		return strings.Compare(a, b)
	})
	return paths
}

func (g *globber) add(paths []string, dir, name string, last bool) []string {
	g.sh.Meter.Check()
	g.sh.Meter.Alloc(fieldCost + len(dir) + len(name))
	if last {
		return append(paths, dir+name)
	}
	return append(paths, dir+name+"/")
}

func (g *globber) list(dir string) []vfs.Info {
	g.sh.Meter.Check()
	entries, _ := g.sh.FS.ReadDir(g.sh.Ctx, g.sh.Dirs.Absolute(cmp.Or(dir, "."))) // What cannot be listed has no matches.
	g.sh.Meter.Check()
	g.sh.Meter.Free(g.listed)
	g.listed = infoSize * len(entries)
	g.sh.Meter.Alloc(g.listed)
	return entries
}

func (g *globber) extend(dirs []string, component string, last bool) []string {
	var paths []string
	if !glob.HasMeta(component, g.flags) {
		name := glob.Unquote(component)
		for _, dir := range dirs {
			if last {
				if _, err := vfs.Lstat(g.sh.Ctx, g.sh.FS, g.sh.Dirs.Absolute(dir+name)); err != nil {
					continue
				}
			}
			paths = g.add(paths, dir, name, last)
		}
		return paths
	}
	pattern := Compile(g.sh, component, g.flags)
	for _, dir := range dirs {
		entries := g.list(dir)
		if !g.sh.Options.Has(shell.GlobSkipDots) && component[0] == '.' {
			entries = append(entries, vfs.Info{Name: ".", Mode: 1 << 31}, vfs.Info{Name: "..", Mode: 1 << 31})
		}
		for i := range entries {
			if e := &entries[i]; (last || e.IsDir() || e.IsSymlink()) && pattern.Match(&g.sh.Meter, e.Name) {
				paths = g.add(paths, dir, e.Name, last)
			}
		}
	}
	return paths
}

// descend matches "**": each directory and all below it, and at the end of a
// pattern their files too. It does not go through symbolic links.
func (g *globber) descend(dirs []string, last, links bool) []string {
	var paths []string
	for _, top := range dirs {
		if info, err := g.sh.Files.Stat(cmp.Or(top, ".")); err != nil || !info.IsDir() {
			continue
		}
		paths = append(paths, top)
		for queue := []string{top}; len(queue) > 0; queue = queue[1:] {
			for _, e := range g.list(queue[0]) {
				if e.Name[0] == '.' && g.flags&glob.Period != 0 {
					continue
				}
				if e.IsDir() {
					queue = g.add(queue, queue[0], e.Name, false)
				}
				if last || e.IsDir() || links && e.IsSymlink() {
					paths = g.add(paths, queue[0], e.Name, last)
				}
			}
		}
	}
	return paths
}

// without drops the paths that match one of the colon-separated patterns.
func (g *globber) without(paths []string, patterns string) []string {
	start, brackets := 0, 0
	for i, c := range []byte(patterns + ":") {
		switch {
		case c == '[':
			brackets++
		case c == ']' && brackets > 0:
			brackets--
		case c == ':' && (brackets == 0 || i == len(patterns)):
			pattern := Compile(g.sh, patterns[start:i], g.flags|glob.Pathname)
			paths = slices.DeleteFunc(paths, func(name string) bool {
				return path.Base(name) == "." || path.Base(name) == ".." || pattern.Match(&g.sh.Meter, name)
			})
			start = i + 1
		}
	}
	return paths
}
