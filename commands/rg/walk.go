package rg

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/linesearch"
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
		w.searchFile(c.Open, name, "<stdin>", true)
		return
	}
	info, err := c.Stat(name)
	if err == nil && !info.IsDir() {
		w.searchFile(c.Open, name, name, true)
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
	w.sifter.Flush()
}

// newSifter returns nil unless files are searched as they are, and one with no match
// leaves no trace.
func (s *search) newSifter() *linesearch.Sifter {
	in := &s.input
	if s.report == listAll || s.report == listOthers || s.includeZero || s.stats || s.multiline || s.scanner.Invert || s.scanner.All ||
		in.pre != "" || in.unzip || in.encoding != byMark || s.has("debug") || !linesearch.CanSift(s.call) {
		return nil
	}
	return &linesearch.Sifter{
		Call: s.call, Pattern: s.re, Delim: s.delim, ZapNULs: in.binaries == onlyReport,
		Special: func(start []byte) bool {
			mayHaveMark := len(start) > 0 && start[0] >= 0xef
			return mayHaveMark || in.binaries == giveUp && bytes.IndexByte(start, 0) >= 0
		},
		Search: func(file *linesearch.Sifted) {
			s.searched = true
			if !file.Blank {
				s.searchFile(func(string) (*tool.Reader, error) { return file.Open(s.call) }, file.Path, file.Name, false)
			}
		},
	}
}

// list reads a directory, in no more detail than the options call for.
func (w *walker) list(dir string) ([]vfs.Info, error) {
	byTime := w.order.value != "" && w.order.value != "path" && w.order.value != "none"
	if w.follows || w.stays || byTime || w.maxSize != math.MaxInt64 {
		return w.call.ReadDir(dir)
	}
	return w.call.ReadTypes(dir)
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
	entries, err := w.list(dir.name)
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
	c.Meter.Check()
	if info.IsSymlink() && w.follows {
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
	case !info.IsRegular() || w.isOutput(name, info):
	case !tool.OnlyType(&info):
		w.sifter.Flush()
		w.searchFile(c.Open, c.Path(name), name, false)
	case w.sifter != nil:
		w.sifter.Add(c.Path(name), name)
	default:
		w.searchFile(c.OpenListed, c.Path(name), name, false)
	}
}

func (w *walker) isOutput(name string, info vfs.Info) bool {
	if !w.output.IsRegular() {
		return false
	}
	if tool.OnlyType(&info) && info.Name == w.output.Name {
		info, _ = w.call.Lstat(name) // The search reports any error.
	}
	return vfs.SameFile(info, w.output)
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
