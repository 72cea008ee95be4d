package git

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
	"github.com/vbash-dev/vbash/internal/text/chars"
	"github.com/vbash-dev/vbash/internal/text/linediff"
	"github.com/vbash-dev/vbash/internal/text/regex"
)

const blameOptions = `
-L RANGE  only these lines: START,END or START,+COUNT or /REGEX/,... or :FUNCTION
-l  show whole ids
--abbrev[=N]  shorten them to N digits
-s  show no author or date
-e, --show-email  show addresses, not names
-t  show times as numbers
--date=STYLE  the style of dates
-f, --show-name  show the name that the file had
-n, --show-number  show the number that the line had
-w  ignore white space
--root  do not mark the lines of a first commit
--first-parent  follow only the first parent
-p, --porcelain  a format for scripts
--line-porcelain  the same, with all facts for every line`

// suspect is a version of the file that some lines may come from.
type suspect struct {
	commit   *commit
	file     file
	lines    []tracedLine // in order of at
	previous *suspect
	boundary bool
}

// tracedLine is a line of the final file, with its number in a suspect.
type tracedLine struct{ final, at int }

// origin is where a line was written.
type origin struct {
	*suspect
	tracedLine
}

type blamer struct {
	git     *git
	pending map[objectID][]*suspect
	inRange map[objectID]bool // nil if no commit is excluded
	origins []origin
}

func (g *git) blame() int {
	args := g.needArgs(1, 2)
	if len(args) == 2 && !g.dashes && g.parseRevisions(args[0]) == nil {
		slices.Reverse(args)
	}
	b := &blamer{git: g, pending: map[objectID][]*suspect{}}
	first := b.firstSuspect(args[:len(args)-1], g.inRepo(args[len(args)-1]))
	text := linediff.Split(g.Meter, g.content(first.file))
	g.Meter.Alloc(64 * text.Len())
	ranges := mapSlice(g.values("L"), func(spec string) linediff.Range { return g.lineRange(spec, text, first.file.Path) })
	for i := range text.Len() {
		if len(ranges) == 0 || slices.ContainsFunc(ranges, func(r linediff.Range) bool { return r.Start <= i && i < r.End }) {
			first.lines = append(first.lines, tracedLine{i, i})
		}
	}
	var queue commitQueue
	queue.push(first.commit)
	b.pending[first.commit.ID] = []*suspect{first}
	for len(queue.commits) > 0 {
		id := queue.pop().ID
		suspects := b.pending[id]
		delete(b.pending, id)
		delete(queue.seen, id) // With a wrong clock, more lines may come to it later.
		for _, s := range suspects {
			b.examine(s, &queue)
		}
	}
	slices.SortFunc(b.origins, func(x, y origin) int { return x.final - y.final })
	if g.has("porcelain", "line-porcelain") {
		b.printForScripts(text)
	} else {
		b.printLines(text, first.file.Path)
	}
	return 0
}

func (b *blamer) firstSuspect(revs []string, name string) *suspect {
	if len(revs) > 0 {
		b.git.paths, b.git.dashes = nil, true
		w := b.git.newWalk(revs)
		tip := choose(len(w.from) > 0, cmp.Or(w.from...), b.git.head())
		if len(w.not) > 0 {
			b.inRange = b.git.reachableOnly([]objectID{tip}, w.not)
		}
		f := b.git.repo.Lookup(b.git.treeOf(tip), name)
		if f.Mode.Kind() != store.BlobKind || !f.Exists() {
			b.git.die("no such path %s in %s", name, revs[0])
		}
		return &suspect{commit: b.git.repo.Commit(tip), file: f}
	}
	head := b.git.need(commitKind, "HEAD", "no such ref: %s")
	if !b.git.index().Tracks(name) && !b.git.repo.Lookup(b.git.headTree(), name).Mode.IsRegular() {
		b.git.die("no such path '%s' in HEAD", name)
	}
	if !b.git.workFileAt(name).Exists() {
		b.git.die("Cannot lstat '%s': No such file or directory", name)
	}
	nobody := person{Name: "Not Committed Yet", Email: "not.committed.yet", When: b.git.now()}
	c := &commit{Tree: b.git.indexTree(), Parents: []objectID{head}, Author: nobody, Committer: nobody, Message: "Version of " + name + " from " + name}
	return &suspect{commit: c, file: b.git.workFileAt(name)}
}

// versionIn returns a file as a parent of its commit had it, perhaps under another name.
func (g *git) versionIn(parent objectID, c *commit, f file) file {
	old := g.repo.Lookup(g.treeOf(parent), f.Path)
	if old.Exists() && old.Mode.Kind() == store.BlobKind {
		return old
	}
	changes := slices.DeleteFunc(g.changes(g.treeOf(parent), c.Tree, nil), func(c change) bool { return c.status != 'D' && c.path() != f.Path })
	for _, c := range g.withRenames(changes, usualScore, false) {
		if c.isMoved() {
			return c.before
		}
	}
	return file{}
}

// examine hands a suspect's lines to the parents that had them. The rest were written in its commit.
func (b *blamer) examine(s *suspect, queue *commitQueue) {
	defer b.git.Meter.FreeTo(b.git.Meter.Held())
	ids := choose(b.git.has("first-parent"), s.commit.Parents[:min(len(s.commit.Parents), 1)], s.commit.Parents)
	excluded := b.inRange != nil && !b.inRange[s.commit.ID]
	s.boundary = excluded || len(ids) == 0 && !b.git.has("root")
	var parents []*suspect
	for _, id := range choose(excluded, nil, ids) {
		p := &suspect{commit: b.git.repo.Commit(id), file: b.git.versionIn(id, s.commit, s.file)}
		if p.file.ID == s.file.ID {
			parents = []*suspect{p}
			break
		}
		if p.file.Exists() {
			parents = append(parents, p)
		}
	}
	slices.SortFunc(s.lines, func(x, y tracedLine) int { return x.at - y.at })
	for _, p := range parents {
		s.previous = cmp.Or(s.previous, p)
		p.lines, s.lines = b.inherited(s, p.file)
		if len(p.lines) == 0 {
			continue
		}
		queue.push(p.commit)
		waiting := b.pending[p.commit.ID]
		if at := slices.IndexFunc(waiting, func(other *suspect) bool { return other.file == p.file }); at >= 0 {
			waiting[at].lines = append(waiting[at].lines, p.lines...)
		} else {
			b.pending[p.commit.ID] = append(waiting, p)
		}
	}
	for _, line := range s.lines {
		b.origins = append(b.origins, origin{s, line})
	}
}

// inherited splits a suspect's lines into those that an older version has, under their numbers there, and the others.
func (b *blamer) inherited(s *suspect, older file) (old, fresh []tracedLine) {
	if older.ID == s.file.ID {
		return s.lines, nil
	}
	o := linediff.GitOptions{ByIndent: true, Key: spaceKey(choose(b.git.has("w"), "ignore-all-space", ""))}
	edits := linediff.CompareAsGit(b.git.Meter, linediff.Split(b.git.Meter, b.git.content(older)), linediff.Split(b.git.Meter, b.git.content(s.file)), o)
	shift := 0
	for _, line := range s.lines {
		for len(edits) > 0 && edits[0].New.End <= line.at {
			shift, edits = edits[0].Old.End-edits[0].New.End, edits[1:]
		}
		if len(edits) > 0 && edits[0].New.Start <= line.at {
			fresh = append(fresh, line)
		} else {
			old = append(old, tracedLine{line.final, line.at + shift})
		}
	}
	return old, fresh
}

func (b *blamer) printLines(text linediff.Text, name string) {
	who := func(o origin) string {
		return choose(b.git.has("show-email"), "<"+b.git.mapped(o.commit.Author).Email+">", b.git.mapped(o.commit.Author).Name)
	}
	var idWidth, nameWidth, whoWidth, atWidth, finalWidth int
	showName := b.git.has("show-name")
	for _, o := range b.origins {
		idWidth, nameWidth, whoWidth = max(idWidth, len(b.git.short(o.commit.ID))+choose(o.boundary, 1, 0)), max(nameWidth,
			len(o.file.Path)), max(whoWidth, chars.Width(who(o)))
		atWidth, finalWidth = max(atWidth, len(strconv.Itoa(o.at+1))), len(strconv.Itoa(o.final+1))
		showName = showName || o.file.Path != name
	}
	style := choose(b.git.has("t"), "raw", cmp.Or(b.git.value("date"), b.git.config().Get("blame.date"), "iso"))
	dateWidth := map[string]int{"relative": 22, "default": 30, "local": 30, "rfc": 31, "iso-strict": 25}[style]
	for _, o := range b.origins {
		b.git.Out.String((choose(o.boundary, "^", "") + o.commit.ID.String())[:choose(b.git.has("l"), 40, min(idWidth, 40))])
		b.git.Out.String(choose(showName, " "+shorten(o.file.Path, nameWidth), "") + choose(b.git.has("show-number"), fmt.Sprintf(" %*d", atWidth, o.at+1), ""))
		if !b.git.has("s") {
			b.git.Out.Printf(" (%s %-*s", shorten(who(o), whoWidth), dateWidth, b.git.formatDate(o.commit.Author.When, style))
		}
		b.git.Out.Printf(" %*d) %s", finalWidth, o.final+1, endedLines(text.Line(o.final)))
	}
}

func (b *blamer) printForScripts(text linediff.Text) {
	described := map[objectID]bool{}
	continues := func(i int) bool {
		return i > 0 && i < len(b.origins) && b.origins[i-1] == origin{b.origins[i].suspect, tracedLine{b.origins[i].final - 1, b.origins[i].at - 1}}
	}
	for i, o := range b.origins {
		b.git.Out.Printf("%s %d %d", o.commit.ID, o.at+1, o.final+1)
		if !continues(i) {
			size := 1
			for continues(i + size) {
				size++
			}
			b.git.Out.Printf(" %d", size)
		}
		b.git.Out.Byte('\n')
		if !described[o.commit.ID] || b.git.has("line-porcelain") {
			described[o.commit.ID] = true
			b.describeForScripts(o.suspect)
		}
		b.git.Out.Printf("\t%s", endedLines(text.Line(o.final)))
	}
}

func (b *blamer) describeForScripts(s *suspect) {
	for i, p := range []person{b.git.mapped(s.commit.Author), b.git.mapped(s.commit.Committer)} {
		b.git.Out.Printf("%s %s\n%[1]s-mail <%[3]s>\n%[1]s-time %[4]d\n%[1]s-tz %[5]s\n", choose(i == 0, "author", "committer"), p.Name, p.Email,
			p.When.Unix(), p.When.Format("-0700"))
	}
	b.git.Out.Printf("summary %s\n%s", firstLine(s.commit.Message), choose(s.boundary, "boundary\n", ""))
	if s.previous != nil {
		b.git.Out.Printf("previous %s %s\n", s.previous.commit.ID, b.git.quote(s.previous.file.Path))
	}
	b.git.Out.Printf("filename %s\n", b.git.quote(s.file.Path))
}

// lineRange reads the argument of -L.
func (g *git) lineRange(spec string, text linediff.Text, name string) linediff.Range {
	find := func(pattern string, from int, only func([]byte) bool) int {
		re := g.compile(pattern, regex.Basic, regex.Multiline)
		for i := from; i < text.Len(); i++ {
			if only(text.Line(i)) && re.Match(g.Meter, text.Line(i)) {
				return i + 1
			}
		}
		g.die("-L parameter '%s' starting at line %d: no match", pattern, from+1)
		return 0
	}
	if function, ok := strings.CutPrefix(spec, ":"); ok {
		startsFunction := g.functionTest(name)
		end := find(function, 0, startsFunction)
		start := end - 1
		for end < text.Len() && !startsFunction(text.Line(end)) {
			end++
		}
		return linediff.Range{Start: start, End: end}
	}
	bound := func(word string, after int) int {
		if pattern, ok := strings.CutPrefix(word, "/"); ok {
			return find(strings.TrimSuffix(pattern, "/"), after, func([]byte) bool { return true })
		}
		n, err := strconv.ParseInt(word, 10, 32)
		if err != nil || n == 0 || after == 0 && n < 0 {
			g.die("-L invalid line number: %s", word)
		}
		return int(n) + map[byte]int{'+': after - 1, '-': after + 1}[word[0]]
	}
	comma := strings.Index(spec, choose(strings.HasPrefix(spec, "/"), "/,", ",")) + choose(strings.Contains(spec, "/,") && spec[0] == '/', 1, 0)
	from, to := spec, ""
	if comma >= 0 {
		from, to = spec[:comma], spec[comma+1:]
	}
	start := bound(cmp.Or(from, "1"), 0)
	if start > text.Len() {
		g.die("file %s has only %s", name, count(text.Len(), "line"))
	}
	end := bound(cmp.Or(to, strconv.Itoa(text.Len())), start)
	return linediff.Range{Start: max(min(start, end)-1, 0), End: min(max(start, end), text.Len())}
}
