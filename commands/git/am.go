package git

import (
	"cmp"
	"fmt"
	"mime"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

const amDir = "rebase-apply"

const amOptions = `
-3, --3way  merge if a patch does not apply
-s, --signoff  add a Signed-off-by line
-k, --keep  keep the [PATCH] of the subject
--keep-cr  keep the CR of lines that end in CRLF
--no-keep-cr  drop it, whatever am.keepcr says
--whitespace=ACTION  as for apply
--ignore-whitespace  as for apply
--directory=DIR  as for apply
--exclude=PATTERN  as for apply
--reject  as for apply
--committer-date-is-author-date  give the commit its author's date
-r, --continue, --resolved  go on after a conflict
--skip  pass over the current patch
--abort  go back to where it started
--quit  stop, and keep what was applied
--show-current-patch[=PART]  show the patch that failed: raw or diff
-q, --quiet  print less`

// mail is a commit as format-patch wrote it.
type mail struct {
	author         person
	message, patch string
}

func (g *git) am() int {
	verb := g.last("continue", "skip", "abort", "quit", "show-current-patch")
	if verb == "" {
		return g.startAm()
	}
	if !g.repo.HasState(amDir) {
		g.die("Resolve operation not in progress, we are not resuming.")
	}
	next, _ := strconv.Atoi(g.repo.StateLine(amDir + "/next"))
	text := g.repo.State(fmt.Sprintf("%s/%04d", amDir, next))
	switch verb {
	case "show-current-patch":
		g.Out.String(choose(g.value(verb) == "diff", g.parseMail(text).patch, text))
		return 0
	case "abort", "quit":
		if start := g.repo.Ref("ORIG_HEAD"); verb == "abort" && !start.IsZero() && g.resetMerge(g.treeOf(start)) {
			g.repo.SetRef("HEAD", start, "am --abort")
		}
		g.repo.ClearState(amDir)
		return 0
	case "skip":
		g.resetMerge(g.headTree())
	default:
		m := g.parseMail(text)
		g.say("Applying: %s", firstLine(m.message))
		if len(g.index().Conflicts()) > 0 || g.indexTree() == g.headTree() {
			g.Out.Line(choose(len(g.index().Conflicts()) > 0, "You still have unmerged paths in your index.",
				"No changes - did you forget to use 'git add'?"))
			return 128
		}
		g.commitMail(m)
	}
	g.parse(strings.Fields(g.repo.State(amDir + "/options")))
	return g.applyMails(next + 1)
}

func (g *git) startAm() int {
	if g.repo.HasState(amDir) {
		g.die("previous rebase directory .git/%s still exists but mbox given.", amDir)
	}
	if dirty := g.uncommitted(g.headTree(), nil); len(dirty) > 0 {
		g.die("Dirty index: cannot apply patches (dirty: %s)", strings.Join(mapSlice(dirty, change.path), " "))
	}
	var mails []string
	for _, name := range choose(len(g.args()) > 0, g.args(), []string{"-"}) {
		text := string(g.input(name))
		if !g.enabled("keep-cr", "am.keepcr", false) {
			g.Meter.Alloc(len(text))
			text = strings.ReplaceAll(text, "\r\n", "\n")
		}
		if !strings.HasPrefix(text, "From") && !strings.HasPrefix(text, "Subject:") && !strings.HasPrefix(text, "Date:") {
			g.warn("Patch format detection failed.\n")
			return 128
		}
		start, at := 0, 0
		for line := range strings.Lines(text) {
			if at > 0 && strings.HasPrefix(line, "From ") && strings.Count(line, ":") == 2 && strings.Count(line, " ") >= 6 &&
				len(strings.Fields(line)[1]) == 40 {
				mails, start = append(mails, text[start:at]), at
			}
			at += len(line)
		}
		mails = append(mails, text[start:])
	}
	for i, text := range mails {
		g.repo.SetState(fmt.Sprintf("%s/%04d", amDir, i+1), text)
	}
	g.repo.SetState(amDir+"/last", fmt.Sprintln(len(mails)))
	g.repo.SetState(amDir+"/applying", "")
	g.repo.SetState(amDir+"/options", strings.Join(g.passOn("3way", "signoff", "keep", "quiet", "committer-date-is-author-date"), " "))
	g.saveOriginalHead()
	return g.applyMails(1)
}

func (g *git) applyMails(first int) int {
	last, _ := strconv.Atoi(g.repo.StateLine(amDir + "/last"))
	for n := first; n <= last; n++ {
		g.repo.SetState(amDir+"/next", fmt.Sprintln(n))
		m := g.parseMail(g.repo.State(fmt.Sprintf("%s/%04d", amDir, n)))
		if !strings.Contains(m.patch, "\n--- ") && !strings.Contains(m.patch, "diff --git ") {
			g.Out.Line("Patch is empty.")
			return 128
		}
		g.say("Applying: %s", firstLine(m.message))
		g.repo.SetState(amDir+"/patch", m.patch)
		if !g.applyMail(m) {
			g.Out.Printf("Patch failed at %04d %s\n", n, firstLine(m.message))
			g.hint("Use 'git am --show-current-patch=diff' to see the failed patch\nWhen you have resolved this problem, run \"git am --continue\".\n" +
				"If you prefer to skip this patch, run \"git am --skip\" instead.\nTo restore the original branch and stop patching, run \"git am --abort\".")
			return 128
		}
		if g.indexTree() == g.headTree() {
			g.say("No changes -- Patch already applied.")
			continue
		}
		g.commitMail(m)
	}
	g.repo.ClearState(amDir)
	return 0
}

func (g *git) applyMail(m mail) bool {
	prefix := g.prefix
	g.prefix = ""
	defer func() { g.prefix = prefix }()
	args := append(g.passOn("whitespace", "ignore-whitespace", "directory", "exclude", "reject"), g.repo.Dir+"/"+amDir+"/patch")
	if g.call("apply", append(args, "--index")...) == 0 {
		return true
	}
	if !g.enabled("3way", "am.threeway", false) {
		return false
	}
	base, theirs := g.treesOfPatch(m.patch, args)
	if theirs.IsZero() {
		return g.refuse("could not build fake ancestor")
	}
	g.say("Falling back to patching base and 3-way merge...")
	merged := g.mergeTrees(base, g.headTree(), theirs, labels{ours: "HEAD", base: "constructed fake ancestor", theirs: firstLine(m.message)})
	applied := g.applyMerge(g.headTree(), merged)
	if applied && !g.has("quiet") {
		merged.printMessages()
	}
	return applied && len(merged.conflicts) == 0 || g.refuse("Failed to merge in the changes.")
}

// treesOfPatch returns a tree of the versions that a patch was made for, and one of what it makes of them.
func (g *git) treesOfPatch(patch string, applyArgs []string) (base, result objectID) {
	r := patchReader{meter: g.Meter, rest: []byte(patch), strip: 1}
	patches, _ := r.readAll() // apply has read it before.
	kept, name := g.index(), g.repo.Dir+"/"+amDir+"/patch-merge-index"
	defer func() { g.staged = kept }()
	g.disk.RemoveAll(name)
	g.staged = g.repo.ReadIndex(name)
	for _, p := range patches {
		f := kept.At(p.oldName, 0).File
		if p.oldID != "" {
			f.Mode, f.ID = cmp.Or(p.oldMode, f.Mode, store.Regular), g.lookupName(p.oldID)
		}
		if p.oldName != "" && f.ID.IsZero() {
			return base, result
		}
		if p.oldName != "" {
			g.staged.Update(store.Entry{File: f})
		}
	}
	base = g.indexTree()
	g.say("Using index info to reconstruct a base tree...")
	for _, c := range g.changes(g.headTree(), base, nil) {
		if c.status != 'D' {
			g.say("%c\t%s", c.status, c.path())
		}
	}
	if g.call("apply", append(applyArgs, "--cached")...) == 0 {
		result = g.indexTree()
	}
	return base, result
}

func (g *git) commitMail(m mail) {
	c := commit{Tree: g.indexTree(), Parents: choose(g.head().IsZero(), nil, []objectID{g.head()}), Author: m.author, Committer: g.committer(),
		Message: g.signedOff(m.message)}
	if g.has("committer-date-is-author-date") {
		c.Committer.When = c.Author.When
	}
	g.record(c, "am")
}

func (g *git) parseMail(text string) (m mail) {
	head, body := cutHeaders(text)
	headers := map[string]string{}
	for _, line := range g.split(strings.NewReplacer("\n ", " ", "\n\t", " ").Replace(head), "\n") {
		name, value, _ := strings.Cut(line, ": ")
		decoded, err := new(mime.WordDecoder).DecodeHeader(value)
		headers[strings.ToLower(name)] = choose(err == nil, decoded, value)
	}
	if encoding := headers["content-transfer-encoding"]; encoding == "base64" || encoding == "quoted-printable" {
		g.die("a mail in %s is not supported", encoding)
	}
	m.author = store.ParsePerson(headers["from"])
	m.author.Name, m.author.When = strings.ReplaceAll(strings.Trim(m.author.Name, `"`), `\`, ""), g.now()
	if m.author.Email == "" {
		g.die("empty ident name (for <>) not allowed")
	}
	if date := headers["date"]; date != "" {
		m.author.When = g.parseDate(date)
	}
	title := headers["subject"]
	for strings.HasPrefix(title, "[") && strings.Contains(title, "]") && !g.has("keep") {
		title = strings.TrimSpace(title[strings.Index(title, "]")+1:])
	}
	end := 0
	for line := range strings.Lines(body) {
		if strings.TrimSpace(line) == "---" && line[0] == '-' || strings.HasPrefix(line, "diff -") || strings.HasPrefix(line, "--- a/") {
			break
		}
		end += len(line)
	}
	m.message, m.patch = tidy(title+"\n\n"+body[:end], false), body[end:]
	return m
}

// cutHeaders cuts a mail at its first empty line. Only the body keeps its CRs.
func cutHeaders(text string) (head, body string) {
	body = text
	for line := range strings.Lines(text) {
		body = body[len(line):]
		if line == "\n" || line == "\r\n" {
			break
		}
	}
	return strings.ReplaceAll(text[:len(text)-len(body)], "\r\n", "\n"), body
}
