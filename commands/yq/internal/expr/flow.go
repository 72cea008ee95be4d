package expr

import (
	"cmp"
	"strings"

	"github.com/vbash-dev/vbash/commands/yq/internal/yamldoc"
)

func identity(_ scope, in []*node) []*node { return in }

// constant gives a new node for each input, and one even if there is no input.
func constant(kind yamldoc.Kind, text string) operator {
	return func(s scope, in []*node) (out []*node) {
		for range max(len(in), 1) {
			out = s.push(out, yamldoc.New(s.m, kind, text))
		}
		return out
	}
}

func pipe(left, right operator) operator {
	return func(s scope, in []*node) []*node { return s.eval(right, s.eval(left, in...)...) }
}

// union gives the results of both sides, but the inputs only once if both sides edit and return them.
func union(left, right operator) operator {
	return func(s scope, in []*node) []*node {
		first, second := s.eval(left, in...), s.eval(right, in...)
		if len(first) > 0 && len(first) == len(second) && &first[0] == &second[0] {
			return first
		}
		return s.push(s.push(nil, first...), second...)
	}
}

func collect(items operator) operator {
	return grouped(func(s scope, in []*node) []*node {
		list := s.sequence()
		for _, n := range in {
			inner := s
			inner.readOnly = s.readOnly || s.Together && n.Doc != nil && n.Doc.Root == n
			s.addCopies(list, inner.eval(items, n)...)
		}
		return []*node{list}
	})
}

// empty is [] or {}.
func empty(kind yamldoc.Kind) operator {
	return grouped(func(s scope, _ []*node) []*node { return []*node{yamldoc.New(s.m, kind, "")} })
}

// object builds mappings for each input, and like a constant even if there is no input.
func object(entries [][2]operator) operator {
	return func(s scope, in []*node) (out []*node) {
		for i := range max(len(in), 1) {
			out = s.push(out, s.mappings(entries, in[i:min(i+1, len(in))])...)
		}
		return out
	}
}

// mappings gives a mapping for each way to choose one result of every key and value.
func (s scope) mappings(entries [][2]operator, in []*node) []*node {
	made := []*node{s.mapping()}
	if len(in) > 0 {
		made[0].Doc = in[0].Document()
	}
	for _, entry := range entries {
		keys, values := s.eval(entry[0], in...), s.eval(entry[1], in...)
		var longer []*node
		for _, partial := range made {
			for _, key := range keys {
				for _, value := range values {
					next := partial
					if len(keys)*len(values) > 1 {
						next = partial.Copy(s.m)
					}
					longer = s.push(longer, s.put(next, key, value))
				}
			}
		}
		made = longer
	}
	return made
}

// put sets a key of a new mapping to a copy of value.
func (s scope) put(mapping, key, value *node) *node {
	if at := mapping.Find(s.m, key.Value); at >= 0 {
		mapping.Content[at+1] = value.Copy(s.m).TakePlaceOf(mapping.Content[at+1])
		return mapping
	}
	return s.addCopies(mapping, key, value)
}

// interpolate gives a string for each input, and like a constant one even if there is no input.
func interpolate(texts []string, holes []operator) operator {
	return func(s scope, in []*node) (out []*node) {
		for i := range max(len(in), 1) {
			parts := []string{texts[0]}
			for k, hole := range holes {
				if results := s.eval(hole, in[i:min(i+1, len(in))]...); len(results) > 0 {
					parts = append(parts, s.toString(results[0]))
				}
				parts = append(parts, texts[k+1])
			}
			out = s.push(out, s.str(s.concat(parts...)))
		}
		return out
	}
}

// concat joins texts, if there is room for the result.
func (s scope) concat(parts ...string) string {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	s.m.Room(size)
	return strings.Join(parts, "")
}

func bind(source operator, name string, copies bool, body operator) operator {
	return grouped(func(s scope, in []*node) (out []*node) {
		values := s.reading().eval(source, in...)
		if len(values) == 0 {
			return s.with(name, nil).eval(body, in...)
		}
		for _, value := range values {
			if copies {
				value = value.Copy(s.m)
			}
			out = s.push(out, s.with(name, []*node{value}).eval(body, in...)...)
		}
		return out
	})
}

func reduce(source operator, name string, start, step operator) operator {
	return func(s scope, in []*node) []*node {
		items := s.eval(source, in...)
		total := s.with(name, nil).eval(start, in...)
		mark, changes, size := s.m.Held(), s.changes, 0
		for _, item := range items {
			total = s.with(name, []*node{item}).eval(step, total...)
			// A step such as ". * $item" copies the total, and the earlier copies are garbage.
			if s.changes == changes && s.m.Held()-mark > int64(2*size+1<<20) {
				size = 0
				for _, n := range total {
					size += n.Size(s.m)
				}
				s.m.FreeTo(mark)
				s.m.Alloc(size)
			}
		}
		return total
	}
}

// calculation is what a binary operator does to a pair of results.
type calculation func(s scope, a, b *node) *node

func pairs(left, right operator, calculate calculation, orNone bool) operator {
	side := func(s scope, op operator, in []*node) []*node {
		results := s.eval(op, in...)
		if len(results) == 0 && orNone {
			return []*node{nil}
		}
		return results
	}
	return forAny(func(s scope, in []*node) (out []*node) {
		for _, a := range side(s, left, in) {
			for _, b := range side(s, right, in) {
				if result := calculate(s, a, b); result != nil {
					out = s.push(out, result)
				}
			}
		}
		return out
	})
}

// cross calculates each pair of a result on the left and one on the right.
func cross(calculate calculation) func(left, right operator) operator {
	return func(left, right operator) operator { return readOnly(pairs(left, right, calculate, false)) }
}

// crossOrNone is cross, but gives the calculation nil for a side that has no result.
func crossOrNone(calculate calculation) func(left, right operator) operator {
	return func(left, right operator) operator { return pairs(left, right, calculate, true) }
}

func readOnly(op operator) operator {
	return func(s scope, in []*node) []*node { return op(s.reading(), in) }
}

// lazily gives, for each result on the left, what decide makes of it, or if that is nil
// what finish makes of each result on the right. Either gets nil for a side with no result.
func lazily(left, right operator, decide func(s scope, a *node) *node, finish calculation) operator {
	return forAny(func(s scope, in []*node) (out []*node) {
		firsts := s.eval(left, in...)
		if len(firsts) == 0 {
			firsts = []*node{nil}
		}
		for _, a := range firsts {
			if result := decide(s, a); result != nil {
				out = s.push(out, result)
				continue
			}
			out = s.push(out, pairs(func(scope, []*node) []*node { return []*node{a} }, right, finish, true)(s, in)...)
		}
		return out
	})
}

func truthy(n *node) bool { return n != nil && n.Truthy() }

func alternative(left, right operator) operator {
	return lazily(left, right, func(_ scope, a *node) *node {
		if truthy(a) {
			return a
		}
		return nil
	}, func(_ scope, a, b *node) *node { return cmp.Or(b, a) })
}

// logic is "or" or "and", by the value of the left side that settles the answer.
func logic(settles bool) func(left, right operator) operator {
	return func(left, right operator) operator {
		return readOnly(lazily(left, right, func(s scope, a *node) *node {
			if truthy(a) == settles {
				return s.verdict(settles, a, nil)
			}
			return nil
		}, func(s scope, a, b *node) *node { return s.verdict(truthy(b), a, b) }))
	}
}

// verdict returns a boolean in the place of the first operand that there is.
func (s scope) verdict(value bool, a, b *node) *node {
	if about := cmp.Or(a, b); about != nil {
		return s.bool(value).TakePlaceOf(about)
	}
	return s.bool(value)
}
