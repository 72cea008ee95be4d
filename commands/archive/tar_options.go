package archive

import (
	"archive/tar"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/opts"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/system/filemode"
	"github.com/vbash-dev/vbash/internal/text/timefmt"
)

var tarSpec = &tool.Spec{
	Name: "tar", Summary: "Pack files into an archive, list it or unpack it.", Usage: "[OPTION]... [FILE]...", Version: "tar (GNU tar) 1.34",
	Options: tarOptionList, Rewrite: dashOldStyle, Run: runTar,
	BadUsage: func(c *tool.Call, err error) int {
		if bad := opts.Details(err); bad.Fault == opts.MissingValue && !bad.IsLong() && !strings.HasPrefix(c.Args[1], "-") {
			return tarUsage(c, 2, "Old option '%s' requires an argument.", bad.Option[1:])
		}
		return tarUsage(c, 64, "%s", err)
	},
}

var tarOptionList = []tool.Option{
	{Spec: "-c, --create", Help: "make an archive"},
	{Spec: "-t, --list", Help: "list its members"},
	{Spec: "-x, --extract, --get", Help: "unpack them"},
	{Spec: "-r, --append", Help: "add files to its end"},
	{Spec: "-u, --update", Help: "add the files that are newer than its copies"},
	{Spec: "-d, --diff, --compare", Help: "compare it with the file system"},
	{Spec: "--delete", Help: "remove members"},
	{Spec: "-f, --file=ARCHIVE", Help: "the archive; by default standard input or output"},
	{Spec: "-C, --directory=DIR", Help: "work in DIR for the names that follow"},
	{Spec: "-v, --verbose", Help: "name each file; twice, describe it"},
	{Spec: "-z, --gzip, --gunzip, --ungzip", Help: "use gzip"},
	{Spec: "-j, --bzip2", Help: "use bzip2"},
	{Spec: "-J, --xz", Help: "use xz"},
	{Spec: "--zstd", Help: "use zstd"},
	{Spec: "-a, --auto-compress", Help: "choose the compression by the archive's suffix"},
	{Spec: "-I, --use-compress-program=PROG", Help: "gzip, bzip2, xz or zstd, with an optional level"},
	{Spec: "-T, --files-from=FILE", Help: "read names from FILE"},
	{Spec: "--null", Help: "-T reads names that end in NUL"},
	{Spec: "--verbatim-files-from", Help: "-T takes names as they are"},
	{Spec: "--exclude=PATTERN", Help: "leave out matching files"},
	{Spec: "-X, --exclude-from=FILE", Help: "read such patterns from FILE"},
	{Spec: "--exclude-vcs", Help: "leave out the files of version control systems"},
	{Spec: "--exclude-backups", Help: "leave out backup and lock files"},
	{Spec: "--anchored", Help: "patterns match from the start of a name"},
	{Spec: "--no-anchored", Help: "patterns match after any slash"},
	{Spec: "--wildcards", Help: "names are patterns"},
	{Spec: "--no-wildcards", Help: "names and exclusions are plain text"},
	{Spec: "--wildcards-match-slash", Help: "* matches a slash (the default)"},
	{Spec: "--no-wildcards-match-slash", Help: "* does not match a slash"},
	{Spec: "--ignore-case", Help: "patterns ignore case"},
	{Spec: "--no-ignore-case", Help: "patterns heed case (the default)"},
	{Spec: "--recursion", Help: "descend into directories (the default)"},
	{Spec: "--no-recursion", Help: "do not descend into directories"},
	{Spec: "-N, --newer, --after-date=DATE", Help: "pack only files changed since DATE"},
	{Spec: "--newer-mtime=DATE", Help: "pack only files modified since DATE"},
	{Spec: "--one-file-system", Help: "do not descend into other file systems"},
	{Spec: "-h, --dereference", Help: "pack what symbolic links point to"},
	{Spec: "--hard-dereference", Help: "pack hard links as separate files"},
	{Spec: "-P, --absolute-names", Help: "keep a leading / or ../"},
	{Spec: "--strip-components=N", Help: "unpack without the first N parts of each name"},
	{Spec: "--transform, --xform=EXPR", Help: "rename by a sed command, s/REGEX/TEXT/FLAGS"},
	{Spec: "--show-transformed-names, --show-stored-names", Help: "list names as they are after that"},
	{Spec: "--one-top-level[=DIR]", Help: "unpack into DIR, by default named after the archive"},
	{Spec: "-O, --to-stdout", Help: "unpack to standard output"},
	{Spec: "-k, --keep-old-files", Help: "fail on files that exist"},
	{Spec: "--skip-old-files", Help: "pass over files that exist"},
	{Spec: "--keep-newer-files", Help: "pass over files that are no older than their copies"},
	{Spec: "--overwrite", Help: "write into files that exist"},
	{Spec: "-U, --unlink-first", Help: "remove files that exist first (the default)"},
	{Spec: "--no-overwrite-dir", Help: "leave the modes and times of directories that exist"},
	{Spec: "-m, --touch", Help: "do not restore times"},
	{Spec: "-p, --preserve-permissions, --same-permissions", Help: "restore modes without the umask"},
	{Spec: "--no-same-permissions", Help: "apply the umask (the default)"},
	{Spec: "-o, --no-same-owner", Help: "unpacked files are the user's (the default)"},
	{Spec: "--owner=NAME[:ID]", Help: "pack files as this user's"},
	{Spec: "--group=NAME[:ID]", Help: "pack files as this group's"},
	{Spec: "--mode=CHANGES", Help: "pack files with their modes changed as by chmod"},
	{Spec: "--mtime=DATE", Help: "pack files with this time"},
	{Spec: "--clamp-mtime", Help: "apply --mtime only to newer files"},
	{Spec: "--numeric-owner", Help: "use numbers for owners"},
	{Spec: "--sort=ORDER", Help: "none, name or inode: always by name"},
	{Spec: "-H, --format=FORMAT", Help: "gnu, oldgnu, pax, posix or ustar"},
	{Spec: "--posix", Help: "as --format=posix"},
	{Spec: "--remove-files", Help: "remove files once they are packed"},
	{Spec: "--ignore-failed-read", Help: "only warn of files that cannot be read"},
	{Spec: "-i, --ignore-zeros", Help: "read on after an end mark"},
	{Spec: "--full-time", Help: "list times with seconds"},
	{Spec: "--utc", Help: "list times in UTC"},
	{Spec: "--totals", Help: "report the archive's size"},
	{Spec: "--warning=KEYWORD", Help: "none or no-KEYWORD turns warnings off"},
	{Spec: "-S, --sparse", Help: "no effect: files have no holes"},
	{Spec: "--force-local", Help: "no effect: archives are always local"},
	{Spec: "--xattrs, --no-xattrs, --acls, --no-acls, --no-selinux", Help: "no effect: files have no such attributes"},
	{Spec: "-A, --catenate, --concatenate", Help: tool.Unsupported},
	{Spec: "-b, --blocking-factor=N", Help: tool.Unsupported},
	{Spec: "-g, --listed-incremental=FILE", Help: tool.Unsupported},
	{Spec: "-M, --multi-volume", Help: tool.Unsupported},
	{Spec: "-W, --verify", Help: tool.Unsupported},
	{Spec: "-Z, --compress, --lzip, --lzma, --lzop", Help: tool.Unsupported},
	{Spec: "--backup[=CONTROL]", Help: tool.Unsupported},
	{Spec: "--checkpoint[=N]", Help: tool.Unsupported},
	{Spec: "--exclude-caches", Help: tool.Unsupported},
	{Spec: "--exclude-vcs-ignores", Help: tool.Unsupported},
	{Spec: "--occurrence[=N]", Help: tool.Unsupported},
	{Spec: "--pax-option=LIST", Help: tool.Unsupported},
	{Spec: "--same-owner", Help: tool.Unsupported},
	{Spec: "--to-command=COMMAND", Help: tool.Unsupported},
}

// dashOldStyle turns "czf a.tgz" into "-c -z -f a.tgz".
func dashOldStyle(args []string) (out []string) {
	if len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return args
	}
	rest := args[1:]
	for _, letter := range args[0] {
		out = append(out, "-"+string(letter))
		if strings.ContainsRune("bfgCHINTX", letter) {
			if len(rest) == 0 {
				return out
			}
			out, rest = append(out, rest[0]), rest[1:]
		}
	}
	return append(out, rest...)
}

func tarUsage(c *tool.Call, status int, format string, args ...any) int {
	c.Errorf(format, args...)
	c.Eprintf("Try 'tar --help' or 'tar --usage' for more information.\n")
	return status
}

// tarOptions holds the options that apply to the whole run, parsed.
type tarOptions struct {
	mode, archive, topLevel string
	codec                   *codec
	level, verbosity, strip int
	format                  tar.Format
	transforms              []transform
	owner, group            *identity
	change                  filemode.Change
	mtime, since            *time.Time
}

type identity struct {
	name string
	id   int
}

func (t *tarRun) usage(format string, args ...any) { t.c.Exit(tarUsage(t.c, 2, format, args...)) }

func (t *tarRun) parse() {
	c := t.c
	if defaults := strings.Fields(c.Getenv("TAR_OPTIONS")); len(defaults) > 0 {
		var err error
		if c.Parsed, err = opts.Compile(tarOptionList).Parse(append(defaults, dashOldStyle(c.Args[1:])...), false); err != nil {
			c.Exit(tarUsage(c, 64, "%s", err))
		}
	}
	t.format, t.archive = tar.FormatGNU, "-"
	for _, f := range c.Flags {
		t.setMode(f.Name, f.Value)
		t.setMetadata(f.Name, f.Value)
	}
	switch {
	case t.mode == "":
		t.usage("You must specify one of the '-Acdtrux', '--delete' or '--test-label' options")
	case len(c.Values("f")) > 1:
		t.usage("Multiple archive files require '-M' option")
	case t.mode == "c" && len(c.Operands) == 0 && !c.Has("T"):
		t.usage("Cowardly refusing to create an empty archive")
	case t.codec != nil && slices.Contains([]string{"r", "u", "delete"}, t.mode):
		t.usage("Cannot update compressed archives")
	case t.archive == "-" && (t.mode == "r" || t.mode == "u"):
		t.usage("Options '-Aru' are incompatible with '-f -'")
	case c.Has("clamp-mtime") && t.mtime == nil:
		t.usage("--clamp-mtime needs a date specified using --mtime")
	}
	stem, byName := splitArchiveName(t.archive)
	if c.Has("a") && t.mode == "c" && byName != nil {
		t.codec, t.level = byName, byName.defaultLevel
	}
	t.topLevel = c.Value("one-top-level", "")
	if c.Has("one-top-level") && t.topLevel == "" {
		t.topLevel = stem
		if stem == "" {
			t.usage("Cannot deduce top-level directory name; please set it explicitly with --one-top-level=DIR")
		}
	}
}

// splitArchiveName returns a name without the suffixes of an archive, or "" if it
// has none, and the compression that they stand for.
func splitArchiveName(name string) (string, *codec) {
	name = fileutil.Base(name)
	for _, k := range codecs() {
		for _, suffix := range append([]string{k.suffix}, k.tarSuffixes...) {
			if stem, ok := strings.CutSuffix(name, suffix); ok {
				return strings.TrimSuffix(stem, ".tar"), k
			}
		}
	}
	if stem, ok := strings.CutSuffix(name, ".tar"); ok {
		return stem, nil
	}
	return "", nil
}

func (t *tarRun) setMode(name, value string) {
	switch name {
	case "c", "t", "x", "r", "u", "d", "delete":
		if t.mode != "" && t.mode != name {
			t.usage("You may not specify more than one '-Acdtrux', '--delete' or  '--test-label' option")
		}
		t.mode = name
		if name == "t" {
			t.verbosity++
		}
	case "f":
		t.archive = value
	case "v":
		t.verbosity++
	case "utc":
		t.verbosity += 2
	case "z":
		t.setCompression("gzip")
	case "j":
		t.setCompression("bzip2")
	case "J":
		t.setCompression("xz")
	case "zstd":
		t.setCompression("zstd")
	case "I":
		t.setCompression(value)
	case "strip-components":
		n, err := strconv.ParseUint(value, 10, 31)
		t.strip = int(n)
		if err != nil {
			t.usage("%s: Invalid number of elements", value)
		}
	case "transform":
		t.parseTransforms(value)
	case "sort":
		t.c.Choose("--sort", value, "none", "name", "inode")
	case "posix":
		t.format = tar.FormatPAX
	case "H":
		t.setFormat(value)
	}
}

func (t *tarRun) setFormat(name string) {
	switch name {
	case "gnu", "oldgnu":
		t.format = tar.FormatGNU
	case "pax", "posix":
		t.format = tar.FormatPAX
	case "ustar":
		t.format = tar.FormatUSTAR
	case "v7":
		t.usage("the format v7 is not supported")
	default:
		t.usage("%s: Invalid archive format", name)
	}
}

func (t *tarRun) setCompression(command string) {
	program, arguments, _ := strings.Cut(command, " ")
	program = strings.Replace(fileutil.Base(program), "pigz", "gzip", 1)
	i := slices.IndexFunc(codecs(), func(k *codec) bool { return k.name == program })
	if i < 0 {
		t.usage("the compression program %s is not supported", tool.QuoteText(program))
	}
	if t.codec != nil && t.codec != codecs()[i] {
		t.usage("Conflicting compression options")
	}
	t.codec, t.level = codecs()[i], codecs()[i].defaultLevel
	for word := range strings.FieldsSeq(arguments) {
		if n, err := strconv.Atoi(word); err == nil && n < 0 {
			t.level = min(-n, 9)
		} else if word == "--best" {
			t.level = 9
		} else if word != "-n" && word != "--no-name" && word != "-d" && !strings.HasPrefix(word, "-T") {
			t.usage("the option %s of a compression program is not supported", tool.QuoteText(word))
		}
	}
}

func (t *tarRun) setMetadata(name, value string) {
	switch name {
	case "owner":
		t.owner = t.parseIdentity(value)
	case "group":
		t.group = t.parseIdentity(value)
	case "mode":
		var ok bool
		if t.change, ok = filemode.Parse(value); !ok {
			t.fatal("Invalid mode given on option")
		}
	case "mtime":
		t.mtime = t.parseDate(value)
	case "N", "newer-mtime":
		t.since = t.parseDate(value)
	}
}

func (t *tarRun) parseIdentity(text string) *identity {
	name, number, both := strings.Cut(text, ":")
	if !both {
		number = name
	}
	id, known := fileutil.ParseOwner(t.c, number)
	switch {
	case both && !known:
		t.fatal("%s: Invalid owner or group ID", number)
	case !known:
		id = fileutil.UID
	case !both || name == "":
		name, known = fileutil.OwnerName(t.c, id)
		if !known {
			name = ""
		}
	}
	return &identity{name, id}
}

// parseDate reads a date, or takes it from a file whose name starts with a slash or a dot.
func (t *tarRun) parseDate(text string) *time.Time {
	if strings.IndexAny(text, "/.") == 0 {
		info, err := t.c.Stat(text)
		if err != nil {
			t.fail(text, "Cannot stat", err)
			t.usage("Date sample file not found")
		}
		return &info.ModTime
	}
	date, ok := timefmt.Parse(t.c.Meter, text, fileutil.Now(t.c))
	if !ok {
		t.usage("unknown date format %s", tool.QuoteText(text))
	}
	return &date
}
