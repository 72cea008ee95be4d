package knock

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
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
		commands.Flag{Name: "all", Type: commands.BoolFlag, Help: "fetch every page"},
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
		fetch := c.client.Do
		if c.in.Has("all") {
			fetch = c.client.AllPages
		}
		page, err := fetch(c.ctx, r)
		if err != nil {
			return err
		}
		return c.printPage(page, strings.Fields(l.columns), l.sizeParam != "" && c.in.Has("limit"))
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
	for unit, days := range map[string]int{"d": 1, "w": 7} {
		if digits, ok := strings.CutSuffix(text, unit); ok {
			if n, err := strconv.ParseUint(digits, 10, 14); err == nil {
				return c.p.Now().AddDate(0, 0, -days*int(n)), nil
			}
		}
	}
	if age, err := time.ParseDuration(text); err == nil && age >= 0 {
		return c.p.Now().Add(-age), nil
	}
	return time.Time{}, c.in.Errorf("invalid argument '%s' for '--%s': want a date, an RFC 3339 time, or an age such as 24h or 7d", text, flag)
}

func (c *call) printPage(page jsonx.Value, columns []string, limited bool) error {
	var out bytes.Buffer
	rows := page.Get(api.ListKey(page)).Items()
	switch c.in.String("format") {
	case "json":
		out.Write(jsonx.Pretty(page))
	case "ndjson":
		for _, row := range rows {
			out.WriteString(row.String() + "\n")
		}
	default:
		writeTable(&out, columns, rows)
	}
	if _, err := out.WriteTo(c.p.Stdout); err != nil {
		return err
	}
	// A count taken with jq would never show the cursor. Who sets a limit expects more.
	if after := page.Get("page_info").Get("after").Str(); after != "" && !limited {
		_, err := fmt.Fprintf(c.p.Stderr, "knock: there are more rows than these %d; use --all, or --after %s\n", len(rows), after)
		return err
	}
	return nil
}

func writeTable(out *bytes.Buffer, columns []string, rows []jsonx.Value) {
	lines := [][]string{jsonx.Map(columns, strings.ToUpper)}
	for _, row := range rows {
		lines = append(lines, jsonx.Map(columns, func(column string) string {
			v := jsonx.At(row, jsonx.ParsePath(column))
			if v.IsNull() || v.String() == `""` {
				return "-"
			}
			return strings.Join(strings.Fields(cmp.Or(v.Str(), v.String())), " ")
		}))
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, cells := range lines {
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t")) // a buffer takes any write
	}
	_ = table.Flush()
}
