//go:build unix

package main

import (
	"io/fs"
	"os"
	"syscall"
)

// polledStdin returns standard input, read through Go's poller if it is a pipe or a socket.
// A request is then answered on the thread that read it, and waits for no other to wake.
func polledStdin() *os.File {
	info, err := os.Stdin.Stat()
	if err != nil || info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) == 0 {
		return os.Stdin
	}
	// If one socket is both streams, writes to it must go on blocking.
	if out, err := os.Stdout.Stat(); err != nil || os.SameFile(info, out) || syscall.SetNonblock(syscall.Stdin, true) != nil {
		return os.Stdin
	}
	return os.NewFile(uintptr(syscall.Stdin), "stdin")
}
