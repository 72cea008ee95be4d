package rewrite

import (
	"slices"
	"strings"
)

func (w *rewriter) readTypes() {
	w.each(typeSection, func(r *reader) {
		if r.byte() != 0x60 {
			refuse("garbage-collected types are not supported")
		}
		w.types = append(w.types, signature{string(r.sized()), string(r.sized())})
	})
}

func (w *rewriter) writeTypes() {
	var types list
	for _, t := range w.types {
		types.add(code{0x60}.name(t.params).name(t.results))
	}
	w.sections[typeSection] = types.encode()
}

var valueTypes = strings.NewReplacer("i", string(rune(i32)), "j", string(rune(i64)))

// typeOf returns the index of a signature that is spelt as a [Callback]'s is.
func (w *rewriter) typeOf(params, results string) int {
	want := signature{valueTypes.Replace(params), valueTypes.Replace(results)}
	if !slices.Contains(w.types, want) {
		w.types = append(w.types, want)
	}
	return slices.Index(w.types, want)
}

// rewriteImports adds the host's functions, and gives every function its new index.
func (w *rewriter) rewriteImports() {
	var imports list
	loose := -1
	w.each(importSection, func(r *reader) {
		module, name, kind := string(r.sized()), string(r.sized()), r.byte()
		switch {
		case kind == globalKind && w.Emscripten:
			r.take(2)
			w.globals = append(w.globals, global{constant: true})
		case kind == functionKind && module != Host:
			if name == w.LooseCall && name != "" {
				loose = len(w.functions)
			}
			f := function{r.index(), len(w.functions)}
			w.functions = append(w.functions, f)
			imports.add(code{}.name(module).name(name).with(functionKind, f.signature))
		default:
			refuse("the import %s.%s is not supplied", module, name)
		}
	})
	w.imported = len(w.functions)
	additions := 1 + len(w.Callbacks) + len(w.Replace)
	w.each(functionSection, func(r *reader) {
		w.functions = append(w.functions, function{r.index(), len(w.functions) + additions})
	})
	w.firstHelper = len(w.functions) + additions
	if loose >= 0 {
		w.looseCall = w.firstHelper + len(w.Helpers)
		w.functions[loose].index = w.looseCall
	}
	w.addImports()
	for _, a := range w.added {
		imports.add(code{}.name(Host).name(a.name).with(functionKind, a.signature))
	}
	w.sections[importSection] = imports.encode()
}

// addImports adds the tick, then the callbacks, then the replacements.
func (w *rewriter) addImports() {
	add := func(name string, signature int) int {
		w.added = append(w.added, addition{name, signature})
		return w.imported + len(w.added) - 1
	}
	w.tick = add(Tick, w.typeOf("", ""))
	for _, c := range w.Callbacks {
		add(c.Name, w.typeOf(c.Params, c.Results))
	}
	for _, name := range w.Replace {
		i := slices.IndexFunc(w.exports, func(e export) bool { return e.name == name && e.kind == functionKind })
		if i < 0 {
			refuse("the module does not export %s", name)
		}
		old := w.exports[i].index
		w.functions[old].index = add(name, at(w.functions, old).signature)
	}
}

func (w *rewriter) readExports() {
	w.each(exportSection, func(r *reader) {
		w.exports = append(w.exports, export{string(r.sized()), r.byte(), r.index()})
	})
}

func (w *rewriter) rewriteExports() {
	var exports list
	add := func(name string, kind byte, index int) { exports.add(code{}.name(name).with(kind, index)) }
	for _, e := range w.exports {
		switch {
		case e.kind == functionKind:
			add(e.name, e.kind, at(w.functions, e.index).index)
		case e.kind == globalKind && at(w.globals, e.index).constant:
			w.Addresses[e.name] = uint32(w.globals[e.index].value)
		}
	}
	for _, g := range w.globals {
		if g.mutable {
			add(Variable(w.Variables), globalKind, g.index)
			w.Variables++
		}
	}
	add(Fuel, globalKind, w.fuel)
	add(Depth, globalKind, w.depth)
	add(DepthLimit, globalKind, w.depthLimit)
	if start := w.sections[startSection]; start != nil {
		add(Start, functionKind, at(w.functions, (&reader{data: start}).index()).index)
	}
	w.sections[exportSection] = exports.encode()
}

// looseCallBody supplies [Options.LooseCall]. C code casts functions to types with
// more parameters, which WebAssembly's own indirect call would refuse. The table does
// not change, so the body can jump on the pointer to a call with the right count.
func (w *rewriter) looseCallBody() code {
	const most = 3
	body := code{0} // it has no locals
	for range most + 1 {
		body = body.op(opBlock, emptyType)
	}
	body = body.with(opLocalGet, 0).with(opBranchTable, w.TableSize)
	for pointer := range w.TableSize {
		count := most
		if f, ok := w.pointers[pointer]; ok {
			count = min(count, len(at(w.types, w.functions[f].signature).params))
		}
		body = body.index(count)
	}
	body = body.index(most)
	for count := range most + 1 {
		body = body.op(opEnd)
		for argument := range count {
			body = body.with(opLocalGet, argument+1)
		}
		body = body.with(opLocalGet, 0).with(opCallIndirect, w.typeOf(strings.Repeat("i", count), "i")).op(0, opReturn)
	}
	return body.op(opEnd)
}
