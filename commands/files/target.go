package files

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

// withTargetOptions adds the options that cp, mv, ln and install share.
func withTargetOptions(own ...tool.Option) []tool.Option {
	return append(own,
		tool.Option{Spec: "-b+--backup[=CONTROL]", Help: "keep what is replaced: none, numbered, existing or simple"},
		tool.Option{Spec: "-S, --suffix=SUFFIX", Help: "end the names of backups with SUFFIX, not ~"},
		tool.Option{Spec: "-t, --target-directory=DIR", Help: "put every operand in DIR"},
		tool.Option{Spec: "-T, --no-target-directory", Help: "never take the last operand as a directory to put files in"},
		tool.Option{Spec: "-v, --verbose", Help: "say what is done"},
	)
}

const targetUsage = "[OPTION]... SOURCE DEST | SOURCE... DIRECTORY | -t DIRECTORY SOURCE..."

// targets splits the operands of cp, mv or install into sources and a destination,
// which is a directory to put them in if into is set.
func targets(c *tool.Call) (sources []string, dest string, into bool) {
	args, n := c.Operands, len(c.Operands)
	dir, hasDir := c.Lookup("t")
	switch {
	case len(c.Values("t")) > 1:
		c.Fatalf(1, "multiple target directories specified")
	case n == 0:
		c.Exit(c.UsageError("missing file operand"))
	case n == 1 && !hasDir:
		c.Exit(c.UsageError("missing destination file operand after %s", tool.Quote(args[0])))
	case hasDir && c.Has("T"):
		c.Fatalf(1, "cannot combine --target-directory (-t) and --no-target-directory (-T)")
	case hasDir:
		if err := checkDir(c, dir); err != nil {
			c.Exit(fileutil.Fail(c, "target directory", dir, err))
		}
		return args, dir, true
	case c.Has("T") && n > 2:
		c.Exit(c.UsageError("extra operand %s", tool.Quote(args[2])))
	}
	err := checkDir(c, args[n-1])
	if err != nil && n > 2 {
		c.Exit(fileutil.Fail(c, "target", args[n-1], err))
	}
	return args[:n-1], args[n-1], err == nil && !c.Has("T")
}

func checkDir(c *tool.Call, name string) error {
	info, err := c.Stat(name)
	if err == nil && !info.IsDir() {
		return vfs.ErrNotDir
	}
	return err
}

// inside returns the name that source gets in dir.
func inside(dir, source string) string {
	base := strings.TrimPrefix(fileutil.Base(source), "/")
	if base == ".." {
		base = "."
	}
	return fileutil.Join(fileutil.TrimSlashes(dir), base)
}

// backups says how to keep a file that is about to be replaced.
type backups struct {
	kind   string // "", "never" (simple), "nil" (as the existing ones are) or "t" (numbered)
	suffix string
}

func backupOptions(c *tool.Call) backups {
	if !c.Has("b") && !c.Has("S") {
		return backups{}
	}
	b := backups{suffix: cmp.Or(c.Value("S", ""), c.Getenv("SIMPLE_BACKUP_SUFFIX"), "~")}
	if strings.Contains(b.suffix, "/") {
		b.suffix = "~"
	}
	control := cmp.Or(cmp.Or(c.Values("b")...), c.Getenv("VERSION_CONTROL"), "existing")
	b.kind = chooseAmong(c, "backup type", control, "none off", "simple never", "existing nil", "numbered t")
	if b.kind == "off" {
		return backups{}
	}
	return b
}

// name returns where the backup of a file goes.
func (b backups) name(c *tool.Call, file string) string {
	file = fileutil.TrimSlashes(file)
	highest := 0
	if b.kind != "never" {
		entries, _ := c.ReadDir(fileutil.Dir(file)) // with no listing there are no numbers to follow
		for _, e := range entries {
			if rest, ok := strings.CutPrefix(e.Name, fileutil.Base(file)+".~"); ok && strings.HasSuffix(rest, "~") {
				n, _ := strconv.Atoi(rest[:len(rest)-1])
				highest = max(highest, n)
			}
		}
	}
	if highest == 0 && b.kind != "t" {
		return file + b.suffix
	}
	return file + ".~" + strconv.Itoa(highest+1) + "~"
}

func rename(c *tool.Call, from, to string) error {
	c.Meter.Check()
	return c.FS.Rename(c.Ctx, c.Path(from), c.Path(to))
}

// sameEntry reports whether two paths name one entry of one directory.
func sameEntry(c *tool.Call, a, b string) bool {
	dirA, errA := fileutil.Canonical(c, fileutil.Dir(a), fileutil.AllExist)
	dirB, errB := fileutil.Canonical(c, fileutil.Dir(b), fileutil.AllExist)
	return errA == nil && errB == nil && dirA == dirB && fileutil.Base(a) == fileutil.Base(b)
}
