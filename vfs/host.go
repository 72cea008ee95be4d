package vfs

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/vbash-dev/vbash/internal/system/hint"
)

// Host is a folder of the host. All access goes through an [os.Root], or on Linux through
// a call in which the kernel follows no link and stays beneath the folder. Symbolic
// links are resolved inside the sandbox, so no name leads out of the folder.
//
// Files appear as the user's, and the host decides what may be done with them. Its
// devices, sockets and named pipes are listed but do not open. A file that the host
// has hard-linked is replaced by a copy before it is changed, since its other names
// may be outside. The FileBytes and Files limits do not bound a host folder.
type Host struct {
	resolver
	folder *hostLayer
}

// OpenHost opens a folder of the host. Unless it is writable, every change fails
// with [ErrReadOnly]; put an [Overlay] on it to keep changes in memory.
func OpenHost(dir string, writable bool) (*Host, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	folder := &hostLayer{root: root, strict: newStrictReader(root), writable: writable}
	h := &Host{resolver{folder, true}, folder}
	if !writable {
		h.layer = readOnly{readerOf{h.layer}}
	}
	return h, nil
}

// Close releases the folder. Files that are open stay open.
func (h *Host) Close() error {
	if strict := h.folder.strict; strict != nil {
		_ = strict.close() // it was only read
	}
	return h.folder.root.Close()
}

// hostLayer is the layer of a Host.
type hostLayer struct {
	root     *os.Root
	strict   strictReader // nil where the system has none
	writable bool

	mu sync.Mutex // orders the changes that depend on a file's links
	// ownLinks counts the names of the files that were hard-linked from inside.
	ownLinks map[fileID]int
}

type fileID struct{ device, inode uint64 }

// hostName turns a clean path into a name for the root.
func hostName(path string) string {
	if path == "/" {
		return "."
	}
	// What the host cannot name, such as a\b on Windows, becomes the invalid "".
	if filepath.Separator != '/' {
		name, _ := filepath.Localize(path[1:])
		return name
	}
	return path[1:]
}

// hostError turns the host's error into a sentinel, and drops any host path.
func hostError(err error) error {
	if err == nil {
		return nil
	}
	errno, _ := errors.AsType[syscall.Errno](err)
	switch errno {
	case syscall.EISDIR:
		return ErrIsDir
	case syscall.ENOTDIR:
		return ErrNotDir
	case syscall.ENOTEMPTY:
		return ErrNotEmpty
	case syscall.ELOOP:
		return ErrLoop
	case syscall.ENAMETOOLONG:
		return ErrNameTooLong
	case syscall.EXDEV:
		return ErrCrossDevice
	case syscall.EROFS:
		return ErrReadOnly
	case syscall.EPERM:
		return ErrNotPermitted
	case syscall.EBUSY:
		return ErrBusy
	case syscall.ENOSPC, syscall.EDQUOT:
		return ErrNoSpace
	case syscall.EFBIG:
		return ErrTooLarge
	case syscall.EBADF:
		return ErrBadFile
	case syscall.EINVAL:
		return fs.ErrInvalid
	}
	for _, known := range []error{fs.ErrNotExist, fs.ErrExist, fs.ErrPermission, fs.ErrClosed, errors.ErrUnsupported} {
		if errors.Is(err, known) {
			return known
		}
	}
	return ErrIO
}

// hostDevices is a bit that keeps the host's device numbers apart from ours.
const hostDevices = 1 << 62

func hostInfo(fi fs.FileInfo) Info {
	info := syntheticInfo(0, "/", fi.Mode(), fi.Size(), fi.ModTime())
	id, links := identify(fi)
	info.Name, info.Device, info.Inode, info.Links = fi.Name(), id.device|hostDevices, id.inode, links
	return info
}

func (h *hostLayer) Lstat(ctx context.Context, path string) (Info, error) {
	if h.strict != nil {
		return h.strict.lstat(path)
	}
	fi, err := onHost(ctx, h, path, (*os.Root).Lstat)
	if err != nil {
		return Info{}, hostError(err)
	}
	info := hostInfo(fi)
	info.Name = baseName(path)
	return info, nil
}

func (h *hostLayer) Stat(ctx context.Context, path string) (Info, error) { return h.Lstat(ctx, path) }

func (h *hostLayer) Readlink(_ context.Context, path string) (string, error) {
	target, err := h.root.Readlink(hostName(path))
	return filepath.ToSlash(target), hostError(err)
}

func (h *hostLayer) open(ctx context.Context, path string, flag int, perm fs.FileMode) (*os.File, error) {
	return onHost(ctx, h, path, func(root *os.Root, name string) (*os.File, error) {
		return root.OpenFile(name, flag|noBlock, perm)
	})
}

func (h *hostLayer) ReadDir(ctx context.Context, path string) ([]Info, error) {
	ctx, hints := hint.Take(ctx)
	if h.strict != nil {
		return h.strict.readDir(path, hints&hint.TypesOnly != 0)
	}
	dir, err := h.open(ctx, path, os.O_RDONLY, 0)
	if err != nil {
		return nil, hostError(err)
	}
	defer func() { _ = dir.Close() }() // it was only read
	list, err := dir.Readdir(-1)
	if err != nil {
		return nil, hostError(err)
	}
	infos := make([]Info, len(list))
	for i, fi := range list {
		infos[i] = hostInfo(fi)
	}
	slices.SortFunc(infos, byName)
	return infos, nil
}

func (h *hostLayer) Open(ctx context.Context, path string, flag Flag, perm fs.FileMode) (File, error) {
	// Merely opening a device or a pipe can have effects on the host.
	if info, err := h.Lstat(ctx, path); err == nil && !info.IsRegular() && !info.IsDir() {
		return nil, fs.ErrPermission
	}
	if flag&(Write|Truncate) != 0 {
		h.mu.Lock()
		defer h.mu.Unlock()
		if err := h.unshare(ctx, hostName(path), flag); err != nil {
			return nil, err
		}
	}
	f, err := h.open(ctx, path, flag.host(), perm&fs.ModePerm)
	if err != nil {
		return nil, hostError(err)
	}
	return &hostFile{f, path}, nil
}

func (flag Flag) host() (host int) {
	switch flag & (Read | Write) {
	case Read | Write:
		host = os.O_RDWR
	case Write:
		host = os.O_WRONLY
	}
	for _, pair := range [...]struct {
		ours   Flag
		theirs int
	}{{Append, os.O_APPEND}, {Create, os.O_CREATE}, {Exclusive, os.O_EXCL}, {Truncate, os.O_TRUNC}} {
		if flag&pair.ours != 0 {
			host |= pair.theirs
		}
	}
	return host
}

func (h *hostLayer) Mkdir(_ context.Context, path string, perm fs.FileMode) error {
	return hostError(h.root.Mkdir(hostName(path), perm&fs.ModePerm))
}

func (h *hostLayer) Symlink(_ context.Context, target, path string) error {
	return hostError(h.root.Symlink(target, hostName(path)))
}

func (h *hostLayer) Remove(_ context.Context, path string) error {
	return h.dropping(hostName(path), func() error { return h.root.Remove(hostName(path)) })
}

func (h *hostLayer) Rename(ctx context.Context, oldpath, newpath string) error {
	from, err := h.Lstat(ctx, oldpath)
	if err != nil {
		return err
	}
	to, err := h.Lstat(ctx, newpath)
	_, inside := below(newpath, oldpath)
	_, around := below(oldpath, newpath)
	// os.Root refuses to replace a directory, so rename(2)'s rules are applied here.
	switch {
	case oldpath == newpath:
		return nil
	case inside:
		return fs.ErrInvalid
	case around:
		return ErrNotEmpty
	case err != nil || SameFile(from, to):
	case to.IsDir() && !from.IsDir():
		return ErrIsDir
	case to.IsDir():
		if err := h.root.Remove(hostName(newpath)); err != nil {
			return hostError(err)
		}
	}
	return h.dropping(hostName(newpath), func() error { return h.root.Rename(hostName(oldpath), hostName(newpath)) })
}

func (h *hostLayer) SetAttrs(ctx context.Context, path string, attrs Attrs) error {
	info, err := h.Lstat(ctx, path)
	if err == nil {
		err = attrs.check(info.Mode)
	}
	times := attrs.ModTime != nil || attrs.AccessTime != nil
	switch {
	case err != nil || attrs.Mode == nil && !times:
		return err
	case info.IsSymlink():
		return errors.ErrUnsupported // os.Root would follow it
	case !info.IsRegular() && !info.IsDir(),
		attrs.Mode != nil && !info.IsDir() && *attrs.Mode&(fs.ModeSetuid|fs.ModeSetgid) != 0:
		return ErrNotPermitted
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	name := hostName(path)
	if err := h.unshare(ctx, name, 0); err != nil {
		return err
	}
	if times {
		err = h.root.Chtimes(name, orZero(attrs.AccessTime), orZero(attrs.ModTime))
	}
	if err == nil && attrs.Mode != nil {
		err = h.root.Chmod(name, *attrs.Mode&modeBits)
	}
	return hostError(err)
}

func orZero(t *time.Time) time.Time {
	if t == nil {
		return time.Time{}
	}
	return *t
}

// hostFile keeps host paths out of errors, and the descriptor out of reach.
type hostFile struct {
	file *os.File
	path string
}

func (f *hostFile) Read(p []byte) (int, error) {
	n, err := f.file.Read(p)
	if _, ok := err.(*fs.PathError); ok {
		err = pathError("read", f.path, hostError(err))
	}
	return n, err
}

func (f *hostFile) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	return n, failed("write", f.path, hostError(err))
}

func (f *hostFile) Seek(offset int64, whence int) (int64, error) {
	offset, err := f.file.Seek(offset, whence)
	return offset, failed("seek", f.path, hostError(err))
}

func (f *hostFile) Truncate(size int64) error {
	return failed("truncate", f.path, hostError(f.file.Truncate(size)))
}

func (f *hostFile) Close() error { return failed("close", f.path, hostError(f.file.Close())) }

func (f *hostFile) Stat() (Info, error) {
	fi, err := f.file.Stat()
	if err != nil {
		return Info{}, pathError("stat", f.path, hostError(err))
	}
	return hostInfo(fi), nil
}
