//go:build race

package virtual_test

import (
	"context"
	"errors"
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/conformance/cases"
	"github.com/vbash-dev/vbash/internal/conformance/runner"
	"github.com/vbash-dev/vbash/internal/conformance/virtual"
)

// TestSuitesUnderRaceDetector leaves the answers to package conformance, whose sqlite3
// and js-exec take minutes to compile for the detector.
func TestSuitesUnderRaceDetector(t *testing.T) {
	store, err := cases.FindStore()
	if err != nil {
		t.Fatal(err)
	}
	shell := func(ctx context.Context, c *cases.Case) ([]cases.Output, error) {
		return virtual.Run(ctx, vbash.Config{Limits: vbash.Limits{Timeout: 2 * time.Second}}, c)
	}
	for _, name := range []string{"cases", "reports", "jobs", "agents", "oils"} {
		t.Run(name, func(t *testing.T) {
			suite, errFind := cases.FindSuite(name)
			all, err := store.Load(suite)
			if errors.Is(err, cases.ErrNoCorpus) && os.Getenv("CI") == "" {
				t.Skip(err)
			}
			if err := errors.Join(errFind, err); err != nil {
				t.Fatal(err)
			}
			for _, r := range runner.Run(t.Context(), shell, all, runtime.GOMAXPROCS(0), nil) {
				if _, limit := errors.AsType[*vbash.LimitError](r.Err); r.Err != nil && !limit {
					t.Errorf("%s: %v", r.Case.ID, r.Err)
				}
			}
		})
	}
}
