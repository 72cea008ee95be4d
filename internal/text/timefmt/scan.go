package timefmt

import (
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/chars"
)

const spaces = " \t\n\v\f\r"

// Fields is a C struct tm, with the year in full. Month and YearDay count from 0.
type Fields struct{ Year, Month, Day, Hour, Minute, Second, Weekday, YearDay int }

// FieldsOf breaks a time down.
func FieldsOf(t time.Time) Fields {
	year, month, day := t.Date()
	hour, minute, second := t.Clock()
	return Fields{year, int(month) - 1, day, hour, minute, second, int(t.Weekday()), t.YearDay() - 1}
}

// Time returns the moment that the fields name in a zone. A field out of range carries over.
func (f Fields) Time(zone *time.Location) time.Time {
	return time.Date(f.Year, time.Month(f.Month+1), f.Day, f.Hour, f.Minute, f.Second, 0, zone)
}

// MaxSeconds is about where the year stops fitting in a C int.
const MaxSeconds = 6.7767976e16

// Scanned is what Scan read.
type Scanned struct {
	Fields
	Zone *time.Location // the text's own, if it has an offset
	Rest string         // the text that the format did not reach
}

// Scan reads a date by a format, as the C library's strptime does in the C locale.
// What the text leaves out stays as in defaults.
func Scan(m *budget.Meter, text, format string, defaults Fields, zone *time.Location) (Scanned, bool) {
	s := dateScanner{Scanned: Scanned{defaults, zone, text}, m: m, century: -1, week: -1}
	ok := s.scan(format)
	s.complete()
	return s.Scanned, ok
}

type dateScanner struct {
	Scanned
	m *budget.Meter

	hasDate, hasMonth, hasDay, hasWeekday, hasYearDay bool
	twelveHour, afternoon, shortYear                  bool
	century, week                                     int // or -1
	weekStart                                         int // 0 for Sunday, 1 for Monday
}

func (s *dateScanner) skipSpace() { s.Rest = strings.TrimLeft(s.Rest, spaces) }

func (s *dateScanner) scan(format string) bool {
	for format != "" {
		s.m.Check()
		c, ok := format[:1], true
		format = format[1:]
		switch {
		case strings.Contains(spaces, c):
			s.skipSpace()
		case c != "%":
			s.Rest, ok = strings.CutPrefix(s.Rest, c)
		default:
			format = strings.TrimLeft(strings.TrimLeft(format, "_-^#0123456789"), "EO")
			ok = format != "" && s.directive(format[0])
			if ok {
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
		return s.number(&s.Hour, 0, 23)
	case 'I', 'l':
		s.twelveHour = true
		return s.number(&s.Hour, 1, 12)
	case 'p':
		s.afternoon = s.word("PM")
		return s.afternoon || s.word("AM")
	case 'M':
		return s.number(&s.Minute, 0, 59)
	case 'S':
		return s.number(&s.Second, 0, 61)
	case 's':
		return s.epoch()
	case 'z':
		return s.offset()
	case 'Z':
		s.skipSpace()
		s.Rest = strings.TrimLeftFunc(s.Rest, func(r rune) bool { return !strings.ContainsRune(spaces, r) })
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
		ok = s.name(&s.Weekday, 7, func(i int) string { return time.Weekday(i).String() })
	case 'u':
		ok = s.number(&s.Weekday, 1, 7)
		s.Weekday %= 7
	case 'w':
		ok = s.number(&s.Weekday, 0, 6)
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
		ok, s.shortYear = s.number(&s.Year, 0, 9999), false
	case 'y':
		ok, s.shortYear = s.number(&s.Year, 0, 99), true
		s.Year = 1969 + (s.Year+31)%100
	case 'C':
		ok = s.number(&s.century, 0, 99)
	case 'b', 'B', 'h':
		ok, s.hasMonth = s.name(&s.Month, 12, func(i int) string { return time.Month(i + 1).String() }), true
	case 'm':
		ok, s.hasMonth = s.number(&s.Month, 1, 12), true
		s.Month--
	case 'd', 'e':
		ok, s.hasDay = s.number(&s.Day, 1, 31), true
	case 'j':
		ok, s.hasYearDay = s.number(&s.YearDay, 1, 366), true
		s.YearDay--
		return ok
	}
	s.hasDate = true
	return ok
}

// number reads as many digits as can still give a number up to most.
func (s *dateScanner) number(n *int, least, most int) bool {
	s.skipSpace()
	value, digits := 0, 0
	for places := most; places > 0 && digits < len(s.Rest) && s.Rest[digits]-'0' < 10 && value*10 <= most; places /= 10 {
		value = value*10 + int(s.Rest[digits]-'0')
		digits++
	}
	*n, s.Rest = value, s.Rest[digits:]
	return digits > 0 && value >= least && value <= most
}

func (s *dateScanner) word(word string) bool {
	if len(s.Rest) < len(word) || !strings.EqualFold(s.Rest[:len(word)], word) {
		return false
	}
	s.Rest = s.Rest[len(word):]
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
	digits, rest := chars.CutDigits(s.Rest)
	s.Rest = rest
	return digits
}

func (s *dateScanner) epoch() bool {
	seconds, err := strconv.ParseInt(s.digits(), 10, 64)
	s.Fields = FieldsOf(time.Unix(seconds, 0).In(s.Zone))
	return err == nil && seconds < MaxSeconds
}

// offset reads a zone such as +02:00. It does not change the fields.
func (s *dateScanner) offset() bool {
	s.skipSpace()
	sign := 1
	switch {
	case s.word("Z"):
		s.Zone = time.UTC
		return true
	case s.word("-"):
		sign = -1
	case !s.word("+"):
		return false
	}
	digits := s.digits()
	if len(digits) == 2 && len(s.Rest) > 1 && s.Rest[1]-'0' < 10 && s.word(":") {
		digits += s.digits()
	}
	hhmm, _ := strconv.Atoi((digits + "0000")[:4]) // they are digits
	s.Zone = time.FixedZone("", sign*(hhmm/100*3600+hhmm%100*60))
	return (len(digits) == 2 || len(digits) == 4) && hhmm%100 < 60
}

// complete derives the fields that the text implies.
func (s *dateScanner) complete() {
	if s.twelveHour {
		s.Hour %= 12
		if s.afternoon {
			s.Hour += 12
		}
	}
	if s.century >= 0 && s.shortYear {
		s.Year = s.century*100 + s.Year%100
	} else if s.century >= 0 {
		s.Year = s.century * 100
	}
	newYear := Fields{Year: s.Year, Day: 1}.Time(time.UTC)
	if s.week >= 0 && s.hasWeekday && !s.hasYearDay {
		s.YearDay = (7-int(newYear.Weekday())+s.weekStart)%7 + (s.week-1)*7 + (s.Weekday-s.weekStart+7)%7
		s.hasYearDay, s.hasDate = true, true
	}
	if !s.hasDate {
		return
	}
	if s.hasYearDay && (!s.hasMonth || !s.hasDay) {
		implied := FieldsOf(newYear.AddDate(0, 0, s.YearDay))
		s.Month, s.Day = implied.Month, implied.Day
	}
	date := Fields{Year: s.Year, Month: s.Month, Day: s.Day}.Time(time.UTC)
	if !s.hasWeekday {
		s.Weekday = int(date.Weekday())
	}
	if !s.hasYearDay {
		s.YearDay = int(date.Sub(newYear) / (24 * time.Hour))
	}
}
