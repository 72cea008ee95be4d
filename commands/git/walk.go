package git

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/internal/text/regex"
)

// walkOptions choose the commits of log and its relatives.
const walkOptions = `
-n, --max-count=N  show at most N commits
-NUM  the same
--skip=N  leave out the first N
--since, --after=DATE  show newer commits
--until, --before=DATE  show older commits
--author=REGEX  show those of an author
--committer=REGEX  show those of a committer
--grep=REGEX  show those whose message matches
--all-match  every --grep must match
--invert-grep  none may match
-i, --regexp-ignore-case  ignore case
-E, --extended-regexp  patterns are extended expressions
-F, --fixed-strings  patterns are plain text
-P, --perl-regexp  patterns are Perl's
--merges  show only merges
--no-merges  show no merges
--min-parents=N  show commits with at least N parents
--max-parents=N  show commits with at most N parents
--first-parent  follow only the first parent
--all  start from every ref
--branches[=GLOB]  start from the branches
--tags[=GLOB]  start from the tags
--remotes[=GLOB]  start from the remote branches
--not  turn the revisions that follow around
--merge  show the commits behind a conflict
--ancestry-path  keep to the descendants of the excluded commits
--left-right  mark the side of A...B that a commit is on
--left-only  show only the side of A
--right-only  show only the side of B
--cherry-pick  leave out the changes that both sides have
--cherry-mark  mark them with =
--full-history  follow all parents, even if one explains the paths
--simplify-by-decoration  show only commits that a ref names
--topo-order  keep each line of history together
--date-order  go by date, but show no parent before its children
--reverse  show the oldest first
--no-walk  show no ancestors`

// walk is a choice of commits.
type walk struct {
	git       *git
	from, not []objectID
	lefts     []objectID
	typed     bool // a revision was given
	spec      pathspec
	visible   map[objectID]bool       // if some commits are excluded, the others
	followed  map[objectID][]objectID // the parents that explain the paths
	dull      map[objectID]bool       // commits that do not change the paths
	onLeft    map[objectID]bool
	twins     map[objectID]bool // commits whose change is on both sides
	filters   []func(*commit) bool
}

// newWalk reads walkOptions and the operands.
func (g *git) newWalk(operands []string) *walk {
	revs, paths := g.splitRevisions(operands)
	w := &walk{git: g, spec: g.pathspec(paths), followed: map[objectID][]objectID{}, dull: map[objectID]bool{}}
	negated, flags := false, g.Flags
	for i := 0; i <= len(revs); i++ {
		for ; len(flags) > 0 && (flags[0].Operands <= i || i == len(revs)); flags = flags[1:] {
			negated = negated != (flags[0].Name == "not")
			w.addRefs(flags[0].Name, flags[0].Value, negated)
		}
		if i < len(revs) {
			for _, r := range g.parseRevisions(revs[i]) {
				w.add(r, negated)
			}
		}
	}
	if g.has("merge") {
		for _, r := range g.parseRevisions("HEAD..." + g.need(commitKind, "MERGE_HEAD", "--merge requires %s").String()) {
			w.add(r, false)
		}
		w.spec = choose(len(w.spec) > 0, w.spec, exactly(g.index().Conflicts()...))
	}
	if !w.typed && g.head().IsZero() {
		g.die("your current branch '%s' does not have any commits yet", g.branchName())
	}
	if !w.typed {
		w.from = []objectID{g.head()}
	}
	w.addFilters()
	return w
}

// exactly returns a pathspec of paths from the top, with no wildcards.
func exactly(names ...string) (spec pathspec) {
	for _, name := range names {
		spec = append(spec, &pathPattern{typed: name, text: name, fixed: name})
	}
	return spec
}

func (w *walk) add(r revision, negated bool) {
	w.typed = true
	switch id := w.git.peelTo(r.id, commitKind); {
	case id.IsZero():
	case r.excluded != negated:
		w.not = append(w.not, id)
	default:
		w.from = append(w.from, id)
		w.lefts = append(w.lefts, choose(r.left, []objectID{id}, nil)...)
	}
}

func (w *walk) addRefs(option, pattern string, negated bool) {
	prefix, ok := map[string]string{"all": "refs/", "branches": headsPrefix, "tags": tagsPrefix, "remotes": remotesPrefix}[option]
	if !ok {
		return
	}
	w.typed = true
	for _, ref := range w.git.repo.Refs(prefix) {
		if name := ref.Name[len(prefix):]; within(name, pattern) || w.git.matchesAny([]string{pattern}, name) {
			w.add(revision{id: ref.ID}, negated)
		}
	}
	if option == "all" {
		w.add(revision{id: w.git.head()}, negated)
	}
}

// syntax returns the dialect that -E, -F or -P chose.
func (g *git) syntax(usual regex.Syntax) regex.Syntax {
	named := map[string]regex.Syntax{"extended-regexp": regex.Extended, "fixed-strings": regex.Fixed, "perl-regexp": regex.Perl,
		"basic-regexp": regex.Basic, "": usual}
	return named[g.last("extended-regexp", "fixed-strings", "perl-regexp", "basic-regexp")]
}

func (w *walk) addFilters() {
	matcher := func(option string, all, wanted bool, text func(*commit) string) {
		var patterns []*regex.Regexp
		for _, pattern := range w.git.values(option) {
			patterns = append(patterns, w.git.compile(pattern, w.git.syntax(regex.Basic), regex.Multiline|choose(w.git.has("regexp-ignore-case"), regex.IgnoreCase, 0)))
		}
		if len(patterns) > 0 {
			w.filters = append(w.filters, func(c *commit) bool {
				decides := func(re *regex.Regexp) bool { return re.MatchString(w.git.Meter, text(c)) != all }
				return (slices.ContainsFunc(patterns, decides) != all) == wanted
			})
		}
	}
	matcher("author", false, true, func(c *commit) string { return w.git.mapped(c.Author).Address() })
	matcher("committer", false, true, func(c *commit) string { return w.git.mapped(c.Committer).Address() })
	matcher("grep", w.git.has("all-match"), !w.git.has("invert-grep"), func(c *commit) string { return c.Message })
	least, most := w.git.number("min-parents", choose(w.git.has("merges"), 2, 0)), w.git.number("max-parents", choose(w.git.has("no-merges"), 1, -1))
	var since, until time.Time
	if w.git.has("since") {
		since = w.git.parseDate(w.git.value("since"))
	}
	if w.git.has("until") {
		until = w.git.parseDate(w.git.value("until"))
	}
	w.filters = append(w.filters, func(c *commit) bool {
		inTime := !c.Committer.When.Before(since) && (until.IsZero() || !c.Committer.When.After(until))
		return inTime && len(c.Parents) >= least && (most < 0 || len(c.Parents) <= most)
	})
}

func (w *walk) inRange(id objectID) bool { return w.visible == nil || w.visible[id] }

// parents returns the parents that the walk goes on to. If one of them explains the paths, it is the only one.
func (w *walk) parents(c *commit) []objectID {
	parents := choose(w.git.has("first-parent"), c.Parents[:min(len(c.Parents), 1)], c.Parents)
	if known, ok := w.followed[c.ID]; ok {
		return known
	}
	byRef := w.git.has("simplify-by-decoration")
	if len(w.spec) == 0 && !byRef || w.git.has("follow") {
		return parents
	}
	same := func(parent objectID) bool {
		defer w.git.Meter.FreeTo(w.git.Meter.Held())
		if byRef {
			return !parent.IsZero() && len(w.git.decorationsOf(c.ID)) == 0
		}
		return len(w.git.changes(w.git.treeOf(parent), c.Tree, w.spec)) == 0
	}
	relevant := slices.DeleteFunc(slices.Clone(parents), func(id objectID) bool { return !w.inRange(id) && !slices.Contains(w.not, id) })
	judges := choose(len(relevant) > 0, relevant, choose(len(parents) > 0, parents, []objectID{{}}))
	if at := slices.IndexFunc(relevant, same); at >= 0 && !w.git.has("full-history") && !byRef {
		parents, w.dull[c.ID] = relevant[at:at+1], true
	} else {
		w.dull[c.ID] = !slices.ContainsFunc(judges, func(id objectID) bool { return !same(id) })
	}
	w.followed[c.ID] = parents
	return parents
}

// shows reports whether a commit that the walk has reached is wanted.
func (w *walk) shows(c *commit) bool {
	otherSide := w.git.has("left-only") && !w.onLeft[c.ID] || w.git.has("right-only") && w.onLeft[c.ID]
	if !w.inRange(c.ID) || w.dull[c.ID] || otherSide || w.twins[c.ID] && w.git.has("cherry-pick") {
		return false
	}
	return !slices.ContainsFunc(w.filters, func(wants func(*commit) bool) bool { return !wants(c) })
}

// shownParents returns a commit's nearest ancestors that change the paths.
func (w *walk) shownParents(c *commit) (parents []objectID) {
	for _, id := range w.parents(c) {
		for w.dull[id] && len(w.followed[id]) > 0 {
			id = w.followed[id][0]
		}
		if !w.dull[id] && !slices.Contains(parents, id) {
			parents = append(parents, id)
		}
	}
	return parents
}

// reached yields the commits that the walk comes by, in the order that the options ask for.
func (w *walk) reached() iter.Seq[*commit] {
	if len(w.not) > 0 {
		w.visible = w.git.reachableOnly(w.from, w.not)
		w.onLeft = w.git.reachableOnly(w.lefts, w.not)
	}
	if w.git.has("cherry-pick", "cherry-mark") {
		w.findTwins()
	}
	within := func(ids []objectID) []objectID {
		return slices.DeleteFunc(slices.Clone(ids), func(id objectID) bool { return !w.inRange(id) })
	}
	all := w.git.traverse(within(w.from), func(c *commit) []objectID {
		return choose(w.git.has("no-walk") && len(w.not) == 0, nil, within(w.parents(c)))
	})
	if !w.git.has("graph", "topo-order", "date-order", "ancestry-path", "parents", "simplify-by-decoration") {
		return all
	}
	list := slices.Collect(all)
	if w.git.has("ancestry-path") {
		descends := map[objectID]bool{}
		for _, c := range slices.Backward(sortParentsLast(list, w.parents, false)) {
			descends[c.ID] = slices.ContainsFunc(c.Parents, func(id objectID) bool { return descends[id] || slices.Contains(w.not, id) })
		}
		w.visible = descends
	}
	if w.git.has("graph", "topo-order", "date-order", "simplify-by-decoration") {
		list = sortParentsLast(list, w.parents, w.git.has("date-order"))
	}
	return slices.Values(list)
}

func (w *walk) findTwins() {
	byPatch := map[objectID][]objectID{}
	for id := range w.visible {
		if c := w.git.repo.Commit(id); len(c.Parents) < 2 {
			patch := w.git.patchID(c)
			byPatch[patch] = append(byPatch[patch], id)
		}
	}
	w.twins = map[objectID]bool{}
	for _, ids := range byPatch {
		for _, id := range ids {
			w.twins[id] = slices.ContainsFunc(ids, func(other objectID) bool { return w.onLeft[other] != w.onLeft[id] })
		}
	}
}

// sortParentsLast puts each commit before its parents. Unless it goes by date, it finishes one line of history before the next.
func sortParentsLast(commits []*commit, parents func(*commit) []objectID, byDate bool) (sorted []*commit) {
	children, byID := map[objectID]int{}, map[objectID]*commit{}
	for _, c := range commits {
		byID[c.ID] = c
		for _, parent := range parents(c) {
			children[parent]++
		}
	}
	var ready commitQueue
	for _, c := range commits {
		if children[c.ID] == 0 {
			ready.push(c)
		}
	}
	for len(ready.commits) > 0 {
		c := ready.pop()
		sorted = append(sorted, c)
		for _, parent := range parents(c) {
			children[parent]--
			switch {
			case children[parent] > 0 || byID[parent] == nil:
			case byDate:
				ready.push(byID[parent])
			default:
				ready.commits = append(ready.commits, byID[parent])
			}
		}
	}
	return sorted
}

// commits yields the chosen commits. keep is a last test, made before they are counted.
func (w *walk) commits(keep func(*commit) bool) iter.Seq[*commit] {
	chosen := func(yield func(*commit) bool) {
		skip, left := w.git.number("skip", 0), w.git.number(cmp.Or(w.git.last("max-count", "NUM"), "max-count"), -1)
		for c := range w.reached() {
			switch {
			case left == 0:
				return
			case !w.shows(c) || keep != nil && !keep(c):
			case skip > 0:
				skip--
			default:
				left--
				if !yield(c) || left == 0 {
					return
				}
			}
		}
	}
	if !w.git.has("reverse") {
		return chosen
	}
	list := slices.Collect(chosen)
	slices.Reverse(list)
	return slices.Values(list)
}

// mark returns the sign that --left-right or --cherry-mark puts before a commit, or "".
func (w *walk) mark(c *commit) string {
	switch {
	case w.twins[c.ID]:
		return "="
	case w.git.has("left-right"):
		return choose(w.onLeft[c.ID], "<", ">")
	}
	return choose(w.git.has("cherry-mark"), "+", "")
}

// series returns the commits that to has and from lacks, each after its parents.
func (g *git) series(from []objectID, to objectID) []*commit {
	own := g.reachableOnly([]objectID{to}, from)
	parents := func(c *commit) []objectID {
		return slices.DeleteFunc(slices.Clone(c.Parents), func(id objectID) bool { return !own[id] })
	}
	list := sortParentsLast(slices.Collect(g.traverse(choose(own[to], []objectID{to}, nil), parents)), parents, false)
	slices.Reverse(list)
	return list
}

// patchID identifies what a commit changes, whatever it lies on and however it is spaced.
func (g *git) patchID(c *commit) objectID {
	defer g.Meter.FreeTo(g.Meter.Held())
	d := g.plainDiffer(asPatch)
	var essence []byte
	for _, one := range g.changes(g.treeOf(firstParent(c)), c.Tree, nil) {
		essence = append(essence, one.path()+one.before.Mode.String()+one.after.Mode.String()...)
		t := d.compareText(one)
		if t.binary {
			essence = append(essence, one.after.ID[:]...)
			continue
		}
		for _, h := range d.hunks(t) {
			for sign, line := range h.Lines(t.before, t.after) {
				essence = append(append(essence, sign), strings.Join(strings.Fields(string(line)), "")...)
			}
		}
	}
	return hashBlob(essence)
}
