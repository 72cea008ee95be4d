package liquid

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/osteele/tuesday"
	"golang.org/x/text/currency"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/number"

	"github.com/vbash-dev/vbash/internal/text/timefmt"
)

func printerFor(locale string) *message.Printer {
	return message.NewPrinter(language.Make(cmp.Or(locale, "en")))
}

func formatNumber(n float64, locale string) string {
	return printerFor(locale).Sprint(number.Decimal(n))
}

// symbolLast lists the languages that write a currency's symbol after the amount.
var symbolLast = strings.Fields("bg ca cs da de el es et fi fr hr hu is it lt lv pl ro ru sk sl sr sv uk vi")

func formatMoney(n float64, code, locale string, mostDigits int) (string, error) {
	unit, err := currency.ParseISO(cmp.Or(code, "USD"))
	if err != nil {
		return "", fmt.Errorf("%.20q is not the code of a currency", code)
	}
	digits, _ := currency.Standard.Rounding(unit)
	printer := printerFor(locale)
	amount := printer.Sprint(number.Decimal(math.Abs(n), number.Scale(min(digits, mostDigits))))
	symbol, sign := printer.Sprint(currency.Symbol(unit)), ""
	if n < 0 {
		sign = "-"
	}
	if name, _, _ := strings.Cut(locale, "-"); slices.Contains(symbolLast, name) {
		return sign + amount + "\u00a0" + symbol, nil
	}
	return sign + symbol + amount, nil
}

// timeOf reads a time as ISO 8601, as seconds since 1970, or as the word "now".
func (s *Scope) timeOf(v any) (time.Time, bool) {
	if seconds, ok := v.(int); ok {
		return time.Unix(int64(seconds), 0).UTC(), true
	}
	if v == "now" || v == "today" {
		return s.now.UTC(), true
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateTime, time.DateOnly} {
		if at, err := time.ParseInLocation(layout, text(v), time.UTC); err == nil {
			return at, true
		}
	}
	return time.Time{}, false
}

// Zone finds a time zone by its IANA name, without asking the host.
func Zone(name string) (*time.Location, error) {
	if name == "" || name == "UTC" {
		return time.UTC, nil
	}
	if file, err := timefmt.Database().Open(name); err == nil && file.Close() == nil {
		return timefmt.Zone(name), nil
	}
	return nil, fmt.Errorf("%.60q is not a time zone", name)
}

var wideField = regexp.MustCompile(`%[-_^#:0]*[1-9]\d\d`)

// date leaves what is not a time as it is, as Liquid does.
func (s *Scope) date(v any, format, zone string) (any, error) {
	at, ok := s.timeOf(v)
	if !ok || format == "" {
		return v, nil
	}
	if len(format) > 1000 || wideField.MatchString(format) {
		return nil, errors.New("the format of a date is too long, or too wide")
	}
	if zone != "" {
		location, err := Zone(zone)
		if err != nil {
			return nil, err
		}
		at = at.In(location)
	}
	return tuesday.Strftime(format, at)
}

func (s *Scope) inZone(v any, zone string) (any, error) {
	return s.date(v, "%Y-%m-%dT%H:%M:%S%:z", zone)
}

// calendar is how a locale writes dates and times, as Go's layouts for short, medium, long and full.
type calendar struct {
	dates, times [4]string
	words        *strings.Replacer // from English
}

var calendars = map[string]calendar{
	"en": {dates: [4]string{"1/2/06", "Jan 2, 2006", "January 2, 2006", "Monday, January 2, 2006"},
		times: [4]string{"3:04 PM", "3:04:05 PM", "3:04:05 PM MST", "3:04:05 PM MST"}},
	"en-GB": {dates: [4]string{"02/01/2006", "2 Jan 2006", "2 January 2006", "Monday, 2 January 2006"}, times: clock24},
	"es": {[4]string{"2/1/06", "2 Jan 2006", "2 de January de 2006", "Monday, 2 de January de 2006"}, clock24, names(
		"enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
		"domingo lunes martes miércoles jueves viernes sábado", "ene feb mar abr may jun jul ago sept oct nov dic")},
	"fr": {[4]string{"02/01/2006", "2 Jan 2006", "2 January 2006", "Monday 2 January 2006"}, clock24, names(
		"janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
		"dimanche lundi mardi mercredi jeudi vendredi samedi", "janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc.")},
	"de": {[4]string{"02.01.06", "02.01.2006", "2. January 2006", "Monday, 2. January 2006"}, clock24, names(
		"Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
		"Sonntag Montag Dienstag Mittwoch Donnerstag Freitag Samstag", "")},
}

var clock24 = [4]string{"15:04", "15:04:05", "15:04:05 MST", "15:04:05 MST"}

func names(months, days, shortMonths string) *strings.Replacer {
	var pairs []string
	for i, name := range strings.Fields(months) {
		pairs = append(pairs, time.Month(i+1).String(), name)
	}
	for i, name := range strings.Fields(days) {
		pairs = append(pairs, time.Weekday(i).String(), name)
	}
	for i, name := range strings.Fields(shortMonths) {
		pairs = append(pairs, time.Month(i + 1).String()[:3], name)
	}
	return strings.NewReplacer(pairs...)
}

func (s *Scope) localDate(v any, locale, style string) (any, error) {
	return s.localTime(v, locale, style)
}

func (s *Scope) localDateTime(v any, locale, dateStyle, timeStyle string) (any, error) {
	return s.localTime(v, locale, dateStyle, timeStyle)
}

// localTime takes the style of the date, and then that of the time if one is wanted.
func (s *Scope) localTime(v any, locale string, styles ...string) (any, error) {
	at, ok := s.timeOf(v)
	if !ok {
		return v, nil
	}
	c, known := calendars[locale]
	if name, _, _ := strings.Cut(locale, "-"); !known {
		c, known = calendars[name]
	}
	if !known {
		return nil, fmt.Errorf("dates in the locale %.20q cannot be shown here, only those in en, de, es and fr", locale)
	}
	var parts []string
	for i, style := range styles {
		n := slices.Index([]string{"short", "medium", "long", "full"}, cmp.Or(style, "short"))
		if n < 0 {
			return nil, fmt.Errorf("%.20q is not short, medium, long or full", style)
		}
		parts = append(parts, at.Format([][4]string{c.dates, c.times}[i][n]))
	}
	if c.words != nil {
		parts[0] = c.words.Replace(parts[0])
	}
	return strings.Join(parts, ", "), nil
}
