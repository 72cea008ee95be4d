package vbash_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"os"
	"slices"
	"testing"
	"testing/fstest"
	"time"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/vfs"
)

var update = flag.Bool("update", false, "write the golden snapshot of the current version")

type runner interface {
	Exec(ctx context.Context, script string, opts ...vbash.ExecOption) (vbash.Result, error)
}

// output returns both streams of a script that no limit may stop.
func output(t testing.TB, r runner, script string) string {
	t.Helper()
	result, err := r.Exec(t.Context(), script, vbash.WithMergedOutput())
	if err != nil {
		t.Errorf("%s: %v", script, err)
	}
	return result.Stdout
}

func prints(t testing.TB, r runner, script, want string) {
	t.Helper()
	if got := output(t, r, script); got != want {
		t.Errorf("%s\ngot  %q\nwant %q", script, got, want)
	}
}

func newShell(t testing.TB, cfg vbash.Config) *vbash.Shell {
	shell := must(vbash.New(cfg)).NewShell()
	t.Cleanup(func() { _ = shell.Close() })
	return shell
}

// busyScript leaves every kind of state that a checkpoint notes, and showState prints it.
const (
	busyScript = `mkdir -p 'a b'/c; echo one >'a b'/f; ln 'a b'/f hard; ln -s 'a b' soft; mkfifo pipe; echo x >secret; chmod 0 secret
pushd /tmp >/dev/null; cd ~/soft; umask 027; set -- 'x y' $'\xff\n'; set -u -o pipefail; shopt -s nullglob expand_aliases
plain=$'it\'s $(no)\r'; export EXPORTED=1; declare -ir fixed=7; list=([2]=b [9]='c d'); declare -n ref=plain; declare -u upper; unset USER
declare -A map=(['$(touch /tmp/ran)']=1 ['a]b']=2 [@]=3); alias ll='ls -l'; trap 'echo bye' USR1 EXIT
doc() { cat <<-E
	body $1
	E
}; export -f doc; declare() { builtin declare "$@"; }`
	showState = `pwd; dirs; umask; printf '%q ' "$@"; set +o; shopt -p; alias; trap; declare -p plain EXPORTED fixed list ref upper map
declare -f; doc arg; env | sort; find ~ /tmp -printf '%p %M %n %s %T@ %l\n'; cat f`
)

func TestShellStateSurvives(t *testing.T) {
	ctx, shell := t.Context(), newShell(t, vbash.Config{})
	prints(t, shell, busyScript, "")
	want := output(t, shell, showState)
	var stored bytes.Buffer
	saved := must(shell.Save(ctx, &stored, nil))

	output(t, shell, "cd /; rm -rf ~ ; unset -f doc; plain=; extra=1; readonly list; set +u -e; unalias -a; trap 'touch /tmp/ran' EXIT")
	if err := shell.Rollback(ctx, saved); err != nil {
		t.Fatal(err)
	}
	prints(t, shell, showState, want)
	prints(t, shell, "echo ${extra-unset}", "unset\n")

	elsewhere := newShell(t, vbash.Config{Env: map[string]string{"OTHER": "1"}})
	must(elsewhere.Load(ctx, &stored))
	prints(t, elsewhere, showState, want)
}

// The golden file of a version never changes once it is released.
func TestGoldenSnapshotsLoad(t *testing.T) {
	const current = "testdata/shell-v2.snapshot"
	cfg := vbash.Config{Now: func() time.Time { return time.Unix(1e9, 0) }}
	live, stored := newShell(t, cfg), new(bytes.Buffer)
	whole := must(live.Save(t.Context(), stored, nil))
	output(t, live, busyScript)
	must(live.Save(t.Context(), stored, whole))
	if *update {
		if err := os.WriteFile(current, stored.Bytes(), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want := output(t, live, showState)
	for _, golden := range []string{"testdata/shell-v1.snapshot", current} {
		loaded := newShell(t, cfg)
		must(loaded.Load(t.Context(), bytes.NewReader(must(os.ReadFile(golden)))))
		prints(t, loaded, showState, want)
	}
}

func TestFailedLoadChangesNothing(t *testing.T) {
	ctx, big := t.Context(), newShell(t, vbash.Config{})
	output(t, big, "touch theirs; x=$(seq 500000)")
	var stored bytes.Buffer
	must(big.Save(ctx, &stored, nil))
	good := stored.Bytes()
	flipped := slices.Clone(good)
	flipped[len(flipped)/2] ^= 1

	shell := newShell(t, vbash.Config{Limits: vbash.Limits{Memory: 1 << 20}})
	output(t, shell, "touch ours; x=1; sleep 100 &")
	for _, data := range [][]byte{nil, good[:len(good)-1], flipped, slices.Concat(good, []byte("x"))} {
		if _, err := shell.Load(ctx, bytes.NewReader(data)); !errors.Is(err, vbash.ErrSnapshot) {
			t.Errorf("got %v", err)
		}
	}
	_, err := shell.Load(ctx, &stored)
	wantLimit(t, err, "Memory")
	prints(t, shell, "echo * $x; jobs -r | wc -l", "ours 1\n1\n")
}

func TestRestoringRunsNoProgram(t *testing.T) {
	shell := newShell(t, vbash.Config{})
	output(t, shell, `builtin() { touch ran; }; PS4='$(touch ran)'; trap : DEBUG; set -x`)
	before := must(shell.Checkpoint(t.Context()))
	other := must(vbash.New(vbash.Config{OnWrite: func(_ context.Context, w vbash.Write) error {
		t.Errorf("restoring made a change: %+v", w)
		return nil
	}})).NewShell()
	if err := errors.Join(other.Rollback(t.Context(), before), other.Close()); err != nil {
		t.Fatal(err)
	}
}

func TestRollbackEndsJobs(t *testing.T) {
	shell := newShell(t, vbash.Config{})
	before := must(shell.Checkpoint(t.Context()))
	output(t, shell, "while :; do echo >>log; done & until [ -s log ]; do :; done")
	if err := shell.Rollback(t.Context(), before); err != nil {
		t.Fatal(err)
	}
	prints(t, shell, "sleep 0.02; jobs; ls", "")
}

func TestDiffThenPatch(t *testing.T) {
	lower := vfs.FromFS(fstest.MapFS{
		"keep": {Data: []byte("1\n2\n")}, "gone": {Data: []byte("x")}, "void": {}, "dir/in": {Data: []byte("3\r\n")}, "run": {Data: []byte("4\n")},
	})
	const list = `find . ! -type d -printf '%p %M %l\n'; grep -r '' .`
	ctx := t.Context()
	sandbox := must(vbash.New(vbash.Config{Dir: "/w", FS: must(vfs.NewMounts(vbash.NewFS(), vfs.Mount{Path: "/w", FS: vfs.NewOverlay(lower)}))}))
	before, other := must(sandbox.Checkpoint(ctx)), must(sandbox.Fork(ctx))
	prints(t, sandbox, `printf 3 >>keep; rm gone void; mv dir 'new dir'; chmod +x run; : >empty; ln -s keep link; echo >$'t\tab'; touch /tmp/outside`, "")
	diff := must(sandbox.Diff(ctx, before, "/w/"))
	if result := must(other.Exec(ctx, `printf %s "$1" | patch -sp1`, vbash.WithArgs(diff))); result.ExitCode != 0 {
		t.Errorf("%+v\n%s", result, diff)
	}
	prints(t, other, list, output(t, sandbox, list))
}

func TestChangesSeePastModes(t *testing.T) {
	sandbox := must(vbash.New(vbash.Config{}))
	before := must(sandbox.Checkpoint(t.Context()))
	output(t, sandbox, "mkdir d; echo hidden >d/f; chmod 0 d/f d")
	const want = "diff --git a/d/f b/d/f\nnew file mode 100000\n--- /dev/null\n+++ b/d/f\n@@ -0,0 +1 @@\n+hidden\n"
	if got := must(sandbox.Diff(t.Context(), before, "")); got != want {
		t.Errorf("got %q", got)
	}
	// The checkpoint's privilege does not come back with its files.
	if err := sandbox.Rollback(t.Context(), must(sandbox.Checkpoint(t.Context()))); err != nil {
		t.Fatal(err)
	}
	prints(t, must(sandbox.Fork(t.Context())), "cat d/f", "cat: d/f: Permission denied\n")
}

func TestChangesFetchNothingElse(t *testing.T) {
	lazy := must(vfs.NewLazy(map[string]vfs.Lazy{"big": {Size: 1, Load: func(context.Context) ([]byte, error) {
		t.Error("a file was fetched")
		return nil, nil
	}}}))
	ctx, sandbox := t.Context(), must(vbash.New(vbash.Config{FS: vfs.NewOverlay(lazy), Dir: "/"}))
	before := must(sandbox.Checkpoint(ctx))
	output(t, sandbox, "ls -l; find . -size +0; chmod 600 big; echo >new")
	must(sandbox.Diff(ctx, before, "/"))
	must(sandbox.Save(ctx, new(bytes.Buffer), nil))
}

func TestSavingAMovedLowerFileIsBounded(t *testing.T) {
	lower := vfs.FromFS(fstest.MapFS{"big": {Data: make([]byte, 2<<20)}})
	sandbox := must(vbash.New(vbash.Config{FS: vfs.NewOverlay(lower), Limits: vbash.Limits{Memory: 1 << 20}}))
	prints(t, sandbox, "mv /big /moved", "")
	_, err := sandbox.Save(t.Context(), new(bytes.Buffer), nil)
	wantLimit(t, err, "Memory")
}

func TestTransactionsSayWhatIsWrong(t *testing.T) {
	ctx, host := t.Context(), must(vfs.OpenHost(t.TempDir(), true))
	defer func() { _ = host.Close() }()
	writable, memory := must(vbash.New(vbash.Config{FS: host})), must(vbash.New(vbash.Config{}))
	var stored bytes.Buffer
	saved := must(memory.Save(ctx, &stored, nil))
	errorOf := func(_ any, err error) error { return err }
	for _, err := range []error{
		errorOf(writable.Fork(ctx)), errorOf(writable.Checkpoint(ctx)), writable.Rollback(ctx, saved),
		errorOf(writable.Diff(ctx, saved, "/")), errorOf(writable.Save(ctx, &stored, nil)), errorOf(writable.Load(ctx, &stored)),
	} {
		if !errors.Is(err, vfs.ErrNoFork) {
			t.Errorf("a writable host folder gave %v", err)
		}
	}
	overlaid := must(vbash.New(vbash.Config{FS: vfs.NewOverlay(host)}))
	for i, err := range []error{
		memory.Rollback(ctx, nil), errorOf(memory.Changes(ctx, new(vbash.Checkpoint))), overlaid.Rollback(ctx, saved),
		errorOf(memory.Save(ctx, &stored, must(memory.Checkpoint(ctx)))),
	} {
		if err == nil {
			t.Errorf("misuse %d passed", i)
		}
	}
}
