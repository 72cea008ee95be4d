package rg

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/vfs"
)

// The kinds of ignore file in a directory, from the strongest down.
const (
	rgIgnore = iota
	dotIgnore
	gitIgnore
	gitExclude
	ignoreKinds
)

var ignoreNames = [ignoreKinds]string{".rgignore", ".ignore", ".gitignore", ".git/info/exclude"}

// level is a directory on the way to a file that has ignore files or is a repository.
type level struct {
	parent *level
	prefix string // its absolute path, ending in a slash
	sets   [ignoreKinds]ruleSet
	isRepo bool
	inRepo bool
}

// ignoreSettings say which rules apply.
type ignoreSettings struct {
	reads      [ignoreKinds]bool
	parents    bool
	anywhere   bool // git's rules apply outside a repository
	fold       bool
	hidden     bool
	globs      ruleSet
	types      ruleSet
	given      ruleSet // by --ignore-file
	global     ruleSet
	wantGlobal bool // and it is still to be read
}

func (w *walker) configureIgnores() {
	c, all := w.call, !w.has("no-ignore") && w.unrestricted() == 0
	dot, vcs := all && !w.has("no-ignore-dot"), all && !w.has("no-ignore-vcs")
	w.ignoreSettings = ignoreSettings{
		reads:   [...]bool{all, dot, vcs, vcs && !w.has("no-ignore-exclude")},
		parents: all && !w.has("no-ignore-parent"), wantGlobal: vcs && !w.has("no-ignore-global"),
		anywhere: w.has("no-require-git"), fold: w.has("ignore-file-case-insensitive"),
		hidden: w.has("hidden") || w.unrestricted() >= 2, types: w.typeRules(),
	}
	for _, glob := range w.values("glob") {
		w.globs.mustAdd(c, glob, w.has("glob-case-insensitive"))
	}
	for _, glob := range w.values("iglob") {
		w.globs.mustAdd(c, glob, true)
	}
	if w.has("no-ignore-files") {
		return
	}
	for _, name := range w.values("ignore-file") {
		if err := w.readRules(&w.given, name); err != nil {
			w.warn("%s: %s\n", name, reason(err))
		}
	}
}

func (w *walker) warn(format string, args ...any) {
	w.sifter.Flush()
	if !w.has("no-messages") && !w.has("no-ignore-messages") {
		w.call.Eprintf(format, args...)
	}
}

func (w *walker) readRules(set *ruleSet, name string) error {
	r, err := w.call.Open(w.call.Path(name))
	if err != nil {
		return err
	}
	defer r.Close()
	for number := 1; ; number++ {
		line := r.Line('\n')
		if line == nil {
			return r.Err()
		}
		if err := set.add(w.call.Meter, string(bytes.TrimRight(line, "\r\n")), w.fold); err != nil {
			w.warn("%s: line %d: %s\n", name, number, err)
		}
	}
}

// enter adds a level for a directory, if it needs one. Its files are read as dir+name.
func (w *walker) enter(above *level, dir, prefix string, withRules bool, exists func(name string) bool) *level {
	l := level{parent: above, prefix: prefix, isRepo: w.reads[gitIgnore] && exists(".git")}
	l.inRepo = l.isRepo || above != nil && above.inRepo
	needed := l.isRepo
	for kind, name := range ignoreNames {
		if withRules && w.reads[kind] && (kind == gitExclude && l.isRepo || kind != gitExclude && exists(name)) {
			_ = w.readRules(&l.sets[kind], dir+name) // one that cannot be read has no rules
			needed = true
		}
	}
	if !needed {
		return above
	}
	kept := l
	return &kept
}

// enterParents returns the levels above a directory, given its real path. Even
// where their rules do not count, they may make it part of a repository.
func (w *walker) enterParents(dir string) (l *level) {
	for end := 0; (w.parents || w.reads[gitIgnore]) && end < len(dir)-1; end++ {
		if prefix := dir[:end+1]; dir[end] == '/' {
			l = w.enter(l, prefix, prefix, w.parents, func(name string) bool {
				_, err := w.call.Stat(prefix + name)
				return err == nil
			})
		}
	}
	return l
}

func hasEntry(entries []vfs.Info, name string) bool {
	_, found := slices.BinarySearchFunc(entries, name, func(e vfs.Info, name string) int { return strings.Compare(e.Name, name) })
	return found
}

// readGlobal reads the ignore file that the user's git configuration names, or the usual one.
func (w *walker) readGlobal() {
	c := w.call
	home := c.Getenv("HOME")
	config := cmp.Or(c.Getenv("XDG_CONFIG_HOME"), home+"/.config")
	name := config + "/git/ignore"
	for _, file := range []string{config + "/git/config", home + "/.gitconfig"} {
		data, _ := c.ReadFile(file) // a missing one names nothing
		for line := range bytes.Lines(data) {
			c.Meter.Check()
			if key, value, ok := bytes.Cut(line, []byte("=")); ok && bytes.EqualFold(bytes.TrimSpace(key), []byte("excludesfile")) {
				name = strings.Replace(string(bytes.TrimSpace(value)), "~", home, 1)
			}
		}
	}
	w.wantGlobal = false
	_ = w.readRules(&w.global, name) // most users have none
}

// skips returns why an entry is not searched, or "". abs is its path through real directories.
func (w *walker) skips(l *level, name, abs string, isDir bool) string {
	m := w.call.Meter
	relative := strings.TrimPrefix(strings.TrimPrefix(name, "./"), w.workPrefix)
	switch w.globs.selects(m, relative, isDir) {
	case wanted:
		return ""
	case ignored:
		return "a glob"
	}
	v := w.ignoreFilesSay(l, relative, abs, isDir)
	if v == ignored {
		return "an ignore file"
	}
	if !isDir {
		if byType := w.types.selects(m, path.Base(name), false); byType == ignored {
			return "its type"
		} else if byType == wanted {
			v = wanted
		}
	}
	if v == undecided && !w.hidden && path.Base(name)[0] == '.' {
		return "being hidden"
	}
	return ""
}

func (w *walker) ignoreFilesSay(nearest *level, relative, abs string, isDir bool) verdict {
	m := w.call.Meter
	git := w.anywhere || nearest != nil && nearest.inRepo
	for kind := 0; kind < ignoreKinds && (git || kind < gitIgnore); kind++ {
		for l := nearest; l != nil; l = l.parent {
			if v := l.sets[kind].ignores(m, abs[len(l.prefix):], isDir); v != undecided {
				return v
			}
			if l.isRepo && kind >= gitIgnore && !w.anywhere {
				break
			}
		}
	}
	if git {
		if w.wantGlobal {
			w.readGlobal()
		}
		if v := w.global.ignores(m, relative, isDir); v != undecided {
			return v
		}
	}
	return w.given.ignores(m, relative, isDir)
}
