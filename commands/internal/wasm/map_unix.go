//go:build unix

package wasm

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// mapMemory reserves address space outside the Go heap. A memory there grows without
// being copied, and goes back to the system as soon as its guest ends.
func mapMemory(size int) ([]byte, error) {
	data, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
	if err == nil && runtime.GOOS == "linux" {
		const hugePages = 14
		_ = unix.Madvise(data, hugePages) // it is only advice, which spares thousands of page faults
	}
	return data, err
}

func resize(data []byte, size int) []byte { return data[:size] }

func unmapMemory(data []byte) {
	_ = unix.Munmap(data[:cap(data)]) // it fails only for what was never mapped
}
