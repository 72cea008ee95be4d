package vbash_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/vbash-dev/vbash"
)

// An option means the same on a sandbox and on a shell, and lasts for one call.
func TestOptionsApplyToOneCall(t *testing.T) {
	const script = `read -r line; echo "$PWD|${A-}|${B-}|${HOME-}|$*|$line|$(printenv B)"`
	const plain = "/home/user|a||/home/user|||\n"
	cfg := vbash.Config{Env: map[string]string{"A": "a"}}
	for _, r := range []runner{must(vbash.New(cfg)), newShell(t, cfg)} {
		for want, option := range map[string]vbash.ExecOption{
			"/home/user|x|b|/home/user|||b\n":     vbash.WithEnv(map[string]string{"A": "x", "B": "b", "C=": "left out"}),
			"/home/user||b||||b\n":                vbash.WithOnlyEnv(map[string]string{"B": "b"}),
			"/home|a||/home/user|||\n":            vbash.WithDir(".."),
			"/home/user|a||/home/user|1 $(2)||\n": vbash.WithArgs("1", "$(2)"),
			"/home/user|a||/home/user||in|\n":     vbash.WithStdin(strings.NewReader("in\nunread\n")),
		} {
			if got := must(r.Exec(t.Context(), script, option)); got.Stdout != want {
				t.Errorf("%T printed %+v, want %q", r, got, want)
			}
			prints(t, r, script, plain)
		}
		if got := must(r.Exec(t.Context(), "echo ran", vbash.WithDir("/missing"))); got.ExitCode != 1 || got.Stdout != "" {
			t.Errorf("%T in a missing directory: %+v", r, got)
		}
	}
}

func TestShellOutlivesExitAndCancellation(t *testing.T) {
	shell := newShell(t, vbash.Config{})
	got := must(shell.Exec(t.Context(), `x=1; cd /tmp; trap 'echo bye' EXIT; f() { local x=2; exit 3; }; f`))
	if got.ExitCode != 3 || got.Stdout != "bye\n" || !shell.Exited() {
		t.Errorf("exit gave %+v", got)
	}
	ctx, cancel := context.WithCancel(t.Context())
	got, err := shell.Exec(ctx, `g() { local x=3; echo started >&2; while :; do :; done; }; g >/dev/null`, vbash.WithStderr(onWrite(cancel)))
	if got.ExitCode != 130 || !errors.Is(err, context.Canceled) {
		t.Errorf("cancelling gave %+v, %v", got, err)
	}
	prints(t, shell, `echo $? $x $PWD`, "130 1 /tmp\n")
}

type onWrite func()

func (f onWrite) Write(p []byte) (int, error) {
	f()
	return len(p), nil
}

func TestShellKeepsJobsBetweenCalls(t *testing.T) {
	shell := newShell(t, vbash.Config{})
	ctx, cancel := context.WithCancel(t.Context())
	must(shell.Exec(ctx, `mkfifo p; { read -r word < p; echo "job got $word"; exit 4; } &`))
	cancel()
	prints(t, shell, `echo hello > p; wait $!; echo $?`, "job got hello\n4\n")
}

func TestFinalVars(t *testing.T) {
	sandbox := must(vbash.New(vbash.Config{}))
	for _, script := range []string{"x=1", "x=1; exit 3", "x=1; cat </dev/null", "f() { x=1; }; f"} {
		var vars map[string]string
		must(sandbox.Exec(t.Context(), script, vbash.WithFinalVars(&vars)))
		if vars["x"] != "1" || vars["HOME"] != "/home/user" {
			t.Errorf("%s: %v", script, vars)
		}
	}
}

func TestLoopTurns(t *testing.T) {
	sandbox := must(vbash.New(vbash.Config{Limits: vbash.Limits{LoopTurns: 3}}))
	for script, status := range map[string]int{
		"for i in 1 2 3; do for j in 1; do printf x; done; done; for i in 1 2 3; do :; done": 0,
		"for i in 1 2 3 4; do printf x; done":                                                126, "while :; do printf x; done": 126, "for ((;;)); do printf x; done": 126,
	} {
		if result, _ := sandbox.Exec(t.Context(), script); result.Stdout != "xxx" || result.ExitCode != status {
			t.Errorf("%s: %+v", script, result)
		}
	}
}
