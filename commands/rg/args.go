package rg

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/suggest"
)

// option is a row of the table, or its opposite.
type option struct {
	name     string // the first long name of the row
	value    string // what its value is called, if it takes one
	reversed bool
}

// spellings finds an option by how it is typed, dashes and all.
var spellings = sync.OnceValue(func() map[string]option {
	all := map[string]option{}
	for _, row := range options {
		spec, value, _ := strings.Cut(row.Spec, "=")
		_, long, _ := strings.Cut(spec, "--")
		long, _, _ = strings.Cut(long, ",")
		for name := range strings.SplitSeq(spec, ", ") {
			all[name] = option{name: long, value: value}
		}
	}
	for name := range strings.FieldsSeq(reversible) {
		opposite, ok := strings.CutPrefix(name, "no-")
		if !ok {
			opposite = "no-" + name
		}
		all["--"+opposite] = option{name: name, reversed: true}
	}
	return all
})

func (o option) String() string {
	text := fmt.Sprintf("--%s <%s>", o.name, o.value)
	if strings.Contains(" regexp file glob iglob pre-glob type type-not type-add type-clear ignore-file colors ", " "+o.name+" ") {
		text += "..."
	}
	return text
}

// takesDashes reports whether the option's value may start with a dash.
func (o option) takesDashes() bool {
	return strings.Contains(" regexp file glob iglob pre-glob ignore-file replace ", " "+o.name+" ")
}

// flag is one use of an option.
type flag struct {
	name, value string
	reversed    bool
}

// arguments is a command line taken apart.
type arguments struct {
	call     *tool.Call
	flags    []flag
	operands []string
}

const usageText = `USAGE:
    
    rg [OPTIONS] PATTERN [PATH ...]
    rg [OPTIONS] -e PATTERN ... [PATH ...]
    rg [OPTIONS] -f PATTERNFILE ... [PATH ...]
    rg [OPTIONS] --files [PATH ...]
    rg [OPTIONS] --type-list
    command | rg [OPTIONS] PATTERN
    rg [OPTIONS] --help
    rg [OPTIONS] --version

For more information try --help
`

// fatal ends the command with a message, which in ripgrep has no prefix.
func fatal(c *tool.Call, format string, args ...any) {
	c.Eprintf(format+"\n", args...)
	c.Exit(trouble)
}

func (a *arguments) misuse(format string, args ...any) {
	fatal(a.call, "error: %s\n\n%s", fmt.Sprintf(format, args...), usageText)
}

func (a *arguments) parse(args []string) {
	for len(args) > 0 {
		a.call.Meter.Check()
		arg := args[0]
		args = args[1:]
		switch {
		case arg == "--":
			a.operands = append(a.operands, args...)
			return
		case strings.HasPrefix(arg, "--"):
			name, value, attached := strings.Cut(arg, "=")
			args = a.take(a.lookUp(name), value, attached, args)
		case len(arg) > 1 && arg[0] == '-':
			args = a.cluster(arg[1:], args)
		default:
			a.operands = append(a.operands, arg)
		}
	}
}

func (a *arguments) cluster(letters string, rest []string) []string {
	for letters != "" {
		_, size := utf8.DecodeRuneInString(letters)
		o := a.lookUp("-" + letters[:size])
		letters = letters[size:]
		if o.value != "" {
			return a.take(o, strings.TrimPrefix(letters, "="), letters != "", rest)
		}
		a.take(o, "", false, nil)
	}
	return rest
}

func (a *arguments) lookUp(spelling string) option {
	o, ok := spellings()[spelling]
	if !ok {
		hint := ""
		if len(spelling) > 3 && len(spelling) < 100 {
			if near := suggest.Nearest(spelling, slices.Sorted(maps.Keys(spellings()))); near != "" {
				hint = "\n\tDid you mean " + near + "?"
			}
		}
		a.misuse("Found argument '%s' which wasn't expected, or isn't valid in this context%s", spelling, hint)
	}
	return o
}

func (a *arguments) take(o option, value string, attached bool, rest []string) []string {
	if o.value != "" && !attached {
		dashed := len(rest) > 0 && len(rest[0]) > 1 && rest[0][0] == '-' && !o.takesDashes()
		if dashed && rest[0][1] != '-' {
			a.lookUp(rest[0][:2])
		}
		if dashed || len(rest) == 0 {
			a.misuse("The argument '%s' requires a value but none was supplied", o)
		}
		value, rest = rest[0], rest[1:]
	}
	a.check(o, value)
	a.call.Meter.Alloc(64)
	a.flags = append(a.flags, flag{o.name, value, o.reversed})
	return rest
}

func (a *arguments) check(o option, value string) {
	var choices []string
	switch o.value {
	case "NUM":
		if _, err := strconv.ParseUint(strings.TrimPrefix(value, "+"), 10, 64); err != nil {
			reason := "invalid digit found in string"
			if value == "" {
				reason = "cannot parse integer from empty string"
			} else if errors.Is(err, strconv.ErrRange) {
				reason = "number too large to fit in target type"
			}
			fatal(a.call, "error: Invalid value for '%s': %s\n", o, reason)
		}
	case "NUM+SUFFIX?":
		a.size(value)
	case "WHEN":
		choices = []string{"always", "ansi", "auto", "never"}
	case "SORTBY":
		choices = []string{"accessed", "created", "modified", "none", "path"}
	case "ENGINE":
		choices = []string{"auto", "default", "pcre2"}
	}
	if choices != nil && !slices.Contains(choices, value) {
		a.misuse("'%s' isn't a valid value for '%s'\n\t[possible values: %s]\n", value, o, strings.Join(choices, ", "))
	}
}

func (a *arguments) size(text string) int64 {
	digits, shift := text, 0
	if text != "" {
		if i := strings.IndexByte("KMG", text[len(text)-1]); i >= 0 {
			digits, shift = text[:len(text)-1], 10*(i+1)
		}
	}
	n, err := strconv.ParseUint(digits, 10, 63-shift)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		fatal(a.call, "invalid format for size '%s', which should be a sequence of digits followed by an optional 'K', 'M' or 'G' suffix", text)
	}
	return int64(n << shift)
}

// last returns the last use of any of some options that override each other. If
// there is none, or it is an opposite, the result has no name.
func (a *arguments) last(names ...string) flag {
	for i := len(a.flags) - 1; i >= 0; i-- {
		if f := a.flags[i]; slices.Contains(names, f.name) {
			if f.reversed {
				return flag{reversed: true}
			}
			return f
		}
	}
	return flag{}
}

func (a *arguments) has(name string) bool { return a.last(name).name != "" }

func (a *arguments) values(name string) []string {
	var all []string
	for _, f := range a.flags {
		if f.name == name {
			all = append(all, f.value)
		}
	}
	return all
}

// number returns an option's value, which check has vetted, or else fallback.
func (a *arguments) number(name string, fallback int64) int64 {
	if f := a.last(name); f.name != "" {
		return f.number()
	}
	return fallback
}

func (f flag) number() int64 {
	n, _ := strconv.ParseInt(f.value, 10, 64) // too large a one comes back as the largest
	return n
}

// text returns an option's value with its escapes read, or else fallback.
func (a *arguments) text(name, fallback string) string {
	f := a.last(name)
	if f.name == "" {
		return fallback
	}
	var out []byte
	for text := f.value; text != ""; text = text[1:] {
		c := text[0]
		if c == '\\' && len(text) > 1 {
			if i := strings.IndexByte(`tnr\`, text[1]); i >= 0 {
				c, text = "\t\n\r\\"[i], text[1:]
			} else if n, err := strconv.ParseUint(text[2:min(4, len(text))], 16, 8); text[1] == 'x' && len(text) >= 4 && err == nil {
				c, text = byte(n), text[3:]
			}
		}
		out = append(out, c)
	}
	return string(out)
}

// readArguments parses the command line, after the arguments of any configuration file.
func readArguments(c *tool.Call) *arguments {
	a := &arguments{call: c}
	a.parse(c.Operands)
	name := c.Getenv("RIPGREP_CONFIG_PATH")
	if name == "" || a.has("no-config") {
		return a
	}
	data, err := c.ReadFile(c.Path(name))
	if err != nil {
		c.Eprintf("failed to read the file specified in RIPGREP_CONFIG_PATH: %s: %s\n", name, reason(err))
	}
	var args []string
	for line := range strings.Lines(string(data)) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			c.Meter.Alloc(len(line) + 32)
			args = append(args, line)
		}
	}
	a = &arguments{call: c}
	a.parse(append(args, c.Operands...))
	return a
}
