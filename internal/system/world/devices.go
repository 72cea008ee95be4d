package world

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/vfs"
)

// DescriptorsKey is the context key of the calling process's [Descriptors].
type DescriptorsKey struct{}

// Descriptors is a process's open files, which it sees in /dev/fd.
type Descriptors interface {
	// Dup returns a handle on an open file, which the caller closes.
	Dup(fd int) (vfs.File, bool)
	// List returns the numbers that are open.
	List() []int
}

// kind is an entry of /dev.
type kind uint8

const (
	devFd kind = iota
	devFull
	devNull
	devRandom
	devStderr
	devStdin
	devStdout
	devTTY
	devURandom
	devZero
)

// deviceNames is sorted, and in the order of the kinds.
var deviceNames = [...]string{"fd", "full", "null", "random", "stderr", "stdin", "stdout", "tty", "urandom", "zero"}

// target is where an entry that is a symbolic link leads, or "".
func (k kind) target() string {
	switch k {
	case devStdin:
		return "fd/0"
	case devStdout:
		return "fd/1"
	case devStderr:
		return "fd/2"
	}
	return ""
}

func (k kind) info() vfs.Info {
	mode := fs.ModeDevice | fs.ModeCharDevice | 0o666
	switch {
	case k == devFd:
		mode = fs.ModeDir | 0o555
	case k.target() != "":
		mode = fs.ModeSymlink | 0o777
	}
	return systemInfo(devDevice, 2+uint64(k), deviceNames[k], mode, len(k.target()))
}

func kindOf(path string) (kind, bool) {
	i, ok := slices.BinarySearch(deviceNames[:], path[1:])
	return kind(i), ok
}

// errNoDevice is ENXIO, in the words of strerror(3).
var errNoDevice = errors.New("No such device or address") //nolint:staticcheck // scripts see this text

// devices is /dev.
type devices struct {
	fixed
	random func([]byte)
}

// dup opens the descriptor that a name in /dev/fd stands for.
func dup(ctx context.Context, name string) (vfs.File, error) {
	table, _ := ctx.Value(DescriptorsKey{}).(Descriptors)
	if fd, err := strconv.Atoi(name); table != nil && err == nil && fd >= 0 && strconv.Itoa(fd) == name {
		if f, ok := table.Dup(fd); ok {
			return f, nil
		}
	}
	return nil, fs.ErrNotExist
}

func (d *devices) Lstat(ctx context.Context, path string) (vfs.Info, error) {
	if path == "/" {
		return systemInfo(devDevice, 1, "dev", fs.ModeDir|0o755, 0), nil
	}
	if k, ok := kindOf(path); ok {
		return k.info(), nil
	}
	name, ok := strings.CutPrefix(path, "/fd/")
	if !ok {
		return vfs.Info{}, fs.ErrNotExist
	}
	f, err := dup(ctx, name)
	if err != nil {
		return vfs.Info{}, err
	}
	defer func() { _ = f.Close() }() // only our handle closes
	info, err := f.Stat()
	info.Name = name
	return info, err
}

func (d *devices) Stat(ctx context.Context, path string) (vfs.Info, error) { return d.Lstat(ctx, path) }

func (d *devices) Readlink(_ context.Context, path string) (string, error) {
	if k, ok := kindOf(path); ok && k.target() != "" {
		return k.target(), nil
	}
	return "", fs.ErrInvalid
}

func (d *devices) ReadDir(ctx context.Context, path string) (infos []vfs.Info, err error) {
	if path == "/" {
		for i := range deviceNames {
			infos = append(infos, kind(i).info())
		}
		return infos, nil
	}
	if path != "/fd" {
		return nil, errors.ErrUnsupported // a directory that a descriptor has open
	}
	if table, ok := ctx.Value(DescriptorsKey{}).(Descriptors); ok {
		for _, fd := range table.List() {
			if info, err := d.Lstat(ctx, "/fd/"+strconv.Itoa(fd)); err == nil {
				infos = append(infos, info)
			}
		}
	}
	slices.SortFunc(infos, func(a, b vfs.Info) int { return strings.Compare(a.Name, b.Name) })
	return infos, nil
}

func (d *devices) Open(ctx context.Context, path string, flag vfs.Flag, _ fs.FileMode) (vfs.File, error) {
	if name, ok := strings.CutPrefix(path, "/fd/"); ok {
		return dup(ctx, name)
	}
	switch k, ok := kindOf(path); {
	case path == "/" || ok && k == devFd:
		info, err := d.Lstat(ctx, path)
		return &fixedFile{info}, err
	case !ok:
		return nil, fs.ErrPermission // a new file
	case k == devTTY:
		return nil, errNoDevice
	default:
		return &deviceFile{kind: k, flag: flag, random: d.random}, nil
	}
}

// SetAttrs lets touch(1) succeed on a device, as it does for anyone who may write it.
func (d *devices) SetAttrs(_ context.Context, path string, attrs vfs.Attrs) error {
	if path == "/" || attrs.Mode != nil || attrs.UID != nil || attrs.GID != nil {
		return vfs.ErrNotPermitted
	}
	return nil
}

type deviceFile struct {
	kind   kind
	flag   vfs.Flag
	random func([]byte)
}

func (f *deviceFile) fail(op string, err error) error {
	return &fs.PathError{Op: op, Path: "/dev/" + deviceNames[f.kind], Err: err}
}

func (f *deviceFile) Read(p []byte) (int, error) {
	switch {
	case f.flag&vfs.Read == 0:
		return 0, f.fail("read", vfs.ErrBadFile)
	case f.kind == devNull:
		return 0, io.EOF
	case f.kind == devRandom || f.kind == devURandom:
		f.random(p)
	default:
		clear(p)
	}
	return len(p), nil
}

func (f *deviceFile) Write(p []byte) (int, error) {
	switch {
	case f.flag&vfs.Write == 0:
		return 0, f.fail("write", vfs.ErrBadFile)
	case f.kind == devFull:
		return 0, f.fail("write", vfs.ErrNoSpace)
	}
	return len(p), nil
}

func (f *deviceFile) Seek(int64, int) (int64, error) { return 0, nil }
func (f *deviceFile) Truncate(int64) error           { return f.fail("truncate", fs.ErrInvalid) }
func (f *deviceFile) Stat() (vfs.Info, error)        { return f.kind.info(), nil }
func (f *deviceFile) Close() error                   { return nil }
