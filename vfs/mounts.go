package vfs

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// Mount places a file system at a path.
type Mount struct {
	Path string // absolute and clean
	FS   FS
}

// Mounts joins file systems into one tree. Symbolic links and ".." cross between
// them, and renames and hard links fail with [ErrCrossDevice].
type Mounts struct {
	resolver
	table mountTable
}

// NewMounts returns root with other file systems mounted in it, or in each other.
// A mount hides what was at its path. Neither the path nor its parents need exist.
func NewMounts(root FS, mounts ...Mount) (*Mounts, error) {
	all := append(make([]Mount, 0, len(mounts)+1), mounts...)
	for i, mount := range mounts {
		if mount.FS == nil || !path.IsAbs(mount.Path) || path.Clean(mount.Path) != mount.Path {
			return nil, pathError("mount", mount.Path, fs.ErrInvalid)
		}
		if mount.Path == "/" || slices.ContainsFunc(mounts[:i], func(m Mount) bool { return m.Path == mount.Path }) {
			return nil, pathError("mount", mount.Path, ErrBusy)
		}
	}
	if root == nil {
		return nil, pathError("mount", "/", fs.ErrInvalid)
	}
	slices.SortStableFunc(all, func(a, b Mount) int { return len(b.Path) - len(a.Path) })
	return newMounts(append(all, Mount{"/", root})), nil
}

func newMounts(mounts []Mount) *Mounts {
	m := &Mounts{table: mountTable{mounts}}
	m.layer = &m.table
	m.hosted = slices.ContainsFunc(mounts, func(m Mount) bool { return isHosted(m.FS) })
	return m
}

// All returns the mounts, the root among them, with the longest path first.
func (m *Mounts) All() []Mount { return slices.Clone(m.table.mounts) }

// mountTable is the layer of a Mounts.
type mountTable struct {
	mounts []Mount // longest path first, so the root is last
}

// shortcut returns the root's file system if name cannot lead into a mount, so that the root
// can resolve it in one call. Otherwise it returns nil.
func (t *mountTable) shortcut(name string) FS {
	last := len(t.mounts) - 1
	if len(name) < 2 || name[0] != '/' {
		return nil
	}
	start := name
	if i := strings.Index(name, "/.."); i >= 0 {
		start = fixedStart(name, i)
	}
	root := t.mounts[last].FS
	for i := range last {
		// A directory on the way to a mount may be only implied, which the root cannot know.
		shared, ok := diverges(start, t.mounts[i].Path)
		if !ok || shared != "" && !surelyDir(root, shared) {
			return nil
		}
	}
	switch root := root.(type) {
	case *Memory:
		if root.linked.Load() && root.meetsSymlink(name) {
			return nil
		}
	case *Mounts:
		return root.table.shortcut(name)
	case LinkFS:
		return nil
	}
	return root
}

// surelyDir reports whether path is a directory, if that can be told at once.
func surelyDir(fsys FS, path string) bool {
	switch f := fsys.(type) {
	case *Memory:
		f.mu.Lock()
		defer f.mu.Unlock()
		n, _, err := f.descend(path)
		return err == nil && n.isDir()
	case *Mounts:
		return surelyDir(f.table.shortcut(path), path)
	}
	return false
}

// fixedStart returns the part of name[:end] that the ".." elements after it do not undo.
func fixedStart(name string, end int) string {
	start, depth := name[:end], 0
	for rest := name[end:]; rest != ""; {
		var element string
		element, rest, _ = cutElement(rest)
		switch {
		case element == "." || element == "":
		case element != "..":
			depth++
		case depth > 0:
			depth--
		default:
			for last := "."; last == "." && start != ""; {
				start = strings.TrimRight(start, "/")
				i := max(strings.LastIndexByte(start, '/'), 0)
				start, last = start[:i], strings.TrimPrefix(start[i:], "/")
			}
		}
	}
	return start
}

// diverges reports whether name, which has no "..", is neither in dir nor above
// it, and returns the part of dir that they share.
func diverges(name, dir string) (shared string, ok bool) {
	if len(name) > 1 && name[1] != dir[1] && name[1] != '/' && name[1] != '.' {
		return "", true
	}
	for rest := dir[1:]; rest != ""; {
		var have, want string
		have, name, _ = cutElement(name)
		if have == "." {
			continue
		}
		shared = dir[:len(dir)-len(rest)-1]
		want, rest, _ = cutElement(rest)
		if have != want {
			return shared, have != ""
		}
	}
	return "", false
}

func (m *Memory) meetsSymlink(name string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	var p place
	_ = m.walk(&p, name, followAlways) // only the way matters, not where it ends
	return p.symlinks > 0
}

// find returns the index of the mount that holds path.
func (t *mountTable) find(path string) int {
	return slices.IndexFunc(t.mounts, func(m Mount) bool {
		_, ok := below(path, m.Path)
		return ok
	})
}

// route returns the layer that holds path, and its own name for it.
func (t *mountTable) route(path string) (FS, string) {
	m := t.mounts[t.find(path)]
	switch {
	case m.Path == "/":
	case m.Path == path:
		path = "/"
	default:
		path = path[len(m.Path):]
	}
	return direct(m.FS), path
}

// leadsToMount reports whether a mount point lies below path.
func (t *mountTable) leadsToMount(path string) bool {
	return slices.ContainsFunc(t.mounts, func(m Mount) bool {
		rest, ok := below(m.Path, path)
		return ok && rest != ""
	})
}

func (t *mountTable) isMountPoint(path string) bool { return t.mounts[t.find(path)].Path == path }

// implied reports whether path is a directory that no layer holds, and that is shown only
// because a mount point lies below it.
func (t *mountTable) implied(ctx context.Context, path string) bool {
	if !t.leadsToMount(path) {
		return false
	}
	// A parent that is a symbolic link must not be followed by the layer.
	if path != "/" && !t.isMountPoint(path) && t.implied(ctx, parentOf(path)) {
		return true
	}
	fsys, inner := t.route(path)
	info, err := Lstat(ctx, fsys, inner)
	return errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir()
}

// impliedDevice holds the implied directories. No other device has its number.
const impliedDevice = 1 << 31

func (t *mountTable) Lstat(ctx context.Context, path string) (Info, error) {
	if t.implied(ctx, path) {
		root, err := direct(t.mounts[len(t.mounts)-1].FS).Stat(ctx, "/")
		return syntheticInfo(impliedDevice, path, fs.ModeDir|0o755, dirSize, root.ModTime), err
	}
	if !t.isMountPoint(path) && t.implied(ctx, parentOf(path)) {
		return Info{}, fs.ErrNotExist
	}
	fsys, inner := t.route(path)
	info, err := Lstat(ctx, fsys, inner)
	info.Name = baseName(path)
	return info, err
}

func (t *mountTable) Stat(ctx context.Context, path string) (Info, error) { return t.Lstat(ctx, path) }

func (t *mountTable) Readlink(ctx context.Context, path string) (string, error) {
	fsys, inner := t.route(path)
	return Readlink(ctx, fsys, inner)
}

func (t *mountTable) ReadDir(ctx context.Context, dir string) (infos []Info, err error) {
	if !t.implied(ctx, dir) {
		fsys, inner := t.route(dir)
		infos, err = fsys.ReadDir(ctx, inner)
		if err != nil {
			return nil, err
		}
	}
	for _, m := range t.mounts {
		rest, ok := below(m.Path, dir)
		if !ok || rest == "" {
			continue
		}
		name, _, _ := cutElement(rest)
		info, err := t.Lstat(ctx, join(dir, name))
		if err != nil {
			return nil, err
		}
		if i, found := slices.BinarySearchFunc(infos, info, byName); found {
			infos[i] = info
		} else {
			infos = slices.Insert(infos, i, info)
		}
	}
	return infos, nil
}

func byName(a, b Info) int { return strings.Compare(a.Name, b.Name) }

// realize creates dir in its layer if it is only implied, so that it can be changed.
func (t *mountTable) realize(ctx context.Context, dir string) error {
	if !t.implied(ctx, dir) {
		return nil
	}
	return t.change(ctx, dir, func(fsys FS, inner string) error { return fsys.Mkdir(ctx, inner, 0o755) })
}

// change calls do with the route of an entry that it may create.
func (t *mountTable) change(ctx context.Context, path string, do func(fsys FS, inner string) error) error {
	if !t.isMountPoint(path) {
		if err := t.realize(ctx, parentOf(path)); err != nil {
			return err
		}
	}
	return do(t.route(path))
}

func (t *mountTable) Open(ctx context.Context, path string, flag Flag, perm fs.FileMode) (f File, err error) {
	if t.implied(ctx, path) {
		info, err := t.Lstat(ctx, path)
		return &readOnlyFile{info: info}, err
	}
	err = t.change(ctx, path, func(fsys FS, inner string) error {
		f, err = fsys.Open(ctx, inner, flag, perm)
		return err
	})
	return f, err
}

func (t *mountTable) Mkdir(ctx context.Context, path string, perm fs.FileMode) error {
	return t.change(ctx, path, func(fsys FS, inner string) error { return fsys.Mkdir(ctx, inner, perm) })
}

func (t *mountTable) Mkfifo(ctx context.Context, path string, perm fs.FileMode) error {
	return t.change(ctx, path, func(fsys FS, inner string) error { return Mkfifo(ctx, fsys, inner, perm) })
}

func (t *mountTable) Symlink(ctx context.Context, target, path string) error {
	return t.change(ctx, path, func(fsys FS, inner string) error { return Symlink(ctx, fsys, target, inner) })
}

func (t *mountTable) Link(ctx context.Context, oldpath, newpath string) error {
	if t.find(oldpath) != t.find(newpath) {
		return ErrCrossDevice
	}
	_, old := t.route(oldpath)
	return t.change(ctx, newpath, func(fsys FS, inner string) error { return Link(ctx, fsys, old, inner) })
}

func (t *mountTable) Remove(ctx context.Context, path string) error {
	switch {
	case t.isMountPoint(path):
		return ErrBusy
	case t.leadsToMount(path):
		return ErrNotEmpty
	}
	fsys, inner := t.route(path)
	return fsys.Remove(ctx, inner)
}

func (t *mountTable) Rename(ctx context.Context, oldpath, newpath string) error {
	switch {
	case t.isMountPoint(oldpath) || t.isMountPoint(newpath) || t.leadsToMount(oldpath):
		return ErrBusy
	case t.find(oldpath) != t.find(newpath):
		return ErrCrossDevice
	case t.leadsToMount(newpath):
		return ErrNotEmpty
	}
	_, old := t.route(oldpath)
	return t.change(ctx, newpath, func(fsys FS, inner string) error { return fsys.Rename(ctx, old, inner) })
}

func (t *mountTable) SetAttrs(ctx context.Context, path string, attrs Attrs) error {
	if err := t.realize(ctx, path); err != nil {
		return err
	}
	fsys, inner := t.route(path)
	return SetAttrs(ctx, fsys, inner, attrs)
}
