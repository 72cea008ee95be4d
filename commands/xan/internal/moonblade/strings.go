package moonblade

import (
	"html"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
	"github.com/vbash-dev/vbash/internal/text/printf"
)

func addStrings(l library) {
	l.addText("lower", strings.ToLower)
	l.addText("upper", strings.ToUpper)
	l.addText("html_unescape", html.UnescapeString)
	l.addText("unidecode", Unaccent)
	l.addText("escape_regex", EscapeRegex)
	for name, trim := range map[string]func(string, func(rune) bool) string{"trim": strings.TrimFunc, "ltrim": strings.TrimLeftFunc, "rtrim": strings.TrimRightFunc} {
		l.add(name, 1, 2, func(e *Env, args []Value) Value {
			if len(args) == 1 {
				return Text(trim(e.text(args[0]), unicode.IsSpace))
			}
			return Text(trim(e.text(args[0]), func(r rune) bool { e.Meter.Check(); return strings.ContainsRune(e.text(args[1]), r) }))
		})
	}
	for name, share := range map[string]int{"lpad": 2, "pad": 1, "rpad": 0} {
		l.add(name, 2, 3, func(e *Env, args []Value) Value { return pad(e, args, share) })
	}
	l.add("startswith", 2, 2, func(e *Env, a []Value) Value { return boolean(strings.HasPrefix(e.text(a[0]), e.text(a[1]))) })
	l.add("endswith", 2, 2, func(e *Env, a []Value) Value { return boolean(strings.HasSuffix(e.text(a[0]), e.text(a[1]))) })
	l.add("regex", 1, 1, func(e *Env, a []Value) Value { return Regex(e.Meter, e.text(a[0]), false) })
	l.add("count", 2, 2, func(e *Env, a []Value) Value { return count(a[1].Count(e.Meter, e.text(a[0]))) })
	l.add("replace", 3, 3, func(e *Env, a []Value) Value { return Text(a[1].Replace(e.Meter, e.text(a[0]), e.text(a[2]))) })
	l.add("repeat", 2, 2, func(e *Env, a []Value) Value { return Text(repeat(e, e.text(a[0]), a[1].int())) })
	l.add("match", 2, 3, match)
	l.add("split", 2, 3, split)
	l.add("fmt", 1, many, format)
	l.add("printf", 1, many, printfLike)
}

// Unaccent drops the accents of letters.
func Unaccent(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFD.String(text))
}

// EscapeRegex returns a pattern that matches just text.
func EscapeRegex(text string) string {
	var pattern []byte
	for _, b := range []byte(text) {
		if strings.IndexByte(`\.+*?()|[]{}^$#&-~`, b) >= 0 {
			pattern = append(pattern, '\\')
		}
		pattern = append(pattern, b)
	}
	return string(pattern)
}

func repeat(e *Env, text string, n int) string {
	n = max(n, 0)
	e.Meter.Room(budget.Mul(len(text), n))
	e.Meter.Alloc(len(text) * n)
	return strings.Repeat(text, n)
}

// pad puts so many halves of the filling on the left.
func pad(e *Env, args []Value, halves int) Value {
	text, filler := e.text(args[0]), e.text(optional(args, 2, Text(" ")))
	missing := max(args[1].int(), 0) - utf8.RuneCountInString(text)
	left := missing / 2 * halves
	if halves == 2 {
		left = missing
	}
	return Text(joinValues(e.Meter, []Value{Text(repeat(e, filler, left)), Text(text), Text(repeat(e, filler, missing-left))}, ""))
}

// Each yields the offsets of each match of v, a regex or a string, and then those of its groups.
func (v Value) Each(m *budget.Meter, text string) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		literal, groups := v.Cell(m), make([]int, 2)
		for from := 0; from <= len(text); {
			m.Check()
			if v.kind == kindRegex {
				groups = v.rich.re.FindStringSubmatch(m, text, from, groups)
			} else if i := strings.Index(text[from:], literal); i >= 0 {
				groups[0], groups[1] = from+i, from+i+len(literal)
			} else {
				groups = nil
			}
			if groups == nil || !yield(groups) {
				return
			}
			from = groups[1]
			if from == groups[0] {
				_, size := utf8.DecodeRuneInString(text[from:])
				from += max(size, 1)
			}
		}
	}
}

// Matches reports whether text holds v, a regex or a string.
func (v Value) Matches(m *budget.Meter, text string) bool {
	if v.kind == kindRegex {
		return v.rich.re.MatchString(m, text)
	}
	return strings.Contains(text, v.Cell(m))
}

// GroupNames returns the names of the groups of a regex, from the first on.
func (v Value) GroupNames() []string { return v.rich.re.GroupNames()[1:] }

// Count returns how often text holds v, a regex or a string.
func (v Value) Count(m *budget.Meter, text string) int {
	n := 0
	for range v.Each(m, text) {
		n++
	}
	return n
}

// Replace replaces each match of v in text. For a regex, $1 and ${name} in with stand for groups.
func (v Value) Replace(m *budget.Meter, text, with string) string {
	b, done := builder{m: m}, 0
	for groups := range v.Each(m, text) {
		b.add(text[done:groups[0]])
		done = groups[1]
		if v.kind == kindRegex {
			v.expand(&b, with, text, groups)
		} else {
			b.add(with)
		}
	}
	b.add(text[done:])
	return b.value().text
}

func (v Value) expand(b *builder, template, text string, groups []int) {
	for template != "" {
		literal, rest, found := strings.Cut(template, "$")
		b.add(literal)
		template = strings.TrimLeftFunc(rest, isNameRune)
		name := rest[:len(rest)-len(template)]
		if inner, after, closed := strings.Cut(rest, "}"); closed && rest[0] == '{' {
			name, template = inner[1:], after
		}
		switch {
		case !found:
		case name == "":
			b.add("$")
			template = strings.TrimPrefix(template, "$")
		default:
			i, err := strconv.Atoi(name)
			if err != nil {
				i = slices.Index(v.rich.re.GroupNames(), name)
			}
			b.add(group(text, groups, i).text)
		}
	}
}

func group(text string, groups []int, i int) Value {
	if i < 0 || i >= len(groups)/2 || groups[2*i] < 0 {
		return Value{}
	}
	return Text(text[groups[2*i]:groups[2*i+1]])
}

func match(e *Env, args []Value) Value {
	if args[1].kind != kindRegex {
		args[1].cannotCast("regex")
	}
	text := e.text(args[0])
	return group(text, args[1].rich.re.FindStringSubmatch(e.Meter, text, 0, nil), optional(args, 2, integer(0)).int())
}

func split(e *Env, args []Value) Value {
	text, most, done := e.text(args[0]), optional(args, 2, integer(-1)).int(), 0
	var parts []Value
	for groups := range args[1].Each(e.Meter, text) {
		if len(parts) == most {
			break
		}
		parts, done = append(ordjson.Grow(e.Meter, parts, 2), Text(text[done:groups[0]])), groups[1]
	}
	return list(append(parts, Text(text[done:])))
}

// format fills each {} with the next argument, or each {key} from a map.
func format(e *Env, args []Value) Value {
	b, template := builder{m: e.Meter}, e.text(args[0])
	for args = args[1:]; ; {
		literal, rest, _ := strings.Cut(template, "{")
		key, after, closed := strings.Cut(rest, "}")
		switch {
		case !closed || len(args) == 0:
			b.add(template)
			return b.value()
		case key == "":
			b.add(literal)
			b.add(args[0].Cell(e.Meter))
			args, template = args[1:], after
		case args[0].kind == kindMap && slices.Contains(args[0].rich.keys, key):
			b.add(literal)
			b.add(get(e, []Value{args[0], Text(key)}).Cell(e.Meter))
			template = after
		default:
			b.add(literal + "{")
			template = rest
		}
	}
}

func printfLike(e *Env, args []Value) Value {
	b, template := builder{m: e.Meter}, e.text(args[0])
	args = args[1:]
	if len(args) == 1 && args[0].kind == kindList {
		args = args[0].list()
	}
	for {
		literal, rest, found := strings.Cut(template, "%")
		b.add(literal)
		if !found {
			return b.value()
		}
		var spec printf.Spec
		spec, template = printf.Parse(rest)
		switch {
		case spec.Verb == '%':
			b.add("%")
			continue
		case len(args) == 0:
			fail("printf: too few arguments")
		case spec.Verb == 's':
			b.add(string(spec.AppendString(e.Meter, nil, e.text(args[0]))))
		case strings.IndexByte("diuoxX", spec.Verb) >= 0:
			b.add(string(spec.AppendInt(e.Meter, nil, int64(args[0].int()))))
		case strings.IndexByte("eEfFgG", spec.Verb) >= 0:
			b.add(string(spec.AppendFloat(e.Meter, nil, args[0].Float())))
		default:
			fail("printf: invalid directive")
		}
		args = args[1:]
	}
}
