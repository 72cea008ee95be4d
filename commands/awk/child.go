package awk

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/internal/system/pipe"
	"github.com/vbash-dev/vbash/vfs"
)

// pipeEnd is one end of a pipe between awk and a child.
type pipeEnd struct {
	ctx   context.Context
	pipe  *pipe.Pipe
	reads bool
}

func newPipe(ctx context.Context) (r, w *pipeEnd) {
	p := new(pipe.Pipe)
	p.Attach(1, 1)
	return &pipeEnd{ctx, p, true}, &pipeEnd{ctx, p, false}
}

func (e *pipeEnd) Read(p []byte) (int, error)  { return e.ReadContext(e.ctx, p) }
func (e *pipeEnd) Write(p []byte) (int, error) { return e.WriteContext(e.ctx, p) }

func (e *pipeEnd) ReadContext(ctx context.Context, p []byte) (int, error) { return e.pipe.Read(ctx, p) }

func (e *pipeEnd) WriteContext(ctx context.Context, p []byte) (int, error) {
	n, err := e.pipe.Write(ctx, p)
	if errors.Is(err, pipe.ErrBroken) {
		err = vfs.ErrBrokenPipe
	}
	return n, err
}

func (e *pipeEnd) Close() error {
	if e.reads {
		e.pipe.Attach(-1, 0)
	} else {
		e.pipe.Attach(0, -1)
	}
	return nil
}

// child is a shell that runs beside the program.
type child struct {
	done   chan struct{}
	cancel context.CancelFunc
	status int
}

// shell describes the child that runs a command, on awk's own streams.
func (m *machine) shell(command string) system.Child {
	command, _, _ = strings.Cut(command, "\x00")
	child := system.Child{Args: []string{"sh", "-c", command}, Env: m.environ(), Stdin: m.call.Stdin, Stdout: m.stdout, Stderr: m.call.Stderr}
	// The shell is found whatever PATH says, and is still called sh.
	if path := m.getenv("PATH"); !slices.Contains(strings.Split(path, ":"), "/bin") {
		child.Args = []string{"/bin/sh", "-c", command, "sh"}
	}
	return child
}

// startChild runs r's command, with the pipes that r's mode calls for.
func (m *machine) startChild(r *redirect) {
	ctx, cancel := context.WithCancel(m.call.Ctx)
	c, spec := &child{done: make(chan struct{}), cancel: cancel}, m.shell(r.name)
	var ends []io.Closer
	if r.mode != fromCommand {
		theirs, ours := newPipe(m.call.Ctx)
		spec.Stdin, r.to, r.closeWriter, ends = theirs, ours, ours, append(ends, theirs)
	}
	if r.mode != toCommand {
		ours, theirs := newPipe(m.call.Ctx)
		spec.Stdout, r.from, r.closeReader, ends = theirs, newReader(ours), ours, append(ends, theirs)
	}
	sys := m.call.System
	started := m.meter.Budget().Go(func() {
		defer func() {
			for _, end := range ends {
				_ = end.Close() // a pipe's end cannot fail
			}
			close(c.done)
		}()
		var err error
		if c.status, err = sys.Spawn(ctx, spec); err != nil {
			c.status = 127
		}
	})
	if !started {
		cancel()
		m.meter.Exceed(budget.Jobs, m.meter.Budget().Limits.Jobs)
	}
	r.child = c
}

func (c *child) wait() int {
	<-c.done
	c.cancel()
	return c.status
}

func compileSystem(c *compiler, n *node) code {
	command := c.string(n.args[0])
	return code{number: func(m *machine) float64 {
		line := command(m)
		if m.sandbox {
			m.fatalf("'system' function not allowed in sandbox mode")
		}
		m.flushAll()
		if line == "" {
			return 0
		}
		status, err := m.call.Spawn(m.shell(line))
		if err != nil {
			return 127
		}
		return float64(status)
	}}
}
