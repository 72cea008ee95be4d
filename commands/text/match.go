package text

import (
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/regex"
)

// basicMatcher compiles a basic regular expression, or ends the command with
// the reason after prefix.
func basicMatcher(c *tool.Call, pattern, prefix string) lineFilter {
	re, err := regex.Compile(pattern, regex.Basic, 0)
	if err != nil {
		c.Fatalf(1, "%s%s", prefix, err)
	}
	return func(line []byte) bool { return re.Match(c.Meter, line) }
}

// lastMatch returns a function that finds the match that starts last, or -1.
func lastMatch(c *tool.Call, pattern string) func(data []byte) (start, end int) {
	re, err := regex.Compile(regex.FromEmacs(pattern), regex.Basic, regex.Multiline)
	if err != nil {
		c.Fatalf(1, "%s", err)
	}
	return func(data []byte) (start, end int) {
		start = -1
		// The engine only searches forward, so look in ever longer tails.
		for size := 1; start < 0 && size < 2*len(data); size *= 2 {
			for from := max(len(data)-size, 0); from < len(data); from = start + 1 {
				c.Meter.Check()
				s, e, ok := re.Find(c.Meter, data, from)
				if !ok || s == len(data) {
					break
				}
				start, end = s, e
			}
		}
		return start, end
	}
}
