package fileutil

import "github.com/vbash-dev/vbash/commands/internal/tool"

// Prompter asks the questions of options such as rm -i.
type Prompter struct{ answers *tool.Reader }

// Ask prints a question on standard error, and reports whether the next line of
// standard input says yes.
func (p *Prompter) Ask(c *tool.Call, format string, args ...any) bool {
	c.Eprintf(format, args...)
	if p.answers == nil {
		p.answers = c.NewReader(c.Stdin)
	}
	line := p.answers.Line('\n')
	return len(line) > 0 && line[0]|0x20 == 'y'
}
