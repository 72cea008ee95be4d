package rg

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/regex"
)

// patterns gathers those of -e and -f, or else takes the first operand.
func (s *search) patterns() []string {
	if s.report == listAll {
		return nil
	}
	c, all := s.call, s.values("regexp")
	if all == nil && !s.has("file") {
		if len(s.operands) == 0 {
			s.misuse("The following required arguments were not provided:\n    <PATTERN>")
		}
		all, s.operands = s.operands[:1], s.operands[1:]
	}
	for _, name := range s.values("file") {
		data, err := c.ReadFile(name)
		if err != nil {
			fatal(c, "%s: %s", name, reason(err))
		}
		for line := range strings.Lines(string(data)) {
			c.Meter.Alloc(3*len(line) + 64)
			all = append(all, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
		}
	}
	return all
}

// quoteLiteral escapes the operators of a regular expression.
func quoteLiteral(text string) string {
	var out []byte
	for i := range len(text) {
		if strings.IndexByte(`\.+*?()|[]{}^$#&-~`, text[i]) >= 0 {
			out = append(out, '\\')
		}
		out = append(out, text[i])
	}
	return string(out)
}

func (s *search) joinPatterns(patterns []string) string {
	fixed, wholeLine := s.has("fixed-strings"), s.last("word-regexp", "line-regexp").name == "line-regexp"
	parts := make([]string, len(patterns))
	for i, text := range patterns {
		checkUTF8(s.call, text)
		if fixed {
			text = quoteLiteral(text)
		}
		if wholeLine {
			text = "^(?:" + text + ")$"
		}
		parts[i] = text
	}
	return strings.Join(parts, "|")
}

func checkUTF8(c *tool.Call, pattern string) {
	for i, r := range pattern {
		if r == utf8.RuneError && !strings.HasPrefix(pattern[i:], "\uFFFD") {
			fatal(c, "found invalid UTF-8 in pattern at byte offset %d: %s\\x%02X%s (disable Unicode mode and use hex escape "+
				"sequences to match arbitrary bytes in a pattern, e.g., '(?-u)\\xFF')", i, pattern[:i], pattern[i], pattern[i+1:])
		}
	}
}

func (s *search) patternFlags() regex.Flags {
	flags := regex.Unicode
	if s.last("no-unicode", "no-pcre2-unicode").name != "" {
		flags = regex.Bytes
	}
	if s.has("multiline") || s.delim != '\n' {
		flags |= regex.Multiline
	}
	switch s.last("ignore-case", "case-sensitive", "smart-case").name {
	case "ignore-case":
		flags |= regex.IgnoreCase
	case "smart-case":
		flags |= regex.SmartCase
	}
	if s.last("word-regexp", "line-regexp").name == "word-regexp" {
		flags |= regex.WholeWord
	}
	if s.has("multiline") && s.has("multiline-dotall") {
		flags |= regex.DotAll
	}
	if s.has("multiline") && s.crlf {
		flags |= regex.CRLF
	}
	return flags
}

// compileList returns the faster form of many plain patterns, or nil.
func (s *search) compileList(patterns []string) *regex.Regexp {
	text, flags := strings.Join(patterns, "\n"), s.patternFlags()|regex.List
	plain := s.has("fixed-strings") || !strings.ContainsAny(text, `\.*[^$+?(){|`)
	if len(patterns) < 100 || !plain || flags&regex.Multiline != 0 || strings.Count(text, "\n") >= len(patterns) {
		return nil
	}
	if s.last("word-regexp", "line-regexp").name == "line-regexp" {
		flags |= regex.WholeLine
	}
	if s.has("fixed-strings") {
		flags |= regex.Verbatim
	}
	re, _ := regex.Compile(text, regex.Rust, flags) // the other form reports any error
	return re
}

func (s *search) compile(patterns []string) {
	s.re = s.compileList(patterns)
	if s.re == nil {
		s.compileJoined(patterns)
	}
	s.call.Meter.Alloc(s.re.Size())
	s.multiline = s.has("multiline") && s.re.CanTake(s.delim)
	if f := s.last("replace"); f.name != "" && s.report == showLines {
		s.replacing, s.template = true, parseTemplate(s.call.Meter, f.value, s.re.GroupNames())
	}
}

func (s *search) compileJoined(patterns []string) {
	text, flags := s.joinPatterns(patterns), s.patternFlags()
	engine := s.last("engine", "pcre2", "auto-hybrid-regex")
	perl := engine.name == "pcre2" || engine.value == "pcre2"
	var err error
	if !perl {
		own := flags
		if !s.has("multiline") && s.delim == '\n' {
			own |= regex.NoNewline
		}
		s.re, err = regex.Compile(text, regex.Rust, own)
		perl = err != nil
		if perl && engine.name != "auto-hybrid-regex" && engine.value != "auto" {
			fatal(s.call, "%s", explain(text, err))
		}
	}
	if perl {
		if s.re, err = regex.Compile(text, regex.Perl, flags); err != nil {
			fault, _ := errors.AsType[*regex.Error](err)
			fatal(s.call, "PCRE2: error compiling pattern at offset %d: %s", fault.End, err)
		}
	}
}

// explain lays out the error of a pattern, with a mark under the fault.
func explain(pattern string, err error) string {
	fault, _ := errors.AsType[*regex.Error](err)
	switch fault.Text {
	case regex.TooBig:
		return fault.Text
	case regex.LiteralNewline:
		return fault.Text + "\n\nConsider enabling multiline mode with the --multiline flag (or -U for short).\n" +
			"When multiline mode is enabled, new line characters can be matched."
	}
	start := min(fault.Start, len(pattern))
	before, marked := pattern[:start], pattern[start:min(max(fault.End, start), len(pattern))]
	text := fmt.Sprintf("regex parse error:\n    %s\n    %s%s\nerror: %s", pattern,
		strings.Repeat(" ", utf8.RuneCountInString(before)), strings.Repeat("^", max(utf8.RuneCountInString(marked), 1)), fault.Text)
	if strings.HasSuffix(fault.Text, "not supported") {
		text += "\n\nConsider enabling PCRE2 with the --pcre2 flag, which can handle backreferences\nand look-around."
	}
	return text
}

// templatePart is some text of a replacement, and then a group or -1.
type templatePart struct {
	text  string
	group int
}

func parseTemplate(m *budget.Meter, text string, groupNames []string) []templatePart {
	var parts []templatePart
	for text != "" {
		m.Alloc(48)
		literal, rest, found := strings.Cut(text, "$")
		part := templatePart{literal, -1}
		if name, after := cutGroupName(rest); name != "" {
			part.group, rest = groupIndex(name, groupNames), after
		} else if found {
			part.text, rest = text[:len(literal)+1], strings.TrimPrefix(rest, "$")
		}
		parts, text = append(parts, part), rest
	}
	return parts
}

// cutGroupName reads the name or {name} that starts text, if one does.
func cutGroupName(text string) (name, rest string) {
	text, braced := strings.CutPrefix(text, "{")
	rest = strings.TrimLeftFunc(text, func(r rune) bool {
		return r == '_' || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z'
	})
	name = text[:len(text)-len(rest)]
	if !braced {
		return name, rest
	}
	if rest, closed := strings.CutPrefix(rest, "}"); closed {
		return name, rest
	}
	return "", ""
}

func groupIndex(name string, groupNames []string) int {
	n, err := strconv.Atoi(name)
	for i, groupName := range groupNames {
		if err == nil && i == n || groupName == name {
			return i
		}
	}
	return -1
}

// span is where a match lies.
type span struct{ start, end int }

// eachMatch calls f with the groups of each match that starts in text[from:to].
func (s *search) eachMatch(text []byte, from, to int, withGroups bool, f func(groups []int)) {
	m, lastEnd := s.call.Meter, -1
	for pos := from; pos < to; {
		if withGroups {
			s.groups = s.re.FindSubmatch(m, text, pos, s.groups)
		} else if start, end, ok := s.re.Find(m, text, pos); ok {
			s.groups = append(s.groups[:0], start, end)
		} else {
			return
		}
		if s.groups == nil || s.groups[0] >= to {
			return
		}
		start, end := s.groups[0], s.groups[1]
		pos = end
		if start == end {
			pos++
		}
		if end != lastEnd { // an empty match right after another does not count
			lastEnd = end
			f(s.groups)
		}
	}
}

// findMatches fills s.spans with the matches in a line, and returns the text that
// they lie in, which under -r has the replacements.
func (s *search) findMatches(line []byte, offset int64, ended bool) []byte {
	m, text, from := s.call.Meter, s.withoutCR(line), 0
	if s.multiline {
		text, from = s.file.whole, int(offset)
	}
	end, to := from+len(line), from+len(line)
	if ended {
		to++
	}
	s.spans, s.replaced = s.spans[:0], s.replaced[:0]
	copied := from
	s.eachMatch(text, from, to, s.replacing, func(groups []int) {
		found := span{groups[0] - from, min(groups[1], to) - from}
		if s.replacing {
			s.addReplaced(text[copied:groups[0]])
			found.start = len(s.replaced)
			s.expand(text, groups)
			found.end, copied = len(s.replaced), groups[1]
		}
		s.spans = append(budget.Grow(m, s.spans, 1, 16), found)
	})
	if !s.replacing || len(s.spans) == 0 {
		return line
	}
	s.file.tookEnd = copied > end
	s.addReplaced(line[min(copied, end)-from:])
	return s.replaced
}

func (s *search) addReplaced(text []byte) {
	s.replaced = budget.Append(s.call.Meter, s.replaced, text)
}

func (s *search) expand(text []byte, groups []int) {
	for _, part := range s.template {
		s.addReplaced([]byte(part.text))
		if at := 2 * part.group; at >= 0 && groups[at] >= 0 {
			s.addReplaced(text[groups[at]:groups[at+1]])
		}
	}
}
