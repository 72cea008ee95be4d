package text

import (
	"math"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/chars"
)

const tabsNotes = "LIST is one width, or columns separated by commas. Its last item may be /N, for a stop at each later\n" +
	"multiple of N, or +N, for a stop every N columns after the last one."

var expandSpec = &tool.Spec{
	Name: "expand", Summary: "Turn tabs into spaces.", Usage: filesUsage,
	Options: []tool.Option{
		{Spec: "-i, --initial", Help: "convert only the tabs that start a line"},
		{Spec: "-t, --tabs=LIST", Help: "put tab stops at LIST, not every 8 columns"},
	},
	Notes:   tabsNotes,
	Rewrite: func(args []string) []string { return rewriteNumber(args, "t", "-t") },
	Run:     runExpand,
}

var unexpandSpec = &tool.Spec{
	Name: "unexpand", Summary: "Turn the blanks that start each line into tabs.", Usage: filesUsage,
	Options: []tool.Option{
		{Spec: "-a, --all", Help: "convert the other blanks too"},
		{Spec: "--first-only", Help: "convert only the blanks that start a line; wins over -a"},
		{Spec: "-t, --tabs=LIST", Help: "put tab stops at LIST, not every 8 columns; implies -a"},
		{Spec: "--stops=LIST", Help: "like -t, without -a; -LIST means this"},
	},
	Notes:   tabsNotes,
	Rewrite: func(args []string) []string { return rewriteNumber(args, "t", "--stops=") },
	Run:     runUnexpand,
}

// rewriteNumber turns each argument such as -4 into option and the number.
// valued lists the short options that take the next argument.
func rewriteNumber(args []string, valued, option string) []string {
	out := append([]string(nil), args...)
	for i := 0; i < len(out) && out[i] != "--"; i++ {
		switch arg := out[i]; {
		case len(arg) < 2 || arg[0] != '-' || arg[1] == '-':
		case chars.IsDigit(arg[1]):
			out[i] = option + arg[1:]
		case strings.IndexAny(arg, valued) == len(arg)-1:
			i++
		}
	}
	return out
}

// tabStops are the listed columns, then a stop every so many columns from an origin.
type tabStops struct {
	listed        []int
	every, origin int
}

func parseTabStops(c *tool.Call, lists []string) tabStops {
	var t tabStops
	var mark byte
	for item := range strings.FieldsFuncSeq(strings.Join(lists, ","), func(r rune) bool { return r == ',' || r == ' ' || r == '\t' }) {
		if mark != 0 {
			c.Fatalf(1, "'%c' specifier only allowed with the last value", mark)
		}
		if item[0] == '/' || item[0] == '+' {
			mark, item = item[0], item[1:]
		}
		n := parseTabStop(c, item)
		switch {
		case mark != 0:
			t.every = n
		case n == 0:
			c.Fatalf(1, "tab size cannot be 0")
		case len(t.listed) > 0 && n <= t.listed[len(t.listed)-1]:
			c.Fatalf(1, "tab sizes must be ascending")
		default:
			t.listed = append(t.listed, n)
		}
	}
	switch {
	case t.every == 0 && len(t.listed) == 0:
		t.every = 8
	case t.every == 0 && len(t.listed) == 1:
		t.every, t.listed = t.listed[0], nil
	case mark == '+' && len(t.listed) > 0:
		t.origin = t.listed[len(t.listed)-1]
	}
	return t
}

func parseTabStop(c *tool.Call, item string) int {
	if rest := strings.TrimLeft(item, "0123456789"); strings.HasPrefix(rest, "/") || strings.HasPrefix(rest, "+") {
		c.Fatalf(1, "'%c' specifier not at start of number: %s", rest[0], tool.QuoteText(rest))
	} else if rest != "" {
		c.Fatalf(1, "tab size contains invalid character(s): %s", tool.QuoteText(rest))
	}
	n, err := strconv.ParseUint("0"+item, 10, 64)
	if err != nil {
		c.Fatalf(1, "tab stop is too large %s", tool.QuoteText(item))
	}
	return int(min(n, math.MaxInt/4))
}

// next returns the first stop after column, if there is one.
func (t *tabStops) next(column int) (int, bool) {
	for _, stop := range t.listed {
		if stop > column {
			return stop, true
		}
	}
	if t.every == 0 {
		return column + 1, false
	}
	return column + t.every - (column-t.origin)%t.every, true
}

func runExpand(c *tool.Call) int {
	stops, initial := parseTabStops(c, c.Values("t")), c.Has("i")
	column, converting := 0, true
	return c.EachInput(func(r *tool.Reader, _ string) {
		for chunk := r.Chunk(); chunk != nil; chunk = r.Chunk() {
			plain := 0
			for i, b := range chunk {
				switch {
				case b >= ' ' && !initial:
					column++
				case b == '\n':
					column, converting = 0, true
				case !converting:
				case b == '\t':
					c.Meter.Poll()
					stop, _ := stops.next(column)
					c.Out.Bytes(chunk[plain:i])
					c.Out.Repeat(' ', stop-column)
					column, plain = stop, i+1
				case b == '\b':
					column, converting = max(column-1, 0), !initial
				default:
					column, converting = column+1, !initial || b == ' '
				}
			}
			c.Out.Bytes(chunk[plain:])
		}
	})
}

// unexpander turns runs of blanks into tabs. Its state runs on from one file to the next.
type unexpander struct {
	c     *tool.Call
	stops tabStops
	all   bool

	column, held int  // held spaces are not printed yet
	loneAtStop   bool // the first held space reached a stop, and becomes a tab if a blank follows
	afterText    bool
	done         bool // the rest of the line is copied
}

func runUnexpand(c *tool.Call) int {
	u := unexpander{
		c: c, stops: parseTabStops(c, append(c.Values("t"), c.Values("stops")...)),
		all: (c.Has("a") || c.Has("t")) && !c.Has("first-only"),
	}
	defer u.release()
	return c.EachInput(func(r *tool.Reader, _ string) {
		for chunk := r.Chunk(); chunk != nil; chunk = r.Chunk() {
			for _, b := range chunk {
				if u.done || !isBlank(b) || !u.blank(b) {
					u.other(b)
				}
			}
		}
	})
}

// blank takes a space or tab, unless it lies past the last stop.
func (u *unexpander) blank(b byte) bool {
	u.c.Meter.Check()
	stop, ok := u.stops.next(u.column)
	if !ok {
		u.done = true
		return false
	}
	u.column++
	if b == ' ' && (u.afterText || u.column < stop) {
		u.loneAtStop = u.loneAtStop || u.column == stop
		u.held++
	} else {
		if u.loneAtStop {
			u.c.Out.Byte('\t')
		}
		u.c.Out.Byte('\t')
		u.column, u.held, u.loneAtStop = stop, 0, false
	}
	u.afterText = false
	return true
}

func (u *unexpander) other(b byte) {
	u.release()
	u.c.Out.Byte(b)
	u.afterText, u.done = true, u.done || !u.all
	switch b {
	case '\n':
		u.column, u.afterText, u.done = 0, false, false
	case '\b':
		u.column = max(u.column-1, 0)
	default:
		u.column++
	}
}

func (u *unexpander) release() {
	if u.held > 1 && u.loneAtStop {
		u.c.Out.Byte('\t')
		u.held--
	}
	u.c.Out.Repeat(' ', u.held)
	u.held, u.loneAtStop = 0, false
}
