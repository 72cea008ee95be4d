package local

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/liquid"
	"github.com/vbash-dev/vbash/knock/internal/render"
)

// send carries out a channel step: it makes the message, and hands it to nobody.
func (c *call) send(r *run, step Value) error {
	channel, recipient := jsonx.Find(c.Channels, "key", step.Get("channel_key").Str()), c.recipient(r.Recipient)
	channelType, template := channel.Get("type").Str(), step.Get("template")
	if template.IsNull() { // a guide is fetched by the customer's app, and is not sent
		c.skipUnsupported(r, step)
		return nil
	}
	at, open := c.nextSendTime(step.Get("send_windows").Items(), recipient)
	if at.After(c.now) {
		r.Steps = slices.Concat([]Value{step}, r.Steps)
		return c.pause(r, "send_window_awaited", step, at)
	}
	rendered, err := c.renderer(r).Template(channelType, template, render.LayoutOf(c.records(r.Test), template))
	if err != nil {
		return err
	}
	address := map[string]string{"email": "email", "sms": "phone_number"}[channelType]
	to := cmp.Or(rendered.Get("settings").Get("to_number").Str(), recipient.Get(address).Str())
	switch place := c.optOut(r, channel); {
	case !open:
		c.event(r, "step_skipped", step, "reason", "no send window is ever open")
	case place != "":
		c.event(r, "step_skipped", step, "reason", "the recipient has opted out", "preference", place)
	case address != "" && to == "":
		c.event(r, "step_skipped", step, "reason", "the recipient has no "+address)
	default:
		content, err := c.content(channelType, to, template, rendered)
		if err != nil {
			return err
		}
		c.addMessage(r, step, channel, content)
	}
	return nil
}

// content gives a rendered template the form that Knock shows a message's content in.
func (c *call) content(channelType, to string, template, rendered Value) (Value, error) {
	switch channelType {
	case "email":
		from := cmp.Or(jsonx.Find(c.Variables, "key", "support_email").Get("value").Str(), "local@example.com")
		return jsonx.Obj("__typename", "MessageEmailContent", "from", from, "to", to, "subject_line", rendered.Get("subject").Str(),
			"html_body", rendered.Get("html_body"), "text_body", rendered.Get("text_body")), nil
	case "sms":
		return jsonx.Obj("__typename", "MessageSmsContent", "to", to, "body", rendered.Get("text_body")), nil
	case "push":
		return jsonx.Obj("__typename", "MessagePushContent", "token", "local", "title", rendered.Get("title"), "body", rendered.Get("text_body")), nil
	case "chat":
		block := jsonx.Obj("type", "markdown", "name", "body", "content", rendered.Get("markdown_body"))
		return jsonx.Obj("__typename", "MessageChatContent", "connection", jsonx.Obj(),
			"template", jsonx.Obj("blocks", []Value{block}, "summary", rendered.Get("summary"))), nil
	case "in_app_feed":
		return feedContent(template, rendered)
	}
	return rendered, nil // Knock publishes no form for a webhook's
}

func feedContent(template, rendered Value) (Value, error) {
	body, err := liquid.Markdown(rendered.Get("markdown_body").Str())
	blocks := []Value{jsonx.Obj("type", "markdown", "name", "body", "content", template.Get("markdown_body"), "rendered", body)}
	if url := template.Get("action_url"); !url.IsNull() {
		blocks = append(blocks, jsonx.Obj("type", "text", "name", "action_url", "content", url, "rendered", rendered.Get("action_url")))
	}
	if buttons := rendered.Get("action_buttons").Items(); len(buttons) > 0 {
		buttons = jsonx.Map(buttons, func(button Value) Value { return jsonx.With(button, "name", button.Get("label")) })
		blocks = append(blocks, jsonx.Obj("type", "button_set", "name", "actions", "buttons", buttons))
	}
	return jsonx.Obj("__typename", "MessageInAppFeedContent", "blocks", blocks), err
}

// deliver makes up what a provider would say: it refuses only an address that cannot be right.
func (c *call) deliver(channelType, to string) (status, reason string) {
	switch {
	case channelType == "email" && c.outside != nil && c.outside.bounce(to) != "":
		return "bounced", c.outside.bounce(to)
	case channelType == "email" && strings.HasSuffix(to, ".invalid"):
		return "bounced", "Hard bounce: the domain of " + to + " has no mail server"
	case channelType == "sms" && !strings.HasPrefix(to, "+"):
		return "undelivered", "The number " + to + " is not in E.164 form"
	}
	return "delivered", "Accepted"
}

func (c *call) addMessage(r *run, step, channel, content Value) {
	id, channelType := c.newID(), channel.Get("type").Str()
	status, reason := c.deliver(channelType, content.Get("to").Str())
	source := jsonx.Obj("__typename", "NotificationSource", "type", r.Workflow.Get("type"), "key", r.key(), "step_ref", step.Get("ref"),
		"categories", r.Workflow.Get("categories").Items(), "version_id", r.Workflow.Get("id"), "workflow_run_id", r.TriggerID, "workflow_recipient_run_id", r.ID)
	m := message{Content: content, Message: jsonx.Obj("__typename", "Message", "id", id, "recipient", r.Recipient, "status", status,
		"engagement_statuses", []string{}, "workflow", r.key(), "source", source, "channel_id", channel.Get("id"), "channel", channel,
		"data", r.Data, "tenant", r.context().Get("tenant"), "inserted_at", c.now, "updated_at", c.now)}
	if len(r.Activities) > 1 {
		m.Activities = r.Activities
		c.grown += len(jsonx.Obj("", r.Activities).String())
	}
	for _, name := range []string{"queued", "sent", status} {
		c.messageEvent(&m, name)
	}
	if channelType != "in_app_feed" {
		code := map[string]int{"delivered": http.StatusOK, "bounced": http.StatusUnprocessableEntity, "undelivered": http.StatusBadRequest}[status]
		request := jsonx.Obj("method", http.MethodPost, "host", channel.Get("provider").Str()+".example.com", "path", "/send", "body", jsonx.Pick(content, "to"))
		m.DeliveryLogs = []Value{jsonx.Obj("__typename", "MessageDeliveryLog", "id", c.newID(), "environment_id", uuidOf(c.environment), "service_name",
			channel.Get("provider"), "request", request, "response", jsonx.Obj("status", code, "body", jsonx.Obj("message", reason)), "inserted_at", c.now)}
	}
	c.Messages = append(c.Messages, m)
	c.grown += len(m.Message.String()) + len(content.String()) + 3*eventSize
	r.Messages = jsonx.With(r.Messages, step.Get("ref").Str(), id)
	c.event(r, "message_enqueued", step, "message_id", id)
}

func (c *call) messageEvent(m *message, name string) {
	m.Events = append(m.Events,
		jsonx.Obj("__typename", "MessageEvent", "id", c.newID(), "type", "message."+name, "recipient", m.Message.Get("recipient"), "inserted_at", c.now))
}

// message finds one by its id, or returns nil. The ones that runs ask for are recent.
func (c *call) message(id string) *message {
	for i := len(c.Messages) - 1; i >= 0 && id != ""; i-- {
		if c.Messages[i].Message.Get("id").Str() == id {
			return &c.Messages[i]
		}
	}
	return nil
}

// engage records what the recipient did with a message.
func (c *call) engage(m *message, status string) {
	if statuses := jsonx.Strings(m.Message.Get("engagement_statuses")); !slices.Contains(statuses, status) {
		m.Message = jsonx.With(m.Message, "engagement_statuses", append(statuses, status), status+"_at", c.now, "updated_at", c.now)
		c.messageEvent(m, status)
	}
}

func (c *call) markMessage() (Value, error) {
	m, status := c.message(c.param("key")), c.param("part")
	if m == nil {
		return Value{}, missing(c.param("key"))
	}
	if !slices.Contains([]string{"seen", "read", "interacted", "archived"}, status) {
		return Value{}, missing(status)
	}
	c.engage(m, status)
	return m.Message, nil
}
