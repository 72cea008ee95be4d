package git

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

// diffPaths compares two files or directories that need not be in a repository.
func (d *differ) diffPaths() int {
	if len(d.git.args()) != 2 && !d.git.has("no-index") {
		d.git.warn("warning: Not a git repository. Use --no-index to compare two paths outside a working tree\n")
	}
	args := d.git.needArgs(2, 2)
	var isDir [2]bool
	for i, name := range args {
		info, err := d.git.Stat(name)
		if err != nil && name != "-" {
			return d.git.errorf("Could not access '%s'", name)
		}
		isDir[i] = info.IsDir()
	}
	for i := range args {
		if isDir[i] && !isDir[1-i] {
			args[i] = path.Join(args[i], path.Base(args[1-i]))
		}
	}
	d.git.loaded = map[objectID][]byte{}
	changes := d.refine(d.comparePaths(args[0], args[1], 0))
	return max(d.finish(changes), min(len(d.tally(changes)), 1))
}

func (d *differ) comparePaths(a, b string, depth int) (changes []change) {
	d.git.Meter.Nest(depth, store.MaxDepth)
	var sides [2]file
	var inside []string
	for i, name := range []string{a, b} {
		info, err := d.git.Stat(name)
		switch {
		case err != nil || name == "/dev/null":
			sides[i].Path = choose(i == 0, b, a)
		case info.IsDir():
			entries, _ := d.git.ReadDir(name) // One that cannot be read counts as empty.
			for _, entry := range entries {
				inside = append(inside, entry.Name)
			}
		default:
			data := d.git.input(name)
			sides[i] = file{Path: name, Mode: choose(info.Mode&0o100 != 0, store.Executable, store.Regular), ID: store.Hash(store.BlobKind, data)}
			d.git.loaded[sides[i].ID] = data
		}
	}
	if !sides[0].Same(sides[1]) {
		sides[0].Path, sides[1].Path = cmp.Or(sides[0].Path, b), cmp.Or(sides[1].Path, a)
		changes = append(changes, newChange(sides[0], sides[1]))
	}
	slices.Sort(inside)
	for _, name := range slices.Compact(inside) {
		changes = append(changes, d.comparePaths(strings.TrimSuffix(a, "/")+"/"+name, strings.TrimSuffix(b, "/")+"/"+name, depth+1)...)
	}
	return changes
}
