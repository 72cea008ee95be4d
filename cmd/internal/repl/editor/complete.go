package editor

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

const maxListed = 200

// complete extends head as far as the candidates agree, or else lists them.
func (e *Editor) complete(head string, candidates Completer) string {
	start, words := candidates(head)
	switch {
	case len(words) == 0:
		return head
	case len(words) == 1 && !strings.HasSuffix(words[0], "/"):
		return head[:start] + words[0] + " "
	}
	if common := commonPrefix(words); len(common) > len(head)-start {
		return head[:start] + common
	}
	width, _ := e.size()
	fmt.Fprint(e.terminal, e.prompt, head, "\n", columns(words, width))
	return head
}

func commonPrefix(words []string) string {
	common := words[0]
	for _, word := range words[1:] {
		for !strings.HasPrefix(word, common) {
			_, size := utf8.DecodeLastRuneInString(common)
			common = common[:len(common)-size]
		}
	}
	return common
}

// columns lists the words' last path elements across the screen.
func columns(words []string, width int) string {
	names := make([]string, min(len(words), maxListed))
	widest := 0
	for i := range names {
		names[i] = words[i][strings.LastIndex(strings.TrimSuffix(words[i], "/"), "/")+1:]
		widest = max(widest, utf8.RuneCountInString(names[i])+2)
	}
	var b strings.Builder
	perRow := max(width/widest, 1)
	for i, name := range names {
		if (i+1)%perRow == 0 || i == len(names)-1 {
			fmt.Fprintln(&b, name)
		} else {
			fmt.Fprintf(&b, "%-*s", widest, name)
		}
	}
	if len(words) > len(names) {
		fmt.Fprintf(&b, "... and %d more\n", len(words)-len(names))
	}
	return b.String()
}
