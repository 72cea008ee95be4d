package sys

import (
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
)

var getoptSpec = &tool.Spec{
	Name: "getopt", Summary: "Parse a script's options into a plain form.", Usage: "[OPTION]... -o OPTSTRING [--] ARG... | OPTSTRING ARG...",
	Version: "getopt from util-linux 2.38.1", InOrder: true, UsageStatus: 2, Run: getopt,
	Options: []tool.Option{
		{Spec: "-a, --alternative", Help: "let long options start with one dash"},
		{Spec: "-l, --longoptions=LIST", Help: "the long options, with : after those that take a value"},
		{Spec: "-n, --name=NAME", Help: "report errors under NAME"},
		{Spec: "-o, --options=OPTSTRING", Help: "the short options, with : after those that take a value"},
		{Spec: "-q, --quiet", Help: "report no errors"},
		{Spec: "-Q, --quiet-output", Help: "print nothing"},
		{Spec: "-s, --shell=SHELL", Help: "quote for sh or bash"},
		{Spec: "-T, --test", Help: "exit with 4, to show that this is the enhanced getopt"},
		{Spec: "-u, --unquoted", Help: "do not quote"},
	},
	Notes: "Not supported: quoting for csh and tcsh",
}

// optionScanner is getopt_long(3) over options that a script names. commands/internal/opts
// will not do: it stops at the first error, and knows no one-letter long options.
type optionScanner struct {
	c             *tool.Call
	short         string
	long          []string // with their colons
	args          []string
	quoted, quiet bool
	words         []string
	status        int
}

func getopt(c *tool.Call) int {
	if c.Has("T") {
		return 4
	}
	if shell := c.Value("s", "bash"); shell == "csh" || shell == "tcsh" {
		c.Fatalf(2, "quoting for %s is not supported", shell)
	} else if shell != "bash" && shell != "sh" {
		return c.UsageError("unknown shell after -s or --shell argument")
	}
	s := optionScanner{c: c, args: c.Operands, quoted: !c.Has("u") && len(c.Args) > 1 && strings.HasPrefix(c.Args[1], "-")}
	var given bool
	s.short, given = c.Lookup("o")
	if !given {
		if len(s.args) == 0 {
			return c.UsageError("missing optstring argument")
		}
		s.short, s.args = s.args[0], s.args[1:]
	}
	s.long = strings.FieldsFunc(strings.Join(c.Values("l"), ","), func(r rune) bool { return strings.ContainsRune(", \t\n", r) })
	s.scan()
	if !c.Has("Q") {
		c.Out.Line(" " + strings.Join(s.words, " "))
	}
	return s.status
}

func (s *optionScanner) scan() {
	_, inOrder := s.c.LookupEnv("POSIXLY_CORRECT")
	inOrder = inOrder || strings.HasPrefix(s.short, "+")
	inPlace := strings.HasPrefix(s.short, "-")
	s.short = strings.TrimLeft(s.short, "+-")
	s.quiet = s.c.Has("q") || strings.HasPrefix(s.short, ":")
	var operands []string
	for len(s.args) > 0 {
		s.c.Meter.Check()
		arg := s.args[0]
		s.args = s.args[1:]
		switch plain := len(arg) < 2 || arg[0] != '-'; {
		case arg == "--":
			operands, s.args = append(operands, s.args...), nil
		case plain && inPlace:
			s.value(arg)
		case plain && inOrder:
			operands, s.args = slices.Concat(operands, []string{arg}, s.args), nil
		case plain:
			operands = append(operands, arg)
		case arg[1] == '-':
			s.longOption("--", arg[2:])
		case s.c.Has("a") && (s.shortColons(arg[1]) < 0 || len(arg) > 2 && len(s.candidates(arg[1:])) > 0):
			s.longOption("-", arg[1:])
		default:
			s.cluster(arg[1:])
		}
	}
	s.add("--")
	for _, operand := range operands {
		s.value(operand)
	}
}

func (s *optionScanner) add(word string) {
	s.c.Meter.Alloc(2*len(word) + 32)
	s.words = append(s.words, word)
}

func (s *optionScanner) value(text string) {
	if s.quoted {
		s.c.Meter.Room(4 * len(text))
		text = "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	}
	s.add(text)
}

func (s *optionScanner) fail(format string, args ...any) {
	s.status = 1
	if !s.quiet {
		s.c.Eprintf("%s: "+format+"\n", append([]any{s.c.Value("n", "getopt")}, args...)...)
	}
}

// shortColons returns how many colons follow a short option, or -1 if there is no such option.
func (s *optionScanner) shortColons(letter byte) int {
	i := strings.IndexByte(s.short, letter)
	if i < 0 || letter == ':' {
		return -1
	}
	return len(s.short[i+1:]) - len(strings.TrimLeft(s.short[i+1:], ":"))
}

func (s *optionScanner) cluster(letters string) {
	for ; letters != ""; letters = letters[1:] {
		s.c.Meter.Check()
		switch colons := s.shortColons(letters[0]); {
		case colons < 0:
			s.fail("invalid option -- '%s'", letters[:1])
		case colons == 0:
			s.add("-" + letters[:1])
		case !s.withValue("-"+letters[:1], letters[1:], colons > 1 || len(letters) > 1):
			s.fail("option requires an argument -- '%s'", letters[:1])
		default:
			return
		}
	}
}

// withValue adds an option with its attached value, or else with the next argument if there is one.
func (s *optionScanner) withValue(option, value string, attached bool) bool {
	if !attached {
		if len(s.args) == 0 {
			return false
		}
		value, s.args = s.args[0], s.args[1:]
	}
	s.add(option)
	s.value(value)
	return true
}

func (s *optionScanner) candidates(text string) (matches []string) {
	prefix, _, _ := strings.Cut(text, "=")
	for _, option := range s.long {
		if name := strings.TrimRight(option, ":"); name == prefix {
			return []string{option}
		} else if strings.HasPrefix(name, prefix) {
			matches = append(matches, option)
		}
	}
	return matches
}

func (s *optionScanner) longOption(dashes, text string) {
	matches := s.candidates(text)
	if len(matches) == 0 {
		s.fail("unrecognized option '%s%s'", dashes, text)
		return
	}
	name := strings.TrimRight(matches[0], ":")
	_, value, attached := strings.Cut(text, "=")
	switch colons := len(matches[0]) - len(name); {
	case len(matches) > 1:
		s.fail("option '%s%s' is ambiguous; possibilities: '%[1]s%[3]s'", dashes, text, strings.ReplaceAll(strings.Join(matches, "' '"+dashes), ":", ""))
	case colons == 0 && attached:
		s.fail("option '%s%s' doesn't allow an argument", dashes, name)
	case colons == 0:
		s.add("--" + name)
	case !s.withValue("--"+name, value, attached || colons > 1):
		s.fail("option '%s%s' requires an argument", dashes, name)
	}
}
