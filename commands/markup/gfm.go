package markup

import (
	"bytes"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// GitHub's extensions are written here, and not taken from goldmark's package of
// them, which spends most of a millisecond of every program's start on its patterns.

// tags is the HTML around a node of ours.
type tags struct{ open, close string }

var kindTagged = ast.NewNodeKind("Tagged")

func (tags) Kind() ast.NodeKind { return kindTagged }
func (tags) Dump([]byte, int)   {}
func (t tags) html() tags       { return t }

type taggedBlock struct {
	ast.BaseBlock
	tags
}

type taggedInline struct {
	ast.BaseInline
	tags
}

type taggedRenderer struct{}

func (taggedRenderer) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(kindTagged, func(w util.BufWriter, _ []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
		t := n.(interface{ html() tags }).html()
		if entering {
			t.close = t.open
		}
		_, err := w.WriteString(t.close)
		return ast.WalkContinue, err
	})
}

// inlineParser makes a function a parser that the given bytes trigger. A space also stands for the start of a line.
type inlineParser struct {
	triggers string
	parse    func(parent ast.Node, block text.Reader, pc parser.Context) ast.Node
}

func (p inlineParser) Trigger() []byte { return []byte(p.triggers) }

func (p inlineParser) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	return p.parse(parent, block, pc)
}

func gfmParsers() parser.Option {
	return parser.WithInlineParsers(
		util.Prioritized(&inlineParser{"[", parseTask}, 1),
		util.Prioritized(&inlineParser{"~", parseStrikethrough}, 500),
		util.Prioritized(&inlineParser{" *_~(", parseBareLink}, 999))
}

func parseTask(parent ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, _ := block.PeekLine()
	_, inItem := parent.Parent().(*ast.ListItem)
	if !inItem || parent.PreviousSibling() != nil || parent.HasChildren() || len(line) < 4 || line[2] != ']' || line[3] != ' ' {
		return nil
	}
	box := `<input disabled="" type="checkbox">`
	if line[1]|0x20 == 'x' {
		box = `<input checked="" disabled="" type="checkbox">`
	} else if line[1] != ' ' {
		return nil
	}
	block.Advance(3)
	return &taggedInline{tags: tags{open: box}}
}

type strikethrough struct{}

func (strikethrough) IsDelimiter(b byte) bool { return b == '~' }

func (strikethrough) CanOpenCloser(opener, closer *parser.Delimiter) bool {
	return opener.Char == closer.Char
}

func (strikethrough) OnMatch(int) ast.Node { return &taggedInline{tags: tags{"<del>", "</del>"}} }

func parseStrikethrough(_ ast.Node, block text.Reader, pc parser.Context) ast.Node {
	line, segment := block.PeekLine()
	before := block.PrecendingCharacter()
	if before == '~' || bytes.HasPrefix(line, []byte("~~~")) {
		return nil
	}
	d := parser.ScanDelimiter(line, before, 1, strikethrough{})
	if d == nil {
		return nil
	}
	d.Segment = segment.WithStop(segment.Start + d.OriginalLength)
	block.Advance(d.OriginalLength)
	pc.PushDelimiter(d)
	return d
}

func parseBareLink(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	line, segment := block.PeekLine()
	skip := 0
	if bytes.IndexByte([]byte(" *_~("), line[0]) >= 0 {
		skip = 1
	}
	const longest = 4096
	word := line[skip:min(len(line), longest)]
	if end := bytes.IndexAny(word, " \t\n<"); end >= 0 {
		word = word[:end]
	}
	kind, size := bareLink(word)
	if size == 0 || pc.IsInLinkLabel() {
		return nil
	}
	if skip > 0 {
		ast.MergeOrAppendTextSegment(parent, segment.WithStop(segment.Start+1))
	}
	block.Advance(skip + size)
	link := ast.NewAutoLink(kind, ast.NewTextSegment(text.NewSegment(segment.Start+skip, segment.Start+skip+size)))
	if kind == ast.AutoLinkURL && word[0] == 'w' {
		link.Protocol = []byte("http")
	}
	return link
}

// bareLink returns the kind and the size of the address that a word starts with.
func bareLink(word []byte) (ast.AutoLinkType, int) {
	for _, prefix := range []string{"https://", "http://", "www."} {
		if rest, ok := bytes.CutPrefix(word, []byte(prefix)); ok && len(rest) > 0 && isAlphanumeric(rest[0]) {
			return ast.AutoLinkURL, len(trimLinkEnd(word))
		}
	}
	if at := bytes.IndexByte(word, '@'); at > 0 && isAlphanumeric(word[0]) {
		address := bytes.TrimRight(word[:max(util.FindEmailIndex(word), at)], ".")
		if bytes.IndexByte(address[min(at, len(address)):], '.') > 0 {
			return ast.AutoLinkEmail, len(address)
		}
	}
	return 0, 0
}

// trimLinkEnd drops the punctuation that belongs to the sentence.
func trimLinkEnd(link []byte) []byte {
	unopened := bytes.Count(link, []byte{')'}) - bytes.Count(link, []byte{'('})
	for {
		if link = bytes.TrimRight(link, "?!.,:;*_~\"'"); unopened <= 0 || link[len(link)-1] != ')' {
			return link
		}
		link, unopened = link[:len(link)-1], unopened-1
	}
}

// parsePunctuation is --smartypants.
func parsePunctuation(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, _ := block.PeekLine()
	before := block.PrecendingCharacter()
	side := 2
	if unicode.IsSpace(before) || bytes.ContainsRune([]byte("([{-\"*_"), before) && len(line) > 1 && isAlphanumeric(line[1]) {
		side = 1
	}
	for _, row := range [...][3]string{
		{"---", "&mdash;", "&mdash;"}, {"--", "&ndash;", "&ndash;"}, {"...", "&hellip;", "&hellip;"},
		{`"`, "&ldquo;", "&rdquo;"}, {"'", "&lsquo;", "&rsquo;"},
	} {
		if bytes.HasPrefix(line, []byte(row[0])) {
			block.Advance(len(row[0]))
			return &taggedInline{tags: tags{open: row[side]}}
		}
	}
	return nil
}
