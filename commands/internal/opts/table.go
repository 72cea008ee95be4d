// Package opts is the one GNU-style option parser. A table gives parsing, error
// messages and the option list of --help.
package opts

import (
	"fmt"
	"strings"
)

// Option is one row of a table. Spec is written as --help shows it:
//
//	"-r, -R, --recursive"   a flag with three names
//	"-n, --lines=NUM"       takes a value
//	"-e SCRIPT"             a short option that takes a value
//	"-i, --in-place[=SUF]"  the value is optional, and must be attached
//	"-i[SUF]"               the same, with no long name
//	"-p|--tmpdir[=DIR]"     the short name needs a value, the long one may have one
//	"-u+--unified[=NUM]"    the short name takes no value, the long one may have one
//	"-NUM"                  digits are an option, named "NUM", as in grep -3
type Option struct {
	Spec string
	Help string // or Unsupported
}

// Unsupported as an option's Help makes the option fail by name.
const Unsupported = "not supported"

type arity uint8

const (
	none arity = iota
	required
	optional
)

type entry struct {
	names       []string // without dashes
	short, long arity
	unsupported bool
}

// Table is a compiled list of options. It is immutable.
type Table struct {
	options []Option
	entries []entry
	byName  map[string]int
}

// Compile indexes options. It panics on a name that is listed twice.
func Compile(options []Option) *Table {
	t := &Table{options: options, entries: make([]entry, len(options)), byName: make(map[string]int, 2*len(options))}
	for i, o := range options {
		t.entries[i] = parseSpec(o)
		for _, name := range t.entries[i].names {
			if _, twice := t.byName[name]; twice {
				panic("opts: option listed twice: " + name)
			}
			t.byName[name] = i
		}
	}
	return t
}

func parseSpec(o Option) entry {
	e := entry{unsupported: o.Help == Unsupported}
	spec := strings.NewReplacer(", -", ",-", "|--", ",--", "+--", ",--").Replace(o.Spec)
	if i := strings.IndexAny(spec[2:], "[= "); i >= 0 {
		e.long = required
		if spec[2+i] == '[' {
			e.long = optional
		}
		spec = spec[:2+i]
	}
	switch {
	case strings.Contains(o.Spec, "|--"):
		e.short = required
	case !strings.Contains(o.Spec, "+--"):
		e.short = e.long
	}
	for name := range strings.SplitSeq(spec[1:], ",-") {
		e.names = append(e.names, strings.TrimPrefix(name, "-"))
	}
	return e
}

// Defines reports whether the table has an option of this name.
func (t *Table) Defines(name string) bool {
	_, ok := t.byName[name]
	return ok
}

// Help lists the options, then those that are not supported.
func (t *Table) Help() string {
	var b strings.Builder
	var unsupported []string
	for i, o := range t.options {
		spec := strings.NewReplacer("|--", ", --", "+--", ", --").Replace(o.Spec)
		if t.entries[i].unsupported {
			unsupported = append(unsupported, spec)
			continue
		}
		if strings.HasPrefix(spec, "--") {
			spec = "    " + spec
		}
		fmt.Fprintf(&b, "  %-27s  %s\n", spec, o.Help)
	}
	if len(unsupported) > 0 {
		fmt.Fprintf(&b, "\nNot supported: %s\n", strings.Join(unsupported, "; "))
	}
	return b.String()
}
