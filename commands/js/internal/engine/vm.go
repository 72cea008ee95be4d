//go:build (linux || darwin || freebsd || windows) && (amd64 || arm64)

package engine

import (
	"context"
	"errors"
	"runtime/debug"
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/libquickjs"

	"github.com/vbash-dev/vbash/internal/budget"
)

// vm is one run of the engine. It belongs to one goroutine.
type vm struct {
	meter   *budget.Meter
	heap    heap
	tls     *libc.TLS
	rt, ctx uintptr
	host    value

	callbacks []any                      // keeps what the engine points to from being collected
	stack     struct{ depth, bytes int } // as last measured
}

// Run evaluates boot, a function expression, and calls it with an object that holds
// funcs and these:
//
//	evaluate(source, name)   run a script, and return its value
//	compile(source, name)    parse a module, and return a function that runs it
//	runJobs()                run promise reactions until none is left
//
// boot sets the hooks that the engine calls on the same object:
//
//	resolve(base, name)      the full name of an import
//	load(name)               its source
//	describe(name, meta)     fill in its import.meta
//	rejected(promise, reason, handled)
//
// The error is an exception that boot let through. A panic in one of funcs, and the
// meter's, goes on to the caller.
func Run(meter *budget.Meter, boot string, funcs map[string]Func) error {
	m := &vm{meter: meter, heap: heap{meter: meter, live: map[uintptr]int{}}, tls: libc.NewTLS()}
	defer m.tls.Close()
	defer m.heap.close()
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer context.AfterFunc(meter.Context(), m.heap.revoke)()
	defer func() {
		if r := recover(); r != nil {
			if _, fault := r.(interface{ Addr() uintptr }); fault {
				meter.Check() // a stop, by way of revoke
			}
			panic(r)
		}
	}()
	m.start()
	for name, f := range funcs {
		m.define(name, m.bind(f))
	}
	m.define("evaluate", func(args []value) value { return m.eval(m.text(args[0]), m.text(args[1]), lib.MJS_EVAL_TYPE_GLOBAL) })
	m.define("compile", m.compile)
	m.define("runJobs", m.runJobs)
	result := m.eval(boot, "node:boot", lib.MJS_EVAL_TYPE_GLOBAL)
	if !isException(result) {
		result = m.call(result, m.host)
	}
	if isException(result) {
		return errors.New(m.text(lib.XJS_GetException(m.tls, m.ctx)))
	}
	return nil
}

// callback returns f as the transpiled C code takes a function pointer.
func callback[F any](m *vm, f F) uintptr {
	m.callbacks = append(m.callbacks, f)
	return *(*uintptr)(unsafe.Pointer(&f))
}

// at returns the engine's memory at an address, which is outside Go's heap.
func at[T any](address uintptr) *T { return *(**T)(unsafe.Pointer(&address)) }

func (m *vm) start() {
	allocator := m.heap.allocate(int(unsafe.Sizeof(lib.TJSMallocFunctions{})))
	// The engine collects cycles when the size in its state has grown enough.
	report := func(state, block uintptr) uintptr {
		at[lib.TJSMallocState](state).Fmalloc_size = lib.Tsize_t(m.heap.size)
		return block
	}
	*at[lib.TJSMallocFunctions](allocator) = lib.TJSMallocFunctions{
		Fjs_malloc: callback(m, func(_ *libc.TLS, state uintptr, size lib.Tsize_t) uintptr {
			return report(state, m.heap.allocate(int(size)))
		}),
		Fjs_free: callback(m, func(_ *libc.TLS, state, block uintptr) {
			m.heap.free(block)
			report(state, 0)
		}),
		Fjs_realloc: callback(m, func(_ *libc.TLS, state, block uintptr, size lib.Tsize_t) uintptr {
			return report(state, m.heap.resize(block, int(size)))
		}),
		Fjs_malloc_usable_size: callback(m, func(_ *libc.TLS, block uintptr) lib.Tsize_t { return lib.Tsize_t(m.heap.live[block]) }),
	}
	m.rt = lib.XJS_NewRuntime2(m.tls, allocator, 0)
	lib.XJS_SetMaxStackSize(m.tls, m.rt, lib.MaxStackSlots)
	m.ctx = lib.XJS_NewContext(m.tls, m.rt)
	m.host = lib.XJS_NewObject(m.tls, m.ctx)
	lib.XJS_SetInterruptHandler(m.tls, m.rt, callback(m, m.poll), 0)
	lib.XJS_SetModuleLoaderFunc(m.tls, m.rt, callback(m, m.resolveModule), callback(m, m.loadModule), 0)
	lib.XJS_SetHostPromiseRejectionTracker(m.tls, m.rt, callback(m, func(_ *libc.TLS, _ uintptr, promise, reason value, handled int32, _ uintptr) {
		m.free(m.hook("rejected", promise, reason, boolean(handled != 0)))
	}), 0)
}

// pollEvery is how many calls and jumps make a step.
const pollEvery = 64

func (m *vm) poll(*libc.TLS, uintptr, uintptr) int32 {
	at[lib.TJSContext](m.ctx).Finterrupt_counter = pollEvery
	m.meter.Step()
	if depth := m.tls.StackSlots(); depth > m.stack.depth+pollEvery || depth < m.stack.depth-pollEvery {
		bytes := depth*goFrameSize + m.frameBytes()
		m.meter.Free(m.stack.bytes)
		m.meter.Alloc(bytes)
		m.stack.depth, m.stack.bytes = depth, bytes
	}
	return 0
}

// goFrameSize is about what a call in JavaScript takes of the goroutine's stack.
const goFrameSize = 3 << 10

// frameBytes adds up the variables of the calls in progress, which are not in the heap.
func (m *vm) frameBytes() (total int) {
	for p := at[lib.TJSRuntime](m.rt).Fcurrent_stack_frame; p != 0; p = at[lib.TJSStackFrame](p).Fprev_frame {
		frame := at[lib.TJSStackFrame](p)
		slots := int(frame.Farg_count)
		if f := frame.Fcur_func; f.Ftag == lib.EJS_TAG_OBJECT && at[lib.TJSObject](pointer(f)).Fclass_id == lib.EJS_CLASS_BYTECODE_FUNCTION {
			code := at[lib.TJSFunctionBytecode](*(*uintptr)(unsafe.Pointer(&at[lib.TJSObject](pointer(f)).Fu)))
			slots += int(code.Fvar_count) + int(code.Fstack_size) + int(code.Fvar_ref_count)
		}
		total += slots * valueSize
	}
	return total
}

// maxArgs is how many arguments a native function sees. Missing ones are undefined.
const maxArgs = 6

func (m *vm) define(name string, f func(args []value) value) {
	m.set(m.host, name, m.function(f))
}

func (m *vm) function(f func(args []value) value) value {
	native := callback(m, func(_ *libc.TLS, _ uintptr, _ value, _ int32, argv uintptr) value {
		m.meter.Check()
		return f(at[[maxArgs]value](argv)[:])
	})
	return lib.XJS_NewCFunction2(m.tls, m.ctx, native, 0, maxArgs, lib.EJS_CFUNC_generic, 0)
}

func (m *vm) bind(f Func) func([]value) value {
	return func(values []value) value {
		args, copied := make(Args, len(values)), 0
		for i, v := range values {
			var size int
			args[i], size = m.export(v)
			copied += size
		}
		defer m.meter.Free(copied)
		result, err := f(args)
		if err != nil {
			thrown := lib.XJS_NewError(m.tls, m.ctx)
			m.set(thrown, "message", m.newValue(err.Error()))
			return lib.XJS_Throw(m.tls, m.ctx, thrown)
		}
		return m.newValue(result)
	}
}

func (m *vm) eval(source, name string, flags int32) value {
	text, file := m.heap.cString(source), m.heap.cString(name)
	result := lib.XJS_Eval(m.tls, m.ctx, text, lib.Tsize_t(len(source)), file, flags)
	m.heap.free(text)
	m.heap.free(file)
	return result
}

func (m *vm) runJobs([]value) value {
	context := m.heap.allocate(8)
	for status := int32(1); ; status = lib.XJS_ExecutePendingJob(m.tls, m.rt, context) {
		if m.meter.Check(); status <= 0 {
			m.heap.free(context)
			if status < 0 {
				return exception
			}
			return undefined
		}
	}
}

func (m *vm) hook(name string, args ...value) value {
	f := m.get(m.host, name)
	result := m.call(f, args...)
	m.free(f)
	return result
}

func (m *vm) compile(args []value) value {
	module := m.compileModule(m.text(args[0]), m.text(args[1]))
	if isException(module) {
		return module
	}
	return m.function(func([]value) value {
		if lib.XJS_ResolveModule(m.tls, m.ctx, module) < 0 {
			return exception
		}
		return lib.XJS_EvalFunction(m.tls, m.ctx, lib.XDupValue(m.tls, m.ctx, module))
	})
}

func (m *vm) compileModule(source, name string) value {
	module := m.eval(source, name, lib.MJS_EVAL_TYPE_MODULE|lib.MJS_EVAL_FLAG_COMPILE_ONLY)
	if isException(module) {
		return module
	}
	if described := m.hook("describe", m.newValue(name), lib.XJS_GetImportMeta(m.tls, m.ctx, pointer(module))); isException(described) {
		return described
	}
	return module
}

func (m *vm) resolveModule(_ *libc.TLS, _, base, name, _ uintptr) uintptr {
	resolved := m.hook("resolve", m.newValue(libc.GoString(base)), m.newValue(libc.GoString(name)))
	if isException(resolved) {
		return 0
	}
	text := m.heap.cString(m.text(resolved))
	owned := lib.Xjs_strdup(m.tls, m.ctx, text)
	m.heap.free(text)
	return owned
}

func (m *vm) loadModule(_ *libc.TLS, _, cName, _ uintptr) uintptr {
	// Each import of a chain goes deeper into the Go stack, with no check by the engine.
	m.meter.Nest(m.tls.StackSlots(), lib.MaxStackSlots)
	name := libc.GoString(cName)
	source := m.hook("load", m.newValue(name))
	if isException(source) {
		return 0
	}
	module := m.compileModule(m.text(source), name)
	if m.free(source); isException(module) {
		return 0
	}
	return pointer(module)
}
