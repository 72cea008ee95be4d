package yq

import (
	"bytes"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// dialect is a format of [sections] and key = value lines: TOML or INI.
type dialect interface {
	read(m *budget.Meter, text string) (*tableText, error)
	// write writes an object. like is the text that it came from, or nil.
	write(b *builder, v ordjson.Value, like *tableText) error
	// key and value write the two sides of a line, of which the key has the equals sign.
	key(b *builder, key string, like *tableText)
	value(b *builder, v ordjson.Value, like *tableText) error
}

func dialectOf(f format) dialect {
	if f == formatTOML {
		return toml{}
	}
	return ini{}
}

// tableText is a text in a dialect, and where its values are.
type tableText struct {
	src      string
	value    ordjson.Value
	sections []section       // the first is what comes before any header
	dates    map[string]bool // TOML's dates and times, which are read as strings
	inline   map[string]bool // the keys whose values were on their own lines, even if they are tables
	spaced   bool            // INI's equals signs have spaces around them
}

type section struct {
	path       []ordjson.Value // keys, and indices in arrays of tables
	start, end int             // of the lines from its header to its last pair
	pairs      []pair
}

type pair struct {
	path                 []ordjson.Value // from the section
	start, end           int             // of its lines
	valueStart, valueEnd int
}

func (t *tableText) addSection(m *budget.Meter, s section) {
	t.sections = append(ordjson.Grow(m, t.sections, 1), s)
}

func (t *tableText) addPair(m *budget.Meter, p pair) {
	if t.inline == nil {
		t.inline = map[string]bool{}
	}
	if strings.ContainsAny(t.src[p.valueStart:min(p.valueStart+1, len(t.src))], "{[") {
		t.inline[p.path[len(p.path)-1].Str()] = true
	}
	s := &t.sections[len(t.sections)-1]
	s.pairs, s.end = append(ordjson.Grow(m, s.pairs, 1), p), p.end
}

func lookup(m *budget.Meter, v ordjson.Value, path []ordjson.Value) (_ ordjson.Value, found bool) {
	m.Check()
	for _, step := range path {
		switch i := int(step.Float()); {
		case step.Kind() == ordjson.KindString && v.Object() != nil:
			v, found = v.Object().Get(m, step.Str())
		case step.Kind() == ordjson.KindNumber && v.Array() != nil && i < v.Array().Len():
			v, found = v.Array().At(m, i), true
		default:
			found = false
		}
		if !found {
			return ordjson.Null(), false
		}
	}
	return v, true
}

// rewrite writes the text with the lines changed that v needs, if that reads back as v.
func (t *tableText) rewrite(out *builder, v ordjson.Value, d dialect) bool {
	if v.Object() == nil {
		return false
	}
	e := tableEditor{builder: builder{m: out.m}, tableText: t, dialect: d}
	for i := range t.sections {
		if e.section(&t.sections[i], v) != nil {
			return false
		}
	}
	e.copyTo(len(t.src))
	if added := addedTables(out.m, t.value, v, t.sections, 0); len(added.Members()) > 0 {
		if len(e.buf) > 0 && !bytes.HasSuffix(e.buf, []byte("\n\n")) {
			e.text("\n")
		}
		if d.write(&e.builder, added, t) != nil {
			return false
		}
	}
	text := ordjson.OwnString(e.buf).Str()
	back, err := d.read(out.m, text)
	if err != nil || !(comparer{out.m, d == ini{}}).same(back.value, v, 0) {
		return false
	}
	out.text(text)
	return true
}

// addedTables returns what goes at the end of the text: new tables at the top level,
// the new part of an array of tables, and what is new in a table with no header of
// its own. Sections are those of old, whose path is depth long, and those inside it.
func addedTables(m *budget.Meter, old, now ordjson.Value, sections []section, depth int) ordjson.Value {
	inside, hasHeader := map[string][]section{}, false
	for _, s := range sections {
		m.Alloc(fieldSize)
		if len(s.path) == depth {
			hasHeader = true
		} else {
			key := s.path[depth].Str()
			inside[key] = append(inside[key], s)
		}
	}
	added := ordjson.NewObject(m, 0)
	for _, member := range now.Members() {
		was, existed := old.Object().Get(m, member.Key)
		m.Check()
		switch {
		case !existed && (!hasHeader || depth == 0 && needsHeader(member)):
			added.Add(m, member.Key, member.Value)
		case inside[member.Key] == nil || was.Kind() != member.Value.Kind():
		case was.Object() != nil:
			if part := addedTables(m, was, member.Value, inside[member.Key], depth+1); part.Object().Len() > 0 {
				added.Add(m, member.Key, part)
			}
		case len(member.Value.Items()) > len(was.Items()):
			added.Add(m, member.Key, ordjson.ArrayOf(member.Value.Items()[len(was.Items()):]...))
		}
	}
	return added.Value()
}

type tableEditor struct {
	builder
	*tableText
	dialect dialect
	done    int // how much of the text was copied or dropped
}

func (e *tableEditor) copyTo(end int) {
	e.text(e.src[e.done:end])
	e.done = end
}

func (e *tableEditor) drop(start, end int) {
	e.copyTo(start)
	e.done = end
}

func (e *tableEditor) section(s *section, root ordjson.Value) error {
	old, _ := lookup(e.m, e.value, s.path)
	now, _ := lookup(e.m, root, s.path)
	if now.Object() == nil {
		rest := e.src[s.end:]
		e.drop(max(s.start, e.done), s.end+len(rest)-len(strings.TrimLeft(rest, "\n")))
		return nil
	}
	for _, p := range s.pairs {
		was, _ := lookup(e.m, old, p.path)
		if v, found := lookup(e.m, now, p.path); !found {
			e.drop(p.start, p.end)
		} else if !(comparer{e.m, e.dialect == ini{}}).same(was, v, 0) {
			e.drop(p.valueStart, p.valueEnd)
			if err := e.dialect.value(&e.builder, v, e.tableText); err != nil {
				return err
			}
		}
	}
	e.copyTo(s.end)
	for _, member := range now.Members() {
		_, existed := lookup(e.m, old, []ordjson.Value{ordjson.String(member.Key)})
		if existed || len(s.path) == 0 && needsHeader(member) {
			continue
		}
		e.dialect.key(&e.builder, member.Key, e.tableText)
		if err := e.dialect.value(&e.builder, member.Value, e.tableText); err != nil {
			return err
		}
		e.text("\n")
	}
	return nil
}

// comparer compares values, whatever the order of their keys.
type comparer struct {
	m       *budget.Meter
	untyped bool // 1 is "1"
}

func (c comparer) same(a, b ordjson.Value, depth int) bool {
	c.m.Check()
	c.m.Nest(depth, maxDepth)
	switch {
	case a.Same(b):
		return true
	case isScalar(a) && isScalar(b):
		return (c.untyped || a.Kind() == b.Kind()) && scalarText(c.m, a) == scalarText(c.m, b) ||
			a.Kind() == ordjson.KindNumber && b.Kind() == ordjson.KindNumber && a.IsFloat() != b.IsFloat() && a.Float() == b.Float()
	case a.Kind() != b.Kind() || len(a.Members()) != len(b.Members()):
		return false
	}
	for _, member := range a.Members() {
		if other, found := b.Object().Get(c.m, member.Key); !found || !c.same(member.Value, other, depth+1) {
			return false
		}
	}
	return slices.EqualFunc(a.Items(), b.Items(), func(x, y ordjson.Value) bool { return c.same(x, y, depth+1) })
}

// table is an object that later lines may add to.
type table struct {
	keys   []string
	fields map[string]*field
	origin origin
}

// origin is how a table came to be, which decides what may add to it.
type origin uint8

const (
	implied origin = iota // by the header of a table inside it
	headed
	dotted
)

// field is a value, a table, or an array of tables.
type field struct {
	value   ordjson.Value
	tables  []*table
	isArray bool
}

// fieldSize is about what a field takes, with its place in a map.
const fieldSize = 200

func (t *table) add(m *budget.Meter, key string, f *field) *field {
	m.Alloc(fieldSize)
	if t.fields == nil {
		m.Alloc(2 * fieldSize) // even a small map has room for eight
		t.fields = map[string]*field{}
	}
	t.keys, t.fields[key] = append(t.keys, key), f
	return f
}

func (t *table) finish(m *budget.Meter, depth int) ordjson.Value {
	m.Nest(depth, maxDepth)
	o := ordjson.NewObject(m, len(t.keys))
	for _, key := range t.keys {
		f := t.fields[key]
		m.Check()
		if f.isArray {
			items := ordjson.Grow(m, []ordjson.Value(nil), len(f.tables))
			for _, item := range f.tables {
				items = append(items, item.finish(m, depth+1))
			}
			f.value = ordjson.ArrayOf(items...)
		} else if f.tables != nil {
			f.value = f.tables[0].finish(m, depth+1)
		}
		o.Add(m, key, f.value)
	}
	return o.Value()
}
