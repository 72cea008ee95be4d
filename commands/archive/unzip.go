package archive

import (
	"archive/zip"
	"errors"
	"io"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/glob"
)

const unzipVersion = "UnZip 6.00 of 20 April 2009, by Debian. Original by Info-ZIP."

var unzipSpec = &tool.Spec{
	Name: "unzip", Summary: "List, test or unpack a zip archive.", Usage: "[OPTION]... ARCHIVE [PATTERN]... [-x PATTERN...] [-d DIR]",
	Version: unzipVersion, UsageStatus: 10, Run: runUnzip,
	Options: []tool.Option{
		{Spec: "-l", Help: "list the members"},
		{Spec: "-v", Help: "list them with their compression"},
		{Spec: "-t", Help: "test them"},
		{Spec: "-p", Help: "print their content and nothing else"},
		{Spec: "-c", Help: "print their names and content"},
		{Spec: "-z", Help: "print the archive's comment"},
		{Spec: "-Z", Help: "act as zipinfo; it must come first"},
		{Spec: "-d DIR", Help: "unpack into DIR"},
		{Spec: "-x", Help: "leave out the members that the following patterns match"},
		{Spec: "-o", Help: "overwrite files without asking"},
		{Spec: "-n", Help: "never overwrite files"},
		{Spec: "-u", Help: "unpack only new and newer files"},
		{Spec: "-f", Help: "unpack only newer files"},
		{Spec: "-j", Help: "drop the directories from names"},
		{Spec: "-q", Help: "print less; twice, still less"},
		{Spec: "-C", Help: "patterns ignore case"},
		{Spec: "-D", Help: "do not restore the times of directories; twice, of any file"},
		{Spec: "-K", Help: "keep the setuid, setgid and sticky bits"},
		{Spec: "-b", Help: "take all files as binary (the default)"},
		{Spec: "-a", Help: tool.Unsupported},
		{Spec: "-L", Help: tool.Unsupported},
		{Spec: "-P PASSWORD", Help: tool.Unsupported},
		{Spec: "-T", Help: tool.Unsupported},
		{Spec: "-X", Help: tool.Unsupported},
		{Spec: "-h, --help", Help: "show this help and exit"},
	},
	// What follows a leading -Z is zipinfo's to parse.
	Rewrite: func(args []string) []string {
		if len(args) == 0 || !strings.HasPrefix(args[0], "-Z") {
			return args
		}
		head := []string{"-Z", "--"}
		if args[0] != "-Z" {
			head = append(head, "-"+args[0][2:])
		}
		return append(head, args[1:]...)
	},
}

// unzipper is one run of unzip or zipinfo.
type unzipper struct {
	c       *tool.Call
	status  int
	quiet   int
	archive string
	size    int
	zip     *zip.Reader

	include, exclude []*choice
}

// choice is a pattern for members.
type choice struct {
	text    string
	pattern *glob.Pattern
	used    bool
}

func runUnzip(c *tool.Call) int {
	if c.Has("Z") {
		status, err := c.Run(c.Ctx, append([]string{"/usr/bin/zipinfo"}, c.Operands...)...)
		if err != nil {
			return c.FileError("zipinfo", err)
		}
		return status
	}
	if len(c.Operands) == 0 {
		c.Out.Line(unzipVersion + "\n\nUsage: unzip [OPTION]... ARCHIVE [PATTERN]... [-x PATTERN...] [-d DIR]")
		return 0
	}
	u := &unzipper{c: c, quiet: len(c.Values("q"))}
	if c.Has("p") {
		u.quiet = 2
	}
	u.open(u.quiet == 0)
	if u.zip.Comment != "" && (u.quiet == 0 || c.Has("z")) {
		c.Out.Line(strings.TrimSuffix(printable(strings.ReplaceAll(u.zip.Comment, "\r", ""), "\n\t"), "\n"))
	}
	switch {
	case c.Has("z"):
	case len(u.zip.File) == 0:
		c.Eprintf("warning [%s]:  zipfile is empty\n", u.archive)
		return 1
	case c.Has("t"):
		u.test()
	case c.Has("p") || c.Has("c"):
		u.print()
	case c.Has("l") || c.Has("v"):
		u.list(c.Has("v"))
	default:
		u.extract()
	}
	return u.status
}

// open reads the archive and the patterns, or ends the command.
func (u *unzipper) open(announce bool) {
	c, name := u.c, u.c.Operands[0]
	found := false
	for _, u.archive = range []string{name, name + ".zip", name + ".ZIP"} {
		if info, err := c.Stat(u.archive); err != nil || info.IsDir() {
			continue
		}
		var err error
		if u.zip, u.size, err = readZip(c, u.archive); announce {
			c.Out.Line("Archive:  " + u.archive)
		}
		found = true
		if err == nil {
			u.readPatterns()
			return
		}
		if u.quiet > 0 {
			c.Eprintf("[%s]\n", u.archive)
		}
		c.Eprintf("  End-of-central-directory signature not found.  Either this file is not\n" +
			"  a zipfile, or it constitutes one disk of a multi-part archive.  In the\n" +
			"  latter case the central directory and zipfile comment will be found on\n  the last disk(s) of this archive.\n")
	}
	switch {
	case u.quiet > 1:
	case found:
		c.Eprintf("%s:  cannot find zipfile directory in one of %s or\n%*s%[2]s.zip, and cannot find %[2]s.ZIP, period.\n", c.Name, name, len(c.Name)+3, "")
	default:
		c.Eprintf("%s:  cannot find or open %s, %[2]s.zip or %[2]s.ZIP.\n", c.Name, name)
	}
	c.Exit(9)
}

func (u *unzipper) readPatterns() {
	c := u.c
	firstExcluded, flags := len(c.Operands), glob.Flags(0)
	for _, f := range c.Flags {
		if f.Name == "x" && f.Operands > 0 {
			firstExcluded = f.Operands
		} else if f.Name == "C" {
			flags = glob.Fold
		}
	}
	for i, text := range c.Operands[1:] {
		if next := (&choice{text: text, pattern: fileutil.CompileGlob(c, text, flags)}); i+1 < firstExcluded {
			u.include = append(u.include, next)
		} else {
			u.exclude = append(u.exclude, next)
		}
	}
}

func (u *unzipper) matches(choices []*choice, name string) bool {
	for _, choice := range choices {
		u.c.Meter.Check()
		if choice.pattern.Match(u.c.Meter, name) {
			choice.used = true
			return true
		}
	}
	return false
}

// members yields the members that were asked for.
func (u *unzipper) members(yield func(*zip.File) bool) {
	for _, f := range u.zip.File {
		u.c.Meter.Check()
		if (len(u.include) == 0 || u.matches(u.include, f.Name)) && !u.matches(u.exclude, f.Name) && !yield(f) {
			return
		}
	}
}

func (u *unzipper) reportUnused(printf func(string, ...any)) {
	for _, choice := range u.include {
		if !choice.used {
			printf("caution: filename not matched:  %s\n", choice.text)
			u.status = 11
		}
	}
	for _, choice := range u.exclude {
		if !choice.used {
			printf("caution: excluded filename not matched:  %s\n", choice.text)
		}
	}
}

// printable writes the control characters that are not in keep as ^X.
func printable(text, keep string) string {
	var b strings.Builder
	for _, char := range []byte(text) {
		if char < ' ' && strings.IndexByte(keep, char) < 0 {
			b.WriteByte('^')
			char += '@'
		}
		b.WriteByte(char)
	}
	return b.String()
}

// skips reports, and says why, if a member cannot be unpacked.
func (u *unzipper) skips(f *zip.File) bool {
	switch {
	case f.Flags&zipEncrypted != 0:
		u.c.Eprintf("   skipping: %-22s  unable to get password\n", printable(f.Name, ""))
		u.status = max(u.status, 5)
	case f.Method != zip.Store && f.Method != zip.Deflate && f.Method != zipBzip2:
		u.c.Eprintf("   skipping: %-22s  unsupported compression method %d\n", printable(f.Name, ""), f.Method)
		u.status = max(u.status, 81)
	default:
		return false
	}
	return true
}

func (u *unzipper) begin(f *zip.File, name string) {
	verb := "extracting"
	switch {
	case u.c.Has("t"):
		verb = "testing"
	case f.Method == zip.Deflate:
		verb = "inflating"
	case f.Method == zipBzip2:
		verb = "bunzipping"
	}
	if u.quiet == 0 {
		u.c.Out.Printf("%11s: %-22s  ", verb, printable(name, ""))
	}
}

// damaged reports a member that could not be read back.
func (u *unzipper) damaged(f *zip.File, err error) {
	u.status = max(u.status, 2)
	printf := u.c.Eprintf
	if u.c.Has("t") {
		printf = u.c.Out.Printf
	}
	if u.quiet > 0 {
		printf("%-22s ", printable(f.Name, ""))
	}
	if bad, ok := errors.AsType[badCRC](err); ok {
		printf(" %s\n", bad)
	} else {
		printf("\n  error:  invalid compressed data to inflate\n")
	}
}

func (u *unzipper) copy(out *tool.Writer, f *zip.File) bool {
	content, err := openMember(u.c, f)
	if err == nil {
		_, err = pump(u.c, out, content)
	}
	if err != nil {
		u.damaged(f, err)
	}
	return err == nil
}

func (u *unzipper) print() {
	for f := range u.members {
		if strings.HasSuffix(f.Name, "/") && u.quiet > 0 || u.skips(f) {
			continue
		}
		u.begin(f, f.Name)
		if u.quiet == 0 {
			u.c.Out.Byte('\n')
		}
		if u.copy(u.c.Out, f) && u.quiet == 0 {
			u.c.Out.Byte('\n')
		}
	}
	u.reportUnused(u.c.Eprintf)
}

func (u *unzipper) test() {
	c, count := u.c, 0
	sink := c.NewWriter(io.Discard)
	defer sink.Close()
	for f := range u.members {
		if !u.skips(f) {
			u.begin(f, f.Name)
			if u.copy(sink, f) && u.quiet == 0 {
				c.Out.Line(" OK")
			}
			count++
		}
	}
	u.reportUnused(c.Out.Printf)
	switch {
	case u.quiet > 1:
	case u.status != 0:
		c.Out.Printf("At least one error was detected in %s.\n", u.archive)
	case len(u.include)+len(u.exclude) > 0:
		c.Out.Printf("No errors detected in %s for the %s tested.\n", u.archive, files(count))
	default:
		c.Out.Printf("No errors detected in compressed data of %s.\n", u.archive)
	}
}
