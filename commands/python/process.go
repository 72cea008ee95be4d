package python

import (
	"slices"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/internal/wasm"
	"github.com/vbash-dev/vbash/commands/internal/wasm/posix"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/vfs"
)

const executable = "/usr/bin/python3"

// process is one run of the interpreter.
type process struct {
	*posix.Process
	engine  *engine
	library vfs.FS
	zone    *time.Location
	booting bool // lib/_vbash has not yet given Python the error numbers of Linux

	alarm, alarmInterval time.Duration // when SIGALRM is due, or 0, and how often it repeats
}

func newProcess(e *engine, meter *budget.Meter, command *commands.Process, library vfs.FS) *process {
	p := &process{Process: posix.New(meter, command), engine: e, library: library, zone: time.UTC}
	p.IgnoresSigPipe = true
	p.Private = func(name string) vfs.FS {
		if inLibrary(name) {
			return library
		}
		return nil
	}
	return p
}

// main does what CPython's own does, and lets lib/_vbash fit the interpreter to the
// sandbox before the script runs.
func (p *process) main() int {
	if canResume(p.Args[1:], p.Env) {
		p.start(p.engine.started.Image)
		p.reseed(&p.engine.started.Hashes)
		p.callOwn("set_environment", p.newBytes([]byte(strings.Join(p.Env, "\x00"))))
		p.configure()
		p.callOwn("resume", p.setting("buffered_stdio"))
	} else {
		p.boot()
	}
	p.callOwn("begin", p.setting("run_filename"))
	return p.flushed(int(p.Call32("Py_RunMain")))
}

func (p *process) setting(name string) uint32 {
	return p.checked(p.Call32("PyConfig_Get", p.NewCString(name)))
}

// flushed writes out what the C library holds, and returns a status for the shell.
func (p *process) flushed(status int) int {
	p.Call32("fflush", 0)
	return status & 0xff
}

// canResume reports whether a started interpreter can stand in for one that boots with
// these arguments and variables. Most others change how it boots.
func canResume(args, env []string) bool {
	for _, variable := range env {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "PYTHON") && !slices.Contains([]string{"PYTHONPATH", "PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE"}, name) {
			return false
		}
	}
	for _, arg := range args {
		letters, isOption := strings.CutPrefix(arg, "-")
		rest := strings.TrimLeft(letters, "uBP")
		switch {
		case !isOption || letters == "":
			return true
		case rest != "":
			return rest[0] == 'c' || rest[0] == 'm'
		}
	}
	return true
}

func (p *process) start(image *wasm.Image) {
	p.Guest = p.engine.program.Start(p.Meter, p, image)
	p.OnDeepStack = p.stopRecursion
	p.OnTick = func() {
		if p.untilAlarm() <= 0 {
			p.Interrupt(p.ringAlarm)
		}
	}
}

func (p *process) boot() {
	p.booting = true
	p.start(nil)
	p.Call32("__wasm_call_ctors")
	p.Args[0] = executable // from which it finds its library, whatever PATH says
	p.configure()
	p.offerHost()
	p.callOwn("install")
	p.booting = false
}

// bootAndSave boots an interpreter, and returns it for others to resume.
func (p *process) bootAndSave() started {
	p.boot()
	p.callOwn("settle")
	plan := p.planHashes()
	p.callOwn("freeze")
	return started{p.Save(), plan}
}

// configure gives CPython its arguments. That boots it, or updates one that has booted.
func (p *process) configure() {
	const statusSize, configSize = 16, 1024 // more than a PyConfig takes
	status, config, argv := p.Malloc(statusSize), p.Malloc(configSize), p.Malloc(4*len(p.Args))
	for i, arg := range p.Args {
		p.PutUint32(argv+4*uint32(i), p.NewCString(arg))
	}
	exitOnFailure := func() {
		if p.Uint32(status) != 0 {
			p.Call32("Py_ExitStatusException", status)
		}
	}
	p.Call32("PyConfig_InitPythonConfig", config)
	p.Call32("PyConfig_SetBytesArgv", status, config, uint32(len(p.Args)), argv)
	exitOnFailure()
	p.Call32("Py_InitializeFromConfig", status, config)
	exitOnFailure()
}

// stopRecursion makes CPython raise RecursionError if it goes any deeper. It watches only
// the stack in its own memory, which may have room left when the native one has none.
func (p *process) stopRecursion(deep bool) {
	thread := p.Call32("PyThreadState_GetUnchecked")
	if !deep {
		p.Call32("PyUnstable_ThreadState_ResetStackProtection", thread)
		return
	}
	const margin = 15 << 10 // it raises within 16 KiB of the end that it is told of
	const leastSize = 64 << 10
	end := p.StackPointer() - margin
	p.Call32("PyUnstable_ThreadState_SetStackProtection", thread, end, max(p.Call32("emscripten_stack_get_base")-end, leastSize))
}

// checked returns an object that CPython made, or ends the process with its exception.
func (p *process) checked(object uint32) uint32 {
	if object == 0 {
		p.Call32("PyErr_Print")
		panic(wasm.Exit(1))
	}
	return object
}

// callOwn calls a function of lib/_vbash, and takes over the references to its arguments.
func (p *process) callOwn(name string, args ...uint32) uint32 {
	module := p.checked(p.Call32("PyImport_ImportModule", p.NewCString("_vbash")))
	function := p.checked(p.Call32("PyObject_GetAttrString", module, p.NewCString(name)))
	list := p.Malloc(4*len(args) + 4)
	p.PutUint32(list, args...)
	result := p.checked(p.Call32("PyObject_Vectorcall", function, list, uint32(len(args)), 0))
	for _, object := range append(args, function, module) {
		p.Call32("Py_DecRef", object)
	}
	return result
}

func (p *process) newBytes(data []byte) uint32 {
	object := p.checked(p.Call32("PyBytes_FromStringAndSize", 0, uint32(len(data))))
	p.Guest.Write(object+bytesData, data)
	return object
}

func (p *process) bytesOf(object uint32) []byte {
	return p.Bytes(object+bytesData, p.Uint32(object+objectSize))
}
