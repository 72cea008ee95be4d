package vbash

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/sandbox/standard"
	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/internal/system/world"
	"github.com/vbash-dev/vbash/interp"
	"github.com/vbash-dev/vbash/vfs"
)

// Sandbox is a file system and the commands that run over it. It is safe for
// concurrent use, and holds nothing that needs closing.
type Sandbox struct {
	setup
	machine shell.Machine
	files   vfs.FS
}

// setup is what a sandbox has in common with its forks. It never changes.
type setup struct {
	dir            string
	env            []string
	names          system.Names
	limits         Limits
	pool           *budget.Pool
	standard, host map[string]commands.Command
	programs       *world.Programs
	now            func() time.Time
	random         func(p []byte)
	middleware     Middleware
	onWrite        func(context.Context, Write) error
	rewrite        func(context.Context, *syntax.File) error
}

const home = "/home/user"

// standardSet is shared by all sandboxes, and never changes.
var standardSet = sync.OnceValues(func() (map[string]commands.Command, *world.Programs) {
	set := map[string]commands.Command{}
	for _, cmd := range slices.Concat(standard.Commands(), interp.Programs()) {
		set[cmd.Name] = cmd
	}
	return set, world.NewPrograms(slices.Collect(maps.Keys(set)))
})

// New returns a sandbox.
func New(cfg Config) (*Sandbox, error) {
	u := setup{
		dir: path.Clean(cmp.Or(cfg.Dir, home)), env: layOver(shell.DefaultEnv, cfg.Env), limits: cfg.Limits,
		now: cfg.Now, random: cfg.Random, middleware: cfg.Middleware, onWrite: cfg.OnWrite, rewrite: cfg.Rewrite,
	}
	if cfg.Pool != nil {
		u.pool = cfg.Pool.shared
	}
	if !path.IsAbs(u.dir) {
		return nil, fmt.Errorf("vbash: Dir %q is not absolute", cfg.Dir)
	}
	for name := range cfg.Env {
		if !validEnvName(name) {
			return nil, fmt.Errorf("vbash: %q cannot name an environment variable", name)
		}
	}
	if err := u.name(cfg); err != nil {
		return nil, err
	}
	if cfg.UntimedHooks {
		u.stopClockInHooks()
	}
	if err := u.install(cfg); err != nil {
		return nil, err
	}
	if u.now == nil {
		u.now = time.Now
	}
	if u.random == nil {
		u.random = func(p []byte) { _, _ = rand.Read(p) } // it never fails
	}
	files := cfg.FS
	if files == nil {
		memory := NewFS()
		memory.SetClock(u.now)
		files = memory
	}
	s := u.sandbox(files)
	if err := s.seed(cfg); err != nil {
		return nil, fmt.Errorf("vbash: %w", err)
	}
	return s, nil
}

// install settles which commands there are.
func (u *setup) install(cfg Config) error {
	u.standard, u.programs = standardSet()
	if cfg.Standard == nil && len(cfg.Commands) == 0 {
		return nil
	}
	if cfg.Standard != nil {
		u.standard = maps.Clone(u.standard)
		maps.DeleteFunc(u.standard, func(name string, _ commands.Command) bool { return !cfg.Standard(name) })
		u.programs = world.NewPrograms(slices.Collect(maps.Keys(u.standard)))
	}
	u.host = make(map[string]commands.Command, len(cfg.Commands))
	for _, cmd := range cfg.Commands {
		if cmd.Name == "" || cmd.Name == "." || cmd.Name == ".." || strings.ContainsAny(cmd.Name, "/\x00") || cmd.Run == nil {
			return fmt.Errorf("vbash: command %q needs a file's name and a Run function", cmd.Name)
		}
		u.host[cmd.Name] = cmd
	}
	u.programs = u.programs.With(maps.Keys(u.host))
	return nil
}

// sandbox returns a sandbox over files.
func (u *setup) sandbox(files vfs.FS) *Sandbox {
	fsys := world.New(u.watched(files), u.programs, u.random)
	return &Sandbox{setup: *u, files: files, machine: shell.Machine{
		FS: fsys, Renames: &fsys.Renames, Installed: fsys.Program, Standard: u.standard, Host: u.host,
		Now: u.now, Random: u.random, Names: u.names, Intercept: u.middleware,
	}}
}

// seed writes the starting directory and files.
func (s *Sandbox) seed(cfg Config) error {
	ctx := context.Background()
	if cfg.FS != nil || s.dir != home {
		if err := vfs.MkdirAll(ctx, s.files, s.dir, 0o755); err != nil {
			return err
		}
	}
	switch cfg.FS.(type) {
	case *vfs.Memory, *vfs.Overlay, *vfs.Mounts:
		_ = s.files.Mkdir(ctx, "/tmp", fs.ModeSticky|0o777) // it may exist, or be read-only
	}
	s.writeNames(ctx)
	made := s.dir
	for _, name := range slices.Sorted(maps.Keys(cfg.Files)) {
		if !path.IsAbs(name) {
			return fmt.Errorf("file %q: the path is not absolute", name)
		}
		if dir := path.Dir(name); dir != made {
			if err := vfs.MkdirAll(ctx, s.files, dir, 0o755); err != nil {
				return err
			}
			made = dir
		}
		if err := vfs.WriteFile(ctx, s.files, name, []byte(cfg.Files[name]), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// NewFS returns the files that a sandbox has by default: /tmp, /home/user and a little
// of /etc. It is the usual root for [vfs.NewMounts].
func NewFS() *vfs.Memory { return world.Default() }

// FS returns the sandbox's files, without the /dev and /usr/bin that scripts also see.
func (s *Sandbox) FS() vfs.FS { return s.files }

// Exec runs script as bash -c would: with fresh shell state, over the sandbox's
// files. It waits for the script's background jobs.
//
// A script that fails, or does not parse, is a Result with a nil error. The error
// is not nil only if the run was stopped from outside: by a limit (a [*LimitError],
// with status 126, or 124 for time) or by ctx (status 130). The Result then holds
// the output so far, and the sandbox stays usable.
func (s *Sandbox) Exec(ctx context.Context, script string, opts ...ExecOption) (Result, error) {
	req := s.request(s.env, opts)
	req.Script = script
	return s.exec(ctx, req, s.runFresh)
}

// Run is Exec for a program and its arguments, which no shell reads or expands.
func (s *Sandbox) Run(ctx context.Context, argv []string, opts ...ExecOption) (Result, error) {
	if len(argv) == 0 {
		return Result{}, errors.New("vbash: Run needs a program's name")
	}
	req := s.request(s.env, opts)
	req.Argv = slices.Clone(argv)
	return s.exec(ctx, req, s.runFresh)
}

func (s *Sandbox) runFresh(ctx context.Context, req *shell.Request) shell.Outcome {
	return interp.Run(ctx, &s.machine, req)
}

// exec carries out a request, in a fresh shell or in one that lasts.
func (s *Sandbox) exec(ctx context.Context, req *shell.Request, run func(context.Context, *shell.Request) shell.Outcome) (Result, error) {
	var merged *strings.Builder
	if req.Merged {
		if req.Stdout == nil {
			merged = new(strings.Builder)
			req.Stdout = merged
		}
		req.Stderr = req.Stdout
	}
	out, ok := s.applyRewrite(ctx, req)
	if ok {
		out = run(ctx, req)
	}
	if merged != nil {
		out.Stdout = merged.String()
	}
	return Result{Stdout: out.Stdout, Stderr: out.Stderr, ExitCode: out.Status, Usage: out.Usage}, out.Err
}
