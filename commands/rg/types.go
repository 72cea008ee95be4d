package rg

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/vbash-dev/vbash/internal/budget"
)

//go:embed types.txt
var typesText string

// standardTypes has the globs of each type. Nobody changes it.
var standardTypes = sync.OnceValue(func() map[string][]string {
	types := map[string][]string{}
	for line := range strings.Lines(typesText) {
		if name, globs, ok := strings.Cut(strings.TrimSpace(line), ": "); ok {
			types[name] = slices.Clip(strings.Split(globs, ", "))
		}
	}
	return types
})

func (a *arguments) types() map[string][]string {
	cleared, added := a.values("type-clear"), a.values("type-add")
	if cleared == nil && added == nil {
		return standardTypes()
	}
	types := maps.Clone(standardTypes())
	for _, name := range cleared {
		delete(types, name)
	}
	for _, spec := range added {
		name, globs := a.readTypeSpec(types, spec)
		a.call.Meter.Alloc(32 * len(globs))
		types[name] = append(types[name], globs...)
	}
	return types
}

func (a *arguments) readTypeSpec(types map[string][]string, spec string) (name string, globs []string) {
	const invalid = "invalid definition (format is type:glob, e.g., html:*.html)"
	name, glob, _ := strings.Cut(spec, ":")
	odd := strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	included, includes := strings.CutPrefix(glob, "include:")
	if name == "" || name == "all" || odd || glob == "" || strings.Contains(included, ":") {
		fatal(a.call, invalid)
	}
	if !includes {
		return name, []string{glob}
	}
	for other := range strings.SplitSeq(included, ",") {
		if types[other] == nil {
			fatal(a.call, invalid)
		}
		globs = append(budget.Grow(a.call.Meter, globs, len(types[other]), 16), types[other]...)
	}
	return name, globs
}

func listTypes(a *arguments) {
	types := a.types()
	for _, name := range slices.Sorted(maps.Keys(types)) {
		a.call.Out.Printf("%s: %s\n", name, strings.Join(slices.Sorted(slices.Values(types[name])), ", "))
	}
}

// typeRules turns -t and -T into globs like those of -g.
func (a *arguments) typeRules() (set ruleSet) {
	if a.last("type", "type-not", "type-add").name == "" {
		return set
	}
	types := a.types()
	for _, option := range []string{"type", "type-not"} {
		for _, name := range a.values(option) {
			globs := types[name]
			if name == "all" {
				globs = slices.Concat(slices.Collect(maps.Values(types))...)
			} else if globs == nil {
				fatal(a.call, "unrecognized file type: %s", name)
			}
			for _, glob := range globs {
				if option == "type-not" {
					glob = "!" + glob
				}
				set.mustAdd(a.call, glob, false)
			}
		}
	}
	return set
}
