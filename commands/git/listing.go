package git

import (
	"path"
	"runtime"
	"sort"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/vfs"
)

// The working tree is read a directory at a time, which on a host folder takes far fewer calls than a file at a time.

func listingCost(entries []vfs.Info) int { return 200 * (len(entries) + 1) }

// list returns the entries of a directory of the working tree. What lies beyond a symbolic link is not in the tree.
func (g *git) list(dir string) []vfs.Info {
	if entries, ok := g.listings[dir]; ok {
		return entries
	}
	g.Meter.Nest(strings.Count(dir, "/"), store.MaxDepth)
	entries, listed := g.listedAhead[dir]
	if dir != "" && !g.isDir(dir[:len(dir)-1]) {
		entries = nil
	} else if !listed {
		var err error
		entries, err = g.ReadDir(path.Join(g.top, dir))
		if err != nil {
			g.warn("warning: could not open directory '%s': %s\n", dir, vfs.Reason(err))
		}
	}
	g.kept.Alloc(listingCost(entries))
	if g.listings == nil {
		g.listings = map[string][]vfs.Info{}
	}
	g.listings[dir] = entries
	return entries
}

// listAhead lists the tracked directories of a large tree on several cores.
func (g *git) listAhead(spec pathspec) {
	const worthwhile = 2000 // files
	if len(spec) > 0 || len(g.index().Entries) < worthwhile || g.listedAhead != nil {
		return
	}
	var dirs []string
	g.listedAhead = map[string][]vfs.Info{}
	seen := map[string]bool{}
	for i := range g.index().Entries {
		if dir := parentOf(g.index().Entries[i].Path); !seen[dir] {
			dirs, seen[dir] = append(dirs, dir), true
		}
	}
	var next atomic.Int64
	var running sync.WaitGroup
	ctx, fsys, top, results := g.Ctx, g.FS, g.top, make([][]vfs.Info, len(dirs))
	work := func() {
		defer running.Done()
		m := budget.NewMeter(ctx)
		defer m.Release()
		for i := next.Add(1) - 1; i < int64(len(dirs)) && ctx.Err() == nil; i = next.Add(1) - 1 {
			results[i], _ = fsys.ReadDir(ctx, path.Join(top, dirs[i])) // After a failure, list tries again and reports it.
			m.Alloc(listingCost(results[i]))
		}
	}
	for range min(runtime.GOMAXPROCS(0), 4) - 1 {
		running.Add(1)
		if !g.Meter.Budget().Help(work) {
			running.Done()
		}
	}
	running.Add(1)
	work()
	running.Wait()
	for i, entries := range results {
		if entries != nil {
			g.listedAhead[dirs[i]] = entries
		}
	}
}

// forgetListings is called after the working tree has changed.
func (g *git) forgetListings() {
	for _, entries := range g.listings {
		g.kept.Free(listingCost(entries))
	}
	g.listings, g.listedAhead = nil, nil
}

func (g *git) lstat(name string) (vfs.Info, bool) {
	dir, base := path.Split(name)
	entries := g.list(dir)
	at := sort.Search(len(entries), func(i int) bool { return entries[i].Name >= base })
	if at == len(entries) || entries[at].Name != base {
		return vfs.Info{}, false
	}
	return entries[at], true
}

func (g *git) isDir(name string) bool {
	info, _ := g.lstat(name)
	return info.IsDir()
}
