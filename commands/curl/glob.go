package curl

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"
)

// glob is a URL with {a,b} sets and [1-9] ranges.
type glob []globPart

type globPart struct {
	count   int64
	choice  func(i int64) string
	literal bool
}

const maxGlobParts = 100

func parseGlob(url string, off bool) (glob, *failure) {
	var g glob
	var text []byte
	flush := func() {
		literal := string(text)
		g, text = append(g, globPart{1, func(int64) string { return literal }, true}), nil
	}
	for i := 0; i < len(url); i++ {
		complain := func(problem string, at int) *failure {
			return fail(malformedURL, "%s in URL position %d:\n%s\n%*s", problem, at, url, at, "^")
		}
		rest := url[i:]
		switch {
		case len(g) > maxGlobParts:
			return nil, complain("too many globs", i)
		case off || !strings.ContainsRune(`{}[]\`, rune(rest[0])):
			text = append(text, rest[0])
		case rest[0] == '\\':
			if len(rest) > 1 && strings.ContainsRune("{}[]", rune(rest[1])) {
				i++
			}
			text = append(text, url[i])
		case rest[0] == '{':
			inner, _, closed := strings.Cut(rest[1:], "}")
			if !closed {
				return nil, complain("unmatched brace", i+1)
			} else if nested := strings.IndexAny(inner, "{["); nested >= 0 {
				return nil, complain("nested brace", i+nested+2)
			} else if inner == "" {
				return nil, complain("empty string within braces", i+2)
			}
			flush()
			choices := strings.Split(inner, ",")
			g, i = append(g, globPart{count: int64(len(choices)), choice: func(i int64) string { return choices[i] }}), i+len(inner)+1
		case rest[0] == '[':
			inner, _, closed := strings.Cut(rest[1:], "]")
			if _, err := netip.ParseAddr(inner); closed && (inner == "" || err == nil) {
				text, i = append(text, rest[:len(inner)+2]...), i+len(inner)+1
				continue
			}
			part, ok := parseRange(inner)
			if !ok || !closed {
				return nil, complain("bad range", i+2)
			}
			flush()
			g, i = append(g, part), i+len(inner)+1
		default:
			return nil, complain("unmatched close brace/bracket", i+1)
		}
	}
	flush()
	return g, nil
}

// parseRange reads the inside of [1-9], [001-100:10] or [a-z].
func parseRange(text string) (globPart, bool) {
	text, stepText, stepped := strings.Cut(text, ":")
	step, err := strconv.ParseInt(stepText, 10, 32)
	if !stepped {
		step, err = 1, nil
	}
	first, last, _ := strings.Cut(text, "-")
	if err != nil || step < 1 || first == "" {
		return globPart{}, false
	}
	if len(first) == 1 && len(last) == 1 && first[0] >= 'A' && first <= last && last[0]-first[0] < 26 {
		return globPart{count: int64(last[0]-first[0])/step + 1, choice: func(i int64) string { return string(rune(int64(first[0]) + i*step)) }}, true
	}
	low, lowErr := strconv.ParseInt(first, 10, 62)
	high, highErr := strconv.ParseInt(last, 10, 62)
	choice := func(i int64) string { return fmt.Sprintf("%0*d", len(first), low+i*step) }
	return globPart{count: (high-low)/step + 1, choice: choice}, lowErr == nil && highErr == nil && low <= high
}

// expand yields each URL, with what each set or range stood for.
func (g glob) expand(yield func(url string, choices []string) bool) {
	for at := make([]int64, len(g)); ; {
		var url strings.Builder
		var choices []string
		for i, part := range g {
			choice := part.choice(at[i])
			url.WriteString(choice)
			if !part.literal {
				choices = append(choices, choice)
			}
		}
		if !yield(url.String(), choices) {
			return
		}
		i := len(g) - 1
		for ; i >= 0 && at[i] == g[i].count-1; i-- {
			at[i] = 0
		}
		if i < 0 {
			return
		}
		at[i]++
	}
}

// fillChoices replaces #1, #2 and so on in the name of an output.
func fillChoices(name string, choices []string) string {
	for i := len(choices); i > 0 && len(name) < 1<<16; i-- {
		name = strings.Replace(name, "#"+strconv.Itoa(i), choices[i-1], 16)
	}
	return name
}
