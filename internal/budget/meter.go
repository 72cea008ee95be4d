package budget

import "context"

// Abort is the panic value that unwinds a command when it must end now: a limit,
// a cancellation, a signal or a closed pipe. The shell recovers it at the edge of
// each process. Code that recovers other panics must let this one through.
type Abort struct{ Cause error }

// Catch, when deferred, turns an Abort into *err. Other panics go on.
func Catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case Abort:
		*err = r.Cause
	default:
		panic(r)
	}
}

// Meter is one goroutine's handle on the budget. Its methods panic with Abort
// instead of returning errors, so no engine can swallow a limit.
type Meter struct {
	ctx  context.Context
	done <-chan struct{}
	b    *Budget

	held     int64 // charged through Alloc and not yet freed
	reserved int64 // taken from the budget; at least held
	counting bool  // whether a step limit is set
	polls    uint8 // calls of Poll

	collector *collector // nil unless the meter serves an engine that called Collect
}

// batch keeps small charges off the shared atomic counters.
const batch = 4 << 10

// NewMeter returns a meter on the budget that ctx carries. Outside a run, as in
// a unit test, it meters against the default limits with no deadline.
func NewMeter(ctx context.Context) *Meter {
	m := new(Meter)
	m.Bind(ctx)
	return m
}

// Bind points the meter at ctx. What it holds stays charged, so the budget must
// be the same as before, or one that follows it.
func (m *Meter) Bind(ctx context.Context) {
	b := From(ctx)
	if b == nil {
		b = newBudget(Limits{})
		b.cancel = func(error) {}
	}
	m.ctx, m.done, m.b, m.counting = ctx, ctx.Done(), b, b.Limits.Steps != None
}

// Context returns the context that the meter watches.
func (m *Meter) Context() context.Context { return m.ctx }

// Budget returns the run's budget.
func (m *Meter) Budget() *Budget { return m.b }

// Check aborts if the run or this process was stopped. It costs a few
// nanoseconds: call it in every loop whose length a script controls.
func (m *Meter) Check() {
	select {
	case <-m.done:
		panic(Abort{context.Cause(m.ctx)})
	default:
	}
}

// Poll is a cheaper Check, for a loop whose turns are each quick, such as one over the
// lines of a file. It looks only now and then, so a few turns may follow a stop.
func (m *Meter) Poll() {
	m.polls++
	if m.polls%8 == 0 {
		m.checkByCall()
	}
}

// checkByCall keeps Poll small enough to be inlined.
//
//go:noinline
func (m *Meter) checkByCall() { m.Check() }

// Step is Check for a command or a turn of a loop in any language; it also
// counts against the step limit.
func (m *Meter) Step() {
	if m.counting && m.b.steps.Add(1) > m.b.Limits.Steps {
		m.Exceed(Steps, m.b.Limits.Steps)
	}
	m.Check()
}

// Exceed stops the whole run for the named limit, and aborts.
func (m *Meter) Exceed(limit string, value int64) {
	err := &LimitError{limit, value}
	m.b.Stop(err)
	panic(Abort{err})
}

// Nest aborts the run if a recursive parser or walker is deeper than its cap.
func (m *Meter) Nest(depth, most int) {
	if depth > most {
		m.Exceed(Nesting, int64(most))
	}
}

// Alloc charges n bytes that the caller is about to allocate and hold. They stay
// charged until Free, FreeTo or Release. A negative n is an overflowed size.
func (m *Meter) Alloc(n int) {
	if n >= 0 && int64(n) <= m.reserved-m.held {
		m.held += int64(n)
		return
	}
	m.reserve(int64(n))
}

func (m *Meter) reserve(n int64) {
	if n < 0 || n > maxAllocation {
		m.Exceed(Memory, m.b.Limits.Memory)
	}
	need := m.held + n - m.reserved + batch
	if !m.b.reserve(need) && !m.reserveAfterCount(need) {
		m.Exceed(Memory, m.b.Limits.Memory)
	}
	m.reserved += need
	m.held += n
}

// Free returns n bytes charged by Alloc.
func (m *Meter) Free(n int) { m.FreeTo(m.held - int64(n)) }

// Held returns the bytes now charged, as a mark for FreeTo.
func (m *Meter) Held() int64 { return m.held }

// FreeTo returns all that was charged since Held gave mark.
func (m *Meter) FreeTo(mark int64) {
	m.held = max(min(mark, m.held), 0)
	if spare := m.reserved - m.held - batch; spare > 2*batch {
		m.b.account.held.Add(-spare)
		m.reserved -= spare
	}
}

// Release returns all that the meter holds.
func (m *Meter) Release() {
	if m.reserved != 0 {
		m.b.account.held.Add(-m.reserved)
	}
	m.held, m.reserved = 0, 0
	if m.collector != nil {
		m.collector.settle(m.b.account, 0)
		m.collector = nil
	}
}

// Room is Alloc and Free in one, for n bytes that die before the caller does anything else.
func (m *Meter) Room(n int) {
	m.Alloc(n)
	m.Free(n)
}
