package local

import (
	"context"
	"net/http"

	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/render"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

// preview checks that a request has what it needs, and renders it with the drafts.
func (c *call) preview(route func(render.Preview, context.Context) (Value, error), request Value, required ...string) (Value, error) {
	var faults []Value
	f := field{Value: request, errors: &faults}
	for _, name := range required {
		f.get(name).required()
	}
	f.get("data").object()
	if faults != nil {
		return Value{}, invalidFields(faults...)
	}
	reply, err := route(render.Preview{Account: c.records(true), Request: request, Now: c.now}, c.ctx)
	if err != nil {
		return Value{}, faultf(http.StatusNotFound, "resource_missing", "%v", err)
	}
	return reply, nil
}

func (c *call) previewTemplate() (Value, error) {
	request := c.body
	if request.Get("layout").IsNull() && request.Get("template").Get("settings").Get("layout_key").IsNull() {
		request = jsonx.With(request, "layout", jsonx.Obj("key", "default"))
	}
	return c.preview(render.Preview.Template, request, "channel_type", "template", "recipient")
}

func (c *call) previewPartial() (Value, error) {
	return c.preview(render.Preview.Partial, jsonx.Pick(c.body, "partial", "data", "layout"), "partial")
}

func (c *call) previewLayout() (Value, error) {
	return c.preview(render.Preview.Layout, c.body, "email_layout", "recipient")
}

func (c *call) previewStep() (Value, error) {
	workflow, err := c.existing(resource.Workflow)
	if err != nil {
		return Value{}, err
	}
	step := jsonx.Find(resource.TemplateSteps(workflow), "ref", c.param("part"))
	if step.IsNull() {
		return Value{}, missing(c.param("part"))
	}
	request := jsonx.With(jsonx.Without(c.body, "layout"), "template", step.Get("template"), "channel_type", step.Get("channel_type"),
		"workflow", jsonx.Pick(workflow, "key", "name", "categories"))
	reply, err := c.preview(render.Preview.Template, request, "recipient")
	return orDefault(reply, "template", step.Get("template")), err // this route has one even after a fault
}
