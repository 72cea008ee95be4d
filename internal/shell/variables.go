package shell

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/internal/shell/ast"
)

// Variables holds a shell's variables, in all their scopes. The table has each name's
// innermost variable, which points to the one that it shadows, so a lookup costs the
// same at any depth of calls.
//
// To read a variable use Get, Lookup or Find. To change one, take it from Own and pass it
// to a method such as SetText. None of these heeds attributes such as read-only; package
// expand has assignment as a script knows it.
type Variables struct {
	// GivenEnv, if set, is the environment that programs get in place of the exported
	// variables, in the order in which env or the like gave it.
	GivenEnv []string
	// GetoptsOffset is how far getopts has read in a cluster of options such as -abc.
	GetoptsOffset int

	sh      *State
	initial map[string]*Var // what every shell starts with, which is never changed
	table   table[*Var]     // laid over initial
	recent  *recentVars     // nil until the shell binds a name, as most subshells never do
	ownIFS  bool            // whether IFS was ever bound, and so may differ from the initial one

	scope     int32    // how many scopes are open
	funcScope int32    // the innermost function's scope, or 0
	locals    []string // the names bound in each scope that this shell opened, oldest first

	outerOffsets []outerOffset

	started    time.Time // what SECONDS counts from
	seed       uint32    // of RANDOM, or 0 before its first use
	lastRandom int
}

// outerOffset is the GetoptsOffset to go back to when a scope with a local OPTIND closes.
type outerOffset struct {
	scope  int32
	offset int
}

func (vars *Variables) inherit(from *Variables) {
	vars.GivenEnv, vars.GetoptsOffset = from.GivenEnv, from.GetoptsOffset
	vars.initial, vars.table, vars.ownIFS = from.initial, from.table, from.ownIFS
	vars.scope, vars.funcScope = from.scope, from.funcScope
	vars.started, vars.lastRandom = from.started, from.lastRandom
}

// binding returns a name's innermost variable, as it is stored. The table lies over
// the variables that the shell started with, and holds nil for those that were unset.
func (vars *Variables) binding(name string) *Var {
	if vars.recent != nil {
		if recent := &vars.recent[slotOf(name)]; sameName(recent.name, name) {
			return recent.v
		}
	}
	if v, ok := vars.table.entries[name]; ok {
		return v
	}
	return vars.initial[name]
}

// recentVars is a small cache of the table's entries that were bound last, which spares
// most lookups the hashing. Only binding a name changes it, so reading stays safe
// from several goroutines.
type recentVars [32]struct {
	name string
	v    *Var
}

// sameName is ==, but makes no call for the names of one letter that hot loops mostly use.
func sameName(a, b string) bool {
	if len(a) == 1 && len(b) == 1 {
		return a[0] == b[0]
	}
	return a == b
}

// slotOf gives each name of one letter a slot of its own.
func slotOf(name string) int {
	if name == "" {
		return 0
	}
	return (int(name[0]) + 2*int(name[len(name)-1]) + 7*len(name)) & 31
}

// rebind sets a name's entry in a table that the shell owns.
func (vars *Variables) rebind(name string, v *Var) {
	if v == nil && vars.initial[name] == nil {
		delete(vars.table.entries, name)
	} else {
		vars.table.entries[name] = v
	}
	if vars.recent == nil {
		vars.recent = new(recentVars)
	}
	recent := &vars.recent[slotOf(name)]
	recent.name, recent.v = name, v
	vars.ownIFS = vars.ownIFS || name == "IFS"
}

// bindings yields each variable that binding would return.
func (vars *Variables) bindings(yield func(string, *Var) bool) {
	for name, v := range vars.initial {
		if _, covered := vars.table.entries[name]; !covered && !yield(name, v) {
			return
		}
	}
	for name, v := range vars.table.entries {
		if v != nil && !yield(name, v) {
			return
		}
	}
}

// Find returns a variable, or nil. It does not follow a nameref.
func (vars *Variables) Find(name string) *Var {
	v := vars.binding(name)
	if v != nil && v.dynamic != 0 {
		return vars.compute(v)
	}
	return v
}

// Plain is the quick way to assign. It returns a variable if that is a scalar which may be
// changed in place and has no attribute, but for Integer, that affects assignment. Otherwise
// it returns nil.
func (vars *Variables) Plain(name string) *Var {
	v := vars.binding(name)
	const special = ReadOnly | Lower | Upper | Capital | Nameref | Indexed | Associative
	if v == nil || v.owner != vars.sh.owner || v.Attrs&special != 0 || v.dynamic != 0 || vars.sh.Options.Has(AllExport) {
		return nil
	}
	return v
}

// maxNamerefs is how many namerefs bash follows.
const maxNamerefs = 8

// Resolve follows namerefs, and returns the last name, which may have a subscript.
// It reports false for a circle.
func (vars *Variables) Resolve(name string) (string, bool) {
	for range maxNamerefs + 1 {
		v := vars.binding(name)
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

// globalSuffix, after a name, means the global of that name even if a local hides it.
// No name that a script can write holds this byte.
const globalSuffix = "\x00"

// Get returns a variable's value, or "".
func (vars *Variables) Get(name string) string {
	text, _ := vars.Lookup(name)
	return text
}

// Lookup returns a variable's value, and whether it has one.
func (vars *Variables) Lookup(name string) (string, bool) {
	v := vars.Find(name)
	if v.Is(Nameref) {
		name, _ = vars.Resolve(name)
		v = vars.Target(name)
	}
	return v.Value()
}

// DefaultIFS is the field separators that a shell starts with.
const DefaultIFS = " \t\n"

// IFS returns the field separators.
func (vars *Variables) IFS() string {
	if vars.ownIFS {
		if ifs, ok := vars.Lookup("IFS"); ok {
			return ifs
		}
	}
	return DefaultIFS
}

// Target is Find for a name that Resolve or GlobalName returned, which may stand for a
// global that a local hides.
func (vars *Variables) Target(name string) *Var {
	name, global := strings.CutSuffix(name, globalSuffix)
	v := vars.Find(name)
	for global && v != nil && v.scope > 0 {
		v = v.shadowed
	}
	return v
}

// GlobalName returns the name by which Target and Own reach a global that a local hides.
func (vars *Variables) GlobalName(name string) string {
	if v := vars.binding(name); v != nil && v.scope > 0 {
		return name + globalSuffix
	}
	return name
}

// PlainName undoes GlobalName, for messages.
func PlainName(name string) string { return strings.TrimSuffix(name, globalSuffix) }

// Own returns a variable that may be changed, declaring a global if there is none. If the
// variable is shared with another shell, this one gets a copy first.
func (vars *Variables) Own(name string) *Var {
	v := vars.binding(name)
	if v != nil && v.owner == vars.sh.owner {
		return v
	}
	name, global := strings.CutSuffix(name, globalSuffix)
	if v == nil {
		name = strings.Clone(name) // It may have been cut from an expression or an operand of any size.
	}
	vars.table.edit(vars.sh)
	v = vars.own(name, vars.binding(name))
	vars.rebind(name, v)
	for global && v.scope > 0 {
		v.shadowed = vars.own(name, v.shadowed)
		v = v.shadowed
	}
	return v
}

// own returns v if this shell may change it, and otherwise a copy, or for nil a new variable.
func (vars *Variables) own(name string, v *Var) *Var {
	sh := vars.sh
	if v == nil {
		v = &Var{owner: sh.owner, payer: sh.id}
		vars.charge(v, varCost+len(name))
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
	vars.charge(&c, varCost)
	if v.IsArray() || v.payer == sh.id {
		vars.charge(&c, v.charged-varCost)
	}
	if v.list != nil {
		c.list = v.list.clone()
	}
	if v.assoc != nil {
		c.assoc = v.assoc.clone()
	}
	return &c
}

// discard gives back the charge for a variable that the shell no longer reaches.
func (vars *Variables) discard(v *Var) {
	sh := vars.sh
	switch {
	case v.owner == sh.owner:
		sh.mem.Free(v.charged)
	case v.payer == sh.id:
		sh.pin(v.owner, v.charged)
	}
}

// Set gives a variable of the shell's own a value, whatever its attributes.
func (vars *Variables) Set(name, text string) { vars.SetText(name, vars.Own(name), text) }

// Scope is what PopScope needs to close a scope.
type Scope struct {
	locals    int
	funcScope int32
}

// PushScope opens a scope: a function's, or one for a command's own assignments.
func (vars *Variables) PushScope(function bool) Scope {
	s := Scope{len(vars.locals), vars.funcScope}
	vars.scope++
	if function {
		vars.funcScope = vars.scope
	}
	return s
}

// PopScope closes the innermost scope.
func (vars *Variables) PopScope(s Scope) {
	kept := vars.locals[:s.locals]
	for _, name := range vars.locals[s.locals:] {
		switch v := vars.binding(name); {
		case v == nil || v.scope == 0:
		case v.scope >= vars.scope:
			vars.reveal(name, v)
		case vars.funcScope != vars.scope: // The command made a local, which belongs to the function around it.
			kept = append(kept, name)
		}
	}
	for n := len(vars.outerOffsets); n > 0 && vars.outerOffsets[n-1].scope == vars.scope; n-- {
		vars.GetoptsOffset, vars.outerOffsets = vars.outerOffsets[n-1].offset, vars.outerOffsets[:n-1]
	}
	vars.locals, vars.funcScope = kept, s.funcScope
	vars.scope--
}

// reveal removes v, and brings back the variable that it shadowed.
func (vars *Variables) reveal(name string, v *Var) {
	// Closing a scope must not fail, even when the run has stopped for its memory.
	if vars.table.owner != vars.sh.owner {
		vars.table.copyUncharged(vars.sh)
	}
	vars.discard(v)
	vars.rebind(name, v.shadowed)
	vars.changed(name)
}

// shadow declares a variable in a scope, over any of the same name.
func (vars *Variables) shadow(name string, scope int32) *Var {
	vars.table.edit(vars.sh)
	v := vars.own(name, nil)
	v.scope, v.shadowed = scope, vars.binding(name)
	vars.rebind(name, v)
	vars.locals = append(vars.locals, name)
	return v
}

// InFunction reports whether local may be used.
func (vars *Variables) InFunction() bool { return vars.funcScope > 0 }

// IsLocal reports whether a variable belongs to the innermost function.
func (vars *Variables) IsLocal(name string) bool {
	v := vars.binding(name)
	return v != nil && vars.funcScope > 0 && v.scope == vars.funcScope
}

// Local returns the innermost function's own variable, declaring it if need be.
func (vars *Variables) Local(name string, inherit bool) *Var {
	outer := vars.binding(name)
	if outer != nil && outer.scope >= vars.funcScope {
		v := vars.Own(name)
		v.scope = vars.funcScope
		return v
	}
	if name == "OPTIND" {
		vars.outerOffsets = append(vars.outerOffsets, outerOffset{vars.funcScope, vars.GetoptsOffset})
	}
	v := vars.shadow(name, vars.funcScope)
	switch {
	case outer == nil:
	case inherit && outer.dynamic == 0:
		c := vars.own(name, &Var{Attrs: outer.Attrs &^ Nameref, text: outer.text, number: outer.number,
			list: outer.list, assoc: outer.assoc, charged: outer.charged})
		vars.discard(v)
		c.scope, c.shadowed = v.scope, v.shadowed
		*v = *c
	case outer.Is(temporary) && outer.IsSet():
		v.Attrs = Exported
		vars.SetText(name, v, outer.Text())
	default:
		v.Attrs = outer.Attrs & Exported
		vars.changed(name)
	}
	return v
}

// BindTemporary gives a variable a value until the innermost scope closes.
func (vars *Variables) BindTemporary(name, text string) {
	v := vars.binding(name)
	if v == nil || v.scope != vars.scope {
		v = vars.shadow(name, vars.scope)
	} else {
		v = vars.Own(name)
	}
	v.Attrs = Exported | temporary
	vars.SetText(name, v, text)
}

// Persist makes a command's own assignment outlast it, as x=1 export x does. It reports
// whether there was one.
func (vars *Variables) Persist(name string) bool {
	v := vars.binding(name)
	if !v.Is(temporary) {
		return false
	}
	text, attrs := v.Text(), v.Attrs&(Exported|ReadOnly)
	vars.reveal(name, v)
	vars.Set(name, text)
	vars.Own(name).Attrs |= attrs
	return true
}

// Unset removes a variable. The innermost function's local stays local, without
// a value; any other reveals the variable that it shadowed.
func (vars *Variables) Unset(name string) {
	v := vars.binding(name)
	if v == nil {
		return
	}
	vars.table.edit(vars.sh)
	vars.reveal(name, v)
	if v.scope > 0 && !v.Is(temporary) && (v.scope == vars.funcScope || vars.sh.Options.Has(LocalvarUnset)) {
		blank := vars.own(name, nil)
		blank.scope, blank.shadowed = v.scope, v.shadowed
		vars.rebind(name, blank)
		vars.changed(name)
	}
}

// Names returns the names of the variables, sorted.
func (vars *Variables) Names() []string {
	var names []string
	for name := range vars.bindings {
		if ast.IsName(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// changed updates what the shell derives from a variable.
func (vars *Variables) changed(name string) {
	sh := vars.sh
	if c := name[0]; c != 'L' && c != 'P' && c != 'O' {
		return
	}
	switch name {
	case "LANG", "LC_ALL", "LC_CTYPE":
		_, charset, _ := strings.Cut(cmp.Or(vars.Get("LC_ALL"), vars.Get("LC_CTYPE"), vars.Get("LANG")), ".")
		sh.UTF8 = strings.EqualFold(charset, "utf-8") || strings.EqualFold(charset, "utf8")
	case "PATH":
		sh.Paths.Forget()
	case "OPTIND":
		vars.GetoptsOffset = 0
	case "POSIXLY_CORRECT":
		sh.Options.Set(Posix, vars.Find(name).IsSet())
	}
}

// HideTemporaries takes the innermost scope's variables out of sight, until the
// function that it returns is called.
func (vars *Variables) HideTemporaries() (show func()) {
	var pairs []string
	for _, name := range slices.Backward(vars.locals) {
		v := vars.binding(name)
		if v == nil || v.scope != vars.scope {
			break
		}
		pairs = append(pairs, name, v.Text())
		vars.reveal(name, v)
	}
	vars.locals = vars.locals[:len(vars.locals)-len(pairs)/2]
	return func() {
		for i := 0; i < len(pairs) && vars.sh.Ctx.Err() == nil; i += 2 {
			vars.BindTemporary(pairs[i], pairs[i+1])
		}
	}
}
