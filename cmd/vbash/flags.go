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
)

// options is the command line.
type options struct {
	bash     []string // bash's own options, passed on as they are
	operands []string
	command  bool // -c: the first operand is the script
	stdin    bool // -s: the operands are all arguments

	root, cwd           string
	env                 map[string]string
	limits              vbash.Limits
	hardened            bool
	json, help, version bool
	mcp                 bool
}

// flag is one of the long options that vbash adds to bash's.
type flag struct {
	name, value, help string // value names the argument; it is empty for a switch
	set               func(string) error
}

func (o *options) flags() []flag {
	return []flag{
		{"root", "DIR", "show a host folder at " + projectDir + " and start there; writes stay in memory", setText(&o.root)},
		{"cwd", "DIR", "start in this folder of the sandbox", setText(&o.cwd)},
		{"env", "NAME=VALUE", "set an environment variable; repeatable", o.setEnv},
		{"json", "", `print {"stdout", "stderr", "exitCode"} when the script ends`, setTrue(&o.json)},
		{"mcp", "", "serve bash and file tools to an MCP client on standard input and output", setTrue(&o.mcp)},
		{"timeout", "DURATION", "time limit (30s)", setDuration(&o.limits.Timeout)},
		{"max-memory", "SIZE", "working memory (256M)", setCount(&o.limits.Memory)},
		{"max-file-bytes", "SIZE", "bytes in the file system (256M)", setCount(&o.limits.FileBytes)},
		{"max-files", "N", "entries in the file system (100000)", setCount(&o.limits.Files)},
		{"max-output", "SIZE", "output (16M)", setCount(&o.limits.Output)},
		{"max-depth", "N", "nesting of functions, eval and shells (1000)", setCount(&o.limits.Depth)},
		{"max-jobs", "N", "live jobs and pipeline stages (1024)", setCount(&o.limits.Jobs)},
		{"max-script", "SIZE", "size of one script (4M)", setCount(&o.limits.Script)},
		{"max-steps", "N", "commands and loop turns (none)", setCount(&o.limits.Steps)},
		{"hardened", "", "start from tighter limits", setTrue(&o.hardened)},
		{"help", "", "show this help and exit", setTrue(&o.help)},
		{"version", "", "show the version and exit", setTrue(&o.version)},
	}
}

func (o *options) usage() string {
	var b strings.Builder
	b.WriteString(`Usage: vbash [OPTION]... -c SCRIPT [NAME [ARG]...]
       vbash [OPTION]... FILE [ARG]...
       vbash [OPTION]...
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
		if args = args[1:]; len(args) == 0 {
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

func setTrue(to *bool) func(string) error {
	return func(string) error { *to = true; return nil }
}

func setText(to *string) func(string) error {
	return func(text string) error {
		if *to = text; text == "" {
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
		if *to, err = time.ParseDuration(text); err != nil || *to == 0 {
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
