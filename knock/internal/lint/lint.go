// Package lint finds the mistakes that Knock accepts, but that would send a blank or
// never match: a name that the account lacks, or a field that Knock does not know.
// It says nothing where it cannot be sure.
package lint

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/liquid"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

// Value is a JSON value.
type Value = jsonx.Value

// Account is what names are looked up in. Each method reports whether it has the list.
type Account interface {
	// Catalog returns "variables", "schemas" or "channels".
	Catalog(name string) ([]Value, bool)
	All(kind *resource.Kind) ([]Value, bool)
}

// Finding is one likely mistake.
type Finding struct {
	Field   jsonx.Path
	At      jsonx.Position // within the field's text, if it is a template
	Message string
}

const (
	maxFindings = 20
	maxChoices  = 25
	maxTime     = 10 * time.Second
)

type checker struct {
	ctx      context.Context
	account  Account
	kind     *resource.Kind
	content  Value
	findings []Finding
	adds     *bool                  // whether a step adds data, once that is known
	texts    map[resource.Ref]Value // of each translation, once they have been read
}

// Check returns what is likely wrong with the content of a resource.
func Check(ctx context.Context, kind *resource.Kind, content Value, account Account) []Finding {
	ctx, cancel := context.WithTimeout(ctx, maxTime)
	defer cancel()
	c := &checker{ctx: ctx, account: account, kind: kind, content: content}
	if kind != resource.Translation {
		c.fields(content, nil, kind.Envelope)
	}
	c.templates()
	c.conditions()
	if ctx.Err() != nil {
		return append(c.findings, Finding{Message: "it is too large for every name to be checked in time"})
	}
	return c.findings
}

// full reports whether there is no room, or no time, for another finding.
func (c *checker) full() bool { return len(c.findings) >= maxFindings || c.ctx.Err() != nil }

// warn records a message, unless it is empty.
func (c *checker) warn(p jsonx.Path, at jsonx.Position, message string) {
	if message != "" && !c.full() {
		c.findings = append(c.findings, Finding{slices.Clone(p), at, message})
	}
}

// unknown words that a name is not among names, or returns "" if it is. It adds the
// nearest of them, or if none is near and they are few, all.
func unknown(name string, names []string, format string) string {
	if slices.Contains(names, name) {
		return ""
	}
	hint := liquid.DidYouMean(name, names)
	if choices := slices.Compact(slices.Sorted(slices.Values(names))); hint == "" && len(choices) > 0 && len(choices) <= maxChoices {
		hint = "; there are " + strings.Join(choices, ", ")
	}
	return fmt.Sprintf(format, name) + hint
}

// misspelt is like unknown for a list that may be incomplete, so it minds only a name that is near one of names.
func misspelt(name string, names []string, format string) string {
	if liquid.DidYouMean(name, names) == "" {
		return ""
	}
	return unknown(name, names, format)
}

func keysOf(entries []Value) []string {
	return jsonx.Map(entries, func(v Value) string { return v.Get("key").Str() })
}
