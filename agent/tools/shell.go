package tools

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/vbash-dev/vbash"
)

// FromShell returns the [Sandbox] of a vbash shell, which the caller still has to close.
// A script's set -e, -u, -x and -o pipefail end with it: models write them by habit, and
// do not expect them to cut a later call short. A file's name may start with ~/.
// The result is also a [Describer] and a [Timer].
func FromShell(shell *vbash.Shell) Sandbox { return shellSandbox{Shell: shell} }

type shellSandbox struct {
	*vbash.Shell
	timeout vbash.ExecOption
}

func (s shellSandbox) Describe() string       { return describe(s.Sandbox().Describe()) }
func (s shellSandbox) Timeout() time.Duration { return s.Sandbox().Describe().Limits.Timeout }

func (s shellSandbox) WithTimeout(limit time.Duration) Sandbox {
	return shellSandbox{s.Shell, vbash.WithTimeout(limit)}
}

func (s shellSandbox) ReadFile(ctx context.Context, name string) ([]byte, error) {
	return s.Shell.ReadFile(ctx, s.expand(name))
}

func (s shellSandbox) WriteFile(ctx context.Context, name string, data []byte) error {
	return s.Shell.WriteFile(ctx, s.expand(name), data)
}

// expand reads a leading tilde as the shell would, since models write names so.
func (s shellSandbox) expand(name string) string {
	if name != "~" && !strings.HasPrefix(name, "~/") {
		return name
	}
	return cmp.Or(s.Vars()["HOME"], "/home/user") + name[1:]
}

func (s shellSandbox) Exec(ctx context.Context, script string, output io.Writer) (int, error) {
	result, err := s.Shell.Exec(ctx, script, vbash.WithStdout(output), vbash.WithMergedOutput(), s.timeout)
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
