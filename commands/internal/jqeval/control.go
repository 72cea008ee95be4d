package jqeval

import (
	"slices"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

func (t table) addControl() {
	t.filter0("empty", empty())
	t.value0("error", func(_ *machine, v Value) (Value, error) { return null, &Error{v} })
	t.value1("error", func(_ *machine, _, v Value) (Value, error) { return null, &Error{v} })
	t.filter1("select", selection)
	t.filter1("range", func(end code) code { return numberRange(constant(ordjson.Int(0)), end) })
	t.filter2("range", numberRange)
	t[signature{"range", 3}] = func(args []code) code { return generate(args, steppedRange) }

	t.filter0("first", field(ordjson.Int(0), false))
	t.filter0("last", field(ordjson.Int(-1), false))
	t.filter1("nth", func(n code) code { return lookup(identity(), n, false) })
	t.filter1("first", first)
	t.filter1("last", lastOutput)
	t.filter2("nth", nth)
	t.filter2("limit", limit)
	t.filter2("skip", skip)
	t.filter1("isempty", func(f code) code { return exists(f, false) })

	anyOf := func(source, test code) code { return exists(pipe(source, selection(test)), true) }
	allOf := func(source, test code) code { return exists(pipe(source, branch(test, empty(), identity())), false) }
	for name, build := range map[string]func(source, test code) code{"any": anyOf, "all": allOf} {
		t.filter0(name, build(iterate(false), identity()))
		t.filter1(name, func(test code) code { return build(iterate(false), test) })
		t.filter2(name, build)
	}
	isIn := func(source, among code) code { return anyOf(binary(source, among, equals), identity()) }
	t.filter1("IN", func(among code) code { return isIn(among, identity()) })
	t.filter2("IN", isIn)

	t.filter0("recurse", descendants())
	t.filter1("recurse", recurse)
	t.filter2("recurse", func(f, test code) code {
		step := pipe(f, selection(test))
		step.frames = f.frames + test.frames
		return recurse(step)
	})
	t.filter1("repeat", repeat)
	t.filter2("while", while)
	t.filter2("until", until)
}

func equals(m *machine, a, b Value) (Value, error) {
	return ordjson.Bool(m.equal(a, b, 0)), m.compared("Equality check")
}

func selection(test code) code { return branch(test, identity(), empty()) }

func first(f code) code { return code{one: f.first} }

func lastOutput(f code) code {
	return compute(func(e *env, in Value) (latest Value, err error) {
		outcome := errEmpty
		e.m.keep(&latest)
		err = f.each(e, item{v: in}, func(result item) error {
			latest, outcome = result.v, nil
			return nil
		})
		if err != nil {
			return null, err
		}
		return latest, outcome
	})
}

// exists gives answer if f has an output, and else the opposite.
func exists(f code, answer bool) code {
	return compute(func(e *env, in Value) (Value, error) {
		_, err := f.first(e, item{v: in})
		return ordjson.Bool(err == nil == answer), unlessEmpty(err)
	})
}

func numberRange(from, to code) code {
	return generate([]code{from, to}, func(e *env, in item, bounds []Value, out yield) error {
		if !isNumber(bounds[0]) || !isNumber(bounds[1]) {
			return e.m.fail("Range bounds must be numeric")
		}
		end, turn := bounds[1].Float(), e.m.open()
		for v := bounds[0]; !(v.Float() >= end); v = ordjson.Float(v.Float() + 1) {
			e.m.meter.Step()
			if err := out(in.with(v)); err != nil {
				return err
			}
			e.m.close(turn)
		}
		return nil
	})
}

func steppedRange(e *env, in item, args []Value, out yield) (err error) {
	m, v, end, by := e.m, args[0], args[1], args[2]
	direction, turn := m.compare(by, ordjson.Int(0), 0), m.open()
	for err == nil && m.compare(v, end, 0)*direction < 0 {
		m.meter.Step()
		m.closeWith(turn, item{v: v})
		err = out(in.with(v))
		if err == nil {
			v, err = add(m, v, by)
		}
	}
	return err
}

// count checks the first argument of limit, skip or nth.
func (m *machine) count(n Value, negative string) (float64, error) {
	if m.compare(n, ordjson.Int(0), 0) < 0 {
		return 0, m.fail("%s", negative)
	}
	if !isNumber(n) {
		return 0, m.pairError(n, ordjson.Int(1), "cannot be subtracted")
	}
	return n.Float(), nil
}

func limit(n, f code) code {
	return generate([]code{n}, func(e *env, in item, n []Value, out yield) error {
		left, err := e.m.count(n[0], "limit doesn't support negative count")
		if err != nil || left == 0 {
			return err
		}
		err = f.each(e, in, func(result item) error {
			if err := out(result); err != nil {
				return err
			}
			left--
			if left <= 0 {
				return errStop
			}
			return nil
		})
		if left <= 0 {
			return nil
		}
		return err
	})
}

func skipping(f *code, count float64) code {
	return code{many: func(e *env, in item, out yield) error {
		return f.each(e, in, func(result item) error {
			count--
			if count >= 0 {
				return nil
			}
			return out(result)
		})
	}}
}

func skip(n, f code) code {
	return generate([]code{n}, func(e *env, in item, n []Value, out yield) error {
		count, err := e.m.count(n[0], "skip doesn't support negative count")
		if err != nil {
			return err
		}
		return skipping(&f, count).many(e, in, out)
	})
}

func nth(n, f code) code {
	return generate([]code{n}, func(e *env, in item, n []Value, out yield) error {
		count, err := e.m.count(n[0], "nth doesn't support negative indices")
		if err != nil {
			return err
		}
		one := first(skipping(&f, count))
		return one.each(e, in, out)
	})
}

func repeat(f code) code {
	return code{many: func(e *env, in item, out yield) (err error) {
		for turn := e.m.open(); err == nil; {
			e.m.meter.Step()
			e.m.close(turn)
			err = f.each(e, in, out)
		}
		return err
	}}
}

// loop runs f on its own output until it has none, for an f that has at most one.
func loop(e *env, in item, f *code, visit yield) (err error) {
	for turn := e.m.open(); err == nil; {
		e.m.meter.Step()
		e.m.closeWith(turn, in)
		if err := visit(in); err != nil {
			return err
		}
		in, err = f.one(e, in)
	}
	return unlessEmpty(err)
}

func recurse(f code) code {
	if f.single() {
		return code{many: func(e *env, in item, out yield) error { return loop(e, in, &f, out) }}
	}
	return unfold(f.frames, func(e *env, in item, out, again yield) error {
		if err := out(in); err != nil {
			return err
		}
		return f.many(e, in, again)
	})
}

func while(test, update code) code {
	if allSingle(test, update) {
		check := selection(test)
		return pipe(check, recurse(pipe(update, check)))
	}
	return unfold(test.frames+update.frames, func(e *env, in item, out, again yield) error {
		return test.each(e, in.bare(), func(holds item) error {
			if !holds.v.Truthy() {
				return nil
			}
			if err := out(in); err != nil {
				return err
			}
			return update.each(e, in, again)
		})
	})
}

func until(test, update code) code {
	if !allSingle(test, update) {
		return unfold(test.frames+update.frames, func(e *env, in item, out, again yield) error {
			return test.each(e, in.bare(), func(done item) error {
				if done.v.Truthy() {
					return out(in)
				}
				return update.each(e, in, again)
			})
		})
	}
	return code{one: func(e *env, in item) (item, error) {
		for turn := e.m.open(); ; {
			e.m.meter.Step()
			e.m.closeWith(turn, in)
			done, err := test.one(e, in.bare())
			if err != nil || done.v.Truthy() {
				return in, err
			}
			if in, err = update.one(e, in); err != nil {
				return item{}, err
			}
		}
	}}
}

// turn is one level of a recursion: it passes outputs to out, and the inputs of
// further levels to again.
type turn func(e *env, in item, out, again yield) error

// stackedTurns is how many levels of an unfolding run on the Go stack.
const stackedTurns = 256

// unfold runs a recursion that may branch. Past a depth it goes on from a list on
// the heap, so that a long loop works whatever its body looks like.
func unfold(frames int, level turn) code {
	frames += 2 * levelFrames
	return code{many: func(e *env, in item, out yield) error {
		m, depth := e.m, 0
		var again yield
		again = func(in item) (err error) {
			m.meter.Step()
			if depth == stackedTurns || depth*frames > maxFrames/8 {
				return unfoldOnHeap(e, level, in, out)
			}
			depth++
			m.enter(frames)
			start := m.open()
			err = level(e, in, out, again)
			m.leave(frames)
			depth--
			if err == nil {
				m.close(start)
			}
			return err
		}
		return again(in)
	}}
}

// task is a step that an unfolding has put off: an output, an error, or a further level.
type task struct {
	item
	isOutput bool
	err      error
}

func unfoldOnHeap(e *env, level turn, in item, out yield) error {
	tasks := []task{{item: in}}
	e.m.keep(&tasks)
	schedule := func(isOutput bool) yield {
		return func(x item) error {
			tasks = push(e.m, tasks, task{item: x, isOutput: isOutput})
			return nil
		}
	}
	output, again := schedule(true), schedule(false)
	for turn := e.m.open(); len(tasks) > 0; {
		e.m.meter.Step()
		e.m.close(turn)
		n := len(tasks) - 1
		next := tasks[n]
		tasks[n] = task{}
		tasks = tasks[:n]
		e.m.hold(next.item)
		switch {
		case next.err != nil:
			return next.err
		case next.isOutput:
			if err := out(next.item); err != nil {
				return err
			}
		default:
			if err := level(e, next.item, output, again); err != nil {
				tasks = push(e.m, tasks, task{err: err})
			}
			slices.Reverse(tasks[n:])
		}
	}
	return nil
}
