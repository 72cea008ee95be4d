package timefmt

import (
	"math"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/internal/budget"
)

// Parse reads a date as date -d does, and reports whether it is valid. What the
// text leaves out comes from now, whose zone is also that of the result.
func Parse(m *budget.Meter, text string, now time.Time) (time.Time, bool) {
	p := parser{text: strings.TrimLeft(text, blanks), now: now}
	p.zonePrefix()
	for range p.ahead {
		p.next()
	}
	var t time.Time
	if p.accept(atSign) {
		t = p.timestamp()
	} else {
		for !p.bad && !p.sees(end) {
			m.Check()
			p.item()
		}
		t = p.resolve()
	}
	return t.In(now.Location()), !p.bad
}

// number is a value with the count of digits that it was written in.
type number struct {
	value  int64
	digits int
}

// parser collects the items of a date, which may come in any order.
type parser struct {
	text  string
	ahead [3]token
	now   time.Time
	bad   bool

	hasDate, hasTime, hasWeekday, hasZone, hasRelative bool

	year                       number // no digits if it was left out
	month, day                 int64
	hour, minute, second, nano int64
	weekday, weeks             int64
	offset                     int64
	offsetIsLocal              bool // the zone was named by one of the local zone's own names
	relative                   [nanos + 1]int64
}

func (p *parser) zonePrefix() {
	if rest, ok := strings.CutPrefix(p.text, `TZ="`); ok {
		if tz, rest, ok := strings.Cut(rest, `"`); ok {
			p.text, p.now = rest, p.now.In(Zone(tz))
		}
	}
}

func (p *parser) next() token {
	t := p.ahead[0]
	p.ahead = [3]token{p.ahead[1], p.ahead[2], p.scan()}
	return t
}

func (p *parser) sees(kinds ...kind) bool {
	for i, k := range kinds {
		if p.ahead[i].kind != k {
			return false
		}
	}
	return true
}

func (p *parser) accept(k kind) bool {
	if !p.sees(k) {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(k kind) token {
	p.require(p.sees(k))
	return p.next()
}

func (p *parser) require(ok bool) { p.bad = p.bad || !ok }

// once records an item that a date may hold only one of.
func (p *parser) once(seen *bool) {
	p.require(!*seen)
	*seen = true
}

func (p *parser) timestamp() time.Time {
	t := p.next()
	p.require(t.kind >= unsigned && t.kind <= signedDecimal && p.sees(end))
	return time.Unix(t.value, t.nanos)
}

func (p *parser) item() {
	switch t := p.next(); t.kind {
	case unsigned:
		p.afterNumber(t)
	case signed:
		p.addUnits(t, p.expect(unit), true)
	case unsignedDecimal, signedDecimal:
		p.require(p.ahead[0].field == seconds)
		p.addUnits(t, p.expect(unit), true)
	case ordinal:
		if p.sees(dayName) {
			p.setWeekday(t.value, p.next())
		} else {
			p.addUnits(t, p.expect(unit), true)
		}
	case unit:
		p.addUnits(token{value: 1}, t, true)
	case dayShift:
		p.addUnits(t, token{value: 1, field: days}, false)
	case dayName:
		p.setWeekday(0, t)
		p.accept(comma)
	case monthName:
		p.afterMonth(t)
	case standardZone, summerZone, localZone, letterT:
		p.zone(t)
	default:
		p.bad = true
	}
}

func (p *parser) afterNumber(n token) {
	switch {
	case p.sees(unit):
		p.addUnits(n, p.next(), true)
	case p.sees(dayName):
		p.setWeekday(n.value, p.next())
	case p.sees(signed, signed):
		p.setDate(n, -p.next().value, -p.next().value)
		if p.accept(letterT) {
			p.clock(p.expect(unsigned), false)
		}
	case p.sees(signed, unit):
		p.bareNumber(n)
		p.addUnits(p.next(), p.next(), false)
	case p.sees(colon), p.sees(meridian), p.sees(signed):
		p.clock(n, true)
	case p.accept(slash):
		p.slashDate(n)
	case p.sees(monthName):
		month, year := p.next(), token{}
		if p.sees(signed) {
			year = p.next()
			year.value = -year.value
		} else if p.sees(unsigned) {
			year = p.next()
		}
		p.setDate(year, month.value, n.value)
	default:
		p.bareNumber(n)
	}
}

func (p *parser) slashDate(first token) {
	second := p.expect(unsigned)
	switch {
	case !p.accept(slash):
		p.setDate(token{}, first.value, second.value)
	case first.digits >= 4:
		p.setDate(first, second.value, p.expect(unsigned).value)
	default:
		p.setDate(p.expect(unsigned), first.value, second.value)
	}
}

func (p *parser) afterMonth(month token) {
	if p.sees(signed, signed) {
		day, year := p.next(), p.next()
		year.value = -year.value
		p.setDate(year, month.value, -day.value)
		return
	}
	day, year := p.expect(unsigned), token{}
	if p.accept(comma) {
		year = p.expect(unsigned)
	}
	p.setDate(year, month.value, day.value)
}

// bareNumber reads a number with no marks as a year, as YYYYMMDD or as HHMM.
func (p *parser) bareNumber(n token) {
	switch {
	case p.hasDate && p.year.digits == 0 && !p.hasRelative && (p.hasTime || n.digits > 2):
		p.year = number{n.value, n.digits}
	case n.digits > 4:
		p.setDate(token{value: n.value / 10000, digits: n.digits - 4}, n.value/100%100, n.value%100)
	case n.digits > 2:
		p.once(&p.hasTime)
		p.hour, p.minute = n.value/100, n.value%100
	default:
		p.once(&p.hasTime)
		p.hour = n.value
	}
}

func (p *parser) setDate(year token, month, day int64) {
	p.once(&p.hasDate)
	p.year, p.month, p.day = number{year.value, year.digits}, month, day
}

func (p *parser) setWeekday(weeks int64, day token) {
	p.once(&p.hasWeekday)
	p.require(weeks <= math.MaxInt32/7)
	p.weeks, p.weekday = weeks, day.value
}

func (p *parser) clock(hour token, allowMeridian bool) {
	p.once(&p.hasTime)
	p.hour = hour.value
	if p.accept(colon) {
		p.minute = p.expect(unsigned).value
		if p.accept(colon) {
			s := p.next()
			p.require(s.kind == unsigned || s.kind == unsignedDecimal)
			p.second, p.nano = s.value, s.nanos
		}
	} else {
		p.require(allowMeridian || p.sees(signed))
	}
	switch {
	case allowMeridian && p.sees(meridian):
		p.require(p.hour >= 1 && p.hour <= 12)
		p.hour = p.hour%12 + p.next().value
	case p.sees(signed):
		p.once(&p.hasZone)
		p.offset = p.numericOffset()
	}
}

// numericOffset reads +HH, +HHMM or +HH:MM, and returns it in seconds.
func (p *parser) numericOffset() int64 {
	n := p.next()
	h, m := max(n.value, -n.value), int64(0)
	if p.accept(colon) {
		m = p.expect(unsigned).value
	} else if n.digits > 2 {
		h, m = h/100, h%100
	}
	p.require(h <= 24 && h*60+m <= 24*60)
	if n.negative {
		return -60 * (h*60 + m)
	}
	return 60 * (h*60 + m)
}

func (p *parser) zone(t token) {
	p.once(&p.hasZone)
	p.offset, p.offsetIsLocal = t.value, t.kind == localZone
	switch {
	case t.kind == summerZone:
	case t.kind != letterT && p.accept(dstWord):
		p.offset += 3600
	case t.kind == localZone:
	case p.sees(signed, unit):
		p.addUnits(p.next(), p.next(), false)
	case t.kind == standardZone && p.sees(signed):
		p.offset += p.numericOffset()
	}
}

func (p *parser) addUnits(count, of token, allowAgo bool) {
	sign := int64(1)
	if allowAgo && p.sees(ago) {
		sign = p.next().value
	}
	p.hasRelative = true
	p.relative[of.field] += sign * count.value * of.value
	p.relative[nanos] += sign * count.nanos
	most := int64(math.MaxInt32)
	if of.field >= hours {
		most = 1 << 50
	}
	p.require(-most <= p.relative[of.field] && p.relative[of.field] <= most)
}

func (p *parser) resolve() time.Time {
	t := p.absolute()
	if p.hasWeekday && !p.hasDate {
		ahead := (p.weekday - int64(t.Weekday()) + 7) % 7
		if p.weeks > 0 && ahead != 0 {
			ahead -= 7
		}
		t = t.AddDate(0, 0, int(ahead+7*p.weeks))
	}
	r := p.relative
	if r[years] != 0 || r[months] != 0 || r[days] != 0 {
		year, month, day := t.Date()
		hour, minute, second := t.Clock()
		t = wallTime(year+int(r[years]), month+time.Month(r[months]), day+int(r[days]), hour, minute, second, t.Nanosecond(), t.Location())
	}
	t = time.Unix(t.Unix()+r[hours]*3600+r[minutes]*60+r[seconds], int64(t.Nanosecond())+r[nanos])
	p.require(t.Unix() < 1<<56 && t.Unix() > -1<<56)
	return t
}

// absolute returns the time before weekdays and relative items move it.
func (p *parser) absolute() time.Time {
	now := p.now
	year, month, day := now.Date()
	if p.hasDate {
		p.require(p.month >= 1 && p.month <= 12 && p.day >= 1 && p.day <= 31 && p.year.value >= 0 && p.year.value <= math.MaxInt32)
		month, day = time.Month(p.month), int(p.day)
	}
	if p.year.digits > 0 {
		year = int(p.year.value)
	}
	if p.year.digits == 2 {
		year = 1969 + (year+31)%100
	}
	zone := now.Location()
	if p.hasRelative && !p.hasTime && !p.hasDate && !p.hasWeekday {
		p.hour, p.minute, p.second, p.nano = int64(now.Hour()), int64(now.Minute()), int64(now.Second()), int64(now.Nanosecond())
		_, offset := now.Zone() // "+1 day" is 24 hours, even across a change of the clocks
		zone = time.FixedZone("", offset)
	}
	if p.hasZone {
		zone = time.FixedZone("", int(p.offset))
	}
	p.require(p.hour < 24 && p.minute < 60 && p.second < 60)
	if p.bad {
		return now
	}
	t := wallTime(year, month, day, int(p.hour), int(p.minute), int(p.second), int(p.nano), zone)
	p.require(t.Day() == day && t.Hour() == int(p.hour) && t.Minute() == int(p.minute))
	if p.offsetIsLocal {
		_, offset := t.In(now.Location()).Zone()
		p.require(int64(offset) == p.offset)
	}
	return t
}

// wallTime is time.Date, except that a time which the clocks skip lands after the gap.
func wallTime(year int, month time.Month, day, hour, minute, second, nano int, zone *time.Location) time.Time {
	t := time.Date(year, month, day, hour, minute, second, nano, zone)
	_, offset := t.Zone()
	asked := time.Date(year, month, day, hour, minute, second, 0, time.UTC).Unix()
	return t.Add(time.Duration(max(asked-t.Unix()-int64(offset), 0)) * time.Second)
}

// ParseStamp reads [[CC]YY]MMDDhhmm[.ss], as touch -t does.
func ParseStamp(text string, now time.Time) (time.Time, bool) {
	digits, second, hasSecond := strings.Cut(text, ".")
	if !hasSecond {
		second = "00"
	}
	layout, leap := "200601021504.05", time.Duration(0)
	switch len(digits) {
	case 8:
		digits = now.Format("2006") + digits
	case 10:
		layout = layout[2:]
	}
	if second == "60" {
		second, leap = "59", time.Second
	}
	t, err := time.ParseInLocation(layout, digits+"."+second, now.Location())
	return t.Add(leap), err == nil && t.Format(layout) == digits+"."+second
}
