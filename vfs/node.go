package vfs

import (
	"errors"
	"io/fs"
	"slices"
	"time"
)

const (
	// The sandbox's one user owns every file.
	userID  = 1000
	rootIno = 1
	dirSize = 4096
	// modeBits are the bits that chmod sets.
	modeBits = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

	mayRead   fs.FileMode = 0o400
	mayWrite  fs.FileMode = 0o200
	maySearch fs.FileMode = 0o100
)

// node is an inode of a Memory. Only the tree whose generation is gen changes it.
type node struct {
	gen  generation
	born generation // with ino, tells this file from a fork's file of the same number
	ino  uint64
	mode fs.FileMode
	// A zero time stands for the file system's start.
	mtime, atime, ctime time.Time
	// links are the node's names: none for the root or a removed file.
	links []link

	content content // of a regular file
	target  string  // of a symbolic link
	entries entries // of a directory
	subdirs int
	origin  *origin // in an overlay, of a node that came from the lower layer
}

// origin ties a node to the lower layer of an overlay.
type origin struct {
	path string
	// borrowed says that a file's size bytes are still only in the lower layer.
	borrowed bool
	size     int64
	// hidden holds a directory's lower names that no longer show through.
	hidden entries
}

func (n *node) borrowed() bool { return n.origin != nil && n.origin.borrowed }

// link is an entry seen from the node that it names.
type link struct {
	dir  uint64
	name string
}

func (n *node) clone(gen generation) *node {
	c := *n
	c.gen = gen
	c.links = slices.Clone(n.links)
	c.content = n.content.clone()
	c.entries = n.entries.clone()
	if n.origin != nil {
		c.origin = new(*n.origin)
		c.origin.hidden = n.origin.hidden.clone()
	}
	return &c
}

func (n *node) isDir() bool     { return n.mode&fs.ModeDir != 0 }
func (n *node) isSymlink() bool { return n.mode&fs.ModeSymlink != 0 }

// bytes is what the node counts against the size limit.
func (n *node) bytes() int64 { return n.content.size + int64(len(n.target)) }

// access returns the permissions that opening with flag needs.
func (flag Flag) access() (access fs.FileMode) {
	if flag&Read != 0 {
		access |= mayRead
	}
	if flag&(Write|Truncate) != 0 {
		access |= mayWrite
	}
	return access
}

// dropSetID is what Linux does to a file that is written or given an owner.
func (n *node) dropSetID() {
	n.mode &^= fs.ModeSetuid
	if n.mode&0o010 != 0 {
		n.mode &^= fs.ModeSetgid
	}
}

func (a *Attrs) following() follow {
	if a.NoFollow {
		return followIfSlash
	}
	return followAlways
}

// check is the error for a change that the user may not make to a file of this mode.
func (a *Attrs) check(mode fs.FileMode) error {
	switch {
	case a.UID != nil && *a.UID != userID, a.GID != nil && *a.GID != userID:
		return ErrNotPermitted
	case a.Mode != nil && mode&fs.ModeSymlink != 0:
		return errors.ErrUnsupported
	}
	return nil
}
