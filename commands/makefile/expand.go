package makefile

import (
	"cmp"
	"strings"
)

// expand replaces the references in text. Only its result stays charged.
func (m *maker) expand(text string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	defer m.descend()()
	mark := m.scratch
	var b strings.Builder
	for text != "" {
		plain, rest, _ := strings.Cut(text, "$")
		m.add(&b, plain)
		if rest == "" {
			break
		}
		size := referenceLen(rest)
		switch {
		case size < 0:
			m.stopf("unterminated variable reference")
		case rest[0] == '$':
			m.add(&b, "$")
		case size == 1:
			m.add(&b, m.reference(rest[:1]))
		default:
			m.add(&b, m.reference(rest[1:size-1]))
		}
		text = rest[size:]
	}
	m.release(mark)
	m.charge(b.Cap())
	return b.String()
}

// reference gives the value of what stood between "$(" and ")".
func (m *maker) reference(text string) string {
	if i := strings.IndexAny(text, " \t"); i > 0 {
		if f := functionNamed(text[:i]); f.run != nil {
			return m.apply(text[:i], f, strings.TrimLeft(text[i:], " \t"))
		}
	}
	name := m.expand(text)
	if source, change, ok := strings.Cut(name, ":"); ok && strings.Contains(change, "=") {
		from, to, _ := strings.Cut(change, "=")
		if !strings.Contains(from, "%") {
			from, to = "%"+from, "%"+to
		}
		return m.replacePattern(from, to, m.valueOf(source))
	}
	if m.flags["warn-undefined-variables"] && m.lookup(name) == nil {
		m.Eprintf("%s: warning: undefined variable '%s'\n", cmp.Or(m.where, m.Name), name)
	}
	return m.valueOf(name)
}

// referenceLen measures the reference that follows a "$", or returns -1 if it never ends.
func referenceLen(text string) int {
	kind := strings.IndexByte("({", text[0])
	if kind < 0 {
		return 1
	}
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case text[0]:
			depth++
		case ")}"[kind]:
			depth--
		}
		if depth == 0 {
			return i + 1
		}
	}
	return -1
}

// indexOutside finds the first of chars that is in no reference and has no backslash.
func indexOutside(text, chars string) int {
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '$' && i+1 < len(text):
			size := referenceLen(text[i+1:])
			if size < 0 {
				return -1
			}
			i += size
		case text[i] == '\\':
			i++
		case strings.IndexByte(chars, text[i]) >= 0:
			return i
		}
	}
	return -1
}

// arguments splits text at the commas that no bracket encloses, into at most the given number.
func (m *maker) arguments(text string, most int) (args []string) {
	depth, start := 0, 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == '(' || c == '{':
			depth++
		case c == ')' || c == '}':
			depth = max(depth-1, 0)
		case c == ',' && depth == 0 && len(args)+1 < most:
			m.charge(itemCost)
			args, start = append(args, text[start:i]), i+1
		}
	}
	return append(args, text[start:])
}

func firstWord(text string) (word, rest string) {
	text = strings.TrimLeft(text, " \t")
	i := strings.IndexAny(text, " \t")
	if i < 0 {
		return text, ""
	}
	return text[:i], strings.TrimLeft(text[i:], " \t")
}

// stemOf matches a name against a pattern that may have one "%", and returns what that stands for.
func stemOf(pattern, name string) (stem string, ok bool) {
	prefix, suffix, wild := strings.Cut(pattern, "%")
	if !wild {
		return "", pattern == name
	}
	rest, ok := strings.CutPrefix(name, prefix)
	if !ok {
		return "", false
	}
	return strings.CutSuffix(rest, suffix)
}

func (m *maker) replacePattern(from, to, text string) string {
	return m.eachWord(text, func(word string) string {
		stem, ok := stemOf(from, word)
		if !ok {
			return word
		}
		return strings.Replace(to, "%", stem, strings.Count(from, "%"))
	})
}

// eachWord joins what f makes of the words of text, and leaves out the empty results.
func (m *maker) eachWord(text string, f func(string) string) string {
	var b strings.Builder
	for word := range strings.FieldsSeq(text) {
		m.Meter.Check()
		result := f(word)
		if result != "" && b.Len() > 0 {
			m.add(&b, " ")
		}
		m.add(&b, result)
	}
	return b.String()
}

func (m *maker) words(text string) (list []string) {
	for word := range strings.FieldsSeq(text) {
		m.charge(32)
		list = append(list, word)
	}
	return list
}

func (m *maker) join(words []string) string {
	for _, word := range words {
		m.charge(len(word) + 1)
	}
	return strings.Join(words, " ")
}

func (m *maker) add(b *strings.Builder, text string) {
	m.Meter.Check()
	if b.Len()+len(text) > b.Cap() {
		m.charge(2*b.Cap() + len(text))
		b.Grow(len(text))
	}
	b.WriteString(text)
}

// charge accounts for bytes that die with the expansion, line or recipe in progress.
func (m *maker) charge(bytes int) {
	m.Meter.Check()
	m.Meter.Alloc(bytes)
	m.scratch += bytes
}

// release gives back what was charged since scratch was mark.
func (m *maker) release(mark int) {
	m.Meter.Free(m.scratch - mark)
	m.scratch = mark
}
