package git

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

const revParseOptions = `
--verify  require exactly one revision
-q, --quiet  with --verify, say nothing if it is not one
--short[=N]  shorten ids
--abbrev-ref  show a ref's short name
--symbolic-full-name  show its full name
--all  show all refs; also --branches, --tags and --remotes
--show-toplevel  show the top of the working tree
--show-prefix  show the way from there to here
--show-cdup  show the way back
--git-dir  show the git directory; also --absolute-git-dir and --git-common-dir
--git-path=NAME  show the path of a file in it
--path-format=absolute  show the paths that follow from the root
--is-inside-work-tree  also --is-inside-git-dir, --is-bare-repository and --is-shallow-repository`

// revParse has a grammar of its own: each argument prints something, in order.
func (g *git) revParse() int {
	args := g.Operands
	given := func(names ...string) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(names, strings.Split(arg, "=")[0]) })
	}
	verify, length, printed := given("--verify", "--short"), 40, 0
	place := func(name string) string { return name }
	for i := 0; i < len(args); i++ {
		name, value, _ := strings.Cut(args[i], "=")
		switch fact, isFact := g.fact(name); {
		case args[i] == "--path-format=absolute":
			place = g.resolve
		case name == "--git-dir" || name == "--git-common-dir":
			g.Out.Line(place(fact))
		case name == "--show-superproject-working-tree": // There are no submodules to be in.
		case isFact:
			g.Out.Line(fact)
		case name == "--git-path" && i+1 < len(args):
			i++
			g.Out.Line(place(g.gitPath(args[i])))
		case name == "--short":
			length, _ = strconv.Atoi(value)
		case slices.Contains([]string{"--all", "--branches", "--tags", "--remotes"}, name):
			for _, ref := range g.repo.Refs(cmp.Or(map[string]string{"--branches": headsPrefix, "--tags": tagsPrefix,
				"--remotes": remotesPrefix}[name], "refs/")) {
				g.Out.Line(g.parsedName(revision{id: ref.ID, typed: ref.Name}, length, given))
			}
		case slices.Contains([]string{"--verify", "-q", "--quiet", "--abbrev-ref", "--symbolic-full-name", "--end-of-options"}, name):
		case strings.HasPrefix(name, "-"):
			g.die("the option '%s' of rev-parse is unknown or not supported", name)
		default:
			revs := g.parseRevisions(args[i])
			if verify && len(revs) != 1 {
				return g.failToVerify(given("-q", "--quiet"))
			}
			g.printParsed(args[i], revs, length, given)
			printed++
		}
	}
	if given("--verify") && printed != 1 {
		return g.failToVerify(given("-q", "--quiet"))
	}
	return 0
}

func (g *git) failToVerify(quiet bool) int {
	if !quiet {
		g.die("Needed a single revision")
	}
	return 1
}

func (g *git) printParsed(arg string, revs []revision, length int, given func(...string) bool) {
	if revs == nil {
		g.Out.Line(arg)
		if !g.disk.Present(g.resolve(arg)) {
			g.dieAmbiguous(arg)
		}
	}
	if len(revs) > 1 && revs[0].left {
		revs[0], revs[1] = revs[1], revs[0]
	}
	for _, r := range revs {
		if name := g.parsedName(r, length, given); name != "" {
			g.Out.Line(choose(r.excluded, "^", "") + name)
		}
	}
}

func (g *git) parsedName(r revision, length int, given func(...string) bool) string {
	if !given("--abbrev-ref", "--symbolic-full-name") {
		return g.repo.Abbreviate(r.id, length)
	}
	ref := g.repo.Follow(g.fullRef(r.typed)).Name
	return choose(given("--abbrev-ref"), shortRef(ref), ref)
}

func (g *git) gitPath(name string) string {
	if hooks := g.config().Get("core.hookspath"); hooks != "" && within(name, "hooks") {
		return hooks + name[len("hooks"):]
	}
	shared := slices.ContainsFunc([]string{"hooks", "objects", "refs", "config", "info"}, func(dir string) bool { return within(name, dir) })
	full := choose(shared, g.repo.Common, g.repo.Dir) + "/" + name
	if inside, ok := below(g.top, full); ok && g.top != "" {
		return g.relative(inside)
	}
	return full
}

// fact returns the answer to an option that asks about the repository.
func (g *git) fact(option string) (string, bool) {
	_, inGitDir := below(g.repo.Dir, g.Dir)
	_, inTree := below(g.top, g.Dir)
	if option == "--show-toplevel" {
		g.require(inWorkTree)
	}
	fact, ok := map[string]string{
		"--show-toplevel":         g.top,
		"--show-prefix":           g.prefix,
		"--show-cdup":             strings.Repeat("../", strings.Count(g.prefix, "/")),
		"--git-dir":               cmp.Or(map[string]string{g.Dir: ".", g.Dir + "/.git": ".git"}[g.repo.Dir], g.repo.Dir),
		"--git-common-dir":        choose(g.repo.Common == g.Dir, ".", strings.TrimSuffix(g.gitPath("refs"), "/refs")),
		"--absolute-git-dir":      g.repo.Dir,
		"--show-object-format":    "sha1",
		"--is-inside-work-tree":   strconv.FormatBool(g.top != "" && inTree),
		"--is-inside-git-dir":     strconv.FormatBool(inGitDir),
		"--is-bare-repository":    strconv.FormatBool(g.top == "" && g.config().Bool("core.bare", false)),
		"--is-shallow-repository": strconv.FormatBool(g.disk.Present(g.repo.Common + "/shallow")),
	}[option]
	return fact, ok
}
