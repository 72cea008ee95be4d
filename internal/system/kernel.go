package system

import (
	"io"
	"time"
)

// Kernel is the sandbox's table of processes and file locks, as one process sees it.
type Kernel interface {
	// Self returns the caller's process id, and whether the process is its own. If
	// it is not, the caller runs inside the shell that waits for it.
	Self() (pid int, own bool)
	// Processes lists the live processes, by id.
	Processes() []Process
	// Kill sends a signal, and reports whether the process was there.
	Kill(pid, signal int) bool
	// Lock is flock(2) on an open vfs.File, and reports false where that would wait.
	// A shell's descriptor loses its lock when it is closed; any other file must be unlocked.
	Lock(file io.Closer, kind LockKind) bool
}

// Process describes a live process.
type Process struct {
	Pid, Parent int
	Name        string   // of the program
	Args        []string // not to be changed
	Started     time.Time
}

// LockKind is what Kernel.Lock does.
type LockKind int

// The kinds of lock.
const (
	Unlock LockKind = iota
	Shared
	Exclusive
)
