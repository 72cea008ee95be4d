package local

import (
	"context"
	_ "embed"
	"fmt"
	"strconv"
	"time"

	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

var (
	//go:embed sample.json
	sampleJSON []byte
	//go:embed evals.json
	evalsJSON []byte
)

// readSample returns the shop that the skills' examples use. With the name "evals" it has
// other faults, so that no eval can be passed by quoting an example.
func readSample(name string) (Value, error) {
	if name != "" && name != "evals" {
		return Value{}, fmt.Errorf(`there is no sample %q, only "" and "evals"`, name)
	}
	sample, syntax := jsonx.Parse(sampleJSON)
	if syntax == nil && name == "evals" {
		var changes Value
		changes, syntax = jsonx.Parse(evalsJSON)
		sample = jsonx.Merge(sample, changes)
	}
	if syntax != nil {
		return Value{}, syntax
	}
	return sample, nil
}

// newSample makes the account of a made-up shop, set up a month before now. It goes
// through the validation that an upsert does, and its ids are the same each time.
func newSample(name string, now time.Time) (*state, error) {
	sample, err := readSample(name)
	if err != nil {
		return nil, err
	}
	now = now.UTC().Truncate(time.Second)
	ids := 0
	c := &call{ctx: context.Background(), now: now.AddDate(0, -1, 0), newID: func() string { ids++; return uuidOf(strconv.Itoa(ids)) }}
	c.state = &state{
		Name: sample.Get("name").Str(), Slug: sample.Get("slug").Str(), CreatedAt: c.now, Schemas: sample.Get("schemas").Items(),
		Spaces: map[string]*space{development: newSpace(), production: newSpace()},
	}
	c.view = c.state.view(development)
	c.addSampleRecords(sample)
	for _, m := range sample.Get("resources").Members() {
		ref := parseRef(m.Key)
		if _, err := c.save(ref, m.Value); err != nil {
			return nil, fmt.Errorf("the sample's %s: %w", ref, err)
		}
		if ref.Kind != resource.Broadcast {
			c.commit(ref, "Add "+ref.Key)
			c.promote(len(c.Commits) - 1)
		}
	}
	return c.state, c.addSampleWeek(now, sample.Get("faults"))
}

func (c *call) addSampleRecords(sample Value) {
	stamped := func(list, typename, firstStamp string) []Value {
		return jsonx.Map(sample.Get(list).Items(), func(v Value) Value {
			if typename != "" {
				v = jsonx.Merge(jsonx.Obj("__typename", typename), v)
			}
			return jsonx.With(v, firstStamp, c.now, "updated_at", c.now)
		})
	}
	withID := func(v Value) Value { return jsonx.With(v, "id", c.newID()) }
	c.Channels, c.Variables = jsonx.Map(stamped("channels", "", "created_at"), withID), stamped("variables", "", "inserted_at")
	c.Users, c.Tenants, c.Objects = stamped("users", "User", "created_at"), stamped("tenants", "Tenant", "created_at"), stamped("objects", "Object", "created_at")
	c.Subscriptions, c.Schedules = stamped("subscriptions", "Subscription", "inserted_at"), jsonx.Map(stamped("schedules", "Schedule", "inserted_at"), withID)
	for _, m := range sample.Get("faults").Get("users").Members() {
		c.updateUser(m.Key, m.Value)
	}
	c.Members, c.Preferences = map[string][]Value{}, map[string][]Value{}
	for _, m := range sample.Get("members").Members() {
		c.Members[m.Key] = jsonx.Map(m.Value.Items(), func(id Value) Value { return jsonx.Obj("user_id", id, "added_at", c.now) })
	}
	for _, m := range sample.Get("preferences").Members() {
		c.Preferences[m.Key] = m.Value.Items()
	}
}
