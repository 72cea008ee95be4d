package vbash_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/metrics"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/commands"
)

var tenantLimits = vbash.Limits{Memory: 32 << 20, Timeout: -1}

// honestJobs each allocate several times the limit, and hold about a third of it.
var honestJobs = []struct{ script, want string }{
	{`awk 'BEGIN { for (i = 0; i < 100000; i++) a[i % 10000] = sprintf("%1000d", i); print length(a) }'`, "10000\n"},
	{`jq -n 'reduce range(100000) as $i ({}; .["k\($i % 10000)"] = "x" * 1000) | length'`, "10000\n"},
	{`seq 100000 | jq -n '[inputs | "x" * 1000 | length] | add'`, "100000000\n"},
	{`perl -e 'for $i (1..50000) { $h{$i % 5000} = "x" x 2000 } print scalar(keys %h), "\n"'`, "5000\n"},
}

var hogs = []string{
	`awk 'BEGIN { for (;;) a[i++] = sprintf("%1000d", i) }'`,
	`jq -n '[range(1e9) | "x" * 1000]'`,
}

func forcedCollections() uint64 {
	sample := []metrics.Sample{{Name: "/gc/cycles/forced:gc-cycles"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func TestTenantsDoNotStopEachOther(t *testing.T) {
	const tenants, hostGrowth = 16, 400
	forced := forcedCollections()
	var host [hostGrowth][]byte
	inParallel(tenants+len(hogs)+1, func(i int) {
		sandbox := must(vbash.New(vbash.Config{Limits: tenantLimits}))
		switch {
		case i < tenants:
			job := honestJobs[i%len(honestJobs)]
			prints(t, sandbox, job.script, job.want)
		case i < tenants+len(hogs):
			for range 5 {
				_, err := sandbox.Exec(t.Context(), hogs[i-tenants])
				wantLimit(t, err, "Memory")
			}
		default:
			for i := range host {
				host[i] = make([]byte, 1<<20)
				time.Sleep(time.Millisecond)
			}
		}
	})
	runtime.KeepAlive(host)
	if n := forcedCollections() - forced; n > 0 {
		t.Errorf("the sandboxes forced %d collections on the host", n)
	}
}

func TestVerdictNearTheLimitIsAlwaysTheSame(t *testing.T) {
	for _, format := range []string{
		`awk 'BEGIN { for (i = 0; i < %d; i++) a[i "k"] = sprintf("%%1000d", i) }'`,
		`jq -n '[range(%d) | {a: ("x" * 1000), b: tostring}] | length'`,
		`for ((i = 0; i < %d; i++)); do printf -v 'a[i]' %%1000d $i; done`,
	} {
		sandbox := must(vbash.New(vbash.Config{Limits: vbash.Limits{Memory: 1 << 20, Timeout: -1}}))
		fits := func(n int) bool {
			_, err := sandbox.Exec(t.Context(), fmt.Sprintf(format, n))
			return err == nil
		}
		most, tooMany := 100, 4000
		for tooMany-most > 1 {
			if middle := (most + tooMany) / 2; fits(middle) {
				most = middle
			} else {
				tooMany = middle
			}
		}
		var changed atomic.Int64
		inParallel(100, func(int) {
			if !fits(most) || fits(tooMany) {
				changed.Add(1)
			}
		})
		if changed.Load() > 0 {
			t.Errorf("%s: in %d runs the limit was not between %d and %d", format, changed.Load(), most, tooMany)
		}
	}
}

func TestShellLimitHoldsAcrossCalls(t *testing.T) {
	for _, script := range []string{
		`rm -f full; awk 'BEGIN { s = sprintf("%100000s", "x"); for (i = 0; i < 250; i++) a[i] = s i; system("touch full; sleep 1000") }' &
		until [[ -e full ]] || ! kill -0 $!; do sleep 0.01; done`,
		`big=$(printf %01000000d 0); for i in {1..25}; do printf -v x 'a\0%s' "$big"; a+=("$x"); done`,
	} {
		shell := must(vbash.New(vbash.Config{Limits: tenantLimits})).NewShell()
		before := liveHeap()
		for range 8 {
			if _, err := shell.Exec(t.Context(), script); err != nil {
				wantLimit(t, err, "Memory")
			}
		}
		if held := liveHeap() - before; held > tenantLimits.Memory {
			t.Errorf("%s: the shell holds %d MiB", script, held>>20)
		}
		_ = shell.Close()
	}
}

func TestBackgroundJobsHaveATimeLimit(t *testing.T) {
	shell := must(vbash.New(vbash.Config{Limits: vbash.Limits{JobTimeout: 10 * time.Millisecond}})).NewShell()
	defer func() { _ = shell.Close() }()
	prints(t, shell, `while :; do :; done & sleep 0.05; kill -0 $! && echo alive`, "alive\n")
	stderr := must(shell.Exec(t.Context(), "wait")).Stderr + must(shell.Exec(t.Context(), "")).Stderr
	if want := "bash: background job: time limit of 10ms for background jobs exceeded; raise it with Limits.JobTimeout\n"; stderr != want {
		t.Errorf("got %q, want %q", stderr, want)
	}
}

// occupy starts a run that lasts until the function that it returns is called.
func occupy(t *testing.T, cfg vbash.Config) (finish func()) {
	started, release, done := make(chan struct{}), make(chan struct{}), make(chan struct{})
	cfg.Commands = []commands.Command{{Name: "hold", Run: func(context.Context, *commands.Process) error {
		close(started)
		<-release
		return nil
	}}}
	go func() {
		defer close(done)
		prints(t, must(vbash.New(cfg)), "hold", "")
	}()
	<-started
	return func() {
		close(release)
		<-done
	}
}

func TestFullPoolRefusesByName(t *testing.T) {
	for name, pool := range map[string]vbash.PoolConfig{
		"PoolRuns":   {Runs: 1, Wait: -1},
		"PoolMemory": {Memory: 48 << 20, Wait: time.Millisecond},
	} {
		cfg := vbash.Config{Limits: tenantLimits, Pool: vbash.NewPool(pool)}
		finish := occupy(t, cfg)
		sandbox := must(vbash.New(cfg))
		result, err := sandbox.Exec(t.Context(), "echo ran")
		wantLimit(t, err, name)
		if result.ExitCode != 126 || result.Stdout != "" || result.Stderr != fmt.Sprintf("bash: %v\n", err) {
			t.Errorf("%s: got %+v", name, result)
		}
		finish()
		prints(t, sandbox, "echo ran", "ran\n")
	}
}

func TestRunWaitsForAPlaceInThePool(t *testing.T) {
	cfg := vbash.Config{Pool: vbash.NewPool(vbash.PoolConfig{Runs: 1})}
	finish := occupy(t, cfg)
	sandbox := must(vbash.New(cfg))
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := sandbox.Exec(ctx, "echo ran"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a run that gave up waiting returned %v", err)
	}
	time.AfterFunc(10*time.Millisecond, finish)
	prints(t, sandbox, "echo ran", "ran\n")
}

func TestIdleShellKeepsItsShareOfThePool(t *testing.T) {
	pool := vbash.NewPool(vbash.PoolConfig{Memory: 36 << 20, Wait: -1})
	sandbox := must(vbash.New(vbash.Config{Limits: tenantLimits, Pool: pool}))
	shell := sandbox.NewShell()
	for _, step := range []struct {
		script     string
		leavesRoom bool
	}{{"x=1", true}, {"printf -v x %8000000s", false}, {"unset x", true}, {"sleep 1000 &", false}} {
		prints(t, shell, step.script, "")
		if _, err := sandbox.Exec(t.Context(), ""); (err == nil) != step.leavesRoom {
			t.Errorf("after %s, another run got %v", step.script, err)
		}
	}
	_ = shell.Close()
	prints(t, sandbox, "echo ran", "ran\n")
}

func TestResultReportsWhatTheRunUsed(t *testing.T) {
	script := `awk 'BEGIN { for (i = 0; i < 20000; i++) a[i] = sprintf("%1000d", i); print "done" }'; sleep 0.02`
	usage := must(must(vbash.New(vbash.Config{})).Exec(t.Context(), script)).Usage
	if usage.PeakMemory < 15<<20 || usage.PeakMemory > 30<<20 || usage.Output != 5 || usage.Time < 20*time.Millisecond {
		t.Errorf("a run that held 20 MB, printed 5 bytes and slept 20 ms used %+v", usage)
	}
}

func ExamplePool() {
	// At most 1 GiB and 8 runs, however many sandboxes there are.
	pool := vbash.NewPool(vbash.PoolConfig{Memory: 1 << 30, Runs: 8, Wait: 10 * time.Second})
	sandbox := must(vbash.New(vbash.Config{Limits: vbash.HardenedLimits(), Pool: pool}))
	result := must(sandbox.Exec(context.Background(), "echo hello"))
	fmt.Println(result.Usage.Output, "bytes")
	// Output: 6 bytes
}
