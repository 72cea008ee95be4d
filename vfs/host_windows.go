package vfs

import (
	"io/fs"
	"syscall"
)

const noBlock = 0

// identify knows nothing, since Windows tells a file's identity only of an open handle.
func identify(fs.FileInfo) (id fileID, links int) { return id, 1 }

// linksOf counts the names of a regular file, and returns 0 for anything else.
func (h *hostLayer) linksOf(name string) (id fileID, links int) {
	if fi, err := h.root.Lstat(name); err != nil || !fi.Mode().IsRegular() {
		return id, 0
	}
	const unknown = 1 << 30 // taken as linked, to be safe
	f, err := h.root.Open(name)
	if err != nil {
		return id, unknown
	}
	defer func() { _ = f.Close() }() // it was only read
	var d syscall.ByHandleFileInformation
	if err := syscall.GetFileInformationByHandle(syscall.Handle(f.Fd()), &d); err != nil {
		return id, unknown
	}
	return fileID{uint64(d.VolumeSerialNumber), uint64(d.FileIndexHigh)<<32 | uint64(d.FileIndexLow)}, int(d.NumberOfLinks)
}
