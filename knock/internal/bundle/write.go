package bundle

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

type writer struct {
	root  Value
	files Files
	kept  map[string]string // a field's identity to the file that it had
	taken map[string]bool   // in lower case, for file systems that ignore case
}

// place is where a part of the resource is being written.
type place struct {
	holder string // the folder of the JSON file that holds it
	dir    string // the folder for the files that come out of it
	depth  int    // how much of a field's path dir stands for
}

// Write returns the files of v, a resource as the server sends it. Fields keep the
// files that they have in old, which may be nil, and none gets a name in others.
func Write(kind *resource.Kind, v Value, old *Bundle, others []string) Files {
	if kind == resource.Translation {
		return writeTranslation(v)
	}
	w := &writer{root: v, files: Files{}, kept: map[string]string{}, taken: map[string]bool{kind.Main: true}}
	for _, name := range others {
		w.taken[strings.ToLower(name)] = true
	}
	if old != nil {
		for _, s := range old.sources {
			w.kept[identity(old.Content, s.field)] = s.file
			w.taken[strings.ToLower(s.file)] = true
		}
	}
	readonly := kind.Readonly(v)
	main := w.split(jsonx.Without(kind.Annotate(v), slices.Concat(readonly, resource.Stamps())...), nil, place{holder: ".", dir: "."})
	main = jsonx.With(main, "__readonly", jsonx.Pick(v, readonly...))
	if kind.Schema != "" {
		main = jsonx.With(main, "$schema", "https://schemas.knock.app/cli/"+kind.Schema+".json")
	}
	w.files[kind.Main] = jsonx.Pretty(main)
	return w.files
}

func writeTranslation(v Value) Files {
	key, content := resource.RefOf(resource.Translation, v).Key, []byte(v.Get("content").Str())
	if v.Get("format").Str() == "po" {
		return Files{key + ".po": content}
	}
	if parsed, err := ordjson.Parse(content); err == nil {
		content = jsonx.Pretty(parsed)
	}
	return Files{key + ".json": content}
}

// stepRef returns the ref of v, which is at p, if v is a step.
func stepRef(v Value, p jsonx.Path) string {
	if len(p) < 2 || p[len(p)-2] != "steps" {
		return ""
	}
	return v.Get("ref").Str()
}

// identity names a field in a way that survives the moving of its step.
func identity(root Value, p jsonx.Path) string {
	for n := len(p) - 1; n > 0; n-- {
		if ref := stepRef(jsonx.At(root, p[:n]), p[:n]); ref != "" {
			return ref + "\x00" + p[n:].String()
		}
	}
	return p.String()
}

// split moves the extractable fields of v, which is at p, into files. A reference
// takes its field's place, so that the order of keys survives a round trip.
func (w *writer) split(v Value, p jsonx.Path, at place) Value {
	if v.Object() == nil {
		return jsonx.Children(v, p, func(item Value, p jsonx.Path) Value { return w.split(item, p, at) })
	}
	if ref := stepRef(v, p); ref != "" {
		at.dir, at.depth = "steps/"+fileName(ref), len(p)+1 // the next part is "template" or "settings"
	}
	extractable := v.Get(resource.Annotation).Get("extractable_fields")
	members := slices.Clone(jsonx.Without(v, resource.Annotation).Members())
	for i, m := range members {
		field := p.Key(m.Key)
		name := w.choose(m.Value, field, extractable.Get(m.Key), at)
		switch {
		case name == "":
			members[i].Value = w.split(m.Value, field, at)
			continue
		case m.Value.Kind() == ordjson.KindString:
			w.files[name] = []byte(m.Value.Str())
		default:
			w.files[name] = jsonx.Pretty(w.split(m.Value, field, place{path.Dir(name), path.Dir(name), len(p)}))
		}
		members[i] = ordjson.Member{Key: m.Key + "@", Value: ordjson.String(relative(at.holder, name))}
	}
	return ordjson.ObjectOf(members...)
}

// choose returns the file for the field at p, or "" if it stays where it is.
func (w *writer) choose(v Value, p jsonx.Path, annotation Value, at place) string {
	field := p[len(p)-1]
	if field == "visual_blocks" && v.Array() == nil || field != "visual_blocks" && v.Kind() != ordjson.KindString {
		return "" // it would not read back as it is
	}
	if len(w.kept) > 0 {
		if name := w.kept[identity(w.root, p)]; name != "" && w.files[name] == nil {
			return name
		}
	}
	if !annotation.Get("default").Truthy() {
		return ""
	}
	stem := path.Join(at.dir, defaultStem(p[min(at.depth, len(p)-1):]))
	extension := "." + fileName(cmp.Or(annotation.Get("file_ext").Str(), "txt"))
	name := stem + extension
	for n := 2; w.taken[strings.ToLower(name)]; n++ {
		name = stem + "-" + strconv.Itoa(n) + extension
	}
	w.taken[strings.ToLower(name)] = true
	return name
}

// defaultStem names a step's body "template", and the rest as the official CLI
// does: visual_blocks[2].content is visual_blocks/3.content.
func defaultStem(p jsonx.Path) string {
	if len(p) == 1 && (p[0] == "html_body" || p[0] == "markdown_body") {
		return "template"
	}
	var stem strings.Builder
	for _, part := range p {
		if i, ok := jsonx.IndexOf(part); ok {
			stem.WriteString(strconv.Itoa(i+1) + ".")
		} else {
			stem.WriteString(strings.ToLower(fileName(part)) + "/")
		}
	}
	return strings.TrimSuffix(stem.String(), "/")
}

// fileName makes a name that the server sent safe as one part of a path.
func fileName(name string) string {
	name = strings.Map(func(r rune) rune {
		if resource.IsPlain(string(r)) {
			return r
		}
		return '_'
	}, name)
	return cmp.Or(name[:min(len(name), 200)], "_")
}

// relative returns the way from the folder dir to name.
func relative(dir, name string) string {
	up := ""
	for ; dir != "."; dir, up = path.Dir(dir), up+"../" {
		if rest, ok := strings.CutPrefix(name, dir+"/"); ok {
			return up + rest
		}
	}
	return up + name
}
