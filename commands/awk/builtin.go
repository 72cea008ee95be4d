package awk

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// builtin is a function of the language.
type builtin struct {
	name        string
	least, most int // arguments
	compile     func(*compiler, *node) code
	extension   bool
	library     string // what @load must name first, if anything
}

const many = math.MaxInt

var builtins = []builtin{
	{"length", 0, 1, compileLength, false, ""},
	{"substr", 2, 3, compileSubstr, false, ""},
	{"index", 2, 2, compileIndex, false, ""},
	{"split", 2, 4, compileSplit, false, ""},
	{"sub", 2, 3, compileSub, false, ""},
	{"gsub", 2, 3, compileSub, false, ""},
	{"match", 2, 3, compileMatch, false, ""},
	{"sprintf", 0, many, compileSprintf, false, ""},
	{"tolower", 1, 1, compileCase, false, ""},
	{"toupper", 1, 1, compileCase, false, ""},
	{"int", 1, 1, compileMath, false, ""},
	{"sqrt", 1, 1, compileMath, false, ""},
	{"exp", 1, 1, compileMath, false, ""},
	{"log", 1, 1, compileMath, false, ""},
	{"sin", 1, 1, compileMath, false, ""},
	{"cos", 1, 1, compileMath, false, ""},
	{"atan2", 2, 2, compileAtan2, false, ""},
	{"rand", 0, 0, compileRand, false, ""},
	{"srand", 0, 1, compileSrand, false, ""},
	{"system", 1, 1, compileSystem, false, ""},
	{"close", 1, 2, compileClose, false, ""},
	{"fflush", 0, 1, compileFlush, false, ""},
	{"gensub", 3, 4, compileGensub, true, ""},
	{"patsplit", 2, 4, compileSplit, true, ""},
	{"strtonum", 1, 1, compileStrtonum, true, ""},
	{"asort", 1, 3, compileSort, true, ""},
	{"asorti", 1, 3, compileSort, true, ""},
	{"isarray", 1, 1, compileIsArray, true, ""},
	{"typeof", 1, 2, compileTypeof, true, ""},
	{"mkbool", 1, 1, compileMkbool, true, ""},
	{"systime", 0, 0, compileNow, true, ""},
	{"strftime", 0, 3, compileStrftime, true, ""},
	{"mktime", 1, 2, compileMktime, true, ""},
	{"and", 0, many, compileBitwise, true, ""},
	{"or", 0, many, compileBitwise, true, ""},
	{"xor", 0, many, compileBitwise, true, ""},
	{"compl", 1, 1, compileCompl, true, ""},
	{"lshift", 2, 2, compileShift, true, ""},
	{"rshift", 2, 2, compileShift, true, ""},
	{"dcgettext", 1, 3, compileGettext, true, ""},
	{"dcngettext", 3, 5, compileGettext, true, ""},
	{"bindtextdomain", 1, 2, compileGettext, true, ""},
	{"ord", 1, 1, compileOrd, true, "ordchr"},
	{"chr", 1, 1, compileChr, true, "ordchr"},
	{"readfile", 1, 1, compileReadfile, true, "readfile"},
	{"gettimeofday", 0, 0, compileNow, true, "time"},
	{"sleep", 1, 1, compileSleep, true, "time"},
}

func (b *builtin) accepts(arguments int) bool { return arguments >= b.least && arguments <= b.most }

// builtin returns the builtin that the program knows by a name, or nil.
func (prog *program) builtin(name string) *builtin {
	for i := range prog.builtins {
		if b := &prog.builtins[i]; b.name == name && (!b.extension || !prog.traditional) && (b.library == "" || prog.loaded(b.library)) {
			return b
		}
	}
	return nil
}

func (prog *program) loaded(library string) bool { return slices.Contains(prog.libraries, library) }

func (prog *program) load(library string) error {
	library = strings.TrimSuffix(library, ".so")
	switch library {
	case "inplace", "ordchr", "readfile", "time":
		if !prog.loaded(library) {
			prog.libraries = append(prog.libraries, library)
		}
		return nil
	case "filefuncs", "fnmatch", "fork", "intdiv", "readdir", "revoutput", "revtwoway", "rwarray":
		return fmt.Errorf("the extension `%s' is not supported", library)
	}
	return fmt.Errorf("cannot open shared library `%s' for reading: No such file or directory", library)
}

func (c *compiler) optionalString(call *node, i int, fallback string) stringFunc {
	if i < len(call.args) {
		return c.string(call.args[i])
	}
	return func(*machine) string { return fallback }
}

// orRecord returns argument i of a call, or $0.
func orRecord(call *node, i int) *node {
	if i < len(call.args) {
		return ungroup(call.args[i])
	}
	return &node{op: opField, args: []*node{{op: opNumber}}}
}

func compileLength(c *compiler, n *node) code {
	arg := orRecord(n, 0)
	if !arg.isPlain() {
		subject := c.string(arg)
		return code{number: func(m *machine) float64 { return float64(m.length(subject(m))) }}
	}
	find := c.holder(arg)
	return code{number: func(m *machine) float64 {
		holder, parent, _ := find(m)
		if holder.isArray() {
			return float64(holder.array.len())
		}
		if parent == nil {
			m.variable(holder, "")
		}
		return float64(m.length(m.string(holder.value())))
	}}
}

func compileSubstr(c *compiler, n *node) code {
	subject, from := c.string(n.args[0]), c.number(n.args[1])
	count := func(*machine) float64 { return math.MaxFloat64 }
	if len(n.args) > 2 {
		count = c.number(n.args[2])
	}
	return code{string: func(m *machine) string {
		s, start, size := subject(m), clamp(from(m)), clamp(count(m))
		return m.substring(s, max(start, 1)-1, max(size, 0))
	}}
}

func compileIndex(c *compiler, n *node) code {
	if n.args[1].op == opRegex {
		return fatal("index: regexp constant as second argument is not allowed")
	}
	subject, wanted := c.string(n.args[0]), c.string(n.args[1])
	return code{number: func(m *machine) float64 {
		s, part := subject(m), wanted(m)
		m.work(len(s))
		if m.ignoreCase {
			s, part = m.changeCase(s, false), m.changeCase(part, false)
		}
		i := strings.Index(s, part)
		if i < 0 {
			return 0
		}
		return float64(m.countChars(s[:i]) + 1)
	}}
}

func compileSprintf(c *compiler, n *node) code { return code{put: c.format("sprintf", n.args)} }

func compileCase(c *compiler, n *node) code {
	subject, upper := c.string(n.args[0]), n.text == "toupper"
	return code{string: func(m *machine) string { return m.changeCase(subject(m), upper) }}
}

func compileStrtonum(c *compiler, n *node) code {
	operand := c.value(n.args[0])
	return code{number: func(m *machine) float64 {
		v := operand(m)
		if x, ok := m.numeric(v); ok {
			return x
		}
		m.work(len(v.s))
		if x, size := scanNonDecimal(v.s); size > 0 {
			return x
		}
		return m.parse(v.s)
	}}
}

func compileIsArray(c *compiler, n *node) code {
	operand := c.operand(n.args[0], false)
	return code{test: func(m *machine) bool { return operand.get(m).isArray() }}
}

func compileTypeof(c *compiler, n *node) code {
	if len(n.args) > 1 {
		return fatal("typeof: the second argument is not supported")
	}
	if field := ungroup(n.args[0]); field.op == opField {
		index := c.number(field.args[0])
		return code{string: func(m *machine) string {
			i := clamp(index(m))
			arg := cellOf(m.field(i))
			if i > m.fieldCount() {
				return "unassigned"
			}
			return m.typeName(&arg)
		}}
	}
	operand := c.operand(n.args[0], false)
	return code{string: func(m *machine) string { return m.typeName(operand.get(m)) }}
}

func compileMkbool(c *compiler, n *node) code {
	test := c.test(n.args[0])
	return code{value: func(m *machine) value { return value{n: truth(test(m)), kind: kindBool} }}
}

// compileGettext compiles the functions of translation, as they are with no catalogue.
func compileGettext(c *compiler, n *node) code {
	args := c.arguments(n.args)
	return code{string: func(m *machine) string {
		var values [5]value
		for i, arg := range args {
			values[i] = m.scalarCell(arg.get(m), "").value()
		}
		if n.text == "dcngettext" && m.number(values[2]) != 1 {
			return m.string(values[1])
		}
		return m.string(values[0])
	}}
}

func compileOrd(c *compiler, n *node) code {
	subject := c.string(n.args[0])
	return code{number: func(m *machine) float64 {
		if s := subject(m); s != "" {
			return float64(s[0])
		}
		return 0
	}}
}

func compileChr(c *compiler, n *node) code {
	operand := c.number(n.args[0])
	return code{string: func(m *machine) string { return string([]byte{byte(integer(operand(m)))}) }}
}
