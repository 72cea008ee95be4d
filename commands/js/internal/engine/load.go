package engine

import (
	"context"
	"sync"

	quickjs "github.com/aperturerobotics/go-quickjs-wasi-reactor"

	"github.com/vbash-dev/vbash/commands/internal/wasm"
	"github.com/vbash-dev/vbash/commands/internal/wasm/posix"
	"github.com/vbash-dev/vbash/commands/internal/wasm/rewrite"
	"github.com/vbash-dev/vbash/internal/budget"
)

// The functions by which QuickJS calls Go.
const (
	nativeCallback   = "native"
	resolveCallback  = "resolve"
	loadCallback     = "load"
	rejectedCallback = "rejected"
)

// loading is the engine, which a process compiles when a script first needs it.
var loading struct {
	once    sync.Once
	done    chan struct{}
	program *wasm.Program[*vm]
	err     error
}

// load waits for the engine. The run's clock stops meanwhile, since only the first
// run in a process has to wait.
func load(meter *budget.Meter) (*wasm.Program[*vm], error) {
	loading.once.Do(func() {
		loading.done = make(chan struct{})
		go func() {
			defer close(loading.done)
			loading.program, loading.err = compile()
		}()
	})
	select {
	case <-loading.done:
	default:
		defer meter.Budget().Pause()()
		select {
		case <-loading.done:
		case <-meter.Context().Done():
			meter.Check()
		}
	}
	return loading.program, loading.err
}

func compile() (*wasm.Program[*vm], error) {
	module, err := rewrite.Apply(quickjs.QuickJSWASM, rewrite.Options{Callbacks: []rewrite.Callback{
		{Name: nativeCallback, Params: "ijiii", Results: "j"},
		{Name: resolveCallback, Params: "iiii", Results: "i"},
		{Name: loadCallback, Params: "iii", Results: "i"},
		{Name: rejectedCallback, Params: "ijjii"},
	}, Helpers: []rewrite.Helper{blockSize(), keepPromise()}})
	if err != nil {
		return nil, err
	}
	// QuickJS's own modules for files are never set up, so it is given the clock, an empty
	// environment and no folders.
	return wasm.Compile(context.Background(), module, wasm.Imports[*vm]{
		rewrite.Host + "." + nativeCallback:     (*vm).callNative,
		rewrite.Host + "." + resolveCallback:    (*vm).resolveModule,
		rewrite.Host + "." + loadCallback:       (*vm).loadModule,
		rewrite.Host + "." + rejectedCallback:   (*vm).trackRejection,
		"wasi_snapshot_preview1.fd_prestat_get": func(*vm, *wasm.Args) int64 { return int64(posix.EBADF) },
		"wasi_snapshot_preview1.environ_sizes_get": func(m *vm, a *wasm.Args) int64 {
			m.PutUint32(a.Uint(0), 0)
			m.PutUint32(a.Uint(1), 0)
			return 0
		},
		"wasi_snapshot_preview1.clock_time_get": func(m *vm, a *wasm.Args) int64 {
			m.PutUint64(a.Uint(2), uint64(m.now().UnixNano()))
			return 0
		},
	}, wasm.UserCache())
}
