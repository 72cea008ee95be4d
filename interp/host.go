package interp

import (
	"context"
	"errors"
	"io/fs"
	"sync"
	"time"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/vfs"
)

// hostGrace is how long a host's command has to return once its context has ended.
const hostGrace = 100 * time.Millisecond

// runHost runs a host's command in a goroutine of its own, so that one which
// ignores its context can be left behind.
func runHost(sh *shell.State, cmd commands.Command, path string, args []string) int {
	sh.Next.EndsProcess = false
	child := sh.Fork(sh.Ctx)
	child.Traps.Forget()
	return waitFor(sh, child, func() {
		ctx, cancel := context.WithCancel(child.Ctx)
		g := &gate{ctx: ctx, view: commandView{sh: child, path: path, image: shell.Image{Path: path, Args: args}}}
		child.Proc.Exec(&g.view.image)
		defer g.shut(cancel)
		p := &commands.Process{
			Args: append([]string(nil), args...), FS: gatedFS{g, child.FS}, Dir: child.Dirs.Real, Umask: child.Files.Umask, System: g,
			Stdin: &gatedFile{g, child.Files.Port(ctx, 0)}, Stdout: &gatedFile{g, child.Files.Port(ctx, 1)}, Stderr: &gatedFile{g, child.Files.Port(ctx, 2)},
		}
		done := make(chan int, 1)
		go func() {
			status := 1 // This stands if the command calls runtime.Goexit.
			defer func() { done <- status }()
			status = invoke(ctx, cmd, p)
		}()
		select {
		case child.Status = <-done:
		case <-ctx.Done():
			select {
			case <-done:
			case <-time.After(hostGrace):
			}
		}
	})
}

// errEnded is what a host's command gets from its Process once it is over.
var errEnded = errors.New("the command has ended")

// gate stands between a host's command and the sandbox. Every call on the command's Process
// goes through it, so that a command which was left behind can no longer reach anything.
type gate struct {
	ctx  context.Context
	view commandView

	mu     sync.Mutex
	closed bool
	inside sync.WaitGroup
	files  map[*gatedFile]bool // opened and not yet closed
}

// enter reports whether the gate is open. If so, the caller calls inside.Done.
func (g *gate) enter() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.closed {
		g.inside.Add(1)
	}
	return !g.closed
}

// shut closes the gate, waits for the calls that are inside, and closes what was left open.
func (g *gate) shut(cancel context.CancelFunc) {
	g.mu.Lock()
	g.closed = true
	g.mu.Unlock()
	cancel()
	g.inside.Wait()
	for f := range g.files {
		_ = f.file.Close() // The command that could have been told of a failure is gone.
	}
}

// through calls f if the gate is open, with a context that ends with the command.
func through[T any](g *gate, ctx context.Context, f func(ctx context.Context) (T, error)) (result T, err error) {
	if !g.enter() {
		return result, errEnded
	}
	defer g.inside.Done()
	if budget.From(ctx) == nil {
		ctx = g.ctx
	}
	return f(ctx)
}

func (g *gate) do(ctx context.Context, f func(ctx context.Context) error) error {
	_, err := through(g, ctx, func(ctx context.Context) (struct{}, error) { return struct{}{}, f(ctx) })
	return err
}

func (g *gate) LookupEnv(name string) (string, bool) {
	if !g.enter() {
		return "", false
	}
	defer g.inside.Done()
	return g.view.LookupEnv(name)
}

func (g *gate) Environ() []string {
	if !g.enter() {
		return nil
	}
	defer g.inside.Done()
	return g.view.Environ()
}

func (g *gate) Now() time.Time      { return g.view.Now() }
func (g *gate) Names() system.Names { return g.view.Names() }
func (g *gate) Random(p []byte)     { g.view.Random(p) }

func (g *gate) Kernel() system.Kernel { return g.view.sh.Kernel(true) }

func (g *gate) Spawn(ctx context.Context, child system.Child) (int, error) {
	return through(g, ctx, func(ctx context.Context) (int, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(g.ctx, cancel)()
		return g.view.Spawn(ctx, child)
	})
}

type gatedFS struct {
	*gate
	fs vfs.FS
}

func (g gatedFS) Open(ctx context.Context, name string, flag vfs.Flag, perm fs.FileMode) (vfs.File, error) {
	return through(g.gate, ctx, func(ctx context.Context) (vfs.File, error) {
		file, err := g.fs.Open(ctx, name, flag, perm)
		if err != nil {
			return nil, err
		}
		f := &gatedFile{g.gate, file}
		g.mu.Lock()
		defer g.mu.Unlock()
		if g.files == nil {
			g.files = map[*gatedFile]bool{}
		}
		g.files[f] = true
		return f, nil
	})
}

func (g gatedFS) Stat(ctx context.Context, name string) (vfs.Info, error) {
	return through(g.gate, ctx, func(ctx context.Context) (vfs.Info, error) { return g.fs.Stat(ctx, name) })
}

func (g gatedFS) Lstat(ctx context.Context, name string) (vfs.Info, error) {
	return through(g.gate, ctx, func(ctx context.Context) (vfs.Info, error) { return vfs.Lstat(ctx, g.fs, name) })
}

func (g gatedFS) ReadDir(ctx context.Context, name string) ([]vfs.Info, error) {
	return through(g.gate, ctx, func(ctx context.Context) ([]vfs.Info, error) { return g.fs.ReadDir(ctx, name) })
}

func (g gatedFS) Readlink(ctx context.Context, name string) (string, error) {
	return through(g.gate, ctx, func(ctx context.Context) (string, error) { return vfs.Readlink(ctx, g.fs, name) })
}

func (g gatedFS) Mkdir(ctx context.Context, name string, perm fs.FileMode) error {
	return g.do(ctx, func(ctx context.Context) error { return g.fs.Mkdir(ctx, name, perm) })
}

func (g gatedFS) Mkfifo(ctx context.Context, name string, perm fs.FileMode) error {
	return g.do(ctx, func(ctx context.Context) error { return vfs.Mkfifo(ctx, g.fs, name, perm) })
}

func (g gatedFS) Remove(ctx context.Context, name string) error {
	return g.do(ctx, func(ctx context.Context) error { return g.fs.Remove(ctx, name) })
}

func (g gatedFS) Rename(ctx context.Context, oldname, newname string) error {
	return g.do(ctx, func(ctx context.Context) error { return g.fs.Rename(ctx, oldname, newname) })
}

func (g gatedFS) Symlink(ctx context.Context, target, name string) error {
	return g.do(ctx, func(ctx context.Context) error { return vfs.Symlink(ctx, g.fs, target, name) })
}

func (g gatedFS) Link(ctx context.Context, oldname, newname string) error {
	return g.do(ctx, func(ctx context.Context) error { return vfs.Link(ctx, g.fs, oldname, newname) })
}

func (g gatedFS) SetAttrs(ctx context.Context, name string, attrs vfs.Attrs) error {
	return g.do(ctx, func(ctx context.Context) error { return vfs.SetAttrs(ctx, g.fs, name, attrs) })
}

type gatedFile struct {
	gate *gate
	file vfs.File
}

func (f *gatedFile) Read(p []byte) (int, error)  { return f.ReadContext(f.gate.ctx, p) }
func (f *gatedFile) Write(p []byte) (int, error) { return f.WriteContext(f.gate.ctx, p) }

func (f *gatedFile) ReadContext(ctx context.Context, p []byte) (int, error) {
	return through(f.gate, ctx, func(ctx context.Context) (int, error) {
		if blocker, ok := f.file.(vfs.Blocker); ok {
			return blocker.ReadContext(ctx, p)
		}
		return f.file.Read(p)
	})
}

func (f *gatedFile) WriteContext(ctx context.Context, p []byte) (int, error) {
	return through(f.gate, ctx, func(ctx context.Context) (int, error) {
		if blocker, ok := f.file.(vfs.Blocker); ok {
			return blocker.WriteContext(ctx, p)
		}
		return f.file.Write(p)
	})
}

// Unread implements system.Unreader.
func (f *gatedFile) Unread(data []byte) {
	_ = f.gate.do(f.gate.ctx, func(context.Context) error { // After the end, nobody is left to read.
		if stream, ok := shell.StreamBehind(f.file); ok {
			stream.Unread(data)
			stream.Release()
		}
		return nil
	})
}

func (f *gatedFile) Seek(offset int64, whence int) (int64, error) {
	return through(f.gate, f.gate.ctx, func(context.Context) (int64, error) { return f.file.Seek(offset, whence) })
}

func (f *gatedFile) Stat() (vfs.Info, error) {
	return through(f.gate, f.gate.ctx, func(context.Context) (vfs.Info, error) { return f.file.Stat() })
}

func (f *gatedFile) Truncate(size int64) error {
	return f.gate.do(f.gate.ctx, func(context.Context) error { return f.file.Truncate(size) })
}

func (f *gatedFile) Close() error {
	return f.gate.do(f.gate.ctx, func(context.Context) error {
		f.gate.mu.Lock()
		delete(f.gate.files, f)
		f.gate.mu.Unlock()
		return f.file.Close()
	})
}
