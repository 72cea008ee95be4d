// Package rsync is rsync between paths of the sandbox. It lists the sources, deletes what
// the destination should lose, and then copies whole files, as the real one does locally.
package rsync

import (
	"io/fs"
	"strings"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

// Commands returns rsync.
func Commands() []commands.Command { return tool.Commands(spec) }

var spec = &tool.Spec{
	Name: "rsync", Summary: "Make one path a copy of others, and copy only what differs.", Usage: "[OPTION]... SOURCE... DEST",
	Version: "rsync  version 3.2.7  protocol version 31", Run: run,
	Options: []tool.Option{
		{Spec: "-a, --archive", Help: "as -rlpt"},
		{Spec: "-r, --recursive", Help: "copy what is in directories"},
		{Spec: "-d, --dirs", Help: "copy directories without what is in them"},
		{Spec: "-R, --relative", Help: "keep the whole path of each source, or what follows /./"},
		{Spec: "-l, --links", Help: "copy symbolic links as links"},
		{Spec: "-L, --copy-links", Help: "copy what symbolic links point to"},
		{Spec: "-H, --hard-links", Help: "link the copies of files that are linked"},
		{Spec: "-p, --perms", Help: "keep permissions"},
		{Spec: "--chmod=MODE,...", Help: "change them on the way; D or F before a MODE means only directories or files"},
		{Spec: "--no-perms, --no-p", Help: "do not, despite -a"},
		{Spec: "-t, --times", Help: "keep modification times"},
		{Spec: "--no-times, --no-t", Help: "do not, despite -a"},
		{Spec: "-O, --omit-dir-times", Help: "do not keep those of directories"},
		{Spec: "-c, --checksum", Help: "compare contents, not times"},
		{Spec: "--size-only", Help: "compare only sizes"},
		{Spec: "-I, --ignore-times", Help: "copy every file"},
		{Spec: "-u, --update", Help: "skip files that are newer in DEST"},
		{Spec: "--existing", Help: "create nothing"},
		{Spec: "--ignore-existing", Help: "update nothing"},
		{Spec: "--max-size=SIZE", Help: "skip larger files"},
		{Spec: "--min-size=SIZE", Help: "skip smaller files"},
		{Spec: "--delete, --del, --delete-before, --delete-during, --delete-after, --delete-delay", Help: "first delete what the source lacks"},
		{Spec: "--delete-excluded", Help: "delete what is excluded too"},
		{Spec: "--remove-source-files", Help: "remove each file once it is in DEST"},
		{Spec: "-b, --backup", Help: "rename the files that are replaced or deleted"},
		{Spec: "--backup-dir=DIR", Help: "move them to DIR"},
		{Spec: "--suffix=SUFFIX", Help: "end their names with SUFFIX, not ~"},
		{Spec: "--exclude=PATTERN", Help: "leave out what matches; the first rule that matches decides"},
		{Spec: "--include=PATTERN", Help: "keep what matches"},
		{Spec: "--exclude-from=FILE", Help: "read patterns to exclude"},
		{Spec: "--include-from=FILE", Help: "read patterns to include"},
		{Spec: "-f, --filter=RULE", Help: "add '- PATTERN', '+ PATTERN', or ':- NAME' for the patterns of each directory's file NAME"},
		{Spec: "--files-from=FILE", Help: "copy the paths that FILE lists, within SOURCE"},
		{Spec: "-0, --from0", Help: "its names end with NUL"},
		{Spec: "-m, --prune-empty-dirs", Help: "leave out directories that would have no files"},
		{Spec: "--link-dest=DIR", Help: "make a hard link to each file that is unchanged in DIR"},
		{Spec: "--mkpath", Help: "create the directories above DEST"},
		{Spec: "-n, --dry-run", Help: "change nothing"},
		{Spec: "-v, --verbose", Help: "name what changes"},
		{Spec: "-i, --itemize-changes", Help: "say how each thing changes"},
		{Spec: "--out-format=FORMAT", Help: "print FORMAT for each change, with %i, %n, %L and %l"},
		{Spec: "--stats", Help: "count what was listed, created, deleted and copied"},
		{Spec: "--info=FLAG,...", Help: "name: name what changes; stats1 or stats2: sum up; progress2: nothing, since a copy has no progress"},
		{Spec: "-q, --quiet", Help: "print only errors"},
		{Spec: "-h, --human-readable", Help: "print sizes in units of 1,000"},
		{Spec: "-P, --progress", Help: "as -v, since a copy has no progress to watch"},
		{Spec: "--partial", Help: "no effect, since a local copy starts afresh"},
		{Spec: "-z, --compress", Help: "no effect on a local copy"},
		{Spec: "-W, --whole-file", Help: "copy whole files (always so)"},
		{Spec: "-o, -g, --owner, --group, --no-owner, --no-group, --no-o, --no-g", Help: "no effect, since there is one user"},
		{Spec: "-A, -X, -S, --acls, --xattrs, --sparse, --numeric-ids", Help: "no effect, since files have no such attributes"},
		{Spec: "-D, --devices, --specials", Help: "no effect, since special files are skipped with a notice"},
		{Spec: "--timeout=SECONDS", Help: "no effect, since a local copy never stalls"},
		{Spec: "-e, --rsh=COMMAND", Help: tool.Unsupported},
		{Spec: "--inplace", Help: tool.Unsupported},
	},
	Notes: "The count of bytes sent is that of the files' contents.\nNot supported: remote paths, listing a source, special files",
}

// The statuses of rsync.
const (
	usageError     = 1
	selectionError = 3
	ioError        = 11
	partial        = 23
)

// transfer is one run of rsync.
type transfer struct {
	*tool.Call
	rules   []rule
	modes   []modeChange
	copies  map[[2]uint64]string // for -H, where each file with several names went
	entries []*entry
	listed  map[string]*entry
	dest    string // the directory that names are relative to
	single  string // the name for the one file, if dest is not a directory
	status  int
	format  string // of the line for each change
	tally

	recursive, links, perms, times, deleting, verbose, dry bool
	naming, summing, counting                              bool // of --info
	smallest, largest                                      int64
}

func run(c *tool.Call) int {
	if len(c.Operands) < 2 {
		return c.UsageError("a source and a destination are needed")
	}
	for _, name := range c.Operands {
		if host, _, found := strings.Cut(name, ":"); found && !strings.Contains(host, "/") {
			return c.Errorf("%s: remote paths are not supported", name)
		}
	}
	t := newTransfer(c)
	if t.deleting && !t.recursive && !c.Has("d") {
		return c.Errorf("--delete does not work without --recursive (-r) or --dirs (-d).")
	}
	if t.verbose && (c.Has("m") || c.Has("files-from")) {
		c.Out.Line("building file list ... done")
	} else if t.verbose && t.recursive {
		c.Out.Line("sending incremental file list")
	}
	last := len(c.Operands) - 1
	t.list(c.Operands[:last])
	if len(t.entries) > 0 {
		t.apply(t.prepare(c.Operands[last]))
	}
	if t.summing || t.counting {
		t.summarize()
	}
	if t.status != 0 {
		c.Eprintf("rsync error: some files/attrs were not transferred (see previous errors) (code %d)\n", t.status)
	}
	return t.status
}

func newTransfer(c *tool.Call) *transfer {
	archive := c.Has("a")
	t := &transfer{
		Call: c, listed: map[string]*entry{}, copies: map[[2]uint64]string{}, dry: c.Has("n"),
		recursive: c.Has("r") || archive && !c.Has("files-from"),
		links:     c.Has("l") || archive,
		perms:     (c.Has("p") || archive) && c.Last("a", "p", "no-perms") != "no-perms",
		times:     (c.Has("t") || archive) && c.Last("a", "t", "no-times") != "no-times",
		deleting:  c.Has("delete") || c.Has("delete-excluded"),
		verbose:   (c.Has("v") || c.Has("P")) && !c.Has("q"),
	}
	t.smallest, t.largest = t.sizeOption("min-size", "0"), t.sizeOption("max-size", "1E")
	t.readRules()
	t.readModes()
	t.readInfo()
	t.readFormat()
	return t
}

func (t *transfer) sizeOption(name, fallback string) int64 {
	text := t.Value(name, fallback)
	size, err := fileutil.ParseSize(text)
	if err != nil {
		t.Fatalf(usageError, "--%s=%s is invalid", name, text)
	}
	return size
}

// prepare decides whether dest is a directory or the one file, and reports whether it made the directory.
func (t *transfer) prepare(dest string) (created bool) {
	info, err := t.Stat(dest)
	oneFile := len(t.entries) == 1 && !t.entries[0].info.IsDir() && !strings.HasSuffix(dest, "/")
	if t.Has("mkpath") && !t.dry {
		_ = vfs.MkdirAll(t.Ctx, t.FS, t.Path(fileutil.Dir(dest)), fs.ModePerm&^t.Umask) // A failure shows in the next step.
	}
	t.dest = dest
	switch {
	case err == nil && info.IsDir():
		return false
	case oneFile:
		t.dest, t.single = fileutil.Dir(dest), fileutil.Base(dest)
		if _, err := t.Stat(t.dest); err != nil && (!t.dry || !t.Has("mkpath")) {
			t.Fatalf(selectionError, "[Receiver] change_dir %q failed: %s", t.Path(t.dest), vfs.Reason(err))
		}
		return false
	case err == nil:
		t.Eprintf("ERROR: destination must be a directory when copying more than 1 file\n")
		t.Exit(selectionError)
	case !t.dry:
		if err := t.FS.Mkdir(t.Ctx, t.Path(fileutil.TrimSlashes(dest)), fs.ModePerm&^t.Umask); err != nil {
			t.Fatalf(ioError, "[Receiver] mkdir %q failed: %s", t.Path(dest), vfs.Reason(err))
		}
	}
	if t.naming || t.Has("i") {
		t.notice("created directory " + fileutil.TrimSlashes(dest))
	}
	return true
}

func (t *transfer) notice(text string) {
	if !t.Has("q") {
		t.Out.Line(text)
	}
}

// check reports an error, if there is one, and returns whether there was none.
func (t *transfer) check(action, name string, err error) bool {
	if err != nil {
		t.Errorf("%s \"%s\" failed: %s", action, t.Path(name), vfs.Reason(err))
		t.status = partial
	}
	return err == nil
}
