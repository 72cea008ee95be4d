package makefile

import (
	"path"
	"slices"
	"strings"
	"time"
)

// rulebook is what the makefiles say about targets.
type rulebook struct {
	targets       map[string]*target
	patterns      []*rule
	settings      []targetVariable
	includes      []includedFile
	searchPaths   []searchPath
	goals         []string
	intermediates []string // the files that were made only as a link in a chain of patterns
}

type recipeLine struct{ text, where string }

// rule is one "targets: prerequisites" line with its recipe.
type rule struct {
	makes        []string // the targets, if they are patterns or one run of the recipe makes them all
	needs, after []string // the normal and the order-only prerequisites
	recipe       []recipeLine
	stem         string
	double       bool // it has two colons
	inUse        bool // a chain of patterns that is being tried has it
}

// targetVariable is an assignment that holds while a target that matches is made.
type targetVariable struct {
	patterns []string
	assignment
}

type target struct {
	name      string
	file      string // where it was found, which vpath may make another place
	rules     []*rule
	mentioned bool     // a makefile names it
	marks     []string // the special targets, such as .PHONY, that list it
	state     state
	modified  time.Time
	fresh     bool // it counts as newer than any file
}

func (m *maker) target(name string) *target {
	name = strings.TrimPrefix(name, "./")
	if m.targets[name] == nil {
		m.keep(name)
		m.targets[name] = &target{name: name}
	}
	return m.targets[name]
}

// declared reports whether a special target appears at all.
func (m *maker) declared(special string) bool {
	t := m.targets[special]
	return t != nil && len(t.rules) > 0
}

// marked reports whether a special target applies to t. Except for .PHONY, one that lists nothing applies to all.
func (m *maker) marked(special string, t *target) bool {
	return slices.Contains(t.marks, special) ||
		special != ".PHONY" && m.declared(special) && len(m.targets[special].rules[0].needs) == 0
}

func (m *maker) addTargetVariable(patterns []string, a assignment) {
	if a.operator == ":=" {
		a.value, a.expanded = m.expand(a.value), true
	}
	m.keep(a.value)
	m.settings = append(m.settings, targetVariable{patterns, a})
}

// addRules files a rule under each of its targets. static is the pattern of "targets: pattern: prerequisites".
func (m *maker) addRules(names []string, static string, model rule) (added []*rule) {
	if len(names) > 0 && strings.Contains(names[0], "%") {
		m.patterns = append(m.patterns, &model)
		return []*rule{&model}
	}
	for _, name := range names {
		r := new(model)
		if name == ".SECONDEXPANSION" {
			m.stopf("%s is not supported", name)
		} else if from, to, ok := suffixRule(name); ok && len(r.needs) == 0 {
			r.makes, r.needs = []string{"%" + to}, []string{"%" + from}
			m.patterns, added = append(m.patterns, r), append(added, r)
		}
		if static != "" {
			stem, ok := stemOf(static, name)
			if !ok {
				m.stopf("target '%s' doesn't match the target pattern", name)
			}
			r = m.instantiate(r, "", stem)
		}
		if len(added) == 0 || added[len(added)-1] != r {
			added = append(added, r)
		}
		m.register(m.target(name), r)
	}
	return added
}

// suffixRule reads an old-style target such as ".md.html".
func suffixRule(name string) (from, to string, ok bool) {
	to = path.Ext(name)
	return strings.TrimSuffix(name, to), to, strings.HasPrefix(name, ".") && strings.Count(name, ".") == 2 && !strings.Contains(name, "/")
}

func (m *maker) register(t *target, r *rule) {
	t.rules, t.mentioned = append(t.rules, r), true
	special := strings.HasPrefix(t.name, ".") && !strings.Contains(t.name, "/")
	for _, name := range slices.Concat(r.needs, r.after) {
		m.keep("")
		need := m.target(name)
		need.mentioned = true
		if special {
			need.marks = append(need.marks, t.name)
		}
	}
	if !special && m.valueOf(".DEFAULT_GOAL") == "" {
		m.set(".DEFAULT_GOAL", variable{value: t.name, simple: true, origin: fromFile})
	}
}

// instantiate returns a rule with a stem for each "%". Those names go in the directory dir.
func (m *maker) instantiate(r *rule, dir, stem string) *rule {
	fill := func(patterns []string) (names []string) {
		for _, name := range patterns {
			if strings.Contains(name, "%") {
				name = dir + strings.Replace(name, "%", stem, 1)
			}
			m.keep(name)
			names = append(names, name)
		}
		return names
	}
	return &rule{makes: fill(r.makes), needs: fill(r.needs), after: fill(r.after), recipe: r.recipe, stem: dir + stem}
}

// findPattern returns the pattern rule with the shortest stem that can make a file, or nil.
// One whose prerequisites are at hand wins over one that needs a chain of patterns.
func (m *maker) findPattern(name string, inChain bool) *rule {
	defer m.descend()()
	for _, chained := range []bool{false, true} {
		var best *rule
		for _, pattern := range m.patterns {
			r := m.matchPattern(pattern, name, inChain)
			if r != nil && (best == nil || len(r.stem) < len(best.stem)) && m.feasible(pattern, r, chained) {
				best = r
			}
		}
		if best != nil {
			return best
		}
	}
	return nil
}

func (m *maker) matchPattern(r *rule, name string, inChain bool) *rule {
	for _, pattern := range r.makes {
		m.Meter.Check()
		dir, base := "", name
		if !strings.Contains(pattern, "/") {
			dir, base = path.Split(name)
		}
		stem, ok := stemOf(pattern, base)
		if ok && stem != "" && !r.inUse && r.recipe != nil && (pattern != "%" || !inChain) {
			return m.instantiate(r, dir, stem)
		}
	}
	return nil
}

// feasible reports whether each prerequisite of r, an instance of pattern, can be had.
func (m *maker) feasible(pattern, r *rule, chained bool) bool {
	pattern.inUse = true
	defer func() { pattern.inUse = false }()
	for _, name := range slices.Concat(r.needs, r.after) {
		known := m.targets[name] != nil && m.targets[name].mentioned || m.exists(name)
		if !known && (!chained || m.findPattern(name, true) == nil) {
			return false
		}
	}
	return true
}

// settle merges a target's rules into one, unless they have two colons, and looks for a pattern if none has a recipe.
func (m *maker) settle(t *target) {
	if len(t.rules) > 0 && t.rules[0].double {
		return
	}
	var main *rule
	for _, r := range t.rules {
		if r.recipe != nil && main != nil {
			m.Eprintf("%s: warning: overriding recipe for target '%s'\n", r.recipe[0].where, t.name)
			m.Eprintf("%s: warning: ignoring old recipe for target '%s'\n", main.recipe[0].where, t.name)
		}
		if r.recipe != nil {
			main = r
		}
	}
	if main == nil && !m.marked(".PHONY", t) {
		main = m.findPattern(t.name, false)
	}
	switch {
	case main != nil:
	case len(t.rules) > 0:
		main = t.rules[0]
	case m.declared(".DEFAULT") && !m.exists(t.name):
		main = m.targets[".DEFAULT"].rules[0]
	default:
		return
	}
	merged := *main
	merged.needs, merged.after = slices.Clone(main.needs), slices.Clone(main.after)
	for _, r := range t.rules {
		if r != main {
			merged.needs, merged.after = append(merged.needs, r.needs...), append(merged.after, r.after...)
		}
	}
	t.rules = []*rule{&merged}
}
