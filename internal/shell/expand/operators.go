package expand

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/ast"
	"github.com/vbash-dev/vbash/internal/text/glob"
	"github.com/vbash-dev/vbash/internal/text/printf"
)

// operate applies an operator that computes a new value from the old one.
func operate(sh *shell.State, p *ast.Param, val value) value {
	switch p.Op {
	case ast.OpLength:
		n := len(val.list)
		if val.all == 0 {
			n = sh.Chars.Length(val.text)
		} else if val.place.Name != "" {
			n = sh.Vars.Target(val.place.Name).Len()
		}
		return value{text: strconv.Itoa(n)}
	case ast.OpKeys:
		val.list = sh.Vars.Target(val.place.Name).Keys(&sh.Meter)
		sh.Meter.Alloc(fieldCost * len(val.list))
		return val
	}
	sh.Nest()
	switch p.Op[0] {
	case ':':
		val = slice(sh, p, val)
	case '@':
		val = transform(sh, p.Op[1], val)
	case '#', '%':
		pattern := Pattern(sh, p.Arg, sh.GlobFlags(shell.NocaseMatch)&^glob.Fold)
		val.each(sh, func(text string) string { return strip(sh, p.Op, pattern, text) })
	case '/':
		r := newReplacer(sh, p)
		val.each(sh, r.replace)
	default:
		var pattern *glob.Pattern
		if p.Arg.Raw != "" {
			pattern = Pattern(sh, p.Arg, sh.GlobFlags(shell.NocaseMatch)&^glob.Fold)
		}
		val.each(sh, func(text string) string { return changeCase(sh, p.Op, pattern, text) })
	}
	sh.Depth.Stack--
	return val
}

// each replaces the text, or each element of the list, with what f makes of it.
func (val *value) each(sh *shell.State, f func(string) string) {
	if val.all == 0 {
		if val.set {
			val.text = f(val.text)
		}
		return
	}
	sh.Meter.Alloc(fieldCost * len(val.list))
	list := make([]string, len(val.list))
	for i, text := range val.list {
		sh.Meter.Check()
		list[i] = f(text)
	}
	val.list = list
}

func slice(sh *shell.State, p *ast.Param, val value) value {
	if !val.set && val.all == 0 {
		return val // Bash does not even evaluate the bounds.
	}
	offset, count := arithNamed(sh, p.Offset, p.Name), int64(1<<62)
	if p.Count != nil {
		count = arithNamed(sh, p.Count, p.Name)
	}
	v := sh.Vars.Target(val.place.Name)
	if val.all != 0 && val.place.Name != "" && !v.IsArray() && val.set {
		val = value{text: val.list[0], set: true}
	}
	if val.all == 0 {
		val.text = sliceText(sh, p, val.text, offset, count)
		return val
	}
	size := int64(len(val.list))
	switch {
	case val.place.Name == "":
		size++
	case v.Assoc() == nil:
		size = v.List().Last() + 1
	}
	if offset < 0 {
		offset += size
	}
	switch {
	case offset < 0 || offset > size || size == 0:
		val.list = nil
		return val
	case count < 0:
		sh.Failf("%s: substring expression < 0", p.Count.Word.Raw)
	case val.place.Name == "" && offset == 0:
		val.list = append([]string{sh.Params.Name}, val.list...)
	case val.place.Name == "" || v.Assoc() != nil:
		val.list = val.list[max(offset-1, 0):]
	default:
		val.list = v.List().From(&sh.Meter, offset)
	}
	val.list = val.list[:min(count, int64(len(val.list)))]
	return val
}

func sliceText(sh *shell.State, p *ast.Param, text string, offset, count int64) string {
	if offset < 0 || count < 0 {
		size := int64(sh.Chars.Length(text))
		if offset < 0 {
			offset += size
		}
		if offset < 0 || offset > size {
			return ""
		}
		if count < 0 {
			count += size - offset
			if count < 0 {
				sh.Failf("%s: substring expression < 0", p.Count.Word.Raw)
			}
		}
	}
	rest := text[sh.Chars.Size(text, offset):]
	if p.Count != nil {
		rest = rest[:sh.Chars.Size(rest, count)]
	}
	return shell.Detach(rest, text)
}

func strip(sh *shell.State, op string, pattern *glob.Pattern, text string) string {
	if op[0] == '#' {
		return shell.Detach(text[max(pattern.Prefix(&sh.Meter, text, len(op) == 2), 0):], text)
	}
	if start := pattern.Suffix(&sh.Meter, text, len(op) == 2); start >= 0 {
		return shell.Detach(text[:start], text)
	}
	return text
}

// replacer does ${x/pattern/with}.
type replacer struct {
	sh      *shell.State
	op      string
	pattern *glob.Pattern
	with    string
	pieces  []string // if not nil, the replacement around each & that stands for the match
}

func newReplacer(sh *shell.State, p *ast.Param) replacer {
	r := replacer{sh: sh, op: p.Op, pattern: Pattern(sh, p.Arg, sh.GlobFlags(shell.NocaseMatch))}
	if p.With.Constant && !strings.Contains(p.With.Text, "&") || !sh.Options.Has(shell.PatsubReplacement) {
		r.with = String(sh, p.With)
		return r
	}
	template := escaped(sh, p.With, func(dst []byte, text string) []byte {
		return append(dst, strings.ReplaceAll(strings.ReplaceAll(text, `\`, `\\`), "&", `\&`)...)
	})
	var piece []byte
	for i := 0; i < len(template); i++ {
		if template[i] == '&' {
			sh.Meter.Alloc(fieldCost)
			r.pieces, piece = append(r.pieces, string(piece)), piece[:0]
			continue
		}
		if template[i] == '\\' && i+1 < len(template) && (template[i+1] == '&' || template[i+1] == '\\') {
			i++
		}
		piece = append(piece, template[i])
	}
	r.pieces = append(r.pieces, string(piece))
	return r
}

func (r *replacer) find(text string) (start, end int) {
	m := &r.sh.Meter
	switch r.op {
	case "/#":
		return 0, r.pattern.Prefix(m, text, true)
	case "/%":
		start = r.pattern.Suffix(m, text, true)
		if start < 0 {
			return -1, -1
		}
		return start, len(text)
	}
	if r.pattern.Empty() {
		return -1, -1
	}
	return r.pattern.Find(m, text)
}

func (r *replacer) replace(text string) string {
	var b strings.Builder
	add := func(s string) {
		r.sh.Meter.Alloc(2 * len(s))
		b.WriteString(s)
	}
	for first := true; first || r.op == "//" && text != ""; first = false {
		r.sh.Meter.Check()
		start, end := r.find(text)
		if end < 0 && first {
			return text
		} else if end < 0 {
			break
		} else if first {
			r.sh.Meter.Room(len(text))
			b.Grow(len(text))
		}
		add(text[:start])
		add(r.with)
		if r.pieces != nil {
			add(Join(r.sh, r.pieces, text[start:end]))
		}
		text = text[end:]
		if start == end {
			size := r.sh.Chars.Size(text, 1)
			add(text[:size])
			text = text[size:]
		}
	}
	add(text)
	return b.String()
}

// changeCase does ${x^}, ${x,} and ${x~}, and their doubled forms.
func changeCase(sh *shell.State, op string, pattern *glob.Pattern, text string) string {
	sh.Meter.Alloc(2 * len(text))
	if pattern == nil && len(text) <= 4096 && !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		switch op {
		case "^^":
			return strings.ToUpper(text)
		case ",,":
			return strings.ToLower(text)
		}
	}
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); {
		if i > 0 && len(op) == 1 {
			return string(out) + text[i:]
		}
		sh.Meter.Check()
		size := sh.Chars.Size(text[i:], 1)
		r, _ := utf8.DecodeRuneInString(text[i : i+size])
		switch {
		case r == utf8.RuneError || pattern != nil && !pattern.Match(&sh.Meter, text[i:i+size]):
			out = append(out, text[i:i+size]...)
		case op[0] == '^' || op[0] == '~' && unicode.IsLower(r):
			out = utf8.AppendRune(out, unicode.ToUpper(r))
		default:
			out = utf8.AppendRune(out, unicode.ToLower(r))
		}
		i += size
	}
	return string(out)
}

// transform does ${x@Q} and its kin.
func transform(sh *shell.State, op byte, val value) value {
	v := sh.Vars.Target(val.place.Name)
	switch {
	case op == 'a' && val.all == 0:
		val.text = v.Letters()
	case op == 'A':
		return assignmentFor(sh, v, val)
	case (op == 'K' || op == 'k') && val.all != 0 && v.IsArray():
		return pairs(sh, v, val, op == 'K')
	default:
		val.each(sh, func(text string) string {
			switch op {
			case 'a':
				return v.Letters()
			case 'E':
				return printf.ANSIC(text, sh.UTF8)
			case 'P':
				return Prompt(sh, text)
			case 'U', 'u', 'L':
				return changeCase(sh, map[byte]string{'U': "^^", 'u': "^", 'L': ",,"}[op], nil, text)
			}
			return sh.Quote.Always(text)
		})
	}
	return val
}

func pairs(sh *shell.State, v *shell.Var, val value, quote bool) value {
	var list []string
	for i, key := range v.Keys(&sh.Meter) {
		sh.Meter.Alloc(2 * fieldCost)
		if quote {
			list = append(list, sh.Quote.Key(key), sh.Quote.Double(val.list[i]))
		} else {
			list = append(list, key, val.list[i])
		}
	}
	val.list = list
	if !quote {
		return val
	}
	if v.Assoc() != nil && len(list) > 0 {
		list = append(list, "")
	}
	return value{text: Join(sh, list, " ")}
}

func assignmentFor(sh *shell.State, v *shell.Var, val value) value {
	name := shell.PlainName(val.place.Name)
	switch {
	case name == "" && val.all != 0 && val.set:
		val.each(sh, sh.Quote.Always)
		val.list = append([]string{"set", "--"}, val.list...)
		return val
	case v == nil:
		return value{all: val.all}
	case val.all != 0 && v.IsArray():
		val.list = strings.SplitN(sh.Quote.Declaration(name, v), " ", 3)
		return val
	}
	text := name
	if val.set {
		text += "=" + sh.Quote.Always(strings.Join(val.list, "")+val.text)
	} else if v.Letters() == "" {
		return value{}
	}
	if v.Letters() != "" {
		text = "declare -" + v.Letters() + " " + text
	}
	return value{text: text}
}
