package lint

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
)

// alternatives lists the objects that a schema may stand for, or may be a list of.
func alternatives(schema *openapi3.SchemaRef) (objects []*openapi3.Schema) {
	if schema == nil {
		return nil
	}
	s := schema.Value
	if len(s.Properties) > 0 {
		objects = append(objects, s)
	}
	for _, inner := range slices.Concat(s.OneOf, s.AnyOf, s.AllOf, openapi3.SchemaRefs{s.Items}) {
		objects = append(objects, alternatives(inner)...)
	}
	return objects
}

// A field that Knock has and the table lacks would be reported as a mistake.
func TestShapesHaveEveryFieldOfTheOpenAPIFile(t *testing.T) {
	spec, err := openapi3.NewLoader().LoadFromFile(filepath.Join(os.Getenv("VBASH_CORPUS"), "knock/openapi/mapi.openapi.yml"))
	if os.IsNotExist(err) && os.Getenv("CI") == "" {
		t.Skip("VBASH_CORPUS has no knock/openapi; docs/knock.md says where it comes from")
	} else if err != nil {
		t.Fatal(err)
	}
	only := func(object *openapi3.Schema, field string) string {
		return object.Properties[field].Value.Enum[0].(string)
	}
	seen, reached := map[*openapi3.Schema]bool{}, map[string]bool{}
	var compare func(schema *openapi3.SchemaRef, shape string)
	compare = func(schema *openapi3.SchemaRef, base string) {
		for _, object := range alternatives(schema) {
			shape := base
			if base == "step" || base == "block" {
				shape += "/" + only(object, "type")
			}
			if seen[object] && reached[shape] {
				continue
			}
			seen[object], reached[shape] = true, true
			names, inner := fieldsOf(shape)
			for name, property := range object.Properties {
				switch i := slices.Index(names, name); {
				case i < 0:
					t.Errorf("%s lacks %s", shape, name)
				case inner[i] == "template":
					compare(property, "template/"+only(object, "channel_type"))
				case inner[i] != "":
					compare(property, inner[i])
				}
			}
		}
	}
	for shape, name := range map[string]string{"workflow": "Workflow", "broadcast": "Broadcast", "email_layout": "EmailLayout",
		"partial": "Partial", "audience": "Audience", "guide": "Guide", "message_type": "MessageType"} {
		compare(spec.Components.Schemas[name+"Request"], shape)
	}
	for shape := range shapes {
		if !reached[shape] {
			t.Errorf("the file has nothing of the shape %s", shape)
		}
	}
}
