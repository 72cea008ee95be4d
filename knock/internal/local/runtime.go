package local

import (
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
	"github.com/vbash-dev/vbash/knock/internal/jsonx"
)

// listMessages serves all messages, or those of the user in the path.
func (c *call) listMessages() (Value, error) {
	user := c.param("key")
	if _, err := c.find(c.parent.Users, "id"); user != "" && err != nil {
		return Value{}, err
	}
	var data Value
	if text := c.query.Get("trigger_data"); text != "" {
		data, _ = jsonx.Parse([]byte(text))
		if data.Object() == nil {
			return Value{}, invalid("trigger_data", "must be a JSON object")
		}
	}
	return c.newest(jsonx.Map(c.Messages, func(m message) Value { return m.Message }), func(m Value) bool {
		return (user == "" || m.Get("recipient").Str() == user) && c.wantsMessage(m) && (data.IsNull() || includes(m.Get("data"), data))
	})
}

func (c *call) wantsMessage(m Value) bool {
	source := m.Get("source")
	engagement := jsonx.Strings(m.Get("engagement_statuses"))
	for _, status := range []string{"seen", "read", "archived"} {
		if !slices.Contains(engagement, status) {
			engagement = append(engagement, "un"+status)
		}
	}
	return c.wantsFields(m, "status", "channel_id", "tenant") && c.wantsFields(source, "workflow_run_id", "workflow_recipient_run_id") &&
		c.wants("source", source.Get("key").Str()) && c.wants("message_ids", m.Get("id").Str()) &&
		c.wants("engagement_status", engagement...) && c.wants("workflow_categories", jsonx.Strings(source.Get("categories"))...)
}

// wantsFields applies the filters that are named after fields of v.
func (c *call) wantsFields(v Value, fields ...string) bool {
	return !slices.ContainsFunc(fields, func(field string) bool { return !c.wants(field, plain(v.Get(field))) })
}

// includes reports whether v has all that part has.
func includes(v, part Value) bool {
	if part.Object() == nil {
		return jsonx.Equal(v, part)
	}
	return !slices.ContainsFunc(part.Members(), func(m ordjson.Member) bool { return !includes(v.Get(m.Key), m.Value) })
}

func (c *call) getMessage() (Value, error) {
	m, all := c.message(c.param("key")), func(Value) bool { return true }
	if m == nil {
		return Value{}, missing(c.param("key"))
	}
	switch c.param("part") {
	case "":
		return m.Message, nil
	case "content":
		return jsonx.Obj("__typename", "MessageContent", "message_id", m.Message.Get("id"), "data", m.Content, "inserted_at", m.Message.Get("inserted_at")), nil
	case "events":
		return c.newest(m.Events, all)
	case "delivery_logs":
		return c.newest(m.DeliveryLogs, all)
	case "activities":
		return c.newest(c.activities(m), all)
	}
	return Value{}, missing(c.param("part"))
}

func (c *call) activities(m *message) []Value {
	activities := m.Activities
	if activities == nil {
		activities = []Value{jsonx.With(jsonx.Pick(m.Message, "data", "inserted_at"), "id", uuidOf(m.Message.Get("id").Str()))}
	}
	return jsonx.Map(activities, func(activity Value) Value {
		return jsonx.With(activity, "__typename", "Activity", "recipient", c.recipient(m.Message.Get("recipient")),
			"actor", c.recipient(activity.Get("actor")), "updated_at", activity.Get("inserted_at"))
	})
}

func (c *call) listRuns() (Value, error) {
	return c.newest(jsonx.Map(c.Runs, func(run Value) Value { return jsonx.Without(run, "events") }), func(run Value) bool {
		return c.wantsFields(run, "workflow", "status", "recipient", "tenant") &&
			c.wants("has_errors", strconv.FormatBool(run.Get("error_count").Float() > 0))
	})
}

func (c *call) listAPILogs() (Value, error) {
	return c.newest(c.APILogs, func(log Value) bool {
		status, outcome := plain(log.Get("status")), "failure"
		if strings.HasPrefix(status, "2") {
			outcome = "success"
		}
		return c.wants("status", status, status[:1]+"xx", outcome) && c.wantsFields(log, "method") &&
			strings.Contains(log.Get("path").Str(), c.query.Get("path"))
	})
}
