package commands

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/opts"
	"github.com/vbash-dev/vbash/internal/text/suggest"
)

// Flag is an option of a [Tree]. It is parsed as GNU tools parse theirs.
type Flag struct {
	Name     string // without the dashes; "help" is taken
	Short    string // one letter, or none
	Type     FlagType
	Help     string
	Default  string   // as it would be typed
	Choices  []string // the values that it may have; none means any
	Required bool
}

// FlagType says what a [Flag]'s value is, and so which method of [Input] reads it.
type FlagType int

// The types of flag.
const (
	StringFlag   FlagType = iota
	BoolFlag              // takes no value
	IntFlag               // a decimal integer
	DurationFlag          // as time.ParseDuration reads it
	StringsFlag           // may be repeated, and each value is split at commas
)

func (f Flag) validate(earlier []Flag) error {
	clashes := func(g Flag) bool { return g.Name == f.Name || f.Short != "" && g.Short == f.Short }
	switch {
	case len(f.Name) < 2 || f.Name[0] == '-' || strings.ContainsAny(f.Name, " ,=[|+"):
		return errors.New("the name must be a word, without leading dashes")
	case len(f.Short) > 1 || f.Short != "" && strings.Contains("- ,=[|+", f.Short):
		return errors.New("the short name must be one letter")
	case f.Name == "help" || slices.ContainsFunc(earlier, clashes):
		return errors.New("the name is taken")
	case f.Type < StringFlag || f.Type > StringsFlag:
		return errors.New("unknown type")
	case f.Type == BoolFlag && (f.Default != "" || f.Choices != nil):
		return errors.New("a BoolFlag has no value")
	}
	for _, value := range f.defaults() {
		if err := f.accepts(value); err != nil {
			return fmt.Errorf("bad default: %w", err)
		}
	}
	return nil
}

func (f Flag) defaults() []string {
	if f.Default == "" {
		return nil
	}
	return f.split([]string{f.Default})
}

func (f Flag) split(values []string) []string {
	if f.Type != StringsFlag || len(values) == 0 {
		return values
	}
	return strings.Split(strings.Join(values, ","), ",")
}

func (f Flag) accepts(value string) error {
	if f.Choices != nil && !slices.Contains(f.Choices, value) {
		if choice := suggest.Nearest(value, f.Choices); choice != "" {
			return fmt.Errorf("did you mean '%s'?", choice)
		}
		return fmt.Errorf("want one of %s", strings.Join(f.Choices, ", "))
	}
	if _, err := strconv.Atoi(value); f.Type == IntFlag && err != nil {
		return errors.New("want an integer")
	}
	if _, err := time.ParseDuration(value); f.Type == DurationFlag && err != nil {
		return errors.New("want a duration such as 90s or 2h")
	}
	return nil
}

// long is the flag as it is typed, with a placeholder for its value.
func (f Flag) long() string {
	return "--" + f.Name + [...]string{
		StringFlag: "=TEXT", BoolFlag: "", IntFlag: "=N", DurationFlag: "=DURATION", StringsFlag: "=LIST",
	}[f.Type]
}

func helpSpec(flags []Flag) string {
	if slices.ContainsFunc(flags, func(f Flag) bool { return f.Short == "h" }) {
		return "--help"
	}
	return "-h, --help"
}

func parseTable(flags []Flag) *opts.Table {
	options := []opts.Option{{Spec: "--help"}}
	if helpSpec(flags) != "--help" {
		options[0].Spec = "--help, -h" // parsing stops at an option whose first name is "help"
	}
	for _, f := range flags {
		short := f.Short
		if f.Name == "version" {
			short = cmp.Or(short, "\x00") // or the parser would stop there too, as cat's does
		}
		spec := f.long()
		if short != "" {
			spec = "-" + short + ", " + spec
		}
		options = append(options, opts.Option{Spec: spec})
	}
	return opts.Compile(options)
}

// Input is a [Tree]'s command line, parsed and checked. Its methods take a flag's
// name and return its last value, or its default. They panic on a flag that the
// command does not have with that type.
type Input struct {
	Args []string // the operands

	path   string // the names that led here, such as "knock workflows list"
	flags  []Flag
	values map[string][]string
}

func (in *Input) flag(name string) Flag {
	i := slices.IndexFunc(in.flags, func(f Flag) bool { return f.Name == name })
	if i < 0 {
		panic("commands: " + in.path + " has no flag " + name)
	}
	return in.flags[i]
}

func (in *Input) given(f Flag) []string { return f.split(in.values[f.Name]) }

func (in *Input) all(name string, want FlagType) []string {
	f := in.flag(name)
	if f.Type != want {
		panic("commands: " + in.path + ": flag " + name + " is of another type")
	}
	if values := in.given(f); len(values) > 0 {
		return values
	}
	return f.defaults()
}

func (in *Input) last(name string, want FlagType) string {
	if values := in.all(name, want); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// Has reports whether a flag of any type was given. It is how a [BoolFlag] is read.
func (in *Input) Has(name string) bool { return len(in.given(in.flag(name))) > 0 }

// String reads a [StringFlag].
func (in *Input) String(name string) string { return in.last(name, StringFlag) }

// Strings returns all the values of a [StringsFlag].
func (in *Input) Strings(name string) []string { return in.all(name, StringsFlag) }

// Int reads an [IntFlag].
func (in *Input) Int(name string) int {
	n, _ := strconv.Atoi(in.last(name, IntFlag)) // checked already; unset is 0
	return n
}

// Duration reads a [DurationFlag].
func (in *Input) Duration(name string) time.Duration {
	d, _ := time.ParseDuration(in.last(name, DurationFlag)) // checked already; unset is 0
	return d
}

// Errorf returns an error for Run to return when the command line is at fault in a
// way that the tree cannot check. It is reported as the tree's own findings are.
func (in *Input) Errorf(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}
