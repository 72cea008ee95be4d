package expand

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/shell"
)

// braces expands a word's text, before anything else is made of it.
func braces(sh *shell.State, text string, depth int) []string {
	sh.Meter.Nest(depth, 500)
	results := []string{""}
	start := 0 // The text from here on is not in results yet.
	for i := 0; i < len(text); i += unitLen(text[i:]) {
		if text[i] != '{' {
			continue
		}
		sh.Meter.Check()
		if items, size := braceItems(sh, text[i:], depth); size > 0 {
			results = product(sh, results, text[start:i], items)
			start = i + size
			i = start - 1
		}
	}
	if start == len(text) {
		return results
	}
	return product(sh, results, text[start:], []string{""})
}

func product(sh *shell.State, heads []string, middle string, tails []string) []string {
	if len(heads) == 1 && heads[0] == "" && middle == "" {
		return tails
	}
	sh.Meter.Alloc(budget.Mul(budget.Mul(len(heads), len(tails)), fieldCost))
	out := make([]string, 0, len(heads)*len(tails))
	for _, head := range heads {
		for _, tail := range tails {
			sh.Meter.Check()
			sh.Meter.Alloc(len(head) + len(middle) + len(tail))
			out = append(out, head+middle+tail)
		}
	}
	return out
}

// unitLen returns the length of the byte, quote or substitution that s starts with.
func unitLen(s string) int {
	var closers []byte
	for i := 0; i < len(s); i++ {
		var inside byte
		if len(closers) > 0 {
			inside = closers[len(closers)-1]
		}
		switch c := s[i]; {
		case c == inside:
			closers = closers[:len(closers)-1]
		case inside == '\'':
		case c == '\\':
			i++
		case inside == '`':
		case c == '$' && i+1 < len(s) && (s[i+1] == '{' || s[i+1] == '('):
			i++
			closers = append(closers, map[byte]byte{'{': '}', '(': ')'}[s[i]])
		case c == '`', inside != '"' && (c == '"' || c == '\''):
			closers = append(closers, c)
		case c == '(' && inside == ')', c == '{' && inside == '}':
			closers = append(closers, inside)
		}
		if len(closers) == 0 {
			return min(i+1, len(s))
		}
	}
	return len(s)
}

// braceItems expands the {...} that s starts with, and returns its length, or 0.
func braceItems(sh *shell.State, s string, depth int) (items []string, size int) {
	var parts []string
	level, start := 0, 1
	for i := 1; i < len(s); i += unitLen(s[i:]) {
		switch c := s[i]; {
		case c == '{':
			level++
		case c == '}' && level > 0:
			level--
		case c == ',' && level == 0:
			sh.Meter.Alloc(fieldCost)
			parts, start = append(parts, s[start:i]), i+1
		case c == '}' && parts == nil:
			items = sequence(sh, s[1:i])
			if items != nil {
				return items, i + 1
			} else if i == 1 || strings.Contains(s[:i], "..") {
				return nil, 0
			}
		case c == '}':
			for _, part := range append(parts, s[start:i]) {
				items = append(items, braces(sh, part, depth+1)...)
			}
			return items, i + 1
		}
	}
	return nil, 0
}

func isLetter(s string) bool { return len(s) == 1 && s[0]|0x20 >= 'a' && s[0]|0x20 <= 'z' }

// sequence expands x..y or x..y..step, or returns nil.
func sequence(sh *shell.State, text string) []string {
	bounds := strings.SplitN(text, "..", 3)
	if len(bounds) < 2 {
		return nil
	}
	step, err := strconv.ParseInt(append(bounds, "1")[2], 10, 64)
	first, err1 := strconv.ParseInt(bounds[0], 10, 64)
	last, err2 := strconv.ParseInt(bounds[1], 10, 64)
	letters := isLetter(bounds[0]) && isLetter(bounds[1])
	if letters {
		first, last = int64(bounds[0][0]), int64(bounds[1][0])
	}
	step = max(step, -step, 1)
	if err != nil || !letters && (err1 != nil || err2 != nil) {
		return nil
	}
	width := 0
	for _, bound := range bounds[:2] {
		if digits := strings.TrimPrefix(bound, "-"); len(digits) > 1 && digits[0] == '0' {
			width = max(len(bounds[0]), len(bounds[1]))
		}
	}
	count := min(uint64(max(first, last)-min(first, last))/uint64(step), 1<<31-2) + 1
	sh.Meter.Alloc(budget.Mul(int(count), fieldCost+8+width))
	if last < first {
		step = -step
	}
	items := make([]string, count)
	for i := range items {
		sh.Meter.Check()
		switch n := first + int64(i)*step; {
		case letters && !isLetter(string(rune(n))):
			items[i] = "'" + strings.Trim(string(rune(n)), `\`) + "'"
		case letters:
			items[i] = string(rune(n))
		case width > 0:
			items[i] = fmt.Sprintf("%0*d", width, n)
		default:
			items[i] = strconv.FormatInt(n, 10)
		}
	}
	return items
}
