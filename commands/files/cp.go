package files

import (
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
)

var cpSpec = &tool.Spec{
	Name: "cp", Summary: "Copy files and directories.", Usage: targetUsage, Run: cp,
	Options: withTargetOptions([]tool.Option{
		{Spec: "-a, --archive", Help: "as -dR --preserve=all"},
		{Spec: "--attributes-only", Help: "copy no content"},
		{Spec: "--copy-contents", Help: tool.Unsupported},
		{Spec: "-d", Help: "as -P --preserve=links"},
		{Spec: "-f, --force", Help: "remove a destination that cannot be opened"},
		{Spec: "-i, --interactive", Help: "ask before overwriting"},
		{Spec: "-H", Help: "follow links that are operands"},
		{Spec: "-l, --link", Help: "make hard links, not copies"},
		{Spec: "-L, --dereference", Help: "follow every link"},
		{Spec: "-n, --no-clobber", Help: "overwrite nothing"},
		{Spec: "-P, --no-dereference", Help: "copy links as links"},
		{Spec: "-p+--preserve[=LIST]", Help: "keep mode, ownership and timestamps, or those in LIST, links or all"},
		{Spec: "--no-preserve=LIST", Help: "do not keep these"},
		{Spec: "--parents", Help: "repeat each source's path under DIRECTORY"},
		{Spec: "-R, -r, --recursive", Help: "copy directories with all that they hold"},
		{Spec: "--reflink[=WHEN]", Help: "auto or never: files are always copied"},
		{Spec: "--remove-destination", Help: "remove each destination first"},
		{Spec: "--sparse=WHEN", Help: "no effect"},
		{Spec: "--strip-trailing-slashes", Help: "drop the slashes that end a source"},
		{Spec: "-s, --symbolic-link", Help: "make symbolic links, not copies"},
		{Spec: "-u, --update", Help: "overwrite only older files"},
		{Spec: "-x, --one-file-system", Help: "do not descend into other file systems"},
		contextOption,
	}...),
}

func cp(c *tool.Call) int {
	k := cpOptions(c)
	sources, dest, into := targets(c)
	if c.Has("parents") && !into {
		return c.UsageError("with --parents, the destination must be a directory")
	}
	status, seen := 0, map[string]bool{}
	for _, source := range sources {
		if c.Has("strip-trailing-slashes") {
			source = fileutil.TrimSlashes(source)
		}
		ok := true
		switch {
		case !into && source == dest && k.force && k.backups.kind != "":
			dest, k.backups = k.backups.name(c, dest), backups{}
			ok = k.operand(source, dest)
		case !into:
			ok = k.operand(source, dest)
		case seen[source] && k.backups.kind == "" && !isDir(c, source):
			c.Errorf("warning: source file %s specified more than once", tool.Quote(source))
		case c.Has("parents"):
			ok = k.withParents(source, dest)
		default:
			ok = k.operand(source, inside(dest, source))
		}
		seen[source] = ok
		if !ok {
			status = 1
		}
	}
	return status
}

func cpOptions(c *tool.Call) *copier {
	k := &copier{
		c: c, backups: backupOptions(c), recursive: c.Has("R") || c.Has("a"), force: c.Has("f"), update: c.Has("u"), verbose: c.Has("v"),
		hardLink: c.Has("l"), symlink: c.Has("s"), oneFileSystem: c.Has("x"),
		attributesOnly: c.Has("attributes-only"), removeFirst: c.Has("remove-destination"),
	}
	k.ask, k.noClobber = c.Last("i", "n") == "i", c.Last("i", "n") == "n"
	follow := c.Last("a", "d", "H", "L", "P")
	k.followOperands, k.followAll = follow == "H", follow == "L" || follow == "" && (!k.recursive || k.hardLink)
	for _, f := range c.Flags {
		switch {
		case f.Name == "a":
			k.setPreserved("all", true)
		case f.Name == "d":
			k.keepLinks = true
		case f.Name == "p" && !f.HasValue:
			k.setPreserved("mode,ownership,timestamps", true)
		case f.Name == "p" || f.Name == "no-preserve":
			k.setPreserved(f.Value, f.Name == "p")
		case f.Name == "sparse":
			c.Choose("--sparse", f.Value, "never", "auto", "always")
		case f.Name == "reflink" && (!f.HasValue || c.Choose("--reflink", f.Value, "auto", "always", "never") == "always"):
			c.Fatalf(1, "option '--reflink=always' is not supported")
		}
	}
	if k.hardLink && k.symlink {
		c.Exit(c.UsageError("cannot make both hard and symbolic links"))
	}
	k.checkBackups()
	return k
}

func (k *copier) checkBackups() {
	if k.noClobber && k.backups.kind != "" {
		k.c.Exit(k.c.UsageError("options --backup and --no-clobber are mutually exclusive"))
	}
}

func (k *copier) setPreserved(list string, on bool) {
	option := "--preserve"
	if !on {
		option = "--no-preserve"
	}
	for word := range strings.SplitSeq(list, ",") {
		switch k.c.Choose(option, word, "mode", "timestamps", "ownership", "links", "context", "xattr", "all") {
		case "mode":
			k.keepMode, k.plainMode = on, !on
		case "timestamps":
			k.keepTimes = on
		case "ownership":
			k.keepOwner = on
		case "links":
			k.keepLinks = on
		case "all":
			k.setPreserved("mode,timestamps,ownership,links", on)
		}
	}
}

// withParents copies source to the same path under dir.
func (k *copier) withParents(source, dir string) bool {
	c := k.c
	source = fileutil.TrimSlashes(source)
	under := func(name string) string { return fileutil.Join(dir, strings.TrimLeft(name, "/")) }
	var made []string
	for end := 1; end < len(source); end++ {
		parent := source[:end]
		if source[end] != '/' || isDir(c, under(parent)) {
			continue
		}
		info, err := c.Stat(parent)
		if err != nil {
			return k.fail("failed to get attributes of", parent, err)
		}
		if err := c.FS.Mkdir(c.Ctx, c.Path(under(parent)), k.newMode(info)|0o700); err != nil {
			return k.fail("cannot make directory", under(parent), err)
		}
		if k.verbose {
			c.Out.Line(parent + " -> " + under(parent))
		}
		made = append(made, parent)
	}
	ok := k.operand(source, under(source))
	for _, parent := range made {
		if info, err := c.Stat(parent); err == nil {
			ok = k.preserve(info, under(parent)) && ok
		}
	}
	return ok
}
