package knock

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/vbash-dev/vbash/knock/internal/api"
	"github.com/vbash-dev/vbash/knock/internal/jsonx"
)

// rowWriter prints the rows of each page as it comes, and keeps none. So a list of
// any length takes the memory of one page, and one that is cut short shows what it got.
type rowWriter struct {
	out     io.Writer
	format  string
	columns []string

	pages, rows int
	after       string // the cursor of the next page
}

func (w *rowWriter) write(page jsonx.Value) error {
	var out bytes.Buffer
	key := api.ListKey(page)
	rows := page.Get(key).Items()
	switch w.format {
	case "json":
		w.writeJSON(&out, key, rows)
	case "ndjson":
		for _, row := range rows {
			out.WriteString(row.String() + "\n")
		}
	default:
		w.writeTable(&out, rows)
	}
	if _, err := out.WriteTo(w.out); err != nil {
		return err
	}
	w.pages, w.rows, w.after = w.pages+1, w.rows+len(rows), page.Get("page_info").Get("after").Str()
	return nil
}

// writeJSON adds to a document that has the form of one page, which close ends.
func (w *rowWriter) writeJSON(out *bytes.Buffer, key string, rows []jsonx.Value) {
	if w.pages == 0 {
		fmt.Fprintf(out, "{\n  %q: [", key)
	}
	for i, row := range rows {
		if w.rows+i > 0 {
			out.WriteByte(',')
		}
		out.WriteString(indent("\n"+string(jsonx.Pretty(row)), "    "))
	}
}

// close is not called after a failure, so that JSON that lacks rows is not taken for the whole.
func (w *rowWriter) close() error {
	if w.format != "json" {
		return nil
	}
	end := "\n  ]"
	if w.rows == 0 {
		end = "]"
	}
	info := jsonx.Pretty(jsonx.Obj("after", nil, "before", nil, "page_size", w.rows))
	_, err := fmt.Fprintf(w.out, "%s,\n  \"page_info\": %s\n}\n", end, indent(string(info), "  "))
	return err
}

func indent(text, margin string) string {
	return strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+margin)
}

func (w *rowWriter) writeTable(out *bytes.Buffer, rows []jsonx.Value) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	// A later page's header is written too, for the widths of its columns, and is then dropped.
	_, _ = fmt.Fprintln(table, strings.ToUpper(strings.Join(w.columns, "\t"))) // a buffer takes any write
	for _, row := range rows {
		cells := jsonx.Map(w.columns, func(column string) string {
			v := jsonx.At(row, jsonx.ParsePath(column))
			if v.IsNull() || v.String() == `""` {
				return "-"
			}
			return strings.Join(strings.Fields(cmp.Or(v.Str(), v.String())), " ")
		})
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	_ = table.Flush()
	if w.pages > 0 {
		_, _ = out.ReadBytes('\n')
	}
}

// printAll prints every page of a list.
func (c *call) printAll(r api.Request, w *rowWriter) error {
	err := c.client.EachPage(c.ctx, r, w.write)
	if err == nil {
		return w.close()
	}
	if w.after != "" {
		return fmt.Errorf("%w; %d rows were printed, and --after %s gives the rest", err, w.rows, w.after)
	}
	return err
}

// printPage prints one page. Unless its size was chosen it says if there are more,
// since a count taken with jq would never show the cursor.
func (c *call) printPage(r api.Request, w *rowWriter, limited bool) error {
	page, err := c.client.Do(c.ctx, r)
	if err != nil {
		return err
	}
	if w.format == "json" {
		err = c.print(page)
	} else {
		err = w.write(page)
	}
	if after := page.Get("page_info").Get("after").Str(); err == nil && after != "" && !limited {
		_, err = fmt.Fprintf(c.p.Stderr, "knock: there are more rows than these %d; use --all, or --after %s\n", len(page.Get(api.ListKey(page)).Items()), after)
	}
	return err
}
