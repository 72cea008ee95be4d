package vbash

import (
	"context"
	"errors"

	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/interp"
)

// Shell is a bash whose directory, variables, functions, options and jobs last from
// one Exec to the next. It is safe for concurrent use; calls take turns, so a hook
// or a command must not call the shell that is running it.
type Shell struct {
	sandbox *Sandbox
	turn    chan struct{} // held by the call that is using the fields below
	session shell.Session
	closed  bool
}

// ErrClosed is the error of a call on a closed [Shell].
var ErrClosed = errors.New("vbash: the shell is closed")

// NewShell returns a shell over the sandbox's files. Close it to end its jobs.
func (s *Sandbox) NewShell() *Shell {
	return &Shell{sandbox: s, turn: make(chan struct{}, 1), session: s.newSession()}
}

func (s *Sandbox) newSession() shell.Session {
	return interp.NewSession(&s.machine, *s.request(s.env, nil))
}

func (s *Shell) lock()   { s.turn <- struct{}{} }
func (s *Shell) unlock() { <-s.turn }

// await is lock for a shell that must be open, and gives up when ctx ends.
func (s *Shell) await(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	select {
	case s.turn <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if s.closed {
		s.unlock()
		return ErrClosed
	}
	return nil
}

// Exec runs script in the shell, and returns as [Sandbox.Exec] does. The options
// apply to this call alone. An exit, or a failure under set -e, ends the script and
// leaves the shell's state as it was then.
//
// Background jobs go on after Exec returns, under Limits.JobTimeout in place of Timeout. What they
// write meanwhile comes with the next call's output.
func (s *Shell) Exec(ctx context.Context, script string, opts ...ExecOption) (Result, error) {
	switch err := s.await(ctx); {
	case errors.Is(err, ErrClosed):
		return Result{}, err
	case err != nil:
		return Result{ExitCode: shell.StopStatus(err)}, err
	}
	defer s.unlock()
	req := s.sandbox.request(nil, opts)
	req.Script = script
	if req.FinalVars != nil {
		defer func() { *req.FinalVars = s.session.Vars() }()
	}
	return s.sandbox.exec(ctx, req, s.session.Run)
}

// Exited reports whether the last script ended in a way that ends a real shell.
func (s *Shell) Exited() bool {
	s.lock()
	defer s.unlock()
	return s.session.Exited()
}

// Dir returns the working directory.
func (s *Shell) Dir() string {
	s.lock()
	defer s.unlock()
	return s.session.Dir()
}

// Vars returns the variables that the environment and scripts have set. An array's
// value is given as declare -p prints it.
func (s *Shell) Vars() map[string]string {
	s.lock()
	defer s.unlock()
	return s.session.Vars()
}

// Close runs the shell's EXIT trap, ends its jobs and waits for them. The error is always nil.
func (s *Shell) Close() error {
	s.lock()
	defer s.unlock()
	if !s.closed {
		s.closed = true
		s.session.Close()
	}
	return nil
}
