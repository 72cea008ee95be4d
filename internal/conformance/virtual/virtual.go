// Package virtual runs cases on vbash, in this process.
package virtual

import (
	"context"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/conformance/cases"
	"github.com/vbash-dev/vbash/vfs"
)

// grace is how long after its deadline a step is given up as hung.
const grace = 5 * time.Second

// NewSandbox returns a sandbox made from cfg that holds the case's files and environment.
func NewSandbox(ctx context.Context, cfg vbash.Config, c *cases.Case) (*vbash.Sandbox, error) {
	files, dirs := c.Tree()
	cfg.Files, cfg.Env = merge(cfg.Files, files), merge(cfg.Env, c.Env)
	cfg.Dir = c.WorkDir()
	if !c.Recorded.IsZero() {
		offset := time.Until(c.Recorded)
		cfg.Now = func() time.Time { return time.Now().Add(offset) }
	}
	if c.Oils {
		cfg.Commands = slices.Concat(cfg.Commands, oilsCommands())
	}
	sandbox, err := vbash.New(cfg)
	if err != nil {
		return nil, err
	}
	for _, dir := range dirs {
		if err := vfs.MkdirAll(ctx, sandbox.FS(), dir, 0o755); err != nil {
			return nil, err
		}
	}
	return sandbox, nil
}

func merge(under, over map[string]string) map[string]string {
	all := make(map[string]string, len(under)+len(over))
	maps.Copy(all, under)
	maps.Copy(all, over)
	return all
}

// Run returns the outputs of the steps that finished, and why the next did not.
// A step that panics or hangs is an error.
func Run(ctx context.Context, cfg vbash.Config, c *cases.Case) ([]cases.Output, error) {
	sandbox, err := NewSandbox(ctx, cfg, c)
	if err != nil {
		return nil, err
	}
	return RunSteps(ctx, sandbox, c, min(budget.Resolve(cfg.Limits).Timeout, time.Hour)+grace)
}

// RunSteps is Run on a sandbox from NewSandbox. A step that takes longer than patience has hung.
func RunSteps(ctx context.Context, sandbox *vbash.Sandbox, c *cases.Case, patience time.Duration) ([]cases.Output, error) {
	var outputs []cases.Output
	for i := range c.Steps {
		result, err := runStep(ctx, sandbox, &c.Steps[i], patience)
		if err != nil {
			return outputs, err
		}
		outputs = append(outputs, cases.Output{Stdout: result.Stdout, Stderr: result.Stderr, Status: result.ExitCode})
	}
	return outputs, nil
}

func runStep(ctx context.Context, sandbox *vbash.Sandbox, step *cases.Step, patience time.Duration) (vbash.Result, error) {
	var result vbash.Result
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			if r := recover(); r != nil {
				err = fmt.Errorf("panic: %v\n%s", r, debug.Stack())
			}
			done <- err
		}()
		if argv, stdin := step.Command(); step.Piped {
			result, err = sandbox.Run(ctx, argv, vbash.WithStdin(strings.NewReader(stdin)))
		} else {
			result, err = sandbox.Exec(ctx, step.Script, vbash.WithStdin(strings.NewReader(stdin)))
		}
	}()
	select {
	case err := <-done:
		return result, err
	case <-time.After(patience):
		return vbash.Result{}, ErrHung
	}
}

// ErrHung is the error of a step that its time limit did not stop. Its goroutine is still running.
var ErrHung = fmt.Errorf("hung: still running %s after its deadline", grace)
