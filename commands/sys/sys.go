// Package sys holds the commands that describe the sandbox's machine, user, clock
// and environment, and those that run another command in a changed setting.
package sys

import (
	"errors"
	"io/fs"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/vfs"
)

// Commands returns the package's commands.
func Commands() []commands.Command {
	return tool.Commands(
		archSpec, clearSpec, dateSpec, envSpec, falseSpec, getoptSpec, groupsSpec, hostnameSpec, idSpec, lognameSpec, niceSpec,
		nohupSpec, nprocSpec, printenvSpec, pwdSpec, sleepSpec, stdbufSpec, syncSpec, timeSpec, timeoutSpec, trueSpec, ttySpec,
		unameSpec, whichSpec, whoamiSpec,
		flockSpec, freeSpec, getconfSpec, getentSpec, localeSpec, manSpec, pgrepSpec, pkillSpec, psSpec, setsidSpec, tputSpec, uptimeSpec, uuidgenSpec,
	)
}

// ownFailure is the status of a command that runs another, when it fails itself.
const ownFailure = 125

// atMost ends the command if it has more than n operands.
func atMost(c *tool.Call, n int) {
	if len(c.Operands) > n {
		c.Exit(c.UsageError("extra operand %s", tool.QuoteText(c.Operands[n])))
	}
}

// notStarted reports that a program could not be run, and returns the status for that.
func notStarted(c *tool.Call, what string, err error) int {
	c.Errorf("%s: %s", what, vfs.Reason(err))
	if errors.Is(err, fs.ErrNotExist) {
		return 127
	}
	return 126
}

// become runs a program in the command's place. what names it if it cannot start.
func become(c *tool.Call, child system.Child, what string) int {
	child.Replaces = true
	return runChild(c, child, what)
}

// runChild is like become, for a command that goes on afterwards.
func runChild(c *tool.Call, child system.Child, what string) int {
	status, err := c.Spawn(child)
	if err != nil {
		return notStarted(c, what, err)
	}
	return status
}
