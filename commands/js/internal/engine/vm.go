package engine

import (
	"errors"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/wasm"
	"github.com/vbash-dev/vbash/internal/budget"
)

// vm is one run of the engine. It belongs to one goroutine.
type vm struct {
	*wasm.Guest
	program *wasm.Program[*vm]
	meter   *budget.Meter
	now     func() time.Time

	runtime, context uint64
	scratch          uint32 // room for what a C function returns through a pointer
	host             value
	natives          []func(args []value) value
}

// Run evaluates boot, a function expression, and calls it with an object that holds
// funcs and these:
//
//	evaluate(source, name)   run a script, and return its value
//	compile(source, name)    parse a module, and return a function that runs it
//	runJobs()                run promise reactions until none is left
//	promiseState(promise)    0 if it is pending, 1 if fulfilled and 2 if rejected
//	promiseResult(promise)   its value or reason
//
// boot sets the hooks that the engine calls on the same object:
//
//	resolve(base, name)      the full name of an import
//	load(name)               its source
//	describe(name, meta)     fill in its import.meta
//	rejected(promise, reason, handled)
//
// The error is an exception that boot let through, or a trap. A panic in one of funcs,
// and the meter's, goes on to the caller.
func Run(meter *budget.Meter, now func() time.Time, boot string, funcs map[string]Func) error {
	program, err := load(meter)
	if err != nil {
		return err
	}
	m := &vm{program: program, meter: meter, now: now}
	var thrown error
	_, err = wasm.Run(func() int {
		m.Guest = program.Start(meter, m, nil)
		defer m.Close()
		m.start()
		m.defineAll(funcs)
		result := m.eval(boot, "node:boot", evalScript)
		if !result.isException() {
			result = m.call(result, m.host)
		}
		if result.isException() {
			thrown = errors.New(m.text(m.js("JS_GetException")))
		}
		return 0
	})
	return errors.Join(err, thrown)
}

// js calls a function of QuickJS whose first argument is the context.
func (m *vm) js(name string, args ...uint64) value {
	all := wasm.Args{m.context}
	return value(m.Call(name, all[:1+copy(all[1:], args)]...))
}

func (m *vm) start() {
	callback := func(name string) uint64 { return uint64(m.program.Address(name)) }
	m.Call("_initialize")
	m.scratch = m.Malloc(8)
	// A runtime starts with its allocator, whose fifth function gives the size of a block.
	allocator := m.Call32("JS_NewRuntime")
	m.PutUint32(allocator+16, m.program.Address(blockSizeHelper))
	m.runtime = uint64(m.Call32("JS_NewRuntime2", allocator, 0))
	m.Call("JS_SetPromiseHook", m.runtime, callback(keepPromiseHelper), 0)
	m.makeStack()
	m.context = uint64(m.Call32("JS_NewContext", uint32(m.runtime)))
	m.host = m.js("JS_NewObject")
	m.Call("JS_SetModuleLoaderFunc", m.runtime, callback(resolveCallback), callback(loadCallback), 0)
	m.Call("JS_SetHostPromiseRejectionTracker", m.runtime, callback(rejectedCallback), 0)
}

// makeStack gives QuickJS a deeper stack than it is built with, and has it throw when that
// or the native stack is used up. Its WASI build has the check but never sets the limit,
// which is kept two fields after the size.
func (m *vm) makeStack() {
	const size, spare, marker = 2560 << 10, 512 << 10, 0x5eed5eed // spare is more than a large frame
	stack := m.Malloc(size)
	m.SetStackPointer((stack + size) &^ 15)
	m.Call("JS_SetMaxStackSize", m.runtime, marker)
	field := uint32(m.runtime)
	for m.Uint32(field) != marker {
		field += 4
	}
	m.OnDeepStack = func(deep bool) {
		limit := stack + spare
		if deep {
			limit = stack + size
		}
		m.PutUint32(field+8, limit)
	}
	m.OnDeepStack(false)
}

func (m *vm) defineAll(funcs map[string]Func) {
	natives := map[string]func([]value) value{
		"evaluate":      func(args []value) value { return m.eval(m.text(args[0]), m.text(args[1]), evalScript) },
		"compile":       m.compile,
		"runJobs":       m.runJobs,
		"promiseState":  func(args []value) value { return value(uint32(m.js("JS_PromiseState", uint64(args[0])))) },
		"promiseResult": func(args []value) value { return m.js("JS_PromiseResult", uint64(args[0])) },
	}
	for name, f := range funcs {
		natives[name] = m.bind(f)
	}
	for name, f := range natives {
		m.set(m.host, name, m.function(f))
	}
}

// maxArgs is how many arguments a native function sees. Missing ones are undefined.
const maxArgs = 8

// function makes a function that tells callNative which of natives it is.
func (m *vm) function(f func(args []value) value) value {
	const withNumber, most = 1, 1<<15 - 1
	m.meter.Nest(len(m.natives), most)
	m.natives = append(m.natives, f)
	return m.js("JS_NewCFunction2", uint64(m.program.Address(nativeCallback)), 0, maxArgs, withNumber, uint64(len(m.natives)-1))
}

func (m *vm) callNative(a *wasm.Args) int64 {
	args := make([]value, maxArgs)
	for i := range args {
		args[i] = value(m.Uint64(a.Uint(3) + 8*uint32(i)))
	}
	return int64(m.natives[a.Uint(4)](args))
}

func (m *vm) bind(f Func) func([]value) value {
	return func(values []value) value {
		args, copied := make(Args, len(values)), 0
		for i, v := range values {
			var size int
			args[i], size = m.export(v)
			copied += size
		}
		result, err := f(args)
		m.meter.Free(copied)
		if err != nil {
			thrown := m.js("JS_NewError")
			m.set(thrown, "message", m.newValue(err.Error()))
			return m.js("JS_Throw", uint64(thrown))
		}
		return m.newValue(result)
	}
}

// The flags of JS_Eval.
const (
	evalScript  = 0
	evalModule  = 1
	compileOnly = 1 << 5
)

func (m *vm) eval(source, name string, flags uint64) value {
	text, file := m.NewCString(source), m.NewCString(name)
	result := m.js("JS_Eval", uint64(text), uint64(len(source)), uint64(file), flags)
	m.Call32("free", text)
	m.Call32("free", file)
	return result
}

func (m *vm) runJobs([]value) value {
	for {
		switch status := int32(m.Call32("JS_ExecutePendingJob", uint32(m.runtime), m.scratch)); {
		case status < 0:
			return exception
		case status == 0:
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

func (m *vm) trackRejection(a *wasm.Args) int64 {
	m.free(m.hook("rejected", value(a[1]), value(a[2]), boolean(a.Uint(3)&1 != 0)))
	return 0
}

func (m *vm) compile(args []value) value {
	module := m.compileModule(m.text(args[0]), m.text(args[1]))
	if module.isException() {
		return module
	}
	return m.function(func([]value) value {
		if int32(m.js("JS_ResolveModule", uint64(module))) < 0 {
			return exception
		}
		return m.js("JS_EvalFunction", uint64(m.js("JS_DupValue", uint64(module))))
	})
}

func (m *vm) compileModule(source, name string) value {
	module := m.eval(source, name, evalModule|compileOnly)
	if module.isException() {
		return module
	}
	described := m.hook("describe", m.newValue(name), m.js("JS_GetImportMeta", uint64(module.pointer())))
	if described.isException() {
		return described
	}
	return module
}

func (m *vm) resolveModule(a *wasm.Args) int64 {
	resolved := m.hook("resolve", m.newValue(m.CString(a.Uint(1))), m.newValue(m.CString(a.Uint(2))))
	if resolved.isException() {
		return 0
	}
	text := m.NewCString(m.text(resolved))
	owned := m.js("js_strdup", uint64(text))
	m.Call32("free", text)
	return int64(owned.pointer())
}

func (m *vm) loadModule(a *wasm.Args) int64 {
	name := m.CString(a.Uint(1))
	source := m.hook("load", m.newValue(name))
	if source.isException() {
		return 0
	}
	text := m.text(source)
	m.free(source)
	m.meter.Alloc(len(text)) // it is held while the module's own imports load
	module := m.compileModule(text, name)
	m.meter.Free(len(text))
	if module.isException() {
		return 0
	}
	return int64(module.pointer())
}
