package expr

import (
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/yq/internal/yamldoc"
	"github.com/vbash-dev/vbash/internal/budget"
)

// How tightly the operators bind. Unlike in jq, a pipe binds tighter than a comma, and
// operators of one level group from the right, so that 2 * 3 + 1 is 8.
const (
	levelUnion = iota + 1
	levelLogic
	levelPipe
	levelAssign // and the comparisons
	levelArithmetic
)

type parser struct {
	scanner
	variables []string
	depth     int
}

func compile(m *budget.Meter, source string, variables []string, depth int) operator {
	p := parser{scanner{m, source, source}, slices.Clip(variables), depth}
	p.skip()
	if p.rest == "" {
		return identity
	}
	op := p.expression(levelUnion)
	p.skip()
	if p.rest != "" {
		p.unexpected("expected an operator")
	}
	return op
}

func (p *parser) descend() {
	p.depth++
	p.m.Check()
	p.m.Alloc(128)
	p.m.Nest(p.depth, maxDepth)
}

// expression reads operators of the given level and above.
func (p *parser) expression(least int) operator {
	p.descend()
	defer func() { p.depth-- }()
	left := p.postfix(p.primary())
	for {
		before := p.rest
		level, join := p.infix()
		if level < least {
			p.rest = before
			return left
		}
		left = join(left)
	}
}

// infix reads an operator. It returns its level, and what reads its right side.
func (p *parser) infix() (level int, join func(left operator) operator) {
	binary := func(level int, combine func(left, right operator) operator) (int, func(operator) operator) {
		return level, func(left operator) operator { return combine(left, p.expression(level)) }
	}
	p.skip()
	if p.atNumber() {
		return 0, nil
	}
	if p.take("*") {
		flags := p.span("=+?dnc")
		if strings.Contains(flags, "=") {
			return binary(levelAssign, updateWith(multiply(flags)))
		}
		return binary(levelArithmetic, cross(multiply(flags)))
	}
	for _, symbol := range symbols {
		if p.take(symbol.text) {
			return binary(symbol.level, symbol.combine)
		}
	}
	switch word := p.word(); word {
	case "and", "or":
		return binary(levelLogic, logic(word == "or"))
	case "as", "ref":
		return levelAssign, func(left operator) operator { return p.binding(left, word == "as") }
	default:
		attribute, known := attributes[canonical(word)]
		updates := p.take("|=")
		if known && (updates || !p.at("==") && p.take("=")) {
			return binary(levelAssign, attribute.assign(updates))
		}
	}
	return 0, nil
}

// symbols are the operators that are not words. A longer one comes before its start.
var symbols = []struct {
	text    string
	level   int
	combine func(left, right operator) operator
}{
	{",", levelUnion, union},
	{"|=", levelAssign, update},
	{"|", levelPipe, pipe},
	{"==", levelAssign, crossOrNone(equality(true))},
	{"!=", levelAssign, crossOrNone(equality(false))},
	{"<=", levelAssign, crossOrNone(comparison(-1, true))},
	{">=", levelAssign, crossOrNone(comparison(+1, true))},
	{"<", levelAssign, crossOrNone(comparison(-1, false))},
	{">", levelAssign, crossOrNone(comparison(+1, false))},
	{"=c", levelAssign, assignment(true)},
	{"=", levelAssign, assignment(false)},
	{"+=", levelAssign, updateWith(add)},
	{"-=", levelAssign, updateWith(subtract)},
	{"//", levelArithmetic, alternative},
	{"+", levelArithmetic, sum},
	{"-", levelArithmetic, cross(subtract)},
	{"/", levelArithmetic, cross(divide)},
	{"%", levelArithmetic, cross(modulo)},
}

// binding reads what follows "source as".
func (p *parser) binding(source operator, copies bool) operator {
	p.expect("$")
	name, outer := p.span(wordBytes+"-"), len(p.variables)
	defer func() { p.variables = p.variables[:outer] }()
	p.variables = append(p.variables, name)
	if p.take("ireduce") {
		p.expect("(")
		start := p.expression(levelUnion)
		p.expect(";")
		return reduce(source, name, start, p.closedBy(")"))
	}
	p.expect("|")
	return bind(source, name, copies, p.expression(levelPipe))
}

func (p *parser) closedBy(closer string) operator {
	op := p.expression(levelUnion)
	p.expect(closer)
	return op
}

func (p *parser) primary() operator {
	p.skip()
	switch {
	case p.take("..."):
		return descendants(true)
	case p.take(".."):
		return descendants(false)
	case p.take("."):
		return p.afterDot(identity)
	case p.take("("):
		return p.closedBy(")")
	case p.take("["):
		if p.take("]") {
			return empty(yamldoc.Sequence)
		}
		return collect(p.closedBy("]"))
	case p.take("{"):
		return p.object()
	case p.at(`"`):
		return p.string()
	case p.atNumber():
		text := p.number()
		return constant(yamldoc.KindOf(text), text)
	case p.take("~"):
		return constant(yamldoc.Null, "~")
	case p.at("$"):
		return p.variable()
	}
	return p.call()
}

func (p *parser) variable() operator {
	before := p.rest
	p.take("$")
	name := p.span(wordBytes + "-")
	if !slices.Contains(p.variables, name) {
		p.rest = before
		p.unexpected("the variable is not defined")
	}
	return func(s scope, _ []*node) []*node {
		v := s.variables
		for v.name != name {
			v = v.outer
		}
		return v.nodes
	}
}

// afterDot reads the key that may follow a dot.
func (p *parser) afterDot(base operator) operator {
	var key string
	var optional bool
	if strings.HasPrefix(p.rest, `"`) {
		if _, _, _, found := cutInterpolation(p.rest[:len(p.rest)-len(p.afterString())]); found {
			return index(base, p.string(), p.take("?"))
		}
		key, optional = unescaper.Replace(p.quoted()), p.take("?")
	} else {
		key, optional = strings.CutSuffix(p.key(), "?")
		if key == "" {
			return base
		}
	}
	step := &node{Kind: yamldoc.String, Value: key}
	return pipe(base, each(func(s scope, n *node) []*node { return s.child(n, step, optional) }))
}

// afterString returns what follows the string that comes next, without taking it.
func (p *parser) afterString() string {
	ahead := p.scanner
	ahead.quoted()
	return ahead.rest
}

// postfix reads the steps of a path that follow a term.
func (p *parser) postfix(op operator) operator {
	defer func(depth int) { p.depth = depth }(p.depth)
	for ; ; p.descend() {
		switch {
		case p.take("["):
			op = p.brackets(op)
		case p.at(".") && len(p.rest) > 1 && (p.rest[1] == '[' || !strings.Contains(keyEnders, p.rest[1:2])):
			p.take(".")
			op = p.afterDot(op)
		default:
			return op
		}
	}
}

// brackets reads what follows the [ of [], [index] or [from:to].
func (p *parser) brackets(base operator) operator {
	if p.take("]") {
		p.take("?")
		return pipe(base, each(scope.children))
	}
	var from, to operator
	if !p.at(":") {
		from = p.expression(levelUnion)
	}
	if !p.take(":") {
		p.expect("]")
		return index(base, from, p.take("?"))
	}
	if !p.take("]") {
		to = p.closedBy("]")
	}
	return pipe(base, slice(from, to))
}

func (p *parser) object() operator {
	if p.take("}") {
		return empty(yamldoc.Mapping)
	}
	var entries [][2]operator
	for more := true; more; more = p.take(",") {
		key := p.expression(levelLogic)
		p.expect(":")
		entries = append(entries, [2]operator{key, p.expression(levelLogic)})
	}
	p.expect("}")
	return object(entries)
}

func (p *parser) string() operator {
	var texts []string
	var holes []operator
	for rest := p.quoted(); ; {
		before, inside, after, found := cutInterpolation(rest)
		texts, rest = append(texts, unescaper.Replace(before)), after
		if !found {
			break
		}
		holes = append(holes, compile(p.m, unescaper.Replace(inside), p.variables, p.depth))
	}
	if holes == nil {
		return constant(yamldoc.String, texts[0])
	}
	return interpolate(texts, holes)
}

// canonical makes the spellings of a name one: sort_keys and sortKeys are both sortkeys.
func canonical(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// call reads a word, and the arguments that it takes.
func (p *parser) call() operator {
	start, name := p.rest, ""
	if p.take("@") {
		name = "@"
	}
	word := p.word()
	name += canonical(word)
	switch name {
	case "true", "false":
		return constant(yamldoc.Bool, word)
	case "null":
		return constant(yamldoc.Null, word)
	case "env", "strenv", "envsubst":
		if op := environment(name, p.rawArgument()); op != nil {
			return op
		}
	}
	var args []operator
	if p.take("(") {
		for more := true; more; more = p.take(";") || commaSeparated[name] && p.take(",") {
			args = append(args, p.argument(name))
		}
		p.expect(")")
	}
	build := functions()[signature{name, len(args)}]
	if build == nil {
		p.rest = start
		p.unexpected("no such operator")
	}
	return build(args)
}

// commaSeparated are the functions whose arguments a comma may separate.
var commaSeparated = map[string]bool{"sub": true, "match": true, "test": true, "capture": true}

func (p *parser) argument(function string) operator {
	if commaSeparated[function] {
		return p.expression(levelLogic)
	}
	return p.expression(levelUnion)
}

// rawArgument returns the text in the parentheses that come next, if any do.
func (p *parser) rawArgument() string {
	if !p.take("(") {
		return ""
	}
	text := p.span(wordBytes + " ,-.")
	p.expect(")")
	return strings.TrimSpace(text)
}
