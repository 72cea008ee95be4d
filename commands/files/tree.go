package files

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/glob"
	"github.com/vbash-dev/vbash/vfs"
)

var treeSpec = &tool.Spec{
	Name: "tree", Summary: "Draw the tree of a directory.", Usage: "[OPTION]... [DIRECTORY]...", Version: "tree v2.1.0", Run: tree,
	Options: []tool.Option{
		{Spec: "-a", Help: "include names that start with a dot"},
		{Spec: "-d", Help: "list only directories"},
		{Spec: "-l", Help: "follow links to directories"},
		{Spec: "-f", Help: "print each file's path"},
		{Spec: "-x", Help: "do not descend into other file systems"},
		{Spec: "-L LEVEL", Help: "descend at most LEVEL directories"},
		{Spec: "-P PATTERN", Help: "list only matching files; | separates alternatives"},
		{Spec: "-I PATTERN", Help: "leave out matching files and directories"},
		{Spec: "--gitignore", Help: "leave out what .gitignore files name"},
		{Spec: "--ignore-case", Help: "patterns ignore case"},
		{Spec: "--matchdirs", Help: "-P also lists all of a matching directory"},
		{Spec: "--prune", Help: "leave out empty directories"},
		{Spec: "--filelimit=N", Help: "do not descend into directories of more than N entries"},
		{Spec: "--noreport", Help: "print no counts at the end"},
		{Spec: "--charset=NAME", Help: "draw in UTF-8, or for any other NAME in ASCII"},
		{Spec: "-o FILE", Help: "write to FILE"},
		{Spec: "-q", Help: "write unprintable characters as ?"},
		{Spec: "-N", Help: "write unprintable characters as they are"},
		{Spec: "-Q", Help: "put names in double quotes"},
		{Spec: "-p", Help: "show modes"},
		{Spec: "-u", Help: "show owners"},
		{Spec: "-g", Help: "show groups"},
		{Spec: "-s", Help: "show sizes in bytes"},
		{Spec: "-h", Help: "show sizes such as 1.5K"},
		{Spec: "--si", Help: "as -h, in powers of 1000"},
		{Spec: "--du", Help: "count what is listed in a directory towards its size"},
		{Spec: "-D", Help: "show times"},
		{Spec: "--timefmt=FORMAT", Help: "show times in FORMAT"},
		{Spec: "--inodes", Help: "show inode numbers"},
		{Spec: "--metafirst", Help: "put those details before the lines"},
		{Spec: "-F", Help: "mark each name's type with one of /*|="},
		{Spec: "-v", Help: "sort numbers within names by value"},
		{Spec: "-t", Help: "sort by time, oldest first"},
		{Spec: "-c", Help: "use the time of the last status change, and sort by it"},
		{Spec: "-U", Help: "do not sort"},
		{Spec: "-r", Help: "reverse the order"},
		{Spec: "--sort=WORD", Help: "name, version, size, mtime or ctime"},
		{Spec: "--dirsfirst", Help: "put directories before files"},
		{Spec: "--filesfirst", Help: "put files before directories"},
		{Spec: "-i", Help: "draw no lines"},
		{Spec: "-n", Help: "use no colour (the default)"},
		{Spec: "-J", Help: "print JSON"},
		{Spec: "-C", Help: tool.Unsupported},
		{Spec: "-A", Help: tool.Unsupported},
		{Spec: "-S", Help: tool.Unsupported},
		{Spec: "-X", Help: tool.Unsupported},
		{Spec: "-H BASE", Help: tool.Unsupported},
		{Spec: "-R", Help: tool.Unsupported},
		{Spec: "--device", Help: tool.Unsupported},
		{Spec: "--fromfile", Help: tool.Unsupported},
		{Spec: "--info", Help: tool.Unsupported},
	},
}

// treeReader gathers the files that tree lists.
type treeReader struct {
	c                   *tool.Call
	status              int
	maxDepth, fileLimit int
	sort                string
	include, exclude    []treePattern
	rules               []treePattern // of the .gitignore files above
	visited             map[fileutil.ID]bool
	device              uint64
}

// node is a file of the tree.
type node struct {
	*vfs.Info
	path     string
	link     *link
	note     string // why it was not opened
	children []*node
}

func (n *node) leadsToDir() bool { return n.IsDir() || n.link != nil && n.link.mode.IsDir() }

type treePattern struct {
	*glob.Pattern
	base             string // if set, the pattern is for the path below this
	negated, dirOnly bool
}

const nodeCost = 256

func tree(c *tool.Call) int {
	r := &treeReader{c: c, maxDepth: fileutil.MaxDepth + 1, visited: map[fileutil.ID]bool{}}
	for _, f := range c.Flags {
		r.setOption(f.Name, f.Value)
	}
	p := newTreePrinter(c)
	if p.out != c.Out {
		defer p.out.Close()
	}
	names := c.Operands
	if len(names) == 0 {
		names = []string{"."}
	}
	for i, name := range names {
		if c.Has("f") {
			name = fileutil.TrimSlashes(name)
		}
		p.printRoot(r.root(name), i)
	}
	p.report()
	return r.status
}

func (r *treeReader) setOption(name, value string) {
	switch name {
	case "L":
		r.maxDepth, _ = strconv.Atoi(value)
		if r.maxDepth < 1 {
			r.c.Fatalf(1, "Invalid level, must be greater than 0.")
		}
	case "filelimit":
		r.fileLimit, _ = strconv.Atoi(value)
	case "P":
		r.include = append(r.include, r.patterns(value)...)
	case "I":
		r.exclude = append(r.exclude, r.patterns(value)...)
	case "v", "t", "c", "U":
		r.sort = [...]string{"version", "mtime", "ctime", "none"}[strings.Index("vtcU", name)]
	case "sort":
		r.sort = strings.ToLower(value)
		if !slices.Contains([]string{"name", "version", "size", "mtime", "ctime"}, r.sort) {
			r.c.Errorf("Sort type '%s' not valid, should be one of: name,version,size,mtime,ctime", value)
			r.c.Exit(1)
		}
	}
}

func (r *treeReader) patterns(text string) (list []treePattern) {
	var flags glob.Flags
	if r.c.Has("ignore-case") {
		flags = glob.Fold
	}
	for alternative := range strings.SplitSeq(text, "|") {
		alternative, dirOnly := strings.CutSuffix(alternative, "/")
		list = append(list, treePattern{Pattern: fileutil.CompileGlob(r.c, alternative, flags), dirOnly: dirOnly})
	}
	return list
}

// readRules adds the rules of a directory's .gitignore.
func (r *treeReader) readRules(dir string) {
	name := fileutil.Join(dir, ".gitignore")
	if info, err := r.c.Stat(name); err != nil || !info.IsRegular() {
		return
	}
	data, _ := r.c.ReadFile(name) // as in git, rules that cannot be read do not apply
	for line := range strings.Lines(string(data)) {
		line = strings.TrimRight(line, " \r\n")
		if line == "" || line[0] == '#' {
			continue
		}
		var rule treePattern
		line, rule.negated = strings.CutPrefix(line, "!")
		line, rule.dirOnly = strings.CutSuffix(line, "/")
		if strings.Contains(line, "/") {
			rule.base = fileutil.Join(dir, "")
		}
		line = strings.NewReplacer("**/", "*(*/)", "/**", "/*(*/)*", "(", `\(`).Replace(strings.TrimPrefix(line, "/"))
		rule.Pattern = fileutil.CompileGlob(r.c, line, glob.Pathname|glob.Ext)
		r.rules = append(r.rules, rule)
	}
}

// matches goes by the last pattern that applies.
func (r *treeReader) matches(patterns []treePattern, n *node) bool {
	for _, p := range slices.Backward(patterns) {
		name := n.Name
		if p.base != "" {
			name = n.path[len(p.base):]
		}
		r.c.Meter.Check()
		if (!p.dirOnly || n.IsDir()) && p.Match(r.c.Meter, name) {
			return !p.negated
		}
	}
	return false
}

func (r *treeReader) root(name string) *node {
	info, err := r.c.Lstat(name)
	n := &node{Info: &info, path: name}
	if err != nil {
		n.note, r.status = "error opening dir", 2
		n.Mode = fs.ModeIrregular
		return n
	}
	status := r.status
	if target, err := r.c.Stat(name); err == nil {
		r.device, r.visited[fileutil.IDOf(target)] = target.Device, true
	}
	r.read(n, 1, false)
	if n.note != "" {
		r.status = status
	}
	return n
}

// read fills in a directory's children. With all, -P does not apply.
func (r *treeReader) read(dir *node, depth int, all bool) {
	c := r.c
	entries, _, err := fileutil.List(c, dir.path, depth)
	if err != nil {
		dir.note, r.status = "error opening dir", 2
		return
	}
	if inherited := len(r.rules); c.Has("gitignore") {
		r.readRules(dir.path)
		defer func() { r.rules = r.rules[:inherited] }()
	}
	for i := range entries {
		if n := r.child(dir.path, &entries[i], all); n != nil {
			dir.children = append(dir.children, n)
		}
	}
	if count := len(dir.children); r.fileLimit > 0 && count > r.fileLimit {
		dir.note, dir.children, r.status = fmt.Sprintf("%d entries exceeds filelimit, not opening dir", count), nil, 2
	}
	dir.children = slices.DeleteFunc(dir.children, func(n *node) bool {
		matched := c.Has("matchdirs") && r.matches(r.include, n)
		if n.leadsToDir() && r.opens(n, depth) {
			r.read(n, depth+1, all || matched)
		}
		return c.Has("prune") && n.leadsToDir() && len(n.children) == 0 && !matched
	})
	for _, n := range dir.children {
		if c.Has("du") {
			dir.Size = min(dir.Size+n.Size, 1<<61)
		}
	}
	r.order(dir.children)
}

// child returns nil for an entry that is not listed.
func (r *treeReader) child(dir string, info *vfs.Info, all bool) *node {
	c := r.c
	c.Meter.Check()
	if info.Name[0] == '.' && !c.Has("a") {
		return nil
	}
	c.Meter.Alloc(nodeCost + len(dir))
	n := &node{Info: info, path: fileutil.Join(dir, info.Name)}
	if info.IsSymlink() {
		target, err := c.Stat(n.path)
		n.link = &link{fileutil.Readlink(c, n.path), target.Mode, err != nil}
	}
	filtered := len(r.include) > 0 && !all && !n.IsDir() && !(n.leadsToDir() && c.Has("l"))
	if c.Has("d") && !n.leadsToDir() || filtered && !r.matches(r.include, n) || r.matches(r.exclude, n) || r.matches(r.rules, n) {
		return nil
	}
	return n
}

func (r *treeReader) opens(n *node, depth int) bool {
	if depth >= r.maxDepth || n.link != nil && !r.c.Has("l") || r.c.Has("x") && n.Device != r.device {
		return false
	}
	if r.c.Has("l") {
		target, _ := r.c.Stat(n.path)
		if n.link != nil && r.visited[fileutil.IDOf(target)] {
			n.note = "recursive, not followed"
			return false
		}
		r.visited[fileutil.IDOf(target)] = true
	}
	return true
}

func (r *treeReader) order(nodes []*node) {
	group, reverse := r.c.Last("dirsfirst", "filesfirst"), r.c.Has("r")
	if r.sort == "none" || r.sort == "" && group == "" && !reverse {
		return
	}
	slices.SortFunc(nodes, func(a, b *node) (order int) {
		r.c.Meter.Check()
		if group != "" && a.leadsToDir() != b.leadsToDir() {
			if a.leadsToDir() == (group == "dirsfirst") {
				return -1
			}
			return 1
		}
		if reverse {
			a, b = b, a
		}
		switch r.sort {
		case "version":
			order = treeVersionOrder(a.Name, b.Name)
		case "size":
			order = cmp.Compare(b.Size, a.Size)
		case "mtime":
			order = cmp.Compare(a.ModTime.Unix(), b.ModTime.Unix())
		case "ctime":
			order = cmp.Compare(a.ChangeTime.Unix(), b.ChangeTime.Unix())
		}
		return cmp.Or(order, strings.Compare(a.Name, b.Name))
	})
}

// treeVersionOrder differs from ls -v in that the dot of a hidden name starts no extension.
func treeVersionOrder(a, b string) int {
	x, y := a, b
	if strings.HasPrefix(a, ".") && strings.HasPrefix(b, ".") {
		x, y = "/"+a[1:], "/"+b[1:]
	}
	return cmp.Or(fileutil.CompareVersions(x, y), strings.Compare(a, b))
}
