package filetype

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// text is the start of a file, decoded.
type text struct {
	encoding, charset string // no encoding: it is not text
	runes             []rune
}

// sample is how much of a file decides its encoding.
const sample = 64 << 10

func isControl(r rune) bool { return r < 7 || r > 13 && r < ' ' && r != 26 && r != 27 || r == 0x7f }

func decode(data []byte) text {
	cut := len(data) > sample
	data = data[:min(len(data), sample)]
	t := decodeBytes(data, cut)
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")) && t.encoding == "":
		t = text{"Unicode text, UTF-16, little-endian", "utf-16le", decodeUTF16(data[2:], little)}
	case bytes.HasPrefix(data, []byte("\xfe\xff")) && t.encoding == "":
		t = text{"Unicode text, UTF-16, big-endian", "utf-16be", decodeUTF16(data[2:], big)}
	}
	if t.encoding == "" || slices.ContainsFunc(t.runes, isControl) {
		return text{charset: "binary"}
	}
	return t
}

func decodeBytes(data []byte, cut bool) text {
	runes, high, reserved := make([]rune, len(data)), false, false
	for i, b := range data {
		runes[i] = rune(b)
		if isControl(runes[i]) {
			return text{}
		}
		high, reserved = high || b >= 0x80 && b != 0x85, reserved || b >= 0x80 && b < 0xa0 && b != 0x85
	}
	for i := 0; cut && i < 3 && !utf8.Valid(data); i++ {
		data = data[:len(data)-1]
	}
	switch rest, marked := bytes.CutPrefix(data, []byte("\xef\xbb\xbf")); {
	case !high:
		return text{"ASCII", "us-ascii", runes}
	case marked && utf8.Valid(rest):
		return text{"Unicode text, UTF-8 (with BOM)", "utf-8", bytes.Runes(rest)}
	case utf8.Valid(data):
		return text{"Unicode text, UTF-8", "utf-8", bytes.Runes(data)}
	case !reserved:
		return text{"ISO-8859", "iso-8859-1", runes}
	}
	return text{"Non-ISO extended-ASCII", "unknown-8bit", runes}
}

func decodeUTF16(data []byte, order binary.ByteOrder) []rune {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return utf16.Decode(units)
}

// remarks describes what is unusual about the lines.
func (t text) remarks() (remarks string) {
	var seen [4]bool // CRLF, CR, LF and NEL
	longest, start := 0, 0
	for i, r := range t.runes {
		switch {
		case r == '\n' && i > 0 && t.runes[i-1] == '\r':
			seen[0] = true
		case r == '\r':
			seen[1] = seen[1] || i+1 < len(t.runes) && t.runes[i+1] != '\n' || i+1 == len(t.runes) && i+1 < sample
		case r == '\n':
			seen[2] = true
		case r == 0x85:
			seen[3] = true
		default:
			longest = max(longest, i+1-start)
			continue
		}
		start = i + 1
	}
	if longest > 300 {
		remarks += fmt.Sprintf(", with very long lines (%d)", longest)
	}
	var ends []string
	for i, name := range []string{"CRLF", "CR", "LF", "NEL"} {
		if seen[i] {
			ends = append(ends, name)
		}
	}
	if len(ends) == 0 {
		remarks += ", with no line terminators"
	} else if len(ends) > 1 || !seen[2] {
		remarks += ", with " + strings.Join(ends, ", ") + " line terminators"
	}
	if slices.Contains(t.runes, 27) {
		remarks += ", with escape sequences"
	}
	if slices.Contains(t.runes, '\b') {
		remarks += ", with overstriking"
	}
	return remarks
}
