package builtins

import (
	"maps"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/parse"
	"github.com/vbash-dev/vbash/vfs"
)

// meaning is one thing that a command's name stands for.
type meaning struct {
	kind        string // alias, keyword, function, builtin or file
	brief, long string // as command -v and type print it
}

// meanings lists what a name stands for, in the order that the shell tries.
func meanings(sh *shell.State, name, search string, all bool) []meaning {
	var list []meaning
	if text, ok := sh.Aliases.All()[name]; ok && sh.Options.Has(shell.ExpandAliases) {
		list = append(list, meaning{"alias", "alias " + name + "=" + shell.SingleQuote(text), "is aliased to `" + text + "'"})
	}
	if slices.Contains(parse.Keywords, name) {
		list = append(list, meaning{"keyword", name, "is a shell keyword"})
	}
	if f := sh.Functions.Find(name); f != nil {
		list = append(list, meaning{"function", name, "is a function\n" + f.String()})
	}
	if Lookup(sh, name) != nil && IsSpecial(name) && sh.Options.Has(shell.Posix) {
		list = append(list, meaning{"builtin", name, "is a special shell builtin"})
	} else if Lookup(sh, name) != nil {
		list = append(list, meaning{"builtin", name, "is a shell builtin"})
	}
	file := func(path string) { list = append(list, meaning{"file", path, "is " + path}) }
	switch h, hashed := sh.Paths.Remembered()[name]; {
	case strings.Contains(name, "/"):
		if info, err := sh.Files.Stat(name); err == nil && shell.Executable(info) {
			file(name)
		}
	case all:
		sh.Paths.Candidates(name, search, func(path string, info vfs.Info) bool {
			if shell.Executable(info) {
				file(path)
			}
			return true
		})
	case hashed:
		sh.Paths.Remember(name, shell.Hashed{Path: h.Path, Hits: h.Hits + 1})
		list = append(list, meaning{"file", h.Path, "is hashed (" + h.Path + ")"})
	case sh.Paths.Search(name, search) != "":
		file(sh.Paths.Search(name, search))
	}
	return list
}

// describeCommands does command -v and -V.
func describeCommands(sh *shell.State, names []string, search string, verbose bool) int {
	status := 1
	for _, name := range names {
		switch list := meanings(sh, name, search, false); {
		case len(list) > 0 && verbose:
			status = sh.Print(name + " " + list[0].long + "\n")
		case len(list) > 0:
			status = sh.Print(list[0].brief + "\n")
		case verbose:
			sh.Complain("%s: not found", name)
		}
	}
	return status
}

func typeBuiltin(sh *shell.State, args []string) (status int) {
	opts, names, ok := parseFlags(sh, args, "afptP")
	if !ok {
		return statusUsage
	}
	form := opts.last("ptP")
	for _, name := range names {
		list := slices.DeleteFunc(meanings(sh, name, sh.Vars.Get("PATH"), opts.has('a')), func(m meaning) bool {
			return opts.has('f') && m.kind == "function" || opts.has('P') && m.kind != "file"
		})
		if len(list) == 0 {
			status = 1
			if form == 0 {
				sh.Complain("%s: not found", name)
			}
		} else if !opts.has('a') {
			list = list[:1]
		}
		for _, m := range list {
			switch {
			case form == 0:
				status |= sh.Print(name + " " + m.long + "\n")
			case form == 't':
				status |= sh.Print(m.kind + "\n")
			case m.kind == "file":
				status |= sh.Print(m.brief + "\n")
			}
		}
	}
	return status
}

func hash(sh *shell.State, args []string) (status int) {
	opts, names, ok := parseFlags(sh, args, "dlp:rt")
	switch {
	case !ok:
		return statusUsage
	case !sh.Options.Has(shell.HashAll):
		return sh.Complain("hashing disabled")
	case opts.has('r'):
		sh.Paths.Forget()
	case len(names) == 0 && opts.last("dt") != 0:
		return sh.Complain("-%c: option requires an argument", opts.last("dt"))
	case len(names) == 0:
		return listHashed(sh, opts.has('l'))
	}
	for _, name := range names {
		status |= hashName(sh, opts, name, len(names) > 1)
	}
	return status
}

func hashName(sh *shell.State, opts flags, name string, several bool) int {
	h, known := sh.Paths.Remembered()[name]
	path, given := opts.lookup('p')
	switch {
	case opts.last("dt") != 0 && !known:
		return sh.Complain("%s: not found", name)
	case opts.has('t') && opts.has('l'):
		return sh.Print("builtin hash -p " + h.Path + " " + name + "\n")
	case opts.has('t') && several:
		return sh.Print(name + "\t" + h.Path + "\n")
	case opts.has('t'):
		return sh.Print(h.Path + "\n")
	case opts.has('d'):
		path = ""
	case given:
	case strings.Contains(name, "/") || sh.Functions.Find(name) != nil || Lookup(sh, name) != nil:
		return 0
	default:
		path = sh.Paths.Search(name, sh.Vars.Get("PATH"))
		if path == "" {
			return sh.Complain("%s: not found", name)
		}
	}
	sh.Paths.Remember(name, shell.Hashed{Path: path})
	return 0
}

func listHashed(sh *shell.State, asCommands bool) int {
	out, table := listing{sh: sh}, sh.Paths.Remembered()
	if len(table) == 0 && !asCommands {
		out.printf("hash: hash table empty\n")
	} else if !asCommands {
		out.printf("hits\tcommand\n")
	}
	for _, name := range shell.InHashOrder(slices.Collect(maps.Keys(table)), 256) {
		if h := table[name]; asCommands {
			out.printf("builtin hash -p %s %s\n", h.Path, name)
		} else {
			out.printf("%4d\t%s\n", h.Hits, h.Path)
		}
	}
	return out.flush()
}

// disabledKey starts the notes of the builtins that enable -n turned off.
const disabledKey = "enable "

func enable(sh *shell.State, args []string) (status int) {
	opts, names, ok := parseFlags(sh, args, "adnpsf:")
	if !ok {
		return statusUsage
	} else if opts.last("df") != 0 {
		sh.Complain("dynamic loading not available")
		return statusUsage
	}
	for _, name := range names {
		switch {
		case find(name) == nil:
			status = sh.Complain("%s: not a shell builtin", name)
		case opts.has('n'):
			sh.Notes.Set(disabledKey+name, "off")
		default:
			sh.Notes.Delete(disabledKey + name)
		}
	}
	out := listing{sh: sh}
	for _, name := range builtinNames() {
		switch disabled := Lookup(sh, name) == nil; {
		case len(names) > 0 || opts.has('s') && !IsSpecial(name) || !opts.has('a') && disabled != opts.has('n'):
		case disabled:
			out.printf("enable -n %s\n", name)
		default:
			out.printf("enable %s\n", name)
		}
	}
	return status | out.flush()
}

func alias(sh *shell.State, args []string) (status int) {
	opts, args, ok := parseFlags(sh, args, "p")
	if !ok {
		return statusUsage
	}
	if len(args) == 0 || opts.has('p') {
		args = append(slices.Sorted(maps.Keys(sh.Aliases.All())), args...)
	}
	for _, arg := range args {
		name, text, defines := strings.Cut(arg, "=")
		switch old, known := sh.Aliases.All()[arg]; {
		case defines && name != "" && strings.ContainsAny(name, " \t\n/$`'\"\\|&;()<>"):
			status = sh.Complain("`%s': invalid alias name", name)
		case defines && name != "":
			sh.Aliases.Set(name, text)
		case !known:
			status = sh.Complain("%s: not found", arg)
		case strings.HasPrefix(name, "-"):
			status |= sh.Print("alias -- " + name + "=" + shell.SingleQuote(old) + "\n")
		default:
			status |= sh.Print("alias " + name + "=" + shell.SingleQuote(old) + "\n")
		}
	}
	return status
}

func unalias(sh *shell.State, args []string) (status int) {
	opts, names, ok := parseFlags(sh, args, "a")
	switch {
	case !ok:
		return statusUsage
	case opts.has('a'):
		names = slices.Collect(maps.Keys(sh.Aliases.All()))
	case len(names) == 0:
		return usage(sh, "unalias")
	}
	for _, name := range names {
		if _, known := sh.Aliases.All()[name]; !known {
			status = sh.Complain("%s: not found", name)
		}
		sh.Aliases.Delete(name)
	}
	return status
}

func caller(sh *shell.State, args []string) int {
	args, ok := operandsOf(sh, args)
	if !ok {
		return statusUsage
	}
	out, frame := listing{sh: sh}, sh.At.Frame
	if len(args) == 0 && frame != nil {
		source := "NULL"
		if frame.Caller != nil {
			source = frame.Caller.Source
		}
		out.printf("%d %s\n", frame.CallLine, source)
		return out.flush()
	} else if frame == nil {
		return 1
	}
	n, ok := shell.ParseInteger(args[0])
	if !ok {
		return badUsage(sh, "caller", "%s: invalid number", args[0])
	}
	for ; n > 0 && frame.Caller != nil; n-- {
		frame = frame.Caller
	}
	if frame.Caller == nil || n < 0 {
		return 1
	}
	out.printf("%d %s %s\n", frame.CallLine, frame.Caller.Name, frame.Caller.Source)
	return out.flush()
}
