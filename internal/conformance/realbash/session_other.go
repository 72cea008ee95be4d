//go:build !unix

package realbash

import (
	"os"
	"os/exec"
)

func isolate(*exec.Cmd) {}

func killSession(cmd *exec.Cmd) { _ = cmd.Process.Kill() }

func exitStatus(state *os.ProcessState) int { return state.ExitCode() }
