package rewrite

// This file rewrites the places where a module keeps things: globals, tables and memory.

// global is one of the module's globals. Those that are constant integers are written
// into the code and removed, since the compiler pays for each global in each function.
type global struct {
	constant bool
	value    int32
	mutable  bool
	index    int // the new one, unless it is constant
}

func (w *rewriter) rewriteGlobals() {
	var globals list
	w.each(globalSection, func(r *reader) {
		valueType, mutability := r.byte(), r.byte()
		initial := w.expression(r)
		g := global{mutable: mutability != 0, index: globals.count}
		if !g.mutable {
			g.value, g.constant = constantOf(initial)
		}
		if !g.constant {
			globals.add(code{valueType, mutability}.op(initial...))
		}
		w.globals = append(w.globals, g)
	})
	for _, index := range []*int{&w.fuel, &w.depth, &w.depthLimit, &w.scratch} {
		*index = globals.count
		globals.add(code{i32, 1}.constant(0).op(opEnd))
	}
	w.sections[globalSection] = globals.encode()
}

// expression rewrites the constant expression that r is at.
func (w *rewriter) expression(r *reader) code {
	b := body{rewriter: w, in: r}
	return b.rewrite(nil)
}

// constantOf returns the value of an expression that is a 32-bit integer.
func constantOf(expression code) (value int32, ok bool) {
	r := reader{data: expression}
	if r.byte() != opConst {
		return 0, false
	}
	return int32(r.signed()), r.byte() == opEnd
}

// PageSize is the unit of a memory's size.
const PageSize = 1 << 16

func (w *rewriter) rewriteMemory() {
	var memories list
	w.each(memorySection, func(r *reader) {
		least, most := r.limits()
		if heap, ok := w.Addresses[w.HeapStart]; ok && w.HeapStart != "" {
			least = int(heap)/PageSize + 1
		}
		w.Pages = least
		if most < 0 {
			memories.add(code{0}.index(least))
		} else {
			memories.add(code{1}.index(least).index(most))
		}
	})
	if memories.count != 1 {
		refuse("the module must have one memory, and has %d", memories.count)
	}
	w.sections[memorySection] = memories.encode()
}

// liftData moves the data segments out of the module, unless its code may use them.
func (w *rewriter) liftData() {
	if w.sections[dataSection] == nil {
		return
	}
	r := &reader{data: w.sections[dataSection]}
	var segments []Segment
	for range r.count() {
		if r.index() != 0 {
			return
		}
		address, ok := constantOf(w.expression(r))
		segment := Segment{uint32(address), r.sized()}
		if !ok || int64(segment.Address)+int64(len(segment.Bytes)) > int64(w.Pages)*PageSize {
			refuse("a data segment is outside the memory")
		}
		segments = append(segments, segment)
	}
	w.Data, w.sections[dataSection], w.sections[dataCountSection] = segments, nil, nil
}

// Tables are not in the guest's memory, so their growth cannot be charged. Each may
// grow by tableSlack entries, and all that they could hold is charged at the start.
const (
	tableSlack      = 1 << 10
	maxTableEntries = 1 << 22
)

// rewriteTables bounds the tables, and returns the place for the callbacks in the first.
func (w *rewriter) rewriteTables() (free int) {
	var tables list
	w.each(tableSection, func(r *reader) {
		elementType := r.byte()
		least, most := r.limits()
		if most < 0 || most > least+tableSlack {
			most = least + tableSlack
		}
		if tables.count == 0 {
			added := len(w.Callbacks) + len(w.Helpers)
			free, least, most = least, least+added, most+added
		}
		w.TableSize += most
		if w.TableSize > maxTableEntries {
			refuse("the tables have more than %d entries", maxTableEntries)
		}
		tables.add(code{elementType, 1}.index(least).index(most))
	})
	w.sections[tableSection] = tables.encode()
	return free
}

func (w *rewriter) rewriteElements() {
	var elements list
	w.each(elementSection, func(r *reader) { elements.add(w.element(r)) })
	free := w.rewriteTables()
	add := func(name string, function int) {
		w.Addresses[name] = uint32(free)
		elements.add(code{0}.constant(int32(free)).op(opEnd, 1).index(function))
		free++
	}
	for i, c := range w.Callbacks {
		add(c.Name, w.tick+1+i)
	}
	for i, h := range w.Helpers {
		add(h.Name, w.firstHelper+i)
	}
	w.sections[elementSection] = elements.encode()
}

// element rewrites a segment of a table, whose first number says which parts it has.
func (w *rewriter) element(r *reader) code {
	const passive, namesTable, expressions = 1, 2, 4
	flags := r.index()
	out := code{}.index(flags)
	var offset int32
	if flags&passive == 0 {
		if flags&namesTable != 0 {
			out = out.index(r.index())
		}
		place := w.expression(r)
		offset, _ = constantOf(place)
		out = out.op(place...)
	}
	if flags&(passive|namesTable) != 0 {
		out = out.op(r.byte())
	}
	count := r.count()
	out = out.index(count)
	for i := range count {
		if flags&expressions != 0 {
			out = out.op(w.expression(r)...)
			continue
		}
		old := r.index()
		out = out.index(at(w.functions, old).index)
		if flags == 0 && w.LooseCall != "" {
			w.pointers[int(offset)+i] = old
		}
	}
	return out
}
