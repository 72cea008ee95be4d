package posix

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/vfs"
)

// Child is a program of the sandbox that runs beside the guest.
type Child struct {
	Pid int

	signals chan int
	sent    int // the last signal
	status  int // set before done
	done    atomic.Bool
}

// firstPid is above the ids of the shell's processes, which a child's must not be taken for.
const firstPid = 1 << 22

// Spawn starts a program on three of the guest's files. Unless its name has a slash,
// it is looked for in the PATH of its environment.
func (p *Process) Spawn(args, env []string, dir string, streams [3]*File) (*Child, error) {
	p.spawned++
	c := &Child{Pid: firstPid + p.spawned, signals: make(chan int, 8)}
	child := system.Child{Args: args, Env: append([]string{}, env...), Dir: dir, Signals: c.signals}
	var readable, writable, reports bool
	child.Stdin, readable = streams[0].stream.(io.Reader)
	child.Stdout, writable = streams[1].stream.(io.Writer)
	child.Stderr, reports = streams[2].stream.(io.Writer)
	if !readable || !writable || !reports {
		return nil, EBADF
	}
	for _, f := range streams {
		f.retain()
	}
	p.Meter.Budget().Go(func() {
		defer p.notify()
		defer c.done.Store(true)
		for _, f := range streams {
			defer p.discard(f)
		}
		c.status = p.run(child)
	})
	p.Meter.Check() // at the limit on jobs, the run has been stopped
	p.children = append(p.children, c)
	return c, nil
}

func (p *Process) run(child system.Child) int {
	status, err := p.System.Spawn(p.ctx, child)
	if err != nil {
		fmt.Fprintf(child.Stderr, "%s: %s\n", child.Args[0], vfs.Reason(err))
		return 127
	}
	return status
}

// FindProgram says why Spawn could not start a program, if it could not.
func (p *Process) FindProgram(name string, env []string, dir string) error {
	candidates := []string{""}
	if !strings.Contains(name, "/") {
		candidates = []string{"/bin", "/usr/bin"}
		for _, variable := range env {
			if search, ok := strings.CutPrefix(variable, "PATH="); ok {
				candidates = strings.Split(search, ":")
			}
		}
	}
	problem := ENOENT
	for _, folder := range candidates {
		file := name
		if folder != "" {
			file = folder + "/" + name
		}
		info, err := p.Stat(system.Path(dir, file), true)
		if err == nil && !info.IsDir() && p.Access(system.Path(dir, file), 1) == nil {
			return nil
		}
		if err == nil {
			problem = EACCES
		}
	}
	return problem
}

// Child returns a child that has not been reaped, or nil.
func (p *Process) Child(pid int) *Child {
	i := slices.IndexFunc(p.children, func(c *Child) bool { return c.Pid == pid })
	if i < 0 {
		return nil
	}
	return p.children[i]
}

// Done reports whether the child has ended.
func (c *Child) Done() bool { return c.done.Load() }

// Signal sends the child a signal. Of many at once some may be lost, as on Linux.
func (c *Child) Signal(number int) {
	select {
	case c.signals <- number:
		c.sent = number
	default:
	}
}

// Reap forgets a child that is done, and returns its status as wait(2) encodes it.
func (p *Process) Reap(c *Child) int {
	p.children = slices.DeleteFunc(p.children, func(other *Child) bool { return other == c })
	if c.sent > 0 && c.status == 128+c.sent {
		return c.sent
	}
	return c.status << 8
}

// Watch returns a descriptor that is readable once the child is done.
func (p *Process) Watch(c *Child) (int, error) { return p.install(newFile(c, vfs.Read, nil), 0) }

// awaitChildren closes the guest's files, and waits for its children. They cannot
// outlive the command, and ending them would lose their work without a word.
func (p *Process) awaitChildren() {
	p.closeFiles()
	for _, c := range p.children {
		p.Await(Forever, c.Done)
	}
}
