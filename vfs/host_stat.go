//go:build unix || wasm

package vfs

import (
	"io/fs"
	"syscall"
)

func identify(fi fs.FileInfo) (id fileID, links int) {
	st, ok := fi.Sys().(*syscall.Stat_t)
	if !ok {
		return id, 1
	}
	return fileID{uint64(st.Dev), uint64(st.Ino)}, int(st.Nlink) //nolint:unconvert // the types vary by system
}

// linksOf counts the names of a regular file, and returns 0 for anything else.
func (h *hostLayer) linksOf(name string) (id fileID, links int) {
	if fi, err := h.root.Lstat(name); err == nil && fi.Mode().IsRegular() {
		return identify(fi)
	}
	return id, 0
}
