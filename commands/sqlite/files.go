package sqlite

import (
	"errors"
	"io"
	"io/fs"
	"strconv"
	"sync/atomic"

	"github.com/ncruces/go-sqlite3"
	sqlvfs "github.com/ncruces/go-sqlite3/vfs"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/vfs"
)

// fileSystem shows SQLite the files of one command's sandbox. The library finds
// it by name, in a registry of the process.
type fileSystem struct {
	c    *tool.Call
	name string
	// unstored is why a file could not be closed. SQLite drops that error, but a back
	// end may store a file only then.
	unstored error
}

var fileSystems atomic.Uint64

func registerFileSystem(c *tool.Call) *fileSystem {
	f := &fileSystem{c: c, name: "vbash-" + strconv.FormatUint(fileSystems.Add(1), 10)}
	sqlvfs.Register(f.name, f)
	return f
}

// unregister ends the file system's use, and the command too if a file was not stored.
func (f *fileSystem) unregister() {
	sqlvfs.Unregister(f.name)
	if f.unstored != nil {
		f.c.Fatalf(1, "write error: %s", vfs.Reason(f.unstored))
	}
}

// closeNoter is an open file that tells its file system if it cannot be closed.
type closeNoter struct {
	vfs.File
	system *fileSystem
}

func (n closeNoter) Close() error {
	err := n.File.Close()
	if err != nil {
		n.system.unstored = err
	}
	return err
}

func (f *fileSystem) FullPathname(name string) (string, error) {
	return fileutil.Canonical(f.c, name, fileutil.NoneNeed)
}

func (f *fileSystem) Access(name string, flag sqlvfs.AccessFlag) (bool, error) {
	info, err := f.c.FS.Stat(f.c.Ctx, f.c.Path(name))
	if fileutil.Missing(err) {
		return false, nil
	}
	return err == nil && (flag != sqlvfs.ACCESS_EXISTS || info.Size > 0), err
}

func (f *fileSystem) Delete(name string, _ bool) error {
	err := f.c.FS.Remove(f.c.Ctx, f.c.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return sqlite3.IOERR_DELETE_NOENT
	}
	return err
}

func (f *fileSystem) Open(name string, flags sqlvfs.OpenFlag) (sqlvfs.File, sqlvfs.OpenFlag, error) {
	c := f.c
	if name == "" {
		return &file{File: &scratch{meter: budget.NewMeter(c.Ctx)}}, flags, nil
	}
	if info, err := c.FS.Stat(c.Ctx, name); err == nil && !info.IsRegular() {
		return nil, flags, sqlite3.CANTOPEN
	}
	mode := vfs.Read
	if flags&sqlvfs.OPEN_READWRITE != 0 {
		mode |= vfs.Write
	}
	if flags&sqlvfs.OPEN_CREATE != 0 {
		mode |= vfs.Create
	}
	opened, err := c.FS.Open(c.Ctx, name, mode, 0o644&^c.Umask)
	if errors.Is(err, fs.ErrPermission) && flags&sqlvfs.OPEN_MAIN_DB != 0 {
		flags = flags&^(sqlvfs.OPEN_READWRITE|sqlvfs.OPEN_CREATE) | sqlvfs.OPEN_READONLY
		opened, err = c.FS.Open(c.Ctx, name, vfs.Read, 0)
	}
	if err != nil {
		return nil, flags, sqlite3.CANTOPEN
	}
	info := tool.StreamInfo(opened)
	key := lockKey{ID: fileutil.IDOf(info)}
	if info.Inode == 0 {
		key.path = name
	}
	return &file{File: closeNoter{opened, f}, lock: lock{key: key}}, flags, nil
}

// usesWAL reports whether a database's header says that it has a write-ahead log.
func (f *fileSystem) usesWAL(name string) bool {
	path := f.c.Path(name)
	if info, err := f.c.FS.Stat(f.c.Ctx, path); err != nil || !info.IsRegular() {
		return false
	}
	opened, err := f.c.FS.Open(f.c.Ctx, path, vfs.Read, 0)
	if err != nil {
		return false
	}
	defer func() { _ = opened.Close() }() // it was only read
	var header [20]byte
	_, err = io.ReadFull(opened, header[:])
	return err == nil && header[19] == 2
}

// file is an open file as SQLite wants it.
type file struct {
	vfs.File
	lock
}

func (f *file) ReadAt(p []byte, offset int64) (int, error) {
	if _, err := f.Seek(offset, io.SeekStart); err != nil {
		return 0, err
	}
	n, err := io.ReadFull(f.File, p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	return n, err
}

func (f *file) WriteAt(p []byte, offset int64) (int, error) {
	if _, err := f.Seek(offset, io.SeekStart); err != nil {
		return 0, err
	}
	return f.Write(p)
}

func (f *file) Size() (int64, error) {
	info, err := f.Stat()
	return info.Size, err
}

func (f *file) Close() error { return errors.Join(f.Unlock(sqlvfs.LOCK_NONE), f.File.Close()) }

func (*file) Sync(sqlvfs.SyncFlag) error { return nil }

func (*file) SectorSize() int { return 512 }

func (*file) DeviceCharacteristics() sqlvfs.DeviceCharacteristic {
	return sqlvfs.IOCAP_POWERSAFE_OVERWRITE | sqlvfs.IOCAP_SAFE_APPEND | sqlvfs.IOCAP_SEQUENTIAL
}

// scratch is a temporary file, for big sorts and the like. It counts as working memory.
type scratch struct {
	meter        *budget.Meter
	pages        []*[scratchPage]byte
	offset, size int64
}

const scratchPage = 64 << 10

func (s *scratch) Read(p []byte) (int, error) {
	if s.offset >= s.size {
		return 0, io.EOF
	}
	n := copy(p[:min(int64(len(p)), s.size-s.offset)], s.pages[s.offset/scratchPage][s.offset%scratchPage:])
	s.offset += int64(n)
	return n, nil
}

func (s *scratch) Write(p []byte) (int, error) {
	err := s.Truncate(max(s.size, s.offset+int64(len(p))))
	for rest := p; len(rest) > 0; {
		n := copy(s.pages[s.offset/scratchPage][s.offset%scratchPage:], rest)
		rest, s.offset = rest[n:], s.offset+int64(n)
	}
	return len(p), err
}

func (s *scratch) Truncate(size int64) error {
	for s.size = size; int64(len(s.pages))*scratchPage < size; {
		s.meter.Alloc(scratchPage)
		s.pages = append(s.pages, new([scratchPage]byte))
	}
	return nil
}

func (s *scratch) Seek(offset int64, _ int) (int64, error) {
	s.offset = offset
	return offset, nil
}

func (s *scratch) Stat() (vfs.Info, error) { return vfs.Info{Size: s.size}, nil }

func (s *scratch) Close() error {
	s.meter.Release()
	s.pages = nil
	return nil
}
