// Package diff has the commands that compare files and apply the result: diff,
// diff3, cmp and patch.
package diff

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/glob"
	"github.com/vbash-dev/vbash/internal/text/linediff"
	"github.com/vbash-dev/vbash/internal/text/regex"
)

// Commands returns the package's commands.
func Commands() []commands.Command { return tool.Commands(diffSpec, diff3Spec, cmpSpec, patchSpec) }

// The statuses of all the package's commands.
const (
	same = iota
	different
	trouble
)

var diffSpec = &tool.Spec{
	Name: "diff", Summary: "Compare files or directories line by line.", Usage: "[OPTION]... FILE1 FILE2",
	Options: []tool.Option{
		{Spec: "--normal", Help: "print a normal diff, which is the default"},
		{Spec: "-q, --brief", Help: "only say whether the files differ"},
		{Spec: "-s, --report-identical-files", Help: "say when two files are the same"},
		{Spec: "-c+--context[=NUM]", Help: "print a context diff, with NUM lines of context or 3"},
		{Spec: "-C NUM", Help: "the same as --context=NUM"},
		{Spec: "-u+--unified[=NUM]", Help: "print a unified diff, with NUM lines of context or 3"},
		{Spec: "-U NUM", Help: "the same as --unified=NUM"},
		{Spec: "-NUM", Help: "with -c or -u, the number of lines of context"},
		{Spec: "-e, --ed", Help: "print an ed script"},
		{Spec: "-f, --forward-ed", Help: "print something like an ed script, first change first"},
		{Spec: "-n, --rcs", Help: "print an RCS diff"},
		{Spec: "-y, --side-by-side", Help: "print two columns"},
		{Spec: "-W, --width=NUM", Help: "with -y, use NUM columns, not 130"},
		{Spec: "--left-column", Help: "with -y, print common lines on the left only"},
		{Spec: "--suppress-common-lines", Help: "with -y, leave out common lines"},
		{Spec: "-p, --show-c-function", Help: "name the function that each hunk is in"},
		{Spec: "-F, --show-function-line=RE", Help: "show the last line before each hunk that matches RE"},
		{Spec: "-L, --label=LABEL", Help: "print LABEL for a file's name and time; give it twice for both"},
		{Spec: "-t, --expand-tabs", Help: "print tabs as spaces"},
		{Spec: "-T, --initial-tab", Help: "put a tab before each line, so that tabs line up"},
		{Spec: "--tabsize=NUM", Help: "tab stops are NUM columns apart, not 8"},
		{Spec: "--suppress-blank-empty", Help: "print no space before an empty line"},
		{Spec: "-r, --recursive", Help: "compare subdirectories too"},
		{Spec: "--no-dereference", Help: "compare symbolic links themselves"},
		{Spec: "-N, --new-file", Help: "take a missing file as empty"},
		{Spec: "-P, --unidirectional-new-file", Help: "take a missing first file as empty"},
		{Spec: "--ignore-file-name-case", Help: "pair file names whatever their case"},
		{Spec: "--no-ignore-file-name-case", Help: "undo that"},
		{Spec: "-x, --exclude=PATTERN", Help: "skip the entries whose names match"},
		{Spec: "-X, --exclude-from=FILE", Help: "take such patterns from FILE"},
		{Spec: "-S, --starting-file=NAME", Help: "in directories, skip the entries before NAME"},
		{Spec: "--from-file=FILE", Help: "compare FILE with each operand"},
		{Spec: "--to-file=FILE", Help: "compare each operand with FILE"},
		{Spec: "-i, --ignore-case", Help: "ignore case"},
		{Spec: "-E, --ignore-tab-expansion", Help: "ignore whether tabs or spaces reach a column"},
		{Spec: "-Z, --ignore-trailing-space", Help: "ignore white space at the end of a line"},
		{Spec: "-b, --ignore-space-change", Help: "ignore the amount of white space"},
		{Spec: "-w, --ignore-all-space", Help: "ignore all white space"},
		{Spec: "-B, --ignore-blank-lines", Help: "ignore changes whose lines are all blank"},
		{Spec: "-I, --ignore-matching-lines=RE", Help: "ignore changes whose lines all match RE"},
		{Spec: "-a, --text", Help: "take binary files as text"},
		{Spec: "--strip-trailing-cr", Help: "drop the CR of each CRLF on input"},
		{Spec: "-D, --ifdef=NAME", Help: "print a merged file with #ifdef NAME"},
		{Spec: "--old-group-format=GFMT", Help: "print each group of deleted lines so"},
		{Spec: "--new-group-format=GFMT", Help: "print each group of added lines so"},
		{Spec: "--changed-group-format=GFMT", Help: "print each group of replaced lines so"},
		{Spec: "--unchanged-group-format=GFMT", Help: "print each group of common lines so"},
		{Spec: "--line-format=LFMT", Help: "print each line so"},
		{Spec: "--old-line-format=LFMT", Help: "print each deleted line so"},
		{Spec: "--new-line-format=LFMT", Help: "print each added line so"},
		{Spec: "--unchanged-line-format=LFMT", Help: "print each common line so"},
		{Spec: "-d, --minimal", Help: "find the fewest changes, however long it takes"},
		{Spec: "--horizon-lines=NUM", Help: "let changes slide NUM lines into the common start and end"},
		{Spec: "-H, --speed-large-files", Help: "has no effect"},
		{Spec: "--binary", Help: "has no effect"},
		{Spec: "--color[=WHEN]", Help: "always, never or auto, which means never"},
		{Spec: "--palette=COLORS", Help: "with --color, such as ad=32:de=31:hd=1:ln=36:rs=0"},
		{Spec: "-l, --paginate", Help: tool.Unsupported},
		{Spec: "-v, --version", Help: "show the version and exit"},
	},
	Notes: "GFMT may hold %< %> %= (old, new and common lines), printf numbers such as %dn, and %(A=B?T:E).\n" +
		"LFMT may hold %L (the line), %l (without its newline) and %dn (its number).\n" +
		"The status is 0 if the inputs are the same, 1 if they differ and 2 on trouble.",
	Version:  "diff (GNU diffutils) 3.8",
	BadUsage: func(c *tool.Call, err error) int { return badUsage(c, "%s", err) },
	Run:      runDiff,
}

// badUsage ends a diffutils command, whose hint starts with its name too.
func badUsage(c *tool.Call, format string, args ...any) int {
	c.Errorf(format, args...)
	c.Fatalf(trouble, "Try '%s --help' for more information.", c.Name)
	return trouble
}

// differ is one run of diff.
type differ struct {
	*tool.Call
	style   string // the option that chose the format, or "" for normal
	context int
	labels  []string
	compare linediff.Options
	lines   lineRules
	printer printer

	functions, ignored []*regex.Regexp
	excluded           []*glob.Pattern
}

func runDiff(c *tool.Call) int {
	d := newDiffer(c)
	from, hasFrom := c.Lookup("from-file")
	to, hasTo := c.Lookup("to-file")
	status := same
	switch {
	case hasFrom && hasTo:
		c.Fatalf(trouble, "--from-file and --to-file both specified")
	case hasFrom:
		for _, name := range c.Operands {
			status = max(status, d.compareOperands(from, name))
		}
	case hasTo:
		for _, name := range c.Operands {
			status = max(status, d.compareOperands(name, to))
		}
	case len(c.Operands) < 2:
		badUsage(c, "missing operand after '%s'", lastArgument(c))
	case len(c.Operands) > 2:
		badUsage(c, "extra operand '%s'", c.Operands[2])
	default:
		status = d.compareOperands(c.Operands[0], c.Operands[1])
	}
	return status
}

func lastArgument(c *tool.Call) string {
	if n := len(c.Operands); n > 0 {
		return c.Operands[n-1]
	}
	return c.Args[len(c.Args)-1]
}

func newDiffer(c *tool.Call) *differ {
	d := &differ{Call: c, labels: c.Values("L")}
	if len(d.labels) > 2 {
		c.Fatalf(trouble, "too many file label options")
	}
	d.chooseStyle()
	d.printer = newPrinter(d)
	d.lines = newLineRules(c, d.printer.tabSize)
	d.compare = linediff.Options{Minimal: c.Has("d"), Horizon: max(d.context, d.number(c.Value("horizon-lines", "0"), 0, "horizon length"))}
	if d.lines.active() {
		d.compare.Key = d.lines.key
	}
	functions := c.Values("F")
	if c.Has("p") {
		functions = append(functions, "^[[:alpha:]$_]")
	}
	d.functions, d.ignored = d.compileAll(functions), d.compileAll(c.Values("I"))
	d.readExclusions()
	return d
}

func (d *differ) chooseStyle() {
	explicit := false
	for _, f := range d.Flags {
		style := f.Name
		switch {
		case slices.Contains([]string{"c", "C", "u", "U"}, style):
			style, explicit = strings.ToLower(style), explicit || f.HasValue
			if !f.HasValue {
				f.Value = "3"
			}
			d.context = max(d.context, d.number(f.Value, 0, "context length"))
		case style == "D" || strings.HasSuffix(style, "-format"):
			style = "D"
		case !slices.Contains([]string{"normal", "e", "f", "n", "y"}, style):
			continue
		}
		if d.style != "" && d.style != style {
			badUsage(d.Call, "conflicting output style options")
		}
		d.style = style
	}
	if d.style == "" && d.Has("p") {
		d.style, d.context = "c", 3
	}
	if digits, ok := d.Lookup("NUM"); ok && (d.style == "c" || d.style == "u") {
		if n := d.number(digits, 0, "context length"); !explicit || n > d.context {
			d.context = n
		}
	}
}

func (d *differ) number(text string, least int, what string) int {
	n, err := strconv.Atoi(text)
	if err != nil && n != math.MaxInt || n < least {
		badUsage(d.Call, "invalid %s '%s'", what, text)
	}
	return min(n, math.MaxInt32)
}

func (d *differ) compileAll(patterns []string) []*regex.Regexp {
	var all []*regex.Regexp
	for _, pattern := range patterns {
		re, err := regex.Compile(pattern, regex.Basic, 0)
		if err != nil {
			d.Fatalf(trouble, "%s: %s", pattern, err)
		}
		all = append(all, re)
	}
	return all
}

func (d *differ) matchesAny(patterns []*regex.Regexp, line []byte) bool {
	return slices.ContainsFunc(patterns, func(re *regex.Regexp) bool { return re.Match(d.Meter, tool.Chomp(line, '\n')) })
}

func (d *differ) foldsNames() bool {
	return d.Last("ignore-file-name-case", "no-ignore-file-name-case") == "ignore-file-name-case"
}

func (d *differ) readExclusions() {
	var flags glob.Flags
	if d.foldsNames() {
		flags = glob.Fold
	}
	exclude := func(pattern string) {
		d.Meter.Alloc(256 + 64*len(pattern))
		d.excluded = append(d.excluded, glob.Compile(pattern, flags))
	}
	for _, pattern := range d.Values("x") {
		exclude(pattern)
	}
	for _, name := range d.Values("X") {
		data, err := d.ReadFile(name)
		if err != nil {
			d.Exit(fileTrouble(d.Call, name, err))
		}
		for line := range bytes.Lines(data) {
			exclude(string(bytes.TrimRight(line, spaces)))
		}
	}
}
