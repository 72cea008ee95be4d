package perl

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/printf"
)

// call reads a built-in function's arguments.
func (p *parser) call(name string) expr {
	if f := p.ofOne(name); f != nil {
		arg := p.argument(p.topicExpr())
		return expr{scalar: func() value { return f(arg.scalar()) }}
	}
	switch name {
	case "next", "last":
		return action(func() { panic(jump{last: name == "last"}) })
	case "exit":
		status := p.argument(literal(num(0)))
		return action(func() { panic(exit(status.scalar().int() & 0xff)) })
	case "scalar":
		return expr{scalar: p.argument(p.listOf(nil)).scalar}
	case "undef":
		return p.assign(p.argument(placed(func() *value { return new(value) })), p.listOf(nil))
	case "chomp":
		return p.chomper(p.argument(p.topicExpr()))
	case "eof", "close":
		return p.onInput(name)
	case "keys", "values", "exists", "delete", "shift", "pop":
		return p.onContainer(name, p.argument(p.whole(p.argv, '@')))
	case "print", "printf", "say":
		return p.printer(name)
	case "map", "grep", "sort":
		return p.withBlock(name)
	}
	return p.ofList(name)
}

// argument reads the optional operand of a function that takes one.
func (p *parser) argument(fallback expr) expr {
	if p.sees("(") {
		if e := p.parenthesized(); len(e.parts) == 1 {
			return e.parts[0]
		} else if len(e.parts) > 1 || !e.parens {
			return e
		}
	} else if p.startsTerm() {
		return p.binary(levelNamed)
	}
	return fallback
}

// arguments reads a list, after calling first to read what may come before it.
func (p *parser) arguments(first func()) (args []expr) {
	parens := p.eat("(")
	first()
	if p.startsTerm() {
		args = p.moreItems([]expr{p.binary(levelAssign)})
	}
	if parens {
		p.expect(")")
	}
	return args
}

// ofOne returns a function of one scalar, or nil.
func (m *machine) ofOne(name string) func(value) value {
	switch name {
	case "lc", "uc", "lcfirst", "ucfirst":
		return func(v value) value { return str(m.recase(v.text(), name[0] == 'u', len(name) > 2)) }
	case "length":
		return func(v value) value {
			if v.kind == undefined {
				return v
			}
			return num(m.length(v.text()))
		}
	case "defined":
		return func(v value) value { return boolean(v.kind != undefined) }
	case "int":
		return func(v value) value { return num(math.Trunc(v.number())) }
	case "abs":
		return func(v value) value { return num(math.Abs(v.number())) }
	case "chr":
		return func(v value) value { return str(m.character(v.int())) }
	case "ord":
		return func(v value) value {
			code, _ := m.first(v.text() + "\x00")
			return num(int(code))
		}
	case "hex":
		return func(v value) value {
			digits := strings.TrimPrefix(strings.ToLower(v.text()), "0x")
			n, _ := strconv.ParseUint(strings.TrimSuffix(digits, strings.TrimLeft(digits, "0123456789abcdef")), 16, 64) // no digits are 0
			return num(float64(n))
		}
	case "quotemeta":
		return func(v value) value { return str(m.quoteMeta(v.text())) }
	}
	return nil
}

func (m *machine) recase(s string, upper, firstOnly bool) string {
	m.charge(2 * len(s))
	if m.wide() {
		return m.recaseWide(s, upper, firstOnly)
	}
	b := []byte(s)
	for i, c := range b {
		if upper && c >= 'a' && c <= 'z' || !upper && c >= 'A' && c <= 'Z' {
			b[i] ^= 0x20
		}
		if firstOnly {
			break
		}
	}
	return string(b)
}

func (m *machine) quoteMeta(s string) string {
	var b strings.Builder
	for i := range len(s) {
		if !isWord(s[i]) && (s[i] < 0x80 || !m.wide()) {
			m.add(&b, `\`)
		}
		m.add(&b, s[i:i+1])
	}
	return b.String()
}

func (p *parser) chomper(target expr) expr {
	if target.place != nil {
		target = placed(target.place)
	}
	return expr{scalar: func() value {
		removed := 0
		for _, v := range target.values() {
			removed += p.chompValue(v)
		}
		return num(removed)
	}}
}

// onInput compiles eof and close, for the files of <>.
func (p *parser) onInput(name string) expr {
	parens := p.eat("(")
	if named := p.eat("ARGV"); !named && (parens || name == "close") {
		p.unsupported(name + " of anything but ARGV")
	} else if parens {
		p.expect(")")
	}
	if name == "close" {
		return action(func() { p.closeInput(); *p.lineNumber.scalar = num(0) })
	}
	return expr{scalar: func() value {
		r := p.input
		if p.reading == "STDIN" {
			r = p.stdin
		}
		return boolean(r == nil || r.Peek() == nil)
	}}
}

func (p *parser) onContainer(name string, arg expr) expr {
	switch {
	case arg.hash != nil && (name == "keys" || name == "values"):
		first := strings.Count(name, "values")
		return counted(func() (list []*value) {
			for pairs := arg.list(); len(pairs) > 0; pairs = pairs[2:] {
				list = append(list, pairs[first])
			}
			return list
		})
	case arg.element != nil && name == "exists":
		return expr{scalar: func() value { return boolean(arg.element.hash[arg.key()] != nil) }}
	case arg.element != nil && name == "delete":
		return expr{scalar: func() (v value) {
			if key := arg.key(); arg.element.hash[key] != nil {
				v = *arg.element.hash[key]
				delete(arg.element.hash, key)
			}
			return v
		}}
	case arg.array == nil || name != "shift" && name != "pop":
		p.unsupported(name + " of this argument")
	}
	return expr{scalar: func() value {
		items := arg.array.items
		if name == "shift" {
			arg.array.items = items[min(1, len(items)):]
			return at(items, 0)
		}
		arg.array.items = items[:max(len(items)-1, 0)]
		return at(items, -1)
	}}
}

func (p *parser) printer(name string) expr {
	write := p.write
	args := p.arguments(func() {
		if p.eat("STDERR") {
			write = func(s string) { p.Eprintf("%s", p.encode(s, layerStderr)) }
		} else if p.eat("STDOUT") {
			write = func(s string) { p.Out.String(p.encode(s, layerStdout)) }
		}
	})
	if args == nil {
		args = []expr{p.topicExpr()}
	}
	for i, arg := range args {
		if name != "printf" && (arg.list == nil || arg.place != nil) {
			args[i] = p.checked(arg, name)
		}
	}
	return expr{scalar: func() value {
		switch values := p.flatten(args); name {
		case "printf":
			write(p.format(values))
		case "say":
			write(p.join(p.printGap.scalar.text(), values) + "\n")
		default:
			write(p.join(p.printGap.scalar.text(), values))
			write(p.printEnd.scalar.text())
		}
		return num(1)
	}}
}

func (p *parser) withBlock(name string) expr {
	var code expr
	args := p.arguments(func() {
		if p.sees("{") {
			code = p.block()
		}
	})
	if name == "sort" {
		return counted(func() []*value { return p.sorted(p.flatten(args), code) })
	}
	if code.scalar == nil && len(args) == 0 {
		p.fail()
	} else if code.scalar == nil {
		code, args = args[0], args[1:]
	}
	return counted(func() (list []*value) {
		each(p.topic, p.flatten(args), func() bool {
			p.Meter.Step()
			if name == "map" {
				list = append(list, p.copies(code.values())...)
			} else if code.scalar().truth() {
				list = append(list, p.topic.scalar)
			}
			return true
		})
		return list
	})
}

func (m *machine) sorted(list []*value, order expr) []*value {
	a, b := m.global("a"), m.global("b")
	defer func(x, y *value) { a.scalar, b.scalar = x, y }(a.scalar, b.scalar)
	slices.SortStableFunc(list, func(x, y *value) int {
		m.Meter.Check()
		if order.scalar == nil {
			return strings.Compare(x.text(), y.text())
		}
		a.scalar, b.scalar = x, y
		return order.scalar().int()
	})
	return list
}

// ofList compiles the functions that take several arguments.
func (p *parser) ofList(name string) expr {
	counts, known := map[string][2]int{
		"join": {1, math.MaxInt}, "sprintf": {1, math.MaxInt}, "push": {1, math.MaxInt}, "reverse": {0, math.MaxInt},
		"die": {0, math.MaxInt}, "warn": {0, math.MaxInt}, "split": {0, 3}, "substr": {2, 3}, "index": {2, 3},
	}[name]
	if !known {
		p.unsupported(strconv.Quote(name))
	}
	args := p.arguments(func() {})
	if len(args) < counts[0] || len(args) > counts[1] || name == "push" && args[0].array == nil {
		p.unsupported(name + " with these arguments")
	}
	switch name {
	case "join":
		return expr{scalar: func() value { return str(p.join(args[0].text(), p.flatten(args[1:]))) }}
	case "sprintf":
		return expr{scalar: func() value { return str(p.format(p.flatten(args))) }}
	case "push":
		return expr{scalar: func() value {
			more, array := p.copies(p.flatten(args[1:])), args[0].array
			array.items = append(array.items, more...)
			return num(len(array.items))
		}}
	case "reverse":
		return p.reverser(args)
	case "split":
		return p.splitter(args)
	case "substr":
		args = append(args, literal(num(math.MaxInt32)))
		return expr{scalar: func() value { return p.substring(args[0].text(), args[1].scalar().int(), args[2].scalar().int()) }}
	case "index":
		args = append(args, literal(num(0)))
		return expr{scalar: func() value {
			s, part := args[0].text(), args[1].text()
			from := p.offset(s, max(args[2].scalar().int(), 0))
			if i := strings.Index(s[from:], part); i >= 0 {
				return num(p.length(s[:from+i]))
			}
			return num(-1)
		}}
	}
	return action(func() { p.report(name == "die", p.join("", p.flatten(args))) })
}

func (m *machine) report(dying bool, message string) {
	if message == "" && dying {
		message = "Died"
	} else if message == "" {
		message = "Warning: something's wrong"
	}
	if !strings.HasSuffix(message, "\n") {
		message += m.where()
	}
	m.Eprintf("%s", m.encode(message, layerStderr))
	if dying {
		panic(exit(fatal))
	}
}

func (p *parser) reverser(args []expr) expr {
	return expr{
		list: func() []*value {
			list := p.flatten(args)
			slices.Reverse(list)
			return list
		},
		scalar: func() value {
			list := p.flatten(args)
			if args == nil {
				list = []*value{p.topic.scalar}
			}
			return str(p.reversed(p.join("", list)))
		},
	}
}

func (m *machine) substring(s string, start, count int) value {
	length := m.length(s)
	if start > length {
		return value{}
	} else if start < 0 {
		start += length
	}
	end := start + count
	if count < 0 {
		end = length + count
	}
	start = max(start, 0)
	return str(s[m.offset(s, start):m.offset(s, max(end, start))])
}

// format is sprintf.
func (m *machine) format(args []*value) string {
	next := func() value {
		v := at(args, 0)
		args = args[min(1, len(args)):]
		return v
	}
	var b strings.Builder
	for rest := next().text(); rest != ""; {
		plain, directive, found := strings.Cut(rest, "%")
		m.add(&b, plain)
		if !found {
			break
		}
		var s printf.Spec
		var out []byte
		s, rest = printf.Parse(directive)
		switch s.Verb {
		case '%', 0:
			out = []byte("%")
		case 's':
			out = m.padded(s, next().text())
		case 'c':
			out = s.AppendString(m.Meter, nil, m.character(next().int()))
		case 'd', 'i', 'u', 'x', 'X', 'o':
			out = s.AppendInt(m.Meter, nil, int64(next().int()))
		case 'e', 'E', 'f', 'g', 'G':
			out = s.AppendFloat(m.Meter, nil, next().number())
		default:
			m.die("perl: the format %%%s is not supported", directive[:len(directive)-len(rest)])
		}
		m.add(&b, string(out))
	}
	return b.String()
}
