package expr

import (
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/yq/internal/yamldoc"
	"github.com/vbash-dev/vbash/internal/budget"
)

// entries returns a mapping's keys and values in turn, with those that it merges in.
func (s scope) entries(n *node) []*node {
	if s.MergeBySpec {
		return n.Merged(s.m, yamldoc.BySpec)
	}
	return n.Merged(s.m, yamldoc.LastSource)
}

// become turns a null into an empty collection, for a path to go on into.
func (s scope) become(n *node, kind yamldoc.Kind) {
	if n.Kind == yamldoc.Null && !s.readOnly {
		n.Kind, n.Value = kind, ""
	}
}

// grow adds new nodes to a collection. One that was empty, and so in brackets, becomes a block.
func (s scope) grow(n *node, children ...*node) {
	if len(n.Content) == 0 {
		n.Style = yamldoc.Plain
	}
	n.Add(children...)
	s.changes++
}

// child returns what one step of a path leads to from n.
func (s scope) child(n, step *node, optional bool) []*node {
	n, step = n.Resolved(), step.Resolved()
	if step.Kind == yamldoc.Int {
		s.become(n, yamldoc.Sequence)
	}
	s.become(n, yamldoc.Mapping)
	switch n.Kind {
	case yamldoc.Mapping:
		return s.member(n, step)
	case yamldoc.Sequence:
		at, err := strconv.Atoi(step.Value)
		if err == nil {
			return s.item(n, at)
		}
		if step.Value == "*" {
			return n.Content
		}
		if !optional {
			fail("cannot index array with '%.60s'", step.Value)
		}
	}
	return nil
}

func (s scope) member(n, key *node) (found []*node) {
	content := n.Content
	if key.Value != "<<" {
		content = s.entries(n)
	}
	isPattern := strings.ContainsAny(key.Value, "*?")
	for i := 0; i < len(content); i += 2 {
		switch name := content[i].Resolved().Value; {
		case isPattern && s.matches(name, key.Value):
			found = append(found, content[i+1])
		case name == key.Value:
			found = content[i+1 : i+2 : i+2] // of a repeated key, the last
		}
	}
	if found == nil && !s.readOnly {
		s.grow(n, key.Copy(s.m), s.null())
		return []*node{n.Content[len(n.Content)-1]}
	}
	return found
}

func (s scope) item(n *node, at int) []*node {
	switch {
	case at < -len(n.Content):
		fail("index [%d] out of range, array size is %d", at, len(n.Content))
	case at < 0:
		at += len(n.Content)
	case at >= len(n.Content) && s.readOnly:
		return []*node{s.null()}
	}
	s.m.Room(budget.Mul(at-len(n.Content), 96))
	for at >= len(n.Content) {
		s.grow(n, s.null())
	}
	return []*node{n.Content[at]}
}

// children is [].
func (s scope) children(n *node) []*node {
	n = n.Resolved()
	s.become(n, yamldoc.Sequence)
	if n.Kind != yamldoc.Mapping {
		return n.Content
	}
	var values []*node
	for pair := range slices.Chunk(s.entries(n), 2) {
		values = append(values, pair[1])
	}
	return values
}

// index is base[steps], where the steps are found from the same input as base.
func index(base, steps operator, optional bool) operator {
	return grouped(func(s scope, in []*node) (out []*node) {
		collections := s.eval(base, in...)
		keys := s.reading().eval(steps, in[:min(len(in), 1)]...)
		for _, n := range collections {
			for _, key := range keys {
				out = s.push(out, s.child(n, key, optional)...)
			}
		}
		return out
	})
}

// slice is [from:to]. Either may be nil.
func slice(from, to operator) operator {
	return one(func(s scope, n *node) *node {
		n = n.Resolved()
		bounds := func(length int) (start, end int) {
			start = s.bound(from, n, 0, length)
			return start, max(start, s.bound(to, n, length, length))
		}
		if n.Kind == yamldoc.Mapping {
			fail("cannot slice %s", s.describe(n))
		}
		if n.Kind == yamldoc.String {
			s.m.Room(4 * len(n.Value))
			letters := []rune(n.Value)
			start, end := bounds(len(letters))
			return s.restyled(n, string(letters[start:end]))
		}
		start, end := bounds(len(n.Content))
		return s.sequence(n.Content[start:end]...).TakePlaceOf(n)
	})
}

func (s scope) bound(op operator, n *node, fallback, length int) int {
	if op == nil {
		return fallback
	}
	at := s.whole(op, n)
	if at < 0 {
		at += length
	}
	return min(max(at, 0), length)
}

// whole returns the first result of op as an integer.
func (s scope) whole(op operator, n *node) int {
	text := s.text(op, n)
	number, err := strconv.Atoi(text)
	if err != nil {
		fail("expected a whole number, not '%.60s'", text)
	}
	return number
}

// descendants is .. or, with keys, ...
func descendants(withKeys bool) operator {
	return func(s scope, in []*node) (out []*node) {
		for _, root := range in {
			root.Walk(s.m, func(n *node) {
				if withKeys || !n.IsKey || n == root {
					out = s.push(out, n)
				}
			})
		}
		return out
	}
}

// matches reports whether text fits a pattern in which * is any text and ? any byte.
func (s scope) matches(text, pattern string) bool {
	star, resume := -1, 0
	t, p := 0, 0
	for t < len(text) {
		switch {
		case p < len(pattern) && pattern[p] == '*':
			star, resume = p, t
			p++
		case p < len(pattern) && (pattern[p] == '?' || pattern[p] == text[t]):
			t, p = t+1, p+1
		case star < 0:
			return false
		default:
			s.m.Check()
			resume++
			t, p = resume, star+1
		}
	}
	return strings.Trim(pattern[p:], "*") == ""
}

// key returns the key or the index under which n is, or nil for a root.
func (s scope) key(n *node) *node {
	switch parent := n.Parent; {
	case parent == nil:
		return nil
	case parent.Kind == yamldoc.Sequence:
		return s.int(n.Index()).TakePlaceOf(n)
	case n.Index() >= len(parent.Content):
		return nil // it was deleted
	}
	return n.Parent.Content[n.Index()&^1]
}

func (s scope) ancestors(n *node) (list []*node) {
	for n = n.Parent; n != nil; n = n.Parent {
		s.m.Nest(len(list), yamldoc.MaxDepth)
		list = append(list, n)
	}
	return list
}

func (s scope) path(n *node) (steps []*node) {
	for _, n := range append([]*node{n}, s.ancestors(n)...) {
		if key := s.key(n); key != nil {
			steps = append(steps, s.scalar(key.Kind, key.Value))
		}
	}
	slices.Reverse(steps)
	return steps
}

// follow returns what a path, given as a sequence, leads to from n.
func (s scope) follow(n, path *node) []*node {
	if path == nil || path.Kind != yamldoc.Sequence {
		fail("expected a path, which is an array of keys and indices")
	}
	found := []*node{n}
	for _, step := range path.Content {
		found = each(func(s scope, n *node) []*node { return s.child(n, step, false) })(s, found)
	}
	return found
}
