package rpc

import (
	"context"
	"io"
	"sync"
	"sync/atomic"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/vfs"
)

// family is what a sandbox shares with its forks.
type family struct {
	hosts       []*vfs.Host
	folders     map[string]string // the host's folder under each overlay, by mount point
	maxCommands int64
	members     atomic.Int64
}

func (f *family) closeHosts() {
	for _, host := range f.hosts {
		_ = host.Close() // Each file has been closed by itself.
	}
}

// runner is what a sandbox and a shell both do.
type runner interface {
	Exec(ctx context.Context, script string, opts ...vbash.ExecOption) (vbash.Result, error)
	Checkpoint(ctx context.Context) (*vbash.Checkpoint, error)
	Rollback(ctx context.Context, to *vbash.Checkpoint) error
	Save(ctx context.Context, w io.Writer, since *vbash.Checkpoint) (*vbash.Checkpoint, error)
	Load(ctx context.Context, r io.Reader) (*vbash.Checkpoint, error)
}

// box is a sandbox that the client holds.
type box struct {
	*family
	id        int64
	life      context.Context // ends when the client releases it
	end       context.CancelFunc
	shells    map[int64]bool // guarded by the server's lock
	toolShell func() *session

	mu      sync.Mutex // guards the two below, which a new command replaces
	current *vbash.Sandbox
	config  vbash.Config
}

// session is a shell that the client holds.
type session struct {
	box   *box
	id    int64
	shell *vbash.Shell
	life  context.Context
	end   context.CancelFunc
	kit   toolKit
}

func (s *server) adopt(sandbox *vbash.Sandbox, cfg vbash.Config, f *family) handle {
	b := &box{family: f, current: sandbox, config: cfg, shells: map[int64]bool{}}
	b.life, b.end = context.WithCancel(context.Background())
	b.toolShell = sync.OnceValue(func() *session { return s.newSession(b) })
	f.members.Add(1)
	s.register(b, &b.id)
	return handle{b.id}
}

func (b *box) latest() (*vbash.Sandbox, vbash.Config) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.current, b.config
}

func (b *box) close() {
	b.end()
	if b.members.Add(-1) == 0 {
		b.closeHosts()
	}
}

func (s *server) newSession(b *box) *session {
	sandbox, _ := b.latest()
	shell := &session{box: b, shell: sandbox.NewShell()}
	shell.life, shell.end = context.WithCancel(b.life)
	s.register(shell, &shell.id)
	s.mu.Lock()
	defer s.mu.Unlock()
	b.shells[shell.id] = true
	return shell
}

func (s *session) close() {
	s.end()
	_ = s.shell.Close() // it never fails
}

// targetParams starts the parameters of each method that takes a sandbox or a shell.
type targetParams struct{ Target int64 }

// target is the sandbox or the shell that a request is about.
type target struct {
	*box
	runner
	sandbox *vbash.Sandbox
	session *session // nil for a sandbox
}

// boxKey is the key in a run's context of its *box, which the client's commands are told of.
type boxKey struct{}

// on calls do with a request's target, under a context that ends if that is released.
func (s *server) on(ctx context.Context, p targetParams, do func(context.Context, target) (any, error)) (any, error) {
	var t target
	var life context.Context
	if shell, err := find[*session](s, p.Target, "shell"); err == nil {
		t, life = target{shell.box, shell.shell, shell.shell.Sandbox(), shell}, shell.life
	} else {
		b, err := find[*box](s, p.Target, "sandbox or shell")
		if err != nil {
			return nil, err
		}
		sandbox, _ := b.latest()
		t, life = target{b, sandbox, sandbox, nil}, b.life
	}
	ctx, cancel := context.WithCancel(context.WithValue(ctx, boxKey{}, t.box))
	defer cancel()
	defer context.AfterFunc(life, cancel)()
	return do(ctx, t)
}

func (s *server) shell(ctx context.Context, p targetParams) (any, error) {
	return s.on(ctx, p, func(_ context.Context, t target) (any, error) { return handle{s.newSession(t.box).id}, nil })
}
