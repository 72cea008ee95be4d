package timefmt

import (
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/chars"
)

type kind uint8

const (
	end     kind = iota
	invalid      // fits no rule
	unsigned
	signed
	unsignedDecimal
	signedDecimal
	colon
	slash
	comma
	atSign
	letterT // between an ISO date and its time, or else a military zone
	meridian
	monthName
	dayName
	standardZone
	summerZone
	localZone
	dstWord
	unit
	dayShift
	ordinal
	ago
)

// token is a number, a word or a mark in a date.
type token struct {
	kind     kind
	value    int64 // for a unit, how many of field it is worth
	nanos    int64 // with the sign of the number
	digits   int
	negative bool
	field    field
}

// field is a part of a relative date.
type field uint8

const (
	years field = iota
	months
	days
	hours
	minutes
	seconds
	nanos
)

const blanks = " \t\n\v\f\r"

// scan takes the next token from the text.
func (p *parser) scan() token {
	for {
		p.text = strings.TrimLeft(p.text, blanks)
		if p.text == "" {
			return token{}
		}
		switch b := p.text[0]; {
		case chars.IsDigit(b):
			return p.scanNumber(token{kind: unsigned})
		case b == '+' || b == '-':
			p.text = strings.TrimLeft(p.text[1:], blanks)
			if p.text != "" && chars.IsDigit(p.text[0]) {
				return p.scanNumber(token{kind: signed, negative: b == '-'})
			}
		case chars.IsLetter(b):
			return p.lookup(strings.ToUpper(p.take(func(b byte) bool { return chars.IsLetter(b) || b == '.' })))
		case b == '(':
			p.skipComment()
		default:
			p.text = p.text[1:]
			return token{kind: []kind{invalid, colon, slash, comma, atSign}[strings.IndexByte(":/,@", b)+1]}
		}
	}
}

func (p *parser) take(belongs func(byte) bool) string {
	n := 0
	for n < len(p.text) && belongs(p.text[n]) {
		n++
	}
	taken := p.text[:n]
	p.text = p.text[n:]
	return taken
}

func (p *parser) skipComment() {
	for depth := 0; p.text != ""; {
		b := p.text[0]
		p.text = p.text[1:]
		if b == '(' {
			depth++
		} else if b == ')' {
			depth--
			if depth == 0 {
				return
			}
		}
	}
}

func (p *parser) scanNumber(t token) token {
	digits := p.take(chars.IsDigit)
	value, err := strconv.ParseInt(digits, 10, 58)
	if err != nil {
		return token{kind: invalid}
	}
	t.value, t.digits = value, len(digits)
	if len(p.text) > 1 && (p.text[0] == '.' || p.text[0] == ',') && chars.IsDigit(p.text[1]) {
		p.text = p.text[1:]
		fraction := p.take(chars.IsDigit)
		t.nanos, _ = strconv.ParseInt((fraction[:min(len(fraction), 9)] + "00000000")[:9], 10, 64)
		t.kind += unsignedDecimal - unsigned
	}
	if t.negative {
		t.value, t.nanos = -t.value, -t.nanos
	}
	return t
}

func (p *parser) lookup(word string) token {
	if t, ok := calendarWord(word); ok {
		return t
	}
	if t, ok := p.zoneWord(word); ok {
		return t
	}
	if t, ok := unitWord(strings.TrimSuffix(word, "S")); ok {
		return t
	}
	if t, ok := relativeWord(word); ok {
		return t
	}
	if i := strings.Index("YXWVUTSRQPONZABCDEFGHIKLM", word); len(word) == 1 && i >= 0 {
		if word == "T" {
			return token{kind: letterT, value: -7 * 3600}
		}
		return token{kind: standardZone, value: int64(i-12) * 3600}
	}
	if t, ok := p.zoneWord(strings.ReplaceAll(word, ".", "")); ok {
		return t
	}
	return token{kind: invalid}
}

var (
	monthNames = []string{"JANUARY", "FEBRUARY", "MARCH", "APRIL", "MAY", "JUNE", "JULY", "AUGUST", "SEPTEMBER", "OCTOBER", "NOVEMBER", "DECEMBER"}
	dayNames   = []string{"SUNDAY", "MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY"}
	ordinals   = []string{"LAST", "THIS", "NEXT", "", "THIRD", "FOURTH", "FIFTH", "SIXTH", "SEVENTH", "EIGHTH", "NINTH", "TENTH", "ELEVENTH", "TWELFTH"}
)

func calendarWord(word string) (token, bool) {
	switch word {
	case "AM", "A.M.":
		return token{kind: meridian}, true
	case "PM", "P.M.":
		return token{kind: meridian, value: 12}, true
	case "SEPT", "TUES", "WEDNES", "THUR", "THURS":
		word = word[:3]
	}
	if len(word) == 4 && word[3] == '.' {
		word = word[:3]
	}
	names := func(name string) bool { return name == word || name[:3] == word }
	if i := slices.IndexFunc(monthNames, names); i >= 0 {
		return token{kind: monthName, value: int64(i + 1)}, true
	}
	i := slices.IndexFunc(dayNames, names)
	return token{kind: dayName, value: int64(i)}, i >= 0
}

func unitWord(word string) (token, bool) {
	t := token{kind: unit, value: 1}
	switch word {
	case "YEAR":
		t.field = years
	case "MONTH":
		t.field = months
	case "FORTNIGHT":
		t.field, t.value = days, 14
	case "WEEK":
		t.field, t.value = days, 7
	case "DAY":
		t.field = days
	case "HOUR":
		t.field = hours
	case "MINUTE", "MIN":
		t.field = minutes
	case "SECOND", "SEC":
		t.field = seconds
	default:
		return t, false
	}
	return t, true
}

func relativeWord(word string) (token, bool) {
	switch word {
	case "TOMORROW":
		return token{kind: dayShift, value: 1}, true
	case "YESTERDAY":
		return token{kind: dayShift, value: -1}, true
	case "TODAY", "NOW":
		return token{kind: dayShift}, true
	case "AGO":
		return token{kind: ago, value: -1}, true
	case "HENCE":
		return token{kind: ago, value: 1}, true
	case "FIRST":
		word = "NEXT"
	case "DST":
		return token{kind: dstWord}, true
	}
	i := slices.Index(ordinals, word)
	return token{kind: ordinal, value: int64(i - 1)}, i >= 0
}

// zones holds the abbreviations that GNU date knows, in minutes east of UTC.
var zones = []struct {
	standard, summer string
	offset           int64
}{
	{"WET", "WEST", 0}, {"", "BST", 0}, {"ART", "", -180}, {"BRT", "BRST", -180}, {"NST", "NDT", -210},
	{"AST", "ADT", -240}, {"CLT", "CLST", -240}, {"EST", "EDT", -300}, {"CST", "CDT", -360}, {"MST", "MDT", -420},
	{"PST", "PDT", -480}, {"AKST", "AKDT", -540}, {"HST", "", -600}, {"HAST", "HADT", -600}, {"SST", "", -720},
	{"WAT", "", 60}, {"CET", "CEST", 60}, {"MET", "MEST", 60}, {"MEZ", "MESZ", 60}, {"EET", "EEST", 120},
	{"CAT", "", 120}, {"SAST", "", 120}, {"EAT", "", 180}, {"MSK", "MSD", 180}, {"IST", "", 330}, {"SGT", "", 480},
	{"KST", "", 540}, {"JST", "", 540}, {"GST", "", 600}, {"NZST", "NZDT", 720},
}

func (p *parser) zoneWord(word string) (token, bool) {
	if word == "GMT" || word == "UT" || word == "UTC" {
		return token{kind: standardZone}, true
	}
	if len(word) < 3 || len(word) > 6 {
		return token{}, false
	}
	for quarter := range 4 {
		if name, offset := p.now.AddDate(0, 0, 90*quarter).Zone(); name == word {
			return token{kind: localZone, value: int64(offset)}, true
		}
	}
	for _, z := range zones {
		switch word {
		case z.standard:
			return token{kind: standardZone, value: z.offset * 60}, true
		case z.summer:
			return token{kind: summerZone, value: z.offset*60 + 3600}, true
		}
	}
	return token{}, false
}
