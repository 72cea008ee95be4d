package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/vbash-dev/vbash/internal/conformance/cases"
	"github.com/vbash-dev/vbash/internal/conformance/runaway"
)

func defineRunaway(flags *flag.FlagSet) action {
	f := defineFilter(flags)
	deadline := flags.Duration("timeout", 2*time.Second, "each script's deadline; it may take a second more")
	jobs := flags.Int("jobs", runtime.NumCPU(), "scripts to run at once")
	verbose := flags.Bool("v", false, "show how every script ended")
	return func(ctx context.Context, names []string) error {
		store, err := cases.FindStore()
		if err != nil {
			return err
		}
		scripts, err := runaway.Load(store.Fixtures)
		if err != nil {
			return err
		}
		scripts = slices.DeleteFunc(scripts, func(s runaway.Script) bool {
			named := len(names) == 0 || slices.Contains(names, s.Topic) || slices.Contains(names, s.ID)
			return !named || f.rejects(cases.Case{ID: s.ID, Steps: []cases.Step{{Script: s.Script}}})
		})
		if len(scripts) == 0 {
			return errors.New("no script matches")
		}
		results := runaway.Run(ctx, scripts, *deadline, *jobs, progress("runaway", len(scripts)))
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return reportRunaway(results, *verbose)
	}
}

func reportRunaway(results []runaway.Result, verbose bool) error {
	var failed int
	var slowest, largest, fullest runaway.Result
	for _, r := range results {
		if r.Fault != "" {
			failed++
			fmt.Printf("FAIL %s  %.2000s\n    %.300s\n", r.ID, r.Fault, r.Script.Script)
		} else if verbose {
			fmt.Printf("ok   %-45s %-9s %5.2f s %5d MiB, %4d live\n", r.ID, r.Limit, r.Elapsed.Seconds(), r.PeakRSS>>20, r.PeakLive>>20)
		}
		if r.Elapsed >= slowest.Elapsed {
			slowest = r
		}
		if r.PeakRSS >= largest.PeakRSS {
			largest = r
		}
		if r.PeakLive >= fullest.PeakLive {
			fullest = r
		}
	}
	fmt.Printf("longest: %.2f s (%s); largest: %d MiB (%s)\n", slowest.Elapsed.Seconds(), slowest.ID, largest.PeakRSS>>20, largest.ID)
	fmt.Printf("most alive: %d MiB (%s)\n", fullest.PeakLive>>20, fullest.ID)
	fmt.Printf("runaway: %d passed, %d failed\n", len(results)-failed, failed)
	if failed > 0 {
		return errFailed
	}
	return nil
}
