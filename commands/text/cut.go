package text

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/chars"
)

var cutSpec = &tool.Spec{
	Name: "cut", Summary: "Print the chosen bytes or fields of each line.", Usage: "OPTION... [FILE]...",
	Options: []tool.Option{
		{Spec: "-b, --bytes=LIST", Help: "choose these bytes"},
		{Spec: "-c, --characters=LIST", Help: "the same as -b"},
		{Spec: "-d, --delimiter=BYTE", Help: "fields are separated by BYTE, not by tab"},
		{Spec: "-f, --fields=LIST", Help: "choose these fields; a line with no delimiter is printed whole"},
		{Spec: "-n", Help: "has no effect"},
		{Spec: "--complement", Help: "print what is not chosen"},
		{Spec: "-s, --only-delimited", Help: "leave out lines with no delimiter"},
		{Spec: "--output-delimiter=STRING", Help: "join the parts with STRING"},
		zeroTerminated,
	},
	Notes: "LIST is one or more of N, N-, N-M and -M, separated by commas. Counting starts at 1.",
	Run:   runCut,
}

// span is the positions from start up to but not including end, counted from 0.
type span struct{ start, end int }

type cutter struct {
	out            *tool.Writer
	spans          []span // in order, without overlap
	delimiter, eol byte
	joiner         string
	onlyDelimited  bool
}

func runCut(c *tool.Call) int {
	k, byFields := newCutter(c), c.Has("f")
	return c.EachInput(func(r *tool.Reader, _ string) {
		if byFields && k.delimiter == k.eol {
			k.linesAsFields(r.All())
			return
		}
		for block := r.Lines(k.eol); block != nil; block = r.Lines(k.eol) {
			for len(block) > 0 {
				var line []byte
				line, block = cutLine(block, k.eol)
				if byFields {
					k.fields(line)
				} else {
					k.bytes(line)
				}
			}
		}
	})
}

func newCutter(c *tool.Call) *cutter {
	lists := slices.Concat(c.Values("b"), c.Values("c"), c.Values("f"))
	delimiter, problem := cmp.Or(c.Value("d", "\t"), "\x00"), ""
	switch {
	case len(lists) > 1:
		problem = "only one list may be specified"
	case len(delimiter) > 1:
		problem = "the delimiter must be a single character"
	case len(lists) == 0:
		problem = "you must specify a list of bytes, characters, or fields"
	case !c.Has("f") && c.Has("d"):
		problem = "an input delimiter may be specified only when operating on fields"
	case !c.Has("f") && c.Has("s"):
		problem = "suppressing non-delimited lines makes sense\n\tonly when operating on fields"
	}
	if problem != "" {
		c.Exit(c.UsageError("%s", problem))
	}
	k := &cutter{out: c.Out, spans: parseSpans(c, lists[0]), delimiter: delimiter[0], eol: tool.LineEnd(c.Has("z")), onlyDelimited: c.Has("s")}
	if c.Has("complement") {
		k.spans = complement(k.spans)
	}
	if joiner, ok := c.Lookup("output-delimiter"); ok {
		k.joiner = cmp.Or(joiner, "\x00")
	} else if c.Has("f") {
		k.joiner = delimiter
	}
	return k
}

// listError ends cut with the wording for fields or the one for bytes.
func listError(c *tool.Call, forFields, forBytes string, args ...any) {
	if c.Has("f") {
		forBytes = forFields
	}
	c.Exit(c.UsageError(forBytes, args...))
}

func parseSpans(c *tool.Call, list string) []span {
	var spans []span
	for more := true; more; {
		c.Meter.Alloc(32)
		var s span
		s, list = parseSpan(c, list)
		spans = append(spans, s)
		more = list != ""
		if more {
			list = list[1:]
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	merged := spans[:1]
	for _, s := range spans[1:] {
		if last := &merged[len(merged)-1]; s.start < last.end {
			last.end = max(last.end, s.end)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

// parseSpan reads one item of a list, and returns the rest from its separator on.
func parseSpan(c *tool.Call, list string) (span, string) {
	first, rest := parsePosition(c, list)
	last := first
	rest, isRange := strings.CutPrefix(rest, "-")
	if isRange {
		last, rest = parsePosition(c, rest)
	}
	switch {
	case strings.HasPrefix(rest, "-") && first != 0:
		listError(c, "invalid field range", "invalid byte or character range")
	case rest != "" && rest[0] != ',' && !isBlank(rest[0]) && (first != 0 || !isRange):
		listError(c, "invalid field value %s", "invalid byte/character position %s", tool.QuoteText(rest))
	case first == 0 || first < 0 && !isRange:
		listError(c, "fields are numbered from 1", "byte/character positions are numbered from 1")
	case first < 0 && last < 0:
		c.Exit(c.UsageError("invalid range with no endpoint: -"))
	case last < 0:
		last = math.MaxInt
	case last < max(first, 1):
		c.Exit(c.UsageError("invalid decreasing range"))
	}
	return span{max(first, 1) - 1, last}, rest
}

// parsePosition reads leading digits, and returns -1 if there are none.
func parsePosition(c *tool.Call, text string) (int, string) {
	digits, rest := chars.CutDigits(text)
	if digits == "" {
		return -1, rest
	}
	n, err := strconv.ParseUint(digits, 10, 64)
	if err != nil || n == math.MaxUint64 {
		listError(c, "field number %s is too large", "byte/character offset %s is too large", tool.QuoteText(digits))
	}
	return int(min(n, math.MaxInt)), rest
}

func complement(spans []span) []span {
	var gaps []span
	next := 0
	for _, s := range append(spans, span{math.MaxInt, math.MaxInt}) {
		if s.start > next {
			gaps = append(gaps, span{next, s.start})
		}
		next = s.end
	}
	return gaps
}

func (k *cutter) bytes(line []byte) {
	for i, s := range k.spans {
		if s.start >= len(line) {
			break
		}
		if i > 0 {
			k.out.String(k.joiner)
		}
		k.out.Bytes(line[s.start:min(s.end, len(line))])
	}
	k.out.Byte(k.eol)
}

func (k *cutter) fields(line []byte) {
	end := bytes.IndexByte(line, k.delimiter)
	if end >= 0 {
		k.printFields(line, end)
	} else if k.onlyDelimited {
		return
	} else {
		k.out.Bytes(line)
	}
	k.out.Byte(k.eol)
}

// printFields prints the chosen fields of a line whose first field stops at end.
func (k *cutter) printFields(line []byte, end int) {
	spans, printed := k.spans, false
	for field := 0; len(spans) > 0; field++ {
		if field >= spans[0].start {
			if printed {
				k.out.String(k.joiner)
			}
			if spans[0].end == math.MaxInt && len(k.joiner) == 1 && k.joiner[0] == k.delimiter {
				end = len(line)
			}
			k.out.Bytes(line[:end])
			printed = true
			if field+1 == spans[0].end {
				spans = spans[1:]
			}
		}
		if end == len(line) || len(spans) == 0 {
			return
		}
		line = line[end+1:]
		end = bytes.IndexByte(line, k.delimiter)
		if end < 0 {
			end = len(line)
		}
	}
}

// linesAsFields cuts an input whose delimiter is the line end, which makes it one long line.
func (k *cutter) linesAsFields(data []byte) {
	if end := bytes.IndexByte(data, k.eol); end >= 0 {
		k.printFields(tool.Chomp(data, k.eol), end)
		k.out.Byte(k.eol)
	} else if len(data) > 0 {
		k.fields(data)
	}
}
