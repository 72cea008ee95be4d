package jqeval

import (
	"slices"
	"strings"

	"github.com/itchyny/gojq"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// binder takes a value apart by "as" patterns, of which there are several with ?//.
type binder struct {
	names        []string
	alternatives [][]move
	registers    int
	plain        bool // the one pattern is $name
	single       bool // there is one pattern, and at most one way to match it
}

// move sets one register to an element of another, and perhaps a variable to that.
type move struct {
	from, to int
	key      *code // nil copies
	variable int   // or -1
}

func (c *compiler) binder(patterns []*gojq.Pattern, s *scope) (*binder, *scope) {
	b := &binder{registers: 1, single: len(patterns) == 1}
	b.plain = b.single && patterns[0].Name != ""
	for _, p := range patterns {
		b.alternatives = append(b.alternatives, c.pattern(b, nil, p, 0, s))
	}
	for _, name := range b.names {
		s = s.variable(name)
	}
	if !b.plain {
		c.shape.generators += 2 + b.registers/4
	}
	return b, s
}

func (b *binder) slot(name string) int {
	if !slices.Contains(b.names, name) {
		b.names = append(b.names, name)
	}
	return slices.Index(b.names, name)
}

// pattern appends the moves that match p against a register.
func (c *compiler) pattern(b *binder, moves []move, p *gojq.Pattern, from int, s *scope) []move {
	c.descend()
	c.meter.Check()
	defer c.ascend(identity())
	if p.Name != "" {
		return append(moves, move{from: from, to: from, variable: b.slot(p.Name)})
	}
	element := func(key code, name string, inside *gojq.Pattern) {
		step := move{from: from, to: b.registers, key: &key, variable: -1}
		b.registers++
		b.single = b.single && key.single()
		if strings.HasPrefix(name, "$") {
			c.meter.Check()
			step.variable = b.slot(name)
		}
		moves = append(moves, step)
		if inside != nil {
			moves = c.pattern(b, moves, inside, step.to, s)
		}
	}
	for i, inside := range slices.Backward(p.Array) { // jq's order, which shows in errors
		element(constant(ordjson.Int(i)), "", inside)
	}
	for _, entry := range p.Object {
		element(c.objectKey(entry.Key, entry.KeyString, entry.KeyQuery, s), entry.Key, entry.Val)
	}
	return moves
}

// match calls body with the variables bound, for each way that v matches.
func (b *binder) match(e *env, v Value, out yield, body func(*env, yield) error) error {
	if b.plain {
		return body(e.bind(v), out)
	}
	final := len(b.alternatives) - 1
	for _, moves := range b.alternatives[:final] {
		caught, err := attempt(out, func(out yield) error { return b.start(e, moves, v, out, body) })
		if caught == nil {
			return err
		}
	}
	return b.start(e, b.alternatives[final], v, out, body)
}

func (b *binder) start(e *env, moves []move, v Value, out yield, body func(*env, yield) error) error {
	e.m.meter.Alloc((b.registers + len(b.names)) * envSize)
	cells := make([]Value, b.registers+len(b.names))
	cells[0] = v
	return b.run(e, moves, cells, func(inside *env) error { return body(inside, out) })
}

// run makes the moves on cells, which are the registers and then the variables.
func (b *binder) run(e *env, moves []move, cells []Value, body func(*env) error) error {
	for i, step := range moves {
		var key item
		var err error
		if step.key != nil && !step.key.single() {
			return step.key.many(e, item{v: cells[step.from]}, func(key item) error {
				if err := b.apply(e.m, step, key.v, cells); err != nil {
					return err
				}
				return b.run(e, moves[i+1:], cells, body)
			})
		} else if step.key != nil {
			key, err = step.key.one(e, item{v: cells[step.from]})
		}
		if err == nil {
			err = b.apply(e.m, step, key.v, cells)
		}
		if err != nil {
			return unlessEmpty(err)
		}
	}
	inside := e
	for _, v := range cells[b.registers:] {
		inside = inside.bind(v)
	}
	return body(inside)
}

func (b *binder) apply(m *machine, step move, key Value, cells []Value) (err error) {
	if step.key != nil {
		cells[step.to], err = m.index(cells[step.from], key)
	}
	if step.variable >= 0 {
		cells[b.registers+step.variable] = cells[step.to]
	}
	return err
}

// one is match for a single binder.
func (b *binder) one(e *env, v Value) (*env, error) {
	if b.plain {
		return e.bind(v), nil
	}
	var bound *env
	err := b.match(e, v, nil, func(inside *env, _ yield) error {
		bound = inside
		return nil
	})
	if err == nil && bound == nil {
		err = errEmpty
	}
	return bound, err
}

// binding compiles source as patterns | body.
func (c *compiler) binding(source code, q *gojq.Query, s *scope, at position) code {
	b, inside := c.binder(q.Patterns, s)
	body := c.query(q.Right, inside, after(source, at && position(b.single)))
	if !b.single || !source.single() {
		return code{many: func(e *env, in item, out yield) error {
			run := func(e *env, out yield) error { return body.each(e, in, out) }
			return source.each(e, in.bare(), func(x item) error { return b.match(e, x.v, out, run) })
		}}
	}
	bind := func(e *env, in item) (*env, error) {
		start := e.m.open()
		x, err := source.one(e, in.bare())
		if err != nil {
			return nil, err
		}
		e.m.closeWith(start, x)
		e.m.meter.Alloc(envSize)
		return b.one(e, x.v)
	}
	if body.single() {
		return code{one: func(e *env, in item) (item, error) {
			e, err := bind(e, in)
			if err != nil {
				return item{}, err
			}
			return body.one(e, in)
		}}
	}
	return code{many: func(e *env, in item, out yield) error {
		e, err := bind(e, in)
		if err != nil {
			return unlessEmpty(err)
		}
		return body.many(e, in, out)
	}}
}

func (c *compiler) reduce(r *gojq.Reduce, s *scope) code {
	source := c.query(r.Query, s, inner)
	b, inside := c.binder(r.Patterns, s)
	start, update := c.query(r.Start, s, inner), c.query(r.Update, inside, inner)
	fold := func(e *env, in, state item) (item, error) {
		e.m.keep(&state)
		keep := func(next item) error {
			state = next
			return nil
		}
		turn := func(e *env, _ yield) error {
			before := state
			e.m.hold(before)
			state = state.with(null)
			return update.each(e, before, keep)
		}
		err := source.each(e, in.bare(), func(x item) error { return b.match(e, x.v, nil, turn) })
		return state, err
	}
	if start.single() {
		return code{one: func(e *env, in item) (item, error) {
			state, err := start.one(e, in)
			if err != nil {
				return item{}, err
			}
			return fold(e, in, state)
		}}
	}
	return code{many: func(e *env, in item, out yield) error {
		return start.many(e, in, func(state item) error {
			state, err := fold(e, in, state)
			if err != nil {
				return err
			}
			return out(state)
		})
	}}
}

func (c *compiler) foreach(f *gojq.Foreach, s *scope) code {
	source := c.query(f.Query, s, inner)
	b, inside := c.binder(f.Patterns, s)
	start, update, extract := c.query(f.Start, s, inner), c.query(f.Update, inside, inner), identity()
	if f.Extract != nil {
		extract = c.query(f.Extract, inside, inner)
	}
	return code{many: func(e *env, in item, out yield) error {
		return start.each(e, in, func(first item) error {
			state, at := first.v, first.at
			e.m.keep(&state)
			turn := func(e *env, out yield) error {
				before := item{state, at}
				e.m.hold(before)
				state = null
				return update.each(e, before, func(next item) error {
					state = next.v
					return extract.each(e, next, out)
				})
			}
			// The source's paths carry on, so that an extract of $x is a path.
			return source.each(e, in, func(x item) error {
				at = x.at
				return b.match(e, x.v, out, turn)
			})
		})
	}}
}
