// Package runner runs cases on a shell, judges the answers against the lists of
// expected failures, and reports.
package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vbash-dev/vbash/internal/conformance/cases"
)

// Shell runs a case. It returns the outputs of the steps that finished, and why the
// next did not. It must be safe for concurrent use.
type Shell func(ctx context.Context, c *cases.Case) ([]cases.Output, error)

// Result is a shell's answer to one case.
type Result struct {
	Case    *cases.Case
	Outputs []cases.Output
	Err     error
	Elapsed time.Duration
}

// Run runs the cases, jobs at a time. progress, if not nil, is told how many are done.
func Run(ctx context.Context, shell Shell, list []cases.Case, jobs int, progress func(done int)) []Result {
	results := make([]Result, len(list))
	Parallel(len(list), jobs, progress, func(i int) {
		r := Result{Case: &list[i], Err: ctx.Err()}
		if start := time.Now(); r.Err == nil {
			r.Outputs, r.Err = shell(ctx, r.Case)
			r.Elapsed = time.Since(start)
		}
		results[i] = r
	})
	return results
}

// Parallel calls work with each number below n, jobs at a time.
func Parallel(n, jobs int, progress func(done int), work func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	var mu sync.Mutex
	done := 0
	for range max(jobs, 1) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				work(i)
				if progress != nil {
					mu.Lock()
					done++
					progress(done)
					mu.Unlock()
				}
			}
		})
	}
	workers.Wait()
}

// Fault says in one line why the case failed, or "" if it passed. With strict, a
// difference in stderr is a fault too.
func (r *Result) Fault(strict bool) string {
	i := r.failedStep(strict)
	if i < 0 {
		return ""
	}
	step, where := &r.Case.Steps[i], ""
	if len(r.Case.Steps) > 1 {
		where = fmt.Sprintf("step %d: ", i+1)
	}
	if step.Unrecorded {
		return where + "not recorded yet"
	}
	if i == len(r.Outputs) {
		return where + firstLine(fmt.Sprint(r.Err))
	}
	out := r.Outputs[i]
	fault := "stderr differs"
	switch {
	case !step.StatusMatches(out.Status):
		fault = fmt.Sprintf("status %d, want %d", out.Status, step.Statuses[0])
	case !step.StdoutMatches(out.Stdout):
		fault = "stdout differs"
	}
	if out.Stderr != "" && out.Stderr != step.Stderr {
		fault += ": " + firstLine(out.Stderr)
	}
	return where + fault
}

// failedStep returns the index of the first step that failed, or -1.
func (r *Result) failedStep(strict bool) int {
	for i := range r.Case.Steps {
		step := &r.Case.Steps[i]
		if i == len(r.Outputs) || step.Unrecorded {
			return i
		}
		out := r.Outputs[i]
		if !step.StatusMatches(out.Status) || !step.StdoutMatches(out.Stdout) ||
			strict && r.knowsStderr(step) && !step.StderrMatches(out.Stderr) {
			return i
		}
	}
	return -1
}

// knowsStderr is false where an empty Stderr means only that the suite records none.
func (r *Result) knowsStderr(step *cases.Step) bool {
	return step.Stderr != "" || !slices.Contains([]string{"oils", "jq", "grep", "sed"}, r.Case.Suite())
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	line = strings.Map(func(r rune) rune { return max(r, ' ') }, line)
	return fmt.Sprintf("%.120s", line)
}
