package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/liquid"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

func (c *checker) conditions() {
	for _, field := range []string{"conditions", "segments", "target_property_conditions", "guide_audience_conditions"} {
		c.group(c.content.Get(field), jsonx.Path{field}, nil)
	}
	var earlier []string // the channel steps so far
	resource.Steps(c.content, func(step Value, p jsonx.Path) {
		if c.full() {
			return
		}
		c.group(step.Get("conditions"), p.Key("conditions"), earlier)
		for i, branch := range step.Get("branches").Items() {
			c.group(branch.Get("conditions"), p.Key("branches").Index(i).Key("conditions"), earlier)
		}
		c.settings(step.Get("settings"), p.Key("settings"))
		if step.Get("type").Str() == "channel" {
			earlier = append(earlier, step.Get("ref").Str())
		}
	})
}

// group checks each condition in v, which is at p.
func (c *checker) group(v Value, p jsonx.Path, earlier []string) {
	jsonx.Walk(v, p, func(condition Value, p jsonx.Path) {
		if c.full() {
			return
		}
		for _, field := range []string{"variable", "property"} {
			if subject := condition.Get(field).Str(); subject != "" {
				c.warn(p.Key(field), jsonx.Position{}, c.subject(subject, earlier))
				c.warn(p.Key("argument"), jsonx.Position{}, c.argument(subject, condition))
			}
		}
	})
}

func splitVariable(text string) (root string, path []string) {
	parts := jsonx.ParsePath(text)
	for i, part := range parts {
		if _, isIndex := jsonx.IndexOf(part); isIndex {
			parts[i] = liquid.Item
		}
	}
	if len(parts) == 0 {
		return "", nil
	}
	return parts[0], parts[1:]
}

func (c *checker) subject(text string, earlier []string) string {
	root, path := splitVariable(text)
	switch {
	case root == "refs":
		return c.reference(path, earlier)
	case slices.Contains(resource.ConditionRoots(), root):
		return c.variable(root, path)
	case len(path) > 0:
		return unknown(root, resource.ConditionRoots(), "a condition cannot start with %q")
	case c.property(root, "user") == "":
		return fmt.Sprintf("%q needs a prefix; did you mean %q?", root, "recipient."+root)
	case c.kind == resource.Audience:
		return c.property(root, "user")
	}
	return fmt.Sprintf("%q needs a prefix; did you mean %q?", root, "data."+root)
}

func (c *checker) reference(path, earlier []string) string {
	if len(path) != 2 {
		return "want refs.REF.delivery_status or refs.REF.engagement_status"
	}
	if message := unknown(path[0], earlier, "no earlier channel step has the ref %q"); message != "" {
		return message
	}
	return unknown(path[1], []string{"delivery_status", "engagement_status", "status"}, "a step has no %q")
}

func (c *checker) argument(subject string, condition Value) string {
	argument := condition.Get("argument").Str()
	if strings.HasPrefix(subject, "refs.") || strings.HasPrefix(argument, resource.MessagePrefix) {
		cases := jsonx.Map(resource.MessageCases(), func(name string) string { return resource.MessagePrefix + name })
		switch {
		case argument == "":
			return ""
		case slices.Contains(cases, resource.MessagePrefix+argument):
			return fmt.Sprintf("%q is not a status of a message; did you mean %q?", argument, resource.MessagePrefix+argument)
		}
		return unknown(argument, cases, "%q is not a status of a message")
	}
	if strings.HasSuffix(condition.Get("operator").Str(), "_audience_member") {
		return c.exists(resource.Audience, argument)
	}
	return c.variable(splitVariable(argument))
}

func (c *checker) exists(kind *resource.Kind, key string) string {
	if all, ok := c.account.All(kind); ok {
		return unknown(key, keysOf(all), "the account has no "+kind.Singular+" %q")
	}
	return ""
}

// settings checks the settings of a step that name a variable or a workflow.
func (c *checker) settings(settings Value, p jsonx.Path) {
	for _, field := range strings.Fields("batch_key throttle_key delay_until_field_path batch_until_field_path throttle_window_field_path") {
		root, path := splitVariable(settings.Get(field).Str())
		switch {
		case root == "" || strings.Contains(root, "{"):
		case slices.Contains(resource.ConditionRoots(), root):
			c.warn(p.Key(field), jsonx.Position{}, c.variable(root, path))
		default:
			c.warn(p.Key(field), jsonx.Position{}, c.data(append([]string{root}, path...)))
		}
	}
	if key := settings.Get("workflow_key").Str(); resource.IsPlain(key) {
		c.warn(p.Key("workflow_key"), jsonx.Position{}, c.exists(resource.Workflow, key))
	}
}
