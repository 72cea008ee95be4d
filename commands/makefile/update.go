package makefile

import (
	"slices"
	"time"
)

// state is how far the making of a target has come.
type state uint8

const (
	unvisited state = iota
	visiting
	done
	failed
)

// stat notes when a target's file was changed, and reports whether there is one.
func (m *maker) stat(t *target) bool {
	file, info, found := m.locate(t.name)
	exists := found && !m.marked(".PHONY", t)
	t.file, t.modified, t.fresh = t.name, info.ModTime, !exists || slices.Contains(m.Values("W"), t.name)
	if exists {
		t.file = file
	}
	return exists
}

// update brings t up to date for parent, which is nil for a goal.
func (m *maker) update(t, parent *target) {
	if t.state != unvisited || slices.Contains(m.Values("o"), t.name) {
		return
	}
	m.Meter.Step()
	defer m.descend()()
	defer m.openScope()()
	t.state = visiting
	m.settle(t)
	exists := m.stat(t)
	if len(t.rules) == 0 && !exists && !m.marked(".PHONY", t) {
		m.noRule(t, parent)
		return
	}
	m.applySettings(t)
	for _, r := range t.rules {
		if !m.follow(t, r, exists) {
			t.state = failed
			return
		}
	}
	t.state = done
	if !exists && parent != nil && m.intermediate(t) {
		m.intermediates = append(m.intermediates, t.name)
	}
}

// applySettings sets a target's own variables: those of patterns, and then those that name it.
func (m *maker) applySettings(t *target) {
	for _, exact := range []bool{false, true} {
		for _, setting := range m.settings {
			if m.matchesAny(setting.patterns, t.name) && slices.Contains(setting.patterns, t.name) == exact {
				m.assignIn(m.scope, setting.assignment)
			}
		}
	}
}

func (m *maker) noRule(t, parent *target) {
	message := "No rule to make target '" + t.name + "'"
	if parent != nil {
		message += ", needed by '" + parent.name + "'"
	}
	if !m.flags["k"] {
		m.stopf("%s", message)
	}
	m.Errorf("*** %s.", message)
	t.state = failed
}

// follow makes a rule's prerequisites, and then runs its recipe if need be. It reports success.
func (m *maker) follow(t *target, r *rule, exists bool) bool {
	always := !exists || m.flags["B"] || r.double && len(r.needs) == 0
	var newer []string
	var spared []*target
	ok := true
	for i, name := range slices.Concat(r.needs, r.after) {
		need := m.target(name)
		if need.state == visiting {
			m.Errorf("Circular %s <- %s dependency dropped.", t.name, name)
			continue
		}
		if !always && m.needless(need, t.modified) {
			spared = append(spared, need)
			continue
		}
		m.update(need, t)
		ok = ok && need.state != failed
		if i < len(r.needs) && (always || need.fresh || need.modified.After(t.modified)) {
			newer = append(newer, name)
		}
	}
	if !always && len(newer) == 0 && ok {
		return true
	}
	for _, need := range spared {
		m.update(need, t)
		ok = ok && need.state != failed
	}
	if !ok && slices.Contains(m.goals, t.name) {
		m.Errorf("Target '%s' not remade because of errors.", t.name)
	}
	return ok && (r.recipe == nil || m.remake(t, r, newer))
}

func (m *maker) remake(t *target, r *rule, newer []string) bool {
	before := t.modified
	if m.flags["trace"] && len(newer) > 0 {
		m.Out.Printf("%s: update target '%s' due to: %s\n", r.recipe[0].where, t.name, m.join(distinct(newer)))
	} else if m.flags["trace"] {
		m.Out.Printf("%s: target '%s' does not exist\n", r.recipe[0].where, t.name)
	}
	if !m.runRecipe(t, r, newer) {
		if m.declared(".DELETE_ON_ERROR") && !m.precious(t.name) && m.stat(t) && !t.modified.Equal(before) {
			m.Errorf("*** Deleting file '%s'", t.name)
			_ = m.FS.Remove(m.Ctx, m.Path(t.name)) // The failure has been reported either way.
		}
		if !m.flags["k"] {
			m.removeIntermediates()
			panic(stopped(failure))
		}
		return false
	}
	for _, name := range append([]string{t.name}, r.makes...) {
		made := m.target(name)
		made.state = done
		m.stat(made)
		made.file, made.fresh = name, made.fresh || m.flags["n"]
	}
	return true
}

func (m *maker) precious(name string) bool {
	return m.declared(".PRECIOUS") && slices.ContainsFunc(m.targets[".PRECIOUS"].rules, func(r *rule) bool {
		return m.matchesAny(r.needs, name)
	})
}

// intermediate reports whether t is only a link in a chain of patterns.
func (m *maker) intermediate(t *target) bool {
	return (!t.mentioned || slices.Contains(t.marks, ".INTERMEDIATE")) && !slices.Contains(m.goals, t.name)
}

// needless reports whether t is a missing intermediate file whose sources have not changed since a time.
func (m *maker) needless(t *target, since time.Time) bool {
	if t.state != unvisited || !m.intermediate(t) || m.exists(t.name) {
		return false
	}
	defer m.descend()()
	m.settle(t)
	t.state = visiting
	defer func() { t.state = unvisited }()
	return len(t.rules) > 0 && !slices.ContainsFunc(t.rules[0].needs, func(name string) bool {
		need := m.target(name)
		if m.needless(need, since) {
			return false
		}
		m.update(need, t)
		return need.fresh || need.modified.After(since)
	})
}

func (m *maker) removeIntermediates() {
	names := slices.DeleteFunc(m.intermediates, func(name string) bool {
		if m.precious(name) || m.marked(".SECONDARY", m.target(name)) {
			return true
		}
		return !m.flags["n"] && m.FS.Remove(m.Ctx, m.Path(name)) != nil
	})
	if len(names) > 0 && !m.flags["s"] {
		m.Out.Line("rm " + m.join(names))
	}
}

// remakeIncludes updates the makefiles that have rules of their own, and reports whether any changed.
func (m *maker) remakeIncludes() (changed bool) {
	for _, file := range m.includes {
		t := m.target(file.name)
		if len(t.rules) > 0 && !m.marked(".PHONY", t) {
			m.stat(t)
			before := t.modified
			m.update(t, nil)
			changed = changed || !t.modified.Equal(before)
		}
	}
	return changed
}
