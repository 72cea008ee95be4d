package expr

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/yq/internal/yamldoc"
)

func isNull(n *node) bool { return n == nil || n.Resolved().Kind == yamldoc.Null }

// equality is == or !=. It compares the text of scalars, and the right one may have
// wildcards. Two collections are never equal.
func equality(wanted bool) calculation {
	return func(s scope, a, b *node) *node {
		equal := isNull(a) && isNull(b)
		if !isNull(a) && b != nil {
			x, y := a.Resolved(), b.Resolved()
			equal = x.IsScalar() && y.IsScalar() && s.matches(x.Value, y.Value)
		}
		return s.verdict(equal == wanted, a, b)
	}
}

// comparison is < or >, by the sign that it looks for. Null is neither less nor greater than anything.
func comparison(sign int, orEqual bool) calculation {
	return func(s scope, a, b *node) *node {
		if isNull(a) || isNull(b) {
			return s.verdict(orEqual && isNull(a) && isNull(b), a, b)
		}
		order := s.compare(a.Resolved(), b.Resolved())
		return s.verdict(order == sign || orEqual && order == 0, a, b)
	}
}

// compare orders two scalars of a sort, and fails for others.
func (s scope) compare(a, b *node) int {
	isText := func(n *node) bool { return n.Kind == yamldoc.String || n.Kind == yamldoc.Time }
	if bothText := isText(a) && isText(b); !bothText && (!a.IsNumber() || !b.IsNumber()) {
		fail("cannot compare %s with %s", s.describe(a), s.describe(b))
	}
	return s.order(a, b)
}

// order orders any two nodes: nulls, then booleans, then numbers by value and all else by its text.
func (s scope) order(a, b *node) int {
	s.m.Check()
	a, b = a.Resolved(), b.Resolved()
	rank := func(n *node) int { return int(min(n.Kind, yamldoc.Int)) }
	if a.Kind <= yamldoc.Bool || b.Kind <= yamldoc.Bool {
		return cmp.Or(rank(a)-rank(b), strings.Compare(strings.ToLower(a.Value), strings.ToLower(b.Value)))
	}
	if a.IsNumber() && b.IsNumber() {
		if order := cmp.Compare(s.float(a), s.float(b)); order != 0 || a.Kind != yamldoc.Int || b.Kind != yamldoc.Int {
			return order
		}
		x, wholeX := yamldoc.ParseInt(a.Value)
		y, wholeY := yamldoc.ParseInt(b.Value)
		if wholeX && wholeY {
			return x.Cmp(y)
		}
	}
	if x, ok := s.timeOf(a); ok {
		if y, ok := s.timeOf(b); ok {
			return x.Compare(y)
		}
	}
	return strings.Compare(a.Value, b.Value)
}

// alike reports whether two trees hold the same data.
func (s scope) alike(a, b *node, depth int) bool {
	s.m.Check()
	s.m.Nest(depth, yamldoc.MaxDepth)
	a, b = a.Resolved(), b.Resolved()
	if a.Kind != b.Kind || len(a.Content) != len(b.Content) {
		return false
	}
	for key, value := range a.Pairs() {
		if at := b.Find(s.m, key.Value); at < 0 || !s.alike(value, b.Content[at+1], depth+1) {
			return false
		}
	}
	if a.Kind == yamldoc.Sequence {
		return slices.EqualFunc(a.Content, b.Content, func(x, y *node) bool { return s.alike(x, y, depth+1) })
	}
	return a.Kind == yamldoc.Null || a.Value == b.Value
}

// contains reports whether a has all that b has. A string contains its parts.
func (s scope) contains(a, b *node, depth int) bool {
	s.m.Check()
	s.m.Nest(depth, yamldoc.MaxDepth)
	a, b = a.Resolved(), b.Resolved()
	switch {
	case a.Kind == yamldoc.Sequence:
		wanted := []*node{b}
		if b.Kind == yamldoc.Sequence {
			wanted = b.Content
		}
		return !slices.ContainsFunc(wanted, func(part *node) bool {
			return !slices.ContainsFunc(a.Content, func(item *node) bool { return s.contains(item, part, depth+1) })
		})
	case a.Kind != b.Kind:
		return false
	case a.Kind == yamldoc.String:
		return strings.Contains(a.Value, b.Value)
	}
	for key, value := range b.Pairs() {
		if at := a.Find(s.m, key.Value); at < 0 || !s.contains(a.Content[at+1], value, depth+1) {
			return false
		}
	}
	return a.Kind == yamldoc.Null || a.Value == b.Value
}
