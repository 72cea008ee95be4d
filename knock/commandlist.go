package knock

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/knock/internal/api"
	"github.com/vbash-dev/vbash/knock/internal/jsonx"
)

// listing declares a subcommand that prints a paged list.
type listing struct {
	name, args string // name defaults to "list"
	summary    string
	details    string
	columns    string // the fields of a table, separated by spaces
	sizeParam  string // "limit" or "page_size", if the route takes one
	filters    []filter
	request    func(*call) (api.Request, error)
}

// filter is a flag, and the query parameter that it sets, if any.
type filter struct {
	param string
	commands.Flag
}

func textFilter(name, param, help string) filter {
	return filter{param, commands.Flag{Name: name, Help: help}}
}

// listFilter takes its choices in one string, separated by spaces.
func listFilter(name, param, help, choices string) filter {
	f := filter{param, commands.Flag{Name: name, Type: commands.StringsFlag, Help: help}}
	if choices != "" {
		f.Choices = strings.Fields(choices)
	}
	return f
}

func boolFilter(name, param, help string) filter {
	return filter{param, commands.Flag{Name: name, Type: commands.BoolFlag, Help: help}}
}

func period(since, until string) []filter {
	return []filter{
		textFilter("since", since, "from this time on: 2026-03-01, an RFC 3339 time, or an age such as 90m, 24h or 7d"),
		textFilter("until", until, "up to this time"),
	}
}

func (l listing) maxSize() int {
	if l.sizeParam == "page_size" {
		return 50
	}
	return 100
}

func (a *Account) list(l listing) commands.Tree {
	flags := jsonx.Map(l.filters, func(f filter) commands.Flag { return f.Flag })
	if l.sizeParam != "" {
		flags = append(flags, commands.Flag{Name: "limit", Type: commands.IntFlag, Help: fmt.Sprintf("the size of a page, at most %d", l.maxSize())})
	}
	flags = append(flags,
		commands.Flag{Name: "after", Help: "start at this cursor, a page's .page_info.after"},
		commands.Flag{Name: "all", Type: commands.BoolFlag, Help: "print every page, each as it comes"},
		commands.Flag{Name: "format", Default: "json", Choices: []string{"json", "ndjson", "table"}, Help: "the whole page, or a line for each row"})
	tree := commands.Tree{Name: cmp.Or(l.name, "list"), Args: l.args, Summary: l.summary, Details: l.details, Flags: flags}
	return a.leaf(tree, func(c *call) error {
		query, err := c.listQuery(l)
		if err != nil {
			return err
		}
		r, err := l.request(c)
		if err != nil {
			return err
		}
		maps.Copy(query, r.Query)
		r.Query = query
		w := &rowWriter{out: c.p.Stdout, format: c.in.String("format"), columns: strings.Fields(l.columns)}
		if c.in.Has("all") {
			return c.printAll(r, w)
		}
		return c.printPage(r, w, l.sizeParam != "" && c.in.Has("limit"))
	})
}

func (c *call) listQuery(l listing) (url.Values, error) {
	query := url.Values{}
	for _, f := range append(slices.Clip(l.filters), textFilter("after", "after", "")) {
		switch {
		case f.param == "" || !c.in.Has(f.Name):
		case f.Type == commands.BoolFlag:
			query.Set(f.param, "true")
		case f.Type == commands.StringsFlag:
			query[f.param] = c.in.Strings(f.Name)
		case f.Name == "since" || f.Name == "until":
			at, err := c.moment(f.Name)
			if err != nil {
				return nil, err
			}
			query.Set(f.param, at.UTC().Format(time.RFC3339Nano))
		default:
			query.Set(f.param, c.in.String(f.Name))
		}
	}
	switch {
	case l.sizeParam == "":
	case c.in.Has("limit"):
		if n := c.in.Int("limit"); n < 1 || n > l.maxSize() {
			return nil, c.in.Errorf("--limit is the size of a page, from 1 to %d; for more rows use --all", l.maxSize())
		}
		query.Set(l.sizeParam, strconv.Itoa(c.in.Int("limit")))
	case c.in.Has("all"):
		query.Set(l.sizeParam, strconv.Itoa(l.maxSize()))
	}
	return query, nil
}

// moment reads a flag that is a time, or an age by the sandbox's clock.
func (c *call) moment(flag string) (time.Time, error) {
	text := c.in.String(flag)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateTime, time.DateOnly} {
		if at, err := time.Parse(layout, text); err == nil {
			return at, nil
		}
	}
	if age, ok := parseSpan(text); ok {
		return c.p.Now().Add(-age), nil
	}
	return time.Time{}, c.in.Errorf("invalid argument '%s' for '--%s': want a date, an RFC 3339 time, or an age such as 24h or 7d", text, flag)
}

// parseSpan reads a length of time such as 90m, 24h, 7d or 2w.
func parseSpan(text string) (time.Duration, bool) {
	for unit, days := range map[string]time.Duration{"d": 1, "w": 7} {
		if digits, ok := strings.CutSuffix(text, unit); ok {
			n, err := strconv.ParseUint(digits, 10, 13)
			return time.Duration(n) * days * 24 * time.Hour, err == nil
		}
	}
	span, err := time.ParseDuration(text)
	return span, err == nil && span >= 0
}
