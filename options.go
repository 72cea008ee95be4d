package vbash

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/internal/shell"
)

// ExecOption changes one call of Exec or Run.
type ExecOption struct{ apply func(*shell.Request) }

// WithStdin gives the script an input, which is otherwise empty. A Read of r that
// blocks is left behind when the run ends.
func WithStdin(r io.Reader) ExecOption {
	return ExecOption{func(req *shell.Request) { req.Stdin = r }}
}

// WithStdout sends standard output to w as it is written, and not to the Result.
// Writes to the two streams never overlap, so one writer for both gets them in
// their true order. The run cannot stop while a write to w blocks.
func WithStdout(w io.Writer) ExecOption {
	return ExecOption{func(req *shell.Request) { req.Stdout = w }}
}

// WithStderr is [WithStdout] for standard error.
func WithStderr(w io.Writer) ExecOption {
	return ExecOption{func(req *shell.Request) { req.Stderr = w }}
}

// WithMergedOutput sends standard error wherever standard output goes, in the order in
// which a terminal would show them. A limit's message goes there too.
func WithMergedOutput() ExecOption {
	return ExecOption{func(req *shell.Request) { req.Merged = true }}
}

// WithEnv lays variables over the environment. Names that no environment can hold,
// such as one with "=" in it, are left out.
func WithEnv(env map[string]string) ExecOption {
	return ExecOption{func(req *shell.Request) { req.Env = layOver(req.Env, env) }}
}

// WithOnlyEnv replaces the whole environment. On a [Shell], the call then runs in a
// fresh shell, in the same directory.
func WithOnlyEnv(env map[string]string) ExecOption {
	return ExecOption{func(req *shell.Request) { req.Env, req.OnlyEnv = layOver(nil, env), true }}
}

// WithDir starts the script in dir. If that fails, the status is 1 and nothing runs.
func WithDir(dir string) ExecOption {
	return ExecOption{func(req *shell.Request) { req.Dir = dir }}
}

// WithArgs sets the script's positional parameters, from $1 on.
func WithArgs(args ...string) ExecOption {
	return ExecOption{func(req *shell.Request) { req.Args = append([]string{}, args...) }}
}

// WithFinalVars stores the variables that the script ends with in vars, as [Shell.Vars] gives them.
func WithFinalVars(vars *map[string]string) ExecOption {
	return ExecOption{func(req *shell.Request) { req.FinalVars = vars }}
}

// WithTimeout replaces Limits.Timeout. Zero leaves it, and a negative limit turns it off.
func WithTimeout(limit time.Duration) ExecOption {
	return ExecOption{func(req *shell.Request) { req.Limits.Timeout = cmp.Or(limit, req.Limits.Timeout) }}
}

func (s *Sandbox) request(env []string, opts []ExecOption) *shell.Request {
	req := &shell.Request{Home: s.dir, Env: env, Limits: s.limits, Pool: s.pool}
	for _, opt := range opts {
		if opt.apply != nil {
			opt.apply(req)
		}
	}
	return req
}

func validEnvName(name string) bool { return name != "" && !strings.ContainsAny(name, "=\x00") }

// layOver returns env with the variables of over added or replaced.
func layOver(env []string, over map[string]string) []string {
	if len(over) == 0 {
		return env
	}
	env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		_, replaced := over[name]
		return replaced
	})
	for _, name := range slices.Sorted(maps.Keys(over)) {
		if validEnvName(name) {
			env = append(env, name+"="+over[name])
		}
	}
	return env
}
