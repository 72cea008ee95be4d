package text

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/printf"
	"github.com/vbash-dev/vbash/vfs"
)

var csplitSpec = &tool.Spec{
	Name: "csplit", Summary: "Cut a file at the given lines into xx00, xx01 and so on, and print their sizes.", Usage: "[OPTION]... FILE PATTERN...",
	Options: []tool.Option{
		{Spec: "-b, --suffix-format=FORMAT", Help: "number the pieces with this printf format, not %02d"},
		{Spec: "-f, --prefix=PREFIX", Help: "start the names with PREFIX, not xx"},
		{Spec: "-k, --keep-files", Help: "keep the pieces after an error"},
		{Spec: "--suppress-matched", Help: "leave out the lines at which it cuts"},
		{Spec: "-n, --digits=DIGITS", Help: "number the pieces with so many digits, not 2"},
		{Spec: "-s, -q, --quiet, --silent", Help: "print no sizes"},
		{Spec: "-z, --elide-empty-files", Help: "make no empty pieces"},
	},
	Notes: "PATTERN is a line number, /REGEXP/[OFFSET], or %REGEXP%[OFFSET] to drop what comes before.\n" +
		"{N} repeats the pattern before it N times, and {*} as often as it matches.",
	Run: runCsplit,
}

// cutPoint is one of csplit's patterns.
type cutPoint struct {
	text    string
	matches lineFilter // nil for a line number
	number  int        // the line number, or the offset from the match
	repeats int
}

const forever = math.MaxInt

type contextSplitter struct {
	c      *tool.Call
	data   []byte
	starts []int // of each line, and then the end
	name   func(n int) string

	next, searched int // the first line not yet written, and not yet searched
	made           []string
}

func runCsplit(c *tool.Call) int {
	c.WantOperands(2, math.MaxInt)
	s := &contextSplitter{c: c, name: pieceNamer(c)}
	r, err := c.Open(c.Operands[0])
	if err != nil {
		return cannotOpen(c, c.Operands[0], err)
	}
	points := parseCutPoints(c, c.Operands[1:])
	s.data = r.All()
	if r.Err() != nil {
		return c.Errorf("read error: %s", vfs.Reason(r.Err()))
	}
	s.starts = append(budget.Grow(c.Meter, s.starts, bytes.Count(s.data, []byte{'\n'})+2, 8), 0)
	for line := range bytes.Lines(s.data) {
		s.starts = append(s.starts, s.starts[len(s.starts)-1]+len(line))
	}
	for _, p := range points {
		for turn := 0; turn <= p.repeats; turn++ {
			c.Meter.Check()
			if p.matches == nil {
				s.cutAtNumber(p, turn)
			} else if !s.cutAtMatch(p, turn) {
				return 0
			}
			if c.Has("suppress-matched") {
				s.next = min(s.next+1, s.lines())
			}
		}
	}
	s.write(s.lines())
	return 0
}

func pieceNamer(c *tool.Call) func(int) string {
	digits := c.Count(c.Value("n", "2"), "", 0, "invalid number")
	format := c.Value("b", "%0"+strconv.FormatInt(digits, 10)+"d")
	var spec printf.Spec
	texts := [2][]byte{[]byte(c.Value("f", "xx"))} // before and after the number
	for side := 0; format != ""; {
		literal, rest, found := strings.Cut(format, "%")
		texts[side], format = append(texts[side], literal...), rest
		switch {
		case !found:
		case strings.HasPrefix(rest, "%"):
			texts[side], format = append(texts[side], '%'), rest[1:]
		case side == 1:
			c.Fatalf(1, "too many %% conversion specifications in suffix")
		default:
			spec, format = printf.Parse(rest)
			if spec.Verb == 0 {
				c.Fatalf(1, "missing conversion specifier in suffix")
			} else if strings.IndexByte("diuoxX", spec.Verb) < 0 {
				c.Fatalf(1, "invalid conversion specifier in suffix: %c", spec.Verb)
			}
			side = 1
		}
	}
	if spec.Verb == 0 {
		c.Fatalf(1, "missing %% conversion specification in suffix")
	}
	return func(n int) string {
		return string(slices.Concat(texts[0], spec.AppendInt(c.Meter, nil, int64(n)), texts[1]))
	}
}

func parseCutPoints(c *tool.Call, args []string) []cutPoint {
	var points []cutPoint
	for lastLine := 0; len(args) > 0; args = args[1:] {
		p := cutPoint{text: args[0]}
		if strings.HasPrefix(p.text, "/") || strings.HasPrefix(p.text, "%") {
			p.parseRegexp(c)
		} else {
			p.parseLine(c, lastLine)
			lastLine = p.number
		}
		if len(args) > 1 && strings.HasPrefix(args[1], "{") {
			args = args[1:]
			p.repeats = parseRepeats(c, args[0])
		}
		points = append(points, p)
	}
	return points
}

func (p *cutPoint) parseRegexp(c *tool.Call) {
	end := strings.LastIndexByte(p.text, p.text[0])
	if end == 0 {
		c.Fatalf(1, "%s: closing delimiter '%c' missing", p.text, p.text[0])
	}
	p.matches = basicMatcher(c, p.text[1:end], tool.QuoteText(p.text)+": invalid regular expression: ")
	if offset := p.text[end+1:]; offset != "" {
		n, err := strconv.ParseInt(offset, 10, 62)
		p.number = int(n)
		if err != nil {
			c.Fatalf(1, "%s: integer expected after delimiter", tool.QuoteText(p.text))
		}
	}
}

func (p *cutPoint) parseLine(c *tool.Call, last int) {
	n, err := tool.ParseCount(p.text, "")
	p.number = tool.Clamp(n)
	switch {
	case err != nil:
		c.Fatalf(1, "%s: invalid pattern", tool.QuoteText(p.text))
	case n == 0:
		c.Fatalf(1, "%s: line number must be greater than zero", p.text)
	case p.number < last:
		c.Fatalf(1, "line number %s is smaller than preceding line number, %d", tool.QuoteText(p.text), last)
	case p.number == last:
		c.Errorf("warning: line number %s is the same as preceding line number", tool.QuoteText(p.text))
	}
}

func parseRepeats(c *tool.Call, text string) int {
	inner, closed := strings.CutSuffix(text, "}")
	if !closed {
		c.Fatalf(1, "%s: '}' is required in repeat count", tool.QuoteText(text))
	}
	if inner == "{*" {
		return forever
	}
	n, err := tool.ParseCount(inner[1:], "")
	if err != nil {
		c.Fatalf(1, "%s}: integer required between '{' and '}'", tool.QuoteText(inner))
	}
	return tool.Clamp(n)
}

func (s *contextSplitter) lines() int { return len(s.starts) - 1 }

func (s *contextSplitter) cutAtNumber(p cutPoint, turn int) {
	end := max(p.number*(turn+1)-1, s.next)
	if end > s.lines() || end == s.lines() && (s.next == end || !s.c.Has("suppress-matched")) {
		s.fail(p, turn, "line number out of range", s.lines())
	}
	s.write(end)
}

// cutAtMatch reports whether there is more to do.
func (s *contextSplitter) cutAtMatch(p cutPoint, turn int) bool {
	at := max(s.next, s.searched)
	for at < s.lines() && !p.matches(tool.Chomp(s.data[s.starts[at]:s.starts[at+1]], '\n')) {
		at++
		s.c.Meter.Check()
	}
	end, keeps := at+p.number, p.text[0] == '/'
	switch {
	case at >= s.lines() && p.repeats == forever:
		if keeps {
			s.write(s.lines())
		}
		return false
	case at >= s.lines():
		s.fail(p, turn, "match not found", s.lines())
	case end < s.next || end > s.lines():
		s.fail(p, 0, "line number out of range", min(max(end, s.next), s.lines()))
	case keeps:
		s.write(end)
	}
	s.next, s.searched = end, max(at, end)+1
	return true
}

// write makes a piece of the lines before end.
func (s *contextSplitter) write(end int) {
	c, piece := s.c, s.data[s.starts[s.next]:s.starts[end]]
	s.next = end
	if len(piece) == 0 && c.Has("z") {
		return
	}
	name := s.name(len(s.made))
	if err := c.Overwrite(name, piece); err != nil {
		c.FileError(name, err)
		s.giveUp()
	}
	c.Meter.Alloc(len(name) + 32)
	s.made = append(s.made, name)
	if !c.Has("s") {
		c.Out.Int(int64(len(piece)))
		c.Out.Byte('\n')
	}
}

// fail reports a pattern that cannot be met, after which the open piece ends at end.
func (s *contextSplitter) fail(p cutPoint, turn int, problem string, end int) {
	if turn > 0 {
		problem += " on repetition " + strconv.Itoa(turn)
	}
	s.c.Errorf("%s: %s", tool.QuoteText(p.text), problem)
	if p.text[0] != '%' {
		s.write(end)
	}
	s.giveUp()
}

func (s *contextSplitter) giveUp() {
	for _, name := range s.made {
		if s.c.Has("k") {
			break
		}
		if err := s.c.FS.Remove(s.c.Ctx, s.c.Path(name)); err != nil {
			s.c.FileError(name, err)
		}
	}
	s.c.Exit(1)
}
