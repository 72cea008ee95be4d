package git

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

const bisectPrefix = "refs/bisect/"

// bisect has a grammar of its own, since what follows "run" is another command's.
func (g *git) bisect() int {
	verb := g.verb("start", "bad", "good", "skip", "reset", "run", "log")
	if verb == "" || verb != "run" && slices.ContainsFunc(g.Operands, func(arg string) bool { return strings.HasPrefix(arg, "-") }) {
		g.usage("'%s' is unknown or not supported", strings.Join(g.Operands, " "))
	}
	started := g.repo.HasState("BISECT_START")
	switch {
	case verb == "start":
		return g.startBisect()
	case verb == "reset" && !started:
		return 0
	case !started:
		g.warn("You need to start by \"git bisect start\"\n\n")
		return 1
	case verb == "reset":
		status := g.call("checkout", g.arg(0, g.repo.StateLine("BISECT_START")), "--")
		if status == 0 {
			g.clearBisect()
		}
		return status
	case verb == "log":
		g.Out.String(g.repo.State("BISECT_LOG"))
		return 0
	case verb == "run":
		return g.runBisect()
	}
	for _, rev := range choose(len(g.Operands) > 0, g.Operands, []string{"HEAD"}) {
		g.judge(verb, g.need(commitKind, rev, "Bad rev input: %s"), true)
	}
	status, _ := g.nextBisect()
	return status
}

func (g *git) clearBisect() {
	for _, ref := range g.repo.Refs(bisectPrefix) {
		g.repo.DeleteRef(ref.Name)
	}
	g.repo.ClearState("BISECT_START", "BISECT_LOG", "BISECT_TERMS", "BISECT_NAMES")
}

func (g *git) logBisect(line string) { g.disk.Append(g.repo.Dir+"/BISECT_LOG", line+"\n") }

func (g *git) startBisect() int {
	ids := mapSlice(g.Operands, func(rev string) objectID {
		return g.need(commitKind, rev, "'%s' does not appear to be a valid revision")
	})
	from := cmp.Or(g.repo.StateLine("BISECT_START"), g.branchName(), g.head().String())
	g.clearBisect()
	g.repo.SetState("BISECT_START", from+"\n")
	g.repo.SetState("BISECT_TERMS", "bad\ngood\n")
	g.repo.SetState("BISECT_NAMES", "\n")
	for i, id := range ids {
		g.judge(choose(i == 0, "bad", "good"), id, false)
	}
	g.logBisect("git bisect start" + strings.Join(mapSlice(g.Operands, func(rev string) string { return " '" + rev + "'" }), ""))
	status, _ := g.nextBisect()
	return status
}

func (g *git) bracketed(id objectID) string {
	return "[" + id.String() + "] " + subject(g.repo.Commit(id).Message)
}

func (g *git) judge(verdict string, id objectID, asCommand bool) {
	g.repo.SetRef(bisectPrefix+verdict+choose(verdict == "bad", "", "-"+id.String()), id, "")
	g.logBisect("# " + verdict + ": " + g.bracketed(id) + choose(asCommand, "\ngit bisect "+verdict+" "+id.String(), ""))
}

func (g *git) judged(verdict string) []objectID {
	refs := slices.DeleteFunc(g.repo.Refs(bisectPrefix), func(ref store.Ref) bool { return !strings.HasPrefix(ref.Name, bisectPrefix+verdict) })
	return mapSlice(refs, func(ref store.Ref) objectID { return ref.ID })
}

// nextBisect checks out the commit to test next, or names the culprit.
func (g *git) nextBisect() (status int, finished bool) {
	bad, good := g.repo.Ref(bisectPrefix+"bad"), g.judged("good")
	if bad.IsZero() || len(good) == 0 {
		waiting := choose(bad.IsZero(), "'bad' commit, "+count(len(good), "'good' commit")+" known", "'good' commit(s), 'bad' commit known")
		waiting = "status: waiting for " + choose(bad.IsZero() && len(good) == 0, "both 'good' and 'bad' commits", waiting)
		g.Out.Line(waiting)
		g.logBisect("# " + waiting)
		return 0, false
	}
	suspects := g.series(good, bad)
	if len(suspects) == 0 {
		g.warn("Some 'good' revs are not ancestors of the 'bad' rev.\ngit bisect cannot work properly in this case.\n" +
			"Maybe you mistook 'good' and 'bad' revs?\n")
		return 1, true
	}
	if len(suspects) == 1 {
		g.Out.Printf("%s is the first 'bad' commit\n", bad)
		g.logBisect("# first 'bad' commit: " + g.bracketed(bad))
		return g.call("show", "--stat", "--summary", "--diff-merges=first-parent", bad.String(), "--"), true
	}
	next, reach := g.midpoint(suspects, good, append(g.judged("skip"), bad))
	if next.IsZero() {
		g.Out.Line("There are only 'skip'ped commits left to test.\nThe first 'bad' commit could be any of:")
		g.Out.Line(strings.Join(mapSlice(suspects, func(c *commit) string { return c.ID.String() }), "\n") + "\nWe cannot bisect more!")
		return 2, true
	}
	all := len(suspects)
	steps := bits.Len(uint(all)) - 1
	steps = choose(all < 3, 0, choose(1<<steps < 3*(all-1<<steps), steps, steps-1))
	g.Out.Printf("Bisecting: %s left to test after this (roughly %s)\n", count(all-reach-1, "revision"), count(steps, "step"))
	if g.call("checkout", "-q", next.String(), "--") != 0 {
		return 1, true
	}
	g.Out.Line(g.bracketed(next))
	return 0, false
}

// midpoint returns the suspect that splits them most evenly, and how many it leads to.
func (g *git) midpoint(suspects []*commit, good, passedOver []objectID) (best objectID, bestReach int) {
	reach, all := map[objectID]int{}, len(suspects)
	for _, c := range suspects {
		reach[c.ID] = reach[firstParent(c)] + 1
		if len(c.Parents) > 1 {
			reach[c.ID] = len(g.reachableOnly([]objectID{c.ID}, good))
		}
		n := reach[c.ID]
		// Of three in a line, git tries the middle one.
		if !slices.Contains(passedOver, c.ID) && (best.IsZero() || min(n, all-n) > min(bestReach, all-bestReach) || all == 3 && n == 2) {
			best, bestReach = c.ID, n
		}
	}
	return best, bestReach
}

func (g *git) runBisect() int {
	if len(g.Operands) == 0 || len(g.judged("bad")) == 0 || len(g.judged("good")) == 0 {
		return g.errorf("bisect run needs a command, a bad commit and a good one")
	}
	command := strings.Join(mapSlice(g.Operands, shellQuote), " ")
	for {
		g.Out.Line("running " + command)
		exit := g.shell(command, g.Stdout)
		if exit > 125 {
			return g.errorf("bisect run failed: exit code %d from %s says that it could not run, or was killed", exit, command)
		}
		g.judge(cmp.Or(map[int]string{0: "good", 125: "skip"}[exit], "bad"), g.head(), true)
		if status, finished := g.nextBisect(); finished {
			g.Out.String(choose(status == 0, "bisect found first 'bad' commit\n", ""))
			return status
		}
	}
}

func shellQuote(text string) string {
	return "'" + strings.NewReplacer("'", `'\''`, "!", `'\!'`).Replace(text) + "'"
}
