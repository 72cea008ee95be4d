package builtins

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/expand"
	"github.com/vbash-dev/vbash/vfs"
)

func cd(sh *shell.State, args []string) int {
	opts, args, ok := parseFlags(sh, args, "LPe")
	if !ok {
		return statusUsage
	}
	if len(args) > 1 {
		return sh.Complain("too many arguments")
	}
	dir, show := strings.Join(args, ""), false
	if len(args) == 0 || dir == "-" {
		variable := "HOME"
		show = dir == "-"
		if show {
			variable = "OLDPWD"
		}
		dir, ok = sh.Vars.Lookup(variable)
		if !ok {
			return sh.Complain("%s not set", variable)
		}
	} else {
		dir, show = searchDir(sh, dir)
	}
	if !changeDir(sh, dir, isPhysical(sh, opts)) {
		return 1
	}
	if show {
		return sh.Print(sh.Dirs.Logical + "\n")
	}
	return 0
}

func isPhysical(sh *shell.State, opts flags) bool {
	return opts.last("LP") == 'P' || opts.last("LP") == 0 && sh.Options.Has(shell.Physical)
}

func isDir(sh *shell.State, name string) bool {
	info, err := sh.Files.Stat(name)
	return err == nil && info.IsDir()
}

// searchDir applies CDPATH and cdable_vars, and reports whether cd should say where it went.
func searchDir(sh *shell.State, dir string) (string, bool) {
	first, _, _ := strings.Cut(dir, "/")
	if search := sh.Vars.Get("CDPATH"); search != "" && first != "" && first != "." && first != ".." {
		for base := range strings.SplitSeq(search, ":") {
			sh.Meter.Check()
			if base == "" && isDir(sh, dir) {
				return dir, false
			} else if base != "" && isDir(sh, base+"/"+dir) {
				return base + "/" + dir, true
			}
		}
	}
	if value, ok := sh.Vars.Lookup(dir); ok && sh.Options.Has(shell.CdableVars) && !isDir(sh, dir) {
		return value, true
	}
	return dir, false
}

// changeDir reports false after printing why it cannot go to dir.
func changeDir(sh *shell.State, dir string, physical bool) bool {
	old := sh.Vars.Get("PWD")
	if logical, ok := logicalPath(sh, dir); physical || !ok || sh.Dirs.Change(logical) != nil {
		if err := sh.Dirs.Change(sh.Dirs.Absolute(dir)); err != nil {
			return sh.Complain("%s: %s", sh.Quote.IfUnprintable(dir), vfs.Reason(err)) == 0
		}
		sh.Dirs.Logical = sh.Dirs.Real
	}
	return expand.Set(sh, "OLDPWD", old) && expand.Set(sh, "PWD", sh.Dirs.Logical)
}

// logicalPath resolves ".." by name, and reports whether all that it stepped out of exists.
func logicalPath(sh *shell.State, dir string) (string, bool) {
	if !path.IsAbs(dir) {
		dir = strings.TrimSuffix(sh.Dirs.Logical, "/") + "/" + dir
	}
	result := "/"
	for element := range strings.SplitSeq(dir, "/") {
		sh.Meter.Check()
		if element == ".." && !isDir(sh, result) || len(result) > 4096 {
			return "", false
		}
		result = path.Join(result, element)
	}
	if strings.HasPrefix(dir, "//") && !strings.HasPrefix(dir, "///") {
		result = "/" + result
	}
	return result, true
}

func pwd(sh *shell.State, args []string) int {
	opts, _, ok := parseFlags(sh, args, "LP")
	if !ok {
		return statusUsage
	}
	if isPhysical(sh, opts) {
		return sh.Print(sh.Dirs.Real + "\n")
	}
	return sh.Print(sh.Dirs.Logical + "\n")
}

// stackArgs is the command line of pushd, popd or dirs.
type stackArgs struct {
	letters  string
	position string // +N or -N
	index    int    // what that counts to from the top; it may be out of range
	operands []string
}

func parseStackArgs(sh *shell.State, args []string, letters string) (s stackArgs, ok bool) {
	for i, arg := range args[1:] {
		n, err := strconv.ParseUint(strings.TrimLeft(arg, "+-"), 10, 31)
		switch {
		case arg == "--":
			s.operands = append(s.operands, args[i+2:]...)
			return s, true
		case len(arg) < 2 || arg[0] != '-' && arg[0] != '+':
			s.operands = append(s.operands, arg)
		case len(arg) == 2 && arg[0] == '-' && strings.Contains(letters, arg[1:]):
			s.letters += arg[1:]
		case err != nil:
			badUsage(sh, args[0], "%s: invalid number", arg)
			return s, false
		case arg[0] == '+':
			s.position, s.index = arg, int(n)
		default:
			s.position, s.index = arg, len(sh.Dirs.Stack)-int(n)
		}
	}
	return s, true
}

func (s *stackArgs) has(letter string) bool { return strings.Contains(s.letters, letter) }

func (s *stackArgs) inRange(sh *shell.State) bool {
	if s.index >= 0 && s.index <= len(sh.Dirs.Stack) {
		return true
	}
	if len(sh.Dirs.Stack) == 0 {
		return sh.Complain("directory stack empty") == 0
	}
	return sh.Complain("%s: directory stack index out of range", s.position) == 0
}

func dirStack(sh *shell.State) []string { return append([]string{sh.Dirs.Logical}, sh.Dirs.Stack...) }

func pushd(sh *shell.State, args []string) int {
	s, ok := parseStackArgs(sh, args, "n")
	stack := dirStack(sh)
	switch {
	case !ok:
		return statusUsage
	case len(s.operands) > 1:
		return sh.Complain("too many arguments")
	case s.position != "":
		if !s.inRange(sh) {
			return 1
		}
		stack = slices.Concat(stack[s.index:], stack[:s.index])
	case len(s.operands) == 1 && s.has("n"):
		stack = slices.Insert(stack, 1, s.operands[0])
	case len(s.operands) == 1:
		stack = slices.Insert(stack, 0, s.operands[0])
	case len(stack) == 1:
		return sh.Complain("no other directory")
	default:
		stack[0], stack[1] = stack[1], stack[0]
	}
	return setStack(sh, stack, !s.has("n"))
}

func popd(sh *shell.State, args []string) int {
	s, ok := parseStackArgs(sh, args, "n")
	switch {
	case !ok:
		return statusUsage
	case len(s.operands) > 0:
		return badUsage(sh, "popd", "%s: invalid argument", s.operands[0])
	case len(sh.Dirs.Stack) == 0:
		return sh.Complain("directory stack empty")
	case !s.inRange(sh):
		return 1
	case s.has("n"):
		s.index = max(s.index, 1)
	}
	return setStack(sh, slices.Delete(dirStack(sh), s.index, s.index+1), s.index == 0)
}

// setStack replaces the stack, going to its top if move is set, and prints it.
func setStack(sh *shell.State, stack []string, move bool) int {
	if move && cd(sh, []string{"cd", "--", stack[0]}) != 0 {
		return 1
	}
	sh.Dirs.SetStack(stack[1:])
	return dirs(sh, []string{"dirs"})
}

func dirs(sh *shell.State, args []string) int {
	s, ok := parseStackArgs(sh, args, "clpv")
	switch {
	case !ok:
		return statusUsage
	case len(s.operands) > 0:
		return badUsage(sh, "dirs", "%s: invalid option", s.operands[0])
	case s.has("c"):
		sh.Dirs.SetStack(nil)
		return 0
	case !s.inRange(sh):
		return 1
	}
	out, home := listing{sh: sh}, sh.Vars.Get("HOME")
	for i, dir := range dirStack(sh) {
		if rest, ok := strings.CutPrefix(dir, home); ok && !s.has("l") && len(home) > 1 && (rest == "" || rest[0] == '/') {
			dir = "~" + rest
		}
		switch {
		case s.position != "" && i != s.index:
		case s.has("v"):
			out.printf("%2d  %s\n", i, dir)
		case s.has("p") || s.position != "" || i == len(sh.Dirs.Stack):
			out.printf("%s\n", dir)
		default:
			out.printf("%s ", dir)
		}
	}
	return out.flush()
}
