package glob

import (
	"slices"
	"strings"
	"unicode"

	"github.com/vbash-dev/vbash/internal/budget"
)

// Match reports whether the pattern matches all of s.
func (p *Pattern) Match(m *budget.Meter, s string) bool {
	if p.groups {
		ends := p.ends(m, p.nodes, s, []int{0})
		return len(ends) > 0 && ends[len(ends)-1] == len(s)
	}
	// Without groups, only the latest star ever needs to take more.
	next, pos, starNext, starPos := 0, 0, -1, 0
	for {
		switch {
		case next == len(p.nodes):
			if pos == len(s) {
				return true
			}
		case p.nodes[next].kind == star:
			if p.hidden(s, pos) {
				return false
			}
			if next == len(p.nodes)-1 && p.flags&Pathname == 0 {
				return true
			}
			next++
			starNext, starPos = next, pos
			continue
		default:
			if end := p.step(&p.nodes[next], s, pos); end >= 0 {
				next, pos = next+1, end
				continue
			}
		}
		if starNext < 0 {
			return false
		}
		m.Check()
		starPos = p.widen(s, starPos, starNext)
		if starPos < 0 {
			return false
		}
		next, pos = starNext, starPos
	}
}

// widen returns the next place where the star before nodes[next] could end, or -1.
func (p *Pattern) widen(s string, pos, next int) int {
	if pos == len(s) || p.flags&Pathname != 0 && s[pos] == '/' {
		return -1
	}
	_, size := decode(s[pos:], p.flags)
	pos += size
	if p.flags&(Fold|Pathname) == 0 && p.nodes[next].kind == literal {
		i := strings.Index(s[pos:], p.nodes[next].text)
		if i < 0 {
			return -1
		}
		pos += i
	}
	return pos
}

// hidden reports whether s has a dot at pos that only a literal may match.
func (p *Pattern) hidden(s string, pos int) bool {
	return p.flags&Period != 0 && pos < len(s) && s[pos] == '.' && (pos == 0 || p.flags&Pathname != 0 && s[pos-1] == '/')
}

// step matches one node of fixed width at pos, and returns its end or -1.
func (p *Pattern) step(n *node, s string, pos int) int {
	if n.kind == literal {
		if strings.HasPrefix(s[pos:], n.text) {
			return pos + len(n.text)
		}
		if p.flags&Fold != 0 {
			return p.stepFolded(n.text, s, pos)
		}
		return -1
	}
	if pos == len(s) || p.flags&Pathname != 0 && s[pos] == '/' || p.hidden(s, pos) {
		return -1
	}
	r, size := decode(s[pos:], p.flags)
	if n.kind == bracket && !n.set.has(r, p.flags&Fold != 0) {
		return -1
	}
	return pos + size
}

func (p *Pattern) stepFolded(text, s string, pos int) int {
	for text != "" {
		if pos == len(s) {
			return -1
		}
		want, wantSize := decode(text, p.flags)
		got, size := decode(s[pos:], p.flags)
		if unicode.ToLower(want) != unicode.ToLower(got) {
			return -1
		}
		text, pos = text[wantSize:], pos+size
	}
	return pos
}

// ends returns, sorted, each offset at which nodes can end when they begin at one
// of starts. Working on sets keeps nested repeats from taking exponential time.
func (p *Pattern) ends(m *budget.Meter, nodes []node, s string, starts []int) []int {
	for i := 0; i < len(nodes) && len(starts) > 0; i++ {
		m.Check()
		var next []int
		switch n := &nodes[i]; n.kind {
		case star:
			next = p.reachable(m, s, starts)
		case group:
			next = p.groupEnds(m, n, s, starts)
		default:
			for _, pos := range starts {
				if end := p.step(n, s, pos); end >= 0 {
					next = append(next, end)
				}
			}
		}
		starts = next
	}
	return starts
}

// reachable returns each offset that a star can reach from starts.
func (p *Pattern) reachable(m *budget.Meter, s string, starts []int) []int {
	m.Room(16 * (len(s) - starts[0]))
	var ends []int
	for _, pos := range starts {
		if len(ends) > 0 && pos <= ends[len(ends)-1] || p.hidden(s, pos) {
			continue
		}
		ends = append(ends, pos)
		for pos < len(s) && (p.flags&Pathname == 0 || s[pos] != '/') {
			_, size := decode(s[pos:], p.flags)
			pos += size
			ends = append(ends, pos)
		}
	}
	return ends
}

func (p *Pattern) alternatives(m *budget.Meter, n *node, s string, starts []int) []int {
	var ends []int
	for _, alt := range n.alts {
		ends = union(ends, p.ends(m, alt, s, starts))
	}
	return ends
}

func (p *Pattern) groupEnds(m *budget.Meter, n *node, s string, starts []int) []int {
	switch n.op {
	case '@':
		return p.alternatives(m, n, s, starts)
	case '?':
		return union(p.alternatives(m, n, s, starts), starts)
	case '+':
		return p.repeated(m, n, s, starts)
	case '*':
		return union(p.repeated(m, n, s, starts), starts)
	}
	var ends []int
	for i := range starts {
		matched := p.alternatives(m, n, s, starts[i:i+1])
		ends = union(ends, slices.DeleteFunc(p.reachable(m, s, starts[i:i+1]), func(end int) bool {
			_, found := slices.BinarySearch(matched, end)
			return found
		}))
	}
	return ends
}

func (p *Pattern) repeated(m *budget.Meter, n *node, s string, frontier []int) []int {
	var ends []int
	seen := map[int]bool{}
	for len(frontier) > 0 {
		m.Room(48 * len(ends))
		frontier = slices.DeleteFunc(p.alternatives(m, n, s, frontier), func(end int) bool { return seen[end] })
		for _, end := range frontier {
			seen[end] = true
		}
		ends = append(ends, frontier...)
	}
	slices.Sort(ends)
	return ends
}

// union merges two sorted sets. It may reuse a, and never changes b.
func union(a, b []int) []int {
	a = append(a, b...)
	if len(a) > len(b) {
		slices.Sort(a)
	}
	return slices.Compact(a)
}
