package awk

import "strings"

// nextCSV returns the next record of --csv, which a newline within quotes does not end.
func (r *reader) nextCSV(m *machine) (record string, ok bool) {
	size, quoted := 0, false
	for ; r.pos+size < len(r.data) || r.more(m); size++ {
		c := r.data[r.pos+size]
		if c == '\n' && !quoted {
			break
		}
		quoted = quoted != (c == '"')
	}
	rest := r.data[r.pos:]
	end := min(size+1, len(rest))
	r.pos += end
	if m.wantsRT {
		m.globals[slotRT].set(text(rest[size:end]))
	}
	record = rest[:size]
	if strings.Contains(rest[:end], "\r\n") {
		m.meter.Alloc(end)
		record = strings.TrimSuffix(strings.ReplaceAll(rest[:end], "\r\n", "\n"), rest[size:end])
	}
	return record, rest != ""
}

// splitCSV finds all the fields, with their quotes.
func (m *machine) splitCSV(s string, spans []span) []span {
	for start := 0; start <= len(s); {
		end := start + csvFieldLen(s[start:])
		spans, start = m.addSpan(spans, start, end), end+1
	}
	return spans
}

func csvFieldLen(s string) int {
	if !strings.HasPrefix(s, `"`) {
		field, _, _ := strings.Cut(s, ",")
		return len(field)
	}
	for i := 1; i < len(s); i++ {
		if strings.HasPrefix(s[i:], `",`) {
			return i + 1
		} else if strings.HasPrefix(s[i:], `""`) {
			i++
		}
	}
	return len(s)
}

// piece returns the text of a field that the splitter found.
func (sp *splitter) piece(m *machine, s string, at span) string {
	if sp.mode == splitCSV {
		return m.unquoteCSV(s[at.start:at.end])
	}
	return s[at.start:at.end]
}

func (m *machine) unquoteCSV(field string) string {
	inner, quoted := strings.CutPrefix(field, `"`)
	if !quoted {
		return field
	}
	inner = strings.TrimSuffix(inner, `"`)
	if strings.Contains(inner, `""`) {
		m.meter.Alloc(len(inner))
	}
	return strings.ReplaceAll(inner, `""`, `"`)
}

func (m *machine) warnIfCSV(variables string) {
	if m.csv && m.firstTime(variables) {
		m.call.Errorf("warning: assignment to %s has no effect when using --csv", variables)
	}
}
