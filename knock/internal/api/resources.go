package api

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"

	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

// ListKey returns the key under which a page holds its list. Some runtime routes
// say "items" where the others say "entries".
func ListKey(page Value) string {
	if page.Get("items").Array() != nil {
		return "items"
	}
	return "entries"
}

// EachPage follows a list to its end, and hands each page to use as it comes.
func (c *Client) EachPage(ctx context.Context, r Request, use func(page Value) error) error {
	query := url.Values{}
	maps.Copy(query, r.Query)
	r.Query = query
	for seen := map[string]bool{}; ; {
		page, err := c.Do(ctx, r)
		if err != nil {
			return err
		}
		if page.Get(ListKey(page)).Array() == nil {
			return fmt.Errorf("the reply to %s is not a list", r.Path)
		}
		after := page.Get("page_info").Get("after").Str()
		if err := use(page); err != nil || after == "" {
			return err
		}
		if seen[after] {
			return errors.New("the server's pages go round in a circle")
		}
		seen[after] = true
		query.Set("after", after)
	}
}

// AllRows returns the rows of every page of a list.
func (c *Client) AllRows(ctx context.Context, r Request) (rows []Value, err error) {
	err = c.EachPage(ctx, r, func(page Value) error {
		rows = append(rows, page.Get(ListKey(page)).Items()...)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return rows, nil
}

// For returns the scope in which a kind is read. A branch has no broadcasts, so
// those of its environment are shown.
func (s Scope) For(kind *resource.Kind) Scope {
	if kind == resource.Broadcast {
		s.Branch = ""
	}
	return s
}

// List returns every resource of a kind, drafts included, with annotations.
func (c *Client) List(ctx context.Context, scope Scope, kind *resource.Kind) ([]Value, error) {
	return c.list(ctx, scope, kind, url.Values{})
}

// ListCommitted is like List for the versions that were last committed.
func (c *Client) ListCommitted(ctx context.Context, scope Scope, kind *resource.Kind) ([]Value, error) {
	return c.list(ctx, scope, kind, url.Values{"hide_uncommitted_changes": {"true"}})
}

func (c *Client) list(ctx context.Context, scope Scope, kind *resource.Kind, query url.Values) ([]Value, error) {
	query.Set("annotate", "true")
	query.Set("limit", "100")
	if kind == resource.Translation {
		query.Set("format", "json")
	}
	rows, err := c.AllRows(ctx, Request{Path: Path(kind.Route), Scope: scope.For(kind), Query: query})
	// A tenant's translation has the key of the one that it overrides, and no file.
	return jsonx.Filter(rows, func(v Value) bool {
		return kind != resource.Translation || v.Get("tenant").Str() == ""
	}), err
}

// ResourceRequest addresses a resource, or with more parts a route under it.
func ResourceRequest(scope Scope, ref resource.Ref, more ...string) Request {
	key, query := ref.Key, url.Values{}
	if ref.Kind == resource.Translation {
		var namespace string
		key, namespace = ref.Locale()
		setUnlessEmpty(query, "namespace", namespace)
	}
	return Request{Path: Path(ref.Kind.Route, key) + Path(more...), Scope: scope.For(ref.Kind), Query: query}
}

// Unwrap takes a resource out of its envelope, if it is in one.
func Unwrap(kind *resource.Kind, v Value) Value {
	if inner := v.Get(kind.Envelope); inner.Object() != nil && len(v.Members()) == 1 {
		return inner
	}
	return v
}

func (c *Client) one(ctx context.Context, kind *resource.Kind, r Request) (Value, error) {
	v, err := c.Do(ctx, r)
	if err == nil && v.Object() == nil {
		err = fmt.Errorf("the reply to %s is not a %s", r.Path, kind.Singular)
	}
	return Unwrap(kind, v), err
}

// Get returns a resource's draft, with annotations. format is a translation's, or "".
func (c *Client) Get(ctx context.Context, scope Scope, ref resource.Ref, format string) (Value, error) {
	return c.get(ctx, ref.Kind, ResourceRequest(scope, ref), format)
}

// GetCommitted is like Get for the version that was last committed.
func (c *Client) GetCommitted(ctx context.Context, scope Scope, ref resource.Ref, format string) (Value, error) {
	r := ResourceRequest(scope, ref)
	r.Query.Set("hide_uncommitted_changes", "true")
	return c.get(ctx, ref.Kind, r, format)
}

func (c *Client) get(ctx context.Context, kind *resource.Kind, r Request, format string) (Value, error) {
	r.Query.Set("annotate", "true")
	setUnlessEmpty(r.Query, "format", format)
	return c.one(ctx, kind, r)
}

// Validate returns what content would be saved as, and saves nothing.
func (c *Client) Validate(ctx context.Context, scope Scope, ref resource.Ref, content Value) (Value, error) {
	r := ResourceRequest(scope, ref, "validate")
	r.Query.Del("namespace") // this route does not take it
	r.Method, r.Body = http.MethodPut, jsonx.Obj(ref.Kind.Envelope, content)
	return c.one(ctx, ref.Kind, r)
}

// Upsert saves content as a draft, and returns the resource with annotations.
func (c *Client) Upsert(ctx context.Context, scope Scope, ref resource.Ref, content Value) (Value, error) {
	r := ResourceRequest(scope, ref)
	r.Method, r.Body = http.MethodPut, jsonx.Obj(ref.Kind.Envelope, content)
	r.Query.Set("annotate", "true")
	if ref.Kind == resource.Translation {
		r.Query.Set("format", content.Get("format").Str())
	}
	return c.one(ctx, ref.Kind, r)
}
