package git

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

// printReflog shows the entries of a reflog.
func (l *logPrinter) printReflog(name string) int {
	name, selector, _ := strings.Cut(name, "@{")
	name = cmp.Or(name, l.git.branchName())
	if l.git.fullRef(name) == "" {
		l.git.newWalk(choose(name == "HEAD", nil, []string{name})) // It says what is wrong.
	}
	first, _ := strconv.Atoi(strings.TrimSuffix(selector, "}"))
	first += l.git.number("skip", 0)
	w := &walk{git: l.git}
	w.addFilters()
	left := l.git.number(cmp.Or(l.git.last("max-count", "NUM"), "max-count"), -1)
	for i, logged := range l.git.repo.Log(l.git.fullRef(name)) {
		if i < first || left == 0 || logged.New.IsZero() || !w.shows(l.git.repo.Commit(logged.New)) {
			continue
		}
		left--
		position := choose(l.git.has("date", "relative-date"), l.git.formatDate(logged.Who.When, l.style.date), strconv.Itoa(i))
		c := l.git.repo.Commit(logged.New)
		l.printCommit(entry{commit: c, parents: c.Parents, selector: name + "@{" + position + "}", logged: logged})
	}
	return 0
}

const reflogOptions = logOptions + `
--expire=DATE  for expire: drop the entries up to DATE, such as now
--expire-unreachable=DATE  the same, for those that the ref no longer leads to`

// expireReflogs drops old entries. As in git, the stash's are kept unless a date is given.
func (g *git) expireReflogs() int {
	names := mapSlice(g.args(), g.fullRef)
	if g.has("all") {
		names = append(mapSlice(g.repo.Refs("refs/"), func(ref store.Ref) string { return ref.Name }), "HEAD")
	}
	for _, name := range names {
		if name == "" {
			return g.errorf("reflog could not be found")
		}
		all := g.expiry("expire", choose(name == stashRef, "never", "90 days ago"))
		lost := g.expiry("expire-unreachable", choose(name == stashRef, "never", "30 days ago"))
		tips := choose(name == "HEAD", g.tips("refs/"), []objectID{g.repo.Ref(name)})
		isLost := func(id objectID) bool {
			return !id.IsZero() && !slices.ContainsFunc(tips, func(tip objectID) bool { return g.contains(tip, id) })
		}
		if entries := g.repo.Log(name); len(entries) > 0 {
			g.repo.SetLog(name, slices.DeleteFunc(entries, func(e store.LogEntry) bool {
				return e.Who.When.Before(all) || e.Who.When.Before(lost) && (isLost(e.Old) || isLost(e.New))
			}))
		}
	}
	return 0
}

// expiry returns the time before which an option drops entries.
func (g *git) expiry(option, usual string) time.Time {
	switch text := cmp.Or(g.value(option), usual); text {
	case "never":
		return time.Time{}
	case "now", "all":
		return time.Unix(1<<60, 0)
	default:
		return g.parseDate(text)
	}
}

func (g *git) reflog() int {
	verb := g.verb("show", "exists", "expire", "delete", "list", "drop")
	switch verb {
	case "exists":
		return choose(len(g.repo.Log(g.needArgs(1, 1)[0])) > 0, 0, 1)
	case "expire":
		return g.expireReflogs()
	case "show", "":
	default:
		g.die("'git reflog %s' is not supported", verb)
	}
	l := g.newLogPrinter("oneline", 0, "off")
	if g.has("all") {
		for _, ref := range g.repo.Refs("refs/") {
			l.printReflog(ref.Name)
		}
	}
	return l.printReflog(g.arg(0, "HEAD"))
}
