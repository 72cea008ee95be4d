package text

import (
	"bytes"
	"iter"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/chars"
	"github.com/vbash-dev/vbash/vfs"
)

var envsubstSpec = &tool.Spec{
	Name: "envsubst", Summary: "Copy standard input, replacing $NAME and ${NAME} with exported variables.", Usage: "[OPTION] [SHELL-FORMAT]",
	Options: shortHelpOptions(tool.Option{Spec: "-v, --variables", Help: "only list the variables that SHELL-FORMAT names"}),
	Notes:   "With SHELL-FORMAT, only the variables that it names are replaced.",
	Version: "envsubst (GNU gettext-runtime) 0.21",
	Run:     runEnvsubst,
}

func runEnvsubst(c *tool.Call) int {
	switch {
	case len(c.Operands) > 1:
		return c.Errorf("too many arguments")
	case len(c.Operands) == 0 && c.Has("v"):
		return c.Errorf("missing arguments")
	}
	named := map[string]bool{}
	for _, format := range c.Operands {
		for _, name := range references([]byte(format)) {
			named[string(name)] = true
			if name != nil && c.Has("v") {
				c.Out.Line(string(name))
			}
		}
	}
	if c.Has("v") {
		return 0
	}
	r := c.NewReader(c.Stdin)
	for block := r.Lines('\n'); block != nil; block = r.Lines('\n') {
		for text, name := range references(block) {
			c.Meter.Check()
			if name != nil && (len(c.Operands) == 0 || named[string(name)]) {
				c.Out.String(c.Getenv(string(name)))
			} else {
				c.Out.Bytes(text)
			}
		}
	}
	if r.Err() != nil {
		return c.Errorf("error while reading \"standard input\": %s", vfs.Reason(r.Err()))
	}
	return 0
}

// references cuts text into pieces, each with the variable that it refers to, or nil.
func references(text []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(piece, name []byte) bool) {
		for len(text) > 0 {
			name, n := reference(text)
			if name == nil {
				n = bytes.IndexByte(text[1:], '$') + 1
				if n == 0 {
					n = len(text)
				}
			}
			if !yield(text[:n], name) {
				return
			}
			text = text[n:]
		}
	}
}

// reference returns the name and the length of the reference that text starts with.
func reference(text []byte) ([]byte, int) {
	start := 1
	if bytes.HasPrefix(text, []byte("${")) {
		start = 2
	} else if text[0] != '$' {
		return nil, 0
	}
	end := start
	for end < len(text) && (text[end] == '_' || chars.Upper(text[end])-'A' < 26 || end > start && chars.IsDigit(text[end])) {
		end++
	}
	switch {
	case end == start:
	case start == 1:
		return text[start:end], end
	case end < len(text) && text[end] == '}':
		return text[start:end], end + 1
	}
	return nil, 0
}
