package git

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/opts"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/vfs"
)

// commandLine is the arguments of the subcommand that is running, beside the Call's flags and operands.
type commandLine struct {
	sub    subcommand
	table  *opts.Table
	dashes bool     // there was a --
	paths  []string // what followed it
}

// parseTable reads a subcommand's options. A line has an option as opts spells it, two spaces and its help.
func parseTable(text string) (options []opts.Option) {
	for line := range strings.Lines(text) {
		if spec, help, ok := strings.Cut(strings.TrimSpace(line), "  "); ok {
			options = append(options, opts.Option{Spec: spec, Help: help})
		}
	}
	return options
}

// withNegations adds the options that args has in the form --no-NAME, as git allows for any.
func withNegations(options []opts.Option, args []string) *opts.Table {
	table := opts.Compile(options)
	for _, arg := range args {
		if name, ok := strings.CutPrefix(arg, "--no-"); ok && len(name) > 1 && table.Defines(name) && !table.Defines("no-"+name) {
			options = append(options, opts.Option{Spec: arg})
			table = opts.Compile(options)
		}
	}
	return table
}

// call runs a subcommand. One may call another.
func (g *git) call(name string, args ...string) int {
	outerLine, outerFlags := g.commandLine, g.Parsed
	defer func() { g.commandLine, g.Parsed = outerLine, outerFlags }()
	sub, _ := findSubcommand(name)
	g.commandLine = commandLine{sub: sub}
	if len(args) == 1 && (args[0] == "-h" || args[0] == "--help") {
		g.Out.String(sub.help())
		return choose(args[0] == "-h", usageStatus, 0)
	}
	g.require(sub.needs)
	g.parse(args)
	if g.has("output") {
		out, err := g.Create(g.value("output"), false)
		g.disk.Must(g.value("output"), err)
		defer out.Close()
		defer func(usual *tool.Writer) { g.Out = usual }(g.Out)
		g.Out = out
	}
	status := sub.run(g)
	g.Out.Flush()
	return status
}

func (g *git) parse(args []string) {
	if at := slices.Index(args, "--"); at >= 0 && !g.sub.hasOwnGrammar() {
		args, g.paths, g.dashes = args[:at], args[at+1:], true
	}
	if len(args) > 0 && slices.Contains([]string{"--contains", "--no-contains", "--merged", "--no-merged"}, args[len(args)-1]) {
		args = append(slices.Clone(args), "HEAD")
	}
	g.table = withNegations(parseTable(g.sub.options), args)
	if g.sub.hasOwnGrammar() {
		g.Parsed, _ = g.table.Parse(append([]string{"--"}, args...), true) // It has only operands.
		return
	}
	var err error
	g.Parsed, err = g.table.Parse(args, false)
	if err != nil {
		g.usage("%s (git %s -h lists the options that are supported)", err, g.sub.name)
	}
	for i := len(g.Flags) - 1; i >= 0; i-- {
		if name, ok := strings.CutPrefix(g.Flags[i].Name, "no-"); ok && g.table.Defines(name) {
			before := len(g.Flags)
			kept := slices.DeleteFunc(slices.Clone(g.Flags[:i]), func(f opts.Flag) bool { return g.isFlag(f, name) })
			g.Flags = append(kept, g.Flags[i:]...)
			i -= before - len(g.Flags)
		}
	}
	if g.has("color") && !slices.Contains([]string{"never", "auto", "false"}, g.value("color")) {
		g.die("coloured output is not supported")
	}
}

// isFlag reports whether a flag is a use of the named option, under any of its names.
func (g *git) isFlag(flag opts.Flag, name string) bool {
	one := g.Parsed
	one.Flags = []opts.Flag{flag}
	return g.table.Defines(name) && one.Has(name)
}

// usage ends the command because of its arguments.
func (g *git) usage(format string, args ...any) {
	if format != "" {
		g.errorf(format, args...)
	}
	g.warn("usage: git %s %s\n", g.sub.name, g.sub.usage)
	g.Exit(usageStatus)
}

// has reports whether any of the options was given. Subcommands share code, so the
// table need not have them.
func (g *git) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return g.table.Defines(name) && g.Has(name) })
}

// value returns an option's last value, or "".
func (g *git) value(name string) string {
	if !g.has(name) {
		return ""
	}
	return g.Value(name, "")
}

// values returns all of an option's values.
func (g *git) values(name string) []string {
	if !g.has(name) {
		return nil
	}
	return g.Values(name)
}

// last returns whichever of the options came last, or "".
func (g *git) last(names ...string) string {
	return g.Last(slices.DeleteFunc(names, func(name string) bool { return !g.table.Defines(name) })...)
}

// lastAt returns where in the flags an option was last used, or -1.
func (g *git) lastAt(name string) int {
	for i, flag := range slices.Backward(g.Flags) {
		if g.isFlag(flag, name) {
			return i
		}
	}
	return -1
}

// number returns an option's value as a number.
func (g *git) number(name string, fallback int) int {
	if g.value(name) == "" {
		return fallback
	}
	n, err := strconv.ParseInt(g.value(name), 10, 32)
	if err != nil {
		g.die("'%s': not an integer", g.value(name))
	}
	return int(n)
}

// enabled returns what an option or its --no- form says, and otherwise what the configuration does.
func (g *git) enabled(name, key string, fallback bool) bool {
	if g.has(name, "no-"+name) {
		return g.has(name)
	}
	return g.config().Bool(key, fallback)
}

// passOn returns those of the options that were given, for another subcommand.
func (g *git) passOn(names ...string) (args []string) {
	for _, name := range names {
		for _, value := range g.values(name) {
			args = append(args, "--"+name+choose(value == "", "", "="+value))
		}
	}
	return args
}

// args returns the operands, on both sides of a --.
func (g *git) args() []string { return slices.Concat(g.Operands, g.paths) }

// arg returns one operand, or a default.
func (g *git) arg(i int, fallback string) string {
	if args := g.args(); i < len(args) {
		return args[i]
	}
	return fallback
}

// needArgs returns the operands, and ends the command if there are too few or too many.
func (g *git) needArgs(least, most int) []string {
	if n := len(g.args()); n < least || n > most {
		g.usage("")
	}
	return g.args()
}

// verb takes the first operand if it is one of a subcommand's own commands, as pop is of stash.
func (g *git) verb(verbs ...string) string {
	if len(g.Operands) == 0 || !slices.Contains(verbs, g.Operands[0]) {
		return ""
	}
	verb := g.Operands[0]
	g.Operands = g.Operands[1:]
	for i := range g.Flags {
		g.Flags[i].Operands = max(g.Flags[i].Operands-1, 0)
	}
	return verb
}

// lineEnd returns what ends a record: a newline, or with -z a NUL.
func (g *git) lineEnd() string { return choose(g.has("z"), "\x00", "\n") }

const anyNumber = math.MaxInt

// input returns the content of a file that the user named, or for "-" standard input.
func (g *git) input(name string) []byte {
	data, err := g.ReadFile(name)
	if err != nil {
		g.die("could not open '%s' for reading: %s", name, vfs.Reason(err))
	}
	return data
}

// argsOrInput returns the operands, and with --stdin the lines of standard input.
func (g *git) argsOrInput() []string {
	if !g.has("stdin") {
		return g.args()
	}
	return append(g.args(), g.split(string(g.input("-")), g.lineEnd())...)
}

// split returns the parts of a text that a terminator ends. They stay charged.
func (g *git) split(text, terminator string) []string {
	if text == "" {
		return nil
	}
	g.Meter.Alloc(budget.Mul(strings.Count(text, terminator), 16))
	return strings.Split(strings.TrimSuffix(text, terminator), terminator)
}
