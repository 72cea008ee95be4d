package fileutil

import (
	"io/fs"
	"strconv"
	"strings"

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
