package sys

import (
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/internal/text/regex"
)

var matchOptions = []tool.Option{
	{Spec: "-c, --count", Help: "print how many match"},
	{Spec: "-f, --full", Help: "match the whole command line, not the name"},
	{Spec: "-i, --ignore-case", Help: "ignore case"},
	{Spec: "-n, --newest", Help: "only the newest"},
	{Spec: "-o, --oldest", Help: "only the oldest"},
	{Spec: "-P, --parent=PIDS", Help: "only the children of these"},
	{Spec: "-u, -U, --euid, --uid=USERS", Help: "only those of these users"},
	{Spec: "-x, --exact", Help: "PATTERN must match all of the text"},
	{Spec: "-g, --pgroup=IDS", Help: tool.Unsupported},
	{Spec: "-F, --pidfile=FILE", Help: tool.Unsupported},
}

var pgrepSpec = &tool.Spec{
	Name: "pgrep", Summary: "Print the ids of the processes that match an extended pattern.", Usage: "[OPTION]... [PATTERN]",
	Version: "pgrep" + procps, UsageStatus: 2, Notes: processNotes, Run: pgrep,
	Options: append([]tool.Option{
		{Spec: "-a, --list-full", Help: "print the command line too"},
		{Spec: "-d, --delimiter=TEXT", Help: "put TEXT between them, not a newline"},
		{Spec: "-l, --list-name", Help: "print the name too"},
		{Spec: "-v, --inverse", Help: "those that do not match"},
	}, matchOptions...),
}

var pkillSpec = &tool.Spec{
	Name: "pkill", Summary: "Send a signal to the processes that match an extended pattern.", Usage: "[-SIGNAL] [OPTION]... [PATTERN]",
	Version: "pkill" + procps, UsageStatus: 2, Notes: processNotes, Run: pkill,
	Options: append([]tool.Option{
		{Spec: "-e, --echo", Help: "say what was killed"},
		{Spec: "--signal=SIGNAL", Help: "send this, not TERM"},
	}, matchOptions...),
	Rewrite: func(args []string) []string {
		for i, arg := range args {
			if name, ok := strings.CutPrefix(arg, "-"); ok {
				if _, ok := system.ParseSignal(name); ok {
					return slices.Concat(args[:i], []string{"--signal=" + name}, args[i+1:])
				}
			}
		}
		return args
	},
}

func processPattern(c *tool.Call) *regex.Regexp {
	if len(c.Operands) > 1 {
		c.Fatalf(2, "only one pattern can be provided\nTry `%s --help' for more information.", c.Name)
	}
	if len(c.Operands) == 0 && c.Last("n", "o", "P", "u") == "" {
		c.Fatalf(2, "no matching criteria specified\nTry `%s --help' for more information.", c.Name)
	}
	var flags regex.Flags
	if c.Has("i") {
		flags |= regex.IgnoreCase
	}
	if c.Has("x") && len(c.Operands) > 0 {
		flags |= regex.WholeLine
	}
	re, err := regex.Compile(strings.Join(c.Operands, ""), regex.Extended, flags)
	if err != nil {
		c.Fatalf(2, "regex error: %s", err)
	}
	return re
}

// matching returns the processes that the command line picks, and the status for them.
func matching(c *tool.Call, inverse bool) (list []system.Process, status int) {
	re, parents := processPattern(c), listed(c, "P")
	mine := !c.Has("u") || hasUser(c, listed(c, "u"))
	list = slices.DeleteFunc(processes(c), func(p system.Process) bool {
		text := p.Name
		c.Meter.Check()
		if c.Has("f") {
			text = commandLine(c, p)
		}
		return inverse == (mine && re.MatchString(c.Meter, text) && (!c.Has("P") || slices.Contains(parents, strconv.Itoa(p.Parent))))
	})
	switch {
	case len(list) == 0:
		status = 1
		if !c.Has("f") && len(strings.Join(c.Operands, "")) > longestName {
			c.Errorf("pattern that searches for process name longer than 15 characters will result in zero matches\n"+
				"Try `%s -f' option to match against the complete command line.", c.Name)
		}
	case c.Has("n"):
		list = list[len(list)-1:]
	case c.Has("o"):
		list = list[:1]
	}
	return list, status
}

func pgrep(c *tool.Call) int {
	list, status := matching(c, c.Has("v"))
	if c.Has("c") {
		c.Out.Printf("%d\n", len(list))
		return status
	}
	for i, p := range list {
		c.Out.Int(int64(p.Pid))
		if c.Has("a") {
			c.Out.String(" " + commandLine(c, p))
		} else if c.Has("l") {
			c.Out.String(" " + p.Name)
		}
		if i < len(list)-1 {
			c.Out.String(c.Value("d", "\n"))
		} else {
			c.Out.Byte('\n')
		}
	}
	return status
}

func pkill(c *tool.Call) int {
	signal, ok := system.ParseSignal(c.Value("signal", "TERM"))
	if !ok {
		c.Fatalf(2, "Unknown signal %q.", c.Value("signal", ""))
	}
	list, status := matching(c, false)
	for _, p := range list {
		if c.System.Kernel().Kill(p.Pid, signal) && c.Has("e") {
			c.Out.Printf("%s killed (pid %d)\n", p.Name, p.Pid)
		}
	}
	if c.Has("c") {
		c.Out.Printf("%d\n", len(list))
	}
	return status
}
