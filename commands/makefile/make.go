// Package makefile is GNU make 4.3 as a runner of tasks and data pipelines. It has no
// built-in rules, since the sandbox has no compiler, and it runs one recipe at a time.
package makefile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/internal/opts"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

// Commands returns make.
func Commands() []commands.Command { return tool.Commands(spec) }

var spec = &tool.Spec{
	Name: "make", Summary: "Bring targets up to date by the rules of a makefile.", Usage: "[OPTION]... [VAR=VALUE]... [TARGET]...",
	Version: "GNU Make 4.3", UsageStatus: failure, Run: run, Rewrite: joinJobs,
	Options: options,
	Notes:   "Not supported: built-in rules, .SECONDEXPANSION, private variables, archive members",
}

var options = []tool.Option{
	{Spec: "-f, --file, --makefile=FILE", Help: "read FILE as the makefile"},
	{Spec: "-C, --directory=DIR", Help: "change to DIR first"},
	{Spec: "-I, --include-dir=DIR", Help: "look in DIR for included makefiles"},
	{Spec: "-E, --eval=TEXT", Help: "read TEXT before the makefile"},
	{Spec: "-W, --what-if, --new-file, --assume-new=FILE", Help: "treat FILE as just changed"},
	{Spec: "-o, --old-file, --assume-old=FILE", Help: "treat FILE as very old, and do not remake it"},
	{Spec: "--trace", Help: "print each recipe, and why it runs"},
	{Spec: "-B, --always-make", Help: "treat every target as out of date"},
	{Spec: "-e, --environment-overrides", Help: "let the environment override the makefile"},
	{Spec: "-i, --ignore-errors", Help: "ignore recipes that fail"},
	{Spec: "-k, --keep-going", Help: "after a failure, make what does not depend on it"},
	{Spec: "-n, --dry-run, --just-print, --recon", Help: "print the recipes, and do not run them"},
	{Spec: "-q, --question", Help: "run nothing; status 1 means out of date"},
	{Spec: "-s, --silent, --quiet", Help: "do not print the recipes"},
	{Spec: "-w, --print-directory", Help: "print the directory before and after"},
	{Spec: "--no-print-directory", Help: "do not print it"},
	{Spec: "--warn-undefined-variables", Help: "warn when a variable that is not set is used"},
	{Spec: "-j, --jobs[=N]", Help: "allow N recipes at once; they still run one at a time"},
	{Spec: "-O, --output-sync[=TYPE]", Help: "keep each recipe's output together (always so)"},
	{Spec: "-r, --no-builtin-rules", Help: "use no built-in rules (always so)"},
	{Spec: "-R, --no-builtin-variables", Help: "do not set RM, CC and CXX"},
	{Spec: "-h, --help", Help: "show this help and exit"},
	{Spec: "-v, --version", Help: "show the version and exit"},
	{Spec: "-d, --debug[=FLAGS]", Help: tool.Unsupported},
	{Spec: "-p, --print-data-base", Help: tool.Unsupported},
	{Spec: "-t, --touch", Help: tool.Unsupported},
}

const (
	failure  = 2    // make's status for any error
	maxDepth = 1000 // of expansions, includes and prerequisites together
	itemCost = 128  // the memory that a variable, a rule or a name takes beyond its text
)

// maker is one run of make.
type maker struct {
	*tool.Call
	rulebook
	globals, scope *scope
	flags          map[string]bool // the options that are on, by their first names
	overrides      []string        // the assignments of the command line
	level          int             // how many makes are above this one
	exportAll      bool
	where          string // the file and line that messages name
	depth          int
	scratch        int // the bytes that are charged for expansions in progress
	recipesRun     int
}

// joinJobs turns -j 4 into -j4, since the number is optional.
func joinJobs(args []string) []string {
	i := slices.Index(args, "-j")
	if i < 0 || i+1 == len(args) || strings.Trim(args[i+1], "0123456789") != "" {
		return args
	}
	return slices.Concat(args[:i], []string{"-j" + args[i+1]}, args[i+2:])
}

func run(c *tool.Call) int {
	level, _ := strconv.Atoi(c.Getenv("MAKELEVEL")) // It is unset in the first make.
	if level > 0 {
		c.Name = fmt.Sprintf("make[%d]", level)
	}
	for _, dir := range c.Values("C") {
		enter(c, dir)
	}
	m := newMaker(c, level)
	if m.flags["w"] || (level > 0 || c.Has("C")) && !m.flags["s"] && !m.flags["no-print-directory"] && !m.flags["q"] {
		c.Out.Printf("%s: Entering directory '%s'\n", c.Name, c.Dir)
		status := m.guarded()
		c.Out.Printf("%s: Leaving directory '%s'\n", c.Name, c.Dir)
		return status
	}
	return m.guarded()
}

func enter(c *tool.Call, dir string) {
	resolved, err := vfs.Realpath(c.Ctx, c.FS, c.Path(dir+"/"))
	if err != nil {
		c.Fatalf(failure, "*** %s: %s.  Stop.", dir, vfs.Reason(err))
	}
	c.Dir = resolved
}

// stopped is the panic that ends make with a status.
type stopped int

func (m *maker) guarded() (status int) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case stopped:
			status = int(r)
		default:
			panic(r)
		}
	}()
	goals := m.load()
	if m.remakeIncludes() {
		*m = *newMaker(m.Call, m.level)
		goals = m.load()
	}
	for _, file := range m.includes {
		if file.missing && file.required {
			m.Eprintf("%s: %s: No such file or directory\n", cmp.Or(file.where, m.Name), file.name)
			m.stopf("No rule to make target '%s'", file.name)
		}
	}
	return m.makeGoals(goals)
}

func (m *maker) stopf(format string, args ...any) {
	m.Eprintf("%s: *** %s.  Stop.\n", cmp.Or(m.where, m.Name), fmt.Sprintf(format, args...))
	panic(stopped(failure))
}

func newMaker(c *tool.Call, level int) *maker {
	m := &maker{Call: c, level: level, flags: map[string]bool{}, globals: newScope(nil)}
	m.scope, m.targets = m.globals, map[string]*target{}
	m.readFlags(c.Getenv("MAKEFLAGS"))
	for _, flag := range c.Flags {
		m.flags[flag.Name] = true
	}
	defaults := []string{"MAKE=" + c.Args[0], "MAKE_VERSION=4.3", "SHELL=/bin/sh", ".SHELLFLAGS=-c"}
	if !m.flags["R"] {
		defaults = append(defaults, "RM=rm -f", "CC=cc", "CXX=g++")
	}
	for _, entry := range defaults {
		name, value, _ := strings.Cut(entry, "=")
		m.set(name, variable{value: value})
	}
	source := fromEnvironment
	if m.flags["e"] {
		source = fromEnvironmentOverride
	}
	for _, entry := range c.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if name != "SHELL" && name != "MAKEFLAGS" && name != "MAKEFILE_LIST" {
			m.set(name, variable{value: value, origin: source, exported: true})
		}
	}
	m.set("CURDIR", variable{value: c.Dir, simple: true, origin: fromFile})
	m.set("MAKELEVEL", variable{value: strconv.Itoa(level), origin: fromEnvironment})
	return m
}

// inherited lists the one-letter options that a make passes to those that it runs.
const inherited = "BeiknqrRsw"

// readFlags takes options and assignments from the value of MAKEFLAGS.
func (m *maker) readFlags(text string) {
	if text == "" {
		return
	}
	table := opts.Compile(options)
	hide := strings.NewReplacer(`\\`, `\`, `\ `, "\x00")
	for word := range strings.FieldsSeq(hide.Replace(text)) {
		m.keep(word)
		if word[0] != '-' && strings.Contains(word, "=") {
			m.overrides = append(m.overrides, strings.ReplaceAll(word, "\x00", " "))
			continue
		}
		if word[0] != '-' {
			word = "-" + word
		}
		parsed, _ := table.Parse([]string{word}, false) // GNU make too passes over what it does not know here.
		for _, flag := range parsed.Flags {
			m.flags[flag.Name] = true
		}
	}
}

// writeFlags returns the value of MAKEFLAGS for a child.
func (m *maker) writeFlags() string {
	var b strings.Builder
	for _, letter := range inherited {
		if m.flags[string(letter)] {
			b.WriteRune(letter)
		}
	}
	for _, name := range []string{"trace", "no-print-directory"} {
		if m.flags[name] {
			b.WriteString(" --" + name)
		}
	}
	if len(m.overrides) > 0 {
		b.WriteString(" --")
	}
	for _, text := range m.overrides {
		m.add(&b, " "+strings.NewReplacer(`\`, `\\`, " ", `\ `).Replace(text))
	}
	return b.String()
}

// load reads the command line's operands and the makefiles, and returns the goals.
func (m *maker) load() (goals []string) {
	for _, operand := range m.Operands {
		if strings.Contains(operand, "=") {
			m.overrides = append(m.overrides, operand)
		} else {
			goals = append(goals, operand)
		}
	}
	for _, text := range m.overrides {
		if a, ok := parseAssignment(text); ok {
			a.origin, a.export = fromCommandLine, true
			m.assign(a)
		}
	}
	m.set("MAKECMDGOALS", variable{value: strings.Join(goals, " "), simple: true})
	m.set("MAKEFLAGS", variable{value: m.writeFlags(), simple: true, origin: fromFile})
	files := m.Values("f")
	for _, name := range []string{"GNUmakefile", "makefile", "Makefile"} {
		if len(files) == 0 && m.exists(name) {
			files = []string{name}
		}
	}
	if len(files) == 0 && len(goals) == 0 && !m.Has("E") {
		m.stopf("No targets specified and no makefile found")
	}
	for _, text := range m.Values("E") {
		m.read("", text)
	}
	for _, name := range files {
		m.include(name, true)
	}
	overrides := m.overrides
	m.readFlags(m.valueOf("MAKEFLAGS"))
	m.overrides = overrides
	m.searchPaths = append(m.searchPaths, searchPath{[]string{"%"}, m.directories(m.valueOf("VPATH"))})
	return goals
}

func (m *maker) makeGoals(goals []string) (status int) {
	if len(goals) == 0 {
		goals = m.words(m.valueOf(".DEFAULT_GOAL"))
	}
	if len(goals) == 0 {
		m.stopf("No targets")
	}
	m.goals = goals
	for _, name := range goals {
		before, t := m.recipesRun, m.target(name)
		m.update(t, nil)
		switch {
		case t.state == failed:
			status = failure
		case m.recipesRun > before || m.flags["s"] || m.flags["q"]:
		case m.marked(".PHONY", t) || len(t.rules) == 0 || t.rules[0].recipe == nil:
			m.Out.Printf("%s: Nothing to be done for '%s'.\n", m.Name, name)
		default:
			m.Out.Printf("%s: '%s' is up to date.\n", m.Name, name)
		}
	}
	m.removeIntermediates()
	return status
}

// keep charges for a text that lasts until make ends.
func (m *maker) keep(text string) {
	m.Meter.Check()
	m.Meter.Alloc(len(text) + itemCost)
}

// descend counts a level of recursion, and returns what ends it.
func (m *maker) descend() func() {
	m.depth++
	m.Meter.Nest(m.depth, maxDepth)
	return func() { m.depth-- }
}
