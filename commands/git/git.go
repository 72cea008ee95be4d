// Package git is the git command. It reads and writes real repositories, and reaches
// nothing outside the sandbox: there is no network, pager or terminal.
//
// Each subcommand has a row in subcommands.go and a file of its own. Whatever can
// be compared, the index and the working tree included, is first made a tree in
// memory, so that one comparison, one merge and one checkout serve them all.
package git

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/git/internal/store"
	"github.com/vbash-dev/vbash/commands/internal/opts"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/suggest"
	"github.com/vbash-dev/vbash/vfs"
)

// Commands returns the package's commands.
func Commands() []commands.Command { return tool.Commands(spec) }

// version is that of the git whose behaviour this follows.
const version = "2.56.0"

var spec = &tool.Spec{
	Name: "git", Summary: "Track the history of files.", Usage: gitUsage,
	Options: []tool.Option{
		{Spec: "-C DIR", Help: "run as if started in DIR"},
		{Spec: "-c NAME=VALUE", Help: "set a configuration variable"},
		{Spec: "--git-dir=DIR", Help: "use this repository"},
		{Spec: "--work-tree=DIR", Help: "use this working tree"},
		{Spec: "-P, --no-pager", Help: "use no pager, as always"},
		{Spec: "-p, --paginate", Help: "use a pager on a terminal, and so none"},
		{Spec: "--no-optional-locks", Help: "do not let status refresh the index"},
		{Spec: "--literal-pathspecs", Help: "take paths as they are, not as patterns"},
		{Spec: "-v, --version", Help: "show the version and exit"},
	},
	Notes: "'git help' lists the commands, and 'git COMMAND -h' the options of one.\n" +
		"Not supported: the network; submodules; LFS and other filters; colour; signatures",
	Version: "git version " + version, InOrder: true, UsageStatus: usageStatus,
	Run: run,
}

const (
	gitUsage    = "[OPTION]... COMMAND [ARG]..."
	usageStatus = 129
)

// The types of the store that all of this package uses.
type (
	objectID = store.ID
	commit   = store.Commit
	file     = store.File
)

// git is one run of the command. Other types hold it in a named field: embedding it would have
// the compiler write a thousand wrapper methods for each, which makes this package slow to build.
type git struct {
	*tool.Call
	disk      store.Disk
	kept      *budget.Meter // pays for caches, which outlive a FreeTo
	repo      *store.Repo   // nil outside a repository
	top       string        // the working tree, or "" if there is none
	prefix    string        // the way from top to the current directory: "" or "dir/"
	global    opts.Parsed   // the options before the subcommand
	overrides []store.Setting
	outside   *store.Config // the configuration where there is no repository
	action    string        // what a reflog calls this run, if not the subcommand's name

	commandLine
	workCache
	names       map[string]person     // the .mailmap, once it is read
	decorations map[objectID][]string // the refs of each commit, once they are read
}

func run(c *tool.Call) int {
	g := &git{Call: c, disk: store.NewDisk(c), global: c.Parsed, kept: budget.NewMeter(c.Ctx)}
	defer g.kept.Release()
	if c.Has("version") {
		return g.showVersion()
	}
	for _, dir := range c.Values("C") {
		g.changeDir(dir)
	}
	g.readOverrides()
	if len(c.Operands) == 0 {
		g.listCommands()
		return 1
	}
	defer g.leave()
	g.discover()
	return g.dispatch(c.Operands, nil)
}

func (g *git) changeDir(dir string) {
	resolved, err := vfs.Realpath(g.Ctx, g.FS, g.Path(cmp.Or(dir, "."))+"/")
	if err != nil {
		g.die("cannot change to '%s': %s", dir, vfs.Reason(err))
	}
	process := *g.Process
	process.Dir = resolved
	g.Process = &process
}

// readOverrides reads the settings of GIT_CONFIG_COUNT and of -c.
func (g *git) readOverrides() {
	var assignments []string
	count, _ := strconv.Atoi(g.Getenv("GIT_CONFIG_COUNT"))
	for i := range min(count, len(g.Environ())) {
		n := strconv.Itoa(i)
		assignments = append(assignments, g.Getenv("GIT_CONFIG_KEY_"+n)+"="+g.Getenv("GIT_CONFIG_VALUE_"+n))
	}
	for _, assignment := range append(assignments, g.Values("c")...) {
		name, value, hasValue := strings.Cut(assignment, "=")
		key, ok := store.NormalKey(name)
		if !ok {
			g.errorf("key does not contain a section: %s", name)
			g.die("unable to parse command-line config")
		}
		g.overrides = append(g.overrides, store.Setting{Key: key, Value: value, Bare: !hasValue, Scope: "command"})
	}
}

// dispatch runs a subcommand or an alias. expanded lists the aliases that led here.
func (g *git) dispatch(args, expanded []string) int {
	name := args[0]
	if _, ok := findSubcommand(name); ok {
		return g.call(name, args[1:]...)
	}
	alias, isAlias := g.config().Lookup("alias." + strings.ToLower(name))
	switch {
	case slices.Contains(strings.Fields(leftOut), name):
		g.die("'git %s' is not supported in this sandbox", name)
	case !isAlias:
		return g.runExternal(name, args[1:])
	case slices.Contains(expanded, name):
		g.die("alias loop detected: expansion of '%s' does not terminate", expanded[0])
	case strings.HasPrefix(alias.Value, "!"):
		return g.shell(alias.Value[1:], g.Stdout, args[1:]...)
	}
	words := splitWords(alias.Value)
	if len(words) == 0 {
		g.die("empty alias for %s", name)
	}
	if strings.HasPrefix(words[0], "-") {
		return g.shell("git "+alias.Value, g.Stdout, args[1:]...)
	}
	return g.dispatch(append(words, args[1:]...), append(expanded, name))
}

// runExternal runs git-NAME from PATH, as git does for a command that it lacks.
func (g *git) runExternal(name string, args []string) int {
	status, err := g.Spawn(g.child(append([]string{"git-" + name}, args...), g.Dir, g.Stdout))
	if err == nil {
		return status
	}
	g.Errorf("'%s' is not a git command. See 'git --help'.", name)
	var names []string
	for _, s := range subcommands() {
		names = append(names, s.name)
	}
	if nearest := suggest.Nearest(name, names); nearest != "" {
		g.warn("\nThe most similar command is\n\t%s\n", nearest)
	}
	return 1
}

// splitWords splits an alias at blanks, minding quotes and backslashes.
func splitWords(text string) (words []string) {
	var word []byte
	var quote byte
	started := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote == 0 && (c == ' ' || c == '\t' || c == '\n'):
			if started {
				words = append(words, string(word))
			}
			word, started = word[:0], false
			continue
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case c == quote:
			quote = 0
		case c == '\\' && quote != '\'' && i+1 < len(text):
			i++
			word = append(word, text[i])
		default:
			word = append(word, c)
		}
		started = true
	}
	if started {
		words = append(words, string(word))
	}
	return words
}

func (g *git) config() *store.Config {
	if g.repo != nil {
		return g.repo.Config
	}
	if g.outside == nil {
		g.outside = g.disk.LoadConfig("", g.overrides)
	}
	return g.outside
}

// warn writes to standard error.
func (g *git) warn(format string, args ...any) { g.disk.Warn(format, args...) }

// die prints a "fatal:" message and ends the command with status 128.
func (g *git) die(format string, args ...any) { g.disk.Die(format, args...) }

// errorf prints an "error:" message, and returns the status 1.
func (g *git) errorf(format string, args ...any) int {
	g.warn("error: %s\n", fmt.Sprintf(format, args...))
	return 1
}

// fail is errorf with another status.
func (g *git) fail(status int, format string, args ...any) int {
	g.errorf(format, args...)
	return status
}

// refuse is errorf for a function that reports success: it returns false.
func (g *git) refuse(format string, args ...any) bool {
	g.errorf(format, args...)
	return false
}

// hint prints advice.
func (g *git) hint(format string, args ...any) {
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		g.warn("%s\n", strings.TrimSuffix("hint: "+line, " "))
	}
}

// say prints a line, unless the user asked for quiet.
func (g *git) say(format string, args ...any) {
	if !g.has("quiet") {
		g.Out.Printf(format+"\n", args...)
	}
}

// note is say for standard error.
func (g *git) note(format string, args ...any) {
	if !g.has("quiet") {
		g.warn(format+"\n", args...)
	}
}

// capture returns what a function prints, which stays charged.
func (g *git) capture(write func()) string {
	buffer, out := g.NewCapture(), g.Out
	defer buffer.Release()
	g.Out = g.NewWriter(buffer)
	defer func() { g.Out = out }()
	write()
	g.Out.Close()
	g.Meter.Alloc(len(buffer.Bytes()))
	return string(buffer.Bytes())
}

// choose is the conditional expression.
func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// count returns "1 file" or "2 files".
func count(n int, noun string) string { return strconv.Itoa(n) + " " + noun + choose(n == 1, "", "s") }
