package files

import (
	"cmp"
	"io/fs"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/system/filemode"
	"github.com/vbash-dev/vbash/internal/text/printf"
	"github.com/vbash-dev/vbash/internal/text/timefmt"
	"github.com/vbash-dev/vbash/vfs"
)

var statSpec = &tool.Spec{
	Name: "stat", Summary: "Describe files or their file system.", Usage: "[OPTION]... FILE...", Run: stat,
	Options: []tool.Option{
		{Spec: "-L, --dereference", Help: "follow links"},
		{Spec: "-f, --file-system", Help: "describe the file system"},
		{Spec: "--cached=MODE", Help: "no effect"},
		{Spec: "-c, --format=FORMAT", Help: "print FORMAT and a newline for each file"},
		{Spec: "--printf=FORMAT", Help: "as -c, with backslash escapes and no newline"},
		{Spec: "-t, --terse", Help: "print one line of numbers"},
	},
	Notes: `FORMAT: %n name, %N quoted name, %s size, %b blocks, %F type, %a %A %f mode, %h links, %i inode,
%u %U %g %G owner, %d %D device, %m mount point, %x %y %z times of access, modification and change,
%X %Y %Z the same in seconds. No time of birth is kept: %w is - and %W is 0.`,
}

const (
	statHead  = "  File: %N\n  Size: %-10s\tBlocks: %-10b IO Block: %-6o %F\nDevice: %Hd,%Ld\tInode: %-10i  Links: "
	statTail  = "\nAccess: (%04a/%10.10A)  Uid: (%5u/%8U)   Gid: (%5g/%8G)\nAccess: %x\nModify: %y\nChange: %z\n Birth: %w\n"
	statTerse = "%n %s %b %f %u %g %D %i %h %t %T %X %Y %Z %W %o\n"
	statFS    = "  File: \"%n\"\n    ID: %-8i Namelen: %-7l Type: %T\nBlock size: %-10s Fundamental block size: %S\n" +
		"Blocks: Total: %-10b Free: %-10f Available: %a\nInodes: Total: %-10c Free: %d\n"
	statFSTerse = "%n %i %l %t %s %S %b %f %a %c %d\n"
)

// statPrinter prints the directives of one file.
type statPrinter struct {
	c       *tool.Call
	name    string
	info    vfs.Info
	volume  volume
	quoting string
	spec    printf.Spec
	buf     []byte
}

func stat(c *tool.Call) int {
	c.WantOperands(1, math.MaxInt)
	return eachOperand(c, func(name string) int {
		p := statPrinter{c: c, name: name, quoting: "literal"}
		var err error
		if name == "-" {
			p.info = tool.StreamInfo(c.Stdin)
		} else if p.info, err = fileutil.Stat(c, name, c.Has("L") || c.Has("f")); err != nil && c.Has("f") {
			return fileutil.Fail(c, "cannot read file system information for", name, err)
		} else if err != nil {
			return fileutil.Fail(c, "cannot statx", name, err)
		}
		if c.Has("f") {
			p.volume = measureVolume(c)
		}
		p.print(p.format())
		return 0
	})
}

func (p *statPrinter) format() (format string, escapes bool) {
	c := p.c
	if option := c.Last("c", "printf"); option != "" {
		p.quoting = cmp.Or(c.Getenv("QUOTING_STYLE"), "shell-escape-always")
		return c.Value(option, ""), option == "printf"
	}
	switch {
	case c.Has("f") && c.Has("t"):
		return statFSTerse, false
	case c.Has("f"):
		return statFS, false
	case c.Has("t"):
		return statTerse, false
	case p.info.Mode&fs.ModeDevice != 0:
		return statHead + "%-5h Device type: %Hr,%Lr" + statTail, false
	}
	return statHead + "%h" + statTail, false
}

func (p *statPrinter) print(format string, escapes bool) {
	out := p.c.Out
	for format != "" {
		switch b := format[0]; {
		case b == '%':
			format = p.directive(format)
		case b == '\\' && escapes:
			format = p.escape(format[1:])
		default:
			out.Byte(b)
			format = format[1:]
		}
	}
	if p.c.Last("c", "printf") == "c" {
		out.Byte('\n')
	}
}

func (p *statPrinter) escape(text string) (rest string) {
	c := p.c
	value, used := printf.Number(text, 8, 3)
	if used == 0 && strings.HasPrefix(text, "x") {
		value, used = printf.Number(text[1:], 16, 2)
		if used > 0 {
			used++
		}
	}
	switch {
	case used > 0:
		c.Out.Byte(byte(value))
		return text[used:]
	case text == "":
		c.Errorf("warning: backslash at end of format")
		c.Out.Byte('\\')
		return ""
	}
	if i := strings.IndexByte(`abefnrtv"\`, text[0]); i >= 0 {
		c.Out.Byte("\a\b\x1b\f\n\r\t\v\"\\"[i])
	} else {
		c.Errorf(`warning: unrecognized escape '\%c'`, text[0])
		c.Out.Byte(text[0])
	}
	return text[1:]
}

func (p *statPrinter) directive(format string) (rest string) {
	p.c.Meter.Check()
	p.spec, p.buf = printf.Spec{Prec: -1}, p.buf[:0]
	p.spec.Width, rest = printf.Digits(p.spec.ParseFlags(format[1:]))
	bareDot := false
	if digits, ok := strings.CutPrefix(rest, "."); ok {
		p.spec.Prec, rest = printf.Digits(digits)
		bareDot = rest == digits
	}
	verb := rest[:min(1, len(rest))]
	if len(rest) > 1 && (verb == "H" || verb == "L") && (rest[1] == 'd' || rest[1] == 'r') {
		verb = rest[:2]
	}
	switch {
	case verb != "" && verb != "%":
		if bareDot && strings.Contains("WXYZ", verb) {
			p.spec.Prec = 9
		}
		if p.c.Has("f") {
			p.volumeField(verb)
		} else {
			p.fileField(verb)
		}
		p.c.Out.Bytes(p.buf)
	case len(format)-len(rest) > 1:
		p.c.Fatalf(1, "%s: invalid directive", tool.QuoteText(format[:len(format)-len(rest)]+verb))
	default:
		p.c.Out.Byte('%')
	}
	return rest[len(verb):]
}

func (p *statPrinter) text(s string) { p.buf = p.spec.AppendString(p.c.Meter, p.buf, s) }

func (p *statPrinter) number(verb byte, n int64) {
	p.spec.Verb = verb
	p.buf = p.spec.AppendUint(p.c.Meter, p.buf, uint64(n))
}

func (p *statPrinter) fileField(verb string) {
	info := p.info
	major, minor := fileutil.DeviceNumbers(info)
	device := int64(info.Device)
	switch verb {
	case "a":
		p.number('o', int64(filemode.Bits(info.Mode)))
	case "f":
		p.number('x', int64(filemode.Raw(info.Mode)))
	case "D":
		p.number('x', device)
	case "R":
		p.number('x', int64(major<<8|minor))
	case "t":
		p.number('x', int64(major))
	case "T":
		p.number('x', int64(minor))
	case "b":
		p.number('u', fileutil.Usage(info)/512)
	case "B":
		p.number('u', 512)
	case "d":
		p.number('u', device)
	case "Hd":
		p.number('u', device>>8&0xfff)
	case "Ld":
		p.number('u', device&0xff)
	case "r":
		p.number('u', int64(major<<8|minor))
	case "Hr":
		p.number('u', int64(major))
	case "Lr":
		p.number('u', int64(minor))
	case "g":
		p.number('u', int64(info.GID))
	case "u":
		p.number('u', int64(info.UID))
	case "h":
		p.number('u', int64(info.Links))
	case "i":
		p.number('u', int64(info.Inode))
	case "o":
		p.number('u', fileutil.BlockSize)
	case "s":
		p.number('u', info.Size)
	default:
		p.textField(verb)
	}
}

func (p *statPrinter) textField(verb string) {
	c, info := p.c, p.info
	times := [...]time.Time{info.AccessTime, info.ModTime, info.ChangeTime}
	switch verb {
	case "A":
		p.text(filemode.String(info.Mode))
	case "F":
		p.text(fileutil.Describe(info))
	case "U":
		p.text(ownerOrUnknown(c, info.UID))
	case "G":
		p.text(ownerOrUnknown(c, info.GID))
	case "m":
		p.text(mountPoint(c, p.name, info))
	case "n":
		p.text(p.name)
	case "N":
		p.text(quoteStyle(p.name, p.quoting, "", c.UTF8()))
		if info.IsSymlink() {
			p.buf = append(p.buf, " -> "...)
			p.text(quoteStyle(fileutil.Readlink(c, p.name), p.quoting, "", c.UTF8()))
		}
	case "w":
		p.text("-")
	case "W":
		p.seconds(time.Unix(0, 0))
	case "x", "y", "z":
		p.text(timefmt.Format(c.Meter, fullISO, times[verb[0]-'x'].In(c.Zone())))
	case "X", "Y", "Z":
		p.seconds(times[verb[0]-'X'])
	default:
		p.buf = append(p.buf, '?')
	}
}

func ownerOrUnknown(c *tool.Call, id int) string {
	if name, ok := fileutil.OwnerName(c, id); ok {
		return name
	}
	return "UNKNOWN"
}

// seconds prints a time since the epoch, to as many decimals as the precision asks.
func (p *statPrinter) seconds(t time.Time) {
	decimals := p.spec.Prec
	p.spec.Verb, p.spec.Prec = 'd', -1
	if decimals <= 0 {
		p.buf = p.spec.AppendInt(p.c.Meter, p.buf, t.Unix())
		return
	}
	p.c.Meter.Room(decimals)
	whole, nanos := t.Unix(), t.Nanosecond()
	if whole < 0 && nanos > 0 {
		whole, nanos = whole+1, 1e9-nanos
	}
	fraction := strconv.Itoa(1e9 + nanos)[1:] + strings.Repeat("0", max(decimals-9, 0))
	digits := strconv.FormatInt(max(whole, -whole), 10) + "." + fraction[:decimals]
	p.buf = p.spec.AppendDigits(p.c.Meter, p.buf, t.Unix() < 0, []byte(digits))
}

func (p *statPrinter) volumeField(verb string) {
	v := p.volume
	switch verb {
	case "a", "f":
		p.number('u', (v.size-v.used)/fileutil.BlockSize)
	case "b":
		p.number('u', v.size/fileutil.BlockSize)
	case "c":
		p.number('u', v.inodes)
	case "d":
		p.number('u', v.inodes-v.usedInodes)
	case "i":
		p.number('x', int64(p.info.Device))
	case "l":
		p.number('u', 255)
	case "n":
		p.text(p.name)
	case "s", "S":
		p.number('u', fileutil.BlockSize)
	case "t":
		p.number('x', 0x01021994)
	case "T":
		p.text(volumeType)
	default:
		p.buf = append(p.buf, '?')
	}
}
