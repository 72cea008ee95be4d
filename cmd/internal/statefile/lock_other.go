//go:build !unix

package statefile

import "os"

// Lock does nothing here: on Windows a file that is held open cannot be replaced.
func Lock(string) (unlock func()) { return func() {} }

// removeUnlessLocked relies on Windows, which does not remove a file that is open.
func removeUnlessLocked(name string) { _ = os.Remove(name) }
