package yamldoc

import (
	"iter"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
)

// Kind is what a node holds. The scalars come first.
type Kind uint8

// The kinds of node.
const (
	Null Kind = iota
	Bool
	Int
	Float
	Time
	String
	Merge // the key <<
	Alias
	Sequence
	Mapping
)

var coreTags = [...]string{"!!null", "!!bool", "!!int", "!!float", "!!timestamp", "!!str", "!!merge", "", "!!seq", "!!map"}

// Style is how a node is written.
type Style uint8

// The styles. A Plain collection is in block style, and a Plain string gets quotes if it needs them.
const (
	Plain Style = iota
	SingleQuoted
	DoubleQuoted
	Literal
	Folded
	Flow
)

// Node is a value with all that YAML can say about it.
type Node struct {
	Kind  Kind
	Style Style
	IsKey bool
	index int32 // in the parent's content
	start int32 // where it began in its document's text, plus one; 0 for a new node

	Value   string  // a scalar as it is spelled, so that 0644 and 1.50 stay; an alias's name
	Content []*Node // items, or keys and values in turn
	Parent  *Node
	Doc     *Document // the one that it was read from, or nil
	notes   *Notes
}

// Notes is what few nodes have. A comment is whole lines, each with its #.
type Notes struct {
	Tag, Anchor      string // the tag only if it is to be written
	Head, Line, Foot string // the comments above, beside and below
	Preamble         string // of a file's first root: the comments and markers before it
	Target           *Node  // of an alias
}

// What a node, with the pointer to it, and its notes take in memory.
const (
	nodeSize  = 80 + 16
	notesSize = 112
)

// New returns a node, which stays charged to m. Its text is the caller's to charge.
func New(m *budget.Meter, kind Kind, value string) *Node {
	m.Check()
	m.Alloc(nodeSize)
	return &Node{Kind: kind, Value: value}
}

// Notes returns the node's notes, to be read.
func (n *Node) Notes() Notes {
	if n.notes == nil {
		return Notes{}
	}
	return *n.notes
}

// SetNotes replaces the node's notes.
func (n *Node) SetNotes(m *budget.Meter, notes Notes) {
	if n.notes != nil || notes != (Notes{}) {
		*n.Annotate(m) = notes
	}
}

// Annotate returns the node's notes, to be changed.
func (n *Node) Annotate(m *budget.Meter) *Notes {
	if n.notes == nil {
		m.Alloc(notesSize)
		n.notes = new(Notes)
	}
	return n.notes
}

// IsScalar reports whether n is neither a collection nor an alias.
func (n *Node) IsScalar() bool { return n.Kind < Alias }

// IsNumber reports whether n is an integer or a float.
func (n *Node) IsNumber() bool { return n.Kind == Int || n.Kind == Float }

// Truthy reports whether n is neither null nor false.
func (n *Node) Truthy() bool {
	n = n.Resolved()
	return n.Kind != Null && (n.Kind != Bool || strings.EqualFold(n.Value, "true"))
}

// Tag returns the node's tag, such as !!str or !Ref.
func (n *Node) Tag() string {
	if tag := n.Notes().Tag; tag != "" {
		return tag
	}
	return coreTags[n.Kind]
}

// SetTag gives n a tag. One of YAML's own changes the kind of a scalar.
func (n *Node) SetTag(m *budget.Meter, tag string) {
	notes := n.Notes()
	notes.Tag = tag
	for kind, core := range coreTags {
		if tag != "" && tag == core && (n.IsScalar() && Kind(kind) < Alias || Kind(kind) == n.Kind) {
			n.Kind, notes.Tag = Kind(kind), ""
		}
	}
	if tag == "" && n.IsScalar() && n.Style == Plain {
		n.Kind = KindOf(n.Value)
	}
	n.SetNotes(m, notes)
}

// HasOwnTag reports whether n has a tag of an application's, such as !Ref.
func (n *Node) HasOwnTag() bool {
	tag := n.Notes().Tag
	return tag != "" && !strings.HasPrefix(tag, "!!")
}

// Resolved returns what an alias stands for, and any other node itself.
func (n *Node) Resolved() *Node {
	const mostHops = 100 // an edit can make an alias of itself
	for hops := 0; n.Kind == Alias && n.Notes().Target != nil && hops < mostHops; hops++ {
		n = n.notes.Target
	}
	return n
}

// Add appends nodes to a collection, which becomes their parent.
func (n *Node) Add(children ...*Node) *Node {
	for _, child := range children {
		child.Parent, child.index = n, int32(len(n.Content))
		child.IsKey = n.Kind == Mapping && len(n.Content)%2 == 0
		n.Content = append(n.Content, child)
	}
	return n
}

// SetContent replaces the children of a collection.
func (n *Node) SetContent(children []*Node) {
	n.Content = children[:0]
	n.Add(children...)
}

// Pairs yields the keys and values of a mapping as they are written.
func (n *Node) Pairs() iter.Seq2[*Node, *Node] {
	return func(yield func(key, value *Node) bool) {
		for i := 0; n.Kind == Mapping && i+1 < len(n.Content) && yield(n.Content[i], n.Content[i+1]); i += 2 {
		}
	}
}

// Find returns the place in a mapping's content of the last key with this text, or -1.
func (n *Node) Find(m *budget.Meter, key string) int {
	m.Check()
	for i := len(n.Content) - 2; i >= 0; i -= 2 {
		if n.Content[i].Value == key {
			return i
		}
	}
	return -1
}

// Index returns n's place in the content of its parent.
func (n *Node) Index() int { return int(n.index) }

// TakePlaceOf makes n answer as other does when asked for its path and document.
func (n *Node) TakePlaceOf(other *Node) *Node {
	n.Parent, n.index, n.IsKey, n.Doc = other.Parent, other.index, other.IsKey, other.Doc
	return n
}

// Shell returns a copy of n without its children.
func (n *Node) Shell(m *budget.Meter) *Node {
	c := New(m, n.Kind, "")
	*c = *n
	c.Content, c.notes = nil, nil
	c.SetNotes(m, n.Notes())
	return c
}

// Copy returns a copy of n and all that it holds. Aliases keep their targets.
func (n *Node) Copy(m *budget.Meter) *Node { return n.copyAt(m, 0) }

func (n *Node) copyAt(m *budget.Meter, depth int) *Node {
	m.Nest(depth, MaxDepth)
	c := n.Shell(m)
	c.Content = make([]*Node, 0, len(n.Content))
	for _, child := range n.Content {
		c.Add(child.copyAt(m, depth+1))
	}
	return c
}

// Walk calls visit for n and all that it holds, keys too, parents first.
func (n *Node) Walk(m *budget.Meter, visit func(*Node)) { n.walkAt(m, visit, 0) }

func (n *Node) walkAt(m *budget.Meter, visit func(*Node), depth int) {
	m.Check()
	m.Nest(depth, MaxDepth)
	visit(n)
	for _, child := range n.Content {
		child.walkAt(m, visit, depth+1)
	}
}

// Size returns about how many bytes n and all that it holds take.
func (n *Node) Size(m *budget.Meter) (size int) {
	n.Walk(m, func(n *Node) {
		size += nodeSize + len(n.Value)
		if notes := n.notes; notes != nil {
			size += notesSize + len(notes.Tag) + len(notes.Anchor) + len(notes.Head) + len(notes.Line) + len(notes.Foot)
		}
	})
	return size
}

// Document returns the document that n is now part of: that of its root, which may be nil.
func (n *Node) Document() *Document {
	for hops := 0; n.Parent != nil && hops < MaxDepth; hops++ {
		n = n.Parent
	}
	return n.Doc
}

// Position returns the line and the column, from 1, at which n was read, or zeros.
// As in the real yq, the lines of a preamble do not count.
func (n *Node) Position() (line, column int) {
	if n.Doc == nil || n.start == 0 || int(n.start) > len(n.Doc.text)+1 {
		return 0, 0
	}
	before := n.Doc.text[:n.start-1]
	return n.Doc.linesBefore + strings.Count(before[min(n.Doc.preamble, len(before)):], "\n") + 1, len(before) - lineStart(before, len(before)) + 1
}
