package builtins

import (
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/expand"
)

// listedJobs returns the jobs that have numbers, oldest first.
func listedJobs(sh *shell.State) []*shell.Job {
	return slices.DeleteFunc(slices.Clone(sh.Jobs.Listed()), func(j *shell.Job) bool { return j.ID == 0 })
}

// findJob returns the job that a specification such as %1 names, or prints that there is none.
func findJob(sh *shell.State, spec string) *shell.Job {
	list, text := listedJobs(sh), strings.TrimPrefix(spec, "%")
	for i, j := range slices.Backward(list) {
		switch inside, anywhere := strings.CutPrefix(text, "?"); {
		case text == "" || text == "%" || text == "+", text == strconv.Itoa(j.ID):
			return j
		case text == "-" && i == max(len(list)-2, 0):
			return j
		case anywhere && strings.Contains(j.Stmt.String(), inside), strings.HasPrefix(j.Stmt.String(), text):
			return j
		}
	}
	sh.Complain("%s: no such job", spec)
	return nil
}

func jobs(sh *shell.State, args []string) (status int) {
	opts, specs, ok := parseFlags(sh, args, "lnprsx")
	if !ok {
		return statusUsage
	} else if opts.has('x') {
		return runWithPids(sh, specs)
	}
	all := slices.DeleteFunc(listedJobs(sh), sh.Jobs.Reaped)
	chosen := all
	if len(specs) > 0 {
		chosen = nil
	}
	for _, spec := range specs {
		if j := findJob(sh, spec); j != nil {
			chosen = append(chosen, j)
		} else {
			status = 1
		}
	}
	out, reported := listing{sh: sh}, map[*shell.Job]bool{}
	for _, j := range chosen {
		switch ended := j.Ended(); {
		case opts.has('s') || ended && opts.has('r') || !ended && opts.has('n'): // No job is ever stopped.
		case opts.has('p'):
			out.printf("%d\n", j.Proc.Pid)
		default:
			out.printf("%s\n", describeJob(j, ended, len(all)-1-slices.Index(all, j), opts.has('l')))
			reported[j] = ended
		}
	}
	sh.Jobs.Forget(func(j *shell.Job) bool { return reported[j] })
	return status | out.flush()
}

// describeJob returns a job's line. age is 0 for the current job and 1 for the one before.
func describeJob(j *shell.Job, ended bool, age int, long bool) string {
	line := "[" + strconv.Itoa(j.ID) + "]" + "+- "[min(age, 2):][:1] + " "
	if long {
		line += strings.Repeat(" ", max(5-len(strconv.Itoa(j.Proc.Pid)), 0)) + strconv.Itoa(j.Proc.Pid)
	}
	state, suffix := "Running", " &"
	if ended {
		state, suffix = endingOf(j.Status), ""
	}
	return line + " " + state + strings.Repeat(" ", max(24-len(state), 1)) + j.Stmt.String() + suffix
}

func endingOf(status int) string {
	if name, ok := map[int]string{0: "Done", 129: "Hangup", 130: "Interrupt", 137: "Killed", 141: "Broken pipe", 143: "Terminated"}[status]; ok {
		return name
	}
	return "Exit " + strconv.Itoa(status)
}

// runWithPids does jobs -x.
func runWithPids(sh *shell.State, args []string) int {
	if len(args) == 0 {
		return 0
	}
	for i, arg := range args {
		if strings.HasPrefix(arg, "%") {
			j := findJob(sh, arg)
			if j == nil {
				return 1
			}
			args[i] = strconv.Itoa(j.Proc.Pid)
		}
	}
	return nested(sh, args)
}

func wait(sh *shell.State, args []string) int {
	opts, targets, ok := parseFlags(sh, args, "fnp:")
	if !ok {
		return statusUsage
	}
	variable, assigns := opts.lookup('p')
	if _, _, ok := expand.SplitReference(variable); assigns && !ok {
		return notIdentifier(sh, variable)
	} else if assigns && unsetVar(sh, variable, "", false) != 0 {
		return 1
	}
	var last *shell.Job
	status := 0
	switch {
	case opts.has('n'):
		last, status = waitForAny(sh, targets)
	case len(targets) == 0:
		return waitForAll(sh)
	}
	for i := 0; i < len(targets) && !opts.has('n') && sh.Traps.Pending() == 0; i++ {
		last, status = findChild(sh, targets[i])
		if last != nil {
			last, status = collect(sh, last)
		}
	}
	if assigns && last != nil {
		expand.Set(sh, variable, strconv.Itoa(last.Proc.Pid))
	}
	return status
}

// findChild returns the job that wait's operand names, or else the status to give for it.
func findChild(sh *shell.State, target string) (*shell.Job, int) {
	pid, ok := shell.ParseInteger(target)
	if strings.HasPrefix(target, "%") {
		j := findJob(sh, target)
		if j == nil {
			return nil, 127
		}
		pid = int64(j.Proc.Pid)
	} else if !ok || pid < 0 {
		return nil, sh.Complain("`%s': not a pid or valid job spec", target)
	}
	for _, j := range slices.Backward(sh.Jobs.Children()) {
		if int64(j.Proc.Pid) == pid {
			return j, 0
		}
	}
	if status, ok := sh.Jobs.PastStatus(int(pid)); ok {
		return nil, status
	}
	sh.Complain("pid %d is not a child of this shell", pid)
	return nil, 127
}

// collect waits for the first of the jobs to end, or for a trapped signal.
func collect(sh *shell.State, candidates ...*shell.Job) (*shell.Job, int) {
	ended := sh.Jobs.Await(candidates...)
	if ended == nil {
		return nil, 128 + sh.Traps.Pending()
	}
	sh.Jobs.Forget(func(j *shell.Job) bool { return j == ended })
	return ended, ended.Status
}

func waitForAny(sh *shell.State, targets []string) (*shell.Job, int) {
	var candidates []*shell.Job
	if len(targets) == 0 {
		candidates = slices.DeleteFunc(slices.Clone(sh.Jobs.Children()), func(j *shell.Job) bool { return j.ID == 0 })
	}
	for _, target := range targets {
		if j, _ := findChild(sh, target); j != nil {
			candidates = append(candidates, j)
		}
	}
	if len(candidates) == 0 {
		return nil, 127
	}
	return collect(sh, candidates...)
}

// waitForAll waits for the jobs, and for a process substitution only if it is $!.
func waitForAll(sh *shell.State) int {
	for _, j := range sh.Jobs.Children() {
		if (j.ID > 0 || j.Proc.Pid == sh.Jobs.LastPid && !sh.Files.HoldsProcSubs()) && sh.Jobs.Await(j) == nil {
			return 128 + sh.Traps.Pending()
		}
	}
	sh.Jobs.Forget((*shell.Job).Ended)
	return 0
}

func disown(sh *shell.State, args []string) (status int) {
	opts, specs, ok := parseFlags(sh, args, "ahr")
	if !ok {
		return statusUsage
	}
	everything := len(specs) == 0 && opts.last("ar") != 0
	if len(specs) == 0 && !everything {
		if len(listedJobs(sh)) == 0 {
			return sh.Complain("current: no such job")
		}
		specs = []string{"%+"}
	}
	chosen := map[*shell.Job]bool{}
	for _, spec := range specs {
		j := findJobOrPid(sh, spec)
		chosen[j] = true
		if j == nil {
			status = 1
		}
	}
	if !opts.has('h') { // With -h the job is only spared a HUP, which no sandbox sends.
		sh.Jobs.Forget(func(j *shell.Job) bool { return chosen[j] || everything && (!opts.has('r') || !j.Ended()) })
	}
	return status
}

func findJobOrPid(sh *shell.State, spec string) *shell.Job {
	for _, j := range sh.Jobs.Children() {
		if strconv.Itoa(j.Proc.Pid) == spec {
			return j
		}
	}
	return findJob(sh, spec)
}

// jobControl is fg, bg and suspend. Nothing can be stopped here, so fg only waits.
func jobControl(sh *shell.State, args []string) int {
	if args[0] == "suspend" {
		return sh.Complain("cannot suspend: no job control")
	}
	if !sh.Options.Has(shell.Monitor) {
		return sh.Complain("no job control")
	}
	j := findJob(sh, append(afterDashes(args), "%+")[0])
	switch {
	case j == nil || !slices.Contains(sh.Jobs.Children(), j):
		return 1
	case args[0] == "bg":
		sh.Complain("job %d already in background", j.ID)
		return 0
	}
	sh.Print(j.Stmt.String() + "\n")
	_, status := collect(sh, j)
	return status
}
