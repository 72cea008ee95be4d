package builtins

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/expand"
	"github.com/vbash-dev/vbash/internal/shell/parse"
	"github.com/vbash-dev/vbash/internal/system"
)

const completionSpec = "abcdefgjksuvo:A:G:W:F:C:X:P:S:"

// actions lists the kinds of name that -A takes, in the order in which they are
// generated, with the letters that some also have.
var actions = []struct {
	name   string
	letter byte
}{
	{"alias", 'a'}, {"arrayvar", 0}, {"binding", 0}, {"builtin", 'b'}, {"disabled", 0}, {"enabled", 0}, {"export", 'e'}, {"function", 0},
	{"helptopic", 0}, {"hostname", 0}, {"job", 'j'}, {"keyword", 'k'}, {"running", 0}, {"setopt", 0}, {"shopt", 0}, {"signal", 0},
	{"stopped", 0}, {"variable", 'v'}, {"command", 'c'}, {"file", 'f'}, {"user", 'u'}, {"group", 'g'}, {"service", 's'}, {"directory", 'd'},
}

var completionOptions = []string{"bashdefault", "default", "dirnames", "filenames", "noquote", "nosort", "nospace", "plusdirs"}

func (fs flags) given(letter byte, value string) bool {
	return slices.Contains(fs, flag{letter: letter, value: value})
}

// parseCompletion is parseFlags, and checks the values of -A and -o.
func parseCompletion(sh *shell.State, args []string, spec string) (flags, []string, bool) {
	opts, operands, ok := parseFlags(sh, args, spec)
	for _, f := range opts {
		known := false
		for _, a := range actions {
			known = known || a.name == f.value
		}
		if f.letter == 'A' && !known {
			return nil, nil, sh.Complain("%s: invalid action name", f.value) == 0
		} else if f.letter == 'o' && !slices.Contains(completionOptions, f.value) {
			return nil, nil, sh.Complain("%s: invalid option name", f.value) == 0
		}
	}
	return opts, operands, ok
}

func compgen(sh *shell.State, args []string) int {
	opts, operands, ok := parseCompletion(sh, args, completionSpec)
	if !ok {
		return statusUsage
	} else if len(args) == 1 {
		return 0
	}
	word := append(operands, "")[0]
	found := filterCompletions(sh, opts, word, completions(sh, opts, word))
	prefix, _ := opts.lookup('P')
	suffix, _ := opts.lookup('S')
	out := listing{sh: sh}
	for _, name := range found {
		out.printf("%s%s%s\n", prefix, name, suffix)
	}
	var more []string
	if opts.given('o', "plusdirs") || len(found) == 0 && opts.given('o', "dirnames") {
		more = namesOf(sh, "directory", word)
	} else if len(found) == 0 && opts.given('o', "default") {
		more = namesOf(sh, "file", word)
	}
	for _, name := range startingWith(more, word) {
		out.printf("%s\n", name)
	}
	return statusOf(len(out.buf) > 0) | out.flush()
}

func startingWith(names []string, word string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, word) })
}

func completions(sh *shell.State, opts flags, word string) (found []string) {
	for _, a := range actions {
		if opts.has(a.letter) || opts.given('A', a.name) {
			found = append(found, startingWith(namesOf(sh, a.name, word), word)...)
		}
	}
	if pattern, ok := opts.lookup('G'); ok {
		found = append(found, expand.Glob(sh, pattern)...)
	}
	if list, ok := opts.lookup('W'); ok {
		found = append(found, startingWith(expand.WordList(sh, list), word)...)
	}
	if name, ok := opts.lookup('F'); ok {
		found = append(found, callCompleter(sh, name, word)...)
	}
	if text, ok := opts.lookup('C'); ok {
		sh.Complain("warning: -C option may not work as you expect")
		if output := expand.Text(sh, "$("+text+" compgen "+shell.SingleQuote(word)+" '')"); output != "" {
			found = append(found, strings.Split(output, "\n")...)
		}
	}
	return found
}

func callCompleter(sh *shell.State, name, word string) []string {
	sh.Complain("warning: -F option may not work as you expect")
	f := sh.Functions.Find(name)
	if f == nil {
		sh.Errorf("completion: function `%s' not found", name)
		return nil
	}
	expand.SetList(sh, "COMP_WORDS", nil)
	for variable, value := range map[string]string{"COMP_CWORD": "-1", "COMP_LINE": "", "COMP_POINT": "0"} {
		expand.Set(sh, variable, value)
	}
	sh.Runner.Call(sh, f, []string{name, "compgen", word, ""})
	reply := slices.Clone(sh.Vars.Find("COMPREPLY").Values(&sh.Meter))
	for _, variable := range []string{"COMP_WORDS", "COMP_CWORD", "COMP_LINE", "COMP_POINT", "COMPREPLY"} {
		unsetVar(sh, variable, "", false)
	}
	return reply
}

func filterCompletions(sh *shell.State, opts flags, word string, found []string) []string {
	filter, ok := opts.lookup('X')
	if !ok {
		return found
	}
	keeps := strings.HasPrefix(filter, "!") && !strings.HasPrefix(filter, "!(")
	if keeps {
		filter = filter[1:]
	}
	pattern := expand.Compile(sh, expand.Join(sh, strings.Split(filter, "&"), word), sh.GlobFlags(shell.NocaseMatch))
	return slices.DeleteFunc(found, func(name string) bool { return pattern.Match(&sh.Meter, name) != keeps })
}

// namesOf lists the names of one kind. Those of files are in the directory of word.
func namesOf(sh *shell.State, kind, word string) (names []string) {
	keep := func(names []string, wanted func(name string) bool) []string {
		return slices.DeleteFunc(names, func(name string) bool { return !wanted(name) })
	}
	switch kind {
	case "alias":
		return slices.Sorted(maps.Keys(sh.Aliases.All()))
	case "variable", "arrayvar", "export":
		return keep(sh.Vars.Names(), func(name string) bool {
			v := sh.Vars.Find(name)
			return v.IsSet() && (kind != "arrayvar" || v.IsArray()) && (kind != "export" || v.Is(shell.Exported))
		})
	case "builtin", "helptopic", "enabled", "disabled":
		return keep(builtinNames(), func(name string) bool {
			return kind[0] != 'e' && kind[0] != 'd' || (Lookup(sh, name) == nil) == (kind[0] == 'd')
		})
	case "function":
		return sh.Functions.Names()
	case "keyword":
		return slices.Clone(parse.Keywords)
	case "user", "group":
		return []string{sh.Names.User}
	case "hostname":
		return []string{sh.Names.Host}
	case "file", "directory":
		dir, _ := path.Split(word)
		return keep(entriesOf(sh, dir), func(name string) bool { return kind == "file" || isDir(sh, name) })
	case "command":
		return commandNames(sh)
	}
	return rarerNamesOf(sh, kind)
}

func rarerNamesOf(sh *shell.State, kind string) (names []string) {
	switch kind {
	case "job", "running":
		for _, j := range listedJobs(sh) {
			names = append(names, strings.SplitN(j.Stmt.String(), " ", 2)[0])
		}
	case "setopt", "shopt":
		for _, o := range map[string][]shell.NamedOption{"setopt": shell.SetOptions, "shopt": shell.ShoptOptions}[kind] {
			names = append(names, o.Name)
		}
	case "signal":
		for condition := range shell.OnReturn + 1 {
			if condition == 0 || condition > system.MaxSignal || system.SignalName(condition) != "" {
				names = append(names, shell.TrapName(condition))
			}
		}
	}
	return names
}

// entriesOf lists a directory, given with its last slash, as paths that start with it.
func entriesOf(sh *shell.State, dir string) (names []string) {
	entries, _ := sh.FS.ReadDir(sh.Ctx, sh.Dirs.Absolute(dir+".")) // What cannot be listed completes to nothing.
	for _, e := range entries {
		sh.Meter.Alloc(32 + len(dir) + len(e.Name))
		names = append(names, dir+e.Name)
	}
	return names
}

func commandNames(sh *shell.State) []string {
	names := slices.Concat(namesOf(sh, "alias", ""), parse.Keywords, sh.Functions.Names(), namesOf(sh, "enabled", ""))
	for dir := range strings.SplitSeq(sh.Vars.Get("PATH"), ":") {
		for _, file := range entriesOf(sh, path.Clean(dir)+"/") {
			sh.Meter.Check()
			if info, err := sh.Files.Stat(file); err == nil && shell.Executable(info) {
				names = append(names, path.Base(file))
			}
		}
	}
	return names
}

// completionKey starts the notes of complete, which are only ever printed back:
// there is no terminal to complete on.
const completionKey = "complete "

func complete(sh *shell.State, args []string) (status int) {
	opts, names, ok := parseCompletion(sh, args, completionSpec+"prDEI")
	if !ok {
		return statusUsage
	}
	if letter := opts.last("DEI"); letter != 0 {
		names = []string{"-" + string(letter)}
	}
	defines := len(opts) > 0 && opts.last("pr") == 0 || len(opts) == 0 && len(names) > 0
	if len(names) == 0 && defines {
		return usage(sh, "complete")
	}
	for _, key := range slices.Sorted(maps.Keys(sh.Notes.All())) {
		if name, ok := strings.CutPrefix(key, completionKey); ok && len(args) == 1+len(opts) && opts.last("DEI") == 0 {
			names = append(names, name)
		}
	}
	for _, name := range names {
		switch spec, known := sh.Notes.All()[completionKey+name]; {
		case defines:
			sh.Notes.Set(completionKey+name, completionText(opts))
		case !known:
			status = sh.Complain("%s: no completion specification", name)
		case opts.has('r'):
			sh.Notes.Delete(completionKey + name)
		default:
			status |= sh.Print("complete " + spec + sh.Quote.IfNeeded(name) + "\n")
		}
	}
	return status
}

// completionText returns options as complete -p prints them, each with a space after it.
func completionText(opts flags) (text string) {
	for _, option := range completionOptions {
		if opts.given('o', option) {
			text += "-o " + option + " "
		}
	}
	for _, a := range actions {
		if chosen := opts.has(a.letter) || opts.given('A', a.name); chosen && a.letter != 0 {
			text += "-" + string(a.letter) + " "
		} else if chosen {
			text += "-A " + a.name + " "
		}
	}
	for _, letter := range []byte("GWPSXCF") {
		if value, ok := opts.lookup(letter); ok && letter == 'F' {
			text += "-F " + value + " "
		} else if ok {
			text += "-" + string(letter) + " " + shell.SingleQuote(value) + " "
		}
	}
	return text
}

func compopt(sh *shell.State, args []string) (status int) {
	opts, names, ok := parseCompletion(sh, args, "+o:")
	if !ok {
		return statusUsage
	} else if len(names) == 0 {
		return sh.Complain("not currently executing completion function")
	}
	for _, name := range names {
		spec, known := sh.Notes.All()[completionKey+name]
		if !known {
			status = sh.Complain("%s: no completion specification", name)
			continue
		}
		var kept, shown string
		for _, option := range completionOptions {
			var on bool
			spec, on = strings.CutPrefix(spec, "-o "+option+" ")
			if opts.given('o', option) || on && !slices.Contains(opts, flag{'o', true, option}) {
				kept, shown = kept+"-o "+option+" ", shown+"-o "+option+" "
			} else {
				shown += "+o " + option + " "
			}
		}
		sh.Notes.Set(completionKey+name, kept+spec)
		if len(opts) == 0 {
			status |= sh.Print("compopt " + shown + name + "\n")
		}
	}
	return status
}
