package store

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Person is an author, a committer or a tagger, with the time at which they acted.
type Person struct {
	Name, Email string
	When        time.Time
}

// Address returns "Name <email>".
func (p Person) Address() string { return p.Name + " <" + p.Email + ">" }

// String returns the person as an object or a reflog has them.
func (p Person) String() string {
	return fmt.Sprintf("%s %d %s", p.Address(), p.When.Unix(), p.When.Format("-0700"))
}

// ParsePerson reads what String writes. Parts that are missing stay empty.
func ParsePerson(text string) Person {
	name, rest, _ := strings.Cut(text, "<")
	email, rest, _ := strings.Cut(rest, ">")
	stamp, zone, _ := strings.Cut(strings.TrimSpace(rest), " ")
	seconds, _ := strconv.ParseInt(stamp, 10, 64)
	offset, _ := strconv.Atoi(zone)
	when := time.Unix(seconds, 0).In(time.FixedZone("", offset/100*3600+offset%100*60))
	return Person{strings.TrimSpace(name), email, when}
}

// Commit is a parsed commit.
type Commit struct {
	ID, Tree          ID
	Parents           []ID
	Author, Committer Person
	Message           string
}

// headers calls visit for each header of a commit or a tag, and returns the message.
func headers(data []byte, visit func(name, value string)) string {
	head, message, _ := strings.Cut(string(data), "\n\n")
	for line := range strings.SplitSeq(head, "\n") {
		name, value, _ := strings.Cut(line, " ")
		visit(name, value)
	}
	return message
}

// Commit reads a commit. Callers share the result.
func (r *Repo) Commit(id ID) *Commit {
	r.call.Meter.Check()
	if c := r.commits[id]; c != nil {
		return c
	}
	defer r.call.Meter.FreeTo(r.call.Meter.Held())
	data := r.ReadAs(CommitKind, id)
	r.kept.Alloc(2*len(data) + 400) // The rest pays for the sets and queues of a walk.
	c := &Commit{ID: id}
	c.Message = headers(data, func(name, value string) {
		switch name {
		case "tree":
			c.Tree, _ = ParseID(value)
		case "parent":
			parent, _ := ParseID(value)
			c.Parents = append(c.Parents, parent)
		case "author":
			c.Author = ParsePerson(value)
		case "committer":
			c.Committer = ParsePerson(value)
		}
	})
	if c.Tree.IsZero() {
		r.Die("bogus commit object %s", id)
	}
	if r.shallow != "" && strings.Contains(r.shallow, id.String()) {
		c.Parents = nil
	}
	r.commits[id] = c
	return c
}

// WriteCommit stores a commit, and the trees of it that BuildTree made.
func (r *Repo) WriteCommit(c Commit) ID {
	r.WriteTree(c.Tree)
	text := fmt.Appendf(nil, "tree %s\n", c.Tree)
	for _, parent := range c.Parents {
		text = fmt.Appendf(text, "parent %s\n", parent)
	}
	return r.Write(CommitKind, fmt.Appendf(text, "author %s\ncommitter %s\n\n%s", c.Author, c.Committer, c.Message))
}

// Tag is a parsed annotated tag.
type Tag struct {
	Target  ID
	Name    string
	Tagger  Person
	Message string
}

// Tag reads an annotated tag.
func (r *Repo) Tag(id ID) (t Tag) {
	t.Message = headers(r.ReadAs(TagKind, id), func(name, value string) {
		switch name {
		case "object":
			t.Target, _ = ParseID(value)
		case "tag":
			t.Name = value
		case "tagger":
			t.Tagger = ParsePerson(value)
		}
	})
	return t
}

// WriteTag stores an annotated tag.
func (r *Repo) WriteTag(t Tag) ID {
	const layout = "object %s\ntype %s\ntag %s\ntagger %s\n\n%s"
	return r.Write(TagKind, fmt.Appendf(nil, layout, t.Target, r.KindOf(t.Target), t.Name, t.Tagger, t.Message))
}

// Peel follows tags to an object of another kind.
func (r *Repo) Peel(id ID) (ID, Kind) {
	for depth := 0; ; depth++ {
		r.call.Meter.Nest(depth, MaxDepth)
		kind := r.KindOf(id)
		if kind != TagKind {
			return id, kind
		}
		id = r.Tag(id).Target
	}
}
