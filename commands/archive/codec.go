package archive

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"io"
	"strings"

	bzip2writer "github.com/dsnet/compress/bzip2"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/vbash-dev/vbash/commands/internal/tool"
)

// codec is a compression format, with the words in which its usual program complains.
// Its functions charge what they will allocate, and the caller frees that with FreeTo.
type codec struct {
	name         string
	magic        string
	suffix       string
	tarSuffixes  []string // each stands for .tar and suffix
	defaultLevel int
	decode       func(c *tool.Call, in *bufio.Reader) (io.Reader, error)
	encode       func(c *tool.Call, out io.Writer, level int) (io.WriteCloser, error)

	stdin                                   string // what messages call standard input
	foreign, truncated, corrupt             complaint
	missing, directory, irregular, linked   complaint
	exists, hasSuffix, unknownSuffix, extra complaint
}

// complaint is a message in which $f stands for a file's name and $r for a reason.
type complaint struct {
	text   string
	status int
}

func (p complaint) say(c *tool.Call, file, reason string) int {
	c.Eprintf("%s\n", strings.NewReplacer("$f", file, "$r", reason).Replace(p.text))
	return p.status
}

var (
	errForeign = errors.New("not in this format")
	errCorrupt = errors.New("corrupt data")
	errGarbage = errors.New("trailing garbage")
)

// open starts to decode a stream.
func (k *codec) open(c *tool.Call, in *bufio.Reader) (io.Reader, error) {
	switch head, err := in.Peek(len(k.magic)); {
	case string(head) == k.magic:
		return k.decode(c, in)
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case strings.HasPrefix(k.magic, string(head)) && k != xzCodec:
		return nil, io.ErrUnexpectedEOF
	}
	return nil, errForeign
}

// report says why decoding failed, and returns the status of the codec's program.
func (k *codec) report(c *tool.Call, file string, err error) int {
	var mismatch gzipMismatch
	switch {
	case errors.Is(err, errForeign):
		return k.foreign.say(c, file, "")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return k.truncated.say(c, file, "")
	case errors.Is(err, errGarbage):
		return k.extra.say(c, file, "")
	case errors.Is(err, errors.ErrUnsupported):
		return complaint{k.name + ": $f: $r", 1}.say(c, file, err.Error())
	case errors.As(err, &mismatch):
		for _, what := range mismatch {
			k.corrupt.say(c, file, what+" error")
		}
		return k.corrupt.status
	}
	return k.corrupt.say(c, file, "format violated")
}

// sniff returns the codec whose mark starts a stream, or nil.
func sniff(in *bufio.Reader) *codec {
	head, _ := in.Peek(6) // an error comes again with the next read
	for _, k := range codecs() {
		if bytes.HasPrefix(head, []byte(k.magic)) {
			return k
		}
	}
	return nil
}

func codecs() []*codec { return []*codec{gzipCodec, bzip2Codec, xzCodec, zstdCodec} }

var gzipCodec = &codec{
	name: "gzip", magic: "\x1f\x8b", suffix: ".gz", tarSuffixes: []string{".tgz", ".taz"}, defaultLevel: 6, stdin: "stdin",
	decode: func(c *tool.Call, in *bufio.Reader) (io.Reader, error) { return newGzipReader(c, in) },
	encode: func(c *tool.Call, out io.Writer, level int) (io.WriteCloser, error) {
		return newGzipWriter(c, out, level, gzipHeader{})
	},
	foreign:       complaint{"\ngzip: $f: not in gzip format", 1},
	truncated:     complaint{"\ngzip: $f: unexpected end of file", 1},
	corrupt:       complaint{"\ngzip: $f: invalid compressed data--$r", 1},
	extra:         complaint{"\ngzip: $f: decompression OK, trailing garbage ignored", 2},
	missing:       complaint{"gzip: $f: $r", 1},
	directory:     complaint{"gzip: $f is a directory -- ignored", 2},
	irregular:     complaint{"gzip: $f is not a directory or a regular file - ignored", 2},
	linked:        complaint{"gzip: $f has $r -- file ignored", 2},
	exists:        complaint{"gzip: $f already exists;\tnot overwritten", 2},
	hasSuffix:     complaint{"gzip: $f already has $r suffix -- unchanged", 0},
	unknownSuffix: complaint{"gzip: $f: unknown suffix -- ignored", 2},
}

var bzip2Codec = &codec{
	name: "bzip2", magic: "BZh", suffix: ".bz2", tarSuffixes: []string{".tbz2", ".tbz"}, defaultLevel: 9, stdin: "(stdin)",
	decode: func(c *tool.Call, in *bufio.Reader) (io.Reader, error) {
		c.Meter.Alloc(4 << 20)
		return bzip2.NewReader(in), nil
	},
	encode: func(c *tool.Call, out io.Writer, level int) (io.WriteCloser, error) {
		// Nothing can stop the sorting of a block, and the largest take most of a second.
		// So blocks are the smallest, and the charge is high enough that few are sorted at once.
		c.Meter.Alloc(16 << 20)
		return bzip2writer.NewWriter(&levelWriter{to: out, level: byte(level)}, &bzip2writer.WriterConfig{Level: 1})
	},
	foreign:       complaint{"bzip2: $f is not a bzip2 file.", 2},
	truncated:     complaint{"\nbzip2: Compressed file ends unexpectedly;\n\tInput file = $f", 2},
	corrupt:       complaint{"\nbzip2: Data integrity error when decompressing.\n\tInput file = $f", 2},
	missing:       complaint{"bzip2: Can't open input file $f: $r.", 1},
	directory:     complaint{"bzip2: Input file $f is a directory.", 1},
	irregular:     complaint{"bzip2: Input file $f is not a normal file.", 1},
	linked:        complaint{"bzip2: Input file $f has $r.", 1},
	exists:        complaint{"bzip2: Output file $f already exists.", 1},
	hasSuffix:     complaint{"bzip2: Input file $f already has $r suffix.", 1},
	unknownSuffix: complaint{"bzip2: Can't guess original name for $f -- using $f.out", 0},
}

// levelWriter puts the level that was asked for in a bzip2 header, where it only bounds the blocks.
type levelWriter struct {
	to      io.Writer
	level   byte
	written int
}

func (w *levelWriter) Write(p []byte) (int, error) {
	if at := len("BZh") - w.written; at >= 0 && at < len(p) {
		p = bytes.Clone(p)
		p[at] = '0' + w.level
	}
	w.written = min(w.written+len(p), 4)
	return w.to.Write(p)
}

var xzCodec = &codec{
	name: "xz", magic: xzMagic, suffix: ".xz", tarSuffixes: []string{".txz"}, defaultLevel: 6, stdin: "(stdin)",
	decode: func(c *tool.Call, in *bufio.Reader) (io.Reader, error) { return newXZReader(c, in) },
	encode: func(c *tool.Call, out io.Writer, level int) (io.WriteCloser, error) {
		dictionary := 16 << 10 << level
		c.Meter.Alloc(10*dictionary + 1<<20)
		return xz.WriterConfig{DictCap: max(dictionary, 128<<10)}.NewWriter(out)
	},
	foreign:       complaint{"xz: $f: File format not recognized", 1},
	truncated:     complaint{"xz: $f: Unexpected end of input", 1},
	corrupt:       complaint{"xz: $f: Compressed data is corrupt", 1},
	missing:       complaint{"xz: $f: $r", 1},
	directory:     complaint{"xz: $f: Is a directory, skipping", 2},
	irregular:     complaint{"xz: $f: Not a regular file, skipping", 2},
	linked:        complaint{"xz: $f: Input file has more than one hard link, skipping", 2},
	exists:        complaint{"xz: $f: File exists", 1},
	hasSuffix:     complaint{"xz: $f: File already has `$r' suffix, skipping", 2},
	unknownSuffix: complaint{"xz: $f: Filename has an unknown suffix, skipping", 2},
}

var zstdCodec = &codec{
	name: "zstd", magic: "\x28\xb5\x2f\xfd", suffix: ".zst", tarSuffixes: []string{".tzst"}, defaultLevel: 3, stdin: `/*stdin*\`,
	decode: newZstdReader,
	encode: func(c *tool.Call, out io.Writer, level int) (io.WriteCloser, error) {
		c.Meter.Alloc(12 << 20)
		// The best level's tables take 34 MiB and half a second to fill.
		return zstd.NewWriter(out, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(2<<20), zstd.WithZeroFrames(true),
			zstd.WithEncoderLevel(min(zstd.EncoderLevelFromZstd(level), zstd.SpeedBetterCompression)))
	},
	foreign:       complaint{"zstd: $f: unsupported format ", 1},
	truncated:     complaint{"zstd: $f: unexpected end of file ", 1},
	corrupt:       complaint{"$f : Decoding error (36) : Data corruption detected ", 1},
	missing:       complaint{"zstd: can't stat $f : $r -- ignored ", 1},
	directory:     complaint{"zstd: $f is a directory -- ignored ", 1},
	irregular:     complaint{"zstd: $f is not a regular file -- ignored ", 1},
	exists:        complaint{"zstd: $f already exists; not overwritten  ", 1},
	unknownSuffix: complaint{"zstd: $f: unknown suffix (.zst/.tzst expected). Can't derive the output file name. Specify it with -o dstFileName. Ignoring.", 1},
}

// newZstdReader allows every frame the window of the first, or that of zstd -19 if that is more.
func newZstdReader(c *tool.Call, in *bufio.Reader) (io.Reader, error) {
	head, _ := in.Peek(zstd.HeaderMaxSize)
	var header zstd.Header
	if err := header.Decode(head); err != nil {
		return nil, err
	}
	window := header.WindowSize
	if header.SingleSegment {
		window = header.FrameContentSize
	}
	window = min(max(window, 8<<20), 1<<29)
	c.Meter.Alloc(int(window) + 2<<20)
	// With one decoder it starts no goroutine, and so needs no Close.
	return zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(window))
}
