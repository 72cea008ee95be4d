// Package bundle turns a resource into files and back. A main JSON file holds the
// resource, and each "field@" in it names the file that holds that field. It reads
// whatever the official CLI writes.
package bundle

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/liquid"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

// Value is a JSON value.
type Value = jsonx.Value

// Files maps a path inside a bundle to its bytes.
type Files map[string][]byte

// Problem is a fault in a bundle. File is a path inside it.
type Problem struct {
	File         string
	Line, Column int
	Field        string
	Message      string
}

// Bundle is a resource that was read from files.
type Bundle struct {
	Main    string // the main file
	Files   Files  // the main file and all that it refers to
	Content Value  // what an upsert sends
	Shown   Value  // the read-only fields, as the main file has them

	kind    *resource.Kind
	sources []source
}

// source says which file a field came from.
type source struct {
	field jsonx.Path
	file  string
}

// maxProblems keeps a report short, and the work of making it bounded.
const maxProblems = 20

type reader struct {
	*Bundle
	open     func(name string) ([]byte, error)
	problems []Problem
}

// Read reads the bundle whose main file is main. open reads a clean path inside
// it; the text of its error becomes a problem's message. If there are problems, the
// bundle holds only what could be read.
func Read(kind *resource.Kind, main string, open func(name string) ([]byte, error)) (*Bundle, []Problem) {
	r := &reader{Bundle: &Bundle{Main: main, Files: Files{}, kind: kind}, open: open}
	data, err := open(main)
	if err != nil {
		return r.Bundle, []Problem{{File: main, Message: err.Error()}}
	}
	r.Files[main] = data
	format := strings.TrimPrefix(path.Ext(main), ".")
	v := r.decode(main, format == "json")
	switch {
	case r.problems != nil:
	case format == "json" && v.Object() == nil:
		r.problems = []Problem{{File: main, Line: 1, Column: 1, Message: "must hold a JSON object"}}
	case kind == resource.Translation && format == "json":
		r.Content = jsonx.Obj("content", v.String(), "format", format)
	case kind == resource.Translation:
		r.Content = jsonx.Obj("content", v, "format", format)
	default:
		r.Shown = jsonx.Merge(v.Get("__readonly"), jsonx.Pick(v, kind.Status...))
		r.Content = r.join(kind.Content(v), nil, source{file: main})
	}
	return r.Bundle, r.problems
}

func (r *reader) decode(name string, isJSON bool) Value {
	var v Value
	var err *jsonx.SyntaxError
	if isJSON {
		v, err = jsonx.Parse(r.Files[name])
	} else if err = jsonx.CheckText(r.Files[name]); err == nil {
		v = ordjson.String(string(r.Files[name]))
	}
	if err != nil {
		r.problems = append(r.problems, Problem{File: name, Line: err.Line, Column: err.Column, Message: err.Message})
	}
	return v
}

// join replaces the references in v, which is at p and came from holder.
func (r *reader) join(v Value, p jsonx.Path, holder source) Value {
	if len(p) == 1 && p[0] == "trigger_data_json_schema" { // its keys are the customer's own
		return v
	}
	v = jsonx.Children(v, p, func(child Value, p jsonx.Path) Value { return r.join(child, p, holder) })
	if v.Object() == nil {
		return v
	}
	members := slices.Clone(v.Members())
	for i, m := range members {
		field, isReference := strings.CutSuffix(m.Key, "@")
		if !isReference || len(r.problems) >= maxProblems {
			continue
		}
		value, err := r.follow(v, p.Key(field), holder)
		if err != nil {
			at := jsonx.Locate(r.Files[holder.file], p.Key(m.Key)[len(holder.field):])
			r.problems = append(r.problems, Problem{holder.file, at.Line, at.Column, p.Key(m.Key).String(), err.Error()})
		}
		members[i] = ordjson.Member{Key: field, Value: value}
	}
	return ordjson.ObjectOf(members...)
}

// follow reads the field at p, which parent holds as a reference.
func (r *reader) follow(parent Value, p jsonx.Path, holder source) (Value, error) {
	field := p[len(p)-1]
	target := parent.Get(field + "@").Str()
	name := path.Join(path.Dir(holder.file), target)
	_, inline := parent.Object().Get(nil, field)
	_, used := r.Files[name]
	isJSON := field == "visual_blocks" || path.Base(name) == "visual_blocks.json"
	switch {
	case inline:
		return Value{}, fmt.Errorf("both %q and %q are set; keep one", field, field+"@")
	case target == "":
		return Value{}, fmt.Errorf("must be the path of a file")
	case path.IsAbs(target) || name == ".." || strings.HasPrefix(name, "../"):
		return Value{}, fmt.Errorf("%q is outside the bundle; give a path relative to this file", target)
	case used:
		return Value{}, fmt.Errorf("%q is used twice; each field needs a file of its own", target)
	case isJSON && holder.file != r.Main:
		return Value{}, fmt.Errorf("%q nests too deep: only %s can refer to visual blocks", target, r.Main)
	}
	data, err := r.open(name)
	if err != nil {
		return Value{}, fmt.Errorf("%s: %w", name, err)
	}
	from := source{p, name}
	r.Files[name], r.sources = data, append(r.sources, from)
	v := jsonx.Prune(r.decode(name, isJSON), func(_ Value, m ordjson.Member) bool { return m.Key == "__readonly" })
	return r.join(v, p, from), nil
}

// Blame finds the file, and in JSON the line, of a field that the server or a check
// has found fault with.
func (b *Bundle) Blame(field jsonx.Path, message string) Problem {
	from := source{file: b.Main}
	for _, s := range b.sources {
		if len(s.field) > len(from.field) && len(s.field) <= len(field) && slices.Equal(s.field, field[:len(s.field)]) {
			from = s
		}
	}
	problem := Problem{File: from.file, Field: field.String(), Message: message}
	if b.kind != resource.Translation && len(field) > len(from.field) && jsonx.At(b.Content, from.field).Kind() != ordjson.KindString {
		at := jsonx.Locate(b.Files[from.file], field[len(from.field):])
		problem.Line, problem.Column = at.Line, at.Column
	}
	return problem
}

// BlameText is Blame for a place within a field's text, which is the place in the
// file if the field has a file of its own. A translation's field is one of its keys.
func (b *Bundle) BlameText(field jsonx.Path, at jsonx.Position, message string) Problem {
	problem := b.Blame(field, message)
	if b.kind == resource.Translation && path.Ext(b.Main) == ".json" {
		at = jsonx.Locate(b.Files[b.Main], field)
	} else if b.kind == resource.Translation {
		at = jsonx.PositionOf(b.Files[b.Main], bytes.Index(b.Files[b.Main], []byte(`"`+field.String()+`"`)))
	}
	if problem.Line == 0 {
		problem.Line, problem.Column = at.Line, at.Column
	}
	return problem
}

// CheckLiquid checks the templates. It passes over any that saved, the resource
// on the server, holds too: Knock has accepted those, whatever this check thinks.
func (b *Bundle) CheckLiquid(saved Value) []Problem {
	accepted := map[string]bool{}
	b.kind.Templates(b.kind.Content(saved), func(text string, _ jsonx.Path) { accepted[text] = true })
	var problems []Problem
	b.kind.Templates(b.Content, func(text string, p jsonx.Path) {
		if accepted[text] || len(problems) == maxProblems {
			return
		}
		if _, err := liquid.Parse(text); err != nil {
			problems = append(problems, b.BlameText(p, err.Position, "invalid Liquid: "+err.Message))
		}
	})
	return problems
}
