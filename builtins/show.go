package builtins

import (
	"strings"

	"github.com/vbash-dev/vbash/internal/shell"
)

func listVars(sh *shell.State, keep func(name string, v *shell.Var) bool) int {
	out := listing{sh: sh}
	for _, name := range sh.Vars.Names() {
		if v := sh.Vars.Listed(name); keep(name, v) {
			out.printf("%s\n", sh.Quote.Declaration(name, v))
		}
	}
	return out.flush()
}

// list prints the variables that have the declaration's attributes.
func (d *declaration) list() int {
	kinds, others := d.on&arrayKinds, d.on&^arrayKinds
	if d.marks && d.sh.Options.Has(shell.Posix) {
		return d.listAsPosix()
	}
	return listVars(d.sh, func(_ string, v *shell.Var) bool { return (kinds == 0 || v.Is(kinds)) && (others == 0 || v.Is(others)) })
}

// listAsPosix prints the variables as commands of the running builtin, export or readonly.
func (d *declaration) listAsPosix() int {
	out := listing{sh: d.sh}
	for _, name := range d.sh.Vars.Names() {
		v := d.sh.Vars.Find(name)
		if kinds := d.on & arrayKinds; !v.Is(d.on&^arrayKinds) || kinds != 0 && !v.Is(kinds) {
			continue
		}
		option := map[shell.Attrs]string{shell.Indexed: "-a ", shell.Associative: "-A "}[v.Attrs&arrayKinds]
		assignment := strings.SplitN(d.sh.Quote.Declaration(name, v), " ", 3)[2]
		out.printf("%s %s%s\n", d.sh.At.Builtin, option, assignment)
	}
	return out.flush()
}

func printVars(sh *shell.State, names []string) (status int) {
	for _, name := range names {
		if v := sh.Vars.Find(name); v == nil {
			status = sh.Complain("%s: not found", name)
		} else {
			status |= sh.Print(sh.Quote.Declaration(name, v) + "\n")
		}
	}
	return status
}

// listState prints the variables and functions, as set does.
func listState(sh *shell.State) int {
	out := listing{sh: sh}
	for _, name := range sh.Vars.Names() {
		switch v := sh.Vars.Find(name); {
		case !v.IsSet():
		case v.IsArray():
			out.printf("%s=%s\n", name, sh.Quote.Array(v))
		case v.Text() == "":
			out.printf("%s=\n", name)
		case sh.Quote.IfUnprintable(v.Text()) != v.Text():
			out.printf("%s=%s\n", name, sh.Quote.Always(v.Text()))
		default:
			out.printf("%s=%s\n", name, sh.Quote.IfNeeded(v.Text()))
		}
	}
	if !sh.Options.Has(shell.Posix) {
		for _, name := range sh.Functions.Names() {
			out.printf("%s\n", sh.Functions.Find(name))
		}
	}
	return out.flush()
}

// functions does declare -f and its kin: it sets attributes, or else prints.
func (d *declaration) functions(names []string, namesOnly, declarations bool) (status int) {
	sh := d.sh
	if len(names) == 0 {
		return d.listFunctions(namesOnly)
	}
	for _, name := range names {
		switch f := sh.Functions.Find(name); {
		case f == nil && strings.Contains(name, "="):
			return sh.Complain("cannot use `-f' to make functions")
		case f == nil && d.marks:
			status = sh.Complain("%s: not a function", name)
		case f == nil && declarations:
			status = sh.Complain("%s: not found", name)
		case f == nil:
			status = 1
		case d.marks && d.on&shell.Exported != 0 && strings.ContainsAny(name, "=/"):
			status = sh.Complain("%s: cannot export", name)
		case d.on|d.off != 0 && !declarations:
			status |= d.markFunction(name, *f)
		case namesOnly && declarations:
			status |= sh.Print("declare -f" + f.Letters() + " " + name + "\n")
		case namesOnly && sh.Options.Has(shell.Extdebug):
			out := listing{sh: sh}
			out.printf("%s %d %s\n", name, f.Line, f.Source)
			status |= out.flush()
		case namesOnly:
			status |= sh.Print(name + "\n")
		default:
			status |= sh.Print(f.String() + "\n")
		}
	}
	return status
}

func (d *declaration) markFunction(name string, f shell.Function) int {
	if f.ReadOnly && d.off&shell.ReadOnly != 0 {
		return d.sh.Complain("%s: readonly function", name)
	}
	mark := func(was bool, attr shell.Attrs) bool { return (was || d.on&attr != 0) && d.off&attr == 0 }
	f.ReadOnly, f.Exported, f.Traced = mark(f.ReadOnly, shell.ReadOnly), mark(f.Exported, shell.Exported), mark(f.Traced, shell.Traced)
	d.sh.Functions.Set(name, &f)
	return 0
}

func (d *declaration) listFunctions(namesOnly bool) int {
	out := listing{sh: d.sh}
	for _, name := range d.sh.Functions.Names() {
		f := d.sh.Functions.Find(name)
		if d.on&shell.ReadOnly != 0 && !f.ReadOnly || d.on&shell.Exported != 0 && !f.Exported || d.on&shell.Traced != 0 && !f.Traced {
			continue
		}
		if !namesOnly {
			out.printf("%s\n", f)
		}
		if namesOnly || f.Letters() != "" {
			out.printf("declare -f%s %s\n", f.Letters(), name)
		}
	}
	return out.flush()
}
