package expr

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/commands/yq/internal/yamldoc"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/regex"
)

// textOf returns the text of what must be a string.
func (s scope) textOf(n *node, function string) string {
	if n.Kind != yamldoc.String {
		fail("%s can only operate on strings, and was given %s", function, s.describe(n))
	}
	return n.Value
}

// restyled returns a string in the place and the style of n.
func (s scope) restyled(n *node, text string) *node {
	result := s.str(text).TakePlaceOf(n)
	result.Style = n.Style
	return result
}

func (s scope) toString(n *node) string {
	n = n.Resolved()
	if n.IsScalar() {
		return n.Value
	}
	return strings.TrimRight(s.encode("yaml", n, 2), "\n")
}

func (s scope) join(items []*node, separator string) string {
	var parts []string
	for i, item := range items {
		if i > 0 {
			parts = append(parts, separator)
		}
		if !isNull(item) {
			parts = append(parts, item.Resolved().Value)
		}
	}
	return s.concat(parts...)
}

func (s scope) split(n *node, separator string) *node {
	list := s.sequence().TakePlaceOf(n)
	for part := range strings.SplitSeq(n.Value, separator) {
		if n.Value != "" {
			list.Add(yamldoc.New(s.m, yamldoc.String, part))
		}
	}
	return list
}

func (l library) addStrings() {
	for name, change := range map[string]func(string) string{"upcase": strings.ToUpper, "downcase": strings.ToLower, "trim": strings.TrimSpace} {
		l.derived(name, 0, func(s scope, n *node, _ []operator) *node {
			s.m.Room(2 * len(n.Value))
			return s.restyled(n, change(s.textOf(n, name)))
		})
	}
	l.derived("join", 1, func(s scope, n *node, args []operator) *node {
		return s.str(s.join(s.list(n, "join"), s.text(args[0], n)))
	})
	l.derived("split", 1, func(s scope, n *node, args []operator) *node {
		if n.Kind == yamldoc.Null {
			return nil
		}
		s.textOf(n, "split")
		return s.split(n, s.text(args[0], n))
	})
	l.derived("to_string", 0, func(s scope, n *node, _ []operator) *node {
		result := s.str(s.toString(n))
		if n.Kind != yamldoc.String {
			result.Style = yamldoc.DoubleQuoted
		}
		return result
	})
	l.derived("to_number", 0, func(s scope, n *node, _ []operator) *node {
		result := s.scalar(yamldoc.KindOf(n.Value), n.Value)
		if !result.IsNumber() {
			fail("cannot convert [%.60s], which is a %s, to a number", n.Value, s.describe(n))
		}
		return result
	})
}

func (l library) addPatterns() {
	for _, arity := range []int{1, 2} {
		l.derived("test", arity, func(s scope, n *node, args []operator) *node {
			return s.bool(len(s.search(n, args, "test")) > 0)
		})
		for name, describe := range map[string]func(s scope, text string, match []int) *node{"match": describeMatch, "capture": namedGroups} {
			l.define(name, arity, func(args []operator) operator {
				return each(func(s scope, n *node) (out []*node) {
					for _, match := range s.search(n.Resolved(), args, name) {
						out = append(out, describe(s, n.Resolved().Value, match).TakePlaceOf(n))
					}
					return out
				})
			})
		}
	}
	l.derived("sub", 2, func(s scope, n *node, args []operator) *node {
		text, template := s.textOf(n, "sub"), s.text(args[1], n)
		var out []byte
		done := 0
		for _, match := range s.findAll(s.text(args[0], n), text, true) {
			out = s.expand(s.write(out, text[done:match[0]]), template, text, match)
			done = match[1]
		}
		return s.restyled(n, string(s.write(out, text[done:])))
	})
}

func (s scope) write(buf []byte, text string) []byte {
	return append(budget.Grow(s.m, buf, len(text), 1), text...)
}

// search finds the first match of the pattern in args, or with the flag "g" all.
func (s scope) search(n *node, args []operator, function string) [][]int {
	flags := ""
	if len(args) > 1 {
		flags = s.text(args[1], n)
	}
	if strings.Trim(flags, "g") != "" {
		fail(`'%.20s' is not a valid option for %s. To ignore case, use an expression like match("(?i)cat")`, flags, function)
	}
	return s.findAll(s.text(args[0], n), s.textOf(n, function), flags != "")
}

// findAll leaves the compiled pattern in s.regexp.
func (s scope) findAll(pattern, text string, all bool) (matches [][]int) {
	if s.regexp == nil || pattern != s.pattern {
		re, err := regex.Compile(strings.ReplaceAll(pattern, "(?<", "(?P<"), regex.Rust, 0)
		if err != nil {
			fail("error parsing regexp %.60q: %s", pattern, err)
		}
		s.pattern, s.regexp = pattern, re
	}
	for from, lastEnd := 0, -1; from <= len(text) && (all || matches == nil); {
		match := s.regexp.FindStringSubmatch(s.m, text, from, nil)
		if match == nil {
			break
		}
		if match[1] > lastEnd {
			s.m.Alloc(48 + 8*len(match))
			matches = append(matches, match)
		}
		from, lastEnd = match[1], match[1]
		if match[0] == match[1] {
			_, size := utf8.DecodeRuneInString(text[from:])
			from += max(size, 1)
		}
	}
	return matches
}

// expand appends a template, with a match's groups in place of $1, ${1} and ${name}.
func (s scope) expand(out []byte, template, text string, match []int) []byte {
	for {
		before, after, found := strings.Cut(template, "$")
		out = s.write(out, before)
		if !found {
			return out
		}
		name, rest := cutName(after)
		group, err := strconv.Atoi(name)
		if err != nil {
			group = slices.Index(s.regexp.GroupNames(), name)
		}
		switch {
		case name == "":
			out, rest = s.write(out, "$"), strings.TrimPrefix(after, "$")
		case group >= 0 && group < len(match)/2 && match[2*group] >= 0:
			out = s.write(out, text[match[2*group]:match[2*group+1]])
		}
		template = rest
	}
}

// cutName takes NAME or {TEXT} from what follows a dollar sign.
func cutName(text string) (name, rest string) {
	if inside, braced := strings.CutPrefix(text, "{"); braced {
		if name, rest, closed := strings.Cut(inside, "}"); closed {
			return name, rest
		}
	}
	rest = strings.TrimLeft(text, wordBytes)
	return text[:len(text)-len(rest)], rest
}

func (s scope) group(text string, match []int, i int) *node {
	if match[2*i] < 0 {
		return s.null()
	}
	return s.str(text[match[2*i]:match[2*i+1]])
}

func describeMatch(s scope, text string, match []int) *node {
	describe := func(i int) *node {
		return s.mapping().Add(s.str("string"), s.group(text, match, i), s.str("offset"), s.int(match[2*i]), s.str("length"), s.int(match[2*i+1]-match[2*i]))
	}
	captures := s.sequence()
	for i, name := range s.regexp.GroupNames()[1:] {
		capture := describe(i + 1)
		if name != "" {
			capture.Add(s.str("name"), s.str(name))
		}
		captures.Add(capture)
	}
	return describe(0).Add(s.str("captures"), captures)
}

func namedGroups(s scope, text string, match []int) *node {
	result := s.mapping()
	for i, name := range s.regexp.GroupNames()[1:] {
		result.Add(s.str(name), s.group(text, match, i+1))
	}
	return result
}
