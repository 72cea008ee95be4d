package knock

import (
	"net/http"
	"strings"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/knock/internal/api"
	"github.com/vbash-dev/vbash/knock/internal/jsonx"
)

// recordTrees are the subcommands about recipients, and what decides whether they are notified.
func (a *Account) recordTrees() []commands.Tree {
	list := func(name, args, summary, columns, route string, filters ...filter) commands.Tree {
		return a.list(listing{name: name, args: args, summary: summary + ", under .entries.", columns: columns,
			sizeParam: "page_size", request: runtime(route), filters: filters})
	}
	const schedules, subscriptions = "id workflow recipient.id next_occurrence_at", "object.collection object.id recipient.id"
	byWorkflow, byTenant := textFilter("workflow", "workflow", "of the workflow with this key"), textFilter("tenant", "tenant", "for this tenant")
	ofWorkflow := byWorkflow
	ofWorkflow.Required = true
	users := list("list", "", "List them", "id name email", "users")
	users.Details = "Knock has no search: filter --all with jq."
	return []commands.Tree{
		group("users user", "The people who can be notified.", users,
			a.getter("get", "ID", "Print one, with all its properties.", runtime("users/*")),
			a.getter("preferences", "ID", "Print what one has opted out of: a default set, and any for a tenant.", runtime("users/*/preferences")),
			list("subscriptions", "ID", "List the objects that one is subscribed to", subscriptions, "users/*/subscriptions"),
			list("schedules", "ID", "List one's schedules", schedules, "users/*/schedules", byWorkflow, byTenant)),
		group("tenants tenant", "The groups that users belong to, each with its branding and default preferences.",
			list("list", "", "List them", "id name", "tenants"),
			a.getter("get", "ID", "Print one.", runtime("tenants/*"))),
		group("objects object", "The things that can be notified or subscribed to. schemas.json names the collections.",
			list("list", "COLLECTION", "List those of a collection", "id properties.name", "objects/*"),
			a.getter("get", "COLLECTION ID", "Print one.", runtime("objects/*/*")),
			a.getter("preferences", "COLLECTION ID", "Print one's preferences.", runtime("objects/*/*/preferences")),
			list("subscriptions", "COLLECTION ID", "List who is subscribed to one", subscriptions, "objects/*/*/subscriptions"),
			list("schedules", "COLLECTION ID", "List one's schedules", schedules, "objects/*/*/schedules", byWorkflow, byTenant)),
		group("schedules schedule", "When workflows run by themselves.",
			list("list", "", "List those of a workflow", schedules, "schedules", ofWorkflow, byTenant)),
	}
}

const noClock = "only a local account has a clock that can be read or moved"

func (a *Account) clockTree() commands.Tree {
	return group("clock", "The clock of a local account, on which delays, batches and throttles run.",
		a.getter("get", "", "Print the time, and how many runs wait.", localOnly(management("clock"), noClock)),
		a.leaf(commands.Tree{Name: "advance", Args: "DURATION",
			Summary: "Move it on for good, by 90m, 24h or 7d, and carry out the runs that fall due." + needsHost}, (*call).advanceClock))
}

func (c *call) advanceClock() error {
	span, ok := parseSpan(c.in.Args[0])
	if !ok || span.Seconds() < 1 {
		return c.in.Errorf("invalid duration '%s': want one such as 90m, 24h or 7d", c.in.Args[0])
	}
	r, err := localOnly(management("clock/advance"), noClock)(c)
	if err != nil {
		return err
	}
	r.Body = jsonx.Obj("seconds", int(span.Seconds()))
	return c.printing(c.effect(Effect{Action: "send", Description: "move the local account's clock on by " + c.in.Args[0]}, r, nil))
}

// markTree lets a test play the recipient, so that a condition on a message can be tried both ways.
func (a *Account) markTree() commands.Tree {
	as := commands.Flag{Name: "as", Required: true, Choices: strings.Fields("seen read interacted archived"), Help: "what the recipient did"}
	return a.leaf(commands.Tree{Name: "mark", Args: "ID", Flags: []commands.Flag{as},
		Summary: "Act as its recipient, on a local account." + needsHost}, func(c *call) error {
		r, err := localOnly(runtime("messages/*/"+c.in.String("as")), "only on a local account can a message be marked for its recipient")(c)
		if err != nil {
			return err
		}
		return c.printing(c.effect(Effect{Action: "send", Description: "mark the message " + c.in.Args[0] + " as " + c.in.String("as")}, r, nil))
	})
}

func (a *Account) deleteBranchTree() commands.Tree {
	return a.leaf(commands.Tree{Name: "delete", Args: "SLUG", Summary: "Delete one, with its drafts and commits." + needsHost}, func(c *call) error {
		r := api.Request{Method: http.MethodDelete, Path: c.path("branches/*"), Scope: api.Scope{Environment: c.asked().Environment}}
		_, err := c.effect(Effect{Action: "delete", Description: "delete the branch " + c.in.Args[0]}, r, nil)
		return c.printing(jsonx.Obj("result", "success"), err)
	})
}
