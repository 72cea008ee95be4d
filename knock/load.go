package knock

import (
	"context"
	"errors"
	"fmt"

	"github.com/vbash-dev/vbash/internal/text/suggest"
	"github.com/vbash-dev/vbash/knock/internal/api"
	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/resource"
	"github.com/vbash-dev/vbash/vfs"
)

// Load writes the bundles of resources into fsys. A name is "KIND/KEY", as in
// "workflows/welcome", or "KIND" for all of that kind. The kinds are workflows,
// layouts, partials, audiences, guides, message-types, translations and broadcasts.
//
// It loads what it can, and returns that together with the joined errors of the
// rest. A bundle with unsaved edits stays as it is, with [ErrUnsaved].
func (a *Account) Load(ctx context.Context, fsys vfs.FS, names []string, options Options) ([]Result, error) {
	var refs []resource.Ref
	var errs []error
	for _, name := range names {
		if ref, err := a.parseName(name); err != nil {
			errs = append(errs, err)
		} else {
			refs = append(refs, ref)
		}
	}
	results, err := a.load(a.folder(ctx, fsys), refs, options)
	return results, exported(errors.Join(append(errs, err)...))
}

// loader is one call of Load.
type loader struct {
	*Account
	account folder
	force   bool
	results []Result
	errs    []error
	loaded  map[*resource.Kind][]jsonx.Value
}

func (a *Account) load(account folder, refs []resource.Ref, options Options) ([]Result, error) {
	l := &loader{Account: a, account: account, force: options.Force, results: []Result{}, loaded: map[*resource.Kind][]jsonx.Value{}}
	for _, ref := range refs {
		if account.ctx.Err() != nil {
			return l.results, context.Cause(account.ctx)
		}
		if ref.Key != "" {
			l.one(ref, jsonx.Value{})
			continue
		}
		all, err := a.client.List(account.ctx, a.scope, ref.Kind)
		if err != nil {
			l.errs = append(l.errs, fmt.Errorf("%s: %w", ref.Kind.Name, err))
		}
		for _, v := range all {
			l.one(resource.RefOf(ref.Kind, v), v)
		}
	}
	for kind, loaded := range l.loaded {
		l.errs = append(l.errs, a.updateCatalog(account, kind, loaded))
	}
	return l.results, errors.Join(l.errs...)
}

// one loads a resource. v is the server's, or null if it has not been fetched.
func (l *loader) one(ref resource.Ref, v jsonx.Value) {
	err := l.withCheckout(l.account, ref, func(c *checkout) (err error) {
		if v.IsNull() || c.format() == "po" {
			if v, err = l.client.Get(l.account.ctx, l.scope, ref, c.format()); api.IsMissing(err) {
				return fmt.Errorf("%w%s", err, l.hint(ref))
			} else if err != nil {
				return err
			}
		}
		if edited := c.edited(); len(edited) > 0 && !l.force && !c.holds(c.record.Content) && !c.holds(ref.Kind.Digest(v)) {
			return fmt.Errorf("not loaded, since it has %w in %s; push them, or discard them with: knock %s pull %s --force",
				ErrUnsaved, someOf(edited), ref.Kind.Name, ref.Key)
		}
		result, err := c.replace(v, "loaded", l.force)
		if err == nil {
			l.results, l.loaded[ref.Kind] = append(l.results, result), append(l.loaded[ref.Kind], v)
		}
		return err
	})
	if err != nil {
		l.errs = append(l.errs, fmt.Errorf("%s: %w", ref, err))
	}
}

func (l *loader) hint(ref resource.Ref) string {
	entries, _ := catalogEntries(l.account, ref.Kind.Name)
	keys := jsonx.Map(entries, func(entry jsonx.Value) string { return entry.Get("key").Str() })
	if key := suggest.Nearest(ref.Key, keys); key != "" && key != ref.Key {
		return fmt.Sprintf("; did you mean %q?", key)
	}
	return fmt.Sprintf("; knock %s list --format table shows the keys", ref.Kind.Name)
}
