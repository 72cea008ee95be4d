package tools

import (
	"context"
	"errors"
	"io"

	"github.com/vbash-dev/vbash"
)

// FromShell returns the [Sandbox] of a vbash shell, which the caller still has to close.
func FromShell(shell *vbash.Shell) Sandbox { return shellSandbox{shell} }

type shellSandbox struct{ *vbash.Shell }

func (s shellSandbox) Exec(ctx context.Context, script string, output io.Writer) (int, error) {
	result, err := s.Shell.Exec(ctx, script, vbash.WithStdout(output), vbash.WithMergedOutput())
	if _, ok := errors.AsType[*vbash.LimitError](err); ok {
		err = nil // its message ends the output
	}
	return result.ExitCode, err
}
