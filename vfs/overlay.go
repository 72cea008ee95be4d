package vfs

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/system/hint"
)

// Overlay shows a lower file system and keeps every change in memory. What it has
// not changed, it reads from the lower layer each time. A file is copied when it
// is first opened for writing: not to be renamed, emptied or given a new mode.
// It remembers the base of each change, and [Overlay.Apply] makes the changes real.
//
// The user owns every file. Hard links in the lower layer are separate files, and
// a file opened for reading before its copy was made goes on reading the original.
type Overlay struct {
	resolver
	layers overlayLayer
}

// NewOverlay returns an overlay on lower, which it never writes.
func NewOverlay(lower FS) *Overlay {
	_, inMemory := lower.(*Memory)
	backing := &backing{fsys: direct(lower), local: inMemory || isHosted(lower)}
	o := &Overlay{layers: overlayLayer{upper: newUpper(), lower: readerOf{backing.fsys}, backing: backing}}
	o.layer, o.hosted = &o.layers, isHosted(lower)
	return o
}

func newUpper() *Memory {
	upper := NewMemory()
	upper.root.origin = &origin{path: "/"}
	return upper
}

// over returns an overlay with o's lower layer and other changes.
func (o *Overlay) over(upper *Memory) *Overlay {
	other := &Overlay{layers: o.layers}
	other.layers.upper = upper
	other.layer, other.hosted = &other.layers, o.hosted
	return other
}

func (o *Overlay) fork(ctx context.Context) *Overlay { return o.over(o.layers.upper.forkFor(ctx)) }

// SetClock sets the source of the times of changed files, as [Memory.SetClock] does.
func (o *Overlay) SetClock(now func() time.Time) { o.layers.upper.SetClock(now) }

// Usage reports what the changes hold in memory.
func (o *Overlay) Usage() Usage { return o.layers.upper.Usage() }

// overlayLayer is the layer of an Overlay. To change an entry it pins it, which
// gives it a node in upper, and then lets upper make the change by its own rules.
// The lower layer is only called with upper unlocked, since it may block.
type overlayLayer struct {
	upper   *Memory
	lower   reader // reads backing, as it is now or as a baseline shows it
	backing *backing
}

// backing is the file system under an overlay. Forks share the pointer.
type backing struct {
	fsys FS
	// local says that files are cheap enough to read just to remember them.
	local bool
}

// descend follows a clean path through the nodes. If rest is not empty, it names
// a file below n that only the lower layer can have.
func (m *Memory) descend(path string) (n *node, rest string, err error) {
	for n, rest = m.root, path[1:]; rest != ""; {
		name, next, _ := cutElement(rest)
		switch child := m.child(n, name); {
		case !n.isDir():
			return nil, "", ErrNotDir
		case !m.allows(n.mode, maySearch):
			return nil, "", fs.ErrPermission
		case child != nil:
			n, rest = child, next
		case n.origin == nil || n.origin.hidden.get(name) != 0:
			return nil, "", fs.ErrNotExist
		default:
			return n, rest, nil
		}
	}
	return n, "", nil
}

// sighting is what an overlay's upper layer knows of a path. A path is pinned if that layer
// has a node for it.
type sighting struct {
	pinned bool
	info   Info   // if pinned
	source string // the lower path that has its bytes or more of its entries, if any
}

func (o *overlayLayer) look(path string) (s sighting, err error) {
	o.upper.mu.Lock()
	defer o.upper.mu.Unlock()
	n, rest, err := o.upper.descend(path)
	if err != nil {
		return s, err
	}
	s.pinned = rest == ""
	if s.pinned {
		o.upper.describe(&s.info, n, baseName(path))
	}
	if n.origin != nil && (n.isDir() || n.origin.borrowed) {
		s.source = join(n.origin.path, rest)
	}
	return s, nil
}

// adopt gives a lower file's description the overlay's device and owner. The inode comes
// from the lower path, so it stays the same when the file is pinned.
func (o *overlayLayer) adopt(info *Info, source string) {
	info.Device, info.Inode = o.upper.device, pathInode(source)
	info.UID, info.GID = userID, userID
	if !info.IsDir() {
		info.Links = 1
	}
}

// describe looks a path up, and asks the lower layer about a file that is not pinned.
func (o *overlayLayer) describe(ctx context.Context, path string) (sighting, error) {
	s, err := o.look(path)
	if err == nil && !s.pinned {
		s.info, err = o.lower.Lstat(ctx, s.source)
		o.adopt(&s.info, s.source)
	}
	return s, err
}

func (o *overlayLayer) Lstat(ctx context.Context, path string) (Info, error) {
	s, err := o.describe(ctx, path)
	return s.info, err
}

func (o *overlayLayer) Stat(ctx context.Context, path string) (Info, error) {
	return o.Lstat(ctx, path)
}

func (o *overlayLayer) Readlink(ctx context.Context, path string) (string, error) {
	switch s, err := o.look(path); {
	case err != nil:
		return "", err
	case !s.pinned:
		return o.lower.Readlink(ctx, s.source)
	}
	return o.upper.Readlink(ctx, path)
}

func (o *overlayLayer) ReadDir(ctx context.Context, path string) ([]Info, error) {
	s, err := o.look(path)
	if err != nil {
		return nil, err
	}
	if s.pinned && !o.upper.allows(s.info.Mode, mayRead) {
		return nil, fs.ErrPermission
	}
	return o.list(ctx, path, s.source)
}

// list merges a directory's two layers.
func (o *overlayLayer) list(ctx context.Context, path, source string) (infos []Info, err error) {
	if source != "" {
		// The host may have removed a directory that holds changes of ours.
		infos, err = o.lower.ReadDir(ctx, source)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	_, hints := hint.Take(ctx)
	for i := range infos {
		if infos[i].Links > 0 || hints&hint.TypesOnly == 0 { // Otherwise only its type was asked for.
			o.adopt(&infos[i], join(source, infos[i].Name))
		}
	}
	o.upper.mu.Lock()
	defer o.upper.mu.Unlock()
	dir, rest, err := o.upper.descend(path)
	if err != nil || rest != "" {
		return infos, err
	}
	infos = slices.DeleteFunc(infos, func(info Info) bool {
		return dir.origin == nil || dir.origin.hidden.get(info.Name) != 0 || dir.entries.get(info.Name) != 0
	})
	infos = append(infos, o.upper.list(dir)...)
	slices.SortFunc(infos, byName)
	return infos, nil
}

// occupied reports whether path is a directory that shows entries.
func (o *overlayLayer) occupied(ctx context.Context, path string) (bool, error) {
	s, err := o.look(path)
	if err != nil || !s.info.IsDir() || s.source == "" {
		return false, nil // The upper layer holds every entry, and checks them itself.
	}
	infos, err := o.list(ctx, path, s.source)
	return len(infos) > 0, err
}

func (o *overlayLayer) Open(ctx context.Context, path string, flag Flag, perm fs.FileMode) (File, error) {
	s, err := o.describe(ctx, path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && flag&Create != 0:
	case err != nil:
		return nil, err
	case !o.upper.allows(s.info.Mode, flag.access()):
		return nil, fs.ErrPermission
	case s.info.IsDir():
		return &readOnlyFile{s.info}, nil
	case s.source == "" || s.info.Mode&fs.ModeNamedPipe != 0:
	case flag&(Write|Truncate) == 0:
		return o.openLower(ctx, s)
	case !s.info.IsRegular():
		return nil, ErrNotPermitted
	case flag&Truncate == 0:
		if err := o.copyUp(ctx, path, s); err != nil {
			return nil, err
		}
	default:
		if err := o.change(ctx, func() error { return o.remember(ctx, path, keptForEdits) }, path); err != nil {
			return nil, err
		}
	}
	if err := o.pin(ctx, budget.From(ctx), path); err != nil {
		return nil, err
	}
	return o.upper.Open(ctx, path, flag, perm)
}

// lowerFile is an open file of the lower layer, under the overlay's description.
type lowerFile struct {
	File
	info Info
}

func (f *lowerFile) Stat() (Info, error) {
	current, err := f.File.Stat()
	info := f.info
	info.Size = current.Size
	return info, err
}

func (o *overlayLayer) openLower(ctx context.Context, s sighting) (File, error) {
	f, err := o.lower.open(ctx, s.source)
	if err != nil {
		return nil, err
	}
	file := &lowerFile{f, s.info}
	if lender, ok := f.(Lender); ok {
		return struct {
			File
			Lender
		}{file, lender}, nil
	}
	return file, nil
}

// change pins paths, and then calls do.
func (o *overlayLayer) change(ctx context.Context, do func() error, paths ...string) error {
	for _, path := range paths {
		if err := o.pin(ctx, budget.From(ctx), path); err != nil {
			return err
		}
	}
	return do()
}

func (o *overlayLayer) Mkdir(ctx context.Context, path string, perm fs.FileMode) error {
	return o.change(ctx, func() error { return o.upper.Mkdir(ctx, path, perm) }, path)
}

func (o *overlayLayer) Mkfifo(ctx context.Context, path string, perm fs.FileMode) error {
	return o.change(ctx, func() error { return o.upper.Mkfifo(ctx, path, perm) }, path)
}

func (o *overlayLayer) Symlink(ctx context.Context, target, path string) error {
	return o.change(ctx, func() error { return o.upper.Symlink(ctx, target, path) }, path)
}

func (o *overlayLayer) Link(ctx context.Context, oldpath, newpath string) error {
	return o.change(ctx, func() error { return o.upper.Link(ctx, oldpath, newpath) }, oldpath, newpath)
}

func (o *overlayLayer) SetAttrs(ctx context.Context, path string, attrs Attrs) error {
	return o.change(ctx, func() error { return o.upper.SetAttrs(ctx, path, attrs) }, path)
}

func (o *overlayLayer) Remove(ctx context.Context, path string) error {
	// No limit applies: a full file system must still let files go.
	if err := o.pin(ctx, nil, path); err != nil {
		return err
	}
	occupied, err := o.occupied(ctx, path)
	if err == nil {
		err = o.remember(ctx, path, keptForRemovals)
	}
	if err != nil {
		return err
	}
	return o.upper.remove(path, occupied)
}

func (o *overlayLayer) Rename(ctx context.Context, oldpath, newpath string) error {
	return o.change(ctx, func() error {
		occupied, err := o.occupied(ctx, newpath)
		if err == nil {
			err = o.remember(ctx, newpath, keptForEdits)
		}
		if err == nil {
			err = o.rememberTree(ctx, oldpath)
		}
		if err != nil {
			return err
		}
		return o.upper.rename(oldpath, newpath, occupied)
	}, oldpath, newpath)
}
