package jsonx

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// maxDepth bounds every walk over a value that Parse returned.
const maxDepth = 64

// Position is a place in a text. Both numbers count from 1.
type Position struct{ Line, Column int }

// SyntaxError is a fault in a text.
type SyntaxError struct {
	Position
	Message string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Message)
}

// PositionOf returns the line and the column of an offset in data.
func PositionOf(data []byte, offset int) Position {
	before := data[:max(0, min(offset, len(data)))]
	column := utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:])
	return Position{bytes.Count(before, []byte("\n")) + 1, column + 1}
}

func trimBOM(data []byte) []byte { return bytes.TrimPrefix(data, []byte("\uFEFF")) }

// CheckText finds the first byte that JSON cannot carry.
func CheckText(data []byte) *SyntaxError {
	for i := 0; i < len(data); {
		r, size := utf8.DecodeRune(data[i:])
		if r == utf8.RuneError && size == 1 {
			return &SyntaxError{PositionOf(data, i), fmt.Sprintf("byte 0x%02x is not UTF-8; save the file as UTF-8", data[i])}
		}
		i += size
	}
	return nil
}

// Parse reads JSON that a person or a model wrote. Unlike jq it keeps to the
// standard, and it refuses a key that is used twice, since one edit would be lost.
func Parse(data []byte) (Value, *SyntaxError) {
	data = trimBOM(data)
	if err := CheckText(data); err != nil {
		return Value{}, err
	}
	if err, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage))); ok {
		return Value{}, &SyntaxError{PositionOf(data, int(err.Offset)-1), "invalid JSON: " + err.Error()}
	}
	if err := newScan(data, func(Path, int) {}).value(nil); err != nil {
		return Value{}, err
	}
	v, err := ordjson.Parse(data)
	if err != nil {
		return Value{}, &SyntaxError{Position{1, 1}, "invalid JSON: " + err.Error()}
	}
	return v, nil
}

// Locate finds, in a text that Parse accepts, the member or item that target leads
// to, or else the nearest one that would hold it.
func Locate(data []byte, target Path) Position {
	data = trimBOM(data)
	found := 0
	_ = newScan(data, func(p Path, offset int) { // the text is sound
		if len(p) <= len(target) && slices.Equal(p, target[:len(p)]) {
			found = offset
		}
	}).value(nil)
	return PositionOf(data, found)
}

// scan visits the members and items of well-formed JSON with their offsets.
type scan struct {
	data    []byte
	decoder *json.Decoder
	visit   func(Path, int)
}

func newScan(data []byte, visit func(Path, int)) *scan {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return &scan{data, decoder, visit}
}

func (s *scan) offset() int {
	return len(s.data) - len(bytes.TrimLeft(s.data[s.decoder.InputOffset():], ",: \t\r\n"))
}

func (s *scan) token() json.Token {
	token, _ := s.decoder.Token() // the text is well formed
	return token
}

func (s *scan) value(p Path) *SyntaxError {
	if len(p) > maxDepth {
		return &SyntaxError{PositionOf(s.data, s.offset()), fmt.Sprintf("JSON nests more than %d deep", maxDepth)}
	}
	opener, ok := s.token().(json.Delim)
	if !ok {
		return nil
	}
	seen := map[string]bool{}
	for i := 0; s.decoder.More(); i++ {
		offset, child := s.offset(), p.Index(i)
		if opener == '{' {
			key, _ := s.token().(string)
			if seen[key] {
				return &SyntaxError{PositionOf(s.data, offset), fmt.Sprintf("the key %q is in this object twice", key)}
			}
			seen[key], child[len(p)] = true, key
		}
		s.visit(child, offset)
		if err := s.value(child); err != nil {
			return err
		}
	}
	s.token()
	return nil
}
