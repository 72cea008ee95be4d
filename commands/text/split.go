package text

import (
	"bytes"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
)

var splitSpec = &tool.Spec{
	Name: "split", Summary: "Cut a file into pieces named PREFIXaa, PREFIXab and so on; PREFIX is x by default.", Usage: "[OPTION]... [FILE [PREFIX]]",
	Options: []tool.Option{
		{Spec: "-a, --suffix-length=N", Help: "suffixes have N characters, and not 2 or more as needed"},
		{Spec: "--additional-suffix=SUFFIX", Help: "end each name with SUFFIX"},
		{Spec: "-b, --bytes=SIZE", Help: "SIZE bytes to a piece"},
		{Spec: "-C, --line-bytes=SIZE", Help: "as many whole lines to a piece as fit in SIZE bytes"},
		{Spec: "-d+--numeric-suffixes[=FROM]", Help: "count the pieces in decimal"},
		{Spec: "-x+--hex-suffixes[=FROM]", Help: "count the pieces in hexadecimal"},
		{Spec: "-e, --elide-empty-files", Help: "with -n, make no empty pieces"},
		{Spec: "--filter=COMMAND", Help: "give each piece to a shell command, with its name in $FILE"},
		{Spec: "-l, --lines=NUMBER", Help: "NUMBER lines to a piece; default 1000"},
		{Spec: "-n, --number=CHUNKS", Help: "make this many pieces"},
		{Spec: "-t, --separator=CHAR", Help: `lines end with CHAR; \0 is NUL`},
		{Spec: "-u, --unbuffered", Help: "has no effect"},
		{Spec: "--verbose", Help: "name each piece as it is made"},
	},
	Notes:   "CHUNKS is N (by size), l/N (by size, between lines) or r/N (lines in turn). K/N for N prints only the K-th piece.",
	Rewrite: func(args []string) []string { return rewriteNumber(args, "abClnt", "-l") },
	Run:     runSplit,
}

const sizeSuffixes = "bEGKkMmPTYZ"

func runSplit(c *tool.Call) int {
	way, ways := "l", 0
	for _, f := range c.Flags {
		if strings.Contains("bCln", f.Name) {
			way, ways = f.Name, ways+1
		}
	}
	if ways > 1 {
		return c.UsageError("cannot split in more than one way")
	}
	eol, pieces := splitSeparator(c), int64(0)
	var cut func(r *tool.Reader, out *pieceWriter)
	switch text := c.Value(way, "1000"); way {
	case "l":
		n := c.Count(text, "", 1, "invalid number of lines")
		cut = splitEvery(n, func(data []byte, n int64) ([]byte, int64) { return firstLines(data, n, eol) })
	case "b":
		cut = splitEvery(c.Count(text, sizeSuffixes, 1, "invalid number of bytes"), firstBytes)
	case "C":
		cut = splitLineBytes(tool.Clamp(c.Count(text, sizeSuffixes, 1, "invalid number of bytes")), eol)
	default:
		chunks := parseChunks(c, text, eol)
		cut, pieces = chunks.split, chunks.total
	}
	c.WantOperands(0, 2)
	out, name := newPieceWriter(c, pieces), c.Inputs()[0]
	r, err := c.Open(name)
	if err != nil {
		return cannotOpen(c, name, err)
	}
	out.input = r.Info()
	defer out.discard()
	cut(r, out)
	if r.Err() != nil {
		return c.FileError(name, r.Err())
	}
	out.close()
	return 0
}

func splitSeparator(c *tool.Call) byte {
	switch text := c.Value("t", "\n"); {
	case text == "":
		c.Fatalf(1, "empty record separator")
	case len(text) == 1:
		return text[0]
	case text != `\0`:
		c.Fatalf(1, "multi-character separator %s", tool.QuoteText(text))
	}
	return 0
}

func firstBytes(data []byte, n int64) ([]byte, int64) {
	data = data[:min(int64(len(data)), n)]
	return data, n - int64(len(data))
}

// splitEvery starts a piece after each n units. first returns up to so many units, and how many it lacked.
func splitEvery(n int64, first func([]byte, int64) ([]byte, int64)) func(*tool.Reader, *pieceWriter) {
	return func(r *tool.Reader, out *pieceWriter) {
		var room int64
		for chunk := r.Chunk(); chunk != nil; chunk = r.Chunk() {
			for len(chunk) > 0 {
				if room == 0 {
					out.next()
					room = n
				}
				part, left := first(chunk, room)
				out.write(part)
				chunk, room = chunk[len(part):], left
			}
		}
	}
}

func splitLineBytes(size int, eol byte) func(*tool.Reader, *pieceWriter) {
	return func(r *tool.Reader, out *pieceWriter) {
		room := 0
		for line := r.Line(eol); line != nil; line = r.Line(eol) {
			for len(line) > 0 {
				if len(tool.Chomp(line, eol)) >= room {
					out.next()
					room = size
				}
				n := min(len(line), room)
				out.write(line[:n])
				line, room = line[n:], room-n
			}
		}
	}
}

// chunks is the argument of -n.
type chunks struct {
	kind        byte // 'l', 'r' or 0
	only, total int64
	eol         byte
}

func parseChunks(c *tool.Call, text string, eol byte) chunks {
	k := chunks{eol: eol}
	if strings.HasPrefix(text, "l/") || strings.HasPrefix(text, "r/") {
		k.kind, text = text[0], text[2:]
	}
	only, total, one := strings.Cut(text, "/")
	if !one {
		total = text
	}
	k.total = c.Count(total, "", 1, "invalid number of chunks")
	if only == "" || !one {
		return k
	}
	k.only = c.Count(only, "", 1, "invalid chunk number")
	if k.only > k.total {
		c.Fatalf(1, "invalid chunk number: %s%s", tool.QuoteText(only), tool.OutOfRange)
	}
	if c.Has("filter") {
		c.Exit(c.UsageError("--filter does not process a chunk extracted to stdout"))
	}
	return k
}

func (k chunks) split(r *tool.Reader, out *pieceWriter) {
	c := out.c
	if k.kind != 'r' && !r.Info().IsRegular() && !r.Info().IsDir() {
		c.Fatalf(1, "%s: cannot determine file size", tool.QuoteIfNeeded(c.Inputs()[0]))
	}
	data, skipEmpty := r.All(), c.Has("e")
	if r.Err() != nil {
		return
	}
	var lines [][]byte
	if k.kind == 'r' {
		c.Meter.Alloc((bytes.Count(data, []byte{k.eol}) + 1) * 24)
		lines = bytes.SplitAfter(data, []byte{k.eol})
	}
	start, size := 0, max(int64(len(data))/k.total, 1)
	for i := range k.total {
		c.Meter.Check()
		end := len(data)
		if i < k.total-1 {
			end = k.end(data, start, int(min((i+1)*size, int64(end))))
		}
		parts := [][]byte{data[start:end]}
		start = end
		if k.kind == 'r' {
			parts = parts[:0]
			for j := i; j < int64(len(lines)); j += min(k.total, int64(len(lines))) {
				parts = append(parts, lines[j])
			}
		}
		write := c.Out.Bytes
		if k.only == 0 && (!skipEmpty || len(parts) > 0 && len(parts[0]) > 0) {
			out.next()
			write = out.write
		} else if k.only != i+1 {
			continue
		}
		for _, part := range parts {
			write(part)
		}
	}
}

// end returns the end of a piece whose share of the bytes ends at share.
func (k chunks) end(data []byte, start, share int) int {
	if k.kind != 'l' || share <= start {
		return max(start, share)
	}
	_, rest := cutLine(data[share-1:], k.eol)
	return len(data) - len(rest)
}
