package awk

import (
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/chars"
	"github.com/vbash-dev/vbash/internal/text/regex"
	"github.com/vbash-dev/vbash/internal/text/view"
)

// matcher walks over the matches in a text.
type matcher struct {
	re         *regex.Regexp
	text       string
	from       int
	start, end int
	last       int  // where the last match that was not empty ended, or -1
	abutting   bool // whether an empty match counts right after another
}

// find moves to the next match. With groups, it also fills m.groups.
func (x *matcher) find(m *machine, groups bool) bool {
	for x.from <= len(x.text) {
		ok := false
		if !groups {
			x.start, x.end, ok = x.re.FindString(m.meter, x.text, x.from)
		} else if g := x.re.FindStringSubmatch(m.meter, x.text, x.from, m.groups); g != nil {
			m.groups, x.start, x.end, ok = g, g[0], g[1], true
		}
		if !ok {
			break
		}
		if x.end > x.start {
			x.from, x.last = x.end, x.end
			return true
		}
		x.from = x.end + m.charSize(x.text[x.end:])
		if x.start != x.last || x.abutting {
			return true
		}
	}
	return false
}

// compileSub compiles sub and gsub.
func compileSub(c *compiler, n *node) code {
	pattern, replacement, all := c.regex(n.args[0]), c.string(n.args[1]), n.text == "gsub"
	var locate func(*machine) spot
	if target := orRecord(n, 2); target.assignable() {
		locate = c.spot(target)
	} else {
		constant := c.value(target)
		locate = func(m *machine) spot { return spot{cell: new(cellOf(constant(m)))} }
	}
	return code{number: func(m *machine) float64 {
		re, with, target := pattern(m), replacement(m), locate(m)
		s := m.string(m.load(target))
		mark := len(m.buf)
		count := m.putReplaced(s, re, with, all)
		if count > 0 {
			m.store(target, text(m.take(mark)))
		}
		return float64(count)
	}}
}

// putReplaced appends s with its first match replaced, or all of them, and returns how
// many that was. If it was none, it appends nothing.
func (m *machine) putReplaced(s string, re *regex.Regexp, with string, all bool) (count int) {
	if all && with != "&" && re.SwapsChars(view.Bytes(s), view.Bytes(with)) {
		m.work(len(s))
		m.reserve(len(s))
		m.buf, count = re.SwapChars(m.buf, view.Bytes(s), view.Bytes(with))
		return count
	}
	copied := 0
	for next := (matcher{re: re, text: s, last: -1}); (all || count == 0) && next.find(m, false); count++ {
		m.put(s[copied:next.start])
		m.putReplacement(with, s[next.start:next.end])
		copied = next.end
	}
	if count > 0 {
		m.put(s[copied:])
	}
	return count
}

// cutPlain appends the start of a replacement, up to a backslash or an ampersand, and returns the rest.
func (m *machine) cutPlain(with string) string {
	m.work(len(with))
	i := 0
	for i < len(with) && with[i] != '\\' && with[i] != '&' {
		i++
	}
	m.put(with[:i])
	return with[i:]
}

func (m *machine) putReplacement(with, matched string) {
	for with = m.cutPlain(with); with != ""; with = m.cutPlain(with) {
		piece, used := `\`, 1
		switch {
		case with[0] == '&':
			piece = matched
		case strings.HasPrefix(with, `\\\&`), strings.HasPrefix(with, `\\\\`):
			piece, used = with[2:4], 4
		case strings.HasPrefix(with, `\\&`):
			used = 2
		case strings.HasPrefix(with, `\&`):
			piece, used = "&", 2
		}
		m.put(piece)
		with = with[used:]
	}
}

func compileGensub(c *compiler, n *node) code {
	pattern, replacement, which, subject := c.regex(n.args[0]), c.string(n.args[1]), c.value(n.args[2]), c.string(orRecord(n, 3))
	return code{put: func(m *machine) {
		re, with, nth, s := pattern(m), replacement(m), m.occurrence(which(m)), subject(m)
		next, groups := matcher{re: re, text: s, last: -1, abutting: nth > 0}, strings.Contains(with, `\`)
		copied := 0
		for count := 1; (nth == 0 || count <= nth) && next.find(m, groups); count++ {
			if count >= nth {
				m.put(s[copied:next.start])
				m.putWithGroups(with, &next)
				copied = next.end
			}
		}
		m.put(s[copied:])
	}}
}

// occurrence reads gensub's third argument. 0 stands for every match.
func (m *machine) occurrence(v value) int {
	if v.s != "" && v.s[0]|0x20 == 'g' {
		return 0
	}
	n := m.number(v)
	if n <= 0 {
		m.warnf("gensub: third argument `%s' treated as 1", m.string(v))
	}
	return max(clamp(n), 1)
}

func (m *machine) putWithGroups(with string, x *matcher) {
	for with = m.cutPlain(with); with != ""; with = m.cutPlain(with) {
		switch {
		case with[0] == '&':
			m.put(x.text[x.start:x.end])
			with = with[1:]
			continue
		case len(with) == 1:
			m.put(with)
			return
		case !chars.IsDigit(with[1]):
			m.put(with[1:2])
		default:
			if i := 2 * int(with[1]-'0'); i < len(m.groups) && m.groups[i] >= 0 {
				m.put(x.text[m.groups[i]:m.groups[i+1]])
			}
		}
		with = with[2:]
	}
}

func compileMatch(c *compiler, n *node) code {
	subject, pattern := c.string(n.args[0]), c.regex(n.args[1])
	groups := c.arrayArgument(n, 2, "match: third argument is not an array")
	return code{number: func(m *machine) float64 {
		next := matcher{text: subject(m), re: pattern(m), last: -1}
		var into *array
		if groups != nil {
			into = groups(m)
			into.clear()
		}
		start, length := 0, -1
		if next.find(m, into != nil) {
			start, length = m.countChars(next.text[:next.start])+1, m.countChars(next.text[next.start:next.end])
			if into != nil {
				m.storeGroups(into, next.text)
			}
		}
		m.globals[slotRStart].setNumber(float64(start))
		m.globals[slotRLength].setNumber(float64(length))
		return float64(start)
	}}
}

func (m *machine) storeGroups(a *array, s string) {
	store := func(group int, what string, n int) {
		mark := len(m.buf)
		m.put(strconv.Itoa(group))
		m.put(m.subsep)
		m.put(what)
		a.store(m, key{s: m.borrow(mark)}, number(float64(n)))
	}
	for i := range len(m.groups) / 2 {
		if start, end := m.groups[2*i], m.groups[2*i+1]; start >= 0 {
			a.store(m, intKey(i), input(s[start:end]))
			store(i, "start", m.countChars(s[:start])+1)
			store(i, "length", m.countChars(s[start:end]))
		}
	}
}
