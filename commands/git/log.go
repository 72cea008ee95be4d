package git

import (
	"cmp"
	"slices"
	"strings"
)

const logOptions = walkOptions + prettyOptions + diffOptions + `
--graph  draw the history
--notes, --show-notes[=NAME]  show the usual notes, or those in refs/notes/NAME
--follow  follow one file across renames
-L RANGE:FILE  follow some lines of a file
-g, --walk-reflogs  show a reflog
-m  compare a merge with each parent
-c  show a merge as a combined diff
--cc  the same, without what one side explains
--diff-merges=HOW  off, first-parent, separate, combined or dense-combined
--full-diff  show all of a commit's changes, not only those of the paths
--pickaxe-all  the same, for -S and -G
--root  show the changes of a first commit, as by default
-q, --quiet  show no changes`

// logPrinter shows commits with their changes.
type logPrinter struct {
	git     *git
	style   *style
	differ  *differ
	spec    pathspec
	merges  string // how a merge is compared
	graph   *graph
	started bool
	midLine bool // the last message did not end its line
}

func (g *git) newLogPrinter(usualStyle string, usual format, merges string) *logPrinter {
	if g.has("c", "cc", "diff-merges") && g.value("diff-merges") != "off" {
		usual = asPatch
	}
	l := &logPrinter{git: g, style: g.newStyle(usualStyle), differ: g.newDiffer(choose(g.has("quiet"), 0, usual))}
	l.style.notes = g.shownNotes(l.style)
	byOption := map[string]string{"m": "separate", "c": "combined", "cc": "dense-combined", "diff-merges": g.value("diff-merges")}
	l.merges = cmp.Or(byOption[g.last("m", "c", "cc", "diff-merges")], merges)
	if g.has("first-parent") && !g.has("c", "cc", "diff-merges") {
		l.merges = "first-parent"
	}
	if !slices.Contains([]string{"off", "first-parent", "separate", "combined", "dense-combined"}, l.merges) {
		g.die("invalid or unsupported value for '--diff-merges': '%s'", l.merges)
	}
	return l
}

func (g *git) log() int {
	l := g.newLogPrinter("", 0, "off")
	if g.has("walk-reflogs") {
		return l.printReflog(g.arg(0, "HEAD"))
	}
	if g.has("L") {
		return l.followLines(g.newWalk(g.Operands))
	}
	l.printWalk(g.newWalk(g.Operands))
	return choose(l.differ.problems, 2, 0)
}

func (l *logPrinter) printWalk(w *walk) {
	if l.git.has("follow") && len(w.spec) != 1 {
		l.git.die("--follow requires exactly one pathspec")
	}
	if l.git.has("graph") {
		if l.git.has("reverse") {
			l.git.die("options '--graph' and '--reverse' cannot be used together")
		}
		l.graph = &graph{}
	}
	l.spec = choose(l.git.has("full-diff"), nil, w.spec)
	followed := map[objectID][]change{}
	keep := func(c *commit) bool {
		if l.git.has("follow") {
			followed[c.ID] = l.follow(c)
			return len(followed[c.ID]) > 0
		}
		defer l.git.Meter.FreeTo(l.git.Meter.Held())
		return !l.differ.searches() && !l.git.has("diff-filter") || len(l.changesOf(c, firstParent(c))) > 0
	}
	for c := range w.commits(keep) {
		e := entry{commit: c, mark: w.mark(c), parents: choose(l.git.has("first-parent"), c.Parents, w.shownParents(c))}
		if l.graph != nil {
			l.drawAbove(e, slices.DeleteFunc(w.shownParents(c), func(id objectID) bool { return !w.shows(l.git.repo.Commit(id)) }))
			e.mark = ""
		}
		if l.git.has("follow") {
			l.printWith(e, followed[c.ID])
		} else {
			l.printCommit(e)
		}
	}
}

// follow returns what a commit did to the file that is followed, and goes on with its old name after a rename.
func (l *logPrinter) follow(c *commit) []change {
	changes := l.changesOf(c, firstParent(c))
	if len(changes) != 1 || changes[0].status != 'A' {
		return changes
	}
	for _, other := range l.git.withRenames(l.git.changes(l.git.treeOf(firstParent(c)), c.Tree, nil), cmp.Or(l.differ.least, usualScore), true) {
		if other.isMoved() && other.path() == changes[0].path() {
			l.spec = exactly(other.before.Path)
			return []change{other}
		}
	}
	return changes
}

func (l *logPrinter) changesOf(c *commit, parent objectID) []change {
	if len(c.Parents) > 1 && l.merges == "off" {
		return nil
	}
	changes := l.differ.between(l.git.treeOf(parent), c.Tree, l.spec)
	if len(changes) > 0 && l.git.has("pickaxe-all") {
		return l.git.withRenames(l.git.changes(l.git.treeOf(parent), c.Tree, l.spec), usualScore, false)
	}
	return changes
}

func (l *logPrinter) drawAbove(e entry, parents []objectID) {
	gap := l.started && !l.style.terminated
	l.git.Meter.Room(len(l.graph.lanes) * len(l.graph.lanes) * 4)
	above := l.graph.advance(e.ID, parents, cmp.Or(strings.TrimPrefix(e.mark, "+"), "*"), gap && !l.midLine)
	if gap && l.midLine {
		l.git.Out.String(l.git.lineEnd())
	}
	for _, row := range above {
		l.git.Out.Line(l.graph.pad(row))
	}
}

// printCommit shows a commit, and its changes if the options ask for any.
func (l *logPrinter) printCommit(e entry) {
	defer l.git.Meter.FreeTo(l.git.Meter.Held())
	switch isMerge := len(e.Parents) > 1; {
	case l.differ.format == 0:
		l.printMessage(e)
	case isMerge && strings.HasSuffix(l.merges, "combined"):
		l.printMessage(e)
		l.besideGraph(func() {
			l.git.Out.String(choose(l.style.isEmpty(), "", "\n"))
			l.differ.printMerge(e.commit, l.spec, l.merges != "combined")
		})
	case isMerge && l.merges == "separate":
		for _, e.from = range e.Parents {
			if changes := l.changesOf(e.commit, e.from); len(changes) > 0 {
				l.printWith(e, changes)
			}
		}
	default:
		l.printWith(e, l.changesOf(e.commit, firstParent(e.commit)))
	}
}

func (l *logPrinter) printWith(e entry, changes []change) {
	l.printMessage(e)
	if len(changes) == 0 || l.differ.format == 0 {
		return
	}
	l.besideGraph(func() {
		if l.style.name != "oneline" && !l.style.isEmpty() {
			l.git.Out.Line(choose(l.differ.format&(asStat|asPatch) == asStat|asPatch, "---", ""))
		}
		l.differ.printChanges(changes)
	})
}

func (l *logPrinter) besideGraph(write func()) {
	if l.graph == nil {
		write()
		return
	}
	l.differ.statWidth -= l.graph.width
	l.git.Out.String(l.graph.beside(l.git.capture(write)))
	l.differ.statWidth += l.graph.width
}

func (l *logPrinter) printMessage(e entry) {
	text := l.style.describe(e)
	if l.style.name != "" {
		text += l.style.titledNotes(e.ID)
	}
	if l.graph == nil && l.started && !l.style.terminated {
		l.git.Out.String(l.git.lineEnd())
	}
	l.started, l.midLine = true, !strings.HasSuffix(text, "\n")
	if l.graph != nil {
		text = l.graph.finish(text)
		if l.style.terminated && !l.midLine {
			text += l.graph.row()
		}
	}
	l.git.Out.String(text + choose(l.style.terminated && !l.style.isEmpty(), l.git.lineEnd(), ""))
}
