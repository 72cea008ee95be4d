// Package eval measures how reliably the agent does tasks on a Knock account. Each
// trial gets a fresh local account, and is graded on the calls that it made, on the
// account and the answer that it left, and by a model.
package eval

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"sync"

	"github.com/vbash-dev/vbash/agent"
	"github.com/vbash-dev/vbash/agent/internal/model"
)

// Config says what to measure.
type Config struct {
	// Agent is the agent under test. A trial adds the Knock plug-in, and has its own
	// database and its task's Allow.
	Agent      agent.Config
	JudgeModel string
	Tasks      fs.FS    // NAME.yaml files; default: the built-in tasks
	Only       []string // names of tasks; default all
	Trials     int      // k, for each task; default 3
	Parallel   int      // trials at once; default 4
}

// Report is the result. Its JSON is meant for a nightly job to keep.
type Report struct {
	K int `json:"k"`
	// PassK[i] is pass^(i+1): the chance that so many trials of a task all pass,
	// averaged over the tasks. The last is the share of tasks that never failed.
	PassK []float64    `json:"pass_k"`
	Tasks []TaskReport `json:"tasks"`
}

// TaskReport is the trials of one task.
type TaskReport struct {
	Name   string  `json:"name"`
	Passed int     `json:"passed"`
	Trials []Trial `json:"trials"`
}

// Trial is one run of a task. It passed if it has no failures.
type Trial struct {
	Failures []string    `json:"failures"`
	Calls    []string    `json:"calls"` // each a tool's name and its input
	Answer   string      `json:"answer"`
	Usage    agent.Usage `json:"usage"`
}

// Run runs the trials. An error means that something other than the agent's work
// went wrong, such as a call of the API, so that there is no fair figure.
func Run(ctx context.Context, cfg Config) (Report, error) {
	cfg.Trials, cfg.Parallel, cfg.JudgeModel = cmp.Or(cfg.Trials, 3), cmp.Or(cfg.Parallel, 4), cmp.Or(cfg.JudgeModel, model.Judge)
	if cfg.Trials < 0 || cfg.Parallel < 0 {
		return Report{}, errors.New("the number of trials must not be negative")
	}
	tasks, err := loadTasks(cfg.Tasks, cfg.Only)
	if err != nil {
		return Report{}, err
	}
	judge, err := model.New(cfg.Agent.APIKey, cfg.Agent.BaseURL)
	if err != nil {
		return Report{}, err
	}
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	report := Report{K: cfg.Trials, Tasks: make([]TaskReport, len(tasks))}
	slots := make(chan struct{}, cfg.Parallel)
	var running sync.WaitGroup
	for i, t := range tasks {
		report.Tasks[i] = TaskReport{Name: t.name, Trials: make([]Trial, cfg.Trials)}
		for n := 0; n < cfg.Trials && ctx.Err() == nil; n++ {
			slots <- struct{}{}
			running.Go(func() {
				defer func() { <-slots }()
				trial := &trial{task: t, cfg: cfg, judge: judge, Trial: &report.Tasks[i].Trials[n]}
				if err := trial.run(ctx); err != nil {
					abort(err)
				}
			})
		}
	}
	running.Wait()
	if ctx.Err() != nil {
		return Report{}, context.Cause(ctx)
	}
	report.count()
	return report, nil
}

// count estimates pass^j for a task with c passes in k trials as C(c, j) / C(k, j).
func (r *Report) count() {
	r.PassK = make([]float64, r.K)
	for i := range r.Tasks {
		t := &r.Tasks[i]
		for _, trial := range t.Trials {
			if len(trial.Failures) == 0 {
				t.Passed++
			}
		}
		chance := 1.0
		for j := range t.Passed {
			chance *= float64(t.Passed-j) / float64(r.K-j)
			r.PassK[j] += chance
		}
	}
	for j := range r.PassK {
		r.PassK[j] /= float64(len(r.Tasks))
	}
}
