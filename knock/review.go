package knock

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/knock/internal/api"
	"github.com/vbash-dev/vbash/knock/internal/bundle"
	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/render"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

// Change is what one save did to the account, for a person to look at.
type Change struct {
	Resource string  // such as "workflows/welcome"
	Diff     string  // of its files, in unified form
	Emails   []Email // those whose templates changed
}

// Email is a template rendered with sample data. Its HTML is whatever the template made.
type Email struct{ Subject, HTML string }

// write saves content over current, and tells the host.
func (a *Account) write(c *checkout, content, current jsonx.Value) (jsonx.Value, error) {
	saved, err := a.client.Upsert(c.dir.ctx, a.scope, c.ref, content)
	if err != nil || a.afterSave == nil {
		return saved, err
	}
	diff := diffFiles(c.dir.ctx, c.ref, "before", "after", c.filesOf(current), c.filesOf(saved))
	a.afterSave(c.dir.ctx, Change{c.ref.String(), diff, a.changedEmails(c, current, saved)})
	return saved, nil
}

// sampleReader is the account with one made-up user, so that no real one is shown.
type sampleReader struct{ *view }

func (sampleReader) Record(_, id string) jsonx.Value {
	return jsonx.Obj("id", id, "name", "[name]", "email", "name@example.com")
}

// changedEmails leaves out what cannot be rendered, of which the save's warnings tell.
func (a *Account) changedEmails(c *checkout, before, after jsonx.Value) (emails []Email) {
	const most = 5
	preview := func(fields ...any) render.Preview {
		request := jsonx.Obj("recipient", "sample", "data", render.SampleData(c.ref.Kind, after), "channel_type", "email")
		return render.Preview{Account: sampleReader{a.view(c.account, false)}, Request: jsonx.With(request, fields...), Now: time.Now()}
	}
	add := func(subject string, rendered jsonx.Value) {
		if html := rendered.Get("html_body").Str(); html != "" {
			emails = append(emails, Email{subject, html})
		}
	}
	if c.ref.Kind == resource.Layout {
		reply, _ := preview("email_layout", after).Layout(c.dir.ctx)
		add("An email in this layout", reply.Get("layout"))
	}
	for _, step := range resource.TemplateSteps(after) {
		template := step.Get("template")
		old := jsonx.Find(resource.TemplateSteps(before), "ref", step.Get("ref").Str()).Get("template")
		isEmail := !template.Get("html_body").IsNull() || !template.Get("visual_blocks").IsNull()
		if isEmail && !jsonx.Equal(old, template) && len(emails) < most {
			reply, _ := preview("template", template).Template(c.dir.ctx)
			add(reply.Get("template").Get("subject").Str(), reply.Get("template"))
		}
	}
	return emails
}

// details finds what an effect would change. It is nil where the description says it all.
type details func() (string, error)

type detailsKey struct{}

// Details says what an [Effect] would change: a diff for a commit, a promotion or a save,
// and else the resource as it stands. Call it from [Config.Allow], with that call's context.
// It makes requests, so it is for when a person is to be asked.
func Details(ctx context.Context) (string, error) {
	if find, _ := ctx.Value(detailsKey{}).(details); find != nil {
		return find()
	}
	return "", nil
}

func diffVersions(ctx context.Context, ref resource.Ref, before, after jsonx.Value) string {
	files := func(v jsonx.Value) bundle.Files {
		if v.IsNull() {
			return nil
		}
		return bundle.Write(ref.Kind, v, nil, nil)
	}
	return diffFiles(ctx, ref, "before", "after", files(before), files(after))
}

// resourceDetails shows the resource that is to be sent, turned on or archived.
func (c *call) resourceDetails(ref resource.Ref) details {
	return func() (string, error) {
		draft, err := c.client.Get(c.ctx, c.asked(), ref, "")
		if err != nil {
			return "", err
		}
		var text strings.Builder
		files := bundle.Write(ref.Kind, draft, nil, nil)
		for _, name := range slices.Sorted(maps.Keys(files)) {
			fmt.Fprintf(&text, "--- %s/%s\n%s\n", ref.Dir(), name, files[name])
		}
		return text.String(), nil
	}
}

// lister gives the versions of a kind's resources in one place.
type lister func(*resource.Kind) ([]jsonx.Value, error)

func (c *call) committedIn(scope api.Scope) lister {
	return func(kind *resource.Kind) ([]jsonx.Value, error) { return c.client.ListCommitted(c.ctx, scope, kind) }
}

func (c *call) commitDetails(query url.Values) details {
	drafts := func(kind *resource.Kind) ([]jsonx.Value, error) { return c.client.List(c.ctx, c.asked(), kind) }
	return func() (string, error) { return c.diffSelected(query, c.committedIn(c.asked()), drafts) }
}

func (c *call) promotionDetails(query url.Values, to string) details {
	return func() (string, error) {
		from, err := c.sourceOfPromotion(to)
		if err != nil {
			return "", err
		}
		return c.diffSelected(query, c.committedIn(api.Scope{Environment: to}), c.committedIn(from))
	}
}

// sourceOfPromotion is the environment before the target, or the branch that is merged into it.
func (c *call) sourceOfPromotion(to string) (api.Scope, error) {
	if asked := c.asked(); asked.Environment == to && asked.Branch != "" {
		return asked, nil
	}
	environments, err := c.client.AllRows(c.ctx, api.Request{Path: "/environments"})
	if err != nil {
		return api.Scope{}, err
	}
	i := slices.IndexFunc(environments, func(e jsonx.Value) bool { return e.Get("slug").Str() == to })
	if i < 1 {
		return api.Scope{}, fmt.Errorf("%q is not an environment that follows another", to)
	}
	return api.Scope{Environment: environments[i-1].Get("slug").Str()}, nil
}

// diffSelected compares the versioned resources that a commit's or a promotion's query selects.
func (c *call) diffSelected(query url.Values, listBefore, listAfter lister) (string, error) {
	selects := func(field, value string) bool { return !query.Has(field) || query.Get(field) == value }
	var diff strings.Builder
	for _, kind := range resource.Kinds() {
		if kind == resource.Broadcast || !selects("resource_type", kind.Envelope) {
			continue
		}
		before, errBefore := listBefore(kind)
		after, errAfter := listAfter(kind)
		if err := cmp.Or(errBefore, errAfter); err != nil && !isNotInPlan(err) {
			return "", err
		}
		for _, next := range after {
			ref := resource.RefOf(kind, next)
			old := find(before, ref)
			if selects("resource_id", ref.Identifier()) && (old.IsNull() || kind.Digest(old) != kind.Digest(next)) {
				diff.WriteString(diffVersions(c.ctx, ref, old, next))
			}
		}
	}
	return cmp.Or(diff.String(), "Nothing would change.\n"), nil
}
