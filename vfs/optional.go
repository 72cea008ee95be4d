package vfs

import (
	"context"
	"errors"
	"io/fs"
)

// Lstat describes a file without following a last symbolic link.
func Lstat(ctx context.Context, fsys FS, name string) (Info, error) {
	if l, ok := fsys.(LinkFS); ok {
		return l.Lstat(ctx, name)
	}
	return fsys.Stat(ctx, name)
}

// Readlink returns the target of a symbolic link.
func Readlink(ctx context.Context, fsys FS, name string) (string, error) {
	if l, ok := fsys.(LinkFS); ok {
		return l.Readlink(ctx, name)
	}
	if _, err := fsys.Stat(ctx, name); err != nil {
		return "", err
	}
	return "", pathError("readlink", name, fs.ErrInvalid)
}

// Symlink creates name as a symbolic link to target.
func Symlink(ctx context.Context, fsys FS, target, name string) error {
	if l, ok := fsys.(LinkFS); ok {
		return l.Symlink(ctx, target, name)
	}
	return pathError("symlink", name, errors.ErrUnsupported)
}

// Link creates newname as a hard link to oldname.
func Link(ctx context.Context, fsys FS, oldname, newname string) error {
	if l, ok := fsys.(LinkFS); ok {
		return l.Link(ctx, oldname, newname)
	}
	return pathError("link", newname, errors.ErrUnsupported)
}

// SetAttrs changes a file's mode, times or owner.
func SetAttrs(ctx context.Context, fsys FS, name string, attrs Attrs) error {
	if a, ok := fsys.(AttrFS); ok {
		return a.SetAttrs(ctx, name, attrs)
	}
	return pathError("setattr", name, errors.ErrUnsupported)
}

// Mkfifo creates a named pipe.
func Mkfifo(ctx context.Context, fsys FS, name string, perm fs.FileMode) error {
	if f, ok := fsys.(FifoFS); ok {
		return f.Mkfifo(ctx, name, perm)
	}
	return pathError("mkfifo", name, errors.ErrUnsupported)
}
