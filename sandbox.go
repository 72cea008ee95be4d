package vbash

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/standard"
	"github.com/vbash-dev/vbash/internal/world"
	"github.com/vbash-dev/vbash/interp"
	"github.com/vbash-dev/vbash/vfs"
)

// Sandbox is a file system and the commands that run over it. It is safe for
// concurrent use, and holds nothing that needs closing.
type Sandbox struct {
	machine shell.Machine
	files   vfs.FS
	dir     string
	env     []string
	limits  Limits
}

const home = "/home/user"

var defaultEnv = []string{"HOME=" + home, "LANG=C.UTF-8", "PATH=/usr/local/bin:/usr/bin:/bin", "TZ=UTC", "USER=user"}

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
	s := &Sandbox{files: cfg.FS, dir: path.Clean(cmp.Or(cfg.Dir, home)), limits: cfg.Limits}
	if !path.IsAbs(s.dir) {
		return nil, fmt.Errorf("vbash: Dir %q is not absolute", cfg.Dir)
	}
	for name := range cfg.Env {
		if !validEnvName(name) {
			return nil, fmt.Errorf("vbash: %q cannot name an environment variable", name)
		}
	}
	s.env = layOver(defaultEnv, cfg.Env)
	if s.files == nil {
		memory := world.Default()
		if s.files = memory; cfg.Now != nil {
			memory.SetClock(cfg.Now)
		}
	}
	if err := s.assemble(cfg); err != nil {
		return nil, err
	}
	if err := s.seed(cfg); err != nil {
		return nil, fmt.Errorf("vbash: %w", err)
	}
	return s, nil
}

// assemble fills in what the sandbox's shells share.
func (s *Sandbox) assemble(cfg Config) error {
	m := &s.machine
	set, programs := standardSet()
	m.Standard, m.Now, m.Random, m.Intercept = set, cfg.Now, cfg.Random, cfg.Middleware
	if m.Now == nil {
		m.Now = time.Now
	}
	if m.Random == nil {
		m.Random = func(p []byte) { _, _ = rand.Read(p) } // it never fails
	}
	if len(cfg.Commands) > 0 {
		m.Host = make(map[string]commands.Command, len(cfg.Commands))
		names := slices.Collect(maps.Keys(set))
		for _, cmd := range cfg.Commands {
			if cmd.Name == "" || cmd.Name == "." || cmd.Name == ".." || strings.ContainsAny(cmd.Name, "/\x00") || cmd.Run == nil {
				return fmt.Errorf("vbash: command %q needs a file's name and a Run function", cmd.Name)
			}
			m.Host[cmd.Name], names = cmd, append(names, cmd.Name)
		}
		slices.Sort(names)
		programs = world.NewPrograms(slices.Compact(names))
	}
	fsys := world.New(s.files, programs, m.Random)
	m.FS, m.Installed = fsys, fsys.Program
	return nil
}

// seed writes the starting directory and files.
func (s *Sandbox) seed(cfg Config) error {
	ctx := context.Background()
	if cfg.FS != nil || s.dir != home {
		if err := vfs.MkdirAll(ctx, s.files, s.dir, 0o755); err != nil {
			return err
		}
	}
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
	return result(interp.Run(ctx, &s.machine, req))
}

// Run is Exec for a program and its arguments, which no shell reads or expands.
func (s *Sandbox) Run(ctx context.Context, argv []string, opts ...ExecOption) (Result, error) {
	if len(argv) == 0 {
		return Result{}, errors.New("vbash: Run needs a program's name")
	}
	req := s.request(s.env, opts)
	req.Argv = slices.Clone(argv)
	return result(interp.Run(ctx, &s.machine, req))
}

func result(out shell.Outcome) (Result, error) {
	return Result{Stdout: out.Stdout, Stderr: out.Stderr, ExitCode: out.Status, Usage: out.Usage}, out.Err
}
