package interp

import (
	"sync"
	"time"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/ast"
)

// headStart is how long a stage may run before those after it start.
//
// Under bash each stage starts a millisecond or so after the one before, so a short
// writer is done before its reader can exit, and scripts with pipefail count on
// that. Here a stage starts when the one before it ends or fills its pipe, or after
// this time. A short pipeline therefore runs in order, and needs no goroutine.
const headStart = 2 * time.Millisecond

// pipeline runs stages, in order at first and side by side when they need it.
type pipeline struct {
	stages  []stage
	budget  *budget.Budget
	running sync.WaitGroup

	mu      sync.Mutex
	started int
}

type stage struct {
	sh     *shell.State
	stmt   *ast.Stmt
	status int
}

// runPipeline runs each statement in a subshell, with pipes between them, and sets the statuses.
func runPipeline(sh *shell.State, stmts ast.List) {
	b, endsProcess := sh.Meter.Budget(), sh.Next.EndsProcess
	sh.Next.EndsProcess = false
	if int64(len(stmts)) > b.Limits.Jobs {
		sh.Meter.Exceed(budget.Jobs, b.Limits.Jobs)
	}
	for _, s := range stmts {
		announceAlone(sh, s)
	}
	sh.Meter.Alloc(len(stmts) * shell.SubshellCost)
	forked, last := stmts, stmts[len(stmts)-1]
	if sh.Options.Has(shell.Lastpipe) && !sh.Options.Has(shell.Monitor) {
		forked = stmts[:len(stmts)-1]
	}
	p := &pipeline{stages: make([]stage, len(forked)), budget: b}
	input, status := p.fork(sh, forked, len(stmts)), 0
	if input != nil {
		for _, st := range p.stages {
			st.sh.RunBeside()
		}
		sh.Freeze()
		p.startUpTo(len(forked))
		status = runInShell(sh, last, input)
	} else {
		if endsProcess {
			// Bash has no shell around the stages of a job, to keep their outputs open.
			sh.Files.Set(1, nil)
			sh.Files.Set(2, nil)
		}
		timer := time.AfterFunc(headStart, func() { p.startUpTo(len(p.stages)) })
		p.runFrom(0)
		defer timer.Stop()
	}
	p.running.Wait()
	sh.Resume()
	sh.PipeStatus = sh.PipeStatus[:0]
	for _, st := range p.stages {
		sh.PipeStatus = append(sh.PipeStatus, st.status)
	}
	if input != nil {
		sh.PipeStatus = append(sh.PipeStatus, status)
	}
	sh.Status = sh.PipeStatus[len(stmts)-1]
	for i := len(stmts) - 1; i >= 0 && sh.Status == 0 && sh.Options.Has(shell.PipeFail); i-- {
		sh.Status = sh.PipeStatus[i]
	}
}

// fork makes the subshells and the pipes between them. If the pipeline has more
// stages than these, it returns the input of the next.
func (p *pipeline) fork(sh *shell.State, stmts ast.List, total int) (input *shell.Stream) {
	p.running.Add(len(stmts))
	p.started = 1 // The caller runs the first stage itself.
	for i, s := range stmts {
		child := sh.Fork(sh.Ctx)
		if _, ok := s.Cmd.(*ast.Simple); ok {
			child.Depth.Subshells--
		}
		if input != nil {
			child.Files.Set(0, input)
		}
		input = nil
		if i < total-1 {
			var output *shell.Stream
			input, output = shell.NewPipe(func() { p.startUpTo(min(i+2, len(p.stages))) })
			child.Files.Set(1, output)
		}
		p.stages[i] = stage{sh: child, stmt: s}
	}
	if input != nil {
		p.started = 0
	}
	return input
}

// claim reports whether stage i is the next to start, and if so marks it as started. The
// end of the stage before, a full pipe and the timer all race to start it.
func (p *pipeline) claim(i int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.started != i || i == len(p.stages) {
		return false
	}
	p.started++
	return true
}

// runFrom runs stage i, which the caller has claimed, and then those that nobody else has.
func (p *pipeline) runFrom(i int) {
	for more := true; more; i++ {
		st := &p.stages[i]
		st.status = runProcess(st.sh, func() { runAlone(st.sh, st.stmt) })
		more = p.claim(i + 1)
		p.running.Done()
	}
}

// startUpTo gives a goroutine to each of the first n stages that has not started.
func (p *pipeline) startUpTo(n int) {
	for i := range n {
		if p.claim(i) && !p.budget.Help(func() { p.runFrom(i) }) {
			p.runFrom(i) // The run has stopped, so this only closes the subshells.
		}
	}
}

// runInShell runs a pipeline's last stage in the shell itself, as lastpipe asks.
func runInShell(sh *shell.State, s *ast.Stmt, input *shell.Stream) int {
	r := redirector{sh: sh}
	defer r.undo()
	r.set(0, input)
	runCommand(sh, s)
	return sh.Status
}
