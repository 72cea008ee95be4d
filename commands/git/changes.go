package git

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"path"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

// change is what happened to one file.
type change struct {
	before, after file
	status        byte // one of ADMTRC, or U for a conflict
	similarity    int  // for R and C, out of fullScore
}

func newChange(before, after file) change {
	c := change{before: before, after: after, status: 'M'}
	switch {
	case !before.Exists():
		c.status = 'A'
	case !after.Exists():
		c.status = 'D'
	case before.Mode.Type() != after.Mode.Type():
		c.status = 'T'
	}
	return c
}

func (c change) path() string  { return c.after.Path }
func (c change) isMoved() bool { return c.status == 'R' || c.status == 'C' }
func (c change) percent() int  { return c.similarity * 100 / fullScore }

func sortChanges(changes []change) {
	slices.SortStableFunc(changes, func(a, b change) int { return strings.Compare(a.path(), b.path()) })
}

// changes compares two trees, and finds no renames.
func (g *git) changes(before, after objectID, spec pathspec) (list []change) {
	g.repo.Compare(before, after, spec.filter, func(a, b file) { list = append(list, newChange(a, b)) })
	return list
}

const (
	fullScore   = 60000 // the similarity of equal files, in git's units
	usualScore  = fullScore / 2
	renameLimit = 1000 // the most files on each side that are compared by content
)

// renameFinder pairs added files with those that they came from.
type renameFinder struct {
	git     *git
	changes []change
	least   int
	copies  bool
	used    map[string]bool // the sources that were paired
	prints  map[objectID]fingerprint
}

// withRenames turns pairs of a deleted and a similar added file into renames. With copies, a modified file is a source too.
func (g *git) withRenames(changes []change, least int, copies bool) []change {
	defer g.Meter.FreeTo(g.Meter.Held())
	f := renameFinder{g, slices.Clone(changes), least, copies, map[string]bool{}, map[objectID]fingerprint{}}
	f.pairEqual()
	if !copies {
		f.pairByName()
	}
	f.pairBest()
	deleted := map[string]bool{}
	list := slices.DeleteFunc(f.changes, func(c change) bool {
		deleted[c.path()] = c.status == 'D'
		return c.status == 'D' && f.used[c.path()] || c.status == 'M' && c.before.Same(c.after)
	})
	for i := range slices.Backward(list) { // The last use of a deleted file is its rename.
		if c := &list[i]; c.status == 'C' && deleted[c.before.Path] {
			c.status, deleted[c.before.Path] = 'R', false
		}
	}
	return list
}

// open returns the files that may still be sources, and the added files that have none yet.
func (f *renameFinder) open() (sources []file, targets []*change) {
	for i, c := range f.changes {
		switch {
		case c.status == 'A':
			targets = append(targets, &f.changes[i])
		case c.status == 'D' && !f.used[c.path()], f.copies && (c.status == 'D' || c.status == 'M'):
			sources = append(sources, c.before)
		}
	}
	return sources, targets
}

func (f *renameFinder) pair(source file, target *change, similarity int) {
	target.before, target.status, target.similarity = source, 'C', similarity
	f.used[source.Path] = true
}

func sameName(a, b file) int { return choose(path.Base(a.Path) == path.Base(b.Path), 1, 0) }

func (f *renameFinder) pairEqual() {
	sources, targets := f.open()
	byID := map[objectID][]file{}
	for _, source := range sources {
		byID[source.ID] = append(byID[source.ID], source)
	}
	for _, target := range targets {
		best, bestRank := file{}, -1
		for _, source := range byID[target.after.ID] {
			f.git.Meter.Check()
			rank := sameName(source, target.after) + choose(f.used[source.Path], 0, 1)
			if source.Mode.Type() == target.after.Mode.Type() && (f.copies || !f.used[source.Path]) && rank > bestRank {
				best, bestRank = source, rank
			}
		}
		if best.Exists() {
			f.pair(best, target, fullScore)
		}
	}
}

// pairByName pairs files that alone have their name, if they are clearly alike.
func (f *renameFinder) pairByName() {
	sources, targets := f.open()
	sourcesNamed, targetsNamed := map[string][]file{}, map[string]int{}
	for _, source := range sources {
		sourcesNamed[path.Base(source.Path)] = append(sourcesNamed[path.Base(source.Path)], source)
	}
	for _, target := range targets {
		targetsNamed[path.Base(target.path())]++
	}
	for _, target := range targets {
		name := path.Base(target.path())
		if len(sourcesNamed[name]) != 1 || targetsNamed[name] != 1 {
			continue
		}
		if score := f.similarity(sourcesNamed[name][0], target.after); score >= (f.least+fullScore)/2 {
			f.pair(sourcesNamed[name][0], target, score)
		}
	}
}

func (f *renameFinder) pairBest() {
	type candidate struct {
		source file
		target *change
		score  int
	}
	sources, targets := f.open()
	if len(sources)*len(targets) > renameLimit*renameLimit {
		f.git.warn("warning: exhaustive rename detection was skipped due to too many files.\n")
		return
	}
	var candidates []candidate
	for _, target := range targets {
		for _, source := range sources {
			if score := f.similarity(source, target.after); score >= f.least {
				f.git.Meter.Alloc(128)
				candidates = append(candidates, candidate{source, target, score})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int {
		return cmp.Or(b.score-a.score, sameName(b.source, b.target.after)-sameName(a.source, a.target.after))
	})
	for _, again := range []bool{false, f.copies} {
		for _, c := range candidates {
			if c.target.status == 'A' && (again || !f.used[c.source.Path]) {
				f.pair(c.source, c.target, c.score)
			}
		}
	}
}

// fingerprint is how many of a file's bytes lie in pieces of each content. A piece is a line, or 64 bytes of a long one.
type fingerprint struct {
	size   int
	pieces map[uint64]int
}

var pieceSeed = maphash.MakeSeed()

func (f *renameFinder) fingerprint(of file) fingerprint {
	if known, ok := f.prints[of.ID]; ok {
		return known
	}
	mark := f.git.Meter.Held()
	data := f.git.content(of)
	p := fingerprint{len(data), map[uint64]int{}}
	if !isBinary(data) && bytes.Contains(data, []byte("\r\n")) {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	}
	for line := range bytes.Lines(data) {
		for piece := range slices.Chunk(line, 64) {
			f.git.Meter.Room(32 * len(p.pieces))
			p.pieces[maphash.Bytes(pieceSeed, piece)] += len(piece)
		}
	}
	f.git.Meter.FreeTo(mark)
	f.git.Meter.Alloc(32 * len(p.pieces))
	f.prints[of.ID] = p
	return p
}

// similarity returns the share of the larger file that both have.
func (f *renameFinder) similarity(a, b file) int {
	f.git.Meter.Check()
	if !a.Mode.IsRegular() || !b.Mode.IsRegular() {
		return 0
	}
	x, y := f.fingerprint(a), f.fingerprint(b)
	larger := int64(max(x.size, y.size))
	if larger == 0 || int64(min(x.size, y.size))*fullScore < larger*int64(f.least) {
		return 0
	}
	var shared int64
	for piece, size := range x.pieces {
		shared += int64(min(size, y.pieces[piece]))
	}
	return int(shared * fullScore / larger)
}

// isEmptyBlob reports whether a file has no content.
func isEmptyBlob(f file) bool { return f.ID == hashBlob(nil) }

func hashBlob(data []byte) objectID { return store.Hash(store.BlobKind, data) }
