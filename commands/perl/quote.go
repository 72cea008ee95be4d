package perl

import (
	"strings"

	"github.com/vbash-dev/vbash/internal/text/printf"
)

// quoted reads what follows q, qq, qw, m, s, tr or y.
func (p *parser) quoted(kind string) expr {
	if strings.HasPrefix(p.src[p.pos:], " ") {
		p.rest()
	}
	missing := map[string]string{"m": "Search pattern", "s": "Substitution pattern", "tr": "Transliteration pattern", "y": "Transliteration pattern"}[kind]
	body, open := p.delimited(missing)
	switch kind {
	case "q":
		return literal(str(strings.NewReplacer(`\\`, `\`, `\`+string(open), string(open), `\`+string(closer(open)), string(closer(open))).Replace(body)))
	case "qq":
		return p.within(body).interpolate(inString)
	case "qw":
		words := []expr{}
		for word := range strings.FieldsSeq(body) {
			p.charge(termCost)
			words = append(words, literal(str(word)))
		}
		list := p.listOf(words)
		list.parens = true
		return list
	case "m":
		flags := p.flags("gimsxo")
		return p.matcher(p.newPattern(body, open, flags), strings.Contains(flags, "g"))
	}
	if closer(open) == open {
		p.pos-- // the same delimiter opens the second part
	} else {
		p.rest()
	}
	second, secondOpen := p.delimited(strings.Replace(missing, "pattern", "replacement", 1))
	if kind != "s" {
		return p.transliteration(body, second, p.flags("cdsr"))
	}
	flags := p.flags("gimsxoer")
	replacement := literal(str(second))
	if strings.Count(flags, "e") > 1 {
		p.unsupported("s///ee")
	} else if strings.Contains(flags, "e") {
		code := p.within(strings.ReplaceAll(second, `\`+string(secondOpen), string(secondOpen)))
		replacement = code.body()
		if !code.done() {
			code.fail()
		}
	} else if secondOpen != '\'' {
		replacement = p.within(p.dollarGroups(second)).interpolate(inString)
	}
	return p.substitution(p.newPattern(body, open, flags), replacement, flags)
}

// dollarGroups turns sed's \1 in a replacement into ${1}.
func (p *parser) dollarGroups(s string) string {
	var b strings.Builder
	for i := 0; i < len(s); i++ {
		switch {
		case s[i] != '\\' || i == len(s)-1:
			p.add(&b, s[i:i+1])
			continue
		case s[i+1] > '0' && s[i+1] <= '9' && (i+2 == len(s) || !isDigit(s[i+2])):
			p.add(&b, "${"+s[i+1:i+2]+"}")
		default:
			p.add(&b, s[i:i+2])
		}
		i++
	}
	return b.String()
}

func closer(open byte) byte {
	if i := strings.IndexByte("([{<", open); i >= 0 {
		return ")]}>"[i]
	}
	return open
}

// delimited reads text between delimiters. what names it if it never ends.
func (p *parser) delimited(what string) (body string, open byte) {
	if p.pos == len(p.src) {
		p.fail()
	}
	open, depth := p.src[p.pos], 1
	for i := p.pos + 1; i < len(p.src); i++ {
		switch p.src[i] {
		case '\\':
			i++
		case closer(open):
			depth--
			if depth == 0 {
				body, p.pos = p.src[p.pos+1:i], i+1
				return body, open
			}
		case open:
			depth++
		}
	}
	if what == "" {
		p.reject("Can't find string terminator " + string(closer(open)) + " anywhere before EOF")
	}
	p.reject(what + " not terminated")
	return "", 0
}

func (p *parser) flags(known string) string {
	flags := p.src[p.pos:][:wordLen(p.src[p.pos:])]
	if unknown := strings.Trim(flags, known); unknown != "" {
		p.reject(`Unknown regexp modifier "/` + unknown[:1] + `"`)
	}
	p.pos += len(flags)
	return flags
}

// interpolate reads all the text as the inside of a string or a pattern.
func (p *parser) interpolate(in setting) expr {
	e := p.pieces(in, 0)
	for p.pos < len(p.src) { // after an \E that ends nothing
		p.enter()
		p.pos += 2
		e = p.concatenation([]expr{e, p.pieces(in, 0)})
	}
	return e
}

// pieces reads up to an \E or the end. Within \U or \L, another of them ends it too.
func (p *parser) pieces(in setting, within byte) expr {
	defer p.leaveTo(p.depth)
	p.enter()
	var parts []expr
	for p.pos < len(p.src) && !strings.HasPrefix(p.src[p.pos:], `\E`) {
		rest := p.src[p.pos:]
		p.charge(termCost)
		if len(rest) < 2 || rest[0] != '\\' || strings.IndexByte("ULQul", rest[1]) < 0 {
			parts = append(parts, p.piece(in))
			continue
		}
		change := rest[1]
		if strings.IndexByte("UL", change) >= 0 && strings.IndexByte("UL", within) >= 0 {
			break
		}
		p.pos += 2
		if change == 'L' && strings.HasPrefix(rest[2:], `\u`) { // it means \u\L
			p.pos += 2
			parts = append(parts, p.changed("ucfirst", p.changed("lc", p.closedPieces(in, change))))
		} else if change >= 'a' {
			parts = append(parts, p.changed(string(change)+"cfirst", p.pieces(in, within)))
		} else {
			parts = append(parts, p.changed(map[byte]string{'U': "uc", 'L': "lc", 'Q': "quotemeta"}[change], p.closedPieces(in, change)))
		}
	}
	return p.concatenation(parts)
}

func (p *parser) closedPieces(in setting, within byte) expr {
	e := p.pieces(in, within)
	if strings.HasPrefix(p.src[p.pos:], `\E`) {
		p.pos += 2
	}
	return e
}

func (p *parser) changed(function string, e expr) expr {
	change := p.ofOne(function)
	return expr{scalar: func() value { return change(e.scalar()) }}
}

func (p *parser) concatenation(parts []expr) expr {
	for i, part := range parts {
		parts[i] = p.checked(part, ".")
	}
	if len(parts) == 1 {
		only := parts[0].scalar
		return expr{scalar: func() value { return str(only().text()) }}
	}
	return expr{scalar: func() value {
		var b strings.Builder
		for _, part := range parts {
			p.add(&b, part.text())
		}
		return str(b.String())
	}}
}

// piece reads a variable, an escape or a run of plain text.
func (p *parser) piece(in setting) expr {
	rest := p.src[p.pos:]
	switch {
	case len(rest) == 1:
	case rest[0] == '\\' && in == inPattern:
		p.pos += 2
		return literal(str(rest[:2]))
	case rest[0] == '\\':
		text, size := p.escape(rest)
		p.pos += size
		return literal(str(text))
	case rest[0] == '$' && (in == inString || strings.IndexByte("()| \r\n\t", rest[1]) < 0):
		return p.reference(in)
	case rest[0] == '@' && (isWord(rest[1]) || rest[1] == '{' || rest[1] == '$'):
		list, gap := p.reference(in), p.global(`"`)
		return expr{scalar: func() value { return str(p.join(gap.scalar.text(), list.values())) }}
	}
	size := 1 + strings.IndexAny(rest[1:], `\$@`)
	if size == 0 {
		size = len(rest)
	}
	p.pos += size
	return literal(str(rest[:size]))
}

// escape reads the backslash that s starts with, and returns its text and size.
func (p *parser) escape(s string) (string, int) {
	switch c := s[1]; {
	case c == 'x' && strings.HasPrefix(s[2:], "{"):
		code, used := printf.Number(s[3:], 16, 6)
		if !strings.HasPrefix(s[3+used:], "}") {
			p.fail()
		}
		return p.character(int(code)), used + 4
	case c == 'x':
		code, used := printf.Number(s[2:], 16, 2)
		return p.character(int(code)), used + 2
	case c >= '0' && c <= '7':
		code, used := printf.Number(s[1:], 8, 3)
		return p.character(int(code)), used + 1
	case c == 'e':
		return "\x1b", 2
	case strings.IndexByte("abfnrt", c) >= 0:
		return string(printf.SimpleEscape(c)), 2
	case strings.IndexByte("cNoF", c) >= 0:
		p.unsupported("the escape " + s[:2])
	}
	return s[1:2], 2
}
