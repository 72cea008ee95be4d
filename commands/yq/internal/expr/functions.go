package expr

import (
	"cmp"
	"strings"
	"sync"

	"github.com/vbash-dev/vbash/commands/yq/internal/yamldoc"
)

// signature is a function's canonical name, and how many arguments it takes.
type signature struct {
	name  string
	arity int
}

// library makes the operator of each function from its arguments.
type library map[signature]func(args []operator) operator

// functions is built on first use, so that a program which never runs yq does not pay for it.
// It is set in init because eval, one of the functions, refers to it.
var functions func() library

func init() { functions = sync.OnceValue(newLibrary) }

func newLibrary() library {
	l := library{}
	l.addControl()
	l.addPlaces()
	l.addCollections()
	l.addOrdering()
	l.addStrings()
	l.addPatterns()
	l.addFormats()
	l.addDates()
	return l
}

// define adds a function under each of some names, which spaces separate.
func (l library) define(names string, arity int, build func(args []operator) operator) {
	for name := range strings.FieldsSeq(names) {
		l[signature{canonical(name), arity}] = build
	}
}

// simple defines a function that gives one result for each input, or with nil none.
func (l library) simple(names string, arity int, f func(s scope, n *node, args []operator) *node) {
	l.define(names, arity, func(args []operator) operator {
		return one(func(s scope, n *node) *node { return f(s, n, args) })
	})
}

// derived is simple for a function that sees through an alias, and whose result is
// new and takes the place of its input.
func (l library) derived(names string, arity int, f func(s scope, n *node, args []operator) *node) {
	l.simple(names, arity, func(s scope, n *node, args []operator) *node {
		if result := f(s, n.Resolved(), args); result != nil {
			return result.TakePlaceOf(n)
		}
		return nil
	})
}

// edit defines a function that changes each input, and returns it.
func (l library) edit(names string, arity int, f func(s scope, n *node, args []operator)) {
	l.simple(names, arity, func(s scope, n *node, args []operator) *node {
		f(s, n, args)
		s.changes++
		return n
	})
}

func (l library) addControl() {
	l.simple("select", 1, func(s scope, n *node, args []operator) *node {
		if s.holds(args[0], n) {
			return n
		}
		return nil
	})
	l.derived("not", 0, func(s scope, n *node, _ []operator) *node { return s.bool(!n.Truthy()) })
	l.simple("error", 1, func(s scope, n *node, args []operator) *node {
		panic(Error(cmp.Or(s.text(args[0], n), "aborted")))
	})
	l.edit("with", 2, func(s scope, n *node, args []operator) {
		for _, target := range s.eval(args[0], n) {
			s.eval(args[1], target)
		}
	})
	l.define("eval", 1, func(args []operator) operator {
		return each(func(s scope, n *node) []*node {
			var names []string
			for v := s.variables; v != nil; v = v.outer {
				names = append(names, v.name)
			}
			return s.eval(compile(s.m, s.text(args[0], n), names, s.depth), n)
		})
	})
	l.define("del", 1, func(args []operator) operator {
		return func(s scope, in []*node) []*node { return s.remove(in, s.reading().eval(args[0], in...)) }
	})
	l.edit("del_paths", 1, func(s scope, n *node, args []operator) {
		var doomed []*node
		for _, path := range s.list(s.first(args[0], n), "delpaths") {
			doomed = s.push(doomed, s.reading().follow(n, path)...)
		}
		s.remove(nil, doomed)
	})
	l.edit("set_path", 2, func(s scope, n *node, args []operator) {
		value := cmp.Or(s.first(args[1], n), s.null())
		for _, target := range s.follow(n, s.first(args[0], n)) {
			s.assign(target, value, false)
		}
	})
	l.edit("explode", 1, func(s scope, n *node, args []operator) {
		rule := yamldoc.LastEntry
		if s.MergeBySpec {
			rule = yamldoc.BySpec
		}
		for _, target := range s.eval(args[0], n) {
			target.Explode(s.m, rule)
		}
	})
}

// addPlaces adds the functions that tell where a node is, and how it is written.
func (l library) addPlaces() {
	fact := func(names string, f func(s scope, n *node) *node) {
		l.simple(names, 0, func(s scope, n *node, _ []operator) *node { return f(s, n).TakePlaceOf(n) })
	}
	for name, a := range attributes {
		if a.get != nil {
			fact(name, func(s scope, n *node) *node { return s.str(a.get(n)) })
		}
	}
	document := func(n *node) *yamldoc.Document { return cmp.Or(n.Document(), new(yamldoc.Document)) }
	l.simple("document_index di", 0, func(s scope, n *node, _ []operator) *node { return s.int(document(n).Index) })
	fact("file_index fi", func(s scope, n *node) *node { return s.int(document(n).FileIndex) })
	l.simple("filename", 0, func(s scope, n *node, _ []operator) *node { return s.str(document(n).File) })
	fact("kind", func(s scope, n *node) *node {
		return s.str(cmp.Or(map[yamldoc.Kind]string{yamldoc.Mapping: "map", yamldoc.Sequence: "seq", yamldoc.Alias: "alias"}[n.Kind], "scalar"))
	})
	fact("line", func(s scope, n *node) *node { line, _ := n.Position(); return s.int(line) })
	fact("column", func(s scope, n *node) *node { _, column := n.Position(); return s.int(column) })
	fact("is_key", func(s scope, n *node) *node { return s.bool(n.IsKey) })
	fact("path", func(s scope, n *node) *node { return s.sequence().Add(s.path(n)...) })
	fact("parents", func(s scope, n *node) *node { return s.sequence(s.ancestors(n)...) })
	l.simple("key", 0, func(s scope, n *node, _ []operator) *node { return s.key(n) })
	l.simple("parent", 0, func(_ scope, n *node, _ []operator) *node { return n.Parent })
	l.simple("parent", 1, func(s scope, n *node, args []operator) *node { return s.ancestor(n, s.whole(args[0], n)) })
	l.simple("root", 0, func(s scope, n *node, _ []operator) *node { return s.ancestor(n, -1) })
	l.simple("split_doc", 0, func(s scope, n *node, _ []operator) *node {
		split := n.Copy(s.m)
		doc := &yamldoc.Document{Root: split, File: document(n).File, FileIndex: document(n).FileIndex, Index: s.splits}
		s.splits++
		s.m.Alloc(128)
		split.Parent, split.Doc = nil, doc
		return split
	})
}

// ancestor goes up some levels from n, or for a negative number down from the root, which is -1.
func (s scope) ancestor(n *node, levels int) *node {
	chain := append([]*node{n}, s.ancestors(n)...)
	if levels < 0 {
		levels = max(levels+len(chain), 0)
	}
	if levels >= len(chain) {
		return nil
	}
	return chain[levels]
}
