// Package vfs is the file system that a sandbox's scripts see.
//
// [FS] is the small interface that a back end implements. It grows by optional
// interfaces such as [LinkFS], which the package's functions use where a back end
// has them.
//
// Names are absolute and slash-separated, and mean what they mean on Linux. They
// need not be clean: "a/../b" goes through a, and a trailing slash asks for a
// directory. Errors are [*fs.PathError] values that wrap a sentinel of io/fs or
// of this package.
package vfs

import (
	"context"
	"io"
	"io/fs"
	"time"
)

// FS is a file system. It must be safe for concurrent use.
type FS interface {
	// Open opens a file, following symbolic links. perm is the mode of a file
	// that it creates, with the umask already applied.
	Open(ctx context.Context, name string, flag Flag, perm fs.FileMode) (File, error)
	// Stat describes a file, following symbolic links.
	Stat(ctx context.Context, name string) (Info, error)
	// ReadDir describes a directory's entries, sorted by name, without
	// following those that are symbolic links. The caller owns the slice.
	ReadDir(ctx context.Context, name string) ([]Info, error)
	// Mkdir creates one directory.
	Mkdir(ctx context.Context, name string, perm fs.FileMode) error
	// Remove removes a file, a link or an empty directory.
	Remove(ctx context.Context, name string) error
	// Rename moves an entry, replacing newname as rename(2) does.
	Rename(ctx context.Context, oldname, newname string) error
}

// Flag says how to open a file. At least one of Read and Write is set.
type Flag uint

// The flags of [FS.Open].
const (
	Read      Flag = 1 << iota // allow reading
	Write                      // allow writing
	Append                     // write at the end
	Create                     // create the file if it is missing
	Exclusive                  // with Create: fail if it exists
	Truncate                   // empty a regular file
)

// File is an open file. Subshells share it, so it must be safe for concurrent use.
// A directory opens for reading, and then fails to read with [ErrIsDir].
type File interface {
	io.ReadWriteSeeker
	io.Closer
	Stat() (Info, error)
	Truncate(size int64) error
}

// Lender is a reader that can hand out its bytes without copying them.
type Lender interface {
	// Lend returns the next bytes and moves past them, or io.EOF. Nobody, the
	// caller included, ever changes the returned bytes.
	Lend() ([]byte, error)
}

// Blocker is a file, such as a pipe, whose reads and writes can wait for another
// process. These methods give up with the context's cause.
type Blocker interface {
	ReadContext(ctx context.Context, p []byte) (int, error)
	WriteContext(ctx context.Context, p []byte) (int, error)
}

// Info describes a file.
type Info struct {
	Name       string // the last element of the path
	Size       int64
	Mode       fs.FileMode
	ModTime    time.Time
	AccessTime time.Time
	ChangeTime time.Time
	Device     uint64 // differs between mounted file systems
	Inode      uint64 // zero if the back end has none
	Links      int
	UID, GID   int
}

// IsDir reports whether the file is a directory.
func (i Info) IsDir() bool { return i.Mode.IsDir() }

// IsRegular reports whether the file is a regular file.
func (i Info) IsRegular() bool { return i.Mode.IsRegular() }

// IsSymlink reports whether the file is a symbolic link.
func (i Info) IsSymlink() bool { return i.Mode&fs.ModeSymlink != 0 }

// SameFile reports whether a and b describe one file.
func SameFile(a, b Info) bool { return a.Inode != 0 && a.Inode == b.Inode && a.Device == b.Device }

// LinkFS is a file system with symbolic and hard links.
type LinkFS interface {
	FS
	Lstat(ctx context.Context, name string) (Info, error)
	Readlink(ctx context.Context, name string) (string, error)
	Symlink(ctx context.Context, target, name string) error
	// Link does not follow oldname if it is a symbolic link.
	Link(ctx context.Context, oldname, newname string) error
}

// Attrs is a change to a file's metadata. Nil fields stay as they are.
type Attrs struct {
	Mode       *fs.FileMode // permission, setuid, setgid and sticky bits
	ModTime    *time.Time
	AccessTime *time.Time
	UID, GID   *int
	NoFollow   bool // change a symbolic link itself
}

// AttrFS is a file system whose modes, times and owners can change.
type AttrFS interface {
	FS
	SetAttrs(ctx context.Context, name string, attrs Attrs) error
}

// FifoFS is a file system with named pipes.
type FifoFS interface {
	FS
	Mkfifo(ctx context.Context, name string, perm fs.FileMode) error
}
