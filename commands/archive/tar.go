package archive

import (
	"archive/tar"
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/system/filemode"
	"github.com/vbash-dev/vbash/internal/text/timefmt"
	"github.com/vbash-dev/vbash/vfs"
)

const (
	tarBlock  = 512
	tarRecord = 20 * tarBlock
)

// tarRun is one run of tar.
type tarRun struct {
	tarOptions
	selection
	c      *tool.Call
	status int
	zone   *time.Location

	ownerWidth, timeWidth int // the listing's columns, which only grow
	warned                map[string]bool
}

func runTar(c *tool.Call) int {
	t := &tarRun{c: c, zone: fileutil.Now(c).Location(), ownerWidth: 19, warned: map[string]bool{}}
	t.parse()
	t.readSelection()
	switch t.mode {
	case "c":
		t.create()
	case "r", "u":
		t.append()
	case "delete":
		t.delete()
	case "t":
		t.read(func(m member) { t.show(m.Header, m.stored) })
	case "d":
		t.read(t.compare)
	case "x":
		t.extract()
	}
	t.reportUnused()
	if t.status == 2 {
		c.Errorf("Exiting with failure status due to previous errors")
	}
	return t.status
}

func (t *tarRun) errorf(format string, args ...any) {
	t.c.Errorf(format, args...)
	t.status = 2
}

func (t *tarRun) fail(name, what string, err error) {
	t.errorf("%s: %s: %s", t.quoteColon(name), what, vfs.Reason(err))
}

func (t *tarRun) fatal(format string, args ...any) {
	t.c.Errorf(format, args...)
	t.c.Fatalf(2, "Error is not recoverable: exiting now")
}

// cannotOpen ends the run for want of the archive, in the words of the process
// that would have tried to open it.
func (t *tarRun) cannotOpen(err error) {
	if t.codec == nil {
		t.fatal("%s: Cannot open: %s", t.quoteColon(t.archive), vfs.Reason(err))
	}
	t.c.Eprintf("tar (child): %s: Cannot open: %s\ntar (child): Error is not recoverable: exiting now\n", t.quoteColon(t.archive), vfs.Reason(err))
	t.fatal("Child returned status 2")
}

// warn prints a warning unless --warning has turned its keyword off.
func (t *tarRun) warn(keyword, format string, args ...any) {
	if words := t.c.Values("warning"); !slices.Contains(words, "none") && !slices.Contains(words, "no-"+keyword) {
		t.c.Errorf(format, args...)
	}
}

func (t *tarRun) quote(name string) string { return fileutil.Escape(name, "", t.c.UTF8()) }

func (t *tarRun) quoteColon(name string) string { return fileutil.Escape(name, ":", t.c.UTF8()) }

// relative drops what would lead a name out of the directory that it is unpacked in.
func (t *tarRun) relative(name, kind string) string {
	staysInside := name != "" && name[0] != '/' && !strings.Contains(name, "..")
	if staysInside || t.c.Has("P") {
		return name
	}
	start := strings.LastIndex("/"+name+"/", "/../")
	if start >= 0 {
		start += 2
	}
	rest := strings.TrimLeft(name[max(start, 0):], "/")
	if prefix := name[:len(name)-len(rest)]; prefix != "" && !t.warned[kind+prefix] {
		t.c.Meter.Alloc(len(prefix) + entryCost)
		t.warned[kind+prefix] = true
		t.c.Errorf("Removing leading `%s' from %s", prefix, kind)
	}
	return cmp.Or(rest, ".")
}

const (
	memberNames = "member names"
	linkTargets = "hard link targets"
)

// say prints a line of the listing, on standard error if standard output holds data.
func (t *tarRun) say(line string) {
	if t.mode == "c" && t.archive == "-" || t.c.Has("O") {
		t.c.Eprintf("%s\n", line)
	} else {
		t.c.Out.Line(line)
	}
}

// show lists a member, as far as -v asks. original is its name before any change.
func (t *tarRun) show(h *tar.Header, original string) {
	if t.verbosity == 0 {
		return
	}
	if t.c.Has("show-transformed-names") {
		original = h.Name
	}
	if t.verbosity == 1 {
		t.say(t.quote(original))
		return
	}
	mode, size, link := filemode.String(modeOf(h)), strconv.FormatInt(h.Size, 10), ""
	switch h.Typeflag {
	case tar.TypeLink:
		mode, link = "h"+mode[1:], " link to "+t.quote(h.Linkname)
	case tar.TypeSymlink:
		link = " -> " + t.quote(h.Linkname)
	case tar.TypeChar, tar.TypeBlock:
		size = fmt.Sprintf("%d,%d", h.Devmajor, h.Devminor)
	}
	owner := strconv.Itoa(h.Uid) + "/" + strconv.Itoa(h.Gid)
	if !t.c.Has("numeric-owner") {
		owner = cmp.Or(h.Uname, strconv.Itoa(h.Uid)) + "/" + cmp.Or(h.Gname, strconv.Itoa(h.Gid))
	}
	when := t.formatTime(h.ModTime)
	t.ownerWidth, t.timeWidth = min(max(t.ownerWidth, len(owner)+1+len(size)), 1000), max(t.timeWidth, len(when))
	t.say(fmt.Sprintf("%s %s %*s %-*s %s%s", mode, owner, max(t.ownerWidth-len(owner)-1, 0), size, t.timeWidth, when, t.quote(original), link))
}

func (t *tarRun) formatTime(when time.Time) string {
	when = when.In(t.zone)
	if t.c.Has("utc") {
		when = when.UTC()
	}
	if !t.c.Has("full-time") {
		return timefmt.Format(t.c.Meter, "%F %R", when)
	}
	return strings.TrimSuffix(strings.TrimRight(timefmt.Format(t.c.Meter, "%F %T.%N", when), "0"), ".")
}

// modeOf returns a member's type and permissions.
func modeOf(h *tar.Header) fs.FileMode {
	mode := filemode.FromBits(uint32(h.Mode) & filemode.All)
	switch h.Typeflag {
	case tar.TypeDir:
		mode |= fs.ModeDir
	case tar.TypeSymlink:
		mode |= fs.ModeSymlink
	case tar.TypeFifo:
		mode |= fs.ModeNamedPipe
	case tar.TypeChar:
		mode |= fs.ModeDevice | fs.ModeCharDevice
	case tar.TypeBlock:
		mode |= fs.ModeDevice
	}
	return mode
}

func (t *tarRun) reportTotal(verb string, size int64) {
	if t.c.Has("totals") {
		t.c.Eprintf("Total bytes %s: %d (%siB, ?/s)\n", verb, size, fileutil.Human.Format(max(size, 1024)))
	}
}
