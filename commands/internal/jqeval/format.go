package jqeval

import (
	"encoding/base64"
	"math"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// formatter returns the function of @name.
func formatter(name string) func0 {
	switch name {
	case "text":
		return toString
	case "json":
		return toJSON
	case "csv":
		return func(m *machine, v Value) (Value, error) { return m.row(v, name, ",", `"`, csvEscapes) }
	case "tsv":
		return func(m *machine, v Value) (Value, error) { return m.row(v, name, "\t", "", tsvEscapes) }
	case "html":
		return escaper(htmlEscapes)
	case "uri":
		return escaper(uriEscapes())
	case "urid":
		return decodeURI
	case "sh":
		return shellWords
	case "base64":
		return encodeBase64
	case "base64d":
		return decodeBase64
	}
	return func(m *machine, _ Value) (Value, error) { return null, m.fail("%s is not a valid format", name) }
}

// escapes has what each byte becomes, or "" if it stays.
type escapes [256]string

var (
	csvEscapes   = &escapes{0: `\0`, '"': `""`}
	tsvEscapes   = &escapes{0: `\0`, '\t': `\t`, '\r': `\r`, '\n': `\n`, '\\': `\\`}
	htmlEscapes  = &escapes{0: `\0`, '&': "&amp;", '<': "&lt;", '>': "&gt;", '\'': "&apos;", '"': "&quot;"}
	shellEscapes = &escapes{0: `\0`, '\'': `'\''`}
)

var uriEscapes = sync.OnceValue(func() *escapes {
	const hex = "0123456789ABCDEF"
	table := new(escapes)
	for i := range table {
		if c := byte(i); c|0x20-'a' >= 26 && c-'0' >= 10 && strings.IndexByte("-_.~", c) < 0 {
			table[c] = string([]byte{'%', hex[c>>4], hex[c&15]})
		}
	}
	return table
})

func (m *machine) appendEscaped(buf []byte, s, quote string, table *escapes) []byte {
	buf = m.write(buf, quote)
	start := 0
	for i := range len(s) {
		if i&4095 == 4095 {
			m.meter.Check()
		}
		if replacement := table[s[i]]; replacement != "" {
			buf, start = m.write(m.write(buf, s[start:i]), replacement), i+1
		}
	}
	return m.write(m.write(buf, s[start:]), quote)
}

func escaper(table *escapes) func0 {
	return func(m *machine, v Value) (Value, error) {
		return ordjson.OwnString(m.appendEscaped(nil, m.text(v), "", table)), nil
	}
}

func (m *machine) row(v Value, name, separator, quote string, table *escapes) (Value, error) {
	if !isArray(v) {
		return null, m.typeError(v, "cannot be "+name+"-formatted, only array")
	}
	size := 48 // Printing a number asks for this much to spare.
	for _, cell := range m.items(v) {
		size += len(separator) + cellSize(cell)
	}
	buf := ordjson.Grow(m.meter, []byte(nil), size)
	for i, cell := range m.items(v) {
		m.meter.Check()
		if i > 0 {
			buf = m.write(buf, separator)
		}
		switch {
		case !isScalar(cell):
			return null, m.typeError(cell, "is not valid in a csv row")
		case isString(cell):
			buf = m.appendEscaped(buf, cell.Str(), quote, table)
		case !cell.IsNull() && !math.IsNaN(cell.Float()):
			buf = m.appendJSON(buf, cell)
		}
	}
	return ordjson.OwnString(buf), nil
}

// cellSize guesses the room that a value takes in a row, so that most rows are allocated once.
func cellSize(cell Value) int {
	if isString(cell) {
		return len(cell.Str()) + len(`""`)
	}
	return 8
}

func shellWords(m *machine, v Value) (Value, error) {
	words := []Value{v}
	if isArray(v) {
		words = m.items(v)
	}
	var buf []byte
	for i, word := range words {
		m.meter.Check()
		if i > 0 {
			buf = m.write(buf, " ")
		}
		switch {
		case !isScalar(word):
			return null, m.typeError(word, "can not be escaped for shell")
		case isString(word):
			buf = m.appendEscaped(buf, word.Str(), "'", shellEscapes)
		default:
			buf = m.appendJSON(buf, word)
		}
	}
	return ordjson.OwnString(buf), nil
}

func decodeURI(m *machine, v Value) (Value, error) {
	text := m.text(v)
	buf, valid := sized[byte](m, len(text)), true
	for s := text; s != "" && valid; {
		m.meter.Check()
		plain, rest, escaped := strings.Cut(s, "%")
		buf = append(buf, plain...)
		if !escaped {
			break
		}
		digits := rest[:min(len(rest), 2)]
		c, err := strconv.ParseUint(digits, 16, 8)
		buf, s, valid = append(buf, byte(c)), rest[len(digits):], err == nil && len(digits) == 2
	}
	if !valid || !utf8.Valid(buf) {
		return null, m.typeError(ordjson.String(text), "is not a valid uri encoding")
	}
	return ordjson.OwnString(buf), nil
}

func encodeBase64(m *machine, v Value) (Value, error) {
	text := m.text(v)
	buf := sized[byte](m, base64.StdEncoding.EncodedLen(len(text)))
	return ordjson.OwnString(base64.StdEncoding.AppendEncode(buf, []byte(text))), nil
}

func decodeBase64(m *machine, v Value) (Value, error) {
	v = ordjson.String(m.text(v))
	text, _, _ := strings.Cut(v.Str(), "=")
	whole := text
	if len(text)%4 == 1 {
		whole += "A"
	}
	buf, err := base64.RawStdEncoding.AppendDecode(sized[byte](m, len(text)), []byte(whole))
	switch {
	case err != nil || strings.ContainsAny(text, "\r\n"):
		return null, m.typeError(v, "is not valid base64 data")
	case len(text)%4 == 1:
		return null, m.typeError(v, "trailing base64 byte found")
	}
	return ordjson.String(ordjson.Repair(m.meter, ordjson.OwnString(buf).Str())), nil
}
