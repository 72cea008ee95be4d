package grep

import (
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/regex"
)

// patternSource is the patterns of one -e or -f, one a line.
type patternSource struct {
	text string
	file string
}

// patternText joins all the patterns.
func (s *settings) patternText(c *tool.Call) string {
	if len(s.sources) == 1 {
		return s.sources[0].text
	}
	texts := make([]string, len(s.sources))
	for i, source := range s.sources {
		c.Meter.Alloc(len(source.text) + 1)
		texts[i] = source.text
	}
	return strings.Join(texts, "\n")
}

// compile returns the patterns as one, or ends the command.
func (s *settings) compile(c *tool.Call, text string) *regex.Regexp {
	flags := s.flags | regex.Grep
	if !c.UTF8() {
		flags |= regex.Bytes
	}
	if s.syntax != regex.Perl {
		flags |= regex.List
	} else if text = onlyPattern(text); strings.Contains(text, "\n") {
		c.Fatalf(trouble, "the -P option only supports a single pattern")
	}
	c.Meter.Room(len(text) + strings.Count(text, "\n")*regex.WordCost)
	re, err := regex.Compile(text, s.syntax, flags)
	if err != nil {
		if !s.blame(c, flags) {
			c.Errorf("%s", err)
		}
		c.Exit(trouble)
	}
	c.Meter.Alloc(re.Size())
	for _, warning := range re.Warnings() {
		c.Errorf("warning: %s", warning)
	}
	return re
}

// onlyPattern returns the one pattern that a list repeats, or else the list.
func onlyPattern(text string) string {
	first, _, _ := strings.Cut(text, "\n")
	for line := range strings.SplitSeq(text, "\n") {
		if line != first {
			return text
		}
	}
	return first
}

// blame reports each pattern that is wrong by itself, and whether any was.
func (s *settings) blame(c *tool.Call, flags regex.Flags) (found bool) {
	for _, source := range s.sources {
		number := 0
		for line := range strings.SplitSeq(source.text, "\n") {
			c.Meter.Check()
			number++
			switch _, err := regex.Compile(line, s.syntax, flags); {
			case err == nil:
				continue
			case source.file != "" && s.syntax != regex.Perl && err.Error() != regex.BareClass:
				c.Errorf("%s:%d: %s", source.file, number, err)
			default:
				c.Errorf("%s", err)
			}
			found = true
		}
	}
	return found
}
