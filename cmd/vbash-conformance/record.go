package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/conformance/cases"
	"github.com/vbash-dev/vbash/internal/conformance/runner"
)

func defineRecord(flags *flag.FlagSet) action {
	f := defineFilter(flags)
	onlyNew := flags.Bool("new", false, "only cases that have no expected output yet")
	skip := func(c *cases.Case) bool {
		return f.rejects(*c) || *onlyNew && !slices.ContainsFunc(c.Steps, func(s cases.Step) bool { return s.Unrecorded })
	}
	return func(ctx context.Context, names []string) error {
		if len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return !strings.HasSuffix(name, ".txtar") }) {
			return errors.New("record takes .txtar files")
		}
		bash, err := openRealBash(ctx)
		if err != nil {
			return err
		}
		shell := func(ctx context.Context, c *cases.Case) ([]cases.Output, error) {
			if skip(c) {
				return nil, nil
			}
			return bash.Run(ctx, c)
		}
		var errs []error
		for _, name := range names {
			errs = append(errs, recordFile(ctx, shell, name))
		}
		return errors.Join(errs...)
	}
}

func recordFile(ctx context.Context, shell runner.Shell, name string) error {
	data, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	list, err := cases.ParseTxtar(cases.FilePrefix("cases", name), data)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	results := runner.Run(ctx, shell, list, runtime.NumCPU(), progress(name, len(list)))
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	var errs []error
	outputs := make([][]cases.Output, len(list))
	recorded, changed := 0, 0
	for i, r := range results {
		if r.Err != nil {
			errs = append(errs, fmt.Errorf("%s was not recorded: %w", r.Case.ID, r.Err))
		} else if outputs[i] = r.Outputs; r.Outputs != nil {
			recorded++
			if r.Fault(true) != "" {
				changed++
			}
		}
	}
	if data, err = cases.Record(data, outputs); err != nil {
		return err
	}
	fmt.Printf("%s: %d recorded, %d new or changed\n", name, recorded, changed)
	return errors.Join(append(errs, os.WriteFile(name, data, 0o644))...)
}
