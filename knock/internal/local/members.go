package local

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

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
	var entries []Value
	for _, user := range c.parent.Users {
		member := c.membership(c.param("key"), user)
		if audience.Get("type").Str() == "dynamic" {
			if member = (Value{}); c.inSegments(audience, user, &err) {
				member = jsonx.Obj("added_at", audience.Get("updated_at"))
			}
		}
		if !member.IsNull() {
			entries = append(entries, jsonx.Obj("__typename", "AudienceMember", "user_id", user.Get("id"), "user", user, "added_at", member.Get("added_at")))
		}
	}
	if err != nil {
		return Value{}, err
	}
	return c.page("entries", "user_id", entries)
}

func (c *call) membership(audience string, user Value) Value {
	return jsonx.Find(c.parent.Members[audience], "user_id", user.Get("id").Str())
}

// inSegments reports whether all the conditions of any segment hold.
func (c *call) inSegments(audience, user Value, err *error) bool {
	return slices.ContainsFunc(audience.Get("segments").Items(), func(segment Value) bool {
		return !slices.ContainsFunc(segment.Get("conditions").Items(), func(condition Value) bool {
			holds, known := c.holds(condition, user)
			if !known {
				*err = invalid("segments", "the local account cannot work out the condition "+condition.String())
			}
			return !holds
		})
	})
}

func (c *call) holds(condition, user Value) (holds, known bool) {
	property := strings.TrimPrefix(condition.Get("property").Str(), "recipient.")
	v, argument := jsonx.At(user, jsonx.ParsePath(property)), condition.Get("argument").Str()
	operator := condition.Get("operator").Str()
	negated := strings.Contains(operator, "not_")
	at, isTime := timeOf(v)
	bound, hasBound := timeOf(condition.Get("argument"))
	if strings.HasSuffix(operator, "_now") {
		bound, hasBound = c.now, true
	}
	known = true
	switch strings.TrimSuffix(strings.Replace(operator, "not_", "", 1), "_now") {
	case "equal_to":
		holds = plain(v) == argument
	case "greater_than":
		holds = compares(v, argument, 1)
	case "greater_than_or_equal_to":
		holds = compares(v, argument, 0, 1)
	case "less_than":
		holds = compares(v, argument, -1)
	case "less_than_or_equal_to":
		holds = compares(v, argument, -1, 0)
	case "contains":
		holds = slices.Contains(jsonx.Map(v.Items(), plain), argument) || v.Str() != "" && strings.Contains(v.Str(), argument)
	case "empty":
		holds = slices.Contains([]string{"", "[]", "{}"}, plain(v))
	case "exists":
		holds = !v.IsNull()
	case "is_timestamp":
		holds = isTime
	case "is_timestamp_before":
		holds, known = isTime && at.Before(bound), hasBound
	case "is_timestamp_on_or_after":
		holds, known = isTime && !at.Before(bound), hasBound
	case "is_audience_member":
		other := c.lookup(resource.Ref{Kind: resource.Audience, Key: argument}, true)
		holds, known = !c.membership(argument, user).IsNull(), other.Get("type").Str() == "static"
	default:
		known = false
	}
	return holds != negated, known
}

// compares reports whether v and argument are numbers in one of the given orders.
func compares(v Value, argument string, orders ...int) bool {
	a, errA := strconv.ParseFloat(plain(v), 64)
	b, errB := strconv.ParseFloat(argument, 64)
	return errA == nil && errB == nil && slices.Contains(orders, cmp.Compare(a, b))
}
