package files

import (
	"cmp"
	"errors"
	"io/fs"
	"math"
	"path"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

var zeroOption = tool.Option{Spec: "-z, --zero", Help: "end lines with NUL"}

var basenameSpec = &tool.Spec{
	Name: "basename", Summary: "Print a path without its directories.", Usage: "NAME [SUFFIX] | OPTION... NAME...", InOrder: true,
	Options: []tool.Option{
		{Spec: "-a, --multiple", Help: "take every operand as a NAME"},
		{Spec: "-s, --suffix=SUFFIX", Help: "drop SUFFIX too; implies -a"},
		zeroOption,
	},
	Run: func(c *tool.Call) int {
		suffix, multiple := c.Lookup("s")
		c.WantOperands(1, math.MaxInt)
		if !multiple && !c.Has("a") && len(c.Operands) > 1 {
			c.WantOperands(1, 2)
			c.Operands, suffix = c.Operands[:1], c.Operands[1]
		}
		return printEach(c, func(name string) string {
			base := fileutil.Base(name)
			return cmp.Or(strings.TrimSuffix(base, suffix), base)
		})
	},
}

var dirnameSpec = &tool.Spec{
	Name: "dirname", Summary: "Print a path without its last part.", Usage: "[OPTION] NAME...",
	Options: []tool.Option{zeroOption},
	Run: func(c *tool.Call) int {
		c.WantOperands(1, math.MaxInt)
		return printEach(c, fileutil.Dir)
	},
}

func printEach(c *tool.Call, change func(string) string) int {
	eol := tool.LineEnd(c.Has("z"))
	return eachOperand(c, func(name string) int {
		c.Out.String(change(name))
		c.Out.Byte(eol)
		return 0
	})
}

var readlinkSpec = &tool.Spec{
	Name: "readlink", Summary: "Print a symbolic link's target, or a canonical path.", Usage: "[OPTION]... FILE...", Run: readlink,
	Options: []tool.Option{
		{Spec: "-f, --canonicalize", Help: "resolve every link; the last part may be missing"},
		{Spec: "-e, --canonicalize-existing", Help: "resolve every link; all parts must exist"},
		{Spec: "-m, --canonicalize-missing", Help: "resolve every link; any part may be missing"},
		{Spec: "-n, --no-newline", Help: "do not end the line"},
		{Spec: "-q, -s, --quiet, --silent", Help: "report no errors (the default)"},
		{Spec: "-v, --verbose", Help: "report errors"},
		zeroOption,
	},
}

func existence(option string) fileutil.Existence {
	switch option {
	case "e":
		return fileutil.AllExist
	case "m":
		return fileutil.NoneNeed
	}
	return fileutil.AllButLast
}

func readlink(c *tool.Call) int {
	c.WantOperands(1, math.MaxInt)
	mode, bare := c.Last("f", "e", "m"), c.Has("n")
	if bare && len(c.Operands) > 1 {
		c.Errorf("ignoring --no-newline with multiple arguments")
		bare = false
	}
	return eachOperand(c, func(name string) int {
		var target string
		var err error
		if mode == "" {
			target, err = vfs.Readlink(c.Ctx, c.FS, c.Path(name))
		} else {
			target, err = fileutil.Canonical(c, name, existence(mode))
		}
		if err != nil {
			if c.Last("q", "v") == "v" {
				c.FileError(name, err)
			}
			return 1
		}
		c.Out.String(target)
		if !bare {
			c.Out.Byte(tool.LineEnd(c.Has("z")))
		}
		return 0
	})
}

var realpathSpec = &tool.Spec{
	Name: "realpath", Summary: "Print a file's absolute path, with links resolved.", Usage: "[OPTION]... FILE...", Run: realpath,
	Options: []tool.Option{
		{Spec: "-e, --canonicalize-existing", Help: "all parts must exist"},
		{Spec: "-m, --canonicalize-missing", Help: "any part may be missing"},
		{Spec: "-L, --logical", Help: "resolve .. before links"},
		{Spec: "-P, --physical", Help: "resolve links as they come (the default)"},
		{Spec: "-q, --quiet", Help: "report no errors"},
		{Spec: "--relative-to=DIR", Help: "print paths relative to DIR"},
		{Spec: "--relative-base=DIR", Help: "print relative paths only for files below DIR"},
		{Spec: "-s, --strip, --no-symlinks", Help: "leave links as they are"},
		zeroOption,
	},
}

func realpath(c *tool.Call) int {
	c.WantOperands(1, math.MaxInt)
	base := realpathOption(c, "relative-base")
	from := cmp.Or(realpathOption(c, "relative-to"), base)
	base = cmp.Or(base, "/")
	return eachOperand(c, func(name string) int {
		resolved, err := resolve(c, name)
		if err != nil {
			if !c.Has("q") {
				c.FileError(name, err)
			}
			return 1
		}
		if from != "" && fileutil.Within(base, from) && fileutil.Within(base, resolved) {
			resolved = fileutil.Relative(from, resolved)
		}
		c.Out.String(resolved)
		c.Out.Byte(tool.LineEnd(c.Has("z")))
		return 0
	})
}

func realpathOption(c *tool.Call, option string) string {
	name, ok := c.Lookup(option)
	if !ok {
		return ""
	}
	dir, err := resolve(c, name)
	if err == nil && c.Last("e", "m") == "e" {
		_, err = c.Stat(dir + "/")
	}
	if err != nil {
		c.Exit(c.FileError(name, err))
	}
	return dir
}

func resolve(c *tool.Call, name string) (string, error) {
	need, links := existence(c.Last("e", "m")), c.Last("L", "P", "s")
	if links == "" || links == "P" || name == "" {
		return fileutil.Canonical(c, name, need)
	}
	clean := path.Clean(c.Path(name))
	if _, err := c.Stat(name); err != nil && need != fileutil.NoneNeed {
		if need == fileutil.AllExist || !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	if links == "s" {
		return clean, nil
	}
	return fileutil.Canonical(c, clean, need)
}
