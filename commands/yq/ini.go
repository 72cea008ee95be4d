package yq

import (
	"fmt"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// ini has strings and booleans. [a.b] is a section inside [a], key[] adds to a
// list, and a key alone is true.
type ini struct{}

func (ini) read(m *budget.Meter, text string) (*tableText, error) {
	t := &tableText{src: text, sections: []section{{}}}
	root := new(table)
	current, start, number := root, 0, 0
	for line := range strings.Lines(text) {
		m.Check()
		number++
		end, ok := start+len(line), true
		switch content := strings.TrimSpace(line); {
		case content == "" || content[0] == ';' || content[0] == '#':
		case content[0] == '[':
			s := section{start: start, end: end}
			current, s.path, ok = iniSection(m, root, content)
			t.addSection(m, s)
		default:
			ok = iniPair(m, t, current, start, line)
		}
		if !ok {
			return nil, fmt.Errorf("line %d: %s is malformed, or its name is taken", number, ordjson.Abbreviate(m, ordjson.String(strings.TrimSpace(line))))
		}
		start = end
	}
	t.value = root.finish(m, 0)
	return t, nil
}

func iniSection(m *budget.Meter, t *table, header string) (_ *table, path []ordjson.Value, ok bool) {
	name, rest, closed := strings.Cut(header[1:], "]")
	if !closed || withoutComment(rest) != "" {
		return nil, nil, false
	}
	separator := "."
	if strings.Contains(name, " ") { // such as git's [remote "a.b"]
		separator = "]"
	}
	for key := range strings.SplitSeq(strings.TrimSpace(name), separator) {
		m.Nest(len(path), maxDepth)
		f := t.fields[key]
		if f == nil {
			f = t.add(m, key, &field{tables: []*table{{}}})
		} else if f.tables == nil {
			return nil, nil, false
		}
		t, path = f.tables[0], append(ordjson.Grow(m, path, 1), ordjson.String(key))
	}
	return t, path, true
}

// commentStart finds a comment that starts the text or follows white space, or else the end.
func commentStart(text string, from int) int {
	for i := from; i < len(text); i++ {
		if (text[i] == ';' || text[i] == '#') && (i == 0 || text[i-1] == ' ' || text[i-1] == '\t') {
			return i
		}
	}
	return len(text)
}

func withoutComment(text string) string { return strings.TrimSpace(text[:commentStart(text, 0)]) }

func iniPair(m *budget.Meter, doc *tableText, t *table, start int, line string) (ok bool) {
	key, rest, hasValue := strings.Cut(line, "=")
	p := pair{start: start, end: start + len(line), valueStart: start + len(line) - len(strings.TrimLeft(rest, " \t"))}
	doc.spaced = doc.spaced || hasValue && strings.HasSuffix(key, " ")
	v, length := iniValue(m, rest)
	p.valueEnd = p.valueStart + length
	if !hasValue {
		key, v = withoutComment(key), ordjson.Bool(true)
	}
	key, isList := strings.CutSuffix(strings.TrimSpace(key), "[]")
	f := t.fields[key]
	if f == nil {
		f = t.add(m, key, new(field))
	}
	p.path = append(ordjson.Grow(m, p.path, 2), ordjson.String(key))
	switch list := f.value.Array(); {
	case !isList:
		f.value = v
	case list == nil:
		f.value, p.path = ordjson.ArrayOf(v), append(p.path, ordjson.Int(0))
	default:
		f.value, p.path = list.WithAppended(m, []ordjson.Value{v}).Value(), append(p.path, ordjson.Int(list.Len()))
	}
	doc.addPair(m, p)
	return f.tables == nil
}

// iniValue reads what follows an equals sign, and returns the length of the value's text.
func iniValue(m *budget.Meter, rest string) (v ordjson.Value, length int) {
	text := strings.TrimLeft(rest, " \t")
	if text != "" && (text[0] == '"' || text[0] == '\'') {
		end, last := 1, strings.LastIndexByte(text, '"')
		for ; end < len(text) && text[end] != text[0]; end++ {
			if text[end] == '\\' && text[0] == '"' && end+1 < last {
				end++
			}
		}
		if end < len(text) && withoutComment(text[end+1:]) == "" {
			if v, err := ordjson.ParseString(m, text[:end+1]); err == nil {
				return v, end + 1
			}
			return ordjson.String(text[1:end]), end + 1
		}
	}
	if text != "" { // a colour such as #fff is a value
		text = text[:commentStart(text, 1)]
	}
	text = strings.TrimSpace(text)
	if text == "true" || text == "false" {
		return ordjson.Bool(text == "true"), len(text)
	}
	return ordjson.String(text), len(text)
}

func (d ini) write(b *builder, v ordjson.Value, _ *tableText) error {
	return d.section(b, v, "", 0, len(b.buf))
}

func (d ini) section(b *builder, v ordjson.Value, name string, depth, start int) error {
	b.m.Nest(depth, maxDepth)
	var inner []ordjson.Member
	width := 0 // the equals signs of a section line up
	for _, member := range v.Members() {
		if isScalar(member.Value) {
			width = max(width, min(len(member.Key), 100))
		}
	}
	needsHeader := depth > 0
	header := func() {
		if needsHeader && len(b.buf) > start {
			b.text("\n[", name, "]\n")
		} else if needsHeader {
			b.text("[", name, "]\n")
		}
		needsHeader = false
	}
	for _, member := range v.Members() {
		b.m.Check()
		if strings.ContainsAny(member.Key, "=[]\n") {
			return cannotWrite(member.Key, formatINI, "it is not a name for a key")
		} else if member.Value.Object() != nil {
			inner = append(ordjson.Grow(b.m, inner, 1), member)
			continue
		}
		header()
		if err := d.lines(b, member, width); err != nil {
			return err
		}
	}
	if len(inner) == 0 {
		header()
	}
	for _, member := range inner {
		b.m.Alloc(len(name) + len(member.Key))
		if depth > 0 {
			member.Key = name + "." + member.Key
		}
		if err := d.section(b, member.Value, member.Key, depth+1, start); err != nil {
			return err
		}
	}
	return nil
}

func (d ini) lines(b *builder, member ordjson.Member, width int) error {
	key, values := member.Key, []ordjson.Value{member.Value}
	if member.Value.Array() != nil {
		key, values = key+"[]", member.Value.Items()
	}
	for _, v := range values {
		b.text(fmt.Sprintf("%-*s = ", width, key))
		if err := d.value(b, v, nil); err != nil {
			return err
		}
		b.text("\n")
	}
	return nil
}

func (ini) key(b *builder, key string, like *tableText) {
	if like != nil && like.spaced {
		b.text(key, " = ")
	} else {
		b.text(key, "=")
	}
}

func (ini) value(b *builder, v ordjson.Value, _ *tableText) error {
	if !isScalar(v) {
		return cannotWrite(v.Kind().String(), formatINI, "a list may hold only scalars")
	}
	text := scalarText(b.m, v)
	if back, _ := iniValue(b.m, text); v.Kind() == ordjson.KindString && (scalarText(b.m, back) != text || strings.ContainsAny(text, "\r\n")) {
		b.json(v)
	} else {
		b.text(text)
	}
	return nil
}
