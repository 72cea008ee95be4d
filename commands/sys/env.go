package sys

import (
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/system"
)

var nullOption = tool.Option{Spec: "-0, --null", Help: "end lines with NUL"}

var printenvSpec = &tool.Spec{
	Name: "printenv", Summary: "Print environment variables.", Usage: "[-0] [NAME]...", InOrder: true, UsageStatus: 2,
	Options: []tool.Option{nullOption},
	Run: func(c *tool.Call) (status int) {
		if len(c.Operands) == 0 {
			printLines(c, c.Environ()...)
		}
		for _, name := range c.Operands {
			if value, ok := c.LookupEnv(name); ok {
				printLines(c, value)
			} else {
				status = 1
			}
		}
		return status
	},
}

func printLines(c *tool.Call, lines ...string) {
	for _, line := range lines {
		c.Out.String(line)
		c.Out.Byte(tool.LineEnd(c.Has("0")))
	}
}

var envSpec = &tool.Spec{
	Name: "env", Summary: "Run a command in a changed environment, or print the environment.",
	Usage: "[OPTION]... [-] [NAME=VALUE]... [COMMAND [ARG]...]", InOrder: true, UsageStatus: ownFailure, Run: env,
	Options: []tool.Option{
		{Spec: "-i, --ignore-environment", Help: "start with no variables"},
		nullOption,
		{Spec: "-u, --unset=NAME", Help: "remove a variable"},
		{Spec: "-C, --chdir=DIR", Help: "run the command in DIR"},
		{Spec: "-S, --split-string=S", Help: "split S into arguments, for #! lines"},
		{Spec: "--block-signal[=SIG]", Help: tool.Unsupported},
		{Spec: "--default-signal[=SIG]", Help: tool.Unsupported},
		{Spec: "--ignore-signal[=SIG]", Help: tool.Unsupported},
		{Spec: "--list-signal-handling", Help: tool.Unsupported},
		{Spec: "-v, --debug", Help: tool.Unsupported},
	},
	Rewrite: endOptionsAtSplit,
}

// endOptionsAtSplit leaves what follows -S S unparsed, since it belongs after the words of S.
func endOptionsAtSplit(args []string) []string {
	for i := 0; i < len(args) && len(args[i]) > 1 && args[i][0] == '-' && args[i] != "--"; i++ {
		letters := strings.TrimLeft(args[i][1:], "iv0")
		long := strings.HasPrefix(letters, "-") && !strings.Contains(letters, "=") && strings.IndexAny(letters, "ucs") == 1
		if long || letters == "u" || letters == "C" || letters == "S" {
			i++
		}
		if (strings.HasPrefix(letters, "S") || strings.HasPrefix(letters, "-s")) && i < len(args) {
			return slices.Concat(args[:i+1], []string{"--"}, args[i+1:])
		}
	}
	return args
}

func env(c *tool.Call) int {
	c.Name = c.Args[0] // /usr/bin/env, in a #! line
	if text, ok := c.Lookup("S"); ok {
		return envAgain(c, text)
	}
	args, vars := c.Operands, []string{}
	if len(args) > 0 && args[0] == "-" {
		args = args[1:]
	} else if !c.Has("i") {
		vars = append(vars, c.Environ()...)
	}
	for _, name := range c.Values("u") {
		if name == "" || strings.Contains(name, "=") {
			c.Fatalf(ownFailure, "cannot unset %s: Invalid argument", tool.QuoteText(name))
		}
		if i := indexVariable(c, vars, name); i >= 0 {
			vars = slices.Delete(vars, i, i+1)
		}
	}
	for ; len(args) > 0 && strings.Contains(args[0], "="); args = args[1:] {
		name, _, _ := strings.Cut(args[0], "=")
		if i := indexVariable(c, vars, name); i >= 0 {
			vars[i] = args[0]
		} else {
			vars = append(vars, args[0])
		}
	}
	switch {
	case len(args) == 0 && c.Has("C"):
		return c.UsageError("must specify command with --chdir (-C)")
	case len(args) == 0:
		printLines(c, vars...)
		return 0
	case c.Has("0"):
		return c.UsageError("cannot specify --null (-0) with command")
	}
	status, err := c.Spawn(system.Child{Args: args, Env: vars, Dir: envDirectory(c), Replaces: true})
	if err != nil {
		status = notStarted(c, tool.QuoteText(args[0]), err)
		if status == 127 && strings.ContainsAny(args[0], " \t\n\r") {
			c.Errorf("use -[v]S to pass options in shebang lines")
		}
	}
	return status
}

func indexVariable(c *tool.Call, vars []string, name string) int {
	c.Meter.Check()
	prefix := name + "="
	return slices.IndexFunc(vars, func(pair string) bool { return strings.HasPrefix(pair, prefix) })
}

func envDirectory(c *tool.Call) string {
	name, ok := c.Lookup("C")
	if !ok {
		return ""
	}
	dir, err := fileutil.Canonical(c, fileutil.Join(name, ""), fileutil.AllExist)
	if err != nil {
		fileutil.Fail(c, "cannot change directory to", name, err)
		c.Exit(ownFailure)
	}
	return dir
}

// envAgain runs env with the words of text in the place of -S.
func envAgain(c *tool.Call, text string) int {
	args := []string{c.Args[0]}
	for _, f := range c.Flags {
		if f.Name != "S" {
			args = append(args, "-"+f.Name)
			if f.HasValue {
				args = append(args, f.Value)
			}
		}
	}
	s := splitter{c: c, text: text}
	return become(c, system.Child{Args: slices.Concat(args, s.split(), c.Operands)}, args[0])
}

// splitter reads the argument of -S.
type splitter struct {
	c       *tool.Call
	text    string
	words   []string
	word    []byte
	started bool
	quote   byte
}

func (s *splitter) split() []string {
	for s.text != "" {
		s.c.Meter.Check()
		b := s.text[0]
		s.text = s.text[1:]
		switch {
		case b == s.quote:
			s.quote = 0
		case s.quote == 0 && (b == '\'' || b == '"'):
			s.quote, s.started = b, true
		case s.quote == 0 && (b == ' ' || b >= '\t' && b <= '\r'):
			s.endWord()
		case b == '#' && !s.started:
			s.text = ""
		case b == '\\' && (s.quote != '\'' || strings.IndexAny(s.text, `\'`) == 0):
			s.escape()
		case b == '$' && s.quote != '\'':
			s.variable()
		default:
			s.add(string([]byte{b}))
		}
	}
	if s.quote != 0 {
		s.c.Fatalf(ownFailure, "no terminating quote in -S string")
	}
	s.endWord()
	return s.words
}

func (s *splitter) add(text string) {
	s.word, s.started = append(budget.Grow(s.c.Meter, s.word, len(text), 1), text...), true
}

func (s *splitter) endWord() {
	if s.started {
		s.c.Meter.Alloc(len(s.word) + 32)
		s.words, s.word, s.started = append(s.words, string(s.word)), s.word[:0], false
	}
}

func (s *splitter) escape() {
	if s.text == "" {
		s.c.Fatalf(ownFailure, "invalid backslash at end of string in -S")
	}
	letter := s.text[0]
	s.text = s.text[1:]
	switch i := strings.IndexByte(`fnrtv_"'#$\`, letter); {
	case letter == '_' && s.quote == 0:
		s.endWord()
	case i >= 0:
		s.add("\f\n\r\t\v \"'#$\\"[i : i+1])
	case letter == 'c' && s.quote == 0:
		s.text = ""
	case letter == 'c':
		s.c.Fatalf(ownFailure, `'\c' must not appear in double-quoted -S string`)
	default:
		s.c.Fatalf(ownFailure, `invalid sequence '\%c' in -S`, letter)
	}
}

func (s *splitter) variable() {
	name, rest, closed := strings.Cut(strings.TrimPrefix(s.text, "{"), "}")
	if !closed || !strings.HasPrefix(s.text, "{") || name == "" || name[0] <= '9' || strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789_") != "" {
		s.c.Fatalf(ownFailure, "only ${VARNAME} expansion is supported, error at: $%s", s.text)
	}
	if value, ok := s.c.LookupEnv(name); ok {
		s.add(value)
	}
	s.text = rest
}
