package vfs

import (
	"context"
	"io/fs"

	"github.com/vbash-dev/vbash/internal/system/hint"
)

// resolver makes a whole file system of a layer: one that is only ever given clean
// paths with no symbolic links to follow. It owns the rules of names, so that a
// stack of layers resolves a name once, at its top.
type resolver struct {
	layer  FS
	hosted bool // whether a host folder is among the layers
}

// direct returns what to call, in place of fsys, with a resolved path. It goes by
// concrete type, since a host's wrapper that embeds one of ours must not be skipped.
func direct(fsys FS) FS {
	switch f := fsys.(type) {
	case *resolver:
		return f.layer
	case *Mounts:
		return f.layer
	case *Overlay:
		return f.layer
	case *Host:
		return f.layer
	}
	return fsys
}

// shortcut returns a file system that can resolve name by itself, or nil.
func (v *resolver) shortcut(name string) FS {
	if t, ok := v.layer.(*mountTable); ok {
		return t.shortcut(name)
	}
	return nil
}

// Open implements [FS].
func (v *resolver) Open(ctx context.Context, name string, flag Flag, perm fs.FileMode) (File, error) {
	ctx, hints := hint.Take(ctx)
	if flag == Read && v.hosted {
		if f := v.openOnHost(name, hints); f != nil {
			return f, nil
		}
	}
	if hints&hint.HostOnly != 0 {
		return nil, hint.ErrNotOnHost
	}
	if fsys := v.shortcut(name); fsys != nil {
		return fsys.Open(ctx, name, flag, perm)
	}
	ctx, trail := v.trail(ctx)
	defer trail.end()
	var r resolved
	err := r.walk(ctx, v.layer, name, flag.following())
	if err == nil {
		err = r.checkOpen(flag)
	}
	if err != nil {
		return nil, pathError("open", name, err)
	}
	f, err := v.layer.Open(ctx, r.path, flag, perm)
	return f, failed("open", name, cause(err))
}

// Stat implements [FS].
func (v *resolver) Stat(ctx context.Context, name string) (Info, error) {
	if fsys := v.shortcut(name); fsys != nil {
		return fsys.Stat(ctx, name)
	}
	return v.stat(ctx, "stat", name, followAlways)
}

// Lstat implements [LinkFS].
func (v *resolver) Lstat(ctx context.Context, name string) (Info, error) {
	if fsys := v.shortcut(name); fsys != nil {
		return Lstat(ctx, fsys, name)
	}
	return v.stat(ctx, "lstat", name, followIfSlash)
}

func (v *resolver) stat(ctx context.Context, op, name string, how follow) (Info, error) {
	if info, ok := v.statOnHost(ctx, name); ok {
		return info, nil
	}
	ctx, trail := v.trail(ctx)
	defer trail.end()
	var r resolved
	if err := r.find(ctx, v.layer, name, how); err != nil {
		return Info{}, pathError(op, name, err)
	}
	r.info.Name = baseName(name)
	return r.info, nil
}

// ReadDir implements [FS].
func (v *resolver) ReadDir(ctx context.Context, name string) ([]Info, error) {
	ctx, hints := hint.Take(ctx)
	if fsys := v.shortcut(name); fsys != nil {
		return fsys.ReadDir(ctx, name)
	}
	if infos, ok := v.readDirOnHost(ctx, name, hints); ok {
		return infos, nil
	}
	ctx, trail := v.trail(ctx)
	defer trail.end()
	var r resolved
	err := r.find(ctx, v.layer, name, followAlways)
	if err == nil && !r.mode.IsDir() {
		err = ErrNotDir
	}
	if err != nil {
		return nil, pathError("readdir", name, err)
	}
	infos, err := v.layer.ReadDir(ctx, r.path)
	return infos, failed("readdir", name, cause(err))
}

// Readlink implements [LinkFS].
func (v *resolver) Readlink(ctx context.Context, name string) (string, error) {
	var r resolved
	err := r.find(ctx, v.layer, name, followIfSlash)
	if err == nil && !r.info.IsSymlink() {
		err = fs.ErrInvalid
	}
	if err != nil {
		return "", pathError("readlink", name, err)
	}
	target, err := Readlink(ctx, v.layer, r.path)
	return target, failed("readlink", name, cause(err))
}

// create calls do with the path of a name that is free.
func (v *resolver) create(ctx context.Context, op, name string, do func(path string) error) error {
	var r resolved
	err := r.walk(ctx, v.layer, name, followNever)
	if err == nil {
		err = r.checkFree(op == "mkdir")
	}
	if err == nil {
		err = cause(do(r.path))
	}
	return failed(op, name, err)
}

// Mkdir implements [FS].
func (v *resolver) Mkdir(ctx context.Context, name string, perm fs.FileMode) error {
	if fsys := v.shortcut(name); fsys != nil {
		return fsys.Mkdir(ctx, name, perm)
	}
	return v.create(ctx, "mkdir", name, func(path string) error { return v.layer.Mkdir(ctx, path, perm) })
}

// Mkfifo implements [FifoFS].
func (v *resolver) Mkfifo(ctx context.Context, name string, perm fs.FileMode) error {
	return v.create(ctx, "mkfifo", name, func(path string) error { return Mkfifo(ctx, v.layer, path, perm) })
}

// Symlink implements [LinkFS].
func (v *resolver) Symlink(ctx context.Context, target, name string) error {
	if err := checkTarget(target); err != nil {
		return pathError("symlink", name, err)
	}
	return v.create(ctx, "symlink", name, func(path string) error { return Symlink(ctx, v.layer, target, path) })
}

// Link implements [LinkFS].
func (v *resolver) Link(ctx context.Context, oldname, newname string) error {
	var old resolved
	if err := old.find(ctx, v.layer, oldname, followIfSlash); err != nil {
		return pathError("link", newname, err)
	}
	return v.create(ctx, "link", newname, func(path string) error { return Link(ctx, v.layer, old.path, path) })
}

// Remove implements [FS].
func (v *resolver) Remove(ctx context.Context, name string) error {
	if fsys := v.shortcut(name); fsys != nil {
		return fsys.Remove(ctx, name)
	}
	var r resolved
	err := r.walk(ctx, v.layer, name, followNever)
	if err == nil {
		err = r.checkRemove()
	}
	if err == nil {
		err = cause(v.layer.Remove(ctx, r.path))
	}
	return failed("remove", name, err)
}

// Rename implements [FS].
func (v *resolver) Rename(ctx context.Context, oldname, newname string) error {
	if fsys := v.shortcut(oldname); fsys != nil && v.shortcut(newname) != nil {
		return fsys.Rename(ctx, oldname, newname)
	}
	var from, to resolved
	err := from.walk(ctx, v.layer, oldname, followNever)
	if err == nil {
		err = to.walk(ctx, v.layer, newname, followNever)
	}
	if err == nil {
		err = from.checkRename(&to.ending)
	}
	if err == nil {
		err = cause(v.layer.Rename(ctx, from.path, to.path))
	}
	return failed("rename", oldname, err)
}

// SetAttrs implements [AttrFS].
func (v *resolver) SetAttrs(ctx context.Context, name string, attrs Attrs) error {
	if fsys := v.shortcut(name); fsys != nil {
		return SetAttrs(ctx, fsys, name, attrs)
	}
	var r resolved
	err := r.find(ctx, v.layer, name, attrs.following())
	if err == nil {
		err = cause(SetAttrs(ctx, v.layer, r.path, attrs))
	}
	return failed("setattr", name, err)
}
