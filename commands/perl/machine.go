package perl

import (
	"context"
	"fmt"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/view"
	"github.com/vbash-dev/vbash/vfs"
)

// machine is one run of a program.
type machine struct {
	*tool.Call
	*switches
	script   string
	line     int // of the statement that is running
	globals  map[string]*variable
	match    match
	imported []string // the functions that come from modules

	variables []*variable // all of them, in any scope

	topic, argv, lineNumber, recordEnd, printEnd, printGap *variable

	input, stdin *tool.Reader
	reading      string // the name of the handle that was read last
	started      bool   // <> has opened its first input
	edit         *edit
	out          *tool.Writer
}

// These panics leave the program, and a loop.
type (
	exit int
	jump struct{ last bool }
)

func newMachine(c *tool.Call, s *switches) *machine {
	m := &machine{Call: c, switches: s, script: "-e", globals: map[string]*variable{}, out: c.Out}
	m.topic, m.argv, m.lineNumber = m.global("_"), m.global("ARGV"), m.global(".")
	m.recordEnd, m.printEnd, m.printGap = m.global("/"), m.global(`\`), m.global(",")
	*m.recordEnd.scalar, *m.printEnd.scalar, *m.global(`"`).scalar = s.separator, s.afterEachLine, str(" ")
	for _, entry := range c.Environ() {
		name, text, _ := strings.Cut(entry, "=")
		m.global("ENV").hash[name] = new(str(m.decode(text, noLayer)))
	}
	return m
}

func (m *machine) global(name string) *variable {
	if m.globals[name] == nil {
		m.globals[name] = m.newVariable()
	}
	return m.globals[name]
}

// program is compiled code.
type program struct{ begin, main, end []func() }

func (m *machine) run(p program) int {
	defer m.abandonEdit()
	m.Meter.Collect(m.countLive)
	status := m.guard(0, func() {
		runAll(p.begin)
		if !m.loop {
			runAll(p.main)
		}
		mark := m.Meter.Held()
		for m.loop && m.turn(p.main) {
			m.Meter.LetGo(mark)
		}
	})
	if status == 0 {
		m.finishEdit()
	}
	m.abandonEdit()
	return m.guard(status, func() { runAll(p.end) })
}

func runAll(code []func()) {
	for _, f := range code {
		f()
	}
}

// guard runs f, and returns the status that it exits with, or else the one from before.
func (m *machine) guard(before int, f func()) (status int) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case exit:
			status = int(r)
		case jump:
			m.Eprintf("Can't leave a loop outside a loop block%s", m.where())
			status = fatal
		default:
			panic(r)
		}
	}()
	f()
	return before
}

// turn runs the loop of -n or -p once, and reports whether it goes on.
func (m *machine) turn(body []func()) bool {
	record := m.nextRecord()
	*m.topic.scalar = record
	if record.kind == undefined {
		return false
	}
	if m.chomp {
		m.chompValue(m.topic.scalar)
	}
	more := m.iterate(func() { runAll(body) })
	if more && m.print {
		m.write(m.topic.scalar.text())
		m.write(m.printEnd.scalar.text())
	}
	return more
}

// iterate runs a loop's body, and reports false after last.
func (m *machine) iterate(body func()) (more bool) {
	defer func() {
		if r := recover(); r != nil {
			j, ok := r.(jump)
			if !ok {
				panic(r)
			}
			more = !j.last
		}
	}()
	m.Meter.Step()
	body()
	return true
}

// where ends a message.
func (m *machine) where() string {
	if n := m.lineNumber.scalar.int(); n > 0 {
		unit := "chunk"
		if m.recordEnd.scalar.s == "\n" {
			unit = "line"
		}
		return fmt.Sprintf(" at %s line %d, <%s> %s %d.\n", m.script, m.line, m.reading, unit, n)
	}
	return fmt.Sprintf(" at %s line %d.\n", m.script, m.line)
}

func (m *machine) die(format string, args ...any) {
	m.Eprintf("%s%s", fmt.Sprintf(format, args...), m.where())
	panic(exit(fatal))
}

func (m *machine) chompValue(v *value) int {
	before, end := v.text(), m.recordEnd.scalar
	after := strings.TrimSuffix(before, end.text())
	if end.kind == text && end.s == "" {
		after = strings.TrimRight(before, "\n")
	}
	if len(after) < len(before) {
		*v = str(after)
	}
	return len(before) - len(after)
}

// record reads up to $/. It is undefined at the end.
func (m *machine) record(r *tool.Reader) value {
	end := m.recordEnd.scalar.text()
	paragraphs := end == "" && m.recordEnd.scalar.kind != undefined
	skipBlank := func() {
		for next := r.Peek(); paragraphs && len(next) > 0 && next[0] == '\n'; next = r.Peek() {
			m.Meter.Check()
			r.Skip(1)
		}
	}
	skipBlank()
	if paragraphs {
		end = "\n\n"
	}
	var b strings.Builder
	for end == "" || !strings.HasSuffix(b.String(), end) {
		var piece []byte
		if end == "" {
			piece = r.Chunk()
		} else {
			piece = r.Line(end[len(end)-1])
		}
		if piece == nil {
			break
		}
		m.add(&b, view.String(piece))
	}
	skipBlank()
	if b.Len() == 0 {
		return value{}
	}
	*m.lineNumber.scalar = num(m.lineNumber.scalar.int() + 1)
	if r == m.stdin {
		return str(m.decode(b.String(), layerStdin))
	}
	return str(m.decode(b.String(), layerRead))
}

func (m *machine) standardInput() *tool.Reader {
	if m.stdin == nil {
		m.stdin = m.MustOpen("-")
	}
	return m.stdin
}

// nextRecord is <>.
func (m *machine) nextRecord() value {
	m.reading = ""
	for opened := false; ; opened = true {
		if m.input != nil {
			if v := m.record(m.input); v.kind != undefined {
				return v
			} else if opened && m.recordEnd.scalar.kind == undefined {
				return str("") // an empty file, read whole
			}
		}
		if !m.openNext() {
			return value{}
		}
	}
}

func (m *machine) closeInput() {
	if m.input != nil && m.input != m.stdin {
		m.input.Close()
	}
	m.input = nil
}

// openNext moves on to the next of @ARGV, and reports whether there was one.
func (m *machine) openNext() bool {
	m.closeInput()
	m.finishEdit()
	first := !m.started
	m.started = true
	if first && len(m.argv.items) == 0 {
		if m.inPlace {
			m.Eprintf("-i used with no filenames on the command line, reading from STDIN.\n")
		}
		*m.argv.scalar, m.input = str("-"), m.standardInput()
		return true
	}
	if len(m.argv.items) == 0 {
		return false
	}
	m.Meter.Check()
	name := m.argv.items[0].text()
	*m.argv.scalar, m.argv.items = str(name), m.argv.items[1:]
	if name == "-" {
		m.input = m.standardInput()
		return true
	}
	name = m.encode(name, layerArguments)
	r, err := m.Open(name)
	if err != nil {
		m.complain("Can't open %s: %s", name, vfs.Reason(err))
	} else if !m.inPlace || m.beginEdit(name, r.Info()) {
		m.input = r
	} else {
		r.Close()
	}
	return true
}

// complain warns about an input. The loop of -n and -p has no line to name.
func (m *machine) complain(format string, args ...any) {
	where := m.where()
	if m.loop {
		where = strings.TrimPrefix(where, fmt.Sprintf(" at %s line %d", m.script, m.line))
	}
	m.Eprintf("%s%s", fmt.Sprintf(format, args...), where)
}

// edit is the output of -i, which replaces the original only when it is whole.
type edit struct {
	name, temporary string
	original        vfs.Info
}

func (m *machine) beginEdit(name string, info vfs.Info) bool {
	if !info.IsRegular() {
		m.complain("Can't do inplace edit: %s is not a regular file", name)
		return false
	}
	var random [4]byte
	m.System.Random(random[:])
	e := &edit{name, fmt.Sprintf("%sperl%x", name[:strings.LastIndexByte(name, '/')+1], random), info}
	out, err := m.Create(e.temporary, false)
	if err != nil {
		m.complain("Cannot make temp name: %s", vfs.Reason(err))
		return false
	}
	m.edit, m.out = e, out
	return true
}

func (m *machine) finishEdit() {
	e := m.edit
	if e == nil {
		return
	}
	m.out.Close()
	err := vfs.SetAttrs(m.Ctx, m.FS, m.Path(e.temporary), vfs.Attrs{Mode: &e.original.Mode})
	backup := e.name + m.backup
	if strings.Contains(m.backup, "*") {
		backup = strings.ReplaceAll(m.backup, "*", e.name)
	}
	if err == nil && backup != e.name {
		err = m.FS.Rename(m.Ctx, m.Path(e.name), m.Path(backup))
	}
	if err == nil {
		err = m.FS.Rename(m.Ctx, m.Path(e.temporary), m.Path(e.name))
	}
	if err != nil {
		m.Eprintf("Cannot complete in-place edit of %s: %s\n", e.name, vfs.Reason(err))
		m.Exit(fatal)
	}
	m.edit, m.out = nil, m.Out
}

func (m *machine) abandonEdit() {
	if m.edit != nil {
		_ = m.FS.Remove(context.WithoutCancel(m.Ctx), m.Path(m.edit.temporary)) // the original is whole either way
		m.edit, m.out = nil, m.Out
	}
}
