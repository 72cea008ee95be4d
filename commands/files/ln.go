package files

import (
	"errors"
	"io/fs"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

var lnSpec = &tool.Spec{
	Name: "ln", Summary: "Make hard or symbolic links.", Usage: "[OPTION]... TARGET [NAME] | TARGET... DIRECTORY", Run: ln,
	Options: withTargetOptions([]tool.Option{
		{Spec: "-d, -F, --directory", Help: "try to hard link directories, which fails"},
		{Spec: "-f, --force", Help: "replace existing files"},
		{Spec: "-i, --interactive", Help: "ask before replacing"},
		{Spec: "-L, --logical", Help: "hard link what a symbolic link points to"},
		{Spec: "-n, --no-dereference", Help: "take a link to a directory as a file"},
		{Spec: "-P, --physical", Help: "hard link a symbolic link itself (the default)"},
		{Spec: "-r, --relative", Help: "with -s, make the target relative to the link"},
		{Spec: "-s, --symbolic", Help: "make symbolic links"},
	}...),
}

type linker struct {
	fileutil.Prompter
	c        *tool.Call
	symbolic bool
	backups  backups
}

func ln(c *tool.Call) int {
	l := linker{c: c, symbolic: c.Has("s"), backups: backupOptions(c)}
	if len(c.Operands) == 0 {
		return c.UsageError("missing file operand")
	}
	if c.Has("r") && !l.symbolic {
		return c.Errorf("cannot do --relative without --symbolic")
	}
	dir, hasDir := c.Lookup("t")
	last := c.Operands[len(c.Operands)-1]
	switch {
	case hasDir && !c.Has("T"):
		if err := checkDir(c, dir); errors.Is(err, vfs.ErrNotDir) {
			return c.Errorf("target %s is not a directory", tool.Quote(dir))
		} else if err != nil {
			return fileutil.Fail(c, "failed to access", dir, err)
		}
	case len(c.Operands) == 1 && !c.Has("T"):
		dir = "."
	case len(c.Operands) == 2 && c.Has("n") && fileutil.Readlink(c, last) != "":
		return l.link(c.Operands[0], last)
	default:
		var into bool
		c.Operands, dir, into = targets(c)
		if !into {
			return l.link(c.Operands[0], last)
		}
	}
	return eachOperand(c, func(target string) int {
		return l.link(target, fileutil.Join(fileutil.TrimSlashes(dir), fileutil.Base(target)))
	})
}

func (l *linker) link(target, name string) int {
	c := l.c
	if !l.symbolic {
		info, err := fileutil.Stat(c, target, c.Last("L", "P") == "L")
		if err != nil {
			return fileutil.Fail(c, "failed to access", target, err)
		}
		if info.IsDir() && !c.Has("d") {
			return c.Errorf("%s: hard link not allowed for directory", tool.QuoteIfNeeded(target))
		}
	}
	policy, backup, replace := c.Last("f", "i"), "", false
	if old, err := c.Lstat(name); err == nil && (policy != "" || l.backups.kind != "") {
		switch {
		case old.IsDir():
			return c.Errorf("%s: cannot overwrite directory", tool.QuoteIfNeeded(name))
		case sameEntry(c, target, name) && (!l.symbolic || l.backups.kind == "" && !old.IsSymlink()):
			return c.Errorf("%s and %s are the same file", tool.Quote(target), tool.Quote(name))
		case policy == "i" && !l.Ask(c, "ln: replace %s? ", tool.Quote(name)):
			return 0
		case l.backups.kind != "":
			backup = l.backups.name(c, name)
			if err := rename(c, name, backup); err != nil {
				return fileutil.Fail(c, "cannot backup", name, err)
			}
		default:
			replace = true
		}
	}
	if c.Has("r") {
		target = relativeTarget(c, target, name)
	}
	if err := l.create(target, name, replace); err != nil {
		if backup != "" {
			_ = rename(c, backup, name) // it was renamed the other way just now
		}
		return l.fail(target, name, err)
	}
	if c.Has("v") {
		if backup != "" {
			c.Out.String(tool.Quote(backup) + " ~ ")
		}
		c.Out.Line(l.describe(target, name))
	}
	return 0
}

func relativeTarget(c *tool.Call, target, name string) string {
	from, fromErr := fileutil.Canonical(c, fileutil.Dir(name), fileutil.NoneNeed)
	to, toErr := fileutil.Canonical(c, target, fileutil.NoneNeed)
	if fromErr != nil || toErr != nil {
		return target
	}
	return fileutil.Relative(from, to)
}

// create replaces name by a rename, so that a failure leaves it whole.
func (l *linker) create(target, name string, replace bool) error {
	c := l.c
	if replace {
		staged := fileutil.Join(fileutil.Dir(name), ".ln"+randomName(c, 12))
		if err := l.create(target, staged, false); err != nil {
			return err
		}
		err := c.FS.Rename(c.Ctx, c.Path(staged), c.Path(name))
		_ = c.FS.Remove(c.Ctx, c.Path(staged)) // it is still there if both named one file
		return err
	}
	if l.symbolic {
		return vfs.Symlink(c.Ctx, c.FS, target, c.Path(name))
	}
	if c.Last("L", "P") == "L" {
		target, _ = fileutil.Canonical(c, target, fileutil.AllExist)
	}
	return vfs.Link(c.Ctx, c.FS, c.Path(target), c.Path(name))
}

func (l *linker) describe(target, name string) string {
	if l.symbolic {
		return tool.Quote(name) + " -> " + tool.Quote(target)
	}
	return tool.Quote(name) + " => " + tool.Quote(target)
}

func (l *linker) fail(target, name string, err error) int {
	kind, what := "hard", l.describe(target, name)
	if l.symbolic {
		kind = "symbolic"
	}
	if errors.Is(err, fs.ErrExist) || errors.Is(err, vfs.ErrReadOnly) || l.symbolic && target != "" {
		what = tool.Quote(name)
	}
	return l.c.Errorf("failed to create %s link %s: %s", kind, what, vfs.Reason(err))
}

var linkSpec = &tool.Spec{
	Name: "link", Summary: "Make one hard link.", Usage: "FILE NAME",
	Run: func(c *tool.Call) int {
		c.WantOperands(2, 2)
		target, name := c.Operands[0], c.Operands[1]
		if err := vfs.Link(c.Ctx, c.FS, c.Path(target), c.Path(name)); err != nil {
			return fileutil.Fail(c, "cannot create link "+tool.Quote(name)+" to", target, err)
		}
		return 0
	},
}
