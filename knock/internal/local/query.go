package local

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/vbash-dev/vbash/knock/internal/jsonx"
)

func (c *call) flag(name string) bool { return c.query.Get(name) == "true" }

// values reads a parameter that may be given once, or as name[] many times.
func (c *call) values(name string) []string { return slices.Concat(c.query[name], c.query[name+"[]"]) }

// wants reports whether a filter is absent, or names one of have.
func (c *call) wants(name string, have ...string) bool {
	want := c.values(name)
	return len(want) == 0 || slices.ContainsFunc(have, func(s string) bool { return slices.Contains(want, s) })
}

func timeOf(v Value) (time.Time, bool) {
	t, err := time.Parse(time.RFC3339, v.Str())
	return t, err == nil
}

// inPeriod keeps the records whose inserted_at passes the time filters.
func (c *call) inPeriod(records []Value) ([]Value, error) {
	for name, orders := range map[string][]int{
		"inserted_at.gt": {1}, "inserted_at.gte": {0, 1}, "inserted_at.lt": {-1}, "inserted_at.lte": {-1, 0},
		"starting_at": {0, 1}, "ending_at": {-1, 0},
	} {
		if !c.query.Has(name) {
			continue
		}
		bound, err := time.Parse(time.RFC3339, c.query.Get(name))
		if err != nil {
			return nil, invalid(name, "is invalid; want an ISO 8601 time")
		}
		records = jsonx.Filter(records, func(v Value) bool {
			at, _ := timeOf(v.Get("inserted_at"))
			return slices.Contains(orders, at.Compare(bound))
		})
	}
	return records, nil
}

// newest serves the records, which are stored oldest first, that keep and the time
// filters accept.
func (c *call) newest(records []Value, keep func(Value) bool) (Value, error) {
	records, err := c.inPeriod(jsonx.Filter(records, keep))
	if err != nil {
		return Value{}, err
	}
	slices.Reverse(records)
	return c.page("items", "id", records)
}

// find returns the entry whose field is the key in the path.
func (c *call) find(entries []Value, field string) (Value, error) {
	if v := jsonx.Find(entries, field, c.param("key")); !v.IsNull() {
		return v, nil
	}
	return Value{}, missing(c.param("key"))
}

func (c *call) page(listKey, idField string, entries []Value) (Value, error) {
	return c.pageBy(listKey, entries, func(v Value) string { return v.Get(idField).Str() })
}

// pageBy serves one page. A cursor names an entry and not a position, so that a
// write between two pages neither repeats nor hides one.
func (c *call) pageBy(listKey string, entries []Value, id func(Value) string) (Value, error) {
	size, err := c.pageSize()
	if err != nil {
		return Value{}, err
	}
	cursor := func(v Value) string { return base64.RawURLEncoding.EncodeToString([]byte(id(v))) }
	start, end := 0, size
	for _, name := range []string{"before", "after"} {
		given := c.query.Get(name)
		if given == "" {
			continue
		}
		i := slices.IndexFunc(entries, func(v Value) bool { return cursor(v) == given })
		if i < 0 {
			return Value{}, invalid(name, "is not a cursor of this list")
		}
		start, end = i+1, i+1+size
		if name == "before" {
			start, end = max(i-size, 0), i
		}
	}
	end = min(end, len(entries))
	info := c.pageInfo(size)
	if start < end && end < len(entries) {
		info = jsonx.With(info, "after", cursor(entries[end-1]))
	}
	if start < end && start > 0 {
		info = jsonx.With(info, "before", cursor(entries[start]))
	}
	return jsonx.Obj(listKey, entries[start:end:end], "page_info", info), nil
}

func (c *call) pageInfo(size int) Value {
	info := jsonx.Obj("after", nil, "before", nil, "page_size", size)
	if c.runtime {
		return jsonx.Merge(jsonx.Obj("__typename", "PageInfo"), info)
	}
	return info
}

func (c *call) pageSize() (int, error) {
	name, most := "limit", 100
	if c.runtime {
		name, most = "page_size", 50
	}
	if !c.query.Has(name) {
		return 50, nil
	}
	size, err := strconv.Atoi(c.query.Get(name))
	if err != nil || size < 1 || size > most {
		return 0, invalid(name, fmt.Sprintf("must be from 1 to %d", most))
	}
	return size, nil
}
