package yamldoc

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// Append adds v to buf as a document in block style, indented by step spaces a level.
func Append(m *budget.Meter, buf []byte, v ordjson.Value, step int) []byte {
	w := writer{m: m, buf: buf, step: step, sequenceStep: step}
	w.document(v)
	return w.buf
}

type writer struct {
	m            *budget.Meter
	buf          []byte
	step         int
	sequenceStep int // how far a sequence is indented under its key
	depth        int
}

func (w *writer) text(s string) { w.buf = append(ordjson.Grow(w.m, w.buf, len(s)), s...) }

func (w *writer) pad(n int) {
	for w.buf = ordjson.Grow(w.m, w.buf, n); n > 0; n-- {
		w.buf = append(w.buf, ' ')
	}
}

// padTo indents a line, unless it has begun, as after a dash.
func (w *writer) padTo(column int) {
	if len(w.buf) == 0 || w.buf[len(w.buf)-1] == '\n' {
		w.pad(column)
	}
}

func (w *writer) descend() {
	w.depth++
	w.m.Check()
	w.m.Nest(w.depth, maxDepth)
}

// hasEntries reports whether v is an array or an object that is not empty.
func hasEntries(v ordjson.Value) bool {
	return v.Array() != nil && v.Array().Len() > 0 || v.Object() != nil && v.Object().Len() > 0
}

func (w *writer) document(v ordjson.Value) {
	if hasEntries(v) {
		w.block(v, 0)
		return
	}
	w.inline(v, plain, false)
	w.text("\n")
}

// block writes the entries of v, each at column.
func (w *writer) block(v ordjson.Value, column int) {
	w.descend()
	for _, item := range v.Items() {
		w.item(item, column)
	}
	for _, member := range v.Members() {
		w.member(member, column)
	}
	w.depth--
}

func (w *writer) item(v ordjson.Value, column int) {
	w.padTo(column)
	w.text("-")
	w.fill(v, slot{column: column})
}

// longestKey is how long a key may be without a question mark.
const longestKey = 1000

func (w *writer) member(member ordjson.Member, column int) {
	w.padTo(column)
	if len(member.Key) > longestKey {
		w.text("? ")
		w.key(member.Key, false)
		w.text("\n")
		w.pad(column)
	} else {
		w.key(member.Key, false)
	}
	w.text(":")
	w.fill(member.Value, slot{column: column, keyed: true})
}

// slot is the place after a dash or a key's colon.
type slot struct {
	column  int // of the dash or the key
	keyed   bool
	prefix  string // the node's properties, each after a space
	comment string // for the end of the first line, with the spaces before it
	quote   form
}

// inner returns the column of the entries of a collection in the slot.
func (w *writer) inner(s slot, v ordjson.Value) int {
	switch {
	case !s.keyed:
		return s.column + len("- ")
	case v.Array() != nil:
		return s.column + w.sequenceStep
	}
	return s.column + w.step
}

// openBlock writes what comes between a slot's indicator and a block collection.
func (w *writer) openBlock(s slot) {
	if s.keyed || s.prefix != "" || s.comment != "" {
		w.text(s.prefix + s.comment + "\n")
	} else {
		w.text(" ")
	}
}

// fill writes v in a slot, to the end of its last line.
func (w *writer) fill(v ordjson.Value, s slot) {
	w.m.Check()
	if hasEntries(v) {
		w.openBlock(s)
		w.block(v, w.inner(s, v))
		return
	}
	w.text(s.prefix)
	w.text(" ")
	if fitsLiteral(v.Str()) {
		w.literal(v.Str(), s)
		return
	}
	w.inline(v, s.quote, false)
	w.text(s.comment)
	w.text("\n")
}

func needsEscape(r rune) bool {
	return r < ' ' || r >= 0x7F && r <= 0x9F || r == 0x2028 || r == 0x2029 || r == 0xFEFF || r == 0xFFFE || r == 0xFFFF
}

// fitsLiteral reports whether s has lines that read well, and back, after a bar.
func fitsLiteral(s string) bool {
	return strings.Contains(s, "\n") && !isSpace(s[0]) && !strings.HasSuffix(s, "\n\n") &&
		!strings.ContainsFunc(s, func(r rune) bool { return needsEscape(r) && r != '\n' && r != '\t' })
}

func (w *writer) literal(text string, s slot) {
	if w.text("|"); !strings.HasSuffix(text, "\n") {
		w.text("-")
	}
	w.text(s.comment + "\n")
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		if w.m.Check(); line != "" {
			w.pad(w.inner(s, ordjson.Null()))
		}
		w.text(line)
		w.text("\n")
	}
}

// inline writes v on one line. A string gets at least the quotes asked for.
func (w *writer) inline(v ordjson.Value, quote form, inFlow bool) {
	switch f := v.Float(); {
	case v.Kind() == ordjson.KindString:
		w.str(v.Str(), quote, isPlain(v.Str(), inFlow) && !isAmbiguous(v.Str()))
	case v.Kind() > ordjson.KindString:
		w.flow(v)
	case math.IsNaN(f):
		w.text(".nan")
	case v.IsFloat() && math.IsInf(f, 1):
		w.text(".inf")
	case v.IsFloat() && math.IsInf(f, -1):
		w.text("-.inf")
	default:
		w.buf = (&ordjson.Printer{Meter: w.m}).Append(w.buf, v)
	}
}

func (w *writer) flow(v ordjson.Value) {
	w.descend()
	brackets := "[]"
	if v.Object() != nil {
		brackets = "{}"
	}
	w.text(brackets[:1])
	for i, item := range v.Items() {
		w.separate(i)
		w.inline(item, plain, true)
	}
	for i, member := range v.Members() {
		w.separate(i)
		w.flowMember(member)
	}
	w.text(brackets[1:])
	w.depth--
}

func (w *writer) separate(i int) {
	if w.m.Check(); i > 0 {
		w.text(", ")
	}
}

func (w *writer) flowMember(member ordjson.Member) {
	w.key(member.Key, true)
	w.text(": ")
	w.inline(member.Value, plain, true)
}

func (w *writer) key(key string, inFlow bool) { w.str(key, plain, isPlain(key, inFlow)) }

func (w *writer) str(s string, quote form, mayBePlain bool) {
	switch {
	case quote == singleQuoted && !strings.ContainsFunc(s, needsEscape):
		w.m.Churn(2 * len(s))
		w.text("'" + strings.ReplaceAll(s, "'", "''") + "'")
	case quote != singleQuoted && quote != doubleQuoted && mayBePlain:
		w.text(s)
	default:
		w.doubleQuoted(s)
	}
}

func (w *writer) doubleQuoted(s string) {
	w.text(`"`)
	for {
		w.m.Check()
		i := strings.IndexFunc(s, func(r rune) bool { return needsEscape(r) || r == '"' || r == '\\' })
		if i < 0 {
			break
		}
		w.text(s[:i])
		r, size := utf8.DecodeRuneInString(s[i:])
		if k := strings.IndexRune(escapedBytes, r); k >= 0 {
			w.text(`\` + escapeLetters[k:k+1])
		} else {
			w.text(fmt.Sprintf(`\u%04x`, r))
		}
		s = s[i+size:]
	}
	w.text(s)
	w.text(`"`)
}

// isPlain reports whether s reads back as itself without quotes.
func isPlain(s string, inFlow bool) bool {
	switch {
	case resolve(s).Kind() != ordjson.KindString, s == "<<", s == "=",
		strings.IndexByte(" ,[]{}#&*!|>'\"%@`", s[0]) >= 0,
		strings.IndexByte("-?:", s[0]) >= 0 && (len(s) == 1 || s[1] == ' '),
		strings.HasPrefix(s, "---"), strings.HasPrefix(s, "..."),
		strings.HasSuffix(s, " "), strings.HasSuffix(s, ":"),
		inFlow && (strings.ContainsAny(s, ",[]{}?") || s[0] == ':'):
		return false
	}
	return !strings.Contains(s, ": ") && !strings.Contains(s, " #") && !strings.ContainsFunc(s, needsEscape)
}

// isAmbiguous reports whether a reader of YAML 1.1 may take s for a boolean or a number.
func isAmbiguous(s string) bool {
	for _, word := range [...]string{"yes", "no", "on", "off"} {
		if strings.EqualFold(s, word) {
			return true
		}
	}
	digits := strings.TrimLeft(s, "+-")
	if digits == "" || digits[0]-'0' > 9 {
		return false
	}
	return strings.Count(digits, ".") <= 1 && strings.Trim(digits, "0123456789_:.") == "" ||
		strings.HasPrefix(digits, "0b") || strings.HasPrefix(digits, "0x")
}
