// Package jqeval runs jq 1.8 programs on ordered JSON values, under a budget.
//
// gojq parses the text; its tree is compiled here to closures. An expression that
// gives at most one output becomes a plain function, and any other calls a
// continuation for each output. A limit unwinds the run with a budget.Abort, which
// no try can catch.
package jqeval

import (
	"errors"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/cache"
	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// Value is a JSON value.
type Value = ordjson.Value

// Program is a compiled filter. It is immutable, and safe for concurrent use.
type Program struct {
	main  routine
	edits bool
	size  int // what a run is charged for it
}

// Host is what a program can reach.
type Host struct {
	Meter  *budget.Meter
	System system.System // the environment and the clock
	Stderr func(text string)
	Inputs Inputs
	// Globals are the values of the variables that the program was compiled with.
	Globals []ordjson.Member
	Library *Library // nil if there are no modules
}

// Inputs is the source of input and inputs.
type Inputs interface {
	// Next returns the next input, io.EOF, or an error for the program to catch.
	Next() (Value, error)
	// Position returns the name of the file being read, or null, and how many of its lines were.
	Position() (name Value, line int)
}

// Error is an error that a program raised and did not catch.
type Error struct{ Value Value }

func (e *Error) Error() string {
	if e.Value.Kind() == ordjson.KindString {
		return e.Value.Str()
	}
	return ordjson.Abbreviate(nil, e.Value)
}

// Halt is the error with which halt and halt_error end a run.
type Halt struct {
	Status  int
	Message Value // null for none
}

func (*Halt) Error() string { return "halt" }

// Text returns what is to be written to standard error.
func (h *Halt) Text(m *budget.Meter) string {
	if isString(h.Message) || h.Message.IsNull() {
		return h.Message.Str()
	}
	return string((&ordjson.Printer{Meter: m}).Append(nil, h.Message)) + "\n"
}

// Explain returns what follows "error (at FILE:LINE)" in the message for an error of Run.
func Explain(m *budget.Meter, err error) string {
	if raised, ok := err.(*Error); ok && !isString(raised.Value) {
		return " (not a string): " + string((&ordjson.Printer{Meter: m}).Append(nil, raised.Value))
	}
	return ": " + err.Error()
}

// A larger program is not cached.
const (
	cachedSource = 4 << 10
	cachedNodes  = 2 << 10
)

type cacheKey struct{ source, globals string }

// programs goes by count, since each is small.
var programs = cache.Cache[cacheKey, Program]{Entries: 128}

// Compile compiles source for a host's globals and library. The error is a *CompileError.
func Compile(host *Host, source string) (*Program, error) {
	var names strings.Builder
	for _, global := range host.Globals {
		names.WriteString(ordjson.String(global.Key).String())
	}
	key := cacheKey{source, names.String()}
	program := programs.Get(key)
	if program != nil {
		host.Meter.Alloc(program.size)
		return program, nil
	}
	source = strings.Clone(source) // the program must not keep a whole script alive
	// A run is charged the same whether or not another has compiled its program before.
	c := &compiler{host: host, meter: budget.NewMeter(host.Meter.Context())}
	defer c.meter.Release()
	program = c.program(source)
	if len(c.problems) > 0 {
		return nil, &CompileError{c.problems}
	}
	program.size = int(c.meter.Held())
	c.meter.Release()
	host.Meter.Alloc(program.size)
	if c.modules == nil && len(source)+len(key.globals) <= cachedSource && c.nodes <= cachedNodes {
		programs.Put(cacheKey{source, key.globals}, program, 0)
	}
	return program, nil
}

// Runner runs one program on one goroutine.
type Runner struct {
	program *Program
	machine machine
	root    env
	output  yield
}

// Start prepares to run the program. Each output goes to emit.
func (p *Program) Start(host *Host, emit func(Value) error) *Runner {
	r := &Runner{program: p, machine: machine{host: host, meter: host.Meter}}
	r.root.m = &r.machine
	host.Meter.Collect(r.machine.countLive)
	r.output = func(out item) error { return emit(out.v) }
	return r
}

// Run runs the program on one input. The error is an *Error, a *Halt, or emit's.
//
// It gives back all that it charges, and all that emit charges to the same meter, so
// an emit that keeps outputs needs a meter of its own. The input stays the caller's charge.
func (r *Runner) Run(input Value) error {
	m := &r.machine
	m.meter.Step()
	m.given = input
	start := m.open()
	err := r.program.main.each(&r.root, item{v: input}, r.output)
	m.close(start)
	m.given = null
	return err
}

// Reading says that inputs will now be cut from text without a copy. Call it for each
// text before it is used.
func (r *Runner) Reading(text string) {
	m := &r.machine
	m.reading = ordjson.String(text)
	m.blocks.Add(m.meter, m.reading)
}

// These errors steer the evaluation, and never leave it.
var (
	errEmpty = errors.New("no output")
	errStop  = errors.New("enough outputs")
	errTail  = errors.New("tail call")
)
