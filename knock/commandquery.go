package knock

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/knock/internal/api"
	"github.com/vbash-dev/vbash/knock/internal/jsonx"
)

type requester = func(*call) (api.Request, error)

// path fills each "*" of a route with the next operand.
func (c *call) path(route string) string {
	parts, operands := strings.Split(route, "/"), c.in.Args
	for i, part := range parts {
		if part == "*" {
			parts[i], operands = operands[0], operands[1:]
		}
	}
	return api.Path(parts...)
}

func management(route string) requester {
	return func(c *call) (api.Request, error) { return api.Request{Path: c.path(route), Scope: c.asked()}, nil }
}

// accountWide is for a route of the management API that takes no environment.
func accountWide(route string) requester {
	return func(c *call) (api.Request, error) { return api.Request{Path: c.path(route)}, nil }
}

func runtime(route string) requester {
	return func(c *call) (api.Request, error) {
		return api.Request{Path: c.path(route), Scope: c.asked(), Runtime: true}, nil
	}
}

// getter makes a subcommand that prints one reply.
func (a *Account) getter(name, args, summary string, request requester) commands.Tree {
	return a.leaf(commands.Tree{Name: name, Args: args, Summary: summary}, func(c *call) error {
		r, err := request(c)
		if err != nil {
			return err
		}
		return c.show(r)
	})
}

func group(names, summary string, subcommands ...commands.Tree) commands.Tree {
	all := strings.Fields(names)
	return commands.Tree{Name: all[0], Aliases: all[1:], Summary: summary, Subcommands: subcommands}
}

func (a *Account) runtimeTrees() []commands.Tree {
	return []commands.Tree{
		a.messagesTree(),
		group("workflow_runs workflow_run workflow-runs workflow-run runs", "The log of workflow runs, one for each recipient.",
			a.list(listing{
				summary: "List them, newest first, under .items.", request: runtime("workflow_recipient_runs"),
				columns: "id workflow recipient status error_count inserted_at", sizeParam: "page_size",
				filters: append([]filter{
					textFilter("workflow", "workflow", "of the workflow with this key"),
					listFilter("status", "status[]", "with any of these statuses", "queued processing paused completed cancelled"),
					boolFilter("has-errors", "has_errors", "in which a step failed"),
					textFilter("user", "recipient", "for the recipient with this id"),
					textFilter("tenant", "tenant", "for this tenant"),
				}, period("starting_at", "ending_at")...),
			}),
			a.getter("get", "ID", "Print one with its events. ID is a message's .source.workflow_recipient_run_id.", runtime("workflow_recipient_runs/*"))),
		group("api_logs api_log api-logs api-log", "Requests made to the runtime API. Only a local account has a route for them.",
			a.list(listing{
				summary: "List them, newest first, under .items.", request: localOnly(runtime("api_logs"), noAPILogs),
				columns: "id method path status inserted_at", sizeParam: "page_size",
				filters: append([]filter{
					listFilter("status", "status[]", "success, failure, a class such as 4xx, or a code such as 422", ""),
					textFilter("method", "method", "with this method, such as POST"),
					textFilter("path", "path", "whose path holds this text"),
				}, period("inserted_at.gte", "inserted_at.lte")...),
			}),
			a.getter("get", "ID", "Print one.", localOnly(runtime("api_logs/*"), noAPILogs))),
	}
}

func (a *Account) messagesTree() commands.Tree {
	part := func(name, summary, columns string) commands.Tree {
		return a.list(listing{name: name, args: "ID", summary: summary, columns: columns, sizeParam: "page_size", request: runtime("messages/*/" + name)})
	}
	logs := part("delivery_logs", "List what its provider was sent and replied, under .items.", "service_name response.status response.body inserted_at")
	logs.Aliases = []string{"delivery-logs"}
	return group("messages message", "What was sent, to whom, and what became of it.",
		a.list(listing{
			summary: "List them, newest first, under .items.", request: (*call).messagesRequest,
			details: "Example: knock messages list --all --status bounced,undelivered --since 7d | jq -r '.items[].recipient'",
			columns: "id source.key source.step_ref recipient status inserted_at", sizeParam: "page_size",
			filters: append([]filter{
				textFilter("workflow", "source", "from the workflow with this key"),
				listFilter("status", "status[]", "with any of these statuses", "queued sent delivered delivery_attempted undelivered not_sent bounced"),
				listFilter("engagement", "engagement_status[]", "with any of these", "seen unseen read unread archived unarchived link_clicked interacted"),
				textFilter("user", "", "to the user with this id"),
				textFilter("channel", "", "on the channel with this key"),
				textFilter("tenant", "tenant", "for this tenant"),
				listFilter("category", "workflow_categories[]", "from workflows in any of these categories", ""),
				textFilter("run-id", "workflow_run_id", "from the trigger with this workflow_run_id"),
				textFilter("recipient-run-id", "workflow_recipient_run_id", "from the run with this id in workflow_runs"),
				textFilter("trigger-data", "trigger_data", "whose trigger's data holds this JSON object"),
			}, period("inserted_at.gte", "inserted_at.lte")...),
		}),
		a.getter("get", "ID", "Print one.", runtime("messages/*")),
		a.getter("content", "ID", "Print it as it was rendered, under .data.", runtime("messages/*/content")),
		part("events", "List what happened to it, under .items.", "type inserted_at"),
		logs, a.markTree(),
		part("activities", "List the triggers behind it, under .items.", "id data inserted_at"))
}

// messagesRequest does what the route's own filters cannot: it has none for a
// recipient, and knows a channel only by its id.
func (c *call) messagesRequest() (api.Request, error) {
	r := api.Request{Path: "/messages", Scope: c.asked(), Runtime: true}
	if c.in.Has("user") {
		r.Path = api.Path("users", c.in.String("user"), "messages")
	}
	if c.in.Has("channel") {
		channel, err := c.client.Do(c.ctx, api.Request{Path: api.Path("channels", c.in.String("channel"))})
		if err != nil {
			return r, fmt.Errorf("--channel: %w", err)
		}
		r.Query = url.Values{"channel_id": {channel.Get("id").Str()}}
	}
	return r, nil
}

const noAPILogs = "API logs are unavailable: Knock has no public route for them, and shows them only in its dashboard; " +
	"try knock workflow_runs list --has-errors, or knock messages delivery_logs ID"

// localOnly refuses a request, with a reason, unless the account is a local one.
func localOnly(request requester, reason string) requester {
	return func(c *call) (api.Request, error) {
		whoami, err := c.client.Do(c.ctx, api.Request{Path: "/whoami"})
		if err != nil {
			return api.Request{}, err
		}
		if !whoami.Get("local_account").Truthy() {
			return api.Request{}, errors.New(reason)
		}
		return request(c)
	}
}

func (a *Account) accountTrees() []commands.Tree {
	list := func(columns string, request requester) commands.Tree {
		return a.list(listing{summary: "List them, under .entries.", columns: columns, sizeParam: "limit", request: request})
	}
	branches := func(c *call) (api.Request, error) {
		return api.Request{Path: "/branches", Scope: api.Scope{Environment: c.asked().Environment}}, nil
	}
	return []commands.Tree{
		a.leaf(commands.Tree{Name: "whoami", Summary: "Print the account's name and features."}, func(c *call) error {
			v, err := c.client.Do(c.ctx, api.Request{Path: "/whoami"})
			if err != nil {
				return err
			}
			return c.print(jsonx.With(v, "environment", c.asked().Environment))
		}),
		group("channels channel", "The ways in which the account can send.",
			list("key name type provider", accountWide("channels")), a.getter("get", "KEY", "Print one.", accountWide("channels/*"))),
		group("environments environment", "The account's environments, in the order of promotion.",
			list("slug name order", accountWide("environments")), a.getter("get", "SLUG", "Print one.", accountWide("environments/*"))),
		group("variables variable", "What templates read as vars.KEY.",
			list("key type value", management("variables")), a.getter("get", "KEY", "Print one.", accountWide("variables/*"))),
		group("branches branch", "The branches of the development environment.", list("slug updated_at", branches), a.deleteBranchTree()),
		group("schemas schema", "The properties of users, tenants and objects.",
			a.list(listing{summary: "List them, under .entries.", columns: "item_type item_id", request: management("schemas")})),
		a.commitsTree(), a.clockTree(),
	}
}
