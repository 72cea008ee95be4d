package wasm

import (
	"context"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/experimental/table"

	"github.com/vbash-dev/vbash/commands/internal/wasm/rewrite"
	"github.com/vbash-dev/vbash/internal/budget"
)

// Trap is the panic value of a guest that cannot go on, as a process cannot after a
// fault. It says why.
type Trap string

func (t Trap) Error() string { return string(t) }

// Exit is the panic value with which an import ends its guest with a status.
type Exit int

// Run calls f, and returns the status of an [Exit] or the [Trap] that cut it short.
func Run(f func() int) (status int, err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case Exit:
			status = int(r)
		case Trap:
			err = r
		default:
			panic(r)
		}
	}()
	return f(), nil
}

// Guest is one running copy of a program. It belongs to one goroutine. Its methods
// panic with a [Trap], an [Exit] or a budget.Abort.
type Guest struct {
	// OnTick, if set, is called every so often while the guest computes.
	OnTick func()
	// OnDeepStack, if set, interrupts each call while the native stack is nearly used up,
	// and once more, with false, when it no longer is. An interpreter can then raise its
	// own error, before the guest traps.
	OnDeepStack func(deep bool)

	meter       *budget.Meter
	ctx         context.Context
	state       any
	program     any // keeps the machine code alive
	module      api.Module
	memory      memory
	variables   []api.MutableGlobal
	idle        map[string][]api.Function // one of these cannot be entered twice at once
	unwinding   any
	charged     int
	interrupted bool
	deep        bool

	fuel, depth, depthLimit api.MutableGlobal
}

// instanceCost covers what the engine keeps for a guest, besides its memory and tables.
const instanceCost = 256 << 10

// Start makes a guest, and runs none of its code. Its memory is as the image has it or,
// with none, as the module does. Its imports are given state. The caller closes it.
func (p *Program[S]) Start(meter *budget.Meter, state S, image *Image) *Guest {
	g := &Guest{meter: meter, state: state, program: p, idle: map[string][]api.Function{}}
	g.ctx = context.WithValue(context.Background(), guestKey{}, g)
	g.memory.guest = g
	started := false
	defer func() {
		if !started {
			g.Close()
		}
	}()
	g.charge(instanceCost + 32*p.module.TableSize)
	g.memory.reserve(p.module.Pages * rewrite.PageSize)
	allocate := experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory { return &g.memory })
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions()
	module, err := p.runtime.InstantiateModule(experimental.WithMemoryAllocator(g.ctx, allocate), p.compiled, config)
	g.check(err)
	g.module = module
	g.fuel, g.depth, g.depthLimit = g.global(rewrite.Fuel), g.global(rewrite.Depth), g.global(rewrite.DepthLimit)
	for i := range p.module.Variables {
		g.variables = append(g.variables, g.global(rewrite.Variable(i)))
	}
	if image == nil {
		image = &Image{Segments: p.module.Data}
	}
	g.restore(image)
	started = true
	return g
}

func (g *Guest) global(name string) api.MutableGlobal {
	return g.module.ExportedGlobal(name).(api.MutableGlobal)
}

// Close frees the guest's memory. No slice of it may be used afterwards.
func (g *Guest) Close() {
	if g.module != nil {
		_ = g.module.Close(g.ctx) // it holds no files
	}
	g.memory.Free()
	g.meter.Free(g.charged)
	g.charged = 0
}

func (g *Guest) charge(n int) {
	g.meter.Alloc(n)
	g.charged += n
}

// Call calls an exported function, and returns its result if it has one. An import may
// call back into its guest.
func (g *Guest) Call(name string, args ...uint64) uint64 {
	var f api.Function
	if idle := g.idle[name]; len(idle) > 0 {
		f, g.idle[name] = idle[len(idle)-1], idle[:len(idle)-1]
	} else {
		f = g.module.ExportedFunction(name)
	}
	if f == nil {
		panic(Trap("the module does not export " + name))
	}
	result := g.call(f, args)
	g.idle[name] = append(g.idle[name], f)
	return result
}

// Call32 is Call for a function of 32-bit integers and addresses.
func (g *Guest) Call32(name string, args ...uint32) uint32 {
	var wide Args
	for i, arg := range args {
		wide[i] = uint64(arg)
	}
	return uint32(g.Call(name, wide[:len(args)]...))
}

// CallPointer calls a C function that takes an int and returns nothing.
func (g *Guest) CallPointer(pointer, arg uint32) {
	g.call(table.LookupFunction(g.module, 0, pointer, []api.ValueType{api.ValueTypeI32}, nil), []uint64{uint64(arg)})
}

// reentryCost stands for the Go frames and the new native stack of a call into the guest.
const reentryCost = 16 << 10

func (g *Guest) call(f api.Function, args []uint64) uint64 {
	var stack Args
	copy(stack[:], args)
	depth := g.depth.Get()
	g.depth.Set(depth + reentryCost)
	g.check(f.CallWithStack(g.ctx, stack[:]))
	g.depth.Set(depth)
	return stack[0]
}

func (g *Guest) check(err error) {
	switch {
	case g.unwinding != nil:
		panic(g.unwinding)
	case err != nil:
		reason, _, _ := strings.Cut(err.Error(), "\n")
		panic(Trap(strings.TrimPrefix(reason, "wasm error: ")))
	}
}

// StackPointer is the top of the stack that a C compiler keeps in the guest's memory.
func (g *Guest) StackPointer() uint32 { return uint32(g.variables[0].Get()) }

// SetStackPointer moves that stack.
func (g *Guest) SetStackPointer(address uint32) { g.variables[0].Set(uint64(address)) }

// Interrupt runs f, which calls into the guest, from OnTick. The
// function that was running may have data just beyond the top of the stack.
func (g *Guest) Interrupt(f func()) {
	const redZone = 256
	top := g.StackPointer()
	g.SetStackPointer(top - redZone)
	was := g.interrupted
	g.interrupted = true
	f()
	g.interrupted = was
	g.SetStackPointer(top)
}

const (
	// tickFuel lasts for about a tenth of a millisecond. Each tick is a step.
	tickFuel = 1 << 14

	firstStack = 256 << 10
	deepStack  = 38 << 20 // wazero may give up at 50 MB
)

func (g *Guest) tick() {
	g.meter.Step()
	g.fuel.Set(tickFuel)
	if g.deep || g.depth.Get() > g.depthLimit.Get() {
		g.watchStack()
	}
	if g.OnTick != nil {
		g.OnTick()
	}
}

// watchStack lets the native stack double, up to a quarter of the memory limit. The guest
// may go an eighth beyond that, in order to fail. The stack is charged twice over, since
// the engine too doubles it, at other sizes.
func (g *Guest) watchStack() {
	most := min(max(uint64(g.meter.Budget().Limits.Memory)/4, firstStack), deepStack)
	old, depth := g.depthLimit.Get(), g.depth.Get()
	limit := min(max(2*old, depth, firstStack), most)
	g.charge(2 * int(limit-old))
	g.depthLimit.Set(limit)
	if depth > most+most/8 {
		panic(Trap("call stack exhausted"))
	}
	if g.OnDeepStack == nil || g.interrupted || !g.deep && depth <= most {
		return
	}
	g.deep = depth > most
	g.Interrupt(func() { g.OnDeepStack(g.deep) })
	if g.deep {
		g.fuel.Set(0) // so that the first call after the stack has unwound is seen
	}
}
