package grep

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/linesearch"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

var (
	zgrepSpec  = newZgrepSpec("zgrep", "Run grep on files that may be compressed with gzip.")
	zegrepSpec = newZgrepSpec("zegrep", "Run grep -E on files that may be compressed with gzip.", "-E")
	zfgrepSpec = newZgrepSpec("zfgrep", "Run grep -F on files that may be compressed with gzip.", "-F")
)

const zgrepVersion = "zgrep (gzip) 1.12"

func newZgrepSpec(name, summary string, implied ...string) *tool.Spec {
	spec := newSpec(name, summary, implied...)
	spec.Version, spec.Run = zgrepVersion, func(c *tool.Call) int { return runZgrep(c, spec) }
	spec.Notes = "Like the real zgrep, it refuses -d, -r, -R, -z, -Z, --include and the --exclude options."
	return spec
}

func runZgrep(c *tool.Call, spec *tool.Spec) int {
	for _, f := range c.Flags {
		switch {
		case f.Name == "V":
			c.Out.Line(zgrepVersion)
			return 0
		case slices.Contains([]string{"d", "r", "R", "z", "Z"}, f.Name):
			c.Eprintf("/usr/bin/zgrep: -%s: option not supported\n", f.Name)
			return trouble
		case f.Name == "include" || strings.HasPrefix(f.Name, "exclude"):
			c.Eprintf("/usr/bin/zgrep: --%s=%s: option not supported\n", f.Name, f.Value)
			return trouble
		}
	}
	if len(c.Operands) == 0 && !c.Has("e") && !c.Has("f") {
		c.Eprintf("/usr/bin/zgrep: missing pattern; try `/usr/bin/zgrep --help' for help\n")
		return trouble
	}
	return run(c, spec, (*search).packedFile)
}

// packedFile is zgrep's search of one operand. One that cannot be read counts as empty.
func (s *search) packedFile(name string) {
	c := s.call
	r, err := c.Open(name)
	tried := name
	if errors.Is(err, fs.ErrNotExist) && !strings.HasSuffix(name, ".gz") {
		tried += ".gz"
		r, err = c.Open(tried)
	}
	s.name, s.grouped = name, false
	if name == "-" {
		s.name, tried = s.label, "stdin"
	}
	if err != nil {
		c.Eprintf("gzip: %s: %s\n", tried, vfs.Reason(err))
		s.failed = true
		s.conclude(0)
		return
	}
	defer r.Close()
	packed := linesearch.IsGzip(r)
	if packed {
		r = linesearch.Gunzip(c, r)
		defer r.Close()
	}
	s.width = s.numberWidth(vfs.Info{Mode: fs.ModeNamedPipe})
	count, _ := s.scan(r)
	if err := r.Err(); err != nil && packed {
		c.Eprintf("\ngzip: %s: %s\n", tried, err)
		s.failed = true
	}
	s.conclude(count)
}
