// Package knock shows a Knock account to an agent as files, and gives it a knock
// command for what is not a file.
//
// An [Account] writes a catalogue into a sandbox's file system, loads resources as
// bundles of JSON and templates, and upserts them when they have been edited. All
// that it remembers of a sandbox is in that sandbox's files, so one Account serves
// any number of them, and a restored snapshot carries on where it was.
//
// Without a token, the account is a local one with sample data, which delivers nothing.
package knock

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/knock/internal/api"
)

// Config says which account to use and what may be done to it. The zero Config is
// a local account in memory.
type Config struct {
	// Token is a service token. It stays in the host: no script can read it.
	Token       string
	Environment string // default "development", the only one that takes upserts
	Branch      string
	Dir         string // the account's folder in each sandbox; default /account

	// Allow is asked just before the knock command commits, promotes, activates,
	// sends or deletes, and refuses by returning an error. Nil refuses them all.
	Allow func(ctx context.Context, effect Effect) error
	// BeforeSave, if set, is asked just before an upsert writes a resource such as
	// "workflows/welcome". The digest is a hash of the content.
	BeforeSave func(ctx context.Context, resource, digest string) error
	// AfterSave, if set, is told what each save changed.
	AfterSave func(ctx context.Context, change Change)

	// These apply with a Token. The URLs have no /v1, and default to Knock's. If
	// only ManagementURL is set it serves both APIs, as a [LocalHandler] does.
	ManagementURL, RuntimeURL string
	HTTPClient                *http.Client

	// These apply to the local account.
	DataDir string           // a folder of the host, which processes may share; empty means memory
	Now     func() time.Time // its clock; default time.Now
	// Sample is what a new account starts as: "" for the shop of the skills' examples,
	// or "evals" for the same shop with other faults to find.
	Sample string
}

// Account is a Knock account. It is safe for concurrent use.
type Account struct {
	client     *api.Client
	scope      api.Scope
	dir        string
	allow      func(context.Context, Effect) error
	beforeSave func(ctx context.Context, resource, digest string) error
	afterSave  func(context.Context, Change)
	locks      locks
}

// New opens an account. It makes no request.
func New(cfg Config) (*Account, error) {
	a := &Account{
		scope:      api.Scope{Environment: cmp.Or(cfg.Environment, "development"), Branch: cfg.Branch},
		dir:        path.Clean(cmp.Or(cfg.Dir, "/account")),
		allow:      cfg.Allow,
		beforeSave: cfg.BeforeSave,
		afterSave:  cfg.AfterSave,
	}
	if !path.IsAbs(a.dir) {
		return nil, fmt.Errorf("knock: Dir %q is not absolute", cfg.Dir)
	}
	var err error
	if cfg.Token == "" {
		a.client, err = localClient(cfg)
	} else {
		a.client, err = remoteClient(cfg)
	}
	if err != nil {
		return nil, err
	}
	a.client.Charge = charge
	return a, nil
}

func remoteClient(cfg Config) (*api.Client, error) {
	c := &api.Client{
		ManagementURL: strings.TrimRight(cmp.Or(cfg.ManagementURL, "https://control.knock.app"), "/"),
		RuntimeURL:    strings.TrimRight(cmp.Or(cfg.RuntimeURL, cfg.ManagementURL, "https://api.knock.app"), "/"),
		Token:         strings.TrimSpace(cfg.Token),
		HTTP:          cmp.Or(cfg.HTTPClient, http.DefaultClient),
	}
	if strings.HasPrefix(c.Token, "sk_") || strings.HasPrefix(c.Token, "pk_") {
		return nil, errors.New("knock: the token is an API key; a service token (knock_st_...) is needed")
	}
	for _, origin := range []string{c.ManagementURL, c.RuntimeURL} {
		u, err := url.Parse(origin)
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || strings.HasSuffix(u.Path, "/v1") {
			return nil, fmt.Errorf("knock: %q is not an origin such as http://127.0.0.1:4010, without /v1", origin)
		}
	}
	return c, nil
}

// Dir returns the account's folder in a sandbox.
func (a *Account) Dir() string { return a.dir }

// charge checks that size bytes of JSON, and what is made of them, fit the budget
// of the script that asked for them, if one did.
func charge(ctx context.Context, size int) {
	if budget.From(ctx) != nil {
		m := budget.NewMeter(ctx)
		defer m.Release()
		m.Room(8 * size)
	}
}
