package shell

import (
	"context"
	"strconv"
)

// New returns a shell in dir with no descriptors and no variables. Call Restart next.
func New(ctx context.Context, m *Machine, runner Runner, dir string) *State {
	sh := newState()
	sh.Machine, sh.Runner = m, runner
	sh.Dirs.Real, sh.Files.Umask = dir, 0o022
	sh.Dirs.renames = m.Renames.Count()
	sh.Begin(ctx)
	return sh
}

// Begin starts a run in the shell, which keeps its process id from one to the next.
// The run before may have been stopped in the middle of anything.
func (sh *State) Begin(ctx context.Context) {
	sh.RunCtx = ctx
	p := &Process{Pid: sh.Params.Pid, group: &group{ctx: ctx}}
	sh.register(ctx, p)
	sh.Attach(p)
	sh.Flow, sh.Next, sh.Segments = Flow{}, Handover{}, nil
	sh.Depth = Depths{Subshells: sh.Depth.Subshells}
	sh.Traps.Running, sh.At.Builtin = 0, ""
	sh.Dirs.followRenames()
}

// Restart turns the shell into a new bash with the given environment. It returns
// the definitions of the functions that the environment carries.
func (sh *State) Restart(env []string) (functions []string) {
	sh.forgetScript()
	functions = sh.Vars.Import(env)
	if pwd := sh.Vars.Get("PWD"); sh.Dirs.leadsHere(pwd) {
		sh.Dirs.Logical = pwd
	}
	level, _ := strconv.Atoi(sh.Vars.Get("SHLVL"))
	sh.Vars.Export("PWD", sh.Dirs.Logical)
	sh.Vars.Export("SHLVL", strconv.Itoa(max(level+1, 0)%1000))
	return functions
}

// forgetScript drops all that a program does not inherit from the shell that starts it.
func (sh *State) forgetScript() {
	sh.Vars = Variables{sh: sh, started: sh.Now()}
	sh.Params = Parameters{sh: sh, Name: "bash", Pid: sh.Proc.Pid, cost: sh.Params.cost}
	sh.Functions = Functions{sh: sh}
	sh.Aliases, sh.Notes = Texts{sh: sh}, Texts{sh: sh}
	sh.Dirs = Directories{sh: sh, Real: sh.Dirs.Real, Logical: sh.Dirs.Real, renames: sh.Dirs.renames}
	sh.Paths = Paths{sh: sh}
	sh.History = HistoryList{sh: sh}
	sh.Jobs.LastPid, sh.Jobs.jobTable = 0, jobTable{}
	sh.Traps = Traps{sh: sh, table: sh.Traps.table}
	sh.Traps.Forget()
	sh.Files.stdin = sh.Files.Get(0)
	sh.Options, sh.Input = defaultOptions, FromFile
	sh.Status, sh.PipeStatus = 0, nil
	sh.At = Position{}
	sh.Depth = Depths{Reentries: sh.Depth.Reentries, Stack: sh.Depth.Stack}
}
