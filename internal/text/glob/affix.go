package glob

import (
	"strings"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/budget"
)

// shape recognises text, *text and text*, which string searches can answer.
func (p *Pattern) shape() (text string, before, after, ok bool) {
	nodes := p.nodes
	if p.flags&Fold != 0 || len(nodes) == 0 || len(nodes) > 2 {
		return "", false, false, false
	}
	if len(nodes) == 2 {
		before, after = nodes[0].kind == star, nodes[1].kind == star
		if before {
			nodes = nodes[1:]
		}
		if !before && !after {
			return "", false, false, false
		}
	}
	return nodes[0].text, before, after, nodes[0].kind == literal
}

func index(s, text string, last bool) int {
	if last {
		return strings.LastIndex(s, text)
	}
	return strings.Index(s, text)
}

// fixed reports whether the pattern has no star and no group.
func (p *Pattern) fixed() bool {
	for i := range p.nodes {
		if p.nodes[i].kind == star {
			return false
		}
	}
	return !p.groups
}

// Prefix returns the length of the shortest or longest prefix of s that matches, or -1.
func (p *Pattern) Prefix(m *budget.Meter, s string, longest bool) int {
	if text, before, _, ok := p.shape(); ok && before {
		if i := index(s, text, longest); i >= 0 {
			return i + len(text)
		}
		return -1
	}
	if p.fixed() {
		return p.steps(p.nodes, s, 0)
	}
	if !p.groups && longest {
		return p.longestPrefix(m, s)
	} else if !p.groups {
		return p.shortestPrefix(m, s)
	}
	ends := p.ends(m, p.nodes, s, []int{0})
	switch {
	case len(ends) == 0:
		return -1
	case longest:
		return ends[len(ends)-1]
	}
	return ends[0]
}

// steps matches nodes of fixed width at pos, and returns their end or -1.
func (p *Pattern) steps(nodes []node, s string, pos int) int {
	for i := 0; i < len(nodes) && pos >= 0; i++ {
		pos = p.step(&nodes[i], s, pos)
	}
	return pos
}

// longestPrefix matches what is before the last star as early as it can, and the rest as late.
func (p *Pattern) longestPrefix(m *budget.Meter, s string) int {
	last := len(p.nodes) - 1
	for p.nodes[last].kind != star {
		last--
	}
	head := Pattern{nodes: p.nodes[:last], flags: p.flags}
	least := head.shortestPrefix(m, s)
	for pos := len(s); least >= 0 && pos >= least; pos-- {
		m.Check()
		if end := p.steps(p.nodes[last+1:], s, pos); end >= 0 && (pos == least || p.boundary(s, pos)) {
			return end
		}
	}
	return -1
}

// shortestPrefix matches each piece between stars as early as it can.
func (p *Pattern) shortestPrefix(m *budget.Meter, s string) int {
	next, pos, starNext, starPos := 0, 0, -1, 0
	for next < len(p.nodes) {
		if p.nodes[next].kind == star {
			next++
			starNext, starPos = next, pos
		} else if pos = p.step(&p.nodes[next], s, pos); pos >= 0 {
			next++
		} else {
			m.Check()
			if starNext < 0 {
				return -1
			}
			starPos = p.widen(s, starPos, starNext)
			if starPos < 0 {
				return -1
			}
			next, pos = starNext, starPos
		}
	}
	return pos
}

// Suffix returns the start of the shortest or longest suffix of s that matches, or -1.
func (p *Pattern) Suffix(m *budget.Meter, s string, longest bool) int {
	if text, before, after, ok := p.shape(); ok && !before {
		if after {
			return index(s, text, !longest)
		}
		if strings.HasSuffix(s, text) {
			return len(s) - len(text)
		}
		return -1
	}
	for i := range len(s) + 1 {
		start := len(s) - i
		if longest {
			start = i
		}
		m.Check()
		if p.boundary(s, start) && p.Match(m, s[start:]) {
			return start
		}
	}
	return -1
}

func (p *Pattern) boundary(s string, pos int) bool {
	return pos == 0 || pos == len(s) || p.flags&Bytes != 0 || utf8.RuneStart(s[pos]) || s[pos-1] < utf8.RuneSelf
}

// Find returns the first, and there the longest, match in s, or -1, -1.
func (p *Pattern) Find(m *budget.Meter, s string) (start, end int) {
	if text, before, after, ok := p.shape(); ok && !before && !after {
		start = strings.Index(s, text)
		if start < 0 {
			return -1, -1
		}
		return start, start + len(text)
	}
	for start := range len(s) + 1 {
		m.Check()
		if !p.boundary(s, start) {
			continue
		}
		if n := p.Prefix(m, s[start:], true); n >= 0 {
			return start, start + n
		}
		if len(p.nodes) > 0 && p.nodes[0].kind == star {
			break // what a leading star cannot match from here, it cannot match later
		}
	}
	return -1, -1
}
