package store

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// Ref is a name for an object.
type Ref struct {
	Name string
	ID   ID
}

// ValidRef reports whether a ref may have this name.
func ValidRef(name string) bool {
	forbidden := func(c rune) bool { return c <= ' ' || c == 0x7f || strings.ContainsRune(`~^:?*[\`, c) }
	if name == "@" || strings.HasSuffix(name, ".") || strings.Contains(name, "..") || strings.Contains(name, "@{") {
		return false
	}
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || part[0] == '.' || strings.HasSuffix(part, ".lock") {
			return false
		}
	}
	return !strings.ContainsFunc(name, forbidden)
}

// storable reports whether a name is that of a ref, and not of another file of the git directory.
func storable(name string) bool {
	return ValidRef(name) && (strings.HasPrefix(name, "refs/") || strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == "")
}

// home returns the git directory that holds a ref. Each working tree has its own HEAD and bisection.
func (r *Repo) home(name string) string {
	if !strings.HasPrefix(name, "refs/") || strings.HasPrefix(name, "refs/bisect/") {
		return r.Dir
	}
	return r.Common
}

func (r *Repo) packedRefs() map[string]ID {
	if r.packed != nil {
		return r.packed
	}
	r.packed = map[string]ID{}
	for line := range strings.Lines(r.Text(r.Common + "/packed-refs")) {
		r.call.Meter.Check()
		digits, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		if id, ok := ParseID(digits); ok && storable(name) {
			r.kept.Alloc(len(line) + fileCost)
			r.packed[name] = id
		}
	}
	return r.packed
}

// Follow returns the ref at the end of a chain of symbolic refs. Its id is zero if it does not exist.
func (r *Repo) Follow(name string) Ref {
	defer r.call.Meter.FreeTo(r.call.Meter.Held())
	for hops := 0; hops < 5 && storable(name); hops++ {
		text := r.Text(r.home(name) + "/" + name)
		if text == "" {
			return Ref{name, r.packedRefs()[name]}
		}
		target, symbolic := strings.CutPrefix(text, "ref:")
		if !symbolic {
			id, _ := ParseID(text[:min(len(text), 2*idSize)])
			return Ref{name, id}
		}
		name = strings.TrimSpace(target)
	}
	return Ref{Name: name}
}

// Ref returns the object that a ref names, or the zero id.
func (r *Repo) Ref(name string) ID { return r.Follow(name).ID }

// HasRef reports whether a ref names an object.
func (r *Repo) HasRef(name string) bool { return !r.Ref(name).IsZero() }

// Refs returns the refs below a prefix that ends in a slash, in order of name.
func (r *Repo) Refs(prefix string) []Ref {
	ids := map[string]ID{}
	for name, id := range r.packedRefs() {
		if strings.HasPrefix(name, prefix) {
			ids[name] = id
		}
	}
	for dirs := []string{prefix}; len(dirs) > 0; dirs = dirs[1:] {
		entries, _ := r.call.ReadDir(r.home(dirs[0]) + "/" + dirs[0]) // A missing directory has no refs.
		for _, entry := range entries {
			name := dirs[0] + entry.Name
			r.call.Meter.Alloc(len(name) + fileCost)
			if entry.IsDir() {
				dirs = append(dirs, name+"/")
			} else if id := r.Ref(name); !id.IsZero() {
				ids[name] = id
			}
		}
	}
	var refs []Ref
	for _, name := range slices.Sorted(maps.Keys(ids)) {
		refs = append(refs, Ref{name, ids[name]})
	}
	return refs
}

// CheckRoomFor ends the command if a ref cannot be created because of its name or another's.
func (r *Repo) CheckRoomFor(name string) {
	if !storable(name) {
		r.Die("refusing to update ref with bad name '%s'", name)
	}
	others := r.Refs(name + "/")
	for dir := path.Dir(name); strings.Contains(dir, "/"); dir = path.Dir(dir) {
		if r.HasRef(dir) {
			others = append(others, Ref{Name: dir})
		}
	}
	if len(others) > 0 {
		r.Die("cannot lock ref '%s': '%s' exists; cannot create '%[1]s'", name, others[0].Name)
	}
}

// SetRef points a ref, or the one that it is a symbolic name for, at an object, and logs why.
func (r *Repo) SetRef(name string, id ID, why string) {
	old := r.Follow(name)
	if old.ID.IsZero() {
		r.CheckRoomFor(old.Name)
	}
	if old.ID != id {
		r.Replace(r.home(old.Name)+"/"+old.Name, []byte(id.String()+"\n"))
		r.log(old.Name, old.ID, id, why)
	}
	if old.Name != "HEAD" && r.Follow("HEAD").Name == old.Name {
		r.log("HEAD", old.ID, id, why)
	}
}

// Detach points HEAD itself at a commit.
func (r *Repo) Detach(id ID, why string) {
	old := r.Follow("HEAD")
	r.SetState("HEAD", id.String()+"\n")
	if old != (Ref{"HEAD", id}) {
		r.log("HEAD", old.ID, id, why)
	}
}

// SetSymbolic makes name stand for the ref target. The change is logged if there is a reason.
func (r *Repo) SetSymbolic(name, target, why string) {
	if !storable(name) || !storable(target) {
		r.Die("Refusing to set '%s' to invalid ref '%s'", name, target)
	}
	old := r.Ref(name)
	r.Replace(r.home(name)+"/"+name, []byte("ref: "+target+"\n"))
	if id := r.Ref(target); why != "" && !id.IsZero() {
		r.log(name, old, id, why)
	}
}

// DeleteRef removes a ref and its log.
func (r *Repo) DeleteRef(name string) {
	if !storable(name) {
		return
	}
	if _, packed := r.packedRefs()[name]; packed {
		var kept []byte
		dropping := false
		for line := range strings.Lines(r.Text(r.Common + "/packed-refs")) {
			// A line that starts with ^ belongs to the tag above it.
			dropping = strings.HasSuffix(line, " "+name+"\n") || dropping && line[0] == '^'
			if !dropping {
				kept = append(kept, line...)
			}
		}
		r.Replace(r.Common+"/packed-refs", kept)
		delete(r.packed, name)
	}
	for _, top := range []string{r.home(name) + "/", r.home(name) + "/logs/"} {
		if info, err := r.call.Lstat(top + name); err == nil && !info.IsDir() {
			r.RemoveAll(top + name)
			r.RemoveEmpty(path.Dir(top+name), top+"refs/heads")
		}
	}
}

// LogEntry is a line of a reflog.
type LogEntry struct {
	Old, New ID
	Who      Person
	Why      string
}

func (e LogEntry) line() string {
	return strings.TrimSuffix(fmt.Sprintf("%s %s %s\t%s", e.Old, e.New, e.Who, e.Why), "\t") + "\n"
}

func (r *Repo) logPath(name string) string { return r.home(name) + "/logs/" + name }

func (r *Repo) log(name string, old, id ID, why string) {
	usual := name == "HEAD" || strings.HasPrefix(name, "refs/heads/") || strings.HasPrefix(name, "refs/remotes/") || strings.HasPrefix(name, "refs/notes/")
	wanted := usual && r.Config.Bool("core.logallrefupdates", !r.Config.Bool("core.bare", false))
	if wanted || name == "refs/stash" || r.Present(r.logPath(name)) {
		r.Append(r.logPath(name), LogEntry{old, id, r.Committer(), strings.Join(strings.Fields(why), " ")}.line())
	}
}

// Log returns a ref's reflog, the newest entry first.
func (r *Repo) Log(name string) []LogEntry {
	var entries []LogEntry
	for line := range strings.Lines(r.Text(r.logPath(name))) {
		r.call.Meter.Alloc(2 * fileCost)
		head, why, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if fields := strings.SplitN(head, " ", 3); len(fields) == 3 {
			entry := LogEntry{Who: ParsePerson(fields[2]), Why: why}
			entry.Old, _ = ParseID(fields[0])
			entry.New, _ = ParseID(fields[1])
			entries = append(entries, entry)
		}
	}
	slices.Reverse(entries)
	return entries
}

// SetLog replaces a ref's reflog with entries in the order that Log gives.
func (r *Repo) SetLog(name string, entries []LogEntry) {
	var text []byte
	for _, entry := range slices.Backward(entries) {
		text = append(text, entry.line()...)
	}
	r.Replace(r.logPath(name), text)
}
