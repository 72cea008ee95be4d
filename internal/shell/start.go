package shell

import (
	"context"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/vbash-dev/vbash/internal/shell/ast"
	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/vfs"
)

// New returns a shell in dir with no descriptors and no variables: call Import next.
func New(ctx context.Context, m *Machine, runner Runner, dir string) *State {
	sh := &State{owner: owners.Add(1)}
	sh.id = sh.owner
	sh.inherited = inherited{Machine: m, Runner: runner, Dir: dir, Umask: 0o022}
	sh.Begin(ctx)
	return sh
}

// Begin starts a run in the shell, which keeps its process id from one to the next.
func (sh *State) Begin(ctx context.Context) {
	sh.RunCtx = ctx
	p := &Process{Pid: sh.Pid, group: &group{ctx: ctx}}
	sh.register(ctx, p)
	sh.Attach(p)
	sh.Flow, sh.Unwinding, sh.Loops, sh.Depth, sh.Nesting, sh.Testing, sh.InTrap, sh.Traces = Next, 0, 0, 0, 0, 0, 0, 0
	sh.Scratch, sh.Builtin, sh.Last = nil, "", false
}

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

// Import replaces the shell's variables with an environment of NAME=value strings.
// It returns the definitions of the functions that the environment carries.
func (sh *State) Import(env []string) (functions []string) {
	sh.initial, sh.vars, sh.functions = builtinVars(), table[*Var]{}, table[*Function]{}
	sh.recent, sh.locals, sh.scope, sh.funcScope = recentVars{}, nil, 0, 0
	if n := len(DefaultEnv); len(env) >= n && slices.Equal(env[:n], DefaultEnv) {
		sh.initial, env = defaultVars(), env[n:]
	}
	vars := sh.vars.edit(sh)
	block := make([]Var, len(env))
	for i, entry := range env {
		name, value, ok := strings.Cut(entry, "=")
		if !ok || name == "_" || name == "IFS" || name == "OPTIND" {
			continue
		}
		if old := sh.initial[name]; old != nil && (old.dynamic != 0 || old.Attrs&ReadOnly != 0) {
			continue
		}
		if f, ok := strings.CutPrefix(name, "BASH_FUNC_"); ok && strings.HasSuffix(f, "%%") && strings.HasPrefix(value, "() {") {
			functions = append(functions, strings.TrimSuffix(f, "%%")+" "+value)
		}
		block[i] = Var{text: value, Attrs: Exported | isSet, owner: sh.owner, payer: sh.id, charged: varCost + len(entry)}
		sh.mem.Alloc(block[i].charged)
		vars[name] = &block[i]
	}
	sh.changed("LANG")
	return functions
}

// Restart turns the shell into a new bash with the given environment. It returns
// the definitions of the functions that the environment carries.
func (sh *State) Restart(env []string) (functions []string) {
	sh.inherited = inherited{
		Machine: sh.Machine, Runner: sh.Runner, RunCtx: sh.RunCtx, Dir: sh.Dir, Umask: sh.Umask, Depth: sh.Depth, Nesting: sh.Nesting,
		Unwatched: sh.Unwatched,
		Name:      "bash", Options: defaultOptions, Pid: sh.Proc.Pid, PWD: sh.Dir, started: sh.Now(), stdin: sh.FD(0),
	}
	sh.jobs, sh.PipeStatus = jobTable{}, nil
	sh.ForgetTraps()
	functions = sh.Import(env)
	if pwd := sh.Get("PWD"); pwd != sh.Dir && path.IsAbs(pwd) && path.Clean(pwd) == pwd {
		if real, err := vfs.Realpath(sh.Ctx, sh.FS, pwd); err == nil && real == sh.Dir {
			sh.PWD = pwd
		}
	}
	level, _ := strconv.Atoi(sh.Get("SHLVL"))
	sh.Export("PWD", sh.PWD)
	sh.Export("SHLVL", strconv.Itoa(max(level+1, 0)%1000))
	return functions
}

// Export sets and exports a variable of the shell's own.
func (sh *State) Export(name, value string) {
	v := sh.Own(name)
	sh.SetText(name, v, value)
	v.Attrs |= Exported
}

// LookupEnv returns an exported variable. It changes nothing.
func (sh *State) LookupEnv(name string) (string, bool) {
	if sh.GivenEnv != nil {
		for _, entry := range sh.GivenEnv {
			if len(entry) > len(name) && entry[len(name)] == '=' && entry[:len(name)] == name {
				return entry[len(name)+1:], true
			}
		}
		return "", false
	}
	v := sh.binding(name)
	for v != nil && v.shadowed != nil && (v.Attrs&Exported == 0 || !v.IsSet()) {
		v = v.shadowed
	}
	switch {
	case v == nil || v.Attrs&Exported == 0 || v.IsArray():
		return "", false
	case v.dynamic == dynShellOpts || v.dynamic == dynBashOpts:
		return sh.compute(v).Text(), true
	}
	return v.Text(), v.IsSet()
}

// Environ returns what a child process inherits, in bash's order. It changes nothing.
func (sh *State) Environ() []string {
	if sh.GivenEnv != nil {
		return slices.Clone(sh.GivenEnv)
	}
	var names []string
	for name, v := range sh.bindings {
		if v.Attrs&Exported != 0 || v.shadowed != nil {
			names = append(names, name)
		}
	}
	env := make([]string, 0, len(names))
	for _, name := range InHashOrder(names, 1024) {
		if value, ok := sh.LookupEnv(name); ok && (ast.IsName(name) || sh.Function(exportedName(name)) == nil) {
			env = append(env, name+"="+value)
		}
	}
	for _, name := range sh.functions.names() {
		if f := sh.Function(name); f.Exported {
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

// Path makes a name absolute for use with FS.
func (sh *State) Path(name string) string {
	return system.Path(sh.Dir, name)
}

// Stat describes a file named as the script named it.
func (sh *State) Stat(name string) (vfs.Info, error) { return sh.FS.Stat(sh.Ctx, sh.Path(name)) }

// Chdir changes the working directory to an absolute name, which becomes PWD.
func (sh *State) Chdir(name string) error {
	dir, err := vfs.Realpath(sh.Ctx, sh.FS, name)
	if err != nil {
		return err
	}
	switch info, err := sh.FS.Stat(sh.Ctx, dir); {
	case err != nil:
		return err
	case !info.IsDir():
		return vfs.ErrNotDir
	case !Allowed(info, 0o100):
		return fs.ErrPermission
	}
	sh.Dir, sh.PWD = dir, name
	return nil
}

// AddHistory adds a line to the history, which keeps the last HISTSIZE.
func (sh *State) AddHistory(line string) {
	most, err := strconv.Atoi(sh.Get("HISTSIZE"))
	if err != nil || most < 0 {
		most = 500
	}
	sh.Hold(entryCost + len(line))
	sh.History = append(sh.History, strings.Clone(line))
	for len(sh.History) > most {
		sh.Hold(-entryCost - len(sh.History[0]))
		sh.History = sh.History[1:]
		sh.HistoryBase++
	}
}

// DeleteHistory removes the lines from one index up to another.
func (sh *State) DeleteHistory(from, to int) {
	for _, line := range sh.History[from:to] {
		sh.Hold(-entryCost - len(line))
	}
	sh.History = slices.Concat(sh.History[:from], sh.History[to:])
}
