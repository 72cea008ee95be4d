package archive

import (
	"archive/zip"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/system/filemode"
)

// zipTotals sums the members that were listed.
type zipTotals struct {
	count         int
	plain, packed uint64
}

func (t *zipTotals) add(f *zip.File) {
	t.count, t.plain, t.packed = t.count+1, t.plain+f.UncompressedSize64, t.packed+f.CompressedSize64
}

func files(n int) string {
	if n == 1 {
		return "1 file"
	}
	return fmt.Sprintf("%d files", n)
}

// methodName names a member's compression as unzip -v does, and as zipinfo does.
func methodName(f *zip.File) (long, short string) {
	switch f.Method {
	case zip.Store:
		return "Stored", "stor"
	case zip.Deflate:
		effort := string("NXFS"[f.Flags>>1&3])
		return "Defl:" + effort, "def" + effort
	case zipBzip2:
		return "BZip2", "bzp2"
	}
	return fmt.Sprintf("Unk:%03d", f.Method), fmt.Sprintf("u%03d", f.Method)
}

// roundedSaving is a percentage as unzip rounds it: from tenths.
func roundedSaving(plain, packed uint64) int {
	return saving(1000, uint64(1000-saving(plain, packed, 1000)), 100)
}

func (u *unzipper) list(verbose bool) {
	out, framed := u.c.Out, u.quiet < 2
	if framed && verbose {
		out.Line(" Length   Method    Size  Cmpr    Date    Time   CRC-32   Name\n--------  ------  ------- ---- ---------- ----- --------  ----")
	} else if framed {
		out.Line("  Length      Date    Time    Name\n---------  ---------- -----   ----")
	}
	var t zipTotals
	for f := range u.members {
		t.add(f)
		when, name, size := zipTime(u.c, f).Format("2006-01-02 15:04"), printable(f.Name, ""), f.UncompressedSize64
		if method, _ := methodName(f); verbose {
			out.Printf("%8d  %-7s%8d %3d%% %s %08x  %s\n", size, method, f.CompressedSize64, roundedSaving(size, f.CompressedSize64), when, f.CRC32, name)
		} else {
			out.Printf("%9d  %s   %s\n", size, when, name)
		}
	}
	if framed && verbose {
		out.Printf("--------          -------  ---%28s-------\n%8d         %8d %3d%%%28s%s\n", "", t.plain, t.packed, roundedSaving(t.plain, t.packed), "", files(t.count))
	} else if framed {
		out.Printf("---------%21s-------\n%9d%21s%s\n", "", t.plain, "", files(t.count))
	}
	if t.count == 0 {
		u.status = 11
	}
}

var zipinfoSpec = &tool.Spec{
	Name: "zipinfo", Summary: "List a zip archive in the manner of ls -l.", Usage: "[OPTION]... ARCHIVE [PATTERN]... [-x PATTERN...]",
	Version: "ZipInfo 3.00 of 20 April 2009, by Greg Roelofs and the Info-ZIP group.", UsageStatus: 10, Run: zipinfo,
	Options: []tool.Option{
		{Spec: "-1", Help: "print only names"},
		{Spec: "-2", Help: "print only names, but allow -h and -t"},
		{Spec: "-s", Help: "use the short format (the default)"},
		{Spec: "-m", Help: "add the share that compression saved"},
		{Spec: "-l", Help: "add the compressed size"},
		{Spec: "-h", Help: "print the heading"},
		{Spec: "-t", Help: "print the totals"},
		{Spec: "-T", Help: "print times as YYYYMMDD.hhmmss"},
		{Spec: "-C", Help: "patterns ignore case"},
		{Spec: "-x", Help: "leave out the members that the following patterns match"},
		{Spec: "-v", Help: tool.Unsupported},
		{Spec: "-z", Help: tool.Unsupported},
	},
}

func zipinfo(c *tool.Call) int {
	if len(c.Operands) == 0 {
		return c.UsageError("missing archive")
	}
	format, whole := c.Last("1", "2", "s", "m", "l"), len(c.Operands) == 1
	if format == "" && (!whole || !c.Has("h") && !c.Has("t")) {
		format = "s"
	}
	framed := func(option string) bool { return format != "1" && (c.Has(option) || whole && format > "2") }
	u := &unzipper{c: c}
	u.open(framed("h"))
	if framed("h") {
		c.Out.Printf("Zip file size: %d bytes, number of entries: %d\n", u.size, len(u.zip.File))
	}
	if len(u.zip.File) == 0 {
		c.Out.Line("Empty zipfile.")
		return 1
	}
	var t zipTotals
	for f := range u.members {
		t.add(f)
		if format > "2" {
			u.describe(f, format)
		}
		if format != "" {
			c.Out.Line(printable(f.Name, ""))
		}
	}
	if framed("t") {
		c.Out.Printf("%s, %d bytes uncompressed, %d bytes compressed:  %.1f%%\n", files(t.count), t.plain, t.packed, float64(saving(t.plain, t.packed, 1000))/10)
	}
	u.reportUnused(c.Eprintf)
	return u.status
}

func (u *unzipper) describe(f *zip.File, format string) {
	out, system := u.c.Out, "fat"
	if f.CreatorVersion>>8 == 3 {
		system = "unx"
	}
	kind, extra, version := "b", "-", f.CreatorVersion&0xff
	if u.isText(f) {
		kind = "t"
	}
	if len(f.Extra) > 0 {
		extra = "x"
	}
	out.Printf("%s  %d.%d %s %8d %s%s", filemode.String(f.Mode()), version/10, version%10, system, f.UncompressedSize64, kind, extra)
	switch format {
	case "m":
		out.Printf("%3d%%", roundedSaving(f.UncompressedSize64, f.CompressedSize64))
	case "l":
		out.Printf(" %8d", f.CompressedSize64)
	}
	layout := "06-Jan-02 15:04"
	if u.c.Has("T") {
		layout = "20060102.150405"
	}
	_, method := methodName(f)
	out.Printf(" %s %s ", method, zipTime(u.c, f).Format(layout))
}

// isText judges a member by its first bytes, since package zip hides the flag that says so.
func (u *unzipper) isText(f *zip.File) bool {
	content, err := openMember(u.c, f)
	if err != nil || !f.Mode().IsRegular() {
		return false
	}
	head := make([]byte, 512)
	n, _ := io.ReadFull(content, head)
	return n > 0 && !slices.ContainsFunc(head[:n], func(b byte) bool { return b < ' ' && !strings.ContainsRune("\a\b\t\n\v\f\r\x1a\x1b", rune(b)) })
}
