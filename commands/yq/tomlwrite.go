package yq

import (
	"math"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

type tomlWriter struct {
	*builder
	like  *tableText
	start int // of its part of the buffer
	path  []string
	depth int
}

func (toml) write(b *builder, v ordjson.Value, like *tableText) error {
	return (&tomlWriter{builder: b, like: like, start: len(b.buf)}).table(v, false)
}

func (toml) key(b *builder, key string, _ *tableText) {
	(&tomlWriter{builder: b}).key(key)
	b.text(" = ")
}

func (toml) value(b *builder, v ordjson.Value, like *tableText) error {
	return (&tomlWriter{builder: b, like: like}).inline(v)
}

// needsHeader reports whether a member is a table, or an array of them.
func needsHeader(member ordjson.Member) bool {
	items := member.Value.Items()
	return member.Value.Object() != nil || len(items) > 0 && !slices.ContainsFunc(items, func(v ordjson.Value) bool { return v.Object() == nil })
}

func (w *tomlWriter) table(v ordjson.Value, inArray bool) error {
	w.m.Nest(len(w.path), maxDepth)
	var pairs, tables []ordjson.Member
	for _, member := range v.Members() {
		w.m.Check()
		if needsHeader(member) && (w.like == nil || !w.like.inline[member.Key]) {
			tables = append(ordjson.Grow(w.m, tables, 1), member)
		} else {
			pairs = append(ordjson.Grow(w.m, pairs, 1), member)
		}
	}
	if inArray {
		w.header("[[", "]]\n")
	} else if len(w.path) > 0 && (len(pairs) > 0 || len(tables) == 0) {
		w.header("[", "]\n")
	}
	for _, member := range pairs {
		if err := w.pair(member); err != nil {
			return err
		}
		w.text("\n")
	}
	for _, member := range tables {
		w.path = append(w.path, member.Key)
		list := member.Value.Items()
		if list == nil {
			list = []ordjson.Value{member.Value}
		}
		for _, inner := range list {
			if err := w.table(inner, member.Value.Array() != nil); err != nil {
				return err
			}
		}
		w.path = w.path[:len(w.path)-1]
	}
	return nil
}

func (w *tomlWriter) header(opener, closer string) {
	if len(w.buf) > w.start && (opener == "[" || w.like != nil) { // the real yq sets no array's table apart
		w.text("\n")
	}
	for _, key := range w.path {
		w.text(opener)
		w.key(key)
		opener = "."
	}
	w.text(closer)
}

func (w *tomlWriter) key(key string) {
	if key != "" && strings.Trim(key, bareKeyBytes) == "" {
		w.text(key)
	} else {
		w.json(ordjson.String(key))
	}
}

func (w *tomlWriter) pair(member ordjson.Member) error {
	w.key(member.Key)
	w.text(" = ")
	return w.inline(member.Value)
}

func (w *tomlWriter) inline(v ordjson.Value) error {
	switch f := v.Float(); {
	case v.IsNull():
		return cannotWrite(v.Kind().String(), formatTOML, "it has no null; remove those with del(.. | select(. == null))")
	case !isScalar(v):
		return w.collection(v)
	case math.IsNaN(f):
		w.text("nan")
	case math.IsInf(f, 1):
		w.text("inf")
	case math.IsInf(f, -1):
		w.text("-inf")
	case w.like != nil && w.like.dates[v.Str()]:
		w.text(v.Str())
	default:
		w.json(v)
	}
	return nil
}

func (w *tomlWriter) collection(v ordjson.Value) (err error) {
	w.depth++
	w.m.Nest(w.depth, maxDepth)
	items, members := v.Items(), v.Members()
	opener, closer := "[", "]"
	if len(members) > 0 {
		opener, closer = "{ ", " }"
	} else if v.Object() != nil {
		opener, closer = "{", "}"
	}
	w.text(opener)
	for i := 0; i < len(items)+len(members) && err == nil; i++ {
		if i > 0 {
			w.text(", ")
		}
		if len(items) > 0 {
			err = w.inline(items[i])
		} else {
			err = w.pair(members[i])
		}
	}
	w.text(closer)
	w.depth--
	return err
}
