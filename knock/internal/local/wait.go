package local

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/liquid"
)

// wait puts a run among those that wait, which are kept in the order of their times.
func (c *call) wait(r *run, due time.Time, status string) {
	r.Due = due
	c.logRun(r, status)
	after, _ := slices.BinarySearchFunc(c.Waiting, due, func(other *run, due time.Time) int {
		if other.Due.After(due) {
			return 1
		}
		return -1
	})
	c.Waiting = slices.Insert(c.Waiting, after, r)
}

func (c *call) pause(r *run, name string, step Value, due time.Time) error {
	c.event(r, name, step, "until", due)
	c.wait(r, due, "paused")
	return errWaits
}

// spans has the length of each unit of a duration, in days.
var spans = map[string]float64{"seconds": 1.0 / 86400, "minutes": 1.0 / 1440, "hours": 1.0 / 24, "days": 1, "weeks": 7, "months": 30}

// after returns the time that a duration from now ends, within a hundred years.
func (c *call) after(duration Value) time.Time {
	days := min(max(duration.Get("value").Float()*spans[duration.Get("unit").Str()], 0), 36500)
	return c.now.Add(time.Duration(days * 24 * float64(time.Hour)).Round(time.Second))
}

// windowEnd reads a step's fixed duration, or else the time or duration that its data holds.
func (c *call) windowEnd(r *run, settings Value, fixed, fieldPath string) (time.Time, error) {
	if duration := settings.Get(fixed); !duration.IsNull() {
		return c.after(duration), nil
	}
	path := settings.Get(fieldPath).Str()
	given := c.field(r, path)
	if spans[given.Get("unit").Str()] > 0 {
		return c.after(given), nil
	}
	at, ok := timeOf(given)
	if !ok || at.Year() > 9000 {
		return at, fmt.Errorf("%s is %.100s, and not an ISO 8601 time or a duration", path, given)
	}
	if at.Before(c.now) {
		return c.now, nil
	}
	return at, nil
}

func (c *call) delay(r *run, step Value) error {
	due, err := c.windowEnd(r, step.Get("settings"), "delay_for", "delay_until_field_path")
	if err != nil {
		return err
	}
	return c.pause(r, "delay_started", step, due)
}

// waitForEvent always times out, since nothing happens outside the local account.
func (c *call) waitForEvent(r *run, step Value) error {
	settings := orDefault(step.Get("settings"), "expires_after", jsonx.Obj("unit", "days", "value", 30))
	if settings.Get("on_timeout").Str() == "halt" {
		r.Steps = nil
	}
	return c.pause(r, "wait_started", step, c.after(settings.Get("expires_after")))
}

// groupKey names the runs that share a batch or a throttle.
func (c *call) groupKey(r *run, step Value, setting string) string {
	var value Value
	if path := step.Get("settings").Get(setting).Str(); path != "" {
		value = c.field(r, path)
	}
	return jsonx.Digest(jsonx.Obj("workflow", r.key(), "step", step.Get("ref"), "recipient", r.Recipient, "tenant", r.Tenant, "value", value))
}

// batch is the batch that a run waits in, or last waited in.
type batch struct {
	Key      string    `json:"key,omitempty"` // empty once it is closed
	Settings Value     `json:"settings"`
	Latest   time.Time `json:"latest"` // how far a sliding window can go
}

// batch lets the first run wait for the others, which hand it their triggers and end.
func (c *call) batch(r *run, step Value) error {
	settings, key := step.Get("settings"), c.groupKey(r, step, "batch_key")
	due, err := c.windowEnd(r, settings, "batch_window", "batch_until_field_path")
	if err != nil {
		return err
	}
	i := slices.IndexFunc(c.Waiting, func(other *run) bool { return other.Batch.Key == key })
	if i < 0 {
		opened := batch{key, settings, c.after(settings.Get("batch_window_extension_limit"))}
		if settings.Get("batch_execution_mode").Str() == "flush_leading" {
			c.wait(&run{Batch: opened}, due, "")
			c.event(r, "batch_opened", step, "until", due)
			return nil
		}
		r.Batch = opened
		return c.pause(r, "batch_opened", step, due)
	}
	first := c.Waiting[i]
	c.Waiting = slices.Delete(c.Waiting, i, i+1)
	c.event(r, "batch_joined", step)
	if first.ID == "" { // the leading run has gone on, so this one takes its place
		r.Batch, r.Due, first = first.Batch, first.Due, r
	} else {
		first.Activities = append(first.Activities, r.Activities...)
		first.Data, first.Actor = jsonx.Merge(first.Data, r.Data), r.Actor
		c.logRun(r, "completed")
	}
	c.wait(first, c.batchEnd(first, due), "paused")
	return errWaits
}

// batchEnd returns when a batch closes now that it has grown. A sliding one would close at slid.
func (c *call) batchEnd(r *run, slid time.Time) time.Time {
	most := int(r.Batch.Settings.Get("batch_items_max_limit").Float())
	switch {
	case most > 0 && len(r.Activities) >= most:
		return c.now
	case r.Batch.Settings.Get("batch_window_type").Str() != "sliding" || r.Batch.Latest.Before(r.Due):
		return r.Due
	case slid.After(r.Batch.Latest):
		return r.Batch.Latest
	}
	return slid
}

// throttle is a window in which some runs have passed a step.
type throttle struct {
	Until  time.Time `json:"until"`
	Passed int       `json:"passed"`
}

func (c *call) throttle(r *run, step Value) error {
	settings, key := step.Get("settings"), c.groupKey(r, step, "throttle_key")
	until, err := c.windowEnd(r, settings, "throttle_window", "throttle_window_field_path")
	if err != nil {
		return err
	}
	maps.DeleteFunc(c.Throttles, func(_ string, t throttle) bool { return !t.Until.After(c.now) })
	window, open := c.Throttles[key]
	if !open {
		window.Until = until
	}
	if window.Passed >= max(int(settings.Get("throttle_limit").Float()), 1) {
		c.event(r, "throttled", step, "until", window.Until)
		r.Steps = nil
		return nil
	}
	if c.Throttles == nil {
		c.Throttles = map[string]throttle{}
	}
	window.Passed++
	c.Throttles[key] = window
	c.event(r, "throttle_passed", step)
	return nil
}

// nextSendTime returns the first moment, from now on, that a step's send windows
// allow in the recipient's time zone. It reports whether there is one.
func (c *call) nextSendTime(windows []Value, recipient Value) (time.Time, bool) {
	zone, err := liquid.Zone(recipient.Get("timezone").Str())
	if err != nil {
		zone = time.UTC
	}
	for ahead := range 8 {
		day := c.now.In(zone).AddDate(0, 0, ahead)
		window := jsonx.Find(windows, "day", strings.ToLower(day.Weekday().String()))
		at := func(field string, hour int) time.Time {
			minute := 0
			_, _ = fmt.Sscanf(window.Get(field).Str(), "%2d:%2d", &hour, &minute) // without one, the window is open at that end
			return time.Date(day.Year(), day.Month(), day.Day(), hour, minute, 0, 0, zone)
		}
		if window.Get("type").Str() != "do_not_send" && at("until", 24).After(c.now) {
			return at("from", 0), true
		}
	}
	return time.Time{}, false
}
