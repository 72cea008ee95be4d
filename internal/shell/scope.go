package shell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/shell/ast"
)

// The table holds each name's innermost variable, which points to the one that it
// shadows, so a lookup costs the same at any depth of calls.

// binding returns a name's innermost variable, as it is stored. The table lies over
// the variables that the shell started with, and holds nil for those that were unset.
func (sh *State) binding(name string) *Var {
	if recent := &sh.recent[slotOf(name)]; recent.name == name {
		return recent.v
	}
	if v, ok := sh.vars.entries[name]; ok {
		return v
	}
	return sh.initial[name]
}

// recentVars is a copy of the entries that the shell itself bound last, which spares
// most lookups the hashing. Only binding a name changes it, so reading stays safe
// from several goroutines.
type recentVars [16]struct {
	name string
	v    *Var
}

func slotOf(name string) int {
	if name == "" {
		return 0
	}
	return (int(name[0]) + 5*int(name[len(name)-1]>>1) + len(name)) & 15
}

// rebind sets a name's entry in a table that the shell owns.
func (sh *State) rebind(name string, v *Var) {
	if v == nil && sh.initial[name] == nil {
		delete(sh.vars.entries, name)
	} else {
		sh.vars.entries[name] = v
	}
	recent := &sh.recent[slotOf(name)]
	recent.name, recent.v = name, v
}

// bindings yields each variable that binding would return.
func (sh *State) bindings(yield func(string, *Var) bool) {
	for name, v := range sh.initial {
		if _, covered := sh.vars.entries[name]; !covered && !yield(name, v) {
			return
		}
	}
	for name, v := range sh.vars.entries {
		if v != nil && !yield(name, v) {
			return
		}
	}
}

// Var returns a variable, or nil. It does not follow a nameref.
func (sh *State) Var(name string) *Var {
	v := sh.binding(name)
	if v != nil && v.dynamic != 0 {
		return sh.compute(v)
	}
	return v
}

// Plain returns a variable if it is an owned scalar with no attribute that
// affects assignment, and else nil.
func (sh *State) Plain(name string) *Var {
	v := sh.binding(name)
	const special = ReadOnly | Lower | Upper | Capital | Nameref | Indexed | Associative
	if v == nil || v.owner != sh.owner || v.Attrs&special != 0 || v.dynamic != 0 || sh.Options.Has(AllExport) {
		return nil
	}
	return v
}

// maxNamerefs is how many namerefs bash follows.
const maxNamerefs = 8

// Resolve follows namerefs, and returns the last name, which may have a subscript.
// It reports false for a circle.
func (sh *State) Resolve(name string) (string, bool) {
	for range maxNamerefs + 1 {
		v := sh.binding(name)
		if !v.Is(Nameref) || v.text == "" {
			return name, true
		}
		if v.text == name && v.scope > 0 {
			return name + globalSuffix, true
		}
		name = v.text
	}
	return name, false
}

// globalSuffix marks the global that a local nameref of the same name refers to.
const globalSuffix = "\x00"

// Get returns a variable's value, or "".
func (sh *State) Get(name string) string {
	text, _ := sh.Lookup(name)
	return text
}

// Lookup returns a variable's value, and whether it has one.
func (sh *State) Lookup(name string) (string, bool) {
	v := sh.Var(name)
	if v.Is(Nameref) {
		name, _ = sh.Resolve(name)
		v = sh.Target(name)
	}
	return v.Value()
}

// Target is Var for a name that Resolve or GlobalName returned.
func (sh *State) Target(name string) *Var {
	name, global := strings.CutSuffix(name, globalSuffix)
	v := sh.Var(name)
	for global && v != nil && v.scope > 0 {
		v = v.shadowed
	}
	return v
}

// GlobalName returns the name by which Target and Own reach a global that a local hides.
func (sh *State) GlobalName(name string) string {
	if v := sh.binding(name); v != nil && v.scope > 0 {
		return name + globalSuffix
	}
	return name
}

// PlainName undoes GlobalName, for messages.
func PlainName(name string) string { return strings.TrimSuffix(name, globalSuffix) }

// Own returns a variable that may be changed, declaring a global if there is none.
func (sh *State) Own(name string) *Var {
	v := sh.binding(name)
	if v != nil && v.owner == sh.owner {
		return v
	}
	name, global := strings.CutSuffix(name, globalSuffix)
	if v == nil {
		name = strings.Clone(name) // It may have been cut from an expression or an operand of any size.
	}
	sh.vars.edit(sh)
	v = sh.own(name, sh.binding(name))
	sh.rebind(name, v)
	for global && v.scope > 0 {
		v.shadowed = sh.own(name, v.shadowed)
		v = v.shadowed
	}
	return v
}

func (sh *State) own(name string, v *Var) *Var {
	if v == nil {
		v = &Var{owner: sh.owner, payer: sh.id}
		sh.charge(v, varCost+len(name))
		return v
	}
	if v.owner == sh.owner {
		return v
	}
	if v.payer == sh.id && sh.unshared(v.owner) {
		v.owner = sh.owner
		return v
	}
	c := *v
	c.owner, c.payer, c.spare, c.charged = sh.owner, sh.id, nil, 0
	if v.payer == sh.id {
		sh.pin(v.owner, v.charged)
	}
	sh.charge(&c, varCost)
	if v.IsArray() || v.payer == sh.id {
		sh.charge(&c, v.charged-varCost)
	}
	if v.list != nil {
		c.list = v.list.clone()
	}
	if v.assoc != nil {
		c.assoc = v.assoc.clone()
	}
	return &c
}

func (sh *State) discard(v *Var) {
	switch {
	case v.owner == sh.owner:
		sh.mem.Free(v.charged)
	case v.payer == sh.id:
		sh.pin(v.owner, v.charged)
	}
}

// Set gives a variable of the shell's own a value, whatever its attributes.
func (sh *State) Set(name, text string) { sh.SetText(name, sh.Own(name), text) }

// Scope is what PopScope needs to close a scope.
type Scope struct {
	locals    int
	funcScope int32
}

// PushScope opens a scope: a function's, or one for a command's own assignments.
func (sh *State) PushScope(function bool) Scope {
	s := Scope{len(sh.locals), sh.funcScope}
	sh.scope++
	if function {
		sh.funcScope = sh.scope
	}
	return s
}

// PopScope closes the innermost scope.
func (sh *State) PopScope(s Scope) {
	kept := sh.locals[:s.locals]
	for _, name := range sh.locals[s.locals:] {
		switch v := sh.binding(name); {
		case v == nil || v.scope == 0:
		case v.scope >= sh.scope:
			sh.reveal(name, v)
		case sh.funcScope != sh.scope: // a local that was made under this command's assignments
			kept = append(kept, name)
		}
	}
	sh.locals, sh.funcScope = kept, s.funcScope
	sh.scope--
}

func (sh *State) reveal(name string, v *Var) {
	// Closing a scope must not fail, even when the run has stopped for its memory.
	if sh.vars.owner != sh.owner {
		sh.vars.copyUncharged(sh)
	}
	sh.discard(v)
	sh.rebind(name, v.shadowed)
	sh.changed(name)
}

func (sh *State) shadow(name string, scope int32) *Var {
	sh.vars.edit(sh)
	v := sh.own(name, nil)
	v.scope, v.shadowed = scope, sh.binding(name)
	sh.rebind(name, v)
	sh.locals = append(sh.locals, name)
	return v
}

// InFunction reports whether local may be used.
func (sh *State) InFunction() bool { return sh.funcScope > 0 }

// IsLocal reports whether a variable belongs to the innermost function.
func (sh *State) IsLocal(name string) bool {
	v := sh.binding(name)
	return v != nil && sh.funcScope > 0 && v.scope == sh.funcScope
}

// Local returns the innermost function's own variable, declaring it if need be.
func (sh *State) Local(name string, inherit bool) *Var {
	outer := sh.binding(name)
	if outer != nil && outer.scope >= sh.funcScope {
		v := sh.Own(name)
		v.scope = sh.funcScope
		return v
	}
	v := sh.shadow(name, sh.funcScope)
	switch {
	case outer == nil:
	case inherit && outer.dynamic == 0:
		c := sh.own(name, &Var{Attrs: outer.Attrs &^ Nameref, text: outer.text, number: outer.number,
			list: outer.list, assoc: outer.assoc, charged: outer.charged})
		sh.discard(v)
		c.scope, c.shadowed = v.scope, v.shadowed
		*v = *c
	case outer.Is(temporary) && outer.IsSet():
		v.Attrs = Exported
		sh.SetText(name, v, outer.Text())
	default:
		v.Attrs = outer.Attrs & Exported
		sh.changed(name)
	}
	return v
}

// BindTemporary gives a variable a value until the innermost scope closes.
func (sh *State) BindTemporary(name, text string) {
	v := sh.binding(name)
	if v == nil || v.scope != sh.scope {
		v = sh.shadow(name, sh.scope)
	} else {
		v = sh.Own(name)
	}
	v.Attrs = Exported | temporary
	sh.SetText(name, v, text)
}

// Persist makes a command's own assignment outlast it, as x=1 export x does.
func (sh *State) Persist(name string) {
	if v := sh.binding(name); v.Is(temporary) {
		text, attrs := v.Text(), v.Attrs&(Exported|ReadOnly)
		sh.reveal(name, v)
		sh.Set(name, text)
		sh.Own(name).Attrs |= attrs
	}
}

// Unset removes a variable. The innermost function's local stays local, without
// a value; any other reveals the variable that it shadowed.
func (sh *State) Unset(name string) {
	v := sh.binding(name)
	if v == nil {
		return
	}
	sh.vars.edit(sh)
	sh.reveal(name, v)
	if v.scope > 0 && !v.Is(temporary) && (v.scope == sh.funcScope || sh.Options.Has(LocalvarUnset)) {
		blank := sh.own(name, nil)
		blank.scope, blank.shadowed = v.scope, v.shadowed
		sh.rebind(name, blank)
		sh.changed(name)
	}
}

// VarNames returns the names of the variables, sorted.
func (sh *State) VarNames() []string {
	var names []string
	for name := range sh.bindings {
		if ast.IsName(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// changed updates what the shell derives from a variable.
func (sh *State) changed(name string) {
	if c := name[0]; c != 'L' && c != 'P' && c != 'O' {
		return
	}
	switch name {
	case "LANG", "LC_ALL", "LC_CTYPE":
		_, charset, _ := strings.Cut(cmp.Or(sh.Get("LC_ALL"), sh.Get("LC_CTYPE"), sh.Get("LANG")), ".")
		sh.UTF8 = strings.EqualFold(charset, "utf-8") || strings.EqualFold(charset, "utf8")
	case "PATH":
		sh.ForgetPaths()
	case "OPTIND":
		sh.GetoptsOffset = 0
	case "POSIXLY_CORRECT":
		sh.Options.Set(Posix, sh.Var(name).IsSet())
	}
}

// HideTemporaries takes the innermost scope's variables out of sight, until the
// function that it returns is called.
func (sh *State) HideTemporaries() (show func()) {
	var pairs []string
	for _, name := range slices.Backward(sh.locals) {
		v := sh.binding(name)
		if v == nil || v.scope != sh.scope {
			break
		}
		pairs = append(pairs, name, v.Text())
		sh.reveal(name, v)
	}
	sh.locals = sh.locals[:len(sh.locals)-len(pairs)/2]
	return func() {
		for i := 0; i < len(pairs) && sh.Ctx.Err() == nil; i += 2 {
			sh.BindTemporary(pairs[i], pairs[i+1])
		}
	}
}
