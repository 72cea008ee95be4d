package vfs

import (
	"bytes"
	"context"
	"crypto/sha256"
	"io"
	"iter"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/system/basis"
)

// lowerBase is what an overlay's lower layer had at a path when the overlay took it over.
type lowerBase basis.Base

func init() {
	basis.Of = func(fsys any) basis.Basis { return basisOf(fsys.(FS)) }
	basis.Set = func(fsys any, bases []basis.Base) { setBases(fsys.(FS), bases) }
	basis.Baseline = func(before, after any) any { return baseline(before.(FS), after.(FS)) }
}

func basisOf(fsys FS) (all basis.Basis) {
	for dir, o := range overlays(fsys, "/") {
		set := o.layers.upper.Fork().bases
		all.Applies += set.applies
		for e := range set.index.all() {
			base := *set.values.get(e.ino)
			base.Path = join(dir, base.Path[1:])
			all.Bases = append(all.Bases, basis.Base(base))
		}
	}
	return all
}

func setBases(fsys FS, bases []basis.Base) {
	for _, o := range overlays(fsys, "/") {
		m := o.layers.upper
		m.mu.Lock()
		m.bases = baseSet{applies: m.bases.applies}
		m.mu.Unlock()
	}
	for _, base := range bases {
		layer, inner := innermost(direct(fsys), base.Path)
		if o, ok := layer.(*overlayLayer); ok {
			base.Path = inner
			o.upper.mu.Lock()
			o.upper.bases.set(o.upper.gen, (*lowerBase)(&base))
			o.upper.mu.Unlock()
		}
	}
}

// overlays yields each overlay in a file system that is mounted at dir, with its path.
func overlays(fsys FS, dir string) iter.Seq2[string, *Overlay] {
	return func(yield func(string, *Overlay) bool) {
		switch f := fsys.(type) {
		case *Overlay:
			yield(dir, f)
		case *Mounts:
			for _, m := range f.table.mounts {
				for path, o := range overlays(m.FS, join(dir, m.Path[1:])) {
					if !yield(path, o) {
						return
					}
				}
			}
		}
	}
}

// baseSet holds an overlay's bases by lower path. As with the rest of a tree, a copy
// of the struct is a snapshot once its generation is retired.
type baseSet struct {
	gen     generation // may change index in place
	index   entries    // from a path to its number in values
	values  table[lowerBase]
	last    uint64
	kept    int64 // bytes of Content
	applies uint64
}

func (s *baseSet) get(path string) *lowerBase { return s.values.get(s.index.get(path)) }

func (s *baseSet) set(gen generation, base *lowerBase) {
	s.drop(gen, base.Path)
	s.last++
	s.index.add(gen, base.Path, s.last)
	s.values.set(gen, s.last, base)
	s.kept += int64(len(base.Content))
}

func (s *baseSet) drop(gen generation, path string) {
	if s.gen != gen {
		s.gen, s.index = gen, s.index.clone()
	}
	if number := s.index.get(path); number != 0 {
		s.kept -= int64(len(s.values.get(number).Content))
		s.index.delete(gen, path)
		s.values.set(gen, number, nil)
	}
}

// namesIn returns the names of a directory's entries that have bases.
func (s *baseSet) namesIn(dir string) (names []string) {
	prefix := strings.TrimSuffix(dir, "/") + "/"
	for e := range s.index.from(prefix) {
		name, inside := strings.CutPrefix(e.name, prefix)
		if !inside {
			break
		}
		if name != "" && !strings.Contains(name, "/") {
			names = append(names, name)
		}
	}
	return names
}

const (
	// A base keeps a file's bytes while all that are kept stay under one of these.
	// The second is small, so that removing a big tree costs little memory.
	keptForEdits    = 64 << 20
	keptForRemovals = 4 << 20
	// maxDigested bounds what one call reads only to remember it.
	maxDigested = 64 << 20
)

// stampOf returns a base that knows a file by its description alone.
func stampOf(path string, info Info) *lowerBase {
	return &lowerBase{Path: path, Mode: info.Mode, Size: info.Size, ModTime: info.ModTime, Inode: info.Inode}
}

func (b *lowerBase) digested() bool { return b.Digest != [sha256.Size]byte{} }

// whole reports whether the base can stand in for the file.
func (b *lowerBase) whole() bool {
	return !b.Mode.IsRegular() || b.digested() && int64(len(b.Content)) == b.Size
}

func (b *lowerBase) sameStamp(other *lowerBase) bool {
	return b.Size == other.Size && b.ModTime.Equal(other.ModTime) && b.Inode == other.Inode
}

// digest reads the file from r, and keeps its bytes if they fit in room.
func (b *lowerBase) digest(r io.Reader, room int64) error {
	sum, kept := sha256.New(), new(bytes.Buffer)
	to := io.Writer(sum)
	if b.Size <= room {
		kept.Grow(int(b.Size))
		to = io.MultiWriter(sum, kept)
	}
	size, err := io.Copy(to, io.LimitReader(r, b.Size))
	if err == nil {
		b.Size, b.Digest, b.Content = size, [sha256.Size]byte(sum.Sum(nil)), kept.Bytes()
	}
	return err
}

func (b *lowerBase) digestContent(data *content, room int64) {
	pieces := make([]io.Reader, len(data.pieces))
	for i, p := range data.pieces {
		pieces[i] = bytes.NewReader(p.data)
	}
	b.Size = data.size
	_ = b.digest(io.MultiReader(pieces...), room) // Reading memory cannot fail.
}

func (b *lowerBase) digestFile(ctx context.Context, from reader, room int64) error {
	f, err := from.open(ctx, b.Path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }() // it was only read
	return b.digest(boundFile{ctx, f}, room)
}

// roomForBase returns how many more bytes the bases may keep. They do not count
// against FileBytes, but never take more than it allows.
func (m *Memory) roomForBase(b *budget.Budget, most int64) int64 {
	if b != nil {
		most = min(most, b.Limits.FileBytes)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return most - m.bases.kept
}

// noteBase stores what was just read of a lower file. One that is still in its place
// has shown the lower layer's bytes until now, so this is what its change is based
// on. One that was moved keeps the base that it had then. It needs the lock.
func (m *Memory) noteBase(base *lowerBase, inPlace bool) {
	old := m.bases.get(base.Path)
	if inPlace || old == nil || !old.Unknown && !old.digested() && old.sameStamp(base) {
		m.bases.set(m.gen, base)
	}
}

// remember notes the base of a pinned file that is about to stop showing the lower
// layer's bytes. most bounds the content that is kept.
func (o *overlayLayer) remember(ctx context.Context, path string, most int64) error {
	s, err := o.look(path)
	if err != nil || s.source == "" || !s.info.IsRegular() {
		return nil // The change itself reports any error.
	}
	info, err := o.lower.Lstat(ctx, s.source)
	if err != nil {
		return context.Cause(ctx) // The base from when it was pinned stays.
	}
	r := rememberer{o, s.source == path, most, maxDigested}
	return r.entry(ctx, s.source, info)
}

// rememberTree is remember for a file or a directory that is about to be moved.
func (o *overlayLayer) rememberTree(ctx context.Context, path string) error {
	r := rememberer{layer: o, inPlace: true, most: keptForRemovals, unread: maxDigested}
	return r.tree(ctx, path)
}

// rememberer notes bases for one call.
type rememberer struct {
	layer   *overlayLayer
	inPlace bool
	most    int64 // bounds the content that is kept
	unread  int64 // how much more may be read
}

func (r *rememberer) entry(ctx context.Context, source string, info Info) error {
	o, base := r.layer, stampOf(source, info)
	switch {
	case info.IsSymlink():
		target, _ := o.lower.Readlink(ctx, source) // Without it, the link is a conflict later.
		base.Content = []byte(target)
	// A superuser's fork is being loaded from a snapshot, which brings its own bases.
	case info.IsRegular() && o.backing.local && info.Size <= r.unread && !o.upper.superuser:
		r.unread -= info.Size
		// A file that cannot be read may still be removed, and is known by its stamp.
		_ = base.digestFile(ctx, o.lower, o.upper.roomForBase(budget.From(ctx), r.most))
	}
	o.upper.mu.Lock()
	defer o.upper.mu.Unlock()
	o.upper.noteBase(base, r.inPlace)
	return context.Cause(ctx)
}

// tree notes all that still shows through from its own path, at path and below it.
func (r *rememberer) tree(ctx context.Context, path string) error {
	o := r.layer
	o.upper.mu.Lock()
	through := o.upper.showsThrough(path)
	o.upper.mu.Unlock()
	if !through || len(path) >= maxPath {
		return nil
	}
	info, err := o.lower.Lstat(ctx, path)
	if err != nil {
		return context.Cause(ctx)
	}
	if err := r.entry(ctx, path, info); err != nil || !info.IsDir() {
		return err
	}
	// What cannot be listed has no base, and is a conflict later.
	infos, _ := o.lower.ReadDir(ctx, path)
	for _, child := range infos {
		if err := r.tree(ctx, join(path, child.Name)); err != nil {
			return err
		}
	}
	return nil
}

// reach is descend for the overlay's own use, and ignores permissions. It returns nil
// where descend fails. It needs the lock.
func (m *Memory) reach(path string) (n *node, rest string) {
	for n, rest = m.root, path[1:]; rest != ""; {
		name, next, _ := cutElement(rest)
		child := m.child(n, name)
		if child == nil {
			if !n.isDir() || n.origin == nil || n.origin.hidden.get(name) != 0 {
				return nil, ""
			}
			break
		}
		n, rest = child, next
	}
	return n, rest
}

// lookup returns the node at path, or nil. It needs the lock.
func (m *Memory) lookup(path string) *node {
	if n, rest := m.reach(path); rest == "" {
		return n
	}
	return nil
}

// showsThrough reports whether the bytes or entries at path are those that the lower
// layer has at the same path. It needs the lock.
func (m *Memory) showsThrough(path string) bool {
	n, rest := m.reach(path)
	return n != nil && n.origin != nil && (n.isDir() || n.borrowed()) && join(n.origin.path, rest) == path
}
