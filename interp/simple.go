package interp

import (
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/builtins"
	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/ast"
	"github.com/vbash-dev/vbash/internal/shell/expand"
)

// runSimple expands and runs a command that is only assignments, words and redirections.
func runSimple(sh *shell.State, s *ast.Stmt, c *ast.Simple) int {
	last := sh.Next.EndsProcess || s == sh.Next.ExecStmt && !sh.Traps.Has(^shell.TrapKinds(0))
	sh.Next.EndsProcess, sh.SubstitutionStatus = false, 0
	if !announce(sh, s) {
		return sh.Status
	}
	if sh.Options.Has(shell.Keyword) {
		c = withKeywordAssigns(c)
	}
	mark := sh.Meter.Held()
	var args []string
	var compounds map[int]*ast.Assign
	if len(c.Words) > 0 {
		args, compounds = expandArgs(sh, c.Words)
	}
	if len(args) == 0 {
		return runAssignments(sh, s, c)
	}
	inv := invocation{args: args, compounds: compounds, words: c.Words, last: last, mark: mark}
	var status int
	if c.Assigns == nil && s.Redirs == nil {
		inv.trace(sh)
		status = inv.run(sh)
	} else {
		status = inv.runWith(sh, c.Assigns, s.Redirs)
	}
	sh.Params.LastArg = args[len(args)-1]
	return status
}

// withKeywordAssigns moves the arguments that look like assignments to the front, as set -k does.
func withKeywordAssigns(c *ast.Simple) *ast.Simple {
	moved := &ast.Simple{Assigns: slices.Clip(c.Assigns)}
	for _, w := range c.Words {
		if w.Assign != nil && w.Assign.Value != nil {
			moved.Assigns = append(moved.Assigns, w.Assign)
		} else {
			moved.Words = append(moved.Words, w)
		}
	}
	return moved
}

// expandArgs expands a command's words. The arguments of declare and its kin that
// look like assignments are not split, and those with an array's value are left to
// the builtin, which knows the array's kind.
func expandArgs(sh *shell.State, words []*ast.Word) (args []string, compounds map[int]*ast.Assign) {
	switch words[0].Raw {
	case "local", "declare", "export", "readonly", "typeset", "alias":
	default:
		return expand.Fields(sh, words), nil
	}
	args = make([]string, 0, len(words))
	for _, w := range words {
		switch a := w.Assign; {
		case a != nil && a.Value == nil && words[0].Raw != "alias":
			if compounds == nil {
				compounds = map[int]*ast.Assign{}
			}
			compounds[len(args)] = a
			args = append(args, a.Name)
		case a != nil && !w.Brace:
			args = append(args, expand.String(sh, w))
		default:
			args = expand.AppendFields(sh, args, w)
		}
	}
	return args, compounds
}

// runAssignments runs a command that has no name.
func runAssignments(sh *shell.State, s *ast.Stmt, c *ast.Simple) int {
	for _, a := range c.Assigns {
		if !expand.Assign(sh, a) {
			sh.Discard()
		}
	}
	sh.Params.LastArg = ""
	if s.Redirs != nil && !tryRedirects(sh, s.Redirs) {
		return 1
	}
	return sh.SubstitutionStatus
}

func tryRedirects(sh *shell.State, redirs []*ast.Redirect) bool {
	if slices.ContainsFunc(redirs, func(r *ast.Redirect) bool { return r.Var != "" }) {
		// bash forks for these, so neither the variable nor the descriptor lasts.
		child := sh.Fork(sh.Ctx)
		return waitFor(sh, child, func() { child.Status = statusOf((&redirector{sh: child}).applyAndUndo(redirs)) }) == 0
	}
	return (&redirector{sh: sh}).applyAndUndo(redirs)
}

func (r *redirector) applyAndUndo(redirs []*ast.Redirect) (ok bool) {
	defer func() { ok = r.undo() && ok }()
	return r.apply(redirs)
}

// invocation is an expanded command.
type invocation struct {
	args      []string
	words     []*ast.Word // that args came from
	compounds map[int]*ast.Assign
	last      bool  // the process ends with this command
	mark      int64 // what was charged before args
}

func (inv *invocation) trace(sh *shell.State) {
	if !sh.Options.Has(shell.XTrace) {
		return
	}
	quoted := make([]string, len(inv.args))
	for i, arg := range inv.args {
		quoted[i] = sh.Quote.IfNeeded(arg)
	}
	if line := expand.Join(sh, quoted, " "); inv.compounds != nil {
		sh.Next.Trace = line // The builtin prints it, after the traces of its arrays.
	} else {
		expand.Trace(sh, line)
	}
}

// runWith runs the command with its own variables and redirections.
func (inv *invocation) runWith(sh *shell.State, assigns []*ast.Assign, redirs []*ast.Redirect) (status int) {
	special := sh.Options.Has(shell.Posix) && builtins.IsSpecial(inv.args[0])
	if assigns != nil {
		defer sh.Vars.PopScope(sh.Vars.PushScope(false))
		for _, a := range assigns {
			expand.Bind(sh, a)
			if special {
				for sh.Vars.Persist(a.Name) { // It also outlasts the assignments before the functions that it is in.
				}
			}
		}
	}
	inv.trace(sh)
	r := redirector{sh: sh}
	defer func() {
		if !r.undo() {
			status = max(status, 1)
		}
	}()
	if !r.applyOutside(redirs, assigns) {
		if special {
			sh.Exit(1)
		}
		return 1
	}
	if inv.last {
		r.closeSaved() // Nothing will need them, and a reader may be waiting for their end.
	}
	status = inv.run(sh)
	if sh.Next.KeepsRedirects && (inv.args[0] == "exec" || inv.args[0] == "command") && !r.closeSaved() {
		status = 1
	}
	sh.Next.KeepsRedirects = false
	return status
}

func (inv *invocation) run(sh *shell.State) int {
	name := inv.args[0]
	if f := sh.Functions.Find(name); f != nil && !sh.Restoring && (!sh.Options.Has(shell.Posix) || !builtins.IsSpecial(name)) {
		sh.Params.Keep(inv.mark, inv.args)
		if sh.Intercept != nil {
			args := inv.args
			return intercept(sh, "function", args, func() int { return call(sh, f, args) })
		}
		return call(sh, f, inv.args)
	}
	sh.Next.Arrays, sh.Next.EndsProcess = inv.compounds, inv.last
	if name == "unset" || sh.Options.Has(shell.AssocExpandOnce) {
		return runner{}.Command(sh, inv.withKeysProtected(sh))
	}
	return runner{}.Command(sh, inv.args)
}

// Command runs the builtin or the program that args name, passing over functions.
func (r runner) Command(sh *shell.State, args []string) int {
	if builtin := builtins.Lookup(sh, args[0]); builtin != nil {
		sh.Next.EndsProcess = false
		if sh.Intercept != nil {
			return intercept(sh, "builtin", args, func() int { return runBuiltin(sh, builtin, args) })
		}
		return runBuiltin(sh, builtin, args)
	}
	path := sh.Paths.Find(args[0])
	if path == "" {
		sh.Next.EndsProcess = false
		if sh.Intercept != nil {
			return intercept(sh, "program", args, func() int { return notFound(sh, args) })
		}
		return notFound(sh, args)
	}
	if sh.Options.Has(shell.HashAll) && path != args[0] && !sh.Next.EndsProcess {
		sh.Paths.Remember(args[0], shell.Hashed{Path: path, Hits: sh.Paths.Remembered()[args[0]].Hits + 1})
	}
	return r.Program(sh, path, args)
}

func runBuiltin(sh *shell.State, builtin shell.Builtin, args []string) int {
	outer := sh.At.Builtin
	sh.At.Builtin = args[0]
	status := builtin(sh, args)
	sh.At.Builtin = outer
	return status
}

func notFound(sh *shell.State, args []string) int {
	if f := sh.Functions.Find("command_not_found_handle"); f != nil {
		child := sh.Fork(sh.Ctx)
		return waitFor(sh, child, func() { child.Status = call(child, f, append([]string{f.Name}, args...)) })
	}
	switch name := args[0]; {
	case sh.Options.Has(shell.Dash):
		sh.Errorf("%s: not found", name)
	case name == "python" || strings.HasPrefix(name, "python3"):
		instead := "awk or jq"
		if _, ok := sh.Host["js-exec"]; ok {
			instead = "awk, jq or js-exec"
		}
		sh.Errorf("%s: command not found (Python is off here, and --python turns it on; use %s)", name, instead)
	case name == "node":
		sh.Errorf("node: command not found (JavaScript is off here, and --js turns it on)")
	default:
		sh.Errorf("%s: command not found", sh.Quote.IfUnprintable(name))
	}
	return 127
}
