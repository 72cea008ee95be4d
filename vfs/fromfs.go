package vfs

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"sync"
)

// FromFS returns a read-only view of an [fs.FS], such as an embed.FS or a zip file.
// Files have mode 0644, or 0755 if they are executable, so that an [Overlay] on
// the view can change them. Symbolic links show if fsys is an [fs.ReadLinkFS].
func FromFS(fsys fs.FS) FS { return &resolver{layer: readOnly{&ioReader{fsys, newDevice()}}} }

type ioReader struct {
	fsys   fs.FS
	device uint64
}

func ioName(path string) string {
	if path == "/" {
		return "."
	}
	return path[1:]
}

// ioError reduces an error to a sentinel, since os.DirFS's come from the host.
func ioError(err error) error {
	if e, ok := errors.AsType[*errno](err); ok {
		return e
	}
	return hostError(err)
}

func (r *ioReader) describe(fi fs.FileInfo, path string) Info {
	mode := fi.Mode().Type() | 0o644
	switch {
	case mode&fs.ModeSymlink != 0:
		mode |= fs.ModePerm
	case mode.IsDir() || fi.Mode()&0o111 != 0:
		mode |= 0o111
	}
	return syntheticInfo(r.device, path, mode, fi.Size(), fi.ModTime())
}

func (r *ioReader) Lstat(_ context.Context, path string) (Info, error) {
	if !fs.ValidPath(ioName(path)) {
		return Info{}, fs.ErrNotExist // it is not UTF-8
	}
	fi, err := fs.Lstat(r.fsys, ioName(path))
	if err != nil {
		return Info{}, ioError(err)
	}
	return r.describe(fi, path), nil
}

func (r *ioReader) Readlink(_ context.Context, path string) (string, error) {
	target, err := fs.ReadLink(r.fsys, ioName(path))
	return target, ioError(err)
}

func (r *ioReader) ReadDir(_ context.Context, path string) ([]Info, error) {
	entries, err := fs.ReadDir(r.fsys, ioName(path))
	if err != nil {
		return nil, ioError(err)
	}
	infos := make([]Info, 0, len(entries))
	for _, entry := range entries {
		if fi, err := entry.Info(); err == nil {
			infos = append(infos, r.describe(fi, join(path, entry.Name())))
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, ioError(err)
		}
	}
	return infos, nil
}

func (r *ioReader) open(ctx context.Context, path string) (File, error) {
	info, err := r.Lstat(ctx, path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return &readOnlyFile{info}, nil
	case !info.IsRegular():
		return nil, fs.ErrPermission // a pipe or device of the host could block for ever
	}
	f, err := r.fsys.Open(ioName(path))
	if err != nil {
		return nil, ioError(err)
	}
	return &ioFile{readOnlyFile: readOnlyFile{info}, fsys: r.fsys, path: path, file: f}, nil
}

// ioFile makes an fs.File seekable and safe for concurrent use.
type ioFile struct {
	readOnlyFile
	fsys fs.FS
	path string

	mu         sync.Mutex
	file       fs.File
	at, offset int64 // where file is, and where the next read starts
}

func (f *ioFile) Read(p []byte) (n int, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	err = f.catchUp()
	if err == nil {
		n, err = f.file.Read(p)
		f.at += int64(n)
		f.offset = f.at
	}
	if err == io.EOF {
		return n, err
	}
	return n, failed("read", f.path, ioError(err))
}

// catchUp moves file to offset. One that cannot seek is read up to there, from
// its start if need be.
func (f *ioFile) catchUp() (err error) {
	if f.at == f.offset {
		return nil
	}
	if seeker, ok := f.file.(io.Seeker); ok {
		if f.offset > f.info.Size {
			return io.EOF // embed.FS refuses to go there
		}
		f.at, err = seeker.Seek(f.offset, io.SeekStart)
		return err
	}
	if f.offset < f.at {
		again, err := f.fsys.Open(ioName(f.path))
		if err != nil {
			return err
		}
		_ = f.file.Close() // it was only read
		f.file, f.at = again, 0
	}
	n, err := io.CopyN(io.Discard, f.file, f.offset-f.at)
	f.at += n
	return err
}

func (f *ioFile) Seek(offset int64, whence int) (int64, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	offset, err := seek(f.offset, f.info.Size, offset, whence)
	if err == nil {
		f.offset = offset
	}
	return offset, failed("seek", f.path, err)
}

func (f *ioFile) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return failed("close", f.path, ioError(f.file.Close()))
}
