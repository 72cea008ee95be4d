package local

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

// ref names the resource in the request's path.
func (c *call) ref(kind *resource.Kind) resource.Ref {
	if kind == resource.Translation {
		namespace := cmp.Or(c.query.Get("namespace"), c.body.Get("translation").Get("namespace").Str())
		return resource.TranslationRef(c.param("key"), namespace)
	}
	return resource.Ref{Kind: kind, Key: c.param("key")}
}

func (c *call) showsDrafts(kind *resource.Kind) bool {
	return kind == resource.Broadcast || !c.flag("hide_uncommitted_changes")
}

// shown returns v in the form that the query asks for.
func (c *call) shown(kind *resource.Kind, v Value) (Value, error) {
	switch {
	case kind == resource.Translation:
		v, err := resource.ConvertTranslation(v, cmp.Or(c.query.Get("format"), "json"))
		if err != nil {
			return v, invalid("format", err.Error())
		}
		return v, nil
	case c.flag("annotate"):
		return kind.Annotate(v), nil
	}
	return v, nil
}

func (c *call) listResources(kind *resource.Kind) (Value, error) {
	var entries []Value
	for _, v := range c.all(kind, c.showsDrafts(kind)) {
		if c.wants("locale_code", v.Get("locale_code").Str()) && c.wants("namespace", v.Get("namespace").Str()) {
			v, err := c.shown(kind, v)
			if err != nil {
				return Value{}, err
			}
			entries = append(entries, v)
		}
	}
	return c.pageBy("entries", entries, func(v Value) string { return resource.RefOf(kind, v).Key })
}

func (c *call) existing(kind *resource.Kind) (Value, error) {
	v := c.lookup(c.ref(kind), c.showsDrafts(kind))
	if v.IsNull() {
		return v, missing(c.ref(kind).Key)
	}
	return v, nil
}

// getResource serves even a translation bare, which the official CLI needs, though
// the OpenAPI file wraps that one.
func (c *call) getResource(kind *resource.Kind) (Value, error) {
	v, err := c.existing(kind)
	if err != nil {
		return v, err
	}
	return c.shown(kind, v)
}

func (c *call) validateResource(kind *resource.Kind) (Value, error) {
	v, err := c.prepare(c.ref(kind), c.body.Get(kind.Envelope))
	return jsonx.Obj(kind.Envelope, v), err
}

func (c *call) upsertResource(kind *resource.Kind) (Value, error) {
	if c.environment != development && kind != resource.Broadcast && !c.flag("force") {
		return Value{}, invalid("environment", "must be development: changes reach the others by promotion")
	}
	ref := c.ref(kind)
	v, err := c.save(ref, c.body.Get(kind.Envelope))
	if err != nil {
		return Value{}, err
	}
	if _, changed := c.Drafts[ref.String()]; c.flag("commit") && kind != resource.Broadcast && (changed || c.flag("allow_empty")) {
		c.commit(ref, c.query.Get("commit_message"))
	}
	if c.flag("annotate") {
		v = kind.Annotate(v)
	}
	return jsonx.Obj(kind.Envelope, v), nil
}

// save stores a draft, unless it changes nothing.
func (c *call) save(ref resource.Ref, sent Value) (Value, error) {
	v, err := c.prepare(ref, sent)
	if err != nil {
		return Value{}, err
	}
	if old := c.lookup(ref, true); !old.IsNull() && ref.Kind.Digest(old) == ref.Kind.Digest(v) {
		return old, nil
	}
	c.Drafts[ref.String()] = v
	return v, nil
}

// prepare validates what was sent, and returns the resource that it would make.
func (c *call) prepare(ref resource.Ref, sent Value) (Value, error) {
	kind := ref.Kind
	if sent.Object() == nil {
		return Value{}, invalid(kind.Envelope, "can't be blank")
	}
	if err := c.checkBranch(kind); err != nil {
		return Value{}, err
	}
	content := jsonx.Prune(kind.Content(sent), isLeftover)
	if err := c.validate(ref, content); err != nil {
		return Value{}, err
	}
	old := c.lookup(ref, true)
	content = c.withDefaults(kind, content)
	head := jsonx.Obj("key", ref.Key)
	if kind == resource.Translation {
		locale, namespace := ref.Locale()
		head = jsonx.Obj("locale_code", locale, "namespace", namespace)
	}
	v := jsonx.Merge(jsonx.Merge(head, content), status(kind, content, old))
	stamps := []string{"created_at"}
	if kind == resource.Partial || kind == resource.Translation {
		stamps = append(stamps, "inserted_at")
	}
	for _, field := range stamps {
		v = jsonx.Merge(jsonx.With(v, field, c.now), jsonx.Pick(old, field))
	}
	return c.present(ref, jsonx.With(v, "updated_at", c.now, "sha", kind.Digest(content)[:40])), nil
}

func (c *call) checkBranch(kind *resource.Kind) error {
	if !c.Branch.IsNull() && !kind.ChangesOnBranches() {
		return invalid("branch", "must be absent: "+kind.Name+" cannot change on a branch")
	}
	return nil
}

// isLeftover picks the references that the official CLI sends beside their fields,
// and the nulls that it would write out as files.
func isLeftover(parent Value, m ordjson.Member) bool {
	if field, ok := strings.CutSuffix(m.Key, "@"); ok {
		return !parent.Get(field).IsNull()
	}
	return m.Value.IsNull() && slices.Contains([]string{"html_body", "text_body", "json_body", "visual_blocks", "pre_content"}, m.Key)
}

// status returns the read-only fields that content gets.
func status(kind *resource.Kind, content, old Value) Value {
	v := jsonx.Obj("valid", true, "owner", "user", "semver", "0.0.1", "status", "draft")
	v = jsonx.Merge(v, jsonx.Pick(old, "semver", "status", "sent_at"))
	if kind == resource.MessageType && !old.IsNull() && !jsonx.Equal(old.Get("variants"), content.Get("variants")) {
		patch, _ := strconv.Atoi(strings.TrimPrefix(old.Get("semver").Str(), "0.0."))
		v = jsonx.With(v, "semver", fmt.Sprintf("0.0.%d", patch+1))
	}
	return jsonx.Pick(v, kind.Status...)
}

func orDefault(v Value, field string, fallback any) Value {
	if v.Get(field).IsNull() {
		return jsonx.With(v, field, fallback)
	}
	return v
}

func (c *call) withDefaults(kind *resource.Kind, v Value) Value {
	switch kind {
	case resource.Workflow:
		v = orDefault(v, "trigger_frequency", "every_trigger")
	case resource.MessageType:
		v = orDefault(v, "variants", []Value{})
	case resource.Audience:
		if v.Get("type").Str() == "dynamic" {
			v = orDefault(v, "segments", []Value{})
		}
	}
	if kind.HasSteps() {
		v = resource.MapSteps(v, nil, c.stepWithDefaults)
	}
	return v
}

func (c *call) stepWithDefaults(step Value, _ jsonx.Path) Value {
	switch step.Get("type").Str() {
	case "channel":
		return orDefault(step, "channel_type", jsonx.Find(c.Channels, "key", step.Get("channel_key").Str()).Get("type"))
	case "random_cohort":
		return jsonx.With(step, "cohort_branches", jsonx.Map(step.Get("cohort_branches").Items(), func(branch Value) Value {
			return jsonx.With(branch, "percentage", plain(branch.Get("percentage")))
		}))
	}
	return step
}

// plain returns a string's text, nothing for null, and JSON for the rest.
func plain(v Value) string {
	if v.IsNull() || v.Kind() == ordjson.KindString {
		return v.Str()
	}
	return v.String()
}

func (c *call) activate(kind *resource.Kind) (Value, error) {
	if _, err := c.existing(kind); err != nil {
		return Value{}, err
	}
	// The OpenAPI file has the status in the body, and the official CLI in the query.
	active, err := strconv.ParseBool(cmp.Or(plain(c.body.Get("status")), c.query.Get("status")))
	if err != nil {
		return Value{}, invalid("status", "must be true or false; the local account has no scheduled activation")
	}
	c.Active[c.ref(kind).String()] = active
	return jsonx.Obj(kind.Envelope, c.lookup(c.ref(kind), true)), nil
}

// archive removes a resource from every environment.
func (c *call) archive(kind *resource.Kind) (Value, error) {
	if _, err := c.existing(kind); err != nil {
		return Value{}, err
	}
	name := c.ref(kind).String()
	for _, s := range c.Spaces {
		delete(s.Drafts, name)
		delete(s.Committed, name)
		delete(s.Active, name)
		if kind == resource.Audience {
			delete(s.Members, c.param("key"))
		}
	}
	c.Commits = slices.DeleteFunc(c.Commits, func(m commit) bool { return m.Resource == name })
	return success(), nil
}

func success() Value { return jsonx.Obj("result", "success") }
