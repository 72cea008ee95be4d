// Package rewrite changes a WebAssembly module so that it can run under a budget.
//
// Compiled guest code cannot be interrupted, and its native stack cannot be seen. So
// every loop, call and bulk copy is made to burn fuel, every call adds its frame to a
// count of the stack, and when either runs out the guest calls the import [Tick].
package rewrite

import (
	"bytes"
	"slices"
	"strconv"
)

// Host is the module of the imports that the rewrite adds.
const Host = "vbash"

// Tick is the function of [Host] that a guest calls when [Fuel] is negative or
// [Depth] is over [DepthLimit].
const Tick = "tick"

// The exports that the rewrite adds.
const (
	Fuel       = "vbash.fuel"
	Depth      = "vbash.depth" // an estimate of the native stack in use, in bytes
	DepthLimit = "vbash.limit"
	Start      = "vbash.start" // the module's start function, if any, which no longer runs by itself
)

// Variable names the export of the module's own nth mutable global.
func Variable(n int) string { return "vbash.variable" + strconv.Itoa(n) }

// Options are further changes, which the adapter of a known guest may ask for.
type Options struct {
	// Replace names exported functions whose place the imports of the same names in [Host] take.
	Replace []string
	// Callbacks are imports from [Host] that are given function pointers.
	Callbacks []Callback
	// Helpers are functions that are added to the module, and given pointers.
	Helpers []Helper
	// LooseCall names an import (pointer, a, b, c) that calls a function pointer with
	// as many of the arguments as it takes. The rewrite supplies it.
	LooseCall string
	// Emscripten accepts what that compiler leaves to JavaScript: imported addresses
	// become null, and throwing one of its exceptions traps.
	Emscripten bool
	// HeapStart names an exported address. The memory starts no larger than it needs
	// to be to reach there.
	HeapStart string
}

// Callback is a function of the host that the guest can call through a pointer.
type Callback struct {
	Name string
	// Params and Results have an i for each 32-bit integer and a j for each of 64 bits.
	Params, Results string
}

// Helper is a function that is called too often to be a [Callback]. It must not loop or call.
type Helper struct {
	Callback
	Body []byte // in the binary format, from its locals to its end
}

// Module is a rewritten module.
type Module struct {
	Binary []byte
	// Data is what the memory must hold at first. It is taken out of the module, so
	// that a guest which starts from a saved memory does not pay for it.
	Data []Segment
	// Addresses has the exported constants and the pointers to the callbacks and helpers.
	Addresses map[string]uint32
	Variables int // how many [Variable] exports there are
	Pages     int // the first size of the memory
	TableSize int // the most entries that the tables can have
}

// Segment is a part of a memory.
type Segment struct {
	Address uint32
	Bytes   []byte
}

// rewriter holds what is known of a module, as its sections are rewritten in turn.
type rewriter struct {
	Options
	Module
	sections [sectionCount][]byte

	types     []signature
	functions []function // by their old indices, imports first
	imported  int        // how many of them are imports
	added     []addition
	globals   []global // by their old indices
	exports   []export
	pointers  map[int]int // the old index of the function at each place in the first table

	// These are new indices.
	tick, firstHelper, looseCall     int
	fuel, depth, depthLimit, scratch int
}

type signature struct{ params, results string }

type function struct {
	signature int
	index     int // the new index of the function that calls to this one reach
}

// addition is an import that the rewrite adds.
type addition struct {
	name      string
	signature int
}

type export struct {
	name  string
	kind  byte
	index int
}

// Apply rewrites a module. It checks only what it must understand, and leaves the
// rest to the compiler.
func Apply(binary []byte, options Options) (module *Module, err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case refusal:
			err = r.error
		default:
			panic(r)
		}
	}()
	w := &rewriter{Options: options, pointers: map[int]int{}}
	w.Addresses = map[string]uint32{}
	w.split(binary)
	w.readTypes()
	w.readExports()
	w.rewriteImports()
	w.rewriteGlobals()
	w.rewriteExports()
	w.rewriteMemory()
	w.rewriteElements()
	w.rewriteCode()
	w.liftData()
	w.writeTypes()
	w.join()
	return new(w.Module), nil
}

func (w *rewriter) split(binary []byte) {
	if !bytes.HasPrefix(binary, []byte(header)) {
		refuse("not a WebAssembly core module")
	}
	for r := (&reader{binary, len(header)}); r.more(); {
		id, content := r.byte(), r.sized()
		switch {
		case id == customSection:
		case id == tagSection && !w.Emscripten:
			refuse("WebAssembly exceptions are not supported")
		case id >= sectionCount || w.sections[id] != nil:
			refuse("section %d is unknown or repeated", id)
		default:
			w.sections[id] = content
		}
	}
}

func (w *rewriter) join() {
	out := slices.Grow(code(header), len(w.sections[codeSection])*5/4)
	for _, id := range []byte{
		typeSection, importSection, functionSection, tableSection, memorySection, globalSection,
		exportSection, elementSection, dataCountSection, codeSection, dataSection,
	} {
		if w.sections[id] != nil {
			out = out.op(id).sized(w.sections[id])
		}
	}
	w.Binary = out
}

// each calls read for each item of a section.
func (w *rewriter) each(section int, read func(r *reader)) {
	if w.sections[section] == nil {
		return
	}
	r := &reader{data: w.sections[section]}
	for range r.count() {
		read(r)
	}
}

// at returns an item by an index that the module gave. Checking it also keeps the
// module from naming what the rewrite adds, such as its own fuel.
func at[T any](items []T, index int) T {
	if index >= len(items) {
		refuse("index %d is out of range", index)
	}
	return items[index]
}
