package shell

import (
	"context"
	"sync"
	"time"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/internal/system/world"
	"github.com/vbash-dev/vbash/vfs"
)

// Machine is what the shells of one sandbox share.
type Machine struct {
	FS      vfs.FS
	Renames *world.RenameLog // of FS
	// Installed says which command a file in /usr/bin is.
	Installed func(info vfs.Info) (name string, ok bool)
	// Standard holds the commands that run in the shell's goroutine. Those in Host
	// get one of their own, so that they can be abandoned, and take precedence.
	Standard, Host map[string]commands.Command
	Now            func() time.Time
	Random         func(p []byte)
	Names          system.Names
	// Intercept, if set, wraps each command that a shell is about to run.
	Intercept func(ctx context.Context, call Call, next func() int) error

	mu        sync.Mutex
	processes map[int]*Process
	lastPid   int
	locks     []fileLock
}

// Call describes a command to Machine.Intercept.
type Call struct {
	Args []string
	Kind string // "builtin", "function" or "program"
	Dir  string
	Line int
}
