// Package cond evaluates conditions: those of [[ ]], and the arguments of test.
package cond

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/ast"
	"github.com/vbash-dev/vbash/internal/shell/expand"
	"github.com/vbash-dev/vbash/internal/text/glob"
	"github.com/vbash-dev/vbash/internal/text/regex"
	"github.com/vbash-dev/vbash/vfs"
)

func statusOf(ok bool) int {
	if ok {
		return 0
	}
	return 1
}

// Eval returns the status of [[ ]]: 0, 1, or 2 for a bad regular expression.
func Eval(sh *shell.State, c *ast.Cond) int { return eval(sh, c, "") }

// eval is Eval with the "! " that a trace shows before the test.
func eval(sh *shell.State, c *ast.Cond, bang string) (status int) {
	switch c.Op {
	case "&&", "||":
		for _, term := range c.Terms {
			status = eval(sh, term, "")
			if (status == 0) == (c.Op == "||") {
				break
			}
		}
		return status
	case "(":
		return eval(sh, c.Terms[0], "")
	case "!":
		return statusOf(eval(sh, c.Terms[0], "! ") != 0)
	}
	operand := expand.String
	if c.Op == "-v" || c.Right != nil && isNumeric(c.Op) {
		operand = expand.Protected
	}
	left := operand(sh, c.Left)
	if c.Right == nil {
		trace(sh, bang, c.Op, left)
		return statusOf(unary(sh, c.Op, left))
	}
	switch c.Op {
	case "==", "=", "!=":
		return statusOf(matches(sh, c, bang, left) == (c.Op != "!="))
	case "=~":
		pattern := expand.Regex(sh, c.Right)
		trace(sh, bang, left, c.Op, pattern)
		return matchRegex(sh, left, pattern)
	}
	right := operand(sh, c.Right)
	trace(sh, bang, left, c.Op, right)
	if !isNumeric(c.Op) {
		return statusOf(compare(sh, left, c.Op, right))
	}
	var x, y int64
	ok := expand.Try(sh, "[[", func() { x, y = expand.Evaluate(sh, left), expand.Evaluate(sh, right) })
	return statusOf(ok && compareNumbers(x, c.Op, y))
}

func trace(sh *shell.State, bang string, words ...string) {
	if !sh.Options.Has(shell.XTrace) {
		return
	}
	words = slices.Clone(words)
	for i, word := range words {
		if word == "" {
			words[i] = "''"
		}
	}
	expand.Trace(sh, "[[ "+bang+expand.Join(sh, words, " ")+" ]]")
}

func matches(sh *shell.State, c *ast.Cond, bang, text string) bool {
	flags := sh.GlobFlags(shell.NocaseMatch) | glob.Ext
	if !sh.Options.Has(shell.XTrace) {
		return expand.Match(sh, c.Right, text, flags)
	}
	pattern := expand.TracedPattern(sh, c.Right)
	trace(sh, bang, text, c.Op, pattern)
	return expand.Compile(sh, pattern, flags).Match(&sh.Meter, text)
}

func matchRegex(sh *shell.State, text, pattern string) int {
	var flags regex.Flags
	if sh.Options.Has(shell.NocaseMatch) {
		flags |= regex.IgnoreCase
	}
	if !sh.UTF8 {
		flags |= regex.Bytes
	}
	re, err := regex.Compile(pattern, regex.Extended, flags)
	if err != nil {
		return 2
	}
	spans := re.FindStringSubmatch(&sh.Meter, text, 0, make([]int, 0, 16))
	groups := make([]string, len(spans)/2)
	for i := range groups {
		if start := spans[2*i]; start >= 0 {
			sh.Meter.Alloc(spans[2*i+1] - start)
			groups[i] = shell.Detach(text[start:spans[2*i+1]], text)
		}
	}
	if name := sh.Vars.GlobalName("BASH_REMATCH"); sh.Vars.Target(name).Assoc() == nil {
		sh.Vars.SetList("BASH_REMATCH", sh.Vars.Own(name), groups)
	}
	return statusOf(spans != nil)
}

func unary(sh *shell.State, op, operand string) bool {
	switch op[1] {
	case 'n':
		return operand != ""
	case 'z':
		return operand == ""
	case 'v':
		return expand.IsSet(sh, operand)
	case 'R':
		return sh.Vars.Find(operand).Is(shell.Nameref)
	case 'o':
		option, ok := shell.FindOption(shell.SetOptions, operand)
		return ok && sh.Options.Has(option)
	case 't':
		return false // A sandbox has no terminal.
	case 'h', 'L':
		info, err := vfs.Lstat(sh.Ctx, sh.FS, sh.Dirs.Absolute(operand))
		return err == nil && info.IsSymlink()
	}
	info, err := sh.Files.Stat(operand)
	return err == nil && fileIs(op[1], info)
}

func fileIs(test byte, info vfs.Info) bool {
	switch test {
	case 'f':
		return info.IsRegular()
	case 'd':
		return info.IsDir()
	case 's':
		return info.Size > 0
	case 'r':
		return shell.Allowed(info, 0o400)
	case 'w':
		return shell.Allowed(info, 0o200)
	case 'x':
		return shell.Allowed(info, 0o100)
	case 'b':
		return info.Mode&(fs.ModeDevice|fs.ModeCharDevice) == fs.ModeDevice
	case 'O':
		return info.UID == 1000
	case 'G':
		return info.GID == 1000
	case 'N':
		return info.ModTime.After(info.AccessTime)
	case 'a', 'e':
		return true
	}
	modes := [...]fs.FileMode{fs.ModeCharDevice, fs.ModeNamedPipe, fs.ModeSocket, fs.ModeSetuid, fs.ModeSetgid, fs.ModeSticky}
	return info.Mode&modes[strings.IndexByte("cpSugk", test)] != 0
}

func isNumeric(op string) bool { return op[0] == '-' && op != "-nt" && op != "-ot" && op != "-ef" }

func compareNumbers(x int64, op string, y int64) bool {
	switch op {
	case "-eq":
		return x == y
	case "-ne":
		return x != y
	case "-lt":
		return x < y
	case "-le":
		return x <= y
	case "-gt":
		return x > y
	}
	return x >= y
}

// compare compares two strings or two files.
func compare(sh *shell.State, left, op, right string) bool {
	switch op {
	case "=", "==":
		return left == right
	case "!=":
		return left != right
	case "<":
		return left < right
	case ">":
		return left > right
	case "-ot":
		left, right = right, left
	}
	a, errA := sh.Files.Stat(left)
	b, errB := sh.Files.Stat(right)
	if op == "-ef" {
		return errA == nil && errB == nil && vfs.SameFile(a, b)
	}
	return errA == nil && (errB != nil || a.ModTime.After(b.ModTime))
}
