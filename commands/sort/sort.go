// Package sort is the sort command. Text is ordered by bytes, as in the C and
// C.UTF-8 locales.
package sort

import (
	"errors"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/vfs"
)

// Commands returns the package's commands.
func Commands() []commands.Command { return tool.Commands(spec) }

// trouble is the status of any failure; 1 means that -c found disorder.
const trouble = 2

const noEffect = "has no effect: sorting is done in memory"

var spec = &tool.Spec{
	Name: "sort", Summary: "Print the lines of all the files in order.", Usage: "[OPTION]... [FILE]...",
	Options: []tool.Option{
		{Spec: "-b, --ignore-leading-blanks", Help: "skip the blanks that start a key"},
		{Spec: "-d, --dictionary-order", Help: "compare only blanks, letters and digits"},
		{Spec: "-f, --ignore-case", Help: "compare lower case as upper case"},
		{Spec: "-g, --general-numeric-sort", Help: "compare as floating-point numbers"},
		{Spec: "-i, --ignore-nonprinting", Help: "compare only printable characters"},
		{Spec: "-M, --month-sort", Help: "compare as months, from JAN to DEC"},
		{Spec: "-h, --human-numeric-sort", Help: "compare as sizes, such as 2K and 1G"},
		{Spec: "-n, --numeric-sort", Help: "compare as decimal numbers"},
		{Spec: "-R, --random-sort", Help: "shuffle, keeping equal keys together"},
		{Spec: "--random-source=FILE", Help: "seed -R from FILE; the order is repeatable, but not GNU's"},
		{Spec: "-r, --reverse", Help: "reverse the order"},
		{Spec: "--sort=WORD", Help: "general-numeric, human-numeric, month, numeric, random or version"},
		{Spec: "-V, --version-sort", Help: "compare the numbers inside text by value"},
		{Spec: "-c+--check[=HOW]", Help: "only check the order; HOW is diagnose-first, quiet or silent"},
		{Spec: "-C", Help: "like -c, but say nothing"},
		{Spec: "--files0-from=FILE", Help: "take the names from FILE, each ended by NUL"},
		{Spec: "-k, --key=KEYDEF", Help: "compare by this key; may be repeated"},
		{Spec: "-m, --merge", Help: "merge files that are sorted already"},
		{Spec: "-o, --output=FILE", Help: "write to FILE, which may be an input"},
		{Spec: "-s, --stable", Help: "keep lines with equal keys in their order"},
		{Spec: "-t, --field-separator=CHAR", Help: "fields are separated by CHAR, and do not start at each run of blanks"},
		{Spec: "-u, --unique", Help: "print only the first of lines with equal keys"},
		{Spec: "-z, --zero-terminated", Help: "lines end with NUL, not newline"},
		{Spec: "--parallel=N", Help: "with 1, never use a second core"},
		{Spec: "-S, --buffer-size=SIZE", Help: noEffect},
		{Spec: "-T, --temporary-directory=DIR", Help: noEffect},
		{Spec: "--batch-size=N", Help: noEffect},
		{Spec: "--compress-program=PROGRAM", Help: noEffect},
		{Spec: "--debug", Help: tool.Unsupported},
	},
	Notes: "KEYDEF is F[.C][OPTS][,F[.C][OPTS]]: from field F, character C, to the end of the line or to the second\n" +
		"position. OPTS are any of bdfgiMhnRrV, and replace the global ordering options for that key.",
	UsageStatus: trouble,
	Rewrite:     rewriteOldKeys,
	Run:         run,
}

func run(c *tool.Call) int {
	o, names := parseOrder(c), inputs(c)
	output, toFile := c.Lookup("o")
	for _, other := range c.Values("o") {
		if other != output {
			c.Fatalf(trouble, "multiple output files specified")
		}
	}
	if mode := checkMode(c); mode != "" {
		return check(c, o, names, mode)
	}
	emit := c.Out.Bytes
	var result []byte
	if toFile {
		emit = func(text []byte) { result = budget.Append(c.Meter, result, text) }
	}
	if c.Has("m") {
		merge(c, o, openAll(c, names), emit)
	} else {
		sortInputs(c, o, names, emit)
	}
	if toFile {
		if err := c.Overwrite(output, result); err != nil {
			fail(c, "open failed", output, err)
		}
	}
	return 0
}

func fail(c *tool.Call, what, name string, err error) {
	c.Fatalf(trouble, "%s: %s: %s", what, tool.QuoteIfNeeded(name), vfs.Reason(err))
}

func open(c *tool.Call, name, failure string) *tool.Reader {
	r, err := c.Open(name)
	if err != nil {
		fail(c, failure, name, err)
	}
	return r
}

// finish closes an input that was read to its end.
func finish(c *tool.Call, r *tool.Reader, name string) {
	if r.Err() != nil {
		fail(c, "read failed", name, r.Err())
	}
	r.Close()
}

func inputs(c *tool.Call) []string {
	list, ok := c.Lookup("files0-from")
	if !ok {
		return c.Inputs()
	}
	if len(c.Operands) > 0 {
		c.Exit(c.UsageError("extra operand %s\nfile operands cannot be combined with --files0-from", tool.Quote(c.Operands[0])))
	}
	var names []string
	r := open(c, list, "open failed")
	for line := r.Line(0); line != nil; line = r.Line(0) {
		c.Meter.Alloc(len(line) + 32)
		name := string(tool.Chomp(line, 0))
		switch name {
		case "":
			c.Fatalf(trouble, "%s:%d: invalid zero-length file name", tool.QuoteIfNeeded(list), len(names)+1)
		case "-":
			c.Fatalf(trouble, "when reading file names from stdin, no file name of '-' allowed")
		}
		names = append(names, name)
	}
	finish(c, r, list)
	if names == nil {
		c.Fatalf(trouble, "no input from %s", tool.Quote(list))
	}
	return names
}

// checkMode returns "c", "C" or, if the input is to be sorted, "".
func checkMode(c *tool.Call) string {
	mode := ""
	for _, f := range c.Flags {
		if f.Name != "c" && f.Name != "C" {
			continue
		}
		if f.HasValue && c.Choose("--check", f.Value, "quiet", "silent", "diagnose-first") != "diagnose-first" {
			f.Name = "C"
		}
		if mode != "" && mode != f.Name {
			c.Fatalf(trouble, "options '-cC' are incompatible")
		}
		mode = f.Name
	}
	return mode
}

func check(c *tool.Call, o *order, names []string, mode string) int {
	if len(names) > 1 {
		c.Fatalf(trouble, "extra operand %s not allowed with -%s", tool.Quote(names[1]), mode)
	}
	if c.Has("o") {
		c.Fatalf(trouble, "options '-%so' are incompatible", mode)
	}
	r := open(c, names[0], "open failed")
	var previous []byte
	for number, line := 1, r.Line(o.eol); line != nil; number, line = number+1, r.Line(o.eol) {
		line = tool.Chomp(line, o.eol)
		if d := o.compare(c.Meter, previous, line); number > 1 && (d > 0 || d == 0 && o.unique) {
			if mode == "c" {
				c.Eprintf("%s: %s:%d: disorder: %s%c", c.Name, names[0], number, line, o.eol)
			}
			return 1
		}
		previous = budget.Append(c.Meter, previous[:0], line)
	}
	finish(c, r, names[0])
	return 0
}

// checkCount ends the command unless an option's value is a number.
func checkCount(c *tool.Call, option, text, suffixes string) int64 {
	n, err := tool.ParseCount(text, suffixes)
	switch {
	case errors.Is(err, tool.ErrCountSyntax):
		c.Fatalf(trouble, "invalid %s argument '%s'", option, text)
	case errors.Is(err, tool.ErrCountSuffix):
		c.Fatalf(trouble, "invalid suffix in %s argument '%s'", option, text)
	}
	return n
}
