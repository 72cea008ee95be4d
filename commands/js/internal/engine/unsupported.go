//go:build !((linux || darwin || freebsd || windows) && (amd64 || arm64))

package engine

import (
	"errors"

	"github.com/vbash-dev/vbash/internal/budget"
)

// Run fails, as the engine is not built for this platform.
func Run(*budget.Meter, string, map[string]Func) error {
	return errors.New("JavaScript is not supported on this platform")
}
