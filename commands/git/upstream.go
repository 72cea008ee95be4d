package git

import (
	"fmt"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

// refspec maps the refs of one repository to those of another.
type refspec struct {
	from, to string
	force    bool
}

func parseRefspec(text string) (r refspec) {
	text, r.force = strings.CutPrefix(text, "+")
	r.from, r.to, _ = strings.Cut(text, ":")
	return r
}

// apply returns the name that a ref is mapped to, and whether the refspec is about it.
func (r refspec) apply(name string) (string, bool) {
	prefix, suffix, wild := strings.Cut(r.from, "*")
	if !wild {
		return r.to, name == r.from
	}
	middle, starts := strings.CutPrefix(name, prefix)
	middle, ends := strings.CutSuffix(middle, suffix)
	return strings.Replace(r.to, "*", middle, 1), starts && ends
}

func (r refspec) reversed() refspec { return refspec{from: r.to, to: r.from} }

func (g *git) fetchSpecs(remote string) []refspec {
	return mapSlice(g.config().All("remote."+remote+".fetch"), parseRefspec)
}

// trackingRef returns the ref that mirrors one of a remote, or "".
func (g *git) trackingRef(remote, name string) string {
	for _, spec := range g.fetchSpecs(remote) {
		if mapped, ok := spec.apply(name); ok {
			return mapped
		}
	}
	return choose(remote == ".", name, "")
}

// upstreamOf returns the ref that a branch tracks, or "".
func (g *git) upstreamOf(branch string) string {
	return g.trackingRef(g.config().Get("branch."+branch+".remote"), g.config().Get("branch."+branch+".merge"))
}

// sourceOf returns the remote and its ref that a ref of this repository mirrors. A local branch has the remote ".".
func (g *git) sourceOf(ref string) (remote, name string) {
	for _, remote := range g.remotes() {
		for _, spec := range g.fetchSpecs(remote) {
			if name, ok := spec.reversed().apply(ref); ok {
				return remote, name
			}
		}
	}
	return choose(strings.HasPrefix(ref, headsPrefix), ".", ""), ref
}

func (g *git) recordUpstream(branch, remote, name string) {
	g.repo.EditConfig(func(f *store.ConfigFile) {
		f.Set("branch."+branch+".remote", remote)
		f.Set("branch."+branch+".merge", name)
	})
}

func (g *git) setUpstream(branch, remote, name string) {
	g.recordUpstream(branch, remote, name)
	g.say("branch '%s' set up to track '%s%s'.", branch, choose(remote == ".", "", remote+"/"), shortRef(name))
}

// tracking is how a branch stands to its upstream.
type tracking struct {
	upstream      string
	ahead, behind int
	gone          bool
}

func (g *git) tracking(branch string) tracking {
	t := tracking{upstream: g.upstreamOf(branch)}
	if t.upstream == "" {
		return t
	}
	ours, theirs := g.repo.Ref(headsPrefix+branch), g.repo.Ref(t.upstream)
	t.gone = ours.IsZero() || theirs.IsZero()
	if !t.gone {
		t.ahead, t.behind = g.distance(ours, theirs), g.distance(theirs, ours)
	}
	return t
}

// brief returns "ahead 1, behind 2", "gone" or "".
func (t tracking) brief() string {
	ahead, behind := choose(t.ahead > 0, fmt.Sprint("ahead ", t.ahead), ""), choose(t.behind > 0, fmt.Sprint("behind ", t.behind), "")
	return choose(t.gone, "gone", strings.Trim(ahead+", "+behind, ", "))
}

func (g *git) printTracking(t tracking) {
	switch name := shortRef(t.upstream); {
	case t.gone:
		g.Out.Printf("Your branch is based on '%s', but the upstream is gone.\n", name)
		g.advise(`use "git branch --unset-upstream" to fixup`)
	case t.ahead+t.behind == 0:
		g.Out.Printf("Your branch is up to date with '%s'.\n", name)
	case t.behind == 0:
		g.Out.Printf("Your branch is ahead of '%s' by %s.\n", name, count(t.ahead, "commit"))
		g.advise(`use "git push" to publish your local commits`)
	case t.ahead == 0:
		g.Out.Printf("Your branch is behind '%s' by %s, and can be fast-forwarded.\n", name, count(t.behind, "commit"))
		g.advise(`use "git pull" to update your local branch`)
	default:
		g.Out.Printf("Your branch and '%s' have diverged,\nand have %d and %d different commits each, respectively.\n", name, t.ahead, t.behind)
		g.advise(choose(g.sub.name == "commit", "", `use "git pull" if you want to integrate the remote branch with yours`))
	}
}
