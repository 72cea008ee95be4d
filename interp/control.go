package interp

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/builtins"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/ast"
	"github.com/vbash-dev/vbash/internal/shell/expand"
)

// holds runs a condition, whose failure is no error.
func holds(sh *shell.State, list ast.List) bool {
	sh.Depth.Tests++
	runList(sh, list)
	sh.Depth.Tests--
	return sh.Status == 0
}

func runIf(sh *shell.State, c *ast.If) {
	for _, b := range c.Branches {
		ok := holds(sh, b.Cond)
		if sh.Flow.Jump != shell.NoJump {
			return
		}
		if ok {
			runList(sh, b.Body)
			return
		}
	}
	runList(sh, c.Else)
	if c.Else == nil {
		sh.Status = 0
	}
}

// leaves is called after each turn of a loop, and reports whether the loop ends. A break
// or continue uses up one of its levels here, and is over when none is left.
func leaves(sh *shell.State) bool {
	flow := sh.Flow.Jump
	if flow == shell.NoJump || flow == shell.Return {
		return flow == shell.Return
	}
	sh.Flow.Levels--
	if sh.Flow.Levels > 0 {
		return true
	}
	sh.Flow.Jump = shell.NoJump
	return flow == shell.Break
}

// runTurn runs a loop's body once more. turns counts how often this loop has done so.
func runTurn(sh *shell.State, body []*ast.Stmt, turns *int64) {
	*turns++
	if most := sh.Meter.Budget().Limits.LoopTurns; *turns > most {
		sh.Meter.Exceed(budget.LoopTurns, most)
	}
	runList(sh, body)
}

func endLoop(sh *shell.State, status int) {
	sh.Flow.Loops--
	if sh.Flow.Jump != shell.Return {
		sh.Status = status
	}
}

func runWhile(sh *shell.State, c *ast.While) {
	status, turns := 0, int64(0)
	for sh.Flow.Loops++; !sh.Options.Has(shell.NoExec); {
		ok := holds(sh, c.Cond)
		if sh.Flow.Jump == shell.NoJump {
			if ok == c.Until {
				break
			}
			runTurn(sh, c.Body, &turns)
			status = sh.Status
		}
		if leaves(sh) {
			break
		}
	}
	endLoop(sh, status)
}

func runFor(sh *shell.State, s *ast.Stmt, c *ast.For) {
	if !ast.IsName(c.Name) {
		sh.Errorf("`%s': not a valid identifier", c.Name)
		sh.Status = 1
		return
	}
	mark := sh.Meter.Held()
	words := expand.Fields(sh, c.Words)
	sh.KeepWords(mark, words...)
	if c.Select {
		runSelect(sh, s, c, words)
		return
	}
	status, turns := 0, int64(0)
	sh.Flow.Loops++
	for _, word := range words {
		sh.At.Line = s.Line
		if sh.Options.Has(shell.XTrace) {
			expand.Trace(sh, c.Header())
		}
		if announce(sh, s) {
			if !setLoopVariable(sh, c.Name, word) {
				status = 1
				break
			}
			runTurn(sh, c.Body, &turns)
		}
		status = sh.Status
		if leaves(sh) {
			break
		}
	}
	endLoop(sh, status)
}

// setLoopVariable assigns to a loop's variable. A nameref is pointed at each word in turn.
func setLoopVariable(sh *shell.State, name, word string) bool {
	if v := sh.Vars.Find(name); v.Is(shell.Nameref) && !v.Is(shell.ReadOnly) {
		sh.Vars.Set(name, word)
		return true
	}
	mark := sh.Meter.Held()
	ok := expand.Set(sh, name, word)
	sh.Meter.FreeTo(mark)
	return ok
}

func runArithFor(sh *shell.State, s *ast.Stmt, c *ast.ArithFor) {
	step := func(expr *ast.Arith) (int64, bool) {
		sh.At.Line = s.Line
		return runArith(sh, s, expr)
	}
	status, turns := 0, int64(0)
	_, ok := step(c.Init)
	for sh.Flow.Loops++; ok; _, ok = step(c.Post) {
		var n int64
		n, ok = step(c.Cond)
		if n == 0 || !ok {
			break
		}
		runTurn(sh, c.Body, &turns)
		status = sh.Status
		if leaves(sh) {
			break
		}
	}
	if !ok {
		status = 1
	}
	endLoop(sh, status)
}

func runSelect(sh *shell.State, s *ast.Stmt, c *ast.For, words []string) {
	if sh.Options.Has(shell.XTrace) {
		expand.Trace(sh, c.Header())
	}
	status, show := 0, true
	for sh.Flow.Loops++; len(words) > 0 && announce(sh, s); {
		sh.Meter.Step()
		choice, ok := askChoice(sh, words, show)
		show = sh.Vars.Get("REPLY") == ""
		if ok && show {
			continue
		}
		if !ok || !setLoopVariable(sh, c.Name, choice) {
			status = 1
			break
		}
		runList(sh, c.Body)
		status, show = sh.Status, sh.Vars.Get("REPLY") == ""
		if leaves(sh) {
			break
		}
	}
	endLoop(sh, status)
}

// askChoice prompts for one of words. It reports false at the end of the input.
func askChoice(sh *shell.State, words []string, show bool) (string, bool) {
	defer sh.Meter.FreeTo(sh.Meter.Held())
	if show {
		sh.Eprint(menu(sh, words))
	}
	prompt, ok := sh.Vars.Lookup("PS3")
	if !ok {
		prompt = "#? "
	}
	sh.Eprint(prompt)
	if builtins.Lookup(nil, "read")(sh, []string{"read"}) != 0 {
		sh.Print("\n")
		return "", false
	}
	if n, err := strconv.Atoi(strings.TrimSpace(sh.Vars.Get("REPLY"))); err == nil && n >= 1 && n <= len(words) {
		return words[n-1], true
	}
	return "", true
}

// menu numbers words down columns; what would fit on one line gets a line each.
func menu(sh *shell.State, words []string) string {
	digits, width := len(strconv.Itoa(len(words))), 0
	for _, word := range words {
		width = max(width, sh.Chars.Length(word)+digits+4)
		sh.Meter.Alloc(2 * (len(word) + 32))
	}
	screen, err := strconv.Atoi(sh.Vars.Get("COLUMNS"))
	if err != nil || screen <= 0 {
		screen = 80
	}
	columns := max(min(screen, 4096)/width, 1)
	rows := (len(words) + columns - 1) / columns
	if rows == 1 {
		rows = len(words)
	}
	var b strings.Builder
	for row := range rows {
		at, size := 0, len(strconv.Itoa(rows))
		for i := row; i < len(words); i, size = i+rows, digits {
			for start := i / rows * width; at < start; {
				if start/8 > at/8 {
					b.WriteByte('\t')
					at += 8 - at%8
				} else {
					b.WriteByte(' ')
					at++
				}
			}
			fmt.Fprintf(&b, "%*d) %s", size, i+1, words[i])
			at += size + 2 + sh.Chars.Length(words[i])
		}
		b.WriteByte('\n')
	}
	return b.String()
}

func runCase(sh *shell.State, s *ast.Stmt, c *ast.Case) {
	if sh.Options.Has(shell.XTrace) {
		expand.Trace(sh, "case "+c.Subject.Raw+" in")
	}
	if !announce(sh, s) {
		return
	}
	mark := sh.Meter.Held()
	subject, status, falling := expand.String(sh, c.Subject), 0, false
	sh.KeepWords(mark, subject)
	for i := range c.Items {
		item := &c.Items[i]
		if !falling && !matchesAny(sh, item.Patterns, subject) {
			continue
		}
		runList(sh, item.Body)
		if len(item.Body) == 0 {
			sh.Status = 0
		}
		status, falling = sh.Status, item.End == ";&"
		if item.End == ";;" || sh.Flow.Jump != shell.NoJump {
			break
		}
	}
	sh.Status = status
}

func matchesAny(sh *shell.State, patterns []*ast.Word, subject string) bool {
	for _, w := range patterns {
		if expand.Match(sh, w, subject, sh.GlobFlags(shell.NocaseMatch)) {
			return true
		}
	}
	return false
}
