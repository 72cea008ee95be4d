package knock

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
	"github.com/vbash-dev/vbash/knock/internal/api"
	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/resource"
	"github.com/vbash-dev/vbash/vfs"
)

// WriteCatalog writes account.json and a list of each kind of thing in the account
// into its folder in fsys, which it creates. It touches no bundle. A list that the
// account's plan or token does not allow is empty, and account.json says why.
func (a *Account) WriteCatalog(ctx context.Context, fsys vfs.FS) error {
	return exported(a.writeCatalog(a.folder(ctx, fsys)))
}

func (a *Account) writeCatalog(account folder) error {
	ctx := account.ctx
	whoami, err := a.client.Do(ctx, api.Request{Path: "/whoami"})
	if err != nil {
		return err
	}
	lists, unavailable := map[string][]jsonx.Value{}, jsonx.Obj()
	for _, name := range catalogNames() {
		lists[name], err = a.catalogList(ctx, name)
		if api.IsMissing(err) || hasStatus(err, http.StatusForbidden, http.StatusPaymentRequired) {
			unavailable = jsonx.With(unavailable, name, err.Error())
		} else if err != nil {
			return err
		}
	}
	info := jsonx.With(jsonx.Pick(whoami, "account_name", "account_slug", "account_features"),
		"environment", a.scope.Environment, "environments", lists["environments"])
	if a.scope.Branch != "" {
		info = jsonx.With(info, "branch", a.scope.Branch)
	}
	if whoami.Get("local_account").Truthy() {
		info = jsonx.With(info, "sample_data", true, "note", "This is a local account that began as made-up sample data. It delivers nothing.")
	}
	if len(unavailable.Members()) > 0 {
		info = jsonx.With(info, "unavailable", unavailable)
	}
	delete(lists, "environments")
	files := map[string][]byte{"account.json": jsonx.Pretty(info)}
	for name, entries := range lists {
		files[name+".json"] = jsonx.Pretty(ordjson.ArrayOf(entries...))
	}
	return a.locks.with(ctx, catalogLock, func() error { return account.write(files) })
}

const catalogLock = "catalog"

func hasStatus(err error, statuses ...int) bool {
	reply, ok := errors.AsType[*api.Error](err)
	return ok && slices.Contains(statuses, reply.Status)
}

func catalogNames() []string {
	kinds := jsonx.Map(resource.Kinds(), func(k *resource.Kind) string { return k.Name })
	return append([]string{"environments", "channels", "variables", "schemas"}, kinds...)
}

func (a *Account) catalogList(ctx context.Context, name string) ([]jsonx.Value, error) {
	if kind := resource.Named(name); kind != nil {
		entries, err := a.client.List(ctx, a.scope, kind)
		return jsonx.Map(entries, func(v jsonx.Value) jsonx.Value { return summary(kind, v) }), err
	}
	r := api.Request{Path: api.Path(name)}
	if name == "variables" || name == "schemas" {
		r.Scope = a.scope
	}
	page, err := a.client.AllPages(ctx, r)
	return jsonx.Map(page.Get("entries").Items(), func(v jsonx.Value) jsonx.Value {
		switch name {
		case "environments":
			return v.Get("slug")
		case "channels":
			return jsonx.Pick(v, "key", "name", "description", "type", "provider", "id", "archived_at")
		case "variables":
			if v.Get("type").Str() != "public" {
				return jsonx.Pick(v, "key", "type", "description")
			}
			return jsonx.Pick(v, "key", "type", "description", "value")
		}
		return v
	}), err
}

// summary is a resource's entry in the catalogue: enough to choose what to load.
func summary(kind *resource.Kind, v jsonx.Value) jsonx.Value {
	entry := jsonx.Merge(jsonx.Obj("key", resource.RefOf(kind, v).Key), jsonx.Pick(v, "name", "description", "type",
		"locale_code", "namespace", "categories", "tags", "active", "status", "valid", "target_audience_key", "updated_at"))
	if !kind.HasSteps() {
		return entry
	}
	var channels []string
	resource.Steps(v, func(step jsonx.Value, _ jsonx.Path) {
		if key := step.Get("channel_key").Str(); key != "" && !slices.Contains(channels, key) {
			channels = append(channels, key)
		}
	})
	return jsonx.With(entry, "channels", channels)
}

// catalogEntries reads a kind's list, and reports whether it could.
func catalogEntries(account folder, kind *resource.Kind) ([]jsonx.Value, bool) {
	data, _ := account.read(kind.Name+".json", maxCatalogBytes)
	list, _ := jsonx.Parse(data)
	return list.Items(), list.Array() != nil
}

// updateCatalog brings the entries of some resources up to date, without listing
// the kind again unless a script has spoilt its file.
func (a *Account) updateCatalog(account folder, kind *resource.Kind, changed []jsonx.Value) error {
	return a.locks.with(account.ctx, catalogLock, func() (err error) {
		entries, ok := catalogEntries(account, kind)
		if !ok {
			if entries, err = a.catalogList(account.ctx, kind.Name); err != nil {
				return err
			}
		}
		entries = slices.Clone(entries)
		for _, v := range changed {
			entry := summary(kind, v)
			compare := func(other jsonx.Value) int { return strings.Compare(other.Get("key").Str(), entry.Get("key").Str()) }
			if i := slices.IndexFunc(entries, func(other jsonx.Value) bool { return compare(other) == 0 }); i >= 0 {
				entries[i] = entry
			} else {
				entries = slices.Insert(entries, len(jsonx.Filter(entries, func(other jsonx.Value) bool { return compare(other) < 0 })), entry)
			}
		}
		return account.write(map[string][]byte{kind.Name + ".json": jsonx.Pretty(ordjson.ArrayOf(entries...))})
	})
}
