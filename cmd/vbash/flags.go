package main

import (
	"errors"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/text/quote"
)

// options is the command line.
type options struct {
	bash     []string // bash's own options, passed on as they are
	operands []string
	command  bool // -c: the first operand is the script
	stdin    bool // -s: the operands are all arguments

	root, cwd, state string
	user, hostname   string
	mounts           []mount
	env              map[string]string
	urls, methods    []string
	limits           vbash.Limits
	maxTimeout       time.Duration

	engines engines

	write, hardened bool
	json, diff, mcp bool
	rpc             bool
	pending, apply  bool
	force, unsafe   bool
	help, version   bool
}

// flag is one of the long options that vbash adds to bash's.
type flag struct {
	name, value, help string // value names the argument; it is empty for a switch
	set               func(string) error
}

func (o *options) flags() []flag {
	return slices.Concat([]flag{
		{"root", "DIR", "show a host folder at " + projectDir + ", and start there", setText(&o.root)},
		{"write", "", "let scripts change that folder; otherwise writes stay in memory", setTrue(&o.write)},
		{"mount", "HOST:PATH[:ro]", "put a host folder at PATH, writable unless :ro; repeatable", o.addMount},
		{"state", "FILE", "load files and shell state from FILE if it exists, and save them to it", setText(&o.state)},
		{"diff", "", "print the changes to the files after the output", setTrue(&o.diff)},
		{"pending", "", "print all that the folder of --root does not have yet, as a patch", setTrue(&o.pending)},
		{"apply", "", "write that to the folder, if there is no script or its status is 0", setTrue(&o.apply)},
		{"force", "", "with --apply, write over what the host has changed meanwhile", setTrue(&o.force)},
		{"unsafe", "", "with --apply, allow links that lead out, and git's hooks and config", setTrue(&o.unsafe)},
		{"cwd", "DIR", "start in this folder of the sandbox", setText(&o.cwd)},
		{"env", "NAME=VALUE", "set an environment variable; repeatable", o.setEnv},
		{"user", "NAME", "the name of the sandbox's user (user)", setText(&o.user)},
		{"hostname", "NAME", "the name of its machine (localhost)", setText(&o.hostname)},
		{"json", "", `print {"stdout", "stderr", "exitCode"} when the script ends`, setTrue(&o.json)},
		{"mcp", "", "serve bash and file tools to an MCP client on standard input and output", setTrue(&o.mcp)},
		{"rpc", "", "serve sandboxes over JSON-RPC on standard input and output", setTrue(&o.rpc)},
		{"allow-url", "PREFIX", "add curl and wget, for URLs under PREFIX, or '*'; repeatable", addText(&o.urls)},
		{"allow-method", "METHOD", "allow METHOD on those URLs, besides GET and HEAD; repeatable", addText(&o.methods)},
	}, o.engines.flags(), []flag{
		{"timeout", "DURATION", "time limit (30s)", setDuration(&o.limits.Timeout)},
		{"max-timeout", "DURATION", "with --mcp, the longest time limit that a call may ask for", setDuration(&o.maxTimeout)},
		{"max-memory", "SIZE", "working memory (256M)", setCount(&o.limits.Memory)},
		{"max-file-bytes", "SIZE", "bytes in the file system (256M)", setCount(&o.limits.FileBytes)},
		{"max-files", "N", "entries in the file system (100000)", setCount(&o.limits.Files)},
		{"max-output", "SIZE", "output (16M)", setCount(&o.limits.Output)},
		{"max-depth", "N", "nesting of functions, eval and shells (1000)", setCount(&o.limits.Depth)},
		{"max-jobs", "N", "live jobs (1024)", setCount(&o.limits.Jobs)},
		{"max-script", "SIZE", "size of one script (4M)", setCount(&o.limits.Script)},
		{"max-steps", "N", "commands and loop turns (none)", setCount(&o.limits.Steps)},
		{"hardened", "", "start from tighter limits", setTrue(&o.hardened)},
		{"help", "", "show this help and exit", setTrue(&o.help)},
		{"version", "", "show the version and exit", setTrue(&o.version)},
	})
}

func (o *options) usage() string {
	var b strings.Builder
	b.WriteString(`Usage: vbash [OPTION]... -c SCRIPT [NAME [ARG]...]
       vbash [OPTION]... FILE [ARG]...
       vbash [OPTION]...
       vbash --root DIR --state FILE --pending | --apply
Run a bash script over an in-memory file system, with no access to the host.
With neither SCRIPT nor FILE, read standard input; on a terminal, that is a REPL.
bash's own options, such as -e, -u, -x, -n and -o NAME, work as they do in bash.

`)
	for _, f := range o.flags() {
		fmt.Fprintf(&b, "  %-24s %s\n", "--"+f.name+" "+f.value, f.help)
	}
	b.WriteString(`
A SIZE may end in K, M or G. Any limit may be "none". The exit status is the
script's, or 124 for the time limit, 126 for another and 130 for an interrupt.
`)
	return b.String()
}

// parse sorts the arguments into vbash's flags, bash's options and operands.
func (o *options) parse(args []string) (err error) {
	for len(args) > 0 && len(args[0]) > 0 && strings.Contains("-+", args[0][:1]) && err == nil {
		switch arg := args[0]; {
		case arg == "--" || arg == "-":
			o.operands = args[1:]
			return nil
		case strings.HasPrefix(arg, "--"):
			args, err = o.takeLong(args)
		default:
			args = o.takeShort(args)
		}
	}
	if err != nil || len(args) == 0 {
		return err
	}
	// Flags may also follow the script of -c, where bash would take one for $0.
	script, args := args[0], args[1:]
	for o.command && len(args) > 0 && o.find(args[0]) != nil && err == nil {
		args, err = o.takeLong(args)
	}
	o.operands = append([]string{script}, args...)
	return err
}

func (o *options) find(arg string) *flag {
	name, _, _ := strings.Cut(arg, "=")
	for _, f := range o.flags() {
		if "--"+f.name == name {
			return &f
		}
	}
	return nil
}

func (o *options) takeLong(args []string) (rest []string, err error) {
	name, value, attached := strings.Cut(args[0], "=")
	f := o.find(name)
	switch {
	case slices.Contains([]string{"--login", "--noediting", "--noprofile", "--norc", "--posix", "--verbose"}, args[0]):
		o.bash = slices.Insert(o.bash, 0, name) // bash wants these first
		return args[1:], nil
	case f == nil:
		return nil, fmt.Errorf("%s: invalid option", name)
	case f.value == "" && attached:
		return nil, fmt.Errorf("%s takes no argument", name)
	case f.value != "" && !attached:
		args = args[1:]
		if len(args) == 0 {
			return nil, fmt.Errorf("%s needs an argument: %s", name, f.value)
		}
		value = args[0]
	}
	if err := f.set(value); err != nil {
		return nil, fmt.Errorf("%s %q: %w", name, value, err)
	}
	return args[1:], nil
}

func (o *options) takeShort(args []string) (rest []string) {
	cluster := args[0]
	o.command = o.command || strings.Contains(cluster, "c")
	o.stdin = o.stdin || strings.Contains(cluster, "s")
	n := min(1+strings.Count(cluster, "o")+strings.Count(cluster, "O"), len(args))
	o.bash = append(o.bash, args[:n]...)
	return args[n:]
}

// setCommand returns bash's options as a command, for a shell that is already running.
func (o *options) setCommand() string {
	var commands []string
	for args := o.bash; len(args) > 0; {
		option := args[0]
		args = args[1:]
		if name, ok := strings.CutPrefix(option, "--"); ok {
			if name == "posix" || name == "verbose" { // the others concern start-up files, and there are none
				commands = append(commands, "set -o "+name)
			}
			continue
		}
		for _, letter := range option[1:] {
			command := fmt.Sprintf("set %c%c", option[0], letter)
			if letter == 'O' {
				command = map[byte]string{'-': "shopt -s", '+': "shopt -u"}[option[0]]
			}
			if (letter == 'o' || letter == 'O') && len(args) > 0 {
				command, args = command+" "+quote.Always(args[0]), args[1:]
			}
			if !strings.ContainsRune("csil", letter) {
				commands = append(commands, command)
			}
		}
	}
	if len(commands) == 0 {
		return ""
	}
	return "{ " + strings.Join(commands, " && ") + "; } 2>/dev/null || { echo 'bash: invalid option' >&2; exit 2; }"
}

// startDir resolves --cwd against the folder in which the script would otherwise start.
func (o *options) startDir() string {
	dir := homeDir
	if o.root != "" {
		dir = projectDir
	}
	if path.IsAbs(o.cwd) {
		dir = "/"
	}
	return path.Join(dir, o.cwd)
}

func (o *options) setEnv(pair string) error {
	name, value, ok := strings.Cut(pair, "=")
	if !ok || name == "" {
		return errors.New("want NAME=VALUE")
	}
	if o.env == nil {
		o.env = map[string]string{}
	}
	o.env[name] = value
	return nil
}

// addMount splits at the last ":/", so that HOST may hold colons.
func (o *options) addMount(text string) error {
	text, readOnly := strings.CutSuffix(text, ":ro")
	if !readOnly {
		text = strings.TrimSuffix(text, ":rw")
	}
	i := strings.LastIndex(text, ":/")
	if i <= 0 || strings.Contains(text[i+1:], ":") || path.Clean(text[i+1:]) == "/" {
		return errors.New("want HOST:PATH or HOST:PATH:ro, where PATH is absolute and not /")
	}
	o.mounts = append(o.mounts, mount{host: text[:i], path: path.Clean(text[i+1:]), writable: !readOnly})
	return nil
}

// check refuses flags that make no sense together, before anything has run.
func (o *options) check() error {
	writable := o.write || slices.ContainsFunc(o.mounts, func(m mount) bool { return m.writable })
	switch {
	case o.write && o.root == "":
		return errors.New("--write needs --root")
	case len(o.methods) > 0 && len(o.urls) == 0:
		return errors.New("--allow-method needs --allow-url")
	case writable && (o.diff || o.state != ""):
		return errors.New("--diff and --state cannot follow changes to a host folder: drop --write, and end each --mount in :ro")
	case o.mcp && (len(o.operands) > 0 || len(o.bash) > 0 || o.json || o.diff):
		return errors.New("--mcp takes no script, no option of bash's, no --json and no --diff")
	case o.maxTimeout != 0 && !o.mcp:
		return errors.New("--max-timeout needs --mcp")
	}
	return o.checkReview()
}

// checkReview is check for --pending, --apply and their flags.
func (o *options) checkReview() error {
	switch {
	case (o.force || o.unsafe) && !o.apply:
		return errors.New("--force and --unsafe need --apply")
	case !o.pending && !o.apply:
		return nil
	case o.root == "" || o.write:
		return errors.New("--pending and --apply need --root, without --write")
	case o.mcp:
		return errors.New("--mcp takes no --pending and no --apply: give it --state, and use them from another terminal")
	case o.pending && o.diff:
		return errors.New("--pending and --diff both print a patch: choose one")
	case o.scriptless() && o.state == "":
		return errors.New("--pending and --apply need --state or a script; use -s for one on standard input")
	case o.scriptless() && (o.diff || len(o.bash) > 0):
		return errors.New("--diff and bash's options need a script")
	}
	return nil
}

// scriptless reports whether there is only a saved state to show or apply.
func (o *options) scriptless() bool {
	return (o.pending || o.apply) && !o.command && !o.stdin && len(o.operands) == 0
}

func addText(to *[]string) func(string) error {
	return func(text string) error { *to = append(*to, text); return nil }
}

func setTrue(to *bool) func(string) error {
	return func(string) error { *to = true; return nil }
}

func setText(to *string) func(string) error {
	return func(text string) error {
		*to = text
		if text == "" {
			return errors.New("must not be empty")
		}
		return nil
	}
}

func setDuration(to *time.Duration) func(string) error {
	return func(text string) (err error) {
		if text == "none" || text == "-1" {
			*to = -1
			return nil
		}
		if strings.Trim(text, "0123456789.") == "" {
			text += "s"
		}
		*to, err = time.ParseDuration(text)
		if err != nil || *to == 0 {
			return errors.New(`want a duration above zero, such as 30s or 500ms, or "none"`)
		}
		return nil
	}
}

func setCount(to *int64) func(string) error {
	return func(text string) error {
		if text == "none" || text == "-1" {
			*to = -1
			return nil
		}
		digits := strings.TrimRight(text, "KMGkmgiBb ")
		units := map[string]int{"": 0, "B": 0, "K": 10, "KB": 10, "KIB": 10, "M": 20, "MB": 20, "MIB": 20, "G": 30, "GB": 30, "GIB": 30}
		shift, known := units[strings.ToUpper(strings.TrimSpace(text[len(digits):]))]
		n, err := strconv.ParseInt(digits, 10, 64)
		if err != nil || !known || n <= 0 || n > math.MaxInt64>>shift {
			return errors.New(`want a number above zero, such as 1000 or 64M, or "none"`)
		}
		*to = n << shift
		return nil
	}
}
