package sys

import (
	"cmp"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/system"
)

var timeoutSpec = &tool.Spec{
	Name: "timeout", Summary: "Run a command, and signal it if it takes too long.", Usage: "[OPTION]... DURATION COMMAND [ARG]...",
	InOrder: true, UsageStatus: ownFailure, Run: timeout,
	Options: []tool.Option{
		{Spec: "--preserve-status", Help: "exit with the command's status, not 124"},
		{Spec: "--foreground", Help: "no effect"},
		{Spec: "-k, --kill-after=DURATION", Help: "send KILL this long after the first signal"},
		{Spec: "-s, --signal=SIGNAL", Help: "send SIGNAL, not TERM"},
		{Spec: "-v, --verbose", Help: "report each signal"},
	},
}

func timeout(c *tool.Call) int {
	duration := func(text string) time.Duration {
		d, ok := parseDuration(text)
		if !ok {
			c.Exit(c.UsageError("invalid time interval %s", tool.QuoteText(text)))
		}
		return cmp.Or(d, forever)
	}
	grace := duration(c.Value("k", "0"))
	signal, ok := system.ParseSignal(c.Value("s", "TERM"))
	if !ok {
		return c.UsageError("%s: invalid signal", tool.QuoteText(c.Value("s", "")))
	}
	if len(c.Operands) < 2 {
		c.Eprintf("Try 'timeout --help' for more information.\n")
		return ownFailure
	}
	timer := time.NewTimer(duration(c.Operands[0]))
	defer timer.Stop()
	signals, done := make(chan int, 2), make(chan struct{})
	child := system.Child{Args: c.Operands[1:], Stdin: c.Stdin, Stdout: c.Stdout, Stderr: c.Stderr, Signals: signals}
	var status int
	var err error
	if !c.Meter.Budget().Help(func() { defer close(done); status, err = c.System.Spawn(c.Ctx, child) }) {
		c.Meter.Check()
		return ownFailure
	}
	defer func() { <-done }()
	sent := 0
	for waiting := true; waiting; {
		select {
		case <-done:
			waiting = false
		case <-timer.C:
			if c.Has("v") {
				c.Errorf("sending signal %s to command %s", system.SignalName(signal), tool.QuoteText(child.Args[0]))
			}
			signals <- signal
			sent++
			if sent == 1 {
				signal = int(system.SigKill)
				timer.Reset(grace)
			}
		}
	}
	c.Meter.Check()
	switch {
	case err != nil:
		return notStarted(c, "failed to run command "+tool.QuoteText(child.Args[0]), err)
	case sent > 0 && !c.Has("preserve-status") && status != 128+int(system.SigKill):
		return 124
	}
	return status
}
