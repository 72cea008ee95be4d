package render

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/liquid"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

// Preview is one request to a preview route of Knock's. Each method returns that
// route's reply, in which a template's fault is a result. Its error is about
// something that the request names and the account lacks.
type Preview struct {
	Account Account
	Request Value
	Now     time.Time
}

func (p Preview) renderer(ctx context.Context) (*Renderer, error) {
	t := Trigger{
		Workflow: p.Request.Get("workflow"), Data: p.Request.Get("data"), Now: p.Now,
		Recipient: Recipient(p.Account, p.Request.Get("recipient")), Actor: Recipient(p.Account, p.Request.Get("actor")),
	}
	if id := p.Request.Get("tenant").Str(); id != "" {
		t.Tenant = p.Account.Record("tenants", id)
	}
	for field, found := range map[string]Value{"recipient": t.Recipient, "actor": t.Actor, "tenant": t.Tenant} {
		if given := p.Request.Get(field); !given.IsNull() && found.IsNull() {
			return nil, fmt.Errorf("the %s %s does not exist", field, given)
		}
	}
	return New(liquid.NewEngine(ctx), p.Account, t), nil
}

// layout returns the one that the request holds or names, or else fallback.
func (p Preview) layout(fallback Value) (Value, error) {
	given := p.Request.Get("layout")
	if given.Get("html_content").Str() != "" {
		return jsonx.Obj("html_layout", given.Get("html_content"), "text_layout", given.Get("text_content")), nil
	}
	if given.Get("key").IsNull() {
		return fallback, nil
	}
	layout := p.Account.Resource(resource.Ref{Kind: resource.Layout, Key: given.Get("key").Str()})
	if layout.IsNull() {
		return layout, fmt.Errorf("the layout %s does not exist", given.Get("key"))
	}
	return layout, nil
}

// Template serves /templates/preview.
func (p Preview) Template(ctx context.Context) (Value, error) {
	r, err := p.renderer(ctx)
	if err != nil {
		return Value{}, err
	}
	template, channelType := p.Request.Get("template"), p.Request.Get("channel_type").Str()
	layout, err := p.layout(LayoutOf(p.Account, template))
	if err != nil {
		return Value{}, err
	}
	rendered, err := r.Template(channelType, template, layout)
	return jsonx.With(reply("template", rendered, err), "content_type", channelType), nil
}

// Layout serves /email_layouts/preview.
func (p Preview) Layout(ctx context.Context) (Value, error) {
	r, err := p.renderer(ctx)
	if err != nil {
		return Value{}, err
	}
	const content = "The content of the email goes here."
	bodies, err := r.inLayout(p.Request.Get("email_layout"), "", "<p>"+content+"</p>", content)
	return reply("layout", bodies, err), nil
}

// Partial serves /partials/preview.
func (p Preview) Partial(ctx context.Context) (Value, error) {
	r, err := p.renderer(ctx)
	if err != nil {
		return Value{}, err
	}
	layout, err := p.layout(Value{})
	if err != nil {
		return Value{}, err
	}
	partial := p.Request.Get("partial")
	text, err := r.text(partial.Get("content").Str(), jsonx.Path{"content"}, p.Request.Get("data"))
	content := jsonx.Text(text)
	if err == nil && partial.Get("type").Str() == "html" {
		var bodies Value
		bodies, err = r.inLayout(layout, "", text, "")
		content = bodies.Get("html_body")
	}
	return jsonx.With(reply("content", content, err), "type", partial.Get("type")), nil
}

func reply(key string, rendered Value, err error) Value {
	if fault, ok := errors.AsType[*Error](err); ok {
		return jsonx.Obj("result", "error", "errors", []Value{jsonx.Obj("field", fault.Field.String(), "message", fault.Err.Error())})
	}
	return jsonx.Obj("result", "success", key, rendered)
}
