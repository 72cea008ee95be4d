// Package commands is the contract between the shell and the programs that it
// runs. The standard commands, in the packages below this one, and a host's own
// commands are all a [Command] that sees only its [Process].
package commands

import (
	"context"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/vfs"
)

// Command is a program in the sandbox's /usr/bin.
type Command struct {
	Name    string
	Summary string // one line that says what it does
	// Run runs the command. A nil error is status 0 and an [ExitStatus] is that
	// status. Any other error is printed after the command's name, with status 1.
	Run func(ctx context.Context, p *Process) error
}

// ExitStatus is an error that sets a command's status and prints nothing.
type ExitStatus int

func (s ExitStatus) Error() string { return "exit status " + strconv.Itoa(int(s)) }

// Process is all that a running command can reach. It stops working when Run
// returns or its context ends.
//
// A unit test may fill in a Process itself, with the fields that its command uses.
// Such a process has the environment Env and the host's clock, and finds no other
// program to run.
type Process struct {
	Args           []string // Args[0] is the name that the command was run by
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	FS             vfs.FS
	Dir            string // the working directory: absolute, with no symbolic links
	Umask          fs.FileMode

	// Env is the environment, as NAME=value strings, of a Process that a test made.
	// The shell leaves it nil: a command reads its environment through the methods.
	Env []string

	// System is the shell's side of the methods below. It is not for hosts, and
	// what it offers may change.
	System system.System
}

// Path makes name absolute for use with FS. It does not clean it, since "link/.."
// and a trailing slash have meaning. The empty name stays empty, and does not exist.
func (p *Process) Path(name string) string {
	return system.Path(p.Dir, name)
}

// Getenv returns an environment variable, or "" if it is not set.
func (p *Process) Getenv(name string) string {
	value, _ := p.LookupEnv(name)
	return value
}

// LookupEnv returns an environment variable and whether it is set.
func (p *Process) LookupEnv(name string) (string, bool) {
	if p.System != nil {
		return p.System.LookupEnv(name)
	}
	for _, entry := range slices.Backward(p.Env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value, true
		}
	}
	return "", false
}

// Environ returns the environment as NAME=value strings.
func (p *Process) Environ() []string {
	if p.System == nil {
		return slices.Clone(p.Env)
	}
	return p.System.Environ()
}

// Now reads the sandbox's clock.
func (p *Process) Now() time.Time {
	if p.System == nil {
		return time.Now()
	}
	return p.System.Now()
}

// Run runs another program of the sandbox on this one's streams, and returns its
// status. The error is why it could not start, such as [fs.ErrNotExist].
func (p *Process) Run(ctx context.Context, args ...string) (int, error) {
	if p.System == nil {
		return 127, fs.ErrNotExist
	}
	return p.System.Spawn(ctx, system.Child{Args: args, Stdin: p.Stdin, Stdout: p.Stdout, Stderr: p.Stderr})
}
