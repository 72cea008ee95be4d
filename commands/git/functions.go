package git

import (
	"cmp"

	"github.com/vbash-dev/vbash/internal/text/chars"
	"github.com/vbash-dev/vbash/internal/text/regex"
)

// functionTest reports whether a line starts a function, for a hunk's title and the like.
type functionTest func(line []byte) bool

// startsWithName is git's usual guess: the line starts with a letter, _ or $.
func startsWithName(line []byte) bool {
	return len(line) > 0 && (chars.IsNameStart(line[0]) || line[0] == '$')
}

// functionTest returns the test for the language that a file's diff attribute names.
func (g *git) functionTest(name string) functionTest {
	language := g.attribute(name, "diff")
	if language == "" {
		return startsWithName
	}
	pattern := cmp.Or(g.config().Get("diff."+language+".xfuncname"), map[string]string{
		"python":   `^\s*(async\s+def|def|class)\s`,
		"ruby":     `^\s*(def|class|module)\s`,
		"golang":   `^\s*(func|type\s.*(struct|interface))`,
		"markdown": `^ {0,3}#{1,6}\s`,
	}[language])
	if pattern == "" {
		return startsWithName
	}
	re := g.compile(pattern, regex.Extended, regex.Multiline)
	return func(line []byte) bool { return re.Match(g.Meter, line) }
}
