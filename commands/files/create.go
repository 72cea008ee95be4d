package files

import (
	"cmp"
	"errors"
	"io/fs"
	"math"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/system/filemode"
	"github.com/vbash-dev/vbash/vfs"
)

var contextOption = tool.Option{Spec: "-Z+--context[=CTX]", Help: "no effect: there is no SELinux"}

var mkdirSpec = &tool.Spec{
	Name: "mkdir", Summary: "Create directories.", Usage: "[OPTION]... DIRECTORY...", Run: mkdir,
	Options: []tool.Option{
		{Spec: "-m, --mode=MODE", Help: "give them this mode, as chmod reads it"},
		{Spec: "-p, --parents", Help: "create missing parents; an existing directory is fine"},
		{Spec: "-v, --verbose", Help: "name each directory that is created"},
		contextOption,
	},
}

func mkdir(c *tool.Call) int {
	c.WantOperands(1, math.MaxInt)
	m := dirMaker{c: c, parents: c.Has("p"), mode: 0o777 &^ c.Umask}
	if c.Has("v") {
		m.announce = "created directory"
	}
	if text, ok := c.Lookup("m"); ok {
		m.mode = parseMode(c, text).Apply(fs.ModeDir|0o777, c.Umask)
	}
	return eachOperand(c, m.make)
}

func parseMode(c *tool.Call, text string) filemode.Change {
	change, ok := filemode.Parse(text)
	if !ok {
		c.Fatalf(1, "invalid mode %s", tool.QuoteText(text))
	}
	return change
}

// dirMaker creates directories for mkdir and install.
type dirMaker struct {
	c        *tool.Call
	parents  bool
	mode     fs.FileMode
	announce string // what -v says, if it is on
}

func (m dirMaker) make(name string) int {
	err := m.one(name, m.mode)
	if m.parents && (fileutil.Missing(err) || errors.Is(err, vfs.ErrLoop)) {
		for end := 1; end < len(fileutil.TrimSlashes(name)); end++ {
			if name[end] != '/' || name[end-1] == '/' {
				continue
			}
			if err := m.one(name[:end], 0o777&^m.c.Umask|0o300); err != nil {
				if _, statErr := m.c.Stat(name[:end]); statErr == nil {
					err = vfs.ErrNotDir
				}
				return m.fail(name[:end], err)
			}
		}
		err = m.one(name, m.mode)
	}
	if err != nil {
		return m.fail(name, err)
	}
	return 0
}

func (m dirMaker) fail(name string, err error) int {
	return m.c.Errorf("cannot create directory %s: %s", tool.QuoteText(name), vfs.Reason(err))
}

func (m dirMaker) one(name string, mode fs.FileMode) error {
	c := m.c
	c.Meter.Check()
	err := c.FS.Mkdir(c.Ctx, c.Path(name), mode.Perm())
	if err != nil {
		if m.parents && isDir(c, name) {
			return nil
		}
		return err
	}
	if m.announce != "" {
		c.Out.Printf("%s: %s %s\n", c.Name, m.announce, tool.Quote(name))
	}
	if mode != mode.Perm() {
		return setMode(c, name, mode)
	}
	return nil
}

func isDir(c *tool.Call, name string) bool {
	info, err := c.Stat(name)
	return err == nil && info.IsDir()
}

var mkfifoSpec = &tool.Spec{
	Name: "mkfifo", Summary: "Create named pipes.", Usage: "[OPTION]... NAME...",
	Options: []tool.Option{{Spec: "-m, --mode=MODE", Help: "give them this mode, as chmod reads it"}, contextOption},
	Run: func(c *tool.Call) int {
		c.WantOperands(1, math.MaxInt)
		mode := 0o666 &^ c.Umask
		if text, ok := c.Lookup("m"); ok {
			change, ok := filemode.Parse(text)
			if !ok {
				return c.Errorf("invalid mode")
			}
			mode = change.Apply(0o666, c.Umask)
			if mode != mode.Perm() {
				return c.Errorf("mode must specify only file permission bits")
			}
		}
		return eachOperand(c, func(name string) int {
			if err := vfs.Mkfifo(c.Ctx, c.FS, c.Path(name), mode); err != nil {
				return fileutil.Fail(c, "cannot create fifo", name, err)
			}
			return 0
		})
	},
}

var mktempSpec = &tool.Spec{
	Name: "mktemp", Summary: "Create a temporary file or directory and print its name.", Usage: "[OPTION]... [TEMPLATE]", Run: mktemp,
	Options: []tool.Option{
		{Spec: "-d, --directory", Help: "create a directory"},
		{Spec: "-u, --dry-run", Help: "only print a name"},
		{Spec: "-q, --quiet", Help: "do not report a failure to create it"},
		{Spec: "--suffix=SUFF", Help: "end the name with SUFF"},
		{Spec: "-p|--tmpdir[=DIR]", Help: "put it in DIR, by default $TMPDIR or /tmp"},
		{Spec: "-t", Help: "put it in $TMPDIR, the DIR of -p, or /tmp"},
	},
}

func mktemp(c *tool.Call) int {
	if len(c.Operands) > 1 {
		return c.UsageError("too many templates")
	}
	prefix, xs, suffix := mktempTemplate(c)
	var err error
	// The count keeps names apart even if the source of randomness is a constant.
	for attempt := range 1000 {
		c.Meter.Room(xs)
		name := prefix + variant(randomName(c, xs), attempt) + suffix
		if err = createTemporary(c, name); err == nil {
			c.Out.Line(name)
			return 0
		}
		if !errors.Is(err, fs.ErrExist) {
			break
		}
	}
	if c.Has("q") {
		return 1
	}
	kind := "file"
	if c.Has("d") {
		kind = "directory"
	}
	return c.Errorf("failed to create %s via template %s: %s", kind, tool.QuoteText(prefix+strings.Repeat("X", xs)+suffix), vfs.Reason(err))
}

func variant(name string, attempt int) string {
	if attempt == 0 {
		return name
	}
	return string([]byte{'0' + byte(attempt/100), '0' + byte(attempt/10%10), '0' + byte(attempt%10)}) + name[3:]
}

// mktempTemplate returns the path before the Xs, their number, and what follows them.
func mktempTemplate(c *tool.Call) (prefix string, xs int, suffix string) {
	template := "tmp.XXXXXXXXXX"
	dir, inDir := c.Lookup("p")
	if len(c.Operands) == 1 {
		template = c.Operands[0]
	}
	refuse := func(format, text string) { c.Fatalf(1, format, tool.QuoteText(text)) }
	suffix, given := c.Lookup("suffix")
	if given && !strings.HasSuffix(template, "X") {
		refuse("with --suffix, template %s must end in X", template)
	}
	template += suffix
	end := strings.LastIndexByte(template[:len(template)-len(suffix)], 'X') + 1
	prefix, suffix = strings.TrimRight(template[:end], "X"), template[end:]
	switch {
	case end > 0 && strings.Contains(suffix, "/"):
		refuse("invalid suffix %s, contains directory separator", suffix)
	case end-len(prefix) < 3:
		refuse("too few X's in template %s", template)
	case c.Has("t") && strings.Contains(template, "/"):
		refuse("invalid template, %s, contains directory separator", template)
	case c.Has("t"):
		dir = cmp.Or(c.Getenv("TMPDIR"), dir, "/tmp")
	case inDir && template[0] == '/':
		refuse("invalid template, %s; with --tmpdir, it may not be absolute", template)
	case inDir || len(c.Operands) == 0:
		dir = cmp.Or(dir, c.Getenv("TMPDIR"), "/tmp")
	}
	return fileutil.Join(dir, prefix), end - len(prefix), suffix
}

func createTemporary(c *tool.Call, name string) error {
	switch {
	case c.Has("u"):
		_, err := c.Lstat(name)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return cmp.Or(err, fs.ErrExist)
	case c.Has("d"):
		return c.FS.Mkdir(c.Ctx, c.Path(name), 0o700&^c.Umask)
	}
	f, err := c.FS.Open(c.Ctx, c.Path(name), vfs.Write|vfs.Create|vfs.Exclusive, 0o600&^c.Umask)
	if err != nil {
		return err
	}
	return f.Close()
}
