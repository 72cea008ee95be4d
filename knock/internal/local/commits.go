package local

import (
	"maps"
	"slices"
	"strconv"

	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

func (c *call) record(to view, ref resource.Ref, snapshot Value, text string) Value {
	v := jsonx.Obj("id", c.newID(), "resource", jsonx.Obj("type", ref.Kind.Envelope, "identifier", ref.Identifier()),
		"author", jsonx.Obj("email", "local@example.com", "name", "Local account"),
		"commit_message", text, "environment", to.environment, "created_at", c.now)
	to.Committed[ref.String()] = snapshot
	c.Commits = append(c.Commits, commit{Commit: v, Space: to.name, Resource: ref.String(), Snapshot: snapshot})
	return v
}

func (c *call) commit(ref resource.Ref, text string) {
	c.record(c.view, ref, c.lookup(ref, true), text)
	delete(c.Drafts, ref.String())
}

// selects applies the filters that the routes of commits share.
func (c *call) selects(name string) bool {
	ref := parseRef(name)
	return ref.Kind != nil && ref.Kind != resource.Broadcast &&
		c.wants("resource_type", ref.Kind.Envelope) && c.wants("resource_id", ref.Identifier())
}

func (c *call) checkSelection() error {
	if c.query.Has("resource_id") && len(c.values("resource_type")) == 0 {
		return invalid("resource_type", "is required with resource_id")
	}
	return nil
}

func (c *call) listCommits() (Value, error) {
	if err := c.checkSelection(); err != nil {
		return Value{}, err
	}
	var entries []Value
	for _, m := range slices.Backward(c.Commits) {
		if m.Space == c.name && c.selects(m.Resource) && c.wants("promoted", strconv.FormatBool(m.Promoted)) {
			entries = append(entries, m.Commit)
		}
	}
	return c.page("entries", "id", entries)
}

func (c *call) getCommit() (Value, error) {
	return c.find(jsonx.Map(c.Commits, func(m commit) Value { return m.Commit }), "id")
}

func (c *call) commitAll() (Value, error) {
	if err := c.checkSelection(); err != nil {
		return Value{}, err
	}
	for _, name := range slices.Sorted(maps.Keys(c.Drafts)) {
		if c.selects(name) {
			c.commit(parseRef(name), c.query.Get("commit_message"))
		}
	}
	return success(), nil
}

// above names the space that commits are promoted to from this one, if any.
func above(name string) string {
	switch name {
	case development:
		return production
	case production:
		return ""
	}
	return development
}

// promote carries commit i up. The earlier commits of its resource go with it.
func (c *call) promote(i int) Value {
	from := c.Commits[i]
	for j := range c.Commits[:i+1] {
		if m := &c.Commits[j]; m.Space == from.Space && m.Resource == from.Resource {
			m.Promoted = true
		}
	}
	to := c.state.view(above(from.Space))
	return c.record(to, parseRef(from.Resource), from.Snapshot, from.Commit.Get("commit_message").Str())
}

func (c *call) promoteAll() (Value, error) {
	if err := c.checkSelection(); err != nil {
		return Value{}, err
	}
	if want := above(c.name); want == "" || c.query.Get("to_environment") != want {
		return Value{}, invalid("to_environment", "must be production, or development when a branch is given")
	}
	for i := range len(c.Commits) {
		if m := c.Commits[i]; m.Space == c.name && !m.Promoted && c.selects(m.Resource) {
			c.promote(i)
		}
	}
	return success(), nil
}

func (c *call) promoteOne() (Value, error) {
	i := slices.IndexFunc(c.Commits, func(m commit) bool { return m.Commit.Get("id").Str() == c.param("key") })
	switch {
	case i < 0:
		return Value{}, missing(c.param("key"))
	case c.Commits[i].Promoted || above(c.Commits[i].Space) == "":
		return Value{}, invalid("id", "has been promoted already, or is in the last environment")
	}
	return jsonx.Obj("commit", c.promote(i)), nil
}
