package xan

import (
	"encoding/binary"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/commands/xan/internal/moonblade"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

var (
	selectOption  = tool.Option{Spec: "-s, --select=COLUMNS", Help: "use only these columns"}
	groupbyOption = tool.Option{Spec: "-g, --groupby=COLUMNS", Help: "work on each group of rows that agree in these columns"}
)

// selection is a list of columns, with room for their cells.
type selection struct {
	j       *job
	columns []int
	cells   []string
	buf     []byte
}

// of returns the selected cells of a row. They last until the next call.
func (s *selection) of(row []string) []string {
	s.cells = s.cells[:0]
	for _, i := range s.columns {
		s.cells = append(s.cells, row[i])
	}
	return s.cells
}

// key returns a text that two rows share only if their selected cells agree.
func (s *selection) key(row []string) string {
	if len(s.columns) == 1 {
		return row[s.columns[0]]
	}
	s.buf = s.buf[:0]
	for _, i := range s.columns {
		s.buf = ordjson.Grow(s.j.Meter, s.buf, len(row[i])+binary.MaxVarintLen64)
		s.buf = append(binary.AppendUvarint(s.buf, uint64(len(row[i]))), row[i]...)
	}
	s.j.Meter.Room(len(s.buf))
	return string(s.buf)
}

// others returns the columns of r that are not among those given.
func (r *reader) others(columns ...int) *selection {
	left := make([]bool, len(r.headers))
	for _, i := range columns {
		left[i] = true
	}
	s := &selection{j: r.j}
	for i := range r.headers {
		if !left[i] {
			s.columns = push(r.j, s.columns, i)
		}
	}
	return s
}

// chosen returns the columns that an option selects, by default all.
func (r *reader) chosen(option string) *selection { return r.selection(r.j.Value(option, "*")) }

// grouping returns the columns that an option selects, by default none.
func (r *reader) grouping(option string) *selection { return r.selection(r.j.Value(option, "!*")) }

// column returns the one column that text selects.
func (r *reader) column(text string) int {
	columns := r.selection(text).columns
	if len(columns) != 1 {
		r.j.failf("expected one column, but '%s' selects %d", text, len(columns))
	}
	return columns[0]
}

func (r *reader) selection(text string) *selection {
	text, inverted := strings.CutPrefix(text, "!")
	s := &selection{j: r.j}
	for more := true; more; {
		var item string
		item, text, more = cutUnquoted(text, ',')
		s.columns = push(r.j, s.columns, r.resolve(item)...)
	}
	r.j.Meter.Alloc(16 * len(s.columns))
	if inverted {
		return r.others(s.columns...)
	}
	return s
}

func cutUnquoted(text string, separator byte) (before, after string, found bool) {
	quoted := false
	for i := range len(text) {
		quoted = quoted != (text[i] == '"')
		if text[i] == separator && !quoted {
			return text[:i], text[i+1:], true
		}
	}
	return text, "", false
}

// resolve returns the columns of one item of a selection.
func (r *reader) resolve(item string) []int {
	r.j.Meter.Check()
	if item != "*" && slices.Contains(r.headers, item) && !isIndex(item, len(r.headers)) {
		return []int{slices.Index(r.headers, item)}
	}
	if prefix, suffix, ok := cutUnquoted(item, '*'); ok {
		prefix, suffix = unquoteName(prefix), unquoteName(suffix)
		columns := r.matching(func(name string) bool {
			rest, ok := strings.CutPrefix(name, prefix)
			return ok && strings.HasSuffix(rest, suffix)
		})
		if columns == nil && item != "*" {
			r.j.failf("%s", moonblade.NoColumn(item, r.headers))
		}
		return columns
	}
	from, to, isRange := cutUnquoted(item, ':')
	if !isRange {
		return []int{r.position(item, -1)}
	}
	first, last := r.position(from, 0), r.position(to, len(r.headers)-1)
	var columns []int
	for i := min(first, last); i <= max(first, last); i++ {
		columns = append(columns, i)
	}
	if first > last {
		slices.Reverse(columns)
	}
	return columns
}

// isIndex reports whether text is the index of one of n columns. A column named 2024 is not.
func isIndex(text string, n int) bool {
	i, err := strconv.Atoi(text)
	return err == nil && i >= -n && i < n
}

func (r *reader) matching(matches func(name string) bool) []int {
	var columns []int
	for i, name := range r.headers {
		if matches(name) {
			columns = push(r.j, columns, i)
		}
	}
	return columns
}

func unquoteName(name string) string {
	if len(name) > 1 && name[0] == '"' && name[len(name)-1] == '"' {
		return strings.ReplaceAll(name[1:len(name)-1], `""`, `"`)
	}
	return name
}

// position returns the column that an index, a name or name[N] stands for.
func (r *reader) position(text string, open int) int {
	if text == "" && open >= 0 && len(r.headers) > 0 {
		return open
	}
	rank, columns := text, r.others().columns
	if !isIndex(text, len(columns)) {
		name, bracketed, ok := cutUnquoted(text, '[')
		rank, name = strings.TrimSuffix(bracketed, "]"), unquoteName(name)
		if !ok {
			rank = "0"
		}
		columns = r.matching(func(header string) bool { return header == name })
	}
	if !isIndex(rank, len(columns)) {
		r.j.failf("%s", moonblade.NoColumn(text, r.headers))
	}
	i, _ := strconv.Atoi(rank) // isIndex has read it
	return columns[(i+len(columns))%len(columns)]
}

// groups keeps a value for each group of rows, in the order in which they first came.
type groups[T any] struct {
	by    *selection
	index map[string]*group[T]
	list  []*group[T]
}

type group[T any] struct {
	row   []string // the first
	value T
}

func newGroups[T any](by *selection) *groups[T] {
	return &groups[T]{by: by, index: map[string]*group[T]{}}
}

// find returns the group of a row, and whether it is new.
func (g *groups[T]) find(row []string) (*group[T], bool) {
	key, j := g.by.key(row), g.by.j
	if found := g.index[key]; found != nil {
		return found, false
	}
	j.Meter.Alloc(128 + len(key))
	made := &group[T]{row: j.keep(row)}
	g.index[g.by.key(made.row)], g.list = made, push(j, g.list, made)
	return made, true
}
