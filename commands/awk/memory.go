package awk

import (
	"reflect"
	"slices"

	"github.com/vbash-dev/vbash/internal/budget"
)

// Whatever a statement allocates stays charged until the next one starts, and is then
// let go of. The census finds what the program still reaches, from its variables and
// from the roots below, which stand for what only Go's own variables hold.

type roots struct {
	base     int64 // what was charged before the program started, which stays so
	censuses uint32

	calls []activation // the first is the program outside any function
	loops [][]key      // the keys that each running for-in has yet to finish
	sorts [][]item
}

// activation is a call of a function, from when its arguments are evaluated.
type activation struct {
	cells []cell
	pins  map[*node]string // long operands that wait for another call to return
}

var (
	cellSize  = sizeOf[cell]()
	entrySize = sizeOf[entry]()
	arraySize = sizeOf[array]()
	itemSize  = sizeOf[item]()
	keySize   = sizeOf[key]()
)

func sizeOf[T any]() int { return int(reflect.TypeFor[T]().Size()) }

func dropLast[T any](stack []T) []T {
	var zero T
	stack[len(stack)-1] = zero
	return stack[:len(stack)-1]
}

func (m *machine) startCounting() {
	m.base, m.calls = m.meter.Held(), make([]activation, 1, 8)
	m.meter.Collect(m.countLive)
}

func (m *machine) letGo() { m.meter.LetGo(m.base) }

// callsFunction reports whether evaluating n can run statements.
func (c *compiler) callsFunction(n *node) bool {
	if n == nil || len(c.prog.functions) == 0 {
		return false
	}
	calls, known := c.calling[n]
	if known {
		return calls
	}
	c.enter()
	defer c.leave()
	calls = n.op == opCall || n.op == opIndirect || slices.ContainsFunc(n.args, c.callsFunction)
	if c.calling == nil {
		c.calling, c.waiting = map[*node]bool{}, map[*node]bool{}
	}
	c.calling[n] = calls
	return calls
}

// findWaitingOperands notes the operands of n whose values may have to wait while
// another calls a function. Those of a concatenation or a call wait where a census sees them.
func (c *compiler) findWaitingOperands(n *node) {
	if n.op == opConcat || n.op == opCall || !c.callsFunction(n) {
		return
	}
	callers := 0
	for _, arg := range n.args {
		if c.callsFunction(arg) {
			callers++
		}
	}
	for _, arg := range n.args {
		c.waiting[arg] = callers > 1 || !c.callsFunction(arg)
	}
}

// pinned makes an operand's string its own, and visible to a census.
func pinned(n *node, operand code) code {
	if f := operand.value; f != nil {
		operand.value = func(m *machine) value {
			v := f(m)
			if v.s != "" {
				v.s = m.pin(n, m.clone(v.s))
			}
			return v
		}
	} else if operand.isString() {
		f := operand.asString()
		operand.string = func(m *machine) string { return m.pin(n, m.clone(f(m))) }
	}
	return operand
}

// pin counts s as alive until the same place is evaluated again, or its function returns.
// The charge for a call's stack covers a short string.
func (m *machine) pin(place *node, s string) string {
	if len(s) > levelStack {
		top := &m.calls[len(m.calls)-1]
		if top.pins == nil {
			top.pins = map[*node]string{}
		}
		top.pins[place] = s
	}
	return s
}

// census counts what a program can reach. Arrays can nest without limit, so those that
// are still to be counted wait in a list.
type census struct {
	*budget.Census
	number  uint32
	pending []*array
}

func (m *machine) countLive(total *budget.Census) {
	m.censuses++
	c := &census{Census: total, number: m.censuses}
	c.cells(m.globals)
	c.meet(m.loose)
	c.values(m.values)
	c.values(m.record.fields)
	c.Own(&m.result.s)
	if !m.files.current.holds(m.record.whole.s) {
		c.Own(&m.record.whole.s)
	}
	c.Add(spanSize * (cap(m.record.spans) + cap(m.spans)))
	c.Add(cap(m.buf) + m.peakStack + m.regexSize + 8*cap(m.indexes.words))
	c.roots(&m.roots)
	c.reader(m.files.current)
	c.reader(m.stdin)
	for _, r := range m.redirects.byKey {
		c.Add(r.held)
		c.reader(r.from)
	}
	for len(c.pending) > 0 {
		a := c.pending[len(c.pending)-1]
		c.pending = dropLast(c.pending)
		c.array(a)
	}
	// These only hold what is left of earlier calls and strings.
	clear(m.stack)
	m.measured = measure{}
}

const spanSize = 16

func (c *census) roots(r *roots) {
	for _, call := range r.calls {
		c.cells(call.cells)
		for _, s := range call.pins {
			c.Add(len(s))
		}
	}
	for _, keys := range r.loops {
		c.Add(keySize * len(keys))
		for _, k := range keys {
			c.sharedKey(k.s)
		}
	}
	for _, items := range r.sorts {
		c.Add(itemSize * len(items))
		for i := range items {
			c.sharedKey(items[i].key.s)
			c.cell(&items[i].cell)
		}
	}
}

// sharedKey counts a key that is most likely in its array too, but may have been deleted.
func (c *census) sharedKey(s string) {
	if len(s) > keySize {
		c.Add(len(s))
	}
}

func (c *census) reader(r *reader) {
	if r != nil {
		c.Add(cap(r.block))
	}
}

func (c *census) values(values []value) {
	c.Add(valueSize * cap(values))
	for i := range values {
		c.Own(&values[i].s)
	}
}

func (c *census) cells(cells []cell) {
	c.Add(cellSize * len(cells))
	for i := range cells {
		c.cell(&cells[i])
	}
}

func (c *census) cell(x *cell) {
	c.meet(x.array)
	if x.spare > 0 {
		c.Add(len(x.s) + int(x.spare))
	} else {
		c.Own(&x.s)
	}
}

func (c *census) meet(a *array) {
	if a != nil && a.counted != c.number {
		a.counted = c.number
		c.pending = append(c.pending, a)
	}
}

func (c *census) array(a *array) {
	c.Add(arraySize + cellSize*(cap(a.dense)-len(a.dense)) + entrySize*cap(a.entries) + 8*len(a.slots) + 16*len(a.pages))
	c.Own(&a.name)
	c.meet(a.parent)
	c.cells(a.dense)
	for i := range a.entries {
		c.Add(len(a.entries[i].s))
		c.cell(&a.entries[i].cell)
	}
}
