package builtins

import (
	"errors"
	"strings"

	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/expand"
	"github.com/vbash-dev/vbash/vfs"
)

// countOf reads the one optional number that break, exit, return and shift take.
func countOf(sh *shell.State, args []string, fallback int) (n int64, ok bool) {
	args = afterDashes(args)
	if len(args) == 0 {
		return int64(fallback), true
	}
	n, ok = shell.ParseInteger(args[0])
	if !ok {
		sh.Complain("%s: numeric argument required", args[0])
		return 0, false
	}
	if len(args) > 1 {
		sh.Complain("too many arguments")
		if sh.Input == shell.FromString {
			sh.Exit(1)
		}
		sh.Unwind(shell.Discarding, 1)
	}
	return n, true
}

func leaveLoop(sh *shell.State, args []string) int {
	if sh.Flow.Loops == 0 {
		if !sh.Options.Has(shell.Posix) {
			sh.Complain("only meaningful in a `for', `while', or `until' loop")
		}
		return 0
	}
	n, ok := countOf(sh, args, 1)
	if !ok {
		sh.Exit(128)
	}
	if n <= 0 {
		sh.Flow.Jump, sh.Flow.Levels = shell.Break, sh.Flow.Loops
		return sh.Complain("%d: loop count out of range", n)
	}
	sh.Flow.Jump, sh.Flow.Levels = shell.Break, int(min(n, int64(sh.Flow.Loops)))
	if args[0] == "continue" {
		sh.Flow.Jump = shell.Continue
	}
	return 0
}

func returnBuiltin(sh *shell.State, args []string) int {
	status := sh.Status
	if sh.Traps.Running&^shell.DebugTrap != 0 && sh.At.Frame == sh.Traps.Frame {
		status = sh.Traps.StatusBefore
	}
	n, ok := countOf(sh, args, status)
	if !ok {
		n = statusUsage
	}
	if f := sh.At.Frame; f == nil || !f.IsFunction && f.Name != "source" {
		sh.Complain("can only `return' from a function or sourced script")
		return special(sh, statusUsage)
	}
	sh.Flow.Jump = shell.Return
	return int(n & 0xff)
}

func exit(sh *shell.State, args []string) int {
	if args[0] == "logout" && !sh.Options.Has(shell.LoginShell) {
		return sh.Complain("not login shell: use `exit'")
	}
	status := sh.Status
	if sh.Traps.Running&shell.ExitTrap != 0 {
		status = sh.Traps.StatusBefore
	}
	n, ok := countOf(sh, args, status)
	if !ok {
		n = statusUsage
	}
	sh.At.Builtin = ""
	sh.Exit(int(n & 0xff))
	return 0
}

func shift(sh *shell.State, args []string) int {
	n, ok := countOf(sh, args, 1)
	switch {
	case !ok:
		return 1
	case n < 0 || n > int64(len(sh.Params.List)) && (sh.Options.Has(shell.ShiftVerbose) || sh.Options.Has(shell.Posix)):
		return sh.Complain("%d: shift count out of range", n)
	case n > int64(len(sh.Params.List)):
		return 1
	}
	sh.Params.List = sh.Params.List[n:]
	return 0
}

func eval(sh *shell.State, args []string) int {
	args, ok := operandsOf(sh, args)
	if !ok {
		return statusUsage
	}
	return sh.Runner.Eval(sh, shell.Script{Text: expand.Join(sh, args, " "), Line: sh.At.Line, Origin: "eval"})
}

func source(sh *shell.State, args []string) int {
	name := args[0]
	args, ok := operandsOf(sh, args)
	if !ok {
		return statusUsage
	} else if len(args) == 0 {
		return badUsage(sh, name, "filename argument required")
	}
	file := findSource(sh, args[0])
	text, err := sh.Files.ReadScript(file)
	if errors.Is(err, vfs.ErrIsDir) {
		return sh.Complain("%s: is a directory", file)
	} else if err != nil {
		sh.Errorf("%s: %s", file, vfs.Reason(err))
		return special(sh, 1)
	}
	return runSourced(sh, file, text, args[1:])
}

func findSource(sh *shell.State, name string) string {
	found := name
	if !strings.Contains(name, "/") && sh.Options.Has(shell.SourcePath) {
		sh.Paths.Candidates(name, sh.Vars.Get("PATH"), func(file string, info vfs.Info) bool {
			if shell.Allowed(info, 0o400) {
				found = file
			}
			return found == name
		})
	}
	return found
}

func runSourced(sh *shell.State, file, text string, args []string) int {
	sh.Params.Keep(sh.Meter.Held(), args)
	frame := &shell.Frame{Name: "source", Source: file, CallLine: sh.At.Line, Args: args, Caller: sh.At.Frame}
	sh.At.Frame = frame
	defer func() { sh.At.Frame = frame.Caller }()
	if len(args) > 0 {
		outer, cost := sh.Params.Push(args)
		defer func() {
			// Parameters that a file sets stay, unless a function sourced it.
			own, changed := sh.Params.List, sh.Params.WereSet()
			sh.Params.Pop(outer, cost)
			if changed && !sh.Vars.InFunction() && sh.Ctx.Err() == nil {
				sh.Params.Set(own)
			}
		}()
	}
	if !sh.Options.Has(shell.FuncTrace) {
		defer sh.Traps.Suspend(shell.OnDebug)()
	}
	status := sh.Runner.Eval(sh, shell.Script{Text: text, Line: 1})
	if sh.Flow.Jump == shell.Return {
		sh.Flow.Jump = shell.NoJump
	}
	sh.At.Frame, sh.Status = frame.Caller, status
	if sh.Traps.Has(shell.ReturnTrap) {
		sh.Traps.Run(shell.OnReturn)
	}
	return status
}

func exec(sh *shell.State, args []string) int {
	opts, args, ok := parseFlags(sh, args, "cla:")
	if !ok {
		return statusUsage
	}
	if len(args) == 0 {
		sh.Next.KeepsRedirects = true
		return 0
	}
	file, status := sh.Paths.Find(args[0]), 127
	if file == "" {
		sh.Complain("%s: not found", args[0])
	} else if info, err := sh.Files.Stat(file); err != nil || !shell.Executable(info) {
		status = sh.Runner.Program(sh, sh.Dirs.Absolute(file), args)
	} else {
		replaceShell(sh, opts, file, args)
	}
	if !sh.Options.Has(shell.ExecFail) && !sh.Options.Has(shell.Interactive) || sh.Depth.Subshells > 0 {
		sh.Exit(status)
	}
	return status
}

// replaceShell runs a program as the shell's last act.
func replaceShell(sh *shell.State, opts flags, file string, args []string) {
	if name, ok := opts.lookup('a'); ok {
		args[0] = name
	}
	if opts.has('l') {
		args[0] = "-" + args[0]
	}
	if opts.has('c') {
		sh.Vars.GivenEnv = []string{}
		defer func() { sh.Vars.GivenEnv = nil }()
	}
	sh.Traps.Forget()
	sh.Next.EndsProcess, sh.Next.ExecStmt = true, sh.At.Stmt
	sh.Unwind(shell.Exiting, sh.Runner.Program(sh, file, args))
}

func command(sh *shell.State, args []string) int {
	opts, args, ok := parseFlags(sh, args, "pvV")
	if !ok {
		return statusUsage
	}
	search := sh.Vars.Get("PATH")
	if opts.has('p') {
		search = "/bin:/usr/bin"
	}
	switch {
	case len(args) == 0:
		return 0
	case opts.last("vV") != 0:
		return describeCommands(sh, args, search, opts.last("vV") == 'V')
	case opts.has('p') && Lookup(sh, args[0]) == nil && !strings.Contains(args[0], "/"):
		if file := sh.Paths.Search(args[0], search); file != "" {
			return sh.Runner.Program(sh, file, args)
		}
		sh.Errorf("%s: command not found", args[0])
		return 127
	}
	defer func(under bool) { sh.At.UnderCommand = under }(sh.At.UnderCommand)
	sh.At.UnderCommand = true
	return nested(sh, args)
}

func builtin(sh *shell.State, args []string) int {
	args, ok := operandsOf(sh, args)
	switch {
	case !ok:
		return statusUsage
	case len(args) == 0:
		return 0
	case Lookup(sh, args[0]) == nil:
		return sh.Complain("%s: not a shell builtin", args[0])
	}
	return nested(sh, args)
}

// nested runs the operands of command or builtin. They may name one of the two again, without
// end, so each counts as a level of nesting.
func nested(sh *shell.State, args []string) int {
	mark := sh.Nest()
	status := sh.Runner.Command(sh, args)
	sh.Unnest(mark)
	return status
}
