package shell

import (
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/shell/arith"
	"github.com/vbash-dev/vbash/internal/text/printf"
)

// Quoter quotes text in the several ways that bash does, under a shell's locale and budget.
type Quoter struct{ sh *State }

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

// Always quotes text as ${x@Q} does.
func (q Quoter) Always(text string) string {
	sh := q.sh
	sh.Meter.Alloc(4 * len(text))
	if printf.NeedsDollarQuote(text, sh.UTF8) {
		return printf.DollarQuote(text, sh.UTF8)
	}
	return SingleQuote(text)
}

// IfNeeded quotes text only if it needs it, as a trace does.
func (q Quoter) IfNeeded(text string) string {
	switch {
	case text == "" || hasMeta(text):
		q.sh.Meter.Alloc(4 * len(text))
		return SingleQuote(text)
	case printf.NeedsDollarQuote(text, q.sh.UTF8):
		return q.Always(text)
	}
	return text
}

// Double quotes text as declare -p does.
func (q Quoter) Double(text string) string {
	if printf.NeedsDollarQuote(text, q.sh.UTF8) {
		return q.Always(text)
	}
	q.sh.Meter.Alloc(2 * len(text))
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

// Key quotes a subscript, if it needs it.
func (q Quoter) Key(key string) string {
	if hasMeta(key) || key == "@" || printf.NeedsDollarQuote(key, q.sh.UTF8) {
		return q.Double(key)
	}
	return key
}

// Array returns an array's value as an assignment would give it.
func (q Quoter) Array(v *Var) string {
	sh := q.sh
	var b strings.Builder
	b.WriteByte('(')
	values := v.Values(&sh.Meter)
	for i, key := range v.Keys(&sh.Meter) {
		sh.Meter.Check()
		sh.Meter.Alloc(2*len(key) + 16)
		b.WriteString("[" + q.Key(key) + "]=" + q.Double(values[i]))
		if v.assoc != nil || i < len(values)-1 {
			b.WriteByte(' ')
		}
	}
	return b.String() + ")"
}

// Declaration returns the line that declare -p prints for a variable.
func (q Quoter) Declaration(name string, v *Var) string {
	text := "declare -" + v.Letters()
	if v.Letters() == "" {
		text += "-"
	}
	text += " " + name
	switch {
	case !v.IsSet():
		return text
	case v.IsArray():
		return text + "=" + q.Array(v)
	}
	return text + "=" + q.Double(v.Text())
}

// IfUnprintable quotes a name for a message, if it holds characters that do not show.
func (q Quoter) IfUnprintable(name string) string {
	if printf.NeedsDollarQuote(name, q.sh.UTF8) {
		return q.Always(name)
	}
	return name
}

// ParseInteger reads a decimal argument of a builtin, which may have blanks around it.
func ParseInteger(text string) (int64, bool) {
	if n, ok := arith.Decimal(text); ok {
		return n, true
	}
	n, err := strconv.ParseInt(strings.TrimRight(strings.TrimLeft(text, " \t\n\v\f\r"), " \t"), 10, 64)
	return n, err == nil
}
