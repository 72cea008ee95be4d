// Package regex matches the regular expressions of grep, sed, awk, jq, rg and
// the shell, on bytes and under the budget.
//
// Every dialect is parsed to one tree. A plain string is found by a byte search.
// Otherwise a lazily built DFA says whether and where a match lies, in linear time,
// and a backtracker fills in the groups. Patterns that no DFA can match, with
// back-references or lookaround, are left to the backtracker once a DFA for a
// looser pattern has agreed.
//
// The engines are our own because neither package regexp nor regexp2 can be
// stopped in the middle of a match or charged for memory, neither has both POSIX
// spans and back-references, and both are many times slower than GNU grep.
//
// Where POSIX leaves the groups of the longest match ambiguous, they are those
// that glibc picks: the first way to match in order of preference. In UTF-8, a
// byte that is no character matches only itself, never a dot or a class. Ranges
// go by code point, and case is folded one character at a time, so ß is not ss.
package regex

import (
	"sync"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/view"
)

// Syntax is a dialect of regular expressions.
type Syntax uint8

// The dialects before Perl find the leftmost longest match, and but for Emacs their
// dot matches a newline. The others find the first match in order of preference.
const (
	Basic    Syntax = iota // POSIX basic with GNU's operators: expr
	Extended               // POSIX extended with GNU's operators: bash's =~
	Awk                    // gawk's, with its escapes such as \n, \/, \" and \y
	Fixed                  // a literal string
	Emacs                  // find's default: Basic with a bare + and ?, and no intervals
	Perl                   // PCRE2: grep -P
	Onig                   // Oniguruma as jq uses it
	Rust                   // the regex crate as ripgrep 13 uses it
)

func (s Syntax) posix() bool { return s < Perl }

// Flags change how a pattern matches.
type Flags uint32

// The flags.
const (
	IgnoreCase  Flags = 1 << iota
	Multiline         // ^ and $ also match at a newline; in POSIX, a dot and [^x] then do not
	DotAll            // Perl, Onig, Rust: a dot matches a newline
	FreeSpacing       // Perl, Onig, Rust: white space and # comments are ignored
	Bytes             // characters are bytes, as in the C locale
	Longest           // Onig: the longest match wherever it starts (jq's "l")
	NotEmpty          // Onig: an empty match does not count (jq's "n")
	WholeWord         // no word character may touch the match
	WholeLine         // the match is all of the text, or with Multiline of a line
	List              // newlines separate patterns, of which any may match
	SmartCase         // IgnoreCase if the pattern has literals, and none in upper case
	NulLines          // for Multiline, lines end in NUL
	NoNewline         // Rust: a literal newline is an error
	Unicode           // Perl: \w, \d, \s and \b go beyond ASCII
	Grep              // grep's reading of odd patterns, such as a leading * or an open {
	Sed               // sed's reading of them
	CRLF              // Rust: $ also matches before a carriage return that ends a line
	Verbatim          // the pattern is a literal string, as for Fixed, but the syntax still picks among matches
)

// Error is a fault in a pattern.
type Error struct {
	Text       string // the real library's words, such as "Unmatched ( or \("
	Start, End int    // the bytes of the pattern that are at fault
}

func (e *Error) Error() string { return e.Text }

// Regexp is a compiled pattern. It is safe for concurrent use.
type Regexp struct {
	tree     *node
	syntax   Syntax
	flags    Flags
	names    []string
	warnings []string
	traits

	required needle     // in every text that has a match
	prefix   needle     // starts every match
	opening  bitmap     // the ASCII bytes that can start a match, and all the others
	behind   needle     // comes just before every match
	leads    [][]needle // every text that has a match has a clue from each; the best comes first
	spelled  bool       // the pattern is just the clues of the one lead, as alternatives

	// Two kinds of pattern have engines of their own.
	run        *charRun
	dictionary *dictionary

	programs [programKinds]struct {
		once sync.Once
		*program
	}
	machines sync.Pool
}

// Compile parses a pattern, or takes it from a bounded cache. The error is an *Error.
func Compile(pattern string, syntax Syntax, flags Flags) (*Regexp, error) {
	key := cacheKey{pattern, syntax, flags}
	if re := recall(key); re != nil {
		return re, nil
	}
	if d := newDictionary(pattern, syntax, flags); d != nil {
		return &Regexp{tree: &node{}, syntax: syntax, flags: flags, names: []string{""}, traits: traits{words: true}, dictionary: d}, nil
	}
	re, err := parse(pattern, syntax, flags)
	if err != nil {
		return nil, err
	}
	re.findLiterals()
	remember(key, re)
	return re, nil
}

// NumGroups returns the number of capturing groups, not counting the whole match.
func (re *Regexp) NumGroups() int { return len(re.names) - 1 }

// GroupNames returns each group's name or "", indexed by group number from 0,
// which is the whole match. The caller must not change the slice.
func (re *Regexp) GroupNames() []string { return re.names }

// Warnings returns what grep or gawk would warn of, such as "* at start of expression".
func (re *Regexp) Warnings() []string { return re.warnings }

// Size estimates the bytes that the pattern holds, for a caller that keeps many.
func (re *Regexp) Size() int {
	if re.dictionary != nil {
		return re.dictionary.size
	}
	return 1024 + 128*re.nodes + 48*re.tree.size
}

// CanTake reports whether a match may have the ASCII character c in it, or look at it.
func (re *Regexp) CanTake(c byte) bool { return re.tree.canTake(c) }

// Bytewise reports whether glibc would match the pattern a byte at a time even in
// UTF-8: it has no classes or ranges beyond ASCII, and no tests for words.
func (re *Regexp) Bytewise() bool { return !re.words && !re.wideSets && re.flags&IgnoreCase == 0 }

// Match reports whether b contains a match.
func (re *Regexp) Match(m *budget.Meter, b []byte) bool {
	first := 0
	switch {
	case re.spelled:
		return re.matchSpelled(m, b)
	case re.anchored && !re.prefix.begins(b):
		return false
	case len(re.required.text) > len(re.prefix.text) && re.required.index(m, b) < 0:
		return false
	case !re.anchored && re.prefix.text != "":
		first = re.prefix.index(m, b)
	}
	if first < 0 {
		return false
	}
	x := re.machine(m)
	ok := x.match(b, first)
	x.release()
	return ok
}

// Find returns the first match that starts at or after from. The bytes before
// from still count for ^, \b and lookbehind.
func (re *Regexp) Find(m *budget.Meter, b []byte, from int) (start, end int, ok bool) {
	if re.run != nil && from <= len(b) {
		if start, end, found, sure := re.run.find(m, b, from); sure {
			return start, end, found
		}
	}
	// In a long text, a word that is absent would be looked for to the end after each match of another.
	if re.spelled && from <= len(b) && (len(re.leads[0]) == 1 || len(b)-from <= shortText) {
		return re.findSpelled(m, b, from)
	}
	first := re.firstStart(m, b, from)
	if first < 0 {
		return 0, 0, false
	}
	if re.tree.op == nAssert && re.anchored && !re.loose { // a lone ^
		return 0, 0, true
	}
	x := re.machine(m)
	if g := x.find(b, from, first, false); g != nil {
		start, end, ok = g[0], g[1], true
	}
	x.release()
	return start, end, ok
}

// FindSubmatch is Find with groups: group i is b[g[2*i]:g[2*i+1]], and both
// offsets are -1 if it took no part. It reuses dst, and returns nil for no match.
func (re *Regexp) FindSubmatch(m *budget.Meter, b []byte, from int, dst []int) []int {
	if len(re.names) == 1 {
		if start, end, ok := re.Find(m, b, from); ok {
			return append(dst[:0], start, end)
		}
		return nil
	}
	first := re.firstStart(m, b, from)
	if first < 0 {
		return nil
	}
	x := re.machine(m)
	if g := x.find(b, from, first, true); g != nil {
		dst = append(dst[:0], g...)
	} else {
		dst = nil
	}
	x.release()
	return dst
}

// firstStart returns the first place where the literals allow a match, or -1.
func (re *Regexp) firstStart(m *budget.Meter, b []byte, from int) int {
	m.Poll()
	switch {
	case from > len(b), re.anchored && (from > 0 || !re.prefix.begins(b)):
		return -1
	case re.anchored:
		return 0
	case from == 0 && len(re.required.text) > len(re.prefix.text) && re.required.index(m, b) < 0:
		return -1
	case re.prefix.text == "":
		return from
	}
	if i := re.prefix.index(m, b[from:]); i >= 0 {
		return from + i
	}
	return -1
}

// MatchString is Match for a string.
func (re *Regexp) MatchString(m *budget.Meter, s string) bool { return re.Match(m, view.Bytes(s)) }

// FindString is Find for a string.
func (re *Regexp) FindString(m *budget.Meter, s string, from int) (start, end int, ok bool) {
	return re.Find(m, view.Bytes(s), from)
}

// FindStringSubmatch is FindSubmatch for a string.
func (re *Regexp) FindStringSubmatch(m *budget.Meter, s string, from int, dst []int) []int {
	return re.FindSubmatch(m, view.Bytes(s), from, dst)
}
