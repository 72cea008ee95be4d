package find

import (
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/vfs"
)

var xargsSpec = &tool.Spec{
	Name: "xargs", Summary: "Run a command with arguments read from standard input.", Usage: "[OPTION]... [COMMAND [ARG]...]",
	Version: "xargs (GNU findutils) 4.9.0", InOrder: true, Run: xargs,
	Options: []tool.Option{
		{Spec: "-0, --null", Help: "items end with NUL, and quotes are not special"},
		{Spec: "-a, --arg-file=FILE", Help: "read items from FILE"},
		{Spec: "-d, --delimiter=CHAR", Help: "items end with CHAR, and quotes are not special"},
		{Spec: "-E END", Help: "stop at the item END"},
		{Spec: "-e, --eof[=END]", Help: "as -E"},
		{Spec: "-I R", Help: "run once for each line, which replaces R in the arguments"},
		{Spec: "-i, --replace[=R]", Help: "as -I; R is {} by default"},
		{Spec: "-L N", Help: "use at most N lines for each run"},
		{Spec: "-l, --max-lines[=N]", Help: "as -L; N is 1 by default"},
		{Spec: "-n, --max-args=N", Help: "use at most N items for each run"},
		{Spec: "-o, --open-tty", Help: tool.Unsupported},
		{Spec: "-P, --max-procs=N", Help: "have up to N runs at a time; 0 is as many as fit"},
		{Spec: "-p, --interactive", Help: tool.Unsupported},
		{Spec: "--process-slot-var=VAR", Help: "give each run its slot's number in VAR"},
		{Spec: "-r, --no-run-if-empty", Help: "do not run if there are no items"},
		{Spec: "-s, --max-chars=N", Help: "keep each command line to N bytes"},
		{Spec: "--show-limits", Help: "report the bounds on a command line"},
		{Spec: "-t, --verbose", Help: "print each command on standard error"},
		{Spec: "-x, --exit", Help: "fail if the items of one run do not fit"},
	},
}

// argMax is the most that -s may ask for.
const argMax = 2<<20 - 2048

// runner builds and runs the command lines of xargs.
type runner struct {
	c                           *tool.Call
	command                     []string
	replace                     string
	replacing, exact, verbose   bool
	maxArgs, maxLines, maxChars int
	maxProcs                    int

	items  []string
	size   int // of the command line so far
	ran    bool
	status int

	results chan result
	slots   []bool // those in use
	running int
}

// result is how one run ended.
type result struct {
	name               string
	status, slot, cost int
	err                error
}

func xargs(c *tool.Call) int {
	x := &runner{c: c, command: c.Operands, maxChars: maxCommandLine, maxProcs: 1, verbose: c.Has("t"), exact: c.Has("x")}
	if len(x.command) == 0 {
		x.command = []string{"echo"}
	}
	in := x.options()
	x.size = commandSize(x.command)
	if x.size > x.maxChars {
		return c.Errorf("cannot fit single argument within argument list size limit")
	}
	defer func() {
		for ; x.running > 0; x.running-- {
			<-x.results
		}
	}()
	x.consume(in)
	if len(x.items) > 0 || !x.ran && !x.replacing && !c.Has("r") && in.problem == "" {
		x.flush()
	}
	for x.running > 0 {
		x.reap()
	}
	if in.problem != "" {
		return 1
	}
	return x.status
}

func (x *runner) options() *itemReader {
	c := x.c
	in := &itemReader{c: c, delimiter: -1}
	for _, f := range c.Flags {
		switch f.Name {
		case "0":
			in.delimiter = 0
		case "d":
			in.delimiter = parseDelimiter(c, f.Value)
		case "E", "e":
			in.stopAt = f.Value
		case "P":
			x.maxProcs = x.number(f.Name, f.Value, 0)
		case "s":
			x.maxChars = x.number(f.Name, f.Value, 1)
			if x.maxChars > argMax {
				c.Errorf("value %s for -s option should be <= %d", f.Value, argMax)
				x.maxChars = argMax
			}
		case "I", "i", "L", "l", "n":
			x.setGrouping(f.Name, f.Value, f.HasValue)
		}
	}
	if in.stopAt != "" && in.delimiter >= 0 {
		c.Errorf("warning: the -E option has no effect if -0 or -d is used.\n")
	}
	if c.Has("show-limits") {
		c.Eprintf("Your environment variables take up %d bytes\nPOSIX upper limit on argument length (this system): %d\n"+
			"POSIX smallest allowable upper limit on argument length (all systems): 4096\nMaximum length of command we could actually use: %[2]d\n"+
			"Size of command buffer we are actually using: %d\n", commandSize(c.Environ()), argMax, x.maxChars)
	}
	// Leave most of the run's jobs for the children's own pipelines.
	if most := int(max(min(c.Meter.Budget().Limits.Jobs/4, 256), 1)); x.maxProcs == 0 || x.maxProcs > most {
		x.maxProcs = most
	}
	name := c.Value("a", "-")
	var err error
	if in.r, err = c.Open(name); err != nil {
		c.Fatalf(1, "Cannot open input file %s: %s", tool.QuoteText(name), vfs.Reason(err))
	}
	in.wholeLines, in.limit = x.replacing, x.maxChars-commandSize(x.command)
	if x.replacing {
		in.limit = x.maxChars
	}
	return in
}

// setGrouping applies -I, -L or -n, of which only the last counts.
func (x *runner) setGrouping(option, value string, hasValue bool) {
	var name string
	next := runner{}
	switch option {
	case "I", "i":
		name, next.replacing, next.replace = "--replace/-I/-i", true, value
		if !hasValue {
			next.replace = "{}"
		}
	case "n":
		name, next.maxArgs = "--max-args/-n", x.number(option, value, 1)
		if next.maxArgs == 1 && x.replacing {
			return
		}
	case "L":
		name, next.maxLines = "-L", x.number(option, value, 1)
	default:
		name, next.maxLines = "--max-lines/-l", 1
		if hasValue {
			next.maxLines = x.number(option, value, 1)
		}
	}
	drop := func(was, is bool, old string) {
		if was && !is {
			x.c.Errorf("warning: options %s and %s are mutually exclusive, ignoring previous %[1]s value", old, name)
		}
	}
	drop(x.maxArgs > 0, next.maxArgs > 0, "--max-args")
	drop(x.maxLines > 0, next.maxLines > 0, "--max-lines")
	drop(x.replacing, next.replacing, "--replace")
	x.maxArgs, x.maxLines, x.replacing, x.replace = next.maxArgs, next.maxLines, next.replacing, next.replace
}

func (x *runner) number(option, text string, least int) int {
	n, err := strconv.Atoi(strings.TrimLeft(text, " \t"))
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		x.c.Exit(x.c.UsageError("invalid number \"%s\" for -%s option", text, option))
	}
	if n < least {
		x.c.Exit(x.c.UsageError("value %s for -%s option should be >= %d", text, option, least))
	}
	return n
}

func (x *runner) consume(in *itemReader) {
	for lines := 0; ; {
		item, endsLine, ok := in.next()
		if !ok {
			break
		}
		if x.replacing {
			x.runWith(item)
			continue
		}
		if x.size+len(item)+1 > x.maxChars {
			if x.maxLines > 0 || x.exact && x.maxArgs > 0 {
				x.c.Fatalf(1, "argument list too long")
			}
			x.flush()
		}
		x.c.Meter.Alloc(len(item) + 1 + argumentCost)
		x.items, x.size = append(x.items, item), x.size+len(item)+1
		if endsLine {
			lines++
		}
		if len(x.items) == x.maxArgs || lines == x.maxLines && lines > 0 {
			x.flush()
			lines = 0
		}
	}
	if in.problem != "" {
		x.c.Errorf("%s", in.problem)
	}
}

func (x *runner) flush() {
	args, cost := slices.Concat(x.command, x.items), commandSize(x.items)+len(x.items)*argumentCost
	x.items, x.size = x.items[:0], commandSize(x.command)
	x.run(args, cost)
}

func (x *runner) runWith(item string) {
	args, size := slices.Clone(x.command), 0
	for i, arg := range args[1:] {
		count := strings.Count(arg, x.replace)
		size += len(arg) + budget.Mul(count, len(item)) - count*len(x.replace) + 1
		if size > x.maxChars || x.replace == "" {
			x.c.Fatalf(1, "command too long")
		}
		args[i+1] = strings.ReplaceAll(arg, x.replace, item)
	}
	x.c.Meter.Alloc(size)
	x.run(args, size)
}

// run starts a command line, for which cost bytes are charged until it ends.
func (x *runner) run(args []string, cost int) {
	c := x.c
	x.ran = true
	for x.running >= x.maxProcs || len(x.results) > 0 {
		x.reap()
	}
	if x.verbose {
		x.trace(args)
	}
	child := system.Child{Args: args, Stdin: noInput{}, Stdout: c.Stdout, Stderr: c.Stderr}
	if c.Value("a", "-") != "-" {
		child.Stdin = c.Stdin
	}
	r := result{name: args[0], slot: slices.Index(x.slots, false), cost: cost}
	if r.slot < 0 {
		r.slot, x.slots = len(x.slots), append(x.slots, false)
	}
	if variable, ok := c.Lookup("process-slot-var"); ok {
		child.Env = slices.DeleteFunc(slices.Clone(c.Environ()), func(pair string) bool { return strings.HasPrefix(pair, variable+"=") })
		child.Env = append(child.Env, variable+"="+strconv.Itoa(r.slot))
	}
	if x.maxProcs == 1 {
		r.status, r.err = c.Spawn(child)
		x.judge(r)
		return
	}
	x.start(child, r)
}

func (x *runner) start(child system.Child, r result) {
	c := x.c
	if x.results == nil {
		x.results = make(chan result, x.maxProcs)
	}
	started := c.Meter.Budget().Go(func() {
		ended := r
		defer func() { x.results <- ended }()
		ended.status, ended.err = c.System.Spawn(c.Ctx, child)
	})
	if started {
		x.slots[r.slot] = true
		x.running++
	}
	c.Meter.Check()
}

func (x *runner) trace(args []string) {
	quoted := make([]string, len(args))
	for i, arg := range args {
		quoted[i] = arg
		if tool.QuoteIfNeeded(strings.ReplaceAll(arg, ":", "_")) != strings.ReplaceAll(arg, ":", "_") {
			quoted[i] = tool.Quote(arg)
		}
	}
	x.c.Eprintf("%s\n", strings.Join(quoted, " "))
}

// reap waits for one run. A stop ends the runs too, so it cannot wait for long after one.
func (x *runner) reap() {
	r := <-x.results
	x.slots[r.slot] = false
	x.running--
	x.c.Meter.Check()
	x.judge(r)
}

func (x *runner) judge(r result) {
	c := x.c
	c.Meter.Free(r.cost)
	switch {
	case errors.Is(r.err, fs.ErrNotExist):
		c.Fatalf(127, "%s: %s", r.name, vfs.Reason(r.err))
	case r.err != nil:
		c.Fatalf(126, "%s: %s", r.name, vfs.Reason(r.err))
	case r.status == 255:
		c.Fatalf(124, "%s: exited with status 255; aborting", r.name)
	case killedBy(r.status) != 0:
		c.Fatalf(125, "%s: terminated by signal %d", r.name, killedBy(r.status))
	case r.status != 0:
		x.status = 123
	}
}
