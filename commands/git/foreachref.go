package git

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
	"github.com/vbash-dev/vbash/internal/text/chars"
)

// refListOptions are those of the subcommands that list refs.
const refListOptions = colorOption + `
--format=FORMAT  show each with fields such as %(refname:short)
--sort=KEY  sort by a field; -KEY reverses, and v:KEY compares versions
--contains=COMMIT  list those that contain COMMIT
--no-contains=COMMIT  list those that do not
--merged=COMMIT  list those that COMMIT contains
--no-merged=COMMIT  list those that it does not
--points-at=OBJECT  list those that name OBJECT
--no-column  one on each line, as always`

const forEachRefOptions = refListOptions + `
--count=N  list at most N`

func (g *git) forEachRef() int {
	refs := slices.DeleteFunc(g.repo.Refs("refs/"), func(ref store.Ref) bool {
		return len(g.args()) > 0 && !slices.ContainsFunc(g.args(), func(pattern string) bool {
			return within(ref.Name, strings.TrimSuffix(pattern, "/")) || strings.ContainsAny(pattern, "*?[") && g.pathWildcard(pattern)(ref.Name)
		})
	})
	refs = g.chooseRefs(refs, "")
	g.printRefs(refs[:min(len(refs), cmp.Or(max(g.number("count", 0), 0), len(refs)))], "%(objectname) %(objecttype)\t%(refname)")
	return 0
}

func (g *git) filtersRefs() bool {
	return g.has("contains", "no-contains", "merged", "no-merged", "points-at")
}

// chooseRefs filters and sorts refs as refListOptions say. key is the variable that gives the usual order.
func (g *git) chooseRefs(refs []store.Ref, key string) []store.Ref {
	for _, flag := range g.Flags {
		option, negated := strings.CutPrefix(flag.Name, "no-")
		if option != "contains" && option != "merged" && option != "points-at" {
			continue
		}
		other := g.lookup(flag.Value)
		if other.IsZero() {
			g.usage("malformed object name %s", flag.Value)
		}
		refs = slices.DeleteFunc(refs, func(ref store.Ref) bool {
			own, theirs := g.peelTo(ref.ID, commitKind), g.peelTo(other, commitKind)
			if option == "points-at" {
				return ref.ID != other && own != other
			}
			return own.IsZero() || g.contains(choose(option == "merged", theirs, own), choose(option == "merged", own, theirs)) == negated
		})
	}
	for _, order := range append(g.config().All(key), g.values("sort")...) {
		g.sortRefs(refs, order)
	}
	return refs
}

func (g *git) sortRefs(refs []store.Ref, order string) {
	field, reversed := strings.CutPrefix(order, "-")
	compare := strings.Compare
	if kind, rest, _ := strings.Cut(field, ":"); kind == "v" || kind == "version" {
		field, compare = rest, compareNumbersInText
	} else if strings.HasSuffix(field, "date") || field == "objectsize" {
		field, compare = field+choose(field == "objectsize", "", ":unix"), compareNumbersInText
	}
	keys := map[string]string{}
	for _, ref := range refs {
		keys[ref.Name] = g.refField(ref, field)
	}
	slices.SortStableFunc(refs, func(a, b store.Ref) int { return compare(keys[a.Name], keys[b.Name]) * choose(reversed, -1, 1) })
}

// compareNumbersInText orders texts byte by byte, but runs of digits by their value.
func compareNumbersInText(a, b string) int {
	for a != "" && b != "" {
		x, restA := chars.CutDigits(a)
		y, restB := chars.CutDigits(b)
		if x == "" || y == "" {
			x, y, restA, restB = a[:1], b[:1], a[1:], b[1:]
		}
		if order := cmp.Or(len(x)-len(y), strings.Compare(x, y)); order != 0 {
			return order
		}
		a, b = restA, restB
	}
	return len(a) - len(b)
}

func (g *git) printRefs(refs []store.Ref, usual string) {
	for _, ref := range refs {
		text, _, _ := g.expandRef(cmp.Or(g.value("format"), usual), ref, 0)
		g.Out.Line(text)
	}
}

// expandRef fills in a format up to its end, or to a %(then), %(else) or %(end), whose name it returns.
func (g *git) expandRef(format string, ref store.Ref, depth int) (text, stop, rest string) {
	g.Meter.Nest(depth, 100)
	for {
		before, after, found := strings.Cut(format, "%")
		text += before
		if !found {
			return text, "", ""
		}
		g.Meter.Room(2 * len(text))
		inside, isField := strings.CutPrefix(after, "(")
		if !isField {
			code, err := strconv.ParseUint(after[:min(len(after), 2)], 16, 8)
			if err == nil && len(after) > 1 {
				text, format = text+string([]byte{byte(code)}), after[2:]
			} else {
				text, format = text+"%", strings.TrimPrefix(after, "%")
			}
			continue
		}
		inside, format, _ = strings.Cut(inside, ")")
		if inside == "then" || inside == "else" || inside == "end" {
			return text, inside, format
		}
		var value string
		value, format = g.expandRefBlock(inside, format, ref, depth)
		text += value
	}
}

// expandRefBlock returns the value of a field, or of the %(if) or %(align) that it starts, and the rest of the format.
func (g *git) expandRefBlock(field, format string, ref store.Ref, depth int) (value, rest string) {
	switch name, argument, _ := strings.Cut(field, ":"); name {
	case "if":
		var yes, no, stop string
		value, _, rest = g.expandRef(format, ref, depth+1)
		yes, stop, rest = g.expandRef(rest, ref, depth+1)
		if stop == "else" {
			no, _, rest = g.expandRef(rest, ref, depth+1)
		}
		test, operand, _ := strings.Cut(argument, "=")
		return choose(choose(test == "", strings.TrimSpace(value) != "", (value == operand) == (test == "equals")), yes, no), rest
	case "align":
		value, _, rest = g.expandRef(format, ref, depth+1)
		side := choose(strings.Contains(argument, "right"), ">", choose(strings.Contains(argument, "middle"), "><", "<"))
		return g.padded(value, side+"("+strings.TrimFunc(argument, func(c rune) bool { return c < '0' || c > '9' }), ""), rest
	}
	return g.refField(ref, field), format
}

func (g *git) refField(ref store.Ref, field string) string {
	field, peel := strings.CutPrefix(field, "*")
	if peel {
		if g.repo.KindOf(ref.ID) != store.TagKind {
			return ""
		}
		ref.ID, _ = g.repo.Peel(ref.ID)
	}
	switch name, argument, _ := strings.Cut(field, ":"); name {
	case "refname":
		return g.refName(ref.Name, argument)
	case "symref":
		return choose(g.repo.Follow(ref.Name).Name == ref.Name, "", g.refName(g.repo.Follow(ref.Name).Name, argument))
	case "upstream", "push":
		return g.upstreamField(strings.TrimPrefix(ref.Name, headsPrefix), argument)
	case "HEAD":
		return choose(ref.Name == g.repo.Follow("HEAD").Name || ref.Name[0] == '(', "*", " ")
	case "worktreepath":
		return g.worktreeOn(strings.TrimPrefix(ref.Name, headsPrefix))
	case "objectname":
		length, _ := strconv.Atoi(strings.TrimPrefix(argument, "short="))
		return g.repo.Abbreviate(ref.ID, choose(argument == "", 40, length))
	case "objecttype":
		return g.repo.KindOf(ref.ID).String()
	case "objectsize":
		_, data := g.repo.Read(ref.ID)
		return strconv.Itoa(len(data))
	case "ahead-behind":
		own, other := g.peelTo(ref.ID, commitKind), g.need(commitKind, argument, "failed to find '%s'")
		return strconv.Itoa(g.distance(own, other)) + " " + strconv.Itoa(g.distance(other, own))
	case "color":
		return ""
	default:
		return g.objectField(ref.ID, name, argument)
	}
}

func (g *git) refName(name, argument string) string {
	how, digits, _ := strings.Cut(argument, "=")
	n, _ := strconv.Atoi(digits)
	parts := strings.Split(name, "/")
	n = min(max(choose(n < 0, len(parts)+n, n), 0), len(parts))
	switch how {
	case "short":
		return strings.TrimSuffix(shortRef(name), "/HEAD")
	case "lstrip", "strip":
		parts = parts[n:]
	case "rstrip":
		parts = parts[:len(parts)-n]
	}
	return strings.Join(parts, "/")
}

func (g *git) upstreamField(branch, argument string) string {
	switch t := g.tracking(branch); {
	case t.upstream == "":
		return ""
	case argument == "trackshort":
		return choose(t.gone, "", cmp.Or(choose(t.behind > 0, "<", "")+choose(t.ahead > 0, ">", ""), "="))
	case strings.HasPrefix(argument, "track"):
		return choose(t.brief() == "" || strings.Contains(argument, "nobracket"), t.brief(), "["+t.brief()+"]")
	case argument == "remotename":
		return g.config().Get("branch." + branch + ".remote")
	default:
		return g.refName(t.upstream, argument)
	}
}

// objectField returns a field of a commit or a tag. One that the object lacks is empty.
func (g *git) objectField(id objectID, name, argument string) string {
	fields := map[string]string{"tree": "", "parent": "", "tag": "", "object": "", "type": "", "contents": ""}
	people := map[string]*person{"author": nil, "committer": nil, "tagger": nil, "creator": nil}
	switch g.repo.KindOf(id) {
	case commitKind:
		c := g.repo.Commit(id)
		fields["tree"], fields["parent"], fields["contents"] = c.Tree.String(), joinIDs(c.Parents, objectID.String), c.Message
		people["author"], people["committer"], people["creator"] = &c.Author, &c.Committer, &c.Committer
	case store.TagKind:
		t := g.repo.Tag(id)
		fields["tag"], fields["object"], fields["type"], fields["contents"] = t.Name, t.Target.String(), g.repo.KindOf(t.Target).String(), t.Message
		people["tagger"], people["creator"] = &t.Tagger, &t.Tagger
	}
	fields["subject"], fields["body"] = cutSubject(fields["contents"])
	if value, ok := fields[choose(name == "contents" && argument != "", argument, name)]; ok {
		return value
	}
	for role, p := range people {
		switch part, ok := strings.CutPrefix(name, role); {
		case !ok:
		case p == nil:
			return ""
		case part == "date":
			return g.formatDate(p.When, argument)
		default:
			return map[string]string{"": p.String(), "name": p.Name, "email": choose(argument == "trim", p.Email, "<"+p.Email+">")}[part]
		}
	}
	g.die("unknown or unsupported field name: %s", strings.TrimSuffix(name+":"+argument, ":"))
	return ""
}
