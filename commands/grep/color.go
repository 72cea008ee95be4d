package grep

import (
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
)

// palette has the terminal attributes of each part of the output. The zero value colors nothing.
type palette struct {
	selectedMatch, contextMatch     string
	selectedLine, contextLine       string
	name, number, offset, separator string
	reversed                        bool   // -v swaps the colors of lines
	erase                           string // follows each change of color
}

func isAttributes(text string) bool { return strings.Trim(text, "0123456789;") == "" }

func readPalette(c *tool.Call) palette {
	p := palette{selectedMatch: "01;31", contextMatch: "01;31", name: "35", number: "32", offset: "32", separator: "36", erase: "\x1b[K"}
	old := c.Getenv("GREP_COLOR")
	if old != "" && isAttributes(old) {
		p.selectedMatch, p.contextMatch = old, old
	}
	for item := range strings.SplitSeq(c.Getenv("GREP_COLORS"), ":") {
		key, value, hasValue := strings.Cut(item, "=")
		if !isAttributes(value) {
			break
		}
		p.set(key, value, hasValue)
	}
	if old != "" && (p.selectedMatch == old || p.contextMatch == old) {
		c.Errorf("warning: GREP_COLOR='%s' is deprecated; use GREP_COLORS='mt=%[1]s'", old)
	}
	return p
}

func (p *palette) set(key, value string, hasValue bool) {
	switch {
	case key == "rv":
		p.reversed = true
	case key == "ne":
		p.erase = ""
	case !hasValue:
	case key == "mt":
		p.selectedMatch, p.contextMatch = value, value
	default:
		fields := map[string]*string{
			"ms": &p.selectedMatch, "mc": &p.contextMatch, "sl": &p.selectedLine, "cx": &p.contextLine,
			"fn": &p.name, "ln": &p.number, "bn": &p.offset, "se": &p.separator,
		}
		if field := fields[key]; field != nil {
			*field = value
		}
	}
}

func (p *palette) matchColor(selected bool) string {
	if selected {
		return p.selectedMatch
	}
	return p.contextMatch
}

func (p *palette) begin(out *tool.Writer, color string) {
	if color != "" {
		p.change(out, color)
	}
}

func (p *palette) end(out *tool.Writer, color string) {
	if color != "" {
		p.change(out, "")
	}
}

func (p *palette) change(out *tool.Writer, color string) {
	out.String("\x1b[")
	out.String(color)
	out.Byte('m')
	out.String(p.erase)
}

func (p *palette) paint(out *tool.Writer, color, text string) {
	p.begin(out, color)
	out.String(text)
	p.end(out, color)
}

func (p *palette) paintBytes(out *tool.Writer, color string, text []byte) {
	p.begin(out, color)
	out.Bytes(text)
	p.end(out, color)
}
