package interp

import (
	"context"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/vfs"
)

// commandView is the system.System that a command is given. It reads the state of the
// shell, which is safe because the shell waits for the command.
type commandView struct {
	sh       *shell.State
	path     string // of the program, which is its $_
	last     bool   // the shell's process ends with this command
	replaces bool   // it is run as by exec, which takes the shell out of SHLVL
	process  commands.Process
	image    shell.Image
}

func (v *commandView) LookupEnv(name string) (string, bool) {
	if name == "_" && v.sh.Vars.GivenEnv == nil {
		return v.path, true
	}
	value, ok := v.sh.Vars.LookupEnv(name)
	if v.replaces && name == "SHLVL" {
		level, _ := strconv.Atoi(value)
		return strconv.Itoa(max(level-1, 0)), ok
	}
	return value, ok
}

func (v *commandView) Environ() []string {
	if v.sh.Vars.GivenEnv != nil {
		return v.sh.Vars.Environ()
	}
	env := v.sh.Vars.Environ()
	if i := slices.IndexFunc(env, func(entry string) bool { return strings.HasPrefix(entry, "SHLVL=") }); i >= 0 {
		level, _ := v.LookupEnv("SHLVL")
		env[i] = "SHLVL=" + level
	}
	return append(env, "_="+v.path)
}

func (v *commandView) Now() time.Time  { return v.sh.Now() }
func (v *commandView) Random(p []byte) { v.sh.Random(p) }

func (v *commandView) Names() system.Names { return v.sh.Names }

func (v *commandView) Kernel() system.Kernel { return v.sh.Kernel(v.last) }

// Spawn runs a program for the command, in a subshell with the streams that the command chose.
func (v *commandView) Spawn(ctx context.Context, c system.Child) (status int, err error) {
	if len(c.Args) == 0 {
		return 0, fs.ErrNotExist
	}
	child := v.sh.Fork(ctx)
	if c.Replaces && v.last {
		child.TakeOver(v.sh)
	}
	for _, signal := range c.Ignored {
		child.Traps.Set(signal, "", true)
	}
	child.Traps.Forget()
	var adapters []*adapter
	for fd, stream := range []any{c.Stdin, c.Stdout, c.Stderr} {
		if s, ok := streamOf(stream); ok {
			child.Files.Set(fd, s)
		} else if stream != nil {
			adapters = append(adapters, newAdapter(stream, fd == 0))
			child.Files.Set(fd, shell.NewStream(adapters[len(adapters)-1]))
		}
	}
	if c.Signals != nil {
		defer forwardSignals(child, c.Signals)()
	}
	status = runProcess(child, func() { child.Status, err = become(child, c) })
	for _, a := range adapters {
		a.finish(ctx)
	}
	return status, err
}

// argumentCost is what an argument takes in the lists that a command and its parent keep.
const argumentCost = 64

// become runs a program in a subshell that was made for it, as execvp(3) would after a fork.
func become(sh *shell.State, c system.Child) (int, error) {
	sh.Descend()
	sh.Meter.Step()
	sh.Meter.Alloc(argumentCost * (len(c.Args) + len(c.Env)))
	if c.Env != nil {
		sh.Vars.GivenEnv = c.Env
	}
	if c.Dir != "" {
		dir, err := vfs.Realpath(sh.Ctx, sh.FS, c.Dir)
		if err != nil {
			return 0, err
		}
		sh.Dirs.Real = dir
	}
	path := c.Args[0]
	if !strings.Contains(path, "/") {
		search, ok := sh.Vars.LookupEnv("PATH")
		if !ok {
			search = "/bin:/usr/bin"
		}
		path = sh.Paths.Search(path, search)
	}
	sh.Next.EndsProcess = true
	return execute(sh, path, c.Args)
}

// forwardSignals sends signals to the shell and all that it starts, until stop is called.
func forwardSignals(sh *shell.State, signals <-chan int) (stop func()) {
	sh.LeadGroup()
	machine, leader, done := sh.Machine, sh.Proc, make(chan struct{})
	sh.Meter.Budget().Help(func() {
		for {
			select {
			case signal, ok := <-signals:
				if !ok {
					return
				}
				if signal > 0 {
					machine.SignalGroup(leader, signal)
				}
			case <-done:
				return
			}
		}
	})
	return func() { close(done) }
}

// streamOf returns a new reference to the descriptor that a command's stream stands for.
func streamOf(stream any) (*shell.Stream, bool) {
	if f, ok := stream.(*gatedFile); ok {
		stream = f.file
	}
	return shell.StreamBehind(stream)
}

// adapter makes a command's own reader or writer a descriptor of its child.
type adapter struct {
	shell.PipeLike
	mu     sync.Mutex
	r      io.Reader
	w      io.Writer
	dead   atomic.Bool
	closed chan struct{}
}

func newAdapter(stream any, reads bool) *adapter {
	a := &adapter{closed: make(chan struct{})}
	if reads {
		a.r = stream.(io.Reader)
	} else {
		a.w = stream.(io.Writer)
	}
	return a
}

// Stat lets a reader, such as the empty input of xargs, say what kind of file it is.
func (a *adapter) Stat() (vfs.Info, error) {
	if file, ok := a.r.(interface{ Stat() (vfs.Info, error) }); ok && !a.dead.Load() {
		return file.Stat()
	}
	return a.PipeLike.Stat()
}

func (a *adapter) ReadContext(ctx context.Context, p []byte) (int, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch blocker, ok := a.r.(vfs.Blocker); {
	case a.r == nil:
		return 0, vfs.ErrBadFile
	case a.dead.Load():
		return 0, io.EOF
	case ok:
		return blocker.ReadContext(ctx, p)
	}
	return a.r.Read(p)
}

func (a *adapter) WriteContext(ctx context.Context, p []byte) (int, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch blocker, ok := a.w.(vfs.Blocker); {
	case a.w == nil:
		return 0, vfs.ErrBadFile
	case a.dead.Load():
		return 0, vfs.ErrBrokenPipe
	case ok:
		return blocker.WriteContext(ctx, p)
	}
	return a.w.Write(p)
}

func (a *adapter) Close() error {
	close(a.closed)
	return nil
}

// finish is called when the child has ended. It waits for the child's jobs to finish writing,
// and then cuts the adapter off, since the command's stream is about to become invalid.
func (a *adapter) finish(ctx context.Context) {
	if a.w != nil {
		select {
		case <-a.closed:
		case <-ctx.Done():
		}
		a.mu.Lock()
		defer a.mu.Unlock()
	}
	a.dead.Store(true)
}
