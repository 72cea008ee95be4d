package shell

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Save returns a script that rebuilds the shell's state in a shell that has no environment.
// Whatever could change how the script is read, or what it prints, comes last.
func (sh *State) Save() string {
	var b strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&b, format+"\n", args...) }
	line("shopt -s extglob\numask %04o", sh.Files.Umask)
	for _, dir := range slices.Backward(sh.Dirs.Stack) {
		line("pushd -n -- %s >/dev/null", SingleQuote(dir))
	}
	line("cd -- %s 2>/dev/null\nunset PWD OLDPWD SHLVL", SingleQuote(sh.Dirs.Logical))
	for _, name := range slices.Sorted(maps.Keys(builtinVars())) {
		if sh.Vars.binding(name) == nil {
			line("unset %s", name)
		}
	}
	for _, name := range sh.Vars.Names() {
		if !sh.Vars.IsBuiltin(name) || name == "OLDPWD" { // That one was unset above, even if it is as it began.
			sh.saveVar(&b, name, sh.Vars.Find(name))
		}
	}
	for _, name := range sh.Aliases.table.names() {
		line("alias -- %s", SingleQuote(name+"="+sh.Aliases.table.entries[name]))
	}
	b.WriteString("set --")
	for _, arg := range sh.Params.List {
		b.WriteString(" " + SingleQuote(arg))
	}
	b.WriteString("\n")
	sh.saveFunctions(&b)
	// One line, and through builtin, since a function may now have any name.
	b.WriteString(`\builtin shopt -u extglob`)
	sh.saveOptions(&b, "shopt -%c", "su", ShoptOptions)
	for _, condition := range slices.Sorted(maps.Keys(sh.Traps.table.actions)) {
		if condition != OnDebug {
			fmt.Fprintf(&b, `; \builtin trap -- %s %s`, SingleQuote(sh.Traps.table.actions[condition]), TrapName(condition))
		}
	}
	sh.saveOptions(&b, "set %co", "-+", SetOptions)
	if action, ok := sh.Traps.Action(OnDebug); ok {
		fmt.Fprintf(&b, `; \builtin trap -- %s DEBUG`, SingleQuote(action))
	}
	return b.String() + "\n"
}

// saveVar assigns a value before the attributes that would change it, or evaluate it.
func (sh *State) saveVar(b *strings.Builder, name string, v *Var) {
	const converting = Integer | Lower | Upper | Capital
	if v.Attrs&converting == 0 {
		b.WriteString(sh.Quote.Declaration(name, v) + "\n")
		return
	}
	plain := *v
	plain.Attrs &^= converting | ReadOnly
	fmt.Fprintf(b, "%s\ndeclare -%s %s\n", sh.Quote.Declaration(name, &plain), v.Letters(), name)
}

func (sh *State) saveFunctions(b *strings.Builder) {
	for _, name := range sh.Functions.table.names() {
		f := sh.Functions.Find(name)
		b.WriteString(f.String() + "\n")
		if f.Letters() != "" {
			fmt.Fprintf(b, "\\builtin declare -f%s -- %s\n", f.Letters(), SingleQuote(name))
		}
	}
}

// saveOptions writes a command for each option that is not as it began. signs holds
// the letters for on and off.
func (sh *State) saveOptions(b *strings.Builder, command, signs string, table []NamedOption) {
	for _, o := range table {
		if on := sh.Options.Has(o.Option); on != defaultOptions.Has(o.Option) && o.Option != NoExec {
			sign := signs[1]
			if on {
				sign = signs[0]
			}
			fmt.Fprintf(b, `; \builtin `+command+" %s", sign, o.Name)
		}
	}
}
