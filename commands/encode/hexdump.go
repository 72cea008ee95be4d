package encode

import (
	"math"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

var hexdumpSpec = &tool.Spec{
	Name: "hexdump", Summary: "Dump files in hexadecimal and other formats.", Usage: filesUsage,
	Options: []tool.Option{
		{Spec: "-b, --one-byte-octal", Help: "bytes, in octal"},
		{Spec: "-c, --one-byte-char", Help: "bytes, as characters"},
		{Spec: "-C, --canonical", Help: "bytes in hexadecimal, beside their text"},
		{Spec: "-d, --two-bytes-decimal", Help: "pairs of bytes, in decimal"},
		{Spec: "-o, --two-bytes-octal", Help: "pairs of bytes, in octal"},
		{Spec: "-x, --two-bytes-hex", Help: "pairs of bytes, in hexadecimal"},
		{Spec: "-e, --format=FORMAT", Help: `add a format: units of the form [REPEATS][/BYTES] "printf format"`},
		{Spec: "-f, --format-file=FILE", Help: "add a format for each line of FILE"},
		{Spec: "-n, --length=BYTES", Help: "dump at most so many bytes"},
		{Spec: "-s, --skip=BYTES", Help: "skip so many bytes first"},
		{Spec: "-v, --no-squeezing", Help: "do not put * for repeated lines"},
		{Spec: "-L, --color[=WHEN]", Help: tool.Unsupported},
		{Spec: "-h, --help", Help: "show this help and exit"},
		{Spec: "-V, --version", Help: "show the version and exit"},
	},
	Notes:   "A format may also use %_ad, %_ao and %_ax (the offset), %_Ad and so on (the last offset), and %_c, %_p and %_u (a character).",
	Version: "hexdump from util-linux 2.38.1",
	Run:     runHexdump,
}

// formatTexts returns the formats that the options stand for.
func formatTexts(c *tool.Call) []string {
	rows := func(units string) []string { return []string{`"%07.7_Ax\n"`, `"%07.7_ax " ` + units + ` "\n"`} }
	var texts []string
	for _, f := range c.Flags {
		switch f.Name {
		case "b", "c", "d", "o", "x":
			units := [...]string{`16/1 "%03o "`, `16/1 "%3_c "`, `8/2 "  %05u "`, `8/2 " %06o "`, `8/2 "   %04x "`}
			texts = append(texts, rows(units[strings.Index("bcdox", f.Name)])...)
		case "C":
			texts = append(texts, `"%08.8_Ax\n"`, `"%08.8_ax  " 8/1 "%02x " "  " 8/1 "%02x "`, `"  |" 16/1 "%_p" "|\n"`)
		case "e":
			texts = append(texts, f.Value)
		case "f":
			data, err := c.ReadFile(f.Value)
			if err != nil {
				c.Fatalf(1, "can't read %s: %s", f.Value, vfs.Reason(err))
			}
			for line := range strings.Lines(string(data)) {
				line = strings.TrimSpace(line)
				if line != "" && line[0] != '#' {
					c.Meter.Alloc(len(line) + 32)
					texts = append(texts, line)
				}
			}
		}
	}
	if texts == nil {
		return rows(`8/2 "%04x "`)
	}
	return texts
}

func hexdumpSize(c *tool.Call, option, what string, fallback int64) int64 {
	text, ok := c.Lookup(option)
	if !ok {
		return fallback
	}
	n, err := parseOffset(text, "kKmMgGtTpPeEZY")
	if err != nil {
		c.Fatalf(1, "failed to parse %s: '%s': Invalid argument", what, text)
	}
	return n
}

func runHexdump(c *tool.Call) int {
	in := &joinedInputs{c: c, names: c.Inputs(), left: hexdumpSize(c, "n", "length", math.MaxInt64)}
	skip := hexdumpSize(c, "s", "offset", 0)
	layout := parseLayout(c, formatTexts(c))
	if _, seeks := position(c.Stdin); skip > 0 && len(c.Operands) == 0 && !seeks {
		return c.Errorf("stdin: Illegal seek")
	}
	if !in.openNext() {
		return c.Errorf("all input file arguments failed")
	}
	if end := in.eachBlock(in.skip(skip), layout.blockSize, !c.Has("v"), layout.print); end > 0 && layout.last != nil {
		for i := range layout.last.parts {
			if p := &layout.last.parts[i]; p.kind == 0 || p.kind == 'A' {
				c.Out.String(p.before)
				layout.convert(p, end, nil)
			}
		}
	}
	return in.status
}
