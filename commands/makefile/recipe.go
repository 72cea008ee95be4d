package makefile

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/vfs"
)

// command is one line of a recipe, expanded.
type command struct {
	text, where string
	prefixes    string // of "@", "-" and "+"
}

// runRecipe reports whether a rule's recipe succeeded.
func (m *maker) runRecipe(t *target, r *rule, newer []string) bool {
	defer m.release(m.scratch)
	defer m.openScope()()
	needs := m.filesOf(r.needs)
	automatic := map[string]string{
		"@": t.name, "<": cmp.Or(needs...), "*": r.stem, "+": m.join(needs),
		"^": m.join(distinct(needs)), "?": m.join(distinct(m.filesOf(newer))), "|": m.join(distinct(m.filesOf(r.after))),
	}
	for name, value := range automatic {
		m.bind(name, value)
		m.bind(name+"D", m.eachWord(value, path.Dir))
		m.bind(name+"F", m.eachWord(value, path.Base))
	}
	for _, c := range m.commandsOf(r) {
		if !m.runCommand(t, c) {
			return false
		}
	}
	return true
}

func distinct(names []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}

// commandsOf expands a whole recipe before any of it runs. A variable may hold several lines.
func (m *maker) commandsOf(r *rule) (list []command) {
	for _, line := range r.recipe {
		m.where = line.where
		shared, _ := cutPrefixes(line.text)
		if strings.Contains(line.text, "$(MAKE)") || strings.Contains(line.text, "${MAKE}") {
			shared += "+"
		}
		lines := reader{maker: m, rest: m.expand(line.text)}
		for lines.rest != "" {
			prefixes, text := cutPrefixes(lines.nextLine())
			m.charge(itemCost + len(shared))
			if text != "" {
				list = append(list, command{text, line.where, shared + prefixes})
			}
		}
	}
	m.where = ""
	if m.declared(".ONESHELL") && len(list) > 1 {
		var script strings.Builder
		for _, c := range list {
			m.add(&script, c.text+"\n")
		}
		list[0].text = strings.TrimSuffix(script.String(), "\n")
		return list[:1]
	}
	return list
}

func cutPrefixes(line string) (prefixes, rest string) {
	rest = strings.TrimLeft(line, "@-+ \t")
	return line[:len(line)-len(rest)], rest
}

func (m *maker) runCommand(t *target, c command) bool {
	m.Meter.Step()
	m.recipesRun++
	forced := strings.Contains(c.prefixes, "+")
	if m.flags["q"] && !forced {
		panic(stopped(1))
	}
	silent := m.flags["s"] || strings.Contains(c.prefixes, "@") || m.marked(".SILENT", t)
	if m.flags["n"] || m.flags["trace"] || !silent {
		m.Out.Line(c.text)
	}
	if m.flags["n"] && !forced {
		return true
	}
	status := m.shell(c.text, system.Child{Env: m.environment()})
	switch {
	case status == 0:
	case !m.flags["i"] && !strings.Contains(c.prefixes, "-") && !m.marked(".IGNORE", t):
		m.Errorf("*** [%s: %s] Error %d", c.where, t.name, status)
		return false
	case !m.flags["s"]:
		m.Errorf("[%s: %s] Error %d (ignored)", c.where, t.name, status)
	}
	return true
}

func (m *maker) shell(script string, child system.Child) int {
	child.Args = append(m.words(m.valueOf("SHELL")+" "+m.valueOf(".SHELLFLAGS")), script)
	child.Dir = m.Dir
	m.Out.Flush()
	status, err := m.Spawn(child)
	if err != nil {
		m.Errorf("%s: %s", child.Args[0], vfs.Reason(err))
		return 127
	}
	return status
}

// shellOutput runs a script, and returns its output as one line.
func (m *maker) shellOutput(script string) string {
	output := m.NewCapture()
	defer output.Release()
	status := m.shell(script, system.Child{Stdout: output})
	m.set(".SHELLSTATUS", variable{value: strconv.Itoa(status), origin: fromOverride})
	m.charge(2 * len(output.Bytes()))
	return strings.NewReplacer("\r\n", " ", "\n", " ").Replace(strings.TrimRight(string(output.Bytes()), "\r\n"))
}

// environment returns the variables that a recipe's commands get.
func (m *maker) environment() []string {
	values := map[string]string{"MAKELEVEL": strconv.Itoa(m.level + 1), "MAKEFLAGS": m.writeFlags()}
	if shell, ok := m.LookupEnv("SHELL"); ok {
		values["SHELL"] = shell
	}
	all := m.exportAll || m.declared(".EXPORT_ALL_VARIABLES")
	for s := m.scope; s != nil; s = s.outer {
		for _, name := range slices.Sorted(maps.Keys(s.variables)) {
			m.Meter.Check()
			v := m.lookup(name)
			_, seen := values[name]
			switch {
			case seen || v == nil || v.hidden || v.origin == fromAutomatic:
			case v.origin == fromEnvironment || v.origin == fromEnvironmentOverride:
				values[name] = v.value
			case v.exported || all && v.origin != fromDefault && name[0] != '.':
				values[name] = m.valueOf(name)
			}
		}
	}
	var env []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		m.charge(len(name) + len(values[name]))
		env = append(env, name+"="+values[name])
	}
	return env
}
