// Package glob matches shell patterns: *, ?, brackets and bash's extended forms.
// A backslash quotes the next character. Matching takes polynomial time and stops
// with the budget.
package glob

import (
	"strings"
	"unicode/utf8"
)

// Flags changes how a pattern matches.
type Flags uint8

// The flags of Compile.
const (
	Fold     Flags = 1 << iota // ignore case
	Ext                        // ?(), *(), +(), @() and !() are operators
	Pathname                   // only a literal matches a slash
	Period                     // only a literal matches a leading dot
	Bytes                      // characters are bytes, not UTF-8
)

type kind uint8

const (
	literal kind = iota
	anyChar
	star
	bracket
	group
)

type node struct {
	kind kind
	op   byte // of a group
	text string
	set  *charSet
	alts [][]node
}

// Pattern is a compiled pattern. It is immutable.
type Pattern struct {
	nodes  []node
	flags  Flags
	groups bool
}

// Deeper groups than maxNesting are literal text, which bounds the recursion.
const maxNesting = 64

// NodeCost is the most memory that Compile takes for each byte of a pattern.
const NodeCost = 64

// Compile compiles a pattern. Whatever is malformed stands for itself.
func Compile(pattern string, flags Flags) *Pattern {
	p := &Pattern{flags: flags}
	p.nodes = p.sequence(pattern, 0)
	return p
}

// Flags returns the flags that the pattern was compiled with.
func (p *Pattern) Flags() Flags { return p.flags }

func (p *Pattern) sequence(s string, depth int) []node {
	var nodes []node
	var text []byte
	add := func(n node) {
		if len(text) > 0 {
			nodes, text = append(nodes, node{text: string(text)}), text[:0]
		}
		if last := len(nodes) - 1; n.kind != literal && (n.kind != star || last < 0 || nodes[last].kind != star) {
			nodes = append(nodes, n)
		}
	}
	// Only a few brackets that never close are tried, or a run of them would be quadratic.
	groups, bracketTries := p.flags&Ext != 0 && depth < maxNesting, 8
	for i := 0; i < len(s); i++ {
		c := s[i]
		if groups && opensGroup(s[i:]) {
			alts, size := splitGroup(s[i+2:])
			if size == 0 { // As in bash, a group that never closes makes all the rest literal.
				text = append(text, s[i:]...)
				break
			}
			n := node{kind: group, op: c}
			for _, alt := range alts {
				n.alts = append(n.alts, p.sequence(alt, depth+1))
			}
			add(n)
			p.groups, i = true, i+1+size
			continue
		}
		switch {
		case c == '*':
			add(node{kind: star})
		case c == '?':
			add(node{kind: anyChar})
		case c == '[' && bracketTries > 0:
			if set, size := parseSet(s[i+1:], p.flags); set != nil {
				add(node{kind: bracket, set: set})
				i += size
			} else {
				text = append(text, c)
				bracketTries--
			}
		case c == '\\' && i+1 < len(s):
			i++
			text = append(text, s[i])
		default:
			text = append(text, c)
		}
	}
	add(node{})
	return nodes
}

func opensGroup(s string) bool {
	return len(s) > 1 && s[1] == '(' && strings.IndexByte("?*+@!", s[0]) >= 0
}

// splitGroup returns a group's alternatives and its size with the ")", or size 0.
func splitGroup(s string) (alts []string, size int) {
	depth, start := 0, 0
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case '[':
			if set, n := parseSet(s[i+1:min(len(s), i+256)], 0); set != nil {
				i += n
			} else if !strings.Contains(s[i:], "]") {
				return nil, 0
			}
		case '(':
			depth++
		case '|':
			if depth == 0 {
				alts, start = append(alts, s[start:i]), i+1
			}
		case ')':
			depth--
			if depth < 0 {
				return append(alts, s[start:i]), i + 1
			}
		}
	}
	return nil, 0
}

// HasMeta reports whether pattern can match anything but one literal text.
func HasMeta(pattern string, flags Flags) bool {
	open := false
	for i := 0; i < len(pattern); i++ {
		switch pattern[i] {
		case '*', '?':
			return true
		case '[':
			open = true
		case '/':
			open = false
		case ']':
			if open {
				return true
			}
		case '\\':
			i++
		case '+', '@', '!':
			if flags&Ext != 0 && opensGroup(pattern[i:]) {
				return true
			}
		}
	}
	return false
}

// AppendQuoted appends a pattern that matches exactly text.
func AppendQuoted(dst []byte, text string) []byte {
	for i := range len(text) {
		switch text[i] {
		case '*', '?', '[', ']', '\\', '(', ')', '|', '+', '@', '!', '-', '^':
			dst = append(dst, '\\')
		}
		dst = append(dst, text[i])
	}
	return dst
}

// Unquote removes the backslashes of a pattern that has no operators.
func Unquote(pattern string) string {
	if !strings.Contains(pattern, `\`) {
		return pattern
	}
	text := make([]byte, 0, len(pattern))
	for i := 0; i < len(pattern); i++ {
		if pattern[i] == '\\' && i+1 < len(pattern) {
			i++
		}
		text = append(text, pattern[i])
	}
	return string(text)
}

// rawByte is added to a byte that is no character, to keep it apart from all that are.
const rawByte = 0x110000

func decode(s string, flags Flags) (rune, int) {
	if s[0] < utf8.RuneSelf {
		return rune(s[0]), 1
	}
	if r, size := utf8.DecodeRuneInString(s); size > 1 && flags&Bytes == 0 {
		return r, size
	}
	return rawByte + rune(s[0]), 1
}

// Empty reports whether the pattern is the empty string.
func (p *Pattern) Empty() bool { return len(p.nodes) == 0 }
