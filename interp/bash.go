package interp

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/builtins"
	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/ast"
	"github.com/vbash-dev/vbash/internal/shell/expand"
	"github.com/vbash-dev/vbash/internal/shell/parse"
	"github.com/vbash-dev/vbash/vfs"
)

// Programs returns the commands that are the shell itself, or one of its builtins.
func Programs() []commands.Command {
	return []commands.Command{
		{Name: "bash", Summary: "Run a script in a new shell.", Run: runBash},
		{Name: "sh", Summary: "Run a script in a new shell, with the echo and messages of Debian's sh.", Run: runBash},
		{Name: "test", Summary: "Check files and compare values.", Run: asProgram("test")},
		{Name: "[", Summary: "Check files and compare values, up to a last ].", Run: asProgram("[")},
		{Name: "kill", Summary: "Send a signal to a process.", Run: asProgram("kill")},
	}
}

// inNewShell runs body in a shell that inherits only what a process would.
func inNewShell(ctx context.Context, p *commands.Process, body func(sh *shell.State)) error {
	v, ok := p.System.(*commandView)
	if !ok {
		v = &p.System.(*gate).view
	}
	sh := v.sh.Fork(ctx)
	if v.last {
		sh.TakeOver(v.sh)
	}
	sh.Proc.Exec(&v.image)
	return commands.ExitStatus(runProcess(sh, func() {
		sh.Descend()
		restart(sh, v.Environ())
		body(sh)
	}))
}

func asProgram(name string) func(context.Context, *commands.Process) error {
	return func(ctx context.Context, p *commands.Process) error {
		return inNewShell(ctx, p, func(sh *shell.State) {
			sh.Params.Name = name
			if len(p.Args) == 2 && p.Args[1] == "--help" && name != "test" {
				sh.Status = builtins.Lookup(nil, "help")(sh, []string{"help", name})
				return
			}
			sh.Status = builtins.Lookup(nil, name)(sh, slices.Concat([]string{name}, p.Args[1:]))
		})
	}
}

// restart turns the shell into a new bash with the given environment.
func restart(sh *shell.State, env []string) {
	for _, text := range sh.Restart(env) {
		p := parse.New(&sh.Meter, text, 0)
		p.Options.Extglob = true
		// Only a lone definition counts: nothing that follows it may run.
		if list, err := p.Next(); err == nil && len(list) == 1 && p.Done() {
			if f, ok := list[0].Cmd.(*ast.Function); ok {
				sh.Functions.Set(f.Name, &shell.Function{Function: f, Source: "environment", Exported: true})
			}
		}
	}
	for _, entry := range env {
		switch name, list, _ := strings.Cut(entry, "="); name {
		case "SHELLOPTS":
			importOptions(sh, name, list, shell.SetOptions)
		case "BASHOPTS":
			importOptions(sh, name, list, shell.ShoptOptions)
		case "POSIXLY_CORRECT":
			sh.SetOption(shell.Posix, true)
		}
	}
}

func importOptions(sh *shell.State, variable, list string, table []shell.NamedOption) {
	sh.Vars.Own(variable).Attrs |= shell.Exported
	for name := range strings.SplitSeq(list, ":") {
		if option, ok := shell.FindOption(table, name); ok {
			sh.SetOption(option, true)
		}
	}
}

func runBash(ctx context.Context, p *commands.Process) error {
	return inNewShell(ctx, p, func(sh *shell.State) {
		sh.Params.Name, sh.Params.LastArg = p.Args[0], p.Args[0]
		sh.Options.Set(shell.Dash, path.Base(sh.Params.Name) == "sh")
		start := parseStartup(sh, p.Args[1:])
		sh.Status = start.run(sh)
	})
}

// startup is how a shell was asked to begin.
type startup struct {
	command, stdin bool
	noRC           bool
	asFile         bool // the text of -c is that of the file $0, which cmd/vbash read from the host
	rcFile         string
	operands       []string
}

const bashUsage = `Usage:	bash [long option] [option] ...
	bash [long option] [option] script-file ...
Long options: --help --init-file --login --noediting --noprofile --norc --posix --rcfile --verbose --version
Options: -c command, -i, -l, -s, -O shopt_option, and those of set: -abefhkmnptuvxBCEHPT, -o option
`

func badStartup(sh *shell.State, message string) {
	sh.Eprint(sh.Params.Name + ": " + message)
	sh.Exit(2)
}

func parseStartup(sh *shell.State, args []string) (s startup) {
	for len(args) > 0 && len(args[0]) > 2 && strings.HasPrefix(args[0], "--") {
		args = s.longOption(sh, args[0], args[1:])
	}
	for len(args) > 0 && args[0] != "" && (args[0][0] == '-' || args[0][0] == '+') {
		cluster := args[0]
		args = args[1:]
		if cluster == "-" || cluster == "--" {
			break
		}
		for _, letter := range []byte(cluster[1:]) {
			args = s.shortOption(sh, cluster[0], letter, args)
		}
	}
	s.operands = args
	return s
}

func (s *startup) longOption(sh *shell.State, name string, rest []string) []string {
	switch name {
	case "--help":
		sh.Exit(sh.Print("GNU bash, version " + shell.Version + "-(x86_64-pc-linux-gnu)\n" + bashUsage))
	case "--version":
		sh.Exit(sh.Print("GNU bash, version " + shell.Version + " (x86_64-pc-linux-gnu)\n"))
	case "--posix":
		sh.SetOption(shell.Posix, true)
	case "--verbose":
		sh.SetOption(shell.Verbose, true)
	case "--login":
		sh.SetOption(shell.LoginShell, true)
	case "--norc", "--noprofile":
		s.noRC = true
	case "--as-file":
		s.asFile = true
	case "--noediting": // There is no line editor to turn off.
	case "--rcfile", "--init-file":
		if len(rest) == 0 {
			badStartup(sh, name[2:]+": option requires an argument\n")
		}
		s.rcFile, rest = rest[0], rest[1:]
	default:
		badStartup(sh, name+": invalid option\n"+bashUsage)
	}
	return rest
}

func (s *startup) shortOption(sh *shell.State, sign, letter byte, rest []string) []string {
	option, ok := shell.FindLetter(letter)
	switch letter {
	case 'c':
		s.command = true
		return rest
	case 's':
		s.stdin = true
		return rest
	case 'i':
		option = shell.Interactive
	case 'l':
		option = shell.LoginShell
	case 'o', 'O':
		table, kind, lister := shell.SetOptions, "option name", []string{"set", string([]byte{sign, 'o'})}
		if letter == 'O' {
			table, kind, lister = shell.ShoptOptions, "shell option name", []string{"shopt"}
		}
		if len(rest) == 0 {
			builtins.Lookup(nil, lister[0])(sh, lister)
			return nil
		}
		option, ok = shell.FindOption(table, rest[0])
		if !ok {
			badStartup(sh, "line 0: "+rest[0]+": invalid "+kind+"\n")
		}
		rest = rest[1:]
	default:
		if !ok {
			badStartup(sh, string([]byte{sign, letter})+": invalid option\n"+bashUsage)
		}
	}
	sh.SetOption(option, sign == '-')
	return rest
}

func (s *startup) runFile(sh *shell.State, text string, args []string) int {
	sh.Params.Name = args[0]
	sh.Params.Set(args[1:])
	s.readStartupFiles(sh)
	sh.At.Frame = &shell.Frame{Name: "main", Source: args[0], Args: args[1:]}
	return runScript(sh, shell.Script{Text: text, Line: 1, Main: true}, nil)
}

func (s *startup) run(sh *shell.State) int {
	switch args := s.operands; {
	case s.command && len(args) == 0:
		badStartup(sh, "-c: option requires an argument\n")
	case s.command && s.asFile && len(args) > 1:
		return s.runFile(sh, args[0], args[1:])
	case s.command:
		if len(args) > 1 {
			sh.Params.Name = args[1]
			sh.Params.Set(args[2:])
		}
		sh.Input = shell.FromString
		s.readStartupFiles(sh)
		return runCommandString(sh, args[0])
	case len(args) > 0 && !s.stdin:
		return s.runFile(sh, readScriptFile(sh, args[0]), args)
	}
	sh.Params.Set(s.operands)
	sh.Input = shell.FromStdin
	s.readStartupFiles(sh)
	text, _ := sh.Files.ReadAll(sh.Files.Get(0), sh.Meter.Budget().Limits.Script) // As in bash, what cannot be read is an empty script.
	input := shell.NewText(sh.Ctx, "")
	sh.Files.SetOwnStdin(shell.NewStream(input))
	keepHistory(sh, "-r")
	status := runScript(sh, shell.Script{Text: text, Line: 1, Main: true}, input)
	keepHistory(sh, "-a")
	return status
}

// keepHistory reads or appends to an interactive shell's history file.
func keepHistory(sh *shell.State, option string) {
	if sh.Options.Has(shell.Interactive) && sh.Vars.Get("HISTFILE") != "" {
		builtins.Lookup(nil, "history")(sh, []string{"history", option})
	}
}

// runCommandString runs the script of bash -c.
func runCommandString(sh *shell.State, text string) int {
	sh.Input = shell.FromString
	sh.Vars.Set("BASH_EXECUTION_STRING", text)
	return runScript(sh, shell.Script{Text: text, Line: 1, Origin: "-c", Main: true, Final: true}, nil)
}

func readScriptFile(sh *shell.State, name string) string {
	file := name
	if _, err := sh.Files.Stat(name); err != nil && !strings.Contains(name, "/") {
		file = cmp.Or(sh.Paths.Search(name, sh.Vars.Get("PATH")), name)
	}
	text, err := sh.Files.ReadScript(file)
	line, _, _ := strings.Cut(text[:min(len(text), 80)], "\n")
	switch {
	case err != nil && sh.Options.Has(shell.Dash):
		badStartup(sh, "0: cannot open "+name+": "+strings.TrimSuffix(vfs.Reason(err), " or directory")+"\n")
	case errors.Is(err, fs.ErrNotExist):
		sh.Errorf("%s: %s", name, vfs.Reason(err))
		sh.Exit(127)
	case errors.Is(err, vfs.ErrIsDir):
		sh.Eprint(name + ": " + name + ": Is a directory\n")
		sh.Exit(126)
	case err != nil:
		sh.Errorf("%s: %s", name, vfs.Reason(err))
		sh.Exit(126)
	case strings.Contains(line, "\x00"):
		sh.Eprint(name + ": " + name + ": cannot execute binary file\n")
		sh.Exit(126)
	}
	return text
}

// readStartupFiles sources what bash would before its first command.
func (s *startup) readStartupFiles(sh *shell.State) {
	home := sh.Vars.Get("HOME")
	interactive := sh.Options.Has(shell.Interactive)
	if interactive {
		sh.Eprint("bash: cannot set terminal process group (-1): Inappropriate ioctl for device\nbash: no job control in this shell\n")
		for _, option := range []shell.Option{shell.ExpandAliases, shell.History, shell.Emacs, shell.HistExpand} {
			sh.SetOption(option, true)
		}
		for name, value := range map[string]string{"PS1": `\s-\v\$ `, "PS2": "> ", "HISTFILE": home + "/.bash_history"} {
			if !sh.Vars.Find(name).IsSet() {
				sh.Vars.Set(name, value)
			}
		}
	}
	switch {
	case s.noRC:
	case sh.Options.Has(shell.LoginShell):
		sourceFirst(sh, "/etc/profile")
		sourceFirst(sh, home+"/.bash_profile", home+"/.bash_login", home+"/.profile")
	case interactive:
		sourceFirst(sh, cmp.Or(s.rcFile, home+"/.bashrc"))
	}
	if file := sh.Vars.Get("BASH_ENV"); file != "" && !interactive && !sh.Options.Has(shell.Dash) && !sh.Options.Has(shell.Posix) {
		sourceFirst(sh, expand.Text(sh, file))
	}
}

// sourceFirst sources the first of the files that exists.
func sourceFirst(sh *shell.State, files ...string) {
	for _, file := range files {
		if _, err := sh.Files.Stat(file); err == nil {
			builtins.Lookup(nil, "source")(sh, []string{"source", sh.Dirs.Absolute(file)})
			return
		}
	}
}
