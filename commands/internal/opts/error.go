package opts

import (
	"errors"
	"fmt"
	"strings"
)

// Fault is what is wrong with an option.
type Fault uint8

// The faults that Parse finds.
const (
	Unknown Fault = iota + 1
	Ambiguous
	MissingValue
	UnwantedValue
	NotSupported
)

// Error is a bad option. Its text is glibc's; a command that words it otherwise reads its fields.
type Error struct {
	Fault   Fault
	Option  string   // with its dashes, as "-x" or "--name"; an unknown one is as it was typed
	Matches []string // the long names that an ambiguous option abbreviates
}

// Details returns the Error that err is, or an empty one.
func Details(err error) Error {
	e, _ := errors.AsType[Error](err)
	return e
}

// IsLong reports whether the option has two dashes. The letter of "--" is a dash, as in -a-.
func (e Error) IsLong() bool { return len(e.Option) > 2 }

func (e Error) Error() string {
	switch {
	case e.Fault == Ambiguous:
		return fmt.Sprintf("option '%s' is ambiguous; possibilities: '--%s'", e.Option, strings.Join(e.Matches, "' '--"))
	case e.Fault == UnwantedValue:
		return fmt.Sprintf("option '%s' doesn't allow an argument", e.Option)
	case e.Fault == NotSupported:
		return fmt.Sprintf("option '%s' is not supported", e.Option)
	case e.Fault == MissingValue && e.IsLong():
		return fmt.Sprintf("option '%s' requires an argument", e.Option)
	case e.Fault == MissingValue:
		return fmt.Sprintf("option requires an argument -- '%s'", e.Option[1:])
	case e.IsLong():
		return fmt.Sprintf("unrecognized option '%s'", e.Option)
	}
	return fmt.Sprintf("invalid option -- '%s'", e.Option[1:])
}
