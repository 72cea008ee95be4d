package jqeval

import (
	"fmt"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
	"github.com/vbash-dev/vbash/internal/text/view"
)

// A program's values live in Go's variables, where no census can see them. But jq has
// no assignment, so all that survives an evaluation is its result, or what a consumer
// of its outputs has kept. The machine therefore works in regions. What is allocated
// in one stays charged until it ends, and is then let go of. The survivors go on a
// stack of roots, from which the census counts.

// region marks where an evaluation began.
type region struct {
	held  int64
	roots int
}

// root is something that keeps values alive.
type root struct {
	item
	// other is bindings, or the address of a variable in which a consumer keeps what it is given.
	other any
}

func (m *machine) open() region { return region{m.meter.Held(), len(m.roots)} }

// close ends a region of which nothing survives, but what older roots have taken in.
// The same region can be closed again and again, as after each turn of a loop.
func (m *machine) close(r region) {
	if len(m.roots) > r.roots {
		m.dropRoots(r)
	}
	m.meter.LetGo(r.held)
}

func (m *machine) dropRoots(r region) {
	clear(m.roots[r.roots:])
	m.roots = m.roots[:r.roots]
}

// smallRegion is so few bytes that they are not worth a root. They wait for the region around.
const smallRegion = 4 << 10

// closeWith ends a region that has a result.
func (m *machine) closeWith(r region, result item) {
	if len(m.roots) > r.roots || m.meter.Held() > r.held+smallRegion {
		m.replaceRoots(r, root{item: result})
	}
}

// closeForTailCall ends a region of which only the call in m.tail survives.
func (m *machine) closeForTailCall(r region) { m.replaceRoots(r, root{m.tail.in, m.tail.env}) }

func (m *machine) replaceRoots(r region, survivor root) {
	m.dropRoots(r)
	m.roots = append(m.roots, survivor)
	m.meter.LetGo(r.held)
}

// keep makes a variable a root until the current region ends. Code that stores an
// output beyond its callback must call it first. See census.variable for the types.
func (m *machine) keep(variable any) { m.roots = append(m.roots, root{other: variable}) }

// hold makes a value a root until the current region ends.
func (m *machine) hold(x item) { m.roots = append(m.roots, root{item: x}) }

// share notes that pieces of a string or an array are about to be used without a copy.
func (m *machine) share(whole Value) {
	m.blocks.Add(m.meter, whole)
	m.hold(item{v: whole})
}

// pieces returns a string from which to cut pieces without a copy.
func (m *machine) pieces(whole string) string {
	if len(whole) > 2*ordjson.ValueSize {
		m.share(ordjson.String(whole))
	}
	return whole
}

// elementsToCut is pieces for the elements of an array.
func (m *machine) elementsToCut(items []Value) []Value {
	if len(items) > 0 {
		m.share(m.array(items))
	}
	return items
}

// census counts what the machine's roots reach.
type census struct{ *ordjson.Census }

func (m *machine) countLive(total *budget.Census) {
	c := census{ordjson.NewCensus(&m.blocks)}
	defer c.Close()
	c.Count(m.given)
	for _, global := range m.host.Globals {
		c.Count(global.Value)
	}
	c.Total = total // What came before is still charged.
	c.Add(m.charged * frameSize)
	c.Count(m.reading)
	for _, r := range m.roots {
		c.item(r.item)
		c.variable(r.other)
	}
	clear(m.appended[:]) // These are only a cache.
}

func (c census) variable(variable any) {
	switch v := variable.(type) {
	case nil:
	case *env:
		c.bindings(v)
	case *Value:
		c.Count(*v)
	case *item:
		c.item(*v)
	case *[]Value:
		c.list(*v)
	case *[][]Value:
		for _, list := range *v {
			c.Add(sliceSize)
			c.list(list)
		}
	case *[]*trail:
		for _, t := range *v {
			c.Add(pointerSize)
			c.trail(t)
		}
	case *[]task:
		for _, t := range *v {
			c.Add(taskSize)
			c.item(t.item)
			if raised, ok := t.err.(*Error); ok {
				c.Count(raised.Value)
			}
		}
	default:
		panic(fmt.Sprintf("a %T cannot be a root", v))
	}
}

const (
	pointerSize = 8
	sliceSize   = 24
	taskSize    = 48
)

// list counts a consumer's list. An array that was made of it counts its room again,
// which errs on the safe side.
func (c census) list(values []Value) {
	c.Add(cap(values) * ordjson.ValueSize)
	c.Count(values...)
}

func (c census) item(x item) {
	c.Count(x.v)
	c.trail(x.at)
}

func (c census) trail(t *trail) {
	for ; t != nil && c.First(view.RefTo(t)); t = t.parent {
		c.Add(trailSize)
		c.Count(t.key, t.value)
	}
}

func (c census) bindings(first *env) {
	for pending := []*env{first}; len(pending) > 0; {
		e := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if e != nil && c.First(view.RefTo(e)) {
			c.Add(envSize)
			c.Count(e.value)
			pending = append(pending, e.parent, e.caller)
		}
	}
}
