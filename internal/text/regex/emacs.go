package regex

import "strings"

// FromEmacs rewrites the syntax of find and tac as Basic. In it + and ? need no
// backslash, and there are no intervals or character classes.
func FromEmacs(text string) string {
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '+' || c == '?':
			b.WriteByte('\\')
		case c == '\\' && i+1 < len(text):
			i++
			if strings.IndexByte("+?{}", text[i]) < 0 {
				b.WriteByte('\\')
			}
		case c == '[':
			first := len(text) - len(strings.TrimPrefix(text[i+1:], "^"))
			end := strings.IndexByte(text[min(first+1, len(text)):], ']')
			if end < 0 {
				return b.String() + text[i:]
			}
			b.WriteString("[" + strings.ReplaceAll(text[i+1:first+1+end], "[:", "[.[.]:"))
			i = first + 1 + end
		}
		b.WriteByte(text[i])
	}
	return b.String()
}
