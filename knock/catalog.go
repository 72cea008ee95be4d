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
// into its folder in fsys, which it creates. These files are read-only. It touches no bundle.
//
// A list that cannot be had stays as it was, or else is empty, and account.json says
// why. It fails only if the token or the branch is wrong, or if Knock cannot be reached.
func (a *Account) WriteCatalog(ctx context.Context, fsys vfs.FS) error {
	return exported(a.writeCatalog(a.folder(ctx, fsys)))
}

func (a *Account) writeCatalog(account folder) error {
	ctx, lists, unavailable := account.ctx, map[string][]jsonx.Value{}, jsonx.Obj()
	whoami, whoamiErr := a.client.Do(ctx, api.Request{Path: "/whoami"})
	if hasStatus(whoamiErr, http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden) {
		return whoamiErr
	}
	if whoamiErr != nil {
		unavailable = jsonx.Obj("whoami", whoamiErr.Error())
	}
	for i, name := range catalogNames() {
		entries, err := a.catalogList(ctx, name)
		if err != nil && (ctx.Err() != nil || i == 0 && whoamiErr != nil || hasStatus(err, http.StatusNotFound) && !api.IsMissing(err)) {
			return err
		}
		if err != nil {
			unavailable = jsonx.With(unavailable, name, err.Error())
			entries, _ = catalogEntries(account, name)
		}
		lists[name] = entries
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
	return a.locks.with(ctx, catalogLock, func() error { return account.writeAs(files, catalogMode) })
}

const (
	catalogLock = "catalog"
	catalogMode = 0o444 // an edit would save nothing, so it had better fail
)

// isNotInPlan reports whether err says that the account has no such list.
func isNotInPlan(err error) bool {
	return api.IsMissing(err) || hasStatus(err, http.StatusForbidden, http.StatusPaymentRequired)
}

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
	rows, err := a.client.AllRows(ctx, r)
	return jsonx.Map(rows, func(v jsonx.Value) jsonx.Value {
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

// catalogEntries reads a list, and reports whether it could.
func catalogEntries(account folder, name string) ([]jsonx.Value, bool) {
	data, _ := account.read(name+".json", maxCatalogBytes)
	list, _ := jsonx.Parse(data)
	return list.Items(), list.Array() != nil
}

// catalogHas reports whether a list could be had when the catalogue was written.
func catalogHas(account folder, name string) bool {
	data, _ := account.read("account.json", maxCatalogBytes)
	info, _ := jsonx.Parse(data)
	return !info.IsNull() && info.Get("unavailable").Get(name).IsNull()
}

// writeCatalogList replaces the list of a kind. The caller holds the catalogue's lock.
func writeCatalogList(account folder, kind *resource.Kind, entries []jsonx.Value) error {
	return account.writeAs(map[string][]byte{kind.Name + ".json": jsonx.Pretty(ordjson.ArrayOf(entries...))}, catalogMode)
}

// dropFromCatalog takes out a resource that is gone.
func (a *Account) dropFromCatalog(account folder, ref resource.Ref) error {
	return a.locks.with(account.ctx, catalogLock, func() error {
		entries, ok := catalogEntries(account, ref.Kind.Name)
		if !ok {
			return nil
		}
		return writeCatalogList(account, ref.Kind, jsonx.Filter(entries, func(v jsonx.Value) bool { return v.Get("key").Str() != ref.Key }))
	})
}

// updateCatalog brings the entries of some resources up to date, without listing
// the kind again unless a script has spoilt its file.
func (a *Account) updateCatalog(account folder, kind *resource.Kind, changed []jsonx.Value) error {
	return a.locks.with(account.ctx, catalogLock, func() (err error) {
		entries, ok := catalogEntries(account, kind.Name)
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
		return writeCatalogList(account, kind, entries)
	})
}
