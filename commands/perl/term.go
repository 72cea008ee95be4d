package perl

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
)

// startsTerm reports whether an operand comes next.
func (p *parser) startsTerm() bool {
	rest := p.rest()
	if word := p.word(); word != "" {
		return !slices.Contains(strings.Fields("if unless while until for foreach or and x eq ne cmp lt gt le ge"), word)
	}
	if rest == "" || strings.HasPrefix(rest, "!=") || strings.HasPrefix(rest, "!~") {
		return false
	}
	return isDigit(rest[0]) || strings.IndexByte("$@%\"'(/!-+\\[`", rest[0]) >= 0 || p.sees("<>") || p.sees("<STDIN>")
}

func (p *parser) term() expr {
	rest := p.rest()
	switch word := p.word(); {
	case rest == "":
	case isDigit(rest[0]) || len(rest) > 1 && rest[0] == '.' && isDigit(rest[1]):
		return p.numeral()
	case rest[0] == '(':
		return p.parenthesized()
	case strings.IndexByte("$@%", rest[0]) >= 0:
		return p.reference(inCode)
	case rest[0] == '\'':
		return p.quoted("q")
	case rest[0] == '"':
		return p.quoted("qq")
	case rest[0] == '/':
		return p.quoted("m")
	case p.eat("<>"), p.eat("<ARGV>"):
		return p.reader(p.nextRecord)
	case p.eat("<STDIN>"):
		return p.reader(func() value { p.reading = "STDIN"; return p.record(p.standardInput()) })
	case word != "":
		p.pos += len(word)
		if strings.HasPrefix(strings.TrimLeft(p.src[p.pos:], " "), "=>") {
			return literal(str(word))
		}
		return p.named(p.qualifiedWord(word))
	}
	p.fail()
	return expr{}
}

func (p *parser) named(word string) expr {
	switch word {
	case "q", "qq", "qw", "m", "s", "tr", "y":
		return p.quoted(word)
	case "my":
		return p.my()
	case "our":
		return p.our()
	case "do":
		return p.block()
	case "local":
		p.expect("$")
		v := p.global(p.name())
		*p.locals = append(*p.locals, v)
		return placed(func() *value { v.scalar = new(value); return v.scalar })
	}
	if e, ok := p.fromModule(word); ok {
		return e
	}
	return p.call(word)
}

func (p *parser) numeral() expr {
	rest := p.rest()
	if len(rest) > 1 && rest[0] == '0' && isWord(rest[1]) {
		size := wordLen("_"+rest[:min(len(rest), 80)]) - 1
		n, err := strconv.ParseInt(rest[:size], 0, 64)
		if err != nil {
			p.fail()
		}
		p.pos += size
		return literal(num(float64(n)))
	}
	p.pos += numberLen(rest)
	return literal(num(str(rest).number()))
}

func (p *parser) parenthesized() expr {
	p.expect("(")
	e := p.listOf(nil)
	if !p.sees(")") {
		e = p.expression()
		if e.parts == nil || e.parens {
			e.parts = []expr{e}
		}
	}
	p.expect(")")
	e.parens = true
	if p.eat("[") {
		return p.slice(e.values)
	}
	return e
}

// slice reads the indexes after a "[".
func (p *parser) slice(list func() []*value) expr {
	indexes := p.expression()
	p.expect("]")
	pick := func() (picked []*value) {
		from := list()
		for _, i := range indexes.values() {
			p.charge(valueCost)
			picked = append(picked, new(at(from, i.int())))
		}
		return picked
	}
	return expr{list: pick, scalar: func() value { return at(pick(), -1) }}
}

func (p *parser) reader(next func() value) expr {
	return expr{reads: true, scalar: next, list: func() (all []*value) {
		for v := next(); v.kind != undefined; v = next() {
			p.charge(valueCost)
			all = append(all, new(v))
		}
		return all
	}}
}

// declare reads a new variable that has one of the sigils.
func (p *parser) declare(scope map[string]*variable, sigils string) *variable {
	rest := p.rest()
	if rest == "" || strings.IndexByte(sigils, rest[0]) < 0 || wordLen(rest[1:]) == 0 {
		p.fail()
	}
	name := rest[:1+wordLen(rest[1:])]
	p.pos += len(name)
	scope[name] = p.newVariable()
	return scope[name]
}

// my declares variables, and takes the assignment too, since its right side still sees the old ones.
func (p *parser) my() expr {
	declared := map[string]*variable{}
	var parts []expr
	parens := p.eat("(")
	for len(parts) == 0 || parens && p.eat(",") {
		p.charge(termCost)
		sigil := p.rest()
		parts = append(parts, p.whole(p.declare(declared, "$@%"), sigil[0]))
	}
	target, source := parts[0], p.listOf(nil)
	if parens {
		p.expect(")")
		target = p.listOf(parts)
		target.parens = true
	}
	if op, _ := p.operator(); op == "=" && p.eat("=") {
		source = p.binary(levelAssign)
	}
	maps.Copy(p.scopes[len(p.scopes)-1], declared)
	return p.assign(target, source)
}

// our lets strict code use global variables.
func (p *parser) our() expr {
	start, declared := p.pos, map[string]*variable{}
	parens := p.eat("(")
	for len(declared) == 0 || parens && p.eat(",") {
		p.declare(declared, "$@%")
	}
	for name := range declared {
		p.scopes[len(p.scopes)-1][name] = p.global(name[1:])
	}
	p.pos = start
	return p.term()
}

func (p *parser) topicExpr() expr { return p.whole(p.topic, '$') }

// whole is a variable without a subscript.
func (p *parser) whole(v *variable, sigil byte) expr {
	switch sigil {
	case '@':
		e := counted(func() []*value { return slices.Clip(v.items) })
		e.array = v
		return e
	case '%':
		return expr{hash: v, scalar: func() value { return num(len(v.hash)) }, list: func() (pairs []*value) {
			p.charge(2 * valueCost * len(v.hash))
			for _, key := range v.keys() {
				pairs = append(pairs, new(str(key)), v.hash[key])
			}
			return pairs
		}}
	}
	return placed(func() *value { return v.scalar })
}

// name reads what follows a sigil.
func (p *parser) name() string {
	rest := p.src[p.pos:]
	size := max(wordLen(rest), len(rest)-len(strings.TrimLeft(rest, "0123456789")))
	if inner, _, closed := strings.Cut(rest[:min(len(rest), 256)], "}"); closed && len(inner) > 1 && inner[0] == '{' && wordLen("_"+inner[1:]) == len(inner) {
		p.pos += len(inner) + 1
		return inner[1:]
	}
	if size == 0 && rest != "" && strings.IndexByte("&`'+./\\,\"|", rest[0]) >= 0 {
		size = 1
	}
	if size == 0 || rest[:size] == "0" || strings.HasPrefix(rest[size:], "::") {
		p.unsupported("the variable " + p.src[p.pos-1:min(p.pos+size+2, len(p.src))])
	}
	p.pos += size
	return rest[:size]
}

// setting is where a variable is written, which decides what counts as its subscript.
type setting uint8

const (
	inCode setting = iota
	inString
	inPattern
)

// subscript returns the bracket that opens a subscript here, or 0.
func (p *parser) subscript(in setting) byte {
	rest := p.src[p.pos:]
	if len(rest) < 2 || rest[0] != '[' && rest[0] != '{' || in != inCode && p.src[p.pos-1] == '}' {
		return 0
	}
	index := strings.TrimLeft(rest[1:], "-0123456789")
	switch {
	case in == inCode:
	case rest[0] == '[' && rest[1] != '$' && (in == inPattern && !strings.HasPrefix(index, "]") || len(index) == len(rest)-1):
		return 0 // a class
	case rest[0] == '{' && in == inPattern && isDigit(rest[1]):
		return 0 // a count
	}
	p.pos++
	return rest[0]
}

// reference reads a variable, an element or a slice.
func (p *parser) reference(in setting) expr {
	sigil := p.src[p.pos]
	p.pos++
	if sigil == '$' && strings.HasPrefix(p.src[p.pos:], "#") {
		p.pos++
		v := p.lookup('@', p.name())
		return expr{scalar: func() value { return num(len(v.items) - 1) }}
	}
	name := p.name()
	if sigil == '$' && wordLen(name) == 0 {
		if isDigit(name[0]) && p.subscript(in) != 0 {
			p.reject("$" + name + " before a bracket is an element of an array or a hash; write ${" + name + "}")
		}
		if e, ok := p.captured(name, in); ok {
			return e
		}
		return p.whole(p.global(name), sigil)
	}
	switch open := p.subscript(in); {
	case wordLen(name) == 0 || open != 0 && (sigil == '%' || sigil == '@' && open == '{'):
		p.unsupported(string(sigil) + name + " in this form")
	case open == '[' && sigil == '@':
		return p.slice(p.whole(p.lookup('@', name), '@').list)
	case open == '[':
		return p.item(p.lookup('@', name))
	case open == '{':
		return p.entry(p.lookup('%', name), p.key())
	}
	e := p.whole(p.lookup(sigil, name), sigil)
	e.name = string(sigil) + name
	return e
}

func (p *parser) item(v *variable) expr {
	index := p.expression()
	p.closeSubscript("]")
	return expr{scalar: func() value { return at(v.items, index.scalar().int()) }, place: func() *value {
		i := index.scalar().int()
		if i < -len(v.items) {
			p.die("Modification of non-creatable array value attempted, subscript %d", i)
		} else if i < 0 {
			i += len(v.items)
		}
		for p.charge(budget.Mul(max(i+1-len(v.items), 0), valueCost)); i >= len(v.items); {
			v.items = append(v.items, new(value))
		}
		return v.items[i]
	}}
}

func (p *parser) closeSubscript(bracket string) {
	p.expect(bracket)
	if rest := p.src[p.pos:]; strings.HasPrefix(rest, "{") || strings.HasPrefix(rest, "[") || strings.HasPrefix(rest, "->") {
		p.unsupported("a nested subscript")
	}
}

// key reads a hash's key after the "{".
func (p *parser) key() func() string {
	defer p.closeSubscript("}")
	if word := p.word(); word != "" && strings.HasPrefix(p.rest()[len(word):], "}") {
		p.pos += len(word)
		return func() string { return word }
	}
	return p.binary(levelAssign).text
}

func (p *parser) entry(v *variable, key func() string) expr {
	return expr{
		element: v, key: key,
		scalar: func() value {
			if found := v.hash[key()]; found != nil {
				return *found
			}
			return value{}
		},
		place: func() *value {
			k := key()
			if v.hash[k] == nil {
				p.charge(len(k) + 2*valueCost)
				v.hash[k] = new(value)
			}
			return v.hash[k]
		},
	}
}
