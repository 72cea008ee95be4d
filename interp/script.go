package interp

import (
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/ast"
	"github.com/vbash-dev/vbash/internal/shell/expand"
	"github.com/vbash-dev/vbash/internal/shell/parse"
)

// Eval runs text in the shell itself, for eval, source and traps.
func (runner) Eval(sh *shell.State, script shell.Script) int {
	sh.Descend()
	mark, builtin, line := sh.Nest(), sh.At.Builtin, sh.At.Line
	sh.At.Builtin = ""
	sh.Depth.Traces++
	status := runScript(sh, script, nil)
	sh.Depth.Traces--
	sh.At.Builtin, sh.At.Line = builtin, line
	sh.Unnest(mark)
	sh.Depth.Reentries--
	return status
}

// sharedScript is the size up to which a shell's own script is not worth copying from.
// Unlike the text of eval, there is only one for each call of the host.
const sharedScript = 16 << 10

// runScript parses and runs text a line at a time, so that each line can change how
// the next is read. If the text is standard input, input is kept at what is left of it.
func runScript(sh *shell.State, script shell.Script, input *shell.Text) (status int) {
	if limit := sh.Meter.Budget().Limits.Script; int64(len(script.Text)) > limit {
		sh.Meter.Exceed(budget.Script, limit)
	}
	prompting := input != nil && sh.Options.Has(shell.Interactive)
	p := parse.New(&sh.Meter, strings.ReplaceAll(script.Text, "\x00", ""), script.Line)
	if script.Main && len(script.Text) <= sharedScript {
		p.ShareSource()
	}
	for !p.Done() && sh.Flow.Jump == shell.NoJump {
		mark := sh.Meter.Held()
		if prompting {
			prompt(sh)
		}
		list, err := readLine(sh, p, script)
		switch {
		case err != nil && err.OnlyEndsLine() && !sh.Options.Has(shell.Posix):
			p.SkipLine()
			sh.Status, status = 1, 1
		case err != nil && !prompting:
			return syntaxStatus(sh, script, err)
		case err != nil:
			p.SkipLine()
			sh.Status, status = 2, 2
		case input != nil:
			rest := p.Rest()
			input.Swap(rest)
			status = runLine(sh, list, status)
			p.Skip(len(rest) - len(input.Swap("")))
		default:
			if script.Final && strings.TrimSpace(p.Rest()) == "" {
				markFinal(sh, list, false)
			}
			status = runLine(sh, list, status)
		}
		sh.Meter.FreeTo(mark)
		if script.Main && sh.Options.Has(shell.OneCmd) {
			break
		}
	}
	if prompting {
		prompt(sh)
		sh.Eprint("exit\n")
	}
	return status
}

// syntaxStatus is the status of a syntax error. It is 2, but for bash 5.2's exceptions.
func syntaxStatus(sh *shell.State, script shell.Script, err *parse.Error) int {
	switch {
	case err.Inside == parse.InSubstitution && script.Origin == "-c":
		return 127
	case err.Inside == parse.InCondition && script.Main:
		return sh.Status
	case err.Inside == parse.InArray:
		return 1
	}
	return 2
}

// readLine parses the next line, and prints what set -v and its faults call for.
func readLine(sh *shell.State, p *parse.Parser, script shell.Script) (ast.List, *parse.Error) {
	p.Options = sh.ParseOptions()
	before := p.Rest()
	list, err := p.Next()
	text := strings.TrimSuffix(before[:max(len(before)-len(p.Rest()), 0)], "\n")
	if sh.Options.Has(shell.Verbose) || script.Main && sh.Input == shell.FromStdin && sh.Options.Has(shell.Interactive) {
		sh.Eprint(text + "\n")
	}
	if script.Main && sh.Options.Has(shell.History) && script.Origin == "" && strings.TrimSpace(text) != "" {
		sh.History.Add(text)
	}
	for _, w := range p.Warnings {
		sh.At.Line = w.Line
		sh.Errorf("%s", w.Message)
	}
	p.Warnings = nil
	if err != nil {
		reportSyntax(sh, script.Origin, err)
	}
	return list, err
}

func reportSyntax(sh *shell.State, origin string, err *parse.Error) {
	prefix := sh.SourceName() + ": "
	if origin != "" {
		prefix += origin + ": "
	}
	if sh.Options.Has(shell.Interactive) && sh.At.Frame == nil {
		prefix = sh.Params.Name + ": "
		sh.Eprint(prefix + err.Message + "\n")
		return
	}
	prefix += "line " + strconv.Itoa(err.Line) + ": "
	sh.Eprint(prefix + err.Message + "\n")
	if sh.Options.Has(shell.ErrExit) && sh.Depth.Tests == 0 {
		sh.Exit(2)
	} else if err.Detail != "" {
		sh.Eprint(prefix + err.Detail + "\n")
	}
}

// runLine runs one line's statements, and returns the new status. An error that
// abandons the line ends here, unless this is a subshell, which it ends.
func runLine(sh *shell.State, list ast.List, before int) (status int) {
	if len(list) == 0 {
		return before
	}
	place, open := sh.Snapshot(), len(sh.Files.ProcSubs)
	defer func() {
		if sh.Flow.Unwinding > shell.Exiting && sh.Depth.Subshells == 0 {
			why := sh.Flow.Unwinding
			sh.Caught(recover())
			sh.RollBack(place)
			closeProcSubs(sh, open)
			status = sh.Status
			if why == shell.ArithFailed && sh.Options.Has(shell.Posix) {
				sh.Exit(status)
			}
		}
	}()
	runList(sh, list)
	return sh.Status
}

// prompt does what an interactive shell does before it reads a command.
func prompt(sh *shell.State) {
	status := sh.Status
	for _, command := range sh.Vars.Find("PROMPT_COMMAND").Values(&sh.Meter) {
		last := sh.Params.LastArg
		runner{}.Eval(sh, shell.Script{Text: command, Line: 1, Origin: "PROMPT_COMMAND"})
		sh.Status, sh.Params.LastArg = status, last
	}
	sh.Eprint(expand.Prompt(sh, sh.Vars.Get("PS1")))
	sh.Status = status
}
