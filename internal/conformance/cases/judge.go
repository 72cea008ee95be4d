package cases

import (
	"encoding/json"
	"maps"
	"math/big"
	"slices"
	"strings"
)

// StatusMatches reports whether the step allows status.
func (s *Step) StatusMatches(status int) bool {
	return s.Statuses == nil || slices.Contains(s.Statuses, status)
}

// StdoutMatches reports whether got is the output that the step expects.
func (s *Step) StdoutMatches(got string) bool {
	switch s.Match {
	case Ignored:
		return true
	case Unordered:
		return slices.Equal(sortedLines(s.Stdout), sortedLines(got))
	case JSON:
		return slices.EqualFunc(strings.Split(s.Stdout, "\n"), strings.Split(got, "\n"), sameJSONText)
	}
	return got == s.Stdout
}

// StderrMatches reports whether got is the diagnostics that the step expects.
func (s *Step) StderrMatches(got string) bool {
	if s.Match == Unordered {
		return slices.Equal(sortedLines(s.Stderr), sortedLines(got))
	}
	return got == s.Stderr
}

func sortedLines(text string) []string {
	lines := strings.Split(text, "\n")
	slices.Sort(lines)
	return lines
}

func sameJSONText(a, b string) bool {
	if a == b {
		return true
	}
	x, okX := decodeJSON(a)
	y, okY := decodeJSON(b)
	return okX && okY && sameJSON(x, y)
}

func decodeJSON(text string) (value any, ok bool) {
	d := json.NewDecoder(strings.NewReader(text))
	d.UseNumber()
	err := d.Decode(&value)
	return value, err == nil && strings.TrimSpace(text[d.InputOffset():]) == ""
}

func sameJSON(a, b any) bool {
	switch a := a.(type) {
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, sameJSON)
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, sameJSON)
	case json.Number:
		b, ok := b.(json.Number)
		return ok && sameNumber(string(a), string(b))
	}
	return a == b
}

// sameNumber compares with more precision than float64, so that a long integer
// that lost digits does not pass.
func sameNumber(a, b string) bool {
	const bits = 256
	x, _, errX := big.ParseFloat(a, 10, bits, big.ToNearestEven)
	y, _, errY := big.ParseFloat(b, 10, bits, big.ToNearestEven)
	return a == b || errX == nil && errY == nil && x.Cmp(y) == 0
}
