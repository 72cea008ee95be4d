// Package interp runs parsed scripts: control flow, redirections, pipelines, jobs
// and programs.
//
// It is the root package's engine. Its functions take internal types, so a host
// uses package vbash instead.
package interp

import (
	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/ast"
	"github.com/vbash-dev/vbash/internal/shell/cond"
	"github.com/vbash-dev/vbash/internal/shell/expand"
)

// runner is the interpreter, as builtins and expansions call back into it.
type runner struct{}

// runList runs statements until one breaks, continues or returns.
func runList(sh *shell.State, list ast.List) {
	for _, s := range list {
		runStmt(sh, s)
		if sh.Flow.Jump != shell.NoJump {
			return
		}
	}
}

// runStmt runs a statement, and leaves its result in sh.Status.
func runStmt(sh *shell.State, s *ast.Stmt) {
	sh.Meter.Step()
	switch {
	case sh.Options.Has(shell.NoExec) && !sh.Options.Has(shell.Interactive):
	case s.Background:
		startJob(sh, s)
	case s.Negated:
		runNegated(sh, s)
	default:
		trapped := sh.Traps.Has(shell.ErrTrap)
		if runCommand(sh, s) && sh.Status != 0 && sh.Depth.Tests == 0 && sh.Flow.Jump == shell.NoJump {
			failed(sh, s, trapped)
		}
	}
	if sh.Traps.Pending() != 0 {
		sh.Traps.RunPending()
	}
}

func runNegated(sh *shell.State, s *ast.Stmt) {
	// As in bash, a set -e inside the command takes effect if it was off before.
	tests := 1 - statusOf(sh.Options.Has(shell.ErrExit))
	sh.Depth.Tests += tests
	runCommand(sh, s)
	sh.Depth.Tests -= tests
	if sh.Flow.Jump != shell.Return {
		sh.Status = statusOf(sh.Status != 0)
	}
}

func statusOf(ok bool) int {
	if ok {
		return 0
	}
	return 1
}

// failed deals with a command that failed outside any condition. It runs the ERR trap, if
// that was set when the command began, and ends the shell under set -e.
func failed(sh *shell.State, s *ast.Stmt, trapped bool) {
	if trapped {
		sh.At.Line = s.Line
		sh.Traps.Run(shell.OnErr)
	}
	if sh.Options.Has(shell.ErrExit) && sh.Flow.Jump == shell.NoJump {
		sh.Unwind(shell.Exiting, sh.Status) // Unlike exit, this leaves the functions before the EXIT trap runs.
	}
}

// runCommand runs a statement's command with its redirections. It reports whether
// a failure is the command's own, and not one that was already seen inside it.
func runCommand(sh *shell.State, s *ast.Stmt) (own bool) {
	sh.At.Line = s.Line
	open, mark := len(sh.Files.ProcSubs), sh.Meter.Held()
	if c, ok := s.Cmd.(*ast.Simple); ok {
		own = true
		finish(sh, runSimple(sh, s, c))
	} else {
		sh.Nest()
		if s.Redirs == nil {
			own = runCompound(sh, s)
		} else {
			own = runRedirected(sh, s)
		}
		sh.Depth.Stack--
	}
	sh.Meter.FreeTo(mark)
	if len(sh.Files.ProcSubs) > open {
		closeProcSubs(sh, open)
	}
	return own
}

// finish records a command's status. Bash takes a lone command for a pipeline of one, so
// this sets PIPESTATUS too.
func finish(sh *shell.State, status int) {
	sh.Status, sh.PipeStatus = status, append(sh.PipeStatus[:0], status)
}

func runRedirected(sh *shell.State, s *ast.Stmt) (own bool) {
	r := redirector{sh: sh}
	defer func() { own = !r.undo() || own }()
	if !r.apply(s.Redirs) {
		finish(sh, 1)
		return true
	}
	return runCompound(sh, s)
}

// runCompound runs a command of any other kind than a simple one. Its result is as for runCommand.
func runCompound(sh *shell.State, s *ast.Stmt) (own bool) {
	switch c := s.Cmd.(type) {
	case *ast.ArithCmd:
		n, ok := runArith(sh, s, c.Expr)
		finish(sh, statusOf(ok && n != 0))
		return true
	case *ast.Cond:
		if announce(sh, s) {
			finish(sh, cond.Eval(sh, c))
		}
		return true
	case *ast.Pipeline:
		runPipeline(sh, c.Stages)
		return true
	case *ast.Subshell:
		if sh.Traps.Running == 0 {
			sh.At.Stmt = s
		}
		runSubshell(sh, c.Body)
		return true
	case *ast.AndOr:
		runAndOr(sh, c)
	case *ast.Block:
		runList(sh, c.Body)
	case *ast.If:
		runIf(sh, c)
	case *ast.While:
		runWhile(sh, c)
	case *ast.For:
		runFor(sh, s, c)
	case *ast.ArithFor:
		runArithFor(sh, s, c)
	case *ast.Case:
		runCase(sh, s, c)
	case *ast.Function:
		sh.Status = define(sh, s, c)
		return true
	case *ast.Time:
		runTimed(sh, c)
	case *ast.Coproc:
		startCoproc(sh, s, c)
	}
	return false
}

// announce makes s the current command and runs the DEBUG trap. It reports whether
// the command should run.
func announce(sh *shell.State, s *ast.Stmt) bool {
	if sh.Traps.Running == 0 {
		sh.At.Stmt = s
	}
	return !sh.Traps.Has(shell.DebugTrap) || runDebugTrap(sh, s)
}

func runDebugTrap(sh *shell.State, s *ast.Stmt) bool {
	sh.At.Line = s.Line
	skip := sh.Traps.Run(shell.OnDebug) != 0 && sh.Options.Has(shell.Extdebug)
	return !skip && sh.Flow.Jump == shell.NoJump
}

func runArith(sh *shell.State, s *ast.Stmt, expr *ast.Arith) (n int64, ok bool) {
	if !announce(sh, s) {
		return 1, true
	}
	return expand.Command(sh, expr)
}

func runAndOr(sh *shell.State, c *ast.AndOr) {
	last := len(c.Stmts) - 1
	for i, s := range c.Stmts {
		switch {
		case sh.Flow.Jump != shell.NoJump:
			return
		case i > 0 && c.Or[i-1] == (sh.Status == 0):
		case i == last:
			runStmt(sh, s)
		default:
			sh.Depth.Tests++
			runStmt(sh, s)
			sh.Depth.Tests--
		}
	}
}
