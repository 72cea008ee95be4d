// Package wasm runs WebAssembly guests under a run's budget. It is the one engine
// beneath Python, JavaScript and WASI commands.
//
// A guest reaches nothing but the functions that its adapter supplies. Its memory and
// native stack are charged before they grow, and its loops return to Go often enough
// for a deadline, a signal and the garbage collector.
package wasm

import (
	"context"
	"fmt"
	"runtime"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/sys"

	"github.com/vbash-dev/vbash/commands/internal/wasm/rewrite"
)

// Imports are the functions that the host supplies, by "module.name". S is the
// adapter's state for one guest. The result is ignored if the import has none.
type Imports[S any] map[string]func(state S, args *Args) int64

// Args are the arguments of a call to an import.
type Args [10]uint64

// Int returns a signed 32-bit argument.
func (a *Args) Int(i int) int { return int(int32(a[i])) }

// Uint returns an unsigned 32-bit argument, such as an address or a size.
func (a *Args) Uint(i int) uint32 { return uint32(a[i]) }

// Long returns a 64-bit argument.
func (a *Args) Long(i int) int64 { return int64(a[i]) }

// Program is a compiled module, which any number of guests may run at once.
type Program[S any] struct {
	// Missing names the imports that were not supplied. Calling one is a [Trap].
	Missing []string

	runtime  wazero.Runtime
	compiled wazero.CompiledModule
	module   *rewrite.Module
}

// maxPages keeps addresses below 2 GiB, which C programs may take for signed.
const maxPages = 1 << 15

// Compile turns a rewritten module into machine code, or takes that from the cache.
// The code is released when the program is garbage.
func Compile[S any](ctx context.Context, module *rewrite.Module, imports Imports[S], cache Cache) (*Program[S], error) {
	config := wazero.NewRuntimeConfig().WithDebugInfoEnabled(false).WithMemoryLimitPages(maxPages)
	compilations := cache.compilations()
	p := &Program[S]{runtime: wazero.NewRuntimeWithConfig(ctx, config.WithCompilationCache(compilations)), module: module}
	runtime.AddCleanup(p, func(r wazero.Runtime) {
		_ = r.Close(context.Background()) // nobody is left to hear of a failure
		_ = compilations.Close(context.Background())
	}, p.runtime)
	var err error
	p.compiled, err = p.runtime.CompileModule(experimental.WithCompilationWorkers(ctx, runtime.GOMAXPROCS(0)), module.Binary)
	if err != nil {
		return nil, err
	}
	return p, p.link(ctx, imports)
}

// Address returns an exported constant, or the pointer to a callback.
func (p *Program[S]) Address(name string) uint32 { return p.module.Addresses[name] }

// Exports reports whether the module exports a function.
func (p *Program[S]) Exports(name string) bool { return p.compiled.ExportedFunctions()[name] != nil }

func (p *Program[S]) link(ctx context.Context, imports Imports[S]) error {
	hosts := map[string]wazero.HostModuleBuilder{}
	for _, f := range p.compiled.ImportedFunctions() {
		module, name, _ := f.Import()
		call, full := imports[module+"."+name], module+"."+name
		host := func(g *Guest, args *Args) int64 { return call(g.state.(S), args) }
		switch {
		case module == rewrite.Host && name == rewrite.Tick:
			host = func(g *Guest, _ *Args) int64 { g.tick(); return 0 }
		case call == nil:
			p.Missing = append(p.Missing, full)
			host = func(*Guest, *Args) int64 { panic(Trap(full + " is not available in this sandbox")) }
		}
		if hosts[module] == nil {
			hosts[module] = p.runtime.NewHostModuleBuilder(module)
		}
		hosts[module].NewFunctionBuilder().WithGoFunction(adapt(host), f.ParamTypes(), f.ResultTypes()).Export(name)
	}
	for module, builder := range hosts {
		if _, err := builder.Instantiate(ctx); err != nil {
			return fmt.Errorf("imports of %s: %w", module, err)
		}
	}
	return nil
}

// guestKey is the context key of the calling *Guest.
type guestKey struct{}

// importFuel is the price of a call to an import, which is far slower than a loop's turn.
const importFuel = 64

func adapt(host func(*Guest, *Args) int64) api.GoFunc {
	return func(ctx context.Context, stack []uint64) {
		g := ctx.Value(guestKey{}).(*Guest)
		defer g.carryPanic()
		g.meter.Check()
		g.fuel.Set(uint64(uint32(g.fuel.Get()) - importFuel))
		var args Args
		copy(args[:], stack)
		result := host(g, &args)
		if len(stack) > 0 {
			stack[0] = uint64(result)
		}
	}
}

// carryPanic, when deferred, gets a panic past wazero, which would turn it into text.
// The call into the guest panics with it again.
func (g *Guest) carryPanic() {
	if r := recover(); r != nil {
		g.unwinding = r
		panic(sys.NewExitError(1))
	}
}
