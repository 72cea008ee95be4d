package vfs

import (
	"io/fs"
	"strings"
)

// Linux's bounds on names.
const (
	maxName     = 255
	maxPath     = 4096
	maxSymlinks = 40
)

// follow says when a walk goes through a symbolic link that ends a name.
type follow uint8

const (
	followNever   follow = iota // the call acts on the entry, as mkdir and rename do
	followIfSlash               // only if a slash follows the link, as in lstat
	followAlways
	followUnlessSlash // as in an open that may create, where a slash after the name is an error anyway
)

func (f follow) applies(slash bool) bool {
	return f == followAlways || f == followIfSlash && slash || f == followUnlessSlash && !slash
}

// following returns how opening with flag treats a last symbolic link.
func (flag Flag) following() follow {
	switch {
	case flag&Create == 0:
		return followAlways
	case flag&Exclusive != 0:
		return followNever
	}
	return followUnlessSlash
}

// ending describes the last element of a name and the file there, if any. Most of Linux's
// errors follow from it, so each kind of call has a check method.
type ending struct {
	last   string // the last element; "/" for the root
	slash  bool   // whether a slash follows it
	exists bool
	mode   fs.FileMode
}

// special reports whether the name ends in no entry of its own.
func (e *ending) special() bool { return e.last == "/" || e.last == "." || e.last == ".." }

// checkExisting is the error for a call that needs the file.
func (e *ending) checkExisting() error {
	switch {
	case !e.exists:
		return fs.ErrNotExist
	case e.slash && !e.mode.IsDir():
		return ErrNotDir
	}
	return nil
}

// checkFree is the error for a call that creates an entry.
func (e *ending) checkFree(dir bool) error {
	switch {
	case e.exists:
		return fs.ErrExist
	case e.slash && !dir:
		return fs.ErrNotExist
	}
	return nil
}

func (e *ending) checkOpen(flag Flag) error {
	switch {
	case flag&Create == 0:
		if err := e.checkExisting(); err != nil {
			return err
		}
	case e.slash && !e.special():
		return ErrIsDir
	case e.exists && flag&Exclusive != 0:
		return fs.ErrExist
	}
	if e.mode.IsDir() && flag&(Write|Create|Truncate) != 0 {
		return ErrIsDir
	}
	return nil
}

func (e *ending) checkRemove() error {
	switch e.last {
	case "/":
		return ErrBusy
	case ".":
		return fs.ErrInvalid
	case "..":
		return ErrNotEmpty
	}
	return e.checkExisting()
}

func (e *ending) checkRename(to *ending) error {
	switch {
	case e.special() || to.special():
		return ErrBusy
	case !e.exists:
		return fs.ErrNotExist
	case !e.mode.IsDir() && (e.slash || to.slash):
		return ErrNotDir
	}
	return nil
}

func checkName(name string) error {
	switch {
	case name == "":
		return fs.ErrNotExist
	case len(name) >= maxPath:
		return ErrNameTooLong
	case name[0] != '/':
		return fs.ErrInvalid
	}
	return nil
}

func checkTarget(target string) error {
	switch {
	case target == "":
		return fs.ErrNotExist
	case len(target) >= maxPath:
		return ErrNameTooLong
	case strings.IndexByte(target, 0) >= 0:
		return fs.ErrInvalid
	}
	return nil
}

// cutElement returns the first element of path, and what follows its slashes.
// The element is empty if path holds only slashes.
func cutElement(path string) (element, rest string, slash bool) {
	start := 0
	for start < len(path) && path[start] == '/' {
		start++
	}
	end := start
	for end < len(path) && path[end] != '/' {
		end++
	}
	next := end
	for next < len(path) && path[next] == '/' {
		next++
	}
	return path[start:end], path[next:], next > end
}

// splice puts a symbolic link's target in front of the rest of a name.
func splice(target, rest string, slash bool) string {
	if slash {
		return target + "/" + rest
	}
	return target
}

// baseName returns the last element of an absolute name.
func baseName(name string) string {
	end := len(name)
	for end > 0 && name[end-1] == '/' {
		end--
	}
	if end == 0 {
		return "/"
	}
	return name[strings.LastIndexByte(name[:end], '/')+1 : end]
}

// place is where a name leads in a Memory.
type place struct {
	ending
	dir      *node // holds the last element
	node     *node // nil if it does not exist
	symlinks int   // how many were followed
}

// walk resolves name into p. It fails only if the last element's directory is out of reach.
func (m *Memory) walk(p *place, name string, how follow) error {
	if err := checkName(name); err != nil {
		return err
	}
	whole, long := name, len(name) >= shortName
	p.dir = m.root
	if long {
		p.dir, name = m.resume(name)
	}
	for {
		p.last, name, p.slash = cutElement(name)
		if p.last == "" {
			p.last, p.node = "/", p.dir
			break
		}
		if !m.allows(p.dir.mode, maySearch) {
			return fs.ErrPermission
		}
		p.node = m.child(p.dir, p.last)
		if p.node == nil {
			return missing(p.last, name)
		}
		if p.node.isSymlink() && (name != "" || how.applies(p.slash)) {
			p.symlinks++
			if p.symlinks > maxSymlinks {
				return ErrLoop
			}
			name = splice(p.node.target, name, p.slash)
			if name[0] == '/' {
				p.dir = m.root
			}
			continue
		}
		if name == "" {
			break
		}
		if !p.node.isDir() {
			return ErrNotDir
		}
		p.dir = p.node
		if long && p.symlinks == 0 {
			m.way.extend(whole[:len(whole)-len(name)], p.dir.ino)
		}
	}
	p.exists, p.mode = true, p.node.mode
	return nil
}

// missing returns the error of a walk that meets an element that does not exist. It is nil
// if the element is the last and has a valid name, since the call may create it.
func missing(element, rest string) error {
	switch {
	case len(element) > maxName:
		return ErrNameTooLong
	case rest != "":
		return fs.ErrNotExist
	case strings.IndexByte(element, 0) >= 0:
		return fs.ErrInvalid
	}
	return nil
}

func (m *Memory) child(dir *node, name string) *node {
	switch name {
	case ".":
		return dir
	case "..":
		return m.parent(dir)
	}
	return m.nodes.get(dir.entries.get(name))
}

func (t *tree) parent(dir *node) *node {
	if dir.ino == rootIno {
		return dir
	}
	return t.nodes.get(dir.links[0].dir)
}

// find returns the node that name leads to.
func (m *Memory) find(name string, how follow) (*node, error) {
	var p place
	if err := m.walk(&p, name, how); err != nil {
		return nil, err
	}
	return p.node, p.checkExisting()
}
