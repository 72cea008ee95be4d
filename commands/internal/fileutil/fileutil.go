// Package fileutil holds what the commands that list, walk and copy files share:
// path names, owners, disk usage, sizes and prompts.
package fileutil

import (
	"errors"
	"io/fs"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

// BlockSize is the unit in which files take up room.
const BlockSize = 4096

// Usage returns the bytes that a file would take up on ext4, which keeps a short
// link's target in its inode.
func Usage(info vfs.Info) int64 {
	if info.IsRegular() || info.IsDir() || info.IsSymlink() && info.Size >= 60 {
		return CeilDiv(min(info.Size, 1<<62), BlockSize) * BlockSize
	}
	return 0
}

// CeilDiv divides a size, rounding up.
func CeilDiv(n, by int64) int64 { return n/by + min(n%by, 1) }

// ID tells files apart, on a back end that has inode numbers.
type ID struct{ Device, Inode uint64 }

// IDOf returns a file's identity.
func IDOf(info vfs.Info) ID { return ID{info.Device, info.Inode} }

// DeviceNumbers returns the major and minor numbers that Linux gives a device.
func DeviceNumbers(info vfs.Info) (major, minor int) {
	if info.Mode&fs.ModeDevice == 0 {
		return 0, 0
	}
	switch info.Name {
	case "null":
		return 1, 3
	case "zero":
		return 1, 5
	case "full":
		return 1, 7
	case "random":
		return 1, 8
	case "urandom":
		return 1, 9
	}
	return 5, 0
}

// Describe names a file's type as stat and rm -i do.
func Describe(info vfs.Info) string {
	switch mode := info.Mode; {
	case mode.IsDir():
		return "directory"
	case info.IsSymlink():
		return "symbolic link"
	case mode&fs.ModeNamedPipe != 0:
		return "fifo"
	case mode&fs.ModeSocket != 0:
		return "socket"
	case mode&fs.ModeCharDevice != 0:
		return "character special file"
	case mode&fs.ModeDevice != 0:
		return "block special file"
	case info.Size == 0:
		return "regular empty file"
	}
	return "regular file"
}

// Now reads the sandbox's clock in the zone that TZ names.
func Now(c *tool.Call) time.Time { return c.Now().In(c.Zone()) }

// Stat describes a file, following a last symbolic link or not.
func Stat(c *tool.Call, name string, follow bool) (vfs.Info, error) {
	if follow {
		return c.Stat(name)
	}
	return c.Lstat(name)
}

// Readlink returns a symbolic link's target, or "" if it cannot be read.
func Readlink(c *tool.Call, name string) string {
	target, _ := vfs.Readlink(c.Ctx, c.FS, c.Path(name))
	return target
}

// Missing reports whether err says that a path leads nowhere.
func Missing(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, vfs.ErrNotDir) }

// Fail prints "name: what 'file': reason" and returns 1.
func Fail(c *tool.Call, what, file string, err error) int {
	return c.Errorf("%s %s: %s", what, tool.Quote(file), vfs.Reason(err))
}
