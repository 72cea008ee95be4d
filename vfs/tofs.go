package vfs

import (
	"context"
	"io"
	"io/fs"
	"time"
)

// ToFS returns fsys as an [fs.FS] whose calls use ctx. Its "." is the root: see
// [fs.Sub] for another. The Sys method of each [fs.FileInfo] returns an [Info].
func ToFS(ctx context.Context, fsys FS) fs.FS { return ioView{ctx, fsys} }

type ioView struct {
	ctx  context.Context
	fsys FS
}

// viewCall calls do with the absolute form of an io/fs name.
func viewCall[T any](op, name string, do func(path string) (T, error)) (value T, err error) {
	switch {
	case !fs.ValidPath(name):
		err = fs.ErrInvalid
	case name == ".":
		value, err = do("/")
	default:
		value, err = do("/" + name)
	}
	return value, failed(op, name, cause(err))
}

func (v ioView) Open(name string) (fs.File, error) {
	return viewCall("open", name, func(path string) (fs.File, error) {
		f, err := v.fsys.Open(v.ctx, path, Read, 0)
		if err != nil {
			return nil, err
		}
		return &viewFile{file: f, view: v, name: name}, nil
	})
}

func (v ioView) Stat(name string) (fs.FileInfo, error) {
	return viewCall("stat", name, func(path string) (fs.FileInfo, error) {
		info, err := v.fsys.Stat(v.ctx, path)
		return newFileInfo(info, name, err)
	})
}

func (v ioView) Lstat(name string) (fs.FileInfo, error) {
	return viewCall("lstat", name, func(path string) (fs.FileInfo, error) {
		info, err := Lstat(v.ctx, v.fsys, path)
		return newFileInfo(info, name, err)
	})
}

func (v ioView) ReadLink(name string) (string, error) {
	return viewCall("readlink", name, func(path string) (string, error) { return Readlink(v.ctx, v.fsys, path) })
}

func (v ioView) ReadDir(name string) ([]fs.DirEntry, error) {
	return viewCall("readdir", name, func(path string) ([]fs.DirEntry, error) {
		infos, err := v.fsys.ReadDir(v.ctx, path)
		entries := make([]fs.DirEntry, len(infos))
		for i, info := range infos {
			entries[i] = fs.FileInfoToDirEntry(fileInfo{info})
		}
		return entries, err
	})
}

type viewFile struct {
	file File
	view ioView
	name string

	listed bool
	unread []fs.DirEntry
}

func (f *viewFile) Read(p []byte) (int, error) {
	if blocker, ok := f.file.(Blocker); ok {
		return blocker.ReadContext(f.view.ctx, p)
	}
	return f.file.Read(p)
}

func (f *viewFile) Seek(offset int64, whence int) (int64, error) { return f.file.Seek(offset, whence) }
func (f *viewFile) Close() error                                 { return f.file.Close() }

func (f *viewFile) Stat() (fs.FileInfo, error) {
	info, err := f.file.Stat()
	return newFileInfo(info, f.name, err)
}

func (f *viewFile) ReadDir(n int) (entries []fs.DirEntry, err error) {
	if !f.listed {
		f.unread, err = f.view.ReadDir(f.name)
		if err != nil {
			return nil, err
		}
		f.listed = true
	}
	switch {
	case n > 0 && len(f.unread) == 0:
		return nil, io.EOF
	case n <= 0 || n > len(f.unread):
		n = len(f.unread)
	}
	entries, f.unread = f.unread[:n:n], f.unread[n:]
	return entries, nil
}

type fileInfo struct{ info Info }

func newFileInfo(info Info, name string, err error) (fs.FileInfo, error) {
	if err != nil {
		return nil, err
	}
	info.Name = baseName(name)
	return fileInfo{info}, nil
}

func (i fileInfo) Name() string       { return i.info.Name }
func (i fileInfo) Size() int64        { return i.info.Size }
func (i fileInfo) Mode() fs.FileMode  { return i.info.Mode }
func (i fileInfo) ModTime() time.Time { return i.info.ModTime }
func (i fileInfo) IsDir() bool        { return i.info.IsDir() }
func (i fileInfo) Sys() any           { return i.info }
