package jqeval

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

func (t table) addStrings() {
	t.value0("tostring", toString)
	t.value0("tojson", toJSON)
	t.value0("fromjson", fromJSON)
	t.value0("tonumber", toNumber)
	t.value0("toboolean", toBoolean)
	t.value0("utf8bytelength", func(m *machine, v Value) (Value, error) {
		if !isString(v) {
			return null, m.typeError(v, "only strings have UTF-8 byte length")
		}
		return ordjson.Int(len(v.Str())), nil
	})
	t.value1("startswith", affix("startswith", strings.HasPrefix))
	t.value1("endswith", affix("endswith", strings.HasSuffix))
	t.value1("ltrimstr", trimAffix("startswith", strings.TrimPrefix))
	t.value1("rtrimstr", trimAffix("endswith", strings.TrimSuffix))
	t.value1("trimstr", trimAffix("startswith", func(s, part string) string {
		return strings.TrimSuffix(strings.TrimPrefix(s, part), part)
	}))
	t.value0("trim", trimSpace(strings.TrimFunc))
	t.value0("ltrim", trimSpace(strings.TrimLeftFunc))
	t.value0("rtrim", trimSpace(strings.TrimRightFunc))
	t.value0("ascii_downcase", swapCase('A'))
	t.value0("ascii_upcase", swapCase('a'))
	t.value0("explode", explode)
	t.value0("implode", implode)
	t.value1("split", split)
	t.value1("join", join)
	t.value1("format", func(m *machine, v, name Value) (Value, error) {
		if !isString(name) {
			return null, m.typeError(name, "is not a valid format")
		}
		return formatter(name.Str())(m, v)
	})
}

func toString(m *machine, v Value) (Value, error) {
	if isString(v) {
		return v, nil
	}
	return toJSON(m, v)
}

func toJSON(m *machine, v Value) (Value, error) { return ordjson.OwnString(m.appendJSON(nil, v)), nil }

func (m *machine) appendJSON(buf []byte, v Value) []byte {
	printer := ordjson.Printer{Meter: m.meter}
	return printer.Append(buf, v)
}

// text returns a string as it is, and anything else as JSON.
func (m *machine) text(v Value) string {
	v, _ = toString(m, v)
	return v.Str()
}

func fromJSON(m *machine, v Value) (Value, error) {
	if !isString(v) {
		return null, m.typeError(v, "only strings can be parsed")
	}
	parsed, err := ordjson.ParseString(m.meter, m.pieces(v.Str()))
	if err != nil {
		return null, m.fail("%s (while parsing '%s')", err, v.Str())
	}
	return parsed, nil
}

func toNumber(m *machine, v Value) (Value, error) {
	if isNumber(v) {
		return v, nil
	}
	m.meter.Alloc(len(v.Str()))
	if n, ok := ordjson.Number(v.Str()); ok {
		return n, nil
	}
	return null, m.typeError(v, "cannot be parsed as a number")
}

func toBoolean(m *machine, v Value) (Value, error) {
	switch {
	case isBoolean(v):
		return v, nil
	case v.Str() == "true" || v.Str() == "false":
		return ordjson.Bool(v.Str() == "true"), nil
	}
	return null, m.typeError(v, "cannot be parsed as a boolean")
}

func affix(name string, test func(s, part string) bool) func1 {
	return func(m *machine, v, part Value) (Value, error) {
		if !isString(v) || !isString(part) {
			return null, m.fail("%s() requires string inputs", name)
		}
		return ordjson.Bool(test(v.Str(), part.Str())), nil
	}
}

func trimAffix(name string, trim func(s, part string) string) func1 {
	return func(m *machine, v, part Value) (Value, error) {
		if !isString(v) || !isString(part) {
			return null, m.fail("%s() requires string inputs", name)
		}
		return ordjson.String(trim(m.pieces(v.Str()), part.Str())), nil
	}
}

func trimSpace(trim func(string, func(rune) bool) string) func0 {
	return func(m *machine, v Value) (Value, error) {
		if !isString(v) {
			return null, m.fail("trim input must be a string")
		}
		return ordjson.String(trim(m.pieces(v.Str()), func(r rune) bool {
			m.meter.Check()
			return unicode.IsSpace(r)
		})), nil
	}
}

// swapCase changes the case of the 26 letters that start at from.
func swapCase(from byte) func0 {
	return func(m *machine, v Value) (Value, error) {
		if !isString(v) {
			return explode(m, v) // for its error, as in jq
		}
		m.meter.Alloc(len(v.Str()))
		buf := []byte(v.Str())
		for i, c := range buf {
			if c-from < 26 {
				buf[i] ^= 'a' - 'A'
			}
		}
		return ordjson.OwnString(buf), nil
	}
}

func explode(m *machine, v Value) (Value, error) {
	if !isString(v) {
		return null, m.fail("explode input must be a string")
	}
	points := sized[Value](m, runeCount(v.Str()))
	for _, r := range v.Str() {
		points = append(points, ordjson.Int(int(r)))
	}
	return m.array(points), nil
}

func implode(m *machine, v Value) (Value, error) {
	if !isArray(v) {
		return null, m.fail("implode input must be an array")
	}
	buf := sized[byte](m, m.size(v))
	for _, point := range m.items(v) {
		m.meter.Check()
		if !isNumber(point) || math.IsNaN(point.Float()) {
			return null, m.typeError(point, "can't be imploded, unicode codepoint needs to be numeric")
		}
		buf = utf8.AppendRune(ordjson.Grow(m.meter, buf, utf8.UTFMax), rune(max(min(point.Float(), math.MaxInt32), -1)))
	}
	return ordjson.OwnString(buf), nil
}

func split(m *machine, v, separator Value) (Value, error) {
	if !isString(v) || !isString(separator) {
		return null, m.fail("split input and separator must be strings")
	}
	if v.Str() == "" {
		return m.array(nil), nil
	}
	var parts []Value
	for part := range strings.SplitSeq(m.pieces(v.Str()), separator.Str()) {
		m.meter.Check()
		parts = push(m, parts, ordjson.String(part))
	}
	return m.array(parts), nil
}

func join(m *machine, v, separator Value) (Value, error) {
	items, err := m.elements(v)
	if err != nil {
		return null, err
	}
	var buf []byte
	for i, part := range items {
		m.meter.Check()
		if i > 0 && !isString(separator) && !separator.IsNull() {
			return add(m, ordjson.OwnString(buf), separator) // for its error
		} else if i > 0 {
			buf = m.write(buf, separator.Str())
		}
		switch {
		case !isScalar(part):
			return add(m, ordjson.OwnString(buf), part)
		case isString(part) || part.IsNull():
			buf = m.write(buf, part.Str())
		default:
			buf = m.appendJSON(buf, part)
		}
	}
	return ordjson.OwnString(buf), nil
}

// stringIndices lists the characters at which part occurs in s, overlaps included.
func (m *machine) stringIndices(s, part string) Value {
	var found []Value
	for characters := 0; part != ""; characters++ {
		m.meter.Check()
		i := strings.Index(s, part)
		if i < 0 {
			break
		}
		characters += runeCount(s[:i])
		found = push(m, found, ordjson.Int(characters))
		s = s[i+runeOffset(part, 1):]
	}
	return m.array(found)
}
