//go:build !android

package vfs

import (
	"bytes"
	"encoding/binary"
	"io"
	"io/fs"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// beneath is a strictReader made of openat2(2).
type beneath struct {
	dir *os.File
	mu  sync.RWMutex // keeps dir open while fd is in use
	fd  int          // of dir; negative once it is closed
}

// newStrictReader returns nil if the kernel is older than 5.6, or a filter refuses the call.
func newStrictReader(root *os.Root) strictReader {
	dir, err := root.Open(".")
	if err != nil {
		return nil
	}
	b := &beneath{dir: dir, fd: int(dir.Fd())}
	if _, err := b.lstat("/"); err != nil {
		_ = dir.Close() // it was not even read
		return nil
	}
	return b
}

func (b *beneath) close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.fd = -1
	return b.dir.Close()
}

// retry repeats a system call that a signal has interrupted.
func retry(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); err != unix.EINTR {
			return n, err
		}
	}
}

func (b *beneath) openat(path string, flags uint64) (int, error) {
	how := unix.OpenHow{Flags: flags | unix.O_NOFOLLOW | unix.O_CLOEXEC, Resolve: unix.RESOLVE_BENEATH | unix.RESOLVE_NO_SYMLINKS}
	b.mu.RLock()
	defer b.mu.RUnlock()
	if b.fd < 0 {
		return 0, fs.ErrClosed
	}
	fd, err := retry(func() (int, error) { return unix.Openat2(b.fd, hostName(path), &how) })
	if err == unix.ELOOP {
		return 0, fs.ErrNotExist // A layer is asked only about paths with no link on the way.
	}
	return fd, hostError(err)
}

// fileTypes gives Go's type for Unix's, which is the top four bits of a mode, and is also
// the type in a directory entry.
var fileTypes = [16]fs.FileMode{
	unix.DT_FIFO: fs.ModeNamedPipe, unix.DT_CHR: fs.ModeDevice | fs.ModeCharDevice, unix.DT_DIR: fs.ModeDir,
	unix.DT_BLK: fs.ModeDevice, unix.DT_LNK: fs.ModeSymlink, unix.DT_SOCK: fs.ModeSocket,
}

//nolint:unconvert // the types of the fields vary by architecture
func statInfo(st *unix.Stat_t, name string) Info {
	mode := fileTypes[st.Mode>>12&15] | fs.FileMode(st.Mode).Perm()
	for i, special := range [...]fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid} {
		if st.Mode&(unix.S_ISVTX<<i) != 0 {
			mode |= special
		}
	}
	info := syntheticInfo(0, "/", mode, st.Size, time.Unix(st.Mtim.Unix()))
	info.Name, info.Device, info.Inode, info.Links = name, uint64(st.Dev)|hostDevices, st.Ino, int(st.Nlink)
	return info
}

func fstat(fd int, path string) (Info, error) {
	var st unix.Stat_t
	if _, err := retry(func() (int, error) { return 0, unix.Fstat(fd, &st) }); err != nil {
		return Info{}, hostError(err)
	}
	return statInfo(&st, baseName(path)), nil
}

func (b *beneath) lstat(path string) (Info, error) {
	fd, err := b.openat(path, unix.O_PATH)
	if err != nil {
		return Info{}, err
	}
	defer func() { _ = unix.Close(fd) }() // it was not even read
	return fstat(fd, path)
}

// dirScratch is the room in which a directory is read.
type dirScratch struct {
	buf     [32 << 10]byte
	packed  []byte   // each entry's type, name and a NUL
	entries []string // each entry's type and name
}

var dirScratches = sync.Pool{New: func() any { return new(dirScratch) }}

// read fills entries, sorted by name. They share one string, which spares the collector.
func (s *dirScratch) read(fd int) error {
	// The places of the fields in a linux_dirent64.
	const nextAt, lengthAt, typeAt, nameAt = 8, 16, 18, 19
	s.packed, s.entries = s.packed[:0], s.entries[:0]
	// ext4 gives the end the greatest offset, which saves asking for more.
	for next := uint64(0); next != math.MaxInt64; {
		n, err := retry(func() (int, error) { return unix.Getdents(fd, s.buf[:]) })
		if err != nil {
			return hostError(err)
		}
		if n == 0 {
			break
		}
		for rest := s.buf[:n]; len(rest) > nameAt; rest = rest[binary.NativeEndian.Uint16(rest[lengthAt:]):] {
			end := nameAt + bytes.IndexByte(rest[nameAt:], 0)
			if name := rest[nameAt:end]; string(name) != "." && string(name) != ".." {
				s.packed = append(s.packed, rest[typeAt:end+1]...)
			}
			next = binary.NativeEndian.Uint64(rest[nextAt:])
		}
	}
	for rest := string(s.packed); rest != ""; {
		end := 1 + strings.IndexByte(rest[1:], 0)
		s.entries, rest = append(s.entries, rest[:end]), rest[end+1:]
	}
	slices.SortFunc(s.entries, func(a, b string) int { return strings.Compare(a[1:], b[1:]) })
	return nil
}

func (b *beneath) readDir(path string, typesOnly bool) ([]Info, error) {
	fd, err := b.openat(path, unix.O_RDONLY|unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	defer func() { _ = unix.Close(fd) }() // it was only read
	scratch := dirScratches.Get().(*dirScratch)
	defer dirScratches.Put(scratch)
	if err := scratch.read(fd); err != nil {
		return nil, err
	}
	infos := make([]Info, 0, len(scratch.entries))
	for _, entry := range scratch.entries {
		fileType, name := entry[0], entry[1:]
		if typesOnly && fileType != unix.DT_UNKNOWN {
			infos = append(infos, Info{Name: name, Mode: fileTypes[fileType&15]})
			continue
		}
		var st unix.Stat_t
		_, err := retry(func() (int, error) { return 0, unix.Fstatat(fd, name, &st, unix.AT_SYMLINK_NOFOLLOW) })
		if err == nil {
			infos = append(infos, statInfo(&st, name))
		} else if err != unix.ENOENT {
			return nil, hostError(err)
		}
	}
	return infos, nil
}

func (b *beneath) open(path string) (File, Info, error) {
	fd, err := b.openat(path, unix.O_RDONLY|unix.O_NOCTTY|noBlock)
	if err != nil {
		return nil, Info{}, err
	}
	f := &descriptor{fd: fd, path: path}
	f.cleanup = runtime.AddCleanup(f, func(fd int) { _ = unix.Close(fd) }, fd)
	info, err := fstat(fd, path)
	if err != nil {
		_ = f.Close() // it was not even read
		return nil, info, err
	}
	f.unread = info.Size
	return f, info, nil
}

// descriptor is a host's file that is open for reading. An os.File would cost two more
// system calls, to learn that it cannot be polled.
type descriptor struct {
	path    string
	cleanup runtime.Cleanup

	mu     sync.Mutex
	fd     int   // negative once it is closed
	unread int64 // of the size that it had when it was opened
	atEnd  bool  // whether the last read was short and reached that size
}

// use calls do unless the file is closed.
func (f *descriptor) use(op string, do func() error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.fd < 0 {
		return pathError(op, f.path, fs.ErrClosed)
	}
	return failed(op, f.path, do())
}

func (f *descriptor) Read(p []byte) (n int, err error) {
	err = f.use("read", func() error {
		if f.atEnd {
			f.atEnd = false // The file may grow, so only one answer is spared.
			return nil
		}
		n, err = retry(func() (int, error) { return unix.Read(f.fd, p) })
		n = max(n, 0)
		f.unread -= int64(n)
		f.atEnd = f.unread == 0 && n > 0 && n < len(p)
		return hostError(err)
	})
	if n == 0 && len(p) > 0 && err == nil {
		return 0, io.EOF
	}
	return n, err
}

func (f *descriptor) Seek(offset int64, whence int) (at int64, err error) {
	err = f.use("seek", func() error {
		f.unread, f.atEnd = -1, false
		at, err = unix.Seek(f.fd, offset, whence)
		return hostError(err)
	})
	return at, err
}

func (f *descriptor) Stat() (info Info, err error) {
	err = f.use("stat", func() error {
		f.atEnd = false
		info, err = fstat(f.fd, f.path)
		return err
	})
	return info, err
}

func (f *descriptor) Close() error {
	return f.use("close", func() error {
		fd := f.fd
		f.fd = -1
		f.cleanup.Stop()
		return hostError(unix.Close(fd))
	})
}

func (f *descriptor) Write([]byte) (int, error) { return 0, pathError("write", f.path, ErrBadFile) }
func (f *descriptor) Truncate(int64) error      { return pathError("truncate", f.path, fs.ErrInvalid) }
