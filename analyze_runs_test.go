package vbash_test

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/conformance/cases"
	"github.com/vbash-dev/vbash/vfs"
)

func realisticCases() (all []cases.Case) {
	for _, name := range []string{"fixtures/jobs.jsonl", "fixtures/reports.jsonl"} {
		all = append(all, must(cases.ParseJSONL("", must(os.ReadFile(name))))...)
	}
	return all
}

func sandboxFor(c *cases.Case, cfg vbash.Config) *vbash.Sandbox {
	files, dirs := c.Tree()
	cfg.Files, cfg.Dir, cfg.Env = files, c.WorkDir(), c.Env
	sandbox := must(vbash.New(cfg))
	for _, dir := range dirs {
		must(0, vfs.MkdirAll(context.Background(), sandbox.FS(), dir, 0o755))
	}
	return sandbox
}

// Whatever runs, Analyze has listed it or has said that it cannot know.
func TestAnalyzeMissesNothingThatRuns(t *testing.T) {
	var sure, unsure, refused int
	for _, c := range realisticCases() {
		var ran journal
		sandbox := sandboxFor(&c, vbash.Config{Middleware: func(_ context.Context, call vbash.Call, next func() int) error {
			ran.add(path.Base(call.Args[0]))
			next()
			return nil
		}})
		for _, step := range c.Steps {
			ran.lines = nil
			_, _ = sandbox.Exec(t.Context(), step.Script)
			switch a, err := vbash.Analyze(t.Context(), step.Script); {
			case err != nil:
				refused++
			case len(a.Unknown) > 0:
				unsure++
			default:
				sure++
				missed := slices.DeleteFunc(ran.lines, func(name string) bool {
					return slices.ContainsFunc(a.Commands, func(f vbash.Finding) bool { return strings.TrimSpace(path.Base(f.Text)) == name })
				})
				if len(missed) > 0 {
					t.Errorf("%s: %q ran in\n%s", c.ID, missed, step.Script)
				}
			}
		}
	}
	t.Logf("%d scripts are known in full, %d in part, and %d do not parse", sure, unsure, refused)
	if sure < 3*(unsure+refused) {
		t.Fail()
	}
}
