package builtins

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/expand"
	"github.com/vbash-dev/vbash/vfs"
)

func history(sh *shell.State, args []string) int {
	opts, args, ok := parseFlags(sh, args, "acd:nprsw")
	if !ok {
		return statusUsage
	}
	if opts.has('c') {
		sh.History.Delete(0, len(sh.History.Lines))
		sh.History.Dropped, sh.History.Saved = 0, 0
	}
	switch position, deletes := opts.lookup('d'); {
	case opts.has('p'):
		return sh.Complain("-p: history expansion is not supported")
	case opts.has('s'):
		if sh.Options.Has(shell.History) {
			sh.History.Delete(max(len(sh.History.Lines)-1, 0), len(sh.History.Lines))
		}
		sh.History.Add(expand.Join(sh, args, " "))
	case deletes:
		return deleteHistory(sh, position)
	case opts.last("anrw") != 0:
		return transferHistory(sh, opts.last("anrw"), append(args, sh.Vars.Get("HISTFILE"))[0])
	case !opts.has('c'):
		return listHistory(sh, args)
	}
	return 0
}

func listHistory(sh *shell.State, args []string) int {
	count := int64(len(sh.History.Lines))
	if len(args) > 1 {
		return sh.Complain("too many arguments")
	} else if len(args) == 1 {
		var ok bool
		count, ok = shell.ParseInteger(args[0])
		if !ok {
			return sh.Complain("%s: numeric argument required", args[0])
		}
	}
	out := listing{sh: sh}
	for i := int(max(int64(len(sh.History.Lines))-count, 0)); i < len(sh.History.Lines); i++ {
		out.printf("%5d  %s\n", sh.History.Dropped+i+1, sh.History.Lines[i])
	}
	return out.flush()
}

// historyIndex turns a line's number, or a negative count from the end, into an index.
func historyIndex(sh *shell.State, text string, size int) (int, bool) {
	n, ok := shell.ParseInteger(text)
	if n < 0 {
		return size + int(n), ok
	}
	return int(n) - sh.History.Dropped - 1, ok
}

func deleteHistory(sh *shell.State, position string) int {
	first, last := position, position
	if i := strings.LastIndex(strings.Replace(position, "--", "-_", 1), "-"); i > 0 {
		first, last = position[:i], position[i+1:]
	}
	from, ok1 := historyIndex(sh, first, len(sh.History.Lines))
	to, ok2 := historyIndex(sh, last, len(sh.History.Lines))
	if !ok1 || !ok2 || from < 0 || to < from || to >= len(sh.History.Lines) {
		return sh.Complain("%s: history position out of range", position)
	}
	sh.History.Delete(from, to+1)
	return 0
}

// transferHistory appends to, writes, reads, or reads the new lines of a history file.
func transferHistory(sh *shell.State, action byte, file string) int {
	if action == 'r' || action == 'n' {
		text, err := sh.Files.ReadScript(file)
		if err != nil {
			return 1
		}
		for line := range strings.Lines(text) {
			line = strings.TrimSuffix(line, "\n")
			if action == 'r' || !slices.Contains(sh.History.Lines, line) {
				sh.History.Add(line)
			}
		}
		sh.History.Saved = sh.History.Dropped + len(sh.History.Lines)
		return 0
	}
	lines, flag := sh.History.Lines, vfs.Truncate
	if action == 'a' {
		lines, flag = lines[min(max(sh.History.Saved-sh.History.Dropped, 0), len(lines)):], vfs.Append
	}
	text := expand.Join(sh, append(slices.Clip(lines), ""), "\n")
	s, err := sh.Files.Open(file, vfs.Write|vfs.Create|flag)
	if err == nil {
		_, err = s.Write(sh.Ctx, []byte(text))
		err = cmp.Or(err, s.Close())
	}
	sh.CheckError(err)
	if err != nil {
		return sh.Complain("%s: cannot create: %s", file, vfs.Reason(err))
	}
	sh.History.Saved = sh.History.Dropped + len(sh.History.Lines)
	return 0
}

func fc(sh *shell.State, args []string) int {
	end := slices.IndexFunc(args, func(arg string) bool { _, ok := shell.ParseInteger(arg); return ok })
	if end < 0 {
		end = len(args)
	}
	opts, operands, ok := parseFlags(sh, slices.Clip(args[:end]), "e:lnrs")
	if !ok {
		return statusUsage
	}
	operands = append(operands, args[end:]...)
	lines := sh.History.Lines
	if sh.Options.Has(shell.History) && len(lines) > 0 {
		lines = lines[:len(lines)-1] // The last line is this very command.
	}
	switch editor, _ := opts.lookup('e'); {
	case len(lines) == 0:
		return 0
	case opts.has('l'):
		return listRange(sh, opts, lines, operands)
	case opts.has('s') || editor == "-":
		return runAgain(sh, lines, operands)
	}
	return sh.Complain("editing is not supported; use -l or -s")
}

// findLine returns the index of a line given by number or by its start, or -1.
func findLine(sh *shell.State, lines []string, spec string) int {
	if i, ok := historyIndex(sh, spec, len(lines)); ok && spec == "0" {
		return len(lines) - 1
	} else if ok {
		return min(max(i, 0), len(lines)-1)
	}
	for i, line := range slices.Backward(lines) {
		if strings.HasPrefix(line, spec) {
			return i
		}
	}
	return -1
}

func listRange(sh *shell.State, opts flags, lines, operands []string) int {
	specs := []string{"-16", "-1"}
	copy(specs, operands)
	from, to := findLine(sh, lines, specs[0]), findLine(sh, lines, specs[1])
	if from < 0 || to < 0 {
		return sh.Complain("no command found")
	}
	out := listing{sh: sh}
	for n := range max(from, to) - min(from, to) + 1 {
		i := min(from, to) + n
		if opts.has('r') || from > to {
			i = max(from, to) - n
		}
		if !opts.has('n') {
			out.printf("%d", sh.History.Dropped+i+1)
		}
		out.printf("\t %s\n", lines[i])
	}
	return out.flush()
}

func runAgain(sh *shell.State, lines, operands []string) int {
	spec := "-1"
	if n := len(operands); n > 0 && !strings.Contains(operands[n-1], "=") {
		spec, operands = operands[n-1], operands[:n-1]
	}
	i := findLine(sh, lines, spec)
	if i < 0 {
		return sh.Complain("no command found")
	}
	line := lines[i]
	for _, change := range operands {
		old, with, _ := strings.Cut(change, "=")
		line = expand.Join(sh, strings.Split(line, old), with)
	}
	sh.Eprint(line + "\n")
	return sh.Runner.Eval(sh, shell.Script{Text: line, Line: sh.At.Line, Origin: "fc"})
}

// bind has no line editor to change. Like bash without a terminal, it says so and succeeds.
func bind(sh *shell.State, args []string) int {
	sh.Complain("warning: line editing not enabled")
	opts, _, ok := parseFlags(sh, args, "lpsvPSVXm:f:q:u:r:x:")
	if !ok {
		return statusUsage
	}
	if letter := opts.last("lpvPVq"); letter != 0 {
		return sh.Complain("-%c: not supported", letter)
	}
	return 0
}
