//go:build unix

package realbash

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate gives cmd a session of its own and none of the descriptors that we inherited.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.ExtraFiles = make([]*os.File, 256) // a nil entry is closed in the child
}

// killSession ends the jail's first process, and with it all the others.
func killSession(cmd *exec.Cmd) { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }

// exitStatus is 128 plus the signal if "kill 0" reached bwrap itself.
func exitStatus(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}
