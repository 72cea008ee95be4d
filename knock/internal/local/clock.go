package local

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/liquid"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

// maxRequestTime bounds the runs that one request carries out.
const maxRequestTime = 30 * time.Second

// settle carries out the runs whose time has come, each at that time.
func (c *call) settle() error {
	now := c.now
	defer func() { c.now = now }()
	for len(c.Waiting) > 0 && !c.Waiting[0].Due.After(now) {
		r := c.Waiting[0]
		c.Waiting, c.now = c.Waiting[1:], r.Due
		if err := c.proceed(r); err != nil {
			return err
		}
	}
	return nil
}

// dueBroadcasts lists those that are scheduled for now, or earlier.
func (s *space) dueBroadcasts(now time.Time) (due []Value) {
	for name, v := range s.Drafts {
		if v.Get("status").Str() != "scheduled" || parseRef(name).Kind != resource.Broadcast {
			continue
		}
		if at, ok := timeOf(v.Get("scheduled_at")); ok && !at.After(now) {
			due = append(due, v)
		}
	}
	return due
}

func (s *state) hasDue(now time.Time) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s.Spaces)), func(s *space) bool {
		return len(s.Waiting) > 0 && !s.Waiting[0].Due.After(now) || len(s.dueBroadcasts(now)) > 0
	})
}

// catchUp does what fell due since the last request. Nothing runs between requests.
func (s *Server) catchUp() error {
	current, err := s.store.read()
	if err != nil || !current.hasDue(s.now().Add(current.ClockAhead)) {
		return err
	}
	err = s.inEachSpace((*call).settleAll)
	if reason, ok := errors.AsType[*fault](err); ok { // it would fail again, and with it every later request
		return s.inEachSpace(func(c *call) error { c.cancelDue(reason); return nil })
	}
	return err
}

func (s *Server) inEachSpace(f func(*call) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), maxRequestTime)
	defer cancel()
	return s.store.update(func(next *state) error {
		for name := range next.Spaces {
			c := &call{state: next, view: next.view(name), now: s.now().Add(next.ClockAhead), newID: randomUUID, ctx: ctx, engine: liquid.NewEngine(ctx)}
			if err := f(c); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *call) settleAll() error {
	now := c.now
	for _, broadcast := range c.dueBroadcasts(now) {
		c.now, _ = timeOf(broadcast.Get("scheduled_at"))
		if err := c.deliverBroadcast(broadcast); err != nil {
			return err
		}
	}
	c.now = now
	return c.settle()
}

func (c *call) cancelDue(reason error) {
	for _, broadcast := range c.dueBroadcasts(c.now) {
		c.Drafts[resource.RefOf(resource.Broadcast, broadcast).String()] = jsonx.With(broadcast, "status", "draft", "scheduled_at", nil)
	}
	for len(c.Waiting) > 0 && !c.Waiting[0].Due.After(c.now) {
		c.event(c.Waiting[0], "run_cancelled", Value{}, "error", reason.Error())
		c.logRun(c.Waiting[0], "cancelled")
		c.Waiting = c.Waiting[1:]
	}
}

func (c *call) clock() (Value, error) {
	v := jsonx.Obj("now", c.now, "ahead_seconds", int(c.ClockAhead.Seconds()), "waiting_runs", len(c.Waiting), "next_due", nil)
	if len(c.Waiting) > 0 {
		v = jsonx.With(v, "next_due", c.Waiting[0].Due)
	}
	return v, nil
}

const maxClockAhead = 100 * 365 * 24 * time.Hour

// advanceClock moves the account's clock on, for good.
func (c *call) advanceClock() (Value, error) {
	seconds := c.body.Get("seconds").Float()
	if seconds <= 0 || seconds > (maxClockAhead-c.ClockAhead).Seconds() {
		return Value{}, invalid("seconds", "must be above 0, and keep the clock within 100 years")
	}
	step := time.Duration(seconds * float64(time.Second))
	c.ClockAhead, c.now = c.ClockAhead+step, c.now.Add(step)
	if err := c.settleAll(); err != nil {
		return Value{}, err
	}
	return c.clock()
}
