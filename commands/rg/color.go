package rg

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
)

const reset = "\x1b[0m"

// palette has the escape sequence that starts each part of the output, or "" for no color.
type palette struct{ path, line, column, match string }

// style is how a part looks. A color is a name's index, "5;N" or "2;R;G;B".
type style struct {
	fg, bg                   string
	bold, underline, intense bool
}

func (s *search) readPalette() palette {
	specs := s.values("colors")
	if !s.wantsColor() && specs == nil {
		return palette{}
	}
	styles := map[string]*style{"path": {fg: "5"}, "line": {fg: "2"}, "column": {}, "match": {fg: "1", bold: true}}
	for _, spec := range specs {
		applyColorSpec(s.call, styles, spec)
	}
	if !s.wantsColor() {
		return palette{}
	}
	p := palette{path: styles["path"].escapes(), line: styles["line"].escapes(), column: styles["column"].escapes()}
	if *styles["match"] != (style{}) {
		p.match = styles["match"].escapes()
	}
	return p
}

// wantsColor takes "auto" for no unless -p is given: a sandbox has no terminal.
func (s *search) wantsColor() bool {
	switch s.last("color").value {
	case "always", "ansi":
		return s.report != showJSON
	case "never":
		return false
	}
	term := s.call.Getenv("TERM")
	_, refused := s.call.LookupEnv("NO_COLOR")
	return s.has("pretty") && !s.has("vimgrep") && s.report != showJSON && term != "" && term != "dumb" && !refused
}

func applyColorSpec(c *tool.Call, styles map[string]*style, spec string) {
	const badFormat = "invalid color spec format: '%s'. Valid format is '(path|line|column|match):(fg|bg|style):(value)'."
	fields := strings.Split(spec, ":")
	if len(fields) < 2 || len(fields) > 3 {
		fatal(c, badFormat, spec)
	}
	st := styles[strings.ToLower(fields[0])]
	switch kind := strings.ToLower(fields[1]); {
	case st == nil:
		fatal(c, "unrecognized output type '%s'. Choose from: path, line, column, match.", fields[0])
	case kind == "none":
		*st = style{}
	case kind != "fg" && kind != "bg" && kind != "style":
		fatal(c, "unrecognized spec type '%s'. Choose from: fg, bg, style, none.", fields[1])
	case len(fields) < 3:
		fatal(c, badFormat, spec)
	case kind == "fg":
		st.fg = parseColor(c, fields[2])
	case kind == "bg":
		st.bg = parseColor(c, fields[2])
	default:
		name, off := strings.CutPrefix(strings.ToLower(fields[2]), "no")
		field := map[string]*bool{"bold": &st.bold, "underline": &st.underline, "intense": &st.intense}[name]
		if field == nil {
			fatal(c, "unrecognized style attribute '%s'. Choose from: nobold, bold, nointense, intense, nounderline, underline.", fields[2])
			return
		}
		*field = !off
	}
}

func parseColor(c *tool.Call, text string) string {
	names := []string{"black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"}
	if i := slices.Index(names, strings.ToLower(text)); i >= 0 {
		return strconv.Itoa(i)
	}
	parts := strings.Split(text, ",")
	code := map[int]string{1: "5", 3: "2"}[len(parts)]
	for _, part := range parts {
		base := 10
		if hex, ok := strings.CutPrefix(part, "0x"); ok {
			part, base = hex, 16
		}
		n, err := strconv.ParseUint(part, base, 8)
		if err != nil || code == "" {
			fatal(c, "unrecognized color name '%s'. Choose from: black, blue, green, red, cyan, magenta, yellow, white", text)
		}
		code += ";" + strconv.FormatUint(n, 10)
	}
	return code
}

func (st *style) escapes() string {
	text := reset
	if st.bold {
		text += "\x1b[1m"
	}
	if st.underline {
		text += "\x1b[4m"
	}
	return text + st.colorEscape('3', st.fg) + st.colorEscape('4', st.bg)
}

func (st *style) colorEscape(layer byte, color string) string {
	switch {
	case color == "":
		return ""
	case len(color) > 1:
		return fmt.Sprintf("\x1b[%c8;%sm", layer, color)
	case st.intense:
		return fmt.Sprintf("\x1b[%c8;5;%dm", layer, color[0]-'0'+8)
	}
	return fmt.Sprintf("\x1b[%c%sm", layer, color)
}
