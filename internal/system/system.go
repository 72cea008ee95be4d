// Package system is what the shell offers to a running command: its environment,
// the clock, randomness and child processes. It is the seam between the
// interpreter and package commands, kept internal so that it can change.
package system

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path"
	"strings"
	"time"
)

// System serves one command. It is safe for concurrent use.
type System interface {
	// LookupEnv returns an exported variable.
	LookupEnv(name string) (string, bool)
	// Environ returns the exported variables as NAME=value.
	Environ() []string
	// Now reads the sandbox's clock.
	Now() time.Time
	// Random fills p from the sandbox's source of randomness.
	Random(p []byte)
	// Spawn runs a program to its end, as execvp(3) and wait(2) would. The error
	// is why it could not start; nothing has been printed about it.
	Spawn(ctx context.Context, child Child) (int, error)
	// Kernel gives the other processes, and the locks on files.
	Kernel() Kernel
	// Names returns what the user and the machine are called.
	Names() Names
}

// Names are those of a sandbox's one user, whose group has the same, and of its machine.
type Names struct{ User, Host string }

// DefaultNames are the names unless the host sets others.
var DefaultNames = Names{User: "user", Host: "localhost"}

// Path makes name absolute. dir has no symbolic links, so a leading ".." is its
// parent by name, and leads there even once dir has been removed.
func Path(dir, name string) string {
	if name == "" || name[0] == '/' {
		return name
	}
	for dir != "/" && (name == ".." || strings.HasPrefix(name, "../")) {
		dir, name = path.Dir(dir), cmp.Or(strings.TrimLeft(name[2:], "/"), ".")
	}
	if dir == "/" {
		return "/" + name
	}
	return dir + "/" + name
}

// Child describes a program to run.
type Child struct {
	Args           []string
	Env            []string // nil inherits
	Dir            string   // absolute; empty inherits
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Signals delivers signal numbers to the child, whose traps may handle them.
	// A child that one ends has status 128 plus its number.
	Signals <-chan int
	// Replaces means that the caller only passes the child's status on, as a program that
	// execs another does. If the caller has a process of its own, the child takes it over.
	Replaces bool
	// Ignored lists the signals that the child starts out ignoring.
	Ignored []int
}

// Signal is the cause of a context that a signal ended.
type Signal int

// The signals that the sandbox itself sends.
const (
	SigHangup    Signal = 1
	SigInterrupt Signal = 2
	SigKill      Signal = 9
	SigPipe      Signal = 13
	SigTerm      Signal = 15
)

func (s Signal) Error() string { return fmt.Sprintf("signal %d", int(s)) }

// Unreader is a host command's standard input, which can take back what was read from it.
type Unreader interface {
	// Unread makes data, which must be the last bytes that were read, come again.
	Unread(data []byte)
}
