// Package shell is the state of one shell or subshell: variables, options,
// descriptors, traps and jobs. The interpreter, the builtins and word expansion
// share it without exporting it.
//
// A State belongs to one goroutine. A subshell shares its parent's tables until
// it writes to them.
package shell

import (
	"context"
	"io/fs"
	"slices"
	"sync/atomic"
	"time"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/shell/ast"
	"github.com/vbash-dev/vbash/internal/text/view"
)

// Runner is the interpreter, as the packages below it call back into it.
type Runner interface {
	// Eval parses and runs text in this shell.
	Eval(sh *State, script Script) int
	// Substitute runs $(...) and returns its output.
	Substitute(sh *State, sub *ast.CmdSub) string
	// Pipe starts <(...) or >(...) and returns the path that reaches it.
	Pipe(sh *State, sub *ast.ProcSub) string
	// Call runs a function; args[0] is its name.
	Call(sh *State, f *Function, args []string) int
	// Program runs the file at path, or prints why it cannot.
	Program(sh *State, path string, args []string) int
	// Command runs a builtin or a program, passing over functions.
	Command(sh *State, args []string) int
}

// Script is text to run.
type Script struct {
	Text   string
	Line   int    // the number of its first line
	Origin string // what a syntax error names after the shell, such as "eval"
	Main   bool   // it is the shell's own input
	Final  bool   // the process ends with it
}

// Builtin is a command that runs in the shell; args[0] is its name.
type Builtin func(sh *State, args []string) int

// ProcSub is a process substitution whose descriptor is open.
type ProcSub struct {
	FD     int
	Stream *Stream
	Job    *Job
	LetGo  func() // for a >(...), closes the shell's own hold on the reading end
}

// Function is a defined function.
type Function struct {
	*ast.Function
	Source                     string // the file that defined it
	Line                       int
	Exported, ReadOnly, Traced bool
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

// Flow says why a list of commands stopped early.
type Flow uint8

// The ways that break, continue and return leave a list.
const (
	Next Flow = iota
	Break
	Continue
	Return
)

// State is a shell.
type State struct {
	inherited

	Ctx   context.Context // ends when this process is killed or the run stops
	Meter budget.Meter    // temporaries, freed after each command
	mem   budget.Meter    // variables, functions and the like
	Proc  *Process

	Flow      Flow
	Levels    int // loops that a Break or Continue has still to leave
	Loops     int // enclosing loops
	Unwinding Unwinding

	PipeStatus []int
	SubStatus  int       // of the latest command substitution
	ProcSubs   []ProcSub // to close when the current command ends
	// Compounds holds the name=(...) arguments of the declaration builtin that is
	// about to run, by their place in its arguments.
	Compounds map[int]*ast.Assign
	// PendingTrace is that builtin's line of set -x, which it prints after theirs.
	PendingTrace string
	// KeepRedirects is how exec asks that its redirections be kept.
	KeepRedirects bool
	// Last means that the process ends after the next command, so a shell that
	// the command starts can take the process over.
	Last bool
	// Final is the statement that bash would run by exec, if it turns out to be a program.
	Final   *ast.Stmt
	Scratch []Segment
	buffer  []byte

	recent recentVars
	fds    []*Stream
	locals []string // the names bound in each open scope, oldest first
	jobs   jobTable
	traps  trapTable

	parent   *State
	owner    uint64      // marks the variables and tables that may be changed in place
	id       uint64      // marks the variables that are charged to mem
	escaped  atomic.Bool // a job may still read what this shell saw
	pins     pins
	argsCost int // what SetArgs charged for Args
	endings  atomic.Int64
}

// inherited is what a subshell copies from its parent.
type inherited struct {
	*Machine
	Runner Runner
	RunCtx context.Context // ends when the run stops

	initial   map[string]*Var // shared by all shells, and never changed
	vars      table[*Var]
	functions table[*Function]
	aliases   table[string]
	hashed    table[Hashed]
	notes     table[string]
	scope     int32 // how many scopes are open
	funcScope int32 // the innermost function's scope, or 0

	Name    string   // $0
	Args    []string // never changed in place
	Status  int
	Options Options
	Flags   string // the letters of $- that say how the shell was started
	UTF8    bool
	// GivenEnv is the environment in the order that env or the like gave it, if one did.
	GivenEnv []string
	// Unwatched keeps the host's middleware from seeing the commands, and so
	// lets only builtins run.
	Unwatched bool

	Dir     string // with no symbolic links
	PWD     string // as the script reached it
	DirList []string
	Umask   fs.FileMode

	Frame        *Frame
	Line         int
	Current      *ast.Stmt
	Builtin      string // the running builtin, for messages
	LastArg      string
	Pid          int // $$
	LastJob      int // $!
	Subshell     int
	Traces       int // substitutions and evals around the command, for the xtrace prefix
	Depth        int // re-entries, against the depth limit
	Nesting      int // compound commands and expansions on the Go stack
	Testing      int // above zero while errexit and the ERR trap are suspended
	InTrap       Traps
	TrapStatus   int    // $? when the running trap began
	TrapFrame    *Frame // and the frame then
	UnderCommand bool   // the builtin was run by command, and so is not special

	GetoptsOffset int
	History       []string
	HistoryBase   int // how many lines have left the history
	HistorySaved  int // the number of the last line that is in its file
	started       time.Time
	seed          uint32
	lastRandom    int
	stdin         *Stream // the standard input that the shell started with
}

var owners atomic.Uint64

// frameCost is the Go stack that one level of nesting takes, roughly.
const frameCost = 1024

// maxNesting keeps the Go stack far below its limit, whatever Limits says.
const maxNesting = 100_000

// Nest enters a compound command or a nested expansion, and returns a mark for Unnest.
func (sh *State) Nest() int64 {
	mark := sh.Meter.Held()
	sh.Nesting++
	sh.Meter.Nest(sh.Nesting, maxNesting)
	sh.Meter.Alloc(frameCost)
	return mark
}

// Unnest leaves what Nest entered, and frees the temporaries made since.
func (sh *State) Unnest(mark int64) {
	sh.Nesting--
	sh.Meter.FreeTo(mark)
}

// Descend counts a re-entry: a function, eval, substitution, trap or child
// process. The caller takes one from Depth afterwards.
func (sh *State) Descend() {
	sh.Depth++
	if limit := sh.Meter.Budget().Limits.Depth; int64(sh.Depth) > limit {
		sh.Meter.Exceed(budget.Depth, limit)
	}
}

// Hold charges n bytes that the shell keeps, or frees them if n is negative.
func (sh *State) Hold(n int) {
	if n >= 0 {
		sh.mem.Alloc(n)
	} else {
		sh.mem.Free(-n)
	}
}

// Keep charges words that a command holds while it runs others, which may replace
// the variables that they came from. It frees the temporaries made since mark.
func (sh *State) Keep(mark int64, words ...string) {
	sh.Meter.FreeTo(mark)
	sh.Meter.Alloc(textCost(words))
}

// KeepArgs is Keep for a function's arguments. Those that its caller only passes on
// are charged already.
func (sh *State) KeepArgs(mark int64, args []string) {
	cost, passed := textCost(args), sh.Args[:min(len(sh.Args), 16)]
	for _, arg := range args {
		same := func(s string) bool { return view.Same(s, arg) }
		if len(arg) > 256 && slices.ContainsFunc(passed, same) {
			cost -= len(arg)
		}
	}
	sh.Meter.FreeTo(mark)
	sh.Meter.Alloc(cost)
}

// SubshellCost is what a subshell is charged for itself.
const SubshellCost = 2048

// Fork returns a subshell that runs while its parent waits. It only reads sh, so
// a waiting shell can be forked from several goroutines.
func (sh *State) Fork(ctx context.Context) *State {
	child := &State{inherited: sh.inherited, parent: sh, owner: owners.Add(1)}
	child.id, child.pins.origin = child.owner, sh
	child.Subshell++
	child.PipeStatus = slices.Clone(sh.PipeStatus)
	child.DirList, child.History = slices.Clip(sh.DirList), slices.Clip(sh.History)
	child.seed = 0
	child.jobs.inherited, child.jobs.reaped = sh.Jobs(), sh.jobs.reaped
	child.traps = sh.traps.forSubshell(sh.Options)
	child.fds = slices.Clone(sh.fds)
	for _, s := range child.fds {
		s.Retain()
	}
	child.Attach(sh.newProcess(ctx, sh.Proc))
	return child
}

// ForkJob returns a subshell that runs beside its parent, and may outlive it.
func (sh *State) ForkJob() *State {
	child := sh.Fork(sh.Proc.group.ctx)
	child.parent = nil
	child.RunBeside()
	sh.Freeze()
	return child
}

// Freeze makes the shell copy whatever it changes from now on, because a running
// subshell shares it.
func (sh *State) Freeze() {
	sh.owner = owners.Add(1)
	for s := sh.parent; s != nil; s = s.parent {
		s.escaped.Store(true)
	}
}

// Resume is called when the subshells that the shell waited for have ended.
func (sh *State) Resume() {
	if sh.escaped.Load() {
		sh.escaped.Store(false)
		sh.owner = owners.Add(1)
	}
	sh.reap()
	sh.Meter.Check()
}

// Attach makes the shell run as process p.
func (sh *State) Attach(p *Process) {
	sh.Proc = p
	sh.bind(p.ctx)
	sh.traps.apply(p)
}

// Close ends the shell's process, and frees its descriptors and memory. If a file
// loses what was written to it, a Status of 0 becomes 1.
func (sh *State) Close() {
	stderr := sh.FD(2).Retain()
	for _, s := range sh.fds {
		sh.closeAtExit(s, stderr)
	}
	sh.closeAtExit(stderr, nil)
	sh.Meter.Release()
	sh.retire()
	sh.EndProcess(sh.Proc)
}

func (sh *State) closeAtExit(s, stderr *Stream) {
	if err := s.Close(); err != nil {
		sh.Status = max(sh.Status, 1)
		_, _ = stderr.Write(sh.Ctx, []byte(sh.Name+": "+err.Error()+"\n")) // The status says as much.
	}
}

// SegmentKind says what later steps of expansion do to a Segment.
type SegmentKind uint8

// The kinds of Segment.
const (
	Quoted   SegmentKind = iota // taken as it is
	Literal                     // may be a pattern
	Expanded                    // split into fields, each of which may be a pattern
	Boundary                    // ends a field, as between the words of "$@"
)

// Segment is a piece of a word that is being expanded.
type Segment struct {
	Text string
	Kind SegmentKind
}

// Place is how deep in its commands a shell is.
type Place struct {
	depth, nesting, testing, traces, loops, scratch int
	builtin                                         string
}

// Place returns a mark for ReturnTo.
func (sh *State) Place() Place {
	return Place{sh.Depth, sh.Nesting, sh.Testing, sh.Traces, sh.Loops, len(sh.Scratch), sh.Builtin}
}

// ReturnTo resets the counters of the commands that a panic has unwound.
func (sh *State) ReturnTo(p Place) {
	sh.Depth, sh.Nesting, sh.Testing, sh.Traces, sh.Loops, sh.Builtin = p.depth, p.nesting, p.testing, p.traces, p.loops, p.builtin
	clear(sh.Scratch[min(p.scratch, len(sh.Scratch)):])
	sh.Scratch, sh.Flow = sh.Scratch[:min(p.scratch, len(sh.Scratch))], Next
}

// Buffer returns an empty slice with room for size bytes, which the next call may reuse.
func (sh *State) Buffer(size int) []byte {
	const kept = 512
	if size > kept {
		return make([]byte, 0, size)
	}
	if cap(sh.buffer) < max(size, 1) {
		sh.buffer = make([]byte, 0, min(max(2*size, 64), kept))
	}
	return sh.buffer
}

// KeepOptionsLocal makes the options of set go back to what they are when the function returns.
func (sh *State) KeepOptionsLocal() {
	frame, options := *sh.Frame, sh.Options // a subshell shares its parent's frames
	if frame.Options == nil {
		frame.Options, sh.Frame = &options, &frame
	}
}

// RestoreOptions undoes what set has changed since KeepOptionsLocal.
func (sh *State) RestoreOptions(old *Options) {
	for _, o := range SetOptions {
		sh.Options.Set(o.Option, old.Has(o.Option))
	}
}

// HoldsProcSubs reports whether a process substitution may be waiting for a descriptor that the shell has open.
func (sh *State) HoldsProcSubs() bool { return len(sh.ProcSubs) > 0 }
