package vbash_test

import (
	"context"
	"maps"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/vbash-dev/vbash"
)

var fuzzLimits = vbash.Limits{
	Timeout: 100 * time.Millisecond, Memory: 8 << 20, FileBytes: 1 << 20, Files: 200, Output: 64 << 10, Depth: 20, Jobs: 16, Steps: 5000,
}

// No script makes a command panic, or Exec hang.
func FuzzExec(f *testing.F) {
	for i, c := range realisticCases() {
		if script := c.Steps[0].Script; i%4 == 0 && len(script) < 300 {
			f.Add(script)
		}
	}
	f.Add(busyScript)
	files := map[string]string{"/home/user/f": "b 2\na 1\n", "/home/user/d/j.json": `{"a": [1, "x"]}`}
	f.Fuzz(func(t *testing.T, script string) {
		result, _ := must(vbash.New(vbash.Config{Files: files, Limits: fuzzLimits})).Exec(t.Context(), script, vbash.WithMergedOutput())
		if strings.Contains(result.Stdout, "internal error") && !strings.Contains(script, "internal") {
			t.Error(result.Stdout)
		}
	})
}

// Whatever state a script leaves, restoring it gives it back and runs no command of the script's.
func FuzzShellState(f *testing.F) {
	f.Add(busyScript)
	f.Add(`declare -A m; m['$(: >ran)']=1; a=('$(: >ran)' "'"); declare -i n=2; s='b[$(: >ran)]'; declare -i s; declare -n r='a[1]'`)
	f.Add("f() { case $1 in a|b) cat <<'E' ;;\n$(: >ran)\nE\nesac; } >x; alias 'a=b c'; trap ': >ran' ERR RETURN; set -eT; IFS=:")
	startsJobs := regexp.MustCompile(`&|coproc|[<>]\(`)
	f.Fuzz(func(t *testing.T, script string) {
		if startsJobs.MatchString(script) {
			t.Skip("a job could write meanwhile")
		}
		restoring, cfg := false, vbash.Config{Limits: fuzzLimits}
		cfg.Limits.Timeout = 2 * time.Second // restoring has it too
		cfg.OnWrite = func(_ context.Context, w vbash.Write) error {
			if restoring {
				t.Errorf("restoring made a change: %+v", w)
			}
			return nil
		}
		shell := must(vbash.New(cfg)).NewShell()
		defer func() { restoring = false; _ = shell.Close() }()
		if _, err := shell.Exec(t.Context(), script); err != nil {
			t.Skip(err)
		}
		want := shell.Vars()
		restoring = true
		if err := shell.Rollback(t.Context(), must(shell.Checkpoint(t.Context()))); err != nil {
			t.Fatal(err)
		}
		if got := shell.Vars(); !maps.Equal(got, want) {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	})
}
