package jq

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/jqeval"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

var options = []tool.Option{
	{Spec: "-n, --null-input", Help: "run once, on null; input and inputs still read"},
	{Spec: "-R, --raw-input", Help: "take each line as a string"},
	{Spec: "-s, --slurp", Help: "run once, on an array of all the inputs"},
	{Spec: "-c, --compact-output", Help: "print each output on one line"},
	{Spec: "-r, --raw-output", Help: "print strings as they are, without quotes"},
	{Spec: "--raw-output0", Help: "like -r, and end each output with NUL"},
	{Spec: "-j, --join-output", Help: "like -r, with nothing between outputs"},
	{Spec: "-a, --ascii-output", Help: "escape all that is not ASCII"},
	{Spec: "-S, --sort-keys", Help: "print the keys of objects in order"},
	{Spec: "-C, --color-output", Help: "print in colour"},
	{Spec: "-M, --monochrome-output", Help: "never print in colour"},
	{Spec: "--tab", Help: "indent with tabs"},
	{Spec: "--indent N", Help: "indent with N spaces, at most 7"},
	{Spec: "--unbuffered", Help: "write each output at once"},
	{Spec: "--stream", Help: "read the input as [path, leaf] events"},
	{Spec: "--stream-errors", Help: "like --stream, with a parse error as an event"},
	{Spec: "--seq", Help: "read and write application/json-seq"},
	{Spec: "-f, --from-file", Help: "FILTER names a file that holds the filter"},
	{Spec: "-L, --library-path DIR", Help: "look for modules in DIR"},
	{Spec: "--arg NAME TEXT", Help: "set $NAME to a string"},
	{Spec: "--argjson NAME JSON", Help: "set $NAME to a JSON value"},
	{Spec: "--slurpfile NAME FILE", Help: "set $NAME to an array of the values in FILE"},
	{Spec: "--rawfile NAME FILE", Help: "set $NAME to the text of FILE"},
	{Spec: "--args", Help: "later operands are strings for $ARGS.positional"},
	{Spec: "--jsonargs", Help: "later operands are JSON for $ARGS.positional"},
	{Spec: "-e, --exit-status", Help: "status 1 if the last output is false or null, 4 if there is none"},
	{Spec: "-b, --binary", Help: "has no effect, as on Linux"},
	{Spec: "--build-configuration", Help: "show how this jq was built"},
	{Spec: "--run-tests", Help: tool.Unsupported},
	{Spec: "--debug-dump-disasm", Help: tool.Unsupported},
	{Spec: "--debug-trace", Help: tool.Unsupported},
	{Spec: "-V, --version", Help: "show the version and exit"},
	{Spec: "-h, --help", Help: "show this help and exit"},
}

const buildConfiguration = "vbash"

// settings is the command line taken apart.
type settings struct {
	filter     string
	hasFilter  bool
	files      []string
	search     []string
	named      []ordjson.Member
	positional []ordjson.Value
	operandsAs string // "--args", "--jsonargs", or "" for files

	nullInput, rawInput, slurp, stream, streamErrors, seq bool
	rawOutput, nulOutput, joinOutput, unbuffered          bool
	color, monochrome, exitStatus, fromFile               bool
}

const hint = "Use jq --help for help with command-line options,\nor see the jq manpage, or online docs at https://jqlang.org"

func (s *session) misuse(message string) { s.Fatalf(statusUsage, "%s\n%s", message, hint) }

// isOption tells an option from a filter such as -1 or -.a.
func isOption(arg string) bool {
	return len(arg) > 1 && arg[0] == '-' && (arg[1] == '-' || arg[1]|0x20-'a' < 26)
}

func (s *session) parseArguments(spec *tool.Spec) {
	args, optionsEnded := s.Operands, false
	for len(args) > 0 {
		s.Meter.Check()
		arg := args[0]
		args = args[1:]
		switch {
		case optionsEnded || !isOption(arg):
			s.operand(arg)
		case arg == "--":
			optionsEnded = true
		case arg[1] == '-':
			args = s.option(spec, arg, args)
		default:
			args = s.cluster(spec, arg[1:], args)
		}
	}
	if !s.hasFilter && s.fromFile {
		s.Eprintf("%s", spec.Help())
		s.Exit(statusUsage)
	} else if !s.hasFilter {
		s.filter = "."
	}
}

func (s *session) operand(arg string) {
	switch {
	case !s.hasFilter:
		s.filter, s.hasFilter = arg, true
	case s.operandsAs == "":
		s.files = append(s.files, arg)
	default:
		s.positional = append(s.positional, s.argument(s.operandsAs, "", arg))
	}
}

func (s *session) cluster(spec *tool.Spec, letters string, rest []string) []string {
	for i := range len(letters) {
		if letters[i] == 'L' && i+1 < len(letters) {
			s.option(spec, "-L", []string{letters[i+1:]})
			break
		}
		rest = s.option(spec, "-"+letters[i:i+1], rest)
	}
	return rest
}

// option handles one option, and returns the arguments that it left.
func (s *session) option(spec *tool.Spec, name string, rest []string) []string {
	if flag := s.flag(name); flag != nil {
		*flag = true
		s.rawOutput = s.rawOutput || s.joinOutput || s.nulOutput
		return rest
	}
	switch name {
	case "-c", "--compact-output":
		s.printer.Pretty = false
	case "--tab":
		s.indent([]string{"-1"})
	case "--indent":
		return s.indent(rest)
	case "--args", "--jsonargs":
		s.operandsAs = name
	case "--arg", "--argjson", "--slurpfile", "--rawfile":
		return s.define(name, rest)
	case "-L", "--library-path":
		if len(rest) == 0 {
			s.Eprintf("-L takes a parameter: (e.g. -L /search/path or -L/search/path)\n%s\n", hint)
			s.Exit(statusUsage)
		}
		s.search = append(s.search, path.Clean(s.Path(rest[0])))
		return rest[1:]
	case "-b", "--binary":
	case "-h", "--help":
		s.show(spec.Help())
	case "-V", "--version":
		s.show(version + "\n")
	case "--build-configuration":
		s.show(buildConfiguration + "\n")
	case "--run-tests", "--debug-dump-disasm", "--debug-trace", "--debug-trace=all":
		s.misuse("option " + name + " is " + tool.Unsupported)
	default:
		s.misuse("Unknown option " + name)
	}
	return rest
}

func (s *session) show(text string) {
	s.Out.String(text)
	s.Exit(0)
}

// flag returns the setting that an option turns on, or nil.
func (s *session) flag(name string) *bool {
	switch name {
	case "-n", "--null-input":
		return &s.nullInput
	case "-R", "--raw-input":
		return &s.rawInput
	case "-s", "--slurp":
		return &s.slurp
	case "-r", "--raw-output":
		return &s.rawOutput
	case "--raw-output0":
		return &s.nulOutput
	case "-j", "--join-output":
		return &s.joinOutput
	case "-a", "--ascii-output":
		return &s.printer.ASCII
	case "-S", "--sort-keys":
		return &s.printer.SortKeys
	case "-C", "--color-output":
		return &s.color
	case "-M", "--monochrome-output":
		return &s.monochrome
	case "--unbuffered":
		return &s.unbuffered
	case "--stream":
		return &s.stream
	case "--stream-errors":
		return &s.streamErrors
	case "--seq":
		return &s.seq
	case "-f", "--from-file":
		return &s.fromFile
	case "-e", "--exit-status":
		return &s.exitStatus
	}
	return nil
}

func (s *session) indent(rest []string) []string {
	if len(rest) == 0 {
		s.misuse("--indent takes one parameter")
	}
	n, err := strconv.Atoi(rest[0])
	if err != nil || n < -1 || n > 7 {
		s.misuse("--indent takes a number between -1 and 7")
	}
	s.printer.Pretty, s.printer.Indent = true, "\t"
	if n >= 0 {
		s.printer.Indent = strings.Repeat(" ", n)
	}
	return rest[1:]
}

// define handles an option that sets a variable. The first value of a name wins.
func (s *session) define(option string, rest []string) []string {
	if len(rest) < 2 {
		example := map[string]string{"--arg": "value", "--argjson": "text", "--slurpfile": "filename", "--rawfile": "filename"}
		s.misuse(option + " takes two parameters (e.g. " + option + " varname " + example[option] + ")")
	}
	name := ordjson.Repair(s.Meter, rest[0])
	if !slices.ContainsFunc(s.named, func(m ordjson.Member) bool { return m.Key == name }) {
		s.named = append(s.named, ordjson.Member{Key: name, Value: s.argument(option, name, rest[1])})
	}
	return rest[2:]
}

func (s *session) argument(option, name, arg string) ordjson.Value {
	switch option {
	case "--arg", "--args":
		return ordjson.String(ordjson.Repair(s.Meter, arg))
	case "--argjson", "--jsonargs":
		v, err := ordjson.ParseString(s.Meter, arg)
		if err != nil {
			s.misuse("invalid JSON text passed to " + option)
		}
		return v
	}
	var v ordjson.Value
	text, err := s.load(arg)
	if option == "--rawfile" {
		v = ordjson.String(ordjson.Repair(s.Meter, text))
	} else if err == nil {
		v, err = jqeval.ParseAll(s.Meter, text)
	}
	if err != nil {
		s.Fatalf(statusUsage, "Bad JSON in %s %s %s: %s", option, name, arg, err)
	}
	return v
}
