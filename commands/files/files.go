// Package files holds the commands that list, describe, create, copy, move and
// remove files.
package files

import (
	"errors"
	"io/fs"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/system/filemode"
	"github.com/vbash-dev/vbash/vfs"
)

// Commands returns the package's commands.
func Commands() []commands.Command {
	return tool.Commands(
		basenameSpec, chgrpSpec, chmodSpec, chownSpec, cpSpec, dfSpec, dirnameSpec, duSpec, fileSpec, installSpec, linkSpec, lnSpec, lsSpec,
		mkdirSpec, mkfifoSpec, mktempSpec, mvSpec, readlinkSpec, realpathSpec, rmSpec, rmdirSpec, statSpec, touchSpec, treeSpec,
		truncateSpec, unlinkSpec,
	)
}

// eachOperand runs do on every operand, and returns the worst status.
func eachOperand(c *tool.Call, do func(name string) int) int {
	status := 0
	for _, name := range c.Operands {
		c.Meter.Check()
		status = max(status, do(name))
	}
	return status
}

func setMode(c *tool.Call, name string, mode fs.FileMode) error {
	mode = filemode.Perm(mode)
	return vfs.SetAttrs(c.Ctx, c.FS, c.Path(name), vfs.Attrs{Mode: &mode})
}

func remove(c *tool.Call, name string) error {
	c.Meter.Check()
	return c.FS.Remove(c.Ctx, c.Path(name))
}

// unlink removes anything but a directory.
func unlink(c *tool.Call, name string) error {
	if info, err := c.Lstat(name); err == nil && info.IsDir() {
		return vfs.ErrIsDir
	}
	return remove(c, name)
}

// bestEffort drops the error of a back end that keeps no modes or times.
func bestEffort(err error) error {
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}

// randomName returns n letters and digits.
func randomName(c *tool.Call, n int) string {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	name := make([]byte, n)
	c.System.Random(name)
	for i, b := range name {
		name[i] = alphabet[int(b)%len(alphabet)]
	}
	return string(name)
}
