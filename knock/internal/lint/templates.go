package lint

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/liquid"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

func (c *checker) templates() {
	filters := liquid.Filters()
	c.eachTemplate(func(source string, p jsonx.Path) {
		if c.full() {
			return
		}
		template, fault := liquid.Parse(source)
		if fault != nil {
			if c.kind == resource.Translation || c.kind == resource.Guide { // in the others it is an error
				c.warn(p, fault.Position, "invalid Liquid: "+fault.Message)
			}
			return
		}
		step := c.stepAt(p)
		preset := presetNames(step)
		for _, use := range template.Uses() {
			var message string
			switch {
			case c.full():
				return
			case use.Kind == liquid.Filter:
				message = unknown(use.Name, filters, "Knock documents no filter %q")
			case use.Kind == liquid.Partial:
				message = c.partial(use)
			case use.Kind == liquid.Translation:
				message = c.translation(use.Name)
			case use.Name == "vars" && c.isShown(step) && c.secret(use.Path) != "":
				message = fmt.Sprintf("the variable %q is a secret, and the recipient would see it", c.secret(use.Path))
			case slices.Contains(resource.TemplateVariables(), use.Name):
				message = c.variable(use.Name, use.Path)
			case !slices.Contains(preset, use.Name):
				message = c.bareName(use)
			}
			if message != "" {
				c.warn(p, template.Position(use.Offset), message)
			}
		}
	})
}

func (c *checker) eachTemplate(visit func(string, jsonx.Path)) {
	visitStrings := func(v Value, p jsonx.Path) {
		if v.Kind() == ordjson.KindString && (c.kind != resource.Guide || slices.Contains(p, "values")) {
			visit(v.Str(), p)
		}
	}
	switch c.kind {
	case resource.Translation:
		jsonx.Walk(resource.Messages(c.content), nil, visitStrings)
	case resource.Guide:
		jsonx.Walk(c.content, nil, visitStrings)
	default:
		c.kind.Templates(c.content, visit)
	}
}

// stepAt returns the innermost step that p leads through, or null.
func (c *checker) stepAt(p jsonx.Path) Value {
	for n := len(p); n >= 2; n-- {
		if p[n-2] == "steps" {
			return jsonx.At(c.content, p[:n])
		}
	}
	return Value{}
}

// presetNames lists the variables that an email's pre-content sets for its other fields.
func presetNames(step Value) []string {
	pre, fault := liquid.Parse(step.Get("template").Get("settings").Get("pre_content").Str())
	if fault != nil {
		return nil
	}
	return pre.Defines()
}

// isShown reports whether a template goes to a person, and not into a request.
func (c *checker) isShown(step Value) bool {
	return !c.kind.HasSteps() || step.Get("type").Str() == "channel" && c.channelType(step) != "http"
}

// secret returns the secret variable that a path under vars would show, or "".
func (c *checker) secret(path []string) string {
	variables, _ := c.account.Catalog("variables")
	for _, v := range variables {
		if key := v.Get("key").Str(); v.Get("type").Str() == "secret" && (len(path) == 0 || path[0] == key) {
			return key
		}
	}
	return ""
}

// bareName checks a variable that is none of Knock's own. In a workflow it is the trigger's data.
func (c *checker) bareName(use liquid.Use) string {
	declared := slices.Concat(memberNames(c.content.Get("trigger_data_json_schema").Get("properties")), keysOf(c.content.Get("input_schema").Items()))
	// A partial's arguments and a trigger's undeclared data can have any name, so only one that is used as a record is compared.
	if len(use.Path) > 0 && !slices.Contains(declared, use.Name) {
		if message := misspelt(use.Name, resource.TemplateVariables(), "there is no variable %q"); message != "" {
			return message
		}
	}
	if c.kind == resource.Partial {
		return misspelt(use.Name, declared, "the partial has no input %q")
	}
	return c.data(append([]string{use.Name}, use.Path...))
}

func (c *checker) partial(use liquid.Use) string {
	partials, ok := c.account.All(resource.Partial)
	if !ok {
		return ""
	}
	partial := jsonx.Find(partials, "key", use.Name)
	if partial.IsNull() {
		return unknown(use.Name, keysOf(partials), "the account has no partial %q")
	}
	template, fault := liquid.Parse(partial.Get("content").Str())
	if fault != nil {
		return ""
	}
	reads := append(jsonx.Map(template.Uses(), func(u liquid.Use) string { return u.Name }), template.Defines()...)
	for _, name := range use.Given {
		if message := unknown(name, reads, "the partial does not read the argument %q"); message != "" {
			return message
		}
	}
	return ""
}

// translation checks that each language has a key, since one that lacks it gets another's text or none.
func (c *checker) translation(key string) string {
	if !c.readTranslations() {
		return ""
	}
	namespace, name := resource.SplitTranslationKey(key)
	has := map[string]bool{}
	for ref := range c.texts {
		locale, _ := ref.Locale()
		language, _, _ := strings.Cut(locale, "-")
		has[locale] = slices.ContainsFunc([]string{locale, language}, func(locale string) bool {
			return !resource.Message(c.texts[resource.TranslationRef(locale, namespace)], name).IsNull()
		})
	}
	lacking := jsonx.Filter(slices.Sorted(maps.Keys(has)), func(locale string) bool { return !has[locale] })
	switch len(lacking) {
	case len(has):
		return unknown(key, c.translationKeys(), "no translation has the key %q")
	case 0:
		return ""
	}
	return fmt.Sprintf("the key %q has no translation in %s", key, strings.Join(lacking, ", "))
}

func (c *checker) readTranslations() bool {
	translations, ok := c.account.All(resource.Translation)
	if c.texts == nil {
		c.texts = map[resource.Ref]Value{}
		for _, v := range translations {
			c.texts[resource.RefOf(resource.Translation, v)] = resource.Messages(v)
		}
	}
	return ok
}

func (c *checker) translationKeys() (keys []string) {
	for ref, messages := range c.texts {
		_, namespace := ref.Locale()
		jsonx.Walk(messages, nil, func(_ Value, p jsonx.Path) {
			if len(p) > 0 {
				keys = append(keys, strings.TrimPrefix(namespace+":"+p.String(), ":"))
			}
		})
	}
	slices.Sort(keys)
	return keys
}
