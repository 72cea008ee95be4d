package bench

import (
	"context"
	"slices"
	"time"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/conformance/cases"
	"github.com/vbash-dev/vbash/internal/conformance/realbash"
	"github.com/vbash-dev/vbash/internal/conformance/runner"
	"github.com/vbash-dev/vbash/internal/conformance/virtual"
)

// ReplayGroup is the group of the workloads that each replay a whole suite.
const ReplayGroup = "replay"

// Replay times one pass over a suite's cases, leaving out those that vbash fails.
//
// The cases write to absolute paths, so bash has to run in the jail. The jail's cost,
// measured with empty scripts, is taken off, and that of starting bash is put back.
func Replay(ctx context.Context, id string, list []cases.Case, bash *Bash, jail *realbash.Bash) (Row, error) {
	start, err := Compare(ctx, []Shell{bash}, Workload{Script: ":"}, time.Second/4, time.Minute)
	if err != nil {
		return Row{}, err
	}
	inProcess := func(ctx context.Context, c *cases.Case) ([]cases.Output, error) {
		return virtual.Run(ctx, vbash.Config{}, c)
	}
	var ours, theirs Timing
	for _, result := range runner.Run(ctx, inProcess, list, 1, nil) {
		if result.Fault(false) != "" {
			continue
		}
		steps := len(result.Case.Steps)
		jailed := runner.Run(ctx, jail.Run, []cases.Case{*result.Case, emptied(*result.Case)}, 1, nil)
		theirs.Median += jailed[0].Elapsed - jailed[1].Elapsed + time.Duration(steps)*start.Timings[bash.Name()].Median
		ours.Median += result.Elapsed
		theirs.Calls += steps
		ours.Calls += steps
	}
	return Row{ID: id, Timings: map[string]Timing{bash.Name(): theirs, Vbash{}.Name(): ours}}, ctx.Err()
}

// emptied returns the case with scripts that do nothing.
func emptied(c cases.Case) cases.Case {
	c.Steps = slices.Repeat([]cases.Step{{Script: ":"}}, len(c.Steps))
	return c
}
