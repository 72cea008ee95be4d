package rg

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/commands/internal/linesearch"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/vfs"
)

type encoding uint8

const (
	byMark encoding = iota // decode only a file that has a byte order mark
	never
	fromUTF8
	fromUTF16LE
	fromUTF16BE
	fromLatin1
)

// inputSettings say how a file becomes the bytes that are searched.
type inputSettings struct {
	binaries binaryMode
	mapped   bool
	encoding encoding
	unzip    bool
	pre      string
	preGlobs ruleSet

	ends          []int
	zapped, whole []byte
}

func (s *search) configureInput(onlyFiles bool) {
	in := &s.input
	switch binary := s.last("text", "binary").name; {
	case binary == "text" || s.has("null-data"):
		in.binaries = asText
	case binary == "binary" || s.unrestricted() >= 3:
		in.binaries = onlyReport
	}
	mmap := s.last("mmap")
	in.mapped = mmap.name != "" || onlyFiles && !mmap.reversed
	filter := s.last("pre", "search-zip")
	in.unzip, in.pre = filter.name == "search-zip", filter.value
	for _, glob := range s.values("pre-glob") {
		in.preGlobs.mustAdd(s.call, glob, false)
	}
	switch label := s.last("encoding").value; strings.ToLower(label) {
	case "", "auto":
	case "none":
		in.encoding = never
	case "utf-8", "utf8":
		in.encoding = fromUTF8
	case "utf-16", "utf-16le", "ucs-2", "unicode":
		in.encoding = fromUTF16LE
	case "utf-16be":
		in.encoding = fromUTF16BE
	case "latin1", "l1", "iso-8859-1", "iso8859-1", "iso_8859-1", "windows-1252", "cp1252", "ascii", "us-ascii":
		in.encoding = fromLatin1
	default:
		fatal(s.call, "grep config error: unknown encoding: %s", label)
	}
}

// source is an open input, under any layers that decode it.
type source struct {
	*tool.Reader
	below   []*tool.Reader
	printed *tool.Capture
}

func (s *source) plain() bool { return s.below == nil }

func (s *source) layer(r *tool.Reader) { s.below, s.Reader = append(s.below, s.Reader), r }

func (s *source) close() {
	s.Close()
	for _, r := range s.below {
		r.Close()
	}
	if s.printed != nil {
		s.printed.Release()
	}
}

func (s *search) open(open opener, file, name string) (src source, err error) {
	c, in := s.call, &s.input
	src.Reader, err = open(file)
	if err != nil {
		return src, err
	}
	switch {
	case file == "-":
	case in.pre != "" && in.preGlobs.selects(c.Meter, name, false) != ignored:
		err = s.filter(&src, in.pre, name)
	case in.unzip && (path.Ext(name) == ".gz" || path.Ext(name) == ".tgz") && linesearch.IsGzip(src.Reader):
		src.layer(linesearch.Gunzip(c, src.Reader))
	case in.unzip && unpacker(name) != "":
		// As in ripgrep, a file whose program is missing is searched as it is.
		if err = s.filter(&src, unpacker(name), "-d", "-c", name); errors.Is(err, errNoStart) {
			err = nil
		}
	}
	if err != nil {
		src.close()
		return src, err
	}
	s.decode(&src)
	return src, nil
}

func unpacker(name string) string {
	switch path.Ext(name) {
	case ".bz2", ".tbz2":
		return "bzip2"
	case ".xz", ".txz", ".lzma":
		return "xz"
	case ".zst", ".zstd":
		return "zstd"
	case ".lz4":
		return "lz4"
	case ".br":
		return "brotli"
	}
	return ""
}

var errNoStart = errors.New("preprocessor command could not start")

// filter puts what a program prints in place of the file.
func (s *search) filter(src *source, args ...string) error {
	c := s.call
	src.printed = c.NewCapture()
	complaints := c.NewCapture()
	defer complaints.Release()
	stdin, err := c.OpenFile(args[len(args)-1], vfs.Read)
	if err != nil {
		return err
	}
	defer func() { _ = stdin.Close() }() // nothing was written
	status, err := c.Spawn(system.Child{Args: args, Stdin: stdin, Stdout: src.printed, Stderr: complaints})
	shown := `'"` + strings.Join(args, `" "`) + `"'`
	switch rule := strings.Repeat("-", 79); {
	case err != nil:
		return fmt.Errorf("%w: %s: %s", errNoStart, shown, reason(err))
	case status != 0 && len(complaints.Bytes()) == 0:
		return fmt.Errorf("preprocessor command failed: %s: <stderr is empty>", shown)
	case status != 0:
		return fmt.Errorf("preprocessor command failed: %s: \n%s\n%s\n%s", shown, rule, bytes.TrimSpace(complaints.Bytes()), rule)
	}
	src.layer(c.NewReader(bytes.NewReader(src.printed.Bytes())))
	return nil
}

// decode drops a byte order mark, and converts to UTF-8 what is not.
func (s *search) decode(src *source) {
	from := s.input.encoding
	switch start := src.Peek(); {
	case from == never:
		return
	case bytes.HasPrefix(start, []byte("\xef\xbb\xbf")):
		src.Skip(3)
		from = min(from, fromUTF8)
	case bytes.HasPrefix(start, []byte("\xff\xfe")):
		src.Skip(2)
		from = fromUTF16LE
	case bytes.HasPrefix(start, []byte("\xfe\xff")):
		src.Skip(2)
		from = fromUTF16BE
	}
	if from != byMark {
		src.layer(s.call.NewReader(&decoder{from: src.Reader, encoding: from}))
	}
}

// decoder converts to UTF-8.
type decoder struct {
	from     *tool.Reader
	encoding encoding
	pending  []byte // read and not yet converted
	ended    bool
}

func (d *decoder) Read(p []byte) (int, error) {
	for len(d.pending) < utf8.UTFMax && !d.ended {
		chunk := d.from.Chunk()
		d.pending, d.ended = slices.Concat(d.pending, chunk), chunk == nil
	}
	if len(d.pending) == 0 {
		if err := d.from.Err(); err != nil {
			return 0, err
		}
		return 0, io.EOF
	}
	n := 0
	for n+utf8.UTFMax <= len(p) && (len(d.pending) >= utf8.UTFMax || d.ended && len(d.pending) > 0) {
		r, size := d.next(d.pending)
		n += utf8.EncodeRune(p[n:], r)
		d.pending = d.pending[size:]
	}
	return n, nil
}

// windowsRange has the characters 0x80 to 0x9f of Windows-1252, which is what the web means by Latin-1.
var windowsRange = [...]rune{
	'€', 0x81, '‚', 'ƒ', '„', '…', '†', '‡', 'ˆ', '‰', 'Š', '‹', 'Œ', 0x8d, 'Ž', 0x8f,
	0x90, '‘', '’', '“', '”', '•', '–', '—', '˜', '™', 'š', '›', 'œ', 0x9d, 'ž', 'Ÿ',
}

func (d *decoder) next(b []byte) (r rune, size int) {
	switch {
	case d.encoding == fromUTF8:
		return utf8.DecodeRune(b)
	case d.encoding == fromLatin1 && b[0]&0xe0 == 0x80:
		return windowsRange[b[0]-0x80], 1
	case d.encoding == fromLatin1:
		return rune(b[0]), 1
	case len(b) == 1:
		return utf8.RuneError, 1
	}
	r = d.unit(b)
	if utf16.IsSurrogate(r) && len(b) >= 4 {
		if pair := utf16.DecodeRune(r, d.unit(b[2:])); pair != utf8.RuneError {
			return pair, 4
		}
	}
	return r, 2
}

func (d *decoder) unit(b []byte) rune {
	if d.encoding == fromUTF16LE {
		return rune(b[1])<<8 | rune(b[0])
	}
	return rune(b[0])<<8 | rune(b[1])
}

// readWhole is Reader.All in a buffer that the next file uses again.
func (s *search) readWhole(r *tool.Reader) []byte {
	text := s.input.whole[:0]
	for chunk := r.Chunk(); chunk != nil; chunk = r.Chunk() {
		text = budget.Append(s.call.Meter, text, chunk)
	}
	s.input.whole = text
	return text
}
