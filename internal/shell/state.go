package shell

import (
	"context"
	"slices"

	"github.com/vbash-dev/vbash/internal/budget"
)

// State is a shell.
type State struct {
	*Machine
	Runner Runner
	Proc   *Process
	Ctx    context.Context // ends when this process is killed or the run stops
	RunCtx context.Context // ends only when the run stops
	Meter  budget.Meter    // for temporaries, which are freed after each command

	// These are the parts that a script can change.
	Vars      Variables
	Params    Parameters
	Functions Functions
	Aliases   Texts
	Options   Options
	Dirs      Directories
	Files     Files
	Paths     Paths
	Jobs      Jobs
	Traps     Traps
	History   HistoryList
	// Notes holds the settings of builtins such as complete, ulimit and enable, each
	// under keys that start with its name.
	Notes Texts

	Status             int   // $?
	PipeStatus         []int // of each stage of the latest pipeline
	SubstitutionStatus int   // of the latest command substitution
	Input              Input
	UTF8               bool // whether the locale's characters are UTF-8, and not bytes
	Quote              Quoter
	Chars              Characters

	// These are the interpreter's own.
	At       Position
	Depth    Depths
	Flow     Flow
	Next     Handover
	Segments []Segment // a stack of the pieces of the words that are being expanded
	// Restoring is set while a saved shell is rebuilt. Only builtins may run then, and
	// the host's middleware does not see them.
	Restoring bool

	memory
	buffer []byte
}

// Input says where a shell reads its script from. It is the letter that $- shows for that.
type Input string

// The places that a script can come from.
const (
	FromFile   Input = ""
	FromString Input = "c"
	FromStdin  Input = "s"
)

// newState returns a shell whose parts are empty, and know which shell they belong to.
func newState() *State {
	sh := new(State)
	sh.owner = owners.Add(1)
	sh.id = sh.owner
	sh.Vars.sh, sh.Params.sh, sh.Functions.sh, sh.Aliases.sh = sh, sh, sh, sh
	sh.Dirs.sh, sh.Files.sh, sh.Paths.sh, sh.Jobs.sh = sh, sh, sh, sh
	sh.Traps.sh, sh.History.sh, sh.Notes.sh, sh.Quote.sh = sh, sh, sh, sh
	sh.Chars.sh = sh
	return sh
}

// SubshellCost is what a subshell is charged for itself.
const SubshellCost = 2048

// Fork returns a subshell that runs while its parent waits. It only reads sh, so
// a waiting shell can be forked from several goroutines.
func (sh *State) Fork(ctx context.Context) *State {
	child := newState()
	child.parent, child.pins.origin = sh, sh
	child.Machine, child.Runner, child.RunCtx = sh.Machine, sh.Runner, sh.RunCtx
	child.Options, child.Input, child.UTF8, child.Restoring = sh.Options, sh.Input, sh.UTF8, sh.Restoring
	child.Status, child.PipeStatus = sh.Status, slices.Clone(sh.PipeStatus)
	child.At, child.Depth = sh.At, sh.Depth
	child.Depth.Subshells++

	child.Functions.table = sh.Functions.table
	child.Aliases.table = sh.Aliases.table
	child.Paths.table = sh.Paths.table
	child.Notes.table = sh.Notes.table
	child.Vars.inherit(&sh.Vars)
	child.Params.inherit(&sh.Params)
	child.Dirs.inherit(&sh.Dirs)
	child.Files.inherit(&sh.Files)
	child.Jobs.inherit(&sh.Jobs)
	child.Traps.inherit(&sh.Traps)
	child.History.inherit(&sh.History)

	child.Attach(sh.newProcess(ctx, sh.Proc))
	return child
}

// ForkJob returns a subshell that runs beside its parent, and may outlive it.
func (sh *State) ForkJob() *State {
	sh.Params.lendToJob()
	child := sh.Fork(sh.Proc.group.ctx)
	child.parent = nil
	child.RunBeside()
	sh.Freeze()
	return child
}

// Resume must be called when the subshells that the shell waited for have ended.
func (sh *State) Resume() {
	if sh.escaped.Load() {
		sh.escaped.Store(false)
		sh.owner = owners.Add(1)
	}
	sh.Jobs.reap()
	sh.Dirs.followRenames()
	sh.Meter.Check()
}

// Attach makes the shell run as process p.
func (sh *State) Attach(p *Process) {
	sh.Proc = p
	sh.bind(p.ctx)
	sh.Traps.table.apply(p)
}

// Close ends the shell's process, and frees its descriptors and memory. If a file
// loses what was written to it, a Status of 0 becomes 1.
func (sh *State) Close() {
	if !sh.Files.closeAll() {
		sh.Status = max(sh.Status, 1)
	}
	sh.Meter.Release()
	sh.retire()
	sh.EndProcess(sh.Proc)
}
