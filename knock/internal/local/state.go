// Package local is a Knock account that lives in one file, behind the routes of
// Knock's management and runtime APIs. It validates as Knock documents that it
// does, and carries out runs on its own clock. It delivers nothing, and calls nothing outside.
package local

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

// Value is a JSON value.
type Value = jsonx.Value

// The environments, in the order in which changes are promoted.
const (
	development = "development"
	production  = "production"
)

// state is the stored format. Once a store has published one, it is not changed.
type state struct {
	Format   string `json:"format"`
	Version  int    `json:"version"`
	Revision string `json:"revision"` // differs after each write

	Name      string    `json:"name"`
	Slug      string    `json:"slug"`
	CreatedAt time.Time `json:"created_at"`
	Channels  []Value   `json:"channels"`
	Variables []Value   `json:"variables"`
	Schemas   []Value   `json:"schemas"`
	// Spaces has each environment by its slug, and each branch as "development/slug".
	Spaces  map[string]*space `json:"spaces"`
	Commits []commit          `json:"commits,omitempty"` // oldest first
	// ClockAhead is how far the account's clock has been moved on.
	ClockAhead time.Duration `json:"clock_ahead,omitempty"`
}

// space is an environment or a branch. Its maps are keyed as "workflows/key".
type space struct {
	Branch    Value            `json:"branch"` // null for an environment
	Drafts    map[string]Value `json:"drafts"`
	Committed map[string]Value `json:"committed"`
	Active    map[string]bool  `json:"active"`

	Users    []Value            `json:"users,omitempty"`
	Members  map[string][]Value `json:"members,omitempty"` // of static audiences, by key
	Messages []message          `json:"messages,omitempty"`
	Runs     []Value            `json:"runs,omitempty"` // with their events
	APILogs  []Value            `json:"api_logs,omitempty"`

	Tenants       []Value            `json:"tenants,omitempty"`
	Objects       []Value            `json:"objects,omitempty"`
	Preferences   map[string][]Value `json:"preferences,omitempty"` // the sets of each user
	Subscriptions []Value            `json:"subscriptions,omitempty"`
	Schedules     []Value            `json:"schedules,omitempty"`

	Waiting   []*run              `json:"waiting,omitempty"` // the soonest first
	Throttles map[string]throttle `json:"throttles,omitempty"`
}

type message struct {
	Message      Value   `json:"message"`
	Content      Value   `json:"content"`
	Events       []Value `json:"events"`
	DeliveryLogs []Value `json:"delivery_logs"`
	Activities   []Value `json:"activities,omitempty"` // only of a batch
}

type commit struct {
	Commit   Value  `json:"commit"`
	Space    string `json:"space"`
	Resource string `json:"resource"`
	Snapshot Value  `json:"snapshot"`
	Promoted bool   `json:"promoted"`
}

func newSpace() *space {
	return &space{Drafts: map[string]Value{}, Committed: map[string]Value{}, Active: map[string]bool{}}
}

// view is a space as a request sees it.
type view struct {
	*space
	name        string // its key in Spaces
	environment string
	parent      *space // the environment: the space itself, unless it is a branch
}

// view returns the named space, which must exist.
func (s *state) view(name string) view {
	environment, _, _ := strings.Cut(name, "/")
	return view{s.Spaces[name], name, environment, s.Spaces[environment]}
}

// layers lists where a resource may be, nearest first. A branch shows what its
// environment has committed, until it changes that itself.
func (v view) layers(drafts bool) []map[string]Value {
	if drafts {
		return []map[string]Value{v.Drafts, v.Committed, v.parent.Committed}
	}
	return []map[string]Value{v.Committed, v.parent.Committed}
}

// lookup returns a resource, or null.
func (v view) lookup(ref resource.Ref, drafts bool) Value {
	for _, layer := range v.layers(drafts) {
		if found, ok := layer[ref.String()]; ok {
			return v.present(ref, found)
		}
	}
	return Value{}
}

// present adds what belongs to the environment and not to a version.
func (v view) present(ref resource.Ref, stored Value) Value {
	stored = jsonx.With(stored, "environment", v.environment)
	if !slices.Contains(ref.Kind.Status, "active") {
		return stored
	}
	active := ref.Kind == resource.Workflow
	for _, s := range []*space{v.parent, v.space} {
		if set, ok := s.Active[ref.String()]; ok {
			active = set
		}
	}
	return jsonx.With(stored, "active", active && !resource.IsTakenDown(stored))
}

// all returns the resources of a kind, in the order of their keys.
func (v view) all(kind *resource.Kind, drafts bool) []Value {
	var names []string
	for _, layer := range v.layers(drafts) {
		names = slices.AppendSeq(names, maps.Keys(layer))
	}
	slices.Sort(names)
	var found []Value
	for _, name := range slices.Compact(names) {
		if ref := parseRef(name); ref.Kind == kind {
			found = append(found, v.lookup(ref, drafts))
		}
	}
	return found
}

func parseRef(name string) resource.Ref {
	kind, key, _ := strings.Cut(name, "/")
	return resource.Ref{Kind: resource.Named(kind), Key: key}
}
