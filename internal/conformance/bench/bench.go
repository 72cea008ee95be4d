// Package bench times the workloads of fixtures/bench on vbash, on the machine's
// bash and on other virtual shells. A time counts only if the answer is bash's.
package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/internal/conformance/cases"
)

// Workload is a script to time, over the files that setup.sh writes.
type Workload struct {
	ID     string `json:"id"` // GROUP/NAME
	Script string `json:"script"`
	Fresh  bool   `json:"fresh"` // the time includes making a new, empty sandbox

	// Real is what bash runs instead, for a command that no distribution packages.
	Real string `json:"real,omitempty"`
	// Rival does the same job with ripgrep or mawk, the fastest programs of their kind.
	Rival string `json:"rival,omitempty"`
}

// HostGroup is the group of the workloads that run over a folder of the host, and not over
// the files that setup.sh writes.
const HostGroup = "host"

// Group returns the name of the workload's group.
func (w Workload) Group() string { return cases.SuiteOf(w.ID) }

// Text returns the script for call n. Agents seldom repeat a script, so no two calls
// have the same text.
func (w Workload) Text(n int) string { return fmt.Sprintf("%s # %d", w.Script, n) }

// Load reads the script that writes the input, and the workloads.
func Load(fixtures string) (setup string, workloads []Workload, err error) {
	script, errSetup := os.ReadFile(filepath.Join(fixtures, "bench", "setup.sh"))
	lines, errLines := os.ReadFile(filepath.Join(fixtures, "bench", "workloads.jsonl"))
	workloads, err = cases.DecodeLines[Workload](lines)
	return string(script), workloads, errors.Join(errSetup, errLines, err)
}

// Answer is what a shell printed, and how long it took.
type Answer struct {
	Stdout, Stderr string
	Status         int
	Elapsed        time.Duration
}

// Shell is one of the shells compared.
type Shell interface {
	Name() string
	Run(ctx context.Context, script string, fresh bool) (Answer, error)
	Close() error
}

// Timing is a shell's median time for a workload, or why it has none.
type Timing struct {
	Median time.Duration `json:"nanoseconds,omitempty"`
	Calls  int           `json:"calls,omitempty"`
	Fault  string        `json:"fault,omitempty"`
}

// Row holds a workload's timings by shell.
type Row struct {
	ID      string            `json:"id"`
	Timings map[string]Timing `json:"timings"`
}

// The faults that a table tells apart from an error.
const (
	faultWrong = "wrong"
	faultSlow  = "too slow"
)

// Rivals names the column of the workloads' Rival scripts.
const Rivals = "ripgrep, mawk"

const minCalls = 3

// Compare times w on each shell for about span. The first shell gives the right answer.
// A call may take up to timeout.
func Compare(ctx context.Context, shells []Shell, w Workload, span, timeout time.Duration) (Row, error) {
	reference := Workload{Script: cmp.Or(w.Real, w.Script), Fresh: w.Fresh}
	want, err := shells[0].Run(ctx, reference.Script, w.Fresh)
	if err == nil && want.Status != 0 {
		err = fmt.Errorf("status %d: %s", want.Status, want.Stderr)
	}
	if err != nil {
		return Row{}, fmt.Errorf("%s on %s: %w", w.ID, shells[0].Name(), err)
	}
	row := Row{ID: w.ID, Timings: map[string]Timing{}}
	row.Timings[shells[0].Name()] = measure(ctx, shells[0], reference, want, span, timeout)
	for _, shell := range shells[1:] {
		row.Timings[shell.Name()] = measure(ctx, shell, w, want, span, timeout)
	}
	if w.Rival != "" {
		row.Timings[Rivals] = measure(ctx, shells[0], Workload{Script: w.Rival}, want, span, timeout)
	}
	return row, ctx.Err()
}

func measure(ctx context.Context, shell Shell, w Workload, want Answer, span, timeout time.Duration) Timing {
	var times []time.Duration
	for start := time.Now(); len(times) <= minCalls || time.Since(start) < span; {
		callCtx, cancel := context.WithTimeout(ctx, timeout)
		got, err := shell.Run(callCtx, w.Text(len(times)), w.Fresh)
		late := callCtx.Err() != nil
		cancel()
		switch {
		case late:
			return Timing{Fault: faultSlow}
		case err != nil:
			return Timing{Fault: "error: " + err.Error()}
		case got.Stdout != want.Stdout || got.Status != want.Status:
			return Timing{Fault: strings.TrimSpace(fmt.Sprintf("%s: status %d, stdout %.60q %.200s", faultWrong, got.Status, got.Stdout, got.Stderr))}
		}
		times = append(times, got.Elapsed)
	}
	times = times[1:] // the first call warms up
	slices.Sort(times)
	return Timing{Median: times[len(times)/2], Calls: len(times)}
}
