package sys

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/opts"
	"github.com/vbash-dev/vbash/commands/internal/tool"
)

// The sandbox's machine, which is the same on every host.
const (
	machine    = "x86_64"
	processors = 4
)

// says returns a command that prints one fact.
func says(name, summary string, fact func(*tool.Call) string) *tool.Spec {
	return &tool.Spec{Name: name, Summary: summary, Run: func(c *tool.Call) int {
		atMost(c, 0)
		c.Out.Line(fact(c))
		return 0
	}}
}

func userName(c *tool.Call) string { return c.Names().User }

var (
	archSpec    = says("arch", "Print the machine's architecture.", func(*tool.Call) string { return machine })
	whoamiSpec  = says("whoami", "Print the user's name.", userName)
	lognameSpec = says("logname", "Print the user's login name.", userName)

	trueSpec  = &tool.Spec{Name: "true", Summary: "Succeed.", Raw: true, Run: func(*tool.Call) int { return 0 }}
	falseSpec = &tool.Spec{Name: "false", Summary: "Fail.", Raw: true, Run: func(*tool.Call) int { return 1 }}
)

var unameSpec = &tool.Spec{
	Name: "uname", Summary: "Describe the system.", Usage: "[OPTION]...",
	Options: []tool.Option{
		{Spec: "-a, --all", Help: "all that is known"},
		{Spec: "-s, --kernel-name", Help: "the kernel's name (the default)"},
		{Spec: "-n, --nodename", Help: "the host's name"},
		{Spec: "-r, --kernel-release", Help: "the kernel's release"},
		{Spec: "-v, --kernel-version", Help: "the kernel's version"},
		{Spec: "-m, --machine", Help: "the architecture"},
		{Spec: "-p, --processor", Help: "the processor"},
		{Spec: "-i, --hardware-platform", Help: "the platform"},
		{Spec: "-o, --operating-system", Help: "the operating system"},
	},
	Run: func(c *tool.Call) int {
		atMost(c, 0)
		var facts []string
		for i, fact := range []string{"Linux", c.Names().Host, "6.1.0", "#1 SMP vbash", machine, "unknown", "unknown", "GNU/Linux"} {
			if c.Has("a") && fact != "unknown" || !c.Has("a") && c.Has("snrvmpio"[i:i+1]) {
				facts = append(facts, fact)
			}
		}
		c.Out.Line(cmp.Or(strings.Join(facts, " "), "Linux"))
		return 0
	},
}

var hostnameSpec = &tool.Spec{
	Name: "hostname", Summary: "Print the host's name.", Usage: "[OPTION]", Version: "hostname 3.23", UsageStatus: 255,
	Options: []tool.Option{
		{Spec: "-a, --alias", Help: "print its aliases: none"},
		{Spec: "-A, --all-fqdns", Help: "print the names of its interfaces: none"},
		{Spec: "-b, --boot", Help: tool.Unsupported},
		{Spec: "-d, --domain", Help: "print its name after the first dot"},
		{Spec: "-f, --fqdn, --long", Help: "print its full name"},
		{Spec: "-F, --file=FILE", Help: tool.Unsupported},
		{Spec: "-i, --ip-address", Help: "print its address"},
		{Spec: "-I, --all-ip-addresses", Help: "print the addresses of its interfaces: none"},
		{Spec: "-s, --short", Help: "print its name up to the first dot"},
		{Spec: "-y, --yp, --nis", Help: tool.Unsupported},
	},
	Run: func(c *tool.Call) int {
		if len(c.Operands) > 0 {
			return c.Errorf("you must be root to change the host name")
		}
		short, domain, hasDomain := strings.Cut(c.Names().Host, ".")
		switch c.Last("a", "A", "d", "f", "i", "I", "s") {
		case "d":
			if hasDomain {
				c.Out.Line(domain)
			}
		case "s":
			c.Out.Line(short)
		case "a", "A", "I":
			c.Out.Line("")
		case "i":
			c.Out.Line("127.0.0.1")
		default:
			c.Out.Line(c.Names().Host)
		}
		return 0
	},
}

var nprocSpec = &tool.Spec{
	Name: "nproc", Summary: "Print the number of processors.", Usage: "[OPTION]...", Notes: "It is 4 on every host.",
	Options: []tool.Option{
		{Spec: "--all", Help: "disregard OMP_NUM_THREADS and OMP_THREAD_LIMIT"},
		{Spec: "--ignore=N", Help: "leave out N of them"},
	},
	Run: func(c *tool.Call) int {
		atMost(c, 0)
		ignored, err := strconv.ParseUint(c.Value("ignore", "0"), 10, 31)
		if err != nil {
			return c.Errorf("invalid number: %s", tool.QuoteText(c.Value("ignore", "")))
		}
		n := uint64(processors)
		if !c.Has("all") {
			wanted, _ := strconv.ParseUint(c.Getenv("OMP_NUM_THREADS"), 10, 31)
			limit, _ := strconv.ParseUint(c.Getenv("OMP_THREAD_LIMIT"), 10, 31)
			n = cmp.Or(wanted, n)
			n = min(n, cmp.Or(limit, n))
		}
		c.Out.Printf("%d\n", max(int64(n)-int64(ignored), 1))
		return 0
	},
}

var idSpec = &tool.Spec{
	Name: "id", Summary: "Print a user's identity.", Usage: "[OPTION]... [USER]...", Run: id,
	Options: []tool.Option{
		{Spec: "-a", Help: "no effect"},
		{Spec: "-Z, --context", Help: tool.Unsupported},
		{Spec: "-g, --group", Help: "print only the group"},
		{Spec: "-G, --groups", Help: "print only the groups"},
		{Spec: "-n, --name", Help: "print names, not numbers"},
		{Spec: "-r, --real", Help: "print the real identity, which is the same"},
		{Spec: "-u, --user", Help: "print only the user"},
		{Spec: "-z, --zero", Help: "end with NUL"},
	},
}

func id(c *tool.Call) int {
	chosen := len(slices.DeleteFunc([]string{"u", "g", "G"}, func(option string) bool { return !c.Has(option) }))
	switch {
	case chosen > 1:
		return c.Errorf(`cannot print "only" of more than one choice`)
	case chosen == 0 && (c.Has("n") || c.Has("r")):
		return c.Errorf("cannot print only names or real IDs in default format")
	case chosen == 0 && c.Has("z"):
		return c.Errorf("option --zero not permitted in default format")
	}
	return eachUser(c, func(id int, name string) {
		switch {
		case chosen == 0:
			c.Out.Printf("uid=%d(%s) gid=%[1]d(%[2]s) groups=%[1]d(%[2]s)", id, name)
		case c.Has("n"):
			c.Out.String(name)
		default:
			c.Out.Int(int64(id))
		}
		c.Out.Byte(tool.LineEnd(c.Has("z")))
	})
}

func eachUser(c *tool.Call, show func(id int, name string)) (status int) {
	if len(c.Operands) == 0 {
		show(fileutil.UID, userName(c))
	}
	for _, operand := range c.Operands {
		id, valid := fileutil.ParseOwner(c, operand)
		if name, known := fileutil.OwnerName(c, id); valid && known {
			show(id, name)
		} else {
			status = c.Errorf("%s: no such user", tool.QuoteText(operand))
		}
	}
	return status
}

var groupsSpec = &tool.Spec{
	Name: "groups", Summary: "Print a user's groups.", Usage: "[USER]...",
	Run: func(c *tool.Call) int {
		return eachUser(c, func(_ int, name string) {
			if len(c.Operands) > 0 {
				c.Out.String(name + " : ")
			}
			c.Out.Line(name)
		})
	},
}

var ttySpec = &tool.Spec{
	Name: "tty", Summary: "Print the terminal's name. The sandbox has none.", Usage: "[-s]", UsageStatus: 2,
	Options: []tool.Option{{Spec: "-s, --silent, --quiet", Help: "print nothing"}},
	Run: func(c *tool.Call) int {
		atMost(c, 0)
		if !c.Has("s") {
			c.Out.Line("not a tty")
		}
		return 1
	},
}

var clearSpec = &tool.Spec{
	Name: "clear", Summary: "Print the codes that clear a terminal.", Usage: "[-x] [-T TERM]", Version: "ncurses 6.4",
	Options: []tool.Option{
		{Spec: "-T TERM", Help: "use this in place of $TERM; all but dumb are taken for xterm"},
		{Spec: "-x", Help: "keep the scrollback"},
	},
	Run: func(c *tool.Call) int {
		switch c.Value("T", c.Getenv("TERM")) {
		case "":
			c.Eprintf("TERM environment variable not set.\n")
			return 1
		case "dumb":
			return 1
		}
		c.Out.String("\x1b[H\x1b[2J")
		if !c.Has("x") {
			c.Out.String("\x1b[3J")
		}
		return 0
	},
}

var syncSpec = &tool.Spec{
	Name: "sync", Summary: "Write out cached data. The sandbox defers no writes.", Usage: "[OPTION] [FILE]...",
	Options: []tool.Option{{Spec: "-d, --data", Help: "no effect"}, {Spec: "-f, --file-system", Help: "no effect"}},
	Run: func(c *tool.Call) (status int) {
		for _, name := range c.Operands {
			if _, err := c.Stat(name); err != nil {
				status = fileutil.Fail(c, "error opening", name, err)
			}
		}
		return status
	},
}

var pwdSpec = &tool.Spec{
	Name: "pwd", Summary: "Print the working directory.", Usage: "[-L|-P]",
	Options: []tool.Option{
		{Spec: "-L, --logical", Help: "print $PWD if it leads here"},
		{Spec: "-P, --physical", Help: "print the path without links (the default)"},
	},
	Run: func(c *tool.Call) int {
		if len(c.Operands) > 0 {
			c.Errorf("ignoring non-option arguments")
		}
		dir, logical := c.Dir, c.Getenv("PWD")
		if c.Last("L", "P") == "L" && strings.HasPrefix(logical, "/") && !strings.Contains(logical+"/", "/./") && !strings.Contains(logical+"/", "/../") {
			if resolved, _ := fileutil.Canonical(c, logical, fileutil.AllExist); resolved == dir {
				dir = logical
			}
		}
		c.Out.Line(dir)
		return 0
	},
}

var whichSpec = &tool.Spec{
	Name: "which", Summary: "Print where commands are found on PATH.", Usage: "[-a] NAME...", Version: "which (debianutils) 5.7", InOrder: true,
	Options: []tool.Option{{Spec: "-a", Help: "print every match"}},
	BadUsage: func(c *tool.Call, err error) int {
		c.Eprintf("Illegal option %s\n", opts.Details(err).Option[:2])
		c.Out.Line("Usage: /usr/bin/which [-a] args")
		return 2
	},
	Run: func(c *tool.Call) int {
		missing := len(c.Operands) == 0
		for _, name := range c.Operands {
			missing = !which(c, name) || missing
		}
		if missing {
			return 1
		}
		return 0
	},
}

func which(c *tool.Call, name string) (found bool) {
	try := func(path string) {
		if info, err := c.Stat(path); err == nil && info.IsRegular() && fileutil.Can(info, fileutil.Execute) {
			c.Out.Line(path)
			found = true
		}
	}
	if strings.Contains(name, "/") {
		try(name)
		return found
	}
	path, set := c.LookupEnv("PATH")
	if !set {
		path = "/usr/local/bin:/usr/bin:/bin"
	}
	for dir := range strings.SplitSeq(path, ":") {
		try(cmp.Or(dir, ".") + "/" + name)
		if found && !c.Has("a") {
			break
		}
	}
	return found
}
