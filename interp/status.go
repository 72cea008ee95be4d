package interp

import (
	"context"
	"errors"
	"fmt"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/vfs"
)

// internalError is a recovered panic.
type internalError struct{ value any }

func (e internalError) Error() string { return fmt.Sprintf("internal error: %v", e.value) }

// report turns the error that a command returned into a message and a status.
func report(ctx context.Context, p *commands.Process, name string, err error) int {
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[commands.ExitStatus](err); ok {
		return int(status) & 0xff
	}
	if limit, ok := errors.AsType[*budget.LimitError](err); ok {
		budget.From(ctx).Stop(limit)
	}
	switch {
	case ctx.Err() != nil:
		_, status := causeOfDeath(context.Cause(ctx))
		return status
	case errors.Is(err, vfs.ErrBrokenPipe):
		return 128 + int(system.SigPipe)
	}
	fmt.Fprintf(p.Stderr, "%s: %v\n", name, err)
	return 1
}

// statusRefused is the status of a command that the middleware did not allow.
const statusRefused = 126

// intercept lets the host's middleware decide about a command. What unwinds the
// command, such as exit, is held back until the middleware has returned.
func intercept(sh *shell.State, kind string, args []string, run func() int) (status int) {
	if sh.Restoring {
		return run()
	}
	var unwinding any
	called := false
	next := func() (result int) {
		if called {
			return status
		}
		called = true
		defer func() {
			unwinding = recover()
			if unwinding != nil {
				result = sh.Status
			}
			if abort, ok := unwinding.(budget.Abort); ok {
				_, result = causeOfDeath(abort.Cause)
			}
			status = result
		}()
		return run()
	}
	err := askMiddleware(sh, shell.Call{Args: append([]string(nil), args...), Kind: kind, Dir: sh.Dirs.Real, Line: sh.At.Line}, next)
	called = true
	if unwinding != nil {
		panic(unwinding)
	}
	sh.Next.EndsProcess, sh.Next.Arrays = false, nil
	sh.Meter.Check()
	if exit, ok := errors.AsType[commands.ExitStatus](err); ok {
		return int(exit) & 0xff
	} else if err != nil {
		sh.Errorf("%s: %v", args[0], err)
		return statusRefused
	}
	return status
}

func askMiddleware(sh *shell.State, call shell.Call, next func() int) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = internalError{r}
		}
	}()
	return sh.Intercept(sh.Ctx, call, next)
}
