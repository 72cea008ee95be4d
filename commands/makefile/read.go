package makefile

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// includedFile is a makefile that was asked for.
type includedFile struct {
	name, where       string
	required, missing bool
}

func (m *maker) include(name string, required bool) {
	data, err := m.ReadFile(name)
	for _, dir := range m.Values("I") {
		if err != nil && m.exists(path.Join(dir, name)) {
			name = path.Join(dir, name)
			data, err = m.ReadFile(name)
		}
	}
	m.keep(name)
	m.includes = append(m.includes, includedFile{name, m.where, required, err != nil})
	if err == nil {
		m.assign(assignment{name: "MAKEFILE_LIST", operator: "+=", value: name, origin: fromFile})
		m.Meter.Alloc(len(data))
		m.read(name, strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n"))
	}
}

// branch is the state of a conditional.
type branch uint8

const (
	taken   branch = iota
	waiting        // no branch has been taken yet
	passed         // one has, or the whole conditional is skipped
)

// reader reads one makefile, or the text of one eval.
type reader struct {
	*maker
	file, rest string
	number     int
	branches   []branch
	open       []*rule // the rules that recipe lines now belong to
	inRule     bool
}

// read takes in a makefile's text. Without a file, messages keep naming the current line.
func (m *maker) read(file, text string) {
	defer m.descend()()
	outer := m.where
	r := &reader{maker: m, file: file, rest: text}
	for r.rest != "" {
		mark := m.scratch
		r.statement(r.nextLine())
		m.release(mark)
	}
	if len(r.branches) > 0 {
		m.stopf("missing 'endif'")
	}
	m.where = outer
}

// nextLine returns a line together with those that backslashes join to it.
func (r *reader) nextLine() string {
	if r.file != "" {
		r.where = fmt.Sprintf("%s:%d", r.file, r.number+1)
	}
	size := 0
	for line := range strings.Lines(r.rest) {
		r.Meter.Check()
		r.number++
		size += len(line)
		line = strings.TrimSuffix(line, "\n")
		if backslashes := len(line) - len(strings.TrimRight(line, `\`)); backslashes%2 == 0 {
			break
		}
	}
	line := r.rest[:size]
	r.rest = r.rest[size:]
	return strings.TrimSuffix(line, "\n")
}

// unfold turns each backslash and newline, with the blanks around them, into one space.
func (r *reader) unfold(line string) string {
	var b strings.Builder
	for {
		before, after, folded := strings.Cut(line, "\\\n")
		if !folded {
			r.add(&b, line)
			return b.String()
		}
		if before != "" {
			r.add(&b, strings.TrimRight(before, " \t")+" ")
		}
		line = strings.TrimLeft(after, " \t")
	}
}

func (r *reader) skipping() bool {
	return len(r.branches) > 0 && r.branches[len(r.branches)-1] != taken
}

func (r *reader) recipePrefix() string { return (r.valueOf(".RECIPEPREFIX") + "\t")[:1] }

func (r *reader) statement(raw string) {
	prefix := r.recipePrefix()
	if r.inRule && strings.HasPrefix(raw, prefix) {
		if !r.skipping() {
			r.addRecipe(strings.ReplaceAll(raw[1:], "\n"+prefix, "\n"))
		}
		return
	}
	whole := r.unfold(raw)
	line := whole
	if i := indexOutside(line, "#"); i >= 0 {
		line = line[:i]
	}
	line = strings.ReplaceAll(line, `\#`, "#")
	a, assigns := parseAssignment(line)
	word, rest := firstWord(line)
	switch {
	case word == "" || !assigns && r.conditional(word, rest):
		return
	case !assigns && r.define(line), r.skipping():
		return
	}
	r.open, r.inRule = nil, false
	switch {
	case assigns:
		r.assign(a)
	case r.directive(word, rest):
	case strings.HasPrefix(raw, prefix):
		r.stopf("recipe commences before first target")
	default:
		r.ruleLine(whole, line)
	}
}

func (r *reader) directive(word, rest string) bool {
	switch word {
	case "include", "-include", "sinclude":
		for _, name := range r.names(r.expand(rest)) {
			r.include(name, word == "include")
		}
	case "export", "unexport":
		names := r.words(r.expand(rest))
		if rest == "" || len(names) > 0 {
			r.export(names, word == "export")
		}
	case "undefine":
		delete(r.globals.variables, strings.TrimSpace(r.expand(rest)))
	case "vpath":
		r.vpath(r.expand(rest))
	case "private", "load":
		r.stopf("%s is not supported", word)
	default:
		return false
	}
	return true
}

// define reads a variable of many lines, and reports whether line starts one.
func (r *reader) define(line string) bool {
	a := assignment{origin: fromFile, operator: "="}
	word, head := firstWord(a.takeModifiers(line))
	if word != "define" {
		return false
	}
	a.name = head
	if explicit, ok := parseAssignment(head); ok {
		a.name, a.operator = explicit.name, explicit.operator
	}
	var body strings.Builder
	for depth := 1; r.rest != ""; {
		next := r.nextLine()
		word, _ := firstWord(next)
		if word == "define" {
			depth++
		} else if word == "endef" {
			depth--
		}
		if depth == 0 {
			a.value = strings.TrimSuffix(body.String(), "\n")
			if !r.skipping() {
				r.inRule = false
				r.assign(a)
			}
			return true
		}
		r.add(&body, r.unfold(next)+"\n")
	}
	r.stopf("missing 'endef', unterminated 'define'")
	return true
}

// conditional handles ifeq and its kin, and reports whether word is one of them.
func (r *reader) conditional(word, rest string) bool {
	last := len(r.branches) - 1
	switch word {
	case "ifeq", "ifneq", "ifdef", "ifndef":
		state := passed
		if !r.skipping() {
			state = r.test(word, rest)
		}
		r.Meter.Alloc(2)
		r.branches = append(r.branches, state)
	case "else", "endif":
		switch {
		case last < 0:
			r.stopf("extraneous '%s'", word)
		case word == "endif":
			r.branches = r.branches[:last]
		case r.branches[last] != waiting:
			r.branches[last] = passed
		case rest == "":
			r.branches[last] = taken
		default:
			r.branches[last] = r.test(firstWord(rest))
		}
	default:
		return false
	}
	return true
}

func (r *reader) test(word, text string) branch {
	text = strings.TrimSpace(text)
	var holds bool
	if strings.HasSuffix(word, "def") {
		v := r.lookup(strings.TrimSpace(r.expand(text)))
		holds = v != nil && v.value != ""
	} else {
		left, right := r.operands(text)
		holds = r.expand(left) == r.expand(right)
	}
	if holds == strings.HasPrefix(word, "ifn") {
		return waiting
	}
	return taken
}

// operands reads (a,b) or "a" "b".
func (r *reader) operands(text string) (left, right string) {
	if strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")") {
		if args := r.arguments(text[1:len(text)-1], 2); len(args) == 2 {
			return strings.TrimRight(args[0], " \t"), strings.TrimLeft(args[1], " \t")
		}
	} else if strings.IndexAny(text, `"'`) == 0 {
		left, right, _ = strings.Cut(text[1:], text[:1])
		right = strings.TrimSpace(right)
		if len(right) >= 2 && right[0] == right[len(right)-1] {
			return left, right[1 : len(right)-1]
		}
	}
	r.stopf("invalid syntax in conditional")
	return "", ""
}

// names splits a list of files, and expands its wildcards.
func (m *maker) names(text string) (list []string) {
	unescape := strings.NewReplacer("\x00", " ", `\:`, ":")
	for _, word := range m.words(strings.ReplaceAll(text, `\ `, "\x00")) {
		word = unescape.Replace(word)
		found := []string{word}
		if strings.ContainsAny(word, "*?[~") {
			if matches := m.wildcard(word); len(matches) > 0 {
				found = matches
			}
		}
		for _, name := range found {
			m.keep(name)
			list = append(list, strings.Clone(strings.TrimPrefix(name, "./")))
		}
	}
	return list
}

// ruleLine reads "targets: prerequisites; recipe" or "targets: assignment".
// whole still has its comment, which a recipe keeps.
func (r *reader) ruleLine(whole, line string) {
	if i := indexOutside(line, ":"); i >= 0 {
		if a, ok := parseAssignment(line[i+1:]); ok && !strings.Contains(a.name, ";") {
			r.addTargetVariable(r.names(r.expand(line[:i])), a)
			return
		}
	}
	semicolon := indexOutside(whole, ";#")
	inline := semicolon >= 0 && whole[semicolon] == ';'
	if inline {
		line = whole[:semicolon]
	}
	line = r.expand(line)
	if strings.TrimSpace(line) == "" {
		return
	}
	colon := indexOutside(line, ":")
	if colon < 0 && strings.HasPrefix(whole, "        ") {
		r.stopf("missing separator (did you mean TAB instead of 8 spaces?)")
	} else if colon < 0 {
		r.stopf("missing separator")
	}
	targets, grouped := strings.CutSuffix(line[:colon], "&")
	needs, double := strings.CutPrefix(line[colon+1:], ":")
	var static string
	if i := indexOutside(needs, ":"); i >= 0 {
		static, needs = strings.TrimSpace(needs[:i]), needs[i+1:]
	}
	needs, order, _ := strings.Cut(needs, "|")
	names := r.names(targets)
	model := rule{needs: r.names(needs), after: r.names(order), double: double}
	if grouped || slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, "%") }) {
		model.makes = names
	}
	r.open, r.inRule = r.addRules(names, static, model), true
	if inline {
		r.addRecipe(whole[semicolon+1:])
	}
}

func (r *reader) addRecipe(text string) {
	r.keep(text)
	for _, open := range r.open {
		r.keep("")
		open.recipe = append(open.recipe, recipeLine{text, r.where})
	}
}
