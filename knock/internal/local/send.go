package local

import (
	"cmp"
	"net/http"

	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

// runWorkflow logs a run for each recipient, and carries out no step. A trigger of
// the runtime API needs a committed workflow; a test run takes the draft.
func (c *call) runWorkflow() (Value, error) {
	key, recipients := c.param("key"), c.body.Get("recipients").Items()
	workflow := c.lookup(c.ref(resource.Workflow), !c.runtime)
	switch {
	case workflow.IsNull() && c.runtime:
		return Value{}, faultf(http.StatusNotFound, "workflow_missing", "the workflow '%s' has not been committed here", key)
	case workflow.IsNull():
		return Value{}, missing(key)
	case c.runtime && !workflow.Get("active").Truthy():
		return Value{}, faultf(http.StatusUnprocessableEntity, "workflow_inactive", "the workflow '%s' is inactive", key)
	case len(recipients) == 0 || len(recipients) > 1000:
		return Value{}, invalid("recipients", "must have from 1 to 1000 items")
	}
	runID := c.newID()
	for _, recipient := range recipients {
		id := cmp.Or(recipient.Str(), recipient.Get("id").Str())
		if id == "" {
			return Value{}, invalid("recipients", "must be ids, or objects with an id")
		}
		skipped := c.runEvent("delivery_skipped", Value{}, jsonx.Obj("reason", "The local account delivers nothing."))
		run := c.newRun(c.newID(), runID, key, id, []Value{skipped})
		c.Runs = append(c.Runs, jsonx.Merge(run, jsonx.Pick(c.body, "tenant")))
	}
	reply := jsonx.Obj("workflow_run_id", runID)
	if c.runtime {
		c.logTrigger(key, c.body, http.StatusOK, reply)
	}
	return reply, nil
}

func (c *call) newRun(id, runID, workflow, recipient string, events []Value) Value {
	errors := jsonx.Filter(events, func(e Value) bool { return e.Get("status").Str() == "error" })
	return jsonx.Obj("__typename", "WorkflowRecipientRun", "id", id, "workflow", workflow, "workflow_run_id", runID,
		"recipient", recipient, "status", "completed", "error_count", len(errors), "trigger_source", jsonx.Obj("type", "api"),
		"inserted_at", c.now, "updated_at", c.now, "events", events)
}

// runEvent makes an entry of a run's log. It is an error if data has one.
func (c *call) runEvent(name string, step, data Value) Value {
	status := "ok"
	if !data.Get("error").IsNull() {
		status = "error"
	}
	return jsonx.Obj("__typename", "WorkflowRecipientRunEvent", "id", c.newID(), "event", name, "status", status,
		"step_ref", step.Get("ref"), "step_type", step.Get("type"), "attempt", 1, "data", data, "inserted_at", c.now)
}

// logTrigger adds an API log. The shape is ours, since Knock publishes none.
func (c *call) logTrigger(workflow string, request Value, status int, response Value) {
	c.APILogs = append(c.APILogs, jsonx.Obj("id", c.newID(), "method", http.MethodPost, "path", "/v1/workflows/"+workflow+"/trigger",
		"status", status, "request_body", request, "response_body", response, "inserted_at", c.now))
}

func (c *call) sendBroadcast() (Value, error) {
	at := c.body.Get("send_at")
	if at.IsNull() {
		return c.moveBroadcast("draft", jsonx.Obj("status", "sent", "sent_at", c.now))
	}
	if t, ok := timeOf(at); !ok || t.Before(c.now) {
		return Value{}, invalid("send_at", "must be an ISO 8601 time in the future")
	}
	return c.moveBroadcast("draft", jsonx.Obj("status", "scheduled", "scheduled_at", at))
}

func (c *call) cancelBroadcast() (Value, error) {
	return c.moveBroadcast("scheduled", jsonx.Obj("status", "draft", "scheduled_at", nil))
}

func (c *call) moveBroadcast(from string, change Value) (Value, error) {
	v, err := c.existing(resource.Broadcast)
	if err != nil {
		return Value{}, err
	}
	if status := v.Get("status").Str(); status != from {
		return Value{}, invalid("status", "must be "+from+", and is "+status)
	}
	v = jsonx.With(jsonx.Merge(v, change), "updated_at", c.now)
	c.Drafts[c.ref(resource.Broadcast).String()] = v
	return jsonx.Obj("broadcast", v), nil
}
