// Package knockplugin gives an [agent.Agent] a Knock account: its files, the knock
// command, the tools load_resources and upsert_resource, and skills for the common jobs.
package knockplugin

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/vbash-dev/vbash/agent"
	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/knock"
	"github.com/vbash-dev/vbash/vfs"
)

//go:embed skills
var embedded embed.FS

// New opens the account. A commit, promotion, activation, send or deletion has to pass
// cfg.Allow, if that is set, and then [agent.Permit], with the action's name.
func New(cfg knock.Config) (agent.Plugin, error) {
	ask, beforeSave := cfg.Allow, cfg.BeforeSave
	cfg.BeforeSave = func(ctx context.Context, resource, digest string) error {
		if beforeSave != nil {
			if err := beforeSave(ctx, resource, digest); err != nil {
				return err
			}
		}
		return agent.Intend(ctx, "save "+resource, digest)
	}
	cfg.Allow = func(ctx context.Context, effect knock.Effect) error {
		if ask != nil {
			if err := ask(ctx, effect); err != nil {
				return err
			}
		}
		return agent.PermitShowing(ctx, effect.Action, effect.Description, func() (string, error) {
			details, err := knock.Details(ctx)
			return fmt.Sprintf("In the environment %s\n%s", effect.Environment, details), err
		})
	}
	cfg.AfterSave = reporting(cfg.AfterSave)
	account, err := knock.New(cfg)
	if err != nil {
		return agent.Plugin{}, err
	}
	skills, err := fs.Sub(embedded, "skills")
	return agent.Plugin{
		Prompt: "You work on a customer's account at Knock, which sends their product's notifications.\n" + account.Prompt(),
		Dir:    account.Dir(), Commands: []commands.Command{account.Command()}, Skills: skills,
		Setup: account.WriteCatalog, Refresh: account.WriteCatalog,
		Label: label(cfg), Bookkeeping: path.Join(account.Dir(), ".knock"),
		Tools: []agent.Tool{loadTool(account), upsertTool(account)},
	}, err
}

func label(cfg knock.Config) string {
	account := "Local sample account"
	if cfg.Token != "" {
		account = "Knock account at " + cmp.Or(cfg.ManagementURL, "knock.app")
	}
	text := account + ", " + cmp.Or(cfg.Environment, "development")
	if cfg.Branch != "" {
		text += ", branch " + cfg.Branch
	}
	return text
}

// reporting shows each save to the people who watch the run, and then calls next, if there is one.
func reporting(next func(context.Context, knock.Change)) func(context.Context, knock.Change) {
	return func(ctx context.Context, change knock.Change) {
		var previews []agent.Preview
		for _, email := range change.Emails {
			previews = append(previews, agent.Preview{Title: email.Subject, HTML: email.HTML})
		}
		_ = agent.Report(ctx, change.Resource, change.Diff, previews...) // The save stands all the same.
		if next != nil {
			next(ctx, change)
		}
	}
}

func loadTool(account *knock.Account) agent.Tool {
	return agent.Tool{
		Name:        "load_resources",
		Description: "Write resources of the account into the sandbox as files, so that you can read and edit them. Load all that you need in one call.",
		Schema: json.RawMessage(`{"type":"object","properties":{
			"resources":{"type":"array","minItems":1,"items":{"type":"string"},"description":"Each is KIND/KEY, such as workflows/welcome, or KIND for all of that kind."},
			"force":{"type":"boolean","description":"Discard edits that were not upserted."}},"required":["resources"],"additionalProperties":false}`),
		Run: func(ctx context.Context, files vfs.FS, input json.RawMessage) (string, error) {
			var in struct {
				Resources []string
				Force     bool
			}
			if err := json.Unmarshal(input, &in); err != nil {
				return "", err
			}
			results, err := account.Load(ctx, files, in.Resources, knock.Options{Force: in.Force})
			return describe(results...), err
		},
	}
}

func upsertTool(account *knock.Account) agent.Tool {
	return agent.Tool{
		Name: "upsert_resource",
		Description: "Check the files of one resource, new or edited, and save it to the account as a draft. " +
			"An error names the file and the field to mend, and saves nothing. A warning is a likely mistake in what was saved: mend it too.",
		Schema: json.RawMessage(`{"type":"object","properties":{
			"resource":{"type":"string","description":"KIND/KEY, such as workflows/welcome."},
			"force":{"type":"boolean","description":"Overwrite what someone else changed since the load. Only if the user says so."}},
			"required":["resource"],"additionalProperties":false}`),
		Run: func(ctx context.Context, files vfs.FS, input json.RawMessage) (string, error) {
			var in struct {
				Resource string
				Force    bool
			}
			if err := json.Unmarshal(input, &in); err != nil {
				return "", err
			}
			result, err := account.Upsert(ctx, files, in.Resource, knock.Options{Force: in.Force})
			if err != nil {
				return "", err
			}
			if result.Status == "unchanged" { // as after a crash that followed the save
				result.Status = "saved; the account already had exactly this content"
			}
			return describe(result), nil
		},
	}
}

func describe(results ...knock.Result) string {
	var text strings.Builder
	for _, r := range results {
		fmt.Fprintf(&text, "%s: %s. In %s: %s\n", r.Resource, r.Status, r.Dir, strings.Join(r.Files, ", "))
		for _, warning := range r.Warnings {
			fmt.Fprintf(&text, "  warning: %s\n", warning)
		}
	}
	return text.String()
}
