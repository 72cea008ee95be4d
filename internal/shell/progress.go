package shell

import (
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/shell/ast"
)

// Position is where in its script a shell is.
type Position struct {
	Line    int
	Stmt    *ast.Stmt // the running command, for $BASH_COMMAND
	Frame   *Frame    // nil outside any function or file
	Builtin string    // the running builtin, whose name starts its messages
	// UnderCommand means that command ran the builtin, which takes away the rules that
	// POSIX has for special builtins.
	UnderCommand bool
}

// Frame is a running function, sourced file or main script.
type Frame struct {
	Name, Source string
	CallLine     int
	Args         []string
	IsFunction   bool
	Caller       *Frame
	// Options, if set by local -, are those to go back to when the function returns.
	Options *Options
}

// Depths counts what the running command is inside of. A subshell starts from its parent's counts.
type Depths struct {
	Reentries int // functions, eval, substitutions, traps and shells, which Limits.Depth bounds
	Stack     int // compound commands and expansions, each of which takes some of the Go stack
	Subshells int // $BASH_SUBSHELL
	Traces    int // substitutions and evals, each of which adds a + to the prefix of set -x
	Tests     int // conditions, in which a failure neither ends the shell nor runs the ERR trap
}

// Flow says why the running commands are being left early, if they are.
type Flow struct {
	Jump      Jump
	Levels    int // how many loops a Break or Continue has still to leave
	Loops     int // how many there are around the command
	Unwinding Unwinding
}

// Jump is a way of leaving a list of commands that is too common to be a panic.
type Jump uint8

// The jumps.
const (
	NoJump Jump = iota
	Break
	Continue
	Return
)

// Handover is what the interpreter and the command that it is about to run tell each
// other, beside the arguments.
type Handover struct {
	// Arrays holds the name=(...) arguments of declare or its kin, by their place among
	// its arguments. They are not expanded yet, since only it knows their kind.
	Arrays map[int]*ast.Assign
	// Trace is that builtin's line of set -x, which it prints after the lines of its arrays.
	Trace string
	// KeepsRedirects is how exec asks for its redirections to outlast it.
	KeepsRedirects bool
	// EndsProcess means that nothing follows the command, so it can take the process over.
	EndsProcess bool
	// ExecStmt is the last statement of the process, which bash runs by exec if it is a program.
	ExecStmt *ast.Stmt
}

// frameCost is the Go stack that one level of nesting takes, roughly.
const frameCost = 1024

// maxNesting keeps the Go stack far below its limit, whatever Limits says.
const maxNesting = 100_000

// Nest enters a compound command or a nested expansion, and returns a mark for Unnest.
// A caller whose temporaries must outlast it takes one from Depth.Stack instead.
func (sh *State) Nest() int64 {
	mark := sh.Meter.Held()
	sh.Depth.Stack++
	sh.Meter.Nest(sh.Depth.Stack, maxNesting)
	sh.Meter.Alloc(frameCost)
	return mark
}

// Unnest leaves what Nest entered, and frees the temporaries made since.
func (sh *State) Unnest(mark int64) {
	sh.Depth.Stack--
	sh.Meter.FreeTo(mark)
}

// Descend enters a function, eval, substitution, trap or child process. The caller
// takes one from Depth.Reentries afterwards.
func (sh *State) Descend() {
	sh.Depth.Reentries++
	if limit := sh.Meter.Budget().Limits.Depth; int64(sh.Depth.Reentries) > limit {
		sh.Meter.Exceed(budget.Depth, limit)
	}
}

// Snapshot records how deep in its commands a shell is.
type Snapshot struct {
	depth           Depths
	loops, segments int
	builtin         string
}

// Snapshot returns a mark for RollBack.
func (sh *State) Snapshot() Snapshot {
	return Snapshot{sh.Depth, sh.Flow.Loops, len(sh.Segments), sh.At.Builtin}
}

// RollBack resets the counters of the commands that a panic has unwound.
func (sh *State) RollBack(to Snapshot) {
	sh.Depth, sh.At.Builtin = to.depth, to.builtin
	sh.Flow.Loops, sh.Flow.Jump = to.loops, NoJump
	kept := min(to.segments, len(sh.Segments))
	clear(sh.Segments[kept:])
	sh.Segments = sh.Segments[:kept]
}
