package local

import (
	"strings"

	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/liquid"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

// validate returns a 422 that lists what is wrong with content. Fields that it does
// not know pass.
func (c *call) validate(ref resource.Ref, content Value) error {
	var errors []Value
	f := field{Value: content, errors: &errors}
	if ref.Kind != resource.Translation {
		if len(ref.Key) < 3 || !resource.IsPlain(ref.Key) || strings.ToLower(ref.Key) != ref.Key {
			f.get("key").fail("must be 3 to 255 lowercase letters, digits, hyphens and underscores")
		}
		f.get("name").required().textUpTo(255)
		f.get("description").textUpTo(280)
	}
	switch ref.Kind {
	case resource.Workflow, resource.Broadcast:
		c.checkWorkflow(ref, f)
	case resource.Layout:
		checkLayout(f)
	case resource.Partial:
		f.get("type").required().oneOf("html text json markdown")
		f.texts("content")
		checkInputs(f.get("input_schema"))
	case resource.Audience:
		checkAudience(f)
	case resource.Guide:
		c.checkGuide(f)
	case resource.MessageType:
		checkMessageType(f)
	case resource.Translation:
		c.checkTranslation(ref, f)
	}
	ref.Kind.Templates(content, func(text string, p jsonx.Path) {
		if _, err := liquid.Parse(text); err != nil {
			field{path: p, errors: &errors}.fail("is not valid Liquid: %v", err)
		}
	})
	if errors != nil {
		return invalidFields(errors...)
	}
	return nil
}

// named returns the resource whose key is the field's text, or null.
func (c *call) named(kind *resource.Kind, key field) Value {
	return c.lookup(resource.Ref{Kind: kind, Key: key.Str()}, true)
}

func (c *call) refersTo(kind *resource.Kind, key field) bool { return key.exists(c.named(kind, key)) }

func (c *call) checkWorkflow(ref resource.Ref, f field) {
	f.get("categories").listOfText()
	f.get("tags").listOfText()
	f.get("conditions").conditions()
	f.get("trigger_data_json_schema").object()
	f.get("trigger_frequency").oneOf("every_trigger once_per_recipient once_per_recipient_per_tenant")
	if settings := f.get("settings"); settings.object() {
		settings.get("is_commercial").boolean()
		settings.get("override_preferences").boolean()
	}
	steps := &stepChecker{call: c, refs: map[string]bool{}, types: workflowSteps}
	if ref.Kind == resource.Broadcast {
		steps.types = broadcastSteps
		c.refersTo(resource.Audience, f.get("target_audience_key"))
		if c.lookup(ref, true).Get("status").Str() == "sent" {
			f.get("status").fail("is sent, so the broadcast cannot change")
		}
	}
	steps.check(f.get("steps").required(), 0)
}

func checkLayout(f field) {
	f.texts("html_layout", "text_layout")
	f.get("is_mjml").boolean()
	squeezed := strings.NewReplacer(" ", "", "\n", "", "\r", "", "\t", "", "-", "", "|", "}").Replace(f.Get("html_layout").Str())
	if squeezed != "" && !strings.Contains(squeezed, "{{content}") {
		f.get("html_layout").fail("must contain {{ content }}")
	}
	for _, link := range f.get("footer_links").objects() {
		link.texts("text", "url")
	}
}

func checkAudience(f field) {
	f.get("type").required().oneOf("static dynamic")
	segments := f.get("segments").objects()
	if f.Get("type").Str() == "static" && len(segments) > 0 {
		f.get("segments").fail("are only for a dynamic audience")
	}
	for _, segment := range segments {
		for _, condition := range segment.get("conditions").required().objects() {
			condition.condition("property")
		}
	}
}

func checkInputs(list field) {
	keys := map[string]bool{}
	for _, input := range list.objects() {
		input.texts("key")
		input.get("key").unique(keys)
		input.get("type").required().oneOf("text textarea markdown boolean number select multi_select list json url image color button")
	}
}

func checkMessageType(f field) {
	f.texts("preview")
	if _, ok := f.Object().Get(nil, "description"); !ok {
		f.get("description").fail("is required, though it may be null")
	}
	keys := map[string]bool{}
	for _, variant := range f.get("variants").objects() {
		variant.texts("key", "name")
		variant.get("key").unique(keys)
		checkInputs(variant.get("fields").required())
	}
}

func (c *call) checkGuide(f field) {
	key := f.get("channel_key").required()
	if channel := jsonx.Find(c.Channels, "key", key.Str()); key.exists(channel) && channel.Get("type").Str() != "in_app_guide" {
		key.fail("must be a channel of type in_app_guide")
	}
	c.refersTo(resource.Audience, f.get("target_audience_key"))
	f.get("target_property_conditions").conditions()
	refs := map[string]bool{}
	for _, step := range f.get("steps").required().objects() {
		step.texts("ref", "schema_variant_key")
		step.get("ref").unique(refs)
		step.get("values").object()
		if step.get("schema_semver").blank() {
			step.get("schema_semver").fail("template schema not found")
		}
		if schema := step.get("schema_key").required(); c.refersTo(resource.MessageType, schema) {
			variant := step.get("schema_variant_key")
			variant.exists(jsonx.Find(c.named(resource.MessageType, schema).Get("variants").Items(), "key", variant.Str()))
		}
	}
}

func (c *call) checkTranslation(ref resource.Ref, f field) {
	locale, _ := ref.Locale()
	if language, _, _ := strings.Cut(locale, "-"); ref.Check() != nil || len(language) < 2 || len(language) > 3 {
		f.get("locale_code").fail("is invalid; want a code such as en or fr-CA")
	}
	if c.query.Has("tenant") {
		f.get("tenant").fail("is not supported by the local account")
	}
	f.get("format").required().oneOf("json po")
	content := f.get("content").required()
	if !content.text() {
		return
	}
	if f.Get("format").Str() == "po" {
		if _, err := resource.ParsePO(content.Str()); err != nil {
			content.fail("is invalid: %v", err)
		}
	} else if v, _ := jsonx.Parse([]byte(content.Str())); v.Object() == nil {
		content.fail("must be a JSON object, in a string")
	}
}
