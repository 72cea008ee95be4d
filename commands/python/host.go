package python

import (
	"cmp"
	"io/fs"
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/wasm"
	"github.com/vbash-dev/vbash/commands/internal/wasm/posix"
	"github.com/vbash-dev/vbash/internal/system"
)

// hostFunction is the function in module sys by which lib/_vbash asks for what Emscripten
// has no system call for. It takes bytes, which are a name and arguments with zero bytes
// between them, and returns a number or a negated errno.
const hostFunction = "_vbash_host"

func (p *process) offerHost() {
	const oneArgument = 8
	name, definition := p.NewCString(hostFunction), p.Malloc(16)
	p.PutUint32(definition, name, p.engine.program.Address(hostFunction), oneArgument, 0)
	p.Call32("PySys_SetObject", name, p.checked(p.Call32("PyCFunction_NewEx", definition, 0, 0)))
}

// maxRequest is Linux's usual limit on a program's arguments.
const maxRequest = 2 << 20

func (p *process) answerHost(a *wasm.Args) int64 {
	if p.Call32("PyBytes_AsString", a.Uint(1)) == 0 {
		return 0
	}
	result := -int64(posix.E2BIG)
	if data := p.bytesOf(a.Uint(1)); len(data) <= maxRequest {
		result = p.outcome(p.answer(strings.Split(string(data), "\x00")))
	}
	if result < 0 {
		result = -int64(linuxErrno(int(-result)))
	}
	return int64(p.Call("PyLong_FromLongLong", uint64(result)))
}

// request is the fields of a call to the host. Those that are missing are empty.
type request []string

func (r request) text(i int) string {
	if i >= len(r) {
		return ""
	}
	return r[i]
}

func (r request) number(i int) int {
	n, _ := strconv.Atoi(r.text(i)) // a script that calls by itself gets what it asks for
	return n
}

func (p *process) answer(r request) (int, error) {
	switch r.text(0) {
	case "spawn":
		return p.spawn(r)
	case "wait":
		return p.wait(r.number(1), r.number(2) != 0)
	case "watch":
		if child := p.Child(r.number(1)); child != nil {
			return p.Watch(child)
		}
		return 0, posix.ESRCH
	case "kill":
		return 0, p.kill(r.number(1), r.number(2))
	case "pid":
		pid, _ := p.System.Kernel().Self()
		return pid, nil
	case "link":
		return 0, p.link(r)
	case "mkfifo":
		name, err := p.Resolve(posix.WorkingDir, r.text(1))
		if err != nil {
			return 0, err
		}
		return 0, p.Mkfifo(name, fs.FileMode(r.number(2)).Perm())
	case "flock":
		return 0, p.flock(r.number(1), system.LockKind(r.number(2)), r.number(3) != 0)
	case "zone":
		p.setZone(r.text(1))
		return 0, nil
	case "alarm":
		left := p.setAlarm(milliseconds(float64(r.number(1))/1e3), milliseconds(float64(r.number(2))/1e3))
		return int(left.Microseconds()), nil
	case "errno":
		return linuxErrno(r.number(1)), nil
	case "sigpipe":
		p.IgnoresSigPipe = r.number(1) != 0
		return 0, nil
	}
	return 0, posix.ENOSYS
}

// spawn takes three descriptors, a directory, the count of the arguments, those, and
// then the environment.
func (p *process) spawn(r request) (pid int, err error) {
	const first = 6
	count := r.number(5)
	if count < 1 || count > len(r)-first {
		return 0, posix.EINVAL
	}
	dir := system.Path(p.Dir, cmp.Or(r.text(4), p.Dir))
	args, env := r[first:first+count], r[first+count:]
	if err := p.FindProgram(args[0], env, dir); err != nil {
		return 0, err
	}
	var streams [3]*posix.File
	for i := range streams {
		if streams[i], err = p.File(r.number(1 + i)); err != nil {
			return 0, err
		}
	}
	child, err := p.Spawn(args, env, dir, streams)
	if err != nil {
		return 0, err
	}
	return child.Pid, nil
}

func (p *process) wait(pid int, block bool) (int, error) {
	child := p.Child(pid)
	switch {
	case child == nil:
		return 0, posix.ECHILD
	case !block && !child.Done():
		return 0, posix.EAGAIN
	}
	if err := p.await(posix.Forever, child.Done); err != nil {
		return 0, err
	}
	return p.Reap(child), nil
}

func (p *process) kill(pid, signal int) error {
	switch child := p.Child(pid); {
	case signal < 0 || signal > system.MaxSignal:
		return posix.EINVAL
	case child != nil:
		child.Signal(signal)
	case !p.System.Kernel().Kill(pid, signal):
		return posix.ESRCH
	}
	return nil
}

// link takes a directory's descriptor and a name, twice.
func (p *process) link(r request) error {
	from, err := p.Resolve(r.number(1), r.text(2))
	if err != nil {
		return err
	}
	to, err := p.Resolve(r.number(3), r.text(4))
	if err != nil {
		return err
	}
	return p.Link(from, to)
}

func (p *process) flock(fd int, kind system.LockKind, block bool) error {
	const retry = 5 * time.Millisecond
	f, err := p.File(fd)
	if err != nil {
		return err
	}
	for {
		locked, err := p.Lock(f, kind)
		switch {
		case locked || err != nil:
			return err
		case !block:
			return posix.EAGAIN
		case p.pause(retry) != 0:
			return posix.EINTR
		}
	}
}
