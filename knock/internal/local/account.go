package local

import (
	"maps"
	"net/http"
	"slices"

	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

func (c *call) whoami() (Value, error) {
	return jsonx.Obj("account_name", c.Name, "account_slug", c.Slug, "type", "service_token", "service_token_name", "Local",
		"account_features", jsonx.Obj("translations_allowed", true, "data_retention_days", 30),
		"local_account", true), nil // tells a client that the routes Knock lacks are here
}

func (c *call) environments() []Value {
	environment := func(order int, slug, name string) Value {
		return jsonx.Obj("slug", slug, "name", name, "order", order, "owner", "system", "created_at", c.CreatedAt, "updated_at", c.CreatedAt)
	}
	return []Value{environment(0, development, "Development"), environment(1, production, "Production")}
}

func (c *call) variables() []Value {
	return jsonx.Filter(c.Variables, func(v Value) bool { return c.wants("type", v.Get("type").Str()) })
}

func (c *call) listSchemas() (Value, error) {
	schemas := jsonx.Filter(c.Schemas, func(v Value) bool { return c.wants("item_type", v.Get("item_type").Str()) })
	return jsonx.Obj("entries", schemas, "page_info", c.pageInfo(len(schemas))), nil
}

func (c *call) branches() []Value {
	var branches []Value
	for _, name := range slices.Sorted(maps.Keys(c.Spaces)) {
		if v := c.state.view(name); !v.Branch.IsNull() && v.environment == c.environment {
			branches = append(branches, v.Branch)
		}
	}
	return branches
}

func (c *call) branchName() string { return c.environment + "/" + c.param("key") }

func (c *call) createBranch() (Value, error) {
	switch {
	case c.environment != development:
		return Value{}, invalid("environment", "must be development: no other environment has branches")
	case !resource.IsPlain(c.param("key")):
		return Value{}, invalid("slug", "has invalid format")
	case c.Spaces[c.branchName()] != nil:
		return Value{}, invalid("slug", "has already been taken")
	}
	branch := newSpace()
	branch.Branch = jsonx.Obj("slug", c.param("key"), "created_at", c.now, "updated_at", c.now)
	c.Spaces[c.branchName()], c.status = branch, http.StatusCreated
	return branch.Branch, nil
}

func (c *call) deleteBranch() (Value, error) {
	if c.Spaces[c.branchName()] == nil {
		return Value{}, missing(c.param("key"))
	}
	delete(c.Spaces, c.branchName())
	c.Commits = slices.DeleteFunc(c.Commits, func(m commit) bool { return m.Space == c.branchName() })
	c.status = http.StatusNoContent
	return Value{}, nil
}

// rebaseBranch has nothing to move, since a branch always shows its environment's
// latest commits where it has none of its own.
func (c *call) rebaseBranch() (Value, error) {
	branch := c.Spaces[c.branchName()]
	if branch == nil {
		return Value{}, missing(c.param("key"))
	}
	branch.Branch = jsonx.With(branch.Branch, "updated_at", c.now)
	return branch.Branch, nil
}
