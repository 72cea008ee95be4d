package vbash_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/vfs"
)

func wantLimit(t *testing.T, err error, name string) {
	t.Helper()
	if limit, ok := errors.AsType[*vbash.LimitError](err); !ok || limit.Limit != name {
		t.Errorf("got %v, want the %s limit", err, name)
	}
}

func inParallel(n int, f func(i int)) {
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() { f(i) })
	}
	all.Wait()
}

// ownWork uses the engines that cache compiled programs, and prints only its own $n.
const ownWork = `f() { echo "{\"n\": $1}"; }; f $n >$n.json; a=(x); { a+=(y); export E=$n; } & wait
[[ $n =~ ^[0-9]+$ ]] && jq .n $n.json | sed -E 's/([0-9]+)/<\1>/' | grep '<.*>' | awk '{ print $1 }' | sort; echo ${a[@]}$E`

func TestSandboxesShareNothing(t *testing.T) {
	base := must(vbash.New(vbash.Config{Files: map[string]string{"/shared": "base\n"}}))
	inParallel(1000, func(i int) {
		sandbox := must(base.Fork(t.Context()))
		if i%2 == 0 {
			sandbox = must(vbash.New(vbash.Config{Files: map[string]string{"/shared": "base\n"}}))
		}
		prints(t, sandbox, fmt.Sprintf("n=%d; %s; echo $n >>/shared; cat /shared; ls", i, ownWork), fmt.Sprintf("<%d>\nx\nbase\n%[1]d\n%[1]d.json\n", i))
	})
}

func TestConcurrentCallsOnOneSandbox(t *testing.T) {
	sandbox := must(vbash.New(vbash.Config{}))
	shell, start := sandbox.NewShell(), must(sandbox.Checkpoint(t.Context()))
	defer func() { _ = shell.Close() }()
	inParallel(200, func(i int) {
		prints(t, []runner{sandbox, shell}[i%2], fmt.Sprintf("n=%d; %s; echo $n >>log", i, ownWork), fmt.Sprintf("<%d>\nx\n", i))
		if i%20 == 0 {
			must(sandbox.Diff(t.Context(), start, "/"))
			must(shell.Save(t.Context(), io.Discard, nil))
		}
	})
	prints(t, sandbox, "sort -u log | wc -l", "200\n")
}

func TestRollbackUnderRunningScripts(t *testing.T) {
	sandbox := must(vbash.New(vbash.Config{}))
	start := must(sandbox.Checkpoint(t.Context()))
	inParallel(40, func(i int) {
		got := output(t, sandbox, "exec 3>>log; for i in {1..20}; do mkdir -p d/$i; echo $i >&3; mv d/$i e; cat log; rm -rf e; done >/dev/null")
		if err := sandbox.Rollback(t.Context(), start); err != nil || strings.Contains(got, "internal error") {
			t.Error(err, got)
		}
	})
	if err := sandbox.Rollback(t.Context(), start); err != nil {
		t.Fatal(err)
	}
	prints(t, sandbox, "ls", "")
	if got, want := sandbox.FS().(*vfs.Memory).Usage(), vbash.NewFS().Usage(); got != want {
		t.Errorf("the files hold %+v, want %+v", got, want)
	}
}

// ourGoroutines returns the stacks of the other goroutines that are in this module's code.
func ourGoroutines() (stacks []string) {
	// One that has signalled its end may still be on its way out.
	for range 200 {
		buf := make([]byte, 1<<20)
		stacks = nil
		for _, stack := range strings.Split(string(buf[:runtime.Stack(buf, true)]), "\n\n")[1:] {
			if strings.Contains(stack, "vbash-dev/vbash") && !strings.Contains(stack, "testing.tRunner") {
				stacks = append(stacks, stack)
			}
		}
		if stacks == nil {
			break
		}
		time.Sleep(5 * time.Millisecond)
	}
	return stacks
}

func TestNoGoroutineOutlivesExec(t *testing.T) {
	sandbox := must(vbash.New(vbash.Config{Limits: vbash.Limits{Timeout: 50 * time.Millisecond}}))
	for _, script := range []string{
		`yes | head -1`, `sleep 100 & sleep 100 | cat`, `mkfifo p; cat p`, `exec 3<>p; read <&3`, `: <(yes) >(sleep 100)`, `coproc cat; wait`,
		`timeout 100 sleep 100`, `seq 9 | xargs -P4 -I{} sleep 100`, `tail -f /etc/passwd`, `:(){ :|:& };:`, `trap '' TERM PIPE; yes | sleep 100`,
		`awk 'BEGIN { "sleep 100" | getline }'`, `awk 'BEGIN { print | "sleep 100" }'`, `trap 'sleep 100' EXIT`, `yes | gzip | gunzip | wc`,
	} {
		_, _ = sandbox.Exec(t.Context(), script) // most run into a limit
		if left := ourGoroutines(); left != nil {
			t.Fatalf("%s left:\n%s", script, strings.Join(left, "\n\n"))
		}
	}
}

func TestCloseEndsAShellsJobs(t *testing.T) {
	shell := newShell(t, vbash.Config{})
	output(t, shell, "sleep 100 & coproc cat; mkfifo p; cat p | cat &")
	if err := shell.Close(); err != nil {
		t.Fatal(err)
	}
	if left := ourGoroutines(); left != nil {
		t.Errorf("left:\n%s", strings.Join(left, "\n\n"))
	}
	if _, err := shell.Exec(t.Context(), ""); !errors.Is(err, vbash.ErrClosed) {
		t.Errorf("got %v", err)
	}
}

func TestWaitingForAShellCanBeCancelled(t *testing.T) {
	var shell *vbash.Shell
	shell = newShell(t, vbash.Config{Middleware: func(context.Context, vbash.Call, func() int) error {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		defer cancel()
		if result, err := shell.Exec(ctx, ""); !errors.Is(err, context.DeadlineExceeded) || result.ExitCode != 130 {
			t.Errorf("got %+v, %v", result, err)
		}
		return commands.ExitStatus(7)
	}})
	if result := must(shell.Exec(t.Context(), "true")); result.ExitCode != 7 {
		t.Errorf("got %+v", result)
	}
}

func TestDeafHostCommandIsAbandoned(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	wake, outcomes := make(chan struct{}), make(chan map[string]error)
	deaf := commands.Command{Name: "deaf", Run: func(_ context.Context, p *commands.Process) error {
		fresh := context.Background()
		f := must(p.FS.Open(fresh, "/early", vfs.Write|vfs.Create, 0o644))
		cancel()
		<-wake
		errorOf := func(_ any, err error) error { return err }
		outcomes <- map[string]error{
			"stdout": errorOf(p.Stdout.Write([]byte("late"))), "stdin": errorOf(p.Stdin.Read(make([]byte, 1))),
			"file": errorOf(f.Write([]byte("late"))), "stat": errorOf(p.FS.Stat(fresh, "/")),
			"mkdir": p.FS.Mkdir(fresh, "/late", 0o755), "run": errorOf(p.Run(fresh, "touch", "/late")),
		}
		return nil
	}}
	sandbox := must(vbash.New(vbash.Config{Commands: []commands.Command{deaf}}))
	var out bytes.Buffer
	result, err := sandbox.Exec(ctx, "echo early; deaf; echo late", vbash.WithStdout(&out), vbash.WithStdin(strings.NewReader("input")))
	if !errors.Is(err, context.Canceled) || result.ExitCode != 130 {
		t.Errorf("got %+v, %v", result, err)
	}
	close(wake)
	for what, err := range <-outcomes {
		if err == nil {
			t.Errorf("%s still works", what)
		}
	}
	if out.String() != "early\n" {
		t.Errorf("the output is %q", &out)
	}
	prints(t, sandbox, "cat /early; test -e /late; echo $?", "1\n")
}

// brittle is a back end whose files cannot be opened without a panic.
type brittle struct{ vfs.FS }

func (brittle) Open(context.Context, string, vfs.Flag, fs.FileMode) (vfs.File, error) {
	panic("brittle")
}

func TestPanicFailsOneCommand(t *testing.T) {
	sandbox := must(vbash.New(vbash.Config{
		FS: must(vfs.NewMounts(vbash.NewFS(), vfs.Mount{Path: "/mnt", FS: brittle{vbash.NewFS()}})),
		Commands: []commands.Command{
			{Name: "crash", Run: func(context.Context, *commands.Process) error { panic("crash") }},
			{Name: "vanish", Run: func(context.Context, *commands.Process) error { runtime.Goexit(); return nil }},
		},
		Middleware: func(_ context.Context, call vbash.Call, next func() int) error {
			if call.Args[0] == "tac" {
				panic("middleware")
			}
			next()
			return nil
		},
	}))
	for _, script := range []string{
		"crash", "vanish", "true | crash", "crash & wait $!", "xargs crash", "x=$(crash)", "tac", "cat /mnt/etc/passwd",
	} {
		prints(t, sandbox, "{ "+script+"; } 2>/dev/null || echo failed; echo next", "failed\nnext\n")
	}
	// Under the shell itself there is no command to fail, so the script ends.
	prints(t, sandbox, "true </mnt/etc/passwd; echo next", "bash: internal error: brittle\n")
	prints(t, sandbox, "echo next", "next\n")
}

func TestLimitsCannotBeSwallowed(t *testing.T) {
	for _, c := range []struct {
		name   string
		limits vbash.Limits
		script string
	}{
		{"FileBytes", vbash.Limits{FileBytes: 1 << 20}, "yes >big"},
		{"FileBytes", vbash.Limits{FileBytes: 1 << 20}, "exec 3>big; rm big; yes >&3"},
		{"FileBytes", vbash.Limits{FileBytes: 1 << 20}, "truncate -s 1T big"},
		{"Files", vbash.Limits{Files: 100}, "touch {1..200}"},
		{"Memory", vbash.Limits{Memory: 1 << 20}, "x=x; while :; do x=$x$x; done"},
		{"Output", vbash.Limits{Output: 1000}, "yes"},
		{"Depth", vbash.Limits{Depth: 20}, "f() { f; }; f"},
		{"Jobs", vbash.Limits{Jobs: 10}, "while :; do sleep 100 & done"},
		{"Script", vbash.Limits{Script: 1000}, `eval "$(printf '%2000s')"`},
		{"Steps", vbash.Limits{Steps: 100}, "while :; do :; done"},
		{"Timeout", vbash.Limits{Timeout: 700 * time.Millisecond}, "sleep 100"},
	} {
		sandbox := must(vbash.New(vbash.Config{Limits: c.limits}))
		shell := sandbox.NewShell()
		for _, r := range []runner{sandbox, shell} {
			result, err := r.Exec(t.Context(), "echo before; trap 'echo after' ERR; ( "+c.script+" ) 2>/dev/null || true; echo after")
			wantLimit(t, err, c.name)
			if !strings.HasPrefix(result.Stdout, "before\n") || strings.Contains(result.Stdout, "after") || !strings.Contains(result.Stderr, "Limits."+c.name) {
				t.Errorf("%s: got %.50q, %q", c.script, result.Stdout, result.Stderr)
			}
			prints(t, r, "rm -f *; head -c 900000 /dev/zero >f; wc -c <f; rm f", "900000\n")
		}
		_ = shell.Close()
	}
}

func liveHeap() int64 {
	runtime.GC()
	runtime.GC() // pools are emptied in two steps
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestIdleSandboxIsSmall(t *testing.T) {
	shells := make([]*vbash.Shell, 200)
	before := liveHeap()
	for i := range shells {
		shells[i] = newShell(t, vbash.Config{})
		output(t, shells[i], "seq 5000 | sort -r | head -1 >f; x=$(cat f)")
	}
	each := (liveHeap() - before) / int64(len(shells))
	t.Logf("a sandbox and its shell hold %d bytes", each)
	if each > 32<<10 {
		t.Fail()
	}
}

func TestStoppedRunReleasesItsMemory(t *testing.T) {
	sandbox := must(vbash.New(vbash.Config{Limits: vbash.Limits{Memory: 32 << 20}}))
	before := liveHeap()
	_, err := sandbox.Exec(t.Context(), "x=$(seq 100000); while :; do a+=(\"$RANDOM$x\"); done")
	wantLimit(t, err, "Memory")
	if held := liveHeap() - before; held > 2<<20 {
		t.Errorf("%d bytes are still held", held)
	}
	runtime.KeepAlive(sandbox)
}

// A shell changes a value in place only when no job can read it, which the race detector checks.
func TestJobsSeeValuesAsTheyWere(t *testing.T) {
	prints(t, must(vbash.New(vbash.Config{})), `declare -A m; shopt -s lastpipe
		check() { [[ ${#a[@]} == "$1" && ${#m[@]} == "$1" && ${#s} == "$1" ]] || echo "wrong at $1"; }
		for i in {0..199}; do
			case $((i % 5)) in
			0) check $i & ;;
			1) (check $i &) ;;
			2) { check $i & } & ;;
			3) : < <(check $i) ;;
			4) { check $i >&2; } | v[i]=1 ;;
			esac
			a+=(x); m[$i]=x; s+=x; declare "n$i=1"
		done`, "")
}
