package local

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

// addSampleWeek makes up the seven days before end, with these faults to find:
//   - one user's email address is misspelt, and another's phone number is incomplete;
//   - for the last two days the billing service has refused its key;
//   - some triggers lack a required field, and one caller has a workflow's key wrong.
func (c *call) addSampleWeek(end time.Time) {
	player := &samplePlayer{call: c, markup: regexp.MustCompile(`\{\{ (\S+) \}\}|\{% render '([\w-]+)'(.*?) %\}`)}
	for day := range 7 {
		c.now = end.AddDate(0, 0, day-7)
		player.billingIsDown = day >= 5
		user := func(n int) Value { return c.Users[(day*3+n)%len(c.Users)] }
		for n := range 3 {
			order := fmt.Sprint("GS-", 1001+day*3+n)
			player.trigger("order-confirmation", user(n),
				jsonx.Obj("order_id", order, "order_url", "https://shop.example.com/orders/"+order, "total", fmt.Sprintf("$%d.50", 18+7*n+day)))
			shipment := jsonx.Obj("order_id", order, "tracking_url", "https://track.example.com/"+order)
			if day%3 == 1 && n == 1 {
				shipment = jsonx.Without(shipment, "tracking_url")
			}
			player.trigger("shipping-update", user(n), shipment)
		}
		player.trigger("invoice-overdue", user(7), jsonx.Obj("invoice_id", fmt.Sprint("INV-", 310+day)))
		player.trigger([]string{"welcome", "back-in-stock"}[day%2], user(4), jsonx.Obj("product", "Watering can"))
		if day == 6 {
			player.trigger("order-confirmed", user(3), jsonx.Obj("order_id", "GS-1022"))
		}
	}
}

// samplePlayer acts out the sample's workflows. It knows only the steps and the
// Liquid that they use.
type samplePlayer struct {
	*call
	markup        *regexp.Regexp
	billingIsDown bool

	// The run that is being played.
	workflow, scope Value
	id, runID       string
	events          []Value
}

func (p *samplePlayer) trigger(key string, user, data Value) {
	p.now = p.now.Add(149 * time.Minute)
	request := jsonx.Obj("recipients", []Value{user.Get("id")}, "data", data)
	p.workflow = p.lookup(resource.Ref{Kind: resource.Workflow, Key: key}, false)
	if f := p.refusal(key, data); f != nil {
		p.logTrigger(key, request, f.status, f.body())
		return
	}
	vars := jsonx.Obj()
	for _, v := range p.Variables {
		vars = jsonx.With(vars, v.Get("key").Str(), v.Get("value"))
	}
	p.scope, p.id, p.runID, p.events = jsonx.Obj("recipient", user, "data", data, "vars", vars), p.newID(), p.newID(), nil
	p.logTrigger(key, request, http.StatusOK, jsonx.Obj("workflow_run_id", p.runID))
	p.play(p.workflow)
	p.Runs = append(p.Runs, p.newRun(p.id, p.runID, key, user.Get("id").Str(), p.events))
}

func (p *samplePlayer) refusal(key string, data Value) *fault {
	if p.workflow.IsNull() {
		return faultf(http.StatusNotFound, "workflow_missing", "The workflow '%s' does not exist", key)
	}
	for _, name := range jsonx.Strings(p.workflow.Get("trigger_data_json_schema").Get("required")) {
		if data.Get(name).IsNull() {
			return &fault{http.StatusUnprocessableEntity, "invalid_params", "The data does not match the workflow's schema",
				[]Value{fieldError("data."+name, "is required")}}
		}
	}
	return nil
}

// play runs the steps of a workflow or of a branch.
func (p *samplePlayer) play(v Value) {
	log := func(name string, step Value, pairs ...any) {
		p.events = append(p.events, p.runEvent(name, step, jsonx.Obj(pairs...)))
	}
	for _, step := range v.Get("steps").Items() {
		switch step.Get("type").Str() {
		case "channel":
			log("message_enqueued", step, "message_id", p.send(step))
		case "branch":
			branches := step.Get("branches").Items()
			taken := branches[slices.IndexFunc(branches, func(branch Value) bool {
				conditions := branch.Get("conditions").Get("all").Items()
				return conditions == nil || p.variable(conditions[0].Get("variable").Str()) == conditions[0].Get("argument").Str()
			})]
			log("branch_taken", step, "branch", taken.Get("name"))
			p.play(taken)
		case "http_fetch":
			url := p.fill(step.Get("settings").Get("url"))
			if p.billingIsDown {
				log("fetch_failed", step, "url", url, "response_status", 401, "error", "The API key has expired")
				return
			}
			p.scope = jsonx.With(p.scope, "data", jsonx.With(p.scope.Get("data"), "pay_url", "https://billing.example.com/pay"))
			log("fetch_succeeded", step, "url", url, "response_status", 200)
		default:
			log("step_completed", step)
		}
	}
}

func (p *samplePlayer) variable(name string) string {
	return plain(jsonx.At(p.scope, jsonx.ParsePath(name)))
}

// fill renders variables, and partials with their arguments.
func (p *samplePlayer) fill(template Value) string {
	return p.markup.ReplaceAllStringFunc(template.Str(), func(text string) string {
		parts := p.markup.FindStringSubmatch(text)
		if parts[1] != "" {
			return p.variable(parts[1])
		}
		for _, argument := range strings.Split(parts[3], ", ")[1:] {
			name, value, _ := strings.Cut(argument, ": ")
			if value[0] != '\'' {
				value = p.variable(value)
			}
			p.scope = jsonx.With(p.scope, name, strings.Trim(value, "'"))
		}
		return strings.TrimSpace(p.fill(p.lookup(resource.Ref{Kind: resource.Partial, Key: parts[2]}, false).Get("content")))
	})
}

// delivery is what became of a message.
type delivery struct {
	content  Value
	status   string
	provider Value // its reply, or null if there is no provider
}

func (p *samplePlayer) deliver(step Value) delivery {
	template := step.Get("template")
	reply := func(status int, pairs ...any) Value { return jsonx.Obj("status", status, "body", jsonx.Obj(pairs...)) }
	d := delivery{status: "delivered", provider: reply(http.StatusOK, "message", "Accepted")}
	switch step.Get("channel_type").Str() {
	case "email":
		to := p.variable("recipient.email")
		d.content = p.email(to, template)
		if strings.HasSuffix(to, ".invalid") {
			d.status, d.provider = "bounced", reply(http.StatusUnprocessableEntity, "message", "Hard bounce: the domain of "+to+" has no mail server")
		}
	case "sms":
		to := p.variable("recipient.phone_number")
		d.content = jsonx.Obj("__typename", "MessageSmsContent", "to", to, "body", p.fill(template.Get("text_body")))
		if !strings.HasPrefix(to, "+") {
			d.status, d.provider = "undelivered", reply(http.StatusBadRequest, "message", "The number "+to+" is not in E.164 form")
		}
	default:
		body := template.Get("markdown_body")
		block := jsonx.Obj("type", "markdown", "name", "body", "content", body, "rendered", p.fill(body))
		d.content, d.provider = jsonx.Obj("__typename", "MessageInAppFeedContent", "blocks", []Value{block}), Value{}
	}
	return d
}

func (p *samplePlayer) email(to string, template Value) Value {
	body := p.fill(template.Get("html_body"))
	for _, block := range template.Get("visual_blocks").Items() {
		body += p.fill(block.Get("content"))
	}
	p.scope = jsonx.With(p.scope, "content", body)
	layout := p.lookup(resource.Ref{Kind: resource.Layout, Key: "default"}, false)
	return jsonx.Obj("__typename", "MessageEmailContent", "from", p.variable("vars.support_email"), "to", to,
		"subject_line", p.fill(template.Get("subject")), "html_body", p.fill(layout.Get("html_layout")), "text_body", "")
}

// send adds a step's message, and returns its id.
func (p *samplePlayer) send(step Value) string {
	id, recipient, d := p.newID(), p.variable("recipient.id"), p.deliver(step)
	channel := jsonx.Find(p.Channels, "key", step.Get("channel_key").Str())
	var engagement []string
	if d.status == "delivered" && step.Get("channel_type").Str() != "sms" {
		engagement = []string{"seen", "read", "link_clicked"}[:len(p.Messages)%7%4]
	}
	source := jsonx.Obj("__typename", "NotificationSource", "type", "workflow", "key", p.workflow.Get("key"), "step_ref", step.Get("ref"),
		"categories", p.workflow.Get("categories"), "version_id", uuidOf(p.workflow.Get("sha").Str()),
		"workflow_run_id", p.runID, "workflow_recipient_run_id", p.id)
	m := message{Content: d.content, Message: jsonx.Obj("__typename", "Message", "id", id, "recipient", recipient, "status", d.status,
		"engagement_statuses", engagement, "workflow", p.workflow.Get("key"), "source", source, "channel_id", channel.Get("id"),
		"channel", channel, "data", p.scope.Get("data"), "inserted_at", p.now, "updated_at", p.now)}
	for i, name := range append([]string{"queued", "sent", d.status}, engagement...) {
		at := p.now.Add(time.Duration(i*i) * time.Second)
		m.Events = append(m.Events, jsonx.Obj("__typename", "MessageEvent", "id", p.newID(), "type", "message."+name, "recipient", recipient, "inserted_at", at))
		if slices.Contains(engagement, name) {
			m.Message = jsonx.With(m.Message, name+"_at", at)
		}
	}
	if !d.provider.IsNull() {
		request := jsonx.Obj("method", http.MethodPost, "host", channel.Get("provider").Str()+".example.com", "path", "/send", "body", jsonx.Pick(d.content, "to"))
		m.DeliveryLogs = []Value{jsonx.Obj("__typename", "MessageDeliveryLog", "id", p.newID(), "environment_id", uuidOf(development),
			"service_name", channel.Get("provider"), "request", request, "response", d.provider, "inserted_at", p.now)}
	}
	p.Messages = append(p.Messages, m)
	return id
}
