package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/internal/conformance/cases"
	"github.com/vbash-dev/vbash/internal/conformance/cmpdiff"
	"github.com/vbash-dev/vbash/internal/conformance/runner"
	"github.com/vbash-dev/vbash/internal/conformance/worker"
)

type runCommand struct {
	filter                             *filter
	real, known, brief, strict, update bool
	format, other                      string
	jobs                               int
	timeout                            time.Duration

	store  cases.Store
	shell  runner.Shell
	report report
}

// report is what --format json prints.
type report struct {
	Suites   []runner.Row `json:"suites"`
	Failures []failure    `json:"failures"`
}

type failure struct {
	ID    string `json:"id"`
	Fault string `json:"fault"`
	Known string `json:"known,omitempty"`
}

func defineRun(flags *flag.FlagSet) action {
	r := &runCommand{filter: defineFilter(flags), report: report{Failures: []failure{}}}
	flags.BoolVar(&r.real, "real", false, "run on real bash, and judge by the lists in fixtures/real-fails")
	flags.StringVar(&r.other, "shell", "", "run on a `command` that speaks the protocol in docs/conformance.md")
	flags.BoolVar(&r.known, "known", false, "show the listed failures too")
	flags.BoolVar(&r.brief, "brief", false, "show one line for each failure")
	flags.BoolVar(&r.strict, "stderr", false, "fail a case whose stderr differs")
	flags.BoolVar(&r.update, "update", false, "rewrite the lists to fit the cases that ran, keeping their reasons")
	flags.StringVar(&r.format, "format", "text", "text, markdown or json")
	flags.IntVar(&r.jobs, "jobs", runtime.NumCPU(), "cases to run at once")
	flags.DurationVar(&r.timeout, "timeout", 30*time.Second, "time for one step")
	return r.run
}

func (r *runCommand) run(ctx context.Context, operands []string) (err error) {
	if err := checkFormat(r.format); err != nil {
		return err
	}
	if r.timeout <= 0 {
		return errors.New("--timeout must be above zero")
	}
	if r.update && r.strict {
		return errors.New("the lists are about stdout and status, so --update does not go with --stderr")
	}
	if r.other != "" && (r.update || r.real) {
		return errors.New("--shell does not go with --real or --update")
	}
	if r.store, err = cases.FindStore(); err != nil {
		return err
	}
	chosen, err := r.filter.choose(r.store, operands)
	if err != nil {
		return err
	}
	closeShell, err := r.openShell(ctx)
	if err != nil {
		return err
	}
	defer closeShell()
	for _, s := range chosen {
		if err := r.runSuite(ctx, s, operands); err != nil {
			return err
		}
	}
	if err := printReport(r.format, r.report, runner.Cells(r.report.Suites)); err != nil {
		return err
	}
	if !r.update && slices.ContainsFunc(r.report.Suites, func(row runner.Row) bool { return row.Unexpected > 0 }) {
		return errFailed
	}
	return nil
}

func (r *runCommand) openShell(ctx context.Context) (closeShell func(), err error) {
	if r.other != "" {
		pool, err := externalShell(r.other)
		if err != nil {
			return nil, err
		}
		pool.Timeout, r.shell = r.timeout, pool.Run
		return pool.Close, pool.Check()
	}
	if !r.real {
		pool := &worker.Pool{Timeout: r.timeout}
		r.shell = pool.Run
		return pool.Close, nil
	}
	bash, err := openRealBash(ctx)
	if err != nil {
		return nil, err
	}
	bash.Timeout, r.shell = r.timeout, bash.Run
	return func() {}, nil
}

func (r *runCommand) runSuite(ctx context.Context, s selection, operands []string) (err error) {
	row := runner.Row{Suite: s.suite, Cases: len(s.cases)}
	folder := runner.RealFolder
	if !r.real {
		folder = runner.KnownFolder
		if s.cases, err = runner.Counted(r.store.Fixtures, s.suite, s.cases); err != nil {
			return err
		}
	}
	list, err := runner.ReadList(r.store.Fixtures, folder, s.suite)
	if err != nil {
		return err
	}
	if r.other != "" {
		clear(list.Reasons) // They are vbash's failures, and excuse nobody else's.
	}
	results := runner.Run(ctx, r.shell, s.cases, r.jobs, progress(s.suite, len(s.cases)))
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	for i := range results {
		r.judge(&results[i], list, &row, r.known || slices.Contains(operands, results[i].Case.ID))
	}
	r.report.Suites = append(r.report.Suites, row)
	if !r.update {
		return nil
	}
	if s.whole {
		maps.DeleteFunc(list.Reasons, func(id, _ string) bool {
			return !slices.ContainsFunc(s.cases, func(c cases.Case) bool { return c.ID == id })
		})
	}
	return list.Save()
}

func (r *runCommand) judge(result *runner.Result, list *runner.List, row *runner.Row, showKnown bool) {
	id, fault := result.Case.ID, result.Fault(r.strict)
	row.Count(result, fault)
	if fault != "" {
		r.report.Failures = append(r.report.Failures, failure{id, fault, list.Reasons[id]})
	}
	if surprise := list.Surprise(id, fault); surprise != "" {
		row.Unexpected++
		r.show(result, "FAIL", surprise, "")
	} else if fault != "" && showKnown {
		r.show(result, "KNOWN", fault, list.Reasons[id])
	}
	list.Note(id, fault)
}

func (r *runCommand) show(result *runner.Result, label, fault, reason string) {
	if r.format != "text" {
		return
	}
	c := result.Case
	if c.Title != "" {
		fault = "[" + c.Title + "] " + fault
	}
	fmt.Printf("%s %s  %s\n", label, c.ID, fault)
	explanation := result.Explain(r.strict, cmpdiff.Lines)
	if r.brief || r.update || explanation == "" {
		return
	}
	if reason != "" {
		fmt.Printf("  listed: %s\n", reason)
	}
	fmt.Printf("%s  again: %s\n\n", explanation, r.reproduce(c.ID))
}

func (r *runCommand) reproduce(id string) string {
	line := "go run ./cmd/vbash-conformance run "
	if r.real {
		line += "--real "
	}
	if r.other != "" {
		line += "--shell " + cases.Quote(r.other) + " "
	}
	if r.strict {
		line += "--stderr "
	}
	if strings.ContainsAny(id, "\"'`$\\*?[]{}()<>|&;!#~") {
		id = cases.Quote(id)
	}
	return line + id
}

func checkFormat(format string) error {
	if !slices.Contains([]string{"text", "markdown", "json"}, format) {
		return fmt.Errorf("--format is text, markdown or json, not %q", format)
	}
	return nil
}

// printReport prints figures as JSON, or else cells as a table.
func printReport(format string, figures any, cells [][]string) error {
	if format != "json" {
		_, err := fmt.Print(runner.Table(cells, format == "markdown"))
		return err
	}
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(figures)
}
