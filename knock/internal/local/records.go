package local

import (
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

// records shows the account to the renderer.
type records struct {
	c      *call
	drafts bool
}

func (c *call) records(drafts bool) records { return records{c, drafts} }

func (r records) Resource(ref resource.Ref) Value { return r.c.lookup(ref, r.drafts) }

func (r records) Variables() []Value { return r.c.Variables }

func (r records) Record(collection, id string) Value {
	return jsonx.Find(r.c.collection(collection), "id", id)
}

func (r records) Subscriptions(user string) []Value {
	return jsonx.Filter(r.c.subscriptions(), func(s Value) bool { return isRecord(s.Get("recipient"), "", user) })
}

// collection lists "users", "tenants" or "objects/NAME".
func (c *call) collection(name string) []Value {
	switch name {
	case "users":
		return c.parent.Users
	case "tenants":
		return c.parent.Tenants
	}
	return jsonx.Filter(c.parent.Objects, func(v Value) bool { return v.Get("collection").Str() == strings.TrimPrefix(name, "objects/") })
}

// isRecord reports whether v is a given object, or with no collection a given user.
func isRecord(v Value, collection, id string) bool {
	return v.Get("collection").Str() == collection && v.Get("id").Str() == id
}

func (c *call) updateUser(id string, properties Value) {
	users := &c.parent.Users
	i := slices.IndexFunc(*users, func(user Value) bool { return user.Get("id").Str() == id })
	if i < 0 {
		i, *users = len(*users), append(*users, jsonx.Obj("__typename", "User", "id", id, "created_at", c.now))
	}
	(*users)[i] = jsonx.With(jsonx.Merge((*users)[i], properties), "id", id, "updated_at", c.now)
}

// whole replaces the references in some fields of each entry with the records.
func (c *call) whole(entries []Value, fields ...string) []Value {
	return jsonx.Map(entries, func(entry Value) Value {
		for _, field := range fields {
			entry = jsonx.With(entry, field, c.recipient(entry.Get(field)))
		}
		return entry
	})
}

func (c *call) subscriptions() []Value { return c.whole(c.parent.Subscriptions, "object", "recipient") }

// subscribers lists whom a trigger for an object also reaches.
func (c *call) subscribers(object Value) (recipients []Value) {
	for _, s := range c.parent.Subscriptions {
		if isRecord(s.Get("object"), object.Get("collection").Str(), object.Get("id").Str()) {
			recipients = append(recipients, s.Get("recipient"))
		}
	}
	return recipients
}

// owner returns the user or the object that the path names.
func (c *call) owner() (Value, error) {
	if collection := c.param("collection"); collection != "" {
		return c.find(c.collection("objects/"+collection), "id")
	}
	return c.find(c.parent.Users, "id")
}

func (c *call) listPreferences() (Value, error) {
	_, err := c.owner()
	owner := c.param("key")
	if collection := c.param("collection"); collection != "" {
		owner = jsonx.Obj("collection", collection, "id", owner).String()
	}
	return jsonx.Obj("sets", c.parent.Preferences[owner]).Get("sets"), err
}

// listSubscriptions serves those of a user, or those to an object.
func (c *call) listSubscriptions() (Value, error) {
	if _, err := c.owner(); err != nil {
		return Value{}, err
	}
	side := "object"
	if c.param("collection") == "" || c.query.Get("mode") == "recipient" {
		side = "recipient"
	}
	entries := jsonx.Filter(c.subscriptions(), func(s Value) bool { return isRecord(s.Get(side), c.param("collection"), c.param("key")) })
	return c.pageBy("entries", entries, func(s Value) string { return jsonx.Digest(s)[:16] })
}

// listSchedules serves those of a workflow, or those of the recipient in the path.
func (c *call) listSchedules() (Value, error) {
	id := c.param("key")
	if _, err := c.owner(); id != "" && err != nil {
		return Value{}, err
	}
	if id == "" && !c.query.Has("workflow") {
		return Value{}, invalid("workflow", "is required")
	}
	return c.page("entries", "id", jsonx.Filter(c.whole(c.parent.Schedules, "recipient"), func(s Value) bool {
		return (id == "" || isRecord(s.Get("recipient"), c.param("collection"), id)) && c.wantsFields(s, "workflow", "tenant")
	}))
}
