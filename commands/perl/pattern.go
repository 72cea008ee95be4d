package perl

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/text/regex"
)

// pattern is a regular expression whose text may change.
type pattern struct {
	*parser
	source   expr
	flags    regex.Flags
	lastText string
	re       *regex.Regexp
}

func (p *parser) newPattern(body string, open byte, flags string) *pattern {
	pat := &pattern{parser: p, source: literal(str(body))}
	if open != '\'' {
		if closer(open) == open {
			body = unescape(body, open)
		}
		pat.source = p.within(body).interpolate(inPattern)
	}
	for letter, flag := range map[string]regex.Flags{"i": regex.IgnoreCase, "m": regex.Multiline, "s": regex.DotAll, "x": regex.FreeSpacing} {
		if strings.Contains(flags, letter) {
			pat.flags |= flag
		}
	}
	if !strings.ContainsAny(body, "$@") {
		if _, err := regex.Compile(pat.source.text(), regex.Perl, pat.flags|pat.regexFlags()); err != nil {
			p.reject(err.Error() + " in regex m/" + body + "/")
		}
	}
	return pat
}

// unescape drops the backslashes that only kept a delimiter from ending the text.
func unescape(body string, delimiter byte) string {
	return strings.NewReplacer(`\\`, `\\`, `\`+string(delimiter), string(delimiter)).Replace(body)
}

func (pat *pattern) compile(text string) *regex.Regexp {
	if pat.re == nil || text != pat.lastText {
		re, err := regex.Compile(text, regex.Perl, pat.flags|pat.regexFlags())
		if err != nil {
			pat.die("%s in regex m/%s/", err, text)
		}
		pat.charge(re.Size())
		pat.re, pat.lastText = re, text
	}
	return pat.re
}

// current is the pattern to match now. An empty one stands for the last that matched.
func (pat *pattern) current() *regex.Regexp {
	text := pat.source.text()
	if text == "" && pat.match.re != nil {
		return pat.match.re
	}
	return pat.compile(text)
}

// match is a successful match.
type match struct {
	re      *regex.Regexp
	subject string
	spans   []int
}

func (m match) group(i int) value {
	if i < 0 || i >= len(m.spans)/2 || m.spans[2*i] < 0 {
		return value{}
	}
	return str(m.subject[m.spans[2*i]:m.spans[2*i+1]])
}

func (m match) groups() (list []*value) {
	for i := 1; i <= m.re.NumGroups(); i++ {
		list = append(list, new(m.group(i)))
	}
	return list
}

// resume is where the next match may start.
func (m match) resume() int {
	if m.spans[0] == m.spans[1] {
		return m.spans[1] + 1
	}
	return m.spans[1]
}

func (m *machine) find(re *regex.Regexp, subject string, from int) (match, bool) {
	m.charge(valueCost * (1 + re.NumGroups()))
	if from > len(subject) {
		return match{}, false
	}
	for m.wide() && from < len(subject) && !utf8.RuneStart(subject[from]) {
		from++
	}
	found := match{re, subject, re.FindStringSubmatch(m.Meter, subject, from, nil)}
	if found.spans != nil {
		m.match = found
	}
	return found, found.spans != nil
}

// captured compiles the variables that describe the last match.
func (p *parser) captured(name string, in setting) (expr, bool) {
	n, err := strconv.Atoi(name)
	var get func(m match) value
	switch {
	case err == nil || name == "&":
		get = func(m match) value { return m.group(n) }
	case name == "`":
		get = func(m match) value { return str(m.subject[:m.spans[0]]) }
	case name == "'":
		get = func(m match) value { return str(m.subject[m.spans[1]:]) }
	case name == "+":
		if p.subscript(in) != '{' {
			p.unsupported("the variable $+")
		}
		key := p.key()
		get = func(m match) value { return m.group(slices.Index(m.re.GroupNames(), key())) }
	default:
		return expr{}, false
	}
	return expr{scalar: func() value {
		if p.match.re == nil {
			return value{}
		}
		return get(p.match)
	}}, true
}

// onTopic applies an operator to $_, unless =~ binds it to something else.
func (p *parser) onTopic(bind func(target expr) expr) expr {
	e := bind(p.topicExpr())
	e.bind = bind
	return e
}

func (p *parser) matcher(pat *pattern, global bool) expr {
	e := p.onTopic(func(target expr) expr {
		return expr{
			scalar: func() value {
				if !global || target.place == nil {
					_, ok := p.find(pat.current(), target.text(), 0)
					return boolean(ok)
				}
				v := target.place()
				found, ok := p.find(pat.current(), v.text(), v.pos)
				v.pos = 0
				if ok {
					v.pos = found.resume()
				}
				return boolean(ok)
			},
			list: func() []*value { return p.matches(pat.current(), target.text(), global) },
		}
	})
	e.pattern = pat
	return e
}

// matches is m// in list context.
func (m *machine) matches(re *regex.Regexp, subject string, global bool) (list []*value) {
	for found, ok := m.find(re, subject, 0); ok; found, ok = m.find(re, subject, found.resume()) {
		switch {
		case re.NumGroups() > 0:
			list = append(list, found.groups()...)
		case global:
			list = append(list, new(found.group(0)))
		default:
			list = append(list, new(num(1)))
		}
		if !global {
			break
		}
	}
	return list
}

// editor makes s or tr of a function that returns the new text and a count.
// With copying, the operator gives the new text and leaves its target alone.
func (p *parser) editor(copying bool, edit func(subject string) (string, value)) expr {
	return p.onTopic(func(target expr) expr {
		if copying {
			return expr{scalar: func() value {
				result, _ := edit(target.text())
				return str(result)
			}}
		}
		place := p.placeOf(target)
		return expr{scalar: func() value {
			v := place()
			result, count := edit(v.text())
			if count.truth() {
				*v = str(result)
			}
			return count
		}}
	})
}

func (p *parser) substitution(pat *pattern, replacement expr, flags string) expr {
	global := strings.Contains(flags, "g")
	return p.editor(strings.Contains(flags, "r"), func(subject string) (string, value) {
		var b strings.Builder
		re, count, copied := pat.current(), 0, 0
		for found, ok := p.find(re, subject, 0); ok; found, ok = p.find(re, subject, found.resume()) {
			if count == 0 {
				b.Grow(len(subject))
			}
			p.add(&b, subject[copied:max(found.spans[0], copied)])
			p.add(&b, replacement.scalar().text())
			p.match, copied = found, found.spans[1]
			count++
			if !global {
				break
			}
		}
		if count == 0 {
			return subject, str("")
		}
		p.add(&b, subject[copied:])
		return b.String(), num(count)
	})
}

func (p *parser) splitter(args []expr) expr {
	args = append(args, []expr{literal(str(" ")), p.topicExpr(), literal(num(0))}[len(args):]...)
	pat := args[0].pattern
	if pat == nil {
		pat = &pattern{parser: p, source: args[0]}
	}
	pat.flags |= regex.Multiline
	return counted(func() []*value {
		text, subject := pat.source.text(), args[1].text()
		if text == " " && args[0].pattern == nil {
			text, subject = `\s+`, strings.TrimLeft(subject, " \t\n\r\f\v")
		}
		defer func(saved match) { p.match = saved }(p.match)
		return p.fields(pat.compile(text), subject, args[2].scalar().int())
	})
}

func (m *machine) fields(re *regex.Regexp, subject string, limit int) (list []*value) {
	if subject == "" {
		return nil
	}
	start := 0
	for n := 1; n != limit; n++ {
		found, ok := m.find(re, subject, start)
		if ok && found.spans[1] == start {
			found, ok = m.find(re, subject, start+1)
		}
		if !ok {
			break
		}
		list = append(append(list, new(str(subject[start:max(found.spans[0], start)]))), found.groups()...)
		start = found.spans[1]
	}
	list = append(list, new(str(subject[start:])))
	for limit == 0 && len(list) > 0 && list[len(list)-1].s == "" {
		list = list[:len(list)-1]
	}
	return list
}
