package sys

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/vfs"
)

func runOperands(c *tool.Call) int { return runIgnoring(c) }

func runIgnoring(c *tool.Call, signals ...int) int {
	if len(c.Operands) == 0 {
		return c.UsageError("missing operand")
	}
	return become(c, system.Child{Args: c.Operands, Ignored: signals}, "failed to run command "+tool.Quote(c.Operands[0]))
}

var nohupSpec = &tool.Spec{
	Name: "nohup", Summary: "Run a command, which ignores the signal HUP.", Usage: "COMMAND [ARG]...",
	InOrder: true, UsageStatus: ownFailure, Run: func(c *tool.Call) int { return runIgnoring(c, int(system.SigHangup)) },
}

var stdbufSpec = &tool.Spec{
	Name: "stdbuf", Summary: "Run a command. Commands here flush their output before they wait for input.", Usage: "OPTION... COMMAND [ARG]...",
	InOrder: true, UsageStatus: ownFailure,
	Options: []tool.Option{
		{Spec: "-i, --input=MODE", Help: "no effect"},
		{Spec: "-o, --output=MODE", Help: "no effect"},
		{Spec: "-e, --error=MODE", Help: "no effect"},
	},
	Run: func(c *tool.Call) int {
		for _, f := range c.Flags {
			if f.Name == "i" && f.Value == "L" {
				return c.UsageError("line buffering stdin is meaningless")
			}
			if _, err := fileutil.ParseSize(f.Value); err != nil && f.Value != "L" {
				c.Fatalf(ownFailure, "invalid mode %s", tool.QuoteText(f.Value))
			}
		}
		if len(c.Flags) == 0 && len(c.Operands) > 0 {
			return c.UsageError("you must specify a buffering mode option")
		}
		return runOperands(c)
	},
}

var niceSpec = &tool.Spec{
	Name: "nice", Summary: "Run a command with a niceness, which changes no scheduling, or print it.", Usage: "[-n N] [COMMAND [ARG]...]",
	InOrder: true, UsageStatus: ownFailure, Run: nice,
	Options: []tool.Option{{Spec: "-n, --adjustment=N", Help: "add N to the niceness, not 10"}},
	Rewrite: func(args []string) []string {
		if len(args) > 0 && strings.HasPrefix(args[0], "-") {
			if _, err := strconv.Atoi(args[0][1:]); err == nil {
				return slices.Concat([]string{"-n", args[0][1:]}, args[1:])
			}
		}
		return args
	},
}

type nicenessKey struct{}

func nice(c *tool.Call) int {
	niceness, _ := c.Ctx.Value(nicenessKey{}).(int)
	step, err := strconv.Atoi(c.Value("n", "10"))
	switch {
	case err != nil:
		c.Fatalf(ownFailure, "invalid adjustment %s", tool.QuoteText(c.Value("n", "")))
	case len(c.Operands) == 0 && c.Has("n"):
		return c.UsageError("a command must be given with an adjustment")
	case len(c.Operands) == 0:
		c.Out.Line(strconv.Itoa(niceness))
		return 0
	case step < 0:
		c.Errorf("cannot set niceness: Permission denied")
	default:
		c.Ctx = context.WithValue(c.Ctx, nicenessKey{}, min(niceness+min(step, 19), 19))
	}
	return become(c, system.Child{Args: c.Operands}, tool.QuoteText(c.Operands[0]))
}

var timeSpec = &tool.Spec{
	Name: "time", Summary: "Run a command and report how long it took.", Usage: "[OPTION]... COMMAND [ARG]...",
	Version: "time (GNU Time) 1.9", InOrder: true, UsageStatus: ownFailure, Run: timeCommand,
	Options: []tool.Option{
		{Spec: "-a, --append", Help: "with -o, add to FILE"},
		{Spec: "-f, --format=FORMAT", Help: "report by FORMAT: %e seconds, %E clock time, %C command, %x status"},
		{Spec: "-o, --output=FILE", Help: "report to FILE, not standard error"},
		{Spec: "-p, --portability", Help: "report as POSIX says"},
		{Spec: "-q, --quiet", Help: "do not report a failure of the command"},
		{Spec: "-v, --verbose", Help: "report all figures"},
	},
	Notes: "Only elapsed time is measured: processor time, memory and the other counts read as 0.",
}

const (
	timeDefault = "%Uuser %Ssystem %Eelapsed %PCPU (%Xavgtext+%Davgdata %Mmaxresident)k\n%Iinputs+%Ooutputs (%Fmajor+%Rminor)pagefaults %Wswaps"
	timeVerbose = "\tCommand being timed: \"%C\"\n\tUser time (seconds): %U\n\tSystem time (seconds): %S\n\tPercent of CPU this job got: %P\n" +
		"\tElapsed (wall clock) time (h:mm:ss or m:ss): %E\n\tMaximum resident set size (kbytes): %M\n\tPage size (bytes): %Z\n\tExit status: %x"
)

func timeCommand(c *tool.Call) int {
	c.Name = c.Args[0]
	if len(c.Operands) == 0 {
		return c.UsageError("missing program to run")
	}
	report := c.NewWriter(c.Stderr)
	if name, ok := c.Lookup("o"); ok {
		var err error
		if report, err = c.Create(name, c.Has("a")); err != nil {
			c.Fatalf(ownFailure, "%s: %s", name, vfs.Reason(err))
		}
		defer report.Close()
	}
	start := c.Now()
	status := runChild(c, system.Child{Args: c.Operands}, "cannot run "+c.Operands[0])
	elapsed := c.Now().Sub(start)
	format, set := c.LookupEnv("TIME")
	switch last := c.Last("f", "p"); {
	case c.Has("v"):
		format = timeVerbose
	case last == "p":
		format = "real %e\nuser %U\nsys %S"
	case last == "f" || !set:
		format = c.Value("f", timeDefault)
	}
	if status != 0 && !c.Has("q") && !c.Has("p") {
		report.Printf("Command exited with non-zero status %d\n", status)
	}
	for i := 0; i < len(format); i++ {
		c.Meter.Check()
		if format[i] != '%' && format[i] != '\\' || i == len(format)-1 {
			report.Byte(format[i])
			continue
		}
		report.String(timeField(format[i:i+2], c.Operands, elapsed, status))
		i++
	}
	report.Byte('\n')
	report.Flush()
	return status
}

func timeField(directive string, command []string, elapsed time.Duration, status int) string {
	hundredths := int64(elapsed / (10 * time.Millisecond))
	switch directive {
	case "%C":
		return strings.Join(command, " ")
	case "%e":
		return fmt.Sprintf("%d.%02d", hundredths/100, hundredths%100)
	case "%E":
		return fmt.Sprintf("%d:%02d.%02d", hundredths/6000, hundredths/100%60, hundredths%100)
	case "%U", "%S":
		return "0.00"
	case "%P":
		return "0%"
	case "%Z":
		return "4096"
	case "%x":
		return strconv.Itoa(status)
	case "%%", `\\`:
		return directive[1:]
	case `\n`:
		return "\n"
	case `\t`:
		return "\t"
	}
	if directive[0] == '%' && strings.Contains("DFIKMORWXckprstw", directive[1:]) {
		return "0"
	}
	return "?" + strings.TrimPrefix(directive, "%")
}
