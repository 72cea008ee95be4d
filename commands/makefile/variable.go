package makefile

import (
	"cmp"
	"strings"
)

// origin is where a variable was set. A later origin overrides an earlier one.
type origin uint8

const (
	fromDefault origin = iota
	fromEnvironment
	fromFile
	fromEnvironmentOverride
	fromCommandLine
	fromOverride
	fromAutomatic
)

func (o origin) String() string {
	return [...]string{"default", "environment", "file", "environment override", "command line", "override", "automatic"}[o]
}

type variable struct {
	value, where     string
	origin           origin
	simple           bool // the value was expanded when it was set
	exported, hidden bool // export or unexport named it
	expanding        bool
}

// scope holds the variables of the makefile, a target, a call or a loop.
type scope struct {
	variables map[string]*variable
	outer     *scope
}

func newScope(outer *scope) *scope { return &scope{map[string]*variable{}, outer} }

// openScope starts a scope within the current one, and returns what ends it.
func (m *maker) openScope() func() {
	m.scope = newScope(m.scope)
	return func() { m.scope = m.scope.outer }
}

// bind sets a variable that lasts only as long as the current scope.
func (m *maker) bind(name, value string) {
	m.scope.variables[name] = &variable{value: value, simple: true, origin: fromAutomatic}
}

func (m *maker) lookup(name string) *variable {
	for s := m.scope; s != nil; s = s.outer {
		if v := s.variables[name]; v != nil {
			return v
		}
	}
	return nil
}

func (m *maker) set(name string, v variable) { m.setIn(m.globals, name, v) }

func (m *maker) setIn(s *scope, name string, v variable) {
	m.keep(name)
	m.Meter.Alloc(len(v.value))
	if old := s.variables[name]; old != nil {
		m.Meter.Free(len(name) + itemCost + len(old.value))
	}
	v.value, v.where = strings.Clone(v.value), m.where
	s.variables[strings.Clone(name)] = &v
}

// assignment is a line such as "override export NAME += value".
type assignment struct {
	name, operator, value string
	origin                origin
	export                bool
	expanded              bool // the value needs no more expansion
}

// parseAssignment reports false for a line that is no assignment.
func parseAssignment(line string) (a assignment, ok bool) {
	i := indexOutside(line, "=")
	if i < 0 {
		return a, false
	}
	name := strings.TrimRight(line[:i], ":+?!")
	a = assignment{operator: strings.Replace(line[len(name):i+1], "::", ":", 1), value: strings.TrimLeft(line[i+1:], " \t"), origin: fromFile}
	a.name = a.takeModifiers(name)
	return a, indexOutside(a.name, ": \t") < 0 && len(a.operator) <= 2
}

// takeModifiers notes the words export and override at the start of text, and returns the rest.
func (a *assignment) takeModifiers(text string) string {
	for {
		word, rest := firstWord(text)
		switch {
		case word == "export" && rest != "":
			a.export = true
		case word == "override" && rest != "":
			a.origin = fromOverride
		default:
			return strings.TrimSpace(text)
		}
		text = rest
	}
}

func (m *maker) assign(a assignment) { m.assignIn(m.globals, a) }

func (m *maker) assignIn(s *scope, a assignment) {
	name := strings.TrimSpace(m.expand(a.name))
	if name == "" {
		m.stopf("empty variable name")
	}
	old := m.lookup(name)
	if old != nil && (old.origin > a.origin && old.origin != fromAutomatic || a.operator == "?=") {
		old.exported = old.exported || a.export
		return
	}
	v := variable{value: a.value, origin: a.origin, exported: a.export, simple: a.operator == ":="}
	appends := a.operator == "+=" && old != nil
	if appends {
		v.simple = old.simple
	}
	if v.simple && !a.expanded {
		v.value = m.expand(a.value)
	}
	if a.operator == "!=" {
		v.value = m.shellOutput(m.expand(a.value))
	}
	if appends && old.value != "" && v.value != "" {
		v.value = m.join([]string{old.value, v.value})
	} else if appends {
		v.value = cmp.Or(v.value, old.value)
	}
	if old != nil {
		v.exported, v.hidden = v.exported || old.exported, old.hidden
	}
	m.setIn(s, name, v)
}

// export carries out an export or unexport directive that assigns nothing.
func (m *maker) export(names []string, on bool) {
	if len(names) == 0 {
		m.exportAll = on
	}
	for _, name := range names {
		if m.globals.variables[name] == nil {
			m.set(name, variable{origin: fromFile})
		}
		v := m.globals.variables[name]
		v.exported, v.hidden = on, !on
	}
}

// valueOf expands a variable.
func (m *maker) valueOf(name string) string {
	v := m.lookup(name)
	switch {
	case v == nil:
		return ""
	case v.simple:
		return v.value
	case v.expanding:
		m.where = v.where
		m.stopf("Recursive variable '%s' references itself (eventually)", name)
	}
	v.expanding = true
	defer func() { v.expanding = false }()
	return m.expand(v.value)
}
