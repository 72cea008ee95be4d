package fileutil

import (
	"io/fs"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

// UID is the number of the sandbox's one user, and of its group.
const UID = 1000

// OwnerName returns the name of a user or a group, and whether it has one.
func OwnerName(c *tool.Call, id int) (string, bool) {
	switch id {
	case UID:
		return c.Names().User, true
	case 0:
		return "root", true
	}
	return strconv.Itoa(id), false
}

// Owner returns the name of a user or a group, or else its number.
func Owner(c *tool.Call, id int) string {
	name, _ := OwnerName(c, id)
	return name
}

// ParseOwner reads the name or number of a user or a group.
func ParseOwner(c *tool.Call, text string) (int, bool) {
	switch text {
	case c.Names().User:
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
