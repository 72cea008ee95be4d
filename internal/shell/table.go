package shell

import (
	"maps"
	"slices"
	"strings"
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

// Texts is a table of named texts, such as the aliases.
type Texts struct {
	sh    *State
	table table[string]
}

// All returns the table. The caller must not change the map.
func (t *Texts) All() map[string]string { return t.table.entries }

// Set adds or replaces an entry.
func (t *Texts) Set(name, text string) {
	t.Delete(name)
	t.sh.hold(entryCost + len(name) + len(text))
	t.table.edit(t.sh)[strings.Clone(name)] = strings.Clone(text)
}

// Delete removes an entry, if there is one.
func (t *Texts) Delete(name string) {
	if old, ok := t.table.entries[name]; ok {
		delete(t.table.edit(t.sh), name)
		t.sh.hold(-entryCost - len(name) - len(old))
	}
}
