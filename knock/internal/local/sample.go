package local

import (
	_ "embed"
	"fmt"
	"strconv"
	"time"

	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

//go:embed sample.json
var sampleJSON []byte

// newSample makes the account of a made-up shop, set up a month before now. It goes
// through the validation that an upsert does, and its ids are the same each time.
func newSample(now time.Time) (*state, error) {
	sample, syntax := jsonx.Parse(sampleJSON)
	if syntax != nil {
		return nil, syntax
	}
	now = now.UTC().Truncate(time.Second)
	ids := 0
	c := &call{now: now.AddDate(0, -1, 0), newID: func() string { ids++; return uuidOf(strconv.Itoa(ids)) }}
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
	c.addSampleWeek(now)
	return c.state, nil
}

func (c *call) addSampleRecords(sample Value) {
	for _, v := range sample.Get("channels").Items() {
		c.Channels = append(c.Channels, jsonx.With(v, "id", c.newID(), "created_at", c.now, "updated_at", c.now))
	}
	for _, v := range sample.Get("variables").Items() {
		c.Variables = append(c.Variables, jsonx.With(v, "inserted_at", c.now, "updated_at", c.now))
	}
	for _, v := range sample.Get("users").Items() {
		c.Users = append(c.Users, jsonx.With(jsonx.Merge(jsonx.Obj("__typename", "User"), v), "created_at", c.now, "updated_at", c.now))
	}
	c.Members = map[string][]Value{}
	for _, m := range sample.Get("members").Members() {
		c.Members[m.Key] = jsonx.Map(m.Value.Items(), func(id Value) Value { return jsonx.Obj("user_id", id, "added_at", c.now) })
	}
}
