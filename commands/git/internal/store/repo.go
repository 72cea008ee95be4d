// Package store reads and writes what git keeps on disk: objects, packs, the
// index, refs, reflogs and configuration. It reaches files only through the
// command's own file system, and under its budget.
//
// A damaged repository or a failed write ends the command with git's "fatal:"
// and status 128, so few functions here return an error.
package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/vfs"
)

// Disk is the file system as git uses it. Names are absolute.
type Disk struct{ call *tool.Call }

// NewDisk returns the files that a command can reach.
func NewDisk(c *tool.Call) Disk { return Disk{c} }

// Warn writes to standard error. As in git, the output that is still buffered comes after it.
func (d Disk) Warn(format string, args ...any) {
	d.call.Meter.Check()
	fmt.Fprintf(d.call.Stderr, format, args...)
}

// Die prints git's "fatal:" message and ends the command.
func (d Disk) Die(format string, args ...any) {
	d.Warn("fatal: %s\n", fmt.Sprintf(format, args...))
	d.call.Exit(128)
}

// Must ends the command if writing the named file failed.
func (d Disk) Must(name string, err error) {
	if limit, ok := errors.AsType[*budget.LimitError](err); ok {
		d.call.Meter.Exceed(limit.Limit, limit.Value)
	}
	if err != nil {
		d.Die("unable to write '%s': %s", name, vfs.Reason(err))
	}
}

// Load returns a file's content, which stays charged, and whether there is such a file.
func (d Disk) Load(name string) ([]byte, bool) {
	data, err := d.call.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, vfs.ErrNotDir) || errors.Is(err, vfs.ErrIsDir) {
		return nil, false
	}
	if err != nil {
		d.Die("unable to read '%s': %s", name, vfs.Reason(err))
	}
	return data, true
}

// Text returns a file's content, or "" if there is no such file.
func (d Disk) Text(name string) string {
	data, _ := d.Load(name)
	return string(data)
}

// Present reports whether something has this name.
func (d Disk) Present(name string) bool {
	_, err := d.call.Lstat(name)
	return err == nil
}

// MakeDir creates a directory and those above it.
func (d Disk) MakeDir(name string) {
	d.Must(name, vfs.MkdirAll(d.call.Ctx, d.call.FS, name, 0o777&^d.call.Umask))
}

// create opens a new file, with the directories above it.
func (d Disk) create(name string, flag vfs.Flag) (vfs.File, error) {
	file, err := d.call.OpenFile(name, vfs.Write|vfs.Create|flag)
	if errors.Is(err, fs.ErrNotExist) {
		d.MakeDir(path.Dir(name))
		return d.call.OpenFile(name, vfs.Write|vfs.Create|flag)
	}
	return file, err
}

const lockedMessage = "Unable to create '%s': File exists.\n\nAnother git process seems to be running in this repository, or the lock file may be stale"

// Replace gives a file new content in one step, through git's lock file.
func (d Disk) Replace(name string, data []byte) { d.replace(name, name+".lock", data) }

func (d Disk) replace(name, lock string, data []byte) {
	file, err := d.create(lock, vfs.Exclusive)
	if errors.Is(err, fs.ErrExist) {
		d.Die(lockedMessage, lock)
	}
	d.Must(lock, err)
	renamed := false
	defer func() {
		if !renamed { // A stopped run must not leave the repository locked.
			_ = d.call.FS.Remove(context.WithoutCancel(d.call.Ctx), lock)
		}
	}()
	_, err = file.Write(data)
	d.Must(lock, errors.Join(err, file.Close()))
	d.Must(name, d.call.FS.Rename(d.call.Ctx, lock, name))
	renamed = true
}

// Append adds text to the end of a file.
func (d Disk) Append(name, text string) {
	file, err := d.create(name, vfs.Append)
	d.Must(name, err)
	_, err = file.Write([]byte(text))
	d.Must(name, errors.Join(err, file.Close()))
}

// RemoveAll removes a file, or a directory with all that is in it.
func (d Disk) RemoveAll(name string) {
	info, err := d.call.Lstat(name)
	if err != nil {
		return
	}
	if info.IsDir() {
		d.call.Meter.Nest(strings.Count(name, "/"), MaxDepth)
		entries, _ := d.call.ReadDir(name) // Remove reports what is left.
		for _, entry := range entries {
			d.RemoveAll(name + "/" + entry.Name)
		}
	}
	d.Must(name, d.call.FS.Remove(d.call.Ctx, name))
}

// RemoveEmpty removes dir and the directories above it while they are empty and below top.
func (d Disk) RemoveEmpty(dir, top string) {
	for len(dir) > len(top) && dir != d.call.Dir {
		info, err := d.call.Lstat(dir)
		if err != nil || !info.IsDir() || d.call.FS.Remove(d.call.Ctx, dir) != nil {
			return
		}
		dir = path.Dir(dir)
	}
}

// Repo is an open repository.
type Repo struct {
	Disk
	Dir    string // the git directory of this working tree
	Common string // the one that holds objects and branches, which differs for a linked working tree
	Config *Config
	// Committer says who changes a ref, for its log.
	Committer func() Person

	kept *budget.Meter // pays for the caches, which outlive a caller's FreeTo
	objectStore
	treeStore
	commits map[ID]*Commit
	shallow string
	packed  map[string]ID
}

// GitDirAt returns the git directory that name is, or that it points to as a .git file does.
func (d Disk) GitDirAt(name string) (string, bool) {
	info, err := d.call.Stat(name)
	if err != nil {
		return "", false
	}
	if info.IsRegular() && info.Size < 1<<16 {
		target, ok := strings.CutPrefix(d.Text(name), "gitdir: ")
		if !ok {
			return "", false
		}
		name = Resolve(path.Dir(name), strings.TrimSpace(target))
	}
	return name, d.Present(name+"/HEAD") && (d.Present(name+"/objects") || d.Present(name+"/commondir"))
}

// Resolve returns the clean absolute form of a name that may be relative to dir.
func Resolve(dir, name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

// Open opens the repository in a git directory. The caller closes it.
func (d Disk) Open(dir string, overrides []Setting) *Repo {
	r := &Repo{Disk: d, Dir: dir, kept: budget.NewMeter(d.call.Ctx), commits: map[ID]*Commit{}}
	r.Common = Resolve(dir, strings.TrimSpace(d.Text(dir+"/commondir")))
	r.Config = d.LoadConfig(r.Common, overrides)
	r.shallow = d.Text(r.Common + "/shallow")
	for _, s := range r.Config.Settings {
		plain := s.Value == "sha1" || s.Value == "files" || s.Key == "extensions.worktreeconfig"
		if strings.HasPrefix(s.Key, "extensions.") && !plain {
			d.Die("a repository with %s = %s is not supported", s.Key, s.Value)
		}
	}
	return r
}

// Close gives back the repository's files and memory.
func (r *Repo) Close() {
	for _, p := range r.packs {
		p.close()
	}
	r.kept.Release()
}

// Forget drops what another process, such as a hook, may have changed.
func (r *Repo) Forget() { r.packed, r.loose = nil, nil }

// State returns the content of a file of the git directory, such as MERGE_MSG, or "".
func (r *Repo) State(name string) string { return r.Text(r.Dir + "/" + name) }

// StateLine returns State without the white space around it.
func (r *Repo) StateLine(name string) string { return strings.TrimSpace(r.State(name)) }

// HasState reports whether the git directory has such a file.
func (r *Repo) HasState(name string) bool { return r.Present(r.Dir + "/" + name) }

// SetState writes a file of the git directory.
func (r *Repo) SetState(name, text string) { r.Replace(r.Dir+"/"+name, []byte(text)) }

// ClearState removes files and directories from the git directory.
func (r *Repo) ClearState(names ...string) {
	for _, name := range names {
		r.RemoveAll(r.Dir + "/" + name)
	}
}
