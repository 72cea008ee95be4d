package files

import (
	"errors"
	"io/fs"
	"math"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

var rmSpec = &tool.Spec{
	Name: "rm", Summary: "Remove files and directories.", Usage: "[OPTION]... [FILE]...", Run: rm, BadUsage: rmUsage,
	Options: []tool.Option{
		{Spec: "-f, --force", Help: "never ask, and pass over missing files"},
		{Spec: "-i", Help: "ask before each removal"},
		{Spec: "-I", Help: "ask once, for -r or more than three files"},
		{Spec: "--interactive[=WHEN]", Help: "ask never, once or always"},
		{Spec: "--one-file-system", Help: "do not descend into other file systems"},
		{Spec: "--no-preserve-root", Help: "allow removing /"},
		{Spec: "--preserve-root[=all]", Help: "refuse to remove / (the default), or with all any mount point"},
		{Spec: "-r, -R, --recursive", Help: "remove directories with all that they hold"},
		{Spec: "-d, --dir", Help: "remove empty directories"},
		{Spec: "-v, --verbose", Help: "name each file that is removed"},
	},
}

// rmUsage adds a hint if what was taken for an option is a file.
func rmUsage(c *tool.Call, err error) int {
	c.Errorf("%s", err)
	for _, arg := range c.Args[1:] {
		if _, err := c.Lstat(arg); err == nil && len(arg) > 1 && arg[0] == '-' {
			c.Eprintf("Try 'rm ./%s' to remove the file %s.\n", tool.QuoteIfNeeded(arg), tool.Quote(arg))
			break
		}
	}
	c.Eprintf("Try 'rm --help' for more information.\n")
	return 1
}

type remover struct {
	fileutil.Prompter
	c                                             *tool.Call
	force, ask, recursive, verbose, oneFileSystem bool
	status                                        int
}

func rm(c *tool.Call) int {
	r := remover{c: c, recursive: c.Has("r"), verbose: c.Has("v"), oneFileSystem: c.Has("one-file-system")}
	when := ""
	for _, f := range c.Flags {
		switch {
		case f.Name == "f":
			when, r.force = "none", true
		case f.Name == "I":
			when, r.force = "once", false
		case f.Name == "interactive" && f.HasValue:
			when = chooseAmong(c, "--interactive", f.Value, "never no none", "once", "always yes")
			r.force = r.force && when == "none"
		case f.Name == "i" || f.Name == "interactive":
			when, r.force = "yes", false
		}
	}
	if !r.force {
		c.WantOperands(1, math.MaxInt)
	}
	r.ask = when == "yes"
	if when == "once" && !r.askOnce() {
		return 0
	}
	for _, name := range c.Operands {
		r.operand(name)
	}
	return r.status
}

func (r *remover) askOnce() bool {
	n, words := len(r.c.Operands), "arguments"
	if n == 1 {
		words = "argument"
	}
	if r.recursive {
		words += " recursively"
	}
	return n <= 3 && !r.recursive || r.Ask(r.c, "rm: remove %d %s? ", n, words)
}

func (r *remover) operand(name string) {
	c := r.c
	info, err := c.Lstat(name)
	switch base := fileutil.Base(name); {
	case err != nil:
		r.fail(name, err)
	case !info.IsDir():
		r.remove(name, info, 0)
	case !r.recursive && !c.Has("d"):
		r.fail(name, vfs.ErrIsDir)
	case base == "." || base == "..":
		r.status = c.Errorf("refusing to remove '.' or '..' directory: skipping %s", tool.Quote(name))
	case r.recursive && c.Last("preserve-root", "no-preserve-root") != "no-preserve-root" && refuseRoot(c, name):
		r.status = 1
	case c.Value("preserve-root", "") == "all" && isMountPoint(c, name, info):
		c.Errorf("skipping %s, since it's on a different device", tool.Quote(name))
		r.status = c.Errorf("and --preserve-root=all is in effect")
	default:
		r.remove(name, info, 0)
	}
}

// refuseRoot reports whether name is the root, and if so says that it is left alone.
func refuseRoot(c *tool.Call, name string) bool {
	if resolved, _ := fileutil.Canonical(c, name, fileutil.AllExist); resolved != "/" {
		return false
	}
	if name == "/" {
		c.Errorf("it is dangerous to operate recursively on '/'")
	} else {
		c.Errorf("it is dangerous to operate recursively on %s (same as '/')", tool.Quote(name))
	}
	c.Errorf("use --no-preserve-root to override this failsafe")
	return true
}

func isMountPoint(c *tool.Call, name string, info vfs.Info) bool {
	parent, err := c.Stat(name + "/..")
	return err == nil && parent.Device != info.Device
}

func (r *remover) fail(name string, err error) {
	if !r.force || !fileutil.Missing(err) {
		r.status = fileutil.Fail(r.c, "cannot remove", name, err)
	}
}

// remove reports false if it left something behind that its parents need not report again.
func (r *remover) remove(name string, info vfs.Info, depth int) bool {
	var unreadable error
	if info.IsDir() && r.recursive {
		var emptied bool
		emptied, unreadable = r.empty(name, info, depth)
		if !emptied {
			return false
		}
	}
	if r.ask && !r.Ask(r.c, "rm: remove %s %s? ", fileutil.Describe(info), tool.Quote(name)) {
		return true
	}
	if err := remove(r.c, name); err != nil {
		if unreadable != nil {
			err = unreadable
		}
		r.fail(name, err)
		return errors.Is(err, fs.ErrNotExist)
	}
	if r.verbose && info.IsDir() {
		r.c.Out.Line("removed directory " + tool.Quote(name))
	} else if r.verbose {
		r.c.Out.Line("removed " + tool.Quote(name))
	}
	return true
}

func (r *remover) empty(dir string, info vfs.Info, depth int) (emptied bool, err error) {
	entries, cost, err := fileutil.List(r.c, dir, depth)
	defer r.c.Meter.Free(cost)
	if r.ask && len(entries) > 0 && !r.Ask(r.c, "rm: descend into directory %s? ", tool.Quote(dir)) {
		return false, nil
	}
	emptied = true
	for _, entry := range entries {
		name := fileutil.Join(dir, entry.Name)
		if r.oneFileSystem && entry.IsDir() && entry.Device != info.Device {
			r.status, emptied = r.c.Errorf("skipping %s, since it's on a different device", tool.Quote(name)), false
		} else if !r.remove(name, entry, depth+1) {
			emptied = false
		}
	}
	return emptied, err
}

var rmdirSpec = &tool.Spec{
	Name: "rmdir", Summary: "Remove empty directories.", Usage: "[OPTION]... DIRECTORY...",
	Options: []tool.Option{
		{Spec: "--ignore-fail-on-non-empty", Help: "pass over directories that are not empty"},
		{Spec: "-p, --parents", Help: "remove each directory in the path too"},
		{Spec: "-v, --verbose", Help: "name each directory"},
	},
	Run: func(c *tool.Call) int {
		c.WantOperands(1, math.MaxInt)
		return eachOperand(c, func(name string) int { return rmdir(c, name) })
	},
}

func rmdir(c *tool.Call, name string) int {
	for what := "failed to remove"; ; what, name = "failed to remove directory", fileutil.Dir(name) {
		if c.Has("v") {
			c.Out.Line("rmdir: removing directory, " + tool.Quote(name))
		}
		info, err := c.Lstat(fileutil.TrimSlashes(name))
		switch {
		case err != nil:
		case info.IsSymlink() && strings.HasSuffix(name, "/"):
			return c.Errorf("%s %s: Symbolic link not followed", what, tool.Quote(name))
		case !info.IsDir():
			err = vfs.ErrNotDir
		default:
			err = remove(c, name)
		}
		switch {
		case errors.Is(err, vfs.ErrNotEmpty) && c.Has("ignore-fail-on-non-empty"):
			return 0
		case err != nil:
			return fileutil.Fail(c, what, name, err)
		case !c.Has("p") || !strings.Contains(fileutil.TrimSlashes(name), "/"):
			return 0
		}
	}
}

var unlinkSpec = &tool.Spec{
	Name: "unlink", Summary: "Remove one file.", Usage: "FILE",
	Run: func(c *tool.Call) int {
		c.WantOperands(1, 1)
		if err := unlink(c, c.Operands[0]); err != nil {
			return fileutil.Fail(c, "cannot unlink", c.Operands[0], err)
		}
		return 0
	},
}
