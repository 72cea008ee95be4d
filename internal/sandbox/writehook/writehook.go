// Package writehook asks a function before each change to a file system.
package writehook

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/vbash-dev/vbash/vfs"
)

// Hook may refuse a change to path. from is the old name, in a rename or a link.
type Hook func(ctx context.Context, op, path, from string) error

// FS is a file system with a hook. It must be the root of a [vfs.Mounts], which
// gives it only clean paths with no symbolic links to follow.
type FS struct {
	vfs.FS
	hook Hook
	// turn is held from the last look at a path until it is changed. Otherwise a job
	// could put a symbolic link in the way, and send an approved change elsewhere.
	turn chan struct{}
}

// New returns fsys with a hook.
func New(fsys vfs.FS, hook Hook) *FS { return &FS{fsys, hook, make(chan struct{}, 1)} }

// refusal is the hook's error. It does not unwrap, so that a command cannot take
// it for a missing file, and shows its text.
type refusal struct{ error }

func (f *FS) ask(ctx context.Context, op, name, from string) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("the write hook panicked: %v", r)
		}
	}()
	err = f.hook(ctx, op, name, from)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err == nil || errors.Is(err, fs.ErrPermission):
		return err
	}
	return refusal{err}
}

// change calls do if the hook agrees and the paths still mean what it was told.
func (f *FS) change(ctx context.Context, op, name, from string, do func() error) error {
	if err := f.ask(ctx, op, name, from); err != nil {
		return err
	}
	select {
	case f.turn <- struct{}{}:
		defer func() { <-f.turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if f.diverted(ctx, name) || from != "" && f.diverted(ctx, from) {
		return vfs.ErrBusy
	}
	return do()
}

func (f *FS) diverted(ctx context.Context, name string) bool {
	dir, err := vfs.Realpath(ctx, f.FS, path.Dir(name))
	return err != nil || dir != path.Dir(name)
}

func (f *FS) is(ctx context.Context, name string, kind fs.FileMode) bool {
	info, err := f.Lstat(ctx, name)
	return err == nil && info.Mode&kind != 0
}

// Open implements [vfs.FS]. What goes through a named pipe changes no file.
func (f *FS) Open(ctx context.Context, name string, flag vfs.Flag, perm fs.FileMode) (file vfs.File, err error) {
	switch {
	case flag&(vfs.Write|vfs.Create|vfs.Truncate) == 0:
		return f.FS.Open(ctx, name, flag, perm)
	case f.is(ctx, name, fs.ModeNamedPipe):
		return f.openPipe(ctx, name, flag)
	}
	err = f.change(ctx, "write", name, "", func() error {
		if f.is(ctx, name, fs.ModeSymlink|fs.ModeNamedPipe) {
			return vfs.ErrBusy
		}
		file, err = f.FS.Open(ctx, name, flag, perm)
		return err
	})
	return file, err
}

// openPipe waits for the other end, and so cannot hold the turn.
func (f *FS) openPipe(ctx context.Context, name string, flag vfs.Flag) (vfs.File, error) {
	file, err := f.FS.Open(ctx, name, flag&(vfs.Read|vfs.Write), 0)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || info.Mode&fs.ModeNamedPipe == 0 {
		_ = file.Close() // nothing was written
		return nil, vfs.ErrBusy
	}
	return file, nil
}

// Mkdir implements [vfs.FS].
func (f *FS) Mkdir(ctx context.Context, name string, perm fs.FileMode) error {
	return f.change(ctx, "mkdir", name, "", func() error { return f.FS.Mkdir(ctx, name, perm) })
}

// Remove implements [vfs.FS].
func (f *FS) Remove(ctx context.Context, name string) error {
	return f.change(ctx, "remove", name, "", func() error { return f.FS.Remove(ctx, name) })
}

// Rename implements [vfs.FS].
func (f *FS) Rename(ctx context.Context, from, name string) error {
	return f.change(ctx, "rename", name, from, func() error { return f.FS.Rename(ctx, from, name) })
}

// Lstat implements [vfs.LinkFS].
func (f *FS) Lstat(ctx context.Context, name string) (vfs.Info, error) {
	return vfs.Lstat(ctx, f.FS, name)
}

// Readlink implements [vfs.LinkFS].
func (f *FS) Readlink(ctx context.Context, name string) (string, error) {
	return vfs.Readlink(ctx, f.FS, name)
}

// Symlink implements [vfs.LinkFS].
func (f *FS) Symlink(ctx context.Context, target, name string) error {
	return f.change(ctx, "symlink", name, "", func() error { return vfs.Symlink(ctx, f.FS, target, name) })
}

// Link implements [vfs.LinkFS].
func (f *FS) Link(ctx context.Context, from, name string) error {
	return f.change(ctx, "link", name, from, func() error { return vfs.Link(ctx, f.FS, from, name) })
}

// Mkfifo implements [vfs.FifoFS].
func (f *FS) Mkfifo(ctx context.Context, name string, perm fs.FileMode) error {
	return f.change(ctx, "mkfifo", name, "", func() error { return vfs.Mkfifo(ctx, f.FS, name, perm) })
}

// SetAttrs implements [vfs.AttrFS].
func (f *FS) SetAttrs(ctx context.Context, name string, attrs vfs.Attrs) error {
	return f.change(ctx, "attrs", name, "", func() error {
		if !attrs.NoFollow && f.is(ctx, name, fs.ModeSymlink) {
			return vfs.ErrBusy
		}
		return vfs.SetAttrs(ctx, f.FS, name, attrs)
	})
}
