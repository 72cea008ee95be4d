package shell

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/vfs"
)

// MaxFD is one more than the highest descriptor.
const MaxFD = 1024

// OpenFilesNote is the key in Notes under which ulimit keeps the soft limit of -n.
const OpenFilesNote = "ulimit Sn"

// Files holds a shell's descriptors, and opens files by the names that its script gives.
type Files struct {
	Umask    fs.FileMode
	ProcSubs []ProcSub // the process substitutions to close when the current command ends

	sh    *State
	open  []*Stream // by descriptor
	stdin *Stream   // the standard input that the shell started with
}

func (files *Files) inherit(from *Files) {
	files.Umask, files.stdin = from.Umask, from.stdin
	files.open = slices.Clone(from.open)
	for _, s := range files.open {
		s.Retain()
	}
}

// ProcSub is a process substitution whose descriptor is open.
type ProcSub struct {
	FD     int
	Stream *Stream
	Job    *Job
	LetGo  func() // if this is a >(...), it closes the shell's own hold on the reading end
}

// HoldsProcSubs reports whether a process substitution may be waiting for a descriptor that the shell has open.
func (files *Files) HoldsProcSubs() bool { return len(files.ProcSubs) > 0 }

// Get returns what a descriptor is open on, or nil.
func (files *Files) Get(fd int) *Stream {
	if fd < 0 || fd >= len(files.open) {
		return nil
	}
	return files.open[fd]
}

// Swap points a descriptor at s, taking over the caller's reference, and hands
// the caller the reference to what was there.
func (files *Files) Swap(fd int, s *Stream) *Stream {
	for fd >= len(files.open) {
		files.open = append(files.open, nil)
	}
	old := files.open[fd]
	files.open[fd] = s
	for n := len(files.open); n > 3 && files.open[n-1] == nil; n-- {
		files.open = files.open[:n-1]
	}
	return old
}

// Set is like Swap, but closes what was there.
func (files *Files) Set(fd int, s *Stream) { files.Swap(fd, s).Release() }

// HasOwnStdin reports whether standard input is still what the shell started with.
func (files *Files) HasOwnStdin() bool { return files.Get(0) == files.stdin }

// SetOwnStdin replaces the standard input that the shell started with.
func (files *Files) SetOwnStdin(s *Stream) {
	files.Set(0, s)
	files.stdin = s
}

// Port returns a descriptor for a command that runs under ctx.
func (files *Files) Port(ctx context.Context, fd int) vfs.File {
	return newPort(ctx, files.Get(fd), false)
}

// Stat describes a file named as the script named it.
func (files *Files) Stat(name string) (vfs.Info, error) {
	return files.sh.FS.Stat(files.sh.Ctx, files.sh.Dirs.Absolute(name))
}

// Open opens a file named as the script named it.
func (files *Files) Open(name string, flag vfs.Flag) (*Stream, error) {
	sh := files.sh
	f, err := sh.FS.Open(sh.Ctx, sh.Dirs.Absolute(name), flag, 0o666&^files.Umask)
	if err != nil {
		sh.CheckError(err)
		return nil, err
	}
	if s, ok := StreamBehind(f); ok {
		if end, isPipe := s.File.(*pipeEnd); isPipe && flag&vfs.Read != 0 && flag&vfs.Write != 0 {
			defer s.Release()
			return end.bothEnds(), f.Close()
		}
		return s, f.Close()
	}
	s := NewStream(f)
	if flag&vfs.Write != 0 {
		s.written = strings.Clone(name)
		s.path = sh.Dirs.Absolute(s.written)
	}
	return s, nil
}

// ReadAll reads a stream to its end, charged as a temporary. Past most bytes it
// stops the run for the script size limit.
func (files *Files) ReadAll(s *Stream, most int64) (string, error) {
	sh := files.sh
	var buf []byte
	for {
		sh.Meter.Check()
		buf = budget.Grow(&sh.Meter, buf, 512, 1)
		n, err := s.Read(sh.Ctx, buf[len(buf):cap(buf)])
		buf = buf[:len(buf)+n]
		if int64(len(buf)) > most {
			sh.Meter.Exceed(budget.Script, most)
		}
		if errors.Is(err, io.EOF) {
			return textOf(buf), nil
		}
		if err != nil {
			sh.CheckError(err)
			return "", err
		}
	}
}

// ReadScript returns the text of a script file.
func (files *Files) ReadScript(name string) (string, error) {
	s, err := files.Open(name, vfs.Read)
	if err != nil {
		return "", err
	}
	defer s.Release()
	return files.ReadAll(s, files.sh.Meter.Budget().Limits.Script)
}

// closeAll closes every descriptor, as the shell ends. It reports false if a file has
// lost what was written to it.
func (files *Files) closeAll() bool {
	ok := true
	stderr := files.Get(2).Retain() // It is closed last, to take the messages.
	for _, s := range files.open {
		if err := s.Close(); err != nil {
			ok = false
			_, _ = stderr.Write(files.sh.Ctx, []byte(files.sh.Params.Name+": "+err.Error()+"\n")) // The status says as much.
		}
	}
	return stderr.Close() == nil && ok
}
