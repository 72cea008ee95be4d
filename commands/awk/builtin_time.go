package awk

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/internal/text/chars"
	"github.com/vbash-dev/vbash/internal/text/timefmt"
	"github.com/vbash-dev/vbash/internal/text/view"
)

func compileNow(_ *compiler, n *node) code {
	if n.text == "gettimeofday" {
		return code{number: func(m *machine) float64 { return float64(m.call.Now().UnixMicro()) / 1e6 }}
	}
	return code{number: func(m *machine) float64 { return float64(m.call.Now().Unix()) }}
}

func compileSleep(c *compiler, n *node) code {
	seconds := c.number(n.args[0])
	return code{number: func(m *machine) float64 {
		x := seconds(m)
		if x < 0 {
			m.globals[slotErrno].set(text("sleep: argument is negative"))
			return -1
		}
		timer := time.NewTimer(time.Duration(min(x, 1e9) * float64(time.Second)))
		defer timer.Stop()
		select {
		case <-timer.C:
		case <-m.call.Ctx.Done():
		}
		m.meter.Check()
		return 0
	}}
}

// zoneArgument compiles the flag, argument i, that asks for UTC.
func (c *compiler) zoneArgument(call *node, i int) func(*machine) *time.Location {
	utc := func(*machine) bool { return false }
	if i < len(call.args) {
		utc = c.test(call.args[i])
	}
	return func(m *machine) *time.Location {
		if utc(m) {
			return time.FixedZone("GMT", 0)
		}
		if name := m.getenv("TZ"); m.zone == nil || name != m.zoneName {
			m.zone, m.zoneName = timefmt.Zone(name), name
		}
		return m.zone
	}
}

// maxSeconds is about where the year stops fitting in C's int.
const maxSeconds = 6.7e16

func compileStrftime(c *compiler, n *node) code {
	format := func(m *machine) string {
		if holder := m.procinfo("strftime"); holder != nil {
			return m.string(holder.value())
		}
		return defaultTimeFormat
	}
	seconds, zone := compileNow(c, n).number, c.zoneArgument(n, 2)
	if len(n.args) > 0 {
		format = c.string(n.args[0])
	}
	if len(n.args) > 1 {
		seconds = c.number(n.args[1])
	}
	return code{string: func(m *machine) string {
		layout, x, location := format(m), seconds(m), zone(m)
		if math.IsNaN(x) || math.Abs(x) > maxSeconds {
			return ""
		}
		m.meter.Alloc(2 * len(layout))
		s := timefmt.Format(m.meter, withoutDateExtensions(layout), time.Unix(int64(x), 0).In(location))
		m.meter.Alloc(len(s))
		return s
	}}
}

// withoutDateExtensions quotes the directives that date has and C's strftime lacks.
func withoutDateExtensions(layout string) string {
	if !strings.ContainsAny(layout, "Nq:") {
		return layout
	}
	out := make([]byte, 0, len(layout))
	for {
		plain, rest, found := strings.Cut(layout, "%")
		out = append(out, plain...)
		if !found {
			return view.String(out)
		}
		tail := strings.TrimLeft(rest, "_-^#0123456789")
		if tail != "" && strings.Contains("Nq:", tail[:1]) {
			out = append(out, '%')
		}
		end := min(len(rest)-len(tail)+1, len(rest))
		out, layout = append(append(out, '%'), rest[:end]...), rest[end:]
	}
}

func compileMktime(c *compiler, n *node) code {
	subject, zone := c.string(n.args[0]), c.zoneArgument(n, 1)
	return code{number: func(m *machine) float64 {
		s, location := subject(m), zone(m)
		m.work(len(s))
		f := [7]int{6: -1}
		if scanIntegers(s, f[:]) < 6 {
			return -1
		}
		t := time.Date(f[0], time.Month(f[1]), f[2], f[3], f[4], f[5], 0, location)
		if dst := f[6] > 0; f[6] >= 0 && dst != t.IsDST() && len(n.args) < 2 {
			if dst {
				return float64(t.Unix() - 3600)
			}
			return float64(t.Unix() + 3600)
		}
		return float64(t.Unix())
	}}
}

// scanIntegers reads as sscanf's %d does, and returns how many it found.
func scanIntegers(s string, into []int) int {
	for i := range into {
		s = trimSpace(s)
		end := 0
		for end < len(s) && (chars.IsDigit(s[end]) || end == 0 && (s[0] == '-' || s[0] == '+')) {
			end++
		}
		n, err := strconv.ParseInt(s[:end], 10, 32)
		if err != nil {
			return i
		}
		into[i], s = int(n), s[end:]
	}
	return len(into)
}
