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
	dynCommands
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
		"MACHTYPE": "x86_64-pc-linux-gnu", "IFS": DefaultIFS, "OPTERR": "1", "OPTIND": "1", "PS4": "+ ", "PATH": defaultPath,
		"SHELL": "/bin/bash", "TERM": "dumb", "UID": "1000", "EUID": "1000", "PPID": "1",
	} {
		vars[name] = &Var{Attrs: isSet, text: text}
	}
	for name, kind := range map[string]dynamic{
		"_": dynLastArg, "RANDOM": dynRandom, "SRANDOM": dynSRandom, "SECONDS": dynSeconds, "EPOCHSECONDS": dynEpochSeconds,
		"EPOCHREALTIME": dynEpochRealtime, "LINENO": dynLine, "BASHPID": dynPid, "BASH_SUBSHELL": dynSubshell,
		"BASH_COMMAND": dynCommand, "BASH_ARGV0": dynArgv0, "SHELLOPTS": dynShellOpts, "BASHOPTS": dynBashOpts,
		"PIPESTATUS": dynPipeStatus, "FUNCNAME": dynFuncName, "BASH_SOURCE": dynSource, "BASH_LINENO": dynCallLines,
		"DIRSTACK": dynDirStack, "BASH_ALIASES": dynAliases, "BASH_CMDS": dynCommands, "BASH_ARGC": dynArgc, "BASH_ARGV": dynArgv,
	} {
		vars[name] = &Var{dynamic: kind}
	}
	for _, name := range []string{"BASH_ALIASES", "BASH_CMDS"} {
		vars[name].Attrs, vars[name].assoc = Associative, &Assoc{}
	}
	vars["DIRSTACK"].Attrs, vars["DIRSTACK"].list = Indexed, &Array{}
	for _, name := range []string{"UID", "EUID", "PPID", "SHELLOPTS", "BASHOPTS"} {
		vars[name].Attrs |= ReadOnly
	}
	for _, name := range []string{"UID", "EUID", "PPID", "OPTIND", "RANDOM", "SRANDOM", "BASHPID"} {
		vars[name].Attrs |= Integer
	}
	return vars
})

// IsBuiltin reports whether a variable is one of the shell's own, as it began.
func (vars *Variables) IsBuiltin(name string) bool {
	v := vars.binding(name)
	return v != nil && (v.dynamic != 0 || v == builtinVars()[name])
}

// Listed is Find for a list of all the variables, in which bash does not compute DIRSTACK.
func (vars *Variables) Listed(name string) *Var {
	if v := vars.binding(name); v != nil && v.dynamic == dynDirStack {
		return arrayVar(nil)
	}
	return vars.Find(name)
}

func arrayVar(values []string) *Var {
	return &Var{Attrs: Indexed | isSet, list: &Array{dense: values}}
}

// tableVar shows one of the shell's tables, which in bash has so many buckets, as an array.
func tableVar[V any](t *table[V], buckets uint32, text func(V) string) *Var {
	assoc := &Assoc{initial: buckets}
	for _, name := range t.names() {
		assoc.set(name, text(t.entries[name]))
	}
	return &Var{Attrs: Associative | isSet, assoc: assoc}
}

// assignDynamicElement passes an assignment to an element on to what the array shows.
func (vars *Variables) assignDynamicElement(v *Var, index int64, key, text string) {
	switch sh := vars.sh; {
	case v.dynamic == dynAliases:
		sh.Aliases.Set(key, text)
	case v.dynamic == dynCommands:
		sh.Paths.Remember(key, Hashed{Path: text})
	case v.dynamic == dynDirStack && index >= 1 && index <= int64(len(sh.Dirs.Stack)):
		stack := slices.Clone(sh.Dirs.Stack)
		stack[index-1] = text
		sh.Dirs.SetStack(stack)
	}
}

func (vars *Variables) compute(v *Var) *Var {
	switch v.dynamic {
	case dynAliases:
		return tableVar(&vars.sh.Aliases.table, 64, func(text string) string { return text })
	case dynFuncName:
		if !vars.InFunction() {
			return &Var{Attrs: Indexed, list: &Array{}}
		}
	case dynCommands:
		return tableVar(&vars.sh.Paths.table, 256, func(h Hashed) string { return h.Path })
	}
	if v.dynamic >= dynPipeStatus {
		return arrayVar(vars.computeList(v.dynamic))
	}
	return &Var{Attrs: v.Attrs | isSet, text: vars.computeText(v.dynamic)}
}

func (vars *Variables) computeText(kind dynamic) string {
	sh := vars.sh
	switch kind {
	case dynRandom:
		return strconv.Itoa(vars.nextRandom())
	case dynSRandom:
		return strconv.FormatUint(uint64(vars.random32()), 10)
	case dynSeconds:
		return strconv.FormatInt(sh.Now().Unix()-vars.started.Unix(), 10)
	case dynEpochSeconds:
		return strconv.FormatInt(sh.Now().Unix(), 10)
	case dynEpochRealtime:
		now := sh.Now()
		return fmt.Sprintf("%d.%06d", now.Unix(), now.Nanosecond()/1000)
	case dynLine:
		return strconv.Itoa(sh.At.Line)
	case dynPid:
		return strconv.Itoa(sh.Proc.Pid)
	case dynSubshell:
		return strconv.Itoa(sh.Depth.Subshells)
	case dynCommand:
		if sh.At.Stmt == nil {
			return ""
		}
		return sh.At.Stmt.Head()
	case dynArgv0:
		return sh.Params.Name
	case dynShellOpts:
		return sh.Options.enabled(SetOptions)
	case dynBashOpts:
		return sh.Options.enabled(ShoptOptions)
	}
	return sh.Params.LastArg
}

func (vars *Variables) computeList(kind dynamic) []string {
	sh := vars.sh
	var list []string
	switch kind {
	case dynPipeStatus:
		for _, status := range sh.PipeStatus {
			list = append(list, strconv.Itoa(status))
		}
		return list
	case dynDirStack:
		return append([]string{sh.Dirs.Logical}, sh.Dirs.Stack...)
	}
	for f := sh.At.Frame; f != nil; f = f.Caller {
		switch {
		case kind == dynFuncName && vars.InFunction():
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

func (vars *Variables) assignDynamic(v *Var, text string) {
	if v.dynamic == dynLastArg { // Scripts read into _ what they do not want.
		return
	}
	sh := vars.sh
	n, _ := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	switch v.dynamic {
	case dynRandom:
		vars.seed, vars.lastRandom = uint32(n), 0
		if vars.seed == 0 {
			vars.seed = 123459876
		}
	case dynSeconds:
		vars.started = time.Unix(sh.Now().Unix()-n, 0)
	case dynSubshell:
		sh.Depth.Subshells = int(n)
	case dynArgv0:
		sh.Params.Name = text
	}
}

func (vars *Variables) random32() uint32 {
	var b [4]byte
	vars.sh.Random(b[:])
	return binary.LittleEndian.Uint32(b[:])
}

// nextRandom is the minimal standard generator, folded to 15 bits, so that a
// seeded RANDOM gives bash's numbers.
func (vars *Variables) nextRandom() int {
	const modulus = 1<<31 - 1
	if vars.seed == 0 {
		vars.seed = vars.random32()
	}
	for {
		vars.seed = uint32(max(uint64(vars.seed)*16807%modulus, 1))
		if n := int((vars.seed>>16 ^ vars.seed) & 32767); n != vars.lastRandom {
			vars.lastRandom = n
			return n
		}
	}
}

// Started returns when the shell began, as SECONDS counts.
func (vars *Variables) Started() time.Time { return vars.started }
