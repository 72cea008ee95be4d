package expr

import (
	"cmp"
	"strconv"
	"time"

	"github.com/vbash-dev/vbash/commands/yq/internal/yamldoc"
	"github.com/vbash-dev/vbash/internal/text/timefmt"
)

// timeOf reads a timestamp, or inside with_dtf a string in its layout.
func (s scope) timeOf(n *node) (time.Time, bool) {
	if s.dateLayout != "" && n.IsScalar() {
		t, err := time.Parse(s.dateLayout, n.Value)
		return t, err == nil
	}
	if n.Kind != yamldoc.Time {
		return time.Time{}, false
	}
	return yamldoc.ParseTime(n.Value)
}

// mustBeTime is timeOf, but also reads a timestamp in quotes.
func (s scope) mustBeTime(n *node) time.Time {
	t, ok := s.timeOf(n)
	if !ok {
		t, ok = yamldoc.ParseTime(n.Value)
	}
	if !ok {
		fail("could not parse '%.60s' as a time in the layout %s", n.Value, s.layout())
	}
	return t
}

func (s scope) layout() string { return cmp.Or(s.dateLayout, time.RFC3339) }

func (s scope) formatted(t time.Time, layout string) *node {
	s.m.Room(8 * len(layout))
	text := t.Format(layout)
	return s.scalar(yamldoc.KindOf(text), text)
}

// shifted adds a duration such as "3h10m" to a time, or takes it away.
func (s scope) shifted(n *node, t time.Time, duration *node, sign time.Duration) *node {
	d, err := time.ParseDuration(duration.Value)
	if err != nil {
		fail("unable to parse duration [%.60s]", duration.Value)
	}
	return s.changed(n, n.Kind, t.Add(sign*d).Format(s.layout()))
}

func (l library) addDates() {
	l.simple("now", 0, func(s scope, _ *node, _ []operator) *node { return s.formatted(s.Now(), time.RFC3339) })
	l.derived("format_datetime", 1, func(s scope, n *node, args []operator) *node {
		return s.formatted(s.mustBeTime(n), s.text(args[0], n))
	})
	l.derived("tz", 1, func(s scope, n *node, args []operator) *node {
		name := s.text(args[0], n)
		zone := timefmt.Zone(name)
		if zone.String() != name {
			fail("could not load tz [%.60s]", name)
		}
		return s.formatted(s.mustBeTime(n).In(zone), s.layout())
	})
	l.derived("to_unix", 0, func(s scope, n *node, _ []operator) *node {
		return s.scalar(yamldoc.Int, strconv.FormatInt(s.mustBeTime(n).Unix(), 10))
	})
	l.derived("from_unix", 0, func(s scope, n *node, _ []operator) *node {
		return s.formatted(time.UnixMilli(int64(s.float(n)*1000)).In(s.Now().Location()), time.RFC3339)
	})
	l.define("with_dtf", 2, func(args []operator) operator {
		return each(func(s scope, n *node) []*node {
			s.dateLayout = s.text(args[0], n)
			return s.eval(args[1], n)
		})
	})
}
