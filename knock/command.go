package knock

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/knock/internal/api"
	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

// Command returns the knock command, for a sandbox's Config.Commands.
func (a *Account) Command() commands.Command {
	command := a.tree().Command()
	run := command.Run
	command.Run = func(ctx context.Context, p *commands.Process) error {
		// The official CLI's "knock commit -m TEXT" has no verb.
		if args := p.Args[1:]; len(args) > 1 && args[0] == "commit" && strings.HasPrefix(args[1], "-") && args[1] != "--help" && args[1] != "-h" {
			with := *p
			with.Args = slices.Insert(slices.Clone(p.Args), 2, "create")
			p = &with
		}
		return run(ctx, p)
	}
	return command
}

// Prompt describes the account's folder and the knock command, for a system prompt.
func (a *Account) Prompt() string {
	return fmt.Sprintf(`The Knock account is the folder %s (environment %s).
Start from its catalogue, which is read-only: account.json, channels.json, variables.json, schemas.json (how users, tenants and objects are modelled), and KIND.json for each KIND: workflows, layouts, partials, audiences, guides, message-types, translations, broadcasts.
A resource has files only once it is loaded: KIND/KEY/, with a main JSON file in which each "field@" is the relative path of the file that holds that field, such as steps/REF/template.html. A translation is translations/LOCALE/[NAMESPACE.]LOCALE.json. Templates are Liquid. "__readonly" is never saved. A new folder makes a new resource. Edits change nothing until the resource is upserted, which saves a draft.

The knock command prints JSON; add --help to any part of it.
knock KIND list | get KEY | pull KEY... | validate KEY... | push KEY...   (pull loads, push upserts; mend their warnings)
knock workflows|broadcasts preview KEY --step REF --recipient ID [--data JSON];  knock partials|layouts preview KEY   (renders the files, saved or not; look before you save)
knock status;  knock diff [KIND/KEY] [--uncommitted];  knock revert KIND/KEY [--uncommitted]
knock messages list [--workflow KEY --status S --user ID --channel KEY --since 24h] | get ID | content ID | events ID | delivery_logs ID
knock workflow_runs list [--workflow KEY --has-errors --user ID --since 7d] | get ID
knock api_logs list [--status failure --path TEXT] | get ID   (only on a local account)
knock users list | get ID | preferences ID | subscriptions ID | schedules ID;  knock tenants|objects|schedules list
knock workflows run KEY --recipients ID --data JSON   (sends; a local account delivers nothing, and has: knock clock advance 24h)
knock audiences members KEY;  knock commits list;  knock catalog   (refreshes the catalogue)
A list is one page, unless --all is given. Its rows are under .items for messages, runs and logs, and else under .entries; --format ndjson or table prints just the rows.
Committing, promoting, activating, sending and deleting are refused unless the host allows them.
`, a.dir, strings.TrimSuffix(a.scope.Environment+", branch "+a.scope.Branch, ", branch "))
}

func (a *Account) tree() commands.Tree {
	subcommands := slices.Concat(jsonx.Map(resource.Kinds(), a.kindTree), a.runtimeTrees(), a.recordTrees(), a.accountTrees(), a.folderTrees())
	slices.SortFunc(subcommands, func(x, y commands.Tree) int { return strings.Compare(x.Name, y.Name) })
	return commands.Tree{
		Name:    "knock",
		Summary: "Query a Knock account, and move its resources to and from files.",
		Details: "The files are under " + a.dir + ", whatever the working directory is.",
		Flags: []commands.Flag{
			{Name: "environment", Help: "the environment to ask, if not " + a.scope.Environment},
			{Name: "branch", Help: "a branch of the development environment"},
			{Name: "json", Type: commands.BoolFlag, Help: "print JSON, which is the default"},
		},
		Subcommands: subcommands,
	}
}

// call is one run of the knock command.
type call struct {
	*Account
	ctx context.Context
	p   *commands.Process
	in  *commands.Input
}

// leaf makes t run f.
func (a *Account) leaf(t commands.Tree, f func(*call) error) commands.Tree {
	t.Run = func(ctx context.Context, p *commands.Process, in *commands.Input) error {
		return f(&call{a, ctx, p, in})
	}
	return t
}

// asked is the scope that the command line chooses.
func (c *call) asked() api.Scope {
	scope := c.scope
	if environment := c.in.String("environment"); environment != "" && environment != scope.Environment {
		scope = api.Scope{Environment: environment}
	}
	if c.in.Has("branch") {
		scope.Branch = c.in.String("branch")
	}
	return scope
}

// show makes a request, and prints the reply.
func (c *call) show(r api.Request) error {
	v, err := c.client.Do(c.ctx, r)
	if err != nil {
		return err
	}
	return c.print(v)
}

func (c *call) print(v jsonx.Value) error {
	_, err := c.p.Stdout.Write(jsonx.Pretty(v))
	return err
}

// report prints what was done, even if the rest failed with err.
func (c *call) report(results []Result, err error) error {
	if len(results) == 0 && err != nil {
		return err
	}
	encoder := json.NewEncoder(c.p.Stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if writeErr := encoder.Encode(results); err == nil {
		err = writeErr
	}
	return err
}
