package js

import (
	"errors"
	"io"
	"io/fs"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/commands/js/internal/engine"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/vfs"
)

// fileFuncs are the system calls under lib/fs.js. A file is a name or a descriptor.
func (h *host) fileFuncs() map[string]engine.Func {
	name := func(a engine.Args, i int) string { return h.path(a.String(i)) }
	return map[string]engine.Func{
		"cwd":      func(engine.Args) (any, error) { return h.dir, nil },
		"chdir":    h.chdir,
		"open":     h.open,
		"close":    h.close,
		"read":     h.read,
		"write":    h.write,
		"stat":     h.stat,
		"readdir":  h.readdir,
		"truncate": h.truncate,
		"setattrs": h.setAttrs,
		"mkdir": func(a engine.Args) (any, error) {
			return nil, h.FS.Mkdir(h.Ctx, name(a, 0), fs.FileMode(a.Int(1))&fs.ModePerm&^h.Umask)
		},
		"remove":   func(a engine.Args) (any, error) { return nil, h.FS.Remove(h.Ctx, name(a, 0)) },
		"rename":   func(a engine.Args) (any, error) { return nil, h.FS.Rename(h.Ctx, name(a, 0), name(a, 1)) },
		"link":     func(a engine.Args) (any, error) { return nil, vfs.Link(h.Ctx, h.FS, name(a, 0), name(a, 1)) },
		"symlink":  func(a engine.Args) (any, error) { return nil, vfs.Symlink(h.Ctx, h.FS, a.String(0), name(a, 1)) },
		"readlink": func(a engine.Args) (any, error) { return vfs.Readlink(h.Ctx, h.FS, name(a, 0)) },
		"realpath": func(a engine.Args) (any, error) { return vfs.Realpath(h.Ctx, h.FS, name(a, 0)) },
	}
}

// withErrno words f's errors as codes. One that is a limit or a stop ends the command.
func (h *host) withErrno(f engine.Func) engine.Func {
	return func(a engine.Args) (any, error) {
		result, err := f(a)
		if err == nil {
			return result, nil
		}
		if limit, ok := errors.AsType[*budget.LimitError](err); ok {
			h.Meter.Exceed(limit.Limit, limit.Value)
		}
		h.Meter.Check()
		return nil, errors.New(errno(err))
	}
}

func errno(err error) string {
	for _, known := range []struct {
		err  error
		code string
	}{
		{vfs.ErrNotDir, "ENOTDIR"}, {vfs.ErrIsDir, "EISDIR"}, {vfs.ErrNotEmpty, "ENOTEMPTY"}, {vfs.ErrLoop, "ELOOP"},
		{vfs.ErrNameTooLong, "ENAMETOOLONG"}, {vfs.ErrCrossDevice, "EXDEV"}, {vfs.ErrReadOnly, "EROFS"}, {vfs.ErrNotPermitted, "EPERM"},
		{vfs.ErrNoSpace, "ENOSPC"}, {vfs.ErrBadFile, "EBADF"}, {vfs.ErrIllegalSeek, "ESPIPE"}, {vfs.ErrBrokenPipe, "EPIPE"},
		{fs.ErrNotExist, "ENOENT"}, {fs.ErrExist, "EEXIST"}, {fs.ErrPermission, "EACCES"}, {fs.ErrInvalid, "EINVAL"},
		{errTooManyFiles, "EMFILE"},
	} {
		if errors.Is(err, known.err) {
			return known.code
		}
	}
	return "EIO"
}

// path is [commands.Process.Path] for the program's own directory.
func (h *host) path(name string) string {
	if name == "" || name[0] == '/' {
		return name
	}
	return strings.TrimSuffix(h.dir, "/") + "/" + name
}

func (h *host) chdir(a engine.Args) (any, error) {
	dir, err := vfs.Realpath(h.Ctx, h.FS, h.path(a.String(0))+"/")
	if err == nil {
		h.dir = dir
	}
	return nil, err
}

const maxOpenFiles = 1024

var errTooManyFiles = errors.New("too many open files")

// open takes a name, flags such as "r+" or "wx", and a mode.
func (h *host) open(a engine.Args) (any, error) {
	if len(h.files) >= maxOpenFiles {
		return nil, errTooManyFiles
	}
	var flag vfs.Flag
	for _, letter := range a.String(1) {
		flag |= map[rune]vfs.Flag{
			'r': vfs.Read, 'w': vfs.Write | vfs.Create | vfs.Truncate, 'a': vfs.Write | vfs.Create | vfs.Append,
			'+': vfs.Read | vfs.Write, 'x': vfs.Exclusive,
		}[letter]
	}
	if flag&(vfs.Read|vfs.Write) == 0 {
		return nil, fs.ErrInvalid
	}
	h.Out.Flush() // it may be /dev/stdout
	f, err := h.FS.Open(h.Ctx, h.path(a.String(0)), flag, fs.FileMode(a.Int(2))&fs.ModePerm&^h.Umask)
	if err != nil {
		return nil, err
	}
	h.lastFile = max(h.lastFile, 2) + 1
	h.files[h.lastFile] = f
	return float64(h.lastFile), nil
}

func (h *host) close(a engine.Args) (any, error) {
	f, ok := h.files[a.Int(0)]
	if !ok {
		return nil, vfs.ErrBadFile
	}
	delete(h.files, a.Int(0))
	return nil, f.Close()
}

// closeFiles closes what the program left open, which a back end may store only then.
func (h *host) closeFiles() {
	var failure error
	for _, f := range h.files {
		if err := f.Close(); err != nil {
			failure = err
		}
	}
	if failure != nil {
		h.Fatalf(1, "write error: %s", vfs.Reason(failure))
	}
}

// fileAt returns an open file, moved to the position in argument i if that is given.
// Calling restore moves it back.
func (h *host) fileAt(a engine.Args, i int) (f vfs.File, restore func(), err error) {
	f, ok := h.files[a.Int(0)]
	if !ok {
		return nil, nil, vfs.ErrBadFile
	}
	if a[i] == nil || a.Int(i) < 0 {
		return f, func() {}, nil
	}
	was, err := f.Seek(0, io.SeekCurrent)
	if err == nil {
		_, err = f.Seek(int64(a.Int(i)), io.SeekStart)
	}
	return f, func() { tool.Seek(f, was, io.SeekStart) }, err
}

// read takes a descriptor, the most bytes to read or -1 for all, and a position.
func (h *host) read(a engine.Args) (any, error) {
	r := h.stdin
	if a.Int(0) == 0 && r == nil {
		h.stdin = h.NewReader(h.Stdin)
		r = h.stdin
	} else if a.Int(0) != 0 {
		f, restore, err := h.fileAt(a, 2)
		if err != nil {
			return nil, err
		}
		defer restore()
		var from io.Reader = f
		if a.Int(1) >= 0 {
			from = io.LimitReader(f, int64(a.Int(1)))
		}
		r = h.NewReader(from)
		defer r.Close()
	}
	if a.Int(0) == 0 && a.Int(1) >= 0 {
		data := r.Peek()
		data = data[:min(len(data), a.Int(1))]
		r.Skip(len(data))
		return data, r.Err()
	}
	var data []byte
	for chunk := r.Chunk(); chunk != nil; chunk = r.Chunk() {
		data = budget.Append(h.Meter, data, chunk)
	}
	h.Meter.Free(cap(data)) // the engine charges its copy
	return data, r.Err()
}

// write takes a descriptor, text or bytes, and a position.
func (h *host) write(a engine.Args) (any, error) {
	data := a.Bytes(1)
	switch a.Int(0) {
	case 1:
		h.Out.Bytes(data)
	case 2:
		h.Eprintf("%s", data)
	default:
		f, restore, err := h.fileAt(a, 2)
		if err != nil {
			return nil, err
		}
		defer restore()
		if _, err := f.Write(data); err != nil {
			return nil, err
		}
	}
	return float64(len(data)), nil
}

func (h *host) truncate(a engine.Args) (any, error) {
	f, ok := h.files[a.Int(0)]
	if !ok {
		return nil, vfs.ErrBadFile
	}
	return nil, f.Truncate(int64(a.Int(1)))
}

// stat takes a file, and whether to follow a last symbolic link.
func (h *host) stat(a engine.Args) (any, error) {
	var info vfs.Info
	var err error
	_, byNumber := a[0].(float64)
	switch fd := a.Int(0); {
	case byNumber && 0 <= fd && fd <= 2:
		info = tool.StreamInfo([]any{h.Stdin, h.Stdout, h.Stderr}[fd])
	case byNumber && h.files[fd] == nil:
		err = vfs.ErrBadFile
	case byNumber:
		info, err = h.files[fd].Stat()
	case a.Bool(1):
		info, err = h.FS.Stat(h.Ctx, h.path(a.String(0)))
	default:
		info, err = vfs.Lstat(h.Ctx, h.FS, h.path(a.String(0)))
	}
	if err != nil {
		return nil, err
	}
	return toJSON(struct {
		Device uint64 `json:"dev"`
		Mode   int    `json:"mode"`
		Links  int    `json:"nlink"`
		UID    int    `json:"uid"`
		GID    int    `json:"gid"`
		Inode  uint64 `json:"ino"`
		Size   int64  `json:"size"`
		Access int64  `json:"atimeMs"`
		Write  int64  `json:"mtimeMs"`
		Change int64  `json:"ctimeMs"`
	}{
		info.Device, unixMode(info.Mode), info.Links, info.UID, info.GID, info.Inode, info.Size,
		info.AccessTime.UnixMilli(), info.ModTime.UnixMilli(), info.ChangeTime.UnixMilli(),
	})
}

func unixMode(mode fs.FileMode) int {
	kind := 0o100000
	switch {
	case mode.IsDir():
		kind = 0o040000
	case mode&fs.ModeSymlink != 0:
		kind = 0o120000
	case mode&fs.ModeNamedPipe != 0:
		kind = 0o010000
	case mode&fs.ModeDevice != 0:
		kind = 0o020000
	}
	return kind | int(mode.Perm())
}

// readdir returns a name and a mode for each entry.
func (h *host) readdir(a engine.Args) (any, error) {
	infos, err := h.FS.ReadDir(h.Ctx, h.path(a.String(0)))
	if err != nil {
		return nil, err
	}
	entries := make([][2]any, len(infos))
	for i, info := range infos {
		entries[i] = [2]any{info.Name, unixMode(info.Mode)}
	}
	return toJSON(entries)
}

// setAttrs takes a name, then a mode, or else times of access and change in milliseconds.
func (h *host) setAttrs(a engine.Args) (any, error) {
	attrs := vfs.Attrs{Mode: new(fs.FileMode(a.Int(1)) & fs.ModePerm)}
	if a[1] == nil {
		attrs = vfs.Attrs{AccessTime: new(time.UnixMilli(int64(a.Int(2)))), ModTime: new(time.UnixMilli(int64(a.Int(3))))}
	}
	return nil, vfs.SetAttrs(h.Ctx, h.FS, h.path(a.String(0)), attrs)
}
