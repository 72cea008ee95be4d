package opts

import (
	"slices"
	"strings"
)

// Flag is one use of an option.
type Flag struct {
	Name     string // the first name in its Spec, without dashes, however it was typed
	Value    string
	HasValue bool
	Operands int // how many operands came before it
}

// Parsed is a command line taken apart. Its methods take any name of an option,
// without dashes, and panic on one that the table lacks.
type Parsed struct {
	Flags    []Flag // in the order given
	Operands []string
	table    *Table
}

// Parse reads args as getopt_long(3) does. With inOrder, the first operand ends
// the options. It stops after --help or --version. Any error is an [Error].
func (t *Table) Parse(args []string, inOrder bool) (Parsed, error) {
	p := Parsed{table: t}
	for len(args) > 0 {
		arg := args[0]
		var err error
		switch {
		case arg == "--":
			p.Operands = append(p.Operands, args[1:]...)
			return p, nil
		case len(arg) < 2 || arg[0] != '-':
			if inOrder {
				p.Operands = append(p.Operands, args...)
				return p, nil
			}
			if p.Operands == nil {
				p.Operands = make([]string, 0, len(args))
			}
			p.Operands, args = append(p.Operands, arg), args[1:]
			continue
		case arg[1] == '-':
			args, err = p.long(arg[2:], args[1:])
		default:
			args, err = p.cluster(arg[1:], args[1:])
		}
		if err != nil {
			return p, err
		}
		if last := p.Flags[len(p.Flags)-1].Name; last == "help" || last == "version" {
			break
		}
	}
	return p, nil
}

func (p *Parsed) add(e *entry, value string, hasValue bool) {
	p.Flags = append(p.Flags, Flag{e.names[0], value, hasValue, len(p.Operands)})
}

func (p *Parsed) cluster(letters string, rest []string) ([]string, error) {
	for letters != "" {
		name := letters[:1]
		i, ok := p.table.byName[name]
		if digits := len(letters) - len(strings.TrimLeft(letters, "0123456789")); !ok && digits > 0 {
			if i, ok := p.table.byName["NUM"]; ok {
				p.add(&p.table.entries[i], letters[:digits], true)
				letters = letters[digits:]
				continue
			}
		}
		if !ok {
			return nil, Error{Fault: Unknown, Option: "-" + name}
		}
		e := &p.table.entries[i]
		letters = letters[1:]
		switch {
		case e.unsupported:
			return nil, Error{Fault: NotSupported, Option: "-" + name}
		case e.short == none || e.short == optional && letters == "":
			p.add(e, "", false)
		case letters != "":
			p.add(e, letters, true)
			return rest, nil
		case len(rest) == 0:
			return nil, Error{Fault: MissingValue, Option: "-" + name}
		default:
			p.add(e, rest[0], true)
			return rest[1:], nil
		}
	}
	return rest, nil
}

func (p *Parsed) long(text string, rest []string) ([]string, error) {
	prefix, value, hasValue := strings.Cut(text, "=")
	e, name, err := p.table.complete(prefix, text)
	switch {
	case err != nil:
		return nil, err
	case e.unsupported:
		return nil, Error{Fault: NotSupported, Option: "--" + name}
	case hasValue && e.long == none:
		return nil, Error{Fault: UnwantedValue, Option: "--" + name}
	case !hasValue && e.long == required:
		if len(rest) == 0 {
			return nil, Error{Fault: MissingValue, Option: "--" + name}
		}
		value, hasValue, rest = rest[0], true, rest[1:]
	}
	p.add(e, value, hasValue)
	return rest, nil
}

// complete finds the one long option that prefix abbreviates.
func (t *Table) complete(prefix, typed string) (*entry, string, error) {
	if i, ok := t.byName[prefix]; ok && len(prefix) > 1 && prefix != "NUM" {
		return &t.entries[i], prefix, nil
	}
	var found *entry
	var names []string
	for i := range t.entries {
		e := &t.entries[i]
		for _, name := range e.names {
			if len(name) > 1 && name != "NUM" && strings.HasPrefix(name, prefix) && found != e {
				found, names = e, append(names, name)
			}
		}
	}
	switch len(names) {
	case 0:
		return nil, "", Error{Fault: Unknown, Option: "--" + typed}
	case 1:
		return found, names[0], nil
	}
	return nil, "", Error{Fault: Ambiguous, Option: "--" + typed, Matches: names}
}

func (p *Parsed) key(name string) string {
	i, ok := p.table.byName[name]
	if !ok {
		panic("opts: no such option in the table: " + name)
	}
	return p.table.entries[i].names[0]
}

// Lookup returns the value of the option's last use, and whether it was used.
func (p *Parsed) Lookup(name string) (string, bool) {
	key := p.key(name)
	for _, f := range slices.Backward(p.Flags) {
		if f.Name == key {
			return f.Value, true
		}
	}
	return "", false
}

// Has reports whether the option was used.
func (p *Parsed) Has(name string) bool {
	_, ok := p.Lookup(name)
	return ok
}

// Value returns the value of the option's last use, or fallback.
func (p *Parsed) Value(name, fallback string) string {
	if value, ok := p.Lookup(name); ok {
		return value
	}
	return fallback
}

// Values returns the values of all the option's uses.
func (p *Parsed) Values(name string) []string {
	key := p.key(name)
	var values []string
	for _, f := range p.Flags {
		if f.Name == key {
			values = append(values, f.Value)
		}
	}
	return values
}

// Last returns whichever of the named options was used last, or "".
func (p *Parsed) Last(names ...string) string {
	for _, f := range slices.Backward(p.Flags) {
		for _, name := range names {
			if p.key(name) == f.Name {
				return name
			}
		}
	}
	return ""
}
