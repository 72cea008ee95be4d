package local

import (
	"cmp"
	"math"
	"net/http"
	"slices"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

// runWorkflow serves a trigger of the runtime API, which needs a committed workflow,
// and a test run, which takes the drafts.
func (c *call) runWorkflow() (Value, error) {
	reply, err := c.trigger(c.param("key"), c.body, origin{kind: "api", test: !c.runtime})
	if err != nil {
		return Value{}, err
	}
	if c.runtime {
		c.logTrigger(c.param("key"), c.body, http.StatusOK, reply)
	}
	return reply, c.settle()
}

// origin is what started some runs.
type origin struct {
	kind  string // as a run's trigger_source names it
	test  bool
	depth int // how many workflows triggered one another to get here
}

// trigger queues a run for each recipient of a request.
func (c *call) trigger(key string, request Value, from origin) (Value, error) {
	workflow := c.lookup(resource.Ref{Kind: resource.Workflow, Key: key}, from.test)
	recipients := request.Get("recipients").Items()
	switch {
	case workflow.IsNull() && from.test:
		return Value{}, missing(key)
	case workflow.IsNull():
		return Value{}, faultf(http.StatusNotFound, "workflow_missing", "the workflow '%s' has not been committed here", key)
	case !from.test && !workflow.Get("active").Truthy():
		return Value{}, faultf(http.StatusUnprocessableEntity, "workflow_inactive", "the workflow '%s' is inactive", key)
	case len(recipients) == 0 || len(recipients) > 1000:
		return Value{}, invalid("recipients", "must have from 1 to 1000 items")
	}
	var faults []Value
	data := field{orDefault(request, "data", jsonx.Obj()).Get("data"), jsonx.Path{"data"}, &faults}
	if data.object() {
		data.fits(workflow.Get("trigger_data_json_schema"))
	}
	if faults != nil {
		return Value{}, invalidFields(faults...)
	}
	var references []Value
	for _, recipient := range recipients {
		reference := c.identify(recipient)
		if reference.IsNull() {
			return Value{}, invalid("recipients", "must be ids, or objects with an id")
		}
		references = append(append(references, reference), c.subscribers(reference)...)
	}
	return c.start(resource.Workflow, workflow, references, request, from)
}

// fits checks data against the parts of a JSON schema that triggers use: type, enum,
// required, properties and items. The libraries follow references without a bound.
func (f field) fits(schema Value) {
	types := append(jsonx.Strings(schema.Get("type")), schema.Get("type").Str())
	isWhole := f.Kind() == ordjson.KindNumber && f.Float() == math.Trunc(f.Float())
	if cmp.Or(types...) != "" && !slices.Contains(types, f.Kind().String()) && (!isWhole || !slices.Contains(types, "integer")) {
		f.fail("is invalid; its type must be %s", cmp.Or(types...))
	}
	if choices := schema.Get("enum").Items(); len(choices) > 0 && !slices.Contains(jsonx.Map(choices, plain), plain(f.Value)) {
		f.fail("is invalid; want one of %s", schema.Get("enum"))
	}
	for _, name := range jsonx.Strings(schema.Get("required")) {
		if f.Object() != nil && f.Get(name).IsNull() {
			f.get(name).fail("is required")
		}
	}
	for _, m := range f.Members() {
		if inner := schema.Get("properties").Get(m.Key); !inner.IsNull() && !m.Value.IsNull() {
			f.get(m.Key).fits(inner)
		}
	}
	if f.Array() != nil && !schema.Get("items").IsNull() {
		for _, item := range f.items() {
			item.fits(schema.Get("items"))
		}
	}
}

// identify returns how runs refer to a recipient, or null. A user who comes with properties is stored.
func (c *call) identify(recipient Value) Value {
	switch {
	case recipient.Str() != "":
		return recipient
	case recipient.Get("id").Str() == "":
		return Value{}
	case recipient.Get("collection").Str() != "":
		return jsonx.Pick(recipient, "collection", "id")
	}
	c.updateUser(recipient.Get("id").Str(), recipient)
	return recipient.Get("id")
}

func (c *call) start(kind *resource.Kind, workflow Value, recipients []Value, request Value, from origin) (Value, error) {
	triggerID, actor, data := c.newID(), c.identify(request.Get("actor")), jsonx.Merge(request.Get("data"), Value{})
	source := jsonx.With(jsonx.Pick(workflow, "key", "name", "categories", "settings", "conditions"),
		"id", uuidOf(workflow.Get("sha").Str()), "type", kind.Envelope)
	size := len(workflow.String()) + 2*len(data.String())
	for _, recipient := range recipients {
		r := &run{
			ID: c.newID(), TriggerID: triggerID, Origin: from.kind, Test: from.test, Depth: from.depth, Workflow: source,
			Recipient: recipient, Actor: actor, Tenant: request.Get("tenant").Str(), Data: data,
			Activities: []Value{jsonx.Obj("id", c.newID(), "actor", actor, "data", data, "inserted_at", c.now)},
		}
		if !from.test && c.hasRun(r, workflow.Get("trigger_frequency").Str()) {
			continue
		}
		if err := c.grow(size); err != nil {
			return Value{}, err
		}
		if c.passes(r, Value{}, source.Get("conditions")) {
			r.Steps = workflow.Get("steps").Items()
		}
		c.wait(r, c.now, "queued")
	}
	return jsonx.Obj("workflow_run_id", triggerID), nil
}

// hasRun reports whether a workflow that is to run only once has had its turn.
func (c *call) hasRun(r *run, frequency string) bool {
	perTenant := frequency == "once_per_recipient_per_tenant"
	return (perTenant || frequency == "once_per_recipient") && slices.ContainsFunc(c.Runs, func(old Value) bool {
		return old.Get("workflow").Str() == r.key() && plain(old.Get("recipient")) == plain(r.Recipient) && (!perTenant || old.Get("tenant").Str() == r.Tenant)
	})
}

// logTrigger adds an API log. The shape is ours, since Knock publishes none.
func (c *call) logTrigger(workflow string, request Value, status int, response Value) {
	c.APILogs = append(c.APILogs, jsonx.Obj("id", c.newID(), "method", http.MethodPost, "path", "/v1/workflows/"+workflow+"/trigger",
		"status", status, "request_body", request, "response_body", response, "inserted_at", c.now))
}

func (c *call) sendBroadcast() (Value, error) {
	at := c.body.Get("send_at")
	if at.IsNull() {
		reply, err := c.moveBroadcast("draft", jsonx.Obj("status", "scheduled", "scheduled_at", c.now))
		if err != nil {
			return reply, err
		}
		if err := c.deliverBroadcast(reply.Get("broadcast")); err != nil {
			return Value{}, err
		}
		return jsonx.Obj("broadcast", c.lookup(c.ref(resource.Broadcast), true)), c.settle()
	}
	if t, ok := timeOf(at); !ok || t.Before(c.now) {
		return Value{}, invalid("send_at", "must be an ISO 8601 time in the future")
	}
	return c.moveBroadcast("draft", jsonx.Obj("status", "scheduled", "scheduled_at", at))
}

// deliverBroadcast queues a run for each member of a broadcast's audience.
func (c *call) deliverBroadcast(broadcast Value) error {
	c.Drafts[resource.RefOf(resource.Broadcast, broadcast).String()] = jsonx.With(broadcast, "status", "sent", "sent_at", c.now, "scheduled_at", nil)
	members, err := c.members(c.lookup(resource.Ref{Kind: resource.Audience, Key: broadcast.Get("target_audience_key").Str()}, true))
	if err != nil {
		return err
	}
	recipients := jsonx.Map(members, func(member Value) Value { return member.Get("user_id") })
	_, err = c.start(resource.Broadcast, broadcast, recipients, Value{}, origin{kind: "broadcast"})
	return err
}

func (c *call) cancelBroadcast() (Value, error) {
	return c.moveBroadcast("scheduled", jsonx.Obj("status", "draft", "scheduled_at", nil))
}

func (c *call) moveBroadcast(from string, change Value) (Value, error) {
	if err := c.checkBranch(resource.Broadcast); err != nil {
		return Value{}, err
	}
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
