package text

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/vfs"
)

// pieceWriter names and writes split's pieces.
type pieceWriter struct {
	c     *tool.Call
	input vfs.Info

	prefix, alphabet string
	suffix           []byte // of the next piece; nil when they have run out
	widens           bool

	name string
	file *tool.Writer
	held []byte // for --filter
}

func newPieceWriter(c *tool.Call, pieces int64) *pieceWriter {
	p := &pieceWriter{c: c, prefix: "x", alphabet: "abcdefghijklmnopqrstuvwxyz"}
	if len(c.Operands) > 1 {
		p.prefix = c.Operands[1]
	}
	if extra := c.Value("additional-suffix", ""); strings.Contains(extra, "/") {
		c.Exit(c.UsageError("invalid suffix %s, contains directory separator", tool.QuoteText(extra)))
	}
	from := p.chooseAlphabet()
	length, needed := tool.Clamp(c.Count(c.Value("a", "0"), "", 0, "invalid suffix length")), 0
	p.widens = length == 0 && pieces == 0 && from == ""
	if pieces > 0 {
		if start, err := strconv.ParseInt(from, 10, 32); err == nil && start < pieces {
			pieces += start
		}
		needed = len(strconv.FormatUint(uint64(pieces-1), len(p.alphabet)))
	}
	if length == 0 {
		length = max(needed, 2)
	} else if length < needed {
		c.Fatalf(1, "the suffix length needs to be at least %d", needed)
	}
	from = strings.TrimLeft(from, "0")
	if len(from) > length {
		c.Exit(c.UsageError("numerical suffix start value is too large for the suffix length"))
	}
	c.Meter.Alloc(length * 3)
	p.suffix = append(bytes.Repeat([]byte{p.alphabet[0]}, length-len(from)), from...)
	return p
}

// chooseAlphabet returns the first suffix, if the options give one.
func (p *pieceWriter) chooseAlphabet() string {
	option, kind := p.c.Last("d", "x"), "numerical"
	switch option {
	case "":
		return ""
	case "d":
		p.alphabet = "0123456789"
	default:
		p.alphabet, kind = "0123456789abcdef", "hexadecimal"
	}
	from := p.c.Value(option, "")
	if strings.Trim(from, p.alphabet) != "" {
		p.c.Exit(p.c.UsageError("%s: invalid start value for %s suffix", tool.QuoteText(from), kind))
	}
	return from
}

// advance counts the suffix up. One that may widen keeps its last first letter
// for that, so the names stay in order: xyz is followed by xzaaa.
func (p *pieceWriter) advance() {
	first, last := p.alphabet[0], p.alphabet[len(p.alphabet)-1]
	i := len(p.suffix) - 1
	for ; i >= 0 && p.suffix[i] == last; i-- {
		p.suffix[i] = first
	}
	if i < 0 {
		p.suffix = nil
		return
	}
	p.suffix[i] = p.alphabet[strings.IndexByte(p.alphabet, p.suffix[i])+1]
	if p.widens && p.suffix[0] == last {
		p.prefix += string(last)
		p.suffix = bytes.Repeat([]byte{first}, len(p.suffix)+1)
	}
}

func (p *pieceWriter) next() {
	c := p.c
	p.close()
	if p.suffix == nil {
		c.Fatalf(1, "output file suffixes exhausted")
	}
	p.name = p.prefix + string(p.suffix) + c.Value("additional-suffix", "")
	p.advance()
	if c.Has("filter") {
		return
	}
	if c.Has("verbose") {
		c.Out.Line("creating file " + tool.Quote(p.name))
	}
	if info, err := c.Stat(p.name); err == nil && p.input.IsRegular() && vfs.SameFile(info, p.input) {
		c.Fatalf(1, "%s would overwrite input; aborting", tool.Quote(p.name))
	}
	var err error
	if p.file, err = c.Create(p.name, false); err != nil {
		c.Exit(c.FileError(p.name, err))
	}
}

func (p *pieceWriter) write(data []byte) {
	if p.file != nil {
		p.file.Bytes(data)
	} else {
		p.held = budget.Append(p.c.Meter, p.held, data)
	}
}

// discard closes the open file, and runs no filter.
func (p *pieceWriter) discard() {
	if file := p.file; file != nil {
		p.file = nil
		file.Close()
	}
}

func (p *pieceWriter) close() {
	c := p.c
	command, filtered := c.Lookup("filter")
	p.discard()
	if !filtered || p.name == "" {
		return
	}
	if c.Has("verbose") {
		c.Out.Line("executing with FILE=" + tool.QuoteIfNeeded(p.name))
	}
	status, err := c.Spawn(system.Child{
		Args: []string{"sh", "-c", command}, Env: append(c.Environ(), "FILE="+p.name), Stdin: bytes.NewReader(p.held),
	})
	if err != nil {
		c.Fatalf(1, "failed to run command: \"sh -c %s\": %s", command, vfs.Reason(err))
	}
	if status != 0 {
		c.Fatalf(status, "with FILE=%s, exit %d from command: %s", tool.QuoteIfNeeded(p.name), status, command)
	}
	p.name, p.held = "", p.held[:0]
}
