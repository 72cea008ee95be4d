package git

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
	"github.com/vbash-dev/vbash/internal/text/regex"
)

const configOptions = `
--global  use the user's file
--system  use the file of all users
--local  use the repository's file
-f, --file=FILE  use another
--get  show a variable
--get-all  show all its values
--get-regexp  show the variables that match
-l, --list  show all variables
--add, --append  add a value
--replace-all  replace all values
--unset  remove a variable
--unset-all  remove all its values
--rename-section  rename a section
--remove-section  remove one
--all  with get, set or unset, take all values
-t, --type=TYPE  bool, int or path
--bool  the same as --type=bool
--int  the same as --type=int
--path  the same as --type=path
--default=VALUE  show this for a variable that is not set
--name-only  show no values
--show-origin  show each one's file
--show-scope  show each one's scope
-z, --null  end values with NUL`

func (g *git) configure() int {
	action := g.verb("get", "set", "unset", "list", "rename-section", "remove-section")
	action = cmp.Or(g.last("get", "get-all", "get-regexp", "list", "add", "replace-all", "unset", "unset-all", "rename-section", "remove-section"), action)
	action = cmp.Or(action, choose(len(g.args()) > 1, "set", "get"))
	if g.has("all") {
		action = cmp.Or(map[string]string{"get": "get-all", "set": "replace-all", "unset": "unset-all"}[action], action)
	}
	switch action {
	case "list":
		if name := g.chosenConfig(); name != "" && !g.disk.Present(name) {
			g.die("unable to read config file '%s': No such file or directory", name)
		}
		g.printSettings(g.chosenSettings(), "=")
		return 0
	case "get", "get-all", "get-regexp":
		return g.getSettings(action)
	}
	if g.repo == nil && g.chosenConfig() == "" {
		g.die("not in a git directory")
	}
	f := g.disk.OpenConfig(cmp.Or(g.chosenConfig(), g.localConfig()))
	status := g.changeSettings(f, action)
	if status == 0 {
		f.Save()
	}
	return status
}

func (g *git) localConfig() string {
	if g.repo == nil {
		return ""
	}
	return g.repo.Common + "/config"
}

// chosenConfig returns the file that the options name, or "".
func (g *git) chosenConfig() string {
	switch g.last("global", "system", "local", "file") {
	case "global":
		files := g.disk.GlobalConfigs()
		last := files[len(files)-1]
		return choose(g.disk.Present(files[0]) && !g.disk.Present(last), files[0], last)
	case "system":
		return g.disk.SystemConfig()
	case "file":
		return g.resolve(g.value("file"))
	case "local":
		if g.repo == nil {
			g.die("--local can only be used inside a git repository")
		}
		return g.localConfig()
	}
	return ""
}

func (g *git) chosenSettings() []store.Setting {
	if name := g.chosenConfig(); name != "" {
		return g.disk.OpenConfig(name).Settings()
	}
	return slices.Clone(g.config().Settings)
}

// valueFilter returns the test that an operand, if it is there, makes of a variable's values.
func (g *git) valueFilter(operand int) func(string) bool {
	pattern, negated := strings.CutPrefix(g.arg(operand, ""), "!")
	re := g.compile(pattern, regex.Extended, 0)
	return func(value string) bool { return re.MatchString(g.Meter, value) != negated }
}

func (g *git) checkKey(typed string, statusWithoutSection int) string {
	key, ok := store.NormalKey(typed)
	if !strings.Contains(typed, ".") {
		g.Exit(g.fail(statusWithoutSection, "key does not contain a section: %s", typed))
	}
	if !ok {
		g.Exit(g.errorf("invalid key: %s", typed))
	}
	return key
}

func (g *git) getSettings(action string) int {
	name := g.needArgs(1, 2)[0]
	var wanted func(string) bool
	if action == "get-regexp" {
		re := g.compile(name, regex.Extended, regex.IgnoreCase)
		wanted = func(key string) bool { return re.MatchString(g.Meter, key) }
	} else {
		name = g.checkKey(name, 1)
		wanted = func(key string) bool { return key == name }
	}
	hasValue := g.valueFilter(1)
	found := slices.DeleteFunc(g.chosenSettings(), func(s store.Setting) bool { return !wanted(s.Key) || !hasValue(s.Value) })
	if len(found) == 0 && g.has("default") {
		found = []store.Setting{{Key: name, Value: g.value("default")}}
	}
	if action == "get" {
		found = found[max(len(found)-1, 0):]
	}
	g.printSettings(found, choose(action == "get-regexp", " ", ""))
	return choose(len(found) > 0, 0, 1)
}

// printSettings prints values, and with a separator their keys too.
func (g *git) printSettings(settings []store.Setting, separator string) {
	for _, s := range settings {
		if g.has("show-scope") {
			g.Out.String(cmp.Or(s.Scope, g.last("global", "system", "local"), "command") + "\t")
		}
		if g.has("show-origin") {
			g.Out.String(choose(s.File == "", "command line:", "file:"+choose(s.File == g.top+"/.git/config", ".git/config", s.File)) + "\t")
		}
		switch {
		case separator == "":
			g.Out.String(g.typed(s))
		case s.Bare || g.has("name-only"):
			g.Out.String(s.Key)
		default:
			g.Out.String(s.Key + choose(g.has("z"), "\n", separator) + g.typed(s))
		}
		g.Out.String(g.lineEnd())
	}
}

// typed returns a value in the form that --type asks for.
func (g *git) typed(s store.Setting) string {
	truth, isBool := s.AsBool()
	number, isNumber := s.AsInt()
	switch kind := cmp.Or(g.last("bool", "int", "path"), g.value("type")); {
	case kind == "":
		return s.Value
	case kind == "path":
		return g.disk.ExpandHome(s.Value)
	case kind == "bool" && isBool:
		return strconv.FormatBool(truth)
	case kind == "int" && isNumber:
		return strconv.FormatInt(number, 10)
	case kind != "bool" && kind != "int":
		g.die("unrecognized or unsupported --type argument, %s", kind)
	default:
		g.die("bad %s config value '%s' for '%s'", choose(kind == "int", "numeric", "boolean"), s.Value, s.Key)
	}
	return ""
}

func (g *git) changeSettings(f *store.ConfigFile, action string) int {
	const notOneValue = 5
	if strings.HasSuffix(action, "-section") {
		operands := choose(action == "rename-section", 2, 1)
		name := g.needArgs(operands, operands)[0]
		g.checkKey(g.arg(1, name)+".name", 1)
		if !f.RenameSection(name, g.arg(1, "")) {
			g.die("no such section: %s", name)
		}
		return 0
	}
	values := choose(strings.HasPrefix(action, "unset"), 0, 1)
	name := g.needArgs(1+values, 2+values)[0]
	key, matches := g.checkKey(name, 2), g.valueFilter(1+values)
	existing := len(slices.DeleteFunc(f.Settings(), func(s store.Setting) bool { return s.Key != key || !matches(s.Value) }))
	switch {
	case existing > 1 && (action == "set" || action == "unset"):
		g.warn("warning: %s has multiple values\n", key)
		return notOneValue
	case values == 0:
		f.Unset(key, matches)
		return choose(existing == 0, notOneValue, 0)
	case action == "add":
		f.Add(name, g.typed(store.Setting{Key: key, Value: g.arg(1, "")}))
	default:
		f.SetWhere(name, g.typed(store.Setting{Key: key, Value: g.arg(1, "")}), matches)
	}
	return 0
}

func (g *git) showVariable() int {
	switch name := g.needArgs(1, 1)[0]; name {
	case "GIT_AUTHOR_IDENT":
		g.Out.Line(g.author().String())
	case "GIT_COMMITTER_IDENT":
		g.Out.Line(g.committer().String())
	case "GIT_DEFAULT_BRANCH":
		g.Out.Line(g.defaultBranch())
	default:
		g.usage("the variable %s is unknown or not supported", name)
	}
	return 0
}
