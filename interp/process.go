package interp

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/ast"
	"github.com/vbash-dev/vbash/internal/shell/expand"
	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/vfs"
)

// runProcess runs the whole life of a shell, its EXIT trap included, and closes it.
func runProcess(sh *shell.State, body func()) (status int) {
	defer func() {
		sh.Status = status
		sh.Close()
		status = sh.Status
	}()
	return runToExit(sh, body)
}

// runToExit runs body, and then the EXIT trap unless the shell was killed outright.
func runToExit(sh *shell.State, body func()) int {
	signal := guard(sh, body)
	if !sh.Traps.Has(shell.ExitTrap) || signal == int(system.SigKill) || sh.RunCtx.Err() != nil {
		return sh.Status
	}
	status := sh.Status
	if signal != 0 {
		sh.Revive()
		sh.Status = sh.Traps.StatusBefore // As in bash, the trap sees the last command's status.
	}
	sh.Flow.Jump = shell.NoJump
	guard(sh, sh.Traps.RunExit)
	if signal != 0 {
		return status
	}
	return sh.Status
}

// guard runs body, and turns any panic that leaves it into the shell's status: an exit, a
// limit, a signal or a fault of ours. It returns the signal that killed the shell, if one did.
func guard(sh *shell.State, body func()) (signal int) {
	defer func() {
		sh.Flow.Unwinding = 0
		switch r := recover().(type) {
		case nil, shell.Unwinding:
		case budget.Abort:
			sh.Traps.StatusBefore = sh.Status
			signal, sh.Status = causeOfDeath(r.Cause)
		default:
			sh.Status = crashed(sh, "bash", r)
		}
	}()
	body()
	sh.Meter.Check() // The last command may have sent the shell a signal.
	return 0
}

// causeOfDeath returns the signal and status of an aborted process. If the cause is no
// signal then the whole run has stopped, and the status hardly matters, since the parent
// will abort at its next check.
func causeOfDeath(cause error) (signal, status int) {
	if signal, ok := errors.AsType[system.Signal](cause); ok {
		return int(signal), 128 + int(signal)
	}
	return 0, 128 + int(system.SigKill)
}

// crashed reports a panic, which fails only the command that had it.
func crashed(sh *shell.State, name string, value any) int {
	_, _ = sh.Files.Get(2).Write(sh.Ctx, fmt.Appendf(nil, "%s: internal error: %v\n", name, value)) // There is nowhere left to report a failure.
	return 1
}

// waitFor runs a subshell in this goroutine.
func waitFor(sh, child *shell.State, body func()) int {
	if child.Proc != sh.Proc {
		sh.Proc.AwaitChild()
	}
	status := runProcess(child, body)
	sh.Proc.ChildEnded(child.Proc)
	sh.Resume()
	return status
}

func runSubshell(sh *shell.State, body ast.List) {
	child := sh.Fork(sh.Ctx)
	child.Jobs.HideParents()
	if sh.Next.EndsProcess {
		sh.Next.EndsProcess = false
		child.TakeOver(sh)
		child.Depth.Subshells--
	}
	finish(sh, waitFor(sh, child, func() { runFinally(child, body) }))
}

// runFinally runs the last statements of a process. Like bash, it lets a program
// that comes last take the process over.
func runFinally(sh *shell.State, list ast.List) {
	markFinal(sh, list, true)
	runList(sh, list)
}

// markFinal notes the statement that ends list, if it is one that bash would run by exec.
func markFinal(sh *shell.State, list ast.List, evenRedirected bool) {
	if len(list) == 0 {
		return
	}
	last := list[len(list)-1]
	if chain, ok := last.Cmd.(*ast.AndOr); ok {
		last = chain.Stmts[len(chain.Stmts)-1]
	}
	if (last.Redirs == nil || evenRedirected) && !last.Negated && !last.Background {
		sh.Next.ExecStmt = last
	}
}

// runAlone runs the one command that a subshell was made for, as in a pipeline or a job.
// Nothing follows it, so it may take the process over.
func runAlone(sh *shell.State, s *ast.Stmt) {
	sh.Meter.Step()
	switch s.Cmd.(type) {
	case *ast.Simple:
		sh.Next.EndsProcess = true
		sh.Traps.Suspend(shell.OnDebug) // The parent has already run the trap for this command.
	case *ast.Subshell, *ast.Pipeline:
		sh.Next.EndsProcess = true
	}
	if _, isSimple := s.Cmd.(*ast.Simple); s.Redirs != nil && !isSimple {
		s = redirectForGood(sh, s)
	}
	if s.Negated {
		runNegated(sh, s)
	} else {
		runCommand(sh, s)
	}
}

// redirectForGood applies the redirections of a process's only command, and returns it
// without them. The descriptors that they replace are closed at once, as a reader may be
// waiting for their end.
func redirectForGood(sh *shell.State, s *ast.Stmt) *ast.Stmt {
	sh.At.Line = s.Line
	r := redirector{sh: sh}
	defer r.closeSaved()
	if !r.apply(s.Redirs) {
		sh.Exit(1)
	}
	bare := *s
	bare.Redirs = nil
	return &bare
}

// announceAlone runs the DEBUG trap for a simple command that is about to get a subshell
// of its own. Bash runs it in the parent, where the trap can change variables.
func announceAlone(sh *shell.State, s *ast.Stmt) {
	if _, ok := s.Cmd.(*ast.Simple); ok {
		announce(sh, s)
	}
}

func startJob(sh *shell.State, s *ast.Stmt) {
	announceAlone(sh, s)
	child := sh.ForkJob()
	child.Jobs.HideParents()
	child.Next.ExecStmt = s
	if sh.Options.Has(shell.Monitor) {
		child.LeadGroup()
	} else {
		shieldFromTerminal(child)
	}
	sh.Jobs.Start(child, s, func() int { return runProcess(child, func() { runAlone(child, s) }) })
	finish(sh, 0)
}

// shieldFromTerminal keeps a job from taking the interrupts and the input that are meant
// for its shell, as bash does when job control is off.
func shieldFromTerminal(job *shell.State) {
	job.Traps.MuteInterrupts()
	if job.Files.HasOwnStdin() {
		null, _ := job.FS.Open(context.Background(), "/dev/null", vfs.Read, 0) // Every sandbox has it.
		job.Files.Set(0, shell.NewStream(null))
	}
}

func startCoproc(sh *shell.State, s *ast.Stmt, c *ast.Coproc) {
	name := expand.Text(sh, c.Name)
	if !ast.IsName(name) {
		sh.Errorf("`%s': not a valid identifier", name)
		sh.Status = 1
		return
	}
	readFD := highFD(sh, 63)
	writeFD := highFD(sh, min(readFD-1, 60))
	if readFD == writeFD {
		sh.Failf("pipe error: Too many open files")
	}
	child := sh.ForkJob()
	stdin, toChild := shell.NewPipe(nil)
	fromChild, stdout := shell.NewPipe(nil)
	child.Files.Set(0, stdin)
	child.Files.Set(1, stdout)
	sh.Files.Set(readFD, fromChild)
	sh.Files.Set(writeFD, toChild)
	job := sh.Jobs.Start(child, s, func() int { return runProcess(child, func() { runAlone(child, c.Stmt) }) })
	ok := expand.SetList(sh, name, []string{strconv.Itoa(readFD), strconv.Itoa(writeFD)})
	sh.Status = statusOf(ok && expand.Set(sh, name+"_PID", strconv.Itoa(job.Proc.Pid)))
}

// highFD returns the free descriptor nearest below from, or else the lowest above it.
func highFD(sh *shell.State, from int) int {
	for fd := from; fd >= 10; fd-- {
		if sh.Files.Get(fd) == nil {
			return fd
		}
	}
	for fd := 64; fd < shell.MaxFD; fd++ {
		if sh.Files.Get(fd) == nil {
			return fd
		}
	}
	sh.Failf("pipe error: Too many open files")
	return 0
}
