package git

import (
	"cmp"
	"strconv"
	"strings"
)

// printReflog shows the entries of a reflog.
func (l *logPrinter) printReflog(name string) int {
	name, selector, _ := strings.Cut(name, "@{")
	name = cmp.Or(name, l.branchName())
	if l.fullRef(name) == "" {
		l.newWalk(choose(name == "HEAD", nil, []string{name})) // It says what is wrong.
	}
	first, _ := strconv.Atoi(strings.TrimSuffix(selector, "}"))
	first += l.number("skip", 0)
	w := &walk{git: l.git}
	w.addFilters()
	left := l.number(cmp.Or(l.last("max-count", "NUM"), "max-count"), -1)
	for i, logged := range l.repo.Log(l.fullRef(name)) {
		if i < first || left == 0 || logged.New.IsZero() || !w.shows(l.repo.Commit(logged.New)) {
			continue
		}
		left--
		position := choose(l.has("date", "relative-date"), l.formatDate(logged.Who.When, l.style.date), strconv.Itoa(i))
		c := l.repo.Commit(logged.New)
		l.printCommit(entry{commit: c, parents: c.Parents, selector: name + "@{" + position + "}", logged: logged})
	}
	return 0
}

func (g *git) reflog() int {
	switch verb := g.verb("show", "exists", "expire", "delete", "list", "drop"); verb {
	case "exists":
		return choose(len(g.repo.Log(g.needArgs(1, 1)[0])) > 0, 0, 1)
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
