package git

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
	"github.com/vbash-dev/vbash/internal/system"
)

// child describes a program that git starts. It inherits the settings of -c.
func (g *git) child(args []string, dir string, stdout io.Writer) system.Child {
	env := append(g.Environ(), "GIT_PREFIX="+g.prefix, "PWD="+dir)
	for i, s := range g.overrides {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s.Key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, choose(s.Bare, "true", s.Value)))
	}
	if len(g.overrides) > 0 {
		env = append(env, fmt.Sprint("GIT_CONFIG_COUNT=", len(g.overrides)))
	}
	return system.Child{Args: args, Env: env, Dir: dir, Stdout: stdout}
}

// spawn runs a program, which may change anything that this run has read.
func (g *git) spawn(child system.Child) int {
	status, err := g.Spawn(child)
	if err != nil {
		return g.errorf("cannot run %s: %s", child.Args[0], err)
	}
	if g.repo != nil {
		g.repo.Forget()
	}
	g.forgetListings()
	g.workCache = workCache{}
	return status
}

// shell runs a command line at the top of the working tree, with more arguments after it.
func (g *git) shell(script string, stdout io.Writer, args ...string) int {
	if len(args) > 0 {
		script += ` "$@"`
	}
	return g.spawn(g.child(append([]string{"sh", "-c", script, "git"}, args...), cmp.Or(g.top, g.Dir), stdout))
}

// hookPath returns the file of a hook, or "" if there is none that can run.
func (g *git) hookPath(name string) string {
	dir := cmp.Or(g.disk.ExpandHome(g.config().Get("core.hookspath")), g.repo.Common+"/hooks")
	hook := store.Resolve(cmp.Or(g.top, g.repo.Dir), dir+"/"+name)
	info, err := g.Stat(hook)
	if err != nil {
		return ""
	}
	if info.Mode&0o111 == 0 {
		g.hint("The '%s' hook was ignored because it's not set as executable.", strings.TrimPrefix(hook, g.top+"/"))
		return ""
	}
	return hook
}

// hook runs a hook, if there is one, and reports whether it succeeded.
func (g *git) hook(name string, args ...string) bool { return g.hookWithInput(name, "", args...) }

func (g *git) hookWithInput(name, input string, args ...string) bool {
	hook := g.hookPath(name)
	if hook == "" {
		return true
	}
	child := g.child(append([]string{hook}, args...), cmp.Or(g.top, g.repo.Dir), g.Stderr)
	child.Stdin = strings.NewReader(input)
	if g.indexFile != "" {
		child.Env = append(child.Env, "GIT_INDEX_FILE="+g.indexFile)
	}
	return g.spawn(child) == 0
}

func (g *git) editor() string {
	return cmp.Or(g.Getenv("GIT_EDITOR"), g.config().Get("core.editor"), g.Getenv("VISUAL"), g.Getenv("EDITOR"))
}

// edit lets a command, such as sed -i, change a text by way of a file of the git directory.
func (g *git) edit(editor, state, text string) (string, bool) {
	if editor == "" {
		g.errorf("Terminal is dumb, but EDITOR unset")
		return "", false
	}
	g.repo.SetState(state, text)
	if editor != ":" && g.shell(editor, g.Stdout, g.repo.Dir+"/"+state) != 0 {
		g.errorf("there was a problem with the editor '%s'", editor)
		return "", false
	}
	return g.repo.State(state), true
}
