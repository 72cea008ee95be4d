package shell

import (
	"context"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/shell/ast"
)

// Job is a command that runs beside the shell.
type Job struct {
	ID   int // 0 for a process substitution, which jobs does not list
	Proc *Process
	Stmt *ast.Stmt
	Done chan struct{}
	// Status may be read once Done is closed.
	Status int
	order  int64 // when it ended, among the shell's jobs
}

// Ended reports whether the job is over.
func (j *Job) Ended() bool {
	select {
	case <-j.Done:
		return true
	default:
		return false
	}
}

// Jobs holds the jobs that a shell has started, and those of its parent that it can list.
type Jobs struct {
	LastPid int // $!

	sh      *State
	endings atomic.Int64 // how many jobs have ended, which gives each its place in that order
	jobTable
}

func (jobs *Jobs) inherit(from *Jobs) {
	jobs.LastPid, jobs.inherited, jobs.reaped = from.LastPid, from.Listed(), from.reaped
}

// jobTable's list is only appended to or replaced, so subshells can share it.
type jobTable struct {
	list      []*Job
	inherited []*Job      // the parent's, which $(jobs) still shows
	statuses  map[int]int // of the jobs that left the list, by process id
	ended     chan struct{}
	pruneAt   int
	reaped    int64 // the jobs that had ended by this order are no longer shown
}

// maxRemembered bounds how many ended jobs a shell keeps.
const maxRemembered = 8192

// Start runs f, the whole life of a subshell from ForkJob, in the background.
func (jobs *Jobs) Start(child *State, stmt *ast.Stmt, f func() int) *Job {
	sh := jobs.sh
	t := &jobs.jobTable
	if t.ended == nil {
		t.ended = make(chan struct{}, 1)
	}
	if len(t.list) >= max(t.pruneAt, maxRemembered) {
		jobs.Forget(func(j *Job) bool { return j.Ended() })
		t.pruneAt = 2 * len(t.list)
	}
	job := &Job{Proc: child.Proc, Stmt: stmt, Done: make(chan struct{})}
	for i := len(t.list) - 1; stmt != nil && job.ID == 0; i-- {
		if i < 0 {
			job.ID = 1
		} else if t.list[i].ID > 0 {
			job.ID = t.list[i].ID + 1
		}
	}
	b, ended, shellProc := sh.Meter.Budget(), t.ended, sh.Proc
	pace(sh.Ctx, b)
	started := b.Go(func() {
		job.Status = f()
		job.order = jobs.endings.Add(1)
		close(job.Done)
		shellProc.Signal(sigChild)
		select {
		case ended <- struct{}{}:
		default:
		}
	})
	if !started {
		child.Close()
		sh.Meter.Check()
	}
	if t.inherited != nil {
		t.reaped = 0 // Until now it was a count of the parent's jobs.
	}
	t.list, t.inherited, jobs.LastPid = append(t.list, job), nil, job.Proc.Pid
	return job
}

const sigChild = 17

// forkTime is about how long bash takes to start a job.
const forkTime = time.Millisecond

// pace slows a shell that has many jobs down to bash's speed, so that short ones
// finish, and starting many quickly is not taken for a runaway.
func pace(ctx context.Context, b *budget.Budget) {
	for i := 0; i < 4 && b.Jobs() > b.Limits.Jobs/8; i++ {
		runtime.Gosched()
	}
	if b.Jobs() > b.Limits.Jobs/4 {
		select {
		case <-time.After(forkTime):
		case <-ctx.Done():
		}
	}
}

// Listed returns the jobs to list, oldest first.
func (jobs *Jobs) Listed() []*Job {
	if jobs.inherited != nil {
		return jobs.inherited
	}
	return slices.Clip(jobs.list)
}

// reap marks the jobs that have ended as no longer listed. Bash drops them without a word
// whenever it has waited for a command under -c, and in a script as a loop goes round.
func (jobs *Jobs) reap() {
	if len(jobs.list) > 0 && (jobs.sh.Input == FromString || jobs.sh.Flow.Loops > 0) {
		jobs.reaped = jobs.endings.Load()
	}
}

// Reaped reports whether the jobs builtin leaves a job out. The wait builtin still finds it,
// since jobs end so much sooner here that a script would lose races which it wins in bash.
func (jobs *Jobs) Reaped(j *Job) bool {
	return j.Ended() && j.order <= jobs.reaped && (jobs.sh.Input == FromString || j.Proc.Pid != jobs.LastPid)
}

// Children returns the jobs that the shell can wait for.
func (jobs *Jobs) Children() []*Job { return slices.Clip(jobs.list) }

// HideParents stops a subshell from listing its parent's jobs.
func (jobs *Jobs) HideParents() { jobs.inherited, jobs.reaped = nil, 0 }

// Forget drops jobs from the list. The statuses of those that ended stay known.
func (jobs *Jobs) Forget(drop func(*Job) bool) {
	jobs.sh.sweepPins()
	t := &jobs.jobTable
	if t.statuses == nil || len(t.statuses) > 2*maxRemembered {
		t.statuses = map[int]int{}
	}
	t.list = slices.DeleteFunc(slices.Clone(t.list), func(j *Job) bool {
		if !drop(j) {
			return false
		}
		if j.Ended() {
			t.statuses[j.Proc.Pid] = j.Status
		}
		return true
	})
}

// PastStatus returns the status of a job that left the list.
func (jobs *Jobs) PastStatus(pid int) (int, bool) {
	status, ok := jobs.statuses[pid]
	return status, ok
}

// Await waits for the first of candidates to end. It returns nil if a trapped signal comes first.
func (jobs *Jobs) Await(candidates ...*Job) *Job {
	sh := jobs.sh
	for {
		var first *Job
		for _, j := range candidates {
			if j.Ended() && (first == nil || j.order < first.order) {
				first = j
			}
		}
		if first != nil || sh.Proc.pending.Load()&^signalBit(sigChild) != 0 {
			return first
		}
		select {
		case <-jobs.ended:
		case <-sh.Proc.Woken():
		case <-sh.Ctx.Done():
			sh.Meter.Check()
		}
	}
}
