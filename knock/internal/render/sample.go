package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/liquid"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

// SampleData makes up the data for a preview: from the trigger's schema or a partial's
// inputs, or where there are none, from the names that the templates read.
func SampleData(kind *resource.Kind, v Value) Value {
	if schema := v.Get("trigger_data_json_schema"); schema.Get("properties").Object() != nil {
		return sampleOf("data", schema, 0)
	}
	data := jsonx.Obj()
	kind.Templates(v, func(source string, _ jsonx.Path) {
		template, err := liquid.Parse(source)
		if err != nil {
			return
		}
		for _, use := range template.Uses() {
			switch {
			case use.Kind != liquid.Variable:
			case use.Name == "data" && len(use.Path) > 0:
				data = withSample(data, use.Path, "")
			case !slices.Contains(resource.TemplateVariables(), use.Name):
				data = withSample(data, append([]string{use.Name}, use.Path...), "")
			}
		}
	})
	for _, input := range v.Get("input_schema").Items() {
		key := input.Get("key").Str()
		if schema := jsonx.Merge(jsonx.Pick(input, "type"), jsonx.Pick(input.Get("settings"), "default")); data.Get(key).Object() == nil {
			data = jsonx.With(data, key, sampleOf(key, schema, 0))
		}
	}
	return data
}

const mostSampleFields = 500

// withSample returns v, whose name is name, with a sample at path.
func withSample(v Value, path []string, name string) Value {
	switch {
	case len(path) == 0 && v.IsNull():
		return sampleText(name, "")
	case len(path) == 0 || len(path) > 10 || len(v.Members()) > mostSampleFields:
		return v
	case slices.Contains([]string{liquid.Item, "first", "last", "size"}, path[0]) && name != "":
		return ordjson.ArrayOf(withSample(jsonx.At(v, jsonx.Path{"[0]"}), path[1:], name))
	}
	return jsonx.With(v, path[0], withSample(v.Get(path[0]), path[1:], path[0]))
}

func sampleOf(name string, schema Value, lists int) Value {
	for _, path := range []string{"const", "examples[0]", "example", "default", "enum[0]"} {
		if given := jsonx.At(schema, jsonx.ParsePath(path)); !given.IsNull() {
			return given
		}
	}
	for _, path := range []string{"anyOf[0]", "oneOf[0]", "allOf[0]"} {
		if choice := jsonx.At(schema, jsonx.ParsePath(path)); !choice.IsNull() && schema.Get("properties").IsNull() {
			return sampleOf(name, choice, lists)
		}
	}
	types := append(jsonx.Strings(schema.Get("type")), schema.Get("type").Str())
	switch kind := cmp.Or(slices.DeleteFunc(types, func(t string) bool { return t == "null" })...); {
	case kind == "object" || schema.Get("properties").Object() != nil:
		return ordjson.ObjectOf(jsonx.Map(schema.Get("properties").Members(), func(m ordjson.Member) ordjson.Member {
			return ordjson.Member{Key: m.Key, Value: sampleOf(m.Key, m.Value, lists)}
		})...)
	case kind == "array" || kind == "list":
		item := sampleOf(name, schema.Get("items"), lists+1)
		if lists > 0 { // two at each depth would double the size with each
			return ordjson.ArrayOf(item)
		}
		return ordjson.ArrayOf(item, item)
	case kind == "integer" || kind == "number":
		return ordjson.Float(max(schema.Get("minimum").Float(), 2))
	case kind == "boolean":
		return ordjson.Bool(true)
	default:
		return sampleText(name, cmp.Or(schema.Get("format").Str(), kind))
	}
}

func sampleText(name, format string) Value {
	switch {
	case format == "uri" || format == "url" || strings.HasSuffix(strings.ToLower(name), "url"):
		return jsonx.Text("https://example.com/" + name)
	case format == "email":
		return jsonx.Text("sample@example.com")
	case format == "date":
		return jsonx.Text("2030-01-15")
	case format == "date-time" || strings.HasSuffix(name, "_at"):
		return jsonx.Text("2030-01-15T09:30:00Z")
	}
	return jsonx.Text("[" + name + "]")
}
