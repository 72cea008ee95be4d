package knock

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/knock/internal/api"
	"github.com/vbash-dev/vbash/knock/internal/bundle"
	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/lint"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

// view shows the account to a check or a preview. It fetches only what is asked for, and that once.
type view struct {
	*Account
	account   folder
	withEdits bool // unsaved files stand in for the server's drafts

	lists      map[string][]jsonx.Value
	broken     map[resource.Ref]error // the edited bundles that cannot be read
	err        error                  // of the first request that failed
	unreadable error                  // of the first of those bundles that was needed
}

func (a *Account) view(account folder, withEdits bool) *view {
	return &view{Account: a, account: account, withEdits: withEdits, lists: map[string][]jsonx.Value{}, broken: map[resource.Ref]error{}}
}

// list returns what fetch does, and reports whether it could.
func (v *view) list(name string, fetch func() ([]jsonx.Value, error)) ([]jsonx.Value, bool) {
	if _, fetched := v.lists[name]; !fetched {
		entries, err := fetch()
		v.lists[name] = nil
		if err == nil {
			v.lists[name] = append([]jsonx.Value{}, entries...)
		}
		v.err = cmp.Or(v.err, err)
	}
	return v.lists[name], v.lists[name] != nil
}

// Catalog reads a list of the catalogue. An empty one may stand for a request that failed.
func (v *view) Catalog(name string) ([]jsonx.Value, bool) {
	entries, _ := v.list(name, func() ([]jsonx.Value, error) {
		entries, _ := catalogEntries(v.account, name)
		return entries, nil
	})
	return entries, len(entries) > 0 || name == "variables" && catalogHas(v.account, name)
}

func (v *view) All(kind *resource.Kind) ([]jsonx.Value, bool) {
	return v.list(kind.Name, func() ([]jsonx.Value, error) {
		all, err := v.client.List(v.account.ctx, v.scope, kind)
		if err != nil || !v.withEdits {
			return all, err
		}
		refs, err := checkedOut(v.account, kind)
		for _, ref := range refs {
			if edited := v.edited(ref); !edited.IsNull() {
				all = slices.DeleteFunc(all, func(other jsonx.Value) bool { return resource.RefOf(kind, other) == ref })
				all = append(all, edited)
			}
		}
		return all, err
	})
}

// edited returns the resource that a bundle's files make, or null if they have no edits.
func (v *view) edited(ref resource.Ref) jsonx.Value {
	c, err := readCheckout(v.account, ref)
	if err == nil && c.problems != nil {
		err = c.invalid(c.problems)
	}
	if err != nil {
		v.broken[ref] = err
		return jsonx.Value{}
	}
	if c.bundle == nil || len(c.edited()) == 0 {
		return jsonx.Value{}
	}
	locale, namespace := ref.Locale()
	if ref.Kind == resource.Translation {
		return jsonx.With(c.bundle.Content, "locale_code", locale, "namespace", namespace)
	}
	return jsonx.With(c.bundle.Content, "key", ref.Key)
}

func find(all []jsonx.Value, ref resource.Ref) jsonx.Value {
	for _, v := range all {
		if resource.RefOf(ref.Kind, v) == ref {
			return v
		}
	}
	return jsonx.Value{}
}

func (v *view) Resource(ref resource.Ref) jsonx.Value {
	all, _ := v.All(ref.Kind)
	v.unreadable = cmp.Or(v.unreadable, v.broken[ref])
	return find(all, ref)
}

// isUncommitted reports whether a resource differs from its last commit.
func (v *view) isUncommitted(ref resource.Ref) bool {
	committed, _ := v.list("committed "+ref.Kind.Name, func() ([]jsonx.Value, error) {
		return v.client.ListCommitted(v.account.ctx, v.scope, ref.Kind)
	})
	return ref.Kind.Digest(v.Resource(ref)) != ref.Kind.Digest(find(committed, ref))
}

func (v *view) Variables() []jsonx.Value {
	variables, _ := v.list("current variables", func() ([]jsonx.Value, error) { return v.catalogList(v.account.ctx, "variables") })
	return variables
}

func (v *view) Record(collection, id string) jsonx.Value {
	return v.runtime(api.Path(append(strings.SplitN(collection, "/", 2), id)...))
}

func (v *view) Subscriptions(user string) []jsonx.Value {
	return v.runtime(api.Path("users", user, "subscriptions")).Get("entries").Items()
}

// runtime returns a reply of the runtime API, or null if there is no such record.
func (v *view) runtime(path string) jsonx.Value {
	replies, ok := v.list(path, func() ([]jsonx.Value, error) {
		reply, err := v.client.Do(v.account.ctx, api.Request{Path: path, Scope: v.scope, Runtime: true})
		if api.IsMissing(err) {
			err = nil
		}
		return []jsonx.Value{reply}, err
	})
	if !ok {
		return jsonx.Value{}
	}
	return replies[0]
}

// lint looks for the mistakes in a sound bundle that Knock would accept.
func (v *view) lint(c *checkout) []lint.Finding {
	if c.bundle == nil || c.problems != nil {
		return nil
	}
	findings := lint.Check(v.account.ctx, c.ref.Kind, c.bundle.Content, v)
	if v.err != nil {
		findings = append(findings, lint.Finding{Message: "not every name could be checked: " + v.err.Error()})
	}
	return findings
}

// locate finds the places of findings in the files.
func (c *checkout) locate(findings []lint.Finding) []Problem {
	return c.located(jsonx.Map(findings, func(f lint.Finding) bundle.Problem { return c.bundle.BlameText(f.Field, f.At, f.Message) }))
}

func (c *checkout) warnAbout(findings []lint.Finding) []string {
	return jsonx.Map(c.locate(findings), Problem.String)
}
