package git

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/chars"
)

// formatPatchOptions take -s, -p and -N from diff.
func formatPatchOptions() string {
	return strings.NewReplacer("-s, --no-patch", "--no-patch", "-p, -u, --patch", "-u, --patch").Replace(diffOptions) + `
-NUM  the last NUM commits
--root  all commits up to the revision
-o, --output-directory=DIR  write the files in DIR
--stdout  print the patches
-n, --numbered  number even a single patch
-N, --no-numbered  number none
--start-number=N  start at N
--subject-prefix=TEXT  write TEXT for PATCH
--rfc  write RFC before it
-v, --reroll-count=N  mark the series as version N
-k, --keep-subject  add nothing to the subject
-s, --signoff  add a Signed-off-by line
-p, --no-stat  show no --stat
--signature=TEXT  end each patch with TEXT
--suffix=TEXT  end the files' names with TEXT, not .patch
--zero-commit  write zeros for the commit's id
-q, --quiet  do not print the files' names`
}

func (g *git) formatPatch() int {
	args, paths := g.splitRevisions(g.Operands)
	if len(args) == 1 && len(g.parseRevisions(args[0])) == 1 && !g.has("NUM", "root") {
		args = []string{args[0] + "..HEAD"}
	}
	if len(args) == 0 && !g.has("NUM", "root") {
		return 0
	}
	g.paths, g.dashes = paths, true
	w := g.newWalk(args)
	commits := slices.Collect(w.commits(func(c *commit) bool { return len(c.Parents) < 2 }))
	slices.Reverse(commits)
	first := g.number("start-number", 1)
	for i, c := range commits {
		text := g.capture(func() { g.printMail(c, g.subjectPrefix(first+i, first+len(commits)-1), w.spec) })
		if g.has("stdout") {
			g.Out.String(choose(i > 0, "\n", "") + text)
			continue
		}
		name := fmt.Sprintf("%s%04d-%s", choose(g.has("reroll-count"), "v"+slug(g.value("reroll-count"))+"-", ""), first+i, slug(firstLine(c.Message)))
		suffix := g.Value("suffix", ".patch")
		name = path.Join(g.value("output-directory"), name[:min(len(name), max(63-len(suffix), 4))]+suffix)
		g.disk.Replace(g.resolve(name), []byte(text))
		g.say("%s", choose(strings.HasPrefix(g.value("output-directory"), "./"), "./", "")+name)
	}
	return 0
}

func (g *git) subjectPrefix(number, total int) string {
	words := choose(g.has("rfc"), "RFC ", "") + g.Value("subject-prefix", "PATCH") + choose(g.has("reroll-count"), " v"+g.value("reroll-count"), "")
	if g.enabled("numbered", "", total > 1) {
		words += fmt.Sprintf(" %0*d/%d", len(fmt.Sprint(total)), number, total)
	}
	return choose(g.has("keep-subject") || words == "", "", "["+strings.TrimSpace(words)+"] ")
}

func (g *git) printMail(c *commit, prefix string, spec pathspec) {
	signed := *c
	signed.Message, signed.ID = g.signedOff(c.Message), choose(g.has("zero-commit"), objectID{}, c.ID)
	g.Out.String(g.mailHeader(&signed, prefix))
	d := g.newDiffer(0)
	d.format, d.statWidth, d.binary = asPatch|choose(g.has("no-stat"), 0, asStat|asSummary), 72, !g.has("no-binary")
	if changes := d.between(g.treeOf(firstParent(c)), c.Tree, spec); len(changes) > 0 {
		g.Out.Line(choose(g.has("no-stat"), "", "---"))
		d.printChanges(changes)
	}
	if signature := g.Value("signature", cmp.Or(g.config().Get("format.signature"), version)); signature != "" && !g.has("no-signature") {
		g.Out.Printf("-- \n%s\n\n", signature)
	}
}

// mailHeader returns a commit as a mail, up to its patch.
func (g *git) mailHeader(c *commit, prefix string) string {
	title, body := cutSubject(c.Message)
	from := "From: " + c.Author.Name
	if !chars.IsASCII(c.Author.Name) {
		from = encodeWords("From: ", c.Author.Name, `"(),.:;<>@[\]`)
	} else if strings.ContainsAny(c.Author.Name, `"(),.:;<>@[\]`) {
		from = `From: "` + strings.NewReplacer(`"`, `\"`, `\`, `\\`).Replace(c.Author.Name) + `"`
	}
	text := fmt.Sprintf("From %s Mon Sep 17 00:00:00 2001\n%s <%s>\nDate: %s\n", c.ID, from, c.Author.Email, g.formatDate(c.Author.When, "rfc"))
	if chars.IsASCII(title) {
		text += foldLine("Subject: "+prefix+title) + "\n"
	} else {
		text += encodeWords("Subject: "+prefix, title, "") + "\n"
	}
	if !chars.IsASCII(c.Message) {
		text += "MIME-Version: 1.0\nContent-Type: text/plain; charset=UTF-8\nContent-Transfer-Encoding: 8bit\n"
	}
	return text + "\n" + body
}

// foldLine breaks a header into lines of at most 78 columns.
func foldLine(header string) string {
	var out strings.Builder
	column := 0
	for i, word := range strings.Split(header, " ") {
		if i > 0 && column+1+len(word) > 78 {
			out.WriteByte('\n')
			column = 0
		}
		out.WriteString(choose(i > 0, " ", "") + word)
		column += min(i, 1) + len(word)
	}
	return out.String()
}

// encodeWords continues a header with text in the Q encoding of RFC 2047. Package mime writes spaces and breaks lines in other places than git does.
func encodeWords(start, text, special string) string {
	const open, longest = "=?UTF-8?q?", 76
	var out strings.Builder
	line := start + open
	for _, c := range text {
		encoded := string(c)
		if c <= ' ' || c > '~' || strings.ContainsRune("=?_"+special, c) {
			encoded = "=" + strings.ReplaceAll(fmt.Sprintf("% X", encoded), " ", "=")
		}
		if len(line)+len(encoded)+2 > longest {
			out.WriteString(line + "?=\n")
			line = " " + open
		}
		line += encoded
	}
	return out.String() + line + "?="
}
