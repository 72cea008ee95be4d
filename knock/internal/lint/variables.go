package lint

import (
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/liquid"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

// variable says what is wrong with a variable of a template or a condition, or returns "".
func (c *checker) variable(root string, path []string) string {
	if len(path) == 0 || path[0] == liquid.Item {
		return ""
	}
	switch root {
	case "data":
		return c.data(path)
	case "recipient", "actor":
		if c.kind == resource.Audience {
			return c.property(path[0], "user")
		}
		return c.property(path[0], "user", "object")
	case "tenant":
		return c.property(path[0], "tenant")
	case "vars":
		if variables, ok := c.account.Catalog("variables"); ok {
			return unknown(path[0], append(keysOf(variables), "branding", "commercial_unsubscribe_url", "manage_preferences_url"), "the account has no variable %q")
		}
	case "workflow":
		return misspelt(path[0], []string{"id", "key", "name", "categories"}, "a workflow has no %q")
	case "run":
		return misspelt(path[0], []string{"total_activities", "total_actors"}, "a run has no %q")
	}
	return ""
}

// builtIn lists the properties that Knock gives a record, and a schema need not have.
var builtIn = map[string]string{
	"user":   "id name email phone_number avatar timezone locale created_at updated_at preferences subscription schedule __typename",
	"object": "collection",
	"tenant": "id name settings created_at updated_at __typename",
}

func (c *checker) property(name string, itemTypes ...string) string {
	schemas, _ := c.account.Catalog("schemas")
	var names []string
	for _, itemType := range itemTypes {
		names = append(names, strings.Fields(builtIn[itemType])...)
	}
	described := false
	for _, schema := range schemas {
		if slices.Contains(itemTypes, schema.Get("item_type").Str()) {
			names, described = append(names, keysOf(schema.Get("properties").Items())...), true
		}
	}
	if !described {
		return misspelt(name, names, "a "+itemTypes[0]+" has no built-in property %q")
	}
	return unknown(name, names, "schemas.json has no "+itemTypes[0]+" property %q")
}

func memberNames(v Value) []string {
	return jsonx.Map(v.Members(), func(m ordjson.Member) string { return m.Key })
}

// data follows a path through the trigger's schema, for as long as that lists the fields.
func (c *checker) data(path []string) string {
	const format = "the trigger's schema has no field %q"
	schema := c.content.Get("trigger_data_json_schema")
	for depth, part := range path {
		properties := schema.Get("properties")
		switch {
		case !properties.Get(part).IsNull():
			schema = properties.Get(part)
		case part == liquid.Item || part == "first" || part == "last":
			schema = schema.Get("items")
		case properties.Object() == nil || part == "size" || slices.Contains(jsonx.Strings(schema.Get("required")), part):
			return ""
		case isOpen(schema) || depth == 0 && c.addsData():
			return misspelt(part, memberNames(properties), format)
		default:
			return unknown(part, memberNames(properties), format)
		}
	}
	return ""
}

// isOpen reports whether a schema says that there are more fields than its properties.
func isOpen(schema Value) bool {
	return slices.ContainsFunc(strings.Fields("additionalProperties patternProperties allOf anyOf oneOf $ref if"), func(key string) bool {
		return schema.Get(key).Truthy()
	})
}

// addsData reports whether a step puts fields of its own beside the trigger's.
func (c *checker) addsData() bool {
	if c.adds == nil {
		c.adds = new(bool)
		resource.Steps(c.content, func(step Value, _ jsonx.Path) {
			*c.adds = *c.adds || slices.Contains([]string{"http_fetch", "update_data", "ai_agent", "wait_for_event"}, step.Get("type").Str())
		})
	}
	return *c.adds
}
