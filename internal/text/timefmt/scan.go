package jqeval

import (
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/internal/text/chars"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

const spaces = " \t\n\v\f\r"

// dateScanner reads a date as the C library's strptime does, in the C locale.
type dateScanner struct {
	fields
	m    *machine
	rest string

	hasDate, hasMonth, hasDay, hasWeekday, hasYearDay bool
	twelveHour, afternoon, shortYear                  bool
	century, week                                     int // or -1
	weekStart                                         int // 0 for Sunday, 1 for Monday
}

func strptime(m *machine, v, format Value) (Value, error) {
	if !isString(v) || !isString(format) {
		return null, m.fail("strptime/1 requires string inputs and arguments")
	}
	// The weekday and the day of the year start as the values by which jq says "unknown".
	s := dateScanner{fields: fields{year: 1900, weekday: 8, yearDay: 367}, m: m, rest: v.Str(), century: -1, week: -1}
	if !s.scan(format.Str()) || s.rest != "" && !strings.Contains(spaces, s.rest[:1]) {
		return null, m.fail(`date "%s" does not match format "%s"`, v.Str(), format.Str())
	}
	s.complete()
	list := s.list(m, 0)
	if s.rest != "" {
		list = append(list, ordjson.String(s.rest))
	}
	return m.array(list), nil
}

func (s *dateScanner) skipSpace() { s.rest = strings.TrimLeft(s.rest, spaces) }

func (s *dateScanner) scan(format string) bool {
	for format != "" {
		s.m.meter.Check()
		c, ok := format[:1], true
		switch format = format[1:]; {
		case strings.Contains(spaces, c):
			s.skipSpace()
		case c != "%":
			s.rest, ok = strings.CutPrefix(s.rest, c)
		default:
			format = strings.TrimLeft(strings.TrimLeft(format, "_-^#0123456789"), "EO")
			if ok = format != "" && s.directive(format[0]); ok {
				format = format[1:]
			}
		}
		if !ok {
			return false
		}
	}
	return true
}

func (s *dateScanner) directive(c byte) bool {
	var ignored int
	switch c {
	case '%':
		return s.word("%")
	case 'n', 't':
		s.skipSpace()
		return true
	case 'c':
		return s.scan("%a %b %e %H:%M:%S %Y")
	case 'D', 'x':
		return s.scan("%m/%d/%y")
	case 'F':
		return s.scan("%Y-%m-%d")
	case 'T', 'X':
		return s.scan("%H:%M:%S")
	case 'R':
		return s.scan("%H:%M")
	case 'r':
		return s.scan("%I:%M:%S %p")
	case 'H', 'k':
		s.twelveHour = false
		return s.number(&s.hour, 0, 23)
	case 'I', 'l':
		s.twelveHour = true
		return s.number(&s.hour, 1, 12)
	case 'p':
		s.afternoon = s.word("PM")
		return s.afternoon || s.word("AM")
	case 'M':
		return s.number(&s.minute, 0, 59)
	case 'S':
		return s.number(&s.second, 0, 61)
	case 's':
		return s.epoch()
	case 'z':
		return s.offset()
	case 'Z':
		s.skipSpace()
		s.rest = strings.TrimLeftFunc(s.rest, func(r rune) bool { return !strings.ContainsRune(spaces, r) })
		return true
	case 'G':
		return s.number(&ignored, 0, 9999)
	case 'g', 'V':
		return s.number(&ignored, 0, 99)
	}
	return s.weekDirective(c) || s.dateDirective(c)
}

func (s *dateScanner) weekDirective(c byte) (ok bool) {
	switch c {
	case 'a', 'A':
		ok = s.name(&s.weekday, 7, func(i int) string { return time.Weekday(i).String() })
	case 'u':
		ok = s.number(&s.weekday, 1, 7)
		s.weekday %= 7
	case 'w':
		ok = s.number(&s.weekday, 0, 6)
	case 'U', 'W':
		s.weekStart = strings.IndexByte("UW", c)
		return s.number(&s.week, 0, 53)
	}
	s.hasWeekday = s.hasWeekday || ok
	return ok
}

func (s *dateScanner) dateDirective(c byte) (ok bool) {
	switch c {
	case 'Y':
		ok, s.shortYear = s.number(&s.year, 0, 9999), false
	case 'y':
		ok, s.shortYear = s.number(&s.year, 0, 99), true
		s.year = 1969 + (s.year+31)%100
	case 'C':
		ok = s.number(&s.century, 0, 99)
	case 'b', 'B', 'h':
		ok, s.hasMonth = s.name(&s.month, 12, func(i int) string { return time.Month(i + 1).String() }), true
	case 'm':
		ok, s.hasMonth = s.number(&s.month, 1, 12), true
		s.month--
	case 'd', 'e':
		ok, s.hasDay = s.number(&s.day, 1, 31), true
	case 'j':
		ok, s.hasYearDay = s.number(&s.yearDay, 1, 366), true
		s.yearDay--
		return ok
	}
	s.hasDate = true
	return ok
}

// number reads as many digits as can still give a number up to most.
func (s *dateScanner) number(n *int, least, most int) bool {
	s.skipSpace()
	value, digits := 0, 0
	for places := most; places > 0 && digits < len(s.rest) && s.rest[digits]-'0' < 10 && value*10 <= most; places /= 10 {
		value = value*10 + int(s.rest[digits]-'0')
		digits++
	}
	*n, s.rest = value, s.rest[digits:]
	return digits > 0 && value >= least && value <= most
}

func (s *dateScanner) word(word string) bool {
	if len(s.rest) < len(word) || !strings.EqualFold(s.rest[:len(word)], word) {
		return false
	}
	s.rest = s.rest[len(word):]
	return true
}

func (s *dateScanner) name(n *int, count int, nameOf func(int) string) bool {
	for i := range count {
		if name := nameOf(i); s.word(name) || s.word(name[:3]) {
			*n = i
			return true
		}
	}
	return false
}

func (s *dateScanner) digits() string {
	digits, rest := chars.CutDigits(s.rest)
	s.rest = rest
	return digits
}

func (s *dateScanner) epoch() bool {
	seconds, err := strconv.ParseFloat(s.digits(), 64)
	if err != nil {
		return false
	}
	t, err := s.m.instant(seconds, s.m.zone())
	s.fields = fieldsOf(t)
	return err == nil
}

// offset reads a zone such as +02:00. As in jq, it does not change the fields.
func (s *dateScanner) offset() bool {
	if s.skipSpace(); s.word("Z") {
		return true
	}
	if !s.word("+") && !s.word("-") {
		return false
	}
	digits := s.digits()
	if len(digits) == 2 && len(s.rest) > 1 && s.rest[1]-'0' < 10 && s.word(":") {
		digits += s.digits()
	}
	return len(digits) == 2 || len(digits) == 4 && digits[2] < '6'
}

// complete derives the fields that the text implies.
func (s *dateScanner) complete() {
	if s.twelveHour {
		if s.hour %= 12; s.afternoon {
			s.hour += 12
		}
	}
	if s.century >= 0 && s.shortYear {
		s.year = s.century*100 + s.year%100
	} else if s.century >= 0 {
		s.year = s.century * 100
	}
	newYear := fields{year: s.year, day: 1}.time(time.UTC)
	if s.week >= 0 && s.hasWeekday && !s.hasYearDay {
		s.yearDay = (7-int(newYear.Weekday())+s.weekStart)%7 + (s.week-1)*7 + (s.weekday-s.weekStart+7)%7
		s.hasYearDay, s.hasDate = true, true
	}
	if !s.hasDate {
		return
	}
	if s.hasYearDay && (!s.hasMonth || !s.hasDay) {
		implied := fieldsOf(newYear.AddDate(0, 0, s.yearDay))
		s.month, s.day = implied.month, implied.day
	}
	date := fields{year: s.year, month: s.month, day: s.day}.time(time.UTC)
	if !s.hasWeekday {
		s.weekday = int(date.Weekday())
	}
	if !s.hasYearDay {
		s.yearDay = int(date.Sub(newYear) / (24 * time.Hour))
	}
}
