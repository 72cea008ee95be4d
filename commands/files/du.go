package files

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/glob"
	"github.com/vbash-dev/vbash/internal/text/timefmt"
	"github.com/vbash-dev/vbash/vfs"
)

var duSpec = &tool.Spec{
	Name: "du", Summary: "Show the room that files and directories take up.", Usage: "[OPTION]... [FILE]...", Run: du,
	Options: []tool.Option{
		{Spec: "-0, --null", Help: "end lines with NUL"},
		{Spec: "-a, --all", Help: "list files as well as directories"},
		{Spec: "--apparent-size", Help: "count bytes of content, not blocks"},
		{Spec: "-B, --block-size=SIZE", Help: "show sizes in units of SIZE"},
		{Spec: "-b, --bytes", Help: "as --apparent-size -B 1"},
		{Spec: "-c, --total", Help: "add a line with the sum"},
		{Spec: "-D, -H, --dereference-args", Help: "follow links that are operands"},
		{Spec: "-d, --max-depth=N", Help: "list only N levels below each operand"},
		{Spec: "--files0-from=FILE", Help: "read names that end in NUL from FILE"},
		{Spec: "-h, --human-readable", Help: "show sizes such as 1.5K and 20M"},
		{Spec: "--inodes", Help: "count files, not blocks"},
		{Spec: "-k", Help: "as -B 1K"},
		{Spec: "-L, --dereference", Help: "follow every link"},
		{Spec: "-l, --count-links", Help: "count a file once for each of its names"},
		{Spec: "-m", Help: "as -B 1M"},
		{Spec: "-P, --no-dereference", Help: "follow no links (the default)"},
		{Spec: "-S, --separate-dirs", Help: "leave subdirectories out of a directory's size"},
		{Spec: "--si", Help: "as -h, in powers of 1000"},
		{Spec: "-s, --summarize", Help: "list only the operands"},
		{Spec: "-t, --threshold=SIZE", Help: "list only what has at least SIZE, or if negative at most"},
		{Spec: "--time[=WORD]", Help: "show the latest modification, or atime or ctime"},
		{Spec: "--time-style=STYLE", Help: "full-iso, long-iso, iso or +FORMAT"},
		{Spec: "-X, --exclude-from=FILE", Help: "leave out what the patterns in FILE match"},
		{Spec: "--exclude=PATTERN", Help: "leave out what PATTERN matches"},
		{Spec: "-x, --one-file-system", Help: "do not descend into other file systems"},
	},
	Notes: "Files take up whole blocks of 4096 bytes, and have no holes.",
}

// measurer is one run of du.
type measurer struct {
	c      *tool.Call
	status int

	scale                fileutil.Scale
	maxDepth             int
	threshold            int64
	follow, time, layout string
	apparent, inodes     bool
	countLinks, keepAll  bool // keepAll: any file may be met twice
	exclude              []*glob.Pattern
	seen                 map[fileutil.ID]bool
	above                []vfs.Info
}

// amount is what a tree takes up, and the latest time in it.
type amount struct {
	size   int64
	latest time.Time
}

func (a *amount) add(b amount) {
	a.size = min(a.size+b.size, 1<<62-1)
	if b.latest.After(a.latest) {
		a.latest = b.latest
	}
}

func du(c *tool.Call) int {
	m := &measurer{
		c: c, maxDepth: fileutil.MaxDepth, follow: c.Last("D", "L", "P"), apparent: c.Has("apparent-size") || c.Has("b"),
		inodes: c.Has("inodes"), countLinks: c.Has("l"), seen: map[fileutil.ID]bool{},
	}
	m.parse()
	names := m.operands()
	m.keepAll = len(names) > 1 || m.follow == "L"
	var total amount
	for _, name := range names {
		if name == "" {
			m.status = c.Errorf("invalid zero-length file name")
			continue
		}
		if trimmed := fileutil.TrimSlashes(name); trimmed != name {
			name = fileutil.Join(trimmed, "")
		}
		if info, err := fileutil.Stat(c, name, m.follow == "D" || m.follow == "L"); err != nil {
			m.status = fileutil.Fail(c, "cannot access", name, err)
		} else {
			total.add(m.measure(name, &info))
		}
	}
	if c.Has("c") {
		m.print(total, "total")
	}
	return m.status
}

func (m *measurer) parse() {
	c := m.c
	m.scale, _ = fileutil.DefaultScale(c, "DU_BLOCK_SIZE")
	for _, f := range c.Flags {
		m.setOption(f.Name, f.Value)
	}
	switch {
	case c.Has("s") && c.Has("a"):
		c.Exit(c.UsageError("cannot both summarize and show all entries"))
	case c.Has("s") && c.Has("d") && m.maxDepth > 0:
		c.Exit(c.UsageError("warning: summarizing conflicts with --max-depth=%d", m.maxDepth))
	case c.Has("s") && c.Has("d"):
		c.Errorf("warning: summarizing is the same as using --max-depth=0")
	case c.Has("s"):
		m.maxDepth = 0
	}
	if m.inodes && m.apparent {
		c.Errorf("warning: options --apparent-size and -b are ineffective with --inodes")
	}
	if m.inodes && !m.scale.Fit {
		m.scale = fileutil.Bytes
	}
	if style := c.Value("time-style", cmp.Or(c.Getenv("TIME_STYLE"), "long-iso")); c.Has("time") && strings.HasPrefix(style, "+") {
		m.layout = style[1:] + "\t"
	} else if c.Has("time") {
		m.layout = map[string]string{"full-iso": fullISO, "long-iso": longISO, "iso": "%Y-%m-%d"}[c.Choose("time style", style, "full-iso", "long-iso", "iso")] + "\t"
	}
}

func (m *measurer) setOption(name, value string) {
	c := m.c
	switch name {
	case "B":
		m.scale = fileutil.ScaleOption(c, typedAs(c, "--block-size", "-B"), value, 1)
	case "b":
		m.scale = fileutil.Bytes
	case "h":
		m.scale = fileutil.Human
	case "si":
		m.scale = fileutil.SI
	case "k":
		m.scale = fileutil.Kibibytes
	case "m":
		m.scale = fileutil.Scale{Unit: 1 << 20}
	case "d":
		var err error
		if m.maxDepth, err = strconv.Atoi(value); err != nil {
			c.Exit(c.UsageError("invalid maximum depth %s", tool.QuoteText(value)))
		}
	case "t":
		size, err := fileutil.ParseSize(strings.TrimPrefix(value, "-"))
		if err != nil {
			fileutil.BadSize(c, typedAs(c, "--threshold", "-t"), value, err, 1)
		}
		m.threshold = size
		if value == "-0" {
			c.Fatalf(1, "invalid --threshold argument '-0'")
		} else if value[0] == '-' {
			m.threshold = -size
		}
	case "time":
		if value != "" {
			m.time = chooseAmong(c, "--time", value, "atime access use", "ctime status")
		}
	case "exclude":
		m.exclude = append(m.exclude, fileutil.CompileGlob(c, value, 0))
	case "X":
		data, err := c.ReadFile(value)
		if err != nil {
			c.Exit(c.UsageError("%s: %s", tool.QuoteIfNeeded(value), vfs.Reason(err)))
		}
		for line := range strings.Lines(string(data)) {
			m.exclude = append(m.exclude, fileutil.CompileGlob(c, strings.TrimRight(line, " \t\r\n"), 0))
		}
	}
}

// typedAs returns the spelling of an option that the command line has.
func typedAs(c *tool.Call, long, short string) string {
	if slices.ContainsFunc(c.Args, func(arg string) bool { return strings.HasPrefix(arg, long[:4]) }) {
		return long
	}
	return short
}

func (m *measurer) operands() (names []string) {
	c := m.c
	list, ok := c.Lookup("files0-from")
	switch {
	case !ok && len(c.Operands) == 0:
		return []string{"."}
	case !ok:
		return c.Operands
	case len(c.Operands) > 0:
		c.Exit(c.UsageError("extra operand %s\nfile operands cannot be combined with --files0-from", tool.QuoteText(c.Operands[0])))
	}
	r, err := c.Open(list)
	if err != nil {
		c.Fatalf(1, "cannot open %s for reading: %s", tool.Quote(list), vfs.Reason(err))
	}
	for line := r.Line(0); line != nil; line = r.Line(0) {
		c.Meter.Alloc(len(line) + 32)
		names = append(names, string(tool.Chomp(line, 0)))
	}
	if r.Err() != nil {
		m.status = c.Errorf("%s: read error: %s", tool.QuoteIfNeeded(list), vfs.Reason(r.Err()))
	}
	return names
}

// skips reports whether a file is excluded or has been counted.
func (m *measurer) skips(path string, info *vfs.Info) bool {
	for _, pattern := range m.exclude {
		for rest, more := path, true; more; _, rest, more = strings.Cut(rest, "/") {
			m.c.Meter.Check()
			if pattern.Match(m.c.Meter, rest) {
				return true
			}
		}
	}
	switch id := fileutil.IDOf(*info); {
	case len(m.above) > 0 && info.Device != m.above[0].Device && m.c.Has("x"):
		return true
	case m.countLinks || id.Inode == 0:
		return m.follow == "L" && slices.ContainsFunc(m.above, func(dir vfs.Info) bool { return vfs.SameFile(dir, *info) })
	case m.seen[id]:
		return true
	case m.keepAll || info.Links > 1 && !info.IsDir():
		m.c.Meter.Alloc(48)
		m.seen[id] = true
	}
	return false
}

func (m *measurer) measure(path string, info *vfs.Info) amount {
	if m.skips(path, info) {
		return amount{}
	}
	all := amount{fileutil.Usage(*info), pickTime(info, m.time)}
	if m.inodes {
		all.size = 1
	} else if m.apparent {
		all.size = min(info.Size, 1<<62-1)
	}
	shown, depth := all, len(m.above)
	if info.IsDir() {
		shown = m.measureDir(path, info, &all)
	}
	inRange := shown.size >= m.threshold && (m.threshold >= 0 || shown.size <= -m.threshold)
	if inRange && (depth == 0 || depth <= m.maxDepth && (info.IsDir() || m.c.Has("a"))) {
		m.print(shown, path)
	}
	return all
}

// measureDir adds a directory's entries to all, and returns the amount to show for it.
func (m *measurer) measureDir(dir string, info *vfs.Info, all *amount) amount {
	own := *all
	m.above = append(m.above, *info)
	err := fileutil.Each(m.c, dir, len(m.above), func(path string, entry vfs.Info) {
		if entry.IsSymlink() && m.follow == "L" {
			var err error
			if entry, err = m.c.Stat(path); err != nil {
				m.status = m.c.Errorf("cannot access %s", tool.Quote(path))
				return
			}
		}
		part := m.measure(path, &entry)
		all.add(part)
		if !entry.IsDir() {
			own.add(part)
		}
	})
	m.above = m.above[:len(m.above)-1]
	if err != nil {
		m.status = fileutil.Fail(m.c, "cannot read directory", dir, err)
	}
	if m.c.Has("S") {
		return own
	}
	return *all
}

func (m *measurer) print(a amount, name string) {
	c := m.c
	c.Out.String(m.scale.Format(a.size))
	c.Out.Byte('\t')
	if m.layout != "" {
		c.Out.String(timefmt.Format(c.Meter, m.layout, a.latest.In(fileutil.Now(c).Location())))
	}
	c.Out.String(name)
	c.Out.Byte(tool.LineEnd(c.Has("0")))
}
