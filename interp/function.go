package interp

import (
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/builtins"
	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/ast"
)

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
	if sh.Frame != nil {
		f.Source = sh.Frame.Source
	} else if sh.Flags == "c" {
		f.Source = "environment"
	}
	if old := sh.Function(c.Name); old != nil && old.ReadOnly {
		sh.Errorf("%s: readonly function", c.Name)
		return 1
	} else if old != nil {
		f.Exported, f.Traced = f.Exported || old.Exported, old.Traced
	}
	sh.SetFunction(c.Name, f)
	return 0
}

// Call implements shell.Runner.
func (runner) Call(sh *shell.State, f *shell.Function, args []string) int { return call(sh, f, args) }

func call(sh *shell.State, f *shell.Function, args []string) int {
	if v := sh.Var("FUNCNEST"); v != nil {
		checkNesting(sh, f, v.Text())
	}
	sh.Descend()
	frame := &shell.Frame{Name: f.Name, Source: f.Source, CallLine: sh.Line, Args: args[1:], IsFunction: true, Caller: sh.Frame}
	scope, loops, builtin := sh.PushScope(true), sh.Loops, sh.Builtin
	outerArgs, cost := sh.PushArgs(frame.Args)
	sh.Frame, sh.Loops, sh.Builtin = frame, 0, ""
	defer func() {
		if options := sh.Frame.Options; options != nil {
			sh.RestoreOptions(options)
		}
		sh.PopScope(scope)
		sh.PopArgs(outerArgs, cost)
		sh.Frame, sh.Loops, sh.Line, sh.Builtin = frame.Caller, loops, frame.CallLine, builtin
	}()
	if sh.Trapping(shell.DebugTrap | shell.ErrTrap | shell.ReturnTrap) {
		runWithTrapsHidden(sh, f)
	} else {
		runBody(sh, f)
	}
	sh.Depth--
	return sh.Status
}

func checkNesting(sh *shell.State, f *shell.Function, limit string) {
	most, _ := strconv.Atoi(limit)
	depth := 0
	for frame := sh.Frame; frame != nil; frame = frame.Caller {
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
	sh.Flow = shell.Next
	if sh.Trapping(shell.ReturnTrap) {
		sh.Line = f.Line
		sh.RunTrap(shell.OnReturn)
		sh.Flow = shell.Next
	}
}

// runWithTrapsHidden runs a function without the traps that it does not inherit.
func runWithTrapsHidden(sh *shell.State, f *shell.Function) {
	traced := f.Traced || sh.Options.Has(shell.FuncTrace)
	if !traced {
		defer sh.SuspendTrap(shell.OnDebug)()
	}
	if !traced || sh.InTrap&shell.DebugTrap != 0 {
		defer sh.SuspendTrap(shell.OnReturn)()
	}
	if !sh.Options.Has(shell.ErrTrace) {
		defer sh.SuspendTrap(shell.OnErr)()
	}
	if !sh.Trapping(shell.DebugTrap) || runDebugTrap(sh, f.Body) {
		runBody(sh, f)
	}
	sh.Flow = shell.Next
}
