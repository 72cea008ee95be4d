package tools

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/vbash-dev/vbash"
)

// FromShell returns the [Sandbox] of a vbash shell, which the caller still has to close.
// A script's set -e, -u, -x and -o pipefail end with it: models write them by habit, and
// do not expect them to cut a later call short.
func FromShell(shell *vbash.Shell) Sandbox { return shellSandbox{shell} }

type shellSandbox struct{ *vbash.Shell }

func (s shellSandbox) Exec(ctx context.Context, script string, output io.Writer) (int, error) {
	result, err := s.Shell.Exec(ctx, script, vbash.WithStdout(output), vbash.WithMergedOutput())
	if strings.Contains(script, "set -") {
		// If a hook refuses this, the options stay, as they would in bash.
		const reset = "{ set +eux +o pipefail; } 2>/dev/null"
		_, _ = s.Shell.Exec(context.WithoutCancel(ctx), reset, vbash.WithStdout(output), vbash.WithMergedOutput())
	}
	if _, ok := errors.AsType[*vbash.LimitError](err); ok {
		err = nil // its message ends the output
	}
	return result.ExitCode, err
}
