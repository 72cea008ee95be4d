package sys

import (
	"cmp"
	"errors"
	"strconv"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/vfs"
)

const utilLinux = " from util-linux 2.38.1"

// The statuses of sysexits.h that flock uses.
const (
	badUsage    = 64
	badData     = 65
	noInput     = 66
	unavailable = 69
)

var flockSpec = &tool.Spec{
	Name: "flock", Summary: "Lock a file while a command runs, or a descriptor until it is closed.",
	Usage: "[OPTION]... FILE COMMAND [ARG]... | FILE -c SCRIPT | DESCRIPTOR", Version: "flock" + utilLinux,
	InOrder: true, UsageStatus: badUsage, Run: flock,
	Options: []tool.Option{
		{Spec: "-s, --shared", Help: "take a lock that other readers may share"},
		{Spec: "-x, -e, --exclusive", Help: "take the only lock (the default)"},
		{Spec: "-u, --unlock", Help: "give the lock up"},
		{Spec: "-n, --nonblock, --nb", Help: "fail if the lock is taken"},
		{Spec: "-w, --timeout, --wait=SECONDS", Help: "fail after waiting this long"},
		{Spec: "-E, --conflict-exit-code=N", Help: "the status of such a failure, not 1"},
		{Spec: "-o, --close", Help: "no effect: COMMAND never inherits the lock"},
		{Spec: "-F, --no-fork", Help: tool.Unsupported},
		{Spec: "--verbose", Help: tool.Unsupported},
	},
	Notes: "Locks hold among the scripts of one sandbox. The host does not see them.",
}

func flock(c *tool.Call) int {
	conflict, err := strconv.ParseUint(c.Value("E", "1"), 10, 8)
	if err != nil {
		c.Fatalf(badUsage, "invalid exit code: '%s'", c.Value("E", ""))
	}
	patience, err := strconv.ParseFloat(c.Value("w", "inf"), 64)
	if err != nil {
		c.Fatalf(badUsage, "invalid timeout value: '%s'", c.Value("w", ""))
	}
	if c.Has("n") {
		patience = 0
	}
	if len(c.Operands) == 0 {
		return c.UsageError("not enough arguments")
	}
	command := c.Operands[1:]
	if len(command) > 0 && (command[0] == "-c" || command[0] == "--command") {
		if len(command) != 2 {
			c.Fatalf(badUsage, "%s requires exactly one command argument", command[0])
		}
		command = []string{cmp.Or(c.Getenv("SHELL"), "/bin/sh"), "-c", command[1]}
	}
	file := openLock(c, c.Operands[0], len(command) == 0)
	defer func() { _ = file.Close() }() // nothing was written
	if !takeLock(c, file, patience) {
		return int(conflict)
	}
	if len(command) == 0 {
		return 0
	}
	defer c.System.Kernel().Lock(file, system.Unlock)
	status, err := c.Spawn(system.Child{Args: command})
	if err != nil {
		c.Fatalf(unavailable, "failed to execute %s: %s", command[0], vfs.Reason(err))
	}
	return status
}

func openLock(c *tool.Call, name string, descriptor bool) vfs.File {
	if descriptor {
		fd, err := strconv.Atoi(name)
		if err != nil {
			c.Fatalf(badUsage, "bad file descriptor: '%s'", name)
		}
		file, err := c.OpenFile("/dev/fd/"+strconv.Itoa(fd), vfs.Read)
		if err != nil {
			c.Fatalf(badData, "%s: Bad file descriptor", name)
		}
		return file
	}
	file, err := c.OpenFile(name, vfs.Read|vfs.Create)
	if errors.Is(err, vfs.ErrIsDir) {
		file, err = c.OpenFile(name, vfs.Read)
	}
	if err != nil {
		c.Fatalf(noInput, "cannot open lock file %s: %s", name, vfs.Reason(err))
	}
	return file
}

// takeLock tries for the lock until it has it, or the seconds of patience are over.
func takeLock(c *tool.Call, file vfs.File, patience float64) bool {
	kind := system.Exclusive
	switch c.Last("s", "x", "u") {
	case "s":
		kind = system.Shared
	case "u":
		kind = system.Unlock
	}
	for start := time.Now(); !c.System.Kernel().Lock(file, kind); pause(c, time.Millisecond) {
		if time.Since(start).Seconds() >= patience {
			return false
		}
	}
	return true
}

// pause lets the other processes run for a moment.
func pause(c *tool.Call, d time.Duration) {
	select {
	case <-time.After(d):
	case <-c.Ctx.Done():
	}
	c.Meter.Check()
}

var setsidSpec = &tool.Spec{
	Name: "setsid", Summary: "Run a command. The sandbox has no terminal to detach from.", Usage: "[-w] COMMAND [ARG]...",
	Version: "setsid" + utilLinux, InOrder: true,
	Options: []tool.Option{
		{Spec: "-c, --ctty", Help: tool.Unsupported},
		{Spec: "-f, --fork", Help: tool.Unsupported},
		{Spec: "-w, --wait", Help: "no effect: it always waits"},
	},
	Notes: "Not supported: a process group of its own for COMMAND",
	Run: func(c *tool.Call) int {
		if len(c.Operands) == 0 {
			return c.UsageError("no command specified")
		}
		return become(c, system.Child{Args: c.Operands}, "failed to execute "+c.Operands[0])
	},
}
