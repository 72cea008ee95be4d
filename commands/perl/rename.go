package perl

import (
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

var renameSpec = &tool.Spec{
	Name: "rename", Summary: "Rename files by a Perl expression, as in rename 's/a/b/' FILE.", Usage: "[OPTION]... EXPRESSION [FILE]...",
	Version: "rename using File::Rename version 2.01", UsageStatus: 2, Run: rename,
	Options: []tool.Option{
		{Spec: "-e CODE", Help: "add CODE to the expression"},
		{Spec: "-E CODE", Help: "add CODE as a statement"},
		{Spec: "-n, --nono, --dry-run", Help: "only print what would be renamed"},
		{Spec: "-v, --verbose", Help: "print what was renamed"},
		{Spec: "-f, --force", Help: "replace files that exist"},
		{Spec: "-d, --filename, --nopath, --nofullpath", Help: "change only the last part of each path"},
		{Spec: "--path, --fullpath", Help: "change the whole path (the default)"},
		{Spec: "-0, --null", Help: "names on standard input end in NUL"},
		{Spec: "-u, --unicode[=ENCODING]", Help: tool.Unsupported},
	},
	Notes: "This is Debian's rename, not that of util-linux. With no FILE it reads names from standard input.",
}

func rename(c *tool.Call) int {
	names := c.Operands
	var code []string
	for _, flag := range c.Flags {
		if flag.Name == "e" {
			code = append(code, flag.Value)
		} else if flag.Name == "E" {
			code = append(code, flag.Value+";")
		}
	}
	if code == nil {
		c.WantOperands(1, len(names)+1)
		code, names = names[:1], names[1:]
	}
	m := newMachine(c, &switches{separator: str("\n"), strict: true})
	m.script = "(user-supplied code)"
	p := compile(m, strings.Join(code, "\n"))
	if len(names) == 0 {
		r, end := m.standardInput(), tool.LineEnd(c.Has("0"))
		for line := r.Line(end); line != nil; line = r.Line(end) {
			m.charge(len(line) + valueCost)
			names = append(names, string(tool.Chomp(line, end)))
		}
	}
	body := p.main
	p.main = []func(){func() {
		mark := m.Meter.Held()
		for _, name := range names {
			m.renameFile(name, body)
			m.Meter.LetGo(mark)
		}
	}}
	return m.run(p)
}

// renameFile only warns of a failure, and leaves the status 0, as the real one does.
func (m *machine) renameFile(old string, code []func()) {
	kept := 0
	if m.Last("d", "path") == "d" {
		kept = strings.LastIndexByte(old, '/') + 1
	}
	*m.topic.scalar = str(old[kept:])
	m.iterate(func() { runAll(code) })
	name := old[:kept] + m.topic.scalar.text()
	if name == old {
		return
	}
	if _, err := m.Stat(name); err == nil && !m.Has("f") {
		m.Eprintf("%s not renamed: %s already exists\n", old, name)
		return
	}
	if m.Has("n") {
		m.Out.Printf("rename(%s, %s)\n", old, name)
		return
	}
	if err := m.FS.Rename(m.Ctx, m.Path(old), m.Path(name)); err != nil {
		m.Eprintf("Can't rename %s %s: %s\n", old, name, vfs.Reason(err))
		return
	}
	if m.Has("v") {
		m.Out.Printf("%s renamed as %s\n", old, name)
	}
}
