//go:build (linux || darwin || freebsd) && (amd64 || arm64)

package engine

import "golang.org/x/sys/unix"

func pageSize() int { return unix.Getpagesize() }

func setAccess(pages []byte, allowed bool) {
	mode := unix.PROT_NONE
	if allowed {
		mode = unix.PROT_READ | unix.PROT_WRITE
	}
	_ = unix.Mprotect(pages, mode) // if it fails, the engine still stops at its next poll
}
