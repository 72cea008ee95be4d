package git

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

const (
	notesPrefix = "refs/notes/"
	usualNotes  = notesPrefix + "commits"
)

const notesOptions = `
--ref=NAME  use the notes in refs/notes/NAME
-m, --message=TEXT  the note
-F, --file=FILE  read it from FILE
-f, --force  replace a note that is there`

// noteBook is the notes of one ref: a commit with a file for each note, whose path spells an object's id.
type noteBook struct {
	git *git
	ref string
}

// noteBook returns the notes of that name, or for "" the usual ones.
func (g *git) noteBook(name string) noteBook {
	name = cmp.Or(name, g.Getenv("GIT_NOTES_REF"), g.config().Get("core.notesref"), usualNotes)
	return noteBook{g, notesPrefix + strings.TrimPrefix(strings.TrimPrefix(name, "refs/"), "notes/")}
}

func (b noteBook) tree() objectID { return b.git.treeOf(b.git.repo.Ref(b.ref)) }

// find returns the file of an object's note, or one that does not exist. Where notes are many, git makes
// directories of the first pairs of digits.
func (b noteBook) find(tree, id objectID) file {
	dir, rest := "", id.String()
	for ; len(rest) > 2; dir, rest = dir+rest[:2]+"/", rest[2:] {
		if f := b.git.repo.Lookup(tree, dir+rest); f.Exists() {
			return f
		}
		if !b.git.repo.Lookup(tree, dir+rest[:2]).Exists() {
			break
		}
	}
	return file{Path: id.String()}
}

func (b noteBook) text(id objectID) string { return string(b.git.content(b.find(b.tree(), id))) }

// set gives an object a note, or for "" removes the one that it has.
func (b noteBook) set(id objectID, text, verb string) {
	g, note := b.git, b.find(b.tree(), id)
	files := slices.DeleteFunc(g.repo.Files(b.tree(), nil), func(f file) bool { return f.Path == note.Path })
	if text != "" {
		files = append(files, file{Path: note.Path, Mode: store.Regular, ID: g.repo.Write(store.BlobKind, []byte(text))})
	}
	slices.SortFunc(files, func(x, y file) int { return strings.Compare(x.Path, y.Path) })
	c := commit{Tree: g.repo.BuildTree(files), Author: g.author(), Committer: g.committer()}
	c.Message = "Notes " + choose(text == "", "removed", "added") + " by 'git notes " + verb + "'\n"
	if g.repo.HasRef(b.ref) {
		c.Parents = []objectID{g.repo.Ref(b.ref)}
	}
	g.repo.SetRef(b.ref, g.repo.WriteCommit(c), "notes: "+c.Message)
}

func (g *git) notes() int {
	b := g.noteBook(g.value("ref"))
	verb := g.verb("list", "show", "add", "append", "copy", "remove")
	if verb == "" && len(g.args()) > 0 {
		g.usage("'%s' is unknown or not supported", g.arg(0, ""))
	}
	takesText, replaces := verb == "add" || verb == "append", verb == "add" || verb == "copy"
	if g.has("message", "file") && !takesText || g.has("force") && !replaces {
		g.usage("an option does not go with 'git notes %s'", cmp.Or(verb, "list"))
	}
	if len(g.args()) == 0 && (verb == "" || verb == "list") {
		b.list()
		return 0
	}
	at := choose(verb == "copy", 1, 0)
	g.needArgs(at, at+1)
	name := g.arg(at, "HEAD")
	id := g.noted(name)
	note := b.find(b.tree(), id)
	switch {
	case verb == "add" || verb == "append" || verb == "copy":
		return b.write(verb, id)
	case verb == "remove" && !note.Exists():
		g.warn("Object %s has no note\n", name)
		return 1
	case verb == "remove":
		g.warn("Removing note for object %s\n", name)
		b.set(id, "", verb)
	case !note.Exists():
		return g.errorf("no note found for object %s.", id)
	case verb == "list":
		g.Out.Line(note.ID.String())
	default:
		g.Out.Bytes(g.content(note))
	}
	return 0
}

// noted returns the object that an operand names.
func (g *git) noted(name string) objectID {
	id := g.lookup(name)
	if id.IsZero() {
		g.die("failed to resolve '%s' as a valid ref.", name)
	}
	return id
}

func (b noteBook) list() {
	for _, f := range b.git.repo.Files(b.tree(), nil) {
		b.git.Out.Printf("%s %s\n", f.ID, strings.ReplaceAll(f.Path, "/", ""))
	}
}

// write is add, append and copy.
func (b noteBook) write(verb string, id objectID) int {
	g, old := b.git, b.text(id)
	text, given := g.givenMessage()
	text = tidy(text, false)
	switch {
	case verb == "copy":
		source := g.noted(g.arg(0, ""))
		text = b.text(source)
		if text == "" {
			return g.errorf("missing notes on source object %s. Cannot copy.", source)
		}
	case !given:
		g.die("a note from the editor is not supported: use -m or -F")
	}
	switch {
	case old == "" && text == "":
		return 0
	case old == "":
	case verb == "append":
		text = tidy(old+"\n"+text, false)
	case !g.has("force"):
		return g.errorf("Cannot %s notes. Found existing notes for object %s. Use '-f' to overwrite existing notes", verb, id)
	default:
		g.warn("Overwriting existing notes for object %s\n", id)
	}
	b.set(id, text, verb)
	return 0
}

// shownNotes returns the notes that a log shows. A format that the user chose shows them only on request, or for %N.
func (g *git) shownNotes(s *style) (books []noteBook) {
	names := g.values("notes")
	byDefault := !g.has("pretty", "format", "oneline") && s.name == "medium" || strings.Contains(s.template, "N")
	if len(names) == 0 && byDefault && !g.has("no-notes") {
		names = []string{""}
	}
	if at := slices.Index(names, ""); at > 0 { // The usual notes come first.
		names[0], names[at] = names[at], names[0]
	}
	books = mapSlice(names, g.noteBook)
	return slices.DeleteFunc(books, func(b noteBook) bool { return !g.repo.HasRef(b.ref) })
}

// notesOf returns a commit's notes as they are, for %N.
func (s *style) notesOf(id objectID) string {
	return strings.Join(mapSlice(s.notes, func(b noteBook) string { return b.text(id) }), "")
}

// titledNotes returns a commit's notes as they follow its message.
func (s *style) titledNotes(id objectID) string {
	var out strings.Builder
	for _, b := range s.notes {
		lines := s.git.split(b.text(id), "\n")
		if len(lines) > 0 {
			out.WriteString("\nNotes" + choose(b.ref == usualNotes, "", " ("+strings.TrimPrefix(b.ref, notesPrefix)+")") + ":\n")
			out.WriteString("    " + strings.Join(lines, "\n    ") + "\n")
		}
	}
	return out.String()
}
