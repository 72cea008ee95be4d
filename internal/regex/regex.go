// Package regex matches the regular expressions of grep, sed, awk, jq and the shell.
package regex

import (
	"regexp"
	"strings"
	"unsafe"

	"github.com/vbash-dev/vbash/internal/budget"
)

// Syntax is a dialect of regular expressions.
type Syntax uint8

// The first four dialects find the leftmost longest match, and their dot matches
// a newline. The others find the first match in order of preference.
const (
	Basic    Syntax = iota // POSIX basic with GNU's operators: sed, expr
	Extended               // POSIX extended with GNU's operators: sed -E, bash's =~
	Awk                    // gawk's, with its escapes such as \n, \/, \" and \y
	Fixed                  // a literal string
	Perl                   // PCRE2: grep -P
	Onig                   // Oniguruma as jq uses it
)

// Flags change how a pattern matches.
type Flags uint32

// The flags.
const (
	IgnoreCase  Flags = 1 << iota
	Multiline         // ^ and $ also match at a newline
	DotAll            // Perl, Onig: a dot matches a newline
	FreeSpacing       // Perl, Onig: white space and # comments are ignored
	Bytes             // characters are bytes, as in the C locale
	Longest           // Onig: prefer the longest match (jq's "l")
	NotEmpty          // Onig: an empty match does not count (jq's "n")
)

// Regexp is a compiled pattern. It is safe for concurrent use.
type Regexp struct{ re *regexp.Regexp }

// Compile parses a pattern. The text of an error is the real library's, such as
// "Unmatched ( or \(".
func Compile(pattern string, syntax Syntax, flags Flags) (*Regexp, error) {
	switch syntax {
	case Fixed:
		pattern = regexp.QuoteMeta(pattern)
	case Basic:
		pattern = strings.NewReplacer(`\\`, `\\`, `\(`, `(`, `\)`, `)`, `\{`, `{`, `\}`, `}`, `\|`, `|`, `\+`, `+`, `\?`, `?`,
			`(`, `\(`, `)`, `\)`, `{`, `\{`, `}`, `\}`, `|`, `\|`, `+`, `\+`, `?`, `\?`).Replace(pattern)
	}
	if flags&IgnoreCase != 0 {
		pattern = "(?i)" + pattern
	}
	if flags&Multiline != 0 {
		pattern = "(?m)" + pattern
	}
	if flags&DotAll != 0 || syntax <= Fixed {
		pattern = "(?s)" + pattern
	}
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	if syntax <= Fixed {
		re.Longest()
	}
	return &Regexp{re}, nil
}

// NumGroups returns the number of capturing groups, not counting the whole match.
func (re *Regexp) NumGroups() int { return re.re.NumSubexp() }

// GroupNames returns each group's name or "", indexed by group number from 0,
// which is the whole match. The caller must not change the slice.
func (re *Regexp) GroupNames() []string { return re.re.SubexpNames() }

// Match reports whether b contains a match.
func (re *Regexp) Match(m *budget.Meter, b []byte) bool { m.Check(); return re.re.Match(b) }

// Find returns the first match that starts at or after from. The bytes before
// from still count for ^, \b and lookbehind.
func (re *Regexp) Find(m *budget.Meter, b []byte, from int) (start, end int, ok bool) {
	if g := re.FindSubmatch(m, b, from, nil); g != nil {
		return g[0], g[1], true
	}
	return 0, 0, false
}

// FindSubmatch is Find with groups: group i is b[g[2*i]:g[2*i+1]], and both
// offsets are -1 if it took no part. It reuses dst, and returns nil for no match.
func (re *Regexp) FindSubmatch(m *budget.Meter, b []byte, from int, dst []int) []int {
	m.Check()
	if from > len(b) {
		return nil
	}
	g := re.re.FindSubmatchIndex(b[from:])
	if g == nil {
		return nil
	}
	for i := range g {
		if g[i] >= 0 {
			g[i] += from
		}
	}
	return append(dst[:0], g...)
}

// MatchString is Match for a string.
func (re *Regexp) MatchString(m *budget.Meter, s string) bool { return re.Match(m, view(s)) }

// FindString is Find for a string.
func (re *Regexp) FindString(m *budget.Meter, s string, from int) (start, end int, ok bool) {
	return re.Find(m, view(s), from)
}

// FindStringSubmatch is FindSubmatch for a string.
func (re *Regexp) FindStringSubmatch(m *budget.Meter, s string, from int, dst []int) []int {
	return re.FindSubmatch(m, view(s), from, dst)
}

// view lends a string's bytes to the engines, which only read them.
func view(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
