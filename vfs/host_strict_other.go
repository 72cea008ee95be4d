//go:build !linux || android

package vfs

import "os"

// newStrictReader returns nil, since only Linux resolves a whole path under our rules.
func newStrictReader(*os.Root) strictReader { return nil }
