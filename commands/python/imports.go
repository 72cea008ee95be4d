package python

import (
	"maps"
	"math"

	"github.com/vbash-dev/vbash/commands/internal/wasm"
	"github.com/vbash-dev/vbash/commands/internal/wasm/posix"
	"github.com/vbash-dev/vbash/commands/internal/wasm/rewrite"
)

// function is an import, and syscall one whose result is a number or a negated errno.
type (
	function = func(p *process, a *wasm.Args) int64
	syscall  = func(p *process, a *wasm.Args) (int, error)
)

// imports are what Emscripten's JavaScript would supply. Pyodide's bridge to JavaScript
// is left out, and a call that reaches it fails by name.
func imports() wasm.Imports[*process] {
	all := posix.WASI(func(p *process) *posix.Process { return p.Process })
	functions := runtimeFunctions()
	maps.Copy(functions, timeFunctions())
	for name, f := range functions {
		all["env."+name] = f
	}
	for _, calls := range []map[string]syscall{descriptorCalls(), nameCalls()} {
		for name, call := range calls {
			all["env."+name] = func(p *process, a *wasm.Args) int64 { return p.outcome(call(p, a)) }
		}
	}
	all[rewrite.Host+"."+hostFunction] = (*process).answerHost
	all[rewrite.Host+"."+raiseErrnoFunction] = (*process).raiseErrno
	all[rewrite.Host+".clock_nanosleep"] = (*process).nanosleep
	all[rewrite.Host+".emscripten_thread_sleep"] = func(p *process, a *wasm.Args) int64 {
		_ = p.pause(milliseconds(math.Float64frombits(a[0]))) // it has no way to say that it was cut short
		return 0
	}
	return all
}

func (p *process) outcome(n int, err error) int64 {
	if err != nil {
		return -int64(p.Errno(err))
	}
	return int64(n)
}

func returns(n int64) function { return func(*process, *wasm.Args) int64 { return n } }

func runtimeFunctions() map[string]function {
	return map[string]function{
		"exit":                    func(p *process, a *wasm.Args) int64 { panic(wasm.Exit(p.flushed(a.Int(0)))) },
		"_abort_js":               func(*process, *wasm.Args) int64 { panic(wasm.Trap("aborted")) },
		"__assert_fail":           func(p *process, a *wasm.Args) int64 { panic(wasm.Trap("assertion failed: " + p.CString(a.Uint(0)))) },
		"__call_sighandler":       func(p *process, a *wasm.Args) int64 { p.CallPointer(a.Uint(0), a.Uint(1)); return 0 },
		"__syscall_getuid32_js":   returns(1000),
		"__syscall_umask_js":      (*process).swapUmask,
		"emscripten_get_heap_max": func(p *process, _ *wasm.Args) int64 { return min(p.Meter.Budget().Limits.Memory, math.MaxInt32) },
		"emscripten_resize_heap":  (*process).growHeap,
		"_emscripten_get_progname": func(p *process, a *wasm.Args) int64 {
			return int64(copy(p.Bytes(a.Uint(0), a.Uint(1)), executable+"\x00"))
		},

		// These ask about what only JavaScript has, and each answer means "none".
		"__hiwire_deduplicate_new":            returns(0),
		"_Py_emscripten_runtime":              returns(0),
		"_Py_CheckEmscriptenSignals_Helper":   returns(0),
		"_emscripten_runtime_keepalive_clear": returns(0),
		"_maybe_poll_async":                   returns(0),
		"_try_fcntl64":                        returns(0),
	}
}

func (p *process) growHeap(a *wasm.Args) int64 {
	const step = 1 << 20
	if p.Grow((int64(a.Uint(0)) + step - 1) / step * step) {
		return 1
	}
	return 0
}
