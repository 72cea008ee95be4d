package encode

import (
	"bytes"
	"encoding/base32"
	"encoding/base64"
	"encoding/binary"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

func baseSpec(name, summary string, encodings ...tool.Option) *tool.Spec {
	return &tool.Spec{
		Name: name, Summary: summary, Usage: "[OPTION]... [FILE]",
		Options: append(encodings,
			tool.Option{Spec: "-d, --decode", Help: "decode"},
			tool.Option{Spec: "-i, --ignore-garbage", Help: "with -d, skip what is not in the alphabet"},
			tool.Option{Spec: "-w, --wrap=COLS", Help: "break lines after COLS characters, not 76; 0 means never"}),
		Run: runBase,
	}
}

var (
	base64Spec = baseSpec("base64", "Encode or decode base64.")
	base32Spec = baseSpec("base32", "Encode or decode base32.")
	basencSpec = baseSpec("basenc", "Encode or decode one of several encodings.", []tool.Option{
		{Spec: "--base64", Help: "as base64 does"},
		{Spec: "--base64url", Help: "base64 with - and _"},
		{Spec: "--base32", Help: "as base32 does"},
		{Spec: "--base32hex", Help: "base32 with 0-9 and A-V"},
		{Spec: "--base16", Help: "hexadecimal, in upper case"},
		{Spec: "--base2msbf", Help: "bits, the highest first"},
		{Spec: "--base2lsbf", Help: "bits, the lowest first"},
		{Spec: "--z85", Help: "ZeroMQ's base 85; the data must be a multiple of 4 bytes"},
	}...)
)

// encoding writes groups of so many bytes as so many characters.
type encoding struct {
	alphabet     string
	bytes, chars int
	padded       bool
	lowFirst     bool
	// The fast paths, if there are any. decode takes whole groups, and may refuse them.
	encode func(dst, src []byte) []byte
	decode func(dst, src []byte) ([]byte, error)
}

const (
	uppercase    = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	lowercase    = "abcdefghijklmnopqrstuvwxyz"
	decimal      = "0123456789"
	alphanumeric = uppercase + lowercase + decimal
)

func encodingNamed(name string) encoding {
	switch name {
	case "base64":
		return encoding{alphanumeric + "+/", 3, 4, true, false, base64.StdEncoding.AppendEncode, base64.StdEncoding.AppendDecode}
	case "base64url":
		return encoding{alphanumeric + "-_", 3, 4, true, false, base64.URLEncoding.AppendEncode, base64.URLEncoding.AppendDecode}
	case "base32":
		return encoding{uppercase + "234567", 5, 8, true, false, base32.StdEncoding.AppendEncode, nil}
	case "base32hex":
		return encoding{decimal + uppercase[:22], 5, 8, true, false, base32.HexEncoding.AppendEncode, nil}
	case "base16":
		return encoding{alphabet: decimal + "ABCDEF", bytes: 1, chars: 2}
	case "z85":
		return encoding{alphabet: decimal + lowercase + uppercase + ".-:+=^!/*?&<>()[]{}@%$#", bytes: 4, chars: 5}
	}
	return encoding{alphabet: "01", bytes: 1, chars: 8, lowFirst: name == "base2lsbf"}
}

func runBase(c *tool.Call) int {
	name := c.Name
	if name == "basenc" {
		name = c.Last("base64", "base64url", "base32", "base32hex", "base16", "base2msbf", "base2lsbf", "z85")
		if name == "" {
			return c.UsageError("missing encoding type")
		}
	}
	text := c.Value("w", "76")
	width, err := tool.ParseCount(text, "")
	if err != nil && width == 0 {
		return c.Errorf("invalid wrap size: %s", tool.QuoteText(text))
	}
	c.WantOperands(0, 1)
	e, r := encodingNamed(name), c.MustOpen(c.Inputs()[0])
	valid := true
	if c.Has("d") {
		valid = newDecoder(c, e).copy(r)
	} else {
		e.copy(c, r, tool.Clamp(width))
	}
	switch {
	case r.Err() != nil:
		return c.Errorf("read error: %s", vfs.Reason(r.Err()))
	case !valid:
		return c.Errorf("invalid input")
	}
	return 0
}

// groups calls f on whole groups of n bytes of data, and returns what is left over in held.
func groups(held, data []byte, n int, f func([]byte)) []byte {
	if len(held) > 0 {
		more := min(n-len(held), len(data))
		held, data = append(held, data[:more]...), data[more:]
		if len(held) < n {
			return held
		}
		f(held)
	}
	for len(data) >= n {
		size := min(len(data)/n, 2048) * n
		f(data[:size])
		data = data[size:]
	}
	return append(held[:0], data...)
}

func (e encoding) copy(c *tool.Call, r *tool.Reader, width int) {
	if e.encode == nil {
		e.encode = e.encodeDigits
	}
	var held, text []byte
	column := 0
	write := func(data []byte) {
		text = e.encode(text[:0], data)
		rest := text
		for width > 0 && column+len(rest) >= width {
			c.Out.Bytes(rest[:width-column])
			c.Out.Byte('\n')
			rest, column = rest[width-column:], 0
		}
		c.Out.Bytes(rest)
		column += len(rest)
	}
	for chunk := r.Chunk(); chunk != nil; chunk = r.Chunk() {
		held = groups(held, chunk, e.bytes, write)
	}
	if len(held) > 0 && !e.padded {
		c.Fatalf(1, "invalid input (length must be multiple of %d characters)", e.bytes)
	}
	write(held)
	if width > 0 && column > 0 {
		c.Out.Byte('\n')
	}
}

func (e encoding) place(i int) int {
	if e.lowFirst {
		return e.chars - 1 - i
	}
	return i
}

func (e encoding) encodeDigits(dst, src []byte) []byte {
	base := uint32(len(e.alphabet))
	for ; len(src) > 0; src = src[e.bytes:] {
		var n uint32
		for _, b := range src[:e.bytes] {
			n = n<<8 | uint32(b)
		}
		var digits [8]byte
		for i := e.chars - 1; i >= 0; i-- {
			digits[e.place(i)], n = e.alphabet[n%base], n/base
		}
		dst = append(dst, digits[:e.chars]...)
	}
	return dst
}

type decoder struct {
	encoding
	c      *tool.Call
	values [256]int8 // -1 outside the alphabet
	data   []byte
	failed bool
}

func newDecoder(c *tool.Call, e encoding) *decoder {
	d := &decoder{encoding: e, c: c}
	for b := range d.values {
		d.values[b] = int8(strings.IndexByte(e.alphabet, byte(b)))
	}
	return d
}

// copy decodes r up to its first fault, and reports whether there was none.
func (d *decoder) copy(r *tool.Reader) bool {
	var held, text []byte
	for chunk := r.Chunk(); chunk != nil && !d.failed; chunk = r.Chunk() {
		text = d.clean(text[:0], chunk)
		held = groups(held, text, d.chars, d.write)
	}
	if len(held) > 0 && !d.failed {
		d.write(held)
	}
	return !d.failed
}

// clean appends text without its newlines, and with -i without any garbage.
func (d *decoder) clean(dst, text []byte) []byte {
	if !d.c.Has("i") {
		for line := range bytes.Lines(text) {
			dst = append(dst, tool.Chomp(line, '\n')...)
		}
		return dst
	}
	for _, b := range text {
		if d.values[b] >= 0 || b == '=' {
			dst = append(dst, b)
		}
	}
	return dst
}

func (d *decoder) write(text []byte) {
	if d.decode != nil && !d.failed && bytes.IndexByte(text, '\r') < 0 { // Go would skip a CR
		var err error
		if d.data, err = d.decode(d.data[:0], text); err == nil {
			d.c.Out.Bytes(d.data)
			return
		}
	}
	for len(text) > 0 && !d.failed {
		n := min(len(text), d.chars)
		d.failed, text = !d.writeGroup(text[:n]), text[n:]
	}
}

// writeGroup prints the bytes that a group holds before any fault, and reports whether it is sound.
func (d *decoder) writeGroup(group []byte) bool {
	var n uint64
	digits := 0
	for i := range d.chars {
		n *= uint64(len(d.alphabet))
		if at := d.place(i); digits == i && at < len(group) && d.values[group[at]] >= 0 {
			n += uint64(d.values[group[at]])
			digits++
		}
	}
	if !d.padded && (digits < d.chars || n>>(8*d.bytes) != 0) || d.chars == 8 && len(group) < 8 {
		return false
	}
	var all [8]byte
	binary.BigEndian.PutUint64(all[:], n)
	size := digits * d.bytes / d.chars
	d.c.Out.Bytes(all[8-d.bytes:][:size])
	return len(group) == d.chars && size > 0 && (digits-1)*d.bytes/d.chars < size && len(bytes.Trim(group[digits:], "=")) == 0
}
