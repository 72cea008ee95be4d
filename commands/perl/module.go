package perl

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// exports returns the functions that this perl has of a module.
func exports(module string) []string {
	switch module {
	case "List::Util":
		return strings.Fields("sum sum0 product min max minstr maxstr first any all none notall reduce uniq uniqstr uniqnum shuffle")
	case "Unicode::Normalize":
		return strings.Fields("NFC NFD NFKC NFKD")
	}
	return nil
}

// qualifiedWord reads the rest of a name such as List::Util::sum.
func (p *parser) qualifiedWord(first string) string {
	start := p.pos - len(first)
	for strings.HasPrefix(p.src[p.pos:], "::") {
		p.pos += 2 + wordLen(p.src[p.pos+2:])
	}
	return p.src[start:p.pos]
}

// use reads what follows "use", or with on false "no".
func (p *parser) use(on bool) {
	word := p.word()
	p.pos += len(word)
	module := p.qualifiedWord(word)
	var names []string
	if p.startsTerm() {
		for _, v := range p.expression().values() {
			names = append(names, v.text())
		}
	}
	switch {
	case module == "strict":
		p.strict = on
	case module == "warnings":
		p.warnings = on
	case module == "utf8" && p.layers&layerSource != 0, module == "feature" && slices.Equal(names, []string{"say"}):
	case exports(module) == nil:
		p.unsupported("use " + module)
	case names == nil && module == "Unicode::Normalize":
		p.imported = append(p.imported, exports(module)...)
	default:
		for _, name := range names {
			if !slices.Contains(exports(module), name) {
				p.unsupported(module + "::" + name)
			}
		}
		p.imported = append(p.imported, names...)
	}
}

// fromModule compiles a call of a module's function, if that is what name is.
func (p *parser) fromModule(name string) (expr, bool) {
	if i := strings.LastIndex(name, "::"); i >= 0 && slices.Contains(exports(name[:i]), name[i+2:]) {
		name = name[i+2:]
	} else if !slices.Contains(p.imported, name) {
		return expr{}, false
	}
	switch name {
	case "NFC", "NFD", "NFKC", "NFKD":
		return p.normalizer(map[string]norm.Form{"NFC": norm.NFC, "NFD": norm.NFD, "NFKC": norm.NFKC, "NFKD": norm.NFKD}[name]), true
	case "first", "any", "all", "none", "notall", "reduce":
		var code expr
		args := p.arguments(func() { code = p.block() })
		if name == "reduce" {
			return expr{scalar: func() value { return p.reduce(code, p.flatten(args)) }}, true
		}
		return expr{scalar: func() value { return p.search(name, code, p.flatten(args)) }}, true
	}
	args := p.arguments(func() {})
	if name == "shuffle" {
		return counted(func() []*value { return p.shuffled(p.flatten(args)) }), true
	} else if strings.HasPrefix(name, "uniq") {
		return counted(func() []*value { return distinct(p.flatten(args), name == "uniqnum") }), true
	}
	return expr{scalar: func() value { return aggregate(name, p.flatten(args)) }}, true
}

func (p *parser) normalizer(form norm.Form) expr {
	if !p.wide() {
		p.unsupported("Unicode::Normalize without -C")
	}
	arg := p.argument(p.topicExpr())
	return expr{scalar: func() value {
		const mostGrowth = 11
		s := arg.text()
		p.Meter.Room(mostGrowth * len(s))
		s = form.String(s)
		p.charge(len(s))
		return str(s)
	}}
}

func (m *machine) shuffled(list []*value) []*value {
	var seed [32]byte
	m.System.Random(seed[:])
	rand.New(rand.NewChaCha8(seed)).Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

func aggregate(name string, list []*value) value {
	var result value
	switch {
	case name == "product":
		result = num(1)
	case name == "sum0", name == "sum" && len(list) > 0:
		result = num(0)
	default:
		result = at(list, 0)
	}
	for _, v := range list {
		switch {
		case name == "product":
			result.n *= v.number()
		case name == "sum", name == "sum0":
			result.n += v.number()
		case name == "min" && v.number() < result.number(), name == "max" && v.number() > result.number(),
			name == "minstr" && v.text() < result.text(), name == "maxstr" && v.text() > result.text():
			result = *v
		}
	}
	return result
}

func distinct(list []*value, numeric bool) []*value {
	seen := map[string]bool{}
	return slices.DeleteFunc(list, func(v *value) bool {
		key := v.text()
		if numeric {
			key = num(v.number()).text()
		}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

// search runs first, any and their kin, which stop at the item that settles the answer.
func (m *machine) search(name string, test expr, list []*value) value {
	var found *value
	each(m.topic, list, func() bool {
		m.Meter.Step()
		if test.scalar().truth() != strings.HasSuffix(name, "all") {
			found = m.topic.scalar
		}
		return found == nil
	})
	if name != "first" {
		return boolean((found != nil) == (name == "any" || name == "notall"))
	} else if found == nil {
		return value{}
	}
	return *found
}

func (m *machine) reduce(code expr, list []*value) value {
	a, b := m.global("a"), m.global("b")
	defer func(x, y *value) { a.scalar, b.scalar = x, y }(a.scalar, b.scalar)
	result := at(list, 0)
	for _, v := range list[min(1, len(list)):] {
		m.Meter.Step()
		a.scalar, b.scalar = new(result), v
		result = code.scalar()
	}
	return result
}

// checkDeclared rejects a global variable under "use strict".
func (p *parser) checkDeclared(sigil byte, name string) {
	full := string(sigil) + name
	if p.strict && !slices.Contains([]string{"$_", "@_", "$a", "$b", "%ENV", "@ARGV", "$ARGV"}, full) && (full != "@F" || !p.split) {
		p.reject(`Global symbol "` + full + `" requires explicit package name (did you forget to declare "my ` + full + `"?)`)
	}
}

// checked makes an operand warn, under "use warnings", when it is undefined or is no number.
func (p *parser) checked(e expr, op string) expr {
	if !p.warnings {
		return e
	}
	operation, numeric := describeOperator(op)
	return expr{scalar: func() value {
		v := e.scalar()
		trimmed := strings.TrimSpace(v.s)
		if v.kind == undefined {
			p.Eprintf("Use of uninitialized %s in %s%s", strings.TrimSpace("value "+e.name), operation, p.where())
		} else if numeric && v.kind == text && (!strings.ContainsAny(trimmed, "0123456789") || numberLen(trimmed) < len(trimmed)) {
			p.Eprintf("Argument %s isn't numeric in %s%s", strconv.Quote(v.s), operation, p.where())
		}
		return v
	}}
}

// describeOperator returns what warnings call an operator, and whether it takes numbers.
func describeOperator(op string) (name string, numeric bool) {
	name, numeric = map[string]string{
		"+": "addition", "-": "subtraction", "*": "multiplication", "/": "division", "%": "modulus", "**": "exponentiation",
		"==": "numeric eq", "!=": "numeric ne", "<": "numeric lt", ">": "numeric gt", "<=": "numeric le", ">=": "numeric ge",
		"<=>": "numeric comparison",
	}[op]
	switch {
	case numeric:
		return name + " (" + op + ")", true
	case op == ".":
		return "concatenation (.) or string", false
	case op == "x":
		return "repeat (x)", false
	case op == "print" || op == "say":
		return op, false
	}
	return "string " + op, false
}
