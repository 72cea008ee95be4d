package vbash

import (
	"context"
	"errors"
	"sync"

	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/interp"
)

// Shell is a bash whose directory, variables, functions, options and jobs last from
// one Exec to the next. It is safe for concurrent use; calls take turns.
type Shell struct {
	sandbox *Sandbox
	mu      sync.Mutex
	session shell.Session
	closed  bool
}

// ErrClosed is the error of a call on a closed [Shell].
var ErrClosed = errors.New("vbash: the shell is closed")

// NewShell returns a shell over the sandbox's files. Close it to end its jobs.
func (s *Sandbox) NewShell() *Shell {
	return &Shell{sandbox: s, session: s.newSession()}
}

func (s *Sandbox) newSession() shell.Session {
	return interp.NewSession(&s.machine, *s.request(s.env, nil))
}

// Exec runs script in the shell, and returns as [Sandbox.Exec] does. The options
// apply to this call alone. An exit, or a failure under set -e, ends the script and
// leaves the shell's state as it was then.
//
// Background jobs go on after Exec returns, under all the limits but time. What they
// write meanwhile comes with the next call's output.
func (s *Shell) Exec(ctx context.Context, script string, opts ...ExecOption) (Result, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return Result{}, ErrClosed
	}
	req := s.sandbox.request(nil, opts)
	req.Script = script
	return s.sandbox.exec(ctx, req, s.session.Run)
}

// Exited reports whether the last script ended in a way that ends a real shell.
func (s *Shell) Exited() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.session.Exited()
}

// Dir returns the working directory.
func (s *Shell) Dir() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.session.Dir()
}

// Vars returns the variables that the environment and scripts have set. An array's
// value is given as declare -p prints it.
func (s *Shell) Vars() map[string]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.session.Vars()
}

// Close runs the shell's EXIT trap, ends its jobs and waits for them. The error is always nil.
func (s *Shell) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.closed = true
		s.session.Close()
	}
	return nil
}
