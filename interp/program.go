package interp

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/internal/system/world"
	"github.com/vbash-dev/vbash/vfs"
)

// startError is why a file cannot run, in bash's words for it.
type startError struct {
	text string
	err  error
}

func (e *startError) Error() string { return e.text }
func (e *startError) Unwrap() error { return e.err }

// Program runs the file at path, or prints why it cannot.
func (runner) Program(sh *shell.State, path string, args []string) int {
	status, err := execute(sh, path, args)
	if err == nil {
		return status
	}
	reason := vfs.Reason(err)
	if own, ok := errors.AsType[*startError](err); ok {
		reason = own.text
	}
	sh.Errorf("%s: %s", path, reason)
	return startStatus(err)
}

func startStatus(err error) int {
	if errors.Is(err, fs.ErrNotExist) {
		return 127
	}
	return 126
}

// execute runs the file at path, as execve(2) would. The error is why it could not start.
func execute(sh *shell.State, path string, args []string) (status int, err error) {
	if sh.Restoring {
		return 0, fs.ErrPermission
	}
	// The arguments may be one string many times over, and the program may join them.
	for _, arg := range args {
		if len(arg) > 256 {
			sh.Meter.Alloc(len(arg))
		}
	}
	if sh.Intercept == nil || isInstalled(sh, path) {
		return load(sh, path, path, args, 0)
	}
	status = intercept(sh, "program", args, func() int {
		status, err = load(sh, path, path, args, 0)
		if err != nil {
			return startStatus(err)
		}
		return status
	})
	return status, err
}

func isInstalled(sh *shell.State, path string) bool {
	info, err := sh.Files.Stat(path)
	_, ok := sh.Installed(info)
	return ok && err == nil
}

// maxInterpreters is how many #! lines Linux follows.
const maxInterpreters = 4

// load runs the file at path. invoked is what the script named, which may have led here by its #! line.
func load(sh *shell.State, invoked, path string, args []string, hops int) (int, error) {
	info, err := sh.Files.Stat(path)
	switch {
	case err != nil:
		sh.CheckError(err)
		return 0, err
	case info.IsDir():
		return 0, &startError{vfs.Reason(vfs.ErrIsDir), fs.ErrPermission}
	case !shell.Executable(info) || !info.IsRegular():
		return 0, fs.ErrPermission
	case hops > maxInterpreters:
		return 0, vfs.ErrLoop
	}
	if name, ok := sh.Installed(info); ok {
		return runInstalled(sh, name, invoked, args)
	}
	head, err := readHead(sh, path)
	if err != nil {
		return 0, err
	}
	if name, ok := world.ParseStub([]byte(head)); ok {
		return runInstalled(sh, name, invoked, args)
	}
	line, _, _ := strings.Cut(head, "\n")
	if line, ok := strings.CutPrefix(line, "#!"); ok && strings.Trim(line, " \t") != "" {
		return interpret(sh, strings.Trim(line, " \t"), invoked, path, args, hops)
	}
	if strings.Contains(line, "\x00") {
		return 0, &startError{"cannot execute binary file: Exec format error", fs.ErrInvalid}
	}
	return runStandard(sh, commands.Command{Name: "bash", Run: runBash}, path, slices.Concat([]string{"bash", "--", path}, args[1:])), nil
}

func readHead(sh *shell.State, path string) (string, error) {
	s, err := sh.Files.Open(path, vfs.Read)
	if err != nil {
		return "", err
	}
	defer s.Release()
	var head [256]byte
	n, _ := s.Read(sh.Ctx, head[:]) // What cannot be read will fail again when it is run.
	return string(head[:n]), nil
}

// interpret runs a script by the program on its #! line.
func interpret(sh *shell.State, line, invoked, path string, args []string, hops int) (int, error) {
	argv := []string{line}
	if i := strings.IndexAny(line, " \t"); i >= 0 {
		argv = []string{line[:i], strings.TrimLeft(line[i:], " \t")}
	}
	status, err := load(sh, invoked, argv[0], slices.Concat(argv, []string{path}, args[1:]), hops+1)
	if errors.Is(err, fs.ErrNotExist) {
		err = &startError{"cannot execute: required file not found", fs.ErrNotExist}
	} else if err != nil && hops == 0 {
		err = &startError{argv[0] + ": bad interpreter: " + vfs.Reason(err), err}
	}
	return status, err
}

// runInstalled runs a command of /usr/bin. The middleware sees it by its own name,
// whichever link, copy or #! line led to it.
func runInstalled(sh *shell.State, name, path string, args []string) (int, error) {
	run := runHost
	cmd, ok := sh.Host[name]
	if !ok {
		run = runStandard
		cmd, ok = sh.Standard[name]
	}
	switch {
	case !ok:
		return 0, fs.ErrNotExist
	case sh.Intercept == nil:
		return run(sh, cmd, path, args), nil
	}
	return intercept(sh, "program", slices.Concat([]string{name}, args[1:]), func() int { return run(sh, cmd, path, args) }), nil
}

// runStandard runs one of our own commands, in this goroutine. It gets a process
// of its own only if a signal could be meant for it and not for the shell.
func runStandard(sh *shell.State, cmd commands.Command, path string, args []string) int {
	if !sh.Next.EndsProcess && (sh.InGroup() || sh.Meter.Budget().Jobs() > 0) {
		return runInOwnProcess(sh, cmd, path, args)
	}
	v := &commandView{sh: sh, path: path, last: sh.Next.EndsProcess, replaces: sh.Next.EndsProcess && sh.Next.ExecStmt != nil, image: shell.Image{Path: path, Args: args}}
	if sh.Next.EndsProcess {
		sh.Proc.Exec(&v.image)
	}
	sh.Next.EndsProcess = false
	v.process = commands.Process{
		Args: args, Stdin: sh.Files.Port(sh.Ctx, 0), Stdout: sh.Files.Port(sh.Ctx, 1), Stderr: sh.Files.Port(sh.Ctx, 2),
		FS: sh.FS, Dir: sh.Dirs.Real, Umask: sh.Files.Umask, System: v,
	}
	status := invoke(sh.Ctx, cmd, &v.process)
	sh.Resume()
	return status
}

func runInOwnProcess(sh *shell.State, cmd commands.Command, path string, args []string) int {
	child := sh.Fork(sh.Ctx)
	child.Next.EndsProcess = true
	child.Traps.Forget()
	status := waitFor(sh, child, func() { child.Status = runStandard(child, cmd, path, args) })
	if child.Proc.KilledBy(system.SigTerm) {
		sh.Eprint("Terminated\n")
	}
	return status
}

// invoke calls a command's function, and turns however it ends into a status.
func invoke(ctx context.Context, cmd commands.Command, p *commands.Process) (status int) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case budget.Abort:
			_, status = causeOfDeath(r.Cause)
		default:
			status = report(ctx, p, cmd.Name, internalError{r})
		}
	}()
	return report(ctx, p, cmd.Name, cmd.Run(ctx, p))
}
