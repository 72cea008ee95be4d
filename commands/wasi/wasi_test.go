package wasi_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/wasi"
	"github.com/vbash-dev/vbash/internal/testing/shelltest"
)

// buildTool compiles testdata/tool for WASI.
var buildTool = sync.OnceValues(func() (commands.Command, error) {
	dir, err := os.MkdirTemp("", "wasi")
	if err != nil {
		return commands.Command{}, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	build := exec.Command("go", "build", "-o", filepath.Join(dir, "tool.wasm"), "-buildvcs=false", "./testdata/tool")
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if output, err := build.CombinedOutput(); err != nil {
		return commands.Command{}, fmt.Errorf("%w: %s", err, output)
	}
	module, err := os.ReadFile(filepath.Join(dir, "tool.wasm"))
	if err != nil {
		return commands.Command{}, err
	}
	return wasi.Command(context.Background(), "tool", module)
})

func runTool(t *testing.T, cfg vbash.Config, script string) (vbash.Result, error) {
	t.Helper()
	tool, err := buildTool()
	if err != nil {
		t.Fatal(err)
	}
	cfg.Commands = []commands.Command{tool}
	return shelltest.New(t, cfg).Exec(t.Context(), script, vbash.WithMergedOutput())
}

func TestGoProgram(t *testing.T) {
	host := filepath.Join(t.TempDir(), "secret")
	if err := os.WriteFile(host, []byte(shelltest.Secret), 0o600); err != nil {
		t.Fatal(err)
	}
	for script, want := range map[string]string{
		`cd /tmp; NAME=é tool echo a 'b c'; echo $?`:                      "[a b c] é /tmp\n3\n",
		`seq 100000 | tool cat | tail -1`:                                 "100000\n",
		`echo a > f; mkdir d; cd d; tool cat ../f; tool cat ~/f`:          "a\na\n",
		`tool files; cat a/link`:                                          "b/g 7 7 [d b/ - hard L link]\ntrue true true <nil>\nJello!\n",
		`mkdir d; touch d/a-rather-long-name-{1..900}; cd d; tool walk`:   "901\n",
		`tool yes | head -1; echo ${PIPESTATUS[0]}`:                       "y\n141\n",
		`timeout 0.2 tool spin; echo $?; timeout 0.2 tool sleep; echo $?`: "124\n124\n",
		`tool world`:                          "86400 [7 7 7 7]\n",
		`tool cat $HOST 2>/dev/null; echo $?`: "1\n",
	} {
		result, err := runTool(t, vbash.Config{
			Env: map[string]string{"HOST": host}, Now: func() time.Time { return time.Unix(86400, 0) },
			Random: func(p []byte) { copy(p, strings.Repeat("\x07", len(p))) }, Limits: vbash.Limits{Timeout: 5 * time.Minute},
		}, script)
		if result.Stdout != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", script, result.Stdout, err, want)
		}
	}
}

func wantLimit(t *testing.T, what string, err error, limit string) {
	t.Helper()
	if hit, ok := errors.AsType[*vbash.LimitError](err); !ok || hit.Limit != limit {
		t.Errorf("%s: got %v, want the %s limit", what, err, limit)
	}
}

func TestLimitsHold(t *testing.T) {
	for _, c := range []struct {
		mode, limit string
		limits      vbash.Limits
	}{
		{"spin", "Timeout", vbash.Limits{Timeout: 200 * time.Millisecond}},
		{"spin", "Steps", vbash.Limits{Steps: 2000}},
		{"grow", "Memory", vbash.Limits{Memory: 32 << 20}},
		{"fill", "FileBytes", vbash.Limits{FileBytes: 4 << 20}},
		{"yes", "Output", vbash.Limits{Output: 1000}},
	} {
		_, err := runTool(t, vbash.Config{Limits: c.limits}, "tool "+c.mode)
		wantLimit(t, c.mode, err, c.limit)
	}
}
