package expr

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/yq/internal/yamldoc"
)

// overwrite gives n the value of source, which must be no part of any tree. n keeps
// its place, anchor and comments, its quotes if the kind stays, and unless clobber is set a tag such as !Ref.
func (s scope) overwrite(n, source *node, clobber bool) {
	// Without its tag, the quotes of !!int '2' would make a string of the new value.
	quotedByTag := n.IsScalar() && n.Kind != yamldoc.String && n.Notes().Tag != ""
	if n.Kind != source.Kind || n.Style == yamldoc.Plain || quotedByTag || !n.IsScalar() && len(n.Content) == 0 {
		n.Style = source.Style
	}
	notes, from := n.Notes(), source.Notes()
	if clobber || !n.HasOwnTag() {
		notes.Tag = from.Tag
	}
	notes.Target = from.Target
	n.Kind, n.Value = source.Kind, source.Value
	n.SetContent(source.Content)
	n.SetNotes(s.m, withComments(notes, from))
}

// withComments returns notes with the comments that from has.
func withComments(notes, from yamldoc.Notes) yamldoc.Notes {
	notes.Head, notes.Line, notes.Foot = cmp.Or(from.Head, notes.Head), cmp.Or(from.Line, notes.Line), cmp.Or(from.Foot, notes.Foot)
	return notes
}

// assign overwrites n with a copy of source.
func (s scope) assign(n, source *node, clobber bool) {
	if n == source {
		return
	}
	s.overwrite(n, source.Copy(s.m), clobber)
	s.changes++
}

// editing makes an operator that returns its input of a function that changes it.
func editing(edit func(s scope, in []*node)) operator {
	inGroups := forAny(func(s scope, in []*node) []*node {
		edit(s, in)
		return nil
	})
	return func(s scope, in []*node) []*node {
		inGroups(s, in)
		return in
	}
}

func assignment(clobber bool) func(left, right operator) operator {
	return func(left, right operator) operator {
		return editing(func(s scope, in []*node) {
			for _, target := range s.eval(left, in...) {
				for _, value := range s.reading().eval(right, in...) {
					s.assign(target, value, clobber)
				}
			}
		})
	}
}

// update is |=. It goes backwards, so that with .. a node is changed before its parent copies it.
func update(left, right operator) operator {
	return editing(func(s scope, in []*node) {
		for _, target := range slices.Backward(s.eval(left, in...)) {
			if values := s.eval(right, target); len(values) > 0 {
				s.assign(target, values[0], false)
			}
		}
	})
}

// updateWith is += and its like.
func updateWith(calculate calculation) func(left, right operator) operator {
	return func(left, right operator) operator {
		return editing(func(s scope, in []*node) {
			for _, target := range s.eval(left, in...) {
				values, before := s.reading().eval(right, in...), target
				if len(values) > 1 {
					before = target.Copy(s.m)
				}
				for _, value := range values {
					s.assign(target, calculate(s, before, value), false)
				}
			}
		})
	}
}

// remove takes nodes out of their parents, and returns the inputs that are left.
func (s scope) remove(in, doomed []*node) []*node {
	s.m.Room(64 * len(doomed))
	gone, parents := map[*node]bool{}, map[*node]bool{}
	for _, n := range doomed {
		gone[n] = true
		if n.Parent != nil {
			parents[n.Parent] = true
		}
	}
	for parent := range parents {
		width := 1
		if parent.Kind == yamldoc.Mapping {
			width = 2
		}
		var kept []*node
		for entry := range slices.Chunk(parent.Content, width) {
			if !gone[entry[0]] && !gone[entry[width-1]] {
				kept = append(kept, entry...)
			}
		}
		s.m.Check()
		parent.SetContent(kept)
	}
	return slices.DeleteFunc(slices.Clone(in), func(n *node) bool { return gone[n] && n.Parent == nil })
}

// attribute is something about a node that can be read, as in ".a | style", and set, as in ".a style = x".
type attribute struct {
	get func(n *node) string
	set func(s scope, n *node, value string)
}

func (a attribute) assign(updates bool) func(left, right operator) operator {
	return func(left, right operator) operator {
		return editing(func(s scope, in []*node) {
			value := ""
			if !updates {
				value = s.text(right, in[0])
			}
			for _, target := range s.eval(left, in...) {
				if updates {
					value = s.text(right, target)
				}
				a.set(s, target, value)
				s.changes++
			}
		})
	}
}

var styleNames = []string{"", "single", "double", "literal", "folded", "flow"}

var attributes = map[string]attribute{
	"tag":    {(*node).Tag, func(s scope, n *node, tag string) { n.SetTag(s.m, tag) }},
	"type":   {(*node).Tag, func(s scope, n *node, tag string) { n.SetTag(s.m, tag) }},
	"style":  {func(n *node) string { return styleNames[n.Style] }, scope.setStyle},
	"anchor": {func(n *node) string { return n.Notes().Anchor }, func(s scope, n *node, name string) { n.Annotate(s.m).Anchor = name }},
	"alias":  {func(n *node) string { return n.Value }, scope.setAlias},
	"linecomment": {
		func(n *node) string { return uncomment(n.Notes().Line) },
		func(s scope, n *node, text string) {
			n.Annotate(s.m).Line = s.comment(strings.ReplaceAll(text, "\n", " "))
		},
	},
	"headcomment": {func(n *node) string { return uncomment(cmp.Or(n.Notes().Preamble, n.Notes().Head)) }, scope.setHead},
	"footcomment": {
		func(n *node) string { return uncomment(n.Notes().Foot) },
		func(s scope, n *node, text string) { n.Annotate(s.m).Foot = s.comment(text) },
	},
	"comments": {nil, func(s scope, n *node, text string) {
		notes, comment := n.Notes(), s.comment(text)
		notes.Head, notes.Line, notes.Foot, notes.Preamble = comment, s.comment(strings.ReplaceAll(text, "\n", " ")), comment, ""
		n.SetNotes(s.m, notes)
	}},
}

func (s scope) setStyle(n *node, name string) {
	style := slices.Index(styleNames, name)
	switch {
	case name == "tagged":
		n.Style, n.Annotate(s.m).Tag = yamldoc.Plain, n.Tag()
	case style < 0:
		fail("unknown style %.60s", name)
	case n.IsScalar() || name == "flow":
		n.Style = yamldoc.Style(style)
	default:
		n.Style = yamldoc.Plain
	}
	if name != "tagged" && !n.HasOwnTag() && n.Notes().Tag != "" {
		n.Annotate(s.m).Tag = ""
	}
}

func (s scope) setAlias(n *node, name string) {
	if name == "" {
		return
	}
	n.Kind, n.Value, n.Style, n.Content = yamldoc.Alias, name, yamldoc.Plain, nil
	n.Annotate(s.m).Target = nil
	if ancestors := s.ancestors(n); ancestors != nil {
		ancestors[len(ancestors)-1].Walk(s.m, func(other *node) {
			if other.Notes().Anchor == name {
				n.Annotate(s.m).Target = other
			}
		})
	}
}

func (s scope) setHead(n *node, text string) {
	notes := n.Annotate(s.m)
	notes.Head, notes.Preamble = s.comment(text), ""
}

// comment puts a # before each line of text that lacks one.
func (s scope) comment(text string) string {
	s.m.Alloc(3 * len(text))
	var b strings.Builder
	for line := range strings.Lines(strings.TrimSuffix(text, "\n")) {
		if line != "\n" && line[0] != '#' {
			b.WriteString("# ")
		}
		b.WriteString(line)
	}
	return b.String()
}

func uncomment(comment string) string {
	var b strings.Builder
	for line := range strings.Lines(comment) {
		if !strings.HasPrefix(line, "---") {
			b.WriteString(strings.TrimPrefix(line, "# "))
		}
	}
	return strings.TrimSuffix(b.String(), "\n")
}
