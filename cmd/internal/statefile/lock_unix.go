//go:build unix

package statefile

import (
	"os"
	"syscall"
)

// Lock waits until no other process holds the lock on a state file, and takes it. Where
// there is no file yet, or the file system has no locks, it does nothing.
func Lock(name string) (unlock func()) {
	for {
		f, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			return func() {}
		}
		err = syscall.Flock(int(f.Fd()), syscall.LOCK_EX)
		held, _ := f.Stat()
		current, _ := os.Stat(name)
		// The holder may have replaced the file, and then it is the new one that counts.
		if err != syscall.EINTR && (err != nil || os.SameFile(held, current)) {
			return func() { _ = f.Close() }
		}
		_ = f.Close()
	}
}

func removeUnlessLocked(name string) {
	f, err := os.Open(name)
	if err != nil {
		return
	}
	defer func() { _ = f.Close() }() // it was only locked
	if syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil {
		_ = os.Remove(name)
	}
}
