package jqeval

import (
	"fmt"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// item is a value on its way through a filter.
type item struct {
	v  Value
	at *trail // nil except inside path(f) and the left side of an assignment
}

// with returns a computed value in the place of in.
func (in item) with(v Value) item { return item{v, in.at} }

// bare returns in for a subexpression, whose paths are of no interest.
func (in item) bare() item { return item{v: in.v} }

// yield takes one output. Its error is passed back up unchanged.
type yield func(item) error

// code is a compiled expression. It has either one or many.
type code struct {
	one      func(e *env, in item) (item, error) // errEmpty stands for no output
	many     func(e *env, in item, out yield) error
	constant *Value  // set if one always gives this
	stages   []code  // set if this is a pipe of which only the last stage may have several outputs
	fields   []Value // set if this is only a path of names, such as .a.b
	frames   int     // of an argument of a builtin: the stack that it holds while an output is used
}

func (c code) single() bool { return c.one != nil }

// each passes every output of c to out.
func (c *code) each(e *env, in item, out yield) error {
	if c.one == nil {
		return c.many(e, in, out)
	}
	result, err := c.one(e, in)
	if err != nil {
		return unlessEmpty(err)
	}
	return out(result)
}

func unlessEmpty(err error) error {
	if err == errEmpty {
		return nil
	}
	return err
}

// first returns the first output of c, or errEmpty.
func (c *code) first(e *env, in item) (item, error) {
	if c.one != nil {
		return c.one(e, in)
	}
	var first item
	found := false
	err := c.many(e, in, func(result item) error {
		first, found = result, true
		return errStop
	})
	if found {
		return first, nil
	} else if err == nil {
		err = errEmpty
	}
	return item{}, err
}

// collect appends the outputs of c to list.
func (c *code) collect(e *env, v Value, list []Value) ([]Value, error) {
	if c.one != nil {
		result, err := c.one(e, item{v: v})
		if err != nil {
			return list, unlessEmpty(err)
		}
		return push(e.m, list, result.v), nil
	}
	all := list
	e.m.keep(&all)
	err := c.many(e, item{v: v}, func(result item) error {
		all = push(e.m, all, result.v)
		return nil
	})
	return all, err
}

func push[T any](m *machine, list []T, v T) []T { return append(ordjson.Grow(m.meter, list, 1), v) }

// sized returns an empty list with room for n elements.
func sized[T any](m *machine, n int) []T { return ordjson.Grow(m.meter, []T(nil), n) }

// env is one binding, linked to those that were in scope before it.
type env struct {
	m      *machine
	parent *env
	value  Value    // of a variable or a label
	filter *routine // of a parameter, to run in caller
	caller *env
}

const envSize = 48

func (e *env) bind(v Value) *env { return &env{m: e.m, parent: e, value: v} }

func (e *env) up(hops int) *env {
	for ; hops > 0; hops-- {
		e = e.parent
	}
	return e
}

// machine is the state of a run.
type machine struct {
	host  *Host
	meter *budget.Meter

	frames, charged int // Go stack in use, and paid for, in frames
	tail            struct {
		routine *routine
		env     *env
		in      item
	}
	roots   []root
	blocks  ordjson.Blocks
	given   Value // the input of the whole program
	reading Value // the text that further inputs are being cut from

	labels   int
	tooDeep  bool // a comparison gave up
	appended [4][]byte
	turn     int // which of appended to replace next
	regexes  map[regexKey]*pattern
	environ  *ordjson.Object
}

// Recursion runs on the Go stack, whose overflow would kill the host. So each
// routine counts the frames that it may need, from the shape of its code.
const (
	frameSize   = 200
	maxFrames   = 500_000
	frameCharge = 2048
)

func (m *machine) enter(frames int) {
	m.frames += frames
	if m.frames > m.charged+frameCharge {
		m.meter.Nest(m.frames, maxFrames)
		m.meter.Alloc((m.frames - m.charged) * frameSize)
		m.charged = m.frames
	}
}

func (m *machine) leave(frames int) { m.frames -= frames }

// routine is code that can be entered recursively: a function's body, an argument
// or the whole program.
type routine struct {
	code
	frames int
}

// call runs a routine that has at most one output, and the tail calls that it ends in.
func (r *routine) call(e *env, in item) (item, error) {
	m := e.m
	for start := m.open(); ; r, e, in = m.tail.routine, m.tail.env, m.tail.in {
		m.meter.Step()
		m.enter(r.frames)
		result, err := r.one(e, in)
		m.leave(r.frames)
		if err == nil {
			m.closeWith(start, result)
		}
		if err != errTail {
			return result, err
		}
		m.closeForTailCall(start)
	}
}

// each runs any routine, and the tail calls that it ends in.
func (r *routine) each(e *env, in item, out yield) error {
	m := e.m
	for start := m.open(); ; r, e, in = m.tail.routine, m.tail.env, m.tail.in {
		m.meter.Step()
		m.enter(r.frames)
		err := r.code.each(e, in, out)
		m.leave(r.frames)
		if err == nil {
			m.close(start)
		}
		if err != errTail {
			return err
		}
		m.closeForTailCall(start)
	}
}

// fail returns an error for the program to catch.
func (m *machine) fail(format string, args ...any) error {
	for _, arg := range args {
		if s, ok := arg.(string); ok {
			m.meter.Alloc(len(s))
		}
	}
	return &Error{ordjson.String(fmt.Sprintf(format, args...))}
}

// describe names a value in a message.
func (m *machine) describe(v Value) string {
	return v.Kind().String() + " (" + ordjson.Abbreviate(m.meter, v) + ")"
}

func (m *machine) typeError(v Value, problem string) error {
	return m.fail("%s %s", m.describe(v), problem)
}

func (m *machine) pairError(a, b Value, problem string) error {
	return m.fail("%s and %s %s", m.describe(a), m.describe(b), problem)
}

func (m *machine) array(items []Value) Value {
	m.meter.Alloc(ordjson.ContainerSize)
	return ordjson.ArrayOf(items...)
}

func (m *machine) tuple(items ...Value) Value { return ordjson.CopyArray(m.meter, items) }

// object returns an object of members with distinct keys.
func (m *machine) object(members ...ordjson.Member) Value {
	o := ordjson.NewObject(m.meter, len(members))
	for _, member := range members {
		o.Add(m.meter, member.Key, member.Value)
	}
	return o.Value()
}

func member(key string, v Value) ordjson.Member { return ordjson.Member{Key: key, Value: v} }

// items returns the elements of v, which must be an array.
func (m *machine) items(v Value) []Value { return v.Array().Items(m.meter) }

// members returns the members of v, which must be an object.
func (m *machine) members(v Value) []ordjson.Member { return v.Object().Members(m.meter) }

func (m *machine) write(buf []byte, s string) []byte {
	return append(ordjson.Grow(m.meter, buf, len(s)), s...)
}

func isString(v Value) bool { return v.Kind() == ordjson.KindString }
func isNumber(v Value) bool { return v.Kind() == ordjson.KindNumber }
func isArray(v Value) bool  { return v.Kind() == ordjson.KindArray }
func isObject(v Value) bool { return v.Kind() == ordjson.KindObject }
func isScalar(v Value) bool { return v.Kind() < ordjson.KindArray }

var null Value
