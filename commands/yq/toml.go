package yq

import (
	"fmt"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// toml is TOML 1.1.
type toml struct{}

// tomlReader reads a text whose lines all end in LF.
type tomlReader struct {
	*tableText
	m     *budget.Meter
	pos   int
	depth int
}

// tomlFault is the panic value with which the reader gives up.
type tomlFault struct{ error }

func (toml) read(m *budget.Meter, text string) (_ *tableText, err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case tomlFault:
			err = r.error
		default:
			panic(r)
		}
	}()
	r := tomlReader{m: m, tableText: &tableText{src: text, sections: []section{{}}, dates: map[string]bool{}}}
	root := new(table)
	for current := root; r.skipLines() < len(text); {
		start := strings.LastIndexByte(text[:r.pos], '\n') + 1
		if r.at(0) == '[' {
			s := section{start: start}
			current, s.path = r.header(root)
			s.end = r.endLine()
			r.addSection(m, s)
		} else {
			p := r.pair(current)
			p.start, p.end = start, r.endLine()
			r.addPair(m, p)
		}
	}
	r.value = root.finish(m, 0)
	return r.tableText, nil
}

func (r *tomlReader) fail(format string, args ...any) {
	line := strings.Count(r.src[:min(r.pos, len(r.src)-1)], "\n") + 1
	panic(tomlFault{fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, args...))})
}

func (r *tomlReader) show(text string) string { return ordjson.Abbreviate(r.m, ordjson.String(text)) }

func (r *tomlReader) at(ahead int) byte {
	if i := r.pos + ahead; i < len(r.src) {
		return r.src[i]
	}
	return 0
}

func (r *tomlReader) take(prefix string) bool {
	found := strings.HasPrefix(r.src[r.pos:], prefix)
	if found {
		r.pos += len(prefix)
	}
	return found
}

func (r *tomlReader) expect(text string) {
	if !r.take(text) {
		r.fail("expected %s", text)
	}
}

// span reads the longest run of the given bytes.
func (r *tomlReader) span(set string) string {
	start := r.pos
	r.pos = len(r.src) - len(strings.TrimLeft(r.src[start:], set))
	return r.src[start:r.pos]
}

func (r *tomlReader) skipComment() {
	r.span(" \t")
	if r.at(0) == '#' {
		r.pos += max(strings.IndexByte(r.src[r.pos:], '\n'), 1)
	}
}

func (r *tomlReader) skipLines() int {
	for r.skipComment(); r.take("\n"); r.skipComment() {
		r.m.Check()
	}
	return r.pos
}

func (r *tomlReader) endLine() int {
	r.skipComment()
	if !r.take("\n") {
		r.fail("expected the end of the line")
	}
	return r.pos
}

const bareKeyBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

// keys reads a dotted key, and the spaces around it.
func (r *tomlReader) keys() (path []ordjson.Value) {
	for more := true; more; more = r.take(".") {
		r.m.Nest(len(path), maxDepth)
		r.span(" \t")
		key := r.span(bareKeyBytes)
		if key == "" && (r.at(0) == '"' || r.at(0) == '\'') {
			key = r.quoted(r.src[r.pos : r.pos+1])
		} else if key == "" {
			r.fail("expected a key")
		}
		path = append(ordjson.Grow(r.m, path, 1), ordjson.String(key))
		r.span(" \t")
	}
	return path
}

func (r *tomlReader) redefined(key string) { r.fail("%s is already defined", r.show(key)) }

// header reads [a.b] or [[a.b]], and returns its table and the path to that.
func (r *tomlReader) header(t *table) (_ *table, path []ordjson.Value) {
	closer := "]"
	if r.take("[[") {
		closer = "]]"
	} else {
		r.pos++
	}
	keys := r.keys()
	r.expect(closer)
	for i, key := range keys {
		isLast := i == len(keys)-1
		appends := isLast && closer == "]]"
		f := t.fields[key.Str()]
		r.m.Alloc(fieldSize)
		switch {
		case f == nil:
			f = t.add(r.m, key.Str(), &field{tables: []*table{{}}, isArray: appends})
		case appends && f.isArray:
			f.tables = append(f.tables, new(table))
		case f.tables == nil, appends, isLast && (f.isArray || f.tables[0].origin != implied):
			r.redefined(key.Str())
		}
		t, path = f.tables[len(f.tables)-1], append(path, key)
		if f.isArray {
			path = append(path, ordjson.Int(len(f.tables)-1))
		}
	}
	t.origin = headed
	return t, path
}

func (r *tomlReader) pair(t *table) pair {
	p := pair{path: r.keys()}
	r.expect("=")
	r.span(" \t")
	for _, key := range p.path[:len(p.path)-1] {
		f := t.fields[key.Str()]
		if f == nil {
			f = t.add(r.m, key.Str(), &field{tables: []*table{{origin: dotted}}})
		} else if f.tables == nil || f.tables[0].origin == headed {
			r.redefined(key.Str())
		}
		t = f.tables[0]
	}
	key := p.path[len(p.path)-1].Str()
	if t.fields[key] != nil {
		r.redefined(key)
	}
	p.valueStart = r.pos
	t.add(r.m, key, &field{value: r.anyValue()})
	p.valueEnd = r.pos
	return p
}

func (r *tomlReader) anyValue() ordjson.Value {
	for _, quote := range [...]string{`"""`, `'''`, `"`, `'`} {
		if strings.HasPrefix(r.src[r.pos:], quote) {
			return ordjson.String(r.quoted(quote))
		}
	}
	r.m.Alloc(ordjson.ContainerSize)
	switch {
	case r.take("["):
		var items []ordjson.Value
		r.list("]", func() {
			v := r.anyValue()
			items = append(ordjson.Grow(r.m, items, 1), v)
		})
		return ordjson.ArrayOf(items...)
	case r.take("{"):
		t := new(table)
		r.list("}", func() { r.pair(t) })
		return t.finish(r.m, r.depth)
	}
	return r.word()
}

func (r *tomlReader) list(closer string, item func()) {
	r.depth++
	r.m.Nest(r.depth, maxDepth)
	for r.skipLines(); !r.take(closer); r.skipLines() {
		item()
		r.skipLines()
		if !r.take(",") && r.at(0) != closer[0] {
			r.fail("expected , or %s", closer)
		}
	}
	r.depth--
}
