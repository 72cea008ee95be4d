// Package awk is gawk 5.2, under the names awk and gawk.
//
// A program is parsed to a tree in which each variable has a slot, and the tree is
// compiled to closures. The closures are shared between runs, and take all their
// state from a machine.
package awk

import (
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/internal/opts"
	"github.com/vbash-dev/vbash/commands/internal/tool"
)

// Commands returns awk and gawk.
func Commands() []commands.Command { return tool.Commands(newSpec("awk"), newSpec("gawk")) }

const version = "GNU Awk 5.2.1, API 3.2"

var options = []tool.Option{
	{Spec: "-f, --file=FILE", Help: "read the program from FILE"},
	{Spec: "-F, --field-separator=FS", Help: "set FS"},
	{Spec: "-v, --assign=VAR=VALUE", Help: "assign to VAR before the program starts"},
	{Spec: "-e, --source=TEXT", Help: "add TEXT to the program"},
	{Spec: "-E, --exec=FILE", Help: "like -f, but ends the options, and operands are never assignments"},
	{Spec: "-i, --include=FILE", Help: "add a library to the program, once; -i inplace edits the input files"},
	{Spec: "-l, --load=NAME", Help: "load an extension: ordchr, readfile or time"},
	{Spec: "-k, --csv", Help: "read records and fields as CSV, as gawk 5.3 does"},
	{Spec: "-b, --characters-as-bytes", Help: "count bytes, whatever the locale"},
	{Spec: "-c, --traditional", Help: "leave out gawk's own keywords, functions and variables"},
	{Spec: "-P, --posix", Help: "the same"},
	{Spec: "-n, --non-decimal-data", Help: "read 0x1f and 017 in data as hexadecimal and octal"},
	{Spec: "-S, --sandbox", Help: "forbid system() and redirections"},
	{Spec: "-r, --re-interval", Help: "allow {n,m} in regexes (always so)"},
	{Spec: "-N, --use-lc-numeric", Help: "use the locale's decimal point (always a dot)"},
	{Spec: "-O, --optimize", Help: "accepted: results do not depend on it"},
	{Spec: "-s, --no-optimize", Help: "the same"},
	{Spec: "-h, --help, --usage", Help: "show this help and exit"},
	{Spec: "-V, --version", Help: "show the version and exit"},
	{Spec: "-C, --copyright", Help: tool.Unsupported},
	{Spec: "-d, --dump-variables[=FILE]", Help: tool.Unsupported},
	{Spec: "-D, --debug[=FILE]", Help: tool.Unsupported},
	{Spec: "-g, --gen-pot", Help: tool.Unsupported},
	{Spec: "-I, --trace", Help: tool.Unsupported},
	{Spec: "-L, --lint[=LEVEL]", Help: tool.Unsupported},
	{Spec: "-t, --lint-old", Help: tool.Unsupported},
	{Spec: "-M, --bignum", Help: tool.Unsupported},
	{Spec: "-o, --pretty-print[=FILE]", Help: tool.Unsupported},
	{Spec: "-p, --profile[=FILE]", Help: tool.Unsupported},
}

func newSpec(name string) *tool.Spec {
	return &tool.Spec{
		Name:    name,
		Summary: "Run a program of patterns and actions on each record of the input.",
		Usage:   "[OPTION]... {'PROGRAM' | -f FILE} [FILE | VAR=VALUE]...",
		Options: options,
		Notes: "Not supported: /inet connections, LINT, translation catalogues, typeof's second argument, " +
			`PROCINFO["identifiers"], read timeouts, ptys, and gawk's library of .awk files.`,
		Version:  version,
		InOrder:  true,
		Rewrite:  rewrite,
		BadUsage: badUsage,
		Run:      run,
	}
}

// rewrite turns -W NAME into --NAME, and ends the options after -E.
func rewrite(args []string) []string {
	for i := 0; i < len(args) && strings.HasPrefix(args[i], "-") && args[i] != "--"; i++ {
		switch arg := args[i]; {
		case arg == "-W" && i+1 < len(args):
			args = slices.Concat(args[:i], []string{"--" + args[i+1]}, args[i+2:])
		case len(arg) > 2 && arg[1] == 'W':
			args = slices.Concat(args[:i], []string{"--" + arg[2:]}, args[i+1:])
		case (arg == "-E" || arg == "--exec") && i+1 < len(args):
			return slices.Concat(args[:i+2], []string{"--"}, args[i+2:])
		case len(arg) == 2 && strings.Contains("fFveil", arg[1:]):
			i++
		}
	}
	return args
}

func usage(c *tool.Call) int {
	c.Eprintf("Usage: %s [POSIX or GNU style options] -f progfile [--] file ...\n"+
		"Usage: %[1]s [POSIX or GNU style options] [--] 'program' file ...\n"+
		"Try '%[1]s --help' for more information.\n", c.Name)
	return 1
}

// badUsage names the faulty option, except that gawk says nothing of an unknown one.
func badUsage(c *tool.Call, err error) int {
	switch bad := opts.Details(err); {
	case bad.Fault == opts.MissingValue && !bad.IsLong():
		c.Errorf("option requires an argument -- %s", bad.Option[1:])
	case bad.Fault != opts.Unknown:
		c.Errorf("%s", err)
	}
	return usage(c)
}

// warnOfEscapes gives the warnings about -F and -v for a program that will not run.
func warnOfEscapes(c *tool.Call) {
	var given []string
	for _, flag := range c.Flags {
		if flag.Name != "F" && flag.Name != "v" {
			continue
		}
		unescape(flag.Value, func(text string) {
			if !slices.Contains(given, text) {
				given = append(given, text)
				c.Errorf("warning: %s", text)
			}
		})
	}
}

func run(c *tool.Call) int {
	var sources []opts.Flag
	hasMain, operands := false, c.Operands
	for _, flag := range c.Flags {
		switch flag.Name {
		case "f", "e", "E":
			sources, hasMain = append(sources, flag), true
		case "i", "l":
			sources = append(sources, flag)
		case "v":
			if name, _, found := strings.Cut(flag.Value, "="); !found {
				c.Errorf("`%s' argument to `-v' not in `var=value' form\n", flag.Value)
				return usage(c)
			} else if _, _, ok := cutAssignment(flag.Value); !ok {
				c.Fatalf(2, "fatal: `%s' is not a legal variable name", name)
			}
		}
	}
	if !hasMain {
		if len(operands) == 0 {
			return usage(c)
		}
		sources, operands = append(sources, opts.Flag{Name: "e", Value: operands[0]}), operands[1:]
	}
	d := dialect{utf8: c.UTF8() && !c.Has("b"), traditional: c.Has("c") || c.Has("P")}
	m := newMachine(c, loadProgram(c, d, sources))
	m.nonDecimal, m.sandbox, m.files.literal = c.Has("n"), c.Has("S"), c.Has("E")
	m.setArguments(operands)
	return m.run(m.applyOptions)
}

// applyOptions carries out -F and -v, and gives the parser's warnings.
func (m *machine) applyOptions() {
	if m.call.Has("csv") {
		m.csv = true
		m.setProcinfo("CSV", number(1))
		m.updateSeparators()
	}
	for _, flag := range m.call.Flags {
		switch {
		case flag.Name == "F" && flag.Value == "t" && m.call.Has("c"):
			m.assignText("FS", "\t")
		case flag.Name == "F":
			m.assignText("FS", flag.Value)
		case flag.Name == "v":
			name, content, _ := cutAssignment(flag.Value)
			m.assignText(name, content)
		}
	}
	for _, warning := range m.prog.warnings {
		if m.firstTime(warning.text) {
			m.call.Errorf("%s%s", m.prog.where(warning.at), warning.text)
		}
	}
}
