package store

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"
)

// MaxDepth is how deep directories may nest.
const MaxDepth = 2048

// Mode is the type and the permissions of an entry. Zero means that there is no entry.
type Mode uint32

// The modes that git stores.
const (
	Directory  Mode = 0o040000
	Regular    Mode = 0o100644
	Executable Mode = 0o100755
	Symlink    Mode = 0o120000
	Submodule  Mode = 0o160000
)

// String returns the mode's six octal digits.
func (m Mode) String() string {
	digits := strconv.FormatUint(uint64(m), 8)
	return "000000"[min(len(digits), 6):] + digits
}

// Type returns the mode without its permissions.
func (m Mode) Type() Mode { return m & 0o170000 }

// IsRegular reports whether the entry is a file, executable or not.
func (m Mode) IsRegular() bool { return m.Type() == Regular.Type() }

// Kind returns the kind of object that an entry of this mode names.
func (m Mode) Kind() Kind {
	switch m {
	case Directory:
		return TreeKind
	case Submodule:
		return CommitKind
	}
	return BlobKind
}

// ParseMode reads an octal mode, and drops the permissions that git does not keep.
func ParseMode(text string) Mode {
	n, _ := strconv.ParseUint(text, 8, 32) // A bad mode is zero.
	mode := Mode(n)
	switch {
	case !mode.IsRegular():
		return mode.Type()
	case mode&0o100 != 0:
		return Executable
	}
	return Regular
}

// File is an entry of a tree, or of the index.
type File struct {
	Path string
	Mode Mode
	ID   ID
}

// Exists reports whether there is such an entry.
func (f File) Exists() bool { return f.Mode != 0 }

// Same reports whether two files have one mode and one content.
func (f File) Same(other File) bool { return f.Mode == other.Mode && f.ID == other.ID }

const fileCost = 128

// ValidPath reports whether a path stays inside the working tree, and out of the git directory.
func ValidPath(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || part == "." || part == ".." || strings.EqualFold(part, ".git") {
			return false
		}
	}
	return true
}

type treeStore struct {
	unwritten map[ID][]byte // what BuildTree made
}

// Tree returns the entries of one tree, which stay charged. The zero id is an empty tree.
func (r *Repo) Tree(id ID) []File {
	if id.IsZero() {
		return nil
	}
	data := r.ReadAs(TreeKind, id)
	r.call.Meter.Alloc(3 * len(data))
	entries := make([]File, 0, len(data)/32)
	for rest := string(data); rest != ""; {
		head, after, _ := strings.Cut(rest, "\x00")
		mode, name, _ := strings.Cut(head, " ")
		entry := File{Path: name, Mode: ParseMode(mode)}
		if len(after) < idSize || entry.Mode == 0 {
			r.Die("tree %s is corrupt", id)
		}
		if !ValidPath(name) || strings.Contains(name, "/") || repeats(entries, name) {
			r.Die("invalid path '%s' in tree %s", name, id)
		}
		copy(entry.ID[:], after)
		entries = append(entries, entry)
		rest = after[idSize:]
	}
	return entries
}

// repeats reports whether a tree's entries so far have a name. Only names that extend it can sort between a file and a directory of it.
func repeats(entries []File, name string) bool {
	for i := len(entries) - 1; i >= 0 && strings.HasPrefix(entries[i].Path, name); i-- {
		if entries[i].Path == name {
			return true
		}
	}
	return false
}

// Lookup returns the entry at a path in a tree, which may not exist.
func (r *Repo) Lookup(tree ID, name string) File {
	defer r.call.Meter.FreeTo(r.call.Meter.Held())
	found := File{name, Directory, tree}
	for part := range strings.FieldsFuncSeq(name, func(c rune) bool { return c == '/' }) {
		if found.Mode != Directory {
			return File{Path: name}
		}
		entries := r.Tree(found.ID)
		found = File{Path: name}
		for _, entry := range entries {
			if entry.Path == part {
				found.Mode, found.ID = entry.Mode, entry.ID
			}
		}
	}
	return found
}

// Filter limits a comparison to some paths. Nil lets all through.
type Filter func(path string, isDir bool) bool

// Files returns the files in and below a tree, in order of path. They stay charged.
func (r *Repo) Files(tree ID, filter Filter) []File {
	var files []File
	r.Compare(ID{}, tree, filter, func(_, file File) { files = append(files, file) })
	return files
}

// Compare calls visit, in order of path, for each file that differs between two trees.
// Both sides have the path, though one may not exist. Each difference stays charged.
func (r *Repo) Compare(before, after ID, filter Filter, visit func(before, after File)) {
	r.compare(before, after, "", 0, filter, visit)
}

func (r *Repo) compare(before, after ID, dir string, depth int, filter Filter, visit func(before, after File)) {
	if before == after {
		return
	}
	m := r.call.Meter
	m.Nest(depth, MaxDepth)
	mark := m.Held()
	olds, news := r.Tree(before), r.Tree(after)
	defer m.Free(int(m.Held() - mark))
	for len(olds) > 0 || len(news) > 0 {
		var a, b File
		order := compareHeads(olds, news)
		if order <= 0 {
			a, olds = olds[0], olds[1:]
		}
		if order >= 0 {
			b, news = news[0], news[1:]
		}
		if a.Same(b) {
			continue
		}
		name := dir + cmp.Or(a.Path, b.Path)
		isDir := a.Mode == Directory || b.Mode == Directory
		switch {
		case filter != nil && !filter(name, isDir):
		case isDir:
			r.compare(a.ID, b.ID, name+"/", depth+1, filter, visit)
		default:
			m.Alloc(len(name) + 2*fileCost)
			a.Path, b.Path = name, name
			visit(a, b)
		}
	}
}

// compareHeads orders the first entries of two trees. A directory sorts as if its name ended in a slash.
func compareHeads(a, b []File) int {
	if len(a) == 0 || len(b) == 0 {
		return len(b) - len(a)
	}
	if a[0].Path == b[0].Path && a[0].Mode == b[0].Mode {
		return 0
	}
	key := func(f File) string {
		if f.Mode == Directory {
			return f.Path + "/"
		}
		return f.Path
	}
	return strings.Compare(key(a[0]), key(b[0]))
}

// BuildTree returns the tree of some files, which are in order of path. The tree can be
// read and compared like any other, but stays in memory unless WriteTree stores it.
func (r *Repo) BuildTree(files []File) ID {
	if r.unwritten == nil {
		r.unwritten = map[ID][]byte{}
	}
	return r.buildTree(files, 0, 0)
}

// buildTree builds one directory, whose path takes the first skip bytes of each file's.
func (r *Repo) buildTree(files []File, skip, depth int) ID {
	r.call.Meter.Nest(depth, MaxDepth)
	data := make([]byte, 0, 48*min(len(files), 64))
	for len(files) > 0 {
		entry, count := files[0], 1
		name, _, nested := strings.Cut(entry.Path[skip:], "/")
		if nested {
			dir := entry.Path[:skip+len(name)+1]
			for count < len(files) && strings.HasPrefix(files[count].Path, dir) {
				count++
			}
			entry = File{Mode: Directory, ID: r.buildTree(files[:count], len(dir), depth+1)}
		}
		data = strconv.AppendUint(data, uint64(entry.Mode), 8)
		data = append(append(data, ' '), name...)
		data = append(append(data, 0), entry.ID[:]...)
		files = files[count:]
	}
	id := Hash(TreeKind, data)
	if _, known := r.unwritten[id]; !known {
		r.kept.Alloc(len(data) + fileCost)
		r.unwritten[id] = bytes.Clone(data)
	}
	return id
}

// WriteTree stores a tree that BuildTree made, and those below it.
func (r *Repo) WriteTree(id ID) {
	if r.Has(id) {
		return
	}
	defer r.call.Meter.FreeTo(r.call.Meter.Held())
	for _, entry := range r.Tree(id) {
		if entry.Mode == Directory {
			r.WriteTree(entry.ID)
		}
	}
	r.Write(TreeKind, r.ReadAs(TreeKind, id))
}
