package shell

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/vbash-dev/vbash/internal/shell/ast"
)

// defaultPath is the search path where PATH is not set.
const defaultPath = "/usr/local/bin:/usr/local/sbin:/usr/bin:/usr/sbin:/bin:/sbin:."

// DefaultEnv is a sandbox's environment. It must not be changed.
var DefaultEnv = []string{"HOME=/home/user", "LANG=C.UTF-8", "PATH=/usr/local/bin:/usr/bin:/bin", "TZ=UTC", "USER=user"}

// defaultVars is builtinVars with DefaultEnv, which spares most shells importing it.
var defaultVars = sync.OnceValue(func() map[string]*Var {
	vars := maps.Clone(builtinVars())
	for _, entry := range DefaultEnv {
		name, value, _ := strings.Cut(entry, "=")
		vars[name] = &Var{text: value, Attrs: Exported | isSet}
	}
	return vars
})

// Import gives a shell that has no variables an environment of NAME=value strings.
// It returns the definitions of the functions that the environment carries.
func (vars *Variables) Import(env []string) (functions []string) {
	sh := vars.sh
	vars.initial = builtinVars()
	if n := len(DefaultEnv); len(env) >= n && slices.Equal(env[:n], DefaultEnv) {
		vars.initial, env = defaultVars(), env[n:]
	}
	entries := vars.table.edit(sh)
	if sh.Names.Host != vars.initial["HOSTNAME"].text && sh.Names.Host != "" {
		entries["HOSTNAME"] = &Var{text: sh.Names.Host, Attrs: isSet, owner: sh.owner, payer: sh.id}
	}
	block := make([]Var, len(env))
	for i, entry := range env {
		name, value, ok := strings.Cut(entry, "=")
		if !ok || name == "_" || name == "IFS" || name == "OPTIND" {
			continue
		}
		if old := vars.initial[name]; old != nil && (old.dynamic != 0 || old.Attrs&ReadOnly != 0) {
			continue
		}
		if f, ok := strings.CutPrefix(name, "BASH_FUNC_"); ok && strings.HasSuffix(f, "%%") && strings.HasPrefix(value, "() {") && !strings.ContainsAny(f, " \t\n/") {
			functions = append(functions, strings.TrimSuffix(f, "%%")+" "+value)
		}
		block[i] = Var{text: value, Attrs: Exported | isSet, owner: sh.owner, payer: sh.id, charged: varCost + len(entry)}
		sh.mem.Alloc(block[i].charged)
		entries[name] = &block[i]
	}
	vars.changed("LANG")
	return functions
}

// Export sets and exports a variable of the shell's own.
func (vars *Variables) Export(name, value string) {
	v := vars.Own(name)
	vars.SetText(name, v, value)
	v.Attrs |= Exported
}

// LookupEnv returns an exported variable. It changes nothing.
func (vars *Variables) LookupEnv(name string) (string, bool) {
	if vars.GivenEnv != nil {
		for _, entry := range vars.GivenEnv {
			if len(entry) > len(name) && entry[len(name)] == '=' && entry[:len(name)] == name {
				return entry[len(name)+1:], true
			}
		}
		return "", false
	}
	v := vars.binding(name)
	for v != nil && v.shadowed != nil && (v.Attrs&Exported == 0 || !v.IsSet()) {
		v = v.shadowed
	}
	switch {
	case v == nil || v.Attrs&Exported == 0 || v.IsArray():
		return "", false
	case v.dynamic == dynShellOpts || v.dynamic == dynBashOpts:
		return vars.compute(v).Text(), true
	}
	return v.Text(), v.IsSet()
}

// Environ returns what a child process inherits, in bash's order. It changes nothing.
func (vars *Variables) Environ() []string {
	sh := vars.sh
	if vars.GivenEnv != nil {
		return slices.Clone(vars.GivenEnv)
	}
	var names []string
	for name, v := range vars.bindings {
		if v.Attrs&Exported != 0 || v.shadowed != nil {
			names = append(names, name)
		}
	}
	env := make([]string, 0, len(names))
	for _, name := range InHashOrder(names, 1024) {
		if value, ok := vars.LookupEnv(name); ok && (ast.IsName(name) || sh.Functions.Find(exportedName(name)) == nil) {
			env = append(env, name+"="+value)
		}
	}
	for _, name := range sh.Functions.table.names() {
		if f := sh.Functions.Find(name); f.Exported {
			env = append(env, "BASH_FUNC_"+name+"%%=() {"+strings.TrimPrefix(f.String(), name+" () \n{"))
		}
	}
	return env
}

// InHashOrder sorts names as one of bash's tables, of so many buckets, lists them.
func InHashOrder(names []string, buckets uint32) []string {
	slices.SortFunc(names, func(a, b string) int {
		if order := int(hash(a)%buckets) - int(hash(b)%buckets); order != 0 {
			return order
		}
		return strings.Compare(a, b)
	})
	return names
}

func exportedName(variable string) string {
	return strings.TrimSuffix(strings.TrimPrefix(variable, "BASH_FUNC_"), "%%")
}
