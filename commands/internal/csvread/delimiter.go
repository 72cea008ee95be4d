package csvread

import (
	"path"
	"slices"
	"strings"
)

// candidates are the delimiters that are found without being asked for, the likeliest first.
const candidates = ",;\t|"

// DelimiterOf returns the delimiter that a file's extension stands for, or "".
func DelimiterOf(name string) string {
	switch strings.ToLower(path.Ext(name)) {
	case ".tsv", ".tab":
		return "\t"
	case ".ssv", ".scsv":
		return ";"
	case ".psv":
		return "|"
	}
	return ""
}

// FindDelimiter is called before the first row. It returns the delimiter that a first
// line such as "sep=;" names, as Excel writes, and skips that line. Failing that it
// returns expected, unless that is empty, and else a guess.
func (r *Reader) FindDelimiter(expected string, hasHeader bool) string {
	rest, named := strings.CutPrefix(r.text, "sep=")
	if named && len(rest) > 1 && strings.Contains(candidates, rest[:1]) && strings.Contains("\r\n", rest[1:2]) {
		r.text = rest[1:]
		return rest[:1]
	}
	if expected != "" {
		return expected
	}
	return guess(r.text, hasHeader)
}

// guess returns the candidate that the first line has most of. If that line is data,
// and so may be prose, the next must have as many. A bar often joins the values in one
// cell, so it counts only in a header that has no other candidate.
func guess(text string, hasHeader bool) string {
	var counts [2][len(candidates)]int
	line, quoted, started := 0, false, false
	for i := 0; i < len(text) && line < 2; i++ {
		switch b := text[i]; {
		case b == '"':
			quoted = !quoted
		case quoted:
		case b != '\n' && b != '\r':
			started = true
			if k := strings.IndexByte(candidates, b); k >= 0 {
				counts[line][k]++
			}
		case started:
			line, started = line+1, false
		}
	}
	first := counts[0][:]
	if usual := first[:len(first)-1]; !hasHeader || slices.Max(usual) > 0 {
		first = usual
	}
	best := slices.Index(first, slices.Max(first))
	if !hasHeader && line == 2 && counts[1][best] != first[best] {
		return ","
	}
	return candidates[best : best+1]
}
