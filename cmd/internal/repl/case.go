package repl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/conformance/cases"
	"github.com/vbash-dev/vbash/internal/conformance/runner"
	"github.com/vbash-dev/vbash/internal/conformance/virtual"
)

func (r *REPL) openCase(name string) error {
	if name == "" {
		if r.current == r.home {
			return errors.New("needs a NAME, such as jobs/NAME or oils/alias:10")
		}
		r.closeCase()
		return nil
	}
	c, err := findCase(name)
	if err != nil {
		return err
	}
	own := r.options.Config
	sandbox, err := virtual.NewSandbox(context.Background(), vbash.Config{Commands: own.Commands, Limits: own.Limits, Middleware: own.Middleware}, c)
	if err != nil {
		return err
	}
	r.closeCase()
	r.current, r.status = newWorkspace(sandbox, nil), 0
	r.current.opened = c
	r.begin("")
	r.printf("%s", runner.Describe(c))
	r.note("Its files are here. :run runs it, and :case goes back.")
	return nil
}

func (r *REPL) closeCase() {
	if r.current != r.home {
		_ = r.current.shell.Close() // it never fails
		r.current = r.home
	}
}

// findCase takes an ID, or a part of one that only one case has.
func findCase(name string) (*cases.Case, error) {
	store, err := cases.FindStore()
	if err != nil {
		return nil, err
	}
	suites := cases.Suites()
	if suite, err := cases.FindSuite(name); err == nil {
		suites = []cases.Suite{suite}
	}
	var found []cases.Case
	for _, suite := range suites {
		list, err := store.Load(suite)
		if err != nil && (len(suites) == 1 || !errors.Is(err, cases.ErrNoCorpus)) {
			return nil, err
		}
		found = append(found, slices.DeleteFunc(list, func(c cases.Case) bool { return !strings.Contains(c.ID, name) })...)
	}
	var ids []string
	for i, c := range found {
		if c.ID == name || len(found) == 1 {
			return &found[i], nil
		}
		ids = append(ids, c.ID)
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("no case matches %s", name)
	}
	return nil, fmt.Errorf("%d cases match, such as\n  %s", len(ids), strings.Join(ids[:min(len(ids), 8)], "\n  "))
}

func (r *REPL) runCase(string) error {
	w := r.current
	if w.opened == nil {
		return errors.New("no case is open; use :case NAME")
	}
	if err := w.shell.Rollback(context.Background(), w.start); err != nil {
		return err
	}
	w.past = nil
	result := runner.Result{Case: w.opened}
	r.foreground(func(ctx context.Context, _ *clock) {
		result.Outputs, result.Err = virtual.RunSteps(ctx, w.sandbox, w.opened, budget.None)
	})
	if fault := result.Fault(false); fault != "" {
		r.printf("%s\n%s", r.paint(red, "differs from real bash: "+fault), result.Explain(true, differingLines))
	} else if result.Fault(true) != "" {
		r.printf("%s\n%s", r.paint(green, "passes, though stderr differs"), result.Explain(true, differingLines))
	} else {
		r.printf("%s\n", r.paint(green, "passes"))
	}
	return nil
}

// differingLines shows both sides whole, but for the lines that they start and end with.
func differingLines(want, got []string) string {
	for len(want) > 0 && len(got) > 0 && want[0] == got[0] {
		want, got = want[1:], got[1:]
	}
	for len(want) > 0 && len(got) > 0 && want[len(want)-1] == got[len(got)-1] {
		want, got = want[:len(want)-1], got[:len(got)-1]
	}
	var b strings.Builder
	for i, lines := range [][]string{want, got} {
		for _, line := range lines {
			fmt.Fprintf(&b, "%c %q\n", "-+"[i], line)
		}
	}
	return b.String()
}
