package main

import (
	"context"
	"errors"
	"flag"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/internal/conformance/cases"
	"github.com/vbash-dev/vbash/internal/conformance/external"
	"github.com/vbash-dev/vbash/internal/conformance/runner"
	"github.com/vbash-dev/vbash/internal/conformance/worker"
)

type compareCommand struct {
	filter        *filter
	others        []*external.Pool
	peers, format string
	jobs          int
	timeout       time.Duration
}

// comparison is one suite's row, and what --format json prints of it.
type comparison struct {
	Suite   string         `json:"suite"`
	Counted int            `json:"counted"`
	Passed  map[string]int `json:"passed"`
}

func defineCompare(flags *flag.FlagSet) action {
	c := &compareCommand{filter: defineFilter(flags)}
	flags.StringVar(&c.peers, "peers", "", "a `folder` whose node_modules has just-bash or @everruns/bashkit")
	flags.Func("shell", "a `command` that speaks the protocol in docs/conformance.md; may be repeated", func(command string) error {
		pool, err := externalShell(command)
		c.others = append(c.others, pool)
		return err
	})
	flags.StringVar(&c.format, "format", "text", "text, markdown or json")
	flags.IntVar(&c.jobs, "jobs", runtime.NumCPU(), "cases to run at once")
	flags.DurationVar(&c.timeout, "timeout", 30*time.Second, "time for one step")
	return c.run
}

// externalShell splits command at spaces.
func externalShell(command string) (*external.Pool, error) {
	words := strings.Fields(command)
	if len(words) == 0 {
		return nil, errors.New("the command is empty")
	}
	return &external.Pool{Name: command, Command: words}, nil
}

func (c *compareCommand) run(ctx context.Context, operands []string) error {
	store, err := cases.FindStore()
	if err := errors.Join(err, checkFormat(c.format), c.addPeers()); err != nil {
		return err
	}
	chosen, err := c.filter.choose(store, operands)
	if err != nil {
		return err
	}
	ours := &worker.Pool{Timeout: c.timeout}
	defer ours.Close()
	names, shells := []string{"vbash"}, []runner.Shell{ours.Run}
	for _, pool := range c.others {
		pool.Timeout = c.timeout
		defer pool.Close()
		if err := pool.Check(); err != nil {
			return err
		}
		names, shells = append(names, pool.Name), append(shells, pool.Run)
	}
	var rows []comparison
	for _, s := range chosen {
		list, err := runner.Counted(store.Fixtures, s.suite, slices.DeleteFunc(s.cases, needsTestCommands))
		if err != nil {
			return err
		}
		row := comparison{Suite: s.suite, Counted: len(list), Passed: map[string]int{}}
		for i, shell := range shells {
			row.Passed[names[i]] = passed(runner.Run(ctx, shell, list, c.jobs, progress(s.suite+" on "+names[i], len(list))))
		}
		rows = append(rows, row)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return printReport(c.format, rows, comparisonCells(names, rows))
}

func (c *compareCommand) addPeers() error {
	if c.peers == "" && len(c.others) == 0 {
		return errors.New("name another shell with --peers or --shell")
	}
	if c.peers == "" {
		return nil
	}
	peers, err := external.FindPeers(c.peers)
	for _, peer := range peers {
		c.others = append(c.others, peer.Pool())
	}
	return err
}

// needsTestCommands reports whether the case calls one of the Python programs of
// the Oils suite, which other shells do not have.
func needsTestCommands(c cases.Case) bool {
	return c.Oils && slices.ContainsFunc(c.Steps, func(s cases.Step) bool { return strings.Contains(s.Script, ".py") })
}

func passed(results []runner.Result) (n int) {
	for i := range results {
		if results[i].Fault(false) == "" {
			n++
		}
	}
	return n
}

func comparisonCells(names []string, rows []comparison) [][]string {
	cells := [][]string{append([]string{"suite", "counted"}, names...)}
	for _, row := range rows {
		line := []string{row.Suite, strconv.Itoa(row.Counted)}
		for _, name := range names {
			line = append(line, runner.Share(row.Passed[name], row.Counted))
		}
		cells = append(cells, line)
	}
	return cells
}
