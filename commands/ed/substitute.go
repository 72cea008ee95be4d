package ed

import (
	"strings"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/regex"
	"github.com/vbash-dev/vbash/internal/text/view"
)

// substitution is an s command.
type substitution struct {
	re          *regex.Regexp
	replacement string
	nth         int // which match to replace; 0 is all
	style       string
}

func (e *editor) substitute() {
	first, last := e.span(e.current, e.current)
	s := e.readSubstitution()
	e.last = &s
	changed := false
	for n := first; n <= last; n++ {
		text, ok := s.apply(e.Meter, e.lines[n-1].text)
		if !ok {
			continue
		}
		var lines []*line
		for part := range strings.SplitSeq(text, "\n") {
			lines = append(lines, e.newLine(part))
		}
		e.replace(n, n, lines...)
		n, last, changed = e.current, last+len(lines)-1, true
	}
	if changed {
		e.printCurrent(s.style)
	} else if e.list == nil {
		panic(noMatch)
	}
}

func (e *editor) readSubstitution() substitution {
	if strings.Trim(e.rest, "gp0123456789") == "" {
		s := e.previousSubstitution()
		e.readFlags(&s)
		return s
	}
	e.rest = e.continued(e.rest, "\\\n")
	delimiter := e.next("")
	pattern, end := e.patternText(delimiter), 0
	for end < len(e.rest) && e.rest[end] != delimiter {
		if e.rest[end] == '\\' {
			end++
		}
		end++
	}
	s := substitution{replacement: e.rest[:min(end, len(e.rest))], nth: 1}
	if end >= len(e.rest) {
		s.style = "p"
	}
	if s.replacement == "%" {
		s.replacement = e.previousSubstitution().replacement
	}
	e.rest = e.rest[min(end+1, len(e.rest)):]
	s.re = e.compile(pattern, e.readFlags(&s))
	return s
}

func (e *editor) previousSubstitution() substitution {
	if e.last == nil {
		panic(problem("No previous substitution"))
	}
	return *e.last
}

func (e *editor) readFlags(s *substitution) (ignoreCase bool) {
	for e.rest != "" {
		if n, ok := e.number(); ok && n > 0 {
			s.nth = n
			continue
		}
		flag := e.take("giIpnl")
		switch flag {
		case 0:
			panic(badSuffix)
		case 'g':
			s.nth = 0
		case 'i', 'I':
			ignoreCase = true
		default:
			s.style += string(flag)
		}
	}
	return ignoreCase
}

// apply returns a line with the replacements made, and whether there were any.
func (s *substitution) apply(m *budget.Meter, text string) (result string, changed bool) {
	defer m.FreeTo(m.Held())
	var out []byte
	copied, count, lastEnd := 0, 0, -1
	for from := 0; from <= len(text) && (s.nth == 0 || count < s.nth); {
		m.Check()
		groups := s.re.FindStringSubmatch(m, text, from, nil)
		if groups == nil {
			break
		}
		start, end := groups[0], groups[1]
		from = end
		if start == end {
			_, size := utf8.DecodeRuneInString(text[end:])
			from += max(size, 1)
		}
		if end == lastEnd { // An empty match that touches the one before does not count.
			continue
		}
		count, lastEnd = count+1, end
		if s.nth == 0 || count == s.nth {
			out = budget.Append(m, out, view.Bytes(text[copied:start]))
			out = s.appendReplacement(m, out, text, groups)
			copied, changed = end, true
		}
	}
	if !changed {
		return text, false
	}
	return string(budget.Append(m, out, view.Bytes(text[copied:]))), true
}

func (s *substitution) appendReplacement(m *budget.Meter, out []byte, text string, groups []int) []byte {
	for i := 0; i < len(s.replacement); i++ {
		group := -1
		if s.replacement[i] == '&' {
			group = 0
		} else if s.replacement[i] == '\\' && i+1 < len(s.replacement) {
			i++
			if n := int(s.replacement[i]) - '0'; n >= 1 && n <= min(s.re.NumGroups(), 9) {
				group = n
			}
		}
		piece := s.replacement[i : i+1]
		if group >= 0 {
			piece = text[max(groups[2*group], 0):max(groups[2*group+1], 0)]
		}
		out = budget.Append(m, out, view.Bytes(piece))
	}
	return out
}
