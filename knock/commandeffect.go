package knock

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/knock/internal/api"
	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

const needsHost = " Refused unless the host allows it."

// printing prints a reply, unless it comes with an error.
func (c *call) printing(v jsonx.Value, err error) error {
	if err != nil {
		return err
	}
	return c.print(v)
}

func commitMessageFlag() commands.Flag {
	return commands.Flag{Name: "commit-message", Short: "m", Help: "the commit's message"}
}

func (a *Account) commitsTree() commands.Tree {
	narrow := []filter{
		{"resource_type", commands.Flag{Name: "resource-type", Help: "only of this type",
			Choices: strings.Fields("audience email_layout guide message_type partial translation workflow")}},
		textFilter("resource-id", "resource_id", "only of the resource with this key; needs --resource-type"),
	}
	promoted := filter{"promoted", commands.Flag{Name: "promoted", Choices: []string{"true", "false"}, Help: "only those that are, or are not, in the next environment"}}
	noPrompt := commands.Flag{Name: "force", Type: commands.BoolFlag, Help: "accepted for the official CLI's sake; there is no prompt to skip"}
	return group("commits commit", "The history of versioned resources.",
		a.list(listing{summary: "List them, newest first, under .entries.", request: management("commits"), sizeParam: "limit",
			columns: "id resource.type resource.identifier commit_message created_at", filters: append(narrow, promoted)}),
		a.getter("get", "ID", "Print one.", accountWide("commits/*")),
		a.leaf(commands.Tree{Name: "create", Summary: "Commit every draft, whoever saved it, unless narrowed." + needsHost,
			Flags: []commands.Flag{commitMessageFlag(), narrow[0].Flag, narrow[1].Flag, noPrompt}}, func(c *call) error {
			return c.printing(c.commit(c.narrowed("every draft")))
		}),
		a.leaf(commands.Tree{Name: "promote", Summary: "Promote every commit, unless narrowed." + needsHost, Flags: []commands.Flag{
			{Name: "to", Required: true, Help: "the environment to promote to"}, narrow[0].Flag, narrow[1].Flag, noPrompt,
		}}, (*call).promote))
}

func selection(resourceType, id string) url.Values {
	return url.Values{"resource_type": {resourceType}, "resource_id": {id}}
}

// narrowed returns the query that the flags make, and words for what it selects.
func (c *call) narrowed(all string) (string, url.Values) {
	query := url.Values{}
	for _, flag := range []string{"resource-type", "resource-id"} {
		if c.in.Has(flag) {
			query.Set(strings.ReplaceAll(flag, "-", "_"), c.in.String(flag))
		}
	}
	if len(query) == 0 {
		return all, query
	}
	return strings.TrimSpace(all + " of " + query.Get("resource_type") + " " + query.Get("resource_id")), query
}

// checkSelection refuses what a server might take to mean everything.
func checkSelection(query url.Values) error {
	if query.Has("resource_id") && (query.Get("resource_id") == "" || !query.Has("resource_type")) {
		return errors.New("--resource-id must not be empty, and needs --resource-type")
	}
	return nil
}

func (c *call) commit(what string, query url.Values) (jsonx.Value, error) {
	if err := checkSelection(query); err != nil {
		return jsonx.Value{}, err
	}
	if c.in.Has("commit-message") {
		query.Set("commit_message", c.in.String("commit-message"))
	}
	r := api.Request{Path: "/commits", Scope: c.asked(), Query: query}
	return c.effect(Effect{Action: "commit", Description: "commit " + what}, r, c.commitDetails(query))
}

func (c *call) promote() error {
	to := c.in.String("to")
	what, query := c.narrowed("every commit")
	if err := checkSelection(query); err != nil {
		return err
	}
	query.Set("to_environment", to)
	r := api.Request{Path: "/commits/promote", Query: query}
	if to == c.asked().Environment { // a merge of the branch
		r.Scope.Branch = c.asked().Branch
	}
	return c.printing(c.effect(Effect{Action: "promote", Environment: to, Description: "promote " + what + " to " + to}, r, c.promotionDetails(query, to)))
}

// kindExtras are the subcommands that only some kinds have.
func (a *Account) kindExtras(kind *resource.Kind) []commands.Tree {
	// act makes a subcommand for the route of the same name under a resource.
	act := func(action, verb, summary string, body func(*call) (jsonx.Value, error), flags ...commands.Flag) commands.Tree {
		return a.leaf(commands.Tree{Name: verb, Args: "KEY", Summary: summary + needsHost, Flags: flags}, func(c *call) error {
			ref, err := c.parseKey(kind, c.in.Args[0])
			if err != nil {
				return err
			}
			if err := checkBranch(c.asked(), kind); err != nil {
				return err
			}
			r := api.ResourceRequest(c.asked(), ref, verb)
			if r.Body, err = body(c); err != nil {
				return err
			}
			description := verb + " " + ref.String()
			if len(r.Body.Members()) > 0 {
				description += " with " + r.Body.String()
			}
			return c.printing(c.effect(Effect{Action: action, Description: description}, r, c.resourceDetails(ref)))
		})
	}
	activate := act("activate", "activate", "Turn one on or off at once, with no commit.",
		func(c *call) (jsonx.Value, error) { return jsonx.Obj("status", c.in.String("status") == "true"), nil },
		commands.Flag{Name: "status", Default: "true", Choices: []string{"true", "false"}, Help: "whether it is to be active"})
	switch kind {
	case resource.Workflow:
		return []commands.Tree{activate, act("send", "run", "Run the draft, which really sends.", (*call).runBody,
			commands.Flag{Name: "recipients", Type: commands.StringsFlag, Required: true, Help: "the ids of users"},
			commands.Flag{Name: "data", Help: "the trigger's data, a JSON object"},
			commands.Flag{Name: "actor", Help: "the id of the user who acts"},
			commands.Flag{Name: "tenant", Help: "the id of a tenant"})}
	case resource.Guide:
		return []commands.Tree{activate}
	case resource.Broadcast:
		return []commands.Tree{
			act("send", "send", "Send one to its audience now.", func(*call) (jsonx.Value, error) { return jsonx.Obj(), nil }),
			act("send", "cancel", "Make a scheduled one a draft again.", func(*call) (jsonx.Value, error) { return jsonx.Value{}, nil }),
		}
	case resource.Audience:
		return []commands.Tree{a.list(listing{name: "members", args: "KEY", summary: "List the users in one, under .entries.",
			columns: "user_id user.name user.email added_at", request: runtime("audiences/*/members")})}
	}
	return nil
}

func (c *call) runBody() (jsonx.Value, error) {
	body, err := c.triggerFlags("actor", "tenant")
	return jsonx.Merge(jsonx.Obj("recipients", c.in.Strings("recipients")), body), err
}

// triggerFlags reads --data and the named flags into the fields of a request.
func (c *call) triggerFlags(names ...string) (jsonx.Value, error) {
	body := jsonx.Obj()
	if c.in.Has("data") {
		data, _ := jsonx.Parse([]byte(c.in.String("data")))
		if data.Object() == nil {
			return body, c.in.Errorf("--data must be a JSON object")
		}
		body = jsonx.With(body, "data", data)
	}
	for _, name := range names {
		if c.in.Has(name) {
			body = jsonx.With(body, name, c.in.String(name))
		}
	}
	return body, nil
}

// archiveTree is the subcommand that removes a resource. For most kinds it can only say that Knock has no route.
func (a *Account) archiveTree(kind *resource.Kind) commands.Tree {
	tree := commands.Tree{Name: "archive", Aliases: []string{"delete"}, Args: "KEY", Summary: "Remove one from every environment." + needsHost}
	if kind == resource.Audience || kind == resource.Guide {
		return a.leaf(tree, func(c *call) error { return c.archive(kind) })
	}
	tree.Summary = "Not possible: Knock has no route for it."
	return a.leaf(tree, func(*call) error {
		return fmt.Errorf("Knock has no route that deletes or archives a %s; a person can do it in the dashboard", kind.Singular)
	})
}

func (c *call) archive(kind *resource.Kind) error {
	ref, err := c.parseKey(kind, c.in.Args[0])
	if err != nil {
		return err
	}
	if c.asked().Branch != "" {
		return fmt.Errorf("%s: archiving reaches every environment, so it is not done from a branch", ref)
	}
	r := api.ResourceRequest(c.asked(), ref)
	r.Method = http.MethodDelete
	if kind == resource.Guide { // this route takes no environment
		r.Scope = api.Scope{}
	}
	effect := Effect{Action: "delete", Environment: c.asked().Environment, Description: "archive " + ref.String() + " in every environment"}
	reply, err := c.effect(effect, r, c.resourceDetails(ref))
	if err != nil {
		return about(ref, err)
	}
	// Its files stay, as the only copy. They are not pushed again without --force.
	return c.printing(reply, c.dropFromCatalog(c.folder(c.ctx, c.p.FS), ref))
}
