package encode

import (
	"bytes"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/vfs"
)

var lineEndOptions = []tool.Option{
	{Spec: "-n, --newfile", Help: "the operands after this are pairs of input and output"},
	{Spec: "-o, --oldfile", Help: "the operands after this are converted in place; the default"},
	{Spec: "-c, --convmode=MODE", Help: "ascii (the default), or mac for CR line ends"},
	{Spec: "-b, --keep-bom", Help: "keep a byte order mark; the default for DOS output"},
	{Spec: "-m, --add-bom", Help: "write a byte order mark"},
	{Spec: "-r, --remove-bom", Help: "remove a byte order mark; the default for Unix output"},
	{Spec: "-f, --force", Help: "convert binary files too"},
	{Spec: "-s, --safe", Help: "skip binary files; the default"},
	{Spec: "-i, --info[=FLAGS]", Help: "only describe the files: d, u and m count line ends, b shows the mark, t text or binary; c lists those to convert; h adds a heading"},
	{Spec: "-k, --keepdate", Help: "keep the time of the last change"},
	{Spec: "-l, --newline", Help: "double each line end that is converted"},
	{Spec: "-q, --quiet", Help: "print no messages"},
	{Spec: "-F, --follow-symlink", Help: "convert the target of a symbolic link"},
	{Spec: "-S, --skip-symlink", Help: "skip symbolic links; the default"},
	{Spec: "-R, --replace-symlink", Help: tool.Unsupported},
	{Spec: "-u, --keep-utf16", Help: tool.Unsupported},
	{Spec: "-v, --verbose", Help: tool.Unsupported},
	{Spec: "-7", Help: tool.Unsupported},
	{Spec: "-h, --help", Help: "show this help and exit"},
	{Spec: "-V, --version", Help: "show the version and exit"},
}

func lineEndSpec(name, summary string) *tool.Spec {
	return &tool.Spec{
		Name: name, Summary: summary, Usage: "[OPTION]... [FILE]... [-n INPUT OUTPUT]...",
		Options: lineEndOptions, Version: name + " 7.4.3 (2022-06-05)",
		Notes: "UTF-16 with a byte order mark becomes UTF-8.\nNot supported: code pages (-iso, -437 and so on); use iconv.",
		Run:   runLineEnds,
	}
}

// lineEndJob is one run of dos2unix or one of its kin.
type lineEndJob struct {
	c        *tool.Call
	from, to string       // the line ends
	format   string       // the name of the output's
	stdin    *tool.Reader // once stream has looked at it
	status   int
}

func runLineEnds(c *tool.Call) int {
	mode := c.Value("c", "ascii")
	if mode != "ascii" && mode != "mac" {
		return c.Errorf("invalid %s conversion mode specified", mode)
	}
	j := &lineEndJob{c: c, from: "\n", to: "\r\n", format: "DOS"}
	if mode == "mac" || strings.Contains(c.Name, "mac") {
		j.to, j.format = "\r", "Mac"
	}
	if strings.HasSuffix(c.Name, "unix") {
		j.from, j.to, j.format = j.to, j.from, "Unix"
	}
	if c.Has("i") {
		return j.describeAll()
	}
	for i, names := 0, c.Inputs(); i < len(names); i++ {
		mark := c.Meter.Held()
		switch {
		case !inNewFileMode(c, i):
			j.convertFile(names[i], names[i])
		case i+1 == len(names):
			return c.Errorf("target of file %s not specified in new-file mode", names[i])
		default:
			j.convertFile(names[i], names[i+1])
			i++
		}
		c.Meter.FreeTo(mark)
	}
	return j.status
}

func inNewFileMode(c *tool.Call, operand int) bool {
	paired := false
	for _, f := range c.Flags {
		if (f.Name == "n" || f.Name == "o") && f.Operands <= operand {
			paired = f.Name == "n"
		}
	}
	return paired
}

func (j *lineEndJob) notef(status int, format string, args ...any) {
	if !j.c.Has("q") {
		j.c.Errorf(format, args...)
		j.status = max(j.status, status)
	}
}

// read returns a file's text in UTF-8, without its byte order mark, and the name of that mark.
func (j *lineEndJob) read(name string) (data []byte, mark string, ok bool) {
	info, err := j.c.Stat(name)
	if name == "-" && j.stdin != nil {
		data, mark = j.decode(j.stdin.All())
		if err = j.stdin.Err(); err == nil {
			return data, mark, true
		}
	} else if name == "-" || err == nil && info.IsRegular() {
		if data, err = j.c.ReadFile(name); err == nil {
			data, mark = j.decode(data)
			return data, mark, true
		}
	}
	if err != nil {
		j.notef(2, "%s: %s", name, vfs.Reason(err))
	}
	j.notef(0, "Skipping %s, not a regular file.", name)
	return nil, "", false
}

func (j *lineEndJob) decode(data []byte) ([]byte, string) {
	for _, name := range []string{"UTF-8", "UTF-16LE", "UTF-16BE"} {
		s := charsetNamed(name)
		mark, _ := s.encode(nil, byteOrderMark)
		text, found := bytes.CutPrefix(data, mark)
		if found && s.unit == 1 {
			return text, name
		} else if found {
			j.c.Meter.Alloc(3 * len(text))
			v := converter{from: *s, to: *charsetNamed("UTF-8")}
			if v.convert(text) == len(text) {
				return v.text, name
			}
		}
	}
	return data, ""
}

// firstBinary returns where the first control character that text never has is, or -1.
func firstBinary(data []byte) int {
	for i, b := range data {
		if b < ' ' && b != '\t' && b != '\n' && b != '\r' && b != '\f' {
			return i
		}
	}
	return -1
}

func (j *lineEndJob) convertFile(input, output string) {
	c := j.c
	if info, err := c.Lstat(output); err == nil && info.IsSymlink() && c.Last("F", "S") != "F" {
		j.notef(0, "Skipping symbolic link %s.", output)
		return
	}
	if input == "-" && j.stream() {
		return
	}
	data, mark, ok := j.read(input)
	if !ok {
		return
	}
	if at := firstBinary(data); at >= 0 && c.Last("f", "s") != "f" {
		j.notef(0, "Binary symbol 0x%02X found at line %d", data[at], bytes.Count(data[:at], []byte{'\n'})+1)
		if input != "-" {
			j.notef(0, "Skipping binary file %s", input)
			return
		}
		j.notef(1, "Skipping binary file stdin")
		data = data[:at]
	}
	data = j.convert(data, mark != "")
	if input == "-" {
		c.Out.Bytes(data)
		return
	}
	before, _ := c.Stat(input) // it has just been read
	err := c.Overwrite(output, data)
	if err == nil && c.Has("k") {
		err = vfs.SetAttrs(c.Ctx, c.FS, c.Path(output), vfs.Attrs{ModTime: &before.ModTime})
	}
	j.announce(input, output, mark, err)
}

// stream converts standard input as it comes, and reports whether it could: a byte
// order mark, and a CR that may be half of a CRLF, are left to the whole text.
func (j *lineEndJob) stream() bool {
	c := j.c
	j.stdin = c.NewReader(c.Stdin)
	if start := j.stdin.Peek(); start == nil || start[0] >= 0xef || j.from == "\r" || c.Has("m") {
		return false
	}
	line := 1
	for block := j.stdin.Lines('\n'); block != nil; block = j.stdin.Lines('\n') {
		at := firstBinary(block)
		binary := at >= 0 && c.Last("f", "s") != "f"
		text, mark := block, c.Meter.Held()
		if binary {
			text = block[:at]
		}
		converted := j.convert(text, false)
		spent := c.Meter.Held() - mark
		c.Out.Bytes(converted)
		c.Meter.Free(int(spent))
		line += bytes.Count(text, []byte{'\n'})
		if binary {
			j.notef(0, "Binary symbol 0x%02X found at line %d", block[at], line)
			j.notef(1, "Skipping binary file stdin")
			break
		}
	}
	if err := j.stdin.Err(); err != nil {
		j.notef(2, "-: %s", vfs.Reason(err))
	}
	return true
}

func (j *lineEndJob) announce(input, output, mark string, err error) {
	source, target := "file "+input, j.format
	if strings.HasPrefix(mark, "UTF-16") {
		source, target = mark+" "+source, "UTF-8 "+target
	}
	switch {
	case err != nil:
		j.notef(1, "%s: %s", output, vfs.Reason(err))
		j.notef(1, "problems converting file %s", input)
	case input == output:
		j.notef(0, "converting %s to %s format...", source, target)
	default:
		j.notef(0, "converting %s to file %s in %s format...", source, output, target)
	}
}

func (j *lineEndJob) convert(data []byte, marked bool) []byte {
	c, to := j.c, j.to
	if c.Has("l") {
		to += to
	}
	out := budget.Grow(c.Meter, []byte(nil), len(data)+3+bytes.Count(data, []byte(j.from))*len(to), 1)
	keep := c.Last("b", "r", "m")
	if keep == "m" || marked && (keep == "b" || keep == "" && j.format != "Unix") {
		out = append(out, string(byteOrderMark)...)
	}
	for found := true; found; {
		c.Meter.Check()
		var line []byte
		line, data, found = bytes.Cut(data, []byte(j.from))
		out = append(out, line...)
		switch {
		case !found:
		case j.from == "\n" && bytes.HasSuffix(line, []byte{'\r'}), j.from == "\r" && bytes.HasPrefix(data, []byte{'\n'}):
			out = append(out, j.from...) // half of a CRLF
		default:
			out = append(out, to...)
		}
	}
	return out
}

func (j *lineEndJob) describeAll() int {
	c, flags := j.c, strings.Join(j.c.Values("i"), "")
	if bad := strings.Trim(flags, "dumbtch"); bad != "" {
		return c.Errorf("wrong flag '%c' for option -i or --info", bad[0])
	}
	if strings.Trim(flags, "h") == "" {
		flags += "dumbt"
	}
	if strings.Contains(flags, "h") {
		printDescription(c, flags, "FILE", "DOS", "UNIX", "MAC", "BOM", "TXTBIN")
	}
	for _, name := range c.Inputs() {
		data, mark, ok := j.read(name)
		dos, kind := bytes.Count(data, []byte("\r\n")), "text"
		counts := map[string]int{"\r\n": dos, "\n": bytes.Count(data, []byte{'\n'}) - dos, "\r": bytes.Count(data, []byte{'\r'}) - dos}
		if firstBinary(data) >= 0 {
			kind = "binary"
		}
		if mark == "" {
			mark = "no_bom"
		}
		if ok && (!strings.Contains(flags, "c") || counts[j.from] > 0 && (kind == "text" || c.Has("f"))) {
			printDescription(c, flags, name, dos, counts["\n"], counts["\r"], mark, kind)
		}
	}
	return j.status
}

func printDescription(c *tool.Call, flags, name string, values ...any) {
	for i, format := range []string{"  %6v", "  %6v", "  %6v", "  %-8v", "  %-6v"} {
		if strings.IndexByte(flags, "dumbt"[i]) >= 0 {
			c.Out.Printf(format, values[i])
		}
	}
	if name != "-" {
		if strings.ContainsAny(flags, "dumbt") {
			c.Out.String("  ")
		}
		c.Out.String(name)
	}
	c.Out.Byte('\n')
}
