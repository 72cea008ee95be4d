package jqeval

import (
	"math"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
	"github.com/vbash-dev/vbash/internal/text/timefmt"
)

const isoFormat = "%Y-%m-%dT%H:%M:%SZ"

func (t table) addDates() {
	t.value0("now", func(m *machine, _ Value) (Value, error) {
		return ordjson.Float(float64(m.host.System.Now().UnixMicro()) / 1e6), nil
	})
	t.value0("mktime", mktime)
	t.value0("gmtime", func(m *machine, v Value) (Value, error) { return m.breakDown("gmtime", v, time.UTC) })
	t.value0("localtime", func(m *machine, v Value) (Value, error) { return m.breakDown("localtime", v, m.zone()) })
	t.value1("strptime", strptime)
	gmt := time.FixedZone("GMT", 0)
	t.value1("strftime", func(m *machine, v, format Value) (Value, error) { return m.strftime("strftime", v, format, gmt) })
	t.value1("strflocaltime", func(m *machine, v, format Value) (Value, error) {
		return m.strftime("strflocaltime", v, format, m.zone())
	})
	for _, suffix := range []string{"", "iso8601"} {
		t.value0("todate"+suffix, func(m *machine, v Value) (Value, error) {
			return m.strftime("strftime", v, ordjson.String(isoFormat), gmt)
		})
		t.value0("fromdate"+suffix, func(m *machine, v Value) (Value, error) {
			fields, err := strptime(m, v, ordjson.String(isoFormat))
			if err != nil {
				return null, err
			}
			return mktime(m, fields)
		})
	}
}

func (m *machine) zone() *time.Location {
	tz, _ := m.host.System.LookupEnv("TZ")
	return timefmt.Zone(tz)
}

func (m *machine) instant(seconds float64, zone *time.Location) (time.Time, error) {
	if !(math.Abs(seconds) < timefmt.MaxSeconds) {
		return time.Time{}, m.fail("error converting number of seconds since epoch to datetime")
	}
	return time.Unix(int64(seconds), 0).In(zone), nil
}

func strptime(m *machine, v, format Value) (Value, error) {
	if !isString(v) || !isString(format) {
		return null, m.fail("strptime/1 requires string inputs and arguments")
	}
	// The weekday and the day of the year start as the values by which jq says "unknown".
	s, ok := timefmt.Scan(m.meter, v.Str(), format.Str(), timefmt.Fields{Year: 1900, Weekday: 8, YearDay: 367}, m.zone())
	if !ok || s.Rest != "" && !strings.Contains(" \t\n\v\f\r", s.Rest[:1]) {
		return null, m.fail(`date "%s" does not match format "%s"`, v.Str(), format.Str())
	}
	list := m.fieldList(s.Fields, 0)
	if s.Rest != "" {
		list = append(list, ordjson.String(s.Rest))
	}
	return m.array(list), nil
}

func (m *machine) fieldList(f timefmt.Fields, fraction float64) []Value {
	return append(sized[Value](m, 8), ordjson.Int(f.Year), ordjson.Int(f.Month), ordjson.Int(f.Day), ordjson.Int(f.Hour),
		ordjson.Int(f.Minute), ordjson.Float(float64(f.Second)+fraction), ordjson.Int(f.Weekday), ordjson.Int(f.YearDay))
}

func (m *machine) breakDown(name string, v Value, zone *time.Location) (Value, error) {
	if !isNumber(v) {
		return null, m.fail("%s() requires numeric inputs", name)
	}
	t, err := m.instant(v.Float(), zone)
	return m.array(m.fieldList(timefmt.FieldsOf(t), v.Float()-math.Floor(v.Float()))), err
}

// assemble reads a broken-down time, whose last fields may be missing.
func (m *machine) assemble(v Value, zone *time.Location) (t time.Time, ok bool) {
	if !isArray(v) {
		return t, false
	}
	f := timefmt.Fields{Year: 1900}
	places := [...]*int{&f.Year, &f.Month, &f.Day, &f.Hour, &f.Minute, &f.Second, &f.Weekday, &f.YearDay}
	for i, n := range m.items(v)[:min(m.size(v), len(places))] {
		if !isNumber(n) || math.IsNaN(n.Float()) {
			return t, false
		}
		*places[i] = int(max(min(n.Float(), math.MaxInt32-1), math.MinInt32))
	}
	return f.Time(zone), true
}

func mktime(m *machine, v Value) (Value, error) {
	if !isArray(v) {
		return null, m.fail("mktime requires array inputs")
	}
	t, ok := m.assemble(v, time.UTC)
	if !ok {
		return null, m.fail("mktime requires parsed datetime inputs")
	}
	return ordjson.Float(float64(t.Unix())), nil
}

func (m *machine) strftime(name string, v, format Value, zone *time.Location) (_ Value, err error) {
	t, ok := m.assemble(v, zone)
	if isNumber(v) {
		t, err = m.instant(v.Float(), zone)
	} else if !ok {
		err = m.fail("%s/1 requires parsed datetime inputs", name)
	}
	if err != nil {
		return null, err
	}
	if !isString(format) {
		return null, m.fail("%s/1 requires a string format", name)
	}
	text := timefmt.Format(m.meter, format.Str(), t)
	m.meter.Alloc(len(text))
	return ordjson.String(ordjson.Repair(m.meter, text)), nil
}
