package vbash

import (
	"context"
	"fmt"
	"sync"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/sandbox/syntaxtree"
	"github.com/vbash-dev/vbash/internal/sandbox/writehook"
	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/vfs"
)

// Write is a change that is about to be made to the files.
type Write struct {
	// Op is "write" (a file is opened to be created or changed), "mkdir", "remove",
	// "rename", "link", "symlink", "mkfifo" or "attrs" (its mode, times or owner).
	Op   string
	Path string // absolute, with symbolic links and ".." resolved
	From string // the existing path, in a rename or a link
}

// stopClockInHooks wraps the hooks so that the time spent in them is not the run's.
func (u *setup) stopClockInHooks() {
	if onWrite := u.onWrite; onWrite != nil {
		u.onWrite = func(ctx context.Context, w Write) error {
			defer pause(ctx)()
			return onWrite(ctx, w)
		}
	}
	if middleware := u.middleware; middleware != nil {
		u.middleware = func(ctx context.Context, call Call, next func() int) error {
			resume := pause(ctx)
			defer func() { resume() }()
			return middleware(ctx, call, func() int {
				resume()
				defer func() { resume = pause(ctx) }()
				return next()
			})
		}
	}
}

// pause stops the clock of the run that ctx belongs to, if any. Only the first call of
// resume counts.
func pause(ctx context.Context) (resume func()) {
	if b := budget.From(ctx); b != nil {
		return sync.OnceFunc(b.Pause())
	}
	return func() {}
}

// watched returns files as scripts are to reach them.
func (u *setup) watched(files vfs.FS) vfs.FS {
	onWrite := u.onWrite
	if onWrite == nil {
		return files
	}
	return writehook.New(files, func(ctx context.Context, op, path, from string) error {
		return onWrite(ctx, Write{op, path, from})
	})
}

// applyRewrite puts a request's script through Config.Rewrite. If it then must not
// run, the outcome says why.
func (s *Sandbox) applyRewrite(ctx context.Context, req *shell.Request) (out shell.Outcome, ok bool) {
	if s.rewrite == nil || req.Argv != nil {
		return out, true
	}
	var refusal error
	out.Err = underBudget(ctx, req.Limits, func(m *budget.Meter) error {
		if tree, err := syntaxtree.Parse(m, req.Script); err != nil {
			out.Status, refusal = statusSyntax, fmt.Errorf("-c: syntax error: %w", err)
		} else {
			req.Script, refusal = tree.Rewrite(func() error { return s.rewrite(m.Context(), tree.File) })
			out.Status = statusRefused
		}
		m.Check()
		return nil
	})
	if out.Err != nil {
		return req.Refuse(out.Err), false
	}
	if refusal != nil {
		req.Explain(&out, refusal)
	}
	return out, refusal == nil
}

// The statuses of a script that did not start.
const (
	statusSyntax  = 2
	statusRefused = 126
)
