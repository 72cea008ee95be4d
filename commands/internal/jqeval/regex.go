package jqeval

import (
	"strings"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
	"github.com/vbash-dev/vbash/internal/text/regex"
)

type regexKey struct{ source, flags string }

// pattern is a compiled regex with its modifiers.
type pattern struct {
	*regex.Regexp
	global bool
}

// cachedRegexes bounds the regexes that a run keeps.
const cachedRegexes = 64

// search is a regex and the string to match it against.
type search struct {
	pattern
	m    *machine
	text string
}

// searcher is a builtin that gives outputs for a search.
type searcher func(s search, out func(Value) error) error

func (t table) addRegexes() {
	none := constant(null)
	test := func(m *machine, in, source, flags Value) (Value, error) {
		s, err := m.search(in, source, flags, false)
		return ordjson.Bool(err == nil && s.MatchString(m.meter, s.text)), err
	}
	t.value1("test", func(m *machine, in, arg Value) (Value, error) {
		source, flags, err := m.regexArgument(arg)
		if err != nil {
			return null, err
		}
		return test(m, in, source, flags)
	})
	t.filter2("test", func(source, flags code) code {
		return apply2(flags, source, func(m *machine, in, flags, source Value) (Value, error) { return test(m, in, source, flags) })
	})
	for name, f := range map[string]searcher{"match": search.matches, "capture": search.captures} {
		t.filter1(name, func(arg code) code {
			return generate([]code{arg}, func(e *env, in item, arg []Value, out yield) error {
				source, flags, err := e.m.regexArgument(arg[0])
				if err != nil {
					return err
				}
				return f.run(e.m, in, source, flags, false, out)
			})
		})
		t.filter2(name, func(source, flags code) code { return f.code(source, flags, false) })
	}
	for name, f := range map[string]searcher{"scan": search.scan, "splits": search.splits} {
		t.filter1(name, func(source code) code { return f.code(source, none, true) })
		t.filter2(name, func(source, flags code) code { return f.code(source, flags, true) })
	}
	t.filter2("split", func(source, flags code) code { return collectArray(searcher(search.splits).code(source, flags, true)) })
	for name, global := range map[string]bool{"sub": false, "gsub": true} {
		t.filter2(name, func(source, with code) code { return substitute(source, with, none, global) })
		t[signature{name, 3}] = func(args []code) code { return substitute(args[0], args[1], args[2], global) }
	}
}

func (f searcher) code(source, flags code, global bool) code {
	if !global { // in match and capture, the flags vary slowest
		return generate([]code{flags, source}, func(e *env, in item, args []Value, out yield) error {
			return f.run(e.m, in, args[1], args[0], false, out)
		})
	}
	return generate([]code{source, flags}, func(e *env, in item, args []Value, out yield) error {
		return f.run(e.m, in, args[0], args[1], true, out)
	})
}

func (f searcher) run(m *machine, in item, source, flags Value, global bool, out yield) error {
	s, err := m.search(in.v, source, flags, global)
	if err != nil {
		return err
	}
	m.enter(levelFrames)
	err = f(s, func(v Value) error { return out(in.with(v)) })
	m.leave(levelFrames)
	return err
}

// regexArgument takes "regex", ["regex"] or ["regex", "flags"].
func (m *machine) regexArgument(arg Value) (source, flags Value, err error) {
	switch {
	case isString(arg):
		return arg, null, nil
	case !isArray(arg) || m.size(arg) == 0:
		return null, null, m.fail("%s not a string or array", arg.Kind())
	}
	flags, err = m.index(arg, ordjson.Int(1))
	return m.items(arg)[0], flags, err
}

func (m *machine) search(text, source, flags Value, global bool) (search, error) {
	badFlags := !isString(flags) && !flags.IsNull()
	switch {
	case badFlags && global:
		return search{}, m.pairError(flags, ordjson.String("g"), "cannot be added")
	case !isString(text):
		return search{}, m.typeError(text, "cannot be matched, as it is not a string")
	case !isString(source):
		return search{}, m.typeError(source, "is not a string")
	case badFlags:
		return search{}, m.typeError(flags, "is not a string")
	}
	key := regexKey{source.Str(), flags.Str()}
	p := m.regexes[key]
	if p == nil {
		var err error
		if p, err = m.compileRegex(key); err != nil {
			return search{}, err
		}
		if m.regexes == nil || len(m.regexes) >= cachedRegexes {
			m.regexes = map[regexKey]*pattern{}
		}
		m.regexes[key] = p
	}
	return search{pattern{p.Regexp, p.global || global}, m, text.Str()}, nil
}

func (m *machine) compileRegex(key regexKey) (*pattern, error) {
	var flags regex.Flags
	for _, letter := range key.flags {
		switch letter {
		case 'g', 's': // anchors match only at the ends anyway
		case 'i':
			flags |= regex.IgnoreCase
		case 'x':
			flags |= regex.FreeSpacing
		case 'n':
			flags |= regex.NotEmpty
		case 'm', 'p':
			flags |= regex.DotAll
		case 'l':
			flags |= regex.Longest
		default:
			return nil, m.fail("%s is not a valid modifier string", key.flags)
		}
	}
	m.meter.Alloc(64 * len(key.source))
	re, err := regex.Compile(key.source, regex.Onig, flags)
	if err != nil {
		return nil, m.fail("Regex failure: %s", err)
	}
	return &pattern{re, strings.Contains(key.flags, "g")}, nil
}

// each passes the offsets of each match to visit, and with withGroups those of its groups.
func (s search) each(withGroups bool, visit func(groups []int) error) error {
	var groups []int
	for from := 0; from <= len(s.text); {
		s.m.meter.Step()
		if withGroups {
			groups = s.FindStringSubmatch(s.m.meter, s.text, from, groups)
		} else if start, end, ok := s.FindString(s.m.meter, s.text, from); ok {
			groups = append(groups[:0], start, end)
		} else {
			groups = nil
		}
		if groups == nil {
			break
		}
		if err := visit(groups); err != nil || !s.global {
			return err
		}
		from = groups[1]
		if from == groups[0] {
			_, size := utf8.DecodeRuneInString(s.text[from:])
			from += max(size, 1)
		}
	}
	return nil
}

// group returns the text of group i, or null if it took no part.
func (s search) group(groups []int, i int) Value {
	if groups[2*i] < 0 {
		return null
	}
	return s.piece(s.text[groups[2*i]:groups[2*i+1]])
}

// piece returns a part of the text as a value.
func (s search) piece(part string) Value {
	s.m.meter.Alloc(len(part))
	return ordjson.String(budget.Detach(part, s.text))
}

func (s search) matches(out func(Value) error) error {
	m := s.m
	bytes, characters := 0, 0 // how far the count has come
	offset := func(at int) ordjson.Member {
		m.meter.Check()
		if at < 0 {
			return member("offset", ordjson.Int(-1))
		} else if at >= bytes {
			characters += runeCount(s.text[bytes:at])
		} else {
			characters -= runeCount(s.text[at:bytes])
		}
		bytes = at
		return member("offset", ordjson.Int(characters))
	}
	return s.each(true, func(groups []int) error {
		captures := sized[Value](m, s.NumGroups())
		for i, name := range s.GroupNames()[1:] {
			text, label := s.group(groups, i+1), null
			if name != "" {
				label = ordjson.String(name)
			}
			second, third := member("length", ordjson.Int(runeCount(text.Str()))), member("string", text)
			if text.Str() == "" { // jq's order of keys
				second, third = third, second
			}
			captures = append(captures, m.object(offset(groups[2*i+2]), second, third, member("name", label)))
		}
		whole := s.group(groups, 0)
		return out(m.object(offset(groups[0]), member("length", ordjson.Int(runeCount(whole.Str()))),
			member("string", whole), member("captures", m.array(captures))))
	})
}

// named returns an object of the groups that have names.
func (s search) named(groups []int) Value {
	o := ordjson.NewObject(s.m.meter, s.NumGroups())
	for i, name := range s.GroupNames() {
		if name != "" {
			o.Set(s.m.meter, name, s.group(groups, i))
		}
	}
	return o.Value()
}

func (s search) captures(out func(Value) error) error {
	return s.each(true, func(groups []int) error { return out(s.named(groups)) })
}

func (s search) scan(out func(Value) error) error {
	n := s.NumGroups()
	return s.each(n > 0, func(groups []int) error {
		if n == 0 {
			return out(s.group(groups, 0))
		}
		texts := sized[Value](s.m, n)
		for i := range n {
			texts = append(texts, s.group(groups, i+1))
		}
		return out(s.m.array(texts))
	})
}

func (s search) splits(out func(Value) error) error {
	from := 0
	err := s.each(false, func(match []int) error {
		gap := s.text[from:max(from, match[0])]
		from = match[1]
		return out(s.piece(gap))
	})
	if err != nil {
		return err
	}
	return out(s.piece(s.text[from:]))
}

// substitute is sub and gsub. The nth outputs of with, from each match, make the nth result.
func substitute(source, with, flags code, global bool) code {
	replace := func(e *env, in Value, args []Value) ([]Value, error) {
		s, err := e.m.search(in, args[0], args[1], global)
		if err != nil {
			return nil, err
		}
		return s.replace(e, &with)
	}
	if with.single() {
		return combine([]code{source, flags}, func(e *env, in item, args []Value) (Value, error) {
			results, err := replace(e, in.v, args)
			if err != nil {
				return null, err
			}
			return results[0], nil
		})
	}
	return generate([]code{source, flags}, func(e *env, in item, args []Value, out yield) error {
		results, err := replace(e, in.v, args)
		for i := 0; i < len(results) && err == nil; i++ {
			err = out(in.with(results[i]))
		}
		return err
	})
}

func (s search) replace(e *env, with *code) ([]Value, error) {
	var texts [][]byte
	var inserts []Value
	m, from, usesGroups := s.m, 0, with.constant == nil
	m.enter(levelFrames)
	err := s.each(usesGroups && s.NumGroups() > 0, func(groups []int) (err error) {
		gap, named := s.text[from:max(from, groups[0])], null
		from = groups[1]
		if usesGroups {
			named = s.named(groups)
		}
		if inserts, err = with.collect(e, named, inserts[:0]); err != nil {
			return err
		}
		for i, insert := range inserts {
			if !isString(insert) && !insert.IsNull() {
				return m.pairError(ordjson.String(gap), insert, "cannot be added")
			}
			if i == len(texts) {
				texts = push(m, texts, nil)
			}
			texts[i] = m.write(m.write(texts[i], gap), insert.Str())
		}
		return nil
	})
	m.leave(levelFrames)
	if err != nil || len(texts) == 0 {
		return append(inserts[:0], ordjson.String(s.text)), err
	}
	results := inserts[:0]
	for _, text := range texts {
		results = push(m, results, ordjson.OwnString(m.write(text, s.text[from:])))
	}
	return results, nil
}
