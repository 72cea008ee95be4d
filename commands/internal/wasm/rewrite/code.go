package rewrite

// maxLocals is the limit that browsers set.
const maxLocals = 50_000

// bytesPerFuel is how much of a function's code one unit of fuel pays for, so that
// long bodies tick as often as short ones.
const bytesPerFuel = 4 << 10

// bulkShift makes a unit of fuel pay for 64 bytes of a copy or fill.
const bulkShift = 6

func (w *rewriter) rewriteCode() {
	var signatures, bodies list
	var instructions code
	bodies.items = make(code, 0, len(w.sections[codeSection])*3/2)
	w.each(codeSection, func(r *reader) {
		f := at(w.functions, w.imported+bodies.count)
		b := body{rewriter: w, in: &reader{data: r.sized()}, locals: len(at(w.types, f.signature).params)}
		b.cost = int32(1 + len(b.in.data)/bytesPerFuel)
		head := b.declarations()
		instructions = b.rewrite(instructions[:0])
		if b.in.more() {
			refuse("a function goes on after its end")
		}
		if b.calls || b.cost > 1 {
			head = b.enter(head)
		}
		signatures.add(code{}.index(f.signature))
		bodies.add(code{}.index(len(head) + len(instructions)).op(head...))
		bodies.items = bodies.items.op(instructions...)
	})
	if w.imported+bodies.count != len(w.functions) {
		refuse("a function has no code")
	}
	for _, h := range w.Helpers {
		signatures.add(code{}.index(w.typeOf(h.Params, h.Results)))
		bodies.add(code{}.sized(h.Body))
	}
	if w.looseCall != 0 {
		signatures.add(code{}.index(w.typeOf("iiii", "i")))
		bodies.add(code{}.sized(w.looseCallBody()))
	}
	w.sections[functionSection], w.sections[codeSection] = signatures.encode(), bodies.encode()
}

// body rewrites one function or constant expression.
type body struct {
	*rewriter
	in     *reader
	locals int // how many it has, which is also the index of the one that is added
	cost   int32
	calls  bool

	nesting int
	handler int // the nesting of the try whose handlers are being dropped, or 0
}

// declarations copies the function's locals, and adds one for its depth.
func (b *body) declarations() code {
	groups := b.in.count()
	start := b.in.at
	for range groups {
		b.locals += b.in.index()
		b.in.byte()
		if b.locals > maxLocals {
			refuse("a function has more than %d locals", maxLocals)
		}
	}
	return code{}.index(groups+1).op(b.in.data[start:b.in.at]...).op(1, i32)
}

// frameSize estimates the function's native frame. The compiler gives a slot of its
// own to each value that it spills, so a frame grows with the length of the code.
func (b *body) frameSize() int32 { return int32(192 + 8*b.locals + len(b.in.data)/8) }

// enter appends the function's first instructions. It keeps its depth in a local and
// publishes that before each call, so nothing needs undoing when it returns.
func (b *body) enter(out code) code {
	out = out.with(opGlobalGet, b.depth).constant(b.frameSize()).op(opAdd).with(opLocalSet, b.locals)
	out = b.burn(out).with(opGlobalGet, b.depthLimit).with(opLocalGet, b.locals).op(opSub, opOr)
	out = out.constant(0).op(opLess, opIf, emptyType)
	return b.publishDepth(out).with(opCall, b.tick).op(opEnd)
}

func (b *body) publishDepth(out code) code {
	return out.with(opLocalGet, b.locals).with(opGlobalSet, b.depth)
}

// burn takes the function's cost from the fuel, and leaves what remains on the stack.
func (b *body) burn(out code) code {
	return out.with(opGlobalGet, b.fuel).constant(b.cost).op(opSub).with(opGlobalSet, b.fuel).with(opGlobalGet, b.fuel)
}

func (b *body) tickIfNegative(out code) code {
	return out.constant(0).op(opLess, opIf, emptyType).with(opCall, b.tick).op(opEnd)
}

// burnForBulk takes fuel for the length that is on top of the stack, and leaves it there.
func (b *body) burnForBulk(out code) code {
	out = out.with(opGlobalSet, b.scratch).with(opGlobalGet, b.scratch)
	out = out.with(opGlobalGet, b.fuel).with(opGlobalGet, b.scratch).constant(bulkShift).op(opShiftRight, opSub)
	return b.tickIfNegative(out.with(opGlobalSet, b.fuel).with(opGlobalGet, b.fuel))
}

// rewrite appends the instructions up to the end of the body.
func (b *body) rewrite(out code) code {
	for b.nesting = 1; b.nesting > 0; {
		before := len(out)
		out = b.instruction(out)
		if b.handler != 0 {
			out = out[:before]
		}
	}
	return out
}

func (b *body) instruction(out code) code {
	r := b.in
	start := r.at
	switch op := r.byte(); op {
	case opLocalGet, opLocalSet, opLocalTee:
		if r.index() >= b.locals {
			refuse("a function uses a local that it does not have")
		}
	case opGlobalGet, opGlobalSet:
		return b.global(out, op)
	case opBlock, opIf, opLoop:
		r.signed()
		b.nesting++
		if op == opLoop {
			return b.tickIfNegative(b.burn(out.op(r.data[start:r.at]...)))
		}
	case opEnd:
		b.leaveBlock()
	case opCall:
		b.calls = true
		return b.publishDepth(out).with(op, at(b.functions, r.index()).index)
	case opCallIndirect:
		b.calls = true
		return b.publishDepth(out).with(op, r.index()).index(r.index())
	case opRefFunc:
		return out.with(op, at(b.functions, r.index()).index)
	case opMisc:
		if r.skipMisc() {
			out = b.burnForBulk(out)
		}
	case opTry, opCatch, opCatchAll, opDelegate, opThrow, opRethrow:
		return b.exception(out, op)
	default:
		r.skipImmediates(op)
	}
	return append(out, r.data[start:r.at]...)
}

func (b *body) global(out code, op byte) code {
	g := at(b.globals, b.in.index())
	switch {
	case !g.constant:
		return out.with(op, g.index)
	case op == opGlobalSet:
		refuse("a function sets a constant")
	}
	return out.constant(g.value)
}

func (b *body) leaveBlock() {
	if b.handler == b.nesting {
		b.handler = 0
	}
	b.nesting--
}

// exception rewrites an instruction of the first design for exceptions, which the
// compiler does not know. A throw traps, so no handler can run, and they are dropped.
func (b *body) exception(out code, op byte) code {
	if !b.Emscripten {
		refuse("WebAssembly exceptions are not supported")
	}
	start := b.in.at
	if op != opCatchAll {
		b.in.signed()
	}
	switch op {
	case opTry:
		b.nesting++
		return out.op(opBlock).op(b.in.data[start:b.in.at]...)
	case opDelegate:
		b.leaveBlock()
		return out.op(opEnd)
	case opCatch, opCatchAll:
		if b.handler == 0 {
			b.handler = b.nesting
		}
		return out
	}
	return out.op(opUnreachable)
}
