package resource

import (
	"cmp"
	"slices"

	"github.com/vbash-dev/vbash/knock/internal/jsonx"
)

// Annotate gives v and its templates the annotations that the official CLI's
// fixtures show, wherever they have none.
func (k *Kind) Annotate(v Value) Value {
	var fields []string
	switch k {
	case Translation:
		return v
	case Workflow, Broadcast:
		v = MapSteps(v, nil, annotateStep)
	case Layout:
		fields = []string{"html_layout", markup(v), "text_layout", "txt"}
	case Partial:
		fields = []string{"content", extension(v.Get("type").Str())}
	case MessageType:
		fields = []string{"preview", "html"}
	}
	readonly := slices.Concat([]string{"environment", "key"}, k.Status, []string{"created_at", "updated_at", "sha"})
	if k == Partial {
		readonly = append(readonly, "inserted_at")
	}
	return annotate(v, readonly, fields...)
}

// annotate takes fields and their extensions in turn.
func annotate(v Value, readonly []string, fields ...string) Value {
	if v.Object() == nil || !v.Get(Annotation).IsNull() {
		return v
	}
	extractable := jsonx.Obj()
	for i := 0; i < len(fields); i += 2 {
		extractable = jsonx.With(extractable, fields[i], jsonx.Obj("default", fields[i] != "subject", "file_ext", fields[i+1]))
	}
	return jsonx.With(v, Annotation, jsonx.Obj("extractable_fields", extractable, "readonly_fields", readonly))
}

func markup(v Value) string {
	if v.Get("is_mjml").Truthy() {
		return "mjml"
	}
	return "html"
}

func extension(format string) string {
	return cmp.Or(map[string]string{"html": "html", "json": "json", "markdown": "md"}[format], "txt")
}

func annotateStep(step Value, _ jsonx.Path) Value {
	template := step.Get("template")
	switch {
	case template.Object() == nil:
		return step
	case !template.Get("subject").IsNull():
		template = annotateEmail(template)
	case !template.Get("markdown_body").IsNull():
		template = annotate(template, nil, "markdown_body", "md", "json_body", "json")
	default:
		template = annotate(template, nil, "text_body", "txt")
	}
	return jsonx.With(step, "template", template)
}

func annotateEmail(template Value) Value {
	if settings := template.Get("settings"); !settings.IsNull() {
		template = jsonx.With(template, "settings", annotate(settings, nil, "pre_content", "txt"))
	}
	template = mapItems(template, nil, "visual_blocks", func(block Value, _ jsonx.Path) Value {
		if format := block.Get("type").Str(); format == "markdown" || format == "html" {
			return annotate(block, nil, "content", extension(format))
		}
		return block
	})
	return annotate(template, nil, "html_body", markup(template), "subject", "txt", "text_body", "txt", "visual_blocks", "json")
}
