// Package basis lets a snapshot save and restore what overlays remember of their lower
// layers. It stands between vfs and the snapshots, so that none of this is public API.
package basis

import (
	"crypto/sha256"
	"io/fs"
	"time"
)

// Base is what an overlay's lower layer had at a path when the overlay took that
// path over. A path that the overlay made anew has none.
type Base struct {
	Path    string
	Mode    fs.FileMode
	Size    int64
	ModTime time.Time
	Inode   uint64
	// Digest is the SHA-256 of a regular file. It is zero if the file was not read,
	// and then its size, time and inode stand for its content.
	Digest [sha256.Size]byte
	// Content is a link's target, or a file's bytes if there was room to keep them.
	Content []byte
	// Unknown marks a change from a snapshot that is too old to hold bases.
	Unknown bool
}

// Basis is what the overlays in a file system remember of their lower layers.
// Snapshots store it, so that a change can be applied by another process.
type Basis struct {
	Bases   []Base // nobody may change their Content
	Applies uint64 // how often changes were applied and then forgotten
}

// Package vfs supplies these as it is initialised. Each "any" is a vfs.FS.
var (
	// Of returns the basis of the overlays that fsys is or mounts.
	Of func(fsys any) Basis
	// Set replaces the bases of the overlays that fsys is or mounts. Those of paths in
	// other back ends are dropped.
	Set func(fsys any, bases []Base)
	// Baseline returns before, the older of two forks, as the changes in after found it.
	Baseline func(before, after any) any
)
