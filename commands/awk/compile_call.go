package awk

import "fmt"

// argumentFunc puts an argument in an empty cell: a scalar by value, and an array by reference.
type argumentFunc func(m *machine, into *cell)

func (f argumentFunc) get(m *machine) *cell {
	into := new(cell)
	f(m, into)
	return into
}

// operand compiles what may be a scalar or an array. With shared, an untyped
// variable follows its copy in becoming an array.
func (c *compiler) operand(n *node, shared bool) argumentFunc {
	n = ungroup(n)
	if n.op != opElement && !n.isPlain() {
		e := c.expr(n)
		if f := e.number; f != nil && e.isNumber() {
			return func(m *machine, into *cell) { into.n, into.kind = f(m), kindNumber }
		}
		f := e.asValue()
		return func(m *machine, into *cell) { into.set(f(m)) }
	}
	find := c.holder(n)
	return func(m *machine, into *cell) {
		holder, parent, k := find(m)
		if holder.isScalar() {
			into.set(holder.value())
			return
		}
		if shared {
			m.share(holder, parent, k)
		}
		*into = *holder
	}
}

func (c *compiler) arguments(nodes []*node) []argumentFunc {
	args := make([]argumentFunc, len(nodes))
	for i, n := range nodes {
		args[i] = c.operand(n, true)
		if n.op == opRegex {
			c.warn(n, fmt.Sprintf("regexp constant for parameter #%d yields boolean value", i+1))
		}
	}
	return args
}

func (c *compiler) call(n *node) code {
	f := c.prog.functions[n.text]
	if f == nil {
		return fatal("function `%s' not defined", n.text)
	}
	args := c.arguments(n.args)
	return code{value: func(m *machine) value { return m.callFunction(f, args) }}
}

func (m *machine) callFunction(f *function, args []argumentFunc) value {
	if len(args) > len(f.params) {
		m.warnf("function `%s' called with more arguments than declared", f.name)
	}
	size := max(len(args), len(f.params))
	frame := m.newFrame(size)
	rest := m.stack
	m.calls = append(m.calls, activation{cells: frame})
	for i, arg := range args {
		arg(m, &frame[i])
	}
	result := m.invoke(f, frame)
	m.calls = dropLast(m.calls)
	m.stack = frame[:size+len(rest)]
	return result
}

// indirectSite is a call of a builtin whose name was known only when it ran.
type indirectSite struct {
	call    *node
	builtin *builtin
}

func (c *compiler) indirectCall(n *node) code {
	callee, args := c.string(n.args[0]), c.arguments(n.args[1:])
	return code{value: func(m *machine) value {
		name := qualify("", callee(m))
		if f := m.prog.functions[name]; f != nil {
			return m.callFunction(f, args)
		}
		site := indirectSite{n, m.prog.builtin(name)}
		if site.builtin == nil {
			m.fatalf("`%s' is not a function, so it cannot be called indirectly", name)
		}
		if m.indirect[site] == nil {
			m.compileIndirect(site)
		}
		return m.indirect[site](m)
	}}
}

func (m *machine) compileIndirect(site indirectSite) {
	n := &node{op: opBuiltin, at: site.call.at, text: site.builtin.name, builtin: site.builtin, args: site.call.args[1:]}
	if !site.builtin.accepts(len(n.args)) {
		m.fatalf("%s: called with %d arguments", n.text, len(n.args))
	}
	if m.indirect == nil {
		m.indirect = map[indirectSite]valueFunc{}
	}
	c := compiler{meter: m.meter, prog: m.prog}
	m.indirect[site] = c.value(n)
}
