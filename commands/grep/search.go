package grep

import (
	"bytes"
	"io"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/linesearch"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/chars"
	"github.com/vbash-dev/vbash/internal/text/regex"
	"github.com/vbash-dev/vbash/internal/text/view"
	"github.com/vbash-dev/vbash/vfs"
)

// search is one run of grep.
type search struct {
	settings
	call    *tool.Call
	re      *regex.Regexp
	scanner linesearch.Scanner
	palette palette
	utf8    bool
	output  vfs.Info
	sifter  *linesearch.Sifter // nil unless trees are searched
	above   []fileutil.ID      // the directories that the search is inside

	showNames        bool
	selected, failed bool
	grouped          bool // a group of lines has been printed

	// Of the file being searched.
	name     string
	width    int  // of numbers, for -T
	withheld bool // a line was not printed, being binary
	allText  bool // whatever is shown of the lines at hand is known to be valid UTF-8
	linesCut int  // how many of those lines -o has printed from

	ends   []int
	zapped []byte
}

func run(c *tool.Call, spec *tool.Spec, searchOperand func(*search, string)) int {
	c.Name = "grep"
	if c.Has("V") {
		c.Out.Line(version)
		return 0
	}
	s := &search{settings: readSettings(c), call: c, utf8: c.UTF8()}
	if s.wantsHelp {
		c.Out.String(spec.Help())
		return 0
	}
	files := c.Operands
	if s.sources == nil && !c.Has("f") {
		if len(files) == 0 {
			return badUsage(c, nil)
		}
		s.sources, files = []patternSource{{text: files[0]}}, files[1:]
	}
	if !s.prepare() {
		return 1
	}
	if s.directories == recurse {
		s.sifter = s.newSifter()
		defer s.sifter.Close()
	}
	switch {
	case len(files) > 0:
	case s.directories == recurse:
		info, _ := c.Stat(".") // reading it reports any error
		s.tree(".", "", info)
	default:
		files = []string{"-"}
	}
	for _, name := range files {
		s.showNames = s.names == "H" || s.names == "" && len(files) > 1
		searchOperand(s, name)
	}
	switch {
	case s.failed:
		return trouble
	case s.selected:
		return 0
	}
	return 1
}

// prepare reports whether there is any reason to read the files.
func (s *search) prepare() bool {
	c, text := s.call, s.patternText(s.call)
	if len(s.sources) == 0 { // no pattern matches what the empty one does not
		s.invert = !s.invert
		s.flags &^= regex.WholeLine | regex.WholeWord
	}
	if s.quiet {
		s.listing = ""
	}
	hopeless := s.most == 0 || s.invert && text == "" && s.flags&(regex.WholeLine|regex.WholeWord) == 0
	if hopeless && s.listing != "L" {
		return false
	}
	s.re = s.compile(c, text)
	if s.quiet || s.listing != "" {
		s.count, s.most = false, min(s.most, 1)
	}
	s.scanner = linesearch.Scanner{
		Meter: c.Meter, Delim: s.delim, Invert: s.invert, Numbers: s.numbers,
		Before: max(s.before, 0), After: max(s.after, 0),
	}
	if s.color {
		s.palette = readPalette(c)
	}
	if s.printsLines() && s.most > 1 {
		s.output = tool.StreamInfo(c.Stdout)
	}
	return true
}

func (s *search) printsLines() bool { return !s.quiet && !s.count && s.listing == "" }

func fileError(c *tool.Call, name string, err error) { c.Errorf("%s: %s", name, vfs.Reason(err)) }

func (s *search) fail(name string, err error) {
	s.sifter.Flush()
	s.failed = true
	if !s.silent {
		fileError(s.call, name, err)
	}
}

// file searches one file, and prints what follows from it as a whole.
func (s *search) file(path, name string) { s.searchWith(s.call.Open, path, name) }

func (s *search) searchWith(open func(string) (*tool.Reader, error), path, name string) {
	c := s.call
	r, err := open(path)
	if err != nil {
		s.fail(name, err)
		return
	}
	defer r.Close()
	if s.output.IsRegular() && s.output.Inode != 0 && vfs.SameFile(s.output, r.Info()) {
		s.failed = true
		if !s.silent {
			c.Errorf("%s: input file is also the output", name)
		}
		return
	}
	s.name = name
	if s.tabs {
		s.width = s.numberWidth(r.Info())
	}
	count, consumed := s.scan(r)
	if err := r.Err(); err != nil {
		s.fail(name, err)
	}
	if path == "-" {
		r.Close()
		s.leaveInput(consumed)
	}
	s.conclude(count)
}

// leaveInput puts a seekable standard input where the next command expects it:
// after the last line that -m allowed, and otherwise at its end.
func (s *search) leaveInput(consumed int64) {
	if s.scanner.Count >= s.most && !s.quiet && s.listing == "" {
		tool.Seek(s.call.Stdin, s.scanner.Resume-consumed, io.SeekCurrent)
	} else if s.scanner.Done() {
		tool.Seek(s.call.Stdin, 0, io.SeekEnd)
	}
}

func (s *search) numberWidth(info vfs.Info) int {
	size := int64(math.MaxInt64)
	if info.IsRegular() {
		size = info.Size
		if s.numbers {
			size++
		}
	}
	return len(strconv.FormatInt(size, 10))
}

func (s *search) conclude(count int64) {
	c := s.call
	s.selected = s.selected || count > 0
	switch {
	case s.quiet:
		if count > 0 {
			c.Exit(0)
		}
	case s.count:
		if s.showNames {
			s.printName(':')
		}
		c.Out.Int(count)
		s.endLine('\n')
	case s.listing != "":
		if (count > 0) == (s.listing == "l") {
			s.palette.paint(c.Out, s.palette.name, s.name)
			if s.nulNames {
				s.endLine(0)
			} else {
				s.endLine('\n')
			}
		}
	case s.withheld && s.binaries == byDefault && !s.discards():
		c.Errorf("%s: binary file matches", s.name)
	}
}

// discards reports whether the output is /dev/null.
func (s *search) discards() bool {
	null, err := s.call.Stat("/dev/null")
	return err == nil && vfs.SameFile(null, tool.StreamInfo(s.call.Stdout))
}

// blockSize is how far ahead GNU grep looks for a NUL before it prints anything.
const blockSize = 96 << 10

// scan returns how many lines it selected, and how many bytes it read.
func (s *search) scan(r *tool.Reader) (count, consumed int64) {
	scanner := &s.scanner
	scanner.Start(s.most)
	scanner.Show, s.withheld = nil, false
	if s.printsLines() {
		scanner.Show = s.show
	}
	binary, watching := false, s.delim != 0 && s.binaries != read
	dense := false
	for !scanner.Done() {
		s.call.Meter.Check()
		block, hasNUL := linesearch.NextBlock(r, s.delim, blockSize, watching)
		if block == nil {
			break
		}
		consumed += int64(len(block))
		if hasNUL && s.binaries == skip {
			return 0, consumed
		}
		if hasNUL {
			s.zapped = linesearch.ZapNULs(s.call.Meter, s.zapped, block)
			block, binary = s.zapped, true
		}
		s.linesCut = 0
		if dense && !binary {
			s.allText = chars.IsASCII(view.String(block))
			scanner.SelectEach(block)
			dense = s.cutMostOf(block)
			continue
		}
		s.ends = s.re.MatchLines(s.call.Meter, block, s.delim, max(scanner.Wanted(), 1), s.ends[:0])
		if binary && s.printsLines() {
			before := scanner.Count
			scanner.Show = nil
			scanner.Feed(block, s.ends)
			if scanner.Count > before {
				s.withheld, s.grouped = true, true
				break
			}
			continue
		}
		s.allText = s.showsMuchOf(block) && (!s.only && utf8.Valid(block) || chars.IsASCII(view.String(block)))
		scanner.Feed(block, s.ends)
		dense = s.cutMostOf(block)
	}
	return scanner.Count, consumed
}

// cutMostOf reports whether -o has printed from most lines of a block. Then the next is best taken line
// by line without choosing lines first, which would match each twice. A line with no match prints
// nothing, but it is counted, so no limit or context may depend on the count.
func (s *search) cutMostOf(block []byte) bool {
	plain := !s.invert && s.before < 0 && s.after < 0 && s.most == math.MaxInt64
	return plain && s.linesCut > 0 && 4*s.linesCut > 3*bytes.Count(block, []byte{s.delim})
}

// showsMuchOf reports whether checking a whole block is likely to be quicker than checking each
// line shown. It is not enough for context, which may come from the block before.
func (s *search) showsMuchOf(block []byte) bool {
	const bytesPerCheck = 256
	return s.printsLines() && s.before <= 0 && (s.invert || len(s.ends) > len(block)/bytesPerCheck)
}
