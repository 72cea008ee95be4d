package yq

import (
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// quoted reads a string of any of the four kinds.
func (r *tomlReader) quoted(quote string) string {
	start, isLong, special := r.pos, len(quote) == 3, "'\n"
	if quote[0] == '"' {
		special = "\"\\\n"
	}
	r.pos += len(quote)
	if isLong {
		r.take("\n")
	}
	for b := (builder{m: r.m}); ; {
		n := strings.IndexAny(r.src[r.pos:], special)
		if n < 0 || !isLong && r.at(n) == '\n' {
			r.pos = start
			r.fail("a quote is never closed")
		}
		text := r.src[r.pos : r.pos+n]
		r.pos += n
		// A long string may end in one or two quotes of its own.
		if isLong && strings.HasPrefix(r.src[r.pos:], quote+quote) {
			r.fail("too many quotes end a string")
		}
		if !(isLong && r.at(len(quote)) == quote[0]) && r.take(quote) {
			if b.buf == nil {
				return text
			}
			b.text(text)
			return ordjson.OwnString(b.buf).Str()
		}
		b.text(text)
		if r.take(`\`) {
			b.text(r.escape(isLong))
		} else {
			b.text(r.src[r.pos : r.pos+1])
			r.pos++
		}
	}
}

func (r *tomlReader) escape(isLong bool) string {
	c := r.at(0)
	if i := strings.IndexByte(`btnfre"\`, c); i >= 0 {
		r.pos++
		return "\b\t\n\f\r\x1b\"\\"[i : i+1]
	}
	if i := strings.IndexByte("xuU", c); i >= 0 && r.pos+2<<i < len(r.src) {
		if n, err := strconv.ParseUint(r.src[r.pos+1:][:2<<i], 16, 31); err == nil && utf8.ValidRune(rune(n)) {
			r.pos += 1 + 2<<i
			return string(rune(n))
		}
	}
	if !isLong || !strings.Contains(r.span(" \t\n"), "\n") {
		r.fail("invalid escape")
	}
	return ""
}

// word reads a boolean, a number, a date or a time.
func (r *tomlReader) word() ordjson.Value {
	const wordBytes = bareKeyBytes + "+.:"
	start := r.pos
	word := r.span(wordBytes)
	if len(word) == len(time.DateOnly) && r.at(0) == ' ' && r.at(3) == ':' && r.at(1)-'0' <= 9 {
		r.pos++
		r.span(wordBytes)
		word = r.src[start:r.pos]
	}
	if word == "true" || word == "false" {
		return ordjson.Bool(word == "true")
	}
	r.m.Alloc(len(word))
	if v, ok := tomlNumber(word); ok {
		return v
	}
	if !isTOMLDate(word) {
		r.fail("invalid value %s", r.show(word))
	}
	r.m.Alloc(fieldSize)
	r.dates[word] = true
	return ordjson.String(word)
}

func tomlNumber(word string) (v ordjson.Value, ok bool) {
	digits := word
	if word != "" && (word[0] == '+' || word[0] == '-') {
		digits = word[1:]
	}
	isDigit := func(i int) bool { return i >= 0 && i < len(digits) && digits[i]-'0' <= 9 }
	switch {
	case digits == "inf" || digits == "nan":
		return ordjson.Number(word)
	case len(word) > 2 && word[0] == '0' && strings.Contains("xob", word[1:2]):
		n, err := strconv.ParseInt(word, 0, 64)
		v, _ = ordjson.Number(strconv.FormatInt(n, 10))
		return v, err == nil
	case !isDigit(0), digits[0] == '0' && (isDigit(1) || strings.HasPrefix(digits, "0_")):
		return v, false
	}
	for i := range len(digits) {
		if (digits[i] == '_' || digits[i] == '.') && !(isDigit(i-1) && isDigit(i+1)) {
			return v, false
		}
	}
	return ordjson.Number(strings.ReplaceAll(word, "_", ""))
}

func isTOMLDate(word string) bool {
	if colon := strings.IndexByte(word, ':'); colon >= 0 && colon != len("15") && colon != len("2006-01-02T15") {
		return false // package time takes an hour of one digit
	}
	if len(word) > 100 {
		return false
	}
	word = strings.ToUpper(strings.Replace(word, " ", "T", 1))
	for _, layout := range [...]string{
		time.DateOnly, time.RFC3339, "2006-01-02T15:04:05", time.TimeOnly, "2006-01-02T15:04Z07:00", "2006-01-02T15:04", "15:04",
	} {
		if _, err := time.Parse(layout, word); err == nil {
			return true
		}
	}
	return false
}
