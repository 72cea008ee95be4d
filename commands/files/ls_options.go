package files

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/glob"
)

var lsSpec = &tool.Spec{
	Name: "ls", Summary: "List files and the contents of directories.", Usage: "[OPTION]... [FILE]...", UsageStatus: 2, Run: ls,
	Options: []tool.Option{
		{Spec: "-a, --all", Help: "include names that start with a dot"},
		{Spec: "-A, --almost-all", Help: "as -a, but without . and .."},
		{Spec: "--author", Help: "with -l, show each file's author"},
		{Spec: "-b, --escape", Help: "write unprintable characters as C escapes"},
		{Spec: "--block-size=SIZE", Help: "show sizes in units of SIZE, such as M"},
		{Spec: "-B, --ignore-backups", Help: "leave out names that end in ~"},
		{Spec: "-c", Help: "use the time of the last status change"},
		{Spec: "-C", Help: "list down columns"},
		{Spec: "--color[=WHEN]", Help: "colour names by LS_COLORS: always, auto or never"},
		{Spec: "-d, --directory", Help: "list directories themselves"},
		{Spec: "-D, --dired", Help: tool.Unsupported},
		{Spec: "-f", Help: "as -aU"},
		{Spec: "-F+--classify[=WHEN]", Help: "mark each name's type with one of */=@|"},
		{Spec: "--file-type", Help: "as -F, but without *"},
		{Spec: "--format=WORD", Help: "across, commas, long, single-column or vertical"},
		{Spec: "--full-time", Help: "as -l --time-style=full-iso"},
		{Spec: "-g", Help: "as -l, without the owner"},
		{Spec: "--group-directories-first", Help: "put directories before files"},
		{Spec: "-G, --no-group", Help: "with -l, leave out the group"},
		{Spec: "-h, --human-readable", Help: "show sizes such as 1.5K and 20M"},
		{Spec: "--si", Help: "as -h, in powers of 1000"},
		{Spec: "-H, --dereference-command-line", Help: "follow links that are operands"},
		{Spec: "--dereference-command-line-symlink-to-dir", Help: "follow operands that link to directories"},
		{Spec: "--hide=PATTERN", Help: "leave out matching names, unless -a or -A"},
		{Spec: "--hyperlink[=WHEN]", Help: tool.Unsupported},
		{Spec: "--indicator-style=WORD", Help: "none, slash, file-type or classify"},
		{Spec: "-i, --inode", Help: "show inode numbers"},
		{Spec: "-I, --ignore=PATTERN", Help: "leave out matching names"},
		{Spec: "-k, --kibibytes", Help: "count disk usage in blocks of 1024 bytes"},
		{Spec: "-l", Help: "show mode, links, owner, size and time"},
		{Spec: "-L, --dereference", Help: "describe what links point to"},
		{Spec: "-m", Help: "separate names with commas"},
		{Spec: "-n, --numeric-uid-gid", Help: "as -l, with numbers for owners"},
		{Spec: "-N, --literal", Help: "do not quote names"},
		{Spec: "-o", Help: "as -l, without the group"},
		{Spec: "-p", Help: "mark directories with /"},
		{Spec: "-q, --hide-control-chars", Help: "write unprintable characters as ?"},
		{Spec: "--show-control-chars", Help: "write unprintable characters as they are"},
		{Spec: "-Q, --quote-name", Help: "put names in double quotes"},
		{Spec: "--quoting-style=WORD", Help: "literal, shell[-escape][-always], c, escape or locale"},
		{Spec: "-r, --reverse", Help: "reverse the order"},
		{Spec: "-R, --recursive", Help: "list subdirectories too"},
		{Spec: "-s, --size", Help: "show each file's disk usage"},
		{Spec: "-S", Help: "sort by size, largest first"},
		{Spec: "--sort=WORD", Help: "none, size, time, version, extension or width"},
		{Spec: "--time=WORD", Help: "which time to use: atime, ctime or birth"},
		{Spec: "--time-style=STYLE", Help: "full-iso, long-iso, iso, locale or +FORMAT"},
		{Spec: "-t", Help: "sort by time, newest first"},
		{Spec: "-T, --tabsize=COLS", Help: "assume a tab stop every COLS columns"},
		{Spec: "-u", Help: "use the time of the last access"},
		{Spec: "-U", Help: "do not sort"},
		{Spec: "-v", Help: "sort numbers within names by value"},
		{Spec: "-w, --width=COLS", Help: "fill lines of COLS columns; 0 is no limit"},
		{Spec: "-x", Help: "list across columns"},
		{Spec: "-X", Help: "sort by extension"},
		{Spec: "-Z, --context", Help: tool.Unsupported},
		{Spec: "--zero", Help: "end lines with NUL"},
		{Spec: "-1", Help: "list one name a line"},
	},
}

// lsOptions holds each choice under the word that its long option takes.
type lsOptions struct {
	format, sort, time, indicator, quoting, timeStyle string

	dots   string // "", "A" or "a"
	follow string // "", "H", "L", or "dir" for operands that link to directories

	reverse, recursive, directory, dirsFirst, inode, blocks bool
	numeric, noOwner, noGroup, author, color, hideControl   bool

	ignore, hide          []*glob.Pattern
	sizeScale, blockScale fileutil.Scale
	width, tabSize        int
	eol                   byte
}

func (o *lsOptions) parse(c *tool.Call) {
	*o = lsOptions{format: "single-column", eol: '\n', width: -1, tabSize: -1}
	for _, f := range c.Flags {
		o.setLayout(c, f.Name, f.Value)
		o.setOrder(c, f.Name, f.Value)
		o.setSelection(f.Name, f.Value)
		o.setNames(c, f.Name, f.Value, f.HasValue)
	}
	if len(c.Flags) > 0 {
		o.reverse, o.recursive, o.directory = c.Has("r"), c.Has("R"), c.Has("d")
		o.dirsFirst, o.inode, o.author = c.Has("group-directories-first"), c.Has("i"), c.Has("author")
	}
	long := o.format == "long"
	if o.sort == "" && o.time != "" && !long {
		o.sort = "time"
	}
	if o.follow == "" && !o.directory && !long && o.indicator != "classify" {
		o.follow = "dir"
	}
	o.fromEnvironment(c)
}

func (o *lsOptions) fromEnvironment(c *tool.Call) {
	o.quoting = cmp.Or(o.quoting, c.Getenv("QUOTING_STYLE"), "literal")
	if o.blockScale.Unit == 0 && (o.format == "long" || o.blocks) {
		scale, set := fileutil.DefaultScale(c, "LS_BLOCK_SIZE")
		o.sizeScale, o.blockScale = fileutil.Bytes, scale
		if set {
			o.sizeScale = scale
		}
		if c.Has("k") {
			o.blockScale = fileutil.Kibibytes
		}
	}
	if o.width < 0 {
		o.width = environmentCount(c, "COLUMNS", 80)
	}
	if o.tabSize < 0 {
		o.tabSize = environmentCount(c, "TABSIZE", 8)
	}
}

func environmentCount(c *tool.Call, variable string, fallback int) int {
	if text := c.Getenv(variable); text != "" {
		if n, err := strconv.ParseUint(text, 10, 31); err == nil {
			return int(n)
		}
	}
	return fallback
}

func (o *lsOptions) setLayout(c *tool.Call, name, value string) {
	switch name {
	case "l", "g", "o", "n":
		o.format = "long"
		o.noOwner, o.noGroup, o.numeric = o.noOwner || name == "g", o.noGroup || name == "o", o.numeric || name == "n"
	case "G":
		o.noGroup = true
	case "full-time":
		o.format, o.timeStyle = "long", "full-iso"
	case "time-style":
		o.timeStyle = value
	case "C":
		o.format = "vertical"
	case "x":
		o.format = "across"
	case "m":
		o.format = "commas"
	case "1", "zero":
		if o.format != "long" {
			o.format = "single-column"
		}
	case "format":
		o.format = chooseAmong(c, "--format", value, "verbose long", "commas", "horizontal across", "vertical", "single-column")
	case "s":
		o.blocks = true
	case "f":
		o.blocks, o.color = false, false
		o.format = strings.Replace(o.format, "long", "single-column", 1)
	case "h":
		o.sizeScale, o.blockScale = fileutil.Human, fileutil.Human
	case "si":
		o.sizeScale, o.blockScale = fileutil.SI, fileutil.SI
	case "block-size":
		o.sizeScale = fileutil.ScaleOption(c, "--block-size", value, 2)
		o.blockScale = o.sizeScale
	case "w":
		o.width = lsCount(c, "line width", value)
	case "T":
		o.tabSize = lsCount(c, "tab size", value)
	}
}

func lsCount(c *tool.Call, what, text string) int {
	if text == "" || strings.Trim(text, "0123456789") != "" {
		c.Fatalf(2, "invalid %s: %s", what, tool.QuoteText(text))
	}
	n, _ := strconv.ParseUint(text, 10, 64)
	return int(min(n, math.MaxInt32))
}

func (o *lsOptions) setOrder(c *tool.Call, name, value string) {
	switch name {
	case "S":
		o.sort = "size"
	case "t":
		o.sort = "time"
	case "U", "f":
		o.sort = "none"
	case "v":
		o.sort = "version"
	case "X":
		o.sort = "extension"
	case "sort":
		o.sort = c.Choose("--sort", value, "none", "time", "size", "extension", "version", "width")
	case "c":
		o.time = "status"
	case "u":
		o.time = "use"
	case "time":
		o.time = chooseAmong(c, "--time", value, "atime access use", "ctime status", "birth creation")
	}
}

func (o *lsOptions) setSelection(name, value string) {
	switch name {
	case "a", "f":
		o.dots = "a"
	case "A":
		o.dots = "A"
	case "B":
		o.ignore = append(o.ignore, glob.Compile("*~", 0))
	case "I":
		o.ignore = append(o.ignore, glob.Compile(value, glob.Period))
	case "hide":
		o.hide = append(o.hide, glob.Compile(value, glob.Period))
	case "H", "L":
		o.follow = name
	case "dereference-command-line-symlink-to-dir":
		o.follow = "dir"
	}
}

func (o *lsOptions) setNames(c *tool.Call, name, value string, hasValue bool) {
	always := func(option string) bool {
		return !hasValue || chooseAmong(c, option, value, "always yes force", "never no none", "auto tty if-tty") == "force"
	}
	switch name {
	case "F":
		if always("--classify") {
			o.indicator = "classify"
		}
	case "file-type":
		o.indicator = name
	case "p":
		o.indicator = "slash"
	case "indicator-style":
		o.indicator = c.Choose("--indicator-style", value, "none", "slash", "file-type", "classify")
	case "color":
		o.color = always("--color")
	case "b":
		o.quoting = "escape"
	case "N":
		o.quoting = "literal"
	case "Q":
		o.quoting = "c"
	case "quoting-style":
		o.quoting = c.Choose("--quoting-style", value,
			"literal", "shell", "shell-always", "shell-escape", "shell-escape-always", "c", "c-maybe", "escape", "locale", "clocale")
	case "q", "show-control-chars":
		o.hideControl = name == "q"
	case "zero":
		o.eol, o.quoting, o.color, o.hideControl = 0, "literal", false, false
	}
}

// chooseAmong is Call.Choose for groups of synonyms, separated by spaces. It
// returns the last word of the group that value names or abbreviates.
func chooseAmong(c *tool.Call, option, value string, groups ...string) string {
	var matches, lines []string
	for _, group := range groups {
		last := group[strings.LastIndexByte(group, ' ')+1:]
		if strings.Contains(" "+group+" ", " "+value+" ") {
			return last
		}
		if strings.Contains(" "+group, " "+value) {
			matches = append(matches, last)
		}
		lines = append(lines, "\n  - ‘"+strings.ReplaceAll(group, " ", "’, ‘")+"’")
	}
	if len(matches) == 1 {
		return matches[0]
	}
	problem := "invalid"
	if len(matches) > 1 {
		problem = "ambiguous"
	}
	c.UsageError("%s argument %s for %s\nValid arguments are:%s", problem, tool.QuoteText(value), tool.QuoteText(option), strings.Join(lines, ""))
	c.Exit(1)
	return ""
}

// timeFormats returns the strftime formats for old and for recent times.
func timeFormats(c *tool.Call, style string) (old, recent string) {
	if strings.HasPrefix(style, "posix-") {
		style = strings.TrimPrefix(style, "posix-")
		if !c.UTF8() {
			style = "locale"
		}
	}
	switch {
	case strings.HasPrefix("locale", style) && style != "l" && style != "lo":
		return "%b %e  %Y", "%b %e %H:%M"
	case style[0] == '+':
		old, recent, two := strings.Cut(style[1:], "\n")
		if strings.Contains(recent, "\n") {
			c.Fatalf(2, "invalid time style format %s", tool.QuoteText(style[1:]))
		}
		if !two {
			recent = old
		}
		return old, recent
	case strings.HasPrefix("full-iso", style):
		return fullISO, fullISO
	case strings.HasPrefix("long-iso", style) && len(style) > 2:
		return longISO, longISO
	case strings.HasPrefix("iso", style):
		return "%Y-%m-%d ", "%m-%d %H:%M"
	}
	c.Exit(c.UsageError("invalid argument %s for ‘time style’\nValid arguments are:\n  - [posix-]full-iso\n  - [posix-]long-iso\n"+
		"  - [posix-]iso\n  - [posix-]locale\n  - +FORMAT (e.g., +%%H:%%M) for a 'date'-style format", tool.QuoteText(style)))
	return "", ""
}

const (
	fullISO = "%Y-%m-%d %H:%M:%S.%N %z"
	longISO = "%Y-%m-%d %H:%M"
)
