// Package vbash gives a Go program a bash and a file system of its own: scripts run
// in the process, with the usual GNU tools, under limits, and with no access to the host.
//
// [New] makes a [Sandbox], whose [Sandbox.Exec] runs a script as bash -c would.
// [Sandbox.NewShell] gives a shell whose state lasts from one call to the next.
package vbash

import (
	"context"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/vfs"
)

// Config describes a sandbox. The zero Config works.
type Config struct {
	// Files maps absolute paths to content; parents are created. They and Dir are
	// written into FS, so put a [vfs.Overlay] over a host folder that must not change.
	Files    map[string]string
	FS       vfs.FS             // default: NewFS()
	Dir      string             // default /home/user; created if missing
	Env      map[string]string  // laid over the defaults
	Commands []commands.Command // added to the standard set; the same name replaces
	Limits   Limits
	Pool     *Pool // if set, bounds this sandbox's runs together with those of others

	// Standard, if set, says which of the standard programs the sandbox has. The
	// shell's builtins and Commands are always there.
	Standard func(name string) bool
	// Middleware, if set, wraps every command that is about to run.
	Middleware Middleware
	// OnWrite, if set, is asked before a script or a command changes the files. An error
	// refuses the change, and the command prints it. Like a Middleware, it is called
	// from several goroutines at once, and must return when ctx ends.
	OnWrite func(ctx context.Context, w Write) error
	// Rewrite, if set, may change the script of each Exec before it runs. An error
	// refuses the script, with status 126. It does not see Run, or what a script itself
	// hands to eval, source or bash.
	Rewrite func(ctx context.Context, script *syntax.File) error
	// UntimedHooks stops a run's clock while Middleware or OnWrite has control, so that a
	// wait for a person does not count against Limits.Timeout. The run's other processes
	// go on meanwhile.
	UntimedHooks bool

	// User and Hostname are what whoami, ls -l, hostname and the like print; default "user"
	// and "localhost". The home folder is /home/user whatever the name.
	User, Hostname string

	// Now is the clock that scripts read; default [time.Now]. Limits and sleep
	// always use the real one. It must be safe for concurrent use.
	Now func() time.Time
	// Random fills p with the bytes behind $RANDOM, /dev/urandom, shuf and mktemp.
	// It must be safe for concurrent use.
	Random func(p []byte)
}

// Limits bounds each run. A zero field means the default, a negative one no limit.
//
//	Timeout   time.Duration // wall-clock time; 30 s
//	Memory    int64         // bytes of working memory; 256 MiB
//	FileBytes int64         // bytes held by the in-memory file system; 256 MiB
//	Files     int64         // entries in it; 100,000
//	Output    int64         // bytes of stdout and stderr together; 16 MiB
//	Depth     int64         // nesting of functions, eval, substitutions and shells; 1,000
//	Jobs      int64         // live jobs, with four pipeline stages for each; 1,024
//	Script    int64         // bytes in one script; 4 MiB
//	Steps     int64         // commands and loop turns; no limit
//
//	JobTimeout time.Duration // how long a Shell's background jobs may outlast their call; no limit
//	LoopTurns  int64         // turns of one for, while or until loop; no limit
type Limits = budget.Limits

// HardenedLimits returns tighter limits, for many sandboxes that run untrusted scripts.
func HardenedLimits() Limits {
	return Limits{
		Timeout: 5 * time.Second, Memory: 32 << 20, FileBytes: 32 << 20, Files: 10_000, Output: 1 << 20,
		Depth: 100, Jobs: 64, Script: 1 << 20, Steps: 10_000_000,
	}
}

// LimitError reports the limit that stopped a run. Its field Limit is the name of a
// field of [Limits]; or "Nesting" for the fixed cap on the depth of parsed text; or
// "PoolRuns" or "PoolMemory" if a [Pool] refused the run. Its field Value is what that limit was.
type LimitError = budget.LimitError

// Result is what a script did.
type Result struct {
	Stdout, Stderr string
	ExitCode       int
	Usage          Usage
}

// Usage is what a run spent of its limits: the fields PeakMemory and Output, in bytes;
// Time, without any wait for a [Pool]; and Steps, which is counted only under a step limit.
type Usage = budget.Usage

// Call is a command that is about to run. Its fields are Args, expanded, with the
// name first; Kind, which is "builtin", "function" or "program"; Dir; and Line.
// A program of /usr/bin has its own name there, whichever path or link led to it.
type Call = shell.Call

// Middleware sees each command, under xargs and find -exec too. It runs the command
// by calling next, at most once and before it returns. If it returns nil, the status
// is next's, or 0 if next was not called. A [commands.ExitStatus] sets the status,
// and any other error is printed, with status 126.
//
// It is called from several goroutines at once, and must return when ctx ends.
type Middleware func(ctx context.Context, call Call, next func() (status int)) error
