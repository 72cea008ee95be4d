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
	line("shopt -s extglob\numask %04o", sh.Umask)
	for _, dir := range slices.Backward(sh.DirList) {
		line("pushd -n -- %s >/dev/null", SingleQuote(dir))
	}
	line("cd -- %s 2>/dev/null\nunset PWD OLDPWD SHLVL", SingleQuote(sh.PWD))
	for _, name := range slices.Sorted(maps.Keys(builtinVars())) {
		if sh.binding(name) == nil {
			line("unset %s", name)
		}
	}
	for _, name := range sh.VarNames() {
		if !sh.IsBuiltin(name) || name == "OLDPWD" { // which was unset above
			sh.saveVar(&b, name, sh.Var(name))
		}
	}
	for _, name := range sh.aliases.names() {
		line("alias -- %s", SingleQuote(name+"="+sh.aliases.entries[name]))
	}
	b.WriteString("set --")
	for _, arg := range sh.Args {
		b.WriteString(" " + SingleQuote(arg))
	}
	b.WriteString("\n")
	sh.saveFunctions(&b)
	// One line, and through builtin, since a function may now have any name.
	b.WriteString(`\builtin shopt -u extglob`)
	sh.saveOptions(&b, "shopt -%c", "su", ShoptOptions)
	for _, condition := range slices.Sorted(maps.Keys(sh.traps.actions)) {
		if condition != OnDebug {
			fmt.Fprintf(&b, `; \builtin trap -- %s %s`, SingleQuote(sh.traps.actions[condition]), TrapName(condition))
		}
	}
	sh.saveOptions(&b, "set %co", "-+", SetOptions)
	if action, ok := sh.Trap(OnDebug); ok {
		fmt.Fprintf(&b, `; \builtin trap -- %s DEBUG`, SingleQuote(action))
	}
	return b.String() + "\n"
}

// saveVar assigns a value before the attributes that would change it, or evaluate it.
func (sh *State) saveVar(b *strings.Builder, name string, v *Var) {
	const converting = Integer | Lower | Upper | Capital
	if v.Attrs&converting == 0 {
		b.WriteString(sh.Declaration(name, v) + "\n")
		return
	}
	plain := *v
	plain.Attrs &^= converting | ReadOnly
	fmt.Fprintf(b, "%s\ndeclare -%s %s\n", sh.Declaration(name, &plain), v.Letters(), name)
}

func (sh *State) saveFunctions(b *strings.Builder) {
	for _, name := range sh.functions.names() {
		f := sh.Function(name)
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

// Letters returns the function's attributes, as declare takes them.
func (f *Function) Letters() (letters string) {
	for i, on := range []bool{f.ReadOnly, f.Traced, f.Exported} {
		if on {
			letters += "rtx"[i : i+1]
		}
	}
	return letters
}
