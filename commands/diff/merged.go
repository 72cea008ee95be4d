package diff

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/linediff"
)

// merger prints both files as one, by the group and line formats.
type merger struct {
	*printer
	oldLine, newLine, commonLine string
	group                        linediff.Change
}

const maxConditions = 1000

func (p *printer) merged() {
	d := p.d
	line := d.Value("line-format", "%l\n")
	m := merger{
		printer: p, oldLine: d.Value("old-line-format", line), newLine: d.Value("new-line-format", line),
		commonLine: d.Value("unchanged-line-format", line),
	}
	deleted := d.Value("old-group-format", d.Value("changed-group-format", "%<"))
	added := d.Value("new-group-format", d.Value("changed-group-format", "%>"))
	formats := map[string]string{"d": deleted, "a": added, "c": d.Value("changed-group-format", deleted+added)}
	if name, ok := d.Lookup("D"); ok {
		formats["d"] = "#ifndef " + name + "\n%<#endif /* ! " + name + " */\n"
		formats["a"] = "#ifdef " + name + "\n%>#endif /* " + name + " */\n"
		formats["c"] = "#ifndef " + name + "\n%<#else /* " + name + " */\n%>#endif /* " + name + " */\n"
	}
	unchanged := d.Value("unchanged-group-format", "%=")
	p.groups(func(c linediff.Change, common bool) {
		m.group = c
		if common {
			m.printGroup(unchanged, 0, true, 0)
		} else {
			m.printGroup(formats[verb(c)], 0, true, 0)
		}
	})
}

// printGroup follows a format up to the byte stop, and returns what comes after that.
func (m *merger) printGroup(format string, stop byte, show bool, depth int) string {
	m.d.Meter.Nest(depth, maxConditions)
	for format != "" {
		m.d.Meter.Check()
		if format[0] == stop {
			return format[1:]
		}
		if holds, rest, ok := m.condition(format); ok {
			rest = m.printGroup(rest, ':', show && holds, depth+1)
			format = m.printGroup(rest, ')', show && !holds, depth+1)
			continue
		}
		text, rest := m.directive(format, m.groupNumber)
		switch directive := format[:min(2, len(format))]; {
		case directive == "%<" || directive == "%>" || directive == "%=":
			rest = format[2:]
			if show {
				m.printLines(directive[1])
			}
		case show:
			m.out.String(text)
		}
		format = rest
	}
	return ""
}

// condition reads a leading "%(A=B?".
func (m *merger) condition(format string) (holds bool, rest string, ok bool) {
	if rest, ok = strings.CutPrefix(format, "%("); !ok {
		return false, "", false
	}
	var values [2]int
	for i, end := range []string{"=", "?"} {
		var operand string
		if operand, rest, ok = strings.Cut(rest, end); !ok || operand == "" {
			return false, "", false
		}
		var err error
		if values[i], err = strconv.Atoi(operand); err != nil {
			if values[i], ok = m.groupNumber(operand[0]); !ok || len(operand) > 1 {
				return false, "", false
			}
		}
	}
	return values[0] == values[1], rest, true
}

func (m *merger) groupNumber(letter byte) (int, bool) {
	r := m.group.Old
	if letter < 'a' {
		r = m.group.New
	}
	i := strings.IndexByte("eflmn", letter|0x20)
	return [...]int{0, r.Start, r.Start + 1, r.End, r.End + 1, r.Len()}[i+1], i >= 0
}

func (m *merger) printLines(which byte) {
	format, t, r := m.commonLine, m.before, m.group.Old
	switch which {
	case '<':
		format = m.oldLine
	case '>':
		format, t, r = m.newLine, m.after, m.group.New
	}
	for i := r.Start; i < r.End; i++ {
		for rest := format; rest != ""; {
			m.d.Meter.Check()
			var text string
			switch {
			case strings.HasPrefix(rest, "%L"):
				m.text(t.Line(i))
				rest = rest[2:]
			case strings.HasPrefix(rest, "%l"):
				m.text(tool.Chomp(t.Line(i), '\n'))
				rest = rest[2:]
			default:
				text, rest = m.directive(rest, func(letter byte) (int, bool) { return i + 1, letter == 'n' })
			}
			m.out.String(text)
		}
	}
}

// directive returns the text for the first byte, %%, %c'C' or number of a format.
func (m *merger) directive(format string, number func(letter byte) (int, bool)) (text, rest string) {
	if format[0] != '%' {
		return format[:1], format[1:]
	}
	if strings.HasPrefix(format, "%%") {
		return "%", format[2:]
	}
	if quoted, ok := strings.CutPrefix(format, "%c'"); ok && quoted != "" {
		char, rest, closed := strings.Cut(quoted[1:], "'")
		if closed && char == "" {
			return quoted[:1], rest
		}
		if code, err := strconv.ParseUint(char, 8, 8); closed && quoted[0] == '\\' && err == nil {
			return string([]byte{byte(code)}), rest
		}
	}
	rest = strings.TrimLeft(format[1:], "-'0123456789.")
	if len(rest) < 2 || !strings.Contains("doxX", rest[:1]) {
		return "%", format[1:]
	}
	n, ok := number(rest[1])
	if !ok {
		return "%", format[1:]
	}
	return fmt.Sprintf(strings.ReplaceAll(format[:len(format)-len(rest)+1], "'", ""), n), rest[2:]
}
