package awk

import (
	"math"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/regex"
)

// span is where a field lies in its text.
type span struct{ start, end int }

type splitMode uint8

const (
	splitAtBlanks splitMode = iota
	splitAtByte
	splitAtByteOrNewline
	splitAtRegex
	splitCharacters
	splitByContent
	splitByWidth
	splitCSV
)

// splitter is a way to cut a text into fields.
type splitter struct {
	mode      splitMode
	separator byte
	re        *regex.Regexp
	widths    []width
}

// width is one item of FIELDWIDTHS, in characters.
type width struct{ skip, size int }

const allFields = math.MaxInt

// splitterFor reads a value of FS.
func (m *machine) splitterFor(v value) splitter {
	switch fs := m.string(v); {
	case fs == "":
		return splitter{mode: splitCharacters}
	case len(fs) > 1 || v.kind == kindRegex && (fs[0] >= 'A' || strings.Contains("$()*+.?", fs)):
		return splitter{mode: splitAtRegex, re: m.regex(fs)}
	case fs == " " && v.kind != kindRegex:
		return splitter{mode: splitAtBlanks}
	default:
		return splitter{mode: splitAtByte, separator: fs[0]}
	}
}

func (m *machine) parseWidths(list string) []width {
	var widths []width
	for rest := strings.TrimLeft(list, " \t"); rest != ""; rest = strings.TrimLeft(rest, " \t") {
		m.meter.Check()
		item := rest
		if end := strings.IndexAny(rest, " \t"); end >= 0 {
			item = rest[:end]
		}
		count := func(text string) int {
			n, err := strconv.ParseInt(text, 10, 32)
			if err != nil || n <= 0 {
				m.fatalf("invalid FIELDWIDTHS value, for field %d, near `%s'", len(widths)+1, rest)
			}
			return int(n)
		}
		w, size := width{size: math.MaxInt32}, item
		if skip, after, found := strings.Cut(item, ":"); found {
			w.skip, size = count(skip), after
		}
		if size != "*" {
			w.size = count(size)
		} else if strings.Trim(rest[len(item):], " \t") != "" {
			m.fatalf("`*' must be the last designator in FIELDWIDTHS")
		}
		widths, rest = append(extend(m.meter, widths, 1, 16), w), rest[len(item):]
	}
	return widths
}

func (m *machine) addSpan(spans []span, start, end int) []span {
	if len(spans) == cap(spans) {
		spans = m.growSpans(spans)
	}
	return append(spans, span{start, end})
}

func (m *machine) growSpans(spans []span) []span {
	m.meter.Check()
	return budget.Grow(m.meter, spans, 1, 16)
}

// split adds to the fields found so far, and reports whether it reached the
// last. It may stop once it has want of them.
func (sp *splitter) split(m *machine, s string, spans []span, want int) (_ []span, done bool) {
	if s == "" {
		return spans, true
	}
	m.work(len(s))
	switch sp.mode {
	case splitAtBlanks:
		return m.splitAtBlanks(s, spans, want)
	case splitAtByte:
		return m.splitAtByte(s, sp.separator, spans, want)
	case splitAtRegex:
		return m.splitAtRegex(s, sp.re, spans, want)
	case splitAtByteOrNewline:
		start := 0
		for i := range len(s) {
			if s[i] == sp.separator || s[i] == '\n' {
				spans, start = m.addSpan(spans, start, i), i+1
			}
		}
		spans = m.addSpan(spans, start, len(s))
	case splitCSV:
		spans = m.splitCSV(s, spans)
	case splitCharacters:
		for start, end := 0, 0; start < len(s); start = end {
			end = start + m.charSize(s[start:])
			spans = m.addSpan(spans, start, end)
		}
	case splitByContent:
		for next := (matcher{re: sp.re, text: s, last: -1}); next.find(m, false); {
			spans = m.addSpan(spans, next.start, next.end)
		}
	case splitByWidth:
		end := 0
		for i := 0; i < len(sp.widths) && end < len(s); i++ {
			start := end + m.skipChars(s[end:], sp.widths[i].skip)
			end = start + m.skipChars(s[start:], sp.widths[i].size)
			spans = m.addSpan(spans, start, end)
		}
	}
	return spans, true
}

func (m *machine) splitAtRegex(s string, re *regex.Regexp, spans []span, want int) (_ []span, done bool) {
	start := 0
	if len(spans) > 0 { // pass the separator that ended the last field again
		_, start, _ = m.findSeparator(re, s, spans[len(spans)-1].end)
	}
	for len(spans) < want {
		end, next, ok := m.findSeparator(re, s, start)
		if !ok {
			return m.addSpan(spans, start, len(s)), true
		}
		spans, start = m.addSpan(spans, start, end), next
	}
	return spans, false
}

// findSeparator finds the first match that is not empty.
func (m *machine) findSeparator(re *regex.Regexp, s string, from int) (start, end int, ok bool) {
	for from < len(s) {
		if start, end, ok = re.FindString(m.meter, s, from); !ok || end > start {
			return start, end, ok
		}
		from = end + m.charSize(s[end:])
	}
	return 0, 0, false
}

// compileSplit compiles split and patsplit.
func compileSplit(c *compiler, n *node) code {
	subject := c.expr(n.args[0]).asString()
	pieces := c.arrayArgument(n, 1, n.text+": second argument is not an array")
	gaps := c.arrayArgument(n, 3, n.text+": fourth argument is not an array")
	how := c.splitter(n)
	return code{number: func(m *machine) float64 {
		s, into, sp := subject(m), pieces(m), how(m)
		var separators *array
		if gaps != nil {
			separators = gaps(m)
			if separators == into {
				m.fatalf("%s: cannot use the same array for second and fourth args", n.text)
			}
		}
		m.spans, _ = sp.split(m, s, m.spans[:0], allFields)
		cells := into.reset(m, len(m.spans))
		for i, f := range m.spans {
			cells[i].s, cells[i].kind = sp.piece(m, s, f), kindInput
		}
		if separators != nil {
			m.storeSeparators(separators, s, sp.mode == splitByContent)
		}
		return float64(len(cells))
	}}
}

func (c *compiler) splitter(n *node) func(*machine) splitter {
	slot := slotFS
	if n.text == "patsplit" {
		slot = slotFPAT
	}
	separator := func(m *machine) value { return m.globals[slot].value() }
	if len(n.args) > 2 {
		separator = c.patternValue(n.args[2])
	}
	if slot == slotFS {
		return func(m *machine) splitter {
			if m.csv && len(n.args) == 2 {
				return m.splitter
			}
			return m.splitterFor(separator(m))
		}
	}
	return func(m *machine) splitter {
		pattern := m.string(separator(m))
		if pattern == "" {
			m.fatalf("patsplit: third argument must be non-null")
		}
		return splitter{mode: splitByContent, re: m.regex(pattern)}
	}
}

// storeSeparators fills a with the text around m.spans. What comes before the
// first and after the last is left out when empty, unless always.
func (m *machine) storeSeparators(a *array, s string, always bool) {
	a.clear()
	start := 0
	for i := 0; i <= len(m.spans) && s != ""; i++ {
		end, next := len(s), 0
		if i < len(m.spans) {
			end, next = m.spans[i].start, m.spans[i].end
		}
		if always || end > start || i > 0 && i < len(m.spans) {
			a.store(m, intKey(i), input(s[start:end]))
		}
		start = next
	}
}
