package encode

import (
	"strings"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/vfs"
)

var iconvSpec = &tool.Spec{
	Name: "iconv", Summary: "Convert text from one character encoding to another.", Usage: filesUsage,
	Options: []tool.Option{
		{Spec: "-f, --from-code=NAME", Help: "the input's encoding; by default the locale's"},
		{Spec: "-t, --to-code=NAME", Help: "the output's; add //TRANSLIT to approximate what it lacks, or //IGNORE to drop that"},
		{Spec: "-c", Help: "drop what cannot be converted"},
		{Spec: "-l, --list", Help: "list the encodings"},
		{Spec: "-o, --output=FILE", Help: "write to FILE, which may be an input"},
		{Spec: "-s, --silent", Help: "has no effect"},
		{Spec: "--verbose", Help: "name each file on standard error"},
		{Spec: "-V, --version", Help: "show the version and exit"},
	},
	Notes:   "//TRANSLIT knows accented letters and common signs; for rarer ones it writes ?.\nNot supported: multibyte encodings other than Unicode's, such as Shift_JIS and GBK.",
	Version: "iconv (GNU libc) 2.36",
	BadUsage: func(c *tool.Call, err error) int {
		c.Errorf("%s\nTry `iconv --help' or `iconv --usage' for more information.", err)
		return 64
	},
	Run: runIconv,
}

const byteOrderMark = '\ufeff'

// converter turns one input into another encoding.
type converter struct {
	from, to         charset
	approximate      bool
	skips, complains bool // -c skips; //IGNORE skips, and fails at the end

	offset  int64
	skipped bool
	text    []byte
}

func runIconv(c *tool.Call) int {
	if c.Has("l") {
		listCharsets(c)
		return 0
	}
	from, _ := chooseCharset(c, "f", "from")
	to, suffix := chooseCharset(c, "t", "to")
	template := converter{from: from, to: to, approximate: strings.Contains(suffix, "TRANSLIT"), complains: !c.Has("c")}
	template.skips = c.Has("c") || strings.Contains(suffix, "IGNORE")
	emit, output := c.Out.Bytes, c.Value("o", "-")
	var result []byte
	if output != "-" {
		emit = func(text []byte) { result = budget.Append(c.Meter, result, text) }
	}
	status := convertInputs(c, template, emit)
	if output != "-" && (status == 0 || len(result) > 0 && !isInput(c, output)) {
		if err := c.Overwrite(output, result); err != nil {
			return c.Errorf("cannot open output file: %s", vfs.Reason(err))
		}
	}
	return status
}

func isInput(c *tool.Call, output string) bool {
	target, err := c.Stat(output)
	for _, name := range c.Operands {
		if info, statErr := c.Stat(name); err == nil && statErr == nil && vfs.SameFile(info, target) {
			return true
		}
	}
	return false
}

func convertInputs(c *tool.Call, template converter, emit func([]byte)) int {
	status := 0
	for _, name := range c.Inputs() {
		if c.Has("verbose") && len(c.Operands) > 0 {
			c.Eprintf("%s:\n", name)
		}
		r, err := c.Open(name)
		if err != nil {
			status = c.Errorf("cannot open input file `%s': %s", name, vfs.Reason(err))
			continue
		}
		v := template
		switch whole := v.copy(r, emit); {
		case r.Err() != nil:
			return c.Errorf("error while reading the input: %s", vfs.Reason(r.Err()))
		case v.skipped && (!v.skips || v.complains):
			return c.Errorf("illegal input sequence at position %d", v.offset)
		case !whole:
			return c.Errorf("incomplete character or shift sequence at end of buffer")
		}
		r.Close()
	}
	return status
}

func listCharsets(c *tool.Call) {
	names := unicodeNames
	for _, row := range charsetTables {
		names += " " + row.names
	}
	for name := range strings.FieldsSeq(names) {
		c.Out.Line(name + "//")
	}
}

func chooseCharset(c *tool.Call, option, direction string) (charset, string) {
	name, suffix, _ := strings.Cut(c.Value(option, ""), "/")
	if name == "" {
		name = "ASCII"
		if c.UTF8() {
			name = "UTF-8"
		}
	}
	s := charsetNamed(name)
	if s == nil {
		c.Fatalf(1, "conversion %s `%s' is not supported\nTry `iconv --help' or `iconv --usage' for more information.", direction, name)
	}
	return *s, strings.ToUpper(suffix)
}

// copy converts r, and reports whether it ended between characters.
func (v *converter) copy(r *tool.Reader, emit func([]byte)) bool {
	var held []byte
	for chunk := r.Chunk(); chunk != nil; chunk = r.Chunk() {
		if len(held) > 0 {
			chunk = append(held, chunk...)
		}
		n := v.convert(chunk)
		emit(v.text)
		v.offset, held = v.offset+int64(n), append(held[:0], chunk[n:]...)
		if v.skipped && !v.skips {
			break
		}
	}
	return len(held) == 0
}

// convert fills text from data, and returns how much of that it used.
func (v *converter) convert(data []byte) int {
	v.text = v.text[:0]
	ascii, used := v.from.keepsASCII() && v.to.keepsASCII(), 0
	for used < len(data) {
		if start := used; ascii && data[used] < utf8.RuneSelf {
			for used < len(data) && data[used] < utf8.RuneSelf {
				used++
			}
			v.text = append(v.text, data[start:used]...)
			continue
		}
		r, size := v.from.decode(data[used:])
		if size == 0 {
			break
		}
		if !v.takesMark(data[used:used+size]) && (r == invalid || !v.put(r)) {
			v.skipped = true
			if !v.skips {
				break
			}
		}
		used += size
	}
	return used
}

// takesMark reports whether the input's first character is a mark, and learns the byte order from it.
func (v *converter) takesMark(first []byte) bool {
	if !v.from.marked {
		return false
	}
	v.from.marked = false
	for _, v.from.bigEndian = range []bool{true, false} {
		if r, _ := v.from.decode(first); r == byteOrderMark {
			return true
		}
	}
	return false
}

func (v *converter) put(r rune) bool {
	if v.to.marked {
		v.to.marked = false
		v.put(byteOrderMark)
	}
	var ok bool
	if v.text, ok = v.to.encode(v.text, r); ok || !v.approximate {
		return ok
	}
	for _, r := range transliterate(r) {
		v.text, _ = v.to.encode(v.text, r) // every encoding has ASCII
	}
	return true
}
