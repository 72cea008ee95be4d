package rsync

import (
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/vfs"
)

// tally is what a transfer has done.
type tally struct {
	created, deleted census
	copied, sent     int64 // files, and their bytes
}

// census counts regular files, directories and links.
type census [3]int64

func (c *census) add(info vfs.Info) {
	switch {
	case info.IsDir():
		c[1]++
	case info.IsSymlink():
		c[2]++
	default:
		c[0]++
	}
}

func (t *transfer) describe(c census) string {
	var parts []string
	for i, kind := range []string{"reg", "dir", "link"} {
		if c[i] > 0 {
			parts = append(parts, kind+": "+t.count(c[i]))
		}
	}
	if parts == nil {
		return "0"
	}
	return t.count(c[0]+c[1]+c[2]) + " (" + strings.Join(parts, ", ") + ")"
}

// readInfo decides what is printed.
func (t *transfer) readInfo() {
	t.naming, t.summing, t.counting = t.verbose, t.verbose, t.Has("stats")
	for _, flag := range strings.FieldsFunc(strings.Join(t.Values("info"), ","), func(r rune) bool { return r == ',' }) {
		switch strings.ToLower(flag) {
		case "name", "name1", "progress", "progress1":
			t.naming = true
		case "name0":
			t.naming = false
		case "stats", "stats1":
			t.summing = true
		case "stats2":
			t.counting = true
		case "progress2":
		default:
			t.Fatalf(usageError, "--info=%s is not supported", flag)
		}
	}
}

func (t *transfer) readFormat() {
	if t.Has("i") {
		t.format = "%i %n%L"
	} else if t.naming {
		t.format = "%n%L"
	}
	t.format = t.Value("out-format", t.format)
	if strings.Contains(strings.NewReplacer("%i", "", "%n", "", "%L", "", "%l", "").Replace(t.format), "%") {
		t.Fatalf(usageError, "--out-format is supported only with %%i, %%n, %%L and %%l")
	}
}

func (t *transfer) itemizing() bool { return strings.Contains(t.format, "%i") }

func (t *transfer) log(code, name, link string, size int64) {
	if !t.Has("q") {
		fields := strings.NewReplacer("%i", code, "%n", name, "%L", link, "%l", strconv.FormatInt(size, 10))
		_, _ = fields.WriteString(t.Out, t.format+"\n") // A failed write ends the command.
	}
}

func (t *transfer) reportDeletion(name string, info vfs.Info) {
	t.deleted.add(info)
	if t.itemizing() {
		t.log("*deleting  ", shown(name, info), "", 0)
	} else if t.format != "" {
		t.notice("deleting " + shown(name, info))
	}
}

// report counts and prints what happens to an entry.
func (t *transfer) report(e *entry, differs bool) {
	if !e.exists {
		t.created.add(e.info)
	}
	if differs && e.info.IsRegular() {
		t.copied, t.sent = t.copied+1, t.sent+e.info.Size
	}
	code, link := t.itemize(e, differs), ""
	if e.info.IsSymlink() {
		link = " -> " + fileutil.Readlink(t.Call, e.source)
	}
	touched := strings.Trim(code[2:], ".") != "" && (t.itemizing() || e.info.IsDir())
	if t.format != "" && (differs || touched) {
		t.log(code, shown(e.name, e.info), link, e.info.Size)
	}
}

// itemize returns the eleven letters of -i, such as ">f.st......".
func (t *transfer) itemize(e *entry, differs bool) string {
	code := []byte(">f.........")
	mark := func(i int, letter byte, on bool) {
		if on {
			code[i] = letter
		}
	}
	mark(0, 'c', !e.info.IsRegular())
	mark(0, '.', !differs)
	mark(1, 'd', e.info.IsDir())
	mark(1, 'L', e.info.IsSymlink())
	if !e.exists {
		return string(code[:2]) + "+++++++++"
	}
	mark(2, 'c', differs && (t.Has("c") || e.info.IsSymlink()))
	mark(3, 's', e.info.IsRegular() && e.info.Size != e.old.Size)
	mark(4, 't', t.keepsTime(e) && e.info.ModTime.Unix() != e.old.ModTime.Unix())
	mark(4, 'T', !t.times && differs)
	mark(5, 'p', t.perms && e.info.Mode != e.old.Mode)
	return string(code)
}

func (t *transfer) summarize() {
	var total int64
	var listed census
	for _, e := range t.entries {
		listed.add(e.info)
		if !e.info.IsDir() {
			total += e.info.Size
		}
	}
	if t.counting {
		t.Out.Printf("\nNumber of files: %s\nNumber of created files: %s\n", t.describe(listed), t.describe(t.created))
		t.Out.Printf("Number of deleted files: %s\nNumber of regular files transferred: %s\n", t.describe(t.deleted), t.count(t.copied))
		t.Out.Printf("Total file size: %s bytes\nTotal transferred file size: %s bytes\n", t.count(total), t.count(t.sent))
	}
	t.Out.Printf("\nsent %s bytes  received 0 bytes  0.00 bytes/sec\n", t.count(t.sent))
	t.Out.Printf("total size is %s  speedup is %.2f", t.count(total), float64(total)/float64(max(t.sent, 1)))
	if t.dry {
		t.Out.String(" (DRY RUN)")
	}
	t.Out.Byte('\n')
}

// count writes a number of bytes with commas, or for -h with a unit.
func (t *transfer) count(n int64) string {
	if t.Has("h") && n >= 1000 {
		scaled, units := float64(n)/1000, "KMGTPE"
		for ; scaled >= 1000; units = units[1:] {
			scaled /= 1000
		}
		return strconv.FormatFloat(scaled, 'f', 2, 64) + units[:1]
	}
	text := strconv.FormatInt(n, 10)
	for i := len(text) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}
