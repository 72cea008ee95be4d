package shell

import (
	"context"
	"errors"
	"io"

	"github.com/vbash-dev/vbash/internal/budget"
)

// Request is what the host asks the interpreter to run.
type Request struct {
	Script string
	Args   []string // the script's positional parameters
	Argv   []string // if not nil, a program to run instead of a script

	Home string // where the shell starts
	Dir  string // if set, where it then goes
	// Env is a fresh shell's environment. A Session lays it over its own, or with
	// OnlyEnv runs the script in a fresh shell.
	Env     []string
	OnlyEnv bool

	Stdin          io.Reader
	Stdout, Stderr io.Writer // nil captures
	Merged         bool      // both streams go where Stdout does
	Limits         budget.Limits
	Pool           *budget.Pool // may be nil

	FinalVars *map[string]string // if set, gets the variables that the script ends with
}

// Outcome is how a run ended.
type Outcome struct {
	Stdout, Stderr string
	Status         int
	Usage          budget.Usage
	Err            error // what stopped the run from outside
}

// StopStatus returns the status of a run that cause stopped from outside.
func StopStatus(cause error) int {
	switch limit, ok := errors.AsType[*budget.LimitError](cause); {
	case !ok:
		return 130
	case limit.Limit == budget.Timeout:
		return 124
	}
	return 126
}

// Session is a shell that lasts from one run to the next. One goroutine at a time may use it.
type Session interface {
	Run(ctx context.Context, req *Request) Outcome
	// Exited reports whether the last run would have ended a real shell.
	Exited() bool
	Dir() string
	// Vars returns the variables that are not the shell's own.
	Vars() map[string]string
	// Save returns a script that rebuilds the shell's state, but for its jobs and descriptors.
	Save() string
	// Load replaces the shell's state with what Save returned. No middleware sees it.
	Load(ctx context.Context, script string) error
	// Close runs the EXIT trap and ends the jobs.
	Close()
	// Abandon is Close without the trap.
	Abandon()
}

// Refuse returns the outcome of a request that cause kept from starting. A limit is
// also named on the request's standard error.
func (req *Request) Refuse(cause error) Outcome {
	out := Outcome{Status: StopStatus(cause), Err: cause}
	if limit, ok := errors.AsType[*budget.LimitError](cause); ok {
		req.Explain(&out, limit)
	}
	return out
}

// Explain writes why a request did not start to its standard error.
func (req *Request) Explain(out *Outcome, reason error) {
	out.Stderr = "bash: " + reason.Error() + "\n"
	if req.Stderr != nil {
		_, _ = io.WriteString(req.Stderr, out.Stderr) // The status says as much.
		out.Stderr = ""
	}
}
