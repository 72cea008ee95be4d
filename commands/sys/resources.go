package sys

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/timefmt"
)

var freeSpec = &tool.Spec{
	Name: "free", Summary: "Show the memory that the script may use.", Usage: "[OPTION]...", Version: "free" + procps, Run: free,
	Options: []tool.Option{
		{Spec: "-b, --bytes", Help: "in bytes"},
		{Spec: "-k, --kibi", Help: "in KiB (the default)"},
		{Spec: "-m, --mebi", Help: "in MiB"},
		{Spec: "-g, --gibi", Help: "in GiB"},
		{Spec: "-h, --human", Help: "as 1.5Mi and the like"},
		{Spec: "-t, --total", Help: "add a line of totals"},
		{Spec: "-s, --seconds=N", Help: tool.Unsupported},
		{Spec: "-w, --wide", Help: tool.Unsupported},
		{Spec: "--si", Help: tool.Unsupported},
	},
	Notes: "The total is the sandbox's limit on working memory, and what is used is the most that this run has held.",
}

func free(c *tool.Call) int {
	atMost(c, 0)
	b := c.Meter.Budget()
	total := min(b.Limits.Memory, 1<<40)
	used := min(b.Usage().PeakMemory, total)
	shift := 10 * strings.Index("bkmg", cmp.Or(c.Last("b", "k", "m", "g"), "k"))
	row := func(title string, sizes ...int64) {
		c.Out.Printf("%-8s", title)
		for _, size := range sizes {
			if c.Has("h") {
				c.Out.Printf("%12s", humanMemory(size))
			} else {
				c.Out.Printf("%12d", size>>shift)
			}
		}
		c.Out.Byte('\n')
	}
	c.Out.Printf("%20s%12s%12s%12s%12s%12s\n", "total", "used", "free", "shared", "buff/cache", "available")
	row("Mem:", total, used, total-used, 0, 0, total-used)
	row("Swap:", 0, 0, 0)
	if c.Has("t") {
		row("Total:", total, used, total-used)
	}
	return 0
}

func humanMemory(size int64) string {
	if size < 1000 {
		return strconv.FormatInt(size, 10) + "B"
	}
	value, unit := float64(size)/1024, 0
	for ; value >= 1000; unit++ {
		value /= 1024
	}
	if value < 9.95 {
		return fmt.Sprintf("%.1f%ci", value, "KMGT"[unit])
	}
	return fmt.Sprintf("%d%ci", int(value), "KMGT"[unit])
}

var uptimeSpec = &tool.Spec{
	Name: "uptime", Summary: "Show the time, and how long the sandbox's oldest process has run.", Usage: "[-p|-s]", Version: "uptime" + procps, Run: uptime,
	Options: []tool.Option{{Spec: "-p, --pretty", Help: "print only how long, in words"}, {Spec: "-s, --since", Help: "print only since when"}},
	Notes:   "The load is not measured, and reads as 0.",
}

func uptime(c *tool.Call) int {
	atMost(c, 0)
	now := c.Now().In(timefmt.Zone(c.Getenv("TZ")))
	since := now
	for _, p := range c.System.Kernel().Processes() {
		if p.Started.Before(since) {
			since = p.Started.In(now.Location())
		}
	}
	minutes := int(now.Sub(since).Minutes())
	short, long := fmt.Sprintf("%d min", minutes), counted(minutes%60, "minute")
	if minutes >= 60 {
		short, long = fmt.Sprintf("%2d:%02d", minutes/60, minutes%60), counted(minutes/60, "hour")+", "+long
	}
	switch {
	case c.Has("s"):
		c.Out.Line(since.Format(time.DateTime))
	case c.Has("p"):
		c.Out.Line("up " + long)
	default:
		c.Out.Printf(" %s up %s,  0 user,  load average: 0.00, 0.00, 0.00\n", now.Format(time.TimeOnly), short)
	}
	return 0
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

var getconfSpec = &tool.Spec{
	Name: "getconf", Summary: "Print a constant of the system.", Usage: "NAME [PATH]", Version: "getconf" + glibc, UsageStatus: 2,
	Notes: "Not supported: -a, and all names but ARG_MAX, CHAR_BIT, CLK_TCK, INT_MAX, LONG_BIT, NAME_MAX, OPEN_MAX, PAGESIZE, PAGE_SIZE, PATH, PATH_MAX, _NPROCESSORS_CONF and _NPROCESSORS_ONLN",
	Run: func(c *tool.Call) int {
		c.WantOperands(1, 2)
		value, ok := map[string]string{
			"ARG_MAX": "2097152", "CHAR_BIT": "8", "CLK_TCK": "100", "INT_MAX": "2147483647", "LONG_BIT": "64", "NAME_MAX": "255",
			"OPEN_MAX": "1024", "PAGESIZE": "4096", "PAGE_SIZE": "4096", "PATH": "/bin:/usr/bin", "PATH_MAX": "4096",
			"_NPROCESSORS_CONF": strconv.Itoa(processors), "_NPROCESSORS_ONLN": strconv.Itoa(processors),
		}[c.Operands[0]]
		if !ok {
			c.Fatalf(2, "Unrecognized variable `%s'", c.Operands[0])
		}
		c.Out.Line(value)
		return 0
	},
}
