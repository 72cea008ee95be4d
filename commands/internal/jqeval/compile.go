package jqeval

import (
	"slices"
	"strings"

	"github.com/itchyny/gojq"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// maxNesting is how deep a program's tree may be.
const maxNesting = 10000

// nodeSize is about what a compiled node takes, in bytes.
const nodeSize = 256

type compiler struct {
	host     *Host
	meter    *budget.Meter
	problems []string
	nested   []string // the problems of the closures in the code being compiled
	reported map[string]bool
	modules  map[string]*module // nil unless the program imports
	nodes    int
	nesting  int
	shape    shape               // of the routine being compiled
	several  map[variantKey]bool // recursive functions found to have several outputs
}

// shape bounds the Go stack that a routine needs: a frame for each level of its
// tree, and more for each generator, since those stay on the stack while their
// outputs are used.
type shape struct{ depth, deepest, generators int }

// position says whether an expression is the last thing that its function does.
type position bool

const (
	inner position = false
	last  position = true
)

func (c *compiler) routine(q *gojq.Query, s *scope, at position) routine {
	outer := c.shape
	c.shape = shape{}
	body := c.closure(q, s, at)
	frames := 2 + c.shape.deepest + 2*c.shape.generators
	c.shape = outer
	return routine{body, frames}
}

// descend and ascend bracket the compiling of a node.
func (c *compiler) descend() {
	c.nodes++
	c.nesting++
	c.shape.depth++
	c.shape.deepest = max(c.shape.deepest, c.shape.depth)
	c.meter.Nest(c.nesting, maxNesting)
	c.meter.Alloc(nodeSize)
}

func (c *compiler) ascend(result code) code {
	c.nesting--
	c.shape.depth--
	if !result.single() {
		c.shape.generators++
	}
	return result
}

func (c *compiler) query(q *gojq.Query, s *scope, at position) code {
	s = s.define(q.FuncDefs)
	if q.Term != nil {
		return c.term(q.Term, len(q.Term.SuffixList), s, at)
	}
	c.descend()
	return c.ascend(c.operation(q, s, at))
}

func (c *compiler) queries(list []*gojq.Query, s *scope) []code {
	codes := make([]code, len(list))
	for i, q := range list {
		codes[i] = c.query(q, s, inner)
	}
	return codes
}

// after returns the position of what runs for each output of first.
func after(first code, at position) position { return at && position(first.single()) }

// commaList flattens a, b, c, which may be too long to walk by recursion.
func commaList(q *gojq.Query) []*gojq.Query {
	list := []*gojq.Query{q.Right}
	for q = q.Left; q.Op == gojq.OpComma && q.FuncDefs == nil; q = q.Left {
		list = append(list, q.Right)
	}
	list = append(list, q)
	slices.Reverse(list)
	return list
}

func (c *compiler) operation(q *gojq.Query, s *scope, at position) code {
	if q.Op == gojq.OpComma {
		list := commaList(q)
		return sequence(append(c.queries(list[:len(list)-1], s), c.query(q.Right, s, at)))
	}
	switch q.Op {
	case gojq.OpModify:
		return c.heavy(modify(c.closure(q.Left, s, inner), c.closure(q.Right, s, inner)))
	case gojq.OpAssign:
		return c.heavy(assign(c.closure(q.Left, s, inner), c.closure(q.Right, s, inner), nil))
	case gojq.OpUpdateAdd, gojq.OpUpdateSub, gojq.OpUpdateMul, gojq.OpUpdateDiv, gojq.OpUpdateMod, gojq.OpUpdateAlt:
		return c.heavy(assign(c.closure(q.Left, s, inner), c.query(q.Right, s, inner), operator(q.Op)))
	}
	left := c.query(q.Left, s, inner)
	switch {
	case q.Patterns != nil:
		return c.binding(left, q, s, at)
	case q.Op == gojq.OpPipe:
		return pipe(left, c.query(q.Right, s, after(left, at)))
	case q.Op == gojq.OpAlt:
		return alternative(left, c.query(q.Right, s, at))
	}
	right := c.query(q.Right, s, inner)
	switch q.Op {
	case gojq.OpAnd:
		return branch(left, truth(right), constant(ordjson.Bool(false)))
	case gojq.OpOr:
		return branch(left, constant(ordjson.Bool(true)), truth(right))
	}
	return binary(left, right, operator(q.Op))
}

// heavy notes code that runs its parts from several frames of its own.
func (c *compiler) heavy(result code) code {
	c.shape.generators += 2
	return result
}

// term compiles t with its first n suffixes.
func (c *compiler) term(t *gojq.Term, n int, s *scope, at position) code {
	c.descend()
	if n == 0 {
		return c.ascend(c.primary(t, s, at))
	}
	// A question mark just after an index covers that step alone.
	suffix, optional := t.SuffixList[n-1], false
	switch {
	case !suffix.Optional:
	case n > 1 && !t.SuffixList[n-2].Optional:
		n--
		suffix, optional = t.SuffixList[n-1], true
	case n == 1 && t.Type == gojq.TermTypeIndex:
		return c.ascend(c.index(nil, t.Index, true, s))
	default:
		return c.ascend(try(c.term(t, n-1, s, inner), empty()))
	}
	if suffix.Iter && n == 1 && t.Type == gojq.TermTypeIdentity {
		return c.ascend(iterate(optional))
	}
	target := c.term(t, n-1, s, inner)
	if suffix.Iter {
		return c.ascend(pipe(target, iterate(optional)))
	}
	return c.ascend(c.index(&target, suffix.Index, optional, s))
}

// index compiles target[...], where a nil target is the input.
func (c *compiler) index(target *code, x *gojq.Index, optional bool, s *scope) code {
	var key code
	switch {
	case x.IsSlice:
		key = apply2(c.bound(x.Start, s), c.bound(x.End, s), func(m *machine, _, start, end Value) (Value, error) {
			return m.object(member("start", start), member("end", end)), nil
		})
	case x.Start != nil:
		key = c.query(x.Start, s, inner)
	case x.Str != nil:
		key = c.text(x.Str, "", s)
	default:
		key = constant(ordjson.String(x.Name))
	}
	switch {
	case key.constant != nil && target == nil:
		return field(*key.constant, optional)
	case key.constant != nil:
		return fieldOf(*target, field(*key.constant, optional))
	case target == nil:
		return lookup(identity(), key, optional)
	}
	return lookup(*target, key, optional)
}

func (c *compiler) bound(q *gojq.Query, s *scope) code {
	if q == nil {
		return constant(null)
	}
	return c.query(q, s, inner)
}

func (c *compiler) primary(t *gojq.Term, s *scope, at position) code {
	switch t.Type {
	case gojq.TermTypeRecurse:
		return descendants()
	case gojq.TermTypeNull:
		return constant(null)
	case gojq.TermTypeTrue, gojq.TermTypeFalse:
		return constant(ordjson.Bool(t.Type == gojq.TermTypeTrue))
	case gojq.TermTypeNumber:
		v, _ := ordjson.Number(t.Number)
		return constant(v)
	case gojq.TermTypeIndex:
		return c.index(nil, t.Index, false, s)
	case gojq.TermTypeFunc:
		return c.call(t.Func, s, at)
	case gojq.TermTypeObject:
		return c.object(t.Object, s)
	case gojq.TermTypeArray:
		return c.array(t.Array.Query, s)
	case gojq.TermTypeUnary:
		return c.unary(t.Unary, s)
	case gojq.TermTypeFormat, gojq.TermTypeString:
		return c.text(t.Str, t.Format, s)
	case gojq.TermTypeIf:
		return c.conditional(t.If.Cond, t.If.Then, t.If.Elif, t.If.Else, s, at)
	case gojq.TermTypeTry:
		body := c.query(t.Try.Body, s, inner)
		if t.Try.Catch == nil {
			return try(body, empty())
		}
		return try(body, c.query(t.Try.Catch, s, at))
	case gojq.TermTypeReduce:
		return c.heavy(c.reduce(t.Reduce, s))
	case gojq.TermTypeForeach:
		return c.heavy(c.foreach(t.Foreach, s))
	case gojq.TermTypeLabel:
		return label(c.query(t.Label.Body, s.variable(labelName(t.Label.Ident)), inner))
	case gojq.TermTypeBreak:
		return c.breakTo(t.Break, s)
	case gojq.TermTypeQuery:
		return c.query(t.Query, s, at)
	}
	return identity()
}

func (c *compiler) array(q *gojq.Query, s *scope) code {
	switch {
	case q == nil:
		return listArray(nil)
	case q.Op == gojq.OpComma && q.FuncDefs == nil:
		return c.heavy(listArray(c.queries(commaList(q), s)))
	}
	return c.heavy(collectArray(c.query(q, s, inner)))
}

func (c *compiler) unary(u *gojq.Unary, s *scope) code {
	operand := c.term(u.Term, len(u.Term.SuffixList), s, inner)
	switch {
	case u.Op == gojq.OpAdd:
		return operand
	case operand.constant != nil && isNumber(*operand.constant):
		return constant(operand.constant.Negate())
	}
	return pipe(operand, apply0(negate))
}

func (c *compiler) conditional(test, then *gojq.Query, more []*gojq.IfElif, final *gojq.Query, s *scope, at position) code {
	cond := c.query(test, s, inner)
	at = after(cond, at)
	yes, no := c.query(then, s, at), identity()
	if len(more) > 0 {
		c.descend()
		no = c.ascend(c.conditional(more[0].Cond, more[0].Then, more[1:], final, s, at))
	} else if final != nil {
		no = c.query(final, s, at)
	}
	return branch(cond, yes, no)
}

// text compiles a string, a format such as @csv, or both.
func (c *compiler) text(str *gojq.String, format string, s *scope) code {
	if str != nil && str.Queries == nil {
		return constant(ordjson.String(str.Str))
	}
	convert := apply0(toString)
	if format != "" {
		convert = apply0(formatter(format[1:]))
	}
	if str == nil {
		return convert
	}
	parts := c.queries(str.Queries, s)
	for i, q := range str.Queries {
		if q.Term.Type == gojq.TermTypeQuery {
			parts[i] = pipe(parts[i], convert)
		}
	}
	slices.Reverse(parts) // the last part varies slowest
	return c.heavy(combine(parts, func(e *env, _ item, values []Value) (Value, error) {
		size := 0
		for _, v := range values {
			size += len(v.Str())
		}
		e.m.meter.Alloc(size)
		buf := make([]byte, 0, size)
		for _, v := range slices.Backward(values) {
			buf = append(buf, v.Str()...)
		}
		return ordjson.OwnString(buf), nil
	}))
}

func (c *compiler) object(o *gojq.Object, s *scope) code {
	parts := make([]code, 0, 2*len(o.KeyVals))
	lookups := make([]bool, 2*len(o.KeyVals))
	for _, pair := range o.KeyVals {
		key := c.objectKey(pair.Key, pair.KeyString, pair.KeyQuery, s)
		switch isVariable := strings.HasPrefix(pair.Key, "$"); {
		case pair.Val != nil:
			if isVariable {
				key = c.variable(pair.Key, s)
			}
			parts = append(parts, key, c.query(pair.Val, s, inner))
		case isVariable:
			parts = append(parts, key, c.variable(pair.Key, s))
		default:
			lookups[len(parts)] = true
			parts = append(parts, key, identity())
		}
	}
	return buildObject(parts, lookups)
}

// objectKey compiles the key of a member or of a pattern. For $name it is "name".
func (c *compiler) objectKey(name string, str *gojq.String, q *gojq.Query, s *scope) code {
	switch {
	case str != nil:
		return c.text(str, "", s)
	case q == nil:
		return constant(ordjson.String(strings.TrimPrefix(name, "$")))
	}
	key := c.query(q, s, inner)
	if key.constant != nil && !isString(*key.constant) {
		text := ordjson.Abbreviate(c.meter, *key.constant)
		where := s.file.find(text)
		if q.Term != nil && q.Term.Number != "" {
			where = s.file.locate(q.Term.Number)
		}
		c.report(s.file, where, "Cannot use "+key.constant.Kind().String()+" ("+text+") as object key")
	}
	return key
}

func labelName(name string) string { return "$*label-" + name[1:] }

func (c *compiler) breakTo(name string, s *scope) code {
	found := c.find(s, labelName(name), isVariable)
	if found == nil {
		where := s.file.locate(name)
		where.start = max(strings.LastIndex(s.file.text[:where.start], "break"), 0)
		c.report(s.file, where, labelName(name)+" is not defined")
		return empty()
	}
	hops := s.depth - found.depth
	return code{one: func(e *env, _ item) (item, error) { return item{}, &Error{e.up(hops).value} }}
}
