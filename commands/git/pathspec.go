package git

import (
	"path"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/internal/text/gitpatch"
	"github.com/vbash-dev/vbash/internal/text/glob"
	"github.com/vbash-dev/vbash/vfs"
)

// pathspec selects paths. The empty one selects all.
type pathspec []*pathPattern

type pathPattern struct {
	typed    string
	text     string // from the top of the working tree, with no final slash
	fixed    string // the part of text before any wildcard
	wild     func(name string) bool
	excludes bool
	fold     bool
	matched  bool
}

// inRepo returns the path from the top of the working tree to a name that the user gave.
func (g *git) inRepo(name string) string {
	if !strings.HasPrefix(name, "/") && !strings.Contains(name, "..") {
		return strings.TrimPrefix(path.Clean("/"+g.prefix+name), "/")
	}
	inside, ok := below(g.top, g.resolve(name))
	if !ok {
		resolved, _ := vfs.Realpath(g.Ctx, g.FS, g.resolve(name)) // It may lead inside through a link.
		inside, ok = below(g.top, resolved)
	}
	if !ok {
		g.die("%s: '%[1]s' is outside repository at '%s'", name, g.top)
	}
	return inside
}

func (g *git) pathspec(args []string) pathspec {
	var spec pathspec
	for _, arg := range args {
		if arg == "" {
			g.die("empty string is not a valid pathspec. please use . instead if you meant to match all paths")
		}
		spec = append(spec, g.pathPattern(arg))
	}
	if len(spec) > 0 && !slices.ContainsFunc(spec, func(p *pathPattern) bool { return !p.excludes }) {
		spec = append(spec, g.pathPattern("."))
	}
	return spec
}

// pathspecHere is pathspec for the subcommands that by default keep to the current directory.
func (g *git) pathspecHere(args []string) pathspec {
	if len(args) == 0 && g.prefix != "" {
		args = []string{"."}
	}
	return g.pathspec(args)
}

// cutMagic splits the words of ":(top,exclude)name", or of its short form ":/!name", from the name.
func cutMagic(arg string) (magic []string, name string) {
	if long, ok := strings.CutPrefix(arg, ":("); ok {
		words, name, _ := strings.Cut(long, ")")
		return strings.Split(words, ","), name
	}
	short, ok := strings.CutPrefix(arg, ":")
	if !ok {
		return nil, arg
	}
	name = strings.TrimLeft(short, "/!^")
	for _, sign := range short[:len(short)-len(name)] {
		magic = append(magic, choose(sign == '/', "top", "exclude"))
	}
	return magic, strings.TrimPrefix(name, ":")
}

func (g *git) pathPattern(arg string) *pathPattern {
	magic, name := cutMagic(arg)
	if g.global.Has("literal-pathspecs") {
		magic, name = []string{"literal"}, arg
	}
	for _, word := range magic {
		if !slices.Contains([]string{"top", "exclude", "icase", "literal", "glob"}, word) {
			g.die("Invalid or unsupported pathspec magic '%s' in '%s'", word, arg)
		}
	}
	p := &pathPattern{typed: arg, excludes: slices.Contains(magic, "exclude"), fold: slices.Contains(magic, "icase")}
	p.text = strings.TrimSuffix(name, "/")
	if !slices.Contains(magic, "top") {
		p.text = g.inRepo(name)
	}
	if p.fold {
		p.text = strings.ToLower(p.text)
	}
	p.fixed = p.text
	if at := strings.IndexAny(p.text, `*?[\`); at >= 0 && !slices.Contains(magic, "literal") {
		p.fixed = p.text[:at]
		p.wild = g.wildcard(p.text + choose(strings.HasSuffix(name, "/"), "/", ""))
		if slices.Contains(magic, "glob") {
			p.wild = g.pathWildcard(p.text)
		}
	}
	return p
}

// wildcard compiles a pattern whose * also matches slashes.
func (g *git) wildcard(pattern string) func(string) bool {
	compiled := fileutil.CompileGlob(g.Call, pattern, glob.Bytes)
	return func(name string) bool { return compiled.Match(g.Meter, name) }
}

// matchesAny reports whether a name matches one of some wildcards, or there are none.
func (g *git) matchesAny(patterns []string, name string) bool {
	defer g.Meter.FreeTo(g.Meter.Held())
	return len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern string) bool { return g.wildcard(pattern)(name) })
}

// pathWildcard compiles a pattern in which only a ** between slashes matches across them.
func (g *git) pathWildcard(pattern string) func(string) bool {
	if dir, ok := strings.CutSuffix(pattern, "/**"); ok {
		pattern = dir + "/*/**"
	}
	var parts []*glob.Pattern // nil for **
	for part := range strings.SplitSeq(pattern, "/") {
		g.kept.Alloc((len(part) + 1) * glob.NodeCost)
		parts = append(parts, choose(part == "**", nil, glob.Compile(part, glob.Bytes)))
	}
	if len(parts) == 1 && parts[0] != nil {
		return func(name string) bool { return !strings.Contains(name, "/") && parts[0].Match(g.Meter, name) }
	}
	return func(name string) bool {
		// reached[i] says that the first i parts match the directories so far.
		reached := make([]bool, len(parts)+1)
		reached[0] = true
		skipEmpty := func() {
			for i, part := range parts {
				reached[i+1] = reached[i+1] || reached[i] && part == nil
			}
		}
		for element := range strings.SplitSeq(name, "/") {
			skipEmpty()
			for i, part := range slices.Backward(parts) {
				reached[i+1] = choose(part == nil, reached[i+1], part != nil && reached[i] && part.Match(g.Meter, element))
			}
			reached[0] = false
		}
		skipEmpty()
		return reached[len(parts)]
	}
}

// within reports whether name is dir or lies in it. All lies in "".
func within(name, dir string) bool {
	return strings.HasPrefix(name, dir) && (dir == "" || len(name) == len(dir) || name[len(dir)] == '/')
}

func (p *pathPattern) matches(name string) bool {
	if p.fold {
		name = strings.ToLower(name)
	}
	return within(name, p.text) || p.wild != nil && p.wild(name)
}

// matches reports whether a path is selected, and notes which patterns were of use.
func (spec pathspec) matches(name string) bool {
	selected := len(spec) == 0
	for _, p := range spec {
		if !p.matches(name) {
			continue
		}
		p.matched = true
		if p.excludes {
			return false
		}
		selected = true
	}
	return selected
}

// reaches reports whether anything in a directory could be selected.
func (spec pathspec) reaches(dir string) bool {
	return len(spec) == 0 || slices.ContainsFunc(spec, func(p *pathPattern) bool {
		return p.fold || within(p.fixed, dir) || within(dir, p.text) || p.wild != nil && strings.HasPrefix(dir, p.fixed)
	})
}

// filter is the pathspec as a store.Filter.
func (spec pathspec) filter(name string, isDir bool) bool {
	if isDir {
		return spec.reaches(name)
	}
	return spec.matches(name)
}

// unused returns the patterns that have matched nothing so far.
func (spec pathspec) unused() pathspec {
	return slices.DeleteFunc(slices.Clone(spec), func(p *pathPattern) bool { return p.matched || p.excludes })
}

// reportUnused complains of each pattern that has matched nothing, and reports whether there was one.
func (g *git) reportUnused(spec pathspec) bool {
	for _, p := range spec.unused() {
		g.errorf("pathspec '%s' did not match any file(s) known to git", p.typed)
	}
	return len(spec.unused()) > 0
}

// quote returns a path as git prints it.
func (g *git) quote(name string) string {
	if !strings.ContainsFunc(name, func(c rune) bool { return c < ' ' || c > '~' || c == '"' || c == '\\' }) || g.has("z") {
		return name
	}
	return gitpatch.Quote(name, g.config().Bool("core.quotepath", true))
}

// shown returns a path of the repository as git prints it for the current directory.
func (g *git) shown(name string) string {
	if g.has("full-name") {
		return g.quote(name)
	}
	return g.quote(g.relative(name))
}
