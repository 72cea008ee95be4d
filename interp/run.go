package interp

import (
	"context"
	"errors"
	"path"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/vfs"
)

// Run runs a request in a fresh shell, and waits for its jobs.
func Run(parent context.Context, m *shell.Machine, req *shell.Request) shell.Outcome {
	place := budget.Place{Pool: req.Pool}
	if err := place.Enter(parent, req.Limits); err != nil {
		return req.Refuse(err)
	}
	defer place.Leave(0)
	ctx, b := budget.Start(parent, req.Limits)
	defer b.End()
	sh := shell.New(ctx, m, runner{}, req.Home)
	c := new(console)
	c.connect(sh)
	c.open(parent, req)
	status := runProcess(sh, func() {
		sh.Meter.Check()
		if dir, err := vfs.Realpath(sh.Ctx, sh.FS, sh.Dirs.Real); err == nil {
			sh.Dirs.Real = dir
		}
		restart(sh, req.Env)
		if req.FinalVars != nil {
			defer func() { *req.FinalVars = varsOf(sh) }() // A script may end by exit, which unwinds.
		}
		sh.Status = runRequest(sh, req)
	})
	b.Wait()
	return conclude(ctx, c, status)
}

// runRequest runs a request in a shell that has just started.
func runRequest(sh *shell.State, req *shell.Request) int {
	if req.Dir != "" && !enter(sh, req.Dir) {
		return 1
	}
	if req.Argv == nil {
		sh.Params.Set(req.Args)
		sh.Params.LastArg = sh.Params.Name
		(&startup{}).readStartupFiles(sh)
		return runCommandString(sh, req.Script)
	}
	sh.Vars.Export("SHLVL", "0")
	status, err := become(sh, system.Child{Args: req.Argv})
	if err != nil {
		sh.Errorf("%s: %s", req.Argv[0], vfs.Reason(err))
		return startStatus(err)
	}
	return status
}

// enter changes the shell's directory, or prints why it cannot.
func enter(sh *shell.State, dir string) bool {
	if !path.IsAbs(dir) {
		dir = sh.Dirs.Logical + "/" + dir
	}
	if err := sh.Dirs.Change(path.Clean(dir)); err != nil {
		sh.Eprint("bash: cd: " + dir + ": " + vfs.Reason(err) + "\n")
		return false
	}
	sh.Vars.Export("PWD", sh.Dirs.Logical)
	return true
}

// conclude gathers the outcome of the run that ctx belongs to.
func conclude(ctx context.Context, c *console, status int) shell.Outcome {
	out := shell.Outcome{Status: status, Usage: budget.From(ctx).Usage(), Err: context.Cause(ctx)}
	if limit, ok := errors.AsType[*budget.LimitError](out.Err); ok {
		c.announce("bash: " + limit.Error() + "\n")
	}
	if out.Err != nil {
		out.Status = shell.StopStatus(out.Err)
	}
	out.Stdout, out.Stderr, out.Usage.Output = c.take()
	return out
}
