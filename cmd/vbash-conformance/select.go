package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/conformance/cases"
	"github.com/vbash-dev/vbash/internal/conformance/runner"
)

// filter narrows the cases that the operands name.
type filter struct{ name, script *regexp.Regexp }

func defineFilter(flags *flag.FlagSet) *filter {
	var f filter
	into := func(re **regexp.Regexp) func(string) error {
		return func(text string) (err error) {
			*re, err = regexp.Compile(text)
			return err
		}
	}
	flags.Func("name", "only cases whose ID or title matches this `regexp`", into(&f.name))
	flags.Func("script", "only cases with a script that matches this `regexp`", into(&f.script))
	return &f
}

func (f *filter) rejects(c cases.Case) bool {
	if f.name != nil && !f.name.MatchString(c.ID) && !f.name.MatchString(c.Title) {
		return true
	}
	return f.script != nil && !slices.ContainsFunc(c.Steps, func(s cases.Step) bool { return f.script.MatchString(s.Script) })
}

// selection is the chosen cases of one suite.
type selection struct {
	suite string
	cases []cases.Case
	whole bool
}

func (f *filter) choose(store cases.Store, prefixes []string) ([]selection, error) {
	for i, prefix := range prefixes {
		if strings.HasSuffix(prefix, ".txtar") {
			prefixes[i] = cases.FilePrefix("cases", prefix)
		}
		if _, err := cases.FindSuite(prefixes[i]); err != nil {
			return nil, err
		}
	}
	var chosen []selection
	for _, suite := range cases.Suites() {
		own := slices.DeleteFunc(slices.Clone(prefixes), func(p string) bool { return cases.SuiteOf(p) != suite.Name })
		if len(prefixes) > 0 && len(own) == 0 {
			continue
		}
		list, err := load(store, suite, own)
		if err != nil {
			return nil, err
		}
		whole := *f == filter{} && (len(own) == 0 || slices.Contains(own, suite.Name))
		list = slices.DeleteFunc(list, f.rejects)
		if len(list) > 0 {
			chosen = append(chosen, selection{suite.Name, list, whole})
		}
	}
	if len(chosen) == 0 {
		return nil, errors.New("no case matches")
	}
	return chosen, nil
}

// load skips a missing suite only if nobody asked for it, and never in CI.
func load(store cases.Store, suite cases.Suite, prefixes []string) ([]cases.Case, error) {
	list, err := store.Load(suite, prefixes...)
	if errors.Is(err, cases.ErrNoCorpus) && len(prefixes) == 0 && os.Getenv("CI") == "" {
		fmt.Fprintln(os.Stderr, "skipped", err)
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	for _, prefix := range prefixes {
		if !slices.ContainsFunc(list, func(c cases.Case) bool { return cases.Under(c.ID, prefix) }) {
			return nil, fmt.Errorf("no case matches %s", prefix)
		}
	}
	return list, nil
}

func defineShow(flags *flag.FlagSet) action {
	f := defineFilter(flags)
	idsOnly := flags.Bool("ids", false, "print only IDs and titles")
	return func(_ context.Context, operands []string) error {
		store, err := cases.FindStore()
		if err != nil {
			return err
		}
		chosen, err := f.choose(store, operands)
		for _, s := range chosen {
			for _, c := range s.cases {
				if *idsOnly {
					fmt.Println(strings.TrimSpace(c.ID + " " + c.Title))
				} else {
					fmt.Print(runner.Describe(&c))
				}
			}
		}
		return err
	}
}
