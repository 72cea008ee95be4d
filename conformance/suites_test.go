package conformance_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/vbash-dev/vbash/internal/conformance/cases"
	"github.com/vbash-dev/vbash/internal/conformance/cmpdiff"
	"github.com/vbash-dev/vbash/internal/conformance/corpus"
	"github.com/vbash-dev/vbash/internal/conformance/runaway"
	"github.com/vbash-dev/vbash/internal/conformance/runner"
	"github.com/vbash-dev/vbash/internal/conformance/virtual"
	"github.com/vbash-dev/vbash/internal/conformance/worker"
)

func TestMain(m *testing.M) {
	worker.Serve()
	os.Exit(m.Run())
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if errors.Is(err, cases.ErrNoCorpus) && os.Getenv("CI") == "" {
			t.Skip(err)
		}
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func TestSuites(t *testing.T) {
	store := must(cases.FindStore())(t)
	for _, suite := range cases.Suites() {
		t.Run(suite.Name, func(t *testing.T) { testSuite(t, store, suite) })
	}
}

func testSuite(t *testing.T, store cases.Store, suite cases.Suite) {
	all := must(store.Load(suite))(t)
	row := runner.Row{Suite: suite.Name, Cases: len(all)}
	all = must(runner.Counted(store.Fixtures, suite.Name, all))(t)
	known := must(runner.ReadList(store.Fixtures, runner.KnownFolder, suite.Name))(t)
	shell := func(ctx context.Context, c *cases.Case) ([]cases.Output, error) {
		return virtual.Run(ctx, worker.Config(0), c)
	}
	for _, r := range runner.Run(t.Context(), shell, all, runtime.GOMAXPROCS(0), nil) {
		id, fault := r.Case.ID, r.Fault(false)
		row.Count(&r, fault)
		if surprise := known.Surprise(id, fault); surprise != "" {
			row.Unexpected++
			t.Errorf("%s: %s\n%s  again: go run ./cmd/vbash-conformance run %s", id, surprise, r.Explain(false, cmpdiff.Lines), id)
		}
		delete(known.Reasons, id)
	}
	for id := range known.Reasons {
		t.Errorf("%s is listed as a known failure, but is not a case that counts", id)
	}
	t.Log("\n" + runner.Table(runner.Cells([]runner.Row{row}), false))
}

// TestRunaway gives each script a short deadline, to be quick.
// `vbash-conformance runaway` gives the full one.
func TestRunaway(t *testing.T) {
	if testing.Short() {
		t.Skip("takes a child process for each script")
	}
	scripts := must(runaway.Load(must(cases.FindStore())(t).Fixtures))(t)
	for _, r := range runaway.Run(t.Context(), scripts, 200*time.Millisecond, runtime.GOMAXPROCS(0), nil) {
		if r.Fault != "" {
			t.Errorf("%s: %s\n%s", r.ID, r.Fault, r.Script.Script)
		}
	}
}

func TestCorpusIsThePinnedOne(t *testing.T) {
	store := must(cases.FindStore())(t)
	must(store.Load(must(cases.FindSuite("jq"))(t)))(t) // skips without a corpus
	pin := must(corpus.ReadPin(filepath.Join(store.Fixtures, cases.PinFile)))(t)
	if err := pin.Verify(filepath.Join(store.Corpus, "upstream")); err != nil {
		t.Error(err)
	}
}
