package vfs_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/vbash-dev/vbash/vfs"
)

// kernel is a real folder with nothing in between: each call is Linux's own. Names
// are resolved with the folder as their root, so no random name leads out of it.
type kernel struct{ root int }

func newKernel(t *testing.T) kernel {
	dir := t.TempDir()
	root, err := unix.Open(dir, unix.O_PATH|unix.O_DIRECTORY, 0)
	must(t, err)
	must(t, os.Chmod(dir, 0o755))
	t.Cleanup(func() {
		_ = unix.Close(root)
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
			if entry.IsDir() {
				return os.Chmod(path, 0o755)
			}
			return nil
		})
	})
	k := kernel{root}
	if _, err := k.Stat(t.Context(), "/"); err != nil {
		t.Skip("openat2 is not available:", err)
	}
	return k
}

// fail gives an error the text that Reason gives for ours.
func (kernel) fail(err error) error {
	errno, ok := errors.AsType[syscall.Errno](err)
	if !ok {
		return err
	}
	if errno == syscall.ENOENT {
		return &fs.PathError{Err: fs.ErrNotExist}
	}
	return &fs.PathError{Err: errors.New(strings.ToUpper(errno.Error()[:1]) + errno.Error()[1:])}
}

func (k kernel) open(name string, flags int, perm fs.FileMode) (*os.File, error) {
	how := unix.OpenHow{Flags: uint64(flags), Resolve: unix.RESOLVE_IN_ROOT}
	if flags&unix.O_CREAT != 0 {
		how.Mode = uint64(perm)
	}
	for {
		fd, err := unix.Openat2(k.root, name, &how)
		if err == nil {
			return os.NewFile(uintptr(fd), name), nil
		}
		if err != unix.EAGAIN && err != unix.EINTR { // a rename anywhere on the machine asks for a retry
			return nil, k.fail(err)
		}
	}
}

// with calls do with a descriptor that only points at name.
func (k kernel) with(name string, flags int, do func(f *os.File) error) error {
	f, err := k.open(name, unix.O_PATH|flags, 0)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	return k.fail(do(f))
}

// at calls do with the directory of name's last element, and that element.
func (k kernel) at(name string, do func(dir int, last string) error) error {
	cut := strings.LastIndexByte(strings.TrimRight(name, "/"), '/') + 1
	return k.with(name[:cut]+".", unix.O_DIRECTORY, func(dir *os.File) error { return do(int(dir.Fd()), name[cut:]) })
}

func procPath(f *os.File) string { return "/proc/self/fd/" + strconv.Itoa(int(f.Fd())) }

func (k kernel) stat(name string, flags int) (info vfs.Info, err error) {
	err = k.with(name, flags, func(f *os.File) error {
		fi, err := f.Stat()
		if err == nil {
			st := fi.Sys().(*syscall.Stat_t)
			info = vfs.Info{Mode: fi.Mode(), Size: fi.Size(), Links: int(st.Nlink), Inode: st.Ino, UID: 1000}
		}
		return err
	})
	return info, err
}

func (k kernel) Stat(_ context.Context, name string) (vfs.Info, error) { return k.stat(name, 0) }

func (k kernel) Lstat(_ context.Context, name string) (vfs.Info, error) {
	return k.stat(name, unix.O_NOFOLLOW)
}

func (k kernel) Readlink(ctx context.Context, name string) (target string, err error) {
	if info, err := k.Lstat(ctx, name); err == nil && !info.IsSymlink() {
		return "", k.fail(unix.EINVAL)
	}
	err = k.with(name, unix.O_NOFOLLOW, func(f *os.File) error {
		buf := make([]byte, 256)
		n, err := unix.Readlinkat(int(f.Fd()), "", buf)
		target = string(buf[:max(n, 0)])
		return err
	})
	return target, err
}

func (k kernel) ReadDir(ctx context.Context, name string) (infos []vfs.Info, err error) {
	f, err := k.open(name, unix.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	names, err := f.Readdirnames(-1)
	slices.Sort(names)
	for _, entry := range names {
		info, _ := k.Lstat(ctx, name+"/"+entry)
		info.Name = entry
		infos = append(infos, info)
	}
	return infos, err
}

func (k kernel) Mkdir(_ context.Context, name string, perm fs.FileMode) error {
	return k.at(name, func(dir int, last string) error { return unix.Mkdirat(dir, last, uint32(perm)) })
}

func (k kernel) Symlink(_ context.Context, target, name string) error {
	return k.at(name, func(dir int, last string) error { return unix.Symlinkat(target, dir, last) })
}

func (k kernel) Link(_ context.Context, oldname, newname string) error {
	return k.with(oldname, unix.O_NOFOLLOW, func(old *os.File) error {
		return k.at(newname, func(dir int, last string) error {
			return unix.Linkat(unix.AT_FDCWD, procPath(old), dir, last, unix.AT_SYMLINK_FOLLOW)
		})
	})
}

func (k kernel) Remove(_ context.Context, name string) error {
	return k.at(name, func(dir int, last string) error {
		if err := unix.Unlinkat(dir, last, 0); err != unix.EISDIR {
			return err
		}
		return unix.Unlinkat(dir, last, unix.AT_REMOVEDIR)
	})
}

func (k kernel) Rename(_ context.Context, oldname, newname string) error {
	return k.at(oldname, func(from int, old string) error {
		return k.at(newname, func(to int, last string) error { return unix.Renameat(from, old, to, last) })
	})
}

func (k kernel) SetAttrs(_ context.Context, name string, attrs vfs.Attrs) error {
	return k.with(name, 0, func(f *os.File) error { return os.Chmod(procPath(f), *attrs.Mode) })
}

func (k kernel) Open(_ context.Context, name string, flag vfs.Flag, perm fs.FileMode) (vfs.File, error) {
	flags := map[vfs.Flag]int{vfs.Write: unix.O_WRONLY, vfs.Read | vfs.Write: unix.O_RDWR}[flag&(vfs.Read|vfs.Write)]
	for ours, theirs := range map[vfs.Flag]int{vfs.Append: unix.O_APPEND, vfs.Create: unix.O_CREAT, vfs.Exclusive: unix.O_EXCL, vfs.Truncate: unix.O_TRUNC} {
		if flag&ours != 0 {
			flags |= theirs
		}
	}
	f, err := k.open(name, flags, perm)
	if err != nil {
		return nil, err
	}
	return kernelFile{f}, nil
}

type kernelFile struct{ *os.File }

func (f kernelFile) Stat() (vfs.Info, error)   { return vfs.Info{}, errors.ErrUnsupported }
func (f kernelFile) Truncate(size int64) error { return kernel{}.fail(f.File.Truncate(size)) }

func (f kernelFile) Read(p []byte) (int, error) {
	n, err := f.File.Read(p)
	return n, kernel{}.fail(err)
}

func (f kernelFile) Write(p []byte) (int, error) {
	n, err := f.File.Write(p)
	return n, kernel{}.fail(err)
}

// obeyModes makes the test's thread, which ends with it, subject to file modes even as root.
func obeyModes(t *testing.T) {
	runtime.LockOSThread()
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var caps [2]unix.CapUserData
	must(t, unix.Capget(&header, &caps[0]))
	caps[0].Effective, caps[1].Effective = 0, 0
	must(t, unix.Capset(&header, &caps[0]))
}

func TestMemoryAgreesWithLinux(t *testing.T) {
	defer unix.Umask(unix.Umask(0o022))
	obeyModes(t)
	for seed := range 160 {
		c, memory, folder := newChooser(seed), vfs.NewMemory(), newKernel(t)
		c.hardLinks, c.modes, c.long = true, seed%2 == 0, seed%4 < 2
		agree(t, c, 300, memory, folder)
		if !c.modes {
			sameFiles(t, dump(t, memory), dump(t, folder))
		}
	}
}

func TestHostAgreesWithMemory(t *testing.T) {
	defer unix.Umask(unix.Umask(0o022))
	for seed := range 40 {
		dir := t.TempDir()
		must(t, os.Chmod(dir, 0o755))
		c, host, memory := newChooser(seed), openHost(t, dir, true), vfs.NewMemory()
		c.hardLinks = true
		agree(t, c, 300, host, memory)
		sameFiles(t, dump(t, host), dump(t, memory))
	}
}

func TestHostPipeDoesNotOpen(t *testing.T) {
	dir := t.TempDir()
	must(t, unix.Mkfifo(filepath.Join(dir, "pipe"), 0o666))
	_, err := openHost(t, dir, true).Open(t.Context(), "/pipe", vfs.Read, 0)
	wantError(t, err, fs.ErrPermission)
}

func TestHostFolderThatBecomesAPipe(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, "d"), 0o755))
	overlay := vfs.NewOverlay(openHost(t, dir, false))
	write(t, overlay, "/d/ours", "")
	must(t, errors.Join(os.Remove(filepath.Join(dir, "d")), unix.Mkfifo(filepath.Join(dir, "d"), 0o666)))
	_, err := overlay.Stat(t.Context(), "/d/theirs")
	wantError(t, err, vfs.ErrNotDir)
}

func TestHostCallsLeaveNothingOpen(t *testing.T) {
	host := openHost(t, t.TempDir(), true)
	before, err := os.ReadDir("/proc/self/fd")
	must(t, err)
	write(t, host, "/a/b/c/file", "text")
	holds(t, host, "/a/b/../b/c/file", "text")
	_, err = host.ReadDir(t.Context(), "/a/b/missing")
	wantError(t, err, fs.ErrNotExist)
	if after, _ := os.ReadDir("/proc/self/fd"); len(after) > len(before) {
		t.Errorf("%d descriptors became %d", len(before), len(after))
	}
}
