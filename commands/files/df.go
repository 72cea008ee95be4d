package files

import (
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

var dfSpec = &tool.Spec{
	Name: "df", Summary: "Show how full the file system is.", Usage: "[OPTION]... [FILE]...", Run: df,
	Options: []tool.Option{
		{Spec: "-a, --all", Help: "no effect"},
		{Spec: "-B, --block-size=SIZE", Help: "show sizes in units of SIZE"},
		{Spec: "-h, --human-readable", Help: "show sizes such as 1.5K and 20M"},
		{Spec: "-H, --si", Help: "as -h, in powers of 1000"},
		{Spec: "-i, --inodes", Help: "count files, not bytes"},
		{Spec: "-k", Help: "as -B 1K"},
		{Spec: "-m", Help: "as -B 1M"},
		{Spec: "-l, --local", Help: "no effect"},
		{Spec: "--sync, --no-sync", Help: "no effect"},
		{Spec: "--output[=FIELDS]", Help: "source, fstype, itotal, iused, iavail, ipcent, size, used, avail, pcent, file, target"},
		{Spec: "-P, --portability", Help: "use POSIX's headings"},
		{Spec: "--total", Help: "add a line of totals"},
		{Spec: "-t, --type=TYPE", Help: "show only file systems of TYPE"},
		{Spec: "-T, --print-type", Help: "show the type"},
		{Spec: "-x, --exclude-type=TYPE", Help: "leave out file systems of TYPE"},
	},
	Notes: "The size is the sandbox's limit on files, and every FILE is shown as lying on /.",
}

const volumeType = "tmpfs"

// volume is the root file system: its limits, and what its files take up.
type volume struct{ size, used, inodes, usedInodes int64 }

func measureVolume(c *tool.Call) volume {
	root, _ := c.Stat("/")
	var v volume
	var walk func(dir string, depth int)
	walk = func(dir string, depth int) {
		_ = fileutil.Each(c, dir, depth, func(path string, info vfs.Info) { // what cannot be read is not counted
			if info.Device == root.Device {
				v.used, v.usedInodes = min(v.used+fileutil.Usage(info), 1<<50), v.usedInodes+1
				if info.IsDir() {
					walk(path, depth+1)
				}
			}
		})
	}
	walk("/", 0)
	limits := c.Meter.Budget().Limits
	v.size, v.inodes = max(min(limits.FileBytes, 1<<40), v.used), max(min(limits.Files, 1<<30), v.usedInodes)
	return v
}

// mountPoint returns the highest directory above a file that is on its device.
func mountPoint(c *tool.Call, name string, info vfs.Info) string {
	dir, _ := fileutil.Canonical(c, name, fileutil.NoneNeed)
	for len(dir) > 1 {
		if parent, err := c.Stat(fileutil.Dir(dir)); err != nil || parent.Device != info.Device {
			break
		}
		dir = fileutil.Dir(dir)
	}
	return dir
}

type dfColumn struct {
	field, heading, value string
	width                 int // negative to align left
}

func df(c *tool.Call) int {
	var names []string
	status := eachOperand(c, func(name string) int {
		if _, err := c.Stat(name); err != nil {
			return c.FileError(name, err)
		}
		names = append(names, name)
		return 0
	})
	if len(c.Operands) == 0 {
		names = []string{"-"}
	}
	if len(names) == 0 {
		return status
	}
	if c.Has("t") && !slices.Contains(c.Values("t"), volumeType) || slices.Contains(c.Values("x"), volumeType) {
		return c.Errorf("no file systems processed")
	}
	v := measureVolume(c)
	table := [][]dfColumn{dfRow(c, v, volumeType, "")}
	for i := range table[0] {
		table[0][i].value = table[0][i].heading
	}
	for _, name := range names {
		c.Meter.Alloc(1024)
		table = append(table, dfRow(c, v, volumeType, name))
	}
	if n := int64(len(names)); c.Has("total") {
		table = append(table, dfRow(c, volume{v.size * n, v.used * n, v.inodes * n, v.usedInodes * n}, "total", "-"))
	}
	printTable(c, table)
	return status
}

func dfScale(c *tool.Call) (scale fileutil.Scale, heading string) {
	scale, _ = fileutil.DefaultScale(c, "DF_BLOCK_SIZE")
	switch c.Last("B", "h", "H", "k", "m") {
	case "B":
		scale = fileutil.ScaleOption(c, "-B", c.Value("B", ""), 1)
	case "h":
		scale = fileutil.Human
	case "H":
		scale = fileutil.SI
	case "k":
		scale = fileutil.Kibibytes
	case "m":
		scale = fileutil.Scale{Unit: 1 << 20}
	}
	switch {
	case scale.Fit:
		return scale, "Size"
	case c.Has("P"):
		return scale, strconv.FormatInt(scale.Unit, 10) + "-blocks"
	case scale.Unit%1024 != 0:
		return scale, strings.Replace(fileutil.SI.Format(scale.Unit), ".0", "", 1) + "B-blocks"
	}
	return scale, strings.Replace(fileutil.Human.Format(scale.Unit), ".0", "", 1) + "-blocks"
}

func dfRow(c *tool.Call, v volume, source, file string) []dfColumn {
	scale, sizeHeading := dfScale(c)
	count, availHeading, percentHeading := fileutil.Bytes, "Available", "Use%"
	if scale.Fit {
		count = scale
	} else if c.Has("P") {
		percentHeading = "Capacity"
	}
	if scale.Fit || c.Has("output") {
		availHeading = "Avail"
	}
	kind, target := volumeType, "/"
	if source == "total" {
		kind, target = "-", "-"
	}
	percent := func(part, whole int64) string {
		return strconv.FormatInt(fileutil.CeilDiv(part*100, max(whole, 1)), 10) + "%"
	}
	all := []dfColumn{
		{"source", "Filesystem", source, -14}, {"fstype", "Type", kind, -4},
		{"itotal", "Inodes", count.Format(v.inodes), 5}, {"iused", "IUsed", count.Format(v.usedInodes), 5},
		{"iavail", "IFree", count.Format(v.inodes - v.usedInodes), 5}, {"ipcent", "IUse%", percent(v.usedInodes, v.inodes), 4},
		{"size", sizeHeading, scale.Format(v.size), 5}, {"used", "Used", scale.Format(v.used), 5},
		{"avail", availHeading, scale.Format(v.size - v.used), 5}, {"pcent", percentHeading, percent(v.used, v.size), 4},
		{"file", "File", file, -1}, {"target", "Mounted on", target, -1},
	}
	fields := dfFields(c)
	if fields == "" {
		return all
	}
	var row []dfColumn
	for field := range strings.SplitSeq(fields, ",") {
		named := func(column dfColumn) bool { return column.field == field }
		i := slices.IndexFunc(all, named)
		if i < 0 {
			c.Exit(c.UsageError("option --output: field %s unknown", tool.QuoteText(field)))
		} else if slices.ContainsFunc(row, named) {
			c.Exit(c.UsageError("option --output: field %s used more than once", tool.QuoteText(field)))
		}
		row = append(row, all[i])
	}
	return row
}

func dfFields(c *tool.Call) string {
	if c.Has("output") {
		return strings.Join(c.Values("output"), ",")
	}
	fields := "size,used,avail,pcent,target"
	if c.Has("i") {
		fields = "itotal,iused,iavail,ipcent,target"
	}
	if c.Has("T") {
		fields = "fstype," + fields
	}
	return "source," + fields
}

func printTable(c *tool.Call, table [][]dfColumn) {
	widths := make([]int, len(table[0]))
	for _, row := range table {
		for i, cell := range row {
			widths[i] = max(widths[i], cell.width, -cell.width, len(cell.value))
		}
	}
	for _, row := range table {
		cells := make([]string, len(row))
		for i, cell := range row {
			pad := strings.Repeat(" ", widths[i]-len(cell.value))
			cells[i] = pad + cell.value
			if cell.width < 0 {
				cells[i] = cell.value + pad
			}
		}
		c.Out.Line(strings.TrimRight(strings.Join(cells, " "), " "))
	}
}
