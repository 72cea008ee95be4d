package files

import (
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/system/filemode"
	"github.com/vbash-dev/vbash/vfs"
)

// withChangeOptions adds the options that chmod, chown and chgrp share.
func withChangeOptions(own ...tool.Option) []tool.Option {
	return append([]tool.Option{
		{Spec: "-c, --changes", Help: "report each file that changes"},
		{Spec: "-f, --silent, --quiet", Help: "report no errors"},
		{Spec: "-v, --verbose", Help: "report each file"},
		{Spec: "--no-preserve-root", Help: "allow -R on / (the default)"},
		{Spec: "--preserve-root", Help: "refuse -R on /"},
		{Spec: "--reference=FILE", Help: "copy from FILE"},
		{Spec: "-R, --recursive", Help: "change all that directories hold too"},
	}, own...)
}

// changer walks the operands of chmod, chown or chgrp.
type changer struct {
	c                         *tool.Call
	followOperands, followAll bool
	report                    string // "", "c" or "v"
	change                    func(name string, info vfs.Info)
	above                     []vfs.Info
	status                    int
}

func (w *changer) run() int {
	c := w.c
	w.report = c.Last("c", "v")
	for _, name := range c.Operands {
		info, err := c.Lstat(name)
		switch {
		case err != nil:
			w.fail("cannot access", name, err)
			if w.report == "v" && c.Name == "chmod" {
				c.Out.Line(tool.Quote(name) + " could not be accessed")
			}
		case c.Has("R") && c.Last("preserve-root", "no-preserve-root") == "preserve-root" && refuseRoot(c, name):
			w.status = 1
		default:
			w.visit(name, info)
		}
	}
	return w.status
}

func (w *changer) visit(name string, info vfs.Info) {
	c := w.c
	if info.IsSymlink() && (w.followAll || w.followOperands && len(w.above) == 0) {
		target, err := c.Stat(name)
		if err != nil {
			w.status = 1
			if c.Name != "chmod" {
				w.fail("cannot dereference", name, err)
			} else if !c.Has("f") {
				c.Errorf("cannot operate on dangling symlink %s", tool.Quote(name))
			}
			return
		}
		info = target
	}
	w.change(name, info)
	if !info.IsDir() || !c.Has("R") || w.followAll && slices.ContainsFunc(w.above, func(dir vfs.Info) bool { return vfs.SameFile(dir, info) }) {
		return
	}
	w.above = append(w.above, info)
	if err := fileutil.Each(c, name, len(w.above), w.visit); err != nil {
		w.fail("cannot read directory", name, err)
	}
	w.above = w.above[:len(w.above)-1]
}

func (w *changer) fail(what, name string, err error) {
	w.status = 1
	if !w.c.Has("f") {
		fileutil.Fail(w.c, what, name, err)
	}
}

// reference describes the file of --reference, if there is one.
func reference(c *tool.Call) (vfs.Info, bool) {
	name, ok := c.Lookup("reference")
	if !ok {
		return vfs.Info{}, false
	}
	c.WantOperands(1, math.MaxInt)
	info, err := c.Stat(name)
	if err != nil {
		c.Exit(fileutil.Fail(c, "failed to get attributes of", name, err))
	}
	return info, true
}

var chmodSpec = &tool.Spec{
	Name: "chmod", Summary: "Change the modes of files.", Usage: "[OPTION]... MODE FILE...", Run: chmod,
	Options: withChangeOptions(),
	Notes:   "MODE is octal, or clauses such as u+x,go-w: [ugoa]*([-+=]([rwxXst]*|[ugo]))+",
	Rewrite: hideDashModes,
}

// dashMode marks a mode such as -w, which would read as an option. No argument holds a NUL.
const dashMode = "\x00"

func hideDashModes(args []string) []string {
	args = slices.Clone(args)
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		if arg := args[i]; len(arg) > 1 && arg[0] == '-' && strings.IndexByte("rwxXstugoa,+=01234567", arg[1]) >= 0 {
			args[i] = dashMode + arg
		}
	}
	return args
}

// takeMode removes the mode from the operands, and reports whether it looked like an option.
func takeMode(c *tool.Call) (text string, dashed bool) {
	var modes []string
	c.Operands = slices.DeleteFunc(c.Operands, func(arg string) bool {
		mode, ok := strings.CutPrefix(arg, dashMode)
		if ok {
			modes = append(modes, mode)
		}
		return ok
	})
	if len(modes) > 0 {
		c.WantOperands(1, math.MaxInt)
		return strings.Join(modes, ","), true
	}
	c.WantOperands(2, math.MaxInt)
	text, c.Operands = c.Operands[0], c.Operands[1:]
	return text, false
}

func chmod(c *tool.Call) int {
	var text string
	var dashed bool
	if info, ok := reference(c); ok {
		text = fmt.Sprintf("=%o", filemode.Bits(info.Mode))
	} else {
		text, dashed = takeMode(c)
	}
	change, ok := filemode.Parse(text)
	if !ok {
		return c.UsageError("invalid mode: %s", tool.QuoteText(text))
	}
	w := &changer{c: c, followOperands: true}
	w.change = func(name string, info vfs.Info) {
		if info.IsSymlink() {
			if w.report == "v" {
				c.Out.Line("neither symbolic link " + tool.Quote(name) + " nor referent has been changed")
			}
			return
		}
		mode := change.Apply(info.Mode, c.Umask)
		if w.setMode(name, filemode.Perm(info.Mode), mode) && dashed {
			if meant := change.Apply(info.Mode, 0); mode&^meant != 0 {
				w.status = c.Errorf("%s: new permissions are %s, not %s", tool.QuoteIfNeeded(name), filemode.String(mode)[1:], filemode.String(meant)[1:])
			}
		}
	}
	return w.run()
}

func (w *changer) setMode(name string, old, mode fs.FileMode) bool {
	show := func(m fs.FileMode) string { return fmt.Sprintf("%04o (%s)", filemode.Bits(m), filemode.String(m)[1:]) }
	err := setMode(w.c, name, mode)
	switch {
	case err != nil:
		w.fail("changing permissions of", name, err)
		if w.report == "v" {
			w.c.Out.Printf("failed to change mode of %s from %s to %s\n", tool.Quote(name), show(old), show(mode))
		}
	case old != mode && w.report != "":
		w.c.Out.Printf("mode of %s changed from %s to %s\n", tool.Quote(name), show(old), show(mode))
	case w.report == "v":
		w.c.Out.Printf("mode of %s retained as %s\n", tool.Quote(name), show(mode))
	}
	return err == nil
}
