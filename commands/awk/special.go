package awk

import (
	"maps"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/regex"
)

// The slots of the variables that awk itself uses.
const (
	slotNF = iota
	slotNR
	slotFNR
	slotFS
	slotFPAT
	slotFieldWidths
	slotRS
	slotOFS
	slotORS
	slotSubsep
	slotConvfmt
	slotOFMT
	slotLint
	slotIgnoreCase
	slotRT // from here on, an assignment has no further effect
	slotRStart
	slotRLength
	slotFilename
	slotErrno
	slotArgc
	slotArgind
	slotBinmode
	slotPrec
	slotRoundMode
	slotTextDomain
	slotArgv // from here on, arrays
	slotEnviron
	slotProcinfo
	slotSymtab
	slotFunctab
	specialCount
)

var specials = [specialCount]struct {
	name      string
	initial   value
	extension bool
}{
	slotNF:          {"NF", value{kind: kindNumber}, false},
	slotNR:          {"NR", value{kind: kindNumber}, false},
	slotFNR:         {"FNR", value{kind: kindNumber}, false},
	slotFS:          {"FS", value{s: " ", kind: kindString}, false},
	slotFPAT:        {"FPAT", value{s: "[^[:space:]]+", kind: kindString}, true},
	slotFieldWidths: {"FIELDWIDTHS", value{kind: kindString}, true},
	slotRS:          {"RS", value{s: "\n", kind: kindString}, false},
	slotOFS:         {"OFS", value{s: " ", kind: kindString}, false},
	slotORS:         {"ORS", value{s: "\n", kind: kindString}, false},
	slotSubsep:      {"SUBSEP", value{s: "\x1c", kind: kindString}, false},
	slotConvfmt:     {"CONVFMT", value{s: defaultFormat, kind: kindString}, false},
	slotOFMT:        {"OFMT", value{s: defaultFormat, kind: kindString}, false},
	slotLint:        {"LINT", value{kind: kindNumber}, true},
	slotIgnoreCase:  {"IGNORECASE", value{kind: kindNumber}, true},
	slotRT:          {"RT", value{kind: kindString}, true},
	slotRStart:      {"RSTART", value{kind: kindNumber}, false},
	slotRLength:     {"RLENGTH", value{kind: kindNumber}, false},
	slotFilename:    {"FILENAME", value{kind: kindString}, false},
	slotErrno:       {"ERRNO", value{kind: kindString}, true},
	slotArgc:        {"ARGC", value{kind: kindNumber}, false},
	slotArgind:      {"ARGIND", value{kind: kindNumber}, true},
	slotBinmode:     {"BINMODE", value{kind: kindNumber}, true},
	slotPrec:        {"PREC", value{n: 53, kind: kindNumber}, true},
	slotRoundMode:   {"ROUNDMODE", value{s: "N", kind: kindString}, true},
	slotTextDomain:  {"TEXTDOMAIN", value{s: "messages", kind: kindString}, true},
	slotArgv:        {name: "ARGV"},
	slotEnviron:     {name: "ENVIRON"},
	slotProcinfo:    {name: "PROCINFO", extension: true},
	slotSymtab:      {name: "SYMTAB", extension: true},
	slotFunctab:     {name: "FUNCTAB", extension: true},
}

const (
	defaultFormat     = "%.6g"
	defaultTimeFormat = "%a %b %e %H:%M:%S %Z %Y"
)

func specialSlot(name string) int {
	for slot := range specials {
		if specials[slot].name == name {
			return slot
		}
	}
	return -1
}

// settings holds special variables in the form in which they are used.
type settings struct {
	ofs, ors, subsep, convfmt, ofmt string
	rs                              string
	rsRegex                         *regex.Regexp // nil unless RS is longer than a byte
	wantsRT                         bool          // whether the program can see RT
	ignoreCase                      bool
	splitBy                         int // the slot of whichever of FS, FPAT and FIELDWIDTHS was set last
	splitter                        splitter
	csv                             bool // --csv overrides RS and the three ways to split
}

func (m *machine) startSpecials() {
	m.settings = settings{ofs: " ", ors: "\n", subsep: "\x1c", convfmt: defaultFormat, ofmt: defaultFormat, rs: "\n", splitBy: slotFS}
	m.wantsRT = m.prog.mentions[slotRT] || m.prog.mentions[slotSymtab]
	for slot := range slotArgv {
		m.globals[slot].set(specials[slot].initial)
	}
	// The arrays are filled only for a program that can see them.
	for slot := slotArgv; slot < specialCount; slot++ {
		if slot == slotArgv || m.prog.mentions[slot] || m.prog.mentions[slotSymtab] {
			a := &array{name: specials[slot].name, used: true}
			m.globals[slot] = cell{kind: kindArray, array: a}
			m.fillSpecial(slot, a)
		}
	}
}

func (m *machine) fillSpecial(slot int, a *array) {
	switch slot {
	case slotEnviron:
		for _, pair := range m.call.Environ() {
			name, content, _ := strings.Cut(pair, "=")
			a.store(m, stringKey(name), input(content))
		}
	case slotProcinfo:
		m.fillProcinfo(a)
	case slotSymtab:
		for _, special := range specials[:slotSymtab] {
			a.ensure(m, stringKey(special.name))
		}
		for _, name := range m.prog.globals {
			a.ensure(m, stringKey(name))
		}
	case slotFunctab:
		names := slices.Sorted(maps.Keys(m.prog.functions))
		for _, b := range m.prog.builtins {
			if m.prog.builtin(b.name) != nil {
				names = append(names, b.name)
			}
		}
		for _, name := range names {
			a.store(m, stringKey(name), text(name))
		}
	}
}

func (m *machine) fillProcinfo(a *array) {
	var random [2]byte
	m.call.System.Random(random[:])
	pid := float64(1000 + int(random[0])<<6 + int(random[1]))
	for _, fact := range []struct {
		name string
		value
	}{
		{"pgrpid", number(1)}, {"version", text("5.2.1")}, {"platform", text("posix")}, {"pid", number(pid)},
		{"ppid", number(pid - 1)}, {"uid", number(1000)}, {"euid", number(1000)}, {"gid", number(1000)},
		{"egid", number(1000)}, {"FS", text("FS")}, {"strftime", text(defaultTimeFormat)},
	} {
		a.store(m, stringKey(fact.name), fact.value)
	}
	args := &array{name: "argv", parent: a, used: true}
	for i, arg := range m.call.Args {
		args.store(m, intKey(i), input(arg))
	}
	*a.ensure(m, stringKey("argv")) = cell{kind: kindArray, array: args}
}

// procinfo returns an element of PROCINFO, or nil.
func (m *machine) procinfo(name string) *cell {
	if a := m.globals[slotProcinfo].array; a != nil {
		return a.find(m, stringKey(name))
	}
	return nil
}

func (m *machine) setProcinfo(name string, v value) {
	if a := m.globals[slotProcinfo].array; a != nil {
		a.store(m, stringKey(name), v)
	}
}

// getenv reads the environment, as the program may have changed it.
func (m *machine) getenv(name string) string {
	a := m.globals[slotEnviron].array
	if a == nil {
		return m.call.Getenv(name)
	}
	if c := a.find(m, stringKey(name)); c != nil {
		return m.string(c.value())
	}
	return ""
}

// environ returns the environment for a child, or nil if it is awk's own.
func (m *machine) environ() []string {
	a := m.globals[slotEnviron].array
	if a == nil {
		return nil
	}
	list := []string{}
	for _, k := range a.keys(m) {
		content := m.string(a.find(m, k).value())
		m.meter.Alloc(len(k.s) + len(content))
		list = append(list, k.String()+"="+content)
	}
	return list
}

func (m *machine) loadSpecial(slot int) value {
	if slot == slotNF {
		return number(float64(m.fieldCount()))
	}
	return m.globals[slot].value()
}

// storeSpecial assigns to a variable whose slot is below slotRT.
func (m *machine) storeSpecial(slot int, v value) {
	m.globals[slot].set(v)
	switch slot {
	case slotNF:
		m.setFieldCount(clamp(m.number(v)))
	case slotNR, slotFNR:
		m.globals[slot].set(number(float64(integer(m.number(v)))))
	case slotFS, slotFPAT, slotFieldWidths:
		m.warnIfCSV("FS/FIELDWIDTHS/FPAT")
		m.splitBy = slot
		m.setProcinfo("FS", text(specials[slot].name))
		m.updateSeparators()
	case slotRS:
		m.warnIfCSV("RS")
		m.rs = m.string(v)
		m.updateSeparators()
	case slotIgnoreCase:
		m.ignoreCase = m.isTrue(v)
		m.updateSeparators()
	case slotOFS:
		m.wholeRecord() // the fields that changed are joined by the old value
		m.ofs = m.string(v)
	case slotORS:
		m.ors = m.string(v)
	case slotSubsep:
		m.subsep = m.string(v)
	case slotConvfmt:
		m.convfmt = m.string(v)
	case slotOFMT:
		m.ofmt = m.string(v)
	case slotLint:
		if m.isTrue(v) {
			m.fatalf("LINT is not supported")
		}
	}
}

// updateSeparators makes new separators apply, from the next record on.
func (m *machine) updateSeparators() {
	m.fieldCount()
	m.rsRegex = nil
	if m.csv {
		m.rs, m.splitter = "", splitter{mode: splitCSV}
		return
	}
	if len(m.rs) == 1 && m.globals[slotRS].kind == kindRegex {
		m.rs = "(" + m.rs + ")" // One character is otherwise taken literally.
	}
	if len(m.rs) > 1 {
		m.rsRegex = m.regex(m.rs)
	}
	switch v := m.globals[m.splitBy].value(); m.splitBy {
	case slotFS:
		m.splitter = m.splitterFor(v)
		if m.rs == "" && m.splitter.mode == splitAtByte {
			m.splitter.mode = splitAtByteOrNewline
		}
	case slotFPAT:
		m.splitter = splitter{mode: splitByContent, re: m.regex(m.string(v))}
	default:
		m.splitter = splitter{mode: splitByWidth, widths: m.parseWidths(m.string(v))}
	}
}

// assignText carries out a NAME=value from the command line.
func (m *machine) assignText(name, content string) {
	if m.prog.isKeyword(name) || m.prog.builtin(name) != nil {
		m.fatalf("cannot use gawk builtin `%s' as variable name", name)
	}
	name = qualify("", name)
	if m.prog.functions[name] != nil {
		m.fatalf("cannot use function `%s' as variable name", name)
	}
	var v value
	if len(content) > 2 && strings.HasPrefix(content, "@/") && strings.HasSuffix(content, "/") && !m.prog.traditional {
		v = value{s: content[2 : len(content)-1], kind: kindRegex}
	} else if content == `\` && name == "FS" {
		v = input(content)
	} else {
		m.meter.Alloc(2 * len(content))
		v = input(unescape(content, m.warnOnce))
	}
	if symtab := m.globals[slotSymtab].array; symtab != nil {
		symtab.ensure(m, stringKey(name))
	}
	m.store(m.symbol(name), v)
}

// symbol finds a global by name.
func (m *machine) symbol(name string) spot {
	slot := m.prog.slot(name)
	switch {
	case slot >= slotRT:
		return spot{cell: m.scalarCell(&m.globals[slot], name)}
	case slot >= 0:
		return spot{special: true, index: slot}
	}
	return spot{cell: m.scalarCell(m.symbolCell(name), name)}
}

func (m *machine) symbolCell(name string) *cell {
	if slot := m.prog.slot(name); slot >= 0 {
		return &m.globals[slot]
	}
	if m.loose == nil {
		m.loose = &array{}
	}
	return m.loose.ensure(m, stringKey(name))
}
