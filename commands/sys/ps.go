package sys

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/internal/text/timefmt"
)

const (
	procps       = " from procps-ng 4.0.2"
	processNotes = "The processes are the sandbox's shells, jobs and pipeline stages. A command that a shell waits for\n" +
		"runs inside that shell, and is not one of them."
)

var psSpec = &tool.Spec{
	Name: "ps", Summary: "List the sandbox's processes.", Usage: "[aux] [OPTION]...", Version: "ps" + procps, Run: ps, Rewrite: bsdOptions,
	Options: []tool.Option{
		{Spec: "-e, -A, -a", Help: "every process (the default)"},
		{Spec: "-p, -q, --pid=PIDS", Help: "those with these ids"},
		{Spec: "--ppid=PIDS", Help: "those with these parents"},
		{Spec: "-C NAMES", Help: "those with these names"},
		{Spec: "-u, -U, --user=USERS", Help: "those of these users"},
		{Spec: "-f", Help: "show the owner, the parent and the arguments"},
		{Spec: "-o, --format=FIELDS", Help: "show these, each with an optional =HEADING: pid ppid user uid comm args stat tty etime etimes stime start_time lstart time c %cpu %mem rss vsz"},
		{Spec: "--sort=FIELDS", Help: "order by these, each descending after a -"},
		{Spec: "--no-headers, --no-heading", Help: "leave out the headings"},
		{Spec: "-w", Help: "no effect: lines are never cut"},
		{Spec: "-H, --forest", Help: tool.Unsupported},
	},
	Notes: "Of the options without a dash there are a, u, x and w.\n" + processNotes + " Processor time and memory read as 0.",
}

// bsdOptions turns the options that have no dash, and bare process ids, into the others.
func bsdOptions(args []string) []string {
	if len(args) == 0 {
		return args
	}
	format := "pid,tty=TTY,stat,bsdtime,args"
	switch first := args[0]; {
	case first != "" && strings.Trim(first, "0123456789,") == "":
		return slices.Concat([]string{"-p", first}, withFormat(args[1:], format))
	case first == "" || strings.Trim(strings.TrimPrefix(first, "-"), "auxw") != "", first[0] == '-' && !strings.Contains(first, "x"):
		return args
	case strings.Contains(first, "u"):
		format = "user,pid,%cpu,%mem,vsz,rss,tty=TTY,stat,start_time,bsdtime,args"
	}
	return withFormat(args[1:], format)
}

func withFormat(args []string, format string) []string {
	if slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-o") }) {
		return args
	}
	return append([]string{"-o", format}, args...)
}

// processes lists all but the caller, with names cut as Linux cuts them.
func processes(c *tool.Call) []system.Process {
	pause(c, 5*time.Millisecond) // scripts count on a job having started by the time that a real ps has
	kernel := c.System.Kernel()
	self, own := kernel.Self()
	list := kernel.Processes()
	for i := range list {
		list[i].Name = list[i].Name[:min(len(list[i].Name), longestName)]
	}
	return slices.DeleteFunc(list, func(p system.Process) bool { return own && p.Pid == self })
}

const longestName = 15

// commandLine joins a process's arguments into one line.
func commandLine(c *tool.Call, p system.Process) string {
	for _, arg := range p.Args {
		c.Meter.Alloc(len(arg) + 1)
	}
	return strings.ReplaceAll(strings.Join(p.Args, " "), "\n", " ")
}

type psColumn struct {
	heading string
	width   int // negative to align left
	value   func(c *tool.Call, p system.Process) string
}

func constant(text string) func(*tool.Call, system.Process) string {
	return func(*tool.Call, system.Process) string { return text }
}

func startedAt(layout string) func(*tool.Call, system.Process) string {
	return func(c *tool.Call, p system.Process) string {
		return p.Started.In(timefmt.Zone(c.Getenv("TZ"))).Format(layout)
	}
}

func age(c *tool.Call, p system.Process) int { return max(int(c.Now().Sub(p.Started).Seconds()), 0) }

func elapsed(c *tool.Call, p system.Process) string {
	s := age(c, p)
	text := fmt.Sprintf("%02d:%02d", s/60%60, s%60)
	if s >= 3600 {
		text = fmt.Sprintf("%02d:%s", s/3600%24, text)
	}
	if s >= 86400 {
		text = fmt.Sprintf("%d-%s", s/86400, text)
	}
	return text
}

var psColumns = map[string]psColumn{
	"pid":        {"PID", 7, func(_ *tool.Call, p system.Process) string { return strconv.Itoa(p.Pid) }},
	"ppid":       {"PPID", 7, func(_ *tool.Call, p system.Process) string { return strconv.Itoa(p.Parent) }},
	"comm":       {"COMMAND", -15, func(_ *tool.Call, p system.Process) string { return p.Name }},
	"etimes":     {"ELAPSED", 7, func(c *tool.Call, p system.Process) string { return strconv.Itoa(age(c, p)) }},
	"etime":      {"ELAPSED", 11, elapsed},
	"args":       {"COMMAND", -27, commandLine},
	"cmd":        {"CMD", -27, commandLine},
	"stime":      {"STIME", -5, startedAt("15:04")},
	"start_time": {"START", -5, startedAt("15:04")},
	"lstart":     {"STARTED", 24, startedAt(time.ANSIC)},
	"user":       {"USER", -8, func(c *tool.Call, _ system.Process) string { return userName(c) }},
	"uid":        {"UID", 5, constant("1000")},
	"stat":       {"STAT", -4, constant("S")},
	"state":      {"S", 1, constant("S")},
	"tty":        {"TT", -8, constant("?")},
	"time":       {"TIME", 8, constant("00:00:00")},
	"bsdtime":    {"TIME", 6, constant("0:00")},
	"c":          {"C", 2, constant("0")},
	"%cpu":       {"%CPU", 4, constant("0.0")},
	"%mem":       {"%MEM", 4, constant("0.0")},
	"rss":        {"RSS", 5, constant("0")},
	"vsz":        {"VSZ", 6, constant("0")},
}

func psColumnNamed(name string) (psColumn, bool) {
	aliases := map[string]string{"command": "args", "pcpu": "%cpu", "pmem": "%mem", "s": "state", "cputime": "time", "ucomm": "comm"}
	column, ok := psColumns[cmp.Or(aliases[name], name)]
	return column, ok
}

// listed splits all of an option's values at commas and blanks.
func listed(c *tool.Call, option string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(c.Values(option), " "), ",", " "))
}

func psFail(c *tool.Call, format string, args ...any) {
	c.Eprintf("error: %s\nTry 'ps --help' for more information.\n", fmt.Sprintf(format, args...))
	c.Exit(1)
}

func psFormat(c *tool.Call) (columns []psColumn) {
	fields := listed(c, "o")
	if c.Has("f") {
		fields = append(strings.Fields("user=UID pid ppid c stime tty=TTY time cmd"), fields...)
	} else if len(fields) == 0 {
		fields = strings.Fields("pid tty=TTY time comm=CMD")
	}
	for _, field := range fields {
		name, heading, renamed := strings.Cut(field, "=")
		column, ok := psColumnNamed(name)
		if !ok {
			psFail(c, "unknown user-defined format specifier %q", name)
		}
		if renamed {
			column.heading = heading
		}
		c.Meter.Alloc(64)
		columns = append(columns, column)
	}
	return columns
}

func psSelect(c *tool.Call) []system.Process {
	pids, parents, names := listed(c, "p"), listed(c, "ppid"), listed(c, "C")
	for _, id := range slices.Concat(pids, parents) {
		if _, err := strconv.ParseUint(id, 10, 31); err != nil {
			psFail(c, "process ID list syntax error")
		}
	}
	if c.Has("p") && len(pids) == 0 {
		psFail(c, "list of process IDs must follow -p")
	}
	all := c.Has("e") || c.Last("p", "ppid", "C", "u") == "" || hasUser(c, listed(c, "u"))
	return slices.DeleteFunc(processes(c), func(p system.Process) bool {
		c.Meter.Check()
		return !all && !slices.Contains(pids, strconv.Itoa(p.Pid)) && !slices.Contains(parents, strconv.Itoa(p.Parent)) && !slices.Contains(names, p.Name)
	})
}

// hasUser reports whether the list names the user that all processes belong to.
func hasUser(c *tool.Call, users []string) bool {
	return slices.ContainsFunc(users, func(user string) bool {
		id, _ := fileutil.ParseOwner(c, user)
		return id == fileutil.UID
	})
}

func psSort(c *tool.Call, list []system.Process) {
	for _, key := range slices.Backward(listed(c, "sort")) {
		column, ok := psColumnNamed(strings.TrimLeft(key, "+-"))
		if !ok {
			psFail(c, "unknown sort specifier")
		}
		slices.SortStableFunc(list, func(p, q system.Process) int {
			c.Meter.Check()
			a, b := column.value(c, p), column.value(c, q)
			if key[0] == '-' {
				a, b = b, a
			}
			if column.width > 0 && len(a) != len(b) { // numbers
				return len(a) - len(b)
			}
			return strings.Compare(a, b)
		})
	}
}

func ps(c *tool.Call) int {
	if len(c.Operands) > 0 {
		psFail(c, "unsupported option (BSD syntax): %s", c.Operands[0])
	}
	columns, list := psFormat(c), psSelect(c)
	psSort(c, list)
	row := func(text func(psColumn) string) {
		for i, column := range columns {
			c.Meter.Check()
			if i < len(columns)-1 {
				c.Out.Printf("%*s ", column.width, text(column))
			} else {
				c.Out.Printf("%*s\n", max(column.width, 0), text(column))
			}
		}
	}
	if !c.Has("no-headers") && slices.ContainsFunc(columns, func(column psColumn) bool { return column.heading != "" }) {
		row(func(column psColumn) string { return column.heading })
	}
	for _, p := range list {
		row(func(column psColumn) string { return column.value(c, p) })
	}
	if len(list) == 0 {
		return 1
	}
	return 0
}
