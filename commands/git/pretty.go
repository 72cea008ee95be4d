package git

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
	"github.com/vbash-dev/vbash/internal/text/chars"
)

// prettyOptions say how to show a commit.
const prettyOptions = `
--pretty[=FORMAT]  oneline, short, medium, full, fuller, reference, raw, email or format:TEXT
--format=FORMAT  the same
--oneline  a short id and the subject
--abbrev-commit  shorten ids
--date=STYLE  default, iso, iso-strict, rfc, short, raw, unix, relative, local or format:TEXT
--relative-date  the same as --date=relative
--decorate[=HOW]  show the refs that name a commit: short, full or no
--parents  show the ids of the parents
--use-mailmap, --mailmap  show names as .mailmap has them, as by default
--no-notes  show no notes
--no-show-signature  check no signature, as always`

// style is how commits are shown.
type style struct {
	git        *git
	name       string // that of a built-in format, or "" for a template
	template   string
	terminated bool // a newline follows each commit, instead of parting one from the next
	date       string
	notes      []noteBook
}

// entry is a commit to show, with what the walk knows of it.
type entry struct {
	*commit
	parents  []objectID
	mark     string
	from     objectID // the parent that a merge is compared with, for -m
	selector string   // such as HEAD@{2}, for a reflog
	logged   store.LogEntry
}

func (g *git) newStyle(usual string) *style {
	s := &style{git: g, date: cmp.Or(g.value("date"), choose(g.has("relative-date"), "relative", g.config().Get("log.date")))}
	name := cmp.Or(usual, g.config().Get("format.pretty"), "medium")
	switch option := g.last("pretty", "format", "oneline"); {
	case option == "oneline":
		name = option
	case option != "":
		name = cmp.Or(g.value(option), choose(g.Flags[g.lastAt(option)].HasValue, "tformat:", "medium"))
	}
	name = cmp.Or(g.config().Get("pretty."+name), name)
	switch kind, template, _ := strings.Cut(name, ":"); {
	case kind == "format" || kind == "tformat":
		s.template, s.terminated = template, kind == "tformat"
	case name == "reference":
		s.template, s.terminated, s.date = "%h (%s, %ad)", true, cmp.Or(s.date, "short")
	case slices.Contains([]string{"oneline", "short", "medium", "full", "fuller", "raw", "email"}, name):
		s.name, s.terminated = name, name == "oneline"
	case strings.Contains(name, "%"):
		s.template, s.terminated = name, true
	default:
		g.die("invalid --pretty format: %s", name)
	}
	return s
}

func (s *style) isEmpty() bool { return s.name == "" && s.template == "" }

// decorationsOf returns the full names of the refs that name a commit, in the order that git shows.
func (g *git) decorationsOf(id objectID) []string {
	if g.decorations == nil {
		g.decorations = map[objectID][]string{}
		for _, ref := range slices.Backward(append(g.repo.Refs("refs/"), store.Ref{Name: "HEAD", ID: g.head()})) {
			if strings.HasPrefix(ref.Name, tagsPrefix) {
				ref.ID, _ = g.repo.Peel(ref.ID)
			} else if !strings.HasPrefix(ref.Name, headsPrefix) && !strings.HasPrefix(ref.Name, remotesPrefix) && ref.Name != "HEAD" && ref.Name != stashRef {
				continue
			}
			g.decorations[ref.ID] = append(g.decorations[ref.ID], ref.Name)
		}
	}
	return g.decorations[id]
}

func (s *style) decoration(id objectID) string {
	var names []string
	for _, ref := range s.git.decorationsOf(id) {
		name := choose(s.git.value("decorate") == "full" || ref == stashRef, ref, shortRef(ref))
		if len(names) > 0 && names[0] == "HEAD" && ref == s.git.repo.Follow("HEAD").Name {
			names[0] += " -> " + name
			continue
		}
		names = append(names, choose(strings.HasPrefix(ref, tagsPrefix), "tag: ", "")+name)
	}
	return strings.Join(names, ", ")
}

func joinIDs(ids []objectID, text func(objectID) string) string {
	words := make([]string, len(ids))
	for i, id := range ids {
		words[i] = text(id)
	}
	return strings.Join(words, " ")
}

// title returns the line of ids and refs that starts a commit in a built-in format.
func (s *style) title(e entry) string {
	abbreviate := (s.git.has("abbrev-commit", "oneline") || s.git.sub.name == "reflog") && !s.git.has("no-abbrev-commit")
	id := choose(abbreviate, s.git.short, objectID.String)
	text := choose(e.mark == "", "", e.mark+" ") + joinIDs(append([]objectID{e.ID}, choose(s.git.has("parents"), e.parents, nil)...), id)
	if !e.from.IsZero() {
		text += " (from " + id(e.from) + ")"
	}
	configured := s.git.config().Get("log.decorate") != "auto" && s.git.enabled("decorate", "log.decorate", false)
	if configured && s.git.value("decorate") != "no" && s.git.value("decorate") != "auto" && s.decoration(e.ID) != "" {
		text += " (" + s.decoration(e.ID) + ")"
	}
	return text
}

// describe returns a commit in the chosen format.
func (s *style) describe(e entry) string {
	switch {
	case s.name == "":
		return s.expand(s.template, e)
	case s.name == "email":
		return s.git.mailHeader(e.commit, "[PATCH] ")
	case s.name == "oneline" && e.selector != "":
		return s.title(e) + " " + e.selector + ": " + e.logged.Why
	case s.name == "oneline":
		return s.title(e) + " " + subject(e.Message)
	}
	text := "commit " + s.title(e) + "\n"
	if e.selector != "" {
		text += "Reflog: " + e.selector + " (" + e.logged.Who.Address() + ")\nReflog message: " + e.logged.Why + "\n"
	}
	message := strings.Trim(e.Message, "\n")
	if s.name == "short" {
		message, _, _ = strings.Cut(message, "\n\n")
	}
	lines := mapSlice(s.git.split(message, "\n"), func(line string) string {
		line = strings.TrimRight(line, " \t\r")
		s.git.Meter.Alloc(2*len(line) + 16*strings.Count(line, "\t") + 32)
		return "    " + choose(s.name == "short" || s.name == "raw", line, expandTabs(line)) + "\n"
	})
	return text + s.headers(e) + choose(len(lines) > 0, "\n", "") + strings.Join(lines, "")
}

func expandTabs(line string) string {
	var out strings.Builder
	for part := range strings.SplitAfterSeq(line, "\t") {
		text, tabbed := strings.CutSuffix(part, "\t")
		out.WriteString(text + strings.Repeat(" ", choose(tabbed, 8-chars.Width(text)%8, 0)))
	}
	return out.String()
}

func (s *style) headers(e entry) string {
	if s.name == "raw" {
		head, _, _ := strings.Cut(string(s.git.repo.ReadAs(commitKind, e.ID)), "\n\n")
		return head + "\n"
	}
	text := ""
	if len(e.Parents) > 1 {
		text = "Merge: " + joinIDs(e.Parents, s.git.short) + "\n"
	}
	author, committer := e.Author.Address(), e.Committer.Address()
	if s.git.enabled("use-mailmap", "log.mailmap", true) {
		author, committer = s.git.mapped(e.Author).Address(), s.git.mapped(e.Committer).Address()
	}
	switch s.name {
	case "medium":
		return text + "Author: " + author + "\nDate:   " + s.git.formatDate(e.Author.When, s.date) + "\n"
	case "full":
		return text + "Author: " + author + "\nCommit: " + committer + "\n"
	case "fuller":
		return text + "Author:     " + author + "\nAuthorDate: " + s.git.formatDate(e.Author.When, s.date) +
			"\nCommit:     " + committer + "\nCommitDate: " + s.git.formatDate(e.Committer.When, s.date) + "\n"
	}
	return text + "Author: " + author + "\n"
}

// expand fills in the placeholders of a template.
func (s *style) expand(template string, e entry) string {
	var out []byte
	padding := ""
	for {
		text, rest, found := strings.Cut(template, "%")
		out = append(out, text...)
		if !found {
			return string(out)
		}
		s.git.Meter.Room(2 * len(out))
		if layout, after, ok := strings.Cut(rest, ")"); ok && strings.HasPrefix(strings.TrimLeft(layout, "<>|"), "(") && layout[0] != '(' {
			padding, template = layout, after
			continue
		}
		sign := ""
		if rest != "" && strings.Contains("+- ", rest[:1]) {
			sign = rest[:1]
		}
		value, size := s.placeholder(rest[len(sign):], e)
		if size == 0 {
			out, template = append(out, '%'), rest
			continue
		}
		if padding != "" && rest[len(sign)] != 'C' {
			value, padding = s.git.padded(value, padding, string(out)), ""
		}
		if value == "" && sign == "-" {
			out = []byte(strings.TrimRight(string(out), "\n"))
		} else if value != "" {
			out = append(out, map[string]string{"+": "\n", " ": " "}[sign]+value...)
		}
		template = rest[len(sign)+size:]
	}
}

// padded fits a value to a layout such as "<(20,trunc".
func (g *git) padded(value, layout, before string) string {
	side, arguments, _ := strings.Cut(layout, "(")
	digits, cut, _ := strings.Cut(arguments, ",")
	width, _ := strconv.Atoi(strings.TrimSpace(digits))
	side, toColumn := strings.CutSuffix(side, "|")
	if toColumn {
		width -= chars.Width(before[strings.LastIndex(before, "\n")+1:])
	}
	g.Meter.Room(max(width, 0))
	letters, room := []rune(value), width-chars.Width(value)
	keep := min(max(width-2, 0), len(letters))
	cut = strings.TrimSpace(cut)
	switch {
	case room >= 0:
		left := map[string]int{">": room, ">>": room, "><": room / 2}[side]
		return strings.Repeat(" ", left) + value + strings.Repeat(" ", room-left)
	case cut == "trunc":
		return string(letters[:keep]) + ".."
	case cut == "ltrunc":
		return ".." + string(letters[len(letters)-keep:])
	case cut == "mtrunc":
		return string(letters[:keep/2]) + ".." + string(letters[len(letters)-(keep-keep/2):])
	}
	return value
}

// placeholder returns the value of the placeholder that starts text, and its size, which is 0 if there is none.
func (s *style) placeholder(text string, e entry) (value string, size int) {
	if text == "" {
		return "", 0
	}
	if value, ok := s.letter(text[0], e); ok {
		return value, 1
	}
	if len(text) < 2 {
		return "", 0
	}
	inside, _, closed := strings.Cut(text, ")")
	switch code, err := strconv.ParseUint(text[1:min(len(text), 3)], 16, 8); {
	case text[0] == 'a' || text[0] == 'c':
		return s.personPart(choose(text[0] == 'a', e.Author, e.Committer), text[1])
	case text[0] == 'x' && err == nil && len(text) > 2:
		return string([]byte{byte(code)}), 3
	case text[0] == 'g' && strings.Contains("dDs", text[1:2]):
		return map[byte]string{'d': strings.TrimPrefix(e.selector, "refs/"), 'D': e.selector, 's': e.logged.Why}[text[1]], 2
	case text[0] == 'g':
		return s.personPart(e.logged.Who, text[1])
	case strings.HasPrefix(text, "G?") && !bytes.Contains(s.git.repo.ReadAs(commitKind, e.ID), []byte("\ngpgsig")):
		return "N", 2
	case closed && strings.HasPrefix(text, "C("):
		return "", len(inside) + 1
	case closed && strings.HasPrefix(text, "(trailers"):
		return s.formatTrailers(e.Message, strings.TrimPrefix(inside[len("(trailers"):], ":")), len(inside) + 1
	case closed && (strings.HasPrefix(text, "w(") || strings.HasPrefix(text, "(de")), text[0] == 'G':
		s.git.die("the placeholder %%%s is not supported", choose(text[0] == 'G', text[:2], inside+")"))
	}
	for _, colour := range []string{"Cred", "Cgreen", "Cblue", "Creset"} {
		if strings.HasPrefix(text, colour) {
			return "", len(colour)
		}
	}
	return "", 0
}

func (s *style) letter(letter byte, e entry) (string, bool) {
	switch letter {
	case 'H', 'T':
		return choose(letter == 'H', e.ID, e.Tree).String(), true
	case 'h', 't':
		return s.git.short(choose(letter == 'h', e.ID, e.Tree)), true
	case 'P', 'p':
		return joinIDs(e.Parents, choose(letter == 'p', s.git.short, objectID.String)), true
	case 's':
		return subject(e.Message), true
	case 'f':
		return slug(firstLine(e.Message)), true
	case 'b':
		_, body := cutSubject(e.Message)
		return body, true
	case 'd', 'D':
		names := s.decoration(e.ID)
		return choose(letter == 'd' && names != "", " ("+names+")", names), true
	case 'N':
		return s.notesOf(e.ID), true
	case 'm':
		return cmp.Or(e.mark, ">"), true
	}
	value, ok := map[byte]string{'B': e.Message, 'n': "\n", '%': "%", 'e': ""}[letter]
	return value, ok
}

func (s *style) personPart(p person, letter byte) (value string, size int) {
	if strings.IndexByte("NEL", letter) >= 0 {
		p, letter = s.git.mapped(p), chars.Lower(letter)
	}
	local, _, _ := strings.Cut(p.Email, "@")
	if value, ok := map[byte]string{'n': p.Name, 'e': p.Email, 'l': local}[letter]; ok {
		return value, 2
	}
	styles := map[byte]string{'d': s.date, 'D': "rfc", 'r': "relative", 't': "unix", 'i': "iso", 'I': "iso-strict", 's': "short", 'h': "human"}
	if dateStyle, ok := styles[letter]; ok {
		return s.git.formatDate(p.When, dateStyle), 2
	}
	return "", 0
}

func (s *style) formatTrailers(message, options string) string {
	var keys, lines []string
	settings := map[string]string{}
	for option := range strings.SplitSeq(options, ",") {
		name, value, _ := strings.Cut(option, "=")
		settings[name] = cmp.Or(value, "true")
		if name == "key" {
			keys = append(keys, strings.ToLower(strings.TrimSuffix(value, ":")))
		} else if !slices.Contains([]string{"", "only", "unfold", "valueonly", "keyonly", "separator"}, name) {
			s.git.die("the option '%s' of %%(trailers) is not supported", name)
		}
	}
	for _, line := range trailers(message) {
		key, value, ok := strings.Cut(line, ":")
		if (ok || options == "") && (keys == nil || slices.Contains(keys, strings.ToLower(key))) {
			lines = append(lines, choose(settings["valueonly"] == "true", strings.TrimSpace(value), choose(settings["keyonly"] == "true", key, line)))
		}
	}
	if separator, ok := settings["separator"]; ok {
		return strings.Join(lines, s.expand(separator, entry{commit: &commit{}}))
	}
	return strings.Join(append(lines, ""), "\n")
}
