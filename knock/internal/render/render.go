// Package render turns a step's template into the message that a recipient gets, with
// its layout, partials, variables and translations. The local account uses it for
// previews and runs, and the knock command for a preview that Knock could not make.
package render

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/liquid"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

// Value is a JSON value.
type Value = jsonx.Value

// Account is what a message is made from. What it lacks is null.
type Account interface {
	Resource(resource.Ref) Value
	Variables() []Value
	// Record returns one of "users" or "tenants", or one of "objects/COLLECTION".
	Record(collection, id string) Value
	Subscriptions(user string) []Value
}

// Trigger is what a message is about. Its recipients and its tenant are whole records.
type Trigger struct {
	Workflow, Recipient, Actor, Tenant, Data Value
	// Activities are the triggers of a batch, oldest first, each with its data, actor
	// and inserted_at. If there are none, this trigger is the only one.
	Activities []Value
	Batch      Value // the settings of that batch
	Now        time.Time
}

// Recipient returns the record that a user's id, or a collection and an id, refer to.
func Recipient(account Account, reference Value) Value {
	if collection := reference.Get("collection").Str(); collection != "" {
		return account.Record("objects/"+collection, reference.Get("id").Str())
	}
	if id := cmp.Or(reference.Str(), reference.Get("id").Str()); id != "" {
		return account.Record("users", id)
	}
	return Value{}
}

// flat gives a record as a template sees it, with an object's properties at the top.
func flat(record Value) Value {
	if record.Get("properties").Object() == nil {
		return record
	}
	return jsonx.Merge(record.Get("properties"), jsonx.Without(record, "properties"))
}

// Variables returns what templates and conditions can read. The trigger's data is
// under "data", and also at the top.
func (t Trigger) Variables(account Account) Value {
	vars := jsonx.Obj("branding", jsonx.At(t.Tenant, jsonx.Path{"settings", "branding"}))
	for _, v := range account.Variables() {
		vars = jsonx.With(vars, v.Get("key").Str(), v.Get("value"))
	}
	activities := t.Activities
	if len(activities) == 0 {
		activities = []Value{jsonx.Obj("data", t.Data, "actor", t.Actor, "inserted_at", t.Now)}
	}
	var actors []Value
	activities = jsonx.Map(activities, func(activity Value) Value {
		actor := flat(activity.Get("actor"))
		if !actor.IsNull() && jsonx.Find(actors, "id", actor.Get("id").Str()).IsNull() {
			actors = append(actors, actor)
		}
		return jsonx.With(jsonx.Merge(activity.Get("data"), activity), "actor", actor)
	})
	totals := jsonx.Obj("total_activities", len(activities), "total_actors", len(actors))
	return jsonx.With(jsonx.Merge(t.Data, totals), "data", t.Data, "recipient", flat(t.Recipient), "actor", flat(t.Actor), "tenant", t.Tenant,
		"vars", vars, "workflow", t.Workflow, "timestamp", t.Now, "run", totals, "activities", t.shown(activities), "actors", t.shown(actors))
}

// shown keeps as many of a batch's items as a template gets, from the end that the batch names.
func (t Trigger) shown(items []Value) []Value {
	if t.Batch.Get("batch_order").Str() == "desc" {
		slices.Reverse(items)
	}
	limit := cmp.Or(int(t.Batch.Get("batch_items_render_limit").Float()), 10)
	return items[:min(len(items), max(limit, 0))]
}

// Renderer renders the templates of one trigger.
type Renderer struct {
	account Account
	scope   *liquid.Scope
}

// New returns a renderer that works within the limits of engine.
func New(engine *liquid.Engine, account Account, t Trigger) *Renderer {
	h := &host{account, t.Recipient.Get("locale").Str(), map[resource.Ref]Value{}}
	return &Renderer{account, engine.NewScope(h, t.Now, t.Variables(account))}
}

// Error is a field of a template that could not be rendered.
type Error struct {
	Field jsonx.Path
	Err   error
}

func (e *Error) Error() string { return e.Field.String() + ": " + e.Err.Error() }

// Strings returns v, which is at p, with each string in it rendered.
func (r *Renderer) Strings(v Value, p jsonx.Path) (Value, error) { return r.strings(v, p, "") }

// strings puts prelude before each template.
func (r *Renderer) strings(v Value, p jsonx.Path, prelude string) (_ Value, err error) {
	if v.Kind() == ordjson.KindString {
		text, err := r.text(prelude+v.Str(), p, Value{})
		return jsonx.Text(text), err
	}
	v = jsonx.Children(v, p, func(child Value, p jsonx.Path) Value {
		if err == nil {
			child, err = r.strings(child, p, prelude)
		}
		return child
	})
	return v, err
}

func (r *Renderer) text(source string, p jsonx.Path, locals Value) (string, error) {
	text, err := r.scope.Render(source, locals)
	if err != nil {
		return "", &Error{p, err}
	}
	return text, nil
}

// Template renders a channel step's template. An email comes back as its subject,
// html_body and text_body, inside layout unless that is null.
func (r *Renderer) Template(channelType string, template, layout Value) (Value, error) {
	if channelType == "email" {
		return r.email(template, layout)
	}
	return r.Strings(template, nil)
}

// LayoutOf returns the layout that an email's template names, or null.
func LayoutOf(account Account, template Value) Value {
	key := template.Get("settings").Get("layout_key").Str()
	if key == "" {
		return Value{}
	}
	return account.Resource(resource.Ref{Kind: resource.Layout, Key: key})
}

// host gives templates the account, in one recipient's locale.
type host struct {
	account Account
	locale  string
	parsed  map[resource.Ref]Value // translations
}

func (h *host) Partial(key string) (string, bool) {
	partial := h.account.Resource(resource.Ref{Kind: resource.Partial, Key: key})
	return partial.Get("content").Str(), !partial.IsNull()
}

// defaultLocale is a setting of the account at Knock, which no route shows.
const defaultLocale = "en"

func (h *host) Translation(key string) Value {
	language, _, _ := strings.Cut(h.locale, "-")
	namespace, name := resource.SplitTranslationKey(key)
	for _, locale := range []string{h.locale, language, defaultLocale} {
		ref := resource.TranslationRef(locale, namespace)
		if _, known := h.parsed[ref]; !known {
			h.parsed[ref] = resource.Messages(h.account.Resource(ref))
		}
		if found := resource.Message(h.parsed[ref], name); !found.IsNull() {
			return found
		}
	}
	return Value{}
}

func (h *host) Load(filter, id, collection string) Value {
	switch {
	case id == "":
		return Value{}
	case filter == "subscriptions":
		all := h.account.Subscriptions(id)
		return ordjson.ArrayOf(jsonx.Map(all[:min(len(all), 25)], func(s Value) Value { return jsonx.With(flat(s), "object", flat(s.Get("object"))) })...)
	case filter == "object":
		return flat(h.account.Record("objects/"+collection, id))
	}
	return h.account.Record(filter+"s", id)
}
