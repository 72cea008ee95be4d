//go:build amd64 || arm64

package engine

func pageSize() int { return 4096 }

// setAccess does nothing here, so a built-in that does not poll runs to its end.
func setAccess([]byte, bool) {}
