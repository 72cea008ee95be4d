// Package fileutil holds what the commands that list, walk and copy files share:
// path names, owners, disk usage, sizes and prompts.
package fileutil

import (
	"errors"
	"io/fs"
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

// The sandbox's one user, whose group has the same name and number.
const (
	User = "user"
	UID  = 1000
)

// OwnerName returns the name of a user or a group, and whether it has one.
func OwnerName(id int) (string, bool) {
	switch id {
	case UID:
		return User, true
	case 0:
		return "root", true
	}
	return strconv.Itoa(id), false
}

// Owner returns the name of a user or a group, or else its number.
func Owner(id int) string {
	name, _ := OwnerName(id)
	return name
}

// ParseOwner reads the name or number of a user or a group.
func ParseOwner(text string) (int, bool) {
	switch text {
	case User:
		return UID, true
	case "root":
		return 0, true
	}
	id, err := strconv.ParseUint(strings.TrimPrefix(text, "+"), 10, 31)
	return int(id), err == nil
}

// The kinds of access that Can asks about.
const (
	Read    fs.FileMode = 4
	Write   fs.FileMode = 2
	Execute fs.FileMode = 1
)

// Can reports whether a file's mode grants the user an access.
func Can(info vfs.Info, access fs.FileMode) bool {
	switch {
	case info.UID == UID:
		access <<= 6
	case info.GID == UID:
		access <<= 3
	}
	return info.Mode&access == access
}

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

// MaxDepth caps every walk of a directory tree.
const MaxDepth = 10_000

// entryCost is about what one vfs.Info takes.
const entryCost = 144

// List reads a directory that lies depth levels into a walk. The listing stays
// charged until the caller passes cost to Meter.Free.
func List(c *tool.Call, dir string, depth int) (entries []vfs.Info, cost int, err error) {
	c.Meter.Nest(depth, MaxDepth)
	entries, err = c.ReadDir(dir)
	cost = len(entries)*entryCost + len(dir)
	c.Meter.Alloc(cost)
	return entries, cost, err
}

// Each calls visit with the path of each entry of a directory.
func Each(c *tool.Call, dir string, depth int, visit func(path string, entry vfs.Info)) error {
	entries, cost, err := List(c, dir, depth)
	defer c.Meter.Free(cost)
	for _, entry := range entries {
		c.Meter.Check()
		visit(Join(dir, entry.Name), entry)
	}
	return err
}

// Prompter asks the questions of options such as rm -i.
type Prompter struct{ answers *tool.Reader }

// Ask prints a question on standard error, and reports whether the next line of
// standard input says yes.
func (p *Prompter) Ask(c *tool.Call, format string, args ...any) bool {
	c.Eprintf(format, args...)
	if p.answers == nil {
		p.answers = c.NewReader(c.Stdin)
	}
	line := p.answers.Line('\n')
	return len(line) > 0 && line[0]|0x20 == 'y'
}
