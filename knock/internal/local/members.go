package local

import (
	"slices"

	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

// listMembers works a dynamic audience out from its draft, so that a segment can be
// tried without a commit.
func (c *call) listMembers() (Value, error) {
	audience, err := c.existing(resource.Audience)
	if err != nil {
		return Value{}, err
	}
	members, err := c.members(audience)
	if err != nil {
		return Value{}, err
	}
	return c.page("entries", "user_id", members)
}

func (c *call) members(audience Value) (members []Value, _ error) {
	for _, user := range c.parent.Users {
		addedAt := c.membership(audience.Get("key").Str(), user).Get("added_at")
		if audience.Get("type").Str() == "dynamic" {
			matches, err := c.inSegments(audience, user)
			if err != nil {
				return nil, err
			}
			if !matches {
				continue
			}
			addedAt = audience.Get("updated_at")
		}
		if !addedAt.IsNull() {
			members = append(members, jsonx.Obj("__typename", "AudienceMember", "user_id", user.Get("id"), "user", user, "added_at", addedAt))
		}
	}
	return members, nil
}

func (c *call) membership(audience string, user Value) Value {
	return jsonx.Find(c.parent.Members[audience], "user_id", user.Get("id").Str())
}

// inSegments reports whether all the conditions of any segment hold.
func (c *call) inSegments(audience, user Value) (bool, error) {
	e := &evaluator{call: c, scope: jsonx.With(user, "recipient", user)}
	matches := slices.ContainsFunc(audience.Get("segments").Items(), func(segment Value) bool { return e.every(segment.Get("conditions").Items()) })
	return matches, e.err
}
