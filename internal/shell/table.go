package shell

import (
	"maps"
	"slices"
)

// table is a map that subshells share until one of them writes.
type table[V any] struct {
	entries map[string]V
	owner   uint64
	payer   uint64
}

const entryCost = 48

// edit returns the map, for changing.
func (t *table[V]) edit(sh *State) map[string]V {
	if t.owner != sh.owner && t.payer == sh.id && sh.unshared(t.owner) {
		t.owner = sh.owner
	}
	if t.owner != sh.owner {
		cost := entryCost * len(t.entries)
		sh.mem.Alloc(cost)
		if t.payer == sh.id {
			sh.pin(t.owner, cost)
		}
		t.copyUncharged(sh)
		t.payer = sh.id
	}
	return t.entries
}

func (t *table[V]) copyUncharged(sh *State) {
	t.entries, t.owner = maps.Clone(t.entries), sh.owner
	if t.entries == nil {
		t.entries = map[string]V{}
	}
}

func (t *table[V]) names() []string { return slices.Sorted(maps.Keys(t.entries)) }

// Function returns a function, or nil.
func (sh *State) Function(name string) *Function { return sh.functions.entries[name] }

// FunctionNames returns the names of the functions, sorted.
func (sh *State) FunctionNames() []string { return sh.functions.names() }

// functionCost is the size of a function's nodes for each byte of its source.
const functionCost = 24

// SetFunction defines a function, or with nil removes it.
func (sh *State) SetFunction(name string, f *Function) {
	functions := sh.functions.edit(sh)
	if old := functions[name]; old != nil {
		sh.Hold(-functionCost * old.Size)
		delete(functions, name)
	}
	if f != nil {
		sh.Hold(functionCost * f.Size)
		functions[name] = f
	}
}

func (sh *State) setEntry(t *table[string], key, value string, present bool) {
	entries := t.edit(sh)
	if old, ok := entries[key]; ok {
		sh.Hold(-entryCost - len(key) - len(old))
		delete(entries, key)
	}
	if present {
		sh.Hold(entryCost + len(key) + len(value))
		entries[key] = value
	}
}

// Aliases returns the aliases. The caller must not change the map.
func (sh *State) Aliases() map[string]string { return sh.aliases.entries }

// SetAlias defines an alias, or removes it if present is false.
func (sh *State) SetAlias(name, text string, present bool) {
	sh.setEntry(&sh.aliases, name, text, present)
}

// Notes returns what builtins such as complete, ulimit and enable have recorded,
// each under keys that start with its name. The caller must not change the map.
func (sh *State) Notes() map[string]string { return sh.notes.entries }

// SetNote records a builtin's setting, or removes it if present is false.
func (sh *State) SetNote(key, text string, present bool) {
	sh.setEntry(&sh.notes, key, text, present)
}

// SetArgs replaces the positional parameters.
func (sh *State) SetArgs(args []string) {
	sh.Hold(textCost(args) - sh.argsCost)
	sh.Args, sh.argsCost = args, textCost(args)
}

// PushArgs gives a function or a sourced file its parameters, and returns what PopArgs needs.
func (sh *State) PushArgs(args []string) (old []string, cost int) {
	old, cost = sh.Args, sh.argsCost
	sh.Args, sh.argsCost = args, 0
	return old, cost
}

// PopArgs undoes PushArgs.
func (sh *State) PopArgs(old []string, cost int) {
	if sh.argsCost != 0 {
		sh.Hold(-sh.argsCost)
	}
	sh.Args, sh.argsCost = old, cost
}

func textCost(list []string) int {
	n := 16 * len(list)
	for _, s := range list {
		n += len(s)
	}
	return n
}

// ArgsWereSet reports whether SetArgs has given parameters since PushArgs.
func (sh *State) ArgsWereSet() bool { return sh.argsCost != 0 }

// SetDirList replaces the directory stack below its top.
func (sh *State) SetDirList(dirs []string) {
	sh.Hold(textCost(dirs) - textCost(sh.DirList))
	sh.DirList = dirs
}
