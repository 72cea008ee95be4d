package interp

import (
	"math"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/ast"
)

// Substitute runs $(...) and returns its output, without the newlines at its end.
func (runner) Substitute(sh *shell.State, sub *ast.CmdSub) string {
	var text string
	if redir := onlyInput(sub.Body); redir != nil {
		text, sh.Status = readInput(sh, redir)
	} else {
		text, sh.Status = capture(sh, sub)
	}
	sh.SubstitutionStatus = sh.Status
	if strings.IndexByte(text, 0) >= 0 {
		sh.Errorf("warning: command substitution: ignored null byte in input")
		text = strings.ReplaceAll(text, "\x00", "")
	}
	return shell.Detach(strings.TrimRight(text, "\n"), text)
}

// onlyInput returns the redirection of $(<file), or nil.
func onlyInput(body ast.List) *ast.Redirect {
	if len(body) != 1 || len(body[0].Redirs) != 1 || body[0].Negated || body[0].Background {
		return nil
	}
	c, ok := body[0].Cmd.(*ast.Simple)
	if redir := body[0].Redirs[0]; ok && len(c.Assigns)+len(c.Words) == 0 && redir.Op == "<" && redir.FD == 0 && redir.Var == "" {
		return redir
	}
	return nil
}

func readInput(sh *shell.State, redir *ast.Redirect) (string, int) {
	r := redirector{sh: sh}
	defer r.undo()
	if !r.one(redir) {
		return "", 1
	}
	text, _ := sh.Files.ReadAll(sh.Files.Get(0), math.MaxInt64) // As in bash, a directory reads as empty.
	return text, 0
}

// capture runs the commands of a substitution in a subshell, and returns their output and status.
func capture(sh *shell.State, sub *ast.CmdSub) (string, int) {
	sh.Meter.Alloc(shell.SubshellCost)
	output := shell.NewCapture(sh.Ctx)
	child := sh.Fork(sh.Ctx)
	child.Files.Set(1, shell.NewStream(output))
	if !child.Options.Has(shell.InheritErrexit) {
		child.Options.Set(shell.ErrExit, false)
	}
	child.At.Builtin = ""
	child.Depth.Traces++
	status := runProcess(child, func() {
		child.Descend()
		switch {
		case sub.Source != "":
			runBackquoted(child, sub.Source)
		case len(sub.Body) == 0:
			child.Status = 0
		default:
			runFinally(child, sub.Body)
		}
	})
	select {
	case <-output.Closed: // Jobs that it started may still be writing.
	case <-sh.Ctx.Done():
	}
	text := output.Take()
	sh.Resume()
	sh.Meter.Alloc(len(text))
	return text, status
}

func runBackquoted(sh *shell.State, source string) {
	if name, ok := strings.CutPrefix(strings.TrimSpace(source), "<"); ok && !strings.ContainsAny(strings.TrimSpace(name), " \t\n;&|<>(") {
		source = `printf %s "$(<` + name + `)"`
	}
	sh.Status = runScript(sh, shell.Script{Text: source, Line: sh.At.Line, Origin: "command substitution"}, nil)
}

// Pipe starts <(...) or >(...) as a job, and returns the path of the pipe that leads to it.
func (runner) Pipe(sh *shell.State, sub *ast.ProcSub) string {
	fd := highFD(sh, 63)
	child := sh.ForkJob()
	for _, other := range sh.Files.ProcSubs {
		child.Files.Set(other.FD, nil)
	}
	open := shell.ProcSub{FD: fd}
	if sub.Output {
		// A reader that exits at once must not kill a short writer, which under bash
		// would be done first. So the pipe has a second reader until it fills.
		var reader *shell.Stream
		open.LetGo = sync.OnceFunc(func() { reader.Release() })
		reader, open.Stream = shell.NewPipe(open.LetGo)
		child.Files.Set(0, reader.Retain())
	} else {
		var writer *shell.Stream
		open.Stream, writer = shell.NewPipe(nil)
		child.Files.Set(1, writer)
	}
	child.At.Builtin = ""
	child.Depth.Traces++
	sh.Files.Set(fd, open.Stream)
	open.Job = sh.Jobs.Start(child, nil, func() int {
		return runProcess(child, func() {
			child.Descend()
			runList(child, sub.Body)
		})
	})
	sh.Files.ProcSubs = append(sh.Files.ProcSubs, open)
	return "/dev/fd/" + strconv.Itoa(fd)
}

// procSubGrace is how long the shell waits for a >(...) whose input has ended.
// bash does not wait, but takes longer to start its next program than such a
// command takes to finish, and scripts count on that.
const procSubGrace = 100 * time.Millisecond

// closeProcSubs closes the process substitutions after the first keep.
func closeProcSubs(sh *shell.State, keep int) {
	closing := sh.Files.ProcSubs[keep:]
	sh.Files.ProcSubs = sh.Files.ProcSubs[:keep]
	for _, sub := range closing {
		if sh.Files.Get(sub.FD) == sub.Stream {
			sh.Files.Set(sub.FD, nil)
		}
		if sub.LetGo != nil {
			sub.LetGo()
		}
	}
	for _, sub := range closing {
		if sub.LetGo != nil && sub.Stream.Closed() {
			select {
			case <-sub.Job.Done:
			case <-sh.Ctx.Done():
			case <-time.After(procSubGrace):
			}
		}
	}
}
