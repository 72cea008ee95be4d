package knock

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/knock/internal/api"
	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/liquid"
	"github.com/vbash-dev/vbash/knock/internal/render"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

// previewTrees returns the subcommand preview, for the kinds that have one.
func (a *Account) previewTrees(kind *resource.Kind) []commands.Tree {
	flags := []commands.Flag{
		{Name: "recipient", Required: kind != resource.Partial, Help: "the id of the user who would get it"},
		{Name: "data", Help: "the trigger's data or a partial's arguments, a JSON object; by default it is made up"},
		{Name: "actor", Help: "the id of the user who acts"},
		{Name: "tenant", Help: "the id of a tenant"},
	}
	switch {
	case kind.HasSteps():
		flags = append(flags, commands.Flag{Name: "step", Help: "the ref of a channel step, if there are several"})
	case kind == resource.Partial:
		flags = append(flags, commands.Flag{Name: "layout", Help: "show an HTML partial inside the layout with this key"})
	case kind != resource.Layout:
		return nil
	}
	tree := commands.Tree{Name: "preview", Args: "KEY", Flags: flags, Summary: "Print one as it would be rendered, from the files as they are now.",
		Details: "It saves nothing and sends nothing. Conditions and preferences are not applied."}
	return []commands.Tree{a.leaf(tree, func(c *call) error { return c.printing(c.preview(kind)) })}
}

// previewer is one run of preview.
type previewer struct {
	*call
	view    *view
	ref     resource.Ref
	content jsonx.Value
	edited  bool
	request jsonx.Value // what every route takes
	notes   []string
}

func (c *call) preview(kind *resource.Kind) (_ jsonx.Value, err error) {
	p := &previewer{call: c}
	if p.ref, err = c.parseKey(kind, c.in.Args[0]); err != nil {
		return jsonx.Value{}, err
	}
	if p.request, err = c.triggerFlags("recipient", "actor", "tenant"); err != nil {
		return jsonx.Value{}, err
	}
	warnings, err := p.read()
	if err != nil {
		return jsonx.Value{}, about(p.ref, err)
	}
	extras := jsonx.Obj()
	if !c.in.Has("data") {
		data := render.SampleData(kind, p.content)
		p.request, extras = jsonx.With(p.request, "data", data), jsonx.Obj("sample_data", data)
	}
	rendered, err := p.render()
	if err != nil {
		return jsonx.Value{}, errors.Join(append([]error{about(p.ref, err)}, jsonx.Map(warnings, errors.New)...)...)
	}
	if len(p.notes) > 0 {
		extras = jsonx.With(extras, "notes", p.notes)
	}
	if len(warnings) > 0 {
		extras = jsonx.With(extras, "warnings", warnings)
	}
	return jsonx.Merge(rendered, extras), c.mentionWarnings(len(warnings))
}

// read takes the resource from its files, or from the server if it has none.
func (p *previewer) read() (warnings []string, _ error) {
	account, err := p.files()
	if err != nil {
		return nil, err
	}
	p.view = p.Account.view(account, true)
	c, err := readCheckout(account, p.ref)
	switch {
	case err != nil:
		return nil, err
	case c.bundle == nil:
		draft, err := p.client.Get(p.ctx, p.scope, p.ref, "")
		p.content = p.ref.Kind.Content(draft)
		return nil, err
	case c.problems != nil:
		return nil, c.invalid(c.problems)
	}
	saved, err := p.current(c)
	if err != nil {
		return nil, err
	}
	if problems := c.bundle.CheckLiquid(saved); problems != nil {
		return nil, c.invalid(problems)
	}
	p.content, p.edited = c.bundle.Content, !c.holds(p.ref.Kind.Digest(saved))
	return c.warnAbout(p.view.lint(c)), nil
}

func (p *previewer) render() (jsonx.Value, error) {
	switch p.ref.Kind {
	case resource.Layout:
		request := jsonx.With(p.request, "email_layout", p.content)
		reply, err := p.ask("/email_layouts/preview", render.Preview.Layout, request, p.needsDrafts(p.content))
		return reply.Get("layout"), err
	case resource.Partial:
		return p.partial()
	}
	return p.step()
}

func (p *previewer) partial() (jsonx.Value, error) {
	request, here := jsonx.With(p.request, "partial", p.content), p.needsDrafts(p.content.Get("content"))
	if len(jsonx.Without(p.request, "data").Members()) > 0 {
		here = "Knock's preview of a partial takes no recipient, actor or tenant"
	}
	if p.in.Has("layout") {
		if p.content.Get("type").Str() != "html" {
			return jsonx.Value{}, p.in.Errorf("--layout is only for a partial of type html")
		}
		layout := resource.Ref{Kind: resource.Layout, Key: p.in.String("layout")}
		request = jsonx.With(request, "layout", jsonx.Obj("key", layout.Key))
		here = cmp.Or(here, p.uncommitted(layout), p.needsDrafts(p.view.Resource(layout)))
	}
	reply, err := p.ask("/partials/preview", render.Preview.Partial, request, here)
	return jsonx.Pick(reply, "type", "content"), err
}

func (p *previewer) chosenStep() (jsonx.Value, error) {
	steps := resource.TemplateSteps(p.content)
	if len(steps) == 1 && !p.in.Has("step") {
		return steps[0], nil
	}
	if step := jsonx.Find(steps, "ref", p.in.String("step")); !step.IsNull() {
		return step, nil
	}
	refs := jsonx.Map(steps, func(step jsonx.Value) string { return step.Get("ref").Str() })
	return jsonx.Value{}, fmt.Errorf("--step must name a step that has a template: %s", cmp.Or(strings.Join(refs, ", "), "there is none"))
}

func (p *previewer) step() (jsonx.Value, error) {
	step, err := p.chosenStep()
	if err != nil {
		return jsonx.Value{}, err
	}
	channelType, err := p.channelType(step)
	if err != nil {
		return jsonx.Value{}, err
	}
	template := step.Get("template")
	layoutRef := resource.Ref{Kind: resource.Layout, Key: template.Get("settings").Get("layout_key").Str()}
	layout, layoutIsCommitted := render.LayoutOf(p.view, template), layoutRef.Key == "" || p.uncommitted(layoutRef) == ""
	if layoutRef.Key != "" && layout.IsNull() {
		return layout, cmp.Or(p.view.err, fmt.Errorf("the layout %q does not exist", layoutRef.Key))
	}
	request := jsonx.With(p.request, "channel_type", channelType, "template", template,
		"workflow", jsonx.Merge(jsonx.Obj("key", p.ref.Key), jsonx.Pick(p.content, "categories")))
	route, here := "/templates/preview", cmp.Or(p.needsDrafts(template), p.needsDrafts(layout))
	switch {
	case here == "" && p.ref.Kind == resource.Workflow && !p.edited && layoutIsCommitted:
		route, request = api.Path("workflows", p.ref.Key, "steps", step.Get("ref").Str(), "preview_template"), p.request
	case channelType == "http":
		here = "Knock previews a webhook only in a saved workflow"
	case channelType != "email":
	case layoutRef.Key == "": // or Knock would take the default one
		request = jsonx.With(request, "layout", jsonx.Obj("html_content", "{{ content }}", "text_content", "{{ content }}"))
	case here != "" || layoutIsCommitted:
		request = jsonx.With(request, "layout", jsonx.Obj("key", layoutRef.Key))
	default:
		request = jsonx.With(request, "layout", jsonx.Obj("html_content", layout.Get("html_layout"), "text_content", layout.Get("text_layout")))
	}
	reply, err := p.ask(route, render.Preview.Template, request, here)
	return jsonx.Merge(jsonx.Obj("step", step.Get("ref"), "channel_type", channelType), jsonx.Without(reply.Get("template"), "settings")), err
}

func (p *previewer) channelType(step jsonx.Value) (string, error) {
	if stated := step.Get("channel_type").Str(); stated != "" {
		return stated, nil
	}
	channel, err := p.client.Do(p.ctx, api.Request{Path: api.Path("channels", step.Get("channel_key").Str())})
	if err != nil {
		return "", fmt.Errorf("the step's channel: %w", err)
	}
	return channel.Get("type").Str(), nil
}

// ask has Knock render a request. If here gives a reason why it cannot, the request is rendered in this process.
func (p *previewer) ask(route string, local func(render.Preview, context.Context) (jsonx.Value, error), request jsonx.Value, here string) (reply jsonx.Value, err error) {
	if here == "" {
		reply, err = p.client.Do(p.ctx, api.Request{Method: http.MethodPost, Path: route, Scope: p.scope, Body: request})
	} else {
		p.notes = append(p.notes, "rendered here and not by Knock, since "+here)
		reply, err = local(render.Preview{Account: p.view, Request: request, Now: p.p.Now()}, p.ctx)
		err = cmp.Or(p.view.err, err)
	}
	err = cmp.Or(p.view.unreadable, err)
	if err != nil || reply.Get("result").Str() != "error" {
		return reply, err
	}
	faults := jsonx.Map(reply.Get("errors").Items(), func(e jsonx.Value) string {
		return strings.TrimPrefix(e.Get("field").Str()+": "+e.Get("message").Str(), ": ")
	})
	return reply, errors.New(strings.Join(append([]string{"it cannot be rendered"}, faults...), "\n"))
}

// uncommitted gives the reason why Knock's preview might not show a resource as it is now, or "".
func (p *previewer) uncommitted(ref resource.Ref) string {
	if p.view.isUncommitted(ref) {
		return ref.String() + " is not committed as it is now"
	}
	return ""
}

// needsDrafts is like uncommitted for the partials and translations that the templates
// in v use. Knock's preview takes those from the account, and not from the request.
func (p *previewer) needsDrafts(v jsonx.Value) string {
	var used []resource.Ref
	for queue := []jsonx.Value{v}; len(queue) > 0; queue = queue[1:] {
		if p.ctx.Err() != nil {
			break
		}
		for _, ref := range p.dependencies(queue[0]) {
			if reason := p.uncommitted(ref); reason != "" {
				return reason
			}
			if !slices.Contains(used, ref) {
				used, queue = append(used, ref), append(queue, p.view.Resource(ref).Get("content"))
			}
		}
	}
	return ""
}

func (p *previewer) dependencies(v jsonx.Value) (refs []resource.Ref) {
	translates := false
	jsonx.Walk(v, nil, func(v jsonx.Value, _ jsonx.Path) {
		if v.Get("type").Str() == "partial" {
			refs = append(refs, resource.Ref{Kind: resource.Partial, Key: v.Get("key").Str()})
		}
		if !strings.Contains(v.Str(), "{") {
			return
		}
		if template, fault := liquid.Parse(v.Str()); fault == nil {
			for _, use := range template.Uses() {
				translates = translates || use.Kind == liquid.Filter && use.Name == "t"
				if use.Kind == liquid.Partial {
					refs = append(refs, resource.Ref{Kind: resource.Partial, Key: use.Name})
				}
			}
		}
	})
	if translates {
		all, _ := p.view.All(resource.Translation)
		refs = append(refs, jsonx.Map(all, func(v jsonx.Value) resource.Ref { return resource.RefOf(resource.Translation, v) })...)
	}
	return refs
}
