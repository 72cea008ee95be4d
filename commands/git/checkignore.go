package git

import (
	"strings"
)

const checkIgnoreOptions = `
-q, --quiet  print nothing
-v, --verbose  show the rule that matches
-n, --non-matching  with -v, also show the paths that no rule matches
--stdin  read the paths from standard input
--no-index  check tracked files too
-z  end lines with NUL`

func (g *git) checkIgnore() int {
	names := g.argsOrInput()
	if len(names) == 0 && !g.has("stdin") {
		g.die("no path specified")
	}
	status := 1
	for _, typed := range names {
		name := g.inRepo(typed)
		info, _ := g.lstat(name)
		r, _ := g.ignoreRule(name, info.IsDir() || strings.HasSuffix(typed, "/"))
		tracked := g.index().Tracks(name) || len(g.index().Below(name)) > 0
		if tracked && !g.has("no-index") || !r.ignores() && !g.has("verbose") {
			r = nil
		}
		if r != nil {
			status = 0
		}
		switch {
		case g.has("quiet") || r == nil && !g.has("non-matching"):
			continue
		case r == nil:
			g.Out.String("::\t")
		case g.has("verbose"):
			g.Out.Printf(choose(g.has("z"), "%s\x00%d\x00%s\x00", "%s:%d:%s\t"), r.source, r.line, r.text)
		}
		g.Out.String(g.quote(typed) + g.lineEnd())
	}
	return status
}
