package rg

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

// walker finds the files to search.
type walker struct {
	*search
	ignoreSettings
	workPrefix        string // the working directory, ending in a slash
	maxDepth, maxSize int64
	follows, stays    bool
	explains          bool
	order             flag
	output            vfs.Info
	above             []ancestor
}

type ancestor struct {
	name string
	info vfs.Info
}

func newWalker(s *search) *walker {
	w := &walker{
		search: s, workPrefix: withSlash(s.call.Dir), maxDepth: s.number("max-depth", math.MaxInt64), maxSize: math.MaxInt64,
		follows: s.has("follow"), stays: s.has("one-file-system"), explains: s.has("debug"),
		order: s.last("sort", "sortr", "sort-files"), output: tool.StreamInfo(s.call.Stdout),
	}
	if f := s.last("max-filesize"); f.name != "" {
		w.maxSize = s.size(f.value)
	}
	w.configureIgnores()
	return w
}

func withSlash(dir string) string {
	if strings.HasSuffix(dir, "/") {
		return dir
	}
	return dir + "/"
}

// operand searches what the command line names. No rule keeps that out.
func (w *walker) operand(name string, implied bool) {
	c := w.call
	if name == "-" {
		w.searchFile(name, "<stdin>", true)
		return
	}
	info, err := c.Stat(name)
	if err == nil && !info.IsDir() {
		w.searchFile(name, name, true)
		return
	}
	var abs string
	if err == nil {
		abs, err = vfs.Realpath(c.Ctx, c.FS, c.Path(name))
	}
	if err != nil {
		w.failToList(name, err)
		return
	}
	prefix := withSlash(name)
	if implied {
		prefix = ""
	}
	w.directory(w.enterParents(abs), ancestor{name, info}, prefix, withSlash(abs))
}

// failToList words an error of the walk, which differs where ripgrep runs on one thread.
func (w *walker) failToList(name string, err error) {
	if w.order.name != "" && w.order.value != "none" || w.number("threads", 0) == 1 {
		w.fail("%s: IO error for operation on %[1]s: %s", name, reason(err))
	} else {
		w.fail("%s: %s", name, reason(err))
	}
}

const (
	maxNesting = 10_000
	entrySize  = 200
)

// directory searches a tree. Its entries are shown after prefix, and really lie under abs.
func (w *walker) directory(l *level, dir ancestor, prefix, abs string) {
	c := w.call
	if int64(len(w.above)) >= w.maxDepth {
		return
	}
	c.Meter.Nest(len(w.above), maxNesting)
	entries, err := c.ReadDir(dir.name)
	if err != nil {
		w.failToList(dir.name, err)
	}
	mark := c.Meter.Held()
	c.Meter.Alloc(len(entries) * entrySize)
	l = w.enter(l, prefix, abs, true, func(name string) bool { return hasEntry(entries, name) })
	charged := c.Meter.Held() - mark
	w.sort(entries)
	w.above = append(w.above, dir)
	for _, info := range entries {
		w.entry(l, info, prefix+info.Name, abs+info.Name)
	}
	w.above = w.above[:len(w.above)-1]
	c.Meter.Free(int(charged))
}

func (w *walker) sort(entries []vfs.Info) {
	var key func(vfs.Info) time.Time
	switch w.order.value {
	case "modified":
		key = func(i vfs.Info) time.Time { return i.ModTime }
	case "accessed":
		key = func(i vfs.Info) time.Time { return i.AccessTime }
	case "created": // no file system of ours keeps a time of birth
		key = func(i vfs.Info) time.Time { return i.ChangeTime }
	}
	if key != nil {
		slices.SortStableFunc(entries, func(a, b vfs.Info) int { return key(a).Compare(key(b)) })
	}
	if w.order.name == "sortr" && w.order.value != "none" {
		slices.Reverse(entries)
	}
}

func (w *walker) entry(l *level, info vfs.Info, name, abs string) {
	c := w.call
	if c.Meter.Check(); info.IsSymlink() && w.follows {
		var ok bool
		if info, ok = w.follow(name); !ok {
			return
		}
	}
	why := w.skips(l, name, abs, info.IsDir())
	if why == "" && !info.IsDir() && info.Size > w.maxSize {
		why = "its size"
	}
	switch {
	case why != "":
		if w.explains {
			c.Eprintf("DEBUG|ignoring %s: for %s\n", name, why)
		}
	case info.IsDir():
		if !w.stays || info.Device == w.above[0].info.Device {
			w.directory(l, ancestor{name, info}, name+"/", abs+"/")
		}
	case info.IsRegular() && (!w.output.IsRegular() || !vfs.SameFile(info, w.output)):
		w.searchFile(c.Path(name), name, false)
	}
}

func (w *walker) follow(name string) (vfs.Info, bool) {
	info, err := w.call.Stat(name)
	if err != nil {
		w.failToList(name, err)
		return info, false
	}
	for _, dir := range w.above {
		if info.IsDir() && vfs.SameFile(dir.info, info) {
			w.fail("File system loop found: %s points to an ancestor %s", name, dir.name)
			return info, false
		}
	}
	return info, true
}
