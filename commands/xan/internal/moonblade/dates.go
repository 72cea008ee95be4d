package moonblade

import (
	"strings"
	"time"

	"github.com/vbash-dev/vbash/internal/text/timefmt"
)

func addDates(l library) {
	l.add("datetime", 1, 3, func(e *Env, args []Value) Value {
		zone := e.zone(optional(args, 2, Value{}))
		if format := optional(args, 1, Value{}); format.kind != kindNull {
			return datetime(e.parseFormatted(e.text(args[0]), e.text(format), zone))
		}
		return datetime(timeIn(args[0], zone))
	})
	l.nameArguments("datetime", "format timezone")
	l.add("now", 0, 0, func(e *Env, _ []Value) Value { return datetime(e.Now) })
	l.add("timestamp,from_timestamp", 1, 1, func(e *Env, args []Value) Value {
		return datetime(time.Unix(int64(args[0].int()), 0).In(e.Now.Location()))
	})
	l.add("timestamp_ms,from_timestamp_ms", 1, 1, func(e *Env, args []Value) Value {
		return datetime(time.UnixMilli(int64(args[0].int())).In(e.Now.Location()))
	})
	l.add("to_timestamp", 1, 1, func(e *Env, args []Value) Value { return integer(e.time(args[0]).Unix()) })
	l.add("to_timezone", 2, 3, func(e *Env, args []Value) Value {
		if len(args) == 2 {
			return datetime(e.time(args[0]).In(e.zone(args[1])))
		}
		return datetime(timeIn(args[0], e.zone(args[1])).In(e.zone(args[2])))
	})
	l.add("strftime", 1, 2, func(e *Env, args []Value) Value {
		text := timefmt.Format(e.Meter, e.text(optional(args, 1, Text("%FT%T%:z"))), e.time(args[0]))
		e.Meter.Alloc(len(text))
		return Text(text)
	})
	l.nameArguments("strftime", "format")
	for names, layout := range map[string]string{"year": "2006", "month": "01", "month_day": "01-02", "year_month,ym": "2006-01", "year_month_day,ymd": time.DateOnly} {
		l.add(names, 1, 1, func(e *Env, args []Value) Value { return Text(e.time(args[0]).Format(layout)) })
	}
}

func (e *Env) zone(name Value) *time.Location {
	if name.kind == kindNull {
		return e.Now.Location()
	}
	zone := timefmt.Zone(e.text(name))
	if zone.String() != name.text {
		fail("unknown time zone %q", name.text)
	}
	return zone
}

func (e *Env) time(v Value) time.Time { return timeIn(v, e.Now.Location()) }

func timeIn(v Value, zone *time.Location) time.Time {
	if v.kind == kindTime {
		return v.rich.time
	}
	t, ok := parseTime(v.text, zone)
	if !ok {
		v.cannotCast("datetime")
	}
	return t
}

// parseTime reads an ISO 8601 date, with or without a time and an offset.
func parseTime(text string, zone *time.Location) (time.Time, bool) {
	if len(text) < len(time.DateOnly) || len(text) > 40 || text[4] != '-' {
		return time.Time{}, false
	}
	text = strings.Replace(text, " ", "T", 1)
	for _, layout := range []string{time.DateOnly, time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01-02T15:04:05Z0700"} {
		if t, err := time.ParseInLocation(layout, text, zone); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

// parseFormatted reads all of text by a strftime format. The date must be one that exists.
func (e *Env) parseFormatted(text, format string, zone *time.Location) time.Time {
	s, ok := timefmt.Scan(e.Meter, text, strings.ReplaceAll(format, "%:z", "%z"), timefmt.Fields{Day: 1}, zone)
	t := s.Time(s.Zone)
	if !ok || s.Rest != "" || t.Day() != s.Day {
		fail("cannot parse %q with the format %q", text[:min(len(text), 60)], format[:min(len(format), 60)])
	}
	return t
}
