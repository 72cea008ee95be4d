// Package runaway checks that the limits stop scripts that would never end, or would
// fill the machine. These scripts must never be run in a real shell.
package runaway

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/vbash-dev/vbash/internal/conformance/cases"
	"github.com/vbash-dev/vbash/internal/conformance/runner"
	"github.com/vbash-dev/vbash/internal/conformance/worker"
)

// What a script may take: time past its deadline, and resident memory.
const (
	maxOverrun = time.Second
	maxRSS     = 1 << 30
	maxLive    = 2 * 256 << 20 // twice the default memory limit
)

// Script is one line of fixtures/runaway/*.jsonl.
type Script struct {
	ID        string `json:"id"`
	Script    string `json:"script"`
	MayFinish bool   `json:"may_finish"` // an answer or an ordinary error is fine too
	Topic     string `json:"-"`          // the name of its file
}

// Load reads every script, except Python's where its runtime is missing.
func Load(fixtures string) ([]Script, error) {
	dir := filepath.Join(fixtures, "runaway")
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var all []Script
	for _, entry := range entries {
		if entry.Name() == "python.jsonl" && !worker.HasPython() {
			continue
		}
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		scripts, err := cases.DecodeLines[Script](data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Name(), err)
		}
		for _, s := range scripts {
			s.Topic = entry.Name()[:len(entry.Name())-len(filepath.Ext(entry.Name()))]
			all = append(all, s)
		}
	}
	return all, nil
}

// Result is how a script ended, and what is wrong with that, if anything.
type Result struct {
	Script
	worker.Stop
	Fault string
}

// Run runs each script in a child process, jobs at a time.
func Run(ctx context.Context, scripts []Script, deadline time.Duration, jobs int, progress func(done int)) []Result {
	results := make([]Result, len(scripts))
	for _, s := range slices.CompactFunc(slices.Clone(scripts), func(a, b Script) bool { return a.Topic == b.Topic }) {
		worker.Precompile(s.Script)
	}
	runner.Parallel(len(scripts), jobs, progress, func(i int) { results[i] = run(ctx, scripts[i], deadline) })
	// A busy machine makes a script late too, so a late one gets a second try alone.
	for i, r := range results {
		if r.Elapsed > deadline+maxOverrun {
			results[i] = run(ctx, r.Script, deadline)
		}
	}
	return results
}

func run(ctx context.Context, s Script, deadline time.Duration) Result {
	if ctx.Err() != nil {
		return Result{Script: s, Fault: ctx.Err().Error()}
	}
	stop, err := worker.Runaway(ctx, s.Script, deadline)
	if err != nil {
		return Result{s, stop, err.Error()}
	}
	return Result{s, stop, fault(s, stop, deadline)}
}

func fault(s Script, stop worker.Stop, deadline time.Duration) string {
	switch {
	case stop.Panicked:
		return "a command panicked"
	case stop.Limit == "" && !s.MayFinish:
		return fmt.Sprintf("ended with status %d, and not by a limit", stop.Status)
	case stop.Limit != "" && !stop.Announced:
		return "stderr does not end with the limit's message"
	case stop.Elapsed > deadline+maxOverrun:
		return fmt.Sprintf("stopped %s after its deadline", (stop.Elapsed - deadline).Round(time.Millisecond))
	case stop.PeakRSS >= maxRSS:
		return fmt.Sprintf("took %d MiB", stop.PeakRSS>>20)
	case stop.PeakLive >= maxLive:
		return fmt.Sprintf("kept %d MiB alive", stop.PeakLive>>20)
	case stop.Leaked > 0:
		return fmt.Sprintf("left %d goroutines behind", stop.Leaked)
	case !stop.Usable:
		return "left the sandbox unusable"
	}
	return ""
}
