// Package builtins holds the commands that must touch the shell's state, such as
// cd, declare, read and trap.
//
// It serves package interp. Its functions take internal types, so a host adds
// commands through package commands instead.
package builtins

import (
	"slices"

	"github.com/vbash-dev/vbash/internal/shell"
)

// Lookup returns a builtin, or nil if there is none or sh has disabled it. sh may be nil.
func Lookup(sh *shell.State, name string) shell.Builtin {
	if sh != nil && len(sh.Notes.All()) > 0 && sh.Notes.All()[disabledKey+name] != "" {
		return nil
	}
	return find(name)
}

// IsSpecial reports whether POSIX gives a builtin special rules.
func IsSpecial(name string) bool {
	return slices.Contains([]string{
		".", ":", "break", "continue", "eval", "exec", "exit", "export", "readonly", "return", "set", "shift", "source", "times", "trap", "unset",
	}, name)
}

// find returns a builtin, or nil. It is a switch because Go refuses to initialise a map whose
// functions, such as that of type, refer back to it.
func find(name string) shell.Builtin {
	switch name {
	case ":", "true":
		return func(*shell.State, []string) int { return 0 }
	case "false":
		return func(*shell.State, []string) int { return 1 }
	case "echo":
		return echo
	case "printf":
		return printfBuiltin
	case "test", "[":
		return test
	case "declare", "typeset", "local":
		return declare
	case "export", "readonly":
		return export
	case "unset":
		return unset
	case "let":
		return let
	case "read":
		return read
	case "mapfile", "readarray":
		return mapfile
	case "break", "continue":
		return leaveLoop
	case "return":
		return returnBuiltin
	case "exit", "logout":
		return exit
	case "shift":
		return shift
	case "eval":
		return eval
	case "source", ".":
		return source
	case "exec":
		return exec
	case "command":
		return command
	case "builtin":
		return builtin
	case "set":
		return set
	case "shopt":
		return shopt
	case "getopts":
		return getopts
	case "cd":
		return cd
	case "pwd":
		return pwd
	}
	return findRarer(name)
}

func findRarer(name string) shell.Builtin {
	switch name {
	case "pushd":
		return pushd
	case "popd":
		return popd
	case "dirs":
		return dirs
	case "trap":
		return trap
	case "kill":
		return kill
	case "wait":
		return wait
	case "jobs":
		return jobs
	case "disown":
		return disown
	case "fg", "bg", "suspend":
		return jobControl
	case "type":
		return typeBuiltin
	case "hash":
		return hash
	case "enable":
		return enable
	case "alias":
		return alias
	case "unalias":
		return unalias
	case "umask":
		return umask
	case "ulimit":
		return ulimit
	case "times":
		return times
	case "caller":
		return caller
	case "help":
		return help
	case "history":
		return history
	case "fc":
		return fc
	case "bind":
		return bind
	case "compgen":
		return compgen
	case "complete":
		return complete
	case "compopt":
		return compopt
	}
	return nil
}

func statusOf(ok bool) int {
	if ok {
		return 0
	}
	return 1
}
