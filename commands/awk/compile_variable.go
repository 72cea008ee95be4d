package awk

import (
	"math"
	"slices"

	"github.com/vbash-dev/vbash/internal/text/view"
)

type (
	cellFunc  func(*machine) *cell
	arrayFunc func(*machine) *array
	keyFunc   func(*machine) key // the key may be borrowed from the machine's buffer
)

// scalarCell makes c a scalar, which an array cannot become.
func (m *machine) scalarCell(c *cell, name string) *cell {
	if c.isArray() {
		if origin := c.array.describe(); origin != name {
			if name != "" {
				origin = name + " (from " + origin + ")"
			}
			name = origin
		}
		m.fatalf("attempt to use array `%s' in a scalar context", name)
	}
	if c.kind == kindUntyped {
		if c.array != nil {
			c.array.spent = true
		}
		c.kind, c.array = kindUnassigned, nil
	}
	return c
}

// scalar compiles a variable or an element that is used as a scalar.
func (c *compiler) scalar(n *node) cellFunc {
	slot, name := n.slot, n.text
	switch {
	case n.op == opElement && n.args[0].op == opVariable:
		container, subscript := c.array(n.args[0]), c.key(n.args[1:])
		return func(m *machine) *cell {
			k := subscript(m)
			return m.variable(container(m).ensure(m, k), "")
		}
	case n.op == opElement:
		locate := c.element(n)
		return func(m *machine) *cell {
			a, k := locate(m)
			return m.variable(a.ensure(m, k), "")
		}
	case n.local:
		return func(m *machine) *cell { return m.variable(&m.frame[slot], name) }
	}
	return func(m *machine) *cell { return m.variable(&m.globals[slot], name) }
}

func (m *machine) variable(c *cell, name string) *cell {
	if c.kind <= kindArray {
		m.scalarCell(c, name)
	}
	return c
}

// isPlain reports whether n is a cell that needs nothing more than to be read or written.
func (n *node) isPlain() bool {
	if n.op == opElement {
		return !n.args[0].isGlobal(slotSymtab)
	}
	return n.op == opVariable && (n.local || n.slot >= slotRT)
}

func (c *compiler) load(n *node) code {
	slot, name := n.slot, n.text
	switch {
	case n.isGlobal(slotNF):
		return code{number: func(m *machine) float64 { return float64(m.fieldCount()) }}
	case n.isGlobal(slotNR), n.isGlobal(slotFNR):
		return code{number: func(m *machine) float64 { return m.globals[slot].n }}
	case n.op == opVariable && n.local:
		return code{
			value:  func(m *machine) value { return m.variable(&m.frame[slot], name).value() },
			number: func(m *machine) float64 { return m.number(m.variable(&m.frame[slot], name).value()) },
		}
	case n.op == opVariable:
		return code{
			value:  func(m *machine) value { return m.variable(&m.globals[slot], name).value() },
			number: func(m *machine) float64 { return m.number(m.variable(&m.globals[slot], name).value()) },
		}
	case !n.isPlain():
		locate := c.spot(n)
		return code{value: func(m *machine) value { return m.load(locate(m)) }}
	}
	locate := c.element(n)
	return code{
		value:  func(m *machine) value { return m.read(locate(m)) },
		number: func(m *machine) float64 { return m.number(m.read(locate(m))) },
	}
}

// read returns an element. One that it adds stays untyped.
func (m *machine) read(a *array, k key) value {
	e := a.ensure(m, k)
	if e.isScalar() {
		return e.value()
	}
	if e.isArray() {
		m.scalarCell(e, "")
	}
	return unassigned()
}

// element compiles an array and a subscript of it.
func (c *compiler) element(n *node) func(*machine) (*array, key) {
	if n.args[0].isGlobal(slotProcinfo) && n.args[1].op == opString && n.args[1].text == "identifiers" {
		c.errorf(n, `PROCINFO["identifiers"] is not supported`)
	}
	container, subscript := c.array(n.args[0]), c.key(n.args[1:])
	if n.args[0].op != opVariable {
		return func(m *machine) (*array, key) { return container(m), subscript(m) }
	}
	// A variable becomes an array only after the subscript, which may use it too.
	return func(m *machine) (*array, key) {
		k := subscript(m)
		return container(m), k
	}
}

func (c *compiler) field(n *node) code {
	if index := n.args[0]; index.op == opNumber {
		i := clamp(index.num)
		return code{
			value:  func(m *machine) value { return m.field(i) },
			number: func(m *machine) float64 { return m.number(m.field(i)) },
		}
	}
	index := c.number(n.args[0])
	return code{value: func(m *machine) value { return m.field(clamp(index(m))) }}
}

// holderFunc finds a variable or an element, whatever it holds. For an element
// it also returns the array and the key.
type holderFunc func(*machine) (c *cell, parent *array, k key)

func (c *compiler) holder(n *node) holderFunc {
	c.enter()
	defer c.leave()
	slot, name := n.slot, key{s: n.text}
	switch {
	case n.op == opVariable && n.local:
		return func(m *machine) (*cell, *array, key) { return &m.frame[slot], nil, name }
	case n.op == opVariable:
		return func(m *machine) (*cell, *array, key) { return &m.globals[slot], nil, name }
	case !n.isPlain():
		symbol := c.symbolName(n)
		return func(m *machine) (*cell, *array, key) {
			name := symbol(m)
			return m.symbolCell(name), nil, key{s: name}
		}
	}
	locate := c.element(n)
	return func(m *machine) (*cell, *array, key) {
		a, k := locate(m)
		return a.ensure(m, k), a, k
	}
}

func (c *compiler) symbolName(n *node) stringFunc {
	subscript := c.key(n.args[1:])
	return func(m *machine) string {
		k := subscript(m)
		if m.globals[slotSymtab].array.find(m, k) == nil {
			m.fatalf("reference to uninitialized element `SYMTAB[\"%s\"] is not allowed'", k)
		}
		return m.clone(k.String())
	}
}

// share gives an untyped cell the array that it would become.
func (m *machine) share(c *cell, parent *array, k key) {
	if c.kind == kindUntyped && c.array == nil {
		c.array = m.newArray(m.clone(k.String()), parent)
	}
}

// arrayCell makes c an array, or returns nil if it is a scalar.
func (m *machine) arrayCell(c *cell, parent *array, k key) *array {
	if c.isScalar() || c.isSpent() {
		return nil
	}
	m.share(c, parent, k)
	c.kind, c.array.used = kindArray, true
	return c.array
}

// array compiles a variable or an element that is used as an array.
func (c *compiler) array(n *node) arrayFunc {
	find, slot, local := c.holder(n), n.slot, n.local
	general := func(m *machine) *array {
		holder, parent, k := find(m)
		a := m.arrayCell(holder, parent, k)
		switch {
		case a != nil:
		case local:
			m.fatalf("attempt to use scalar parameter `%s' as an array", k)
		default:
			m.fatalf("attempt to use scalar `%s' as an array", (&array{name: k.String(), parent: parent}).describe())
		}
		return a
	}
	if n.op != opVariable {
		return general
	}
	return func(m *machine) *array {
		cells := m.globals
		if local {
			cells = m.frame
		}
		if c := &cells[slot]; c.kind == kindArray {
			return c.array
		}
		return general(m)
	}
}

// arrayArgument compiles argument i of a builtin, or returns nil if it was left out.
func (c *compiler) arrayArgument(call *node, i int, complaint string) arrayFunc {
	if i >= len(call.args) {
		return nil
	}
	var find holderFunc
	if n := ungroup(call.args[i]); n.op == opVariable || n.op == opElement {
		find = c.holder(n)
	}
	return func(m *machine) (a *array) {
		if find != nil {
			a = m.arrayCell(find(m))
		}
		if a == nil {
			m.fatalf("%s", complaint)
		}
		return a
	}
}

func (c *compiler) key(subscripts []*node) keyFunc {
	parts := make([]code, len(subscripts))
	for i, n := range subscripts {
		parts[i] = c.expr(n)
	}
	switch only := parts[0]; {
	case len(parts) > 1 || only.put != nil:
	case only.isNumber():
		f := only.asNumber()
		return func(m *machine) key { return m.numberKey(f(m)) }
	default:
		f := only.asValue()
		return func(m *machine) key {
			v := f(m)
			if v.isNumber() {
				return m.numberKey(v.n)
			}
			k := stringKey(v.s)
			if v.kind == kindInput {
				k.kind = kindInput
			}
			return k
		}
	}
	puts := make([]putFunc, len(parts))
	for i, part := range parts {
		puts[i] = part.asPut()
	}
	return func(m *machine) key {
		mark := len(m.buf)
		for i, put := range puts {
			if i > 0 {
				m.put(m.subsep)
			}
			put(m)
		}
		return stringKey(m.borrow(mark))
	}
}

func (m *machine) numberKey(x float64) key {
	if n := int32(x); float64(n) == x {
		return key{n: n, isInt: true}
	}
	mark := len(m.buf)
	m.putNumber(x, m.convfmt)
	return stringKey(m.borrow(mark))
}

// spot is anything that can be assigned to: a cell, a special variable or a field.
type spot struct {
	cell    *cell
	special bool
	index   int
}

func (c *compiler) spot(n *node) func(*machine) spot {
	switch slot := n.slot; {
	case n.isPlain():
		find := c.scalar(n)
		return func(m *machine) spot { return spot{cell: find(m)} }
	case n.op == opField:
		index := c.number(n.args[0])
		return func(m *machine) spot { return spot{index: clamp(index(m))} }
	case n.op == opVariable:
		return func(*machine) spot { return spot{special: true, index: slot} }
	}
	name := c.symbolName(n)
	return func(m *machine) spot { return m.symbol(name(m)) }
}

func (m *machine) load(s spot) value {
	switch {
	case s.cell != nil:
		return s.cell.value()
	case s.special:
		return m.loadSpecial(s.index)
	}
	return m.field(s.index)
}

func (m *machine) store(s spot, v value) {
	switch {
	case s.cell != nil:
		s.cell.set(v)
	case s.special:
		m.storeSpecial(s.index, v)
	default:
		m.setField(s.index, v)
	}
}

// assign evaluates the right side first, as gawk does.
func (c *compiler) assign(n *node) code {
	target, source := n.args[0], n.args[1]
	if n.text != "=" {
		return code{number: c.update(target, n.text, c.number(source))}
	}
	if target.isPlain() && source.op == opConcat && sameVariable(target, source.args[0]) {
		return code{string: c.appendTo(target, source.args)}
	}
	right := c.expr(source)
	if right.isNumber() && target.isPlain() {
		f, find := right.asNumber(), c.scalar(target)
		return code{number: func(m *machine) float64 {
			x := f(m)
			find(m).setNumber(x)
			return x
		}}
	}
	f := right.asValue()
	if target.op == opElement && target.isPlain() {
		find := c.scalar(target)
		return code{value: func(m *machine) value {
			v := f(m)
			find(m).set(v)
			return v
		}}
	}
	locate := c.spot(target)
	return code{value: func(m *machine) value {
		v := f(m)
		m.store(locate(m), v)
		return v
	}}
}

func sameVariable(a, b *node) bool {
	for a.op == opElement && b.op == opElement {
		a, b = a.args[0], b.args[0]
	}
	return a.op == opVariable && b.op == opVariable && a.text == b.text
}

// appendTo compiles s = s x, so that building a string takes linear time. It
// writes past the end of the string, where no other value can see.
func (c *compiler) appendTo(target *node, parts []*node) stringFunc {
	first, rest, find := c.string(parts[0]), c.concat(parts[1:]), c.scalar(target)
	calls := slices.ContainsFunc(parts, c.callsFunction)
	return func(m *machine) string {
		head, mark := first(m), len(m.buf)
		if calls {
			m.pin(target, head)
		}
		rest(m)
		holder := find(m)
		tail := m.borrow(mark)
		var buf []byte
		if holder.spare > 0 && int(holder.spare) >= len(tail) && view.Same(holder.s, head) {
			buf = view.Reopen(head, int(holder.spare))
		} else if size := len(head) + len(tail); size > 0 {
			size += min(size/2, math.MaxInt32/2)
			m.meter.Alloc(size)
			buf = append(make([]byte, 0, size), head...)
		}
		buf = append(buf, tail...)
		holder.set(text(view.String(buf)))
		holder.spare = int32(cap(buf) - len(buf))
		return holder.s
	}
}

// update compiles an assignment such as +=.
func (c *compiler) update(target *node, operator string, operand numberFunc) numberFunc {
	if target.isPlain() && operator == "+=" {
		find := c.scalar(target)
		return func(m *machine) float64 {
			x := operand(m)
			holder := find(m)
			x += m.number(holder.value())
			holder.setNumber(x)
			return x
		}
	}
	locate := c.spot(target)
	return func(m *machine) float64 {
		x := operand(m)
		s := locate(m)
		x = m.calculate(operator, m.number(m.load(s)), x)
		m.store(s, number(x))
		return x
	}
}

func (c *compiler) increment(n *node) code {
	target, step, early := n.args[0], n.num, 0.0
	if n.op == opPrefix {
		early = step
	}
	if target.isPlain() {
		find := c.scalar(target)
		return code{number: func(m *machine) float64 {
			holder := find(m)
			if holder.kind == kindNumber {
				x := holder.n
				holder.n += step
				return x + early
			}
			x := m.number(holder.value())
			holder.setNumber(x + step)
			return x + early
		}}
	}
	locate := c.spot(target)
	return code{number: func(m *machine) float64 {
		s := locate(m)
		x := m.number(m.load(s))
		m.store(s, number(x+step))
		return x + early
	}}
}
