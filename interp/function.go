package interp

import (
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/builtins"
	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/ast"
)

// define runs the definition of a function, and returns its status.
func define(sh *shell.State, s *ast.Stmt, c *ast.Function) int {
	posix := sh.Options.Has(shell.Posix)
	if strings.ContainsAny(c.Name, "$`'\"\\") || posix && !ast.IsName(c.Name) {
		sh.Errorf("`%s': not a valid identifier", c.Name)
		if posix {
			sh.Exit(2)
		}
		return 1
	}
	if posix && builtins.IsSpecial(c.Name) {
		sh.Errorf("`%s': is a special builtin", c.Name)
		sh.Exit(2)
	}
	f := &shell.Function{Function: c, Source: "main", Line: s.Line, Exported: sh.Options.Has(shell.AllExport)}
	if sh.At.Frame != nil {
		f.Source = sh.At.Frame.Source
	} else if sh.Input == shell.FromString {
		f.Source = "environment"
	}
	if old := sh.Functions.Find(c.Name); old != nil && old.ReadOnly {
		sh.Errorf("%s: readonly function", c.Name)
		return 1
	} else if old != nil {
		f.Exported, f.Traced = f.Exported || old.Exported, old.Traced
	}
	sh.Functions.Set(c.Name, f)
	return 0
}

// Call runs a function for a builtin.
func (runner) Call(sh *shell.State, f *shell.Function, args []string) int { return call(sh, f, args) }

// call runs a function with its own parameters, scope and frame.
func call(sh *shell.State, f *shell.Function, args []string) int {
	if v := sh.Vars.Find("FUNCNEST"); v != nil {
		checkNesting(sh, f, v.Text())
	}
	sh.Descend()
	frame := &shell.Frame{Name: f.Name, Source: f.Source, CallLine: sh.At.Line, Args: args[1:], IsFunction: true, Caller: sh.At.Frame}
	scope, loops, builtin := sh.Vars.PushScope(true), sh.Flow.Loops, sh.At.Builtin
	outerArgs, cost := sh.Params.Push(frame.Args)
	sh.At.Frame, sh.Flow.Loops, sh.At.Builtin = frame, 0, ""
	defer func() {
		if options := sh.At.Frame.Options; options != nil {
			sh.RestoreOptions(options)
		}
		sh.Vars.PopScope(scope)
		sh.Params.Pop(outerArgs, cost)
		sh.At.Frame, sh.Flow.Loops, sh.At.Line, sh.At.Builtin = frame.Caller, loops, frame.CallLine, builtin
	}()
	if sh.Traps.Has(shell.DebugTrap | shell.ErrTrap | shell.ReturnTrap) {
		runWithTrapsHidden(sh, f)
	} else {
		runBody(sh, f)
	}
	sh.Depth.Reentries--
	return sh.Status
}

func checkNesting(sh *shell.State, f *shell.Function, limit string) {
	most, _ := strconv.Atoi(limit)
	depth := 0
	for frame := sh.At.Frame; frame != nil; frame = frame.Caller {
		if frame.IsFunction {
			depth++
		}
	}
	if most > 0 && depth >= most {
		sh.Failf("%s: maximum function nesting level exceeded (%d)", f.Name, most)
	}
}

func runBody(sh *shell.State, f *shell.Function) {
	runStmt(sh, f.Body)
	sh.Flow.Jump = shell.NoJump
	if sh.Traps.Has(shell.ReturnTrap) {
		sh.At.Line = f.Line
		sh.Traps.Run(shell.OnReturn)
		sh.Flow.Jump = shell.NoJump
	}
}

// runWithTrapsHidden runs a function without the traps that it does not inherit.
func runWithTrapsHidden(sh *shell.State, f *shell.Function) {
	traced := f.Traced || sh.Options.Has(shell.FuncTrace)
	if !traced {
		defer sh.Traps.Suspend(shell.OnDebug)()
	}
	if !traced || sh.Traps.Running&shell.DebugTrap != 0 {
		defer sh.Traps.Suspend(shell.OnReturn)()
	}
	if !sh.Options.Has(shell.ErrTrace) {
		defer sh.Traps.Suspend(shell.OnErr)()
	}
	if !sh.Traps.Has(shell.DebugTrap) || runDebugTrap(sh, f.Body) {
		runBody(sh, f)
	}
	sh.Flow.Jump = shell.NoJump
}
