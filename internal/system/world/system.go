package world

import (
	"context"
	"io/fs"
	"time"

	"github.com/vbash-dev/vbash/vfs"
)

// The device numbers are far above those that package vfs hands out.
const (
	devDevice = 1<<48 + iota
	binDevice
	linkDevice
	procDevice
)

// installed is the time of every file of the world: 2024-01-01 UTC.
const installed = 1704067200

// systemInfo describes a file that root owns.
func systemInfo(device, inode uint64, name string, mode fs.FileMode, size int) vfs.Info {
	t := time.Unix(installed, 0).UTC()
	info := vfs.Info{
		Name: name, Size: int64(size), Mode: mode, ModTime: t, AccessTime: t, ChangeTime: t,
		Device: device, Inode: inode, Links: 1,
	}
	if mode.IsDir() {
		info.Size, info.Links = 4096, 2
	}
	return info
}

// fixed is the half of a file system that refuses changes. The file systems of
// this package are only ever mounted, so they see clean paths with no symbolic
// links to follow, and the mounts add the path to their errors.
type fixed struct{}

func (fixed) Mkdir(context.Context, string, fs.FileMode) error  { return vfs.ErrReadOnly }
func (fixed) Mkfifo(context.Context, string, fs.FileMode) error { return vfs.ErrReadOnly }
func (fixed) Remove(context.Context, string) error              { return vfs.ErrReadOnly }
func (fixed) Rename(context.Context, string, string) error      { return vfs.ErrReadOnly }
func (fixed) Symlink(context.Context, string, string) error     { return vfs.ErrReadOnly }
func (fixed) Link(context.Context, string, string) error        { return vfs.ErrReadOnly }
func (fixed) SetAttrs(context.Context, string, vfs.Attrs) error { return vfs.ErrReadOnly }

// fixedFile is an open file that cannot be written. By itself it is a directory.
type fixedFile struct{ info vfs.Info }

func (f *fixedFile) Stat() (vfs.Info, error)        { return f.info, nil }
func (f *fixedFile) Close() error                   { return nil }
func (f *fixedFile) Seek(int64, int) (int64, error) { return 0, nil }
func (f *fixedFile) Read([]byte) (int, error)       { return 0, f.fail("read", vfs.ErrIsDir) }
func (f *fixedFile) Write([]byte) (int, error)      { return 0, f.fail("write", vfs.ErrBadFile) }
func (f *fixedFile) Truncate(int64) error           { return f.fail("truncate", fs.ErrInvalid) }

func (f *fixedFile) fail(op string, err error) error {
	return &fs.PathError{Op: op, Path: f.info.Name, Err: err}
}
