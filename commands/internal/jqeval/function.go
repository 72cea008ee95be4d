package jqeval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/itchyny/gojq"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// scope is one name, linked to those that were visible before it.
type scope struct {
	parent *scope
	file   *file
	depth  int // how many env links there are at run time

	name      string
	arity     int
	function  *function  // a def, which takes no link
	parameter *parameter // a filter that was passed in
	data      *Value     // an imported constant, which takes no link
}

// isVariable is the arity under which variables and labels are found.
const isVariable = -1

func (s *scope) with(name string, arity int) *scope {
	return &scope{parent: s, file: s.file, depth: s.depth, name: name, arity: arity}
}

func (s *scope) variable(name string) *scope {
	s = s.with(name, isVariable)
	s.depth++
	return s
}

func (s *scope) define(defs []*gojq.FuncDef) *scope {
	for _, def := range defs {
		s = s.with(def.Name, len(def.Args))
		s.function = &function{def: def, scope: s}
	}
	return s
}

func (c *compiler) find(s *scope, name string, arity int) *scope {
	c.meter.Check()
	for s != nil && (s.arity != arity || s.name != name) {
		s = s.parent
	}
	return s
}

// function is a def. It is compiled when it is first called, so that, as in jq,
// an unused one may name what does not exist.
type function struct {
	def   *gojq.FuncDef
	scope *scope
	// There is one variant for calls whose arguments all have at most one output,
	// and one for the rest.
	variants [2]*variant
}

type variant struct {
	routine
	parameters []parameter
	compiling  bool
	recursive  bool
	several    bool // what a recursive call takes the number of outputs to be
}

type variantKey struct {
	def    *gojq.FuncDef
	single bool
}

type parameter struct {
	single   bool
	isValue  bool // declared as $name
	isCalled bool
}

func (c *compiler) variant(f *function, single bool) *variant {
	slot := &f.variants[0]
	if single {
		slot = &f.variants[1]
	}
	if v := *slot; v != nil {
		v.recursive = v.recursive || v.compiling
		return v
	}
	key := variantKey{f.def, single}
	v := &variant{parameters: make([]parameter, len(f.def.Args)), compiling: true, several: !single || c.several[key]}
	*slot = v
	s := f.scope
	for i, name := range f.def.Args {
		v.parameters[i] = parameter{single: single, isValue: name[0] == '$'}
		s = s.with(strings.TrimPrefix(name, "$"), 0)
		s.parameter = &v.parameters[i]
		s.depth++
		if s.parameter.isValue {
			s = s.with(name, isVariable)
		}
	}
	v.routine = c.routine(f.def.Body, s, last)
	if v.recursive && !v.several && !v.single() { // the guess was wrong
		if c.several == nil {
			c.several = map[variantKey]bool{}
		}
		v.several, c.several[key] = true, true
		f.variants = [2]*variant{}
		*slot = v
		v.routine = c.routine(f.def.Body, s, last)
	}
	v.compiling = false
	return v
}

func (c *compiler) variable(name string, s *scope) code {
	if name == "$__loc__" {
		line, _ := s.file.lineAndColumn(s.file.locate(name).start)
		return constant(ordjson.ObjectOf(member("file", ordjson.String(s.file.name)), member("line", ordjson.Int(line))))
	}
	if found := c.find(s, name, isVariable); found != nil && found.data != nil {
		return constant(*found.data)
	} else if found != nil {
		hops := s.depth - found.depth
		return code{one: func(e *env, in item) (item, error) { return in.with(e.up(hops).value), nil }}
	}
	if name == "$ENV" {
		return apply0(environment)
	}
	if i := slices.IndexFunc(c.host.Globals, func(g ordjson.Member) bool { return g.Key == name[1:] }); i >= 0 {
		return code{one: func(e *env, in item) (item, error) { return in.with(e.m.host.Globals[i].Value), nil }}
	}
	c.report(s.file, s.file.locate(name), name+" is not defined")
	return empty()
}

func (c *compiler) call(f *gojq.Func, s *scope, at position) code {
	if f.Name[0] == '$' {
		return c.variable(f.Name, s)
	}
	switch found := c.find(s, f.Name, len(f.Args)); {
	case found != nil && found.parameter != nil:
		return callParameter(found.parameter, s.depth-found.depth)
	case found != nil:
		return c.callFunction(found.function, f.Args, s, at)
	}
	build := builtins()[signature{f.Name, len(f.Args)}]
	if build == nil {
		if found := c.find(c.homeModule(), f.Name, len(f.Args)); found != nil {
			return c.callFunction(found.function, f.Args, s, at)
		}
		c.report(s.file, s.file.locate(f.Name), fmt.Sprintf("%s/%d is not defined", f.Name, len(f.Args)))
		return empty()
	}
	if len(f.Args) == 0 {
		return build(nil)
	}
	args := make([]code, len(f.Args))
	for i, q := range f.Args {
		before := c.shape.generators
		if slices.Contains(takesValues, f.Name) {
			args[i] = c.query(q, s, inner)
		} else {
			args[i] = c.closure(q, s, inner)
		}
		args[i].frames = c.shape.deepest - c.shape.depth + 2*(c.shape.generators-before)
	}
	return c.heavy(build(args))
}

func callParameter(p *parameter, hops int) code {
	p.isCalled = true
	if p.single {
		return code{one: func(e *env, in item) (item, error) {
			e = e.up(hops)
			return e.filter.call(e.caller, in)
		}}
	}
	return code{many: func(e *env, in item, out yield) error {
		e = e.up(hops)
		return e.filter.each(e.caller, in, out)
	}}
}

// argument is a filter that a call passes.
type argument struct {
	routine
	// passOn is how far up a parameter is that is merely handed on, or -1. Wrapping
	// it would make a chain as long as the recursion.
	passOn int
}

type callSite struct {
	callee *variant
	hops   int // up to where the function was defined
	args   []argument
}

func (c *compiler) callFunction(f *function, args []*gojq.Query, s *scope, at position) code {
	site := &callSite{hops: s.depth - f.scope.depth, args: make([]argument, len(args))}
	single, oneBinding := true, true
	for i, q := range args {
		site.args[i] = argument{c.routine(q, s, inner), c.passedOn(q, s)}
		if !site.args[i].single() {
			single = false
			oneBinding = oneBinding && f.def.Args[i][0] != '$'
			c.shape.generators++
		}
	}
	callee := c.variant(f, single)
	site.callee = callee
	several := !oneBinding || callee.compiling && callee.several || !callee.compiling && !callee.single()
	switch isTail := callee.compiling && at == last && oneBinding; {
	case isTail && several:
		return code{many: func(e *env, in item, _ yield) error { return unlessEmpty(site.jump(e, in)) }}
	case isTail:
		return code{one: func(e *env, in item) (item, error) { return item{}, site.jump(e, in) }}
	case several:
		return code{many: func(e *env, in item, out yield) error { return site.each(e, e.up(site.hops), 0, in, out) }}
	}
	return code{one: func(e *env, in item) (item, error) {
		inside, err := site.bindAll(e, in)
		if err != nil {
			return item{}, err
		}
		return callee.call(inside, in)
	}}
}

func (c *compiler) passedOn(q *gojq.Query, s *scope) int {
	if t := q.Term; t != nil && q.FuncDefs == nil && t.Func != nil && t.SuffixList == nil && t.Func.Args == nil {
		if found := c.find(s, t.Func.Name, 0); found != nil && found.parameter != nil {
			return s.depth - found.depth
		}
	}
	return -1
}

// bind adds argument i, whose value is v if it has one, to the callee's bindings.
func (site *callSite) bind(caller, inside *env, i int, v Value) *env {
	caller.m.meter.Alloc(envSize)
	inside = inside.bind(v)
	switch arg := &site.args[i]; {
	case !site.callee.parameters[i].isCalled:
	case arg.passOn >= 0:
		own := caller.up(arg.passOn)
		inside.filter, inside.caller = own.filter, own.caller
	default:
		inside.filter, inside.caller = &arg.routine, caller
	}
	return inside
}

// bindAll binds the arguments, when each value parameter has at most one value.
func (site *callSite) bindAll(caller *env, in item) (_ *env, err error) {
	inside := caller.up(site.hops)
	for i := range site.args {
		var value item
		if site.callee.parameters[i].isValue {
			if value, err = site.args[i].call(caller, in.bare()); err != nil {
				return nil, err
			}
		}
		inside = site.bind(caller, inside, i, value.v)
	}
	return inside, nil
}

// jump asks the routine that is ending to make the call, so that the stack does not grow.
func (site *callSite) jump(caller *env, in item) error {
	inside, err := site.bindAll(caller, in)
	if err != nil {
		return err
	}
	tail := &caller.m.tail
	tail.routine, tail.env, tail.in = &site.callee.routine, inside, in
	return errTail
}

// each binds the arguments from i on in every way, and runs the callee.
func (site *callSite) each(caller, inside *env, from int, in item, out yield) error {
	for i := from; i < len(site.args); i++ {
		if site.callee.parameters[i].isValue {
			outer := inside
			return site.args[i].each(caller, in.bare(), func(value item) error {
				return site.each(caller, site.bind(caller, outer, i, value.v), i+1, in, out)
			})
		}
		inside = site.bind(caller, inside, i, null)
	}
	return site.callee.each(inside, in, out)
}
