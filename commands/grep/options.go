// Package grep has grep, egrep, fgrep and zgrep, as GNU grep 3.8 and gzip 1.12 have them.
package grep

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/opts"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/regex"
)

// Commands returns the commands of this package.
func Commands() []commands.Command {
	return tool.Commands(grepSpec, egrepSpec, fgrepSpec, zgrepSpec, zegrepSpec, zfgrepSpec)
}

// trouble is the status of any error.
const trouble = 2

const usage = "[OPTION]... PATTERNS [FILE]..."

var (
	grepSpec  = newSpec("grep", "Print the lines that match a pattern.")
	egrepSpec = newSpec("egrep", "Print the lines that match an extended pattern, as grep -E does.", "-E")
	fgrepSpec = newSpec("fgrep", "Print the lines that hold a fixed string, as grep -F does.", "-F")
)

func newSpec(name, summary string, implied ...string) *tool.Spec {
	spec := &tool.Spec{
		Name: name, Summary: summary, Usage: usage, Options: options, Version: version, WriteStatus: trouble,
		Notes: "With no FILE, grep reads standard input, or with -r the working directory.\n" +
			"The status is 0 if a line was selected, 1 if none was, and 2 after an error.\n" +
			"Not supported: with -P, callouts and the verbs other than (*SKIP) and (*FAIL); more than a million\n" +
			"plain strings, or about a megabyte of other patterns.",
		Rewrite:  func(args []string) []string { return append(implied[:len(implied):len(implied)], args...) },
		BadUsage: badUsage,
	}
	spec.Run = func(c *tool.Call) int { return run(c, spec, (*search).operand) }
	return spec
}

const version = "grep (GNU grep) 3.8"

var options = []tool.Option{
	{Spec: "-E, --extended-regexp", Help: "patterns are POSIX extended expressions"},
	{Spec: "-F, --fixed-strings, --fixed-regexp", Help: "patterns are plain strings"},
	{Spec: "-G, --basic-regexp", Help: "patterns are POSIX basic expressions (the default)"},
	{Spec: "-P, --perl-regexp", Help: "the pattern is a Perl expression"},
	{Spec: "-e, --regexp=PATTERNS", Help: "search for PATTERNS, one a line; may be repeated"},
	{Spec: "-f, --file=FILE", Help: "read patterns from FILE, one a line"},
	{Spec: "-i, -y, --ignore-case", Help: "let upper and lower case match each other"},
	{Spec: "--no-ignore-case", Help: "undo -i"},
	{Spec: "-w, --word-regexp", Help: "a match must be a whole word"},
	{Spec: "-x, --line-regexp", Help: "a match must be a whole line"},
	{Spec: "-z, --null-data", Help: "lines end in NUL"},
	{Spec: "-s, --no-messages", Help: "say nothing of files that cannot be read"},
	{Spec: "-v, --invert-match", Help: "select the lines that do not match"},
	{Spec: "-V", Help: "the same as --version"},
	{Spec: "-m, --max-count=NUM", Help: "leave a file after NUM selected lines"},
	{Spec: "-b, --byte-offset", Help: "start each line with its offset in the file"},
	{Spec: "-n, --line-number", Help: "start each line with its number"},
	{Spec: "--line-buffered", Help: "write each line at once"},
	{Spec: "-H, --with-filename", Help: "start each line with its file's name"},
	{Spec: "-h, --no-filename", Help: "never do so"},
	{Spec: "--label=LABEL", Help: "the name to show for standard input"},
	{Spec: "-o, --only-matching", Help: "print each match on a line of its own"},
	{Spec: "-q, --quiet, --silent", Help: "print nothing, and stop at the first selected line"},
	{Spec: "--binary-files=TYPE", Help: "treat binary files as binary, text or without-match"},
	{Spec: "-a, --text", Help: "treat binary files as text"},
	{Spec: "-I", Help: "treat binary files as having no match"},
	{Spec: "-d, --directories=ACTION", Help: "read, recurse or skip directories"},
	{Spec: "-D, --devices=ACTION", Help: "read or skip devices and named pipes"},
	{Spec: "-r, --recursive", Help: "search directories, following only the links that are operands"},
	{Spec: "-R, --dereference-recursive", Help: "search directories, following all links"},
	{Spec: "--include=GLOB", Help: "search only the files whose names match"},
	{Spec: "--exclude=GLOB", Help: "skip the files whose names match"},
	{Spec: "--exclude-from=FILE", Help: "read --exclude globs from FILE"},
	{Spec: "--exclude-dir=GLOB", Help: "skip the directories whose names match"},
	{Spec: "-L, --files-without-match", Help: "print only the names of files with no selected line"},
	{Spec: "-l, --files-with-matches", Help: "print only the names of files with a selected line"},
	{Spec: "-T, --initial-tab", Help: "align numbers, and put a tab before the text"},
	{Spec: "-Z, --null", Help: "put NUL after each file name"},
	{Spec: "-B, --before-context=NUM", Help: "also print NUM lines before each selected one"},
	{Spec: "-A, --after-context=NUM", Help: "also print NUM lines after each selected one"},
	{Spec: "-C, --context=NUM", Help: "also print NUM lines on both sides"},
	{Spec: "-NUM", Help: "the same as -C NUM"},
	{Spec: "--group-separator=SEP", Help: "the line between groups of context, in place of --"},
	{Spec: "--no-group-separator", Help: "print no such line"},
	{Spec: "--color, --colour[=WHEN]", Help: "color the output as GREP_COLORS says: always, never or auto"},
	{Spec: "-c, --count", Help: "print only the number of selected lines in each file"},
	{Spec: "-U, --binary", Help: "has no effect"},
	{Spec: "-u, --unix-byte-offsets", Help: "has no effect but a warning"},
}

func badUsage(c *tool.Call, err error) int {
	if err != nil {
		c.Eprintf("grep: %s\n", err)
	}
	c.Eprintf("Usage: grep %s\nTry 'grep --help' for more information.\n", usage)
	return trouble
}

// policy is what to do with a kind of file.
type policy uint8

const (
	byDefault policy = iota
	read
	skip
	recurse
)

// settings is the command line, understood.
type settings struct {
	syntax    regex.Syntax
	syntaxSet bool
	flags     regex.Flags
	sources   []patternSource

	invert, count, only, quiet, silent bool
	listing                            string // "l", "L" or ""
	most                               int64
	delim                              byte

	names                    string // "H", "h" or ""
	label                    string
	numbers, offsets, tabs   bool
	nulNames, flushes, color bool

	before, after, context int64 // -1 if not given
	separator              string
	noSeparator            bool
	wantsHelp              bool // which is GNU's answer to a bad --color

	binaries, directories, devices policy
	followAll                      bool
	fileRules, dirRules            nameRules
}

func readSettings(c *tool.Call) settings {
	s := settings{most: math.MaxInt64, delim: '\n', label: "(standard input)", before: -1, after: -1, context: -1, separator: "--"}
	for _, f := range c.Flags {
		_ = s.matchOption(c, f) || s.outputOption(c, f) || s.fileOption(c, f)
	}
	if s.before < 0 {
		s.before = s.context
	}
	if s.after < 0 {
		s.after = s.context
	}
	return s
}

func (s *settings) matchOption(c *tool.Call, f opts.Flag) bool {
	switch f.Name {
	case "E":
		s.setSyntax(c, regex.Extended)
	case "F":
		s.setSyntax(c, regex.Fixed)
	case "G":
		s.setSyntax(c, regex.Basic)
	case "P":
		s.setSyntax(c, regex.Perl)
	case "e":
		s.sources = append(s.sources, patternSource{text: f.Value})
	case "f":
		if text := readList(c, f.Value); text != "" {
			s.sources = append(s.sources, patternSource{strings.TrimSuffix(text, "\n"), f.Value})
		}
	case "i":
		s.flags |= regex.IgnoreCase
	case "no-ignore-case":
		s.flags &^= regex.IgnoreCase
	case "w":
		s.flags |= regex.WholeWord
	case "x":
		s.flags |= regex.WholeLine
	case "z":
		s.delim = 0
	case "v":
		s.invert = true
	case "m":
		n, ok := parseNumber(f.Value)
		if !ok {
			c.Fatalf(trouble, "invalid max count")
		}
		s.most = n
		if n < 0 {
			s.most = math.MaxInt64
		}
	default:
		return false
	}
	return true
}

func (s *settings) outputOption(c *tool.Call, f opts.Flag) bool {
	switch f.Name {
	case "s":
		s.silent = true
	case "b":
		s.offsets = true
	case "n":
		s.numbers = true
	case "line-buffered":
		s.flushes = true
	case "H", "h":
		s.names = f.Name
	case "label":
		s.label = f.Value
	case "o":
		s.only = true
	case "q":
		s.quiet = true
	case "l", "L":
		s.listing = f.Name
	case "c":
		s.count = true
	case "T":
		s.tabs = true
	case "Z":
		s.nulNames = true
	case "B":
		s.before = contextLength(c, f.Value)
	case "A":
		s.after = contextLength(c, f.Value)
	case "C", "NUM":
		s.context = contextLength(c, f.Value)
	case "group-separator":
		s.separator, s.noSeparator = f.Value, false
	case "no-group-separator":
		s.noSeparator = true
	case "color":
		s.setColor(f)
	case "u":
		c.Errorf("warning: --unix-byte-offsets (-u) is obsolete")
	default:
		return false
	}
	return true
}

func (s *settings) fileOption(c *tool.Call, f opts.Flag) bool {
	switch f.Name {
	case "a":
		s.binaries = read
	case "I":
		s.binaries = skip
	case "binary-files":
		s.binaries = choosePolicy(c, f.Value, "unknown binary-files type", "binary", "text", "without-match")
	case "D":
		s.devices = choosePolicy(c, f.Value, "unknown devices method", "read", "read", "skip")
	case "d":
		s.directories = directoryPolicy(c, f.Value)
	case "r", "R":
		s.directories, s.followAll = recurse, s.followAll || f.Name == "R"
	case "include", "exclude":
		s.fileRules.add(c, f.Value, f.Name == "include")
	case "exclude-from":
		for line := range strings.Lines(readList(c, f.Value)) {
			line = strings.TrimRight(line, " \t\r\n")
			if line != "" {
				s.fileRules.add(c, line, false)
			}
		}
	case "exclude-dir":
		s.dirRules.add(c, fileutil.TrimSlashes(f.Value), false)
	default:
		return false
	}
	return true
}

func (s *settings) setSyntax(c *tool.Call, syntax regex.Syntax) {
	if s.syntaxSet && s.syntax != syntax {
		c.Fatalf(trouble, "conflicting matchers specified")
	}
	s.syntax, s.syntaxSet = syntax, true
}

func readList(c *tool.Call, name string) string {
	data, err := c.ReadFile(name)
	if err != nil {
		fileError(c, name, err)
		c.Exit(trouble)
	}
	c.Meter.Alloc(len(data))
	return string(data)
}

// parseNumber reads a decimal, of which too large a one is the largest.
func parseNumber(text string) (int64, bool) {
	n, err := strconv.ParseInt(strings.TrimLeft(text, " \t\n"), 10, 64)
	return n, err == nil || errors.Is(err, strconv.ErrRange)
}

func contextLength(c *tool.Call, text string) int64 {
	n, ok := parseNumber(text)
	if !ok || n < 0 {
		c.Fatalf(trouble, "%s: invalid context length argument", text)
	}
	return n
}

// setColor takes "auto" for no: a sandbox has no terminal.
func (s *settings) setColor(f opts.Flag) {
	s.color = false
	switch strings.ToLower(f.Value) {
	case "always", "yes", "force":
		s.color = true
	case "never", "no", "none", "auto", "tty", "if-tty":
	default:
		s.wantsHelp = f.HasValue
	}
}

// choosePolicy takes the words for byDefault, read and skip.
func choosePolicy(c *tool.Call, value, complaint, forDefault, forRead, forSkip string) policy {
	switch value {
	case forRead:
		return read
	case forSkip:
		return skip
	case forDefault:
	default:
		c.Fatalf(trouble, "%s", complaint)
	}
	return byDefault
}

func directoryPolicy(c *tool.Call, value string) policy {
	reads, recurses := strings.HasPrefix("read", value), strings.HasPrefix("recurse", value)
	problem := "invalid"
	switch {
	case reads && recurses:
		problem = "ambiguous"
	case reads:
		return read
	case recurses:
		return recurse
	case strings.HasPrefix("skip", value):
		return skip
	}
	c.Errorf("%s argument %s for ‘--directories’\nValid arguments are:\n  - ‘read’\n  - ‘recurse’\n  - ‘skip’", problem, tool.QuoteText(value))
	badUsage(c, nil)
	c.Exit(1)
	return byDefault
}
