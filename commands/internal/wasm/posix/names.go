package posix

import (
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/vfs"
)

// The methods of this file take absolute names, as [Process.Resolve] gives them.

// WorkingDir stands for the working directory where a descriptor is asked for.
const WorkingDir = -100

// MaxPath is one more than the length of the longest name.
const MaxPath = 4096

// Resolve makes name absolute, from the directory that is open on fd.
func (p *Process) Resolve(fd int, name string) (string, error) {
	switch {
	case name == "":
		return "", ENOENT
	case len(name) >= MaxPath:
		return "", ENAMETOOLONG
	case fd == WorkingDir || name[0] == '/':
		return system.Path(p.Dir, name), nil
	}
	dir, err := p.File(fd)
	if err != nil {
		return "", err
	}
	if dir.Path == "" {
		return "", ENOTDIR
	}
	return strings.TrimSuffix(dir.Path, "/") + "/" + name, nil
}

func (p *Process) fsFor(name string) vfs.FS {
	if p.Private != nil {
		if private := p.Private(name); private != nil {
			return private
		}
	}
	return p.fs
}

// ownDescriptor returns the file that a name such as /dev/stdout stands for, if the guest
// has it open. The sandbox's own /dev knows only the descriptors of the shell.
func (p *Process) ownDescriptor(name string) *File {
	fd, ok := map[string]int{"/dev/stdin": 0, "/dev/stdout": 1, "/dev/stderr": 2}[name]
	if number, numbered := strings.CutPrefix(name, "/dev/fd/"); numbered {
		var err error
		fd, err = strconv.Atoi(number)
		ok = err == nil
	}
	if f, err := p.File(fd); ok && err == nil && f.preopen == "" {
		return f
	}
	return nil
}

// Inherit gives the guest the shell's descriptors above 2, under their own numbers.
func (p *Process) Inherit() {
	entries, _ := p.fs.ReadDir(p.ctx, "/dev/fd") // a sandbox without it has none to give
	for _, entry := range entries {
		fd, err := strconv.Atoi(entry.Name)
		if err != nil || fd <= 2 || fd >= maxDescriptors {
			continue
		}
		if file, err := p.fs.Open(p.ctx, "/dev/fd/"+entry.Name, vfs.Read|vfs.Write, 0); err == nil {
			p.set(fd, newFile(file, vfs.Read|vfs.Write, file.Close))
		}
	}
}

// OpenOptions are the flags of open(2) that [vfs.Flag] does not have.
type OpenOptions struct{ Directory, NoFollow bool }

// Open opens a file, and returns its descriptor.
func (p *Process) Open(name string, flag vfs.Flag, perm fs.FileMode, options OpenOptions) (int, error) {
	if f := p.ownDescriptor(name); f != nil {
		return p.Dup(f, 0)
	}
	if options.Directory || options.NoFollow {
		info, err := p.Stat(name, !options.NoFollow)
		switch {
		case err == nil && info.IsSymlink():
			return 0, ELOOP
		case err == nil && options.Directory && !info.IsDir():
			return 0, ENOTDIR
		case err != nil && options.Directory:
			return 0, err
		}
	}
	file, err := p.fsFor(name).Open(p.ctx, name, flag, perm&^p.Umask)
	if err != nil {
		return 0, err
	}
	f := newFile(file, flag, file.Close)
	f.Path = name
	return p.install(f, 0)
}

// Stat describes a file.
func (p *Process) Stat(name string, follow bool) (vfs.Info, error) {
	if follow {
		return p.fsFor(name).Stat(p.ctx, name)
	}
	return vfs.Lstat(p.ctx, p.fsFor(name), name)
}

// Access checks that a file may be used as the rwx bits say.
func (p *Process) Access(name string, bits fs.FileMode) error {
	info, err := p.Stat(name, true)
	if err != nil {
		return err
	}
	for bit := fs.FileMode(1); bit <= 4; bit <<= 1 {
		if bits&bit != 0 && !fileutil.Can(info, bit) {
			return EACCES
		}
	}
	return nil
}

// Chdir changes the working directory.
func (p *Process) Chdir(name string) error {
	dir, err := vfs.Realpath(p.ctx, p.fsFor(name), name+"/")
	if err == nil {
		err = p.Access(dir, 1)
	}
	if err == nil {
		p.Dir = dir
	}
	return err
}

// Mkdir creates a directory.
func (p *Process) Mkdir(name string, perm fs.FileMode) error {
	return p.fsFor(name).Mkdir(p.ctx, name, perm&^p.Umask)
}

// Mkfifo creates a named pipe.
func (p *Process) Mkfifo(name string, perm fs.FileMode) error {
	return vfs.Mkfifo(p.ctx, p.fsFor(name), name, perm&^p.Umask)
}

// Remove removes an empty directory if dir is set, and otherwise anything else.
func (p *Process) Remove(name string, dir bool) error {
	info, err := p.Stat(name, false)
	switch {
	case err != nil:
		return err
	case info.IsDir() && !dir:
		return EISDIR
	case !info.IsDir() && dir:
		return ENOTDIR
	}
	return p.fsFor(name).Remove(p.ctx, name)
}

// Rename moves a file.
func (p *Process) Rename(from, to string) error {
	if p.fsFor(from) != p.fsFor(to) {
		return EXDEV
	}
	if err := p.fsFor(from).Rename(p.ctx, from, to); err != nil {
		return err
	}
	// An open file is known by its name, to the calls that take its descriptor.
	from, to = path.Clean(from), path.Clean(to)
	for _, f := range p.descriptors {
		if f != nil && f.Path != "" && path.Clean(f.Path) == from {
			f.Path = to
		}
	}
	return nil
}

// Link makes a hard link.
func (p *Process) Link(from, to string) error {
	if p.fsFor(from) != p.fsFor(to) {
		return EXDEV
	}
	return vfs.Link(p.ctx, p.fsFor(from), from, to)
}

// Symlink makes a symbolic link.
func (p *Process) Symlink(target, name string) error {
	return vfs.Symlink(p.ctx, p.fsFor(name), target, name)
}

// Readlink returns the target of a symbolic link.
func (p *Process) Readlink(name string) (string, error) {
	return vfs.Readlink(p.ctx, p.fsFor(name), name)
}

// SetAttrs changes a file's mode, times or owner.
func (p *Process) SetAttrs(name string, attrs vfs.Attrs) error {
	if name == "" {
		return EINVAL
	}
	return vfs.SetAttrs(p.ctx, p.fsFor(name), name, attrs)
}

// entryCost is what an entry of an open directory holds.
const entryCost = 256

// ReadDir offers take the entries of a directory that have not been read, until it
// returns false for one. It is also given the position of the entry that follows.
func (p *Process) ReadDir(f *File, take func(entry vfs.Info, next int) bool) error {
	if f.next == 0 {
		if f.Path == "" {
			return ENOTDIR
		}
		entries, err := p.fsFor(f.Path).ReadDir(p.ctx, f.Path)
		if err != nil {
			return err
		}
		self := f.Stat()
		f.entries = append([]vfs.Info{{Name: ".", Mode: self.Mode, Inode: self.Inode}, {Name: "..", Mode: self.Mode}}, entries...)
		p.chargeEntries()
	}
	for f.next < len(f.entries) && take(f.entries[f.next], f.next+1) {
		f.next++
	}
	return nil
}

// chargeEntries brings the charge for the listings of open directories up to date.
func (p *Process) chargeEntries() {
	p.Meter.Free(p.listed * entryCost)
	p.listed = 0
	for _, f := range p.descriptors {
		if f != nil {
			p.listed += len(f.entries)
		}
	}
	p.Meter.Alloc(p.listed * entryCost)
}
