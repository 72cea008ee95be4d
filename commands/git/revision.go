package git

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
	"github.com/vbash-dev/vbash/internal/text/chars"
	"github.com/vbash-dev/vbash/internal/text/regex"
)

const (
	headsPrefix   = "refs/heads/"
	tagsPrefix    = "refs/tags/"
	remotesPrefix = "refs/remotes/"

	commitKind = store.CommitKind
)

// head returns the current commit, or the zero id on a branch that has none yet.
func (g *git) head() objectID { return g.repo.Ref("HEAD") }

// branchName returns the current branch, or "" if HEAD is detached.
func (g *git) branchName() string {
	name, onBranch := strings.CutPrefix(g.repo.Follow("HEAD").Name, headsPrefix)
	return choose(onBranch, name, "")
}

// treeOf returns a commit's tree. The zero id has the empty one.
func (g *git) treeOf(id objectID) objectID {
	if id.IsZero() {
		return store.EmptyTree()
	}
	return g.repo.Commit(id).Tree
}

func (g *git) headTree() objectID { return g.treeOf(g.head()) }

func firstParent(c *commit) (id objectID) {
	if len(c.Parents) > 0 {
		id = c.Parents[0]
	}
	return id
}

// short abbreviates an id.
func (g *git) short(id objectID) string {
	switch {
	case g.has("no-abbrev"):
		return id.String()
	case g.repo == nil:
		return id.String()[:7]
	}
	return g.repo.Abbreviate(id, g.number("abbrev", 0))
}

// oneline returns a commit's short id and subject.
func (g *git) oneline(id objectID) string {
	return g.short(id) + " " + subject(g.repo.Commit(id).Message)
}

// shortRef returns a ref's name without the part that says what sort it is.
func shortRef(name string) string {
	for _, prefix := range []string{headsPrefix, tagsPrefix, remotesPrefix, "refs/"} {
		if short, ok := strings.CutPrefix(name, prefix); ok {
			return short
		}
	}
	return name
}

// fullRef returns the ref that a name such as main, @{u} or @{-1} stands for, or "".
func (g *git) fullRef(name string) string {
	name = g.expandPrevious(name)
	if at := strings.LastIndex(name, "@{"); at >= 0 && slices.Contains([]string{"@{u}", "@{upstream}", "@{push}"}, strings.ToLower(name[at:])) {
		branch := choose(at == 0 || name[:at] == "HEAD", g.branchName(), name[:at])
		if branch == "" {
			g.die("HEAD does not point to a branch")
		}
		if g.upstreamOf(branch) == "" {
			g.die("no upstream configured for branch '%s'", branch)
		}
		return g.upstreamOf(branch)
	}
	if name == "@" {
		name = "HEAD"
	}
	for _, full := range []string{name, "refs/" + name, tagsPrefix + name, headsPrefix + name, remotesPrefix + name, remotesPrefix + name + "/HEAD"} {
		if g.repo.HasRef(full) {
			return full
		}
	}
	return ""
}

// expandPrevious replaces @{-N} with the branch or commit that was checked out N times ago.
func (g *git) expandPrevious(name string) string {
	digits, ok := strings.CutPrefix(name, "@{-")
	n, err := strconv.Atoi(strings.TrimSuffix(digits, "}"))
	if !ok || err != nil {
		return name
	}
	for _, entry := range g.repo.Log("HEAD") {
		if move, ok := strings.CutPrefix(entry.Why, checkoutReason); ok {
			n--
			if from, _, _ := strings.Cut(move, " to "); n == 0 {
				return from
			}
		}
	}
	return name
}

// orPrevious reads "-" as the branch that was checked out last.
func (g *git) orPrevious(name string) string {
	return g.expandPrevious(choose(name == "-", "@{-1}", name))
}

// lookup returns the object that a revision names, or the zero id.
func (g *git) lookup(rev string) objectID {
	if pattern, ok := strings.CutPrefix(rev, ":/"); ok && pattern != "" {
		return g.findMessage(pattern, append(g.tips("refs/"), g.head()))
	}
	if at := indexOutsideBraces(rev, ":"); at >= 0 {
		return g.lookupPath(rev[:at], rev[at+1:]).ID
	}
	end := indexOutsideBraces(rev, "^~")
	if end < 0 {
		end = len(rev)
	}
	id := g.lookupName(rev[:end])
	for rest := rev[end:]; rest != "" && !id.IsZero(); {
		id, rest = g.step(id, rest)
	}
	return id
}

func indexOutsideBraces(text, signs string) int {
	depth := 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == '{':
			depth++
		case c == '}' && depth > 0:
			depth--
		case depth == 0 && strings.IndexByte(signs, c) >= 0:
			return i
		}
	}
	return -1
}

// lookupPath finds REV:PATH, or for no revision [STAGE:]PATH in the index.
func (g *git) lookupPath(rev, name string) file {
	stage := 0
	if rev == "" && len(name) > 2 && name[1] == ':' && chars.IsDigit(name[0]) {
		stage, name = int(name[0]-'0'), name[2:]
	}
	if strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../") {
		name = g.inRepo(name)
	}
	if rev == "" {
		return g.index().At(name, stage).File
	}
	if tree := g.peelTo(g.lookup(rev), store.TreeKind); !tree.IsZero() {
		return g.repo.Lookup(tree, name)
	}
	return file{}
}

func (g *git) lookupName(name string) objectID {
	if id, ok := store.ParseID(name); ok {
		return id
	}
	if ref := g.fullRef(name); ref != "" {
		return g.repo.Ref(ref)
	}
	if ref, selector, ok := strings.Cut(name, "@{"); ok && strings.HasSuffix(selector, "}") && selector[0] != '-' {
		return g.lookupInLog(ref, strings.TrimSuffix(selector, "}"))
	}
	digits := g.expandPrevious(name)
	if at := strings.LastIndex(name, "-g"); at > 0 { // It may come from git describe.
		digits = name[at+2:]
	}
	if len(digits) < 4 {
		return objectID{}
	}
	found := g.repo.Expand(digits)
	if len(found) > 1 {
		found = slices.DeleteFunc(found, func(id objectID) bool { return g.repo.KindOf(id) != commitKind })
		if len(found) != 1 {
			g.errorf("short object ID %s is ambiguous", digits)
			return objectID{}
		}
	}
	return cmp.Or(found...)
}

func (g *git) lookupInLog(name, selector string) objectID {
	ref := choose(name == "", g.repo.Follow("HEAD").Name, g.fullRef(name))
	entries := g.repo.Log(ref)
	if len(entries) == 0 {
		return objectID{}
	}
	oldest := entries[len(entries)-1]
	if n, err := strconv.Atoi(selector); err == nil && n < 1e8 {
		if n > len(entries) || n == len(entries) && oldest.Old.IsZero() {
			g.die("log for '%s' only has %d entries", cmp.Or(name, shortRef(ref)), len(entries))
		}
		return choose(n == len(entries), oldest.Old, entries[min(n, len(entries)-1)].New)
	}
	when := g.parseDate(selector)
	for _, entry := range entries {
		if !entry.Who.When.After(when) {
			return entry.New
		}
	}
	return cmp.Or(oldest.Old, oldest.New)
}

// step applies the first of some suffixes such as ~2, ^2 and ^{tree}.
func (g *git) step(id objectID, suffixes string) (next objectID, rest string) {
	if inside, ok := strings.CutPrefix(suffixes, "^{"); ok {
		inside, rest, _ = strings.Cut(inside, "}")
		kinds := map[string]store.Kind{"commit": commitKind, "tree": store.TreeKind, "blob": store.BlobKind, "tag": store.TagKind}
		switch {
		case !g.repo.Has(id):
		case inside == "":
			next, _ = g.repo.Peel(id)
		case inside == "object":
			next = id
		case inside[0] == '/':
			next = g.findMessage(inside[1:], []objectID{g.peelTo(id, commitKind)})
		default:
			next = g.peelTo(id, kinds[inside])
		}
		return next, rest
	}
	digits, rest := chars.CutDigits(suffixes[1:])
	n, err := strconv.Atoi(cmp.Or(digits, "1"))
	id = g.peelTo(id, commitKind)
	switch {
	case err != nil || id.IsZero() || suffixes[0] != '~' && suffixes[0] != '^':
		return objectID{}, ""
	case suffixes[0] == '~' || n == 0:
		for ; n > 0 && !id.IsZero(); n-- {
			id = firstParent(g.repo.Commit(id))
		}
		return id, rest
	case n <= len(g.repo.Commit(id).Parents):
		next = g.repo.Commit(id).Parents[n-1]
	}
	return next, rest
}

// peelTo follows tags, and from a commit to its tree, to an object of one kind. It returns the zero id if there is none.
func (g *git) peelTo(id objectID, want store.Kind) objectID {
	if id.IsZero() || want == store.TagKind {
		return choose(!id.IsZero() && g.repo.KindOf(id) == want, id, objectID{})
	}
	id, kind := g.repo.Peel(id)
	if kind == commitKind && want == store.TreeKind {
		return g.treeOf(id)
	}
	return choose(kind == want, id, objectID{})
}

func (g *git) findMessage(pattern string, from []objectID) objectID {
	re := g.compile(pattern, regex.Extended, 0)
	for c := range g.ancestors(from) {
		if re.MatchString(g.Meter, c.Message) {
			return c.ID
		}
	}
	return objectID{}
}

func (g *git) compile(pattern string, syntax regex.Syntax, flags regex.Flags) *regex.Regexp {
	g.Meter.Room(len(pattern) * 64)
	re, err := regex.Compile(pattern, syntax, flags)
	if err != nil {
		g.die("command line, '%s': %s", pattern, err)
	}
	g.Meter.Alloc(re.Size())
	return re
}

// tips returns the commits that the refs below a prefix name.
func (g *git) tips(prefix string) (ids []objectID) {
	for _, ref := range g.repo.Refs(prefix) {
		if id := g.peelTo(ref.ID, commitKind); !id.IsZero() {
			ids = append(ids, id)
		}
	}
	return ids
}

// lookupCommit returns the commit that a revision names, or the zero id.
func (g *git) lookupCommit(rev string) objectID { return g.peelTo(g.lookup(rev), commitKind) }

// need returns the object of one kind that a revision leads to, or dies with a message that takes the revision.
func (g *git) need(kind store.Kind, rev, complaint string) objectID {
	id := g.peelTo(g.lookup(rev), kind)
	if id.IsZero() {
		g.die(complaint, rev)
	}
	return id
}

const (
	notAnObject  = "Not a valid object name %s"
	badRevision  = "bad revision '%s'"
	separateHint = "\nUse '--' to separate paths from revisions, like this:\n'git <command> [<revision>...] -- [<file>...]'"
)

// needObject returns the object that a revision names, or dies.
func (g *git) needObject(rev string) objectID {
	id := g.lookup(rev)
	if id.IsZero() {
		g.dieOfPath(rev)
		g.die(notAnObject, rev)
	}
	return id
}

// dieOfPath explains why REV:PATH names nothing, if rev has that form.
func (g *git) dieOfPath(arg string) {
	rev, name, ok := strings.Cut(arg, ":")
	switch {
	case !ok:
	case rev == "":
		g.die("path '%s' does not exist (neither on disk nor in the index)", name)
	case g.lookup(rev).IsZero():
		g.die("invalid object name '%s'.", rev)
	case g.disk.Present(g.resolve(name)):
		g.die("path '%s' exists on disk, but not in '%s'", name, rev)
	default:
		g.die("path '%s' does not exist in '%s'", name, rev)
	}
}

func (g *git) dieAmbiguous(arg string) {
	g.dieOfPath(arg)
	g.die("ambiguous argument '%s': unknown revision or path not in the working tree."+separateHint, arg)
}

// cutRange splits A..B or A...B, and fills in HEAD for a side that is left out.
func cutRange(arg string) (from, dots, to string) {
	for _, dots := range []string{"...", ".."} {
		if from, to, ok := strings.Cut(arg, dots); ok && arg != ".." && !strings.Contains(from, ":") {
			return cmp.Or(from, "HEAD"), dots, cmp.Or(to, "HEAD")
		}
	}
	return "", "", arg
}

// revision is one end of a range.
type revision struct {
	id       objectID
	typed    string
	excluded bool
	left     bool // it is the A of A...B
}

// parseRevisions reads one argument, which may be a range. It returns nil if that is not what it is.
func (g *git) parseRevisions(arg string) (revs []revision) {
	if from, dots, to := cutRange(arg); dots != "" {
		a, b := g.lookup(from), g.lookup(to)
		if a.IsZero() || b.IsZero() {
			return nil
		}
		revs = []revision{{id: a, typed: from, excluded: dots == "..", left: true}, {id: b, typed: to}}
		if dots == "..." {
			for _, base := range g.mergeBases(g.peelTo(a, commitKind), g.peelTo(b, commitKind)) {
				revs = append(revs, revision{id: base, excluded: true})
			}
		}
		return revs
	}
	name, excluded := strings.CutPrefix(arg, "^")
	suffix := name[max(len(name)-2, 0):]
	if suffix != "^!" && suffix != "^@" && suffix != "^-" {
		id := g.lookup(name)
		return choose(id.IsZero(), nil, []revision{{id: id, typed: name, excluded: excluded}})
	}
	id := g.lookupCommit(strings.TrimSuffix(name, suffix))
	if id.IsZero() {
		return nil
	}
	revs = choose(suffix == "^@", []revision{}, []revision{{id: id}})
	for i, parent := range g.repo.Commit(id).Parents {
		if i == 0 || suffix != "^-" {
			revs = append(revs, revision{id: parent, excluded: suffix != "^@"})
		}
	}
	return revs
}

// splitRevisions tells the operands that are revisions from those that are paths, as git does where there is no --.
func (g *git) splitRevisions(operands []string) (revs, paths []string) {
	for i, arg := range operands {
		if g.parseRevisions(arg) != nil {
			if !g.dashes && g.top != "" && g.disk.Present(g.resolve(arg)) {
				g.die("ambiguous argument '%s': both revision and filename"+separateHint, arg)
			}
			continue
		}
		if g.dashes {
			g.die(badRevision, arg)
		}
		for _, name := range operands[i:] {
			magic, _ := cutMagic(name)
			if len(magic) == 0 && !strings.ContainsAny(name, "*?[") && !g.disk.Present(g.resolve(name)) {
				g.dieAmbiguous(name)
			}
		}
		return operands[:i], operands[i:]
	}
	return operands, g.paths
}
