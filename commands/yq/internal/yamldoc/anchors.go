package yamldoc

import (
	"slices"

	"github.com/vbash-dev/vbash/internal/budget"
)

// Merging says who wins when a mapping gets a key twice through <<.
type Merging uint8

const (
	// BySpec prefers the mapping's own keys, and then the first of a list of sources.
	BySpec Merging = iota
	// LastEntry lets a << override the keys above it, as the real yq does when it writes aliases out.
	LastEntry
	// LastSource also prefers the last of a list of sources, as the real yq does in a path.
	LastSource
)

// HasMerge reports whether n is a mapping with the key <<.
func (n *Node) HasMerge() bool {
	for key := range n.Pairs() {
		if key.Kind == Merge {
			return true
		}
	}
	return false
}

// Merged returns a mapping's keys and values in turn, with those that << gives in its place.
func (n *Node) Merged(m *budget.Meter, rule Merging) []*Node { return n.merged(m, rule, 0) }

func (n *Node) merged(m *budget.Meter, rule Merging, depth int) []*Node {
	if !n.HasMerge() {
		return n.Content
	}
	m.Nest(depth, MaxDepth)
	mark := m.Held()
	var content []*Node
	places := map[string]int{}
	put := func(key, value *Node, overrides bool) {
		m.Check()
		at, found := places[key.Value]
		switch {
		case found && !overrides:
		case found && (rule == LastSource || key.Parent != n):
			content[at], content[at+1] = key, value
		default:
			if found { // a key of the mapping's own keeps its own place
				content[at], content[at+1] = nil, nil
			}
			m.Alloc(96)
			places[key.Value], content = len(content), append(content, key, value)
		}
	}
	for key, value := range n.Pairs() {
		sources := mergeSources(key, value)
		if sources == nil {
			put(key, value, true)
		}
		if rule == LastEntry {
			slices.Reverse(sources)
		}
		for _, source := range sources {
			for pair := range slices.Chunk(source.merged(m, rule, depth+1), 2) {
				put(pair[0], pair[1], rule != BySpec)
			}
		}
	}
	m.FreeTo(mark)
	m.Alloc(8 * cap(content))
	return slices.DeleteFunc(content, func(n *Node) bool { return n == nil })
}

// mergeSources returns the mappings that an entry merges in, or nil if it is an ordinary one.
func mergeSources(key, value *Node) []*Node {
	if key.Kind != Merge {
		return nil
	}
	list := []*Node{value}
	if value.Resolved().Kind == Sequence {
		list = value.Resolved().Content
	}
	sources := make([]*Node, len(list))
	for i, source := range list {
		sources[i] = source.Resolved()
		if sources[i].Kind != Mapping {
			return nil
		}
	}
	return sources
}

// Explode writes out the aliases and merge keys in n, and drops its anchors.
func (n *Node) Explode(m *budget.Meter, rule Merging) {
	n.Walk(m, func(n *Node) {
		n.expand(m, rule)
		if n.notes != nil {
			n.notes.Anchor = ""
		}
	})
}

// expand replaces an alias by a copy of its target, and << by the entries that it gives.
func (n *Node) expand(m *budget.Meter, rule Merging) {
	if n.Kind == Alias {
		target := n.Resolved().Copy(m)
		n.Kind, n.Style, n.Value = target.Kind, target.Style, target.Value
		n.Annotate(m).Tag, n.notes.Target = target.Notes().Tag, nil
		n.SetContent(target.Content)
	}
	if !n.HasMerge() {
		return
	}
	content := slices.Clone(n.Merged(m, rule))
	for i, child := range content {
		if child.Parent != n {
			content[i] = child.Copy(m)
		}
	}
	n.SetContent(content)
}

// MendAliases writes out each alias whose anchor is gone or has moved below it, so that n can be read back.
func (n *Node) MendAliases(m *budget.Meter) {
	defined := map[string]bool{}
	dangles := func(n *Node) bool { return n.Kind == Alias && !defined[n.Value] }
	n.Walk(m, func(n *Node) {
		broken := dangles(n)
		for key, value := range n.Pairs() {
			broken = broken || key.Kind == Merge && (dangles(value) || value.Kind == Sequence && slices.ContainsFunc(value.Content, dangles))
		}
		if broken {
			n.expand(m, BySpec)
		}
		if anchor := n.Notes().Anchor; anchor != "" {
			defined[anchor] = true
		}
	})
}
