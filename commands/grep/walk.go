package grep

import (
	"bytes"
	"io/fs"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/linesearch"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/glob"
	"github.com/vbash-dev/vbash/vfs"
)

// nameRules are the --include and --exclude globs, in order.
type nameRules []nameRule

type nameRule struct {
	pattern *glob.Pattern
	include bool
}

func (r *nameRules) add(c *tool.Call, pattern string, include bool) {
	*r = append(*r, nameRule{fileutil.CompileGlob(c, pattern, 0), include})
}

// excludes lets the last rule that matches the name, or its part after any slash,
// decide. If none does, the name is in unless the first rule is an --include.
func (r nameRules) excludes(c *tool.Call, name string) bool {
	for _, rule := range slices.Backward(r) {
		for rest, more := name, true; more; _, rest, more = strings.Cut(rest, "/") {
			c.Meter.Check()
			if rule.pattern.Match(c.Meter, rest) {
				return !rule.include
			}
		}
	}
	return len(r) > 0 && r[0].include
}

func isDevice(info vfs.Info) bool {
	return info.Mode&(fs.ModeDevice|fs.ModeCharDevice|fs.ModeNamedPipe|fs.ModeSocket) != 0
}

// operand searches what the command line names.
func (s *search) operand(name string) {
	c := s.call
	if name == "-" {
		s.file(name, s.label)
		return
	}
	if s.directories == byDefault && s.devices != skip && s.fileRules == nil && s.dirRules == nil {
		s.file(name, name)
		return
	}
	switch info, err := c.Stat(name); {
	case err != nil:
		s.fail(name, err)
	case !info.IsDir():
		if !s.fileRules.excludes(c, name) && (s.devices != skip || !isDevice(info)) {
			s.file(name, name)
		}
	case s.directories == skip, s.dirRules.excludes(c, name):
	case s.directories == recurse:
		s.tree(name, strings.TrimRight(name, "/")+"/", info)
	default:
		s.file(name, name)
	}
}

// tree searches a directory that the command line names or implies.
func (s *search) tree(name, prefix string, info vfs.Info) {
	s.directory(name, prefix, &info)
	s.sifter.Flush()
}

// newSifter returns nil if a file with no match still has lines to select, or if -T needs
// each file's size.
func (s *search) newSifter() *linesearch.Sifter {
	if s.invert || s.tabs || !linesearch.CanSift(s.call) {
		return nil
	}
	sifter := &linesearch.Sifter{Call: s.call, Pattern: s.re, Delim: s.delim, Output: s.output, ZapNULs: s.delim != 0 && s.binaries != read}
	if s.binaries == skip {
		sifter.Special = func(start []byte) bool { return bytes.IndexByte(start, 0) >= 0 }
	}
	sifter.Search = func(file *linesearch.Sifted) {
		if file.Blank {
			s.name, s.withheld = file.Name, false
			s.conclude(0)
		} else {
			s.searchWith(func(string) (*tool.Reader, error) { return file.Open(s.call) }, file.Path, file.Name)
		}
	}
	return sifter
}

const maxDepth = 10_000

// directory searches a tree, whose files are shown after prefix.
func (s *search) directory(name, prefix string, info *vfs.Info) {
	c := s.call
	s.above = append(s.above, fileutil.IDOf(*info))
	defer func() { s.above = s.above[:len(s.above)-1] }()
	c.Meter.Nest(len(s.above), maxDepth)
	s.showNames = s.names != "h"
	list := c.ReadTypes
	if s.followAll {
		list = c.ReadDir // Loops are found by inode.
	}
	entries, err := list(name)
	if err != nil {
		s.fail(name, err)
	}
	const entrySize = 200
	c.Meter.Alloc(len(entries) * entrySize)
	defer c.Meter.Free(len(entries) * entrySize)
	for i := range entries {
		s.entry(prefix+entries[i].Name, &entries[i])
	}
}

func (s *search) entry(path string, info *vfs.Info) {
	c, base := s.call, info.Name
	if info.IsSymlink() {
		if !s.followAll {
			return
		}
		var err error
		if *info, err = c.Stat(path); err != nil {
			if !s.fileRules.excludes(c, base) {
				s.fail(path, err)
			}
			return
		}
	}
	switch {
	case !info.IsDir():
		skipsDevices := s.devices == skip || s.devices == byDefault && !s.followAll
		if s.fileRules.excludes(c, base) || skipsDevices && isDevice(*info) {
			return
		}
		s.listedFile(path, info)
	case s.dirRules.excludes(c, base):
	case s.followAll && info.Inode != 0 && slices.Contains(s.above, fileutil.IDOf(*info)):
		if !s.silent {
			c.Errorf("%s: warning: recursive directory loop", path)
		}
	default:
		s.directory(path, path+"/", info)
	}
}

func (s *search) listedFile(name string, info *vfs.Info) {
	path := name
	if path == "-" {
		path = "./-"
	}
	onHost := info.IsRegular() && tool.OnlyType(info)
	if onHost && s.sifter != nil {
		s.sifter.Add(path, name)
		return
	}
	s.sifter.Flush()
	if onHost {
		s.searchWith(s.call.OpenListed, path, name)
	} else {
		s.file(path, name)
	}
}
