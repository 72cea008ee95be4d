package files

import (
	"bytes"
	"io/fs"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/system/filemode"
	"github.com/vbash-dev/vbash/vfs"
)

var installSpec = &tool.Spec{
	Name: "install", Summary: "Copy files and set their modes.", Usage: targetUsage + " | -d DIRECTORY...", Run: install,
	Options: withTargetOptions([]tool.Option{
		{Spec: "-c", Help: "no effect"},
		{Spec: "-C, --compare", Help: "leave a destination that is the same already"},
		{Spec: "-d, --directory", Help: "create each operand as a directory"},
		{Spec: "-D", Help: "create the destination's directories"},
		{Spec: "-g, --group=GROUP", Help: "set the group"},
		{Spec: "-m, --mode=MODE", Help: "set this mode, not 755"},
		{Spec: "-o, --owner=OWNER", Help: "set the owner"},
		{Spec: "-p, --preserve-timestamps", Help: "keep the source's times"},
		{Spec: "-s, --strip", Help: tool.Unsupported},
		{Spec: "--strip-program=PROGRAM", Help: tool.Unsupported},
		{Spec: "--preserve-context", Help: tool.Unsupported},
		contextOption,
	}...),
}

type installer struct {
	copier
	change filemode.Change
	owner  ownership
	dirs   dirMaker
}

func install(c *tool.Call) int {
	in := installer{
		copier: copier{c: c, backups: backupOptions(c), followAll: true, removeFirst: true, keepTimes: c.Has("p"), verbose: c.Has("v")},
		change: parseMode(c, c.Value("m", "755")),
		dirs:   dirMaker{c: c, parents: true, mode: 0o755},
	}
	if in.verbose {
		in.dirs.announce = "creating directory"
	}
	in.owner = ownership{uid: installOwner(c, "o", "user"), gid: installOwner(c, "g", "group")}
	if len(c.Operands) == 0 {
		return c.UsageError("missing file operand")
	}
	if c.Has("d") {
		return eachOperand(c, func(name string) int {
			if in.dirs.make(name) != 0 || !in.finish(name, fs.ModeDir) {
				return 1
			}
			return 0
		})
	}
	if dir, ok := c.Lookup("t"); ok && c.Has("D") && in.dirs.make(dir) != 0 {
		return 1
	}
	sources, target, into := targets(c)
	status := 0
	for _, source := range sources {
		dest := target
		if into {
			dest = inside(target, source)
		}
		if !in.file(source, dest) {
			status = 1
		}
	}
	return status
}

func installOwner(c *tool.Call, option, what string) *int {
	text, ok := c.Lookup(option)
	if !ok {
		return nil
	}
	id, ok := fileutil.ParseOwner(c, text)
	if !ok {
		c.Fatalf(1, "invalid %s %s", what, tool.Quote(text))
	}
	return &id
}

func (in *installer) file(source, dest string) bool {
	c := in.c
	switch info, err := c.Stat(source); {
	case err != nil:
		return in.fail("cannot stat", source, err)
	case info.IsDir():
		return in.refuse("omitting directory %s", source)
	case c.Has("D") && in.dirs.make(fileutil.Dir(dest)) != 0:
		return false
	case c.Has("C") && in.unchanged(source, info, dest):
		return true
	}
	return in.operand(source, dest) && in.finish(dest, 0)
}

func (in *installer) unchanged(source string, info vfs.Info, dest string) bool {
	c := in.c
	old, err := c.Lstat(dest)
	if err != nil || !info.IsRegular() || old.Size != info.Size || old.Mode != in.change.Apply(0, 0) {
		return false
	}
	a, errA := c.ReadFile(c.Path(source))
	b, errB := c.ReadFile(c.Path(dest))
	defer c.Meter.Free(cap(a) + cap(b))
	return errA == nil && errB == nil && bytes.Equal(a, b)
}

func (in *installer) finish(name string, kind fs.FileMode) bool {
	if in.owner != (ownership{}) {
		if err := in.owner.set(in.c, name, true); err != nil {
			return in.fail("cannot change ownership of", name, err)
		}
	}
	err := bestEffort(setMode(in.c, name, in.change.Apply(kind, 0)))
	return err == nil || in.fail("cannot change permissions of", name, err)
}
