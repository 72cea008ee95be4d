// Package find holds find and xargs.
package find

import (
	"errors"
	"io/fs"
	"math"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

// Commands returns the package's commands.
func Commands() []commands.Command { return tool.Commands(findSpec, xargsSpec) }

var findSpec = &tool.Spec{
	Name: "find", Summary: "Search directory trees for files.", Usage: "[-H|-L|-P] [PATH]... [EXPRESSION]",
	Version: "find (GNU findutils) 4.9.0", Raw: true, Run: find,
	Notes: `Operators: ( ) ! -not -a -and -o -or ,
Options: -maxdepth N -mindepth N -depth -xdev -follow -daystart -regextype TYPE -files0-from FILE
Tests: -[i]name -[i]path -[i]wholename -[i]lname PATTERN, -[i]regex REGEX, -type -xtype [fdlpcbs],
  -size [+-]N[cwbkMG] -empty -perm [-/]MODE -readable -writable -executable -true -false,
  -mtime -atime -ctime -mmin -amin -cmin -used [+-]N, -newer -anewer -cnewer FILE, -newerXY REF,
  -user -group NAME, -uid -gid -links -inum [+-]N, -nouser -nogroup, -samefile FILE, -fstype TYPE
Actions: -print -print0 -printf FORMAT -ls, -fprint -fprint0 -fls FILE, -fprintf FILE FORMAT,
  -exec -execdir COMMAND ; or COMMAND {} +, -ok -okdir COMMAND ; -delete -prune -quit
Not supported: -D; -context; times of birth`,
}

// finder is one run of find.
type finder struct {
	fileutil.Prompter
	c      *tool.Call
	status int

	followOperands, followAll bool
	minDepth, maxDepth        int
	depthFirst, oneDevice     bool
	ignoreRaces               bool
	needsDetails              bool // whether the expression looks at more of a file than its name and type
	now                       time.Time

	expression test
	outputs    map[string]*tool.Writer
	batches    []*batch

	start  string
	above  []*file // the directories being read
	pruned bool
	quit   bool
}

// file is a file that the walk has come to.
type file struct {
	*vfs.Info
	dir, name string // joined, they are the path
	full      string
	depth     int
}

func (f *file) path() string {
	if f.full == "" {
		f.full = f.dir + f.name
	}
	return f.full
}

func (f *file) base() string {
	if f.depth == 0 {
		return fileutil.Base(f.name)
	}
	return f.name
}

// test is a compiled expression.
type test func(*file) bool

func find(c *tool.Call) int {
	f := &finder{c: c, maxDepth: math.MaxInt, now: fileutil.Now(c)}
	defer func() {
		for _, w := range f.outputs {
			w.Close()
		}
	}()
	args := f.linkOptions(c.Operands)
	n := 0
	for n < len(args) && !startsExpression(args[n]) {
		n++
	}
	p := parser{finder: f, args: args[n:], dayEnd: f.now}
	f.expression = p.parse()
	switch {
	case p.listFile != "" && n > 0:
		c.Errorf("extra operand %s", tool.QuoteText(args[0]))
		return c.Errorf("file operands cannot be combined with -files0-from")
	case p.listFile != "":
		f.searchListed(p.listFile)
	case n == 0:
		f.search(".")
	}
	for _, start := range args[:n] {
		f.search(start)
	}
	for _, b := range f.batches {
		b.flush()
	}
	return f.status
}

func (f *finder) linkOptions(args []string) []string {
	for ; len(args) > 0; args = args[1:] {
		switch arg := args[0]; {
		case arg == "-H" || arg == "-L" || arg == "-P":
			f.followOperands, f.followAll = arg != "-P", arg == "-L"
		case arg == "--":
			return args[1:]
		case arg == "-D":
			f.c.Fatalf(1, "option '-D' is not supported")
		case !strings.HasPrefix(arg, "-O"): // the order of tests never changes the result
			return args
		}
	}
	return nil
}

func startsExpression(arg string) bool {
	return arg == "(" || arg == "!" || len(arg) > 1 && arg[0] == '-'
}

func (f *finder) searchListed(name string) {
	r, err := f.c.Open(name)
	if err != nil {
		f.c.Fatalf(1, "cannot open %s for reading: %s", tool.QuoteText(name), vfs.Reason(err))
	}
	for line := r.Line(0); line != nil && !f.quit; line = r.Line(0) {
		f.search(string(tool.Chomp(line, 0)))
	}
	if r.Err() != nil {
		f.fail(name, r.Err())
	}
}

func (f *finder) fail(name string, err error) {
	f.status = f.c.Errorf("%s: %s", tool.QuoteText(name), vfs.Reason(err))
}

// describe follows a symbolic link if asked to, and if it leads somewhere.
func (f *finder) describe(name string, follow bool) (vfs.Info, error) {
	if follow {
		if info, err := f.c.Stat(name); !fileutil.Missing(err) {
			return info, err
		}
	}
	return f.c.Lstat(name)
}

func (f *finder) search(start string) {
	if f.quit {
		return
	}
	info, err := f.describe(start, f.followOperands)
	if err != nil {
		f.fail(start, err)
		return
	}
	f.start = start
	f.visit(&file{Info: &info, name: start})
}

func (f *finder) visit(e *file) {
	f.c.Meter.Check()
	f.pruned = false
	if !f.depthFirst && e.depth >= f.minDepth {
		f.expression(e)
	}
	if e.IsDir() && e.depth < f.maxDepth && !f.pruned && !f.quit && (!f.oneDevice || e.depth == 0 || e.Device == f.above[0].Device) {
		f.descend(e)
	}
	if f.depthFirst && e.depth >= f.minDepth && !f.quit {
		f.expression(e)
	}
}

func (f *finder) descend(dir *file) {
	list := fileutil.ListTypes
	if f.needsDetails || f.followAll {
		list = fileutil.List
	}
	entries, cost, err := list(f.c, dir.path(), dir.depth)
	defer f.c.Meter.Free(cost)
	if err != nil && (!f.ignoreRaces || !errors.Is(err, fs.ErrNotExist)) {
		f.fail(dir.path(), err)
	}
	f.above = append(f.above, dir)
	prefix, child := fileutil.Join(dir.path(), ""), new(file)
	for i := 0; i < len(entries) && !f.quit; i++ {
		*child = file{Info: &entries[i], dir: prefix, name: entries[i].Name, depth: dir.depth + 1}
		if !f.followAll || f.follow(child) {
			f.visit(child)
		}
	}
	f.above = f.above[:len(f.above)-1]
}

// follow looks through a link for -L, and reports false for a file to be left out.
func (f *finder) follow(e *file) bool {
	if e.IsSymlink() {
		info, err := f.describe(e.path(), true)
		if err != nil {
			f.fail(e.path(), err)
			return false
		}
		*e.Info = info
	}
	for _, dir := range f.above {
		if e.IsDir() && vfs.SameFile(*dir.Info, *e.Info) {
			f.status = f.c.Errorf("File system loop detected; %s is part of the same file system loop as %s.",
				tool.QuoteText(e.path()), tool.QuoteText(dir.path()))
			return false
		}
	}
	return true
}
