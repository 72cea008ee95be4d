package python

import (
	"math"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/wasm"
	"github.com/vbash-dev/vbash/commands/internal/wasm/posix"
	"github.com/vbash-dev/vbash/internal/text/timefmt"
)

func timeFunctions() map[string]function {
	float := func(f float64) int64 { return int64(math.Float64bits(f)) }
	return map[string]function{
		"emscripten_date_now": func(p *process, _ *wasm.Args) int64 { return float(float64(p.System.Now().UnixMicro()) / 1e3) },
		"emscripten_get_now":  func(p *process, _ *wasm.Args) int64 { return float(p.Elapsed().Seconds() * 1e3) },
		"_gmtime_js":          func(p *process, a *wasm.Args) int64 { return p.putTime(a.Uint(1), time.Unix(a.Long(0), 0).UTC()) },
		"_localtime_js":       func(p *process, a *wasm.Args) int64 { return p.putTime(a.Uint(1), time.Unix(a.Long(0), 0).In(p.zone)) },
		"_timegm_js":          func(p *process, a *wasm.Args) int64 { return p.putTime(a.Uint(0), p.readTime(a.Uint(0), time.UTC)) },
		"_mktime_js":          func(p *process, a *wasm.Args) int64 { return p.putTime(a.Uint(0), p.readTime(a.Uint(0), p.zone)) },
		"_tzset_js":           (*process).describeZone,
	}
}

// putTime writes a struct tm, and returns the time in seconds.
func (p *process) putTime(address uint32, t time.Time) int64 {
	_, offset := t.Zone()
	summer := 0
	if t.IsDST() {
		summer = 1
	}
	for i, field := range []int{
		t.Second(), t.Minute(), t.Hour(), t.Day(), int(t.Month()) - 1, t.Year() - 1900, int(t.Weekday()), t.YearDay() - 1, summer, offset,
	} {
		p.PutUint32(address+4*uint32(i), uint32(field))
	}
	return t.Unix()
}

// readTime reads a struct tm, which may insist that it is, or is not, in summer time.
func (p *process) readTime(address uint32, zone *time.Location) time.Time {
	field := func(i uint32) int { return int(int32(p.Uint32(address + 4*i))) }
	t := time.Date(field(5)+1900, time.Month(field(4)+1), field(3), field(2), field(1), field(0), 0, zone)
	if claim := field(8); claim >= 0 && (claim > 0) != t.IsDST() {
		standard, summer := seasons(t)
		if claim > 0 {
			return t.Add(time.Duration(offsetOf(t)-offsetOf(summer)) * time.Second)
		}
		return t.Add(time.Duration(offsetOf(t)-offsetOf(standard)) * time.Second)
	}
	return t
}

func offsetOf(t time.Time) int {
	_, offset := t.Zone()
	return offset
}

// seasons returns a time of t's year in standard time, and one in summer time if it has any.
func seasons(t time.Time) (standard, summer time.Time) {
	standard = time.Date(t.Year(), time.January, 1, 0, 0, 0, 0, t.Location())
	summer = standard.AddDate(0, 6, 0)
	if standard.IsDST() {
		return summer, standard
	}
	return standard, summer
}

func (p *process) describeZone(a *wasm.Args) int64 {
	const nameSize = 16
	standard, summer := seasons(p.System.Now().In(p.zone))
	p.PutUint32(a.Uint(0), uint32(-offsetOf(standard)))
	p.PutUint32(a.Uint(1), uint32(min(max(offsetOf(summer)-offsetOf(standard), 0), 1)))
	for i, t := range []time.Time{standard, summer} {
		name, _ := t.Zone()
		p.Guest.Write(a.Uint(2+i), append([]byte(name[:min(len(name), nameSize)]), 0))
	}
	return 0
}

// setZone changes the zone, and what the C library has copied of it.
func (p *process) setZone(tz string) {
	address := p.engine.program.Address
	p.zone = timefmt.Zone(tz)
	p.Call32("tzset")
	names := address("tzname")
	p.describeZone(&wasm.Args{uint64(address("timezone")), uint64(address("daylight")), uint64(p.Uint32(names)), uint64(p.Uint32(names + 4))})
}

func milliseconds(n float64) time.Duration {
	const century = 100 * 365 * 24 * 3600e3
	return time.Duration(min(n, century) * float64(time.Millisecond))
}

// setAlarm returns how long the alarm that it replaces had left.
func (p *process) setAlarm(after, interval time.Duration) (left time.Duration) {
	if p.alarm != 0 {
		left = max(p.untilAlarm(), time.Microsecond)
	}
	p.alarm, p.alarmInterval = 0, interval
	if after > 0 {
		p.alarm = p.Elapsed() + after
	}
	return left
}

func (p *process) untilAlarm() time.Duration {
	if p.alarm == 0 {
		return posix.Forever
	}
	return p.alarm - p.Elapsed()
}

func (p *process) ringAlarm() {
	const sigAlarm = 14
	p.setAlarm(p.alarmInterval, p.alarmInterval)
	p.Call32("raise", sigAlarm)
}

// await is [posix.Process.Await] that an alarm interrupts.
func (p *process) await(timeout time.Duration, done func() bool) error {
	alarm := p.untilAlarm()
	if p.Await(min(timeout, alarm), done) || timeout <= alarm {
		return nil
	}
	p.ringAlarm()
	return posix.EINTR
}

func (p *process) pause(d time.Duration) posix.Errno {
	return p.Errno(p.await(d, func() bool { return false }))
}

// nanosleep takes the place of the C library's, which waits in a busy loop.
func (p *process) nanosleep(a *wasm.Args) int64 {
	seconds, nanoseconds := int64(p.Uint64(a.Uint(2))), p.Uint32(a.Uint(2)+8)
	wait := milliseconds(float64(seconds)*1e3) + time.Duration(nanoseconds)
	now, err := p.Clock(a.Int(0))
	if err != nil {
		return int64(p.Errno(err))
	}
	if absolute := a.Int(1) != 0; absolute {
		wait -= time.Duration(now)
	}
	return int64(p.pause(wait))
}
