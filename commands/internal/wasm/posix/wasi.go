package posix

import (
	"slices"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/wasm"
)

// WASI returns the functions of WASI preview 1, for an adapter whose state has a process.
func WASI[S any](process func(S) *Process) wasm.Imports[S] {
	imports := wasm.Imports[S]{}
	for _, calls := range []map[string]call{processCalls(), descriptorCalls(), pathCalls()} {
		for name, f := range calls {
			imports["wasi_snapshot_preview1."+name] = func(state S, a *wasm.Args) int64 {
				p := process(state)
				return int64(p.Errno(f(p, a)))
			}
		}
	}
	return imports
}

type call func(p *Process, a *wasm.Args) error

func processCalls() map[string]call {
	noSockets := onFile(func(*Process, *File, *wasm.Args) error { return ENOTSOCK })
	return map[string]call{
		"args_get":          func(p *Process, a *wasm.Args) error { return p.putStrings(p.Args, a) },
		"args_sizes_get":    func(p *Process, a *wasm.Args) error { return p.putSizes(p.Args, a) },
		"environ_get":       func(p *Process, a *wasm.Args) error { return p.putStrings(p.Env, a) },
		"environ_sizes_get": func(p *Process, a *wasm.Args) error { return p.putSizes(p.Env, a) },
		"clock_res_get":     clockResolution,
		"clock_time_get":    clockTime,
		"poll_oneoff":       pollOnce,
		"proc_exit":         func(_ *Process, a *wasm.Args) error { panic(wasm.Exit(a.Int(0) & 0xff)) },
		"proc_raise":        func(*Process, *wasm.Args) error { return ENOSYS },
		"random_get":        random,
		"sched_yield":       func(*Process, *wasm.Args) error { return nil }, // there is no other thread to run
		"sock_accept":       noSockets,
		"sock_recv":         noSockets,
		"sock_send":         noSockets,
		"sock_shutdown":     noSockets,
	}
}

func (p *Process) putSizes(list []string, a *wasm.Args) error {
	size := len(list)
	for _, text := range list {
		size += len(text)
	}
	p.PutUint32(a.Uint(0), uint32(len(list)))
	p.PutUint32(a.Uint(1), uint32(size))
	return nil
}

func (p *Process) putStrings(list []string, a *wasm.Args) error {
	address := a.Uint(1)
	for i, text := range list {
		p.PutUint32(a.Uint(0)+4*uint32(i), address)
		p.Guest.Write(address, append([]byte(text), 0))
		address += uint32(len(text) + 1)
	}
	return nil
}

func random(p *Process, a *wasm.Args) error {
	buffer := p.transferBuffer()
	for part := range slices.Chunk(p.Bytes(a.Uint(0), a.Uint(1)), len(buffer)) {
		p.Meter.Check()
		p.System.Random(buffer[:len(part)])
		copy(part, buffer)
	}
	return nil
}

// Clock reads a clock in nanoseconds: the sandbox's, the monotonic one, or either of two for the
// time used, which is taken to be all that was not spent in [Process.Await].
func (p *Process) Clock(id int) (int64, error) {
	switch id {
	case 0:
		return p.System.Now().UnixNano(), nil
	case 1:
		return int64(p.Elapsed()), nil
	case 2, 3:
		return int64(p.Elapsed() - p.waited), nil
	}
	return 0, EINVAL
}

func clockTime(p *Process, a *wasm.Args) error {
	now, err := p.Clock(a.Int(0))
	p.PutUint64(a.Uint(2), uint64(now))
	return err
}

func clockResolution(p *Process, a *wasm.Args) error {
	_, err := p.Clock(a.Int(0))
	p.PutUint64(a.Uint(1), 1)
	return err
}

// The layout of poll_oneoff's subscriptions and events.
const (
	subscriptionSize = 48
	eventSize        = 32
	clockEvent       = 0
)

// pollOnce waits for the first of its clocks, unless it is also asked about a file:
// all that a WASI guest can have open counts as ready.
func pollOnce(p *Process, a *wasm.Args) error {
	count := a.Uint(2)
	if count == 0 || count > 4*maxDescriptors {
		return EINVAL
	}
	waits, problems := make([]time.Duration, count), make([]error, count)
	for i := range count {
		waits[i], problems[i] = p.subscription(a.Uint(0) + i*subscriptionSize)
	}
	shortest := slices.Min(waits)
	p.Await(shortest, func() bool { return shortest == 0 })
	var events uint32
	for i := range count {
		if subscription := a.Uint(0) + i*subscriptionSize; waits[i] == shortest {
			kind := uint64(p.Bytes(subscription+8, 1)[0])
			p.PutUint64(a.Uint(1)+events*eventSize, p.Uint64(subscription), uint64(p.Errno(problems[i]))|kind<<16, 0, 0)
			events++
		}
	}
	p.PutUint32(a.Uint(3), events)
	return nil
}

// subscription returns how long it is until an event.
func (p *Process) subscription(address uint32) (time.Duration, error) {
	subject := int(int32(p.Uint32(address + 16)))
	if p.Bytes(address+8, 1)[0] != clockEvent {
		_, err := p.File(subject)
		return 0, err
	}
	now, err := p.Clock(subject)
	wait := int64(min(p.Uint64(address+24), uint64(Forever)))
	if absolute := p.Bytes(address+40, 1)[0]&1 != 0; absolute {
		wait -= now
	}
	if err != nil || wait < 0 {
		return 0, err
	}
	return time.Duration(wait), nil
}
