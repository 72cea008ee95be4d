package vfs

import (
	"context"
	"io"
	"io/fs"
	"slices"
	"sync"
	"time"
)

// ReadOnly returns a view of fsys in which every change fails with [ErrReadOnly].
func ReadOnly(fsys FS) FS { return &resolver{readOnly{readerOf{direct(fsys)}}, isHosted(fsys)} }

// reader is the reading half of a layer.
type reader interface {
	Lstat(ctx context.Context, path string) (Info, error)
	Readlink(ctx context.Context, path string) (string, error)
	ReadDir(ctx context.Context, path string) ([]Info, error)
	open(ctx context.Context, path string) (File, error)
}

type readerOf struct{ FS }

func (r readerOf) Lstat(ctx context.Context, path string) (Info, error) {
	return Lstat(ctx, r.FS, path)
}

func (r readerOf) Readlink(ctx context.Context, path string) (string, error) {
	return Readlink(ctx, r.FS, path)
}

func (r readerOf) open(ctx context.Context, path string) (File, error) {
	return r.Open(ctx, path, Read, 0)
}

// readOnly makes a layer of a reader.
type readOnly struct{ reader }

func (r readOnly) Open(ctx context.Context, path string, flag Flag, _ fs.FileMode) (File, error) {
	if flag&(Write|Create|Truncate) != 0 {
		return nil, ErrReadOnly
	}
	return r.open(ctx, path)
}

func (r readOnly) Stat(ctx context.Context, path string) (Info, error) { return r.Lstat(ctx, path) }

func (readOnly) Mkdir(context.Context, string, fs.FileMode) error  { return ErrReadOnly }
func (readOnly) Mkfifo(context.Context, string, fs.FileMode) error { return ErrReadOnly }
func (readOnly) Remove(context.Context, string) error              { return ErrReadOnly }
func (readOnly) Rename(context.Context, string, string) error      { return ErrReadOnly }
func (readOnly) Symlink(context.Context, string, string) error     { return ErrReadOnly }
func (readOnly) Link(context.Context, string, string) error        { return ErrReadOnly }
func (readOnly) SetAttrs(context.Context, string, Attrs) error     { return ErrReadOnly }

// pathInode numbers a file that is known only by its path, clear of a Memory's numbers.
func pathInode(path string) uint64 {
	hash := uint64(14695981039346656037) // FNV-1a
	for i := range len(path) {
		hash = (hash ^ uint64(path[i])) * 1099511628211
	}
	return hash>>2 | 1<<62
}

// syntheticInfo describes a file of a back end that has no inodes or owners.
func syntheticInfo(device uint64, path string, mode fs.FileMode, size int64, modTime time.Time) Info {
	if modTime.IsZero() {
		modTime = time.Unix(0, 0)
	}
	modTime = modTime.UTC()
	info := Info{
		Name: baseName(path), Size: size, Mode: mode,
		ModTime: modTime, AccessTime: modTime, ChangeTime: modTime,
		Device: device, Inode: pathInode(path), Links: 1, UID: userID, GID: userID,
	}
	if mode.IsDir() {
		info.Size, info.Links = dirSize, 2
	}
	return info
}

// readOnlyFile is an open file that cannot be written. By itself it is a directory.
type readOnlyFile struct{ info Info }

func (f *readOnlyFile) Stat() (Info, error)            { return f.info, nil }
func (f *readOnlyFile) Close() error                   { return nil }
func (f *readOnlyFile) Seek(int64, int) (int64, error) { return 0, nil }
func (f *readOnlyFile) Read([]byte) (int, error)       { return 0, pathError("read", f.info.Name, ErrIsDir) }
func (f *readOnlyFile) Truncate(int64) error {
	return pathError("truncate", f.info.Name, fs.ErrInvalid)
}

func (f *readOnlyFile) Write([]byte) (int, error) {
	return 0, pathError("write", f.info.Name, ErrBadFile)
}

// bytesFile reads bytes that never change.
type bytesFile struct {
	readOnlyFile
	data   []byte
	mu     sync.Mutex
	offset int64
}

// take moves past up to n bytes.
func (f *bytesFile) take(n int) ([]byte, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.offset >= int64(len(f.data)) {
		return nil, io.EOF
	}
	rest := f.data[f.offset:]
	rest = slices.Clip(rest[:min(n, len(rest))])
	f.offset += int64(len(rest))
	return rest, nil
}

func (f *bytesFile) Lend() ([]byte, error) { return f.take(len(f.data)) }

func (f *bytesFile) Read(p []byte) (int, error) {
	data, err := f.take(len(p))
	return copy(p, data), err
}

func (f *bytesFile) Seek(offset int64, whence int) (int64, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	offset, err := seek(f.offset, int64(len(f.data)), offset, whence)
	if err == nil {
		f.offset = offset
	}
	return offset, failed("seek", f.info.Name, err)
}
