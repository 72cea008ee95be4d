//go:build unix

package vfs

import "syscall"

// noBlock keeps an open from waiting if the host has just put a pipe at its name.
const noBlock = syscall.O_NONBLOCK
