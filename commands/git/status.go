package git

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

const statusOptions = `
-s, --short  one line for each file
--porcelain[=VERSION]  the same for scripts: v1 or v2
--long  the long format, as by default
-b, --branch  show the branch in a short format
-u, --untracked-files[=MODE]  no, normal or all
--ignored[=MODE]  show ignored files: traditional, matching or no
--ahead-behind  count the commits against the upstream, as always
--show-stash  say how many stashes there are
--renames  find renames, as by default
--ignore-submodules[=WHEN]  do not look inside submodules, as always
-v, --verbose  also show the staged patch; twice, the other too
-z  end entries with NUL`

// report is how the index and the working tree differ from a commit.
type report struct {
	git                *git
	base               objectID // the commit
	staged, unstaged   []change
	conflicts          []string
	untracked, ignored []string
	untrackedMode      string
}

func (g *git) newReport(base objectID, spec pathspec) *report {
	r := &report{git: g, base: base, staged: g.uncommitted(g.treeOf(base), spec), unstaged: g.unstaged(spec)}
	if g.enabled("renames", "status.renames", g.config().Bool("diff.renames", true)) {
		r.staged, r.unstaged = g.withRenames(r.staged, usualScore, false), g.withRenames(r.unstaged, usualScore, false)
	}
	r.conflicts = slices.DeleteFunc(g.index().Conflicts(), func(name string) bool { return !spec.matches(name) })
	r.untrackedMode = cmp.Or(g.config().Get("status.showuntrackedfiles"), "normal")
	if g.has("untracked-files") {
		r.untrackedMode = cmp.Or(g.value("untracked-files"), "all")
	}
	if !slices.Contains([]string{"no", "normal", "all"}, r.untrackedMode) {
		g.die("Invalid untracked files mode '%s'", r.untrackedMode)
	}
	if r.untrackedMode != "no" {
		s := search{spec: spec, collapse: r.untrackedMode == "normal", wantIgnored: g.has("ignored") && g.value("ignored") != "no"}
		s.byRule = g.value("ignored") == "matching"
		r.untracked, r.ignored = g.untracked(s)
	}
	return r
}

func (g *git) status() int {
	g.newReport(g.head(), g.pathspec(g.args())).printStatus()
	// Remembering the files that were read in vain saves the next run from it. A few are not worth a write.
	if g.refreshed > 100 && !g.global.Has("no-optional-locks") && g.repo.CanWriteIndex(g.index()) {
		g.saveIndex()
	}
	return 0
}

func (r *report) printStatus() {
	switch layout := r.git.last("short", "porcelain", "long"); {
	case slices.Contains([]string{"v2", "2"}, r.git.value("porcelain")):
		r.printForScripts()
	case layout == "short" || layout == "" && r.git.config().Bool("status.short", false):
		r.printShort(choose(r.git.has("z"), func(name string) string { return name }, r.git.relative))
	case layout == "porcelain" || r.git.has("z"):
		r.printShort(func(name string) string { return name })
	default:
		r.printLong()
	}
}

// fileStatus is a line of the short format.
type fileStatus struct {
	path             string
	staged, unstaged change
	conflict         string
}

// conflictKind returns the two letters and the words for the stages that a path has.
func (g *git) conflictKind(name string) (letters, words string) {
	stages := 0
	for _, e := range g.index().Stages(name) {
		stages |= 1 << (e.Stage - 1)
	}
	kind := [...]string{1: "DD both deleted", "AU added by us", "UD deleted by them", "UA added by them", "DU deleted by us", "AA both added",
		"UU both modified"}[stages]
	return kind[:2], kind[3:]
}

func (r *report) files() []fileStatus {
	byPath := map[string]fileStatus{}
	for _, c := range r.staged {
		byPath[c.path()] = fileStatus{path: c.path(), staged: c}
	}
	for _, c := range r.unstaged {
		byPath[c.path()] = fileStatus{path: c.path(), staged: byPath[c.path()].staged, unstaged: c}
	}
	for _, name := range r.conflicts {
		letters, _ := r.git.conflictKind(name)
		byPath[name] = fileStatus{path: name, conflict: letters}
	}
	return slices.SortedFunc(maps.Values(byPath), func(a, b fileStatus) int { return strings.Compare(a.path, b.path) })
}

func (f fileStatus) letters(none byte) string {
	return cmp.Or(f.conflict, string([]byte{cmp.Or(f.staged.status, none), cmp.Or(f.unstaged.status, none)}))
}

func (f fileStatus) move() change { return choose(f.staged.isMoved(), f.staged, f.unstaged) }

func (r *report) printShort(locate func(string) string) {
	name := func(path string) string {
		text := r.git.quote(locate(path))
		return choose(strings.Contains(text, " ") && text[0] != '"' && !r.git.has("z"), `"`+text+`"`, text)
	}
	if r.git.enabled("branch", choose(r.git.has("porcelain"), "", "status.branch"), false) {
		r.git.Out.String("## " + r.shortBranchLine() + r.git.lineEnd())
	}
	for _, f := range r.files() {
		names := name(f.path)
		if f.move().isMoved() {
			names = choose(r.git.has("z"), names+"\x00"+f.move().before.Path, name(f.move().before.Path)+" -> "+names)
		}
		r.git.Out.String(f.letters(' ') + " " + names + r.git.lineEnd())
	}
	for i, path := range slices.Concat(r.untracked, r.ignored) {
		r.git.Out.String(choose(i < len(r.untracked), "?? ", "!! ") + name(path) + r.git.lineEnd())
	}
}

func (r *report) shortBranchLine() string {
	branch := r.git.branchName()
	if branch == "" {
		return "HEAD (no branch)"
	}
	line := choose(r.base.IsZero(), "No commits yet on ", "") + branch
	if t := r.git.tracking(branch); t.upstream != "" {
		line += "..." + shortRef(t.upstream) + choose(t.brief() == "", "", " ["+t.brief()+"]")
	}
	return line
}

// printForScripts prints version 2 of the porcelain format.
func (r *report) printForScripts() {
	line := func(format string, args ...any) { r.git.Out.String(fmt.Sprintf(format, args...) + r.git.lineEnd()) }
	if r.git.has("branch") {
		line("# branch.oid %s", choose(r.base.IsZero(), "(initial)", r.base.String()))
		line("# branch.head %s", cmp.Or(r.git.branchName(), "(detached)"))
		if t := r.git.tracking(r.git.branchName()); t.upstream != "" {
			line("# branch.upstream %s", shortRef(t.upstream))
			if !t.gone {
				line("# branch.ab +%d -%d", t.ahead, t.behind)
			}
		}
	}
	if n := len(r.git.repo.Log(stashRef)); n > 0 && r.git.has("show-stash") {
		line("# stash %d", n)
	}
	for _, f := range r.files() {
		staged := choose(f.unstaged.status != 0, f.unstaged.before, f.staged.after)
		old, now := choose(f.staged.status != 0, f.staged.before, staged), choose(f.unstaged.status != 0, f.unstaged.after, staged)
		fields := fmt.Sprint(f.letters('.'), " N... ", old.Mode, " ", staged.Mode, " ", now.Mode, " ", old.ID, " ", staged.ID)
		if move := f.move(); move.isMoved() {
			line("2 %s %c%d %s%s%s", fields, move.status, move.percent(), r.git.shown(f.path), choose(r.git.has("z"), "\x00", "\t"), r.git.shown(move.before.Path))
		} else if f.conflict == "" {
			line("1 %s %s", fields, r.git.shown(f.path))
		}
	}
	for _, name := range r.conflicts {
		letters, _ := r.git.conflictKind(name)
		at := func(stage int) store.Entry { return r.git.index().At(name, stage) }
		line("u %s N... %s %s %s %s %s %s %s %s", letters, at(1).Mode, at(2).Mode, at(3).Mode, r.git.workFileAt(name).Mode, at(1).ID, at(2).ID,
			at(3).ID, r.git.shown(name))
	}
	for i, name := range slices.Concat(r.untracked, r.ignored) {
		line("%s %s", choose(i < len(r.untracked), "?", "!"), r.git.shown(name))
	}
}
