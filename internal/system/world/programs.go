package world

import (
	"bytes"
	"context"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/vbash-dev/vbash/vfs"
)

// Programs is the listing of /usr/bin. It never changes, so sandboxes share it.
type Programs struct {
	names []string // sorted
}

// NewPrograms lists the given commands.
func NewPrograms(names []string) *Programs {
	names = slices.Clone(names)
	slices.Sort(names)
	return &Programs{slices.Compact(names)}
}

// With returns a listing that has more commands.
func (p *Programs) With(more iter.Seq[string]) *Programs {
	names := slices.Clip(p.names) // so that the first insertion copies
	for name := range more {
		if i, found := slices.BinarySearch(names, name); !found {
			names = slices.Insert(names, i, name)
		}
	}
	return &Programs{names}
}

const (
	firstProgram = 2 // the inode number after that of the directory
	stubPrefix   = "#!vbash-command "
)

func (p *Programs) describe(name string) (vfs.Info, bool) {
	i, ok := slices.BinarySearch(p.names, name)
	if !ok {
		return vfs.Info{}, false
	}
	return systemInfo(binDevice, firstProgram+uint64(i), name, 0o755, len(stubPrefix)+len(name)+1), true
}

// ParseStub returns the command that a copy of a file of /usr/bin stands for,
// given the start of its content.
func ParseStub(head []byte) (name string, ok bool) {
	rest, ok := bytes.CutPrefix(head, []byte(stubPrefix))
	if !ok {
		return "", false
	}
	line, _, ok := bytes.Cut(rest, []byte("\n"))
	if !ok || len(line) == 0 {
		return "", false
	}
	return string(line), true
}

// binaries is /usr/bin: the commands, and behind them whatever the host put in
// the base's own /usr/bin and /bin, which the mounts would hide.
type binaries struct {
	fixed
	programs *Programs
	base     vfs.FS
}

var baseDirs = [...]string{"/usr/bin", "/bin"}

// inBase finds a path among the base's files.
func (b *binaries) inBase(ctx context.Context, path string) (name string, info vfs.Info, err error) {
	for _, dir := range baseDirs {
		if info, err := vfs.Lstat(ctx, b.base, dir+path); err == nil {
			return dir + path, info, nil
		}
	}
	return "", info, fs.ErrNotExist
}

func (b *binaries) Lstat(ctx context.Context, path string) (vfs.Info, error) {
	if path == "/" {
		return systemInfo(binDevice, 1, "bin", fs.ModeDir|0o755, 0), nil
	}
	if info, ok := b.programs.describe(path[1:]); ok {
		return info, nil
	}
	_, info, err := b.inBase(ctx, path)
	return info, err
}

func (b *binaries) Stat(ctx context.Context, path string) (vfs.Info, error) {
	return b.Lstat(ctx, path)
}

func (b *binaries) Readlink(ctx context.Context, path string) (string, error) {
	name, _, err := b.inBase(ctx, path)
	if err != nil {
		return "", err
	}
	return vfs.Readlink(ctx, b.base, name)
}

func (b *binaries) ReadDir(ctx context.Context, path string) ([]vfs.Info, error) {
	var infos []vfs.Info
	if path == "/" {
		infos = make([]vfs.Info, len(b.programs.names))
		for i, name := range b.programs.names {
			infos[i], _ = b.programs.describe(name)
		}
	}
	for _, dir := range baseDirs {
		if more, err := b.base.ReadDir(ctx, dir+path); err == nil {
			infos = append(infos, more...)
		}
	}
	slices.SortStableFunc(infos, func(a, b vfs.Info) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(infos, func(a, b vfs.Info) bool { return a.Name == b.Name }), nil
}

func (b *binaries) Open(ctx context.Context, path string, flag vfs.Flag, _ fs.FileMode) (vfs.File, error) {
	if flag&(vfs.Write|vfs.Create|vfs.Truncate) != 0 {
		return nil, vfs.ErrReadOnly
	}
	if path == "/" {
		info, err := b.Lstat(ctx, path)
		return &fixedFile{info}, err
	}
	if info, ok := b.programs.describe(path[1:]); ok {
		return &stubFile{fixedFile: fixedFile{info}, text: strings.NewReader(stubPrefix + info.Name + "\n")}, nil
	}
	name, _, err := b.inBase(ctx, path)
	if err != nil {
		return nil, err
	}
	return b.base.Open(ctx, name, flag, 0)
}

type stubFile struct {
	fixedFile
	mu   sync.Mutex
	text *strings.Reader
}

func (f *stubFile) Read(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.text.Read(p)
}

func (f *stubFile) Seek(offset int64, whence int) (int64, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	offset, err := f.text.Seek(offset, whence)
	if err != nil {
		return 0, f.fail("seek", fs.ErrInvalid)
	}
	return offset, nil
}

// binLink is /bin: a file system whose root is a symbolic link.
type binLink struct{ fixed }

const binTarget = "usr/bin"

func (binLink) Lstat(context.Context, string) (vfs.Info, error) {
	return systemInfo(linkDevice, 1, "bin", fs.ModeSymlink|0o777, len(binTarget)), nil
}

func (binLink) Readlink(context.Context, string) (string, error) { return binTarget, nil }

// The mounts follow the link, so nothing reaches these.

func (binLink) Stat(context.Context, string) (vfs.Info, error)      { return vfs.Info{}, vfs.ErrLoop }
func (binLink) ReadDir(context.Context, string) ([]vfs.Info, error) { return nil, vfs.ErrLoop }

func (binLink) Open(context.Context, string, vfs.Flag, fs.FileMode) (vfs.File, error) {
	return nil, vfs.ErrLoop
}
