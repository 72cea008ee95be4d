package interp

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/vfs"
)

// session is a shell that lasts from one run to the next.
type session struct {
	machine *shell.Machine
	start   shell.Request
	sh      *shell.State // nil until the first run
	console console
	latest  *budget.Budget
	place   budget.Place
	// lingering holds the contexts of the runs whose jobs may still be going.
	lingering []context.Context
	exited    bool
}

// NewSession returns a shell that starts as start says, at its first run.
func NewSession(m *shell.Machine, start shell.Request) shell.Session {
	return &session{machine: m, start: start, place: budget.Place{Pool: start.Pool}}
}

func (s *session) Exited() bool { return s.exited }

func (s *session) Run(ctx context.Context, req *shell.Request) shell.Outcome {
	return s.run(ctx, req, func(sh *shell.State) {
		sh.Status = runInSession(sh, req)
		s.exited = false
	})
}

// run gives the shell a budget and a process for as long as body takes.
func (s *session) run(parent context.Context, req *shell.Request, body func(sh *shell.State)) shell.Outcome {
	if err := s.place.Enter(parent, req.Limits); err != nil {
		return req.Refuse(err)
	}
	defer func() { s.place.Leave(s.mayHold()) }()
	// The run's jobs outlive the call, and so its context.
	ctx, b := budget.Start(context.WithoutCancel(parent), req.Limits)
	if s.latest != nil {
		b.Follow(s.latest)
	}
	s.latest = b
	if parent.Err() != nil {
		b.Stop(context.Cause(parent))
	}
	detach := context.AfterFunc(parent, func() { b.Stop(context.Cause(parent)) })
	s.console.open(parent, req)
	s.sweep()
	sh := s.begin(ctx)
	s.exited = true
	guard(sh, func() {
		sh.Meter.Check()
		body(sh)
	})
	if s.exited && ctx.Err() == nil && sh.Ctx.Err() == nil {
		guard(sh, sh.Traps.RunExit)
	}
	closeProcSubs(sh, 0)
	sh.Meter.Release()
	sh.EndProcess(sh.Proc)
	detach()
	usage := b.Usage()
	b.Background()
	if ctx.Err() != nil {
		s.exited = false
		b.Wait()
	}
	out := conclude(ctx, &s.console, sh.Status)
	out.Usage.Time, sh.Status = usage.Time, out.Status
	if b.Running() {
		s.lingering = append(s.lingering, ctx)
	} else {
		b.End()
	}
	return out
}

// mayHold returns the most memory that the shell can hold until its next run.
func (s *session) mayHold() int64 {
	if len(s.lingering) > 0 {
		return s.latest.Limits.Memory
	}
	return s.latest.Held()
}

func (s *session) begin(ctx context.Context) *shell.State {
	if s.sh != nil {
		s.sh.Begin(ctx)
		return s.sh
	}
	sh := shell.New(ctx, s.machine, runner{}, s.start.Home)
	s.console.connect(sh)
	if dir, err := vfs.Realpath(sh.Ctx, sh.FS, sh.Dirs.Real); err == nil {
		sh.Dirs.Real = dir
	}
	guard(sh, func() { restart(sh, s.start.Env) })
	sh.Input, sh.Status, s.sh = shell.FromString, 0, sh
	return sh
}

// sweep forgets the earlier runs whose jobs have all ended. If a limit ended them, it says
// so on standard error, since no call was there to return that error.
func (s *session) sweep() {
	s.lingering = slices.DeleteFunc(s.lingering, func(ctx context.Context) bool {
		b := budget.From(ctx)
		if b.Running() && ctx.Err() == nil {
			return false
		}
		if limit, ok := errors.AsType[*budget.LimitError](context.Cause(ctx)); ok {
			s.console.announce("bash: background job: " + limit.Error() + "\n")
		}
		b.End()
		b.Wait()
		return true
	})
}

// runInSession runs a script with the request's directory, variables and arguments,
// none of which outlast it.
func runInSession(sh *shell.State, req *shell.Request) int {
	if req.OnlyEnv {
		child := sh.Fork(sh.Ctx)
		return waitFor(sh, child, func() {
			restart(child, req.Env)
			child.Status = runRequest(child, req)
		})
	}
	if req.Dir != "" {
		defer func(dir, pwd string) {
			sh.Dirs.Real, sh.Dirs.Logical = dir, pwd
			sh.Vars.Export("PWD", pwd)
		}(sh.Dirs.Real, sh.Dirs.Logical)
		if !enter(sh, req.Dir) {
			return 1
		}
	}
	if req.Env != nil {
		defer sh.Vars.PopScope(sh.Vars.PushScope(false))
		for _, entry := range req.Env {
			name, value, _ := strings.Cut(entry, "=")
			sh.Vars.BindTemporary(name, value)
		}
	}
	if req.Args != nil {
		defer sh.Params.Pop(sh.Params.Push(req.Args))
	}
	return runScript(sh, shell.Script{Text: req.Script, Line: 1, Origin: "-c", Main: true}, nil)
}

// inspect calls f outside any limit, and leaves the shell's status as it was.
func (s *session) inspect(f func(sh *shell.State)) {
	ctx, b := budget.Start(context.Background(), budget.Limits{Timeout: -1, Memory: -1, Script: -1})
	defer b.End()
	if s.latest != nil {
		b.Follow(s.latest)
	}
	s.latest = b
	sh := s.begin(ctx)
	defer sh.EndProcess(sh.Proc)
	defer sh.Meter.Release()
	f(sh)
}

func (s *session) Dir() string {
	if s.sh == nil {
		return s.start.Home
	}
	return s.sh.Dirs.Logical
}

func (s *session) Vars() map[string]string {
	vars := map[string]string{}
	s.inspect(func(sh *shell.State) { vars = varsOf(sh) })
	return vars
}

// varsOf returns the variables that the environment and scripts have set, as text.
func varsOf(sh *shell.State) map[string]string {
	vars := map[string]string{}
	for _, name := range sh.Vars.Names() {
		if sh.Vars.IsBuiltin(name) {
			continue
		}
		if v := sh.Vars.Find(name); v.IsArray() {
			vars[name] = sh.Quote.Array(v)
		} else if v.IsSet() {
			vars[name] = v.Text()
		}
	}
	return vars
}

func (s *session) Save() (script string) {
	s.inspect(func(sh *shell.State) { script = sh.Save() })
	return script
}

func (s *session) Load(ctx context.Context, script string) error {
	limits := s.start.Limits
	limits.Script, limits.Steps = -1, -1
	out := s.run(ctx, &shell.Request{Limits: limits}, func(sh *shell.State) {
		restart(sh, nil)
		sh.Input, sh.Restoring, s.exited = shell.FromString, true, false
		defer func() { sh.Restoring = false }()
		runScript(sh, shell.Script{Text: script, Line: 1, Origin: "-c"}, nil)
		sh.Status = 0
	})
	return out.Err
}

func (s *session) Close() {
	if s.sh != nil && s.sh.Traps.Has(shell.ExitTrap) {
		s.run(context.Background(), &shell.Request{Limits: s.start.Limits}, func(sh *shell.State) { sh.Traps.RunExit() })
	}
	s.Abandon()
}

func (s *session) Abandon() {
	if s.sh == nil {
		return
	}
	for _, ctx := range s.lingering {
		budget.From(ctx).End()
	}
	for _, ctx := range s.lingering {
		budget.From(ctx).Wait()
	}
	s.sh.Close()
	s.sh, s.lingering = nil, nil
	s.place.Shrink(0)
}
