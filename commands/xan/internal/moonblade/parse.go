package moonblade

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/regex"
)

// node is a parsed expression. Operators are calls of functions that bear their names.
type node struct {
	op    byte // 'v' a value, 'n' a name, 'c' a call, 'l' a lambda
	name  string
	value Value
	args  []*node
	depth int
}

// clause is an expression and the names of the columns that it fills.
type clause struct {
	expr  *node
	names []string
	named bool // it has an "as"
	tuple bool
}

const maxDepth = 500

type parser struct {
	m      *budget.Meter
	source string
	rest   string
	depth  int
}

func parseClauses(m *budget.Meter, source string) []clause {
	p := &parser{m: m, source: source, rest: source}
	var clauses []clause
	for more := true; more; more = p.take(",") && p.rest != "" {
		p.skip()
		start := p.rest
		c := clause{expr: p.expression(0)}
		c.names = []string{strings.TrimSpace(start[:len(start)-len(p.rest)])}
		c.named = p.take("as")
		if c.named && p.take("(") {
			c.names, c.tuple = nil, true
			p.sequence(")", func() { c.names = append(c.names, p.label()) })
		} else if c.named {
			c.names[0] = p.label()
		}
		clauses = append(clauses, c)
	}
	p.skip()
	if p.rest != "" {
		p.unexpected("an operator")
	}
	return clauses
}

func (p *parser) unexpected(wanted string) {
	found := "the end"
	if p.rest != "" {
		found = strconv.Quote(p.rest[:min(len(p.rest), 20)])
	}
	fail("could not parse the expression: expected %s at position %d, found %s", wanted, len(p.source)-len(p.rest), found)
}

func (p *parser) skip() {
	for p.rest = strings.TrimLeft(p.rest, " \t\r\n"); strings.HasPrefix(p.rest, "#"); p.rest = strings.TrimLeft(p.rest, " \t\r\n") {
		_, p.rest, _ = strings.Cut(p.rest, "\n")
	}
}

func isNameRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func (p *parser) sees(token string) bool {
	p.skip()
	after, ok := strings.CutPrefix(p.rest, token)
	next, _ := utf8.DecodeRuneInString(after)
	return ok && !(isNameRune(rune(token[0])) && isNameRune(next))
}

func (p *parser) take(token string) bool {
	if !p.sees(token) {
		return false
	}
	p.rest = p.rest[len(token):]
	p.skip()
	return true
}

func (p *parser) want(token string) {
	if !p.take(token) {
		p.unexpected(strconv.Quote(token))
	}
}

// sequence reads items, separated by commas, up to the closer.
func (p *parser) sequence(closer string, item func()) {
	for !p.take(closer) {
		item()
		if !p.sees(closer) {
			p.want(",")
		}
	}
}

func (p *parser) name() string {
	p.skip()
	after := strings.TrimLeftFunc(p.rest, isNameRune)
	if len(after) == len(p.rest) {
		p.unexpected("a name or a value")
	}
	after = strings.TrimPrefix(after, "?")
	name := p.rest[:len(p.rest)-len(after)]
	p.rest = after
	return name
}

func (p *parser) seesString() bool { return p.sees(`"`) || p.sees("'") || p.sees("`") }

func (p *parser) label() string {
	if p.seesString() {
		return p.quoted()
	}
	return p.name()
}

func (p *parser) call(name string, args ...*node) *node {
	p.m.Check()
	p.m.Alloc(256 + 8*len(args))
	n := &node{op: 'c', name: name, args: args}
	for _, arg := range args {
		n.depth = max(n.depth, arg.depth+1)
	}
	p.m.Nest(n.depth, maxDepth)
	return n
}

func (p *parser) literal(v Value) *node {
	p.m.Alloc(256)
	return &node{op: 'v', value: v}
}

// operators are in the order in which they are tried: a token comes before its prefixes.
var operators = []struct {
	token string
	level int
}{
	{"||", 2}, {"or", 2}, {"|", 1}, {"&&", 3}, {"and", 3}, {"in", 4}, {"not in", 4},
	{"==", 5}, {"!=", 5}, {"<=", 5}, {">=", 5}, {"<", 5}, {">", 5}, {"eq", 5}, {"ne", 5}, {"lt", 5}, {"le", 5}, {"gt", 5}, {"ge", 5},
	{"++", 6}, {"+", 6}, {"-", 6}, {"**", 9}, {"*", 7}, {"//", 7}, {"/", 7}, {"%", 7},
}

const unaryLevel = 8

// expression reads operands and the operators above a level.
func (p *parser) expression(above int) *node {
	p.depth++
	p.m.Nest(p.depth, maxDepth)
	defer func() { p.depth-- }()
	left := p.unary()
	for {
		i := 0
		for i < len(operators) && !p.sees(operators[i].token) {
			i++
		}
		if i == len(operators) || operators[i].level <= above {
			return left
		}
		op := operators[i]
		p.take(op.token)
		if op.token == "**" {
			op.level-- // it groups from the right
		}
		left = p.call(op.token, left, p.expression(op.level))
	}
}

func (p *parser) unary() *node {
	switch {
	case p.take("!"):
		return p.call("not", p.expression(unaryLevel))
	case p.take("-"):
		return p.call("neg", p.expression(unaryLevel))
	}
	for n := p.primary(); ; {
		switch {
		case p.take("["):
			n = p.subscript(n)
		case !p.take("."):
			return n
		default:
			if name := p.name(); p.take("(") {
				n = p.call(name, append([]*node{n}, p.arguments(")")...)...)
			} else {
				n = p.call("get", n, p.literal(Text(name)))
			}
		}
	}
}

func (p *parser) subscript(target *node) *node {
	start := p.literal(integer(0))
	if !p.sees(":") {
		start = p.expression(0)
	}
	name, args := "get", []*node{target, start}
	if p.take(":") {
		name = "slice"
		if !p.sees("]") {
			args = append(args, p.expression(0))
		}
	}
	p.want("]")
	return p.call(name, args...)
}

func (p *parser) arguments(closer string) []*node {
	var args []*node
	p.sequence(closer, func() {
		arg := p.expression(0)
		if arg.op == 'n' && p.take("=>") {
			parameter := arg.name
			arg = p.call(parameter, p.expression(0))
			arg.op = 'l'
		} else if arg.op == 'n' && p.take("=") {
			arg = p.call("="+arg.name, p.expression(0))
		}
		args = append(args, arg)
	})
	return args
}

func (p *parser) primary() *node {
	switch {
	case p.take("("):
		n := p.expression(0)
		p.want(")")
		return n
	case p.take("["):
		return p.call("[", p.arguments("]")...)
	case p.take("{"):
		var pairs []*node
		p.sequence("}", func() {
			key := p.literal(Text(p.label()))
			p.want(":")
			pairs = append(pairs, key, p.expression(0))
		})
		return p.call("{", pairs...)
	case p.seesString():
		return p.literal(Text(p.quoted()))
	case p.sees("/"):
		return p.literal(p.regex())
	case p.rest != "" && p.rest[0]-'0' < 10:
		return p.literal(p.number())
	}
	return p.named(p.name())
}

func (p *parser) named(name string) *node {
	switch {
	case name == "true" || name == "false":
		return p.literal(boolean(name == "true"))
	case name == "null":
		return p.literal(Value{})
	case name == "b" && p.seesString():
		return p.literal(Text(p.quoted()))
	case p.take("("):
		return p.call(name, p.arguments(")")...)
	}
	p.m.Alloc(256)
	return &node{op: 'n', name: name}
}

func (p *parser) number() Value {
	const digits = "0123456789_"
	after := strings.TrimLeft(p.rest, digits)
	for _, mark := range []string{".", "e", "e-", "e+"} {
		if rest, ok := strings.CutPrefix(after, mark); ok && rest != "" && rest[0]-'0' < 10 {
			after = strings.TrimLeft(rest, digits)
		}
	}
	n := Text(strings.ReplaceAll(p.rest[:len(p.rest)-len(after)], "_", "")).number()
	p.rest = after
	return n
}

func (p *parser) quoted() string {
	quote := p.rest[0]
	var text []byte
	for p.rest = p.rest[1:]; p.rest == "" || p.rest[0] != quote; {
		switch {
		case p.rest == "":
			p.unexpected("a closing quote")
		case p.rest[0] == '\\' && len(p.rest) > 1:
			text = p.escape(text)
		default:
			text, p.rest = append(text, p.rest[0]), p.rest[1:]
		}
	}
	p.rest = p.rest[1:]
	return string(text)
}

func (p *parser) escape(text []byte) []byte {
	if i := slices.Index([]byte("nrt0\\\"'`/"), p.rest[1]); i >= 0 {
		p.rest = p.rest[2:]
		return append(text, "\n\r\t\x00\\\"'`/"[i])
	}
	if n, err := strconv.ParseUint(p.rest[2:min(4, len(p.rest))], 16, 8); err == nil && p.rest[1] == 'x' && len(p.rest) >= 4 {
		p.rest = p.rest[4:]
		return append(text, byte(n))
	}
	digits, after, _ := strings.Cut(strings.TrimPrefix(p.rest, `\u{`), "}")
	n, err := strconv.ParseUint(digits, 16, 21)
	if err != nil {
		p.unexpected("an escape")
	}
	p.rest = after
	return utf8.AppendRune(text, rune(n))
}

func (p *parser) regex() Value {
	end := 1
	for ; end < len(p.rest) && p.rest[end] != '/'; end++ {
		if p.rest[end] == '\\' {
			end++
		}
	}
	if end >= len(p.rest) {
		p.unexpected("a regex with a closing /")
	}
	pattern, fold := strings.ReplaceAll(p.rest[1:end], `\/`, "/"), false
	p.rest = p.rest[end+1:]
	if strings.HasPrefix(p.rest, "i") {
		fold = p.take("i")
	}
	return Regex(p.m, pattern, fold)
}

// Regex compiles a pattern in the syntax of Rust's regex crate.
func Regex(m *budget.Meter, pattern string, ignoreCase bool) Value {
	var flags regex.Flags
	if ignoreCase {
		flags = regex.IgnoreCase
	}
	re, err := regex.Compile(pattern, regex.Rust, flags)
	if err != nil {
		fail("invalid regex /%s/: %s", pattern, err)
	}
	m.Alloc(re.Size())
	return Value{kind: kindRegex, text: pattern, rich: &rich{re: re}}
}
