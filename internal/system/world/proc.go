package world

import (
	"context"
	"errors"
	"hash/crc32"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/vfs"
)

// /proc has a folder for each live process, and self. Each holds cmdline and comm, and
// the caller's own also holds fd. It is no mount, so files that a host or a script puts
// in /proc come first, and a walk from / does not enter it.

// Processes is implemented by a [Descriptors] that also knows the sandbox's processes.
type Processes interface {
	// Own returns the id of the calling process, and that of its shell.
	Own() (pid, shellPid int)
	// Processes returns the live processes.
	Processes() []system.Process
}

func isMissingFromProc(name string, err error) bool {
	return err != nil && strings.HasPrefix(name, "/proc") && errors.Is(err, fs.ErrNotExist)
}

// procEntry is what a name in /proc stands for: a name in /dev, a folder, or else a text.
type procEntry struct {
	device  string
	entries []string
	text    string
}

func findInProc(ctx context.Context, name string) (procEntry, bool) {
	table, ok := ctx.Value(DescriptorsKey{}).(Processes)
	parts := strings.SplitN(path.Clean(name), "/", 5)[1:]
	if !ok || parts[0] != "proc" {
		return procEntry{}, false
	}
	pid, shellPid := table.Own()
	top := procEntry{entries: []string{"self"}}
	for _, p := range table.Processes() {
		top.entries = append(top.entries, strconv.Itoa(p.Pid))
		if len(parts) > 1 && (parts[1] == strconv.Itoa(p.Pid) || parts[1] == "self" && p.Pid == pid) {
			return findInProcess(p, p.Pid == pid || p.Pid == shellPid, path.Join(parts[2:]...))
		}
	}
	slices.Sort(top.entries)
	return top, len(parts) == 1
}

func findInProcess(p system.Process, isOwn bool, name string) (procEntry, bool) {
	switch {
	case name == "" && isOwn:
		return procEntry{entries: []string{"cmdline", "comm", "fd"}}, true
	case name == "":
		return procEntry{entries: []string{"cmdline", "comm"}}, true
	case name == "cmdline":
		return procEntry{text: strings.Join(p.Args, "\x00") + "\x00"}, true
	case name == "comm":
		return procEntry{text: p.Name + "\n"}, true
	}
	return procEntry{device: "/dev/" + name}, isOwn && (name == "fd" || strings.HasPrefix(name, "fd/"))
}

func (e procEntry) info(name string) vfs.Info {
	mode := fs.FileMode(0o444)
	if e.entries != nil {
		mode = fs.ModeDir | 0o555
	}
	return systemInfo(procDevice, uint64(crc32.ChecksumIEEE([]byte(path.Clean(name)))), path.Base(name), mode, 0)
}

// statProc describes a name in /proc, or returns missing.
func (w *FS) statProc(ctx context.Context, name string, missing error) (vfs.Info, error) {
	switch e, ok := findInProc(ctx, name); {
	case !ok:
		return vfs.Info{}, missing
	case e.device != "":
		return w.Mounts.Stat(ctx, e.device)
	default:
		return e.info(name), nil
	}
}

func (w *FS) openProc(ctx context.Context, name string, flag vfs.Flag, missing error) (vfs.File, error) {
	switch e, ok := findInProc(ctx, name); {
	case !ok:
		return nil, missing
	case e.device != "":
		return w.Mounts.Open(ctx, e.device, flag, 0)
	case flag&vfs.Write != 0:
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrPermission}
	case e.entries != nil:
		return &fixedFile{e.info(name)}, nil
	default:
		return &procFile{fixedFile{e.info(name)}, strings.NewReader(e.text)}, nil
	}
}

type procFile struct {
	fixedFile
	text *strings.Reader
}

func (f *procFile) Read(p []byte) (int, error)                   { return f.text.Read(p) }
func (f *procFile) Seek(offset int64, whence int) (int64, error) { return f.text.Seek(offset, whence) }

// Lstat also knows /proc.
func (w *FS) Lstat(ctx context.Context, name string) (vfs.Info, error) {
	info, err := w.Mounts.Lstat(ctx, name)
	if isMissingFromProc(name, err) {
		return w.statProc(ctx, name, err)
	}
	return info, err
}

// ReadDir also knows /proc.
func (w *FS) ReadDir(ctx context.Context, name string) ([]vfs.Info, error) {
	infos, err := w.Mounts.ReadDir(ctx, name)
	if !isMissingFromProc(name, err) {
		return infos, err
	}
	e, _ := findInProc(ctx, name)
	if e.device != "" {
		return w.Mounts.ReadDir(ctx, e.device)
	} else if e.entries == nil {
		return nil, err
	}
	for _, entry := range e.entries {
		if info, errStat := w.statProc(ctx, name+"/"+entry, err); errStat == nil {
			infos = append(infos, info)
		}
	}
	return infos, nil
}
