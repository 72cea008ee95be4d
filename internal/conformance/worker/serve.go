package worker

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/metrics"
	"strings"
	"sync"
	"time"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/sqlite"
	"github.com/vbash-dev/vbash/internal/conformance/virtual"
	"github.com/vbash-dev/vbash/vfs"
)

// memoryCeiling ends a child whose limits have failed, before the machine suffers.
const memoryCeiling = 2 << 30

// Config is the sandbox on which the suites run: the default one, with sqlite3.
func Config(timeout time.Duration) vbash.Config {
	return vbash.Config{Commands: []commands.Command{sqlite.Command()}, Limits: vbash.Limits{Timeout: timeout}}
}

// Serve returns at once unless this process is a worker, and then never.
func Serve() {
	if os.Getenv(marker) == "" {
		return
	}
	go watchMemory()
	// Reading apart from the work lets a busy child notice that its parent is gone.
	requests := make(chan request)
	go func() {
		for decoder := gob.NewDecoder(os.Stdin); ; {
			var req request
			if decoder.Decode(&req) != nil {
				os.Exit(0)
			}
			requests <- req
		}
	}()
	encoder := gob.NewEncoder(os.Stdout)
	for req := range requests {
		if encoder.Encode(answer(context.Background(), req)) != nil {
			os.Exit(1)
		}
	}
}

func watchMemory() {
	sample := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for range time.Tick(50 * time.Millisecond) {
		metrics.Read(sample)
		if used := sample[0].Value.Uint64() - sample[1].Value.Uint64(); used > memoryCeiling {
			fmt.Fprintf(os.Stderr, "gave up at %d MiB of memory\n", used>>20)
			os.Exit(1)
		}
	}
}

func answer(ctx context.Context, req request) (resp response) {
	var err error
	if req.Case != nil {
		resp.Outputs, err = virtual.Run(ctx, Config(req.Timeout), req.Case)
	} else {
		resp.Stop, err = runAway(ctx, req)
	}
	if err != nil {
		resp.Err, resp.Spent = err.Error(), errors.Is(err, virtual.ErrHung)
	}
	return resp
}

func runAway(ctx context.Context, req request) (Stop, error) {
	cfg, err := runawayConfig(req)
	if err != nil {
		return Stop{}, err
	}
	sandbox, err := vbash.New(cfg)
	if err != nil {
		return Stop{}, err
	}
	peakLive := watchLiveHeap(sandbox.FS().(*vfs.Memory))
	before, start := runtime.NumGoroutine(), time.Now()
	result, err := sandbox.Exec(ctx, req.Runaway)
	stop := Stop{Elapsed: time.Since(start), Status: result.ExitCode, Panicked: strings.Contains(result.Stderr, "internal error")}
	stop.PeakLive = peakLive()
	if limit, ok := errors.AsType[*vbash.LimitError](err); ok {
		stop.Limit, stop.Announced = limit.Limit, strings.HasSuffix(result.Stderr, limit.Error()+"\n")
	} else if err != nil {
		return stop, err
	}
	stop.Leaked = goroutinesOver(before)
	result, err = sandbox.Exec(ctx, "echo ok")
	stop.Usable = err == nil && result.Stdout == "ok\n"
	return stop, nil
}

// watchLiveHeap samples the size of the heap after each collection. The function that it
// returns ends that, and gives the peak beyond the most that the files have held, since
// those have a limit of their own.
func watchLiveHeap(files *vfs.Memory) (peak func() int64) {
	var heap, filed int64
	stop := make(chan struct{})
	var sampler sync.WaitGroup
	sampler.Go(func() {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		for {
			metrics.Read(sample)
			heap, filed = max(heap, int64(sample[0].Value.Uint64())), max(filed, files.Usage().Bytes)
			select {
			case <-stop:
				return
			case <-time.After(2 * time.Millisecond):
			}
		}
	})
	return func() int64 {
		close(stop)
		sampler.Wait()
		return max(heap-filed, 0)
	}
}

// goroutinesOver gives those that have been joined a moment to exit.
func goroutinesOver(count int) int {
	for end := time.Now().Add(time.Second); runtime.NumGoroutine() > count && time.Now().Before(end); {
		time.Sleep(5 * time.Millisecond)
	}
	return max(runtime.NumGoroutine()-count, 0)
}
