package shell

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// dynamic names a variable whose value is computed each time that it is read.
type dynamic uint8

const (
	dynLastArg dynamic = iota + 1
	dynRandom
	dynSRandom
	dynSeconds
	dynEpochSeconds
	dynEpochRealtime
	dynLine
	dynPid
	dynSubshell
	dynCommand
	dynArgv0
	dynShellOpts
	dynBashOpts
	dynPipeStatus
	dynFuncName
	dynSource
	dynCallLines
	dynDirStack
	dynAliases
	dynArgc
	dynArgv
)

// Version is the version of bash that the shell follows.
const Version = "5.2.15(1)-release"

// builtinVars is the table that every shell starts from.
var builtinVars = sync.OnceValue(func() map[string]*Var {
	vars := map[string]*Var{
		"OLDPWD": {Attrs: Exported},
		"GROUPS": arrayVar([]string{"1000"}),
		"BASH_VERSINFO": {
			Attrs: Indexed | ReadOnly | isSet, list: &Array{dense: []string{"5", "2", "15", "1", "release", "x86_64-pc-linux-gnu"}},
		},
	}
	for name, text := range map[string]string{
		"BASH": "/usr/bin/bash", "BASH_VERSION": Version, "HOSTNAME": "localhost", "HOSTTYPE": "x86_64", "OSTYPE": "linux-gnu",
		"MACHTYPE": "x86_64-pc-linux-gnu", "IFS": " \t\n", "OPTERR": "1", "OPTIND": "1", "PS4": "+ ", "PATH": defaultPath,
		"SHELL": "/bin/bash", "TERM": "dumb", "UID": "1000", "EUID": "1000", "PPID": "1",
	} {
		vars[name] = &Var{Attrs: isSet, text: text}
	}
	for name, kind := range map[string]dynamic{
		"_": dynLastArg, "RANDOM": dynRandom, "SRANDOM": dynSRandom, "SECONDS": dynSeconds, "EPOCHSECONDS": dynEpochSeconds,
		"EPOCHREALTIME": dynEpochRealtime, "LINENO": dynLine, "BASHPID": dynPid, "BASH_SUBSHELL": dynSubshell,
		"BASH_COMMAND": dynCommand, "BASH_ARGV0": dynArgv0, "SHELLOPTS": dynShellOpts, "BASHOPTS": dynBashOpts,
		"PIPESTATUS": dynPipeStatus, "FUNCNAME": dynFuncName, "BASH_SOURCE": dynSource, "BASH_LINENO": dynCallLines,
		"DIRSTACK": dynDirStack, "BASH_ALIASES": dynAliases, "BASH_ARGC": dynArgc, "BASH_ARGV": dynArgv,
	} {
		vars[name] = &Var{dynamic: kind}
	}
	vars["BASH_ALIASES"].Attrs, vars["BASH_ALIASES"].assoc = Associative, &Assoc{}
	for _, name := range []string{"UID", "EUID", "PPID", "SHELLOPTS", "BASHOPTS"} {
		vars[name].Attrs |= ReadOnly
	}
	for _, name := range []string{"UID", "EUID", "PPID", "OPTIND", "RANDOM", "SRANDOM", "BASHPID"} {
		vars[name].Attrs |= Integer
	}
	return vars
})

// IsBuiltin reports whether a variable is one of the shell's own, as it began.
func (sh *State) IsBuiltin(name string) bool {
	v := sh.binding(name)
	return v != nil && (v.dynamic != 0 || v == builtinVars()[name])
}

func arrayVar(values []string) *Var {
	return &Var{Attrs: Indexed | isSet, list: &Array{dense: values}}
}

func (sh *State) compute(v *Var) *Var {
	if v.dynamic == dynAliases {
		aliases := &Assoc{}
		for _, name := range sh.aliases.names() {
			aliases.set(name, sh.aliases.entries[name])
		}
		return &Var{Attrs: Associative | isSet, assoc: aliases}
	}
	if v.dynamic >= dynPipeStatus {
		return arrayVar(sh.computeList(v.dynamic))
	}
	return &Var{Attrs: v.Attrs | isSet, text: sh.computeText(v.dynamic)}
}

func (sh *State) computeText(kind dynamic) string {
	switch kind {
	case dynRandom:
		return strconv.Itoa(sh.nextRandom())
	case dynSRandom:
		return strconv.FormatUint(uint64(sh.random32()), 10)
	case dynSeconds:
		return strconv.FormatInt(sh.Now().Unix()-sh.started.Unix(), 10)
	case dynEpochSeconds:
		return strconv.FormatInt(sh.Now().Unix(), 10)
	case dynEpochRealtime:
		now := sh.Now()
		return fmt.Sprintf("%d.%06d", now.Unix(), now.Nanosecond()/1000)
	case dynLine:
		return strconv.Itoa(sh.Line)
	case dynPid:
		return strconv.Itoa(sh.Proc.Pid)
	case dynSubshell:
		return strconv.Itoa(sh.Subshell)
	case dynCommand:
		if sh.Current == nil {
			return ""
		}
		return sh.Current.Head()
	case dynArgv0:
		return sh.Name
	case dynShellOpts:
		return sh.Options.enabled(SetOptions)
	case dynBashOpts:
		return sh.Options.enabled(ShoptOptions)
	}
	return sh.LastArg
}

func (sh *State) computeList(kind dynamic) []string {
	var list []string
	switch kind {
	case dynPipeStatus:
		for _, status := range sh.PipeStatus {
			list = append(list, strconv.Itoa(status))
		}
		return list
	case dynDirStack:
		return append([]string{sh.PWD}, sh.DirList...)
	}
	for f := sh.Frame; f != nil; f = f.Caller {
		switch {
		case kind == dynFuncName && sh.InFunction():
			list = append(list, f.Name)
		case kind == dynSource:
			list = append(list, f.Source)
		case kind == dynCallLines:
			list = append(list, strconv.Itoa(f.CallLine))
		case kind == dynArgc && sh.Options.Has(Extdebug):
			list = append(list, strconv.Itoa(len(f.Args)))
		case kind == dynArgv && sh.Options.Has(Extdebug):
			for _, arg := range slices.Backward(f.Args) {
				list = append(list, arg)
			}
		}
	}
	return list
}

func (sh *State) assignDynamic(v *Var, text string) {
	n, _ := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	switch v.dynamic {
	case dynRandom:
		sh.seed, sh.lastRandom = uint32(n), 0
		if sh.seed == 0 {
			sh.seed = 123459876
		}
	case dynSeconds:
		sh.started = time.Unix(sh.Now().Unix()-n, 0)
	case dynSubshell:
		sh.Subshell = int(n)
	case dynArgv0:
		sh.Name = text
	}
}

func (sh *State) random32() uint32 {
	var b [4]byte
	sh.Random(b[:])
	return binary.LittleEndian.Uint32(b[:])
}

// nextRandom is the minimal standard generator, folded to 15 bits, so that a
// seeded RANDOM gives bash's numbers.
func (sh *State) nextRandom() int {
	const modulus = 1<<31 - 1
	if sh.seed == 0 {
		sh.seed = sh.random32()
	}
	for {
		sh.seed = uint32(max(uint64(sh.seed)*16807%modulus, 1))
		if n := int((sh.seed>>16 ^ sh.seed) & 32767); n != sh.lastRandom {
			sh.lastRandom = n
			return n
		}
	}
}

// Started returns when the shell began, as SECONDS counts.
func (sh *State) Started() time.Time { return sh.started }
