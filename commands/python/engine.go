package python

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/gob"
	"io"
	"io/fs"
	"strings"
	"sync"
	"time"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/internal/wasm"
	"github.com/vbash-dev/vbash/commands/internal/wasm/rewrite"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/vfs"
)

// engine is the compiled runtime. It never changes, and a process needs only one.
type engine struct {
	program  *wasm.Program[*process]
	standard fs.FS  // the standard library, as Pyodide ships it
	sources  vfs.FS // the library with no packages and no bytecode
	cache    wasm.Cache
	started  started
}

// started is an interpreter that has booted and has run nothing of a script's.
type started struct {
	Image  *wasm.Image
	Hashes hashPlan
}

// startedFormat must change when the Go code would make another [started].
const startedFormat = "1"

var shared struct {
	sync.Mutex
	engine *engine
}

func loadEngine(ctx context.Context, cfg Config) (*engine, error) {
	module, err := readVerified(cfg.Runtime, moduleFile)
	if err != nil {
		return nil, err
	}
	library, err := readVerified(cfg.Runtime, libraryFile)
	if err != nil {
		return nil, err
	}
	shared.Lock()
	defer shared.Unlock()
	if shared.engine == nil {
		shared.engine, err = newEngine(ctx, module, library, cfg.Progress)
	}
	return shared.engine, err
}

func newEngine(ctx context.Context, binary, library []byte, progress io.Writer) (*engine, error) {
	standard, err := zip.NewReader(bytes.NewReader(library), int64(len(library)))
	if err != nil {
		return nil, err
	}
	module, err := rewrite.Apply(binary, rewrite.Options{
		Emscripten: true, HeapStart: "__heap_base", LooseCall: "_PyEM_TrampolineCall_JS",
		Replace:   []string{"clock_nanosleep", "emscripten_thread_sleep", raiseErrnoFunction},
		Callbacks: []rewrite.Callback{{Name: hostFunction, Params: "iii", Results: "i"}}, // a loose call passes three
	})
	if err != nil {
		return nil, err
	}
	e := &engine{standard: standard, sources: newLibrary(standard, nil, nil, nil), cache: wasm.UserCache()}
	key := wasm.Key([]byte(startedFormat), module.Binary, ownSources())
	saved := e.cache.Get(key)
	if saved == nil {
		report(progress, "Compiling Python for this machine. This is done once, and takes some seconds.")
	}
	if e.program, err = wasm.Compile(ctx, module, imports(), e.cache); err != nil {
		return nil, err
	}
	if gob.NewDecoder(bytes.NewReader(saved)).Decode(&e.started) == nil {
		return e, nil
	}
	if err := e.isolated(ctx, func(p *process) { e.started = p.bootAndSave() }); err != nil {
		return nil, err
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(e.started); err != nil {
		return nil, err
	}
	e.cache.Put(key, encoded.Bytes())
	return e, nil
}

// isolated calls f with a process that has nothing of any sandbox's, so that what it
// makes can be shared between them. It has a budget of its own, and ends with ctx.
func (e *engine) isolated(ctx context.Context, f func(p *process)) (err error) {
	ctx, spent := budget.Start(ctx, budget.Limits{Timeout: -1})
	defer spent.End()
	defer budget.Catch(&err)
	p := newProcess(e, budget.NewMeter(ctx), &commands.Process{
		Args: []string{executable, "-c", ""}, Dir: "/", FS: vfs.ReadOnly(vfs.NewMemory()), System: nowhere{},
		Stdin: strings.NewReader(""), Stdout: io.Discard, Stderr: io.Discard,
	}, e.sources)
	defer p.Close()
	status, err := wasm.Run(func() int { f(p); return 0 })
	if status != 0 {
		return commands.ExitStatus(status)
	}
	return err
}

// nowhere is the system of an isolated process, which starts no children.
type nowhere struct{ system.System }

func (nowhere) Environ() []string { return []string{"LANG=C.UTF-8"} }
func (nowhere) Now() time.Time    { return time.Unix(0, 0) }
func (nowhere) Random(p []byte)   { clear(p) }

// bytecode compiles a file of the library, which ships as source. A script's own
// interpreter cannot be trusted to fill a cache that others read, so a new one does it.
func (e *engine) bytecode(ctx context.Context, name string, source []byte) ([]byte, error) {
	key := wasm.Key([]byte(version), []byte(name), source)
	if code := e.cache.Get(key); code != nil {
		return code, nil
	}
	if run := budget.From(ctx); run != nil {
		defer run.Pause()() // whether a run is late must not depend on who imported this first
	}
	var code []byte
	err := e.isolated(ctx, func(p *process) {
		p.Guest = e.program.Start(p.Meter, p, e.started.Image)
		code = bytes.Clone(p.bytesOf(p.callOwn("bytecode", p.newBytes([]byte(name)), p.newBytes(source))))
	})
	switch {
	case err == nil:
		e.cache.Put(key, code)
	case ctx.Err() == nil:
		return nil, nil // an empty file is not tried again, and sends Python to the source for the error
	}
	return code, err
}
