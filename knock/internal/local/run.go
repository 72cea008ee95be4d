package local

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/render"
)

// run is one recipient's way through a workflow or a broadcast. It is stored while it waits.
type run struct {
	ID        string `json:"id"`
	TriggerID string `json:"trigger_id"`
	Origin    string `json:"origin"`
	Test      bool   `json:"test,omitempty"` // it takes the drafts of layouts, partials and translations
	Depth     int    `json:"depth,omitempty"`

	Workflow   Value   `json:"workflow"` // without its steps
	Recipient  Value   `json:"recipient"`
	Actor      Value   `json:"actor"`
	Tenant     string  `json:"tenant,omitempty"`
	Data       Value   `json:"data"`
	Activities []Value `json:"activities"` // the triggers behind it: several, after a batch

	Steps    []Value   `json:"steps"`    // those that are left
	Messages Value     `json:"messages"` // the id of each channel step's message, by its ref
	Due      time.Time `json:"due"`
	Batch    batch     `json:"batch,omitzero"`

	events []Value // not yet in the log
}

func (r *run) key() string { return r.Workflow.Get("key").Str() }

// errWaits is what a step returns when the run is to go on later.
var errWaits = errors.New("the run waits")

// proceed carries out a run's steps until it ends or has to wait. A step that fails
// is an event of the run; an error means that the request itself cannot go on.
func (c *call) proceed(r *run) error {
	r.Batch.Key = "" // it is closed, if there was one
	for len(r.Steps) > 0 && len(r.Activities) > 0 {
		if err := c.grow(eventSize); err != nil {
			return err
		}
		step := r.Steps[0]
		r.Steps = r.Steps[1:]
		if !c.passes(r, step, step.Get("conditions")) {
			continue
		}
		err := c.carryOut(r, step)
		if errors.Is(err, errWaits) {
			return nil
		}
		if err != nil {
			c.event(r, "step_failed", step, "error", err.Error())
			if step.Get("type").Str() != "channel" { // a message that fails does not hold up the next
				r.Steps = nil
			}
		}
	}
	c.logRun(r, "completed")
	return nil
}

// passes evaluates the conditions of a step or a workflow, and logs why if they do not hold.
func (c *call) passes(r *run, step, conditions Value) bool {
	holds, err := c.conditionsHold(r, conditions)
	if err != nil {
		c.event(r, "step_failed", step, "error", err.Error())
	} else if !holds {
		c.event(r, "step_skipped", step, "reason", "its conditions do not hold", "conditions", conditions)
	}
	return holds
}

func (c *call) carryOut(r *run, step Value) error {
	switch step.Get("type").Str() {
	case "channel":
		return c.send(r, step)
	case "branch":
		return c.branch(r, step)
	case "random_cohort":
		c.cohort(r, step)
		return nil
	case "delay":
		return c.delay(r, step)
	case "batch":
		return c.batch(r, step)
	case "throttle":
		return c.throttle(r, step)
	case "wait_for_event":
		return c.waitForEvent(r, step)
	case "http_fetch":
		return c.fetch(r, step)
	case "trigger_workflow":
		return c.triggerAnother(r, step)
	case "update_data", "update_user":
		return c.update(r, step)
	}
	c.skipUnsupported(r, step)
	return nil
}

func (c *call) skipUnsupported(r *run, step Value) {
	c.event(r, "step_skipped", step, "reason", "the local account does not carry out this step")
}

func (c *call) branch(r *run, step Value) error {
	for _, branch := range step.Get("branches").Items() {
		holds, err := c.conditionsHold(r, branch.Get("conditions"))
		if err != nil {
			return err
		}
		if holds {
			c.take(r, step, branch)
			break
		}
	}
	return nil
}

// cohort chooses by a hash, so that a recipient always lands in the same one.
func (c *call) cohort(r *run, step Value) {
	subject := plain(r.Recipient)
	if path := step.Get("cohort_key").Str(); path != "" {
		subject = plain(c.field(r, path))
	}
	hash, _ := strconv.ParseUint(jsonx.Sum([]byte(r.key() + step.Get("ref").Str() + subject))[:8], 16, 32)
	place := float64(hash) / (1 << 32) * 100
	for _, cohort := range step.Get("cohort_branches").Items() {
		share, _ := strconv.ParseFloat(plain(cohort.Get("percentage")), 64) // it was checked when it was saved
		place -= share
		if place < 0 {
			c.take(r, step, cohort)
			return
		}
	}
}

func (c *call) take(r *run, step, branch Value) {
	c.event(r, "branch_taken", step, "branch", branch.Get("name"))
	if branch.Get("terminates").Truthy() {
		r.Steps = nil
	}
	r.Steps = slices.Concat(branch.Get("steps").Items(), r.Steps)
}

// triggerOf gathers what a run's templates and conditions read, as it is now.
func (c *call) triggerOf(r *run) render.Trigger {
	t := render.Trigger{
		Workflow: jsonx.Pick(r.Workflow, "id", "key", "name", "categories"), Data: r.Data, Batch: r.Batch.Settings, Now: c.now,
		Recipient: c.recipient(r.Recipient), Actor: c.recipient(r.Actor),
	}
	if r.Tenant != "" {
		t.Tenant = jsonx.Merge(jsonx.Obj("id", r.Tenant), c.records(r.Test).Record("tenants", r.Tenant))
	}
	t.Activities = jsonx.Map(r.Activities, func(a Value) Value { return jsonx.With(a, "actor", c.recipient(a.Get("actor"))) })
	return t
}

// recipient returns a record. As at Knock, a user whom nobody has described has only an id.
func (c *call) recipient(reference Value) Value {
	found := render.Recipient(c.records(false), reference)
	switch {
	case !found.IsNull():
		return found
	case reference.Str() != "":
		return jsonx.Obj("id", reference)
	}
	return reference
}

func (c *call) renderer(r *run) *render.Renderer {
	return render.New(c.engine, c.records(r.Test), c.triggerOf(r))
}

// eventSize is about what one event adds to the stored account.
const eventSize = 400

// grow counts what a request adds to the account, so that one whose runs multiply is
// stopped long before the account is encoded.
func (c *call) grow(size int) error {
	c.grown += size
	if c.grown > maxStored {
		return errFull()
	}
	if c.ctx.Err() != nil {
		return faultf(http.StatusUnprocessableEntity, "run_too_long", "the runs were cancelled, or take more than %s", maxRequestTime)
	}
	return nil
}

// event adds to a run's log. It is an error if its data has one.
func (c *call) event(r *run, name string, step Value, pairs ...any) {
	data, status := jsonx.Obj(pairs...), "ok"
	if !data.Get("error").IsNull() {
		status = "error"
	}
	c.grown += len(data.String())
	r.events = append(r.events, jsonx.Obj("__typename", "WorkflowRecipientRunEvent", "id", c.newID(), "event", name, "status", status,
		"step_ref", step.Get("ref"), "step_type", step.Get("type"), "attempt", 1, "data", data, "inserted_at", c.now))
}

// logRun brings a run's entry in the log up to date.
func (c *call) logRun(r *run, status string) {
	if r.ID == "" { // it only holds a batch open
		return
	}
	if c.logged == nil {
		c.logged = map[string]int{}
		for i, entry := range c.Runs {
			c.logged[entry.Get("id").Str()] = i
		}
	}
	if _, known := c.logged[r.ID]; !known {
		entry := jsonx.Obj("__typename", "WorkflowRecipientRun", "id", r.ID, "workflow", r.key(), "workflow_run_id", r.TriggerID,
			"recipient", r.Recipient, "trigger_source", jsonx.Obj("type", r.Origin), "inserted_at", c.now)
		c.logged[r.ID], c.Runs = len(c.Runs), append(c.Runs, jsonx.Merge(entry, r.context()))
	}
	entry := &c.Runs[c.logged[r.ID]]
	events := slices.Concat(entry.Get("events").Items(), r.events)
	failures := jsonx.Filter(events, func(e Value) bool { return e.Get("status").Str() == "error" })
	*entry, r.events = jsonx.With(*entry, "status", status, "error_count", len(failures), "updated_at", c.now, "events", events), nil
}

// context returns the run's actor and tenant, if it has them.
func (r *run) context() Value {
	v := jsonx.Pick(jsonx.Obj("actor", r.Actor), "actor")
	if r.Tenant != "" {
		v = jsonx.With(v, "tenant", r.Tenant)
	}
	return v
}

// fetch makes no request. Only the sample's made-up week has answers to one.
func (c *call) fetch(r *run, step Value) error {
	if c.outside == nil {
		c.event(r, "step_skipped", step, "reason", "the local account calls nothing outside; put what it would fetch in the trigger's data")
		return nil
	}
	url, err := c.renderer(r).Strings(step.Get("settings").Get("url"), jsonx.Path{"url"})
	if err != nil {
		return err
	}
	status, body := c.outside.fetch()
	if status != http.StatusOK {
		return fmt.Errorf("%s answered %d: %s", url.Str(), status, body.Str())
	}
	r.Data = jsonx.Merge(r.Data, body)
	c.event(r, "fetch_succeeded", step, "url", url, "response_status", status)
	return nil
}

// renderedJSON renders a setting that is a template of a JSON object.
func (c *call) renderedJSON(r *run, step Value, name string) (Value, error) {
	text, err := c.renderer(r).Strings(step.Get("settings").Get(name), jsonx.Path{name})
	if err != nil || text.Str() == "" {
		return Value{}, err
	}
	c.grown += len(text.Str())
	v, _ := jsonx.Parse([]byte(text.Str()))
	if v.Object() == nil {
		return Value{}, fmt.Errorf("%s: %.200q is not a JSON object", name, text.Str())
	}
	return v, nil
}

func (c *call) update(r *run, step Value) error {
	if step.Get("type").Str() == "update_data" {
		data, err := c.renderedJSON(r, step, "data")
		if err != nil {
			return err
		}
		r.Data = jsonx.Merge(r.Data, data)
		c.event(r, "data_updated", step, "data", data)
		return nil
	}
	if step.Get("settings").Get("recipient_mode").Str() != "current" || r.Recipient.Str() == "" {
		c.skipUnsupported(r, step)
		return nil
	}
	properties, err := c.renderedJSON(r, step, "update_properties")
	if err != nil {
		return err
	}
	c.updateUser(r.Recipient.Str(), properties)
	c.event(r, "user_updated", step, "properties", properties)
	return nil
}

const maxTriggerDepth = 10

func (c *call) triggerAnother(r *run, step Value) error {
	if r.Depth == maxTriggerDepth {
		return fmt.Errorf("workflows trigger one another more than %d deep", maxTriggerDepth)
	}
	data, err := c.renderedJSON(r, step, "data")
	if err != nil {
		return err
	}
	settings, err := c.renderer(r).Strings(jsonx.Without(step.Get("settings"), "data"), nil)
	if err != nil {
		return err
	}
	recipients := decoded(settings.Get("recipients").Str())
	request := jsonx.Obj("recipients", recipients, "data", data, "actor", decoded(settings.Get("actor").Str()), "tenant", settings.Get("tenant"))
	if recipients.Array() == nil {
		request = jsonx.With(request, "recipients", []Value{recipients})
	}
	reply, err := c.trigger(settings.Get("workflow_key").Str(), request, origin{"workflow_step", r.Test, r.Depth + 1})
	if err == nil {
		c.event(r, "workflow_triggered", step, "workflow_run_id", reply.Get("workflow_run_id"))
	}
	return err
}

// decoded reads a text as JSON if it is that, and else as itself.
func decoded(text string) Value {
	if v, fault := jsonx.Parse([]byte(text)); fault == nil {
		return v
	}
	return jsonx.Text(text)
}
