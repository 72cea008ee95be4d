package makefile

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/glob"
	"github.com/vbash-dev/vbash/vfs"
)

// function is a built-in function, which takes from least to most arguments.
type function struct {
	least, most int
	lazy        bool // it expands its own arguments
	run         func(m *maker, name string, args []string) string
}

func functionNamed(name string) function {
	switch name {
	case "dir", "notdir", "suffix", "basename", "abspath", "realpath", "wildcard":
		return function{1, 1, false, (*maker).onNames}
	case "strip", "sort", "words", "firstword", "lastword":
		return function{1, 1, false, (*maker).onList}
	case "addprefix", "addsuffix", "filter", "filter-out", "findstring", "join":
		return function{2, 2, false, (*maker).onPair}
	case "word":
		return function{2, 2, false, (*maker).pick}
	case "wordlist":
		return function{3, 3, false, (*maker).pick}
	case "subst", "patsubst":
		return function{3, 3, false, (*maker).substitute}
	case "value", "origin", "flavor":
		return function{1, 1, false, (*maker).describe}
	case "shell", "eval", "info", "warning", "error":
		return function{1, 1, false, (*maker).act}
	case "file":
		return function{1, 2, false, (*maker).file}
	case "call":
		return function{1, math.MaxInt, false, (*maker).call}
	case "if":
		return function{2, 3, true, (*maker).choose}
	case "or", "and":
		return function{1, math.MaxInt, true, (*maker).logical}
	case "foreach":
		return function{3, 3, true, (*maker).foreach}
	}
	return function{}
}

func (m *maker) apply(name string, f function, text string) string {
	args := m.arguments(text, f.most)
	if len(args) < f.least {
		m.stopf("insufficient number of arguments (%d) to function '%s'", len(args), name)
	}
	for i := 0; i < len(args) && !f.lazy; i++ {
		args[i] = m.expand(args[i])
	}
	return f.run(m, name, args)
}

func (m *maker) onNames(name string, args []string) string {
	return m.eachWord(args[0], func(word string) string {
		dir, base := path.Split(word)
		switch name {
		case "dir":
			return cmp.Or(dir, "./")
		case "notdir":
			return base
		case "suffix":
			return path.Ext(word)
		case "basename":
			return strings.TrimSuffix(word, path.Ext(word))
		case "abspath":
			return path.Clean(m.Path(word))
		case "realpath":
			resolved, _ := fileutil.Canonical(m.Call, word, fileutil.AllExist) // A missing file gives nothing.
			return resolved
		}
		return m.join(m.wildcard(word))
	})
}

// wildcard lists the files that a pattern matches.
func (m *maker) wildcard(pattern string) []string {
	if strings.HasPrefix(pattern, "~/") {
		pattern = m.Getenv("HOME") + pattern[1:]
	}
	found, separator := []string{""}, ""
	for part := range strings.SplitSeq(pattern, "/") {
		var next []string
		for _, dir := range found {
			for _, name := range m.entries(dir+separator, part) {
				m.charge(len(dir) + len(name) + itemCost)
				next = append(next, dir+separator+name)
			}
		}
		found, separator = next, "/"
	}
	return slices.DeleteFunc(found, func(name string) bool { return !m.exists(name) })
}

// entries lists the names in a directory that one part of a pattern stands for.
func (m *maker) entries(dir, part string) (names []string) {
	if !glob.HasMeta(part, 0) {
		return []string{part}
	}
	list, cost, _ := fileutil.ListTypes(m.Call, cmp.Or(dir, "."), 0) // What cannot be listed matches nothing.
	defer m.Meter.Free(cost)
	m.Meter.Room(len(part) * glob.NodeCost)
	pattern := glob.Compile(part, 0)
	for _, entry := range list {
		if (entry.Name[0] != '.' || part[0] == '.') && pattern.Match(m.Meter, entry.Name) {
			names = append(names, entry.Name)
		}
	}
	return names
}

func (m *maker) onList(name string, args []string) string {
	list := m.words(args[0])
	switch name {
	case "words":
		return strconv.Itoa(len(list))
	case "sort":
		slices.Sort(list)
		list = slices.Compact(list)
	case "firstword":
		list = list[:min(1, len(list))]
	case "lastword":
		list = list[max(len(list)-1, 0):]
	}
	return m.join(list)
}

func (m *maker) onPair(name string, args []string) string {
	switch name {
	case "addprefix":
		return m.eachWord(args[1], func(word string) string { return args[0] + word })
	case "addsuffix":
		return m.eachWord(args[1], func(word string) string { return word + args[0] })
	case "findstring":
		if strings.Contains(args[1], args[0]) {
			return args[0]
		}
		return ""
	case "join":
		left, right := m.words(args[0]), m.words(args[1])
		m.charge(len(args[0]) + len(args[1]))
		both := min(len(left), len(right))
		for i := range both {
			left[i] += right[i]
		}
		return m.join(append(left, right[both:]...))
	}
	patterns := m.words(args[0])
	return m.join(slices.DeleteFunc(m.words(args[1]), func(word string) bool {
		return m.matchesAny(patterns, word) != (name == "filter")
	}))
}

func (m *maker) matchesAny(patterns []string, word string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		m.Meter.Check()
		_, ok := stemOf(pattern, word)
		return ok
	})
}

// pick is word and wordlist.
func (m *maker) pick(name string, args []string) string {
	number := func(text string, least int) int {
		n, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil || n < least {
			m.stopf("invalid argument to '%s' function: '%s'", name, text)
		}
		return n
	}
	list := m.words(args[len(args)-1])
	first, last := number(args[0], 1), min(number(args[len(args)-2], 0), len(list))
	return m.join(list[min(first-1, last):last])
}

func (m *maker) substitute(name string, args []string) string {
	from, to, text := args[0], args[1], args[2]
	if name == "patsubst" {
		return m.replacePattern(from, to, text)
	}
	m.charge(budget.Mul(strings.Count(text, from), len(to)))
	m.charge(len(text))
	if from == "" {
		return text + to
	}
	return strings.ReplaceAll(text, from, to)
}

func (m *maker) describe(name string, args []string) string {
	v := m.lookup(args[0])
	switch {
	case v == nil && name == "value":
		return ""
	case v == nil:
		return "undefined"
	case name == "value":
		return v.value
	case name == "origin":
		return v.origin.String()
	case v.simple:
		return "simple"
	}
	return "recursive"
}

// act runs the functions that have an effect.
func (m *maker) act(name string, args []string) string {
	switch name {
	case "shell":
		return m.shellOutput(args[0])
	case "eval":
		m.keep(args[0])
		m.read("", args[0])
	case "info":
		m.Out.Line(args[0])
	case "warning":
		m.Eprintf("%s: %s\n", cmp.Or(m.where, m.Name), args[0])
	case "error":
		m.stopf("%s", args[0])
	}
	return ""
}

func (m *maker) file(_ string, args []string) string {
	name := strings.TrimSpace(strings.TrimLeft(args[0], "<>"))
	if strings.HasPrefix(args[0], "<") {
		data, _ := m.ReadFile(name) // A missing file gives nothing.
		return strings.TrimSuffix(string(data), "\n")
	}
	if !strings.HasPrefix(args[0], ">") {
		m.stopf("file: invalid file operation: %s", args[0])
	}
	out, err := m.Create(name, strings.HasPrefix(args[0], ">>"))
	if err != nil {
		m.stopf("open: %s: %s", name, vfs.Reason(err))
	}
	if len(args) > 1 {
		out.Line(strings.TrimSuffix(args[1], "\n"))
	}
	out.Close()
	return ""
}

func (m *maker) call(_ string, args []string) string {
	m.Meter.Step()
	v := m.lookup(strings.TrimSpace(args[0]))
	if v == nil {
		return ""
	} else if v.simple {
		return v.value
	}
	defer m.openScope()()
	for i, arg := range args {
		m.bind(strconv.Itoa(i), arg)
	}
	// The arguments of an enclosing call must not show through.
	for i := len(args); m.lookup(strconv.Itoa(i)) != nil; i++ {
		m.charge(itemCost)
		m.bind(strconv.Itoa(i), "")
	}
	return m.expand(v.value)
}

func (m *maker) choose(_ string, args []string) string {
	if m.expand(strings.TrimSpace(args[0])) != "" {
		return m.expand(args[1])
	}
	return m.expand(cmp.Or(args[2:]...))
}

func (m *maker) logical(name string, args []string) (result string) {
	for _, arg := range args {
		result = m.expand(strings.TrimSpace(arg))
		if (result != "") == (name == "or") {
			break
		}
	}
	return result
}

func (m *maker) foreach(_ string, args []string) string {
	name, list := strings.TrimSpace(m.expand(args[0])), m.words(m.expand(args[1]))
	defer m.openScope()()
	for i, word := range list {
		m.Meter.Step()
		m.bind(name, word)
		list[i] = m.expand(args[2])
	}
	return m.join(list)
}
