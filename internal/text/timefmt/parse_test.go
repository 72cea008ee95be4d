package timefmt

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/vbash-dev/vbash/internal/budget"
)

func TestParse(t *testing.T) {
	m := budget.NewMeter(t.Context())
	for _, row := range rows(t, "parse.tsv") {
		now, _ := strconv.ParseInt(row[1], 10, 64)
		got := "invalid"
		if parsed, ok := Parse(m, row[2], time.Unix(now, 6e8).In(Zone(row[0]))); ok {
			got = strconv.FormatInt(parsed.Unix(), 10)
		}
		if got != row[3] {
			t.Errorf("TZ=%s %q: got %s, want %s", row[0], row[2], got, row[3])
		}
	}
}

// FuzzParse checks that whatever parses can be written out and read back.
func FuzzParse(f *testing.F) {
	for _, row := range rows(f, "parse.tsv") {
		f.Add(row[0], row[2])
	}
	f.Fuzz(func(t *testing.T, tz, text string) {
		m := budget.NewMeter(t.Context())
		now := time.Unix(1700000000, 0).In(Zone(tz))
		parsed, ok := Parse(m, text, now)
		if !ok || parsed.UTC().Year() < 100 || parsed.UTC().Year() > 1e9 {
			return
		}
		written := Format(m, "%Y-%m-%dT%T.%NZ", parsed.UTC())
		if again, ok := Parse(m, written, now); !ok || !again.Equal(parsed) {
			t.Errorf("%q was written as %s, which reads as %v, %t", text, written, again, ok)
		}
	})
}

func FuzzScan(f *testing.F) {
	f.Add("2024-02-29T23:59:60+01:00", "%FT%T%z")
	f.Add("Thu 1 January 70 12 PM, week 53", "%a %e %B %y %I %p, week %U")
	f.Add("1700000000 366 %", "%s %j %%")
	f.Fuzz(func(t *testing.T, text, format string) {
		scanned, ok := Scan(budget.NewMeter(t.Context()), text, format, Fields{Day: 1}, time.UTC)
		if ok && !strings.HasSuffix(text, scanned.Rest) {
			t.Errorf("%q is left of %q", scanned.Rest, text)
		}
	})
}
