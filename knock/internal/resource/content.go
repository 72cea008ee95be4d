package resource

import (
	"slices"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
	"github.com/vbash-dev/vbash/knock/internal/jsonx"
)

// Value is a JSON value.
type Value = jsonx.Value

// Annotation is the key under which the server says, of any object, which fields
// belong in files of their own and which are read-only.
const Annotation = "__annotation"

// Stamps lists the fields that the server sets on each write, and no bundle keeps.
func Stamps() []string {
	return []string{"environment", "created_at", "inserted_at", "updated_at", "sha", "created_by", "updated_by"}
}

// Readonly lists the fields of v that a bundle shows and an upsert does not send.
func (k *Kind) Readonly(v Value) []string {
	fields := append([]string{"key"}, k.Status...)
	for _, field := range jsonx.Strings(v.Get(Annotation).Get("readonly_fields")) {
		if !slices.Contains(fields, field) && !slices.Contains(Stamps(), field) {
			fields = append(fields, field)
		}
	}
	return fields
}

// Content returns the part of v that an upsert sends.
func (k *Kind) Content(v Value) Value {
	if k == Translation {
		return jsonx.Pick(v, "content", "format")
	}
	v = jsonx.Without(v, slices.Concat(k.Readonly(v), Stamps(), []string{"$schema"})...)
	return jsonx.Prune(v, func(_ Value, m ordjson.Member) bool { return m.Key == Annotation || m.Key == "__readonly" })
}

// Digest identifies v's content, whatever its spacing and the order of its keys.
func (k *Kind) Digest(v Value) string {
	if k == Translation && v.Get("format").Str() == "json" {
		if parsed, err := ordjson.Parse([]byte(v.Get("content").Str())); err == nil {
			return jsonx.Digest(parsed)
		}
	}
	return jsonx.Digest(k.Content(v))
}

// MapSteps returns v, which is at p, with f of each step in its place, those in
// branches included. f sees a step before the steps inside it.
func MapSteps(v Value, p jsonx.Path, f func(Value, jsonx.Path) Value) Value {
	return mapItems(v, p, "steps", func(step Value, p jsonx.Path) Value {
		step = f(step, p)
		for _, field := range []string{"branches", "cohort_branches"} {
			step = mapItems(step, p, field, func(branch Value, p jsonx.Path) Value { return MapSteps(branch, p, f) })
		}
		return step
	})
}

func mapItems(v Value, p jsonx.Path, field string, f func(Value, jsonx.Path) Value) Value {
	if v.Get(field).Array() == nil {
		return v
	}
	return jsonx.With(v, field, jsonx.Children(v.Get(field), p.Key(field), f))
}

// Steps visits each step of v, those in branches included.
func Steps(v Value, visit func(Value, jsonx.Path)) {
	MapSteps(v, nil, func(step Value, p jsonx.Path) Value { visit(step, p); return step })
}

// TemplateSteps lists the steps of v that make a message from a template.
func TemplateSteps(v Value) (steps []Value) {
	Steps(v, func(step Value, _ jsonx.Path) {
		if step.Get("template").Object() != nil {
			steps = append(steps, step)
		}
	})
	return steps
}

// Templates visits each string of v that Knock renders as Liquid.
func (k *Kind) Templates(v Value, visit func(text string, p jsonx.Path)) {
	under := func(v Value, p jsonx.Path, fields ...string) {
		for _, field := range fields {
			jsonx.Walk(v.Get(field), p.Key(field), func(v Value, p jsonx.Path) {
				if v.Kind() == ordjson.KindString {
					visit(v.Str(), p)
				}
			})
		}
	}
	switch k {
	case Workflow, Broadcast:
		Steps(v, func(step Value, p jsonx.Path) {
			under(step, p, "template")
			under(jsonx.Without(step.Get("settings"), "response_schema"), p.Key("settings"),
				"url", "body", "headers", "query_params", "data", "recipients", "actor", "tenant", "update_properties", "request_prompt")
		})
	case Layout:
		under(v, nil, "html_layout", "text_layout")
	case Partial:
		under(v, nil, "content")
	case MessageType:
		under(v, nil, "preview")
	}
}
