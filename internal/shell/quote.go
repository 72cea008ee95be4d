package shell

import (
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/printf"
)

// SingleQuote puts text in single quotes.
func SingleQuote(text string) string {
	if text == "'" {
		return `\'`
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func hasMeta(text string) bool {
	return strings.ContainsAny(text, " \t\n'\"\\|&;()<>!{}*[?]^$`") || strings.HasPrefix(text, "#") ||
		strings.HasPrefix(text, "~") || strings.Contains(text, "=~") || strings.Contains(text, ":~")
}

// Quote quotes text as ${x@Q} does.
func (sh *State) Quote(text string) string {
	sh.Meter.Alloc(4 * len(text))
	if printf.NeedsDollarQuote(text, sh.UTF8) {
		return printf.DollarQuote(text, sh.UTF8)
	}
	return SingleQuote(text)
}

// TraceQuote quotes text only if it needs it, as a trace does.
func (sh *State) TraceQuote(text string) string {
	switch {
	case text == "" || hasMeta(text):
		sh.Meter.Alloc(4 * len(text))
		return SingleQuote(text)
	case printf.NeedsDollarQuote(text, sh.UTF8):
		return sh.Quote(text)
	}
	return text
}

// DoubleQuote quotes text as declare -p does.
func (sh *State) DoubleQuote(text string) string {
	if printf.NeedsDollarQuote(text, sh.UTF8) {
		return sh.Quote(text)
	}
	sh.Meter.Alloc(2 * len(text))
	quoted := append(make([]byte, 0, len(text)+2), '"')
	for i := range len(text) {
		if strings.IndexByte("\"\\$`", text[i]) >= 0 {
			quoted = append(quoted, '\\')
		}
		quoted = append(quoted, text[i])
	}
	return string(append(quoted, '"'))
}

// AttrLetters pairs each attribute with its letter, in the order of declare -p.
var AttrLetters = []struct {
	Letter byte
	Attr   Attrs
}{
	{'a', Indexed}, {'A', Associative}, {'i', Integer}, {'n', Nameref}, {'r', ReadOnly}, {'t', Traced}, {'x', Exported},
	{'c', Capital}, {'l', Lower}, {'u', Upper},
}

// Letters returns the variable's attributes as ${x@a} does. v may be nil.
func (v *Var) Letters() string {
	var letters []byte
	for _, a := range AttrLetters {
		if v.Is(a.Attr) {
			letters = append(letters, a.Letter)
		}
	}
	return string(letters)
}

// QuoteKey quotes a subscript, if it needs it.
func (sh *State) QuoteKey(key string) string {
	if hasMeta(key) || key == "@" || printf.NeedsDollarQuote(key, sh.UTF8) {
		return sh.DoubleQuote(key)
	}
	return key
}

// ArrayText returns an array's value as an assignment would give it.
func (sh *State) ArrayText(v *Var) string {
	var b strings.Builder
	b.WriteByte('(')
	values := v.Values(&sh.Meter)
	for i, key := range v.Keys(&sh.Meter) {
		sh.Meter.Check()
		sh.Meter.Alloc(2*len(key) + 16)
		b.WriteString("[" + sh.QuoteKey(key) + "]=" + sh.DoubleQuote(values[i]))
		if v.assoc != nil || i < len(values)-1 {
			b.WriteByte(' ')
		}
	}
	return b.String() + ")"
}

// Declaration returns the line that declare -p prints for a variable.
func (sh *State) Declaration(name string, v *Var) string {
	text := "declare -" + v.Letters()
	if v.Letters() == "" {
		text += "-"
	}
	text += " " + name
	switch {
	case !v.IsSet():
		return text
	case v.IsArray():
		return text + "=" + sh.ArrayText(v)
	}
	return text + "=" + sh.DoubleQuote(v.Text())
}

// Printable quotes a name for a message, if it holds characters that do not show.
func (sh *State) Printable(name string) string {
	if printf.NeedsDollarQuote(name, sh.UTF8) {
		return sh.Quote(name)
	}
	return name
}

// ParseInteger reads a decimal argument of a builtin, which may have blanks around it.
func ParseInteger(text string) (int64, bool) {
	n, err := strconv.ParseInt(strings.TrimRight(strings.TrimLeft(text, " \t\n\v\f\r"), " \t"), 10, 64)
	return n, err == nil
}
