package vbash

import (
	"context"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/sandbox/analysis"
)

// Analysis is what a script's text shows, whether or not a run would reach it.
// Each list is in the order of the text.
type Analysis struct {
	// Commands holds builtins and functions too, and what runs through xargs, env,
	// timeout, find -exec, eval, trap and bash -c where the text spells it out.
	Commands []Finding
	// Functions holds the functions that the script defines.
	Functions []Finding
	// Reads and Writes hold the files of redirections, and not those of arguments.
	Reads, Writes []Finding
	// Unknown holds the places where only a run could tell, each with its reason.
	Unknown []Finding
}

// Finding is one place in a script.
type Finding struct {
	Line   int
	Text   string // a name without its quotes, or a reason
	Source string // the command or redirection, as written
}

// Analyze lists a script's commands and redirect targets without running it. It is
// for showing and routing: data can still become code, as in arithmetic on a
// variable, so refuse commands with Config.Middleware.
//
// The error is a syntax error, a [*LimitError] of the default limits, or ctx's.
func Analyze(ctx context.Context, script string) (Analysis, error) {
	var a Analysis
	lists := [...]*[]Finding{
		analysis.Command: &a.Commands, analysis.Function: &a.Functions,
		analysis.Read: &a.Reads, analysis.Write: &a.Writes, analysis.Unknown: &a.Unknown,
	}
	err := underBudget(ctx, Limits{}, func(m *budget.Meter) error {
		return analysis.Script(m, script, func(kind analysis.Kind, line int, text, source string) {
			*lists[kind] = append(*lists[kind], Finding{line, text, source})
		})
	})
	if err != nil {
		return Analysis{}, err
	}
	return a, nil
}

// underBudget gives work that is not a script the limits of a run.
func underBudget(ctx context.Context, limits Limits, work func(m *budget.Meter) error) (err error) {
	ctx, b := budget.Start(ctx, limits)
	defer b.End()
	defer budget.Catch(&err)
	return work(budget.NewMeter(ctx))
}
