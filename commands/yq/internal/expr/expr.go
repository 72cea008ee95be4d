// Package expr is the expression language of mikefarah's yq.
//
// It looks like jq's, but works on the nodes of a document and not on values: an
// operator takes a list of nodes and gives a list, a path gives the nodes themselves,
// and an assignment changes them where they are. A path makes the keys that it does
// not find, except in a condition or on the right of an assignment, where it gives nothing.
package expr

import (
	"fmt"
	"strconv"
	"time"

	"github.com/vbash-dev/vbash/commands/yq/internal/yamldoc"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/regex"
)

type node = yamldoc.Node

// Host is what an expression can reach.
type Host struct {
	Meter     *budget.Meter // what an expression makes stays charged to it
	LookupEnv func(name string) (string, bool)
	Now       func() time.Time
	ReadFile  func(name string) (string, error)
	Decode    func(format, text string) (*yamldoc.Node, error)
	Encode    func(format string, n *yamldoc.Node, indent int) (string, error)
	// Together says that the documents are one input, as for eval-all: an operator then
	// pairs the results of different documents.
	Together bool
	// MergeBySpec gives a mapping's own keys the last word over those of <<.
	MergeBySpec bool
}

// Error is a fault in an expression, or in what it was given.
type Error string

func (e Error) Error() string { return string(e) }

func fail(format string, args ...any) { panic(Error(fmt.Sprintf(format, args...))) }

func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case Error:
		*err = r
	default:
		panic(r)
	}
}

// Program is a compiled expression.
type Program struct{ root operator }

// Compile compiles source, in which the named variables are defined.
func Compile(m *budget.Meter, source string, variables ...string) (p *Program, err error) {
	defer catch(&err)
	return &Program{compile(m, source, variables, 0)}, nil
}

// Run runs the program on some nodes, which it may change.
func (p *Program) Run(host *Host, variables map[string]*yamldoc.Node, inputs ...*yamldoc.Node) (results []*yamldoc.Node, err error) {
	defer catch(&err)
	s := scope{machine: &machine{Host: host, m: host.Meter}}
	for name, value := range variables {
		s = s.with(name, []*node{value})
	}
	return s.eval(p.root, inputs...), nil
}

// operator is a compiled part of an expression.
type operator func(s scope, in []*node) []*node

// machine is the state of one run.
type machine struct {
	*Host
	m       *budget.Meter
	depth   int
	changes int // counts the changes to nodes, so that a caller can tell that all else was garbage
	splits  int // how many documents split_doc has made

	pattern string // the last regular expression
	regexp  *regex.Regexp
}

// scope is what an operator knows besides its input.
type scope struct {
	*machine
	variables  *variable
	readOnly   bool   // a path makes nothing
	dateLayout string // set by with_dtf
}

type variable struct {
	name  string
	nodes []*node
	outer *variable
}

func (s scope) with(name string, nodes []*node) scope {
	s.variables = &variable{name, nodes, s.variables}
	return s
}

func (s scope) reading() scope {
	s.readOnly = true
	return s
}

// maxDepth is how deep an expression and its evaluation may nest.
const maxDepth = 2000

func (s scope) eval(op operator, in ...*node) []*node {
	s.depth++
	s.m.Step()
	s.m.Nest(s.depth, maxDepth)
	out := op(s, in)
	s.depth--
	return out
}

// first returns the first result of op for n, or nil. It makes nothing in n.
func (s scope) first(op operator, n *node) *node {
	if results := s.reading().eval(op, n); len(results) > 0 {
		return results[0].Resolved()
	}
	return nil
}

// text returns the text of the first result of op for n.
func (s scope) text(op operator, n *node) string {
	if result := s.first(op, n); result != nil {
		return result.Value
	}
	return ""
}

// holds reports whether some result of a condition is true.
func (s scope) holds(condition operator, n *node) bool {
	mark, changes := s.m.Held(), s.changes
	holds := false
	for _, result := range s.reading().eval(condition, n) {
		holds = holds || result.Truthy()
	}
	if s.changes == changes {
		s.m.FreeTo(mark)
	}
	return holds
}

// push is append under the budget.
func (s scope) push(list []*node, more ...*node) []*node {
	s.m.Check()
	s.m.Alloc(16 * len(more))
	return append(list, more...)
}

// each makes an operator of a function of one node.
func each(f func(s scope, n *node) []*node) operator {
	return func(s scope, in []*node) (out []*node) {
		for _, n := range in {
			out = s.push(out, f(s, n)...)
		}
		return out
	}
}

// one is each for a function that has one result, or with nil none.
func one(f func(s scope, n *node) *node) operator {
	return func(s scope, in []*node) (out []*node) {
		for _, n := range in {
			if result := f(s, n); result != nil {
				out = s.push(out, result)
			}
		}
		return out
	}
}

// grouped gives op one input at a time, but all at once if they are the documents of eval-all.
func grouped(op operator) operator {
	return func(s scope, in []*node) (out []*node) {
		together := true
		for _, n := range in {
			together = together && s.Together && n.Doc != nil && n.Doc.Root == n
		}
		if together {
			return op(s, in)
		}
		for i := range in {
			out = s.push(out, op(s, in[i:i+1:i+1])...)
		}
		return out
	}
}

// forAny is grouped for an operator that gives nothing if it has no input.
func forAny(op operator) operator {
	inGroups := grouped(op)
	return func(s scope, in []*node) []*node {
		if len(in) == 0 {
			return nil
		}
		return inGroups(s, in)
	}
}

func (s scope) scalar(kind yamldoc.Kind, text string) *node {
	s.m.Alloc(len(text))
	return yamldoc.New(s.m, kind, text)
}

func (s scope) str(text string) *node { return s.scalar(yamldoc.String, text) }
func (s scope) int(n int) *node       { return s.scalar(yamldoc.Int, strconv.Itoa(n)) }
func (s scope) bool(b bool) *node     { return yamldoc.New(s.m, yamldoc.Bool, strconv.FormatBool(b)) }
func (s scope) null() *node           { return yamldoc.New(s.m, yamldoc.Null, "null") }
func (s scope) mapping() *node        { return yamldoc.New(s.m, yamldoc.Mapping, "") }

// sequence returns a new sequence of copies of items.
func (s scope) sequence(items ...*node) *node {
	return s.addCopies(yamldoc.New(s.m, yamldoc.Sequence, ""), items...)
}

func (s scope) addCopies(to *node, children ...*node) *node {
	for _, child := range children {
		to.Add(child.Copy(s.m))
	}
	return to
}

// describe names a node in a message.
func (s scope) describe(n *node) string {
	if n.Parent == nil {
		return n.Tag()
	}
	return n.Tag() + " (" + s.join(s.path(n), ".") + ")"
}
