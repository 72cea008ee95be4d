package rpc

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/curl"
	"github.com/vbash-dev/vbash/vfs"
)

type createParams struct {
	Files      map[string]fileParams
	Mounts     []mountParams
	Cwd        string
	Env        map[string]string
	User       string
	Hostname   string
	Limits     limitParams
	Hardened   bool
	Python     bool
	JavaScript bool
	Network    []struct {
		Prefix  string
		Methods []string
	}
	Standard []string // nil allows all
	Commands []commandParams
}

type commandParams struct{ Name, Summary string }

type fileParams struct {
	Data    data
	Lazy    bool
	Mode    *fs.FileMode
	MtimeMs *int64
}

type mountParams struct{ Host, Path, Mode string }

type limitParams struct {
	TimeoutMs, JobTimeoutMs                                      int64
	Memory, FileBytes, Files, Output, Depth, Jobs, Script, Steps int64
	Commands, LoopTurns                                          int64
}

// over lays the limits that were given over others.
func (l limitParams) over(under vbash.Limits) vbash.Limits {
	return vbash.Limits{
		Timeout: cmp.Or(milliseconds(l.TimeoutMs), under.Timeout), JobTimeout: cmp.Or(milliseconds(l.JobTimeoutMs), under.JobTimeout),
		Memory: cmp.Or(l.Memory, under.Memory), FileBytes: cmp.Or(l.FileBytes, under.FileBytes), Files: cmp.Or(l.Files, under.Files),
		Output: cmp.Or(l.Output, under.Output), Depth: cmp.Or(l.Depth, under.Depth), Jobs: cmp.Or(l.Jobs, under.Jobs),
		Script: cmp.Or(l.Script, under.Script), Steps: cmp.Or(l.Steps, under.Steps), LoopTurns: l.LoopTurns,
	}
}

func milliseconds(n int64) time.Duration {
	const centuries = 1 << 43
	return time.Duration(max(min(n, centuries), -1)) * time.Millisecond
}

func (s *server) create(ctx context.Context, p createParams) (_ any, err error) {
	family := &family{folders: map[string]string{}, maxCommands: p.Limits.Commands}
	defer func() {
		if err != nil {
			family.closeHosts()
		}
	}()
	cfg, err := s.config(ctx, &p)
	if err != nil {
		return nil, err
	}
	root, err := s.rootOf(ctx, p.Files)
	if err != nil {
		return nil, err
	}
	cfg.FS, err = family.mount(root, p.Mounts)
	if err != nil {
		return nil, err
	}
	sandbox, err := vbash.New(cfg)
	if err != nil {
		return nil, err
	}
	if err := seed(ctx, sandbox.FS(), p.Files); err != nil {
		return nil, err
	}
	return s.adopt(sandbox, cfg, family), nil
}

// config returns all of a sandbox's configuration but its files.
func (s *server) config(ctx context.Context, p *createParams) (cfg vbash.Config, err error) {
	cfg = vbash.Config{Dir: p.Cwd, Env: p.Env, User: p.User, Hostname: p.Hostname}
	if p.Hardened {
		cfg.Limits = vbash.HardenedLimits()
	}
	cfg.Limits = p.Limits.over(cfg.Limits)
	if p.Limits.Commands > 0 {
		cfg.Middleware = countCommand
	}
	extras := Extras{Python: p.Python, JavaScript: p.JavaScript}
	for _, rule := range p.Network {
		extras.Network = append(extras.Network, curl.Rule{Prefix: rule.Prefix, Methods: rule.Methods})
	}
	cfg.Commands, err = s.Commands(ctx, extras)
	if p.Standard != nil {
		cfg.Standard = func(name string) bool { return slices.Contains(p.Standard, name) }
		// The database is the one command that is there without being asked for.
		cfg.Commands = slices.DeleteFunc(cfg.Commands, func(c commands.Command) bool { return c.Name == "sqlite3" && !cfg.Standard(c.Name) })
	}
	for _, c := range p.Commands {
		cfg.Commands = append(cfg.Commands, s.command(c))
	}
	return cfg, err
}

func (s *server) command(p commandParams) commands.Command {
	return commands.Command{Name: p.Name, Summary: p.Summary, Run: s.runOnClient(p.Name)}
}

type defineParams struct {
	targetParams
	commandParams
}

// define adds a command. A sandbox's commands are fixed, so a new one takes over its files.
func (s *server) define(ctx context.Context, p defineParams) (any, error) {
	return s.on(ctx, p.targetParams, func(_ context.Context, t target) (any, error) {
		t.mu.Lock()
		defer t.mu.Unlock()
		cfg := t.config
		cfg.FS, cfg.Commands = t.current.FS(), append(slices.Clone(cfg.Commands), s.command(p.commandParams))
		sandbox, err := vbash.New(cfg)
		if err == nil {
			t.current, t.config = sandbox, cfg
		}
		return nil, err
	})
}

// seed writes the files that are not lazy.
func seed(ctx context.Context, fsys vfs.FS, files map[string]fileParams) error {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file := files[name]
		if file.Lazy {
			continue
		}
		err := vfs.MkdirAll(ctx, fsys, path.Dir(name), 0o755)
		if err == nil {
			err = vfs.WriteFile(ctx, fsys, name, file.Data, 0o644)
		}
		if err == nil && (file.Mode != nil || file.MtimeMs != nil) {
			err = vfs.SetAttrs(ctx, fsys, name, vfs.Attrs{Mode: file.Mode, ModTime: file.modTime()})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f fileParams) modTime() *time.Time {
	if f.MtimeMs == nil {
		return nil
	}
	return new(time.UnixMilli(*f.MtimeMs))
}

// rootOf returns a sandbox's usual files, over the lazy ones if there are any.
func (s *server) rootOf(ctx context.Context, files map[string]fileParams) (vfs.FS, error) {
	entries := map[string]vfs.Lazy{}
	for name, file := range files {
		if !path.IsAbs(name) {
			return nil, invalid("file %q: the path is not absolute", name)
		}
		if file.Lazy {
			entries[path.Clean(name)] = vfs.Lazy{
				Load: s.loadFromClient(name), Mode: *cmp.Or(file.Mode, new(fs.FileMode)), ModTime: *cmp.Or(file.modTime(), new(time.Now())),
			}
		}
	}
	usual := vbash.NewFS()
	if len(entries) == 0 {
		return usual, nil
	}
	lazy, err := vfs.NewLazy(entries)
	if err != nil {
		return nil, err
	}
	root := vfs.NewOverlay(sizedOnStat{lazy})
	return root, fs.WalkDir(vfs.ToFS(ctx, usual), ".", func(name string, entry fs.DirEntry, err error) error {
		name = path.Join("/", name)
		if _, isLazy := entries[name]; err != nil || isLazy {
			return err
		}
		if entry.IsDir() {
			return vfs.MkdirAll(ctx, root, name, 0o755)
		}
		content, _ := vfs.ReadFile(ctx, usual, name) // It is in memory.
		return vfs.WriteFile(ctx, root, name, content, 0o644)
	})
}

// sizedOnStat loads a lazy file when it is asked about by name, since the client gives no
// size. A listing loads nothing.
type sizedOnStat struct{ vfs.FS }

func (l sizedOnStat) Stat(ctx context.Context, name string) (vfs.Info, error) {
	f, err := l.Open(ctx, name, vfs.Read, 0)
	if err != nil {
		return vfs.Info{}, err
	}
	defer func() { _ = f.Close() }() // it was only read
	return f.Stat()
}

// mount opens folders of the host, and joins them to root.
func (f *family) mount(root vfs.FS, params []mountParams) (vfs.FS, error) {
	var mounts []vfs.Mount
	for _, m := range params {
		m.Mode, m.Path = cmp.Or(m.Mode, "overlay"), path.Clean(m.Path)
		if !slices.Contains([]string{"overlay", "readonly", "writable"}, m.Mode) {
			return nil, invalid("mount %s: the mode %q is not overlay, readonly or writable", m.Path, m.Mode)
		}
		host, err := vfs.OpenHost(m.Host, m.Mode == "writable")
		if err != nil {
			return nil, err
		}
		f.hosts = append(f.hosts, host)
		mount := vfs.Mount{Path: m.Path, FS: host}
		if m.Mode == "overlay" {
			mount.FS, f.folders[m.Path] = vfs.NewOverlay(host), m.Host
		}
		mounts = append(mounts, mount)
	}
	if len(mounts) == 0 {
		return root, nil
	}
	return vfs.NewMounts(root, mounts...)
}
