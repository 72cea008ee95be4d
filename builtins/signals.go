package builtins

import (
	"maps"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/system"
)

func parseCondition(text string) (int, bool) {
	for _, condition := range []int{shell.OnExit, shell.OnDebug, shell.OnErr, shell.OnReturn} {
		if strings.EqualFold(text, shell.TrapName(condition)) {
			return condition, true
		}
	}
	if n, ok := shell.ParseInteger(text); ok {
		return int(n), n >= 0 && n <= system.MaxSignal
	}
	return system.ParseSignal(text)
}

func badSignal(sh *shell.State, text string) int {
	return sh.Complain("%s: invalid signal specification", text)
}

func trap(sh *shell.State, args []string) int {
	opts, args, ok := parseFlags(sh, args, "lp")
	switch {
	case !ok:
		return statusUsage
	case opts.has('l'):
		return listSignals(sh)
	case opts.has('p') || len(args) == 0:
		return listTraps(sh, args)
	}
	action, names := args[0], args[1:]
	if _, isCondition := parseCondition(action); isCondition && (len(args) == 1 || strings.Trim(action, "0123456789") == "") {
		action, names = "-", args
	} else if len(args) == 1 {
		return usage(sh, "trap")
	}
	status := 0
	for _, name := range names {
		if condition, ok := parseCondition(name); ok {
			sh.Traps.Set(condition, action, action != "-")
		} else {
			status = badSignal(sh, name)
		}
	}
	return status
}

func listTraps(sh *shell.State, names []string) (status int) {
	traps := sh.Traps.Listed()
	var conditions []int
	if len(names) == 0 {
		conditions = slices.Sorted(maps.Keys(traps))
	}
	for _, name := range names {
		if condition, ok := parseCondition(name); ok {
			conditions = append(conditions, condition)
		} else {
			status = badSignal(sh, name)
		}
	}
	out := listing{sh: sh}
	for _, condition := range conditions {
		if action, ok := traps[condition]; ok {
			out.printf("trap -- %s %s\n", shell.SingleQuote(action), shell.TrapName(condition))
		}
	}
	return status | out.flush()
}

func listSignals(sh *shell.State) int {
	out, column := listing{sh: sh}, 0
	for n := 1; n <= system.MaxSignal; n++ {
		if name := system.SignalName(n); name != "" {
			column++
			out.printf("%2d) SIG%s%c", n, name, "\n\t"[min(column%5, 1)])
		}
	}
	out.printf("\n")
	return out.flush()
}

func kill(sh *shell.State, args []string) int {
	name, given := "TERM", false
	for args = args[1:]; len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && (!given || args[0] == "--"); {
		option := args[0]
		args = args[1:]
		switch option {
		case "-l", "-L":
			return nameSignals(sh, args)
		case "--":
			return signalAll(sh, name, args)
		case "-s", "-n":
			if len(args) == 0 {
				return sh.Complain("%s: option requires an argument", option)
			}
			name, args, given = args[0], args[1:], true
		default:
			name, given = option[1:], true
		}
	}
	return signalAll(sh, name, args)
}

func nameSignals(sh *shell.State, args []string) (status int) {
	if len(args) == 0 {
		return listSignals(sh)
	}
	out := listing{sh: sh}
	for _, arg := range args {
		n, numeric := shell.ParseInteger(arg)
		if n > 128 {
			n -= 128
		}
		switch signal, ok := parseCondition(arg); {
		case numeric && n >= 0 && n <= system.MaxSignal:
			out.printf("%s\n", strings.TrimPrefix(shell.TrapName(int(n)), "SIG"))
		case ok && !numeric:
			out.printf("%d\n", signal)
		default:
			status = badSignal(sh, arg)
		}
		status |= out.flush()
	}
	return status
}

func signalAll(sh *shell.State, name string, targets []string) int {
	signal, ok := parseCondition(name)
	if !ok || signal > system.MaxSignal {
		return badSignal(sh, name)
	}
	if len(targets) == 0 {
		return usage(sh, "kill")
	}
	reached := false
	for _, target := range targets {
		p, group := findProcess(sh, target)
		reached = reached || p != nil
		switch {
		case p == nil || signal == 0:
		case group:
			sh.SignalGroup(p, signal)
		default:
			p.Signal(signal)
		}
	}
	sh.Meter.Check()
	return statusOf(reached)
}

// findProcess returns the process that kill's operand names, and whether its whole
// group is meant. It prints why there is none.
func findProcess(sh *shell.State, target string) (p *shell.Process, group bool) {
	pid, ok := shell.ParseInteger(target)
	if strings.HasPrefix(target, "%") {
		job := findJob(sh, target)
		if job == nil {
			return nil, false
		}
		pid, group = int64(job.Proc.Pid), sh.Options.Has(shell.Monitor)
	} else if !ok {
		sh.Complain("%s: arguments must be process or job IDs", target)
		return nil, false
	}
	if pid == 0 {
		return sh.Proc, true
	}
	p = sh.Process(int(max(pid, -pid)))
	if p == nil || pid < 0 && p.Pid != sh.Params.Pid && !sh.Options.Has(shell.Monitor) {
		sh.Complain("(%d) - No such process", pid)
		return nil, false
	}
	return p, group || pid < 0
}
